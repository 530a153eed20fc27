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
@@ Kit/Lens | Lens | Class | iOS 13
Captures still photos with the camera.
";

static LIBRARY: LazyLock<Library> = LazyLock::new(|| fixture::library(&[PAGES]));

fn ask(text: &str) -> Vec<Hit> {
    let query =
        Query { text: text.into(), frameworks: vec!["Kit".into()], limit: 10, explain: true, ..Query::default() };
    hits(&LIBRARY, &query, &plan(&LIBRARY, &query).unwrap()).unwrap()
}

#[track_caller]
fn starts(text: &str, expected: &[&str]) {
    assert_eq!(
        ask(text).iter().take(expected.len()).map(|hit| hit.title.as_str()).collect::<Vec<_>>(),
        expected,
        "{text}"
    );
}

#[test]
fn a_section_finds_its_page_and_gives_a_plain_sentence() {
    starts("rinse with vinegar", &["Kettle"]);
    assert_eq!(
        ask("rinse with vinegar")[0].snippet,
        "Boils water. Rinse it with vinegar once a month, as the leaflet says."
    );
}

#[test]
fn a_list_of_links_is_no_evidence_for_its_page() {
    starts("steep some oolong", &["Teapot"]);
    let kettle = ask("steep some oolong").into_iter().find(|hit| hit.title == "Kettle");
    assert!(kettle.and_then(|hit| hit.signals).is_none_or(|signals| !signals.contains_key("Coverage")));
}

#[test]
fn a_deprecated_page_ranks_below_its_equal() {
    starts("boil some water", &["Kettle", "Urn"]);
}

#[test]
fn a_page_without_phrases_is_found_by_its_meaning() {
    starts("take a picture", &["Lens"]);
    assert!(!ask("take a picture")[0].signals.as_ref().unwrap().contains_key("Coverage"));
}

#[test]
fn a_typo_in_a_sentence_is_mended() {
    starts("capturing photographs with the camrea", &["Lens"]);
    assert_eq!(ask("still images from a camrea")[0].signals, ask("still images from a camera")[0].signals);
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
