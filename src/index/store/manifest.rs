//! The *manifest*: the small file whose swap publishes an index, with the index's small tables.

use serde::{Deserialize, Serialize};

use super::pack::Layout;
use crate::{
    digest,
    files::Stamp,
    index::{catalog::entry::EntryId, counts::Counts},
    model::page::Label,
    sources::Source,
    text::fold,
};

/// `build.rs` hashes the code, the vocabulary and the dependencies that decide what a build writes.
const CODE_FINGERPRINT: &str = env!("INDEX_CODE_FINGERPRINT");

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// See [`identity`].
    pub identity: u64,
    pub built_at: String,
    pub pack: PackRecord,
    pub counts: Counts,
    pub frameworks: Vec<Framework>,
    pub labels: Vec<Label>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PackRecord {
    pub name: String,
    /// A file that still has this stamp is trusted without being read.
    pub stamp: Stamp,
    pub checksum: u64,
    pub layout: Layout,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Framework {
    pub name: String,
    /// Its name in URIs and `import` lines.
    pub module: String,
    pub documents: u64,
    pub(in crate::index) root: Option<EntryId>,
    /// How much it is used: the logarithm of its number of vocabulary entries.
    pub weight: f32,
}

impl Framework {
    /// What people call it, each once.
    pub fn folded_names(&self) -> Vec<String> {
        let mut names = vec![fold(&self.name), fold(&self.module)];
        if names[0] == "humaninterfaceguidelines" {
            names.push("hig".into());
        }
        names.retain(|name| !name.is_empty());
        names.dedup();
        names
    }
}

/// Two indexes of one identity hold the same entries under the same ids.
pub fn identity(source: &dyn Source) -> u64 {
    digest::hash(format!("{CODE_FINGERPRINT} {} {}", source.kind().name(), source.fingerprint()))
}

impl Manifest {
    /// JSON, then a line with its checksum.
    pub fn encode(&self) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        format!("{json}\n{}", digest::hash(&json))
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (json, checksum) = str::from_utf8(bytes).ok()?.split_once('\n')?;
        if checksum.parse() != Ok(digest::hash(json)) {
            return None;
        }
        serde_json::from_str(json).ok()
    }
}
