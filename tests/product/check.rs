//! `check` and `members`.

use serde_json::{Value, json};

use crate::home::{Home, sample_rows, symbol};

fn home() -> Home {
    let since = |mut row: Value, version: f64| {
        row["platforms"] = json!([{"platform": "iOS", "introduced": version}]);
        row
    };
    let rows = [
        since(symbol("Kit/Box", "Class", "A box."), 13.0),
        since(symbol("Kit/Box/fill(_:)-1", "Instance Method", "Fills."), 13.0),
        since(symbol("Kit/Box/fill(_:)-2", "Instance Method", "Fills anew."), 17.0),
        symbol("Kit/Box/lid", "Instance Property", "A lid."),
        symbol(
            "Kit/Box/seal(with:tight:)",
            "Instance Method",
            "Seals.\n\n```\nfunc seal(with tape: Tape, tight: Bool = true)\n```",
        ),
        symbol("Kit/Loose", "Structure", "No platforms."),
    ];
    Home::with_rows(&sample_rows().into_iter().chain(rows).collect::<Vec<_>>())
}

#[test]
fn each_row_of_the_verdict_table() {
    let home = home();
    let mut server = home.serve();
    for (name, target, verdict, advice) in [
        ("NavigationStack", "iOS 16", "available", ""),
        ("NavigationStack", "iOS", "available", ""),
        ("NavigationStack", "iPadOS 15", "unavailable", "`if #available(iOS 16, *)`"),
        ("NavigationStack", "macOS 12, iOS 15", "unavailable", "needs macOS 13, needs iOS 16"),
        ("NavigationStack.padding", "iOS 15", "unavailable", "needs iOS 16"),
        ("NSWindow", "iOS 18", "unavailable", "is not on iOS"),
        ("NavigationView", "iOS 15", "deprecated", "But NavigationStack needs iOS 16"),
        ("NavigationView", "", "deprecated", "NavigationStack"),
        ("UIButton.isEnabled", "iOS 15", "available", "Found on UIControl"),
        ("Text.padding", "iOS 15", "available", "Found on View"),
        ("URLSession.shared.data(from: url)", "", "available", ""),
        ("@State", "", "available", ""),
        ("Box.lid", "iOS 12", "unavailable", "needs iOS 13"),
        ("Box.seal(with:)", "", "available", ""),
        ("Box.seal(tight:)", "", "not_found", ""),
        ("Box.fill", "iOS 15", "ambiguous", ""),
        ("Box.fill", "iOS 17", "available", ""),
        ("Loose", "iOS 15", "unknown", ""),
        ("Loose", "", "available", ""),
        ("URLSession.fetchJSON", "", "not_found", "Not in this documentation"),
        ("URLSession.padding", "", "not_found", ""),
        ("URLSession.Shared", "", "not_found", ""),
        ("MyModel.padding", "", "not_found", ""),
        ("NavigationStak", "", "not_found", ""),
    ] {
        let result =
            &server.call("check_availability", json!({"names": [name], "target": target}))["data"]["results"][0];
        assert_eq!(result["verdict"], verdict, "{name} on {target}: {result}");
        assert!(result["advice"].as_str().unwrap_or("").contains(advice), "{name} on {target}: {result}");
    }
}

#[test]
fn overloads_that_differ_are_shown_apart_and_a_miss_suggests() {
    let results = &home().json(&["check", "Box.fill", "URLSession.dat", "--target", "iOS 15"])["results"];
    let verdicts: Vec<&Value> =
        results[0]["candidates"].as_array().unwrap().iter().map(|one| &one["verdict"]).collect();
    assert!(
        verdicts.len() == 2 && verdicts.contains(&&json!("available")) && verdicts.contains(&&json!("unavailable"))
    );
    assert_eq!(
        (results[1].get("uri"), &results[1]["suggestions"][0]),
        (None, &json!("URLSession.data(from:delegate:)"))
    );
}

#[test]
fn the_command_reads_stdin_and_exits_8_on_a_failure() {
    let home = home();
    home.run_with_input(&["check"], "\u{feff}View\r\n\r\n  NavigationView \r\n".as_bytes())
        .prints(0, "`NavigationView`: deprecated");
    home.run_with_input(&["check", "View", "-"], b"Nope").prints(8, "`Nope`: not found");
    home.run(&["check", "NSWindow", "--target", "ios16"]).prints(8, "unavailable");
    home.run(&["check", "View", "--target", "16"]).fails(1, "no platform");
    home.run_with_input(&["check"], "View\n".repeat(201).as_bytes()).fails(1, "limit of 200");
}

#[test]
fn members_are_filtered_inherited_and_paged() {
    let home = home();
    let titles = |arguments: &[&str]| -> Vec<String> {
        let found = home.json(&[&["members"], arguments].concat());
        found["members"].as_array().unwrap().iter().map(|member| member["title"].as_str().unwrap().into()).collect()
    };
    assert_eq!(titles(&["UIButton", "--inherited", "--filter", "is"]), ["isEnabled", "isHidden"]);
    assert!(
        home.json(&["members", "UIButton", "--filter", "hidden"])["note"].as_str().unwrap().contains("1 inherited")
    );
    assert_eq!(titles(&["Box"]), ["lid", "fill(_:)", "fill(_:)", "seal(with:tight:)"]);
    assert_eq!(
        titles(&["Box", "--target", "iOS 15", "--offset", "1", "--limit", "2"]),
        ["fill(_:)", "seal(with:tight:)"]
    );
    assert_eq!(titles(&["Foundation"]), ["JSONDecoder", "URLSession", "URL", "Loading JSON from a server"]);
    home.run(&["members", "Nope"]).fails(7, "no page");
}
