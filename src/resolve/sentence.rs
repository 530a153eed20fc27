//! Finds the names in a sentence or a compiler's message.

use super::{
    Match, Resolver,
    lookup::{self, Bearing, Guessing, Lookup},
    mention::Mention,
    reading::{self, RESOLVED_MENTIONS, Reading},
};
use crate::{
    index::fulltext::{self, words},
    model::availability::Os,
    text::fold,
};

/// Names found above the ranked results.
const PINNED_NAMES: usize = 4;
/// A compound word in more pages than this, whose own page is obscure, is a brand and not a name.
const BRAND_PAGES: u32 = 25;
const RARE_PAGES: u32 = 4;
/// In a longer text, an unknown type is likelier the user's own than a typo.
const SHORT_SENTENCE: usize = 12;

pub fn read_sentence(resolver: &Resolver, content: &[&Mention]) -> Reading {
    let mut reading = Reading::default();
    let mut found: Vec<(f32, bool, Vec<Match>)> = Vec::new();
    let mut seen = Vec::new();
    for mention in content.iter().filter(|mention| Os::parse(mention.text).is_none()) {
        let room = if mention.quoted { 3 * RESOLVED_MENTIONS } else { RESOLVED_MENTIONS };
        if seen.len() >= room || seen.contains(&mention.text) {
            continue;
        }
        if !mention.is_spelled_as_name() && !is_only_a_name(resolver, mention.text) {
            continue;
        }
        seen.push(mention.text);
        let pages = fulltext::pages_with(resolver.library, mention.last().name);
        let may_be_typo = pages == 0 && mention.is_capitalized() && !mention.quoted && content.len() < SHORT_SENTENCE;
        if may_be_typo && is_framework_typo(resolver, mention.text) {
            continue;
        }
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
        if is_code || pages <= BRAND_PAGES || reading::is_prominent(resolver.library, first) && is_spelled_alike {
            let is_precise = mention.quoted || mention.path.len() > 1 && mention.last().call.is_some();
            let is_open = !is_precise && (!exists || reading::is_prominent(resolver.library, first));
            // The rarer name is the subject: `LocalizedStringKey`, not `String`.
            found.push((resolver.library.entry(first).prior() - (pages as f32).ln_1p(), is_open, matches));
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    reading.subjects = found.iter().map(|(.., matches)| matches[0].id).collect();
    reading.names_api = !found.is_empty();
    let settled = found.into_iter().take(PINNED_NAMES).take_while(|&(_, is_open, _)| !is_open);
    reading.names = settled.map(|(.., matches)| matches).collect();
    reading
}

/// A page's very title in capitals, such as `EINTR`, that too few pages use for it to be an acronym.
fn is_only_a_name(resolver: &Resolver, word: &str) -> bool {
    let is_title = || resolver.library.named(&fold(word)).take(8).any(|id| resolver.library.title(id) == word);
    word.len() > 3
        && word.bytes().all(|b| b.is_ascii_uppercase())
        && is_title()
        && fulltext::pages_with(resolver.library, word) <= RARE_PAGES
}

/// Puts first the method of a selector with several pieces, such as `setObject:forKey:`, which mentions cut apart.
pub fn add_selector(resolver: &Resolver, sentence: &str, reading: &mut Reading) {
    let words = sentence.split(|c: char| !words::is_word_char(c) && c != ':').map(|word| word.trim_end_matches(':'));
    let is_selector =
        |word: &&str| word.contains(':') && word.split(':').all(|piece| piece.starts_with(char::is_lowercase));
    let mut methods =
        words.filter(is_selector).take(PINNED_NAMES).map(|word| lookup::by_message(resolver, &format!("{word}:")));
    if let Some(matches) = methods.find(|matches| !matches.is_empty()) {
        reading.subjects.insert(0, matches[0].id);
        reading.names.insert(0, matches);
        reading.names_api = true;
    }
}

fn is_framework_typo(resolver: &Resolver, word: &str) -> bool {
    let folded = fold(word);
    resolver.library.frameworks().any(|(_, framework)| strsim::osa_distance(&fold(&framework.module), &folded) == 1)
}
