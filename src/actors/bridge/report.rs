//! The bridge's state as others see it, and the file in which a server leaves it for `status`.

use std::{
    fs::{self, File},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{error::Error, files};

const FILE_PREFIX: &str = "apple-docs-server-";
/// Every write has this size, so that a reader never sees the end of an older one.
const FILE_BYTES: usize = 2048;
const STALE_AFTER: SignedDuration = SignedDuration::from_secs(60);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    NotStarted,
    Starting,
    Ready,
    NotApproved,
    ApprovalPending,
    Unavailable,
    Unresponsive,
    /// A bridge that worked has died or hung, and the next one waits its turn.
    BackingOff,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub state: State,
    /// When the state last changed.
    pub since: String,
    /// Why it last changed.
    pub cause: String,
    /// When a call last showed the state to hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_at: Option<String>,
    pub restarts: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_error: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_expires: Option<String>,
    /// The apple-docs process that it belongs to.
    pub pid: u32,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            state: State::NotStarted,
            since: now(),
            cause: "nothing has needed it".into(),
            checked_at: None,
            restarts: 0,
            last_error: None,
            approval_expires: None,
            pid: std::process::id(),
        }
    }
}

impl Report {
    /// What keeps it from answering now.
    pub fn problem(&self) -> Option<&Error> {
        self.last_error.as_ref().filter(|_| self.state != State::Ready)
    }

    pub fn is_stale(&self) -> bool {
        let checked = self.checked_at.as_deref().and_then(|text| text.parse::<Timestamp>().ok());
        checked.is_none_or(|checked| Timestamp::now().duration_since(checked) > STALE_AFTER)
    }
}

pub fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

/// A live server's file. Its lock shows that the server lives, which a process id could not.
pub struct StateFile {
    file: File,
    path: PathBuf,
}

impl StateFile {
    /// `None` where the cache cannot be written, which must not stop a server.
    pub fn create(cache: &Path) -> Option<Self> {
        fs::create_dir_all(cache).ok()?;
        other_servers(cache);
        let path = cache.join(format!("{FILE_PREFIX}{}.json", std::process::id()));
        let file = File::create(&path).ok()?;
        file.lock().ok()?;
        Some(Self { file, path })
    }

    pub fn write(&self, report: &Report) {
        let mut json = serde_json::to_vec(report).unwrap_or_default();
        json.resize(json.len().max(FILE_BYTES), b' ');
        let _ = self.file.write_all_at(&json, 0);
    }
}

impl Drop for StateFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The reports of the other live servers. Removes those that dead ones left.
pub fn other_servers(cache: &Path) -> Vec<Report> {
    let read = |path: PathBuf| {
        let pid: u32 = path.file_name()?.to_str()?.strip_prefix(FILE_PREFIX)?.strip_suffix(".json")?.parse().ok()?;
        let file = File::open(&path).ok().filter(|_| pid != std::process::id())?;
        // An empty file's server has not taken its lock yet.
        let report = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
        if file.try_lock_shared().is_ok() {
            let _ = fs::remove_file(&path);
            return None;
        }
        Some(report)
    };
    let mut reports: Vec<Report> = files::entries(cache).filter_map(read).collect();
    reports.sort_by_key(|report| (report.state == State::NotStarted, report.pid));
    reports.truncate(20);
    reports
}
