//! The indexer actor: owns the running build and its waiters.

use std::{
    collections::VecDeque,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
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
        library::Library,
        progress::{BuildResult, OnProgress, Progress, Unbuilt},
        store::{cache::Cache, shelf::Scrutiny},
    },
};

/// The library, and whether an index of it was rebuilt.
type Ended = BuildResult<(Arc<Library>, bool)>;

pub struct Waiter {
    pub reply: Reply<(Arc<Library>, bool)>,
    pub progress: Option<ProgressSink>,
}

/// With no waiter, the work is upkeep, and runs to its end.
pub enum Message {
    Index { view: Arc<View>, scrutiny: Scrutiny, waiter: Option<Waiter> },
    Ended(CancellationToken, Ended),
}

/// A build's waiters, shared with its thread.
struct Audience {
    waiters: Mutex<Vec<Waiter>>,
    /// It goes on when its waiters have left.
    runs_to_its_end: bool,
}

impl Audience {
    fn new(waiter: Option<Waiter>, runs_to_its_end: bool) -> Arc<Self> {
        Arc::new(Self { runs_to_its_end, waiters: Mutex::new(waiter.into_iter().collect()) })
    }

    fn waiters(&self) -> MutexGuard<'_, Vec<Waiter>> {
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

struct Job {
    audience: Arc<Audience>,
    token: CancellationToken,
    _stops_with_the_actor: DropGuard,
}

#[derive(Clone)]
struct Order {
    view: Arc<View>,
    scrutiny: Scrutiny,
}

impl Order {
    fn run(self, config: &Config, report: OnProgress) -> Ended {
        let cache = Cache(config.cache_dir.clone());
        let (parts, rebuilt) = cache.ensure(&self.view.sources, self.scrutiny, report)?;
        Ok((Arc::new(Library::new(parts)), rebuilt))
    }
}

pub struct Indexer {
    system: Arc<System>,
    job: Option<(Order, Job)>,
    queued: VecDeque<(Order, Option<Waiter>)>,
}

impl Role for Indexer {
    type Message = Message;
    const NAME: &'static str = "indexer";

    fn address(system: &System) -> &Address<Message> {
        &system.indexer
    }

    fn start(system: Arc<System>) -> Self {
        Self { system, job: None, queued: VecDeque::new() }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Index { view, scrutiny, waiter } => self.order(Order { view, scrutiny }, waiter),

            Message::Ended(token, result) => self.end(&token, result),
        }
    }
}

impl Indexer {
    fn end(&mut self, token: &CancellationToken, result: Ended) {
        let Some((order, job)) = self.job.take_if(|(_, job)| job.token == *token) else { return };
        let waiters = std::mem::take(&mut *job.audience.waiters());
        if matches!(result, Err(Unbuilt::Stopped)) {
            // These came just after the last of the others left.
            for waiter in waiters {
                self.order(order.clone(), Some(waiter));
            }
        } else {
            self.conclude(&order.view, &result, waiters);
        }
        for (order, waiter) in std::mem::take(&mut self.queued) {
            self.order(order, waiter);
        }
    }

    fn order(&mut self, order: Order, waiter: Option<Waiter>) {
        match &self.job {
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
                self.job = Some((order, self.launch(Audience::new(waiter, runs_to_its_end), work)));
            }
        }
    }

    fn launch(&self, audience: Arc<Audience>, work: impl FnOnce(OnProgress) -> Ended + Send + 'static) -> Job {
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
            system.indexer.tell(Message::Ended(token, result));
            if system.lifetime == Lifetime::Server {
                // An idle allocator would put off handing the build's memory back.
                mimalloc::collect(true);
            }
        });
        job
    }

    fn conclude(&self, view: &View, result: &Ended, waiters: Vec<Waiter>) {
        match result {
            Ok((library, rebuilt)) => {
                self.system.corpus.tell(corpus::Message::Adopt(view.sources.clone(), library.clone()));
                if *rebuilt {
                    self.system.announce(Event::Index("the index is built".into()));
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
