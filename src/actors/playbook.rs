//! The playbook actor: reads the folder for each call, and watches it once a client cares.

use std::{sync::Arc, time::Duration};

use tokio::task::spawn_blocking;

use super::{
    Event, System,
    address::{Address, Reply, Role},
};
use crate::playbook::{self, Files, Playbook};

/// Polling a dozen files costs microseconds, and follows a folder that is replaced or does not exist yet.
const POLL: Duration = Duration::from_millis(500);

pub enum Message {
    Read {
        topic: Option<String>,
        reply: Reply<Playbook>,
    },
    /// The reply comes once the files have been listed, so that any later edit is seen.
    Watch(Reply<()>),
    Poll,
    Polled(Files),
}

pub struct PlaybookKeeper {
    system: Arc<System>,
    watched: Option<Files>,
    /// Those who wait for the first listing.
    waiting: Vec<Reply<()>>,
}

impl Role for PlaybookKeeper {
    type Message = Message;
    const NAME: &'static str = "playbook";

    fn address(system: &System) -> &Address<Message> {
        &system.playbook
    }

    fn start(system: Arc<System>) -> Self {
        Self { system, watched: None, waiting: Vec::new() }
    }

    fn handle(&mut self, message: Message) {
        let system = self.system.clone();
        match message {
            Message::Read { topic, reply } => {
                spawn_blocking(move || reply.send(playbook::read(&system.config, topic.as_deref())));
            }
            Message::Watch(reply) if self.watched.is_some() => reply.send(Ok(())),
            Message::Watch(reply) => {
                self.waiting.push(reply);
                if self.waiting.len() == 1 {
                    self.handle(Message::Poll);
                }
            }
            Message::Poll => {
                spawn_blocking(move || {
                    system.playbook.tell(Message::Polled(playbook::list_files(&system.config.playbook_dir)))
                });
            }
            Message::Polled(files) => self.note(files),
        }
    }
}

impl PlaybookKeeper {
    fn note(&mut self, new: Files) {
        if let Some(old) = self.watched.as_ref().filter(|old| **old != new) {
            let changed = new.keys().filter(|topic| old.get(topic) != new.get(topic));
            let topics = changed.chain(old.keys().filter(|topic| !new.contains_key(topic))).cloned().collect();
            self.system.announce(Event::Playbook { topics, list_changed: !old.keys().eq(new.keys()) });
        }
        self.watched = Some(new);
        self.waiting.drain(..).for_each(|reply| reply.send(Ok(())));
        self.system.after(POLL, |system| system.playbook.tell(Message::Poll));
    }
}
