//! An actor's *address*, which outlives the actor's restarts, and the ractor actor that hosts a *role*.
//!
//! Messages wait in the address, and ractor only carries a ring of the bell for each. So what a dead or stuck
//! actor never read goes to the next one.

use std::{
    collections::VecDeque,
    marker::PhantomData,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef};
use tokio::sync::oneshot;

use super::System;
use crate::error::{Error, Result};

/// The way back to whoever asked.
pub struct Reply<T>(oneshot::Sender<Result<T>>);

impl<T> Reply<T> {
    /// A caller that has stopped waiting is no failure.
    pub fn send(self, result: Result<T>) {
        let _ = self.0.send(result);
    }

    pub fn is_abandoned(&self) -> bool {
        self.0.is_closed()
    }

    pub async fn abandoned(&mut self) {
        self.0.closed().await;
    }
}

/// What one actor does. A handler never waits or touches a file: it starts the work, and the result comes as a message.
pub trait Role: Send + 'static {
    type Message: Send + 'static;
    const NAME: &'static str;

    fn address(system: &System) -> &Address<Self::Message>;
    fn start(system: Arc<System>) -> Self;
    fn handle(&mut self, message: Self::Message);
}

pub enum Bell {
    Message,
    /// Runs in the actor's handler, to panic or hang there.
    #[cfg(test)]
    Fault(Box<dyn FnOnce() + Send>),
}

pub struct Address<M>(Mutex<Mailbox<M>>);

struct Mailbox<M> {
    actor: Option<ActorRef<Bell>>,
    messages: VecDeque<M>,
    /// When the handler that is running began.
    busy_since: Option<Instant>,
    is_closed: bool,
}

impl<M> Mailbox<M> {
    fn belongs_to(&self, actor: ActorId) -> bool {
        self.actor.as_ref().is_some_and(|current| current.get_id() == actor)
    }

    fn ring(&self) {
        // An actor that has died is about to be replaced, and its successor is rung for all that waits.
        let _ = self.actor.as_ref().map(|actor| actor.send_message(Bell::Message));
    }
}

impl<M> Default for Address<M> {
    fn default() -> Self {
        Self(Mutex::new(Mailbox { actor: None, messages: VecDeque::new(), busy_since: None, is_closed: false }))
    }
}

impl<M> Address<M> {
    pub fn tell(&self, message: M) {
        let mut mailbox = self.mailbox();
        if !mailbox.is_closed {
            mailbox.messages.push_back(message);
            mailbox.ring();
        }
    }

    pub async fn ask<T>(&self, message: impl FnOnce(Reply<T>) -> M) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(message(Reply(reply)));
        answer.await.unwrap_or_else(|_| Err(Error::internal("an actor failed during this call")))
    }

    pub(super) fn attach(&self, actor: ActorRef<Bell>) {
        let mut mailbox = self.mailbox();
        (mailbox.actor, mailbox.busy_since) = (Some(actor), None);
        mailbox.messages.iter().for_each(|_| mailbox.ring());
    }

    pub(super) fn close(&self) {
        let mut mailbox = self.mailbox();
        mailbox.is_closed = true;
        let let_go = (mailbox.actor.take(), std::mem::take(&mut mailbox.messages));
        drop(mailbox);
        drop(let_go);
    }

    /// The actor, if one call of its handler has run for longer than `limit`.
    pub(super) fn stuck_actor(&self, limit: Duration) -> Option<ActorId> {
        let mailbox = self.mailbox();
        mailbox
            .actor
            .as_ref()
            .filter(|_| mailbox.busy_since.is_some_and(|since| since.elapsed() > limit))
            .map(|actor| actor.get_id())
    }

    #[cfg(test)]
    pub(super) fn inject(&self, fault: impl FnOnce() + Send + 'static) {
        assert!(self.mailbox().actor.as_ref().unwrap().send_message(Bell::Fault(Box::new(fault))).is_ok());
    }

    /// An actor that was given up on and comes back to life must leave its successor's state alone.
    fn as_actor<T>(&self, actor: ActorId, act: impl FnOnce(&mut Mailbox<M>) -> T) -> Option<T> {
        let mut mailbox = self.mailbox();
        mailbox.belongs_to(actor).then(|| act(&mut mailbox))
    }

    fn mailbox(&self) -> MutexGuard<'_, Mailbox<M>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Host<R>(pub Arc<System>, pub PhantomData<fn() -> R>);

impl<R: Role> Actor for Host<R> {
    type Msg = Bell;
    type State = R;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Bell>, (): ()) -> Result<R, ActorProcessingErr> {
        Ok(R::start(self.0.clone()))
    }

    async fn handle(&self, me: ActorRef<Bell>, bell: Bell, role: &mut R) -> Result<(), ActorProcessingErr> {
        let (address, me) = (R::address(&self.0), me.get_id());
        address.as_actor(me, |mailbox| mailbox.busy_since = Some(Instant::now()));
        match bell {
            Bell::Message => {
                if let Some(message) = address.as_actor(me, |mailbox| mailbox.messages.pop_front()).flatten() {
                    role.handle(message);
                }
            }
            #[cfg(test)]
            Bell::Fault(fault) => fault(),
        }
        address.as_actor(me, |mailbox| mailbox.busy_since = None);
        Ok(())
    }
}
