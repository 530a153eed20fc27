//! Names that are not quite what was typed: typos, prefixes, and members described in words.

use std::ops::Range;

use fst::Automaton;

use super::{
    Match, Resolver,
    scores::{self, when},
};
use crate::{
    index::{catalog::entry::Flag, fulltext::words, library::PageId},
    text::{fold, fold_into},
};

const PREFIX_NAMES: usize = 5000;
/// How many pages of each name a guess takes; more where a filter may remove the likeliest.
const TYPO_NAMESAKES: usize = 4;
const PREFIX_NAMESAKES: usize = 2;
const FILTERED_PREFIX_NAMESAKES: usize = 50;

/// Accepts keys within `budget` edits of a word of under 64 bytes, a swap of neighbours counting as one.
/// Each row of the state is the set of the word's prefixes matched with that many edits.
///
/// fst's own automaton takes milliseconds to build, several times a whole search.
struct Edits {
    positions: [u64; 256],
    length: usize,
    budget: usize,
}

#[derive(Clone, Copy)]
struct Rows {
    matched: [u64; 3],
    swapping: [u64; 3],
    depth: usize,
}

impl Automaton for Edits {
    type State = Rows;

    fn start(&self) -> Rows {
        Rows { matched: [1, 3, 7], swapping: [0; 3], depth: 0 }
    }

    fn is_match(&self, rows: &Rows) -> bool {
        rows.matched[self.budget] >> self.length & 1 == 1
    }

    /// Two slips in the first letters are rare, and ruling them out skips most of the dictionary.
    fn can_match(&self, rows: &Rows) -> bool {
        let edits = if rows.depth <= 4 { 1 } else { self.budget };
        rows.matched[edits] | rows.swapping[edits] != 0
    }

    fn accept(&self, old: &Rows, byte: u8) -> Rows {
        let here = self.positions[usize::from(byte)];
        let mut new = Rows { matched: [(old.matched[0] & here) << 1, 0, 0], swapping: [0; 3], depth: old.depth + 1 };
        for edits in 1..=self.budget {
            let fewer = old.matched[edits - 1];
            let edited = fewer | fewer << 1 | new.matched[edits - 1] << 1 | (old.swapping[edits] & here) << 2;
            new.matched[edits] = ((old.matched[edits] & here) << 1 | edited) & (u64::MAX >> (63 - self.length));
            new.swapping[edits] = fewer & here >> 1;
        }
        new
    }
}

pub fn by_typo(resolver: &Resolver, name: &str) -> Vec<Match> {
    let key = fold(name);
    if !(4..64).contains(&key.len()) {
        return Vec::new();
    }
    let mut edits = Edits { positions: [0; 256], length: key.len(), budget: if key.len() < 8 { 1 } else { 2 } };
    key.bytes().enumerate().for_each(|(at, byte)| edits.positions[usize::from(byte)] |= 1 << at);
    let mut found = Vec::new();
    for (other, ids) in resolver.library.names_accepted(&edits) {
        let distance = strsim::osa_distance(&key, &String::from_utf8_lossy(&other)) as f32;
        let same_case = |id: PageId| {
            resolver.library.signature(id).base.starts_with(char::is_uppercase) == name.starts_with(char::is_uppercase)
        };
        found.extend(ids.take(TYPO_NAMESAKES).map(|id| {
            resolver
                .plain(id, when(same_case(id), scores::typo::SAME_INITIAL_CASE) + scores::typo::EACH_EDIT * distance)
        }));
    }
    resolver.pages_sorted(found)
}

pub fn by_prefix(resolver: &Resolver, prefix: &str) -> Vec<Match> {
    let (key, mut found) = (fold(prefix), Vec::new());
    for (length, ids) in resolver.library.names_starting(&key, PREFIX_NAMES) {
        let bonus = |id: PageId| {
            when(resolver.library.title(id).starts_with(prefix), scores::prefix::SAME_CASE)
                + when(length == key.len(), scores::prefix::WHOLE_NAME)
        };
        let most = if resolver.exhaustive { FILTERED_PREFIX_NAMESAKES } else { PREFIX_NAMESAKES };
        found.extend(ids.take(most).map(|id| resolver.plain(id, bonus(id))));
    }
    resolver.pages_sorted(found)
}

/// The members whose names hold all the words: `customUserAgent` for "user agent".
pub fn by_member_words(resolver: &Resolver, owner: &Match, described: &[&str]) -> Vec<Match> {
    let roots: Vec<String> = described.iter().map(|word| root(&fold(word))).collect();
    let whole = fold(&described.concat());
    let (mut found, mut title) = (Vec::new(), String::new());
    for (ancestor, distance) in resolver.lineage(owner.id) {
        for id in resolver.library.members(ancestor) {
            let signature = resolver.library.signature(id);
            title.clear();
            fold_into(signature.base, &mut title);
            let base_length = title.len();
            fold_into(signature.labels.unwrap_or(""), &mut title);
            if !roots.iter().all(|root| title.contains(root)) || resolver.library.kind(id).is_prose() {
                continue;
            }
            let in_base = roots.iter().zip(described).filter(|(root, _)| title[..base_length].contains(*root));
            let explained =
                in_base.map(|(_, word)| word.len()).sum::<usize>() as f32 / base_length.max(whole.len()) as f32;
            let is_exact = title[..base_length] == whole;
            let is_nested_type = resolver.library.kind(id).is_type();
            let fit = scores::described::EXPLAINED * explained
                + when(is_exact, scores::described::WHOLE_NAME)
                + when(is_nested_type, scores::described::NESTED_TYPE)
                + scores::described::EACH_GENERATION * f32::from(distance);
            let score = fit + scores::described::SHARE_OF_PRIOR * resolver.library.entry(id).prior();
            found.push(Match { id, score, through: (distance > 0).then_some(owner.id) });
        }
    }
    resolver.pages_sorted(found)
}

pub fn member_names(resolver: &Resolver, owner: PageId) -> MemberNames {
    let library = resolver.library;
    let mut names = MemberNames::default();
    for (ancestor, distance) in resolver.lineage(owner) {
        for id in library.members(ancestor) {
            let entry = library.entry(id);
            if library.family(id) == id && entry.kind().is_page() && !entry.kind().is_prose() {
                let standing = scores::suggestion::SHARE_OF_PRIOR * entry.prior()
                    + scores::suggestion::EACH_GENERATION * f32::from(distance)
                    + when(entry.has(Flag::InheritedCopy), scores::suggestion::COPY);
                let start = names.folded.len();
                fold_into(library.signature(id).base, &mut names.folded);
                names.members.push((Match { id, score: standing, through: None }, start..names.folded.len()));
                names.folded.push(' ');
            }
        }
    }
    names
}

/// A type's own and inherited members, with their folded names end to end.
#[derive(Default)]
pub struct MemberNames {
    members: Vec<(Match, Range<usize>)>,
    folded: String,
}

impl MemberNames {
    /// The members that are most like a name which the type lacks: a typo's, then those with its words.
    pub fn nearest(&self, name: &str, count: usize) -> Vec<PageId> {
        let key = fold(name);
        let base = |at: usize| &self.folded[self.members[at].1.clone()];
        let same_start = |at: usize| {
            base(at)
                .bytes()
                .zip(key.bytes())
                .take(scores::suggestion::LEADING_LETTERS)
                .take_while(|(a, b)| a == b)
                .count()
        };
        let mut scored: Vec<(f32, usize)> = (0..self.members.len())
            .map(|at| (self.members[at].0.score + scores::suggestion::EACH_LEADING_LETTER * same_start(at) as f32, at))
            .collect();
        let wanted: Vec<String> =
            words::parts(name).take(16).map(|part| root(&fold(part))).filter(|part| part.len() > 2).collect();
        for word in &wanted {
            for place in memchr::memmem::find_iter(self.folded.as_bytes(), word) {
                scored[self.members.partition_point(|(_, range)| range.end <= place)].0 += 1.0 / wanted.len() as f32;
            }
        }
        let order = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        // Spelling is compared for a shortlist alone: a type may have thousands of members.
        if scored.len() > 8 * count {
            scored.select_nth_unstable_by(8 * count, order);
            scored.truncate(8 * count);
        }
        scored.sort_unstable_by(order);
        scored.sort_by_cached_key(|&(_, at)| !is_typo(base(at), &key));
        scored.into_iter().take(count).map(|(_, at)| self.members[at].0.id).collect()
    }
}

/// Both are folded.
pub fn is_typo(real: &str, typed: &str) -> bool {
    real.len().abs_diff(typed.len()) <= 2 && strsim::osa_distance(real, typed) <= 2
}

/// The start that a lower-case word shares with its stem, which every inflection of it contains.
pub fn root(word: &str) -> String {
    word.chars().zip(words::stem(word).chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 3000, ..Default::default() })]
        #[test]
        fn the_automaton_agrees_with_edit_distance(word in "[abc]{1,7}", other in "[abc]{0,8}", budget in 1..3usize) {
            let mut edits = Edits { positions: [0; 256], length: word.len(), budget };
            word.bytes().enumerate().for_each(|(at, byte)| edits.positions[usize::from(byte)] |= 1 << at);
            let end = other.bytes().fold(edits.start(), |rows, byte| edits.accept(&rows, byte));
            prop_assert_eq!(edits.is_match(&end), strsim::osa_distance(&word, &other) <= budget);
        }
    }
}
