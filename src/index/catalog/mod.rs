//! The mapped tables of an index: entries, the name dictionary, exact keys, members and supertypes.

pub mod entry;
use std::{io, path::Path};

use fst::{Automaton, IntoStreamer, Streamer, automaton::Str, raw::Output};

use self::entry::{Entry, Id, NONE, Shape, Signature, flag};
use super::store::mapped::Mapped;
use crate::{model::availability::Support, text::fold};

pub mod file {
    pub const ENTRIES: &str = "entries";
    pub const TITLES: &str = "titles";
    pub const SUPPORTS: &str = "supports";
    pub const NAMES: &str = "names";
    pub const NAMESAKES: &str = "namesakes";
    pub const KEYS: &str = "keys";
    pub const MEMBERS: &str = "members";
    pub const SUPERTYPES: &str = "supertypes";
}

/// A key record is a hash with an id in its low bits.
pub const ID_BITS: u32 = 24;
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
    pub fn hash(self) -> u64 {
        let (text, kind) = match self {
            Self::Uri(uri) => (uri.to_lowercase(), 0),
            Self::Title(title) => (fold(title), 1),
            Self::Alias(name) => (name.to_owned(), 2),
            Self::Attribute(name) => (fold(name), 3),
        };
        xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), kind)
    }
}

pub struct Catalog {
    entries: Mapped<Entry>,
    titles: Mapped<u8>,
    supports: Mapped<Support>,
    /// A folded name to its first place in `namesakes`.
    names: fst::Map<Mapped<u8>>,
    /// For each name a count, then that many ids, the likeliest first.
    namesakes: Mapped<u32>,
    keys: Mapped<u64>,
    /// Ids in order of owner, then name.
    members: Mapped<Id>,
    supertypes: Mapped<[Id; 2]>,
}

impl Catalog {
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            entries: Mapped::open(&folder.join(file::ENTRIES))?,
            titles: Mapped::open(&folder.join(file::TITLES))?,
            supports: Mapped::open(&folder.join(file::SUPPORTS))?,
            names: fst::Map::new(Mapped::open(&folder.join(file::NAMES))?).map_err(io::Error::other)?,
            namesakes: Mapped::open(&folder.join(file::NAMESAKES))?,
            keys: Mapped::open(&folder.join(file::KEYS))?,
            members: Mapped::open(&folder.join(file::MEMBERS))?,
            supertypes: Mapped::open(&folder.join(file::SUPERTYPES))?,
        })
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn entry(&self, id: Id) -> &Entry {
        &self.entries[id as usize]
    }

    pub fn title(&self, id: Id) -> &str {
        str::from_utf8(self.title_bytes(id)).unwrap_or("")
    }

    /// For scans of many titles, where checking their UTF-8 would cost the most.
    pub fn title_bytes(&self, id: Id) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |before| self.entry(before).title_end);
        &self.titles[start as usize..self.entry(id).title_end as usize]
    }

    pub fn signature(&self, id: Id) -> Signature<'_> {
        Signature::of(self.title(id), self.entry(id).has(flag::QUALIFIED))
    }

    pub fn owner(&self, id: Id) -> Option<Id> {
        Some(self.entry(id).owner).filter(|&owner| owner != NONE)
    }

    /// The owner, unless that is only the framework.
    pub fn owning_type(&self, id: Id) -> Option<Id> {
        self.owner(id).filter(|_| !self.entry(id).has(flag::TOP_LEVEL))
    }

    /// The page that an entry stands for: itself, or a section's page.
    pub fn page(&self, id: Id) -> Id {
        let entry = self.entry(id);
        if entry.shape() == Shape::Section { entry.owner } else { id }
    }

    /// `UIControl.isEnabled`
    pub fn full_name(&self, id: Id) -> String {
        let entry = self.entry(id);
        match self.owning_type(id).filter(|&owner| self.entry(owner).shape().is_type()) {
            Some(owner) if !entry.has(flag::QUALIFIED) => format!("{}.{}", self.title(owner), self.title(id)),
            _ => self.title(id).to_owned(),
        }
    }

    /// Where the page exists. One that lists no operating system exists where its owner does.
    pub fn support(&self, id: Id) -> &Support {
        let own = |id: Id| &self.supports[usize::from(self.entry(id).support)];
        match self.owner(id) {
            Some(owner) if own(id).lists_no_os() => own(owner),
            _ => own(id),
        }
    }

    /// The symbols of a folded name, the likeliest first.
    pub fn named(&self, key: &str) -> &[Id] {
        self.names.get(key).map_or(&[], |place| self.namesakes_at(place))
    }

    /// The first `most` names that start so, in order: each one's length and its symbols.
    pub fn names_starting(&self, start: &str, most: usize) -> Vec<(usize, &[Id])> {
        let mut stream = self.names.search(Str::new(start).starts_with()).into_stream();
        let next = || stream.next().map(|(key, place)| (key.len(), self.namesakes_at(place)));
        std::iter::from_fn(next).take(most).collect()
    }

    /// The names that an automaton accepts, with their symbols. fst's own stream decodes a node
    /// before it asks the automaton, which is slow where most are turned down.
    pub fn names_accepted<A: Automaton>(&self, pattern: &A) -> Vec<(Vec<u8>, &[Id])> {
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
                found.push((key, self.namesakes_at(output.cat(node.final_output()).value())));
            }
        }
        found
    }

    pub fn keyed(&self, key: Key) -> impl Iterator<Item = Id> + use<'_> {
        with_hash(&self.keys, key.hash())
    }

    pub fn members(&self, owner: Id) -> &[Id] {
        equal_range(&self.members, owner, |&id| self.entry(id).owner)
    }

    /// The members of `owner` that share a name with `namesake`.
    pub fn members_like(&self, owner: Id, namesake: Id) -> &[Id] {
        let key = |&id: &Id| (self.entry(id).owner, self.entry(id).name);
        equal_range(&self.members, (owner, self.entry(namesake).name), key)
    }

    /// The type, then its superclasses and protocols, each with its distance, the nearest first.
    pub fn lineage(&self, id: Id) -> Vec<(Id, u8)> {
        lineage(&self.supertypes, id)
    }

    fn namesakes_at(&self, place: u64) -> &[Id] {
        let place = place as usize;
        &self.namesakes[place + 1..][..self.namesakes[place] as usize]
    }
}

pub fn key_record(hash: u64, id: Id) -> u64 {
    hash >> ID_BITS << ID_BITS | u64::from(id)
}

fn with_hash(keys: &[u64], hash: u64) -> impl Iterator<Item = Id> {
    equal_range(keys, hash >> ID_BITS, |key| key >> ID_BITS).iter().map(|key| (key & ((1 << ID_BITS) - 1)) as Id)
}

pub fn lineage(supertypes: &[[Id; 2]], id: Id) -> Vec<(Id, u8)> {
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

/// The run of a sorted slice whose key is `wanted`.
pub fn equal_range<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.iter().take_while(|item| key(item) == wanted).count()]
}
