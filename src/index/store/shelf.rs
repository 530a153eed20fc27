//! A *shelf*: the folder of one index in the cache, with its manifest, its pack and its build lock.
//!
//! A pack is written under the lock, made read-only, and published by swapping the manifest. Anything else on a
//! shelf is what a killed process left.

use std::{
    fs::{self, File, Permissions},
    io::{self, ErrorKind, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant, SystemTime},
};

use super::{
    lock::Lock,
    manifest::{self, Manifest, PackRecord},
    pack::{self, Pack},
};
use crate::{
    error::{OnDisk, Result},
    files::{self, Stamp},
    index::{
        Index, build,
        library::Part,
        progress::{BuildResult, OnProgress, Unbuilt},
    },
    sources::{self, Source},
};

const MANIFEST: &str = "manifest";
pub const LOCK: &str = "lock";
/// How stale the record of a shelf's last use may get, so that opening it seldom writes.
const USE_PRECISION: Duration = Duration::from_secs(60);
/// A pack is dated this far back, so that a write in the same tick of the clock still changes its stamp.
const BACKDATING: Duration = Duration::from_secs(2);

/// What is asked of an index on disk before it is used, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scrutiny {
    /// Its pack has the stamp that the manifest records, or else the checksum.
    Stamp,
    Checksum,
    /// None is good enough: build it anew.
    Rebuild,
}

/// Why a shelf has no index to use.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("these pages have not been indexed by this version")]
    NeverBuilt,
    #[error("a rebuild was asked for")]
    Refused,
    #[error("its manifest is damaged")]
    BadManifest,
    #[error("its pack fails its checksum")]
    BadChecksum,
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}

pub struct Shelf {
    pub folder: PathBuf,
    source: Arc<dyn Source>,
}

impl Shelf {
    pub(super) fn new(folder: PathBuf, source: Arc<dyn Source>) -> Self {
        Self { folder, source }
    }

    pub fn manifest(&self) -> Result<Manifest, Unusable> {
        match fs::read(self.folder.join(MANIFEST)) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Err(Unusable::NeverBuilt)
            }
            bytes => {
                let is_ours = |manifest: &Manifest| manifest.identity == manifest::identity(&*self.source);
                Manifest::decode(&bytes?).filter(is_ours).ok_or(Unusable::BadManifest)
            }
        }
    }

    pub fn open(&self, scrutiny: Scrutiny) -> Result<Part, Unusable> {
        if scrutiny == Scrutiny::Rebuild {
            return Err(Unusable::Refused);
        }
        let mut manifest = self.manifest()?;
        let file = File::open(self.folder.join(&manifest.pack.name))?;
        let stamp = Stamp::from(&file.metadata()?);
        let is_touched = stamp != manifest.pack.stamp;
        if is_touched || scrutiny == Scrutiny::Checksum {
            self.verify(&file, &manifest)?;
        }
        manifest.pack.stamp = stamp;
        self.tidy(&manifest, is_touched);
        Ok(self.part(file, manifest)?)
    }

    /// Opens the index, building it first where needed. Says whether it did.
    pub fn ensure(&self, scrutiny: Scrutiny, on_progress: OnProgress) -> BuildResult<(Part, bool)> {
        if let Ok(part) = self.open(scrutiny) {
            return Ok((part, false));
        }
        self.lock().run(on_progress, || {
            let reason = match self.open(scrutiny) {
                Ok(part) => return Ok((part, false)),
                Err(reason) => reason,
            };
            let (source, started) = (self.source.kind().name(), Instant::now());
            let _span = tracing::debug_span!("build", source).entered();
            tracing::debug!(%reason, folder = ?self.folder, "building an index");
            self.remove_debris();
            let built = self.build_and_publish(on_progress);
            self.remove_debris();
            let outcome = match &built {
                Ok(_) => "built",
                Err(Unbuilt::Stopped) => "stopped",
                Err(Unbuilt::Failed(_)) => "failed",
            };
            ::metrics::counter!("apple_docs_builds_total", "source" => source, "outcome" => outcome).increment(1);
            ::metrics::histogram!("apple_docs_build_seconds", "source" => source).record(started.elapsed());
            Ok((built?, true))
        })
    }

    /// The same index from a checked copy of its pack that has no name, so that not even root can write to it.
    /// On APFS the copy is a clone, and takes no room.
    pub fn private_copy(&self, index: &Index) -> Result<Part, Unusable> {
        let mut manifest = index.manifest.clone();
        // Two copies of one name would garble each other, and the pack would be blamed.
        static COPIES: AtomicU64 = AtomicU64::new(0);
        let path = self.folder.join(format!("copy-{}-{}", std::process::id(), COPIES.fetch_add(1, Ordering::Relaxed)));
        let copied = fs::copy(self.folder.join(&manifest.pack.name), &path).and_then(|_| File::open(&path));
        let _ = fs::remove_file(&path);
        let file = copied?;
        self.verify(&file, &manifest)?;
        manifest.pack.stamp = Stamp::from(&file.metadata()?);
        Ok(self.part(file, manifest)?)
    }

    pub fn check_writable(&self) -> Result<()> {
        self.lock().try_take().map(drop)
    }

    /// Keeps the shelf from being cleared as unused.
    pub fn note_use(&self) {
        if last_use(&self.folder).is_some_and(|age| age > USE_PRECISION) {
            let _ = File::open(&self.folder).and_then(|folder| folder.set_modified(SystemTime::now()));
        }
    }

    fn lock(&self) -> Lock {
        Lock(self.folder.join(LOCK))
    }

    fn part(&self, file: File, manifest: Manifest) -> io::Result<Part> {
        let pack = Pack::map(file, manifest.pack.stamp, manifest.pack.layout.clone())?;
        // A disk may garble a file without changing its stamp, and that may make a library panic.
        let index = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| Index::open(pack, manifest)));
        let index = index.unwrap_or_else(|_| Err(io::Error::other("it is garbled")))?;
        Ok(Part { source: self.source.clone(), index: Arc::new(index) })
    }

    /// A pack that fails is removed, so that no process trusts its stamp again.
    fn verify(&self, file: &File, manifest: &Manifest) -> Result<(), Unusable> {
        if pack::checksum(file)? == manifest.pack.checksum {
            return Ok(());
        }
        tracing::debug!(folder = ?self.folder, "removing a pack that fails its checksum");
        let _ = fs::remove_file(self.folder.join(&manifest.pack.name));
        Err(Unusable::BadChecksum)
    }

    /// Records a sound pack's new stamp and removes debris, unless a build is running or the cache is read-only.
    fn tidy(&self, manifest: &Manifest, has_new_stamp: bool) {
        self.note_use();
        let is_due = has_new_stamp || self.debris(Some(manifest)).next().is_some();
        if is_due && let Ok(Some(_lock)) = self.lock().try_take() {
            self.remove_debris();
            if has_new_stamp && self.manifest().is_ok_and(|current| current.pack.name == manifest.pack.name) {
                let _ = self.publish(manifest);
            }
        }
    }

    fn build_and_publish(&self, on_progress: OnProgress) -> BuildResult<Part> {
        let now = jiff::Timestamp::now();
        let name = format!("{:016x}", now.as_nanosecond() as u64);
        let tables = self.folder.join(&name).with_extension("draft");
        fs::create_dir(&tables).on_disk("create", &tables)?;
        let built = build::build(&*self.source, &tables, on_progress);
        // A change under the build is also the cause of whatever else it failed with.
        if !self.source.is_intact() {
            return Err(sources::changed(&*self.source).into());
        }
        let mut manifest =
            Manifest { identity: manifest::identity(&*self.source), built_at: format!("{now:.0}"), ..built? };
        let publish = || {
            let file;
            (file, manifest.pack) = self.write_pack(&tables, format!("{name}.pack"))?;
            self.publish(&manifest)?;
            self.part(file, manifest)
        };
        Ok(publish().on_disk("publish the index in", &self.folder)?)
    }

    fn write_pack(&self, tables: &Path, name: String) -> io::Result<(File, PackRecord)> {
        let path = self.folder.join(&name);
        let mut file = File::create_new(&path)?;
        let mut table_files: Vec<PathBuf> = files::entries(tables).collect();
        table_files.sort();
        let layout = pack::write(&table_files, &mut file)?;
        file.set_modified(SystemTime::now() - BACKDATING)?;
        seal(&file)?;
        let file = File::open(&path)?;
        let (stamp, checksum) = (Stamp::from(&file.metadata()?), pack::checksum(&file)?);
        Ok((file, PackRecord { name, stamp, checksum, layout }))
    }

    /// Needs the lock.
    fn publish(&self, manifest: &Manifest) -> io::Result<()> {
        let draft = self.folder.join(MANIFEST).with_extension("draft");
        let mut file = File::create_new(&draft)?;
        file.write_all(manifest.encode().as_bytes())?;
        seal(&file)?;
        fs::rename(draft, self.folder.join(MANIFEST))
    }

    fn debris(&self, published: Option<&Manifest>) -> impl Iterator<Item = PathBuf> {
        let pack = published.map_or("", |manifest| &manifest.pack.name);
        let is_kept =
            move |path: &Path| [MANIFEST, LOCK, pack].iter().any(|name| path.file_name() == Some(name.as_ref()));
        files::entries(&self.folder).filter(move |path| !is_kept(path))
    }

    /// Needs the lock. A process that has an old pack mapped keeps it until it lets go.
    fn remove_debris(&self) {
        for path in self.debris(self.manifest().ok().as_ref()) {
            let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            if let Some(cause) = removed.err().filter(|cause| cause.kind() != ErrorKind::NotFound) {
                tracing::warn!("cannot remove {}: {cause}", path.display());
            }
        }
    }
}

/// How long ago a shelf was last used.
pub(super) fn last_use(folder: &Path) -> Option<Duration> {
    Some(fs::metadata(folder).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Makes the file read-only and durable.
fn seal(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(file.metadata()?.permissions().mode() & !0o222))?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{index::store::cache::Cache, parallel, sources::Sources};

    #[test]
    fn copies_made_at_once_are_all_sound() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Cache(folder.path().into()).shelf(&Sources::sample().all[0]);
        let (part, _) = shelf.ensure(Scrutiny::Stamp, &|_| Ok(())).unwrap();
        let copy_often = || (0..50).all(|_| shelf.private_copy(&part.index).is_ok());
        assert_eq!(parallel::both(copy_often, copy_often), (true, true));
        assert!(shelf.open(Scrutiny::Checksum).is_ok());
    }
}
