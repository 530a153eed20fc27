//! The first pass of a build: what each row says of itself.

use std::{
    fs::File,
    hash::Hash,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{
    digest,
    error::{Error, OnDisk, Result},
    index::{
        catalog::{
            ID_BITS, Key,
            entry::{Entry, Id, NONE, Shape, Signature, flag, name_key},
            file, key_record,
        },
        fulltext::words,
        store::manifest::{Class, Framework},
    },
    model::{
        availability::{Platform, Support},
        markdown, uri,
    },
    sources::{RowId, xcode_asset::row::Row},
};

/// Numbers the distinct values that it is given.
pub type Table<T> = IndexSet<T, FxBuildHasher>;

/// What the second pass needs of an entry, beside the entry. Each is a hash.
#[derive(Clone, Copy, Default)]
pub struct Links {
    pub parent: u64,
    /// Equal for overloads.
    pub family: u64,
    /// Equal for a member and its inherited copies; zero for what cannot be one.
    pub likeness: u64,
}

/// An entry under a hash. Packed, because a build holds one for every page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub struct Hashed {
    pub hash: u64,
    pub id: Id,
}

/// A name by which a relationship may list a class or a protocol.
pub struct TypeName {
    pub hash: u64,
    pub id: Id,
    pub is_whole_title: bool,
}

/// Holds numbers and no page's text, so that a build's memory grows slowly with the corpus.
pub struct Draft {
    /// Each one's `name` is a place in `names`.
    pub entries: Vec<Entry>,
    pub links: Vec<Links>,
    /// The bytes of each entry's own text.
    pub lengths: Vec<u32>,
    pub uris: Vec<Hashed>,
    /// The records of the keys that are not URIs.
    pub keys: Vec<u64>,
    pub names: Table<String>,
    pub type_names: Vec<TypeName>,
    /// The hashes of a type's URI and of one of its supertypes' names.
    pub supertypes: Vec<[u64; 2]>,
    pub supports: Table<Support>,
    pub classes: Table<Class>,
    pub frameworks: Vec<Framework>,
    framework_names: Table<String>,
    support_of_json: FxHashMap<u64, u16>,
    vocabulary_families: FxHashSet<u64>,
    titles: BufWriter<File>,
    titles_path: PathBuf,
}

impl Draft {
    pub fn create(folder: &Path, estimated_rows: u64) -> Result<Self> {
        let titles_path = folder.join(file::TITLES);
        // Growing would hold a table twice for a moment. What is reserved and never used costs nothing.
        let room = (estimated_rows as usize).min(1 << ID_BITS);
        Ok(Self {
            entries: Vec::with_capacity(room),
            links: Vec::with_capacity(room),
            lengths: Vec::with_capacity(room),
            uris: Vec::with_capacity(room),
            keys: Vec::new(),
            names: Table::default(),
            type_names: Vec::new(),
            supertypes: Vec::new(),
            supports: Table::default(),
            classes: Table::default(),
            frameworks: Vec::new(),
            framework_names: Table::default(),
            support_of_json: FxHashMap::default(),
            vocabulary_families: FxHashSet::default(),
            titles: BufWriter::with_capacity(1 << 16, File::create(&titles_path).on_disk("create", &titles_path)?),
            titles_path,
        })
    }

    /// Returns the row's entry. A list of links gets none.
    pub fn add(&mut self, row_id: RowId, row: &Row, in_vocabulary: bool) -> Result<Option<Id>> {
        let framework = self.count_in_framework(row)?;
        let (page_uri, anchor) = uri::split_anchor(&row.uri);
        let page_hash = Key::Uri(page_uri).hash();
        if let Some(anchor) = anchor.filter(|anchor| markdown::is_link_list(anchor)) {
            if anchor.eq_ignore_ascii_case("Relationships") {
                self.note_supertypes(page_hash, &row.content);
            }
            return Ok(None);
        }
        let mut length = 0;
        for (title, part) in markdown::parts(&row.content) {
            if title == "Relationships" {
                self.note_supertypes(page_hash, part);
            }
            length += if markdown::is_link_list(title) { 0 } else { part.len() as u32 };
        }
        let role = row.role_heading.clone().or_else(|| row.symbol().kind).unwrap_or_default();
        let shape = if anchor.is_some() { Shape::Section } else { Shape::of(row, &role) };
        let (parent_uri, segment) = if anchor.is_some() { (page_uri, "") } else { uri::split_last(page_uri) };
        let flags = flags(row, shape, &role, segment) | if in_vocabulary { flag::IN_VOCABULARY } else { 0 };
        let entry = Entry {
            row: row_id,
            support: self.support(&row.platforms)?,
            framework,
            class: place(&mut self.classes, Class { kind: row.kind.clone(), role })?,
            shape: shape as u8,
            flags,
            ..Entry::default()
        };
        let id = self.push(entry, &row.uri, &row.title, parent_uri)?;
        self.lengths[id as usize] = length;
        if shape == Shape::Section {
            return Ok(Some(id));
        }
        let signature = Signature::of(&row.title, entry.has(flag::QUALIFIED));
        let links = &mut self.links[id as usize];
        links.family = if shape.is_prose() || shape.is_type() { page_hash } else { family(links.parent, &signature) };
        if !entry.has(flag::TOP_LEVEL) && !shape.is_prose() && !shape.is_type() {
            links.likeness = likeness(row, &signature);
        }
        if in_vocabulary && self.vocabulary_families.insert(links.family) {
            self.frameworks[usize::from(framework)].weight += 1.0;
        }
        self.add_keys(id, row, &entry, &signature);
        Ok(Some(id))
    }

    /// Stands in for an owner that has no page, so that its members still resolve.
    pub fn add_absent(&mut self, uri: &str, member: Id) -> Result<Id> {
        let (parent_uri, segment) = uri::split_last(uri);
        let name = uri::segment_name(segment);
        let title = name.split('-').find(|part| part.starts_with(char::is_alphabetic)).unwrap_or(name);
        let entry = Entry {
            shape: Shape::Absent as u8,
            flags: if is_module(parent_uri) { flag::TOP_LEVEL } else { 0 },
            support: place(&mut self.supports, Support::default())?,
            ..self.entries[member as usize]
        };
        let id = self.push(entry, uri, title, parent_uri)?;
        self.links[id as usize].family = Key::Uri(uri).hash();
        Ok(id)
    }

    pub fn finish_titles(&mut self) -> Result<()> {
        self.titles.flush().on_disk("write", &self.titles_path)
    }

    fn push(&mut self, entry: Entry, uri: &str, title: &str, parent_uri: &str) -> Result<Id> {
        let id = self.entries.len() as Id;
        let title_start = self.entries.last().map_or(0, |last| last.title_end);
        let title_end = title_start.checked_add(title.len() as u32).filter(|_| id < 1 << ID_BITS);
        let title_end = title_end.ok_or_else(too_large)?;
        self.titles.write_all(title.as_bytes()).on_disk("write", &self.titles_path)?;
        let name = self.note_names(id, &entry, title);
        self.entries.push(Entry { title_end, owner: NONE, family: id, name, ..entry });
        self.lengths.push(0);
        self.uris.push(Hashed { hash: Key::Uri(uri).hash(), id });
        self.links.push(Links { parent: Key::Uri(parent_uri).hash(), ..Links::default() });
        Ok(id)
    }

    /// Returns the place of the entry's name, or `NONE` for what is no symbol.
    fn note_names(&mut self, id: Id, entry: &Entry, title: &str) -> u32 {
        let shape = entry.shape();
        if matches!(shape, Shape::Class | Shape::Protocol | Shape::Absent) {
            self.type_names.push(TypeName { hash: digest::hash(title), id, is_whole_title: true });
            let last_name = Signature::of(title, true).base;
            if last_name != title {
                self.type_names.push(TypeName { hash: digest::hash(last_name), id, is_whole_title: false });
            }
        }
        let base = Signature::of(title, entry.has(flag::QUALIFIED)).base;
        if shape.is_prose() || shape == Shape::Section || base.is_empty() || base.contains(' ') {
            return NONE;
        }
        self.names.insert_full(name_key(base)).0 as u32
    }

    fn add_keys(&mut self, id: Id, row: &Row, entry: &Entry, signature: &Signature) {
        let mut add = |key: Key| self.keys.push(key_record(key.hash(), id));
        if entry.shape().is_prose() || entry.has(flag::QUALIFIED) || signature.base.contains(' ') {
            add(Key::Title(&row.title));
        }
        if entry.shape() == Shape::Value && signature.base.contains(' ') {
            add(Key::Alias(uri::split_last(&row.uri).1));
        }
        if entry.shape() == Shape::Initializer {
            add(Key::Alias(&row.title));
        }
        if entry.has(flag::ATTRIBUTE) {
            let parts: Vec<&str> = words::parts(signature.base).collect();
            (1..parts.len()).for_each(|first| add(Key::Attribute(&parts[first..].concat())));
        }
        if row.symbol.contains("\"c:")
            && let Some(identifier) = row.symbol().precise_identifier
            && let Some(old_name) = identifier.rsplit([')', '@']).next().filter(|&name| name != signature.base)
        {
            add(Key::Alias(old_name));
        }
    }

    fn count_in_framework(&mut self, row: &Row) -> Result<u16> {
        let place = place(&mut self.framework_names, row.framework.clone())?;
        if usize::from(place) == self.frameworks.len() {
            self.frameworks.push(Framework { name: row.framework.clone(), root: NONE, ..Framework::default() });
        }
        let framework = &mut self.frameworks[usize::from(place)];
        framework.documents += 1;
        if framework.module.is_empty() && !row.uri.starts_with("/tutorials/") && !row.uri.starts_with("/guides/") {
            framework.module = uri::module(&row.uri).to_owned();
        }
        Ok(place)
    }

    fn support(&mut self, json: &str) -> Result<u16> {
        let hash = digest::hash(json);
        if let Some(&place) = self.support_of_json.get(&hash) {
            return Ok(place);
        }
        let place = place(&mut self.supports, Support::of(&Platform::list(json)))?;
        self.support_of_json.insert(hash, place);
        Ok(place)
    }

    fn note_supertypes(&mut self, page: u64, text: &str) {
        self.supertypes.extend(markdown::supertypes(text).into_iter().map(|name| [page, digest::hash(name)]));
    }
}

fn place<T: Eq + Hash>(table: &mut Table<T>, value: T) -> Result<u16> {
    u16::try_from(table.insert_full(value).0).map_err(|_| too_large())
}

fn is_module(path: &str) -> bool {
    path.bytes().filter(|&b| b == b'/').count() <= 2
}

fn flags(row: &Row, shape: Shape, role: &str, segment: &str) -> u8 {
    let head = Signature::of(&row.title, false).base;
    let is_attribute = || {
        let marks = ["@propertyWrapper", "@resultBuilder", "@globalActor", "@attached"];
        row.declaration().is_some_and(|code| marks.iter().any(|mark| code.contains(mark)))
    };
    // A key such as `com.apple.security.app-sandbox` has its dots in the URI too.
    let is_qualified = head.contains('.')
        && head.ends_with(words::is_word_char)
        && !head.contains(' ')
        && !segment.get(..head.len()).is_some_and(|start| start.eq_ignore_ascii_case(head));
    [
        (flag::TOP_LEVEL, shape != Shape::Section && is_module(uri::split_last(&row.uri).0)),
        (flag::QUALIFIED, row.is_symbol() && is_qualified),
        (flag::ATTRIBUTE, (shape.is_type() || shape == Shape::Macro) && is_attribute()),
        (flag::RELEASE_NOTES, row.framework.ends_with("Release Notes") || row.framework == "Updates"),
        (flag::HAS_SUMMARY, !row.summary().is_empty()),
        (flag::STATIC, role.starts_with("Type ") || role.ends_with("Case")),
    ]
    .iter()
    .fold(0, |all, &(flag, holds)| if holds { all | flag } else { all })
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

fn likeness(row: &Row, signature: &Signature) -> u64 {
    let name = digest::hash(signature.base) ^ digest::hash(signature.labels.unwrap_or("")).rotate_left(1);
    name ^ digest::hash(row.summary()).rotate_left(2)
}

fn too_large() -> Error {
    Error::internal("the documentation has more pages or kinds of page than an index holds")
}
