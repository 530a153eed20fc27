//! Scores each mode's ranking on your own documentation, and audits the labels.
//!
//!     cargo run --release --example evaluate -- [--questions FILE] [--program PATH]
//!
//! It drives the installed `apple-docs`, because that is the executable which Xcode approves.

mod support;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    process::{Command, ExitCode},
};

use apple_docs::{config::Config, error::Result};
use clap::Parser;
use serde_json::json;
use support::{
    client::{self, Client},
    judged::{self, Case, Places},
    sampling,
};

#[derive(Parser)]
struct Arguments {
    /// JSON lines with `query` and `accept`, a list of URIs; by default tools/judged/questions-held-out.jsonl
    #[arg(long)]
    questions: Option<PathBuf>,
    /// How many identifiers to sample
    #[arg(long, default_value_t = 200)]
    identifiers: usize,
    /// The apple-docs to drive
    #[arg(long, default_value = "apple-docs")]
    program: PathBuf,
    /// Print each accepted page that is absent, and which engines found each of the others
    #[arg(long)]
    labels: bool,
}

fn main() -> ExitCode {
    support::finish(run())
}

fn run() -> Result<()> {
    let arguments = Arguments::parse();
    let symbols = sampling::unique_symbols(&Config::from_env(false), arguments.identifiers)?;
    let cases = |phrase: fn(&str) -> String| {
        symbols.iter().map(|(title, uri)| Case { query: phrase(title), accept: vec![uri.clone()] }).collect()
    };
    let questions = arguments.questions.as_deref().map_or_else(|| Ok(judged::held_out()), judged::load)?;
    let sets: [(&str, Vec<Case>); 3] = [
        ("identifiers", cases(str::to_owned)),
        ("in a sentence", cases(|title| format!("show me how {title} is called"))),
        ("questions", questions.clone()),
    ];

    support::prepare(&arguments.program)?;
    let mut server = Client::start(Command::new(&arguments.program).arg("serve"));
    let mut modes = vec!["offline"];
    match server.call("search_docs", json!({"query": "String", "mode": "semantic"}))["error"]["message"].as_str() {
        Some(cause) => println!("semantic, hybrid and auto are skipped: {cause}"),
        None => modes.extend(["semantic", "hybrid", "auto"]),
    }
    let mut finders: BTreeMap<(&str, &str), Vec<&str>> = questions
        .iter()
        .flat_map(|case| case.accept.iter().map(|uri| ((case.query.as_str(), uri.as_str()), Vec::new())))
        .collect();
    for (label, cases) in &sets {
        for &mode in &modes {
            let mut places = Places::default();
            for case in cases {
                let found =
                    client::uris(&server.call("search_docs", json!({"query": case.query, "mode": mode}))["data"]);
                places.0.push(found.iter().position(|uri| case.accept.contains(uri)));
                for uri in
                    case.accept.iter().filter(|uri| found.contains(uri) && matches!(mode, "offline" | "semantic"))
                {
                    finders.entry((&case.query, uri)).and_modify(|engines| engines.push(mode));
                }
            }
            println!("{label:14} {mode:9} {places}");
        }
    }

    println!("\nThe accepted pages of the questions, by the engines that had them in their first ten:");
    let mut tally = BTreeMap::<String, usize>::new();
    for ((query, uri), engines) in finders {
        let is_absent = server.call("get_document", json!({"uri": uri, "max_chars": 1}))["didError"] == true;
        let verdict = match engines.is_empty() {
            _ if is_absent => "absent from this documentation".into(),
            true => "none".into(),
            false => engines.join(" and "),
        };
        if arguments.labels {
            println!("{verdict}\t{uri}\t{query}");
        }
        *tally.entry(verdict).or_default() += 1;
    }
    for (verdict, count) in tally {
        println!("{count:6}  {verdict}");
    }
    Ok(())
}
