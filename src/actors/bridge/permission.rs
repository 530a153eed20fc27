//! What Xcode 27's `mcp-server status` says of our approval. It starts no bridge and raises no dialog.

use std::{fs, path::Path, process::Stdio, time::Duration};

use jiff::Timestamp;
use serde_json::Value;
use tokio::process::Command;

use crate::digest::sha256_hex;

/// 2001-01-01, from which Apple counts, in Unix time.
const APPLE_EPOCH: i64 = 978_307_200;

pub struct Permission {
    /// Xcode is running and lets agents in.
    pub is_open: bool,
    /// When this executable's approval ends, if it has one.
    pub expires: Option<Timestamp>,
}

impl Permission {
    pub fn stands(&self) -> bool {
        self.is_open && self.expires.is_some_and(|expires| expires > Timestamp::now())
    }
}

pub enum Lookup {
    Known(Permission),
    /// The tools have no `mcp-server`, as before Xcode 27.
    Unsupported,
    Unknown,
}

/// The status command stands beside the bridge: the same command, with another last word.
pub async fn look_up(bridge_command: &[String], timeout: Duration) -> Lookup {
    let [program, options @ .., last] = bridge_command else { return Lookup::Unknown };
    if last != "mcpbridge" {
        return Lookup::Unknown;
    }
    let mut command = Command::new(program);
    command.args(options).args(["mcp-server", "status", "--format", "json"]).stdin(Stdio::null()).kill_on_drop(true);
    let Ok(Ok(output)) = tokio::time::timeout(timeout, command.output()).await else { return Lookup::Unknown };
    // It may print valid JSON and still exit with a failure.
    match serde_json::from_slice::<Value>(&output.stdout) {
        Ok(status) => tokio::task::spawn_blocking(move || read(&status)).await.map_or(Lookup::Unknown, Lookup::Known),
        Err(_) if String::from_utf8_lossy(&output.stderr).contains("unable to find utility") => Lookup::Unsupported,
        Err(_) => Lookup::Unknown,
    }
}

fn read(status: &Value) -> Permission {
    let ours = std::env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
    let is_ours = |trust: &&Value| {
        trust["path"].as_str().and_then(|path| Path::new(path).canonicalize().ok()).is_some_and(|path| path == ours)
            && trust["sha256"]
                .as_str()
                .is_none_or(|hash| fs::read(&ours).is_ok_and(|bytes| sha256_hex(&bytes).eq_ignore_ascii_case(hash)))
    };
    let trusts = status["permittedAgents"].as_array().into_iter().flatten().map(|agent| &agent["trust"]["unsigned"]);
    let expiry =
        |trust: &Value| Timestamp::from_second(APPLE_EPOCH.checked_add(trust["expiration"].as_f64()? as i64)?).ok();
    Permission {
        is_open: status["permission"]["enabled"] == true && status["running"] == true,
        expires: trusts.filter(is_ours).filter_map(expiry).max(),
    }
}
