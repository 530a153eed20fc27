//! A quick test of an index on the user's own documentation: sampled symbols, each asked for by its name.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    check,
    search::{self, Query},
};
use crate::{
    error::Result,
    index::{
        fulltext::words,
        library::{Library, PageId},
    },
    model::target::Target,
};

const SAMPLED_SYMBOLS: usize = 200;

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SelfTest {
    pub sampled: usize,
    /// A search for its name, with its framework, put a page of that name first.
    pub found_first: usize,
    /// Its hit had these.
    pub with_declaration: usize,
    pub with_snippet: usize,
    /// A check gave it a verdict other than `not_found`.
    pub checked: usize,
}

pub fn run(library: &Library) -> Result<SelfTest> {
    let is_named_in_code = |&id: &PageId| {
        let kind = library.kind(id);
        let has_named_owner = library.owning_type(id).is_none_or(|owner| library.kind(owner).is_type());
        let is_identifier = library.signature(id).base.chars().all(words::is_word_char);
        kind.is_page() && !kind.is_prose() && has_named_owner && is_identifier
    };
    let symbols: Vec<PageId> = library.ids().filter(is_named_in_code).collect();
    let mut test = SelfTest::default();
    for &id in symbols.iter().step_by(symbols.len().div_ceil(SAMPLED_SYMBOLS).max(1)) {
        let (name, frameworks) = (library.full_name(id), vec![library.framework_of(id).name.clone()]);
        let query = Query { text: name.clone(), frameworks, limit: 1, ..Query::default() };
        let hits = search::hits(library, &query, &search::plan(library, &query)?)?;
        test.sampled += 1;
        if let Some(hit) = hits.first().filter(|hit| hit.title == library.title(id)) {
            test.found_first += 1;
            test.with_declaration += usize::from(hit.declaration.is_some());
            test.with_snippet += usize::from(!hit.snippet.trim().is_empty());
        }
        test.checked += usize::from(!check::check(library, &[name], &Target::default())?.has_failures());
    }
    Ok(test)
}
