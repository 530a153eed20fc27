//! Keeps 256 calls in flight over stdio and 64 HTTP clients busy, mixing every tool, while the index is
//! rebuilt and the fake bridge is killed. Fails unless each call gets exactly one right reply, memory
//! levels off, and name searches stay ahead of the other work.
//!
//!     cargo build --release --bins --examples && target/release/examples/load [--seconds N]

mod support;

use std::{
    collections::HashMap,
    env, fs,
    path::Path,
    process::{Command, ExitCode},
    thread,
    time::{Duration, Instant},
};

use apple_docs::{
    config::Config,
    error::{Error, Result},
    text::shell_quote,
};
use clap::Parser;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use support::{client, http, judged, sampling};

const IN_FLIGHT: usize = 256;
const HTTP_CLIENTS: usize = 64;

#[derive(Parser)]
struct Arguments {
    /// How long each transport is loaded
    #[arg(long, default_value_t = 60)]
    seconds: u64,
}

struct Work {
    symbols: Vec<(String, String)>,
    questions: Vec<judged::Case>,
}

impl Work {
    /// The call numbered `n`: its label, tool and arguments.
    fn call(&self, n: usize) -> (&'static str, &'static str, Value) {
        let ((title, uri), question) =
            (&self.symbols[n % self.symbols.len()], &self.questions[n % self.questions.len()].query);
        match n % 20 {
            _ if n % 5000 == 1 => ("rebuild", "build_index", json!({"force": true})),
            _ if n % 200 == 2 => ("status", "doc_status", json!({})),
            0..=7 => ("name", "search_docs", json!({"query": uri})),
            8..=10 => ("question", "search_docs", json!({"query": question})),
            11 => ("semantic", "search_docs", json!({"query": format!("call {n}"), "mode": "semantic"})),
            12..=15 => ("get", "get_document", json!({"uri": uri})),
            16 => ("check", "check_availability", json!({"names": [title, "Text.padding"]})),
            17 => ("members", "list_members", json!({"type": "URLSession"})),
            18 => ("playbook", "swift_playbook", json!({"topic": "testing"})),
            _ => ("frameworks", "list_frameworks", json!({})),
        }
    }

    fn verify(&self, n: usize, envelope: &Value) {
        let ((title, uri), data) = (&self.symbols[n % self.symbols.len()], &envelope["data"]);
        let is_right = match self.call(n).0 {
            "name" => data["documents"][0]["uri"] == *uri && data["documents"][0]["title"] == *title,
            "question" => data["count"] == 10,
            "semantic" if data.is_null() => {
                ["xcode_unavailable", "timeout", "busy"].map(Value::from).contains(&envelope["error"]["code"])
            }
            "semantic" => data["documents"][0]["title"] == format!("call {n}"),
            "get" => data["uri"] == *uri && data["title"] == *title,
            "check" => data["results"][0]["name"] == *title && data["results"][1]["verdict"] == "available",
            "members" => data["title"] == "URLSession",
            "playbook" => data["topic"] == "testing",
            "frameworks" => data["count"].as_u64() > Some(0),
            "status" => data["searchable"] == true,
            _ => data["rebuilt"] == true,
        };
        assert!(is_right, "call {n} {:?} got {envelope}", self.call(n));
    }
}

type Times = Vec<(&'static str, Duration)>;

fn main() -> ExitCode {
    support::finish(run())
}

fn run() -> Result<()> {
    let length = Duration::from_secs(Arguments::parse().seconds);
    let work =
        Work { symbols: sampling::unique_symbols(&Config::from_env(false), 5000)?, questions: judged::held_out() };
    let own = env::current_exe().map_err(Error::internal)?;
    let program = own.with_file_name("../apple-docs");
    let scratch = tempfile::tempdir().map_err(Error::internal)?;
    let command = |arguments: &[&str]| {
        let mut command = Command::new(&program);
        let bridge =
            [&own.with_file_name("fake-bridge"), scratch.path()].map(|path| shell_quote(&path.to_string_lossy()));
        command
            .args(arguments)
            .env("APPLE_DOCS_BRIDGE_COMMAND", bridge.join(" "))
            .env("APPLE_DOCS_SWIFT_SKILL", concat!(env!("CARGO_MANIFEST_DIR"), "/playbook"));
        command
    };
    support::prepare(&program)?;

    let mut server = client::Client::start(&mut command(&["serve"]));
    observe("stdio", server.process.id(), scratch.path(), length, |end| {
        let (mut waiting, mut times, mut next) = (HashMap::new(), Times::new(), 0);
        while Instant::now() < end || !waiting.is_empty() {
            while Instant::now() < end && waiting.len() < IN_FLIGHT {
                let (_, tool, arguments) = work.call(next);
                waiting.insert(server.send_call(tool, arguments), (next, Instant::now()));
                next += 1;
            }
            let reply = server.next_reply().expect("every call is answered");
            let (n, sent) = waiting.remove(&reply["id"].as_u64().unwrap_or(0)).expect("no call is answered twice");
            times.push((work.call(n).0, sent.elapsed()));
            work.verify(n, &reply["result"]["structuredContent"]);
        }
        times
    });
    drop(server);

    let web = http::Server::start(&mut command(&["serve", "--http", "127.0.0.1:0"]));
    observe("HTTP", web.process.id(), scratch.path(), length, |end| {
        let client = |first: usize| {
            let mut session = web.session();
            let timed = |n: usize| {
                let ((label, tool, arguments), sent) = (work.call(n), Instant::now());
                work.verify(n, &session.call(tool, arguments));
                (label, sent.elapsed())
            };
            (first * 1_000_003..).take_while(|_| Instant::now() < end).map(timed).collect::<Times>()
        };
        thread::scope(|scope| {
            let clients: Vec<_> = (0..HTTP_CLIENTS).map(|first| scope.spawn(move || client(first))).collect();
            clients.into_iter().flat_map(|client| client.join().expect("a client's calls were right")).collect()
        })
    });
    Ok(())
}

/// Runs the load while it samples the server's memory and kills its bridge, then reports and judges.
fn observe(
    label: &str,
    server: u32,
    bridge_folder: &Path,
    length: Duration,
    load: impl FnOnce(Instant) -> Times + Send,
) {
    let (end, mut megabytes) = (Instant::now() + length, Vec::new());
    let mut times = thread::scope(|scope| {
        let loading = scope.spawn(|| load(end));
        while Instant::now() < end && !loading.is_finished() {
            thread::sleep(length / 60);
            let resident =
                Command::new("ps").args(["-o", "rss=", "-p", &server.to_string()]).output().expect("ps runs").stdout;
            megabytes
                .extend(String::from_utf8_lossy(&resident).trim().parse::<u64>().map(|kilobytes| kilobytes / 1024));
            if megabytes.len() % 10 == 0 {
                kill_bridge(bridge_folder, server);
            }
        }
        loading.join().expect("every reply was right")
    });
    times.sort();
    let (first, second) = megabytes.split_at(megabytes.len() / 2);
    let peaks = [first, second].map(|half| half.iter().copied().max().unwrap_or(0));
    println!("{label}: {} calls, all right; peak resident MB in each half: {peaks:?}", times.len());
    let mut medians = HashMap::new();
    for group in times.chunk_by(|a, b| a.0 == b.0) {
        let (median, p99) = (group[group.len() / 2].1, group[group.len() * 99 / 100].1);
        println!("  {:11}{:8} calls, median {median:9.1?}, p99 {p99:9.1?}", group[0].0, group.len());
        medians.insert(group[0].0, median);
    }
    assert!(peaks[1] <= peaks[0] * 3 / 2, "memory keeps growing");
    assert!(medians["name"] < medians["question"], "names wait as long as questions");
}

/// Only while it is still the server's child, so that a reused process id is never hit.
fn kill_bridge(folder: &Path, server: u32) {
    let log = fs::read_to_string(folder.join("log")).unwrap_or_default();
    let Some(pid) = log.lines().rev().find_map(|line| line.strip_prefix("start ")) else { return };
    let parent = Command::new("ps").args(["-o", "ppid=", "-p", pid]).output().expect("ps runs").stdout;
    if String::from_utf8_lossy(&parent).trim() == server.to_string()
        && let Some(pid) = pid.parse().ok().and_then(Pid::from_raw)
    {
        let _ = kill_process(pid, Signal::KILL);
    }
}
