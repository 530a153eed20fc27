//! How far a build has come, and how one ends early.

use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Another process holds the lock.
    Waiting,
    Index,
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Waiting => "Waiting for another build",

            Self::Index => "Indexing pages",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
}

/// Why a build gave no index.
#[derive(Clone, Debug, PartialEq)]
pub enum Unbuilt {
    /// Nobody wants it any more.
    Stopped,
    Failed(Error),
}

pub type BuildResult<T> = Result<T, Unbuilt>;

/// Hears of progress, and stops the work by failing.
pub type OnProgress<'a> = &'a (dyn Fn(Progress) -> BuildResult<()> + Sync);

impl From<Error> for Unbuilt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Unbuilt> for Error {
    fn from(unbuilt: Unbuilt) -> Self {
        match unbuilt {
            Unbuilt::Stopped => Self::new(Code::Local, "the build was stopped", "Run it again."),
            Unbuilt::Failed(error) => error,
        }
    }
}
