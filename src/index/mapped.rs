//! A file of fixed-size records, mapped into memory.

use std::{fs::File, io, marker::PhantomData, ops::Deref, path::Path};

use bytemuck::Pod;
use memmap2::Mmap;

pub struct Mapped<T> {
    bytes: Mmap,
    records: PhantomData<T>,
}

impl<T: Pod> Mapped<T> {
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: cache files are written once, before they are published, and afterwards only unlinked.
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
