//! Makes each page's passages during a build's scan, and keeps those that are wanted once the pages are linked.

use std::{io, ops::Range, path::Path};

use super::{
    outline,
    passages::{NAME_TOKENS, Passage, RecordPlace, Role, Sketch, passages_in, sketch_of, tables},
    table::{self, Token, Tokenizer, Vector, WIDTH},
};
use crate::{
    index::{
        catalog::entry::{Entry, EntryId, Flag},
        store::pack,
    },
    model::{inline, page::Page, uri},
    sources::vocabulary,
};

const SUMMARY_TOKENS: usize = 18;
const OPENING_TOKENS: usize = 16;
const SECTION_TOKENS: usize = 18;
const PHRASE_TOKENS: usize = 16;
/// A member's own text is at least this long, in bytes, where it has a real discussion.
const DISCUSSED: f32 = 500.0;

#[derive(Default)]
pub struct PassageWriter {
    tokenizer: Tokenizer,
    words: Vec<u16>,
    drafts: Vec<Drafted>,
    tokens: Vec<Token>,
}

/// A page's summary with its opening, or one other passage.
struct Drafted {
    entry: EntryId,
    role: Role,
    words: Range<u32>,
    sketch: Sketch,
}

impl PassageWriter {
    pub fn add_page(&mut self, id: EntryId, entry: &Entry, page: &Page) {
        if entry.has(Flag::ReleaseNotes) || page.summary.is_none() && page.body().trim_start().is_empty() {
            return;
        }
        let name = self.name_vector(entry, page);
        if page.section.is_none() {
            let (start, mut sum) = (self.words.len(), name);
            self.push(Role::Summary, &inline::without_links(page.summary().unwrap_or("")), SUMMARY_TOKENS, &mut sum);
            self.push(Role::Opening, &outline::opening(page.body()), OPENING_TOKENS, &mut sum);
            self.note(id, Role::Summary, start, &sum);
        }
        if page.section.is_some() || page.kind.is_prose() || page.kind.is_type() {
            for section in outline::sections(page) {
                let (start, mut sum) = (self.words.len(), name);
                self.push(Role::Section, &section, SECTION_TOKENS, &mut sum);
                self.note(id, Role::Section, start, &sum);
            }
        }
    }

    pub fn add_phrases(&mut self, id: EntryId, list: &str) {
        for phrase in vocabulary::phrases(list) {
            let (start, mut sum) = (self.words.len(), [0.0; WIDTH]);
            self.push(Role::Phrase, phrase, PHRASE_TOKENS, &mut sum);
            self.note(id, Role::Phrase, start, &sum);
        }
    }

    /// `is_current` says whether an entry is deprecated nowhere that matters.
    pub fn finish(mut self, entries: &[Entry], is_current: impl Fn(&Entry) -> bool, folder: &Path) -> io::Result<()> {
        let entry = |id: EntryId| &entries[id.0 as usize];
        self.drafts.retain(|draft| {
            let (family, page) = (entry(draft.entry).family, entry(entry(draft.entry).family));
            let is_wanted = page.has(Flag::InVocabulary) || is_current(page) || page.kind().is_type();
            !page.has(Flag::InheritedCopy) && is_wanted && (draft.role != Role::Summary || draft.entry == family)
        });
        self.drafts.sort_by_key(|draft| entry(draft.entry).family);
        let (mut words, mut records) = (Vec::with_capacity(self.words.len()), Vec::<RecordPlace>::new());
        let (mut sketches, mut sketched) = (Vec::new(), Vec::new());
        for draft in &self.drafts {
            let family = entry(draft.entry).family;
            if records.last().is_none_or(|last| last.family != family) {
                records.push(RecordPlace { family, start: words.len() as u32 });
            }
            let drafted = &self.words[draft.words.start as usize..draft.words.end as usize];
            let owner = entry(family).owner.get().map(entry);
            let is_main = draft.role != Role::Summary || is_asked_about(entry(family), owner);
            // Other pages' openings are short, and not worth their room.
            passages_in(drafted).take(if is_main { 2 } else { 1 }).for_each(|passage| passage.push_to(&mut words));
            if is_main {
                sketches.push(draft.sketch);
                sketched.push(family);
            }
        }
        pack::write_table(folder, tables::PASSAGES, &words)?;
        pack::write_table(folder, tables::RECORDS, &records)?;
        pack::write_table(folder, tables::SKETCHES, &sketches)?;
        pack::write_table(folder, tables::SKETCHED, &sketched)
    }

    /// Of the page's title and its type's name. A section's title starts with its page's.
    fn name_vector(&mut self, entry: &Entry, page: &Page) -> Vector {
        let heading = page.section.as_ref().map_or("", |section| &section.heading);
        let mut sum = [0.0; WIDTH];
        self.add_text(page.title.strip_suffix(heading).unwrap_or(&page.title), NAME_TOKENS, &mut sum);
        if page.symbol.is_some() && !entry.has(Flag::TopLevel) && !entry.has(Flag::Qualified) {
            let owner = uri::segment_name(uri::split_last(uri::split_last(&page.uri).0).1);
            self.add_text(owner, NAME_TOKENS, &mut sum);
        }
        sum
    }

    /// Leaves the text's tokens in `self.tokens`.
    fn add_text(&mut self, text: &str, most: usize, sum: &mut Vector) {
        self.tokens.clear();
        self.tokenizer.push(text, most, &mut self.tokens);
        table::add_tokens(sum, &self.tokens);
    }

    /// Adds the text to `sum`, whose length is then the passage's.
    fn push(&mut self, role: Role, text: &str, most: usize, sum: &mut Vector) {
        self.add_text(text, most, sum);
        if !self.tokens.is_empty() {
            Passage { role, length: table::length(sum), tokens: &self.tokens }.push_to(&mut self.words);
        }
    }

    fn note(&mut self, entry: EntryId, role: Role, start: usize, sum: &Vector) {
        if start < self.words.len() {
            self.drafts.push(Drafted {
                entry,
                role,
                words: start as u32..self.words.len() as u32,
                sketch: sketch_of(sum),
            });
        }
    }
}

/// Whether a question may mean this page without sharing a word with it. Others are found by their words.
fn is_asked_about(entry: &Entry, owner: Option<&Entry>) -> bool {
    let is_of_main_type = !entry.has(Flag::TopLevel) && owner.is_some_and(|owner| owner.has(Flag::InVocabulary));
    let is_main = entry.kind().is_prose() || entry.kind().is_type() && entry.has(Flag::TopLevel);
    is_main || is_of_main_type || entry.has(Flag::InVocabulary) || entry.log_length() >= DISCUSSED.ln()
}
