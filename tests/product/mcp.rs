//! The protocol, over real stdio.

use std::{fs, path::Path};

use apple_docs::protocol::tools::TOOLS;
use serde_json::{Value, json};

use crate::{
    client::{Client, hello},
    home::{Home, eventually, many_rows},
};

fn tools(server: &mut Client) -> Vec<Value> {
    server.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
}

fn hears(server: &mut Client, method: &str, saying: &str) {
    eventually(method, || {
        server.request("ping", json!({}));
        server.heard.iter().any(|notice| notice["method"] == method && notice.to_string().contains(saying))
    });
    server.heard.retain(|notice| notice["method"] != method);
}

/// Arguments with which each tool succeeds.
pub fn good_calls() -> [(&'static str, Value); 9] {
    [
        (
            "search_docs",
            json!({"query": "push a screen", "mode": "hybrid", "target": "iOS 15", "include_full_text": true}),
        ),
        ("get_document", json!({"uri": "View", "max_chars": 50})),
        ("check_availability", json!({"names": ["NavigationView", "Nope", "View.nope"]})),
        ("list_members", json!({"type": "UIButton", "inherited": true, "limit": 1})),
        ("list_frameworks", json!({})),
        ("swift_playbook", json!({"topic": "testing"})),
        ("doc_status", json!({})),
        ("build_index", json!({"force": true})),
        ("manage_toolsets", json!({})),
    ]
}

#[test]
fn every_success_and_failure_fits_its_output_schema() {
    let home = Home::new().with("APPLE_DOCS_TOOLSETS", "docs, playbook,ADMIN,manage");
    let mut server = home.serve();
    let listed = tools(&mut server);
    assert_eq!(listed.len(), good_calls().len());
    for (tool, (name, arguments)) in listed.iter().zip(good_calls()) {
        assert_eq!(tool["name"], name);
        let validator = jsonschema::validator_for(&tool["outputSchema"]).unwrap();
        for (arguments, fails) in [(arguments, false), (json!({"nonsense": 1}), true)] {
            let result = server.request("tools/call", json!({"name": name, "arguments": arguments}))["result"].take();
            let envelope = &result["structuredContent"];
            validator.validate(envelope).unwrap_or_else(|cause| panic!("{name}: {cause}"));
            assert_eq!(
                [&result["isError"], &envelope["didError"], &envelope["data"].is_null().into()],
                [fails; 3],
                "{result}"
            );
            assert_eq!(result["content"][0]["text"].as_str().unwrap().contains("unknown argument `nonsense`"), fails);
        }
        assert!(!validator.is_valid(&json!({"data": 5})));
    }
}

/// `UPDATE_SCHEMAS=1 cargo test schemas` rewrites them.
#[test]
fn the_canonical_schemas_are_current() {
    for tool in TOOLS {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/structured-output/{}.json", tool.output));
        let current = format!("{:#}\n", Value::Object((tool.output_schema)()));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &current).unwrap();
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), current, "{}", path.display());
    }
}

#[test]
fn the_tool_list_suits_every_client() {
    let home = Home::empty().with("APPLE_DOCS_TOOLSETS", "docs,playbook,admin,manage");
    let mut listed = tools(&mut home.serve());
    for tool in &mut listed {
        tool.as_object_mut().unwrap().remove("outputSchema");
        let hints = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
        assert!(tool["title"].is_string() && hints.iter().all(|hint| tool["annotations"][hint].is_boolean()));
        assert!(
            !["$", "anyOf", "null", "\"format\""].iter().any(|word| tool["inputSchema"].to_string().contains(word))
        );
    }
    assert!(json!(listed).to_string().len() < 8000);
}

#[test]
fn arguments_are_read_as_models_send_them() {
    let home = Home::new();
    let mut server = home.serve();
    let mut search = |mut arguments: Value| {
        arguments["query"] = "View".into();
        server.call("search_docs", arguments)
    };
    let clean = search(json!({"limit": 2, "frameworks": ["SwiftUI"], "include_full_text": true}));
    assert_eq!(clean["data"]["count"], 2);
    assert_eq!(
        search(json!({"limit": "2", "frameworks": "[\"SwiftUI\"]", "include_full_text": "true", "kinds": null})),
        clean
    );
    assert_eq!(
        search(json!({"limit": 2.0, "framework": "swiftui", "includeFullText": true, "mode": "AUTO", "target": ""})),
        clean
    );
    for bad in [json!({"limit": -1}), json!({"limit": 1.5}), json!({"mode": "fast"}), json!({"frameworks": {}})] {
        assert_eq!(search(bad)["error"]["code"], "usage");
    }
}

#[test]
fn no_order_of_messages_and_no_bad_line_ends_the_server() {
    let home = Home::new();
    let mut server = Client::without_handshake(&mut home.command(&["serve"]));
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    server.notify("notifications/initialized", json!({}));
    let instructions = server.request("server/discover", json!({"_meta": meta}))["result"]["instructions"].take();
    assert!((1..2048).contains(&instructions.as_str().unwrap().len()));
    assert_eq!(
        server.request("tools/call", json!({"name": "list_frameworks", "_meta": meta}))["result"]["resultType"],
        "complete"
    );
    for version in ["2024-11-05", "2025-03-26", "2025-11-25"] {
        let result = server.request("initialize", hello(version))["result"].take();
        assert_eq!((&result["protocolVersion"], &result["instructions"]), (&json!(version), &instructions));
    }
    assert_eq!(server.request("logging/setLevel", json!({"level": "error"}))["result"], json!({}));
    let oversized = json!({"id": 9, "method": "ping", "params": {"a": "x".repeat(5 << 20)}}).to_string();
    for (line, code, id) in
        [("not json", -32700, Value::Null), ("[1]", -32600, Value::Null), (&oversized, -32600, 9.into())]
    {
        server.write(line);
        let reply = server.next_reply().unwrap();
        assert_eq!((&reply["error"]["code"], &reply["id"]), (&code.into(), &id));
    }
    assert_eq!(server.request("resources/read", json!({}))["error"]["code"], -32602);
    assert_eq!(server.request("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(server.request("tools/call", json!({"name": "no_such"}))["error"]["code"], -32602);
    assert_eq!(server.call("get_document", json!({"uri": "View"}))["data"]["title"], "View");
}

#[test]
fn toolsets_change_during_a_connection_and_xcodes_tool_follows_the_bridge() {
    let home = Home::new().with("APPLE_DOCS_TOOLSETS", "manage,admin");
    let mut server = home.serve();
    let names = |server: &mut Client| {
        tools(server).iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(server.request("tools/call", json!({"name": "search_docs"}))["error"]["code"], -32602);
    server.call("manage_toolsets", json!({"enable": "xcode", "disable": ["admin"]}));
    hears(&mut server, "notifications/tools/list_changed", "");
    eventually("Xcode's tool is listed", || names(&mut server) == ["manage_toolsets", "DocumentationSearch"]);
    assert_eq!(server.call("DocumentationSearch", json!({"query": "a"}))["documents"].as_array().unwrap().len(), 4);
    server.heard.clear();
    home.set_bridge("not-approved");
    server.call("DocumentationSearch", json!({"query": "a"}));
    hears(&mut server, "notifications/tools/list_changed", "");
    assert_eq!(names(&mut server), ["manage_toolsets"]);
    home.with("APPLE_DOCS_TOOLSETS", "dogs").run(&["serve"]).fails(1, "dogs");
}

#[test]
fn resources_prompts_and_completions_answer() {
    let home = Home::new();
    let mut server = home.serve();
    let listed = server.request("resources/list", json!({}))["result"]["resources"].take();
    let uris = listed.as_array().unwrap().iter().map(|resource| resource["uri"].as_str().unwrap());
    for uri in uris.chain(["apple-docs://page/documentation/swiftui/view"]) {
        assert!(
            server.request("resources/read", json!({"uri": uri}))["result"]["contents"][0]["text"]
                .as_str()
                .unwrap()
                .len()
                > 50,
            "{uri}"
        );
    }
    assert_eq!(
        server.request("resources/read", json!({"uri": "swift://reference/..%2FSKILL"}))["error"]["code"],
        -32002
    );
    assert_eq!(
        server.request("prompts/get", json!({"name": "swift-playbook"}))["result"]["messages"][0]["role"],
        "user"
    );
    let mut complete = |uri: &str, name: &str, value: &str| {
        let params = json!({"ref": {"type": "ref/resource", "uri": uri}, "argument": {"name": name, "value": value}});
        server.request("completion/complete", params)["result"]["completion"]["values"].take()
    };
    assert_eq!(complete("swift://reference/{topic}", "topic", "Con"), json!(["concurrency"]));
    assert_eq!(complete("apple-docs://page/{+path}", "path", "documentation/fou"), json!(["documentation/Foundation"]));
    assert_eq!(
        complete("apple-docs://page/{+path}", "path", "documentation/UIKit/UIB"),
        json!(["documentation/UIKit/UIButton"])
    );
}

#[test]
fn subscriptions_and_logs_fire() {
    let home = Home::new();
    home.write("Desktop/tools/claude-skills/swift/SKILL.md", "Rules.");
    let mut server = home.serve();
    server.request("logging/setLevel", json!({"level": "info"}));
    for uri in ["apple-docs://status", "swift://playbook"] {
        server.request("resources/subscribe", json!({"uri": uri}));
    }
    server.call("build_index", json!({}));
    hears(&mut server, "notifications/resources/updated", "apple-docs://status");
    assert!(!server.heard.iter().any(|notice| notice["params"]["level"] == "debug"));
    hears(&mut server, "notifications/message", "the index is built");
    home.write("Desktop/tools/claude-skills/swift/SKILL.md", "New rules.");
    hears(&mut server, "notifications/resources/updated", "swift://playbook");
    home.write("Desktop/tools/claude-skills/swift/references/new.md", "New.");
    hears(&mut server, "notifications/resources/list_changed", "");
}

#[test]
fn a_waiting_search_has_progress_and_cancelling_spares_a_build_that_others_wait_for() {
    let home = Home::with_rows(&many_rows(100));
    let lock = home.hold_first_build();
    let mut server = home.serve();
    let mut send = |token: &str| {
        server.send(
            "tools/call",
            json!({"name": "search_docs", "arguments": {"query": "View"}, "_meta": {"progressToken": token}}),
        )
    };
    let (cancelled, kept) = (send("cancelled"), send("kept"));
    hears(&mut server, "notifications/progress", "kept");
    server.notify("notifications/cancelled", json!({"requestId": cancelled}));
    server.request("ping", json!({}));
    drop(lock);
    let reply = server.next_reply().unwrap();
    assert_eq!((&reply["id"], &reply["result"]["isError"]), (&kept.into(), &false.into()));
    let steps: Vec<f64> = server
        .heard
        .iter()
        .filter(|n| n["params"]["progressToken"] == "kept")
        .map(|n| n["params"]["progress"].as_f64().unwrap())
        .collect();
    assert!(steps.is_sorted_by(|a, b| a < b));

    // With nobody else waiting, the build stops.
    let built = home.json(&["index"])["path"].take();
    let lock = fs::File::open(home.shelf().join("lock")).unwrap();
    lock.lock().unwrap();
    let lone = server.send(
        "tools/call",
        json!({"name": "build_index", "arguments": {"force": true}, "_meta": {"progressToken": "lone"}}),
    );
    hears(&mut server, "notifications/progress", "lone");
    server.notify("notifications/cancelled", json!({"requestId": lone}));
    eventually("the call is dropped", || server.call("doc_status", json!({}))["data"]["metrics"]["queueDepth"] == 1);
    drop(lock);
    // Many times what this build takes.
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(home.json(&["index"])["path"], built);
}
