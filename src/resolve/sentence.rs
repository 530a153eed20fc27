//! Finds the names in a sentence or a compiler's message.

use super::{
    Match, Resolver,
    lookup::{self, Bearing, Guessing, Lookup},
    mention::Mention,
    reading::{self, RESOLVED_MENTIONS, Reading},
};
use crate::{
    index::{
        fulltext::{self, words},
        library::PageId,
    },
    model::availability::Os,
    text::fold,
};

/// Names pinned above the ranked results.
const PINNED_NAMES: usize = 4;
/// A compound word in more pages than this, whose own page is obscure, is a brand and not a name.
const BRAND_PAGES: u32 = 25;
const RARE_PAGES: u32 = 4;
/// In a longer text, an unknown type is likelier the user's own than a typo.
const SHORT_SENTENCE: usize = 12;

pub fn read_sentence(resolver: &Resolver, content: &[&Mention]) -> Reading {
    let mut reading = Reading::default();
    let mut pinned: Vec<(f32, Vec<Match>)> = Vec::new();
    let mut seen = Vec::new();
    for mention in content.iter().filter(|mention| Os::parse(mention.text).is_none()) {
        let room = if mention.quoted { 3 * RESOLVED_MENTIONS } else { RESOLVED_MENTIONS };
        if seen.len() >= room || seen.contains(&mention.text) {
            continue;
        }
        if !mention.is_spelled_as_name() && !is_only_a_name(resolver, mention.text) {
            reading.hinted_types.extend(hinted_type(resolver, mention));
            continue;
        }
        seen.push(mention.text);
        let pages = pages_with(resolver, mention.last().name);
        let may_be_typo = pages == 0 && mention.is_capitalized() && !mention.quoted && content.len() < SHORT_SENTENCE;
        let Lookup { mut matches, along, bearing } =
            lookup::look_up(resolver, mention, if may_be_typo { Guessing::On } else { Guessing::Off });
        let exists = bearing == Bearing::Exact;
        // A type that nothing resembles is probably the user's own, and no news.
        let is_member = mention.path.len() > 1 && mention.is_capitalized() && !along.is_empty()
            || mention.quoted && mention.is_compound() && !mention.is_capitalized();
        if is_member || pages == 0 && !matches.is_empty() {
            reading.note_bearing(mention, bearing);
        }
        if matches.is_empty() {
            matches.extend(along.iter().map(|&id| resolver.plain(id, 0.0)));
        }
        let Some(first) = matches.first().map(|first| first.id) else { continue };
        let is_spelled_alike = !exists || resolver.library.signature(first).base == mention.last().name;
        let is_code = mention.is_code() || mention.text.contains('_') || mention.quoted && mention.is_compound();
        if is_code || pages <= BRAND_PAGES || reading::is_prominent(resolver, first) && is_spelled_alike {
            reading.hinted_types.push(first);
            // The rarer name is the subject: `LocalizedStringKey`, not `String`.
            pinned.push((resolver.library.entry(first).prior() - (pages as f32).ln_1p(), matches));
        }
    }
    pinned.sort_by(|a, b| b.0.total_cmp(&a.0));
    reading.names = pinned.into_iter().take(PINNED_NAMES).map(|(_, matches)| matches).collect();
    reading.is_lookup = !reading.names.is_empty();
    reading.names_api = reading.is_lookup;
    reading
}

/// A page's very title in capitals, such as `EINTR`, that too few pages use for it to be an acronym.
fn is_only_a_name(resolver: &Resolver, word: &str) -> bool {
    let is_title = || resolver.library.named(&fold(word)).take(8).any(|id| resolver.library.title(id) == word);
    word.len() > 3
        && word.bytes().all(|b| b.is_ascii_uppercase())
        && is_title()
        && pages_with(resolver, word) <= RARE_PAGES
}

/// The much-used type that a plain word may name: `List`, `scrollview`.
fn hinted_type(resolver: &Resolver, word: &Mention) -> Option<PageId> {
    let id = resolver.library.named(&fold(word.text)).next()?;
    let is_compound = words::parts(resolver.library.title(id)).nth(1).is_some();
    let is_type = resolver.library.kind(id).is_type();
    (is_type && reading::is_prominent(resolver, id) && (word.is_capitalized() || is_compound)).then_some(id)
}

/// How many pages' text has the word.
pub fn pages_with(resolver: &Resolver, word: &str) -> u32 {
    let folded = fold(word);
    [words::stem(&folded), folded]
        .iter()
        .map(|term| fulltext::postings(resolver.library, term).documents)
        .max()
        .unwrap_or(0)
}
