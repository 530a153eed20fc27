//! The derived index: building, publishing and opening it.
//!
//! Invariants: an open index never changes; it holds no text that a reply shows as a page's, apart from
//! titles; and nothing here knows of queries, tokio, ractor or rmcp.

pub mod build;
pub mod catalog;
pub mod embeddings;
pub mod fulltext;
pub mod progress;
pub mod store;
pub mod vocabulary;

use std::{io, path::PathBuf, sync::OnceLock};

use rustc_hash::FxHashMap;

use self::{
    catalog::{
        Catalog,
        entry::{Id, NONE},
    },
    fulltext::TextIndex,
    store::{
        manifest::{self, Manifest},
        mapped::Watch,
    },
};
use crate::text::fold;

pub struct Index {
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub catalog: Catalog,
    pub text: TextIndex,
    watches: Vec<Watch>,
    framework_names: OnceLock<FxHashMap<String, Vec<u16>>>,
}

impl Index {
    fn open(folder: PathBuf, manifest: Manifest) -> io::Result<Self> {
        let watches = manifest.files.keys().map(|name| Watch::start(&folder.join(name))).collect::<io::Result<_>>()?;
        let catalog = Catalog::open(&folder)?;
        let text = TextIndex::open(&folder).map_err(io::Error::other)?;
        Ok(Self { folder, manifest, catalog, text, watches, framework_names: OnceLock::new() })
    }

    /// If so, it must not be read again: reading a mapped file past its new end kills the process.
    pub fn was_overwritten(&self) -> bool {
        self.watches.iter().any(Watch::saw_a_write)
    }

    /// The frameworks that go by a folded name or module name, the largest first.
    pub fn frameworks_named(&self, folded: &str) -> &[u16] {
        let names = self.framework_names.get_or_init(|| {
            let mut frameworks: Vec<_> = (0..).zip(&self.manifest.frameworks).collect();
            frameworks.sort_by_key(|(_, framework)| std::cmp::Reverse(framework.documents));
            let mut names = FxHashMap::<String, Vec<u16>>::default();
            for (place, framework) in frameworks {
                for name in [fold(&framework.name), fold(&framework.module)].into_iter().filter(|name| !name.is_empty())
                {
                    let places = names.entry(name).or_default();
                    places.extend(Some(place).filter(|place| !places.contains(place)));
                }
            }
            names
        });
        names.get(folded).map_or(&[], Vec::as_slice)
    }

    /// The entries of those frameworks' own pages.
    pub fn framework_roots(&self, folded: &str) -> impl Iterator<Item = Id> + use<'_> {
        let roots = self.frameworks_named(folded).iter().map(|&at| self.manifest.frameworks[usize::from(at)].root);
        roots.filter(|&root| root != NONE)
    }

    pub fn framework(&self, id: Id) -> &manifest::Framework {
        &self.manifest.frameworks[usize::from(self.catalog.entry(id).framework)]
    }

    pub fn class(&self, id: Id) -> &manifest::Class {
        &self.manifest.classes[usize::from(self.catalog.entry(id).class)]
    }
}
