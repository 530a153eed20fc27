//! The *catalog* of one index: its entries, and the tables that find them by name, key, owner and supertype.
//!
//! *Namesakes* are the symbols of one name, once that is folded to its letters and digits in lower case.

pub mod entry;

use std::io;

use fst::{Automaton, IntoStreamer, Streamer, automaton::Str, raw::Output};

use self::entry::{Entry, EntryId, ID_BITS, NameId, OptionalEntry};
use super::store::pack::{Pack, Table};
use crate::{model::availability::Availability, sorted::equal_range, text::fold};

pub(super) mod table {
    pub const ENTRIES: &str = "entries";
    pub const TITLES: &str = "titles";
    pub const AVAILABILITIES: &str = "availabilities";
    pub const NAMES: &str = "names";
    pub const NAMESAKES: &str = "namesakes";
    pub const KEYS: &str = "keys";
    pub const MEMBERS: &str = "members";
    pub const SUPERTYPES: &str = "supertypes";
}

const MAX_ANCESTORS: usize = 128;

/// What is looked up whole, and never by prefix or with a typo.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// In any letter case.
    Uri(&'a str),
    /// A title of several words, or with its owners' names.
    Title(&'a str),
    /// Another exact name: an Objective-C name or selector, a plist key whose title is a display name, or an
    /// initializer with its labels.
    Alias(&'a str),
    /// The last words of an attribute's name: `Parameter` for `IntentParameter`.
    Attribute(&'a str),
}

impl Key<'_> {
    pub(super) fn hash(self) -> u64 {
        let (text, kind) = match self {
            Self::Uri(uri) => (uri.to_lowercase(), 0),
            Self::Title(title) => (fold(title), 1),
            Self::Alias(name) => (name.to_owned(), 2),
            Self::Attribute(name) => (fold(name), 3),
        };
        xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), kind)
    }
}

/// A name's key in the dictionary. An operator is its own key.
pub fn name_key(name: &str) -> String {
    let folded = fold(name);
    if folded.is_empty() { name.to_owned() } else { folded }
}

pub struct Catalog {
    entries: Table<Entry>,
    /// Each distinct title once, after two bytes of length.
    titles: Table<u8>,
    availabilities: Table<Availability>,
    /// A folded name to its [`NameId`], which is a place in `namesakes`.
    names: fst::Map<Table<u8>>,
    /// For each name a count, then that many ids, the likeliest first.
    namesakes: Table<u32>,
    /// Hashes, each with an id in its low bits.
    keys: Table<u64>,
    /// In order of owner, then name.
    members: Table<EntryId>,
    /// Pairs of a type and a supertype, in order of type.
    supertypes: Table<[EntryId; 2]>,
}

impl Catalog {
    pub fn open(pack: &Pack) -> io::Result<Self> {
        Ok(Self {
            entries: pack.table(table::ENTRIES)?,
            titles: pack.table(table::TITLES)?,
            availabilities: pack.table(table::AVAILABILITIES)?,
            names: fst::Map::new(pack.table(table::NAMES)?).map_err(io::Error::other)?,
            namesakes: pack.table(table::NAMESAKES)?,
            keys: pack.table(table::KEYS)?,
            members: pack.table(table::MEMBERS)?,
            supertypes: pack.table(table::SUPERTYPES)?,
        })
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub fn entry(&self, id: EntryId) -> &Entry {
        &self.entries[id.0 as usize]
    }

    pub fn title(&self, id: EntryId) -> &[u8] {
        let (length, text) = self.titles[self.entry(id).title as usize..].split_at(2);
        &text[..usize::from(u16::from_le_bytes([length[0], length[1]]))]
    }

    /// A page that lists no operating system exists where its owner does.
    pub fn availability(&self, id: EntryId) -> &Availability {
        let own = |id: EntryId| &self.availabilities[usize::from(self.entry(id).availability)];
        match self.entry(id).owner.get() {
            Some(owner) if own(id).lists_no_os() => own(owner),
            _ => own(id),
        }
    }

    pub fn name(&self, key: &str) -> Option<NameId> {
        self.names.get(key).map(|place| NameId(place as u32))
    }

    pub fn namesakes(&self, name: NameId) -> &[EntryId] {
        let place = name.0 as usize;
        bytemuck::cast_slice(&self.namesakes[place + 1..][..self.namesakes[place] as usize])
    }

    /// The first `most` names that start so, in order, each with its length.
    pub fn names_starting(&self, start: &str, most: usize) -> Vec<(usize, NameId)> {
        let mut stream = self.names.search(Str::new(start).starts_with()).into_stream();
        let next = || stream.next().map(|(key, place)| (key.len(), NameId(place as u32)));
        std::iter::from_fn(next).take(most).collect()
    }

    /// The names that an automaton accepts. fst's own stream decodes a node before it asks the automaton, which
    /// is slow where most are turned down.
    pub fn names_accepted<A: Automaton>(&self, pattern: &A) -> Vec<(Vec<u8>, NameId)> {
        let fst = self.names.as_fst();
        let mut found = Vec::new();
        let mut pending = vec![(fst.root().addr(), Output::zero(), pattern.start(), Vec::new())];
        while let Some((address, output, state, key)) = pending.pop() {
            let node = fst.node(address);
            for step in node.transitions() {
                let next = pattern.accept(&state, step.inp);
                if pattern.can_match(&next) {
                    pending.push((step.addr, output.cat(step.out), next, [&key[..], &[step.inp]].concat()));
                }
            }
            if node.is_final() && pattern.is_match(&state) {
                found.push((key, NameId(output.cat(node.final_output()).value() as u32)));
            }
        }
        found
    }

    pub fn keyed(&self, hash: u64) -> impl Iterator<Item = EntryId> + use<'_> {
        equal_range(&self.keys, hash >> ID_BITS, |key| key >> ID_BITS).iter().map(|&key| EntryId::in_word(key))
    }

    pub fn members(&self, owner: EntryId) -> &[EntryId] {
        equal_range(&self.members, OptionalEntry::from(owner), |&id| self.entry(id).owner)
    }

    pub fn members_named(&self, owner: EntryId, name: NameId) -> &[EntryId] {
        let key = |&id: &EntryId| (self.entry(id).owner, self.entry(id).name);
        equal_range(&self.members, (owner.into(), name), key)
    }

    pub fn lineage(&self, id: EntryId) -> Vec<(EntryId, u8)> {
        lineage_in(&self.supertypes, id)
    }
}

pub(super) fn key_record(hash: u64, id: EntryId) -> u64 {
    hash >> ID_BITS << ID_BITS | u64::from(id.0)
}

/// A type's *lineage*: itself, then its superclasses and protocols, each with its distance, the nearest first.
pub(super) fn lineage_in(supertypes: &[[EntryId; 2]], id: EntryId) -> Vec<(EntryId, u8)> {
    let mut found = vec![(id, 0u8)];
    let mut next = 0;
    while let Some(&(child, distance)) = found.get(next).filter(|_| found.len() < MAX_ANCESTORS) {
        for &[_, parent] in equal_range(supertypes, child, |edge| edge[0]) {
            if found.iter().all(|&(seen, _)| seen != parent) {
                found.push((parent, distance + 1));
            }
        }
        next += 1;
    }
    found
}
