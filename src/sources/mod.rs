//! Where pages come from. A *source* is one body of documentation, which gets an index of its own.
//!
//! Invariants: nothing here writes; a read that fails is an error, never an empty page.

pub mod markdown_folder;
pub mod sample;
pub mod vocabulary;
pub mod xcode_asset;

use std::{ops::ControlFlow, path::Path, sync::Arc};

use bytemuck::{Pod, Zeroable};
use schemars::JsonSchema;
use serde::Serialize;

use self::{
    markdown_folder::MarkdownFolder,
    sample::Sample,
    vocabulary::Vocabulary,
    xcode_asset::{XcodeAsset, locate},
};
use crate::{
    config::Config,
    error::{Error, Result},
    model::page::Page,
};

/// A source's own number for a page, by which it loads that page again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct PageKey(u32);

/// A pair of numbers that a source works out in a scan and has its index keep, to load pages quickly.
/// A source that is given none works them out again.
pub type Shortcut = [u32; 2];

/// A page that a scan could not read.
#[derive(Debug)]
pub struct Skipped {
    pub place: String,
    pub reason: String,
}

pub type Scanned = Result<(PageKey, Page), Skipped>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    Asset,
    Guides,
    Sample,
}

impl SourceKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Asset => "asset",
            Self::Guides => "guides",
            Self::Sample => "sample",
        }
    }
}

pub trait Source: Send + Sync {
    fn kind(&self) -> SourceKind;

    /// `None` for what is built in.
    fn place(&self) -> Option<&Path>;

    /// Equal for two sources of a kind only if their pages are equal.
    fn fingerprint(&self) -> u64;

    /// Whether it is still what the fingerprint says. What was read is good only if this holds afterwards.
    fn is_intact(&self) -> bool;

    /// About how many pages and sections a scan visits.
    fn estimated_pages(&self) -> Result<u64>;

    /// Visits every page and section. What is not searched may come without its text.
    fn scan(&self, visit: &mut dyn FnMut(Scanned) -> ControlFlow<()>) -> Result<()>;

    /// Those that the scan worked out.
    fn shortcuts(&self) -> &[Shortcut] {
        &[]
    }

    fn load(&self, key: PageKey, shortcuts: &[Shortcut]) -> Result<Page>;

    /// The page or section with exactly this URI.
    fn find(&self, uri: &str, shortcuts: &[Shortcut]) -> Result<Option<Page>>;

    /// The sections of the page at `uri` that are stored apart from it, in order.
    fn sections(&self, uri: &str, shortcuts: &[Shortcut]) -> Result<Vec<Page>>;

    /// People's words for the page at `uri`, in lists separated by `;`.
    fn phrase_lists(&self, uri: &str) -> Vec<&'static str> {
        Vocabulary::built_in().lists_for(uri)
    }
}

/// The error for work that found [`Source::is_intact`] false.
pub fn changed(source: &dyn Source) -> Error {
    locate::unreadable(source.place().unwrap_or(Path::new("")), "it changed while it was read")
}

/// The sources of one configuration, at one moment.
#[derive(Clone)]
pub struct Sources {
    pub asset: Option<Arc<XcodeAsset>>,
    pub guides: Option<Arc<MarkdownFolder>>,
    /// The asset or the sample first.
    pub all: Vec<Arc<dyn Source>>,
}

impl Sources {
    pub fn sample() -> Self {
        Self { asset: None, guides: None, all: vec![Arc::new(Sample::default())] }
    }

    /// Keeps those of `earlier` that have not changed, with what they have open.
    pub fn find(config: &Config, earlier: Option<&Self>) -> Result<Self> {
        if config.sample {
            return Ok(earlier.cloned().unwrap_or_else(Self::sample));
        }
        let candidates = locate::candidates(&config.asset_root, &config.developer_dir)?;
        let asset = match earlier.and_then(|earlier| earlier.asset.as_ref()) {
            Some(asset) if asset.was_chosen_from(&candidates) => asset.clone(),
            _ => Arc::new(XcodeAsset::open(candidates)?),
        };
        let guides = MarkdownFolder::list(&config.guides_dir).map(|listed| {
            let same = earlier.and_then(|earlier| earlier.guides.clone());
            same.filter(|old| old.fingerprint() == listed.fingerprint() && old.is_intact()).unwrap_or(listed.into())
        });
        let mut all: Vec<Arc<dyn Source>> = vec![asset.clone()];
        if let Some(guides) = &guides {
            all.push(guides.clone());
        }
        Ok(Self { asset: Some(asset), guides, all })
    }

    pub fn is_intact(&self) -> bool {
        self.all.iter().all(|source| source.is_intact())
    }

    /// Whether both hold the very same open sources.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.all.len() == other.all.len() && self.all.iter().zip(&other.all).all(|(a, b)| Arc::ptr_eq(a, b))
    }
}
