//! The frameworks of an index.

use schemars::JsonSchema;
use serde::Serialize;

use crate::index::Index;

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

pub fn frameworks(index: &Index) -> Frameworks {
    let named = index.manifest.frameworks.iter().filter(|framework| !framework.name.is_empty());
    let mut frameworks: Vec<Framework> =
        named.map(|one| Framework { name: one.name.clone(), documents: one.documents }).collect();
    frameworks.sort_by(|a, b| b.documents.cmp(&a.documents).then(a.name.cmp(&b.name)));
    Frameworks { count: frameworks.len(), frameworks }
}
