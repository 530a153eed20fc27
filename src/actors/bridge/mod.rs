//! Xcode's own search, through `xcrun mcpbridge`: what the rest of the product may ask of it.
//!
//! The only tools ever called are `DocumentationSearch` and, for `approve`, `XcodeOpenWorkspace`.

mod actor;
mod child;
mod diagnosis;
mod permission;
mod report;
mod settings;

use std::{path::PathBuf, sync::Arc, time::Duration};

pub use actor::{Bridge, Message};
pub use report::{Report, State, other_servers};
use serde_json::{Map, json};
pub use settings::Settings;

use self::{actor::ToolCall, diagnosis::ToolReply, permission::Lookup, report::StateFile};
use super::{Lifetime, System, off_thread};
use crate::{
    error::{Code, Error, Result},
    query::search::fusion::Fragment,
};

const SEARCH: &str = "DocumentationSearch";
const OPEN_WORKSPACE: &str = "XcodeOpenWorkspace";
const BRIEF_WAIT: Duration = Duration::from_secs(1);
const PROBE_WAIT: Duration = Duration::from_millis(2500);
/// How long a person gets to answer Xcode's prompt.
const APPROVAL_WAIT: Duration = Duration::from_secs(180);

const BEFORE_XCODE_27: &str = "Before Xcode 27 there is nothing to approve from here. Xcode 26.3 to 26.6 approve a process, \
not a program: Xcode asks when your MCP server first searches, and the approval lasts until that server or Xcode quits.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Patience {
    /// At most a second, and not at all while the bridge is busy or down.
    Brief,
    Full,
}

async fn call(system: &System, call: ToolCall, patience: Patience, wait: Duration) -> Result<Arc<ToolReply>> {
    let reply = system.bridge.ask(|reply| Message::Call { call, patience, reply });
    tokio::time::timeout(wait, reply).await.unwrap_or_else(|_| {
        let report = system.bridge_state.borrow();
        Err(report.problem().filter(|_| report.state == State::BackingOff).cloned().unwrap_or_else(diagnosis::silence))
    })
}

pub async fn search(
    system: &System,
    query: String,
    frameworks: Vec<String>,
    patience: Patience,
) -> Result<Vec<Fragment>> {
    let settings = system.bridge_settings.clone()?;
    let wait = if patience == Patience::Brief { BRIEF_WAIT.min(settings.timeout) } else { settings.timeout };
    call(system, settings.search(query, frameworks), patience, wait).await?.fragments()
}

/// A command's bridge could raise a dialog at every run, so it is asked only under a standing approval.
pub async fn may_ask_unbidden(system: &System) -> bool {
    if system.lifetime == Lifetime::Server {
        return true;
    }
    let Ok(settings) = &system.bridge_settings else { return false };
    let lookup = permission::look_up(&settings.command, BRIEF_WAIT / 2).await;
    matches!(lookup, Lookup::Known(permission) if permission.stands())
}

/// Tries the bridge, and reports its state within three seconds.
pub async fn probe(system: &System) -> Report {
    let outcome = async {
        let settings = system.bridge_settings.clone()?;
        let searching = call(system, settings.probe(), Patience::Full, PROBE_WAIT.min(settings.timeout));
        let (outcome, lookup) = tokio::join!(searching, permission::look_up(&settings.command, PROBE_WAIT));
        if let Lookup::Known(permission) = lookup {
            system
                .bridge_state
                .send_modify(|report| report.approval_expires = permission.expires.map(|at| at.to_string()));
        }
        outcome
    };
    let outcome = outcome.await;
    let report = system.bridge_state.borrow().clone();
    match outcome {
        // The probe gave up before the actor did.
        Err(error) if report.problem() != Some(&error) && error.code != Code::Busy => Report {
            state: diagnosis::state_after(&error, State::Starting),
            cause: error.message.clone(),
            last_error: Some(error),
            ..report
        },
        _ => report,
    }
}

/// Raises Xcode 27's prompt for a project's folder, and waits for the answer.
pub async fn approve(system: &System, project: PathBuf) -> Result<String> {
    let settings = system.bridge_settings.clone()?;
    if matches!(permission::look_up(&settings.command, PROBE_WAIT).await, Lookup::Unsupported) {
        return Ok(BEFORE_XCODE_27.into());
    }
    let arguments = Map::from_iter([("path".into(), json!(project.to_string_lossy()))]);
    let deadline = tokio::time::Instant::now() + APPROVAL_WAIT;
    let open = ToolCall { tool: OPEN_WORKSPACE, arguments, timeout: APPROVAL_WAIT };
    let mut outcome = call(system, open, Patience::Full, APPROVAL_WAIT).await;
    while outcome.is_err()
        && system.bridge_state.borrow().state == State::ApprovalPending
        && tokio::time::Instant::now() < deadline
    {
        tokio::time::sleep(BRIEF_WAIT / 2).await;
        outcome = call(system, settings.probe(), Patience::Full, settings.timeout).await;
    }
    // An older Xcode has no such tool.
    let explain = |error: Error| {
        if error.code == Code::Protocol { Error { remedy: BEFORE_XCODE_27.into(), ..error } } else { error }
    };
    outcome.map_err(explain).map(|_| "Xcode approved apple-docs. For an unsigned build that lasts 24 hours.".into())
}

/// Keeps a server's file for `status` up to date, until the server stops.
pub(super) async fn publish_state(system: Arc<System>) {
    let (mut states, cache) = (system.bridge_state.subscribe(), system.config.cache_dir.clone());
    let Ok(Some(file)) = off_thread(move || StateFile::create(&cache).map(Arc::new)).await else { return };
    loop {
        let (report, shared) = (states.borrow_and_update().clone(), file.clone());
        let _ = off_thread(move || shared.write(&report)).await;
        if system.stopping.run_until_cancelled(states.changed()).await.is_none() {
            break;
        }
    }
    let _ = off_thread(move || drop(file)).await;
}
