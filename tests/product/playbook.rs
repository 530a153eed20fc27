//! The user's playbook and the built-in one.

use serde_json::json;

use crate::home::Home;

fn home() -> Home {
    let home = Home::empty();
    let folder = home.path("skill");
    home.with("APPLE_DOCS_SWIFT_SKILL", folder)
}

#[test]
fn front_matter_is_read_as_people_save_it() {
    let home = home();
    for (file, name, description) in [
        ("---\nname: mine\ndescription: Use it well\n---\n\nRules.", "mine", "Use it well"),
        (
            "\u{feff}---\r\nname: \"mine\"\r\ndescription: >\r\n  Use it\r\n  well\r\n---\r\nRules.",
            "mine",
            "Use it well",
        ),
        ("---\nname: mine\ndescription: Use when: always\n---\nRules.", "mine", "Use when: always"),
        ("---\nname:\u{a0}mine\ndescription: Use\u{a0}it\n---\nRules.", "mine", "Use it"),
        ("Rules.", "swift", ""),
    ] {
        home.write("skill/SKILL.md", file);
        let book = home.json(&["playbook"]);
        assert_eq!([&book["name"], &book["description"], &book["text"]], [name, description, "Rules."], "{file}");
    }
}

#[test]
fn a_topic_is_matched_loosely_and_never_leaves_the_references() {
    let home = home();
    home.write("skill/SKILL.md", "Rules.");
    home.write("skill/references/Data-Flow.md", "Flows.");
    home.write("secret.md", "Secret.");
    std::os::unix::fs::symlink(home.path("secret.md"), home.path("skill/references/link.md")).unwrap();
    for topic in ["data-flow", "DATA-FLOW.md", "data flow"] {
        assert_eq!(home.json(&["playbook", topic])["text"], "Flows.");
    }
    for topic in ["../SKILL", "../../secret", home.path("secret.md").to_str().unwrap(), "link"] {
        home.run(&["playbook", topic]).fails(7, "Its topics: Data-Flow.");
    }
}

#[test]
fn the_built_in_one_stands_in_only_when_no_folder_was_named() {
    home().run(&["playbook"]).fails(7, "skill/SKILL.md");
    let book = Home::empty().json(&["playbook", "concurrency"]);
    assert!(
        book["root"].as_str().unwrap().starts_with("built in")
            && book["root"].as_str().unwrap().contains("claude-skills")
    );
    assert_eq!(
        book["references"],
        json!(["accessibility", "concurrency", "networking", "persistence", "security", "swiftui", "testing"])
    );
}
