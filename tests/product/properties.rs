//! Seeded property tests of everything that reads users' text. `PROPTEST_CASES` makes them a fuzzer.

use std::sync::LazyLock;

use apple_docs::{
    index::{
        library::Library,
        store::{cache::Cache, shelf::Scrutiny},
    },
    model::{inline, markdown, target::Target, uri::Uri},
    query::{
        check, complete_path,
        list_members::{self, MembersRequest},
        read_page::PageRequest,
        search::{self, Query, hit},
    },
    sources::{
        Sources,
        xcode_asset::row::{Reader, Row},
    },
};
use proptest::{prelude::*, test_runner::RngSeed};

static SAMPLE: LazyLock<Library> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let (parts, _) = Cache(folder.path().into()).ensure(&Sources::sample(), Scrutiny::Stamp, &|_| Ok(())).unwrap();
    Library::new(parts)
});

/// Any Unicode, mixed with the pieces that send a reader down its branches.
fn text() -> impl Strategy<Value = String> {
    let pieces = "View|URLSession|shared|data|from|UIButton|NS|init|SwiftUI|iOS|16|operator|let|of|com|/documentation/|https://|\
                  ```|## |](/documentation/|<doc://a/documentation/|![|Overview|Deprecated|Conforms To|\n|\n\n| | | |.|.|(|)|[|]|{|}|<|>|:|,|_|@|#|\\|*|?|%|-|+|=|'|\"|`|’|/|é|İ|ß|日";
    let piece = prop_oneof![8 => prop::sample::select(pieces.split('|').collect::<Vec<_>>()).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_query_is_answered_with_pages_that_open(text in text()) {
        let query = Query { text, limit: 3, ..Query::default() };
        let mut results = search::answer(&SAMPLE, &query, &search::plan(&SAMPLE, &query).unwrap()).unwrap();
        hit::bound(&mut results.documents, None);
        for hit in results.documents {
            prop_assert_eq!(SAMPLE.parts()[0].source.find(&hit.uri, &[]).unwrap().unwrap().title, hit.title);
        }
    }

    #[test]
    fn any_name_gets_one_verdict_and_any_address_a_page_or_a_remedy(text in text()) {
        prop_assert_eq!(check::check(&SAMPLE, std::slice::from_ref(&text), &Target::default()).unwrap().results.len(), 1);
        let page = PageRequest { address: text.clone(), ..PageRequest::default() }.read_resolved(&SAMPLE).map(drop);
        let members = list_members::list(&SAMPLE, &MembersRequest { type_name: text.clone(), limit: 1, ..MembersRequest::default() }).map(drop);
        for error in [page.err(), members.err(), complete_path::complete(&SAMPLE, &text).err()].into_iter().flatten() {
            prop_assert!(matches!(error.code.exit_code(), 1 | 7) && !error.remedy.is_empty());
        }
        prop_assert!(Uri::parse(&text).is_none_or(|uri| uri.path().starts_with('/')));
    }

    #[test]
    fn a_target_that_parses_prints_as_itself(text in text()) {
        if let Ok(target) = Target::parse(&text) {
            prop_assert_eq!(Target::parse(&target.to_string()).unwrap(), target);
        }
    }

    #[test]
    fn any_markdown_splits_into_parts_that_join_up(text in text()) {
        prop_assert_eq!(&markdown::parts(&text).map(|(_, part)| part).collect::<String>(), &text);
        prop_assert!(markdown::paragraphs(&text).all(|piece| text.contains(piece)));
        prop_assert!(inline::plain(&text).len() <= text.len());
    }

    #[test]
    fn any_row_reads_as_a_page(text in text(), title in text(), anchor in "(#A-b|#Relationships)?") {
        let row = serde_json::json!({"uri": format!("/documentation/Kit/Box{anchor}"), "title": title, "kind": "symbol",
            "content": text, "platforms": [{"platform": "iOS", "deprecated": true}]}).to_string();
        let page = Row::parse(row.as_bytes()).unwrap().into_page(&mut Reader::default()).unwrap();
        let pieces = [page.summary(), page.declaration(), Some(page.body())];
        prop_assert!(pieces.into_iter().flatten().all(|piece| page.markdown.contains(piece)));
    }
}

#[test]
fn pages_read_by_offset_join_up_to_the_whole_text() {
    let content = ["Ünï 日本語 🎉 line\n\n## Heading"; 40].join("\n\n");
    let home = crate::home::Home::with_rows(&[crate::home::symbol("Kit/Long", "Class", &content)]);
    let mut server = home.serve();
    for max_chars in [1, 7, 30, 31, 500, content.chars().count()] {
        let (mut joined, mut offset) = (String::new(), Some(0));
        while offset.is_some() {
            let page = &server
                .call("get_document", serde_json::json!({"uri": "Long", "max_chars": max_chars, "offset": offset}))["data"];
            assert!(page["contents"].as_str().unwrap().chars().count() <= max_chars);
            joined += page["contents"].as_str().unwrap();
            offset = page["nextOffset"].as_u64();
        }
        assert_eq!(joined, content);
    }
}
