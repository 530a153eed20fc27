//! The command line as a whole, and the README's commands.

use std::{os::unix::fs::symlink, process::Stdio};

use crate::{
    client::Client,
    home::{Home, PROGRAM, Ran, symbol},
};

#[test]
fn bad_usage_exits_1_and_no_hits_exits_0() {
    let home = Home::new();
    home.run(&["search", "View", "--nope"]).fails(1, "--nope");
    home.run(&["search", " "]).fails(1, "empty");
    home.run(&["search", "View", "--limit", "0"]).fails(1, "limit");
    home.run(&["search", &"word ".repeat(7000)]).fails(1, "limit of 32768");
    home.run(&["search", "zzzqqq xxyyzz"]).prints(0, "No hits");
    home.run(&["search", "title:(\"a AND -b^~ [* TO"]).prints(0, "");
    home.run(&["--version"]).prints(0, env!("CARGO_PKG_VERSION"));
    home.run(&["completions", "zsh"]).prints(0, "#compdef apple-docs");
}

#[test]
fn the_sample_is_marked_in_every_reply_and_leaves_the_real_index_alone() {
    let home = Home::new();
    let built = home.json(&["index"]);
    for command in [
        &["search", "View"][..],
        &["get", "View"],
        &["frameworks"],
        &["members", "View"],
        &["check", "View"],
        &["status"],
        &["index"],
    ] {
        let arguments = [command, &["--sample"]].concat();
        home.run(&arguments).prints(0, "sample pages");
        assert!(home.json(&arguments)["sample"].is_string());
    }
    let again = home.json(&["index"]);
    assert_eq!((&again["path"], &again["rebuilt"], again.get("sample")), (&built["path"], &false.into(), None));
}

#[test]
fn a_pages_escapes_never_reach_the_terminal() {
    let home = Home::with_rows(&[symbol("Kit/Evil", "Class", "Before\u{1b}]0;owned\u{7}\u{9b}31m\u{202e} after.")]);
    for arguments in [
        &["get", "Evil"][..],
        &["search", "Evil"],
        &["get", "Evil", "--json"],
        &["get", "Evil\u{1b}[2J"],
        &["search", "a b", "--mode", "semantic"],
    ] {
        let Ran { out, err, .. } = home.run(arguments);
        assert!(!(out + &err).contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{arguments:?}");
    }
}

#[test]
fn colour_is_for_terminals_and_each_hit_has_its_link() {
    let home = Home::new();
    home.run(&["search", "View"]).prints(0, "\nhttps://developer.apple.com/documentation/swiftui/view\n");
    let forced = home.with("CLICOLOR_FORCE", "1");
    forced.run(&["search", "View"]).prints(0, "\u{1b}[");
    assert!(!forced.with("NO_COLOR", "1").run(&["search", "View"]).out.contains('\u{1b}'));
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let home = Home::with_rows(&[symbol("Kit/Long", "Class", &"A line.\n".repeat(100_000))]);
    let mut child = home.command(&["get", "Long"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
}

#[test]
fn the_second_binary_serves_even_through_a_link() {
    let home = Home::new();
    symlink(env!("CARGO_BIN_EXE_apple-docs-mcp"), home.path("linked")).unwrap();
    let mut server = Client::start(&mut home.program(home.path("linked")));
    assert_eq!(server.call("list_frameworks", serde_json::json!({}))["data"]["frameworks"][0]["name"], "SwiftUI");
}

#[test]
fn setup_builds_the_index_and_names_the_next_step() {
    let home = Home::new();
    let ran = home.run(&["setup"]);
    assert!(ran.out.contains("Built the index") && ran.err.contains("apple-docs register"), "{}{}", ran.out, ran.err);
    assert!(home.json(&["index"])["vectors"].as_u64().unwrap() > 0);
}

#[test]
fn explain_shows_signals_only_when_asked() {
    let home = Home::new();
    home.run(&["search", "push and pop screens", "--explain"]).prints(0, "PhraseCosine ");
    home.run(&["search", "View", "--explain"]).prints(0, "Signals: none, as it was found by name");
    assert_eq!(home.json(&["search", "push and pop screens"])["documents"][0].get("signals"), None);
}

/// Each `$ apple-docs …` line must print what follows it, and each other line must at least be a valid command.
#[test]
fn the_readmes_commands_run() {
    let home = Home::empty();
    let readme = include_str!("../../README.md");
    let examples: Vec<&str> = readme.split("\n$ apple-docs ").skip(1).collect();
    for example in &examples {
        let (line, rest) = example.split_once('\n').unwrap();
        let ran = Ran::from(home.program(PROGRAM).args(shell_words::split(line).unwrap()).output().unwrap());
        assert_eq!(ran.out.trim(), rest.split("\n```").next().unwrap().trim(), "{line}");
    }
    let others: Vec<&str> = readme
        .lines()
        .filter_map(|line| line.strip_prefix("apple-docs ").or(line.strip_prefix("cargo run -- ")))
        .collect();
    for line in &others {
        let words = shell_words::split(line).unwrap();

        let mut command = home.command(&[]);
        command
            .args(&words)
            .args(Some("--sample").filter(|flag| !line.contains(flag)))
            .args((words[0] == "register").then_some("--print"));
        assert!(command.output().unwrap().status.success(), "{line}");
    }
    assert!(!examples.is_empty() && !others.is_empty());
}
