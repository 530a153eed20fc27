//! Times every tool through the CLI, stdio and HTTP on your own documentation, and each search mode that answers.
//!
//!     cargo run --release --example bench -- [--program PATH]

mod support;

use std::{
    path::PathBuf,
    process::{Command, ExitCode},
    time::Instant,
};

use apple_docs::{config::Config, error::Result};
use clap::Parser;
use serde_json::{Value, json};
use support::{client::Client, http, judged, sampling};

const CALLS: usize = 40;
const COMMANDS: usize = 7;

#[derive(Parser)]
struct Arguments {
    /// The apple-docs to time
    #[arg(long, default_value = "apple-docs")]
    program: PathBuf,
}

struct Row {
    label: String,
    tool: &'static str,
    /// The calls cycle through these.
    inputs: Vec<Value>,
}

fn main() -> ExitCode {
    support::finish(run())
}

fn run() -> Result<()> {
    let program = Arguments::parse().program;
    let command = |arguments: &[&str]| {
        let mut command = Command::new(&program);
        command.args(arguments);
        command
    };
    support::prepare(&program)?;
    let bridge_answers = support::succeeds(&program, &["status", "--bridge"])?;
    if !bridge_answers {
        println!("Xcode's bridge does not answer, so semantic, hybrid and auto questions are skipped.");
    }
    let web = http::Server::start(&mut command(&["serve", "--http", "127.0.0.1:0"]));
    let mut session = web.session();
    println!("\nMilliseconds. `first` is a new stdio server's first call; the others are medians.");
    println!("{:34}{:>9}{:>9}{:>9}{:>9}{:>9}{:>9}", "", "first", "stdio", "p95", "HTTP", "CLI", "bytes");
    let mut medians = Vec::new();
    for Row { label, tool, inputs } in rows(bridge_answers)? {
        let mut server = Client::start(&mut command(&["serve"]));
        let first = time(1, &inputs, |input| server.time_call(tool, input).0)[0];
        let bytes = server.time_call(tool, &inputs[0]).1;
        let stdio = time(CALLS, &inputs, |input| server.time_call(tool, input).0);
        let over_http = time(CALLS, &inputs, |input| elapsed(|| drop(session.call_text(tool, input))));
        let cli =
            time(COMMANDS, &inputs, |input| elapsed(|| drop(command(&[]).args(command_line(tool, input)).output())));
        let (median, p95) = (stdio[CALLS / 2], stdio[CALLS * 95 / 100]);
        println!(
            "{label:34}{first:9.2}{median:9.2}{p95:9.2}{:9.2}{:9.2}{bytes:9}",
            over_http[CALLS / 2],
            cli[COMMANDS / 2]
        );
        medians.push((label, median));
    }
    for (label, median) in
        medians.iter().filter(|(label, _)| label.starts_with("check") || label.starts_with("members"))
    {
        println!("{label}: the time of {:.1} name searches", median / medians[0].1);
    }
    Ok(())
}

fn rows(bridge_answers: bool) -> Result<Vec<Row>> {
    let symbols = sampling::unique_symbols(&Config::from_env(false), 4000)?;
    let names: Vec<&str> = symbols.iter().map(|(title, _)| title.as_str()).collect();
    let questions = judged::held_out();
    let row = |label: &str, tool, inputs| Row { label: label.into(), tool, inputs };
    let one = |label: &str, tool, input| row(label, tool, vec![input]);
    let search = |label: &str, mut input: Value| {
        input["mode"] = "offline".into();
        one(label, "search_docs", input)
    };
    let paste = |bytes: usize| {
        let line = |(at, pair): (usize, &[&str])| {
            format!(
                "/app/Main.swift:{at}:9: error: cannot convert value of type '{}' to expected argument type '{}'\n",
                pair[0], pair[1]
            )
        };
        let text: String = names.chunks_exact(2).enumerate().map(line).collect();
        json!({"query": text[..text.floor_char_boundary(bytes)]})
    };
    let mut rows =
        vec![row("search: a name", "search_docs", names.iter().map(|name| json!({"query": name})).collect())];
    for mode in ["offline", "semantic", "hybrid", "auto"].into_iter().take(if bridge_answers { 4 } else { 1 }) {
        let inputs = questions.iter().map(|case| json!({"query": case.query, "mode": mode})).collect();
        rows.push(row(&format!("search: a question, {mode}"), "search_docs", inputs));
    }
    rows.extend([
        search("search: one letter", json!({"query": "x"})),
        search("search: a very common word", json!({"query": "value"})),
        search("search: the commonest name", json!({"query": "init(rawValue:)"})),
        search("search: a typo", json!({"query": "UIScrolViewDelegat"})),
        search("search: a selector", json!({"query": "initWithFrame:style:"})),
        search("search: a prefix", json!({"query": "UI*"})),
        search("search: a 4 KB paste", paste(4096)),
        search("search: a 32 KB paste", paste(32_000)),
        search(
            "search: filters and a target",
            json!({"query": "draw a line", "frameworks": ["SwiftUI"], "kinds": ["symbol"], "target": "iOS 14"}),
        ),
        search(
            "search: 100 hits, full text",
            json!({"query": "view controller state", "limit": 100, "include_full_text": true}),
        ),
        row("get: by URI", "get_document", symbols.iter().map(|(_, uri)| json!({"uri": uri})).collect()),
        row("get: by name", "get_document", names.iter().map(|name| json!({"uri": name})).collect()),
        one("get: a very large page", "get_document", json!({"uri": "Build settings reference", "max_chars": 0})),
        one(
            "get: find in a very large page",
            "get_document",
            json!({"uri": "Build settings reference", "find": "strip"}),
        ),
        row(
            "check: 100 names",
            "check_availability",
            names.chunks_exact(100).map(|names| json!({"names": names, "target": "iOS 16"})).collect(),
        ),
        one(
            "check: 100 invented members",
            "check_availability",
            json!({"names": names.iter().take(100).map(|name| format!("UIButton.{name}Z")).collect::<Vec<_>>()}),
        ),
        one("members: View", "list_members", json!({"type": "View"})),
        one("members: UIButton, inherited", "list_members", json!({"type": "UIButton", "inherited": true})),
        one("members: the largest framework", "list_members", json!({"type": "Kernel"})),
        one("frameworks", "list_frameworks", json!({})),
        one("playbook", "swift_playbook", json!({})),
        one("status", "doc_status", json!({})),
        one("index, already fresh", "build_index", json!({})),
    ]);
    Ok(rows)
}

/// The command that does what the tool call does.
fn command_line(tool: &str, input: &Value) -> Vec<String> {
    let commands = [
        ("search_docs", "search"),
        ("get_document", "get"),
        ("check_availability", "check"),
        ("list_members", "members"),
        ("list_frameworks", "frameworks"),
        ("swift_playbook", "playbook"),
        ("doc_status", "status"),
    ];
    let mut words =
        vec![commands.iter().find(|(name, _)| *name == tool).map_or("index", |(_, command)| command).to_owned()];
    let mut operands = vec!["--".to_owned()];
    for (key, value) in input.as_object().into_iter().flatten() {
        let values = value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
        let texts = values.iter().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        match key.as_str() {
            "query" | "uri" | "names" | "type" => operands.extend(texts),
            "include_full_text" => words.push("--full".into()),
            "inherited" => words.push("--inherited".into()),
            "frameworks" | "kinds" => words.extend(texts.map(|text| format!("--{}={text}", key.trim_end_matches('s')))),
            _ => words.extend(texts.map(|text| format!("--{}={text}", key.replace('_', "-")))),
        }
    }
    [words, operands].concat()
}

fn elapsed(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e3
}

/// Sorted milliseconds.
fn time(count: usize, inputs: &[Value], call: impl FnMut(&Value) -> f64) -> Vec<f64> {
    let mut times: Vec<f64> = inputs.iter().cycle().take(count).map(call).collect();
    times.sort_by(f64::total_cmp);
    times
}
