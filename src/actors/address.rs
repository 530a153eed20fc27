//! An actor's address, which survives its restarts, and the ractor actor that hosts a role.

use std::{
    marker::PhantomData,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use ractor::{Actor, ActorProcessingErr, ActorRef, MessagingErr};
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

/// What one actor does. A handler never waits: it starts the work, and the result comes as a message.
pub trait Role: Send + 'static {
    type Message: Send + 'static;
    const NAME: &'static str;

    fn start(system: Arc<System>) -> Self;
    fn handle(&mut self, message: Self::Message);
}

pub struct Address<M: Send + 'static>(Arc<Mutex<Mailbox<M>>>);

struct Mailbox<M: Send + 'static> {
    actor: Option<ActorRef<Letter<M>>>,
    /// What came between an actor's end and its restart.
    held: Vec<M>,
    is_closed: bool,
}

/// A message in a mailbox. If the actor dies before reading it, it goes to the next one.
pub struct Letter<M: Send + 'static> {
    message: Option<M>,
    address: Address<M>,
}

impl<M: Send + 'static> Drop for Letter<M> {
    fn drop(&mut self) {
        if let Some(message) = self.message.take() {
            self.address.tell(message);
        }
    }
}

impl<M: Send + 'static> Default for Address<M> {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Mailbox { actor: None, held: Vec::new(), is_closed: false })))
    }
}

impl<M: Send + 'static> Address<M> {
    pub fn tell(&self, message: M) {
        let mut mailbox = self.mailbox();
        let mut letter = Letter { message: Some(message), address: Self(self.0.clone()) };
        if let Some(actor) = &mailbox.actor {
            match actor.send_message(letter) {
                Err(MessagingErr::SendErr(returned)) => letter = returned,
                _ => return,
            }
        }
        let message = letter.message.take();
        if !mailbox.is_closed {
            mailbox.held.extend(message);
        }
    }

    pub async fn ask<T>(&self, message: impl FnOnce(Reply<T>) -> M) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(message(Reply(reply)));
        answer.await.unwrap_or_else(|_| Err(Error::internal("an actor failed during this call")))
    }

    pub fn attach(&self, actor: ActorRef<Letter<M>>) {
        let held = {
            let mut mailbox = self.mailbox();
            mailbox.actor = Some(actor);
            std::mem::take(&mut mailbox.held)
        };
        held.into_iter().for_each(|message| self.tell(message));
    }

    pub fn close(&self) {
        let mut mailbox = self.mailbox();
        mailbox.is_closed = true;
        let let_go = (mailbox.actor.take(), std::mem::take(&mut mailbox.held));
        drop(mailbox);
        drop(let_go);
    }

    /// An empty letter makes the actor panic.
    #[cfg(test)]
    pub fn crash(&self) {
        let letter = Letter { message: None, address: Self(self.0.clone()) };
        assert!(self.mailbox().actor.as_ref().unwrap().send_message(letter).is_ok());
    }

    fn mailbox(&self) -> MutexGuard<'_, Mailbox<M>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Host<R>(pub PhantomData<fn() -> R>);

impl<R: Role> Actor for Host<R> {
    type Msg = Letter<R::Message>;
    type State = R;
    type Arguments = Arc<System>;

    async fn pre_start(&self, _: ActorRef<Self::Msg>, system: Arc<System>) -> Result<R, ActorProcessingErr> {
        Ok(R::start(system))
    }

    async fn handle(
        &self,
        _: ActorRef<Self::Msg>,
        mut letter: Self::Msg,
        role: &mut R,
    ) -> Result<(), ActorProcessingErr> {
        role.handle(letter.message.take().expect("a letter is read once"));
        Ok(())
    }
}
