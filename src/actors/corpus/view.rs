//! A *view*: the sources at one moment, with their library if every index is ready. Making one reads files.

use std::sync::Arc;

use crate::{
    config::Config,
    error::Result,
    index::{
        library::{Library, Part},
        store::{
            cache::Cache,
            shelf::{Scrutiny, Unusable},
        },
    },
    sources::Sources,
};

#[derive(Clone)]
pub struct View {
    pub sources: Sources,
    pub library: Option<Arc<Library>>,
}

impl View {
    /// Keeps whatever `earlier` has open that has not changed.
    pub fn look(config: &Config, earlier: Option<&Self>) -> Result<Self> {
        let sources = Sources::find(config, earlier.map(|view| &view.sources))?;
        let mut view = Self { sources, library: None };
        view.library =
            view.open_library(&Cache(config.cache_dir.clone()), earlier.and_then(|view| view.library.as_ref()));
        Ok(view)
    }

    /// Whether the indexes may be read.
    pub fn has_intact_indexes(&self) -> bool {
        self.library.iter().flat_map(|library| library.parts()).all(Part::is_intact)
    }

    fn open_library(&self, cache: &Cache, earlier: Option<&Arc<Library>>) -> Option<Arc<Library>> {
        let open_parts = earlier.map_or(&[][..], |library| library.parts());
        let mut is_as_before = open_parts.len() == self.sources.all.len();
        let mut parts = Vec::new();
        for source in &self.sources.all {
            let shelf = cache.shelf(source);
            match open_parts.iter().find(|part| Arc::ptr_eq(&part.source, source) && part.is_intact()) {
                Some(part) => {
                    shelf.note_use();
                    parts.push(part.clone());
                }
                None => {
                    is_as_before = false;
                    parts.push(shelf.open(Scrutiny::Stamp).ok()?);
                }
            }
        }
        Some(earlier.filter(|_| is_as_before).cloned().unwrap_or_else(|| Arc::new(Library::new(parts))))
    }
}

/// The library with each shared index replaced by a private copy. `None` if one turns out to be damaged.
pub fn with_private_copies(cache: &Cache, library: &Library) -> Option<Library> {
    let copy = |part: &Part| match part.is_shared().then(|| cache.shelf(&part.source).private_copy(&part.index)) {
        Some(Ok(copy)) => Some(copy),
        Some(Err(Unusable::BadChecksum)) => None,
        Some(Err(reason)) => {
            tracing::debug!(%reason, "an index stays shared");
            Some(part.clone())
        }
        None => Some(part.clone()),
    };
    Some(Library::new(library.parts().iter().map(copy).collect::<Option<_>>()?))
}
