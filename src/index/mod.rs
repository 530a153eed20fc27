//! What is derived from the sources: an *index* for each, and the *library* that answers from them all.
//!
//! Invariants: an open index never changes; it holds no text that a reply shows as a page's, apart from titles;
//! and nothing here knows of queries.

mod build;
pub mod catalog;
pub mod counts;
pub mod embeddings;
#[cfg(test)]
pub mod fixture;
pub mod fulltext;
pub mod library;
pub mod progress;
pub mod store;

use std::io;

use self::{
    catalog::Catalog,
    embeddings::passages::Passages,
    fulltext::TextIndex,
    store::{
        manifest::Manifest,
        pack::{Pack, Table},
    },
};
use crate::sources::Shortcut;

const SHORTCUTS_TABLE: &str = "shortcuts";

/// One source's index, open.
pub struct Index {
    pub manifest: Manifest,
    pack: Pack,
    catalog: Catalog,
    text: TextIndex,
    passages: Passages,
    shortcuts: Table<Shortcut>,
}

impl Index {
    fn open(pack: Pack, manifest: Manifest) -> io::Result<Self> {
        let (catalog, text) = (Catalog::open(&pack)?, TextIndex::open(&pack)?);
        Ok(Self {
            passages: Passages::open(&pack)?,
            shortcuts: pack.table(SHORTCUTS_TABLE)?,
            manifest,
            pack,
            catalog,
            text,
        })
    }
}
