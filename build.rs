//! Fingerprints the vocabulary here, so that no start of the program has to read it.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=vocabulary");
    let mut files = fs::read_dir("vocabulary")?.map(|file| fs::read(file?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    let mut hasher = DefaultHasher::new();
    files.hash(&mut hasher);
    println!("cargo::rustc-env=VOCABULARY_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}
