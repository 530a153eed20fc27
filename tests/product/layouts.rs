//! Pages in the forms that DocC's export gives them, through every command.

use serde_json::{Value, json};

use crate::{
    client::uris,
    home::{Home, symbol},
};

fn section(page: &Value, heading: &str, text: &str) -> Value {
    let (uri, title) = (page["uri"].as_str().unwrap(), page["title"].as_str().unwrap());
    json!({"uri": format!("{uri}#{}", heading.replace(':', "").replace(' ', "-")), "title": format!("{title}: {heading}"),
        "framework": page["framework"], "kind": "article", "type": "topic", "content": format!("{heading}\n\n{text}")})
}

fn rows() -> Vec<Value> {
    let text = "Box\nClass of Kit\nHolds a [`Lid`](/documentation/Kit/Lid) and\nsome things.\n\n```\nclass Box\n```\n\n## Overview\n\n\
                ![A drawing of a box.](images/com.example/box%402x.png)\n\nCall\n[`openWithKey:`](/documentation/Kit/Box/open(with:)) \
                first, then see\n<doc://com.example/documentation/Kit/packing-a-box>.";
    let page = symbol("Kit/Box", "Class", text);
    let mut pry = symbol(
        "Kit/Box/pry()",
        "Instance Method",
        "pry()\nInstance Method of Box\nForces it.\n\n## Discussion\n\nUse [`open(with:)`](/documentation/Kit/Box/open(with:))\ninstead.",
    );
    pry["platforms"] = json!([{"platform": "iOS", "introduced": 9.0, "deprecated": true}]);
    let article = |uri: &str, title: &str, framework: &str, text: &str| json!({"uri": uri, "title": title, "framework": framework, "kind": "article", "content": format!("{title}\n{text}")});
    let guideline = article(
        "/design/Human-Interface-Guidelines/crates",
        "Crates",
        "Human Interface Guidelines",
        "A crate is roomy.",
    );
    let tutorial = article("/tutorials/Kit/folding-cartons", "Folding cartons", "Kit", "Make one from a flat sheet.");
    vec![
        section(&page, "Opening a box", "[`open(with:)`](/documentation/Kit/Box/open(with:))\n\nUnlatches the hasp."),
        section(
            &page,
            "Relationships",
            "### Conforms To\n\n`Swift.Hashable`\n\n### Inherits From\n\n[`Thing`](/documentation/Kit/Thing)",
        ),
        section(&page, "Storing boxes", "Keep them somewhere dry."),
        page,
        pry,
        symbol("Kit/Box/open(with:)", "Instance Method", "open(with:)\nInstance Method of Box\nUnlatches the hasp."),
        symbol("Kit/Lid", "Class", "Lid\nClass of Kit"),
        symbol("Kit/Thing", "Class", "Thing\nClass of Kit"),
        symbol("Kit/Thing/weight", "Instance Property", "weight\nInstance Property of Thing"),
        symbol("Kit/Thing/init(mass:)", "Initializer", "init(mass:)\nInitializer of Thing"),
        article("/documentation/Kit/packing-a-box", "Packing a box", "Kit", "Fill the corners."),
        section(&guideline, "Best practices", "**Label every side.** People stack them."),
        section(&guideline, "Resources", ""),
        section(&guideline, "Related", "[Barrels](/design/Human-Interface-Guidelines/barrels)"),
        section(&guideline, "Change log", "Date| Changes\n---|---\nMay| Added barrels."),
        guideline,
        section(
            &tutorial,
            "Section 1: Creasing",
            "Score the lines.\n\n### Step 1\n\nBend each flap.\n\n```\nflap.bend()\n```",
        ),
        tutorial,
    ]
}

/// The same rows in Xcode 26's schema.
fn older_home() -> Home {
    let home = Home::with_rows(&rows());
    home.change_asset(
        "INSERT INTO attributes SELECT asset_id, 0, 0, d ->> 'type', d ->> 'framework', d ->> 'title', d ->> 'content'
         FROM (SELECT asset_id, CAST(document AS TEXT) AS d FROM documents);
         UPDATE documents SET document = json_remove(CAST(document AS TEXT), '$.title', '$.framework', '$.content', '$.type')",
    );
    home
}

fn homes() -> [Home; 2] {
    [Home::with_rows(&rows()), older_home()]
}

#[test]
fn a_page_reads_as_clean_markdown_and_its_links_open() {
    let whole = "# Box\n/documentation/Kit/Box\n\nHolds a `Lid` and some things.\n\n```\nclass Box\n```\n\n## Overview\n\n\
                 Call `open(with:)` first, then see [Packing a box](/documentation/Kit/packing-a-box).\n\n\
                 ## Storing boxes\n\nKeep them somewhere dry.\n\n## Topics\n\n### Opening a box\n\n- `open(with:)`: Unlatches the hasp.\n\n\
                 ## Relationships\n\n### Conforms To\n\n- `Swift.Hashable`\n\n### Inherits From\n\n- `Thing`\n";
    for home in homes() {
        assert_eq!(home.run(&["get", "/documentation/Kit/Box"]).out, whole);
        assert_eq!(home.run(&["get", "Box"]).out, whole);
        home.run(&["get", "/documentation/Kit/packing-a-box"]).prints(0, "Fill the corners.");
        home.run(&["get", "Box", "--find", "call open(with:) first, then see packing a box"])
            .prints(0, "## Overview\n\nCall");
        assert_eq!(
            home.json(&["get", "Box", "--section", "Topics"])["contents"],
            "## Topics\n\n### Opening a box\n\n- `open(with:)`: Unlatches the hasp."
        );
    }
}

#[test]
fn lists_of_links_are_no_hits_and_no_evidence() {
    for home in homes() {
        let with_the_words = |query: &str| {
            let mut found = home.json(&["search", query, "--explain"]);
            found["documents"].as_array_mut().unwrap().retain(|hit| hit["signals"].get("Coverage").is_some());
            uris(&found)
        };
        assert_eq!(with_the_words("unlatch a hasp"), ["/documentation/Kit/Box/open(with:)"]);
        assert_eq!(with_the_words("the barrels"), [""; 0]);
        home.run(&["get", "Crates", "--section", "Topics"]).prints(0, "### Related\n\n- [Barrels](/design/");
        assert_eq!(home.json(&["search", "Box"])["documents"][0]["snippet"], "Holds a `Lid` and some things.");
    }
}

#[test]
fn guidelines_and_tutorials_are_found() {
    for home in homes() {
        let hit = &home.json(&["search", "label the sides", "--framework", "HIG"])["documents"][0];
        assert_eq!((&hit["title"], &hit["snippet"]), (&json!("Crates"), &json!("A crate is roomy. Label every side.")));
        assert_eq!(
            uris(&home.json(&["search", "bending flaps", "--kind", "tutorial"])),
            ["/tutorials/Kit/folding-cartons"]
        );
        let page = home.json(&["get", "https://developer.apple.com/tutorials/kit/folding-cartons"]);
        assert_eq!(
            (&page["sections"], &page["declaration"]),
            (&json!(["Section 1: Creasing", "Step 1"]), &Value::Null)
        );
    }
}

#[test]
fn a_member_is_unknown_only_where_it_may_be_inherited() {
    for home in homes() {
        for (name, verdict) in [
            ("Box.weight", "available"),
            ("Lid.weight", "unknown"),
            ("Lid(mass: 3)", "unknown"),
            ("Lid(volume: 3)", "not_found"),
            ("Lid.wieght", "not_found"),
        ] {
            assert_eq!(home.json(&["check", name])["results"][0]["verdict"], verdict, "{name}");
        }
        home.run(&["check", "Lid.weight"]).prints(0, "Nearest real names: Thing.weight");
        home.run(&["members", "Lid", "--inherited"]).prints(0, "does not list all its supertypes");
        home.run(&["check", "Box.pry"]).prints(0, "deprecated. Use `open(with:)` instead.");
    }
}

#[test]
fn text_that_cannot_be_read_is_an_error_and_never_an_empty_page() {
    for damage in ["DROP TABLE attributes", "UPDATE attributes SET content = x'ff'", "DELETE FROM attributes"] {
        let home = older_home();
        home.change_asset(damage);
        for command in [&["get", "/documentation/Kit/Box"][..], &["search", "Box"]] {
            home.run(command).fails(6, "cannot read the documentation");
        }
    }
}
