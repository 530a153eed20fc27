//! Finding the asset, and reading every form that its rows may take.

use std::fs;

use serde_json::json;

use crate::{
    client::uris,
    home::{Home, eventually, sample_rows, symbol},
};

#[test]
fn a_missing_purged_or_foreign_asset_exits_6_with_its_cause() {
    let home = Home::empty();
    home.run(&["search", "View"]).fails(6, "not installed");
    home.run(&["status"]).prints(6, "Developer Documentation");
    home.write("asset/docs.xml.purged", "");
    home.run(&["get", "/documentation/SwiftUI/View"]).fails(6, "purged");
    home.write(
        "asset/documentation-db/index.sql",
        "This is not a database, though it is long enough to be taken for one.",
    );
    home.run(&["index"]).fails(6, "not a database");
    home.write("asset/documentation-db/index.sql", "");
    home.run(&["frameworks"]).fails(6, "no such table");
}

#[test]
fn with_no_info_plist_the_newest_readable_asset_wins() {
    let home = Home::with_rows(&[symbol("Kit/Old", "Class", "Old.")]);
    home.write_asset("b", &[symbol("Kit/New", "Class", "New.")]);
    fs::File::open(home.database("a")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    home.write("asset/c.asset/AssetData/documentation-db/index.sql", "half a download");
    home.run(&["get", "New"]).prints(0, "New.");
}

#[test]
fn the_selected_xcodes_asset_wins_and_else_the_highest_release() {
    let home = Home::empty();
    let plist = |body: String| {
        format!(r#"<?xml version="1.0" encoding="UTF-8"?><plist version="1.0"><dict>{body}</dict></plist>"#)
    };
    for (asset, xcode, release) in [("c", "27.0", "1000"), ("a", "26.4", "900"), ("b", "26.5", "950")] {
        home.write_asset(asset, &[symbol("Kit/Box", "Class", &format!("For {xcode}."))]);
        let properties = format!(
            "<key>XcodeVersion</key><string>{xcode}</string><key>DocumentationRelease</key><string>{release}</string>"
        );
        home.write(
            &format!("asset/{asset}.asset/Info.plist"),
            plist(format!("<key>MobileAssetProperties</key><dict>{properties}</dict>")),
        );
    }
    home.run(&["get", "Box"]).prints(0, "For 27.0.");
    home.write("Xcode.app/Contents/Developer/usr/bin/xcodebuild", "");
    for (selected, used) in [("26.4.1", "For 26.4."), ("28.0", "For 27.0.")] {
        home.write(
            "Xcode.app/Contents/version.plist",
            plist(format!("<key>CFBundleShortVersionString</key><string>{selected}</string>")),
        );
        home.run(&["get", "Box"]).prints(0, used);
    }
}

#[test]
fn nested_values_may_be_json_in_strings_and_text_may_be_chunks() {
    let home = Home::with_rows(&[
        json!({"uri": "/documentation/Kit/Box/open(with:)", "title": "open(with:)", "type": "symbol", "framework": "", "novel": 1,
            "symbol": r#"{"kind":"method","preciseIdentifier":"c:objc(cs)KTBox(im)unlockUsingKey:"}"#,
            "platforms": r#"[{"platform":"macOS","introduced":10.1,"deprecated":false},{"platform":"tvOS"}]"#}),
        json!({"uri": "/design/human-interface-guidelines/buttons", "title": "Buttons", "kind": "article",
            "framework": "Human Interface Guidelines", "content": "A button starts an action."}),
    ]);
    home.change_asset(
        "INSERT INTO attributes (asset_id, chunk_index, content) VALUES
        ('/documentation/Kit/Box/open(with:)', 1, 'Second.'), ('/documentation/Kit/Box/open(with:)', 0, 'First.')",
    );
    let page = home.json(&["get", "unlockUsingKey:"]);
    assert_eq!(page["contents"], "First.\n\nSecond.");
    assert_eq!(page["availability"], json!(["macOS 10.10+", "tvOS"]));
    assert_eq!((&page["kind"], &page["symbolKind"]), (&json!("symbol"), &json!("method")));
    // The owner has no page, and still qualifies its member.
    assert_eq!(home.json(&["get", "Box.open"])["uri"], page["uri"]);
    home.run(&["search", "starts action", "--framework", "human interface guidelines"])
        .prints(0, "/design/human-interface-guidelines/buttons");
}

#[test]
fn unreadable_rows_are_skipped_and_counted() {
    let home = Home::new();
    home.change_asset(r#"INSERT INTO documents VALUES ('a', '{"uri":'), ('b', x'7b22757269223a22ff227d'), ('c', '{"uri":"/c","title":5}'),
        ('d', NULL), ('e', 7), ('f', '[]'), ('g', '{"uri":"/g","content":"' || hex(zeroblob(5000000)) || '"}'),
        ('h', '{"uri":"/h","title":"' || hex(zeroblob(5000)) || '"}')"#);
    home.run(&["search", "View"]).prints(0, "/documentation/SwiftUI/View\n");
    let index = &home.json(&["status"])["index"];
    assert_eq!((&index["unreadableRows"], &index["documents"]), (&json!(8), &json!(sample_rows().len())));
}

#[test]
fn the_asset_is_never_written() {
    let home = Home::new();
    let before = fs::read(home.database("a")).unwrap();
    for command in [&["index", "--rebuild"][..], &["search", "list"], &["get", "View"], &["status"]] {
        assert_eq!(home.run(command).code, 0);
    }
    assert_eq!(fs::read(home.database("a")).unwrap(), before);
    assert_eq!(fs::read_dir(home.database("a").parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_server_follows_an_asset_that_is_replaced_changed_or_purged() {
    let rows =
        |order: [&str; 2]| order.map(|name| symbol(&format!("Kit/{name}"), "Class", &format!("All about {name}.")));
    let home = Home::with_rows(&rows(["Apple", "Pear"]));
    let mut server = home.serve();
    let mut first_hit = |query: &str| server.call("search_docs", json!({"query": query}));
    assert_eq!(first_hit("Pear")["data"]["documents"][0]["snippet"], "All about Pear.");
    home.write_asset("a", &rows(["Pear", "Apple"]));
    assert_eq!(first_hit("Pear")["data"]["documents"][0]["snippet"], "All about Pear.");
    home.change_asset("UPDATE documents SET document = replace(document, 'All about', 'News of')");
    assert_eq!(first_hit("Pear")["data"]["documents"][0]["snippet"], "News of Pear.");
    home.write_asset("b", &rows(["Plum", "Fig"]));
    eventually("the newer asset is used", || {
        uris(&first_hit("Plum")["data"]).contains(&"/documentation/Kit/Plum".into())
    });
    fs::remove_dir_all(home.path("asset")).unwrap();
    assert_eq!(first_hit("Plum")["error"]["code"], "asset_missing");
    home.write_asset("a", &rows(["Apple", "Pear"]));
    assert_eq!(first_hit("Apple")["data"]["documents"][0]["snippet"], "All about Apple.");
}

#[test]
fn xcodes_guides_are_pages_and_follow_xcode() {
    let home = Home::new();
    home.write("guides/SwiftUI-Liquid Glass.md", "\u{feff}# Adopting Liquid Glass\r\n\r\nBlend translucent materials.\r\n\r\n## Morphing\r\n\r\nShapes melt.\r\n");
    let hit = &home.json(&["search", "translucent materials", "--kind", "guide"])["documents"][0];
    assert_eq!((&hit["title"], &hit["kind"]), (&json!("Adopting Liquid Glass"), &json!("guide")));
    assert_eq!(
        home.json(&["get", hit["uri"].as_str().unwrap(), "--section", "morphing"])["contents"],
        "## Morphing\n\nShapes melt."
    );
    home.write("guides/Models.md", "#\u{a0}Local models\n\nPrompt the on-device oracle.");
    home.write("guides/Empty.md", "\n");
    home.run(&["search", "oracle"]).prints(0, "Local models (Xcode Guides)\n/guides/Models");
    home.run(&["get", "/guides/Empty"]).fails(7, "no page");
}
