//! The cache folder, which many processes share.
//!
//! Data files never change. An index is built in a folder of its own under the build lock, and published
//! by swapping the manifest. Only names that this module makes are ever deleted.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    lock::Lock,
    manifest::{self, FileCheck, Manifest},
    mapped::Mapped,
};
use crate::{
    error::{Error, OnDisk, Result},
    index::{Index, build, catalog::file, progress::OnProgress},
    sources::{Corpus, xcode_asset::locate},
};

const MANIFEST: &str = "apple-docs.manifest";
const LOCK: &str = "apple-docs.lock";
const FOLDER_PREFIX: &str = "apple-docs-index-";

#[derive(Clone, Debug)]
pub struct Cache(pub PathBuf);

/// How much an existing index is trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// Build anew whatever is there.
    Nothing,
    Checksums,
    Sizes,
}

impl Cache {
    pub fn manifest(&self) -> Option<Manifest> {
        Manifest::decode(&fs::read_to_string(self.0.join(MANIFEST)).ok()?)
    }

    /// Whether every file is as it was written. One that fails its checksum is removed, so that no process opens it again.
    pub fn is_sound(&self, manifest: &Manifest, trust: Trust) -> bool {
        let folder = self.0.join(&manifest.folder);
        manifest.files.iter().all(|(name, expected)| match trust {
            Trust::Nothing => false,
            Trust::Checksums => match check_of(&folder.join(name)) {
                Ok(check) if check != *expected => {
                    let _ = fs::remove_file(folder.join(name));
                    false
                }
                checked => checked.is_ok(),
            },
            Trust::Sizes => fs::metadata(folder.join(name)).is_ok_and(|file| file.len() == expected.size),
        })
    }

    /// The published index, if it is this corpus's and sound.
    fn open(&self, corpus: &Corpus, trust: Trust) -> Option<Index> {
        let manifest = self.manifest().filter(|manifest| manifest.identity == manifest::identity(corpus))?;
        let folder = self.0.join(&manifest.folder);
        if !self.is_sound(&manifest, trust) {
            return None;
        }
        // A garbled file of the right size may make a library panic.
        std::panic::catch_unwind(|| Index::open(folder, manifest)).ok()?.ok()
    }

    /// As [`Self::open`], and removes what a killed build left.
    pub fn open_and_sweep(&self, corpus: &Corpus, trust: Trust) -> Option<Index> {
        let index = self.open(corpus, trust)?;
        let has_debris = self.index_folders().any(|folder| folder != index.folder);
        if has_debris && let Ok(Some(_lock)) = self.lock(LOCK).try_take() {
            self.remove_unpublished();
        }
        Some(index)
    }

    /// Opens the index, building it first where needed. Says whether it did.
    pub fn ensure(&self, corpus: &Corpus, trust: Trust, report: OnProgress) -> Result<(Index, bool)> {
        if let Some(index) = self.open_and_sweep(corpus, trust) {
            return Ok((index, false));
        }
        self.lock(LOCK).run(report, || {
            if let Some(index) = self.open(corpus, trust) {
                return Ok((index, false));
            }
            self.remove_unpublished();
            let built = self.build_and_publish(corpus, report);
            self.remove_unpublished();
            Ok((built?, true))
        })
    }

    pub fn check_writable(&self) -> Result<()> {
        self.lock(LOCK).try_take().map(drop)
    }

    pub fn lock(&self, name: &str) -> Lock {
        Lock(self.0.join(name))
    }

    fn build_and_publish(&self, corpus: &Corpus, report: OnProgress) -> Result<Index> {
        let now = jiff::Timestamp::now();
        let name = format!("{FOLDER_PREFIX}{:016x}", now.as_nanosecond() as u64);
        let folder = self.0.join(&name);
        fs::create_dir(&folder).on_disk("create", &folder)?;
        let built = build::build(corpus, &folder, report);
        // A change under the build is also the cause of whatever else it failed with.
        if !corpus.is_intact() {
            return Err(corpus.changed());
        }
        let mut manifest = Manifest { folder: name, built_at: format!("{now:.0}"), ..built? };
        let mut publish = || -> io::Result<()> {
            // tantivy makes some of its files private, whatever the umask.
            let usual = fs::metadata(folder.join(file::ENTRIES))?.permissions();
            for path in locate::entries(&folder).filter(|path| !locate::has_extension(path, "lock")) {
                let file = File::open(&path)?;
                file.set_permissions(usual.clone())?;
                file.sync_all()?;
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                manifest.files.insert(name, check_of(&path)?);
            }
            replace(&folder.join(MANIFEST), &self.0.join(MANIFEST), &[manifest.encode().as_bytes()])
        };
        publish().on_disk("publish the index in", &self.0)?;
        Index::open(folder, manifest).map_err(Error::internal)
    }

    fn index_folders(&self) -> impl Iterator<Item = PathBuf> {
        locate::entries(&self.0).filter(|path| {
            let suffix = path.file_name().and_then(|name| name.to_str()?.strip_prefix(FOLDER_PREFIX));
            suffix.is_some_and(|hex| hex.len() == 16 && hex.bytes().all(|b| b.is_ascii_hexdigit()))
        })
    }

    /// Needs the build lock. A process that has the old files mapped keeps them until it lets go.
    fn remove_unpublished(&self) {
        let published = self.manifest().map(|manifest| self.0.join(manifest.folder));
        for folder in self.index_folders().filter(|folder| Some(folder) != published.as_ref()) {
            if let Err(cause) = fs::remove_dir_all(&folder) {
                tracing::warn!("cannot remove {}: {cause}", folder.display());
            }
        }
    }
}

/// Writes `parts` to `draft`, then moves it over `path` in one step.
pub fn replace(draft: &Path, path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let write = || {
        let mut file = File::create(draft)?;
        parts.iter().try_for_each(|part| file.write_all(part))?;
        file.sync_all()?;
        fs::rename(draft, path)
    };
    let written = write();
    if written.is_err() {
        let _ = fs::remove_file(draft);
    }
    written
}

fn check_of(path: &Path) -> io::Result<FileCheck> {
    let bytes = Mapped::<u8>::open(path)?;
    Ok(FileCheck { size: bytes.len() as u64, crc: crc32fast::hash(&bytes) })
}
