//! A hit's snippet: the page's summary, then the sentence that best answers the query.

use memchr::memmem::Finder;

use super::rank::QueryTerm;
use crate::{model::markdown, sources::xcode_asset::row::Row};

/// How much of a very long page is searched for its sentence.
const SEARCHED_BYTES: usize = 48 << 10;

#[derive(Default)]
pub struct Snipper(Vec<(Finder<'static>, f32)>);

impl Snipper {
    pub fn new(terms: &[QueryTerm]) -> Self {
        // A stem's final `i` stands for the `y` of the word.
        let finder = |term: &QueryTerm| Finder::new(term.text.strip_suffix('i').unwrap_or(&term.text)).into_owned();
        Self(
            terms
                .iter()
                .filter(|term| term.text.len() > 2)
                .take(8)
                .map(|term| (finder(term), term.postings.weight))
                .collect(),
        )
    }

    /// `matched` is the page's row, or that of the section which matched.
    pub fn snippet<'a>(&self, page: &'a Row, matched: &'a Row, is_deprecated: bool) -> [&'a str; 2] {
        let summary = page.summary();
        let advice = is_deprecated.then(|| markdown::deprecation_advice(&page.content)).flatten();
        let opening =
            || prose(&matched.content).find(|paragraph| paragraph.ends_with('.')).filter(|_| summary.is_empty());
        [summary, advice.or_else(|| self.best_sentence(&matched.content, summary)).or_else(opening).unwrap_or("")]
    }

    /// The sentence with the most of the query's weight, if it adds to what the summary has.
    fn best_sentence<'a>(&self, text: &'a str, summary: &str) -> Option<&'a str> {
        if self.0.is_empty() {
            return None;
        }
        let mut lower = Vec::new();
        let mut weigh = |text: &str| {
            lower.clear();
            lower.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
            self.0.iter().filter(|(finder, _)| finder.find(&lower).is_some()).map(|(_, weight)| weight).sum::<f32>()
        };
        let (mut best, mut most) = (None, 0.6 * weigh(summary));
        for paragraph in
            prose(&text[..text.floor_char_boundary(SEARCHED_BYTES)]).filter(|&paragraph| paragraph != summary)
        {
            if paragraph.len() < 40 || weigh(paragraph) <= most {
                continue;
            }
            for sentence in paragraph.split_inclusive(". ").flat_map(str::lines) {
                let weight = weigh(sentence);
                if weight > most {
                    (best, most) = (Some(sentence), weight);
                }
            }
        }
        best
    }
}

fn prose(text: &str) -> impl Iterator<Item = &str> {
    markdown::own_parts(text)
        .flat_map(|(_, part)| markdown::paragraphs(part))
        .filter(|paragraph| markdown::is_prose(paragraph))
}
