//! The bridge's command and timeout. A mistake in them fails only the calls that need the bridge.

use std::time::Duration;

use serde_json::{Map, json};

use super::{SEARCH, actor::ToolCall};
use crate::{
    config::Config,
    error::{Error, Result},
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Settings {
    /// Never empty.
    pub command: Vec<String>,
    pub timeout: Duration,
}

impl Settings {
    pub fn of(config: &Config) -> Result<Self> {
        let command = shell_words::split(&config.bridge_command).unwrap_or_default();
        if command.is_empty() {
            return Err(Error::usage("APPLE_DOCS_BRIDGE_COMMAND is not a command", "Close its quotes, or unset it."));
        }
        let timeout = config.bridge_timeout.as_deref().map_or(Ok(DEFAULT_TIMEOUT), parse_timeout)?;
        Ok(Self { command, timeout })
    }

    pub fn search(&self, query: String, frameworks: Vec<String>) -> ToolCall {
        let mut arguments = Map::from_iter([("query".into(), json!(query))]);
        if !frameworks.is_empty() {
            arguments.insert("frameworks".into(), json!(frameworks));
        }
        ToolCall { tool: SEARCH, arguments, timeout: self.timeout }
    }

    /// A real search, because the bridge answers `initialize` with no Xcode behind it.
    pub fn probe(&self) -> ToolCall {
        self.search("String".into(), Vec::new())
    }
}

fn parse_timeout(text: &str) -> Result<Duration> {
    match text.trim_end_matches('s').trim().parse() {
        Ok(seconds @ 0.001..=86_400.0) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(Error::usage(
            "APPLE_DOCS_BRIDGE_TIMEOUT is not a number of seconds",
            "Set it to a number such as 10, or unset it.",
        )),
    }
}
