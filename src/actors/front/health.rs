//! The state of each source and of its index, as the disk shows it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    actors::corpus::view::View,
    config::Config,
    error::{Code, Error, Result},
    index::{
        counts::Counts,
        store::{
            cache::Cache,
            manifest::Manifest,
            shelf::{Scrutiny, Shelf, Unusable},
        },
    },
    sources::{Source, SourceKind},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceState {
    /// It is not on this Mac, or cannot be read.
    Absent,
    NotIndexed,
    IndexDamaged,
    Ready,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SourceStatus {
    pub name: SourceKind,
    /// `null` for what is built in.
    pub place: Option<String>,
    pub state: SourceState,
    pub documents: u64,
    pub index_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IndexStatus {
    /// The folder of the documentation's own index. The other keys cover every source.
    pub path: String,
    pub documents: u64,
    /// Each source has an index that matches its checksum.
    pub fresh: bool,
    pub damaged: bool,
    pub built_at: String,
    pub unreadable_rows: u64,
}

pub struct Health {
    /// Why a search would fail.
    pub obstacle: Option<Error>,
    pub sources: Vec<SourceStatus>,
    pub index: Option<IndexStatus>,
    /// Why answers may be wrong or lacking.
    pub warnings: Vec<String>,
}

impl Health {
    pub fn inspect(config: &Config, view: Result<&View, &Error>) -> Self {
        let view = match view {
            Ok(view) => view,
            Err(error) => {
                let asset = absent(SourceKind::Asset, &config.asset_root, &error.remedy);
                return Self { obstacle: Some(error.clone()), sources: vec![asset], index: None, warnings: Vec::new() };
            }
        };
        let cache = Cache(config.cache_dir.clone());
        let mut health = Self { obstacle: None, sources: Vec::new(), index: None, warnings: Vec::new() };
        for source in &view.sources.all {
            let shelf = cache.shelf(source);
            let (state, manifest) = index_state(&shelf);
            if state != SourceState::Ready && view.library.is_none() {
                health.obstacle = health.obstacle.or_else(|| shelf.check_writable().err());
            }
            health.add(&**source, &shelf, state, manifest);
        }
        if let Some(asset) = &view.sources.asset {
            health.warnings.extend(asset.has_write_ahead_log().then(|| WRITE_AHEAD_LOG.into()));
            if view.sources.guides.is_none() {
                let remedy = "They come with Xcode 26 and later; select one, or set APPLE_DOCS_GUIDES_DIR.";
                health.sources.push(absent(SourceKind::Guides, &config.guides_dir, remedy));
            }
        }
        health
    }

    /// What to do about the first thing that keeps searches from working or makes the next one slow.
    pub fn remedy(&self) -> Option<String> {
        match &self.obstacle {
            Some(error) if error.code == Code::AssetMissing => Some(error.remedy.clone()),
            Some(error) => Some(format!("The index cannot be built: {error}. {}", error.remedy)),
            None => self
                .sources
                .iter()
                .filter(|source| source.state != SourceState::Absent)
                .find_map(|source| source.remedy.clone()),
        }
    }

    fn add(&mut self, source: &dyn Source, shelf: &Shelf, state: SourceState, manifest: Option<Manifest>) {
        let remedy = match state {
            SourceState::NotIndexed => Some("The next search builds the index, or run `apple-docs index` now."),
            SourceState::IndexDamaged => {
                Some("The index is damaged: the next search rebuilds it, or run `apple-docs index` now.")
            }
            SourceState::Absent | SourceState::Ready => None,
        };
        let counts = manifest.as_ref().map(|manifest| manifest.counts.clone()).unwrap_or_default();
        if source.kind() == SourceKind::Asset {
            self.warnings.extend(not_understood(&counts));
        }
        let (fresh, damaged) = (state == SourceState::Ready, state == SourceState::IndexDamaged);
        if let Some(index) = &mut self.index {
            index.documents += counts.documents();
            index.unreadable_rows += counts.unreadable_rows;
            index.fresh &= fresh;
            index.damaged |= damaged;
        } else if self.sources.is_empty() && state != SourceState::NotIndexed {
            self.index = Some(IndexStatus {
                path: shelf.folder.display().to_string(),
                documents: counts.documents(),
                fresh,
                damaged,
                built_at: manifest.as_ref().map(|manifest| manifest.built_at.clone()).unwrap_or_default(),
                unreadable_rows: counts.unreadable_rows,
            });
        }
        self.sources.push(SourceStatus {
            name: source.kind(),
            place: source.place().map(|place| place.display().to_string()),
            state,
            documents: counts.documents(),
            index_bytes: manifest.map_or(0, |manifest| manifest.pack.stamp.size),
            remedy: remedy.map(str::to_owned),
        });
    }
}

const WRITE_AHEAD_LOG: &str = "The documentation has a write-ahead log, whose changes are not read, so pages may be \
                               missing or old. It should go when Xcode's download ends or Xcode quits.";

fn not_understood(counts: &Counts) -> Option<String> {
    let oddities = counts.oddities();
    (!oddities.is_empty()).then(|| {
        format!(
            "The documentation is not fully understood, so answers may be lacking: {}. Please report it with \
             `apple-docs status --report`.",
            oddities.join("; ")
        )
    })
}

fn absent(name: SourceKind, place: &std::path::Path, remedy: &str) -> SourceStatus {
    let (place, remedy) = (Some(place.display().to_string()), Some(remedy.into()));
    SourceStatus { name, place, state: SourceState::Absent, documents: 0, index_bytes: 0, remedy }
}

fn index_state(shelf: &Shelf) -> (SourceState, Option<Manifest>) {
    // A rebuild may replace the pack while it is checked, so a failure is tried again.
    match shelf.open(Scrutiny::Checksum).or_else(|_| shelf.open(Scrutiny::Checksum)) {
        Ok(part) => (SourceState::Ready, Some(part.index.manifest.clone())),
        Err(Unusable::NeverBuilt) => (SourceState::NotIndexed, None),
        Err(_) => (SourceState::IndexDamaged, shelf.manifest().ok()),
    }
}
