//! The root actor: starts the others, and restarts any that ends before shutdown.

use std::{collections::HashMap, marker::PhantomData, sync::Arc};

use ractor::{Actor, ActorCell, ActorId, ActorProcessingErr, ActorRef, SupervisionEvent};

use super::{
    System,
    address::{Address, Host, Role},
    bridge::Bridge,
    corpus::CorpusKeeper,
    front::Front,
    indexer::Indexer,
    playbook::PlaybookKeeper,
};
use crate::error::Result;

#[derive(Clone, Copy)]
enum Child {
    Front,
    Corpus,
    Indexer,
    Bridge,
    Playbook,
}

pub struct Supervisor;

pub struct Children {
    system: Arc<System>,
    running: HashMap<ActorId, (Child, &'static str)>,
}

impl Children {
    async fn start(&mut self, child: Child, supervisor: ActorCell) -> Result<(), ActorProcessingErr> {
        let system = self.system.clone();
        let (id, name) = match child {
            Child::Front => spawn::<Front>(&system, &system.front, supervisor).await,
            Child::Corpus => spawn::<CorpusKeeper>(&system, &system.corpus, supervisor).await,
            Child::Indexer => spawn::<Indexer>(&system, &system.indexer, supervisor).await,
            Child::Bridge => spawn::<Bridge>(&system, &system.bridge, supervisor).await,
            Child::Playbook => spawn::<PlaybookKeeper>(&system, &system.playbook, supervisor).await,
        }?;
        self.running.insert(id, (child, name));
        Ok(())
    }
}

async fn spawn<R: Role>(
    system: &Arc<System>,
    address: &Address<R::Message>,
    supervisor: ActorCell,
) -> Result<(ActorId, &'static str), ActorProcessingErr> {
    // Unnamed, because ractor's names are global to the process.
    let (actor, _) = Actor::spawn_linked(None, Host::<R>(PhantomData), system.clone(), supervisor).await?;
    let id = actor.get_id();
    address.attach(actor);
    Ok((id, R::NAME))
}

impl Actor for Supervisor {
    type Msg = ();
    type State = Children;
    type Arguments = Arc<System>;

    async fn pre_start(&self, me: ActorRef<()>, system: Arc<System>) -> Result<Children, ActorProcessingErr> {
        let mut children = Children { system, running: HashMap::new() };
        for child in [Child::Corpus, Child::Indexer, Child::Bridge, Child::Playbook, Child::Front] {
            children.start(child, me.get_cell()).await?;
        }
        Ok(children)
    }

    /// A restart needs no delay: a child does nothing until a message comes, and the one that killed it is gone.
    async fn handle_supervisor_evt(
        &self,
        me: ActorRef<()>,
        event: SupervisionEvent,
        children: &mut Children,
    ) -> Result<(), ActorProcessingErr> {
        let (actor, cause) = match event {
            SupervisionEvent::ActorFailed(actor, cause) => (actor, cause.to_string()),
            SupervisionEvent::ActorTerminated(actor, _, reason) => (actor, reason.unwrap_or_default()),
            _ => return Ok(()),
        };
        let ended = children.running.remove(&actor.get_id()).filter(|_| !children.system.stopping.is_cancelled());
        let Some((child, name)) = ended else { return Ok(()) };
        tracing::error!("restarting the {name} actor: {cause}");
        children.system.metrics.count_restart(name);
        children.start(child, me.get_cell()).await
    }
}
