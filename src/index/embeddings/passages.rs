//! Which texts get a vector: the opening of each page that people ask about, articles' sections, and phrases.

use rustc_hash::FxHashSet;

use crate::{
    error::Result,
    index::{
        catalog::entry::{Entry, Flag},
        fulltext::words,
        library::{Library, PageId},
        vocabulary::{self, Vocabulary},
    },
    model::{availability::Os, kind::Kind, markdown, page::Page},
    text::one_line,
};

const PAGE_TOKENS: usize = 48;
const MEMBER_TOKENS: usize = 32;
const SECTIONS_PER_ARTICLE: usize = 12;
/// A member's own text is at least this long, in bytes, where it has a real discussion.
const DISCUSSED: f32 = 500.0;

pub struct Passage {
    pub family: PageId,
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
pub fn collect(library: &Library) -> Result<Vec<Passage>> {
    let vocabulary = Vocabulary::built_in();
    let (mut passages, mut phrased) = (Vec::new(), FxHashSet::default());
    for id in library.ids() {
        let entry = library.entry(id);
        let has_passage = deserves_passage(id, entry, library);
        if !has_passage && !entry.has(Flag::InVocabulary) {
            continue;
        }
        let row = library.load(id)?;
        let mut add = |text: String, is_phrase: bool, max_tokens: usize| {
            passages.push(Passage { family: library.family(id), is_phrase, text, max_tokens });
        };
        for list in vocabulary
            .lists_for(&row.uri)
            .into_iter()
            .filter(|list| phrased.insert((library.family(id), list.as_ptr())))
        {
            vocabulary::phrases(list).for_each(|phrase| add(phrase.to_owned(), true, PAGE_TOKENS));
        }
        if !has_passage {
            continue;
        }
        let kind = entry.kind();
        if kind.is_prose() || kind == Kind::Section {
            add(format!("{}. {}", row.title, opening(&row.markdown, &row)), false, PAGE_TOKENS);
            sections(&row).for_each(|text| add(text, false, PAGE_TOKENS));
        } else {
            let name = words::parts(&library.full_name(id)).collect::<Vec<_>>().join(" ");
            let limit = if kind.is_type() { PAGE_TOKENS } else { MEMBER_TOKENS };
            add(format!("{name}. {}", opening(&row.markdown, &row)), false, limit);
        }
    }
    passages.sort_by_key(|passage| passage.family);
    Ok(passages)
}

fn deserves_passage(id: PageId, entry: &Entry, library: &Library) -> bool {
    let is_discussed = entry.log_length() >= DISCUSSED.ln();
    match entry.kind() {
        Kind::MissingOwner => false,
        _ if entry.has(Flag::ReleaseNotes) || entry.has(Flag::InheritedCopy) => false,
        Kind::Section => !library.entry(library.page(id)).has(Flag::InheritedCopy) && is_discussed,
        _ if library.family(id) != id => false,
        _ if entry.has(Flag::InVocabulary) => true,
        Kind::Article | Kind::Sample | Kind::Framework => true,
        _ if !entry.has(Flag::HasSummary) || library.availability(id).deprecated_everywhere() => false,
        Kind::Collection | Kind::Class | Kind::Protocol => true,
        Kind::Type => entry.has(Flag::TopLevel) || is_discussed,
        _ => is_discussed && library.availability(id).on(Os::DriverKit).is_none(),
    }
}

/// The first prose of `text`, from the summary on, without the parameter lists.
fn opening(text: &str, row: &Page) -> String {
    let summary = row.summary().unwrap_or("");
    let prose = markdown::own_parts(text)
        .filter(|(title, _)| !matches!(*title, "Parameters" | "Return Value" | "Details"))
        .flat_map(|(_, part)| markdown::paragraphs(part))
        .filter(|paragraph| {
            markdown::is_prose(paragraph) && (*paragraph == summary || paragraph.ends_with(['.', ':']))
        });
    one_line(&prose.take(4).collect::<Vec<_>>().join(" ").replace('`', ""), 500)
}

fn sections(row: &Page) -> impl Iterator<Item = String> {
    let headed = markdown::own_parts(&row.markdown).flat_map(|(_, part)| {
        let sections = markdown::sections(part).into_iter().filter(|(heading, _)| heading.title != "Overview");
        sections
            .filter(|(heading, _)| matches!(heading.level, 2 | 3))
            .map(move |(heading, range)| (heading.title, &part[range]))
    });
    headed.take(SECTIONS_PER_ARTICLE).map(|(heading, text)| format!("{}: {heading}. {}", row.title, opening(text, row)))
}
