//! The indexer actor: owns the running builds and their waiters.

use std::{
    collections::VecDeque,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    Event, Lifetime, ProgressSink, System,
    address::{Reply, Role},
    corpus::{self, View},
};
use crate::{
    config::Config,
    error::{Code, Error, Result},
    index::{
        embeddings::{model, vector_build::VectorBuild, vectors::Vectors},
        progress::{OnProgress, Progress},
        store::cache::{Cache, Trust},
    },
    parallel,
    query::Snapshot,
};

/// A background build of vectors that failed is not tried again sooner.
const VECTOR_RETRY: Duration = Duration::from_secs(60);

pub struct Waiter<T> {
    pub reply: Reply<(Snapshot, T)>,
    pub progress: Option<ProgressSink>,
}

/// With no waiter, the work is upkeep, and runs to its end.
pub enum Message {
    /// The waiter learns whether the index was rebuilt.
    Index {
        view: View,
        trust: Trust,
        waiter: Option<Waiter<bool>>,
    },
    /// The waiter learns how many texts were embedded.
    Vectors {
        snapshot: Snapshot,
        waiter: Option<Waiter<usize>>,
    },
    IndexEnded(CancellationToken, Result<(Snapshot, bool)>),
    VectorsEnded(CancellationToken, Result<(Snapshot, usize)>),
}

/// A build's waiters, shared with its thread.
struct Audience<T> {
    waiters: Mutex<Vec<Waiter<T>>>,
    is_upkeep: bool,
}

impl<T> Audience<T> {
    fn new(waiter: Option<Waiter<T>>) -> Arc<Self> {
        Arc::new(Self { is_upkeep: waiter.is_none(), waiters: Mutex::new(waiter.into_iter().collect()) })
    }

    fn waiters(&self) -> MutexGuard<'_, Vec<Waiter<T>>> {
        self.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Passes the progress on, and says whether anyone still wants the build.
    fn hear(&self, progress: Progress) -> bool {
        let mut waiters = self.waiters();
        waiters.retain(|waiter| !waiter.reply.is_abandoned());
        for sink in waiters.iter().flat_map(|waiter| &waiter.progress) {
            sink.send_replace(Some(progress));
        }
        self.is_upkeep || !waiters.is_empty()
    }
}

struct Job<T> {
    audience: Arc<Audience<T>>,
    token: CancellationToken,
    _stops_with_the_actor: DropGuard,
}

#[derive(Clone)]
struct IndexOrder {
    view: View,
    trust: Trust,
}

impl IndexOrder {
    fn run(self, config: &Config, report: OnProgress) -> Result<(Snapshot, bool)> {
        let View { corpus, model, .. } = self.view;
        let (index, rebuilt) = Cache(config.cache_dir.clone()).ensure(&corpus, self.trust, report)?;
        let has_model = model::is_installed(&config.model_dir);
        let vectors = Vectors::open(&config.cache_dir, &index, self.trust).filter(|_| has_model).map(Arc::new);
        Ok((Snapshot { corpus, index: Arc::new(index), vectors, model }, rebuilt))
    }
}

pub struct Indexer {
    system: Arc<System>,
    index_job: Option<(IndexOrder, Job<bool>)>,
    queued: VecDeque<(IndexOrder, Option<Waiter<bool>>)>,
    vector_job: Option<(u64, Job<usize>)>,
    vectors_failed_at: Option<Instant>,
}

impl Role for Indexer {
    type Message = Message;
    const NAME: &'static str = "indexer";

    fn start(system: Arc<System>) -> Self {
        Self { system, index_job: None, queued: VecDeque::new(), vector_job: None, vectors_failed_at: None }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Index { view, trust, waiter } => self.order_index(IndexOrder { view, trust }, waiter),
            Message::Vectors { snapshot, waiter } => self.order_vectors(snapshot, waiter),
            Message::IndexEnded(token, result) => self.end_index(&token, result),
            Message::VectorsEnded(token, result) => self.end_vectors(&token, result),
        }
    }
}

impl Indexer {
    fn end_index(&mut self, token: &CancellationToken, result: Result<(Snapshot, bool)>) {
        let Some((order, job)) = self.index_job.take_if(|(_, job)| job.token == *token) else { return };
        let waiters = std::mem::take(&mut *job.audience.waiters());
        if result.as_ref().is_err_and(|error| *error == stopped()) {
            // These came just after the last of the others left.
            for waiter in waiters {
                self.order_index(order.clone(), Some(waiter));
            }
        } else {
            self.conclude(&result, waiters, |&rebuilt| rebuilt.then_some("the index is built"));
        }
        if let Ok((snapshot, _)) = result {
            self.order_vectors(snapshot, None);
        }
        for (order, waiter) in std::mem::take(&mut self.queued) {
            self.order_index(order, waiter);
        }
    }

    fn end_vectors(&mut self, token: &CancellationToken, result: Result<(Snapshot, usize)>) {
        let Some((_, job)) = self.vector_job.take_if(|(_, job)| job.token == *token) else { return };
        self.vectors_failed_at = result.as_ref().is_err_and(|error| *error != stopped()).then(Instant::now);
        let waiters = std::mem::take(&mut *job.audience.waiters());
        self.conclude(&result, waiters, |&embedded| (embedded > 0).then_some("the vectors are built"));
    }

    fn order_index(&mut self, order: IndexOrder, waiter: Option<Waiter<bool>>) {
        match &self.index_job {
            Some((running, job))
                if Arc::ptr_eq(&running.view.corpus, &order.view.corpus) && running.trust <= order.trust =>
            {
                job.audience.waiters().extend(waiter);
            }
            Some(_) => self.queued.push_back((order, waiter)),
            None => {
                let (to_run, config) = (order.clone(), self.system.config.clone());
                let work = move |report: OnProgress| to_run.run(&config, report);
                self.index_job = Some((order, self.launch(waiter, work, Message::IndexEnded)));
            }
        }
    }

    fn order_vectors(&mut self, snapshot: Snapshot, waiter: Option<Waiter<usize>>) {
        let (is_upkeep, identity) = (waiter.is_none(), snapshot.index.manifest.identity);
        let is_due = self.system.lifetime == Lifetime::Server
            && snapshot.vectors.is_none()
            && model::is_installed(&self.system.config.model_dir)
            && self.vectors_failed_at.is_none_or(|failed| failed.elapsed() > VECTOR_RETRY);
        if is_upkeep && !is_due {
            return;
        }
        if let Some((_, job)) = self.vector_job.as_ref().filter(|(running, _)| *running == identity) {
            return job.audience.waiters().extend(waiter);
        }
        let cache = Cache(self.system.config.cache_dir.clone());
        let work = move |report: OnProgress| {
            // In the background, half the cores stay free for searches.
            let threads = if is_upkeep { (parallel::cores() / 2).max(1) } else { parallel::cores() };
            let Snapshot { corpus, index, model, .. } = &snapshot;
            let (vectors, embedded) = VectorBuild { cache: &cache, corpus, index, model, threads, report }.ensure()?;
            Ok((Snapshot { vectors: Some(Arc::new(vectors)), ..snapshot }, embedded))
        };
        self.vector_job = Some((identity, self.launch(waiter, work, Message::VectorsEnded)));
    }

    fn launch<T: Send + 'static>(
        &self,
        waiter: Option<Waiter<T>>,
        work: impl FnOnce(OnProgress) -> Result<(Snapshot, T)> + Send + 'static,
        ended: fn(CancellationToken, Result<(Snapshot, T)>) -> Message,
    ) -> Job<T> {
        let (audience, token) = (Audience::new(waiter), self.system.stopping.child_token());
        let job =
            Job { audience: audience.clone(), token: token.clone(), _stops_with_the_actor: token.clone().drop_guard() };
        let system = self.system.clone();
        self.system.cleanups.spawn_blocking(move || {
            let report =
                |progress| if !token.is_cancelled() && audience.hear(progress) { Ok(()) } else { Err(stopped()) };
            let result = std::panic::catch_unwind(AssertUnwindSafe(|| work(&report))).unwrap_or_else(|_| {
                system.metrics.count_restart("builder");
                Err(Error::internal("the build panicked"))
            });
            system.indexer.tell(ended(token, result));
            if system.lifetime == Lifetime::Server {
                // An idle allocator would put off handing the build's memory back.
                mimalloc::collect(true);
            }
        });
        job
    }

    fn conclude<T: Clone>(
        &self,
        result: &Result<(Snapshot, T)>,
        waiters: Vec<Waiter<T>>,
        news: impl Fn(&T) -> Option<&str>,
    ) {
        match result {
            Ok((snapshot, done)) => {
                self.system.corpus.tell(corpus::Message::Adopt(snapshot.clone()));
                if let Some(news) = news(done) {
                    self.system.announce(Event::Index(news.into()));
                }
            }
            Err(error) if waiters.is_empty() && *error != stopped() => {
                tracing::warn!("a background build failed: {error}")
            }
            Err(_) => {}
        }
        for waiter in waiters {
            waiter.reply.send(result.clone());
        }
    }
}

fn stopped() -> Error {
    Error::new(Code::Local, "the build was stopped", "Run it again.")
}
