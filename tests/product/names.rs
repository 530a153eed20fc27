//! Names as people type them, and what a result list holds.

use serde_json::{Value, json};

use crate::{
    client::uris,
    home::{Home, sample_rows, symbol},
};

fn home() -> Home {
    let copy =
        |owner: usize| symbol(&format!("Other/Widget{owner}/glow(_:)"), "Instance Method", "Makes the view glow.");
    let mut key = symbol("BundleResources/Entitlements/com.example.app-groups", "Property List Key", "Groups.");
    key["title"] = "App Groups Entitlement".into();
    let rows = [
        symbol("SwiftUI/View/glow(_:)", "Instance Method", "Makes the view glow."),
        symbol("Other/Widget1/View", "Structure", "A namesake."),
        symbol("Swift/??(_:_:)", "Operator", "Unwraps or falls back."),
        symbol("UIKit/UIView/hitTest(_:with:)", "Instance Method", "Finds the deepest view at a point."),
        symbol("Foundation/URLSession/timeoutInterval", "Instance Property", "How long to wait."),
        key,
    ];
    Home::with_rows(&sample_rows().into_iter().chain(rows).chain((0..12).map(copy)).collect::<Vec<Value>>())
}

#[test]
fn every_form_of_a_name_finds_its_page_first() {
    let home = home();
    let mut server = home.serve();
    for (query, path) in [
        ("View", "SwiftUI/View"),
        (" `View` ", "SwiftUI/View"),
        ("SwiftUI.View", "SwiftUI/View"),
        ("UIButton.isEnabled", "UIKit/UIControl/isEnabled"),
        ("uibutton.isenabled", "UIKit/UIControl/isEnabled"),
        ("data(from:delegate:)", "Foundation/URLSession/data(from:delegate:)"),
        (".padding", "SwiftUI/View/padding(_:_:)"),
        ("let (a, b) = try await URLSession.shared.data(from: url)", "Foundation/URLSession/data(from:delegate:)"),
        ("@State", "SwiftUI/State"),
        ("@Model", "SwiftData/Model()"),
        ("\\.dismiss", "SwiftUI/EnvironmentValues/dismiss"),
        ("??", "Swift/??(_:_:)"),
        ("-[UIView hitTest:withEvent:]", "UIKit/UIView/hitTest(_:with:)"),
        ("hitTest:withEvent:", "UIKit/UIView/hitTest(_:with:)"),
        ("NSURLSession", "Foundation/URLSession"),
        ("com.example.app-groups", "BundleResources/Entitlements/com.example.app-groups"),
        ("navigation stack", "SwiftUI/NavigationStack"),
        ("JSONDecdoer", "Foundation/JSONDecoder"),
        ("swiftui List", "SwiftUI/List"),
        ("URLSession timeout", "Foundation/URLSession/timeoutInterval"),
        ("Cannot find 'ModelContext' in scope", "SwiftData/ModelContext"),
        ("swift data", "SwiftData"),
        ("JSONDec*", "Foundation/JSONDecoder"),
        ("https://developer.apple.com/documentation/swiftui/list", "SwiftUI/List"),
    ] {
        let found = uris(&server.call("search_docs", json!({"query": query, "mode": "offline"}))["data"]);
        assert_eq!(found.first(), Some(&format!("/documentation/{path}")), "{query}");
    }
}

#[test]
fn several_names_each_get_a_place() {
    let found = uris(&home().json(&["search", "UIButton vs NSWindow"]));
    assert_eq!(found[..2], ["/documentation/UIKit/UIButton", "/documentation/AppKit/NSWindow"]);
}

#[test]
fn inherited_copies_do_not_crowd_the_list() {
    let home = home();
    for query in ["glow", "make my view glow"] {
        let glows: Vec<String> =
            uris(&home.json(&["search", query])).into_iter().filter(|uri| uri.contains("glow")).collect();
        assert_eq!(glows, ["/documentation/SwiftUI/View/glow(_:)"], "{query}");
    }
    assert_eq!(uris(&home.json(&["search", "Widget3.glow"]))[0], "/documentation/Other/Widget3/glow(_:)");
}

#[test]
fn a_name_that_no_page_has_is_said_to_be_missing() {
    let home = home();
    for query in ["URLSession.fetchJSON", "FrobnicatorView", "JSONDecdoer", "URLSession.data(with:)", "@Frobnicated"] {
        assert!(home.json(&["search", query])["note"].as_str().is_some_and(|note| note.contains("No page")), "{query}");
    }
    for query in ["URLSession.data(from:)", "how do I decode some data"] {
        assert_eq!(home.json(&["search", query]).get("note"), None, "{query}");
    }
}

#[test]
fn filters_match_in_any_spelling_and_unknown_ones_suggest() {
    let home = home();
    let found = uris(&home.json(&["search", "model", "--framework", "swift data", "--kind", "Macros"]));
    assert_eq!(found, ["/documentation/SwiftData/Model()"]);
    home.run(&["search", "View", "--framework", "SwiftIU"]).fails(1, "Did you mean SwiftUI");
    home.run(&["search", "View", "--kind", "artcle"]).fails(1, "rticle");
}

#[test]
fn a_target_sinks_and_marks_what_it_cannot_use_but_not_the_best_or_what_was_named() {
    let home = home().with("APPLE_DOCS_TARGET", "iOS 15");
    let named = &home.json(&["search", "NavigationStack"])["documents"][0];
    assert_eq!((&named["title"], &named["unavailable"]), (&json!("NavigationStack"), &json!("needs iOS 16")));
    let hits = home.json(&["search", "navigate between screens in a stack", "--limit", "50"]);
    let marks: Vec<bool> =
        hits["documents"].as_array().unwrap().iter().map(|hit| hit.get("unavailable").is_some()).collect();
    assert!(!marks[0] && marks[..5].iter().filter(|&&is_marked| is_marked).count() == 1, "{hits}");
    assert!(marks[5..].is_sorted() && marks[5..].contains(&true), "{hits}");
    let best = uris(&home.json(&["search", "push and pop screens", "--target", "none"])).remove(0);
    let kept = &home.json(&["search", "push and pop screens"])["documents"][1];
    assert_eq!((&kept["uri"], &kept["unavailable"]), (&json!(best), &json!("needs iOS 16")));
    assert_eq!(
        home.json(&["search", "NavigationStack", "--target", "iOS 16"])["documents"][0].get("unavailable"),
        None
    );
}

#[test]
fn a_snippet_has_the_summary_and_the_sentence_that_answers() {
    let text = "Keeps things.\n\n## Overview\n\nThis sentence is about something else entirely. Evict stale thumbnails under pressure.";
    let home = Home::with_rows(&[symbol("Kit/Store", "Class", text)]);
    assert_eq!(
        home.json(&["search", "evicting thumbnails"])["documents"][0]["snippet"],
        "Keeps things. Evict stale thumbnails under pressure."
    );
}

#[test]
fn replies_keep_their_bounds() {
    let content = format!(
        "{}\n\n```\nfunc a({})\n```\n\n{}",
        "Wordy \"summary\". ".repeat(99).trim_end(),
        "label: Type, ".repeat(99),
        "wordy é ".repeat(9000).trim_end()
    );
    let rows: Vec<Value> =
        (0..120).map(|n| symbol(&format!("Kit/{}{n}", "LongName".repeat(9)), "Function", &content)).collect();
    let home = Home::with_rows(&rows);
    let mut server = home.serve();
    let reply = server.request(
        "tools/call",
        json!({"name": "search_docs", "arguments": {"query": "wordy summary", "mode": "offline"}}),
    );
    assert!(
        reply["result"]["structuredContent"].to_string().len() < 8000
            && reply["result"]["content"].to_string().len() < 8000
    );
    let full = server.call(
        "search_docs",
        json!({"query": "wordy summary", "mode": "offline", "limit": 500, "include_full_text": true}),
    );
    let hits = full["data"]["documents"].as_array().unwrap();
    assert!(hits.len() == 100 && hits.iter().all(|hit| hit["truncated"] == true));
    assert_eq!(hits.iter().map(|hit| hit["contents"].as_str().unwrap().chars().count()).sum::<usize>(), 48_000);
    assert_eq!(home.json(&["search", "wordy summary", "--full"])["documents"][9]["contents"], content);
}

#[test]
fn a_name_in_capitals_that_is_no_word_leads_its_sentence() {
    let rows =
        [symbol("Kernel/QZHDR", "Structure", ""), symbol("Kit/Guide", "Class", "Explains what fields hold and mean.")];
    let hits = Home::with_rows(&rows).json(&["search", "explain what the fields of QZHDR hold and mean"]);
    assert_eq!(uris(&hits)[0], "/documentation/Kernel/QZHDR");
}

#[test]
fn a_macros_long_declaration_keeps_its_name() {
    let content = format!(
        "Stores it.\n\n```\n{}\nmacro Stored(key: String)\n```",
        "@attached(member, names: named(a)) ".repeat(9)
    );
    let home = Home::with_rows(&[symbol("Kit/Stored(key:)", "Macro", &content)]);
    assert_eq!(home.json(&["search", "@Stored"])["documents"][0]["declaration"], "… macro Stored(key: String)");
}
