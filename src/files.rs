//! Listing files, and telling when one has changed.

use std::{
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

/// A file as it was at one moment. Any write or replacement gives another stamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub modified: (i64, i64),
    changed: (i64, i64),
    pub size: u64,
    inode: u64,
}

impl Stamp {
    /// `None` for anything but a file.
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().filter(Metadata::is_file).map(|file| Self::from(&file))
    }

    /// For a fingerprint.
    pub fn bytes(&self) -> [u8; 48] {
        let (modified, changed) = (self.modified, self.changed);
        bytemuck::cast([modified.0, modified.1, changed.0, changed.1, self.size as i64, self.inode as i64])
    }
}

impl From<&Metadata> for Stamp {
    fn from(file: &Metadata) -> Self {
        Self {
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
            size: file.size(),
            inode: file.ino(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StampedFile {
    pub path: PathBuf,
    pub stamp: Stamp,
}

impl StampedFile {
    pub fn of(path: &Path) -> Option<Self> {
        Some(Self { stamp: Stamp::of(path)?, path: path.to_owned() })
    }

    pub fn is_unchanged(&self) -> bool {
        Stamp::of(&self.path) == Some(self.stamp)
    }
}

/// A folder that cannot be listed has none.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
