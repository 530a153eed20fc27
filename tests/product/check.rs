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
        symbol(
            "Kit/Box/paint(_:with:)",
            "Instance Method",
            "```\nfunc paint(_ coats: Coat..., with finish: Finish)\n```",
        ),
        since(symbol("Kit/Finish", "Enumeration", "A finish."), 13.0),
        since(symbol("Kit/Finish/matte", "Case", "Dull."), 13.0),
        since(symbol("Kit/Finish/glossy", "Case", "Shiny."), 17.0),
        since(symbol("SwiftUI/Environment", "Structure", "```\n@propertyWrapper struct Environment\n```"), 13.0),
        since(symbol("SwiftUI/EnvironmentValues/crate", "Instance Property", "The crate."), 17.0),
        since(symbol("SwiftUI/View/slant(_:)", "Instance Method", &"Slants any view. ".repeat(50)), 16.0),
        since(symbol("SwiftUI/Text/slant()", "Instance Method", "Slants text."), 13.0),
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
        ("box.paint(with: .matte)", "iOS 15", "available", ""),
        ("box.paint(with: .glossy)", "iOS 15", "unavailable", "Its argument `.glossy` needs iOS 17. Guard it"),
        ("box.paint(with: .velvet)", "iOS 15", "available", "Its argument `.velvet` was not found"),
        (r"@Environment(\.crate)", "iOS 15", "unavailable", r"Its argument `\.crate` needs iOS 17"),
        (".slant()", "iOS 15", "unavailable", "Text.slant() is available"),
        ("import SwiftUI", "", "available", ""),
        ("Crate.lid", "", "not_found", "The type Crate is not in it"),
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
    assert_eq!(titles(&["Box"]), ["lid", "fill(_:)", "fill(_:)", "paint(_:with:)", "seal(with:tight:)"]);
    assert_eq!(titles(&["Box", "--filter", "seal with"]), ["seal(with:tight:)"]);
    assert_eq!(titles(&["Box", "--filter", "seal, lid"]), ["lid", "seal(with:tight:)"]);
    assert_eq!(titles(&["Box", "--target", "iOS 15", "--offset", "1", "--limit", "2"]), ["fill(_:)", "paint(_:with:)"]);
    assert_eq!(titles(&["Foundation"]), ["JSONDecoder", "URLSession", "URL", "Loading JSON from a server"]);
    home.run(&["members", "Nope"]).fails(7, "no page");
    home.run(&["members", "Box.lid"]).fails(7, "list the members of Box");
}

#[test]
fn a_list_of_members_states_their_usual_platforms_once() {
    let member = |name: &str, version: f64| {
        let mut row = symbol(&format!("Kit/Tray/{name}"), "Instance Property", "A part.");
        row["platforms"] =
            json!([{"platform": "Swift"}, {"platform": "Swift"}, {"platform": "iOS", "introduced": version}]);
        row
    };
    let rows = [
        symbol("Kit/Tray", "Class", "A tray."),
        member("a", 13.0),
        member("b", 13.0),
        member("c", 13.0),
        member("d", 17.0),
    ];
    let ran = Home::with_rows(&rows).run(&["members", "Tray"]);
    ran.prints(0, "> Each is on Swift, iOS 13+, unless it says otherwise.");
    ran.prints(0, "/Tray/c\n- d\n  /documentation/Kit/Tray/d\n  Swift, iOS 17+\n");
}

#[test]
fn a_long_list_keeps_its_order_and_every_verdict_of_an_overload() {
    let names: Vec<String> = (0..60).map(|n| if n % 2 == 0 { "Box.fill".into() } else { format!("Nope{n}") }).collect();
    let reply = home().serve().call("check_availability", json!({"names": names, "target": "iOS 15"}));
    let results = reply["data"]["results"].as_array().unwrap();
    assert_eq!(results.iter().map(|result| result["name"].as_str().unwrap()).collect::<Vec<_>>(), names);
    assert_ne!(results[58]["candidates"][0]["verdict"], results[58]["candidates"][1]["verdict"]);
}
