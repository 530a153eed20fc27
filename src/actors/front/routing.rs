//! One admitted call's path through the other actors.

use std::{sync::Arc, time::Instant};

use super::request::{Answer, Built, Request};
use crate::{
    actors::{
        Lifetime, ProgressSink, System, bridge,
        corpus::{self, Lane, Outcome, View},
        indexer, playbook,
    },
    error::{Code, Error, Result},
    index::{embeddings::model, store::cache::Trust},
    query::{Snapshot, check, list_frameworks},
};

/// How often a call starts over because the asset changed or the index was found damaged under it.
const ATTEMPTS: usize = 4;

pub struct Call<'a> {
    pub system: &'a Arc<System>,
    pub progress: Option<ProgressSink>,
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
                let lane = if names.len() > check::SHORT_LIST { Lane::Slow } else { Lane::Quick };
                Answer::Check(self.read(lane, move |snapshot| snapshot.check(&names, &target)).await?)
            }
            Request::Frameworks => Answer::Frameworks(
                self.read(Lane::Quick, |snapshot| Ok(list_frameworks::frameworks(&snapshot.index))).await?,
            ),
            Request::CompletePath(typed) => {
                Answer::Paths { paths: self.read(Lane::Quick, move |snapshot| snapshot.complete_path(&typed)).await? }
            }
            Request::Status(probing) => Answer::Status(Box::new(self.status(probing).await?)),
            Request::Build { force } => Answer::Built(self.build(force).await?),
            Request::Playbook { topic } => {
                Answer::Playbook(self.system.playbook.ask(|reply| playbook::Message::Read { topic, reply }).await?)
            }
            Request::XcodeSearch { query, frameworks } => Answer::Xcode(self.search_xcode(query, frameworks).await?),
            Request::Approve(project) => Answer::Message { message: bridge::approve(self.system, project).await? },
        })
    }

    /// Runs `work` on the current snapshot, building the index first where there is none.
    pub async fn read<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl Fn(&Snapshot) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.on_worker(lane, move |view| view.snapshot.as_ref().map(&work).transpose()).await
    }

    /// `work` gives `None` where it needs an index and the view has none.
    pub async fn on_worker<T: Send + 'static>(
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
            match corpus::run(self.system, lane, move |view| work(view)).await? {
                Outcome::Done(Ok(Some(answer))) => return Ok(answer),
                Outcome::Done(Ok(None)) => match self.ensure_index(Trust::Sizes).await {
                    Ok(_) => {}
                    // The next attempt tells an asset that changed from one that is gone.
                    Err(error) if error.code == Code::AssetMissing => failure = error,
                    Err(error) => return Err(error),
                },
                Outcome::Done(Err(error)) if error.code != Code::Local || has_checked => return Err(error),
                // A garbled index shows as a panic, or as a row that is not there.
                Outcome::Done(Err(_)) => {
                    self.ensure_index(Trust::Checksums).await?;
                    has_checked = true;
                }
                Outcome::AssetChanged => {}
            }
        }
        Err(failure)
    }

    async fn ensure_index(&self, trust: Trust) -> Result<(Snapshot, bool)> {
        let view = corpus::view(self.system).await?;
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
}
