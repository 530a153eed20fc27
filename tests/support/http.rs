//! `serve --http` on a free loopback port, and a bare client of it.

#![allow(dead_code, reason = "the tests and each tool use their own part")]

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

pub struct Server {
    pub process: Child,
    /// Without a path.
    pub url: String,
}

pub struct Session {
    agent: ureq::Agent,
    url: String,
    id: String,
    last_id: u64,
}

pub fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}

pub fn post(
    agent: &ureq::Agent,
    url: &str,
    headers: &[(&str, &str)],
    message: &Value,
) -> ureq::http::Response<ureq::Body> {
    let request = agent
        .post(format!("{url}/mcp"))
        .content_type("application/json")
        .header("Accept", "application/json, text/event-stream");
    headers
        .iter()
        .fold(request, |request, (name, value)| request.header(*name, *value))
        .send(message.to_string())
        .unwrap()
}

pub fn initialize() -> Value {
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": super::client::hello("2025-06-18")})
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().expect("apple-docs starts");
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let first = lines.next().unwrap_or_default();
        let url = first.strip_prefix("Serving MCP at ").expect(&first).trim_end_matches("/mcp").to_owned();
        std::thread::spawn(move || lines.for_each(|line| eprintln!("{line}")));
        Self { process, url }
    }

    pub fn session(&self) -> Session {
        let agent = agent();
        let mut reply = post(&agent, &self.url, &[], &initialize());
        let id = reply.headers()["mcp-session-id"].to_str().unwrap().to_owned();
        reply.body_mut().read_to_string().unwrap();
        post(
            &agent,
            &self.url,
            &[("Mcp-Session-Id", &id)],
            &json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        );
        Session { agent, url: self.url.clone(), id, last_id: 0 }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if matches!(self.process.try_wait(), Ok(None)) {
            let _ = kill_process(Pid::from_child(&self.process), Signal::TERM);
            let _ = self.process.wait();
        }
    }
}

impl Session {
    /// The reply's body, as server-sent events.
    pub fn call_text(&mut self, tool: &str, arguments: &Value) -> String {
        self.last_id += 1;
        let call = json!({"jsonrpc": "2.0", "id": self.last_id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        post(&self.agent, &self.url, &[("Mcp-Session-Id", &self.id)], &call).body_mut().read_to_string().unwrap()
    }

    /// The result's envelope.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let text = self.call_text(tool, &arguments);
        let events = text.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data:")?).ok());
        let mut replies: Vec<Value> = events.filter(|message| message["id"] == self.last_id).collect();
        assert_eq!(replies.len(), 1, "{text}");
        replies[0]["result"]["structuredContent"].take()
    }
}
