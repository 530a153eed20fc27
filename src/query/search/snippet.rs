//! A hit's snippet: the page's summary, then the sentence that best answers the query.

use memchr::memmem::Finder;

use super::terms::QueryTerm;
use crate::model::{inline, markdown, page::Page};

/// How much of a very long page is searched for its sentence.
const SEARCHED_BYTES: usize = 48 << 10;
/// A sentence adds to the summary if it has more than this share of the weight that the summary has.
const SHARE_OF_SUMMARY: f32 = 0.6;
/// A shorter one is a label or a parameter's name.
const MIN_PARAGRAPH_BYTES: usize = 40;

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

    /// Both without markup. `matched` is the page, or the section of it that matched.
    pub fn snippet(&self, page: &Page, matched: &Page, is_deprecated: bool) -> [String; 2] {
        let summary = inline::plain(page.summary().unwrap_or(""));
        let advice = page.deprecation_advice().filter(|advice| is_deprecated && !summary.contains(advice));
        let answer = advice.map(str::to_owned).or_else(|| self.best_sentence(matched.body(), &summary));
        let answer = answer.or_else(|| summary.is_empty().then(|| opening(matched.body())));
        [summary, answer.unwrap_or_default()]
    }

    /// The sentence with the most of the query's weight, if it adds to what the summary has.
    fn best_sentence(&self, text: &str, summary: &str) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let mut lower = Vec::new();
        let mut weigh = |text: &str| {
            lower.clear();
            lower.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
            self.0.iter().filter(|(finder, _)| finder.find(&lower).is_some()).map(|(_, weight)| weight).sum::<f32>()
        };
        let (mut best, mut most) = (None, SHARE_OF_SUMMARY * weigh(summary));
        for paragraph in prose(&text[..text.floor_char_boundary(SEARCHED_BYTES)]) {
            if paragraph.len() < MIN_PARAGRAPH_BYTES || weigh(paragraph) <= most {
                continue;
            }
            let lines: Vec<String> = paragraph.lines().map(inline::plain).collect();
            for sentence in lines.iter().flat_map(|line| markdown::sentences(line)) {
                let weight = weigh(sentence);
                if weight > most {
                    (best, most) = (Some(sentence.to_owned()), weight);
                }
            }
        }
        best
    }
}

fn prose(text: &str) -> impl Iterator<Item = &str> {
    markdown::own_parts(text)
        .flat_map(|(_, part)| markdown::paragraphs(part))
        .filter(|paragraph| markdown::is_prose(paragraph) && !is_table(paragraph))
}

fn is_table(paragraph: &str) -> bool {
    paragraph.contains("--|") || paragraph.contains("-- |")
}

/// The first paragraph that is a sentence, without its markup.
pub fn opening(text: &str) -> String {
    let first = prose(text).find(|paragraph| paragraph.ends_with('.')).unwrap_or("");
    first.lines().map(inline::plain).collect::<Vec<_>>().join(" ")
}
