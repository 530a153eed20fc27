//! Fingerprints all that decides what an index holds, so that an index of other code is never used.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
};

const INPUTS: [&str; 8] = [
    "src/index",
    "src/sources",
    "src/model",
    "src/text.rs",
    "src/digest.rs",
    "src/sorted.rs",
    "vocabulary",
    "Cargo.lock",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // As another crate's dependency, it has no lock file.
    for input in INPUTS.into_iter().map(Path::new).filter(|input| input.exists()) {
        println!("cargo::rerun-if-changed={}", input.display());
        hash_tree(input, &mut hasher)?;
    }
    println!("cargo::rustc-env=INDEX_CODE_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut children = fs::read_dir(path)?.map(|child| Ok(child?.path())).collect::<io::Result<Vec<PathBuf>>>()?;
    children.sort();
    children.iter().try_for_each(|child| hash_tree(child, hasher))
}
