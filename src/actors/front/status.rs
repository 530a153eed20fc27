//! The doctor: the state of each part, and the next thing to do about it.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    health::{Health, IndexStatus, SourceStatus},
    routing::Call,
};
use crate::{
    actors::{
        Lifetime,
        bridge::{self, Report, State},
        corpus,
        metrics::{self, Figures},
        off_thread, playbook,
    },
    error::Result,
    sources::Source,
};

/// When status may start the bridge to learn its state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probing {
    Never,
    WhereUnknown,
    Always,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub searchable: bool,
    pub remedies: Vec<String>,
    /// Why answers may be wrong or lacking, though searches work.
    pub warnings: Vec<String>,
    pub sources: Vec<SourceStatus>,
    pub asset_installed: bool,
    pub asset_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asset_error: Option<String>,
    pub guides: usize,
    pub index: Option<IndexStatus>,

    pub bridge_command: String,
    pub bridge_available: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bridge_error: Option<String>,
    pub bridge: Report,
    /// The bridges of the other servers that share the cache folder.
    pub servers: Vec<Report>,
    pub playbook: String,
    pub metrics: Figures,
}

impl Call<'_> {
    pub async fn status(&self, probing: Probing) -> Result<Status> {
        let system = self.system;
        let view = corpus::current_view(system).await;
        let (config, seen) = (system.config.clone(), view.clone());
        let on_disk = off_thread(move || Health::inspect(&config, seen.as_deref()));
        let cache_dir = system.config.cache_dir.clone();
        let servers = off_thread(move || bridge::other_servers(&cache_dir)).await?;
        let (on_disk, bridge, playbook) = tokio::join!(
            on_disk,
            self.bridge_status(probing, &servers),
            system.playbook.ask(|reply| playbook::Message::Read { topic: None, reply }),
        );
        let health = on_disk?;
        let bridge_problems = [&bridge].into_iter().chain(&servers).filter_map(Report::problem);
        let mut remedies: Vec<String> = health.remedy().into_iter().collect();
        for error in bridge_problems.chain(playbook.as_ref().err()) {
            if !remedies.contains(&error.remedy) {
                remedies.push(error.remedy.clone());
            }
        }
        let Health { obstacle, sources, index, warnings } = health;
        let found = view.as_ref().ok().map(|view| &view.sources);
        let asset = found.and_then(|found| found.asset.as_ref());
        Ok(Status {
            searchable: obstacle.is_none(),
            remedies,
            warnings,
            sources,
            asset_installed: asset.is_some(),
            asset_path: asset.and_then(|asset| Source::place(&**asset)).map(|path| path.display().to_string()),
            guides: found.and_then(|found| found.guides.as_ref()).map_or(0, |guides| guides.file_count()),
            asset_error: view.err().map(|error| error.message),
            index,
            bridge_command: system.config.bridge_command.clone(),
            bridge_available: bridge.state == State::Ready,
            bridge_error: bridge.problem().map(|error| error.message.clone()),
            bridge,
            servers,
            playbook: playbook.map_or_else(|error| error.message, |playbook| playbook.root),
            metrics: metrics::figures(),
        })
    }

    async fn bridge_status(&self, probing: Probing, servers: &[Report]) -> Report {
        let own = self.system.bridge_state.borrow().clone();
        let known = match self.system.lifetime {
            Lifetime::Server => Some(own.clone()).filter(|own| !own.is_stale()),
            // The bridge that matters is the one in the user's running server.
            Lifetime::Command => servers
                .iter()
                .filter(|server| server.state != State::NotStarted)
                .max_by_key(|server| &server.since)
                .cloned(),
        };
        match (probing, known) {
            (Probing::Never, _) => own,
            (Probing::WhereUnknown, Some(known)) => known,
            _ => bridge::probe(self.system).await,
        }
    }
}
