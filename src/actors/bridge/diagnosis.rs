//! What each of Xcode's replies and each death of its bridge means.

use serde_json::Value;

use super::State;
use crate::{
    error::{Code, Error, Result},
    query::search::fusion::Fragment,
    text::one_line,
};

const APPROVE: &str = "Run `apple-docs approve PROJECT` with your .xcodeproj or .xcworkspace, and allow it in Xcode.";

/// A tool's reply, without the protocol around it.
#[derive(Clone, Debug, Default)]
pub struct ToolReply {
    pub is_error: bool,
    pub text: String,
    pub structured: Option<Value>,
}

impl ToolReply {
    pub fn checked(self) -> Result<Self> {
        let wrapped = serde_json::from_str::<Value>(&self.text).ok().filter(|value| value["type"] == "error");
        match wrapped.as_ref().and_then(|value| value["data"].as_str()) {
            Some(text) => Err(refusal(text)),
            None if self.is_error => Err(refusal(&self.text)),
            None => Ok(self),
        }
    }

    pub fn fragments(&self) -> Result<Vec<Fragment>> {
        let documents = |value: &Value| Some(value["documents"].as_array()?.iter().filter_map(fragment).collect());
        let found =
            self.structured.as_ref().and_then(documents).or_else(|| documents(&serde_json::from_str(&self.text).ok()?));
        found.ok_or_else(|| protocol("its reply has no `documents`"))
    }
}

fn fragment(value: &Value) -> Option<Fragment> {
    let text = |key: &str| value[key].as_str().map(str::to_owned);
    Some(Fragment {
        uri: text("uri")?,
        title: text("title").unwrap_or_default(),
        contents: text("contents").unwrap_or_default(),
        score: value["score"].as_f64().unwrap_or(0.0),
        kind: text("kind"),
    })
}

pub fn refusal(text: &str) -> Error {
    let plain = text.replace('’', "'");
    if plain.contains("isn't approved") {
        Error::new(Code::NotApproved, "Xcode has not approved apple-docs, or its approval has expired", APPROVE)
    } else if plain.contains("waiting for the user to approve") {
        Error::new(
            Code::ApprovalPending,
            "Xcode is waiting for you to approve apple-docs",
            "Answer the prompt in Xcode.",
        )
    } else if plain.contains("is not enabled") && plain.contains("DocumentationSearch") {
        let remedy = "Download it in Xcode ▸ Settings ▸ Components ▸ Developer Documentation.";
        Error::new(Code::AssetMissing, "Xcode has not downloaded its documentation", remedy)
    } else {
        protocol(text)
    }
}

pub fn protocol(cause: &str) -> Error {
    let message = format!("Xcode's bridge failed: {}", one_line(cause, 300));
    Error::new(Code::Protocol, message, "Try again, or use mode `offline`. If it repeats, restart Xcode.")
}

pub fn silence() -> Error {
    Error::new(
        Code::Timeout,
        "Xcode's bridge did not answer in time",
        "Answer any dialog in Xcode, allow agents in its Settings ▸ Intelligence, and check that `xcode-select -p` is the running Xcode.",
    )
}

/// `ending` is how the child ended, or why it did not start.
pub fn death(ending: &str, stderr: &str) -> Error {
    let unavailable = |message: &str, remedy| Error::new(Code::XcodeUnavailable, message, remedy);
    if stderr.contains("no running Xcode processes") {
        unavailable("Xcode is not running", "Open Xcode.")
    } else if stderr.contains("multiple Xcode processes") {
        unavailable("several Xcodes are running", "Quit all but one, or set MCP_XCODE_PID to the one to use.")
    } else if stderr.contains("unable to find utility") {
        let remedy = "Select Xcode 26.3 or later: `sudo xcode-select -s /Applications/Xcode.app`.";
        unavailable("the selected developer tools have no mcpbridge", remedy)
    } else {
        let last_words =
            stderr.lines().rfind(|line| !line.trim().is_empty()).map(|line| format!(": {}", one_line(line, 200)));
        let message = format!("Xcode's bridge {ending}{}", last_words.unwrap_or_default());
        unavailable(&message, "Open Xcode 26.3 or later, or use mode `offline`.")
    }
}

/// The state that a failed call shows the bridge to be in. An odd reply says nothing of the next one.
pub fn state_after(error: &Error, before: State) -> State {
    match error.code {
        Code::ApprovalPending => State::ApprovalPending,
        Code::NotApproved => State::NotApproved,
        Code::Timeout => State::Unresponsive,
        Code::Protocol if before == State::Ready => State::Ready,
        _ => State::Unavailable,
    }
}
