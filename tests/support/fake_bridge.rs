//! A stand-in for `xcrun mcpbridge`: `fake-bridge FOLDER [mcpbridge | mcp-server status …]`.
//!
//! `FOLDER/mode` chooses its behaviour and is read anew for each message. It logs its starts and calls to
//! `FOLDER/log`. Its first hit is titled with the query, so that a test can tell whose reply it got.

use std::{
    env,
    fs::{self, File},
    io::{self, BufRead, Write},
    path::{Path, PathBuf},
    process, thread,
    time::Duration,
};

use serde_json::{Value, json};

fn main() {
    let folder = PathBuf::from(env::args().nth(1).expect("a folder"));
    let mode = || fs::read_to_string(folder.join("mode")).unwrap_or_default();
    if env::args().nth(2).as_deref() == Some("mcp-server") {
        match fs::read_to_string(folder.join("status.json")) {
            Ok(status) => println!("{status}"),
            Err(_) => eprintln!("xcrun: error: unable to find utility \"mcp-server\""),
        }
        process::exit(1);
    }
    log(&folder, &format!("start {}", process::id()));
    match mode().as_str() {
        "no-xcode" => {
            die("Fatal error: MCP_XCODE_PID environment variable not set and no running Xcode processes found")
        }
        "several" => die("Fatal error: multiple Xcode processes found"),
        "no-tool" => {
            eprintln!("xcrun: error: unable to find utility \"mcpbridge\", not a developer tool or in PATH");
            process::exit(72);
        }
        _ => {}
    }
    let mut is_initialized = false;
    for line in io::stdin().lock().lines().map_while(Result::ok) {
        let message: Value = serde_json::from_str(&line).unwrap_or_default();
        let reply = |result: Value| println!("{}", json!({"jsonrpc": "2.0", "id": message["id"], "result": result}));
        match message["method"].as_str().unwrap_or_default() {
            "notifications/initialized" => is_initialized = true,
            _ if !message["id"].is_number() || mode() == "mute" => {}
            "initialize" => reply(
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "fake", "version": "1"}}),
            ),
            "tools/call" if is_initialized => call(&folder, &mode(), &message["params"]).into_iter().for_each(reply),
            _ if is_initialized => reply(failure("Unknown method")),
            _ => {}
        }
    }
    if mode() == "deaf" {
        thread::sleep(Duration::from_secs(60));
    }
}

fn call(folder: &Path, mode: &str, params: &Value) -> Option<Value> {
    log(folder, &format!("call {} {}", params["name"].as_str()?, params["arguments"]));
    let not_approved =
        "This agent isn’t approved to use Xcode’s tools yet. Call XcodeOpenWorkspace or XcodeNewProject first: …";
    let pending = "Xcode is waiting for the user to approve this request; try again.";
    if params["name"] == "XcodeOpenWorkspace" {
        fs::write(folder.join("mode"), "pending").ok()?;
        return Some(failure(pending));
    }
    let fragment = |title: &Value, uri: &str, contents: &str| json!({"title": title, "uri": uri, "contents": contents, "score": 0.7, "kind": "symbol"});
    let documents = json!({"documents": [
        fragment(&params["arguments"]["query"], "/documentation/Future/Thing", "A page that only Xcode has.\u{1b}]0;title\u{7}"),
        fragment(&json!("NavigationStack: Relationships"), "/documentation/SwiftUI/NavigationStack#Relationships", "View"),
        fragment(&json!("NavigationStack"), "/documentation/swiftui/navigationstack", &"A long fragment. ".repeat(10_000)),
        fragment(&json!("UIButton"), "/documentation/UIKit/UIButton", "A button."),
    ]});
    let text = json!([{"type": "text", "text": documents.to_string()}]);
    match mode {
        "text-only" => return Some(json!({"content": text})),
        "not-approved" => return Some(failure(not_approved)),
        "wrapped" => {
            return Some(failure(&json!({"type": "error", "data": not_approved.replace('’', "'")}).to_string()));
        }
        "pending" => return Some(failure(pending)),
        "no-docs" => return Some(failure("Tool 'DocumentationSearch' is not enabled.")),
        "other-error" => return Some(failure("Something unforeseen")),
        "no-documents" => return Some(json!({"content": [{"type": "text", "text": "{}"}]})),
        "silent" | "deaf" => return None,
        "dies" => die("lost its connection"),
        "garbage" => io::stdout().write_all(b"not json\n\xff\xfe\n{\"half\":\n[1]\n\n").ok()?,
        "flood" => (0..50_000).for_each(|line| eprintln!("noise {line:080}")),
        "notifies" => println!("{}", json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})),
        "late" => thread::sleep(Duration::from_millis(2500)),
        "slow" => thread::sleep(Duration::from_millis(300)),
        _ => {}
    }
    Some(json!({"content": text, "structuredContent": documents}))
}

fn failure(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}], "isError": true})
}

/// By a signal, as a Swift `fatalError` does, but with no core file.
fn die(last_words: &str) -> ! {
    eprintln!("{last_words}");
    let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    process::exit(1)
}

fn log(folder: &Path, line: &str) {
    let file = File::options().create(true).append(true).open(folder.join("log"));
    let _ = file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()));
}
