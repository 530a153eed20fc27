//! A bare MCP client over stdio, so that tests and timings see the server and not an SDK.

#![allow(dead_code, reason = "the tests and each tool use their own part")]

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    time::Instant,
};

use serde_json::{Value, json};

pub fn hello(version: &str) -> Value {
    json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}})
}

pub fn uris(data: &Value) -> Vec<String> {
    data["documents"].as_array().into_iter().flatten().map(|hit| hit["uri"].as_str().unwrap().to_owned()).collect()
}

pub struct Client {
    pub process: Child,
    pub input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    last_id: u64,
    /// The notifications that have come so far.
    pub heard: Vec<Value>,
}

impl Client {
    pub fn start(command: &mut Command) -> Self {
        let mut client = Self::without_handshake(command);
        client.request("initialize", hello("2025-06-18"));
        client.notify("notifications/initialized", json!({}));
        client
    }

    pub fn without_handshake(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("apple-docs starts");
        let (input, output) = (process.stdin.take(), BufReader::with_capacity(1 << 16, process.stdout.take().unwrap()));
        Self { process, input, output, last_id: 0, heard: Vec::new() }
    }

    pub fn write(&mut self, line: &str) {
        self.input.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    pub fn send_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The next reply, or `None` at the end of the output.
    pub fn next_reply(&mut self) -> Option<Value> {
        loop {
            let message: Value = serde_json::from_str(&self.line()?).expect("stdout has only JSON");
            if message.get("method").is_none() {
                return Some(message);
            }
            self.heard.push(message);
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let reply = self.next_reply().expect("the server answers");
        assert_eq!(reply["id"], id, "{reply}");
        reply
    }

    /// The result's envelope.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"]["structuredContent"].take()
    }

    /// The milliseconds until the reply's last byte, and its size.
    pub fn time_call(&mut self, tool: &str, arguments: &Value) -> (f64, usize) {
        let started = Instant::now();
        self.send_call(tool, arguments.clone());
        let bytes = self.line().expect("the server answers").len();
        (started.elapsed().as_secs_f64() * 1e3, bytes)
    }

    fn line(&mut self) -> Option<String> {
        let mut line = String::new();
        (self.output.read_line(&mut line).unwrap() > 0).then_some(line)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.input = None;
        if std::thread::panicking() {
            let _ = self.process.kill();
        }
        let _ = std::io::copy(&mut self.output, &mut std::io::sink());
        let _ = self.process.wait();
    }
}
