//! Turns the actors' events into what a client is told, in either protocol era.

use tokio::sync::{broadcast, watch};

use super::{
    resources,
    toolsets::{Toolset, Toolsets},
};
use crate::actors::{Event, System, bridge::State};

#[derive(Debug)]
pub enum Notice {
    ToolsChanged,
    ResourcesChanged,
    Updated(String),
    Log { is_warning: bool, text: String },
}

pub struct Notices {
    events: broadcast::Receiver<Event>,
    toolsets: watch::Receiver<Toolsets>,
    bridge_was_ready: bool,
}

impl Notices {
    pub fn new(system: &System, toolsets: watch::Receiver<Toolsets>) -> Self {
        Self { events: system.events(), toolsets, bridge_was_ready: system.bridge_state.borrow().state == State::Ready }
    }

    /// `None` once the connection or the server is gone.
    pub async fn next(&mut self) -> Option<Vec<Notice>> {
        let updated = |uri: &str| Notice::Updated(uri.into());
        let event = tokio::select! {
            changed = self.toolsets.changed() => return changed.ok().map(|()| vec![Notice::ToolsChanged]),
            event = self.events.recv() => event,
        };
        Some(match event {
            Ok(Event::Index(text)) => vec![
                updated(resources::STATUS),
                updated(resources::FRAMEWORKS),
                Notice::Log { is_warning: false, text },
            ],
            Ok(Event::Bridge { state, description }) => {
                let is_ready = state == State::Ready;
                let lists_xcode = self.toolsets.borrow().enabled.contains(&Toolset::Xcode);
                let tools_changed = std::mem::replace(&mut self.bridge_was_ready, is_ready) != is_ready && lists_xcode;
                let log = Notice::Log { is_warning: !is_ready && state != State::Starting, text: description };
                [updated(resources::STATUS), log]
                    .into_iter()
                    .chain(tools_changed.then_some(Notice::ToolsChanged))
                    .collect()
            }
            Ok(Event::Playbook { topics, list_changed }) => {
                let uris = topics
                    .iter()
                    .map(|topic| topic.as_deref().map_or(resources::PLAYBOOK.into(), resources::reference_uri));
                uris.map(Notice::Updated).chain(list_changed.then_some(Notice::ResourcesChanged)).collect()
            }
            // Events were missed, so anything may have changed.
            Err(broadcast::error::RecvError::Lagged(_)) => {
                vec![updated(resources::STATUS), Notice::ResourcesChanged, Notice::ToolsChanged]
            }
            Err(broadcast::error::RecvError::Closed) => return None,
        })
    }
}
