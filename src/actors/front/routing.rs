//! One admitted call's path through the other actors.

use std::{sync::Arc, time::Instant};

use super::{
    bug_report,
    request::{Answer, Built, Request},
};
use crate::{
    actors::{
        ProgressSink, System, bridge,
        corpus::{
            self,
            view::View,
            workers::{self, Lane, Outcome},
        },
        indexer, playbook,
    },
    error::{Code, Error, Result},
    index::{
        library::Library,
        store::{cache::Cache, shelf::Scrutiny},
    },
    query::{check, complete_path, list_frameworks, list_members},
};

/// How often a call starts over because the asset changed or the index was found damaged under it.
const ATTEMPTS: usize = 6;

pub struct Call<'a> {
    pub system: &'a Arc<System>,
    pub progress: Option<ProgressSink>,
}

impl Call<'_> {
    pub async fn answer(&self, request: Request) -> Result<Answer> {
        Ok(match request {
            Request::Search(query) => Answer::Search(self.search(query).await?),
            Request::Page(page) => {
                let work = move |view: &View| match page.read_exact(&view.sources, view.library.as_deref())? {
                    Some(document) => Ok(Some(document)),
                    None => view.library.as_deref().map(|library| page.read_resolved(library)).transpose(),
                };
                Answer::Page(Box::new(self.on_worker(Lane::Quick, work).await?))
            }
            Request::Members(members) => {
                Answer::Members(self.read(Lane::Quick, move |library| list_members::list(library, &members)).await?)
            }
            Request::Check { names, target } => {
                let lane = if names.len() > check::SHORT_LIST { Lane::Slow } else { Lane::Quick };
                Answer::Check(self.read(lane, move |library| check::check(library, &names, &target)).await?)
            }
            Request::Frameworks => {
                Answer::Frameworks(self.read(Lane::Quick, |library| Ok(list_frameworks::list(library))).await?)
            }
            Request::CompletePath(typed) => Answer::Paths {
                paths: self.read(Lane::Quick, move |library| complete_path::complete(library, &typed)).await?,
            },
            Request::Status(probing) => Answer::Status(Box::new(self.status(probing).await?)),
            Request::BugReport => Answer::BugReport(Box::new(bug_report::compile(self).await)),
            Request::Build { force } => Answer::Built(self.build(force).await?),
            Request::Playbook { topic } => {
                Answer::Playbook(self.system.playbook.ask(|reply| playbook::Message::Read { topic, reply }).await?)
            }
            Request::XcodeSearch { query, frameworks } => Answer::Xcode(self.search_xcode(query, frameworks).await?),
            Request::Approve(project) => Answer::Message { message: bridge::approve(self.system, project).await? },
        })
    }

    /// Runs `work` on the current library, building the index first where there is none.
    pub async fn read<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl Fn(&Library) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.on_worker(lane, move |view| view.library.as_deref().map(&work).transpose()).await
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
            match workers::run(self.system, lane, move |view| work(view)).await? {
                Outcome::Done(Ok(Some(answer))) => return Ok(answer),
                Outcome::Done(Ok(None)) => match self.ensure_index(Scrutiny::Stamp).await {
                    Ok(_) => {}
                    // The next attempt tells an asset that changed from one that is gone.
                    Err(error) if error.code == Code::AssetMissing => failure = error,
                    Err(error) => return Err(error),
                },
                Outcome::Done(Err(error)) if error.code != Code::Local || has_checked => return Err(error),
                // A garbled index shows as a panic, or as a row that is not there.
                Outcome::Done(Err(_)) => {
                    self.ensure_index(Scrutiny::Checksum).await?;
                    has_checked = true;
                }
                Outcome::Outdated => {}
            }
        }
        Err(failure)
    }

    async fn ensure_index(&self, scrutiny: Scrutiny) -> Result<(Arc<Library>, bool)> {
        let view = corpus::current_view(self.system).await?;
        let progress = self.progress.clone();
        self.system
            .indexer
            .ask(|reply| indexer::Message::Index { view, scrutiny, waiter: Some(indexer::Waiter { reply, progress }) })
            .await
    }

    async fn build(&self, force: bool) -> Result<Built> {
        let started = Instant::now();
        let (library, rebuilt) = self.ensure_index(if force { Scrutiny::Rebuild } else { Scrutiny::Checksum }).await?;
        Ok(Built {
            path: Cache(self.system.config.cache_dir.clone())
                .shelf(&library.parts()[0].source)
                .folder
                .display()
                .to_string(),
            documents: library.documents(),
            rebuilt,
            seconds: started.elapsed().as_millis() as f64 / 1e3,
            size_bytes: library.parts().iter().map(|part| part.index.manifest.pack.stamp.size).sum(),
            vectors: library.vector_count(),
            embedded: if rebuilt { library.vector_count() } else { 0 },
        })
    }
}
