//! One admitted call's path through the other actors.

use std::{sync::Arc, time::Instant};

use super::{
    Answer, Built, Lifetime, ProgressSink, Request, System, XcodeDocuments,
    bridge::{self, Patience},
    corpus::{Lane, Outcome, View},
    indexer, playbook,
};
use crate::{
    error::{Code, Error, Result},
    index::{cache::Trust, model},
    search::{
        Snapshot,
        filter::Filter,
        frameworks, fusion,
        hit::{self, MAX_LIMIT, Mode, Results},
        local::Query,
    },
};

/// How often a call starts over because the asset changed or the index was found damaged under it.
const ATTEMPTS: usize = 4;

pub struct Call<'a> {
    pub system: &'a Arc<System>,
    pub progress: Option<ProgressSink>,
}

/// What the quick lane made of a query.
enum Glance {
    Answered(Results),
    Deferred { names_api: bool, frameworks: Vec<String> },
}

impl Call<'_> {
    pub async fn answer(&self, request: Request) -> Result<Answer> {
        Ok(match request {
            Request::Search(query) => Answer::Search(self.search(query).await?),
            Request::Page(page) => {
                let work = move |view: &View| match page.read_exact(&view.corpus)? {
                    Some(document) => Ok(Some(document)),
                    None => view.snapshot.as_ref().map(|snapshot| page.read_resolved(snapshot)).transpose(),
                };
                Answer::Page(Box::new(self.on_worker(Lane::Quick, work).await?))
            }
            Request::Members(members) => {
                Answer::Members(self.read(Lane::Quick, move |snapshot| snapshot.members(&members)).await?)
            }
            Request::Check { names, target } => {
                Answer::Check(self.read(Lane::Quick, move |snapshot| snapshot.check(&names, &target)).await?)
            }
            Request::Frameworks => Answer::Frameworks(
                self.read(Lane::Quick, |snapshot| Ok(frameworks::frameworks(&snapshot.index))).await?,
            ),
            Request::CompletePath(typed) => {
                Answer::Paths { paths: self.read(Lane::Quick, move |snapshot| snapshot.complete_path(&typed)).await? }
            }
            Request::Status(probing) => Answer::Status(Box::new(self.status(probing).await?)),
            Request::Build { force } => Answer::Built(self.build(force).await?),
            Request::Playbook { topic } => {
                Answer::Playbook(self.system.playbook.ask(|reply| playbook::Message::Read { topic, reply }).await?)
            }
            Request::XcodeSearch { query, frameworks } => {
                Query { text: query.clone(), frameworks: frameworks.clone(), limit: 1, ..Query::default() }
                    .validate()?;
                Answer::Xcode(XcodeDocuments {
                    documents: bridge::search(self.system, query, frameworks, Patience::Full).await?,
                })
            }
            Request::Approve(project) => Answer::Message { message: bridge::approve(self.system, project).await? },
        })
    }

    /// Runs `work` on the current snapshot, building the index first where there is none.
    async fn read<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl Fn(&Snapshot) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.on_worker(lane, move |view| view.snapshot.as_ref().map(&work).transpose()).await
    }

    /// `work` gives `None` where it needs an index and the view has none.
    pub(super) async fn on_worker<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl Fn(&View) -> Result<Option<T>> + Send + Sync + 'static,
    ) -> Result<T> {
        let work = Arc::new(work);
        let mut failure =
            Error::new(Code::Busy, "the documentation keeps changing", "Try again when Xcode's download has ended.");
        let mut has_checked = false;
        for _ in 0..ATTEMPTS {
            let work = work.clone();
            match super::corpus::run(self.system, lane, move |view| work(view)).await? {
                Outcome::Done(Ok(Some(answer))) => return Ok(answer),
                Outcome::Done(Ok(None)) => match self.ensure_index(Trust::Sizes).await {
                    // The next attempt tells an asset that changed from one that is gone.
                    Err(error) if error.code == Code::AssetMissing => failure = error,
                    built => drop(built?),
                },
                Outcome::Done(Err(error)) if error.code != Code::Local || has_checked => return Err(error),
                // A garbled index shows as a panic, or as a row that is not there.
                Outcome::Done(Err(_)) => has_checked = self.ensure_index(Trust::Checksums).await.map(|_| true)?,
                Outcome::AssetChanged => {}
            }
        }
        Err(failure)
    }

    async fn ensure_index(&self, trust: Trust) -> Result<(Snapshot, bool)> {
        let view = super::corpus::view(self.system).await?;
        let (trust, progress) = (trust.min(view.trust), self.progress.clone());
        self.system
            .indexer
            .ask(|reply| indexer::Message::Index { view, trust, waiter: Some(indexer::Waiter { reply, progress }) })
            .await
    }

    async fn build(&self, force: bool) -> Result<Built> {
        let started = Instant::now();
        let (mut snapshot, rebuilt) = self.ensure_index(if force { Trust::Nothing } else { Trust::Checksums }).await?;
        let mut embedded = 0;
        // Vectors take minutes, longer than clients wait for a tool.
        if self.system.lifetime == Lifetime::Command && model::is_installed(&self.system.config.model_dir) {
            let waiter = |reply| Some(indexer::Waiter { reply, progress: self.progress.clone() });
            (snapshot, embedded) =
                self.system.indexer.ask(|reply| indexer::Message::Vectors { snapshot, waiter: waiter(reply) }).await?;
        }
        Ok(Built {
            path: snapshot.index.folder.display().to_string(),
            documents: snapshot.index.manifest.documents,
            rebuilt,
            seconds: started.elapsed().as_millis() as f64 / 1e3,
            size_bytes: snapshot.index.manifest.size(),
            vectors: snapshot.vectors.map_or(0, |vectors| vectors.count()),
            embedded,
        })
    }

    async fn search(&self, mut query: Query) -> Result<Results> {
        query.validate()?;
        let asked = query.limit;
        query.limit = asked.min(MAX_LIMIT);
        let query = Arc::new(query);
        let mut results = self.search_by_mode(&query).await?;
        results.documents.truncate(query.limit);
        hit::bound(&mut results.documents, query.full_text_chars);
        results.count = results.documents.len();
        if asked > MAX_LIMIT {
            results.note = Some(
                format!("{} The limit is at most {MAX_LIMIT}.", results.note.unwrap_or_default()).trim_start().into(),
            );
        }
        Ok(results)
    }

    async fn search_by_mode(&self, query: &Arc<Query>) -> Result<Results> {
        let for_glance = query.clone();
        let (names_api, frameworks) = match self.read(Lane::Quick, move |snapshot| glance(snapshot, &for_glance)).await
        {
            Ok(Glance::Answered(results)) => return Ok(results),
            Ok(Glance::Deferred { names_api, frameworks }) => (names_api, frameworks),
            Err(error) if query.mode == Mode::Semantic && error.code != Code::Usage => {
                let fragments =
                    bridge::search(self.system, query.text.clone(), query.frameworks.clone(), Patience::Full).await?;
                return Ok(Results {
                    mode: Mode::Semantic,
                    documents: fusion::bridge_hits(&fragments, query, None)?,
                    ..Results::default()
                });
            }
            Err(error) => return Err(error),
        };
        let remote = async {
            let patience = match query.mode {
                Mode::Semantic | Mode::Hybrid => Patience::Full,
                Mode::Auto
                    if !names_api && !self.system.config.sample && bridge::may_ask_unbidden(self.system).await =>
                {
                    Patience::Brief
                }
                Mode::Auto | Mode::Offline => return None,
            };
            let (fragments, query) =
                (bridge::search(self.system, query.text.clone(), frameworks, patience).await, query.clone());
            let fragments = match fragments {
                Ok(fragments) => fragments,
                Err(error) => return Some(Err(error)),
            };
            let enrich = move |snapshot: &Snapshot| {
                let filter = Filter::new(&snapshot.index, &query.frameworks, &query.kinds, query.target.clone())?;
                let documents = fusion::bridge_hits(&fragments, &query, Some((snapshot, &filter)))?;
                Ok(Results {
                    mode: Mode::Semantic,
                    index_documents: snapshot.index.manifest.documents,
                    documents,
                    ..Results::default()
                })
            };
            Some(self.read(Lane::Quick, enrich).await)
        };
        if query.mode == Mode::Semantic {
            return remote.await.unwrap_or_else(|| Err(Error::internal("the bridge was not asked")));
        }
        let for_worker = query.clone();
        let (local, remote) = tokio::join!(
            self.read(Lane::Slow, move |snapshot| snapshot.answer(&for_worker, &snapshot.plan(&for_worker)?)),
            remote
        );
        let local = local?;
        Ok(match remote {
            None => local,
            Some(Ok(remote)) => {
                Results { mode: Mode::Hybrid, documents: fusion::fuse(local.documents, remote.documents), ..local }
            }
            Some(Err(error)) => Results {
                mode: Mode::Hybrid,
                bridge_error: Some(format!("{}. {}", error.message, error.remedy)),
                ..local
            },
        })
    }
}

/// Answers a name at once, so that it never queues behind questions.
fn glance(snapshot: &Snapshot, query: &Query) -> Result<Glance> {
    let plan = snapshot.plan(query)?;
    let names_api = plan.reading.names_api;
    if plan.reading.only_names && (query.mode == Mode::Offline || query.mode == Mode::Auto && names_api) {
        return snapshot.answer(query, &plan).map(Glance::Answered);
    }
    let frameworks =
        plan.filter.frameworks.iter().map(|&at| snapshot.index.manifest.frameworks[usize::from(at)].name.clone());
    Ok(Glance::Deferred { names_api, frameworks: frameworks.collect() })
}
