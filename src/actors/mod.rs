//! The actors, each the owner of one resource and its lifetime.
//!
//! Invariants: no handler waits, searches or touches a file; a call's work runs on a bounded pool against an immutable
//! library; every front goes through [`System::call`]; only the bridge's client names rmcp.

mod address;
pub mod bridge;
mod corpus;
pub mod front;
mod indexer;
pub mod metrics;
mod playbook;
mod supervisor;
#[cfg(test)]
mod tests;
mod watchdog;

use std::{sync::Arc, time::Duration};

pub use front::QUEUE_LIMIT;
pub use front::request::{Answer, Built, Marked, Request, XcodeDocuments};
use ractor::{Actor, ActorRef};
use tokio::sync::{Semaphore, broadcast, watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::{
    address::Address,
    supervisor::{Stuck, Supervisor},
    watchdog::Watchdog,
};
use crate::{
    config::Config,
    error::{Error, Result},
    index::progress::Progress,
};

/// How long shutdown waits for a build to clean up and for the bridge's child to be reaped.
const SHUTDOWN_GRACE: Duration = Duration::from_millis(400);

pub type ProgressSink = watch::Sender<Option<Progress>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lifetime {
    /// One command, then exit: no background work.
    Command,
    Server,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// The index or the asset changed.
    Index(String),
    Bridge {
        state: bridge::State,
        description: String,
    },
    /// `topics` are those whose text changed; `None` is the playbook's own page.
    Playbook {
        topics: Vec<Option<String>>,
        list_changed: bool,
    },
}

/// What outlives any actor's restart: the addresses, and what all of them report to.
pub struct System {
    pub config: Config,

    pub bridge_state: watch::Sender<bridge::Report>,
    bridge_settings: Result<bridge::Settings>,
    lifetime: Lifetime,
    events: broadcast::Sender<Event>,
    admission: Arc<Semaphore>,
    stopping: CancellationToken,
    /// Work that must clean up before the process ends.
    cleanups: TaskTracker,
    front: Address<front::Serve>,
    corpus: Address<corpus::Message>,
    indexer: Address<indexer::Message>,
    bridge: Address<bridge::Message>,
    playbook: Address<playbook::Message>,
}

pub struct Running {
    pub system: Arc<System>,
    supervisor: ActorRef<Stuck>,
    _watchdog: Option<Watchdog>,
}

impl Running {
    pub async fn start(config: Config, lifetime: Lifetime) -> Result<Self> {
        metrics::install();
        let system = Arc::new(System {
            bridge_settings: bridge::Settings::of(&config),
            config,

            bridge_state: watch::Sender::default(),
            lifetime,
            events: broadcast::Sender::new(64),
            admission: Arc::new(Semaphore::new(QUEUE_LIMIT)),
            stopping: CancellationToken::new(),
            cleanups: TaskTracker::new(),
            front: Address::default(),
            corpus: Address::default(),
            indexer: Address::default(),
            bridge: Address::default(),
            playbook: Address::default(),
        });
        let (supervisor, _) = Actor::spawn(None, Supervisor, system.clone()).await.map_err(Error::internal)?;
        let mut watchdog = None;
        if lifetime == Lifetime::Server {
            watchdog = Some(Watchdog::start(
                system.clone(),
                supervisor.clone(),
                watchdog::STUCK_AFTER,
                watchdog::end_the_process,
            ));
            system.cleanups.spawn(bridge::publish_state(system.clone()));
        }
        Ok(Self { system, supervisor, _watchdog: watchdog })
    }

    pub async fn shut_down(self) {
        let system = &self.system;
        system.stopping.cancel();
        system.front.close();
        system.corpus.close();
        system.indexer.close();
        system.bridge.close();
        system.playbook.close();
        system.cleanups.close();
        let stopped = async {
            self.supervisor.stop_children_and_wait(None, None).await;
            self.supervisor.stop(None);
            system.cleanups.wait().await;
        };
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, stopped).await;
    }
}

impl System {
    /// Dropping the future cancels the work, except a server's first build and one that another call waits for.
    pub async fn call(&self, request: Request, progress: Option<ProgressSink>) -> Result<Marked<Answer>> {
        let data = self.front.ask(|reply| front::Serve { request, progress, reply }).await?;
        Ok(Marked::new(data, self.config.sample))
    }

    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }

    /// From now on, edits to the playbook are announced.
    pub async fn watch_playbook(&self) {
        let _ = self.playbook.ask(playbook::Message::Watch).await;
    }

    /// Has the bridge find out its state, without waiting for it.
    pub fn wake_bridge(&self) {
        self.bridge.tell(bridge::Message::Wake);
    }

    fn announce(&self, event: Event) {
        let _ = self.events.send(event);
    }

    fn after(self: &Arc<Self>, delay: Duration, act: impl FnOnce(&Self) + Send + 'static) {
        let system = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            act(&system);
        });
    }
}

/// Runs work that touches files on a thread that may block.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work)).await.map_err(Error::internal)
}
