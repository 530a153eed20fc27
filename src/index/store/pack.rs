//! A *pack*: an index's tables end to end in one file, which is mapped. One file needs one check.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Seek, SeekFrom},
    marker::PhantomData,
    ops::{Deref, Range},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use bytemuck::Pod;
use memmap2::Mmap;
use tantivy::directory::OwnedBytes;

use crate::{digest, files::Stamp};

/// Each table starts at a multiple of this, so that any record is aligned and none straddles a cache line needlessly.
const ALIGNMENT: u64 = 64;

/// Where each table lies.
pub type Layout = BTreeMap<String, Range<usize>>;

/// Joins the files into one, each a table under its file's name.
pub fn write(files: &[PathBuf], pack: &mut File) -> io::Result<Layout> {
    let (mut layout, mut end) = (Layout::new(), 0u64);
    for path in files {
        let start = pack.seek(SeekFrom::Start(end.next_multiple_of(ALIGNMENT)))?;
        end = start + io::copy(&mut File::open(path)?, pack)?;
        layout.insert(path.file_name().unwrap_or_default().to_string_lossy().into(), start as usize..end as usize);
    }
    pack.set_len(end)?;
    Ok(layout)
}

/// Reads the file, since mapping one that is not yet trusted could kill the process.
pub fn checksum(mut file: &File) -> io::Result<u64> {
    file.rewind()?;
    digest::hash_reader(file)
}

pub struct Pack {
    bytes: OwnedBytes,
    layout: Layout,
    /// Held open, because the file may have lost its name by the time that it is looked at. `None` for a private copy.
    shared: Option<(File, Stamp)>,
}

impl Pack {
    /// `stamp` is the file's when it was last known to be sound.
    pub fn map(file: File, stamp: Stamp, layout: Layout) -> io::Result<Self> {
        // SAFETY: the file is read-only and is never written after it is published. `is_intact` tells if it was.
        let bytes = OwnedBytes::new(unsafe { Mmap::map(&file)? });
        let has_name = file.metadata()?.nlink() > 0;
        Ok(Self { bytes, layout, shared: has_name.then_some((file, stamp)) })
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    /// Losing its name, as in a rebuild, does the bytes no harm.
    pub fn is_intact(&self) -> bool {
        self.shared.as_ref().is_none_or(|(file, then)| {
            let now = file.metadata().map(|file| Stamp::from(&file));
            now.is_ok_and(|now| (now.size, now.modified) == (then.size, then.modified))
        })
    }

    pub fn table<T: Pod>(&self, name: &str) -> io::Result<Table<T>> {
        let place = self.layout.get(name).filter(|place| place.end <= self.bytes.len());
        let place = place.ok_or_else(|| io::Error::other(format!("the index has no table `{name}`")))?;
        Ok(Table { bytes: self.bytes.slice(place.clone()), records: PhantomData })
    }

    pub fn files(&self) -> BTreeMap<PathBuf, OwnedBytes> {
        let file = |name: &String| Some((Path::new(name).to_owned(), self.table::<u8>(name).ok()?.bytes));
        self.layout.keys().filter_map(file).collect()
    }
}

/// Records of one size, in a pack.
pub struct Table<T> {
    bytes: OwnedBytes,
    records: PhantomData<T>,
}

impl<T: Pod> Deref for Table<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes.as_slice())
    }
}

impl AsRef<[u8]> for Table<u8> {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// Writes a table among the files that a pack is made of.
pub fn write_table<T: Pod>(folder: &Path, name: &str, records: &[T]) -> io::Result<()> {
    std::fs::write(folder.join(name), bytemuck::cast_slice(records))
}
