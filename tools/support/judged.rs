//! Queries with their accepted pages, and the scores of a ranking over them.

use std::{fmt, path::Path};

use apple_docs::{
    error::{Error, Result},
    text::read_file,
};
use serde::Deserialize;

const MAX_FILE_BYTES: usize = 64 << 20;

#[derive(Clone, Deserialize)]
pub struct Case {
    pub query: String,
    pub accept: Vec<String>,
}

/// The model-labelled questions that the ranking was never fitted on.
pub fn held_out() -> Vec<Case> {
    parse(include_str!("../judged/questions-held-out.jsonl")).expect("the shipped questions parse")
}

pub fn load(path: &Path) -> Result<Vec<Case>> {
    let refuse = |cause: &dyn fmt::Display| {
        let remedy = r#"Give a file of JSON lines such as {"query": "…", "accept": ["/documentation/…"]}."#;
        Error::usage(format!("cannot read {}: {cause}", path.display()), remedy)
    };
    parse(&read_file(path, MAX_FILE_BYTES).map_err(|cause| refuse(&cause))?).map_err(|cause| refuse(&cause))
}

fn parse(text: &str) -> serde_json::Result<Vec<Case>> {
    serde_json::Deserializer::from_str(text).into_iter().collect()
}

/// For each query, the place of its first accepted page, counted from 0.
#[derive(Default)]
pub struct Places(pub Vec<Option<usize>>);

impl fmt::Display for Places {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.0.len().max(1) as f64;
        let within = |depth: usize| self.0.iter().flatten().filter(move |&&place| place < depth);
        write!(f, "n {:3}", self.0.len())?;
        for depth in [1, 3, 5] {
            write!(f, "  @{depth} {:.3}", within(depth).count() as f64 / count)?;
        }
        write!(f, "  MRR {:.3}", within(5).fold(0.0, |sum, &place| sum + 1.0 / (place + 1) as f64) / count)
    }
}
