//! `get`.

use serde_json::{Value, json};

use crate::home::{Home, symbol};

const URI: &str = "/documentation/Kit/Box";

fn home() -> Home {
    let section = |anchor: &str, content: &str| json!({"uri": format!("{URI}#{anchor}"), "title": format!("Box: {}", anchor.replace('-', " ")), "kind": "topic", "framework": "Kit", "parentUri": URI, "content": content});
    let rows: [Value; 8] = [
        section("Zips", "Zips come first."),
        symbol("Kit/Box", "Class", "Holds things.\n\n```\nclass Box\n```\n\n## Overview\n\nOpen the lid.\n\nClose it."),
        section("Overview", "Open the lid.\n\nClose it."),
        section("All-Lids", "Lids come last."),
        symbol("Kit/Box/open(_:)", "Instance Method", "Opens."),
        symbol("Kit/Box/%(_:_:)", "Operator", "Remainder."),
        symbol("Kit/Twin", "Class", "One."),
        symbol("Kat/Twin", "Class", "Two."),
    ];
    Home::with_rows(&rows)
}

#[test]
fn a_page_has_each_section_once_and_in_row_order_without_an_index() {
    let home = home();
    let page = home.json(&["get", URI]);
    let whole = "Holds things.\n\n```\nclass Box\n```\n\n## Overview\n\nOpen the lid.\n\nClose it.\n\n## Zips\n\nZips come first.\n\n## All Lids\n\nLids come last.";
    assert_eq!((&page["contents"], &page["declaration"]), (&json!(whole), &json!("class Box")));
    assert_eq!(page["sections"], json!(["Overview", "Zips", "All Lids"]));
    assert!(!home.path("cache").exists());
}

#[test]
fn every_spelling_of_an_address_opens() {
    let home = home();
    for (address, path) in [
        ("/DOCUMENTATION/kit/box/", ""),
        ("https://developer.apple.com/documentation/kit/box/open%28_%3A%29?language=objc", "/open(_:)"),
        ("doc://com.apple.documentation/documentation/Kit/Box", ""),
        ("/documentation/Kit/Box/%(_:_:)", "/%(_:_:)"),
        ("Kit/Box", ""),
        ("Box.open", "/open(_:)"),
        ("/documentation/kit/box#all-lids", "#All-Lids"),
        ("Box#Zips", "#Zips"),
    ] {
        assert_eq!(home.json(&["get", address])["uri"], format!("{URI}{path}"), "{address}");
    }
}

#[test]
fn section_and_find_give_just_those_parts() {
    let home = home();
    assert_eq!(home.json(&["get", URI, "--section", "all lids"])["contents"], "## All Lids\n\nLids come last.");
    assert_eq!(home.json(&["get", URI, "--find", "CLOSE"])["contents"], "## Overview\n\nClose it.");
    assert!(home.json(&["get", URI, "--find", "hinge"])["note"].as_str().unwrap().contains("does not contain"));
    home.run(&["get", URI, "--section", "Hinges"]).fails(7, "Overview; Zips; All Lids");
}

#[test]
fn a_bounded_reply_starts_with_how_to_continue() {
    let out = home().run(&["get", "Box.%", "--max-chars", "4"]).out;
    assert!(
        out.contains("`apple-docs get '/documentation/Kit/Box/%(_:_:)' --offset 4`") && out.ends_with("\nRema\n"),
        "{out}"
    );
    home().run(&["get", URI, "--offset", "9999"]).fails(1, "past the end");
}

#[test]
fn an_ambiguous_name_lists_its_candidates_and_a_miss_lists_near_pages() {
    let home = home();
    home.run(&["get", "Twin"]).fails(1, "/documentation/Kit/Twin , /documentation/Kat/Twin");
    home.run(&["get", "Box.opne"]).fails(7, "/documentation/Kit/Box/open(_:)");
    home.run(&["get", "/documentation/Kit/Box/open"]).fails(7, "/documentation/Kit/Box/open(_:)");
}
