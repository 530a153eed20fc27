//! Finding Xcode's documentation asset, and telling when it has changed.

use std::{
    cmp::Reverse,
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use crate::error::{Code, Error, Result};

const DATABASE: &str = "documentation-db/index.sql";
const DOWNLOAD: &str = "Download it in Xcode ▸ Settings ▸ Components ▸ Developer Documentation, or set \
                        APPLE_DOCS_ASSET_ROOT. To try apple-docs without Xcode, add --sample.";

/// A file as it was at one moment. Any write or replacement gives another stamp.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub path: PathBuf,
    modified: (i64, i64),
    changed: (i64, i64),
    size: u64,
    inode: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self {
            path: path.to_owned(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
            size: file.size(),
            inode: file.ino(),
        })
    }

    pub fn holds(&self) -> bool {
        Self::of(&self.path).as_ref() == Some(self)
    }

    /// The stamp without the path, which processes may spell differently.
    pub fn identity(&self) -> [i64; 6] {
        [self.modified.0, self.modified.1, self.changed.0, self.changed.1, self.size as i64, self.inode as i64]
    }
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Every database under `root`, the newest first.
pub fn databases(root: &Path) -> Result<Vec<Stamp>> {
    let assets = entries(root).filter(|path| has_extension(path, "asset")).map(|asset| asset.join("AssetData"));
    let mut found: Vec<Stamp> = assets.chain([root.into()]).filter_map(|dir| Stamp::of(&dir.join(DATABASE))).collect();
    found.sort_by_key(|stamp| (Reverse(stamp.modified), stamp.path.clone()));
    if !found.is_empty() {
        return Ok(found);
    }
    let message = if entries(root).any(|path| has_extension(&path, "purged")) {
        format!("macOS has purged Xcode's documentation from {}", root.display())
    } else {
        format!("Xcode's documentation is not installed in {}", root.display())
    };
    Err(Error::new(Code::AssetMissing, message, DOWNLOAD))
}

pub fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::AssetMissing, format!("cannot read the documentation in {}: {cause}", path.display()), DOWNLOAD)
}
