//! Logs, metrics, and what `status` says of an asset that is not understood.

use serde_json::{Value, json};

use crate::home::{Home, sample_rows, symbol};

#[test]
fn logs_give_the_reason_for_each_choice_and_are_off_by_default() {
    let home = Home::new();
    home.change_asset("INSERT INTO documents VALUES ('a', '{')");
    let log = home.run(&["-v", "search", "View"]).err;
    for line in [
        "chose an asset",
        "have not been indexed",
        "skipped a page",
        "not the JSON of a page",
        "build{source=\"asset\"}",
        "call{tool=\"search_docs\"",
    ] {
        assert!(log.contains(line), "{line} in {log}");
    }
    assert_eq!(home.run(&["index", "--rebuild"]).err, "");
    let home = home.with("APPLE_DOCS_LOG", "apple_docs::index=debug");
    let log = home.run(&["index", "--rebuild"]).err;
    assert!(log.contains("a rebuild was asked for") && !log.contains("chose an asset"), "{log}");
    home.with("APPLE_DOCS_LOG", "apple_docs=loud").run(&["frameworks"]).fails(1, "APPLE_DOCS_LOG");
}

#[test]
fn metrics_cover_builds_the_pool_and_the_bridge() {
    let home = Home::new();
    let mut server = home.serve();
    server.call("search_docs", json!({"query": "a question", "mode": "hybrid"}));
    let series = server.call("doc_status", json!({}))["data"]["metrics"]["series"].take();
    for name in [
        r#"apple_docs_builds_total{source="asset",outcome="built"}"#,
        "apple_docs_pool_wait_seconds_count",
        r#"apple_docs_worker_wait_seconds_count{lane="slow"}"#,
        "apple_docs_bridge_starts_total",
        r#"apple_docs_bridge_call_seconds_count{outcome="answered"}"#,
    ] {
        assert!(series[name].as_f64() >= Some(1.0), "{name} in {series}");
    }
}

#[test]
fn a_report_has_the_schema_the_counts_and_a_self_test_but_no_path_or_text() {
    let home = Home::new();
    let report = home.json(&["status", "--report"]);
    let (asset, counts, test) = (&report["asset"], &report["sources"][0], &report["selfTest"]);
    assert_eq!((&asset["version"], &asset["tables"]["documents"]), (&json!("27"), &json!(["asset_id", "document"])));
    let count = |key: &str| counts[key].as_u64().unwrap() as usize;
    assert_eq!(count("pages") + count("sections") + count("linkLists"), sample_rows().len());
    assert_eq!((count("summaries"), count("declarations")), (count("pages"), count("symbols")));
    assert_eq!(
        (&test["sampled"], &test["foundFirst"], &report["warnings"]),
        (&counts["symbols"], &counts["symbols"], &json!([]))
    );
    let ran = home.run(&["status", "--report"]);
    ran.prints(0, "- link lists: ");
    assert!(!(ran.out + &report.to_string()).contains(['/', '?']));
    Home::empty().run(&["status", "--report"]).prints(6, "It failed with: asset missing");
}

#[test]
fn status_warns_of_an_asset_that_is_not_understood_or_has_a_log() {
    let odd = |n: usize| symbol(&format!("Kit/Type{n}"), "Class", "<p>Another form of text</p>");
    let home = Home::with_rows(&(0..30).map(odd).collect::<Vec<Value>>());
    home.run(&["index"]).prints(0, "Built");
    home.run(&["status"])
        .prints(0, "not fully understood, so answers may be lacking: only 0 of 30 symbols have a declaration");

    let home = Home::new();
    home.run(&["index"]).prints(0, "Built");
    assert_eq!(home.json(&["status"])["warnings"], json!([]));
    std::fs::write(home.database("a").with_extension("sql-wal"), "frames").unwrap();
    home.run(&["status"]).prints(0, "write-ahead log");
}
