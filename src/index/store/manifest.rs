//! The one small file whose swap publishes an index, with the index's small tables.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    digest,
    index::{catalog::entry::Id, vocabulary},
    sources::Corpus,
};

/// Raise it with any change to what a build writes.
const FORMAT: u32 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// See [`identity`].
    pub identity: u64,
    pub folder: String,
    pub built_at: String,
    pub documents: u64,
    pub unreadable_rows: u64,
    pub files: BTreeMap<String, FileCheck>,
    pub frameworks: Vec<Framework>,
    pub classes: Vec<Class>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileCheck {
    pub size: u64,
    pub crc: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Framework {
    pub name: String,
    /// Its name in URIs and `import` lines.
    pub module: String,
    pub documents: u64,
    pub root: Id,
    /// How much it is used: the logarithm of its number of vocabulary entries.
    pub weight: f32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Class {
    pub kind: String,
    pub role: String,
}

/// Two indexes of one identity hold the same entries under the same ids.
pub fn identity(corpus: &Corpus) -> u64 {
    digest::hash(format!("{FORMAT} {} {}", vocabulary::FINGERPRINT, corpus.identity()))
}

impl Manifest {
    pub fn size(&self) -> u64 {
        self.files.values().map(|file| file.size).sum()
    }

    /// JSON, then a line with its checksum.
    pub fn encode(&self) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        format!("{json}\n{}", crc32fast::hash(json.as_bytes()))
    }

    pub fn decode(text: &str) -> Option<Self> {
        let (json, crc) = text.split_once('\n')?;
        if crc.parse() != Ok(crc32fast::hash(json.as_bytes())) {
            return None;
        }
        serde_json::from_str(json).ok()
    }
}
