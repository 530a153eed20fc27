//! Hashes of bytes.

use std::io::{self, BufReader};

use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// Fast, and the same in every build and on every machine, so it may be stored. It stands up to accidents only.
pub fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    xxh3_64(bytes.as_ref())
}

/// The [`hash`] of all that is left to read.
pub fn hash_reader(reader: impl io::Read) -> io::Result<u64> {
    let mut hasher = Xxh3Default::new();
    io::copy(&mut BufReader::with_capacity(1 << 18, reader), &mut hasher)?;
    Ok(hasher.digest())
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
