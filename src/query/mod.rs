//! Everything that answers from a snapshot: search, reading a page, members, availability.
//!
//! Invariants: plain synchronous code that knows nothing of tokio, ractor or rmcp; what a reply shows of a
//! page comes from one row, so a title is never paired with another page's text.

pub mod check;
pub mod complete_path;
pub mod list_frameworks;
pub mod list_members;
pub mod one_page;
pub mod read_page;
pub mod search;

use std::sync::Arc;

use crate::{
    error::Result,
    index::{
        Index,
        catalog::{Key, entry::Id},
        embeddings::{model::LazyModel, vectors::Vectors},
    },
    model::uri::Uri,
    sources::{Corpus, xcode_asset::row::Row},
};

/// An index together with the corpus that it was built from. A swap never disturbs a call that holds one.
#[derive(Clone)]
pub struct Snapshot {
    pub corpus: Arc<Corpus>,
    pub index: Arc<Index>,
    pub vectors: Option<Arc<Vectors>>,
    pub model: Arc<LazyModel>,
}

impl Snapshot {
    pub fn was_overwritten(&self) -> bool {
        self.index.was_overwritten() || self.vectors.as_ref().is_some_and(|vectors| vectors.was_overwritten())
    }

    pub fn row(&self, id: Id) -> Result<Row> {
        self.corpus.row(self.index.catalog.entry(id).row)
    }

    /// The page at an address in any letter case, and among pages that differ only in case the one spelled so.
    pub fn locate(&self, uri: &Uri) -> Option<Id> {
        let catalog = &self.index.catalog;
        uri.spellings.iter().find_map(|path| {
            let mut pages: Vec<Id> =
                catalog.keyed(Key::Uri(path)).filter(|&id| catalog.entry(id).shape().is_page()).collect();
            if pages.len() > 1 {
                pages.sort_by_cached_key(|&id| !self.row(id).is_ok_and(|row| row.uri == *path));
            }
            pages.first().copied()
        })
    }
}
