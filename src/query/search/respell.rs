//! The words of a question as the documentation spells them: without typos, and with a name's capitals.

use super::question::Toolkit;
use crate::{
    index::{
        catalog::entry::Flag,
        embeddings::table,
        fulltext::{self, words},
        library::{FrameworkId, Library, PageId},
    },
    model::availability::Os,
    resolve::reading,
    text::fold,
};

/// Only this many of a question's words are tried as the names of types.
pub const MAX_GUESSED_WORDS: usize = 30;
/// A shorter word has too many neighbours to be corrected, and one of this length may have two slips.
const MIN_TYPO_LENGTH: usize = 5;
const TWO_SLIPS_LENGTH: usize = 9;
/// A word in no more pages than this may be a typo there too.
const TYPO_PAGES: u32 = 2;
/// What people leave off a class's name.
const PREFIXES: [&str; 4] = ["ui", "ns", "mk", "wk"];

pub fn word(library: &Library, typed: &str) -> String {
    if typed.len() < MIN_TYPO_LENGTH || !typed.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return typed.to_owned();
    }
    with_capitals(library, typed).or_else(|| without_typo(library, typed)).unwrap_or_else(|| typed.to_owned())
}

/// `UITableView` for "uitableview", and `TableView` for "tableview".
fn with_capitals(library: &Library, typed: &str) -> Option<String> {
    if typed.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()) {
        return None;
    }
    let folded = fold(typed);
    let spelling = |prefix: &str| {
        let id = library.named(&format!("{prefix}{folded}")).next()?;
        let name = library.signature(id).base.get(prefix.len()..)?;
        // Some obscure symbol has humps inside almost any everyday word.
        let is_name = reading::is_prominent(library, id) || !table::is_word(&folded);
        (is_name && words::parts(name).nth(1).is_some() && fold(name) == folded).then(|| name.to_owned())
    };
    library.frameworks_named(&folded).is_empty().then(|| ["", "ui", "ns"].into_iter().find_map(spelling)).flatten()
}

/// The commonest word that is a slip away from one that nothing has.
fn without_typo(library: &Library, typed: &str) -> Option<String> {
    let folded = fold(typed);
    let pages = |word: &str| fulltext::pages_with(library, word);
    if table::is_word(&folded)
        || words::parts(typed).count() > 2
        || pages(&folded) > TYPO_PAGES
        || library.named(&folded).next().is_some()
    {
        return None;
    }
    let is_everyday = |part: &str| table::is_word(&fold(part));
    if words::parts(typed).count() == 2 && words::parts(typed).all(is_everyday) {
        return None;
    }
    let slips = if folded.len() < TWO_SLIPS_LENGTH { 1 } else { 2 };
    let frameworks: Vec<String> = library.frameworks().map(|(_, framework)| fold(&framework.module)).collect();
    let known = table::words_starting(folded.as_bytes()[0]).chain(frameworks.iter().map(String::as_str));
    let near =
        known.filter(|word| word.len().abs_diff(folded.len()) <= slips && word.as_bytes()[0] == folded.as_bytes()[0]);
    let near = near.map(|word| (strsim::osa_distance(word, &folded), word)).filter(|&(distance, _)| distance <= slips);
    near.min_by_key(|&(distance, word)| (distance, std::cmp::Reverse(pages(word)))).map(|(_, word)| word.to_owned())
}

/// The much-used types that a word may name without their prefix, or with the one that Swift dropped.
pub fn types_meant(library: &Library, word: &str, frameworks: &[FrameworkId], platforms: &[Os]) -> Vec<PageId> {
    let folded = fold(word);
    if !word.starts_with(char::is_uppercase) && words::parts(word).nth(1).is_none() || words::is_stop_word(&folded) {
        return Vec::new();
    }
    let mut keys = vec![folded.clone()];
    keys.extend(folded.strip_prefix("ns").map(str::to_owned));
    if words::parts(word).nth(1).is_some() {
        keys.extend(PREFIXES.map(|prefix| format!("{prefix}{folded}")));
    }
    let toolkit = |framework: FrameworkId| Toolkit::of(&library.framework(framework).module);
    let fits_setting = |id: PageId| {
        let own = toolkit(library.framework_id(id));
        let mut named = frameworks.iter().filter_map(|&framework| toolkit(framework)).peekable();
        let is_rival = own.is_some() && named.peek().is_some() && !named.any(|named| Some(named) == own);
        !is_rival && platforms.iter().all(|&os| library.availability(id).on(os).is_some())
    };
    let is_meant = |&id: &PageId| {
        let is_main_type = library.kind(id).is_type() && library.entry(id).has(Flag::TopLevel);
        is_main_type && reading::is_prominent(library, id) && fits_setting(id)
    };
    keys.iter().filter_map(|key| library.named(key).take(3).find(is_meant)).collect()
}
