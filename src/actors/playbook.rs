//! The playbook actor: reads the folder for each call, and watches it once a client cares.

use std::{sync::Arc, time::Duration};

use tokio::task::spawn_blocking;

use super::{
    Event, System,
    address::{Reply, Role},
};
use crate::playbook::{self, Files, Playbook};

/// Polling a dozen files costs microseconds, and follows a folder that is replaced or does not exist yet.
const POLL: Duration = Duration::from_millis(500);

pub enum Message {
    Read { topic: Option<String>, reply: Reply<Playbook> },
    Watch,
    Poll,
    Polled(Files),
}

pub struct PlaybookKeeper {
    system: Arc<System>,
    watched: Option<Files>,
}

impl Role for PlaybookKeeper {
    type Message = Message;
    const NAME: &'static str = "playbook";

    fn start(system: Arc<System>) -> Self {
        Self { system, watched: None }
    }

    fn handle(&mut self, message: Message) {
        let system = self.system.clone();
        match message {
            Message::Read { topic, reply } => {
                spawn_blocking(move || reply.send(playbook::read(&system.config, topic.as_deref())));
            }
            Message::Watch if self.watched.is_some() => {}
            Message::Watch => self.note(playbook::files(&system.config.playbook_dir)),
            Message::Poll => {
                spawn_blocking(move || {
                    system.playbook.tell(Message::Polled(playbook::files(&system.config.playbook_dir)))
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
        self.system.after(POLL, |system| system.playbook.tell(Message::Poll));
    }
}
