//! Which texts get a vector: the opening of each page that people ask about, articles' sections, and phrases.

use rustc_hash::FxHashSet;

use crate::{
    error::Result,
    index::{
        Index,
        catalog::entry::{Entry, Id, Shape, flag},
        fulltext::words,
        vocabulary::{self, Vocabulary},
    },
    model::{availability::Os, markdown},
    sources::{Corpus, xcode_asset::row::Row},
    text::one_line,
};

const PAGE_TOKENS: usize = 48;
const MEMBER_TOKENS: usize = 32;
const SECTIONS_PER_ARTICLE: usize = 12;
/// A member's own text is at least this long, in bytes, where it has a real discussion.
const DISCUSSED: f32 = 500.0;

pub struct Passage {
    pub family: Id,
    pub is_phrase: bool,
    pub text: String,
    pub max_tokens: usize,
}

impl Passage {
    /// Equal for passages of equal vectors.
    pub fn hash(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(self.text.as_bytes(), self.max_tokens as u64)
    }
}

/// In order of family.
pub fn collect(corpus: &Corpus, index: &Index) -> Result<Vec<Passage>> {
    let vocabulary = Vocabulary::built_in();
    let (mut passages, mut phrased) = (Vec::new(), FxHashSet::default());
    for (id, entry) in (0..).zip(index.catalog.entries()) {
        let has_passage = deserves_passage(id, entry, index);
        if !has_passage && !entry.has(flag::IN_VOCABULARY) {
            continue;
        }
        let row = corpus.row(entry.row)?;
        let mut add = |text: String, is_phrase: bool, max_tokens: usize| {
            passages.push(Passage { family: entry.family, is_phrase, text, max_tokens });
        };
        for list in
            vocabulary.lists_for(&row.uri).into_iter().filter(|list| phrased.insert((entry.family, list.as_ptr())))
        {
            vocabulary::phrases(list).for_each(|phrase| add(phrase.to_owned(), true, PAGE_TOKENS));
        }
        if !has_passage {
            continue;
        }
        let shape = entry.shape();
        if shape.is_prose() || shape == Shape::Section {
            add(format!("{}. {}", row.title, opening(&row.content, &row)), false, PAGE_TOKENS);
            sections(&row).for_each(|text| add(text, false, PAGE_TOKENS));
        } else {
            let name = words::parts(&index.catalog.full_name(id)).collect::<Vec<_>>().join(" ");
            let limit = if shape.is_type() { PAGE_TOKENS } else { MEMBER_TOKENS };
            add(format!("{name}. {}", opening(&row.content, &row)), false, limit);
        }
    }
    passages.sort_by_key(|passage| passage.family);
    Ok(passages)
}

fn deserves_passage(id: Id, entry: &Entry, index: &Index) -> bool {
    let is_discussed = entry.log_length() >= DISCUSSED.ln();
    match entry.shape() {
        Shape::Absent => false,
        _ if entry.has(flag::RELEASE_NOTES | flag::COPY) => false,
        Shape::Section => !index.catalog.entry(entry.owner).has(flag::COPY) && is_discussed,
        _ if entry.family != id => false,
        _ if entry.has(flag::IN_VOCABULARY) => true,
        Shape::Article | Shape::Sample | Shape::Framework => true,
        _ if !entry.has(flag::HAS_SUMMARY) || index.catalog.support(id).deprecated_everywhere() => false,
        Shape::Collection | Shape::Class | Shape::Protocol => true,
        Shape::Type => entry.has(flag::TOP_LEVEL) || is_discussed,
        _ => is_discussed && index.catalog.support(id).on(Os::DriverKit).is_none(),
    }
}

/// The first prose of `text`, from the summary on, without the parameter lists.
fn opening(text: &str, row: &Row) -> String {
    let summary = row.summary();
    let prose = markdown::own_parts(text)
        .filter(|(title, _)| !matches!(*title, "Parameters" | "Return Value" | "Details"))
        .flat_map(|(_, part)| markdown::paragraphs(part))
        .filter(|paragraph| {
            markdown::is_prose(paragraph) && (*paragraph == summary || paragraph.ends_with(['.', ':']))
        });
    one_line(&prose.take(4).collect::<Vec<_>>().join(" ").replace('`', ""), 500)
}

fn sections(row: &Row) -> impl Iterator<Item = String> {
    let headed = markdown::own_parts(&row.content).flat_map(|(_, part)| {
        let sections = markdown::sections(part).into_iter().filter(|(heading, _)| heading.title != "Overview");
        sections
            .filter(|(heading, _)| matches!(heading.level, 2 | 3))
            .map(move |(heading, range)| (heading.title, &part[range]))
    });
    headed.take(SECTIONS_PER_ARTICLE).map(|(heading, text)| format!("{}: {heading}. {}", row.title, opening(text, row)))
}
