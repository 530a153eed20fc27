//! Builds the vectors. Each is known by its text's hash, so a build embeds only what neither the last
//! file nor the journal of an interrupted build holds.

use std::{
    fs::{self, File},
    io::Write,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use bytemuck::{Pod, Zeroable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    passages::{self, Passage},
    vectors::{FILE, FORMAT, Header, Label, Quantized, Signs, Vectors},
};
use crate::{
    error::{Error, OnDisk, Result},
    index::{
        library::Library,
        progress::{BuildResult, OnProgress, Progress, Stage},
        store::{
            cache::{self, Cache},
            lock::Lock,
            shelf,
        },
    },
    parallel, sources,
};

const JOURNAL: &str = "journal";
const DRAFT: &str = "draft";
const BATCH: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    hash: u64,
    vector: Quantized,
    crc: u32,
}

impl Record {
    fn checksum(&self) -> u32 {
        crc32fast::hash(&bytemuck::bytes_of(self)[..size_of::<Self>() - 4]) ^ FORMAT
    }
}

pub fn is_running(cache: &Cache, library: &Library) -> bool {
    let folder = cache.folder_for(FILE, library.identity());
    folder.exists() && matches!(Lock(folder.join(shelf::LOCK)).try_take(), Ok(None))
}

pub struct VectorBuild<'a> {
    pub cache: &'a Cache,
    pub library: &'a Library,
    pub threads: usize,
    pub report: OnProgress<'a>,
}

impl VectorBuild<'_> {
    /// Returns the vectors, and how many texts it had to embed.
    pub fn ensure(&self) -> BuildResult<(Vectors, usize)> {
        let existing = || Vectors::open(self.cache, self.library);
        let journal = self.folder().join(JOURNAL);
        if let Some(vectors) = existing().filter(|_| !journal.exists()) {
            return Ok((vectors, 0));
        }
        Lock(self.folder().join(shelf::LOCK)).run(self.report, || {
            let built = existing().map_or_else(|| self.build(), |vectors| Ok((vectors, 0)))?;
            let _ = fs::remove_file(journal);
            Ok(built)
        })
    }

    fn folder(&self) -> std::path::PathBuf {
        self.cache.folder_for(FILE, self.library.identity())
    }

    fn build(&self) -> BuildResult<(Vectors, usize)> {
        self.library.model.get()?;
        let passages = passages::collect(self.library)?;
        if let Some(part) = self.library.parts().iter().find(|part| !part.source.is_intact()) {
            return Err(sources::changed(&*part.source).into());
        }
        let mut known: FxHashMap<u64, Quantized> = self
            .cache
            .shelves()
            .filter_map(|folder| Vectors::open_any(&folder))
            .flat_map(|old| old.by_hash().collect::<Vec<_>>())
            .collect();
        let path = self.folder().join(JOURNAL);
        let journal = File::options().create(true).append(true).open(&path).on_disk("open", &path)?;
        let replay = |known: &mut FxHashMap<u64, Quantized>| {
            let bytes = fs::read(&path).on_disk("read", &path)?;
            let records = bytes.chunks_exact(size_of::<Record>()).map(bytemuck::pod_read_unaligned::<Record>);
            known.extend(
                records.filter(|record| record.crc == record.checksum()).map(|record| (record.hash, record.vector)),
            );
            // A kill may have torn the last record.
            journal.set_len((bytes.len() - bytes.len() % size_of::<Record>()) as u64).on_disk("write", &path)
        };
        replay(&mut known)?;
        let mut queued = FxHashSet::default();
        let is_new = |passage: &&Passage| !known.contains_key(&passage.hash()) && queued.insert(passage.hash());
        let missing: Vec<&Passage> = passages.iter().filter(is_new).collect();
        self.embed(&missing, &journal, passages.len())?;
        replay(&mut known)?;
        self.publish(&passages, &known)?;
        let vectors = Vectors::open(self.cache, self.library);
        Ok((vectors.ok_or_else(|| Error::internal("the new vectors do not open"))?, missing.len()))
    }

    fn embed(&self, missing: &[&Passage], journal: &File, total: usize) -> BuildResult<()> {
        let (model, path) = (self.library.model.get()?, self.folder().join(JOURNAL));
        let (batches, done) = (Mutex::new(missing.chunks(BATCH)), AtomicUsize::new(total - missing.len()));
        let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || -> BuildResult<()> {
            while let Some(batch) = next() {
                let mut records = Vec::new();
                for passage in batch {
                    let vector = Quantized::of(&model.embed(&model.tokens(&passage.text, passage.max_tokens))?);
                    let record = Record { hash: passage.hash(), vector, crc: 0 };
                    records.push(Record { crc: record.checksum(), ..record });
                }
                (&mut &*journal).write_all(bytemuck::cast_slice(&records)).on_disk("write", &path)?;
                let done = done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len();
                (self.report)(Progress { stage: Stage::Vectors, done: done as u64, total: total as u64 })?;
            }
            Ok(())
        };
        parallel::on_threads(self.threads, work).into_iter().collect()
    }

    fn publish(&self, passages: &[Passage], known: &FxHashMap<u64, Quantized>) -> Result<()> {
        let hashes: Vec<u64> = passages.iter().map(Passage::hash).collect();
        let values: Option<Vec<Quantized>> = hashes.iter().map(|hash| known.get(hash).copied()).collect();
        let values = values.ok_or_else(|| Error::internal("the journal of vectors was changed"))?;
        let labels: Vec<Label> =
            passages.iter().map(|p| Label { family: p.family, is_phrase: p.is_phrase.into() }).collect();
        let mut header = Header {
            format: FORMAT,
            index_identity: self.library.identity(),
            count: values.len() as u64,
            ..Header::zeroed()
        };
        for vector in &values {
            let sums = header.mean.as_flattened_mut().iter_mut().zip(vector.floats());
            sums.for_each(|(mean, value)| *mean += value / values.len() as f32);
        }
        let signs: Vec<Signs> = values.iter().map(|vector| vector.signs(&header)).collect();
        let arrays: [&[u8]; 4] = [
            bytemuck::cast_slice(&labels),
            bytemuck::cast_slice(&signs),
            bytemuck::cast_slice(&hashes),
            bytemuck::cast_slice(&values),
        ];
        let mut crc = crc32fast::Hasher::new();
        crc.update(&bytemuck::bytes_of(&header)[8..]);
        arrays.iter().for_each(|array| crc.update(array));
        header.crc = crc.finalize();
        let parts = [&[bytemuck::bytes_of(&header)][..], &arrays].concat();
        cache::replace(&self.folder().join(DRAFT), &self.folder().join(FILE), &parts)
            .on_disk("write the vectors in", &self.folder())
    }
}
