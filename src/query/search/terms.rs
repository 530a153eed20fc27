//! A query's terms, looked up in the text index.

use crate::index::{
    fulltext::{
        self, MAX_TERMS, Postings,
        words::{Analyzer, Term},
    },
    library::Library,
};

/// Terms are dropped, the commonest first, once their lists hold more documents than this.
pub const QUESTION_BUDGET: u32 = 25_000;
/// The same where names have settled the first hits, and text only fills the list.
pub const FILLING_BUDGET: u32 = 15_000;
/// A word inside an identifier counts for less than the word by itself.
const SHARE_OF_PART: f32 = 0.5;

pub struct QueryTerm {
    pub text: String,
    pub postings: Postings,
}

/// The text's telling terms, the rarest first.
pub fn of(library: &Library, text: &str, budget: u32) -> Vec<QueryTerm> {
    let mut texts: Vec<(String, Term)> = Vec::new();
    Analyzer::default().terms(text, |term, kind| texts.push((term.to_owned(), kind)));
    texts.sort_by(|a, b| a.0.cmp(&b.0).then((a.1 == Term::Part).cmp(&(b.1 == Term::Part))));
    texts.dedup_by(|later, first| later.0 == first.0);
    let look_up = |(text, kind): (String, Term)| {
        let mut postings = fulltext::postings(library, &text);
        postings.weight *= if kind == Term::Part { SHARE_OF_PART } else { 1.0 };
        (postings.documents > 0).then_some(QueryTerm { text, postings })
    };
    let mut terms: Vec<QueryTerm> = texts.into_iter().filter_map(look_up).collect();
    terms.sort_by_key(|term| term.postings.documents);
    let totals = terms.iter().scan(0, |total, term| {
        *total += term.postings.documents;
        Some(*total)
    });
    let affordable = totals.take_while(|&total| total <= budget).count();
    terms.truncate(affordable.clamp(1, MAX_TERMS));
    terms
}
