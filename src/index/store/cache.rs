//! The cache folder: a shelf for each index, named by its identity, so that configurations never evict each other.
//!
//! Only names of the form that this module makes are ever deleted.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use super::{
    lock::Lock,
    manifest,
    shelf::{self, Scrutiny, Shelf},
};
use crate::{
    files::{self, Stamp},
    index::{
        library::Part,
        progress::{BuildResult, OnProgress},
    },
    sources::{Source, Sources},
};

const PREFIX: &str = "apple-docs-";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A shelf that nothing has opened for this long is removed.
const MAX_IDLE: Duration = DAY.saturating_mul(30);
/// Past this size, so are the longest unused of those that have been idle for a day.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub struct Cache(pub PathBuf);

impl Cache {
    pub fn shelf(&self, source: &Arc<dyn Source>) -> Shelf {
        let (kind, identity) = (source.kind().name(), manifest::identity(&**source));
        Shelf::new(self.0.join(format!("{PREFIX}{kind}-{identity:016x}")), source.clone())
    }

    /// Whether anything has ever been indexed here.
    pub fn is_in_use(&self) -> bool {
        self.shelves().next().is_some()
    }

    /// Each source with its index, built first where needed. Says whether any was.
    pub fn ensure(
        &self,
        sources: &Sources,
        scrutiny: Scrutiny,
        on_progress: OnProgress,
    ) -> BuildResult<(Vec<Part>, bool)> {
        let (mut parts, mut has_built) = (Vec::new(), false);
        for source in &sources.all {
            let (part, was_built) = self.shelf(source).ensure(scrutiny, on_progress)?;
            parts.push(part);
            has_built |= was_built;
        }
        if has_built || scrutiny != Scrutiny::Stamp {
            self.remove_unused();
        }
        Ok((parts, has_built))
    }

    pub fn shelves(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let is_shelf = |path: &Path| {
            let (kind, identity) = path.file_name()?.to_str()?.strip_prefix(PREFIX)?.split_once('-')?;
            let is_identity = identity.len() == 16 && identity.bytes().all(|byte| byte.is_ascii_hexdigit());
            Some(is_identity && kind.bytes().all(|byte| byte.is_ascii_lowercase()) && !path.is_symlink())
        };
        files::entries(&self.0).filter(move |path| is_shelf(path) == Some(true))
    }

    fn remove_unused(&self) {
        let mut shelves: Vec<(Duration, PathBuf)> =
            self.shelves().filter_map(|folder| Some((shelf::last_use(&folder)?, folder))).collect();
        shelves.sort();
        let mut bytes = 0;
        for (idle, folder) in shelves {
            bytes += files::entries(&folder).filter_map(|path| Stamp::of(&path)).map(|file| file.size).sum::<u64>();
            let is_unused = idle > MAX_IDLE || bytes > MAX_BYTES && idle > DAY;
            if is_unused && let Ok(Some(_lock)) = Lock(folder.join(shelf::LOCK)).try_take() {
                tracing::debug!(?folder, idle_days = idle.as_secs() / DAY.as_secs(), "removing an unused index");
                if let Err(cause) = fs::remove_dir_all(&folder) {
                    tracing::warn!("cannot remove {}: {cause}", folder.display());
                }
            }
        }
    }
}
