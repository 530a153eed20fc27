//! Queries with their accepted pages, and the scores of a ranking over them.

use std::{fmt, fs, path::Path};

use serde::Deserialize;

#[derive(Clone, Deserialize)]
pub struct Case {
    pub query: String,
    pub accept: Vec<String>,
}

pub fn load(path: &Path) -> Result<Vec<Case>, Box<dyn std::error::Error>> {
    let text = fs::read_to_string(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    Ok(serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?)
}

/// For each query, the place of its first accepted page, counted from 0.
#[derive(Default)]
pub struct Places(pub Vec<Option<usize>>);

impl fmt::Display for Places {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.0.len().max(1) as f64;
        let within = |depth: usize| self.0.iter().flatten().filter(move |&&place| place < depth);
        write!(f, "n {:3}", self.0.len())?;
        [1, 3, 5]
            .into_iter()
            .try_for_each(|depth| write!(f, "  @{depth} {:.3}", within(depth).count() as f64 / count))?;
        write!(f, "  MRR {:.3}", within(5).map(|&place| 1.0 / (place + 1) as f64).sum::<f64>() / count)
    }
}
