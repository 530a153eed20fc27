//! How far a build has come.

use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Another process holds the lock.
    Waiting,
    Download,
    Index,
    Vectors,
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Waiting => "Waiting for another build",
            Self::Download => "Downloading the model",
            Self::Index => "Indexing pages",
            Self::Vectors => "Embedding passages",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
}

/// Hears of progress, and stops the work by failing.
pub type OnProgress<'a> = &'a (dyn Fn(Progress) -> Result<()> + Sync);
