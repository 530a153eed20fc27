//! The doctor: the state of each part, and the next thing to do about it.

use schemars::JsonSchema;
use serde::Serialize;

use super::routing::Call;
use crate::{
    actors::{
        Lifetime,
        bridge::{self, Report, State},
        corpus::{self, View},
        metrics::Figures,
        playbook,
    },
    config::Config,
    error::{Code, Error, Result},
    index::{
        embeddings::{model, vector_build, vectors::Vectors},
        store::{
            cache::{Cache, Trust},
            manifest,
        },
    },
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
    pub asset_installed: bool,
    pub asset_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asset_error: Option<String>,
    pub guides: usize,
    pub index: Option<IndexStatus>,
    pub model: ModelStatus,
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

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IndexStatus {
    pub path: String,
    pub documents: u64,
    /// It matches the documentation and its checksums.
    pub fresh: bool,
    pub damaged: bool,
    pub built_at: String,
    pub unreadable_rows: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelState {
    NotInstalled,
    Damaged,
    VectorsMissing,
    Building,
    Ready,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModelStatus {
    /// Questions are answered from text alone in any state but `ready`.
    pub state: ModelState,
    pub path: String,
    pub vectors: usize,
    /// A question has made this process load it.
    pub loaded: bool,
}

impl Call<'_> {
    pub async fn status(&self, probing: Probing) -> Result<Status> {
        let system = self.system;
        let view = corpus::view(system).await;
        let (config, seen) = (system.config.clone(), view.clone());
        let on_disk = tokio::task::spawn_blocking(move || DiskState::inspect(&config, seen));
        let servers = bridge::other_servers(&system.config.cache_dir);
        let (bridge, playbook) = tokio::join!(
            self.bridge_status(probing, &servers),
            system.playbook.ask(|reply| playbook::Message::Read { topic: None, reply }),
        );
        let on_disk = on_disk.await.map_err(Error::internal)?;
        let bridge_problems = [&bridge].into_iter().chain(&servers).filter_map(Report::problem);
        let mut remedies = on_disk.remedies();
        for error in bridge_problems.chain(playbook.as_ref().err()) {
            if !remedies.contains(&error.remedy) {
                remedies.push(error.remedy.clone());
            }
        }
        let DiskState { obstacle, index, model } = on_disk;
        Ok(Status {
            searchable: obstacle.is_none(),
            remedies,
            asset_installed: view.as_ref().is_ok_and(|view| !view.corpus.is_sample()),
            asset_path: view.as_ref().ok().and_then(|view| view.corpus.path()).map(|path| path.display().to_string()),
            guides: view.as_ref().map_or(0, |view| view.corpus.guide_count()),
            asset_error: view.err().map(|error| error.message),
            index,
            model,
            bridge_command: system.config.bridge_command.clone(),
            bridge_available: bridge.state == State::Ready,
            bridge_error: bridge.problem().map(|error| error.message.clone()),
            bridge,
            servers,
            playbook: playbook.map_or_else(|error| error.message, |playbook| playbook.root),
            metrics: system.metrics.figures(),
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

struct DiskState {
    /// Why a search would fail.
    obstacle: Option<Error>,
    index: Option<IndexStatus>,
    model: ModelStatus,
}

impl DiskState {
    fn inspect(config: &Config, view: Result<View>) -> Self {
        let obstacle = match &view {
            Ok(View { snapshot: Some(_), .. }) => None,
            Ok(_) => Cache(config.cache_dir.clone()).check_writable().err(),
            Err(error) => Some(error.clone()),
        };
        let view = view.as_ref().ok();
        Self { obstacle, index: index_status(config, view), model: model_status(config, view) }
    }

    fn remedies(&self) -> Vec<String> {
        let for_index = match (&self.obstacle, &self.index) {
            (Some(error), _) if error.code == Code::AssetMissing => Some(error.remedy.clone()),
            (Some(error), _) => Some(format!("The index cannot be built: {error}. {}", error.remedy)),
            (None, Some(index)) if index.fresh => None,
            (None, Some(index)) if index.damaged => {
                Some("The index is damaged: the next search rebuilds it, or run `apple-docs index` now.".into())
            }
            (None, _) => Some("The next search builds the index, or run `apple-docs index` now.".into()),
        };
        let for_model = match self.model.state {
            ModelState::NotInstalled => {
                Some("Run `apple-docs setup` to fetch the model; questions are answered better with it.")
            }
            ModelState::Damaged => Some("The model is damaged: run `apple-docs setup` to fetch it again."),
            ModelState::VectorsMissing => Some("Run `apple-docs index` to build the vectors."),
            ModelState::Building | ModelState::Ready => None,
        };
        for_index.into_iter().chain(for_model.map(str::to_owned)).collect()
    }
}

fn index_status(config: &Config, view: Option<&View>) -> Option<IndexStatus> {
    let cache = Cache(config.cache_dir.clone());
    let mut manifest = cache.manifest()?;
    let mut is_sound = cache.is_sound(&manifest, Trust::Checksums);
    if !is_sound {
        // A rebuild may have replaced the files while they were checked.
        manifest = cache.manifest()?;
        is_sound = cache.is_sound(&manifest, Trust::Checksums);
    }
    Some(IndexStatus {
        path: cache.0.join(&manifest.folder).display().to_string(),
        documents: manifest.documents,
        fresh: is_sound && view.is_some_and(|view| manifest::identity(&view.corpus) == manifest.identity),
        damaged: !is_sound,
        built_at: manifest.built_at,
        unreadable_rows: manifest.unreadable_rows,
    })
}

fn model_status(config: &Config, view: Option<&View>) -> ModelStatus {
    let loaded = view.is_some_and(|view| view.model.is_loaded());
    let index = view.and_then(|view| view.snapshot.as_ref()).map(|snapshot| &snapshot.index);
    let vectors = index.and_then(|index| Vectors::open(&config.cache_dir, index, Trust::Checksums));
    let state = match &vectors {
        _ if !model::is_installed(&config.model_dir) => ModelState::NotInstalled,
        _ if !loaded && model::verify(&config.model_dir).is_err() => ModelState::Damaged,
        Some(_) => ModelState::Ready,
        None if vector_build::is_running(&Cache(config.cache_dir.clone())) => ModelState::Building,
        None => ModelState::VectorsMissing,
    };
    ModelStatus {
        state,
        path: config.model_dir.display().to_string(),
        vectors: vectors.map_or(0, |vectors| vectors.count()),
        loaded,
    }
}
