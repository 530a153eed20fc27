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
    address::{Address, Reply, Role},
    corpus::{self, view::View},
    metrics,
};
use crate::{
    config::Config,
    error::Error,
    index::{
        embeddings::vector_build::VectorBuild,
        library::Library,
        progress::{BuildResult, OnProgress, Progress, Unbuilt},
        store::{cache::Cache, shelf::Scrutiny},
    },
    parallel,
};

/// A background build of vectors that failed is not tried again sooner.
const VECTOR_RETRY: Duration = Duration::from_secs(60);

type Ended<T> = BuildResult<(Arc<Library>, T)>;

pub struct Waiter<T> {
    pub reply: Reply<(Arc<Library>, T)>,
    pub progress: Option<ProgressSink>,
}

/// With no waiter, the work is upkeep, and runs to its end.
pub enum Message {
    /// The waiter learns whether the index was rebuilt.
    Index {
        view: Arc<View>,
        scrutiny: Scrutiny,
        waiter: Option<Waiter<bool>>,
    },
    /// The waiter learns how many texts were embedded.
    Vectors {
        view: Arc<View>,
        waiter: Option<Waiter<usize>>,
    },
    IndexEnded(CancellationToken, Ended<bool>),
    VectorsEnded(CancellationToken, Ended<usize>),
}

/// A build's waiters, shared with its thread.
struct Audience<T> {
    waiters: Mutex<Vec<Waiter<T>>>,
    /// It goes on when its waiters have left.
    runs_to_its_end: bool,
}

impl<T> Audience<T> {
    fn new(waiter: Option<Waiter<T>>, runs_to_its_end: bool) -> Arc<Self> {
        Arc::new(Self { runs_to_its_end, waiters: Mutex::new(waiter.into_iter().collect()) })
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
        self.runs_to_its_end || !waiters.is_empty()
    }
}

struct Job<T> {
    audience: Arc<Audience<T>>,
    token: CancellationToken,
    _stops_with_the_actor: DropGuard,
}

#[derive(Clone)]
struct IndexOrder {
    view: Arc<View>,
    scrutiny: Scrutiny,
}

impl IndexOrder {
    fn run(self, config: &Config, report: OnProgress) -> Ended<bool> {
        let cache = Cache(config.cache_dir.clone());
        let (parts, rebuilt) = cache.ensure(&self.view.sources, self.scrutiny, report)?;
        Ok((self.view.library_of(&cache, parts), rebuilt))
    }
}

pub struct Indexer {
    system: Arc<System>,
    index_job: Option<(IndexOrder, Job<bool>)>,
    queued: VecDeque<(IndexOrder, Option<Waiter<bool>>)>,
    vector_job: Option<(Arc<View>, Job<usize>)>,
    vectors_failed_at: Option<Instant>,
}

impl Role for Indexer {
    type Message = Message;
    const NAME: &'static str = "indexer";

    fn address(system: &System) -> &Address<Message> {
        &system.indexer
    }

    fn start(system: Arc<System>) -> Self {
        Self { system, index_job: None, queued: VecDeque::new(), vector_job: None, vectors_failed_at: None }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Index { view, scrutiny, waiter } => self.order_index(IndexOrder { view, scrutiny }, waiter),
            Message::Vectors { view, waiter } => self.order_vectors(view, waiter),
            Message::IndexEnded(token, result) => self.end_index(&token, result),
            Message::VectorsEnded(token, result) => self.end_vectors(&token, result),
        }
    }
}

impl Indexer {
    fn end_index(&mut self, token: &CancellationToken, result: Ended<bool>) {
        let Some((order, job)) = self.index_job.take_if(|(_, job)| job.token == *token) else { return };
        let waiters = std::mem::take(&mut *job.audience.waiters());
        if matches!(result, Err(Unbuilt::Stopped)) {
            // These came just after the last of the others left.
            for waiter in waiters {
                self.order_index(order.clone(), Some(waiter));
            }
        } else {
            self.conclude(&order.view, &result, waiters, |&rebuilt| rebuilt.then_some("the index is built"));
        }
        if let Ok((library, _)) = result {
            let mut view = order.view;
            Arc::make_mut(&mut view).library = Some(library);
            self.order_vectors(view, None);
        }
        for (order, waiter) in std::mem::take(&mut self.queued) {
            self.order_index(order, waiter);
        }
    }

    fn end_vectors(&mut self, token: &CancellationToken, result: Ended<usize>) {
        let Some((view, job)) = self.vector_job.take_if(|(_, job)| job.token == *token) else { return };
        self.vectors_failed_at = matches!(result, Err(Unbuilt::Failed(_))).then(Instant::now);
        let waiters = std::mem::take(&mut *job.audience.waiters());
        self.conclude(&view, &result, waiters, |&embedded| (embedded > 0).then_some("the vectors are built"));
    }

    fn order_index(&mut self, order: IndexOrder, waiter: Option<Waiter<bool>>) {
        match &self.index_job {
            Some((running, job))
                if running.view.sources.is_same_as(&order.view.sources) && running.scrutiny >= order.scrutiny =>
            {
                job.audience.waiters().extend(waiter);
            }
            Some(_) => self.queued.push_back((order, waiter)),
            None => {
                let (to_run, config) = (order.clone(), self.system.config.clone());
                let work = move |report: OnProgress| to_run.run(&config, report);
                // A client that gives up on a slow first call would otherwise never get an index.
                let runs_to_its_end = self.system.lifetime == Lifetime::Server
                    && (order.scrutiny != Scrutiny::Rebuild || order.view.library.is_none());
                self.index_job =
                    Some((order, self.launch(Audience::new(waiter, runs_to_its_end), work, Message::IndexEnded)));
            }
        }
    }

    fn order_vectors(&mut self, view: Arc<View>, waiter: Option<Waiter<usize>>) {
        let Some(library) = view.library.clone() else { return };
        let is_upkeep = waiter.is_none();
        let is_due = self.system.lifetime == Lifetime::Server
            && library.vectors.is_none()
            && view.has_model()
            && self.vectors_failed_at.is_none_or(|failed| failed.elapsed() > VECTOR_RETRY);
        if is_upkeep && !is_due {
            return;
        }
        if let Some((_, job)) =
            self.vector_job.as_ref().filter(|(running, _)| running.sources.is_same_as(&view.sources))
        {
            return job.audience.waiters().extend(waiter);
        }
        let cache = Cache(self.system.config.cache_dir.clone());
        let work = move |report: OnProgress| {
            // In the background, half the cores stay free for searches.
            let threads = if is_upkeep { (parallel::cores() / 2).max(1) } else { parallel::cores() };
            let (vectors, embedded) = VectorBuild { cache: &cache, library: &library, threads, report }.ensure()?;
            let mut library = Library::clone(&library);
            library.vectors = Some(Arc::new(vectors));
            Ok((Arc::new(library), embedded))
        };
        self.vector_job = Some((view, self.launch(Audience::new(waiter, is_upkeep), work, Message::VectorsEnded)));
    }

    fn launch<T: Send + 'static>(
        &self,
        audience: Arc<Audience<T>>,
        work: impl FnOnce(OnProgress) -> Ended<T> + Send + 'static,
        ended: fn(CancellationToken, Ended<T>) -> Message,
    ) -> Job<T> {
        let token = self.system.stopping.child_token();
        let job =
            Job { audience: audience.clone(), token: token.clone(), _stops_with_the_actor: token.clone().drop_guard() };
        let system = self.system.clone();
        self.system.cleanups.spawn_blocking(move || {
            let report = |progress| {
                if !token.is_cancelled() && audience.hear(progress) { Ok(()) } else { Err(Unbuilt::Stopped) }
            };
            let result = std::panic::catch_unwind(AssertUnwindSafe(|| work(&report))).unwrap_or_else(|_| {
                metrics::count_restart("builder");
                Err(Error::internal("the build panicked").into())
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
        view: &View,
        result: &Ended<T>,
        waiters: Vec<Waiter<T>>,
        news: impl Fn(&T) -> Option<&str>,
    ) {
        match result {
            Ok((library, done)) => {
                self.system.corpus.tell(corpus::Message::Adopt(view.sources.clone(), library.clone()));
                if let Some(news) = news(done) {
                    self.system.announce(Event::Index(news.into()));
                }
            }
            Err(Unbuilt::Failed(error)) if waiters.is_empty() => {
                tracing::warn!("a background build failed: {error}")
            }
            Err(_) => {}
        }
        for waiter in waiters {
            waiter.reply.send(result.clone().map_err(Error::from));
        }
    }
}
