//! Xcode's bridge, against a fake one that is a real child process.

use std::{fs, thread, time::Duration};

use serde_json::{Value, json};

use crate::{
    client::{Client, uris},
    home::{Home, PROGRAM, eventually, is_alive, needs},
};

const QUESTION: &str = "push a screen onto the stack";

fn semantic(server: &mut Client, query: &str) -> Value {
    server.call("search_docs", json!({"query": query, "mode": "semantic"}))
}

fn home(mode: &str) -> Home {
    let is_silent = ["silent", "mute", "late", "deaf"].contains(&mode);
    let home = Home::new().with("APPLE_DOCS_BRIDGE_TIMEOUT", if is_silent { "1.5" } else { "30" });
    home.set_bridge(mode);
    home
}

#[test]
fn every_reply_form_and_every_noise_gives_the_same_hits() {
    for mode in ["healthy", "text-only", "garbage", "flood", "notifies"] {
        let home = home(mode);
        let expected =
            ["/documentation/Future/Thing", "/documentation/SwiftUI/NavigationStack", "/documentation/UIKit/UIButton"];
        let found = home.json(&["search", QUESTION, "--mode", "semantic"]);
        assert_eq!(uris(&found), expected, "{mode}");
        let hit = &found["documents"][1];
        assert_eq!((&hit["source"], &hit["availability"][0]), (&json!("bridge"), &json!("iOS 16+")));
        let mut server = home.serve();
        (0..2).for_each(|_| assert_eq!(uris(&semantic(&mut server, QUESTION)["data"]), expected, "{mode}"));
    }
}

#[test]
fn every_failure_has_its_code_message_state_and_recovery() {
    let check = |(mode, exit, code, message, state): (&str, i32, &str, &str, &str)| {
        let home = home(mode);
        home.run(&["search", QUESTION, "--mode", "semantic"]).fails(exit, message);
        home.run(&["status", "--bridge"]).prints(exit, message);
        let hybrid = home.json(&["search", QUESTION, "--mode", "hybrid"]);
        assert!(
            hybrid["count"].as_u64() > Some(0) && hybrid["bridgeError"].as_str().unwrap().contains(message),
            "{mode}: {hybrid}"
        );

        let mut server = home.serve();
        let error = &semantic(&mut server, QUESTION)["error"];
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(message), "{mode}: {error}");
        eventually("the state shows the failure", || {
            server.call("doc_status", json!({}))["data"]["bridge"]["state"] == state
        });
        home.set_bridge("healthy");
        eventually("the bridge recovers", || semantic(&mut server, QUESTION)["didError"] == false);
    };
    let failures = [
        ("not-approved", 2, "not_approved", "not approved", "not_approved"),
        ("wrapped", 2, "not_approved", "not approved", "not_approved"),
        ("pending", 2, "not_approved", "waiting for you", "approval_pending"),
        ("no-xcode", 3, "xcode_unavailable", "not running", "unavailable"),
        ("several", 3, "xcode_unavailable", "several Xcodes", "unavailable"),
        ("no-tool", 3, "xcode_unavailable", "no mcpbridge", "unavailable"),
        ("dies", 3, "xcode_unavailable", "lost its connection", "unavailable"),
        ("silent", 4, "timeout", "did not answer", "unresponsive"),
        ("mute", 4, "timeout", "did not answer", "unresponsive"),
        ("other-error", 5, "protocol", "Something unforeseen", "unavailable"),
        ("no-documents", 5, "protocol", "no `documents`", "unavailable"),
        ("no-docs", 6, "asset_missing", "not downloaded", "unavailable"),
    ];
    thread::scope(|scope| failures.chunks(3).for_each(|some| _ = scope.spawn(|| some.iter().copied().for_each(check))));
    Home::new()
        .with("APPLE_DOCS_BRIDGE_COMMAND", "/no/such/xcrun mcpbridge")
        .run(&["search", "a", "--mode", "semantic"])
        .fails(3, "cannot start");
}

#[test]
fn names_and_offline_work_start_no_bridge_and_200_searches_start_one() {
    let home = home("healthy");
    let mut server = home.serve();
    assert_eq!(server.call("search_docs", json!({"query": "is NavigationStack lazy"}))["data"]["mode"], "offline");
    server.call("search_docs", json!({"query": QUESTION, "mode": "offline"}));
    assert!(home.bridge_log("start").is_empty());
    for n in 0..200 {
        assert_eq!(semantic(&mut server, &format!("query {n}"))["data"]["documents"][0]["title"], format!("query {n}"));
    }
    assert_eq!(server.call("search_docs", json!({"query": "SwiftUI"}))["data"]["mode"], "hybrid");
    assert_eq!(home.bridge_log("start").len(), 1);
}

#[test]
fn a_dead_or_silent_bridge_costs_200_questions_few_waits_and_few_children() {
    for mode in ["no-xcode", "silent", "mute"] {
        let home = Home::new();
        home.set_bridge(mode);
        let mut server = home.serve();
        let mut waits = 0;
        for n in 0..200 {
            let started = std::time::Instant::now();
            let data = &server.call("search_docs", json!({"query": format!("{QUESTION} {n}")}))["data"];
            assert!(data["count"].as_u64() > Some(0) && data["bridgeError"].is_string(), "{data}");
            waits += usize::from(started.elapsed() >= Duration::from_secs(1));
        }
        assert!(waits <= 3 && home.bridge_log("start").len() <= 5, "{mode}: {waits} waits");
    }
}

#[test]
fn auto_notices_approval_and_its_expiry_by_itself() {
    let home = home("not-approved");
    let mut server = home.serve();
    let mut has_bridge_hits =
        || server.call("search_docs", json!({"query": QUESTION}))["data"].get("bridgeError").is_none();
    assert!(!has_bridge_hits());
    home.set_bridge("healthy");
    eventually("auto uses the bridge", &mut has_bridge_hits);
    home.set_bridge("not-approved");
    assert!(!has_bridge_hits());
    assert_eq!(home.bridge_log("start").len(), 1);
}

#[test]
fn a_late_reply_never_reaches_the_next_caller_and_one_timeout_replaces_no_child() {
    let home = home("late");
    let mut server = home.serve();
    assert_eq!(semantic(&mut server, "first")["error"]["code"], "timeout");
    home.set_bridge("healthy");
    let mut second = Value::Null;
    eventually("the second is answered", || (second = semantic(&mut server, "second"), second["didError"] == false).1);
    assert_eq!(second["data"]["documents"][0]["title"], "second");
    assert_eq!(home.bridge_log("start").len(), 1);
}

#[test]
fn a_child_that_stays_silent_is_replaced_and_reaped() {
    let home = home("deaf").with("APPLE_DOCS_BRIDGE_TIMEOUT", "0.3");
    let mut server = home.serve();
    eventually("a second child starts", || (semantic(&mut server, QUESTION), home.bridge_log("start").len() == 2).1);
    eventually("the first is gone", || !is_alive(&home.bridge_log("start")[0]));
    drop(server);
    assert!(!home.bridge_log("start").iter().any(|pid| is_alive(pid)));
}

#[test]
fn equal_queries_share_a_call_and_a_stuck_bridge_slows_no_offline_one() {
    let home = home("late").with("APPLE_DOCS_BRIDGE_TIMEOUT", "30");
    let mut server = home.serve();
    (0..20).for_each(|_| _ = server.send_call("search_docs", json!({"query": QUESTION, "mode": "semantic"})));
    eventually("the call is in flight", || !home.bridge_log("call").is_empty());
    assert_eq!(server.call("search_docs", json!({"query": QUESTION, "mode": "offline"}))["didError"], false);
    (0..20).for_each(|_| assert_eq!(server.next_reply().unwrap()["result"]["isError"], false));
    assert_eq!(home.bridge_log("call").len(), 1);
}

#[test]
fn hybrid_labels_sources_and_filters_apply_to_bridge_hits() {
    let home = home("healthy");
    let hits = home.json(&["search", QUESTION, "--mode", "hybrid"]);
    let sources: Vec<&str> =
        hits["documents"].as_array().unwrap().iter().map(|hit| hit["source"].as_str().unwrap()).collect();
    assert!(["local", "bridge", "hybrid"].iter().all(|source| sources[..5].contains(source)), "{sources:?}");
    assert_eq!(
        uris(&home.json(&["search", QUESTION, "--mode", "semantic", "--framework", "uikit"])),
        ["/documentation/UIKit/UIButton"]
    );
    assert!(home.bridge_log("call").last().unwrap().ends_with(r#""frameworks":["UIKit"]}"#));
    assert_eq!(home.json(&["search", QUESTION, "--mode", "semantic", "--kind", "article"])["count"], 0);
    assert_eq!(Home::empty().json(&["search", QUESTION, "--mode", "semantic"])["count"], 3);
}

fn write_permission(home: &Home, expiration: f64) {
    let hash = apple_docs::digest::sha256_hex(&fs::read(PROGRAM).unwrap());
    let agent = json!({"trust": {"unsigned": {"path": PROGRAM, "sha256": hash, "expiration": expiration}}});
    home.write(
        "bridge/status.json",
        json!({"permission": {"enabled": true}, "running": true, "permittedAgents": [agent]}).to_string(),
    );
}

#[test]
fn a_command_asks_the_bridge_unbidden_only_under_a_standing_approval() {
    let home = home("healthy");
    assert_eq!(home.json(&["search", QUESTION])["mode"], "offline");
    write_permission(&home, 1.0);
    assert_eq!(home.json(&["search", QUESTION])["mode"], "offline");
    assert!(home.bridge_log("start").is_empty());
    write_permission(&home, 3_155_673_600.0);
    eventually("the bridge is asked", || home.json(&["search", QUESTION])["mode"] == "hybrid");
    assert_eq!(home.json(&["status", "--bridge"])["bridge"]["approvalExpires"], "2101-01-01T00:00:00Z");
}

#[test]
fn status_shows_a_live_servers_bridge_and_starts_none_of_its_own() {
    let home = home("pending");
    let mut server = home.serve();
    semantic(&mut server, QUESTION);
    let status = home.json(&["status"]);
    assert_eq!(
        (&status["bridge"]["state"], &status["servers"][0]["pid"]),
        (&json!("approval_pending"), &json!(server.process.id()))
    );
    assert_eq!(home.bridge_log("start").len(), 1);
    server.process.kill().unwrap();
    drop(server);
    assert_eq!(home.json(&["status"])["servers"], json!([]));
    assert_eq!(home.bridge_log("start").len(), 2);
}

#[test]
fn approve_raises_the_prompt_and_waits_and_on_xcode_26_explains() {
    let home = home("not-approved");
    home.write("App/App.xcodeproj/project.pbxproj", "");
    let folder = home.path("App").canonicalize().unwrap();
    let arguments = ["approve", folder.to_str().unwrap()];
    home.run(&arguments).prints(0, "approve a process");
    home.run(&["approve", "/"]).fails(1, "no Xcode project");
    assert!(home.bridge_log("start").is_empty());
    write_permission(&home, 1.0);
    let ran = thread::scope(|scope| {
        let approving = scope.spawn(|| home.run(&arguments));
        eventually("it waits for the answer", || home.bridge_log("call").len() >= 3);
        home.set_bridge("healthy");
        approving.join().unwrap()
    });
    ran.prints(0, "Xcode approved");
    assert!(ran.err.contains(&format!("the folder {}", folder.display())));
    assert_eq!(home.bridge_log("call XcodeOpenWorkspace"), [json!({"path": folder.join("App.xcodeproj")}).to_string()]);
}

/// Run with `APPLE_DOCS_TEST_BRIDGE="/usr/bin/xcrun mcpbridge"`, after approving the test binary in Xcode.
#[test]
#[ignore = "needs APPLE_DOCS_TEST_BRIDGE and a running Xcode"]
fn a_real_xcode_answers() {
    let command = needs("APPLE_DOCS_TEST_BRIDGE");
    let home = Home::empty().with("APPLE_DOCS_BRIDGE_COMMAND", command).with("HOME", apple_docs::config::home());
    assert!(
        uris(&home.json(&["search", "URLSession", "--mode", "semantic"])).iter().any(|uri| uri.contains("URLSession"))
    );
    home.run(&["status", "--bridge"]).prints(0, "ready");
}
