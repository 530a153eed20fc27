//! The corpus actor: owns the open sources, the current library and the read workers.
//!
//! It has a thread *look* for changes when a call comes, so an idle server does nothing.

pub mod view;
pub mod workers;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use self::view::View;
use super::{
    Event, Lifetime, System,
    address::{Address, Reply, Role},
    indexer, off_thread,
};
use crate::{
    error::{Code, Error, Result},
    index::{
        library::{Library, Part},
        store::{cache::Cache, shelf::Scrutiny},
    },
    parallel,
    sources::Sources,
};

/// How often calls look for a newer asset or new guides. A change to what is open is seen at once.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A look takes a millisecond, or a second where it must check an index. One that takes this long hangs on a disk.
const LOOK_LIMIT: Duration = Duration::from_secs(60);
/// A server mends its index this long after it starts, and copies one this long after it opens, to keep out of
/// the first call's way.
const UPKEEP_DELAY: Duration = Duration::from_secs(1);
const COPY_DELAY: Duration = Duration::from_millis(100);

pub struct Lease {
    pub view: Arc<View>,
    lanes: [Arc<Semaphore>; 2],
}

#[derive(PartialEq)]
pub enum Freshness {
    Recent,
    /// From a new look.
    Now,
}

pub enum Message {
    Lease(Freshness, Reply<Lease>),
    Looked(Result<View>),
    Outdated(Arc<View>),
    /// A library that has just been built or checked, and the sources that it is of.
    Adopt(Sources, Arc<Library>),
    /// A library, and the same on private copies unless it was found damaged.
    Copied(Arc<Library>, Option<Library>),
}

/// The sources as they are now.
pub async fn current_view(system: &System) -> Result<Arc<View>> {
    Ok(system.corpus.ask(|reply| Message::Lease(Freshness::Now, reply)).await?.view)
}

pub struct CorpusKeeper {
    system: Arc<System>,
    view: Option<Arc<View>>,
    /// `None` where the view is known to be out of date.
    looked_at: Option<Instant>,
    /// Those who wait for the look that is running. None runs where this is empty.
    waiting: Vec<Reply<Lease>>,
    /// What came while a look ran, which would otherwise be lost when it ends.
    postponed: Vec<Message>,
    lanes: [Arc<Semaphore>; 2],
}

impl Role for CorpusKeeper {
    type Message = Message;
    const NAME: &'static str = "corpus";

    fn address(system: &System) -> &Address<Message> {
        &system.corpus
    }

    fn start(system: Arc<System>) -> Self {
        if system.lifetime == Lifetime::Server {
            tokio::spawn(upkeep(system.clone()));
        }
        let lanes = [(); 2].map(|()| Arc::new(Semaphore::new(parallel::cores())));
        Self { system, view: None, looked_at: None, waiting: Vec::new(), postponed: Vec::new(), lanes }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Lease(freshness, reply) => self.lease(&freshness, reply),
            Message::Looked(view) => self.end_look(view),
            Message::Outdated(view) => {
                if self.view.as_ref().is_some_and(|current| Arc::ptr_eq(current, &view)) {
                    self.looked_at = None;
                }
            }
            message if !self.waiting.is_empty() => self.postponed.push(message),
            Message::Adopt(sources, library) => {
                if self.view.as_ref().is_some_and(|view| view.sources.is_same_as(&sources)) {
                    self.set_library(Some(library.clone()));
                    self.copy_soon(library);
                }
            }
            Message::Copied(shared, private) => {
                if self.library().is_some_and(|current| Arc::ptr_eq(current, &shared)) {
                    tracing::debug!(is_sound = private.is_some(), "moving to private copies of the indexes");
                    self.set_library(private.map(Arc::new));
                }
            }
        }
    }
}

impl Drop for CorpusKeeper {
    fn drop(&mut self) {
        // Closing it would take a part of a command's time, and the process is about to end.
        if self.system.stopping.is_cancelled() {
            std::mem::forget(self.view.take());
        }
    }
}

impl CorpusKeeper {
    fn library(&self) -> Option<&Arc<Library>> {
        self.view.as_ref()?.library.as_ref()
    }

    fn set_library(&mut self, library: Option<Arc<Library>>) {
        if let Some(view) = &mut self.view {
            Arc::make_mut(view).library = library;
        }
    }

    fn lease(&mut self, freshness: &Freshness, reply: Reply<Lease>) {
        let is_recent = self.looked_at.is_some_and(|at| at.elapsed() < LOOK_EVERY);
        match &self.view {
            Some(view) if is_recent && *freshness == Freshness::Recent && self.waiting.is_empty() => {
                reply.send(Ok(Lease { view: view.clone(), lanes: self.lanes.clone() }));
            }
            _ => {
                self.waiting.push(reply);
                if self.waiting.len() == 1 {
                    tokio::spawn(look(self.system.clone(), self.view.clone()));
                }
            }
        }
    }

    fn end_look(&mut self, found: Result<View>) {
        let earlier = std::mem::replace(&mut self.view, found.as_ref().ok().cloned().map(Arc::new));
        self.looked_at = Some(Instant::now());
        match (&earlier, &found) {
            (Some(earlier), Ok(view)) if earlier.sources.is_same_as(&view.sources) => {}
            (Some(_), Ok(_)) => self.system.announce(Event::Index("the documentation has changed".into())),
            (Some(_), Err(error)) => self.system.announce(Event::Index(error.message.clone())),
            (None, _) => {}
        }
        let earlier = earlier.as_ref().and_then(|view| view.library.as_ref());
        if let Some(library) = self.library().filter(|&library| earlier.is_none_or(|old| !Arc::ptr_eq(old, library))) {
            self.copy_soon(library.clone());
        }
        let waiting = std::mem::take(&mut self.waiting);
        std::mem::take(&mut self.postponed).into_iter().for_each(|message| self.handle(message));
        for reply in waiting {
            let view = found
                .as_ref()
                .map_err(Clone::clone)
                .map(|view| self.view.clone().unwrap_or_else(|| view.clone().into()));
            reply.send(view.map(|view| Lease { view, lanes: self.lanes.clone() }));
        }
    }

    /// A server moves to private copies of its indexes, because a write to a mapped file would kill it.
    fn copy_soon(&self, library: Arc<Library>) {
        if self.system.lifetime == Lifetime::Command || !library.parts().iter().any(Part::is_shared) {
            return;
        }
        let system = self.system.clone();
        self.system.after(COPY_DELAY, |_| {
            system.clone().cleanups.spawn_blocking(move || {
                let private = view::with_private_copies(&Cache(system.config.cache_dir.clone()), &library);
                system.corpus.tell(Message::Copied(library, private));
            });
        });
    }
}

async fn look(system: Arc<System>, earlier: Option<Arc<View>>) {
    let shared = system.clone();
    let looking = off_thread(move || View::look(&shared.config, earlier.as_deref()));
    let hung =
        |_| Error::new(Code::Timeout, "reading the documentation's folders hangs", "Check the disk that holds them.");
    let found = tokio::time::timeout(LOOK_LIMIT, looking).await.map_err(hung);
    system.corpus.tell(Message::Looked(found.flatten().flatten()));
}

/// Builds what is missing before a call needs it, unless nobody has searched here yet.
async fn upkeep(system: Arc<System>) {
    tokio::time::sleep(UPKEEP_DELAY).await;
    let config = system.config.clone();
    let is_in_use = off_thread(move || Cache(config.cache_dir).is_in_use());
    if is_in_use.await == Ok(true)
        && let Ok(view) = current_view(&system).await
        && view.library.is_none()
    {
        system.indexer.tell(indexer::Message::Index { view, scrutiny: Scrutiny::Stamp, waiter: None });
    }
}
