//! The frameworks of all the sources.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::index::library::Library;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Frameworks {
    pub count: usize,
    /// The largest first.
    pub frameworks: Vec<Framework>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Framework {
    pub name: String,
    pub documents: u64,
}

pub fn list(library: &Library) -> Frameworks {
    let mut documents = BTreeMap::<&str, u64>::new();
    for (_, framework) in library.frameworks().filter(|(_, framework)| !framework.name.is_empty()) {
        *documents.entry(&framework.name).or_default() += framework.documents;
    }
    let mut frameworks: Vec<Framework> =
        documents.into_iter().map(|(name, documents)| Framework { name: name.into(), documents }).collect();
    frameworks.sort_by(|a, b| b.documents.cmp(&a.documents).then(a.name.cmp(&b.name)));
    Frameworks { count: frameworks.len(), frameworks }
}
