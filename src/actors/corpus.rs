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
    corpus::{Corpus, Sources, asset::Stamp},
    error::{Error, Result},
    index::{
        cache::{Cache, Trust},
        model::{self, LazyModel},
        vectors::Vectors,
    },
    search::Snapshot,
};

/// How often calls look for a newer asset, new guides, a model or vectors. A change to the open asset is seen at once.
const LOOK_EVERY: Duration = Duration::from_secs(1);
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
    lanes: [Arc<Semaphore>; 2],
}

impl Role for CorpusKeeper {
    type Message = Message;
    const NAME: &'static str = "corpus";

    fn start(system: Arc<System>) -> Self {
        if system.lifetime == Lifetime::Server {
            system.after(UPKEEP_DELAY, |system| system.corpus.tell(Message::Upkeep));
        }
        let lanes = [(); 2].map(|()| Arc::new(Semaphore::new(crate::cores())));
        Self { system, view: None, model_files: Vec::new(), looked_at: Instant::now(), lanes }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Lease(lane, reply) => {
                _ = reply.send(self.current().map(|view| (view, self.lanes[lane as usize].clone())))
            }
            Message::Adopt(snapshot) => {
                if let Some(view) =
                    self.view.as_mut().filter(|view| view.corpus.identity() == snapshot.corpus.identity())
                {
                    view.snapshot = Some(Snapshot { model: view.model.clone(), ..snapshot });
                }
            }
            Message::Upkeep => {
                let has_model = model::is_installed(&self.system.config.model_dir);
                if let Some(view) = self.current().ok().filter(|view| view.snapshot.is_some() || has_model) {
                    self.system.indexer.tell(indexer::Message::Index { view, trust: Trust::Checksums, waiter: None });
                }
            }
        }
    }
}

impl CorpusKeeper {
    fn current(&mut self) -> Result<View> {
        let is_fresh = |view: &&View| self.looked_at.elapsed() < LOOK_EVERY && view.corpus.is_intact();
        if let Some(view) = self.view.as_ref().filter(is_fresh) {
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

    fn look(&mut self, old: Option<View>) -> Result<View> {
        let config = &self.system.config;
        let sources = Sources::find(config)?;
        let model_files: Vec<_> =
            model::FILES.iter().map(|file| Stamp::of(&config.model_dir.join(file.path))).collect();
        let kept_model = old.as_ref().filter(|_| model_files == self.model_files).map(|old| old.model.clone());
        let model = kept_model.unwrap_or_else(|| Arc::new(LazyModel::new(&config.model_dir)));
        let has_model = model_files.iter().all(Option::is_some) && !model.has_failed();
        self.model_files = model_files;

        let (corpus, snapshot) = match old {
            Some(old) if old.corpus.sources == sources => (old.corpus, old.snapshot),
            changed => {
                changed.inspect(|_| self.system.announce(Event::Index("the documentation has changed".into())));
                (Arc::new(Corpus::open(sources)?), None)
            }
        };
        let cache = Cache(config.cache_dir.clone());
        let was_open = snapshot.is_some();
        let (index, vectors) = snapshot.map_or((None, None), |snapshot| (Some(snapshot.index), snapshot.vectors));
        let snapshot = index.or_else(|| cache.open_and_sweep(&corpus, Trust::Sizes).map(Arc::new)).map(|index| {
            let vectors =
                has_model.then(|| vectors.or_else(|| Vectors::open(&cache.0, &index).map(Arc::new))).flatten();
            Snapshot { corpus: corpus.clone(), index, vectors, model: model.clone() }
        });
        // The model may have been installed since the server started.
        if let Some(snapshot) = snapshot.clone().filter(|snapshot| was_open && has_model && snapshot.vectors.is_none())
        {
            self.system.indexer.tell(indexer::Message::Vectors { snapshot, waiter: None });
        }
        Ok(View { corpus, model, snapshot })
    }
}
