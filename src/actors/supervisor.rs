//! The root actor: starts the others, and replaces any that panics, stops or is stuck before shutdown.

use std::{collections::HashMap, marker::PhantomData, sync::Arc, time::Duration};

use ractor::{Actor, ActorCell, ActorId, ActorProcessingErr, ActorRef, SupervisionEvent};

use super::{
    System,
    address::{Host, Role},
    bridge::Bridge,
    corpus::CorpusKeeper,
    front::Front,
    indexer::Indexer,
    metrics,
    playbook::PlaybookKeeper,
};
use crate::error::Result;

#[derive(Clone, Copy)]
enum Child {
    Corpus,
    Indexer,
    Bridge,
    Playbook,
    Front,
}

/// How a child ended.
#[derive(Debug, thiserror::Error)]
enum Ending {
    #[error("it panicked: {0}")]
    Panicked(String),
    #[error("it stopped by itself")]
    Stopped,
    #[error("its handler is stuck")]
    Stuck,
}

/// The watchdog's word that an actor's handler does not return.
pub(super) struct Stuck(pub ActorId);

pub(super) struct Supervisor;

pub(super) struct Children {
    system: Arc<System>,
    running: HashMap<ActorId, (Child, &'static str, ActorCell)>,
}

/// An actor whose handler has run for longer than `limit`.
pub(super) fn stuck_actor(system: &System, limit: Duration) -> Option<ActorId> {
    let System { front, corpus, indexer, bridge, playbook, .. } = system;
    let stuck = [
        front.stuck_actor(limit),
        corpus.stuck_actor(limit),
        indexer.stuck_actor(limit),
        bridge.stuck_actor(limit),
        playbook.stuck_actor(limit),
    ];
    stuck.into_iter().flatten().next()
}

impl Children {
    async fn start(&mut self, child: Child, supervisor: ActorCell) -> Result<(), ActorProcessingErr> {
        match child {
            Child::Corpus => self.spawn::<CorpusKeeper>(child, supervisor).await,
            Child::Indexer => self.spawn::<Indexer>(child, supervisor).await,
            Child::Bridge => self.spawn::<Bridge>(child, supervisor).await,
            Child::Playbook => self.spawn::<PlaybookKeeper>(child, supervisor).await,
            Child::Front => self.spawn::<Front>(child, supervisor).await,
        }
    }

    async fn spawn<R: Role>(&mut self, child: Child, supervisor: ActorCell) -> Result<(), ActorProcessingErr> {
        // Unnamed, because ractor's names are global to the process.
        let (actor, _) = Actor::spawn_linked(None, Host::<R>(self.system.clone(), PhantomData), (), supervisor).await?;
        self.running.insert(actor.get_id(), (child, R::NAME, actor.get_cell()));
        R::address(&self.system).attach(actor);
        Ok(())
    }

    /// It needs no delay: a child does nothing until a message comes, and the one that ended it is gone.
    async fn replace(&mut self, actor: ActorId, ending: Ending, me: ActorCell) -> Result<(), ActorProcessingErr> {
        let ended = self.running.remove(&actor).filter(|_| !self.system.stopping.is_cancelled());
        let Some((child, name, old)) = ended else { return Ok(()) };
        if matches!(ending, Ending::Stuck) {
            // It takes effect if the handler ever returns. Until then shutdown must not wait for it.
            old.unlink(me.clone());
            old.kill();
        }
        tracing::error!("restarting the {name} actor: {ending}");
        metrics::count_restart(name);
        self.start(child, me).await
    }
}

impl Actor for Supervisor {
    type Msg = Stuck;
    type State = Children;
    type Arguments = Arc<System>;

    async fn pre_start(&self, me: ActorRef<Stuck>, system: Arc<System>) -> Result<Children, ActorProcessingErr> {
        let mut children = Children { system, running: HashMap::new() };
        for child in [Child::Corpus, Child::Indexer, Child::Bridge, Child::Playbook, Child::Front] {
            children.start(child, me.get_cell()).await?;
        }
        Ok(children)
    }

    async fn handle(
        &self,
        me: ActorRef<Stuck>,
        Stuck(actor): Stuck,
        children: &mut Children,
    ) -> Result<(), ActorProcessingErr> {
        children.replace(actor, Ending::Stuck, me.get_cell()).await
    }

    async fn handle_supervisor_evt(
        &self,
        me: ActorRef<Stuck>,
        event: SupervisionEvent,
        children: &mut Children,
    ) -> Result<(), ActorProcessingErr> {
        let (actor, ending) = match event {
            SupervisionEvent::ActorFailed(actor, cause) => (actor, Ending::Panicked(cause.to_string())),
            SupervisionEvent::ActorTerminated(actor, ..) => (actor, Ending::Stopped),
            _ => return Ok(()),
        };
        children.replace(actor.get_id(), ending, me.get_cell()).await
    }
}
