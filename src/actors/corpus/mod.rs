//! The corpus actor: owns the open asset, the current snapshot and the read workers.
//!
//! It looks for changes when a call comes, so an idle server does nothing.

use std::{
    panic::AssertUnwindSafe,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use super::{
    Event, Lifetime, System,
    address::{Reply, Role},
    indexer,
};
use crate::{
    error::{Error, Result},
    index::{
        embeddings::{
            model::{self, LazyModel},
            vectors::Vectors,
        },
        store::cache::{Cache, Trust},
    },
    parallel,
    query::Snapshot,
    sources::{Corpus, Sources, xcode_asset::locate::Stamp},
};

/// How often calls look for a newer asset, new guides, a model or vectors. A change to the open asset is seen at once.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// How often they look whether something wrote to the mapped files: every call, unless calls come in a burst.
const GUARD_EVERY: Duration = Duration::from_millis(1);
/// A server checks its index this long after it starts, to keep out of the first call's way.
const UPKEEP_DELAY: Duration = Duration::from_secs(1);

/// Each lane has its own workers, so that names never wait for questions.
#[derive(Clone, Copy)]
pub enum Lane {
    Quick,
    Slow,
}

#[derive(Clone)]
pub struct View {
    pub corpus: Arc<Corpus>,
    pub model: Arc<LazyModel>,
    pub snapshot: Option<Snapshot>,
    /// The most that an index on disk may be trusted.
    pub trust: Trust,
}

pub enum Outcome<T> {
    Done(Result<T>),
    /// What was read cannot be trusted.
    AssetChanged,
}

pub enum Message {
    /// The current view, and a lane's workers.
    Lease(Lane, Reply<(View, Arc<Semaphore>)>),
    Adopt(Snapshot),
    Upkeep,
}

pub async fn view(system: &System) -> Result<View> {
    Ok(system.corpus.ask(|reply| Message::Lease(Lane::Quick, reply)).await?.0)
}

/// Runs `work` on one of the lane's workers. A panic there fails this call only.
pub async fn run<T: Send + 'static>(
    system: &Arc<System>,
    lane: Lane,
    work: impl FnOnce(&View) -> Result<T> + Send + 'static,
) -> Result<Outcome<T>> {
    let (view, workers) = system.corpus.ask(|reply| Message::Lease(lane, reply)).await?;
    let (worker, system) = (workers.acquire_owned().await.map_err(Error::internal)?, system.clone());
    let run = move || {
        let result = std::panic::catch_unwind(AssertUnwindSafe(|| work(&view))).unwrap_or_else(|_| {
            system.metrics.count_restart("worker");
            Err(Error::internal("a worker panicked"))
        });
        drop(worker);
        if view.corpus.is_intact() { Outcome::Done(result) } else { Outcome::AssetChanged }
    };
    tokio::task::spawn_blocking(run).await.map_err(Error::internal)
}

pub struct CorpusKeeper {
    system: Arc<System>,
    view: Option<View>,
    model_files: Vec<Option<Stamp>>,
    looked_at: Instant,
    guarded_at: Instant,
    lanes: [Arc<Semaphore>; 2],
}

impl Role for CorpusKeeper {
    type Message = Message;
    const NAME: &'static str = "corpus";

    fn start(system: Arc<System>) -> Self {
        if system.lifetime == Lifetime::Server {
            system.after(UPKEEP_DELAY, |system| system.corpus.tell(Message::Upkeep));
        }
        let lanes = [(); 2].map(|()| Arc::new(Semaphore::new(parallel::cores())));
        let now = Instant::now();
        Self { system, view: None, model_files: Vec::new(), looked_at: now, guarded_at: now, lanes }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Lease(lane, reply) => {
                reply.send(self.current().map(|view| (view, self.lanes[lane as usize].clone())));
            }
            Message::Adopt(snapshot) => {
                if let Some(view) = &mut self.view
                    && view.corpus.identity() == snapshot.corpus.identity()
                {
                    view.snapshot = Some(Snapshot { model: view.model.clone(), ..snapshot });
                }
            }
            Message::Upkeep => {
                let config = &self.system.config;
                // With neither, nobody has searched here yet, and the first search builds.
                let is_in_use =
                    Cache(config.cache_dir.clone()).manifest().is_some() || model::is_installed(&config.model_dir);
                if is_in_use && let Ok(view) = self.current() {
                    self.system.indexer.tell(indexer::Message::Index { view, trust: Trust::Checksums, waiter: None });
                }
            }
        }
    }
}

impl Drop for CorpusKeeper {
    fn drop(&mut self) {
        // Freeing the model would take a fifth of a command's time, and the process is about to end.
        if self.system.stopping.is_cancelled() {
            std::mem::forget(self.view.take());
        }
    }
}

impl CorpusKeeper {
    fn current(&mut self) -> Result<View> {
        self.drop_overwritten_snapshot();
        if let Some(view) = &self.view
            && self.looked_at.elapsed() < LOOK_EVERY
            && view.corpus.is_intact()
        {
            return Ok(view.clone());
        }
        self.looked_at = Instant::now();
        let old = self.view.take();
        let had_view = old.is_some();
        let view = self.look(old).inspect_err(|error| {
            if had_view {
                self.system.announce(Event::Index(error.message.clone()));
            }
        })?;
        Ok(self.view.insert(view).clone())
    }

    fn drop_overwritten_snapshot(&mut self) {
        if self.guarded_at.elapsed() < GUARD_EVERY {
            return;
        }
        self.guarded_at = Instant::now();
        if let Some(view) = &mut self.view
            && view.snapshot.take_if(|snapshot| snapshot.was_overwritten()).is_some()
        {
            view.trust = Trust::Checksums;
        }
    }

    fn look(&mut self, old: Option<View>) -> Result<View> {
        let sources = Sources::find(&self.system.config)?;
        let model = self.current_model(old.as_ref());
        let mut view = match old {
            Some(old) if old.corpus.sources == sources => View { model, ..old },
            old => {
                if old.is_some() {
                    self.system.announce(Event::Index("the documentation has changed".into()));
                }
                View { corpus: Arc::new(Corpus::open(sources)?), model, snapshot: None, trust: Trust::Sizes }
            }
        };
        let has_model = self.model_files.iter().all(Option::is_some) && !view.model.has_failed();
        let was_open = view.snapshot.is_some();
        view.snapshot = self.open_snapshot(&view, has_model);
        // The model may have been installed since the server started.
        if let Some(snapshot) = &view.snapshot
            && was_open
            && has_model
            && snapshot.vectors.is_none()
        {
            self.system.indexer.tell(indexer::Message::Vectors { snapshot: snapshot.clone(), waiter: None });
        }
        Ok(view)
    }

    /// The old view's, unless its files have changed.
    fn current_model(&mut self, old: Option<&View>) -> Arc<LazyModel> {
        let folder = &self.system.config.model_dir;
        let files = model::FILES.iter().map(|file| Stamp::of(&folder.join(file.path))).collect();
        let old_files = std::mem::replace(&mut self.model_files, files);
        match old {
            Some(old) if old_files == self.model_files => old.model.clone(),
            _ => Arc::new(LazyModel::new(folder)),
        }
    }

    /// Keeps what the view has open, and opens what it lacks.
    fn open_snapshot(&self, view: &View, has_model: bool) -> Option<Snapshot> {
        let cache = Cache(self.system.config.cache_dir.clone());
        let (index, vectors) = match view.snapshot.clone() {
            Some(open) => (open.index, open.vectors),
            None => (Arc::new(cache.open_and_sweep(&view.corpus, view.trust)?), None),
        };
        let open_vectors = || Vectors::open(&cache.0, &index, view.trust).map(Arc::new);
        let vectors = if has_model { vectors.or_else(open_vectors) } else { None };
        Some(Snapshot { corpus: view.corpus.clone(), index, vectors, model: view.model.clone() })
    }
}
