//! The first pass of a build: what each page says of itself.

use std::{hash::Hash, path::Path};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{supertypes::Relationships, titles::Titles};
use crate::{
    digest,
    error::{Error, Result},
    index::{
        catalog::{
            Key,
            entry::{Entry, EntryId, Flag, ID_BITS, NameId},
            key_record, name_key,
        },
        fulltext::words,
        store::manifest::Framework,
    },
    model::{
        availability::Availability,
        inline,
        kind::Kind,
        page::{Label, Page, Symbol},
        signature::Signature,
        uri,
    },
    sources::PageKey,
};

/// Numbers the distinct values that it is given.
pub type Numbering<T> = IndexSet<T, FxBuildHasher>;

/// The hashes by which linking ties an entry to others.
#[derive(Clone, Copy, Default)]
pub struct Ties {
    /// Of the owner's URI.
    pub owner: u64,
    /// Equal for overloads.
    pub family: u64,
    /// Equal for members of one name and one summary, as a member and its copies are. Zero for what is no member.
    pub likeness: u64,
}

/// An entry under a hash. Packed, because a build holds one for every page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub struct Hashed {
    pub hash: u64,
    pub id: EntryId,
}

/// Holds numbers and no page's text, so that a build's memory grows slowly with the source.
pub struct Draft {
    /// Each one's name is a place in `names`.
    pub entries: Vec<Entry>,
    pub ties: Vec<Ties>,
    /// The bytes of each entry's own text.
    pub lengths: Vec<u32>,
    pub uris: Vec<Hashed>,
    /// The records of the keys that are not URIs.
    pub keys: Vec<u64>,
    /// The first is empty, for what has no name.
    pub names: Numbering<String>,
    pub relationships: Relationships,
    pub availabilities: Numbering<Availability>,
    pub labels: Numbering<Label>,
    pub frameworks: Vec<Framework>,
    framework_names: Numbering<String>,
    vocabulary_families: FxHashSet<u64>,
    pub titles: Titles,
}

impl Draft {
    pub fn create(folder: &Path, estimated_pages: u64) -> Result<Self> {
        // Growing would hold a table twice for a moment. What is reserved and never used costs nothing.
        let room = (estimated_pages as usize).min(1 << ID_BITS);
        Ok(Self {
            entries: Vec::with_capacity(room),
            ties: Vec::with_capacity(room),
            lengths: Vec::with_capacity(room),
            uris: Vec::with_capacity(room),
            keys: Vec::new(),
            names: Numbering::from_iter([String::new()]),
            relationships: Relationships::default(),
            availabilities: Numbering::from_iter([Availability::default()]),
            labels: Numbering::default(),
            frameworks: Vec::new(),
            framework_names: Numbering::default(),
            vocabulary_families: FxHashSet::default(),
            titles: Titles::create(folder)?,
        })
    }

    /// Returns the page's entry. A list of links gets none.
    pub fn add(&mut self, key: PageKey, page: &Page, in_vocabulary: bool) -> Result<Option<EntryId>> {
        let framework = self.count_in_framework(page)?;
        if let Some(listed) = &page.supertypes {
            self.relationships.note_supertypes(page.parent.as_ref().unwrap_or(&page.uri), listed);
        }
        if !page.is_searched() {
            return Ok(None);
        }
        let owner_uri = page.parent.as_deref().unwrap_or_else(|| uri::split_last(&page.uri).0);
        let mut entry = flagged_entry(page, owner_uri);
        entry.set(Flag::InVocabulary, in_vocabulary);
        entry.key = key;
        entry.framework = framework;
        entry.label = number(&mut self.labels, &page.label)?;
        entry.availability =
            number(&mut self.availabilities, &Availability::of(page.platforms.as_deref().unwrap_or_default()))?;
        let id = self.push(entry, &page.uri, &page.title, owner_uri)?;
        // The title counts, so that a page of a bare declaration is not taken for an empty one.
        self.lengths[id] = (page.title.len() + page.markdown.len()) as u32;
        if page.kind == Kind::Section {
            return Ok(Some(id));
        }

        let signature = Signature::of(&page.title, entry.has(Flag::Qualified));
        let ties = &mut self.ties[id];
        let has_overloads = !page.kind.is_prose() && !page.kind.is_type();
        ties.family = if has_overloads { family(ties.owner, &signature) } else { self.uris[id].hash };
        if has_overloads && !entry.has(Flag::TopLevel) {
            ties.likeness = likeness(page, &signature);
        }
        if in_vocabulary && self.vocabulary_families.insert(ties.family) {
            self.frameworks[usize::from(framework)].weight += 1.0;
        }
        self.add_keys(id, page, &entry, &signature);
        Ok(Some(id))
    }

    /// Stands in for an owner that has no page, so that its members still resolve.
    pub fn add_missing_owner(&mut self, uri: &str, member: EntryId) -> Result<EntryId> {
        let (owner_uri, segment) = uri::split_last(uri);
        let name = uri::segment_name(segment);
        let title = name.split('-').find(|part| part.starts_with(char::is_alphabetic)).unwrap_or(name);
        let mut entry = Entry::of_kind(Kind::MissingOwner);
        let member = &self.entries[member];
        (entry.key, entry.framework, entry.label) = (member.key, member.framework, member.label);
        entry.set(Flag::TopLevel, is_module(owner_uri));
        let id = self.push(entry, uri, title, owner_uri)?;
        self.ties[id].family = self.uris[id].hash;
        Ok(id)
    }

    fn push(&mut self, mut entry: Entry, uri: &str, title: &str, owner_uri: &str) -> Result<EntryId> {
        let id = EntryId(self.entries.len() as u32);
        if id.0 >= 1 << ID_BITS {
            return Err(too_large());
        }
        entry.title = self.titles.place_of(title)?;
        entry.family = id;
        if !entry.kind().is_prose() && entry.kind() != Kind::Section && uri.starts_with("/documentation/") {
            self.relationships.note_type(id, entry.kind(), title);
            let base = Signature::of(title, entry.has(Flag::Qualified)).base;
            if !base.contains(' ') {
                entry.name = NameId(self.names.insert_full(name_key(base)).0 as u32);
            }
        }
        self.entries.push(entry);
        self.lengths.push(0);
        self.uris.push(Hashed { hash: Key::Uri(uri).hash(), id });
        self.ties.push(Ties { owner: Key::Uri(owner_uri).hash(), ..Ties::default() });
        Ok(id)
    }

    fn add_keys(&mut self, id: EntryId, page: &Page, entry: &Entry, signature: &Signature) {
        let mut add = |key: Key| self.keys.push(key_record(key.hash(), id));
        if page.kind.is_prose() || entry.has(Flag::Qualified) || signature.base.contains(' ') {
            add(Key::Title(&page.title));
        }
        if page.kind == Kind::Value && signature.base.contains(' ') {
            add(Key::Alias(uri::split_last(&page.uri).1));
        }
        if page.kind == Kind::Initializer {
            add(Key::Alias(&page.title));
        }
        if entry.has(Flag::Attribute) {
            let parts: Vec<&str> = words::parts(signature.base).collect();
            (1..parts.len()).for_each(|first| add(Key::Attribute(&parts[first..].concat())));
        }
        if let Some(old_name) = page.symbol.as_ref().and_then(Symbol::c_name).filter(|&name| name != signature.base) {
            add(Key::Alias(old_name));
        }
    }

    fn count_in_framework(&mut self, page: &Page) -> Result<u16> {
        let place = number(&mut self.framework_names, &page.framework)?;
        if usize::from(place) == self.frameworks.len() {
            self.frameworks.push(Framework { name: page.framework.clone(), ..Framework::default() });
        }
        let framework = &mut self.frameworks[usize::from(place)];
        framework.documents += 1;
        if framework.module.is_empty() && ["/documentation/", "/design/"].iter().any(|root| page.uri.starts_with(root))
        {
            framework.module = uri::module(&page.uri).to_owned();
        }
        Ok(place)
    }
}

fn number<T: Clone + Eq + Hash>(numbering: &mut Numbering<T>, value: &T) -> Result<u16> {
    let place = numbering.get_index_of(value).unwrap_or_else(|| numbering.insert_full(value.clone()).0);
    u16::try_from(place).map_err(|_| too_large())
}

fn is_module(path: &str) -> bool {
    path.bytes().filter(|&byte| byte == b'/').count() <= 2
}

fn flagged_entry(page: &Page, owner_uri: &str) -> Entry {
    let head = Signature::of(&page.title, false).base;
    let is_attribute = || {
        let marks = ["@propertyWrapper", "@resultBuilder", "@globalActor", "@attached"];
        page.declaration().is_some_and(|code| marks.iter().any(|mark| code.contains(mark)))
    };
    // A key such as `com.apple.security.app-sandbox` has its dots in the URI too.
    let is_qualified = head.contains('.')
        && head.ends_with(words::is_word_char)
        && !head.contains(' ')
        && !uri::split_last(&page.uri).1.get(..head.len()).is_some_and(|start| start.eq_ignore_ascii_case(head));
    let role = &page.label.role;
    let mut entry = Entry::of_kind(page.kind);
    entry.set(Flag::TopLevel, page.kind != Kind::Section && is_module(owner_uri));
    entry.set(Flag::Qualified, page.symbol.is_some() && is_qualified);
    entry.set(Flag::Attribute, (page.kind.is_type() || page.kind == Kind::Macro) && is_attribute());
    entry.set(Flag::ReleaseNotes, page.framework.ends_with("Release Notes") || page.framework == "Updates");
    entry.set(Flag::HasSummary, page.summary.is_some());
    entry.set(Flag::Static, role.starts_with("Type ") || role.ends_with("Case"));
    entry
}

/// Overloads share a base name. Initializers, and callbacks such as `tableView(_:didSelectRowAt:)`,
/// are told apart by their labels.
fn family(owner: u64, signature: &Signature) -> u64 {
    let mut labels = signature.labels();
    let (first, second) = (labels.next().unwrap_or(""), labels.next().unwrap_or(""));
    let is_callback = first == "_" && (words::parts(second).nth(1).is_some() || labels.any(|l| l.starts_with("did")));
    let distinction = match signature.base {
        "init" => first,
        _ if is_callback => signature.labels.unwrap_or(""),
        _ => "",
    };
    owner ^ digest::hash(signature.base) ^ digest::hash(distinction).rotate_left(1)
}

fn likeness(page: &Page, signature: &Signature) -> u64 {
    let name = digest::hash(signature.base) ^ digest::hash(signature.labels.unwrap_or("")).rotate_left(1);
    // A copy in another framework may lose its links and their backticks, but keeps its words.
    let summary = inline::without_links(page.summary().unwrap_or(""));
    let mut letters = summary.as_bytes().to_vec();
    letters.retain(|&byte| byte != b'`');
    name ^ digest::hash(letters).rotate_left(2)
}

pub fn too_large() -> Error {
    Error::internal("the documentation has more pages or kinds of page than an index holds")
}
