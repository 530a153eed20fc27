//! A file of fixed-size records, mapped into memory, and a watch on a mapped file.

use std::{fs::File, io, marker::PhantomData, ops::Deref, path::Path, time::SystemTime};

use bytemuck::Pod;
use memmap2::Mmap;

pub struct Mapped<T> {
    bytes: Mmap,
    records: PhantomData<T>,
}

impl<T: Pod> Mapped<T> {
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: we write a cache file once, before it is published. A `Watch` tells if anything else does.
        let bytes = unsafe { Mmap::map(&File::open(path)?)? };
        if bytes.len() % size_of::<T>() != 0 {
            return Err(io::Error::other("it ends inside a record"));
        }
        Ok(Self { bytes, records: PhantomData })
    }
}

impl<T: Pod> Deref for Mapped<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        if self.bytes.is_empty() { &[] } else { bytemuck::cast_slice(&self.bytes) }
    }
}

impl AsRef<[u8]> for Mapped<u8> {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// Holds the file open, because it may have lost its name by the time that it is looked at.
pub struct Watch {
    file: File,
    state: (u64, SystemTime),
}

impl Watch {
    pub fn start(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { state: size_and_time(&file)?, file })
    }

    pub fn saw_a_write(&self) -> bool {
        size_and_time(&self.file).is_ok_and(|state| state != self.state)
    }
}

fn size_and_time(file: &File) -> io::Result<(u64, SystemTime)> {
    let metadata = file.metadata()?;
    Ok((metadata.len(), metadata.modified()?))
}
