//! How a server ends, and how it holds when calls pile up.

use std::{
    io::Write,
    process::Stdio,
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use apple_docs::actors::QUEUE_LIMIT;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::{
    client::Client,
    home::{Home, PROGRAM, eventually, is_alive, symbol},
};

fn call(id: usize, tool: &str, arguments: Value) -> String {
    format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
    )
}

#[test]
fn requests_piped_in_are_all_answered_however_long_they_take() {
    let home = Home::new().with("APPLE_DOCS_BRIDGE_TIMEOUT", "6");
    home.set_bridge("silent");
    let slow = call(300, "search_docs", json!({"query": "a", "mode": "semantic"}));
    let input: String =
        (0..300).map(|id| call(id, "search_docs", json!({"query": "View"}))).chain([slow.trim_end().into()]).collect();
    let ran = home.run_with_input(&["serve"], input.as_bytes());
    let mut ids: Vec<u64> =
        ran.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["id"].as_u64().unwrap()).collect();
    ids.sort_unstable();
    assert_eq!((ran.code, ids), (0, (0..=300).collect()));
}

fn with_stuck_bridge(home: &Home, server: &mut Client) -> String {
    home.set_bridge("deaf");
    server.send_call("search_docs", json!({"query": "a", "mode": "semantic"}));
    eventually("the bridge is called", || !home.bridge_log("call").is_empty());
    home.bridge_log("start").remove(0)
}

#[test]
fn a_signal_ends_the_server_and_its_child() {
    for signal in [Signal::TERM, Signal::INT] {
        let home = Home::new().with("APPLE_DOCS_BRIDGE_TIMEOUT", "600");
        let mut server = home.serve();
        let child = with_stuck_bridge(&home, &mut server);
        kill_process(Pid::from_child(&server.process), signal).unwrap();
        eventually("it exits", || server.process.try_wait().unwrap().is_some_and(|status| status.success()));
        assert!(!is_alive(&child));
    }
}

#[test]
fn a_dead_parent_ends_the_server_though_its_input_stays_open() {
    let home = Home::new().with("APPLE_DOCS_BRIDGE_TIMEOUT", "600");
    let mut server = Client::start(home.program("/bin/sh").args(["-c", "\"$0\" serve; true", PROGRAM]));
    let child = with_stuck_bridge(&home, &mut server);
    server.process.kill().unwrap();
    while server.next_reply().is_some() {}
    assert!(!is_alive(&child));
}

#[test]
fn a_call_past_the_queue_limit_is_refused_and_counted() {
    let home = Home::new();
    let lock = home.hold_first_build();
    let mut server = home.serve();
    (0..=QUEUE_LIMIT).for_each(|_| _ = server.send_call("search_docs", json!({"query": "View"})));
    assert_eq!(server.next_reply().unwrap()["result"]["structuredContent"]["error"]["code"], "busy");
    drop(lock);
    (0..QUEUE_LIMIT).for_each(|_| assert_eq!(server.next_reply().unwrap()["result"]["isError"], false));
    assert_eq!(server.call("doc_status", json!({}))["data"]["metrics"]["refusals"], 1);
}

#[test]
fn a_client_that_stops_reading_is_no_longer_read() {
    const OFFERED: usize = 200_000;
    let home = Home::with_rows(&[symbol("Kit/Long", "Class", &"Words. ".repeat(1000))]);
    let mut server = home.command(&["serve"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, written) = (server.stdin.take().unwrap(), AtomicUsize::new(0));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut write =
                |id| input.write_all(call(id, "get_document", json!({"uri": "/documentation/Kit/Long"})).as_bytes());
            (0..OFFERED).take_while(|&id| write(id).is_ok()).for_each(|id| written.store(id, Ordering::Relaxed));
        });
        eventually("writing stalls", || {
            let before = written.load(Ordering::Relaxed);
            std::thread::sleep(Duration::from_secs(1));
            before > 1000 && before == written.load(Ordering::Relaxed)
        });
        kill_process(Pid::from_child(&server), Signal::TERM).unwrap();
    });
    assert!(server.wait().unwrap().success() && written.into_inner() < OFFERED / 4);
}

#[test]
fn an_id_that_is_still_in_flight_is_refused() {
    let home = Home::new();
    home.set_bridge("silent");
    let mut server = home.serve();
    server.write(call(7, "search_docs", json!({"query": "a", "mode": "semantic"})).trim_end());
    server.write(call(7, "search_docs", json!({"query": "View"})).trim_end());
    assert_eq!(server.next_reply().unwrap()["error"]["code"], -32600);
    server.notify("notifications/cancelled", json!({"requestId": 7}));
}
