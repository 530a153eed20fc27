//! Tests against a whole corpus of real pages. `APPLE_DOCS_TEST_ASSET` names its asset root.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::LazyLock,
};

use apple_docs::{sources::vocabulary::Vocabulary, sources::xcode_asset::locate};
use serde_json::{Value, json};

use crate::{
    client::{Client, uris},
    home::{Home, needs},
};

fn asset() -> locate::Candidate {
    locate::candidates(&needs("APPLE_DOCS_TEST_ASSET"), Path::new("/no/xcode")).unwrap().remove(0)
}

fn connect() -> rusqlite::Connection {
    rusqlite::Connection::open_with_flags(asset().database.path, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap()
}

/// The layout that lists no supertypes, and has no page for a member without an abstract.
fn is_sparse() -> bool {
    std::fs::read_to_string(asset().database.path.ancestors().nth(3).unwrap().join("Info.plist"))
        .unwrap()
        .contains("sparse")
}

/// Every row without its text, read straight from the database.
static ROWS: LazyLock<HashMap<String, Value>> = LazyLock::new(|| {
    let connection = connect();
    let sql = "SELECT d.asset_id, json_array(a.title, json_extract(CAST(document AS TEXT), '$.kind'), json_extract(CAST(document AS TEXT), '$.roleHeading'))
    FROM attributes a JOIN documents d USING (asset_id)";
    let mut statement = connection.prepare(sql).unwrap();
    statement
        .query_map([], |row| Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?).unwrap())))
        .unwrap()
        .map(Result::unwrap)
        .collect()
});

fn platforms(uri: &str) -> Vec<Value> {
    thread_local!(static CONNECTION: rusqlite::Connection = connect());
    let sql = "SELECT json_extract(CAST(document AS TEXT), '$.platforms') FROM documents WHERE asset_id = ?";
    let json = CONNECTION.with(|connection| connection.query_row(sql, [uri], |row| row.get::<_, String>(0)));
    let all: Vec<Value> = json.map_or_else(|_| Vec::new(), |json| serde_json::from_str(&json).unwrap());
    all.into_iter()
        .filter(|one| {
            one["platform"]
                .as_str()
                .is_some_and(|name| name.ends_with("OS") || ["macCatalyst", "DriverKit"].contains(&name))
        })
        .collect()
}

fn serve() -> (Home, Client) {
    let home = Home::empty().with("APPLE_DOCS_ASSET_ROOT", needs("APPLE_DOCS_TEST_ASSET"));
    // The tests share one index.
    let home = home.with("APPLE_DOCS_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpus-cache"));
    let server = home.serve();
    (home, server)
}

/// The same rows at every run.
fn sample(count: usize, fits: impl Fn(&str, &Value) -> bool) -> Vec<&'static str> {
    let mut uris: Vec<&str> = ROWS.iter().filter(|(uri, row)| fits(uri, row)).map(|(uri, _)| uri.as_str()).collect();
    uris.sort_by_cached_key(|uri| xxhash_rust::xxh3::xxh3_64(uri.as_bytes()));
    assert!(uris.len() >= count);
    uris[..count].to_vec()
}

fn parent(uri: &str) -> &str {
    uri.rsplit_once('/').unwrap().0
}

fn is_type(row: &Value) -> bool {
    ["Class", "Structure", "Protocol", "Enumeration"].iter().any(|role| row[2] == *role)
}

/// `Module.Type.member(label:)`, for a top-level symbol or a member of a type.
fn full_name(uri: &str) -> Option<String> {
    let (module, title) = (uri.split('/').nth(2)?, ROWS[uri][0].as_str()?);
    let is_identifier = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.(:)".contains(c))
    };
    let owner = match uri.matches('/').count() {
        3 => "",
        _ => ROWS.get(parent(uri)).filter(|row| is_type(row))?[0].as_str()?,
    };
    let name = if owner.is_empty() || title.starts_with(&format!("{owner}.")) {
        title.into()
    } else {
        format!("{owner}.{title}")
    };
    (ROWS[uri][1] == "symbol" && [title, &name, module].into_iter().all(is_identifier) && !name.contains("::"))
        .then(|| format!("{module}.{name}"))
}

fn expected_verdict(uri: &str, target: &[(&str, (u64, u64))]) -> &'static str {
    let listed = Some(platforms(uri)).filter(|own| !own.is_empty()).unwrap_or_else(|| platforms(parent(uri)));
    if target.is_empty() {
        return if !listed.is_empty() && listed.iter().all(|one| one["deprecated"] == true) {
            "deprecated"
        } else {
            "available"
        };
    }
    let find = |name: &str| listed.iter().find(|one| one["platform"] == name);
    let mut verdict = "available";
    for &(os, version) in target {
        let Some(platform) = find(os).or_else(|| find("iOS").filter(|_| os == "iPadOS")) else {
            return if listed.is_empty() { "unknown" } else { "unavailable" };
        };
        let text = format!("{:.2}", platform["introduced"].as_f64().unwrap_or(0.0));
        let (major, minor) = text.split_once('.').unwrap();
        let minor = if os == "macOS" && text == "10.10" { minor } else { minor.strip_suffix('0').unwrap_or(minor) };
        if (major.parse().unwrap(), minor.parse().unwrap()) > version {
            return "unavailable";
        }
        verdict = if platform["deprecated"] == true { "deprecated" } else { verdict };
    }
    verdict
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn verdicts_for_2000_symbols_agree_with_the_rows() {
    let (_home, mut server) = serve();
    let mut bearers = HashMap::<String, Vec<&str>>::new();
    ROWS.keys().for_each(|uri| full_name(uri).into_iter().for_each(|name| bearers.entry(name).or_default().push(uri)));
    let names: Vec<String> =
        sample(2200, |uri, _| full_name(uri).is_some()).into_iter().filter_map(full_name).collect();
    let targets: [&[(&str, (u64, u64))]; 5] = [
        &[],
        &[("iOS", (15, 0))],
        &[("macOS", (10, 9))],
        &[("iPadOS", (17, 2)), ("macOS", (10, 15))],
        &[("watchOS", (10, 0))],
    ];
    let mut wrong = Vec::new();
    for (target, names) in targets.iter().flat_map(|target| names.chunks(200).map(move |names| (target, names))) {
        let text =
            target.iter().map(|(os, (major, minor))| format!("{os} {major}.{minor}")).collect::<Vec<_>>().join(", ");
        let reply = server.call("check_availability", json!({"names": names, "target": text}));
        for (at, name) in names.iter().enumerate() {
            let verdicts: HashSet<&str> = bearers[name].iter().map(|uri| expected_verdict(uri, target)).collect();
            let (expected, result) = (
                if verdicts.len() > 1 { "ambiguous" } else { verdicts.iter().next().unwrap() },
                &reply["data"]["results"][at],
            );
            wrong.extend(
                (result["verdict"] != expected).then(|| {
                    format!("{name} on `{text}` is {expected}, not {} at {}", result["verdict"], result["uri"])
                }),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn none_of_600_invented_members_is_said_to_exist() {
    let (_home, mut server) = serve();
    let real: HashSet<&str> =
        ROWS.values().filter_map(|row| row[0].as_str()?.split('(').next()?.rsplit('.').next()).collect();
    let members = sample(900, |uri, row| {
        row[2] == "Instance Property" && uri.matches('/').count() == 4 && full_name(uri).is_some()
    });
    let invent = |(n, uri): (usize, &str)| {
        let (owner, title) = (ROWS[parent(uri)][0].as_str()?, ROWS[uri][0].as_str()?);
        let member = [
            format!("{title}s"),
            format!("get{title}"),
            title[..title.len() - 1].to_owned(),
            title.to_uppercase(),
            format!("{title}_"),
        ][n % 5]
            .clone();
        (!member.is_empty() && !real.contains(member.as_str())).then(|| format!("{owner}.{member}"))
    };
    let names: Vec<String> = members.into_iter().enumerate().filter_map(invent).take(600).collect();
    assert_eq!(names.len(), 600);
    for names in names.chunks(200) {
        for result in server.call("check_availability", json!({"names": names}))["data"]["results"].as_array().unwrap()
        {
            assert_eq!(result["verdict"], "not_found", "{result}");
        }
    }
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn every_uri_opens_as_spelled_and_in_lower_case() {
    let (_home, mut server) = serve();
    let has_page = |uri: &str| uri.split_once('#').is_none_or(|(page, _)| ROWS.contains_key(page));
    let is_odd = |uri: &str, _: &Value| uri.contains(['?', '%', '\\', '#', '&', ' ']);
    for uri in [sample(500, |uri, _| has_page(uri)), sample(500, |uri, row| is_odd(uri, row) && has_page(uri))].concat()
    {
        for address in [uri.to_owned(), uri.to_lowercase()] {
            let opened = server.call("get_document", json!({"uri": address, "max_chars": 1}));
            assert_eq!(opened["data"]["uri"], uri, "{opened}");
        }
    }
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn the_largest_replies_keep_their_bounds() {
    let (_home, mut server) = serve();
    let mut size = |tool: &str, arguments: Value| {
        let result = &server.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"];
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].to_string().len().max(result["content"][0]["text"].as_str().unwrap().len())
    };
    assert!(size("list_members", json!({"type": "View", "limit": 1000, "inherited": true})) <= 24_000);
    let longest = sample(100, |_, row| row[0].as_str().unwrap().len() > 120);
    for uri in [longest, sample(300, |_, _| true)].concat() {
        assert!(size("search_docs", json!({"query": ROWS[uri][0], "mode": "offline"})) < 8000, "{uri}");
    }
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn the_commonest_names_mean_what_people_mean() {
    let (_home, mut server) = serve();
    for (query, path) in [
        ("View", "SwiftUI/View"),
        ("Task", "Swift/Task"),
        ("Data", "Foundation/Data"),
        ("#Preview", "SwiftUI/Preview("),
    ] {
        assert!(
            uris(&server.call("search_docs", json!({"query": query}))["data"])[0]
                .starts_with(&format!("/documentation/{path}")),
            "{query}"
        );
    }
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn every_vocabulary_entry_has_a_page() {
    let covered: HashSet<String> =
        ROWS.keys().flat_map(|uri| Vocabulary::paths_covering(uri)).map(String::from).collect();
    let missing: Vec<&str> = Vocabulary::built_in().paths().filter(|path| !covered.contains(*path)).collect();
    let may_be_dropped = |path: &&str| is_sparse() && path.matches('/').count() > 1;
    assert!(missing.iter().all(may_be_dropped), "{missing:?}");
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn every_name_in_the_built_in_playbook_exists_and_is_current() {
    let (_home, mut server) = serve();
    let topics = server.call("swift_playbook", json!({}))["data"]["references"].take();
    for topic in topics.as_array().unwrap().iter().chain([&Value::Null]) {
        let book = server.call("swift_playbook", json!({"topic": topic}));
        let names: Vec<&str> = book["data"]["text"].as_str().unwrap().split('`').skip(1).step_by(2).collect();
        for result in server.call("check_availability", json!({"names": names}))["data"]["results"].as_array().unwrap()
        {
            let mut findings = result["candidates"].as_array().into_iter().flatten().chain([result]);
            assert!(
                findings.any(|finding| finding["verdict"] == "available"
                    || is_sparse() && (finding["verdict"] == "unknown" || finding["verdict"] == "not_found")),
                "{topic}: {result}"
            );
        }
    }
}

fn has_markup(text: &str) -> bool {
    ["](", "doc://", "images/com.", "**", "```", "## "].iter().any(|mark| text.contains(mark))
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn no_snippet_has_markup_or_a_role_line() {
    let (_home, mut server) = serve();
    let questions = include_str!("../../tools/judged/questions-held-out.jsonl").lines();
    let questions = questions.map(|line| serde_json::from_str::<Value>(line).unwrap()["query"].take());
    for query in sample(300, |uri, _| !uri.contains('#')).into_iter().map(|uri| ROWS[uri][0].clone()).chain(questions) {
        let reply = server.call("search_docs", json!({"query": query, "mode": "offline"}));
        for hit in reply["data"]["documents"].as_array().unwrap() {
            let (snippet, row) = (hit["snippet"].as_str().unwrap(), &ROWS[hit["uri"].as_str().unwrap()]);
            let role_line = format!("{} of {}", row[2].as_str().unwrap_or("?"), hit["framework"].as_str().unwrap());
            let prose: String = snippet.split('`').step_by(2).collect();
            assert!(
                !has_markup(&prose) && !snippet.contains(&role_line) && !snippet.contains("Instance Method of"),
                "{hit}"
            );
            assert!(
                hit["uri"].as_str().unwrap().split_once('#').is_none_or(|(page, _)| !ROWS.contains_key(page)),
                "{hit}"
            );
        }
    }
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn pages_read_as_clean_markdown() {
    let (_home, mut server) = serve();
    let guidelines = sample(100, |uri, _| uri.starts_with("/design/") && !uri.contains('#'));
    for uri in [sample(1500, |uri, _| !uri.contains('#')), guidelines].concat() {
        let page = server.call("get_document", json!({"uri": uri, "max_chars": 0}))["data"].take();
        let text = page["contents"].as_str().unwrap();
        assert!(!["doc://", "](images/", "`](/", "!["].iter().any(|mark| text.contains(mark)), "{uri}");
        assert!(text.lines().next().is_none_or(|line| line.trim_start_matches("# ") != page["title"]), "{uri}");
    }
    let topics = server.call("get_document", json!({"uri": "UIButton", "section": "Topics"}));
    assert!(topics["data"]["contents"].as_str().unwrap().contains("\n- `init(frame:)`: "), "{topics}");
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn a_members_search_has_none_of_its_copies() {
    let (_home, mut server) = serve();
    let owners =
        ["SwiftUI/View/", "Swift/Sequence/", "Swift/Collection/", "Combine/Publisher/", "Swift/AsyncSequence/"];
    let is_inherited =
        |uri: &str, row: &Value| row[2] == "Instance Method" && owners.iter().any(|owner| uri.contains(owner));
    for uri in sample(400, is_inherited) {
        let name = ROWS[uri][0].as_str().unwrap().split('(').next().unwrap();
        let reply = server.call("search_docs", json!({"query": format!(".{name}"), "mode": "offline"}));
        let own = server.call("search_docs", json!({"query": uri, "mode": "offline"}))["data"]["documents"][0].take();
        let is_same =
            |hit: &&Value| hit["title"] == own["title"] && hit["snippet"] == own["snippet"] && hit["snippet"] != "";
        assert!(reply["data"]["documents"].as_array().unwrap().iter().filter(is_same).count() <= 1, "{uri}");
    }
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn an_inherited_member_is_found_or_unknown_and_the_report_says_which() {
    let (home, mut server) = serve();
    let names = ["UIButton.isEnabled", "Text.padding", "UILabel.layer.cornerRadius", "UILabel(frame: .zero)"];
    for result in server.call("check_availability", json!({"names": names}))["data"]["results"].as_array().unwrap() {
        assert!(result["verdict"] == "available" || is_sparse() && result["verdict"] == "unknown", "{result}");
    }
    let report = home.json(&["status", "--report"]);
    assert_eq!(report["warnings"].as_array().unwrap().len(), usize::from(is_sparse()), "{report}");
    assert!(report["selfTest"]["foundFirst"].as_u64().unwrap() >= 190, "{report}");
}

#[test]
#[ignore = "needs APPLE_DOCS_TEST_ASSET"]
fn each_form_of_question_finds_its_page_among_real_rivals() {
    let (_home, mut server) = serve();
    for (query, target, page) in [
        ("SwiftUI navigation", "none", "SwiftUI/NavigationStack"),
        ("SwiftUI gestures", "none", "SwiftUI/Gestures"),
        ("How do I hide a UIBarButtonItem", "none", "UIKit/UIBarButtonItem/isHidden"),
        ("How do I hide a UIBarButtonItem", "none", "UIKit/UIBarButtonItem"),
        ("make a UIImageView transparent", "none", "UIKit/UIView/alpha"),
        (
            "my cell calls presentViewController:animated:completion: twice",
            "none",
            "UIKit/UIViewController/present(_:animated:completion:)",
        ),
        ("share button", "iOS 15", "SwiftUI/ShareLink"),
        ("share button", "iOS 15", "UIKit/UIActivityViewController"),
    ] {
        let arguments = json!({"query": query, "target": target, "limit": 5, "mode": "offline"});
        let found = uris(&server.call("search_docs", arguments)["data"]);
        assert!(found.contains(&format!("/documentation/{page}")), "{query}: {found:?}");
    }
}
