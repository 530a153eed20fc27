//! Writes each distinct title once. They go straight to disk, to keep a build's memory small.

use std::{
    collections::hash_map,
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;

use super::draft;
use crate::{
    digest,
    error::{OnDisk, Result},
    index::catalog::table,
};

pub struct Titles {
    file: BufWriter<File>,
    path: PathBuf,
    /// By the title's hash.
    places: FxHashMap<u64, u32>,
    length: u32,
}

impl Titles {
    pub fn create(folder: &Path) -> Result<Self> {
        let path = folder.join(table::TITLES);
        let file = BufWriter::with_capacity(1 << 16, File::create(&path).on_disk("create", &path)?);
        Ok(Self { file, path, places: FxHashMap::default(), length: 0 })
    }

    pub fn place_of(&mut self, title: &str) -> Result<u32> {
        let vacant = match self.places.entry(digest::hash(title)) {
            hash_map::Entry::Occupied(known) => return Ok(*known.get()),
            hash_map::Entry::Vacant(vacant) => vacant,
        };
        let title = &title[..title.floor_char_boundary(u16::MAX.into())];
        let record = [&(title.len() as u16).to_le_bytes(), title.as_bytes()];
        record.iter().try_for_each(|bytes| self.file.write_all(bytes)).on_disk("write", &self.path)?;
        let place = *vacant.insert(self.length);
        self.length = place.checked_add(2 + title.len() as u32).ok_or_else(draft::too_large)?;
        Ok(place)
    }

    pub fn finish(&mut self) -> Result<()> {
        self.places = FxHashMap::default();
        self.file.flush().on_disk("write", &self.path)
    }
}
