//! The one error type. A remedy is data on the error; each front renders it.

use std::{fmt::Display, io, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Usage,
    NotApproved,
    // To a caller it is the same failure.
    #[serde(rename(serialize = "not_approved"))]
    #[schemars(skip)]
    ApprovalPending,
    XcodeUnavailable,
    Timeout,
    Busy,
    Protocol,
    AssetMissing,
    NotFound,
    Local,
}

impl Code {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Usage => 1,
            Self::NotApproved | Self::ApprovalPending => 2,
            Self::XcodeUnavailable => 3,
            Self::Timeout | Self::Busy => 4,
            Self::Protocol => 5,
            Self::AssetMissing => 6,
            Self::NotFound => 7,
            Self::Local => 9,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub remedy: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { code, message: message.into(), remedy: remedy.into() }
    }

    pub fn usage(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(Code::Usage, message, remedy)
    }

    pub fn not_found(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(Code::NotFound, message, remedy)
    }

    /// A file operation failed; `doing` completes "cannot …".
    pub fn disk(doing: &str, path: &Path, cause: impl Display) -> Self {
        Self::new(
            Code::Local,
            format!("cannot {doing} {}: {cause}", path.display()),
            "Check that the disk has room and that you may write to that folder.",
        )
    }

    /// A fault of ours, such as a panic.
    pub fn internal(cause: impl Display) -> Self {
        Self::new(
            Code::Local,
            format!("internal error: {cause}"),
            "Try again. If it repeats, run `apple-docs index --rebuild` and report it.",
        )
    }

    /// Refuses input past a stated limit.
    pub fn check_limit(what: &str, size: usize, limit: usize) -> Result<()> {
        if size <= limit {
            return Ok(());
        }
        Err(Self::usage(format!("{what}: {size} is over the limit of {limit}"), "Send less in one call."))
    }
}

pub trait OnDisk<T> {
    fn on_disk(self, doing: &str, path: &Path) -> Result<T>;
}

impl<T> OnDisk<T> for io::Result<T> {
    fn on_disk(self, doing: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::disk(doing, path, cause))
    }
}
