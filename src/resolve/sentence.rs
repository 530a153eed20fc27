//! Finds the names in a sentence or a compiler's message.

use super::{
    Match, Resolver,
    lookup::{Guessing, Lookup},
    mention::Mention,
    reading::{RESOLVED_MENTIONS, Reading},
};
use crate::{
    index::{catalog::entry::Id, fulltext::words},
    model::availability::Os,
    text::{fold, one_line},
};

/// Names pinned above the ranked results.
const PINNED_NAMES: usize = 4;
/// A compound word in more pages than this, whose own page is obscure, is a brand and not a name.
const BRAND_PAGES: u32 = 25;
const RARE_PAGES: u32 = 4;
/// In a longer text, an unknown type is likelier the user's own than a typo.
const SHORT_SENTENCE: usize = 12;

impl Resolver<'_> {
    pub fn read_sentence(&self, content: &[&Mention]) -> Reading {
        let mut reading = Reading::default();
        let mut pinned: Vec<(f32, Vec<Match>)> = Vec::new();
        let mut seen = Vec::new();
        for mention in content.iter().filter(|mention| Os::parse(mention.text).is_none()) {
            let room = if mention.quoted { 3 * RESOLVED_MENTIONS } else { RESOLVED_MENTIONS };
            if seen.len() >= room || seen.contains(&mention.text) {
                continue;
            }
            if !mention.is_spelled_as_name() && !self.is_only_a_name(mention.text) {
                reading.hinted_types.extend(self.hinted_type(mention));
                continue;
            }
            seen.push(mention.text);
            let pages = self.pages_with(mention.last().name);
            let may_be_typo =
                pages == 0 && mention.is_capitalized() && !mention.quoted && content.len() < SHORT_SENTENCE;
            let Lookup { mut matches, along, exists } =
                self.look_up(mention, if may_be_typo { Guessing::On } else { Guessing::Off });
            // A type that nothing resembles is probably the user's own, and no news.
            let is_member = mention.path.len() > 1 && mention.is_capitalized() && !along.is_empty()
                || mention.quoted && mention.is_compound() && !mention.is_capitalized();
            if !exists && (is_member || pages == 0 && !matches.is_empty()) {
                reading.missing.push(one_line(mention.text, 120));
            }
            if matches.is_empty() {
                matches.extend(along.iter().map(|&id| self.plain(id, 0.0)));
            }
            let Some(first) = matches.first().map(|first| first.id) else { continue };
            let is_spelled_alike = !exists || self.catalog.signature(first).base == mention.last().name;
            let is_code = mention.is_code() || mention.text.contains('_') || mention.quoted && mention.is_compound();
            if is_code || pages <= BRAND_PAGES || self.is_prominent(first) && is_spelled_alike {
                reading.hinted_types.push(first);
                // The rarer name is the subject: `LocalizedStringKey`, not `String`.
                pinned.push((self.catalog.entry(first).prior() - (pages as f32).ln_1p(), matches));
            }
        }
        pinned.sort_by(|a, b| b.0.total_cmp(&a.0));
        reading.names = pinned.into_iter().take(PINNED_NAMES).map(|(_, matches)| matches).collect();
        reading.is_lookup = !reading.names.is_empty();
        reading.names_api = reading.is_lookup;
        reading
    }

    /// A page's very title in capitals, such as `EINTR`, that too few pages use for it to be an acronym.
    fn is_only_a_name(&self, word: &str) -> bool {
        let is_title = || self.catalog.named(&fold(word)).iter().take(8).any(|&id| self.catalog.title(id) == word);
        word.len() > 3
            && word.bytes().all(|b| b.is_ascii_uppercase())
            && is_title()
            && self.pages_with(word) <= RARE_PAGES
    }

    /// The much-used type that a plain word may name: `List`, `scrollview`.
    fn hinted_type(&self, word: &Mention) -> Option<Id> {
        let id = *self.catalog.named(&fold(word.text)).first()?;
        let is_compound = words::parts(self.catalog.title(id)).nth(1).is_some();
        let is_type = self.catalog.entry(id).shape().is_type();
        (is_type && self.is_prominent(id) && (word.is_capitalized() || is_compound)).then_some(id)
    }

    /// How many pages' text has the word.
    pub fn pages_with(&self, word: &str) -> u32 {
        let folded = fold(word);
        [words::stem(&folded), folded].iter().map(|term| self.index.text.postings(term).documents).max().unwrap_or(0)
    }
}
