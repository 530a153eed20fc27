use std::sync::LazyLock;

use super::{Query, hit::Hit, hits, plan};
use crate::index::{fixture, fulltext, library::Library};

const PAGES: &str = "
@@ Kit/Kettle | Kettle | Class | iOS 13
Boils water.
@@ Kit/Kettle#Descaling | Kettle: Descaling | |
Descaling

Rinse it with **vinegar** once a month, as [the leaflet](/documentation/Kit/a-leaflet) says. Then dry it.
@@ Kit/Kettle#Pouring | Kettle: Pouring | |
Pouring

[`Teapot`](/documentation/Kit/Teapot)

Steeps oolong leaves.
@@ Kit/Teapot | Teapot | Class | iOS 17
Steeps oolong leaves.
@@ Kit/Urn | Urn | Class | iOS 13 deprecated
Boils water.
@@ Kit/Kettle/whistle(_:) | whistle(_:) | Instance Method | iOS 13
Sounds a shrill note.
@@ Kit/Kettle/whistle(_:times:) | whistle(_:times:) | Instance Method | iOS 13
Sounds a shrill note again.
";

static LIBRARY: LazyLock<Library> = LazyLock::new(|| fixture::library(&[PAGES]));

fn ask(text: &str) -> Vec<Hit> {
    let query = Query { text: text.into(), frameworks: vec!["Kit".into()], limit: 10, ..Query::default() };
    hits(&LIBRARY, &query, &plan(&LIBRARY, &query).unwrap()).unwrap()
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(ask(text).iter().map(|hit| hit.title.as_str()).collect::<Vec<_>>(), expected, "{text}");
}

#[test]
fn a_section_finds_its_page_and_gives_a_plain_sentence() {
    check("rinse with vinegar", &["Kettle"]);
    assert_eq!(
        ask("rinse with vinegar")[0].snippet,
        "Boils water. Rinse it with vinegar once a month, as the leaflet says."
    );
}

#[test]
fn a_list_of_links_is_no_evidence_for_its_page() {
    check("steep some oolong", &["Teapot"]);
}

#[test]
fn a_deprecated_page_ranks_below_its_equal() {
    check("boil some water", &["Kettle", "Urn"]);
}

#[test]
fn overloads_are_one_hit() {
    assert_eq!(ask("a shrill sounding note").iter().filter(|hit| hit.title.starts_with("whistle")).count(), 1);
}

#[test]
fn a_term_weighs_the_same_in_every_source() {
    let weight = |term| fulltext::postings(&LIBRARY, term).weight;
    // Each is in one document: the first of this source, the second of the sample.
    assert_eq!(weight("vinegar"), weight("surpris"));
}
