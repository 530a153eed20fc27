//! The *library*: every source with its index, queried as one. Each pair is a *part*.
//!
//! A library never changes, so a call that holds one is not disturbed by a rebuild.

use std::{
    cmp::Reverse,
    sync::{Arc, OnceLock},
};

use bytemuck::{Pod, Zeroable};
use fst::Automaton;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Index,
    catalog::{
        Catalog, Key,
        entry::{Entry, EntryId, Flag, ID_BITS, NameId},
    },
    embeddings::passages::{Passage, Passages, Sketch},
    fulltext::TextIndex,
    store::manifest::Framework,
};
use crate::{
    digest,
    error::Result,
    model::{
        availability::Availability,
        kind::Kind,
        page::{Label, Page},
        signature::Signature,
        uri::Uri,
    },
    sources::{Shortcut, Source},
};

/// A page or section of one library: its part in the top byte, and its entry in that part's index below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct PageId(u32);

impl PageId {
    pub(super) fn new(part: usize, entry: EntryId) -> Self {
        Self((part as u32) << ID_BITS | entry.0)
    }

    /// For a bit set or a hash table.
    pub fn number(self) -> usize {
        self.0 as usize
    }

    fn part(self) -> usize {
        (self.0 >> ID_BITS) as usize
    }

    fn entry(self) -> EntryId {
        EntryId::in_word(self.0.into())
    }

    /// Another entry of the same part.
    fn beside(self, entry: EntryId) -> Self {
        Self::new(self.part(), entry)
    }
}

/// A framework of one part of one library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameworkId(u8, u16);

/// A label of one part of one library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LabelId(u8, u16);

/// A folded name, looked up once in each part.
pub struct Name(Vec<Option<NameId>>);

#[derive(Clone)]
pub struct Part {
    pub source: Arc<dyn Source>,
    pub index: Arc<Index>,
}

impl Part {
    pub fn shortcuts(&self) -> &[Shortcut] {
        &self.index.shortcuts
    }

    /// If not, it must not be read again: reading a mapped file past its new end kills the process.
    pub fn is_intact(&self) -> bool {
        self.index.pack.is_intact()
    }

    /// Whether another process could write to what is mapped.
    pub fn is_shared(&self) -> bool {
        self.index.pack.is_shared()
    }
}

#[derive(Clone)]
pub struct Library {
    parts: Vec<Part>,
    framework_names: OnceLock<FxHashMap<String, Vec<FrameworkId>>>,
}

impl Library {
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts, framework_names: OnceLock::new() }
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Two libraries of one identity hold the same entries under the same ids.
    pub fn identity(&self) -> u64 {
        let identities: Vec<u64> = self.parts.iter().map(|part| part.index.manifest.identity).collect();
        digest::hash(bytemuck::cast_slice::<_, u8>(&identities))
    }

    pub fn documents(&self) -> u64 {
        self.parts.iter().map(|part| part.index.manifest.counts.documents()).sum()
    }

    pub fn ids(&self) -> impl Iterator<Item = PageId> {
        let of_part = |(part, catalog): (usize, &Catalog)| {
            EntryId::all().take(catalog.entry_count()).map(move |entry| PageId::new(part, entry))
        };
        self.catalogs().flat_map(of_part)
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &TextIndex> {
        self.parts.iter().map(|part| &part.index.text)
    }

    pub(super) fn passages_by_part(&self) -> impl Iterator<Item = &Passages> {
        self.parts.iter().map(|part| &part.index.passages)
    }

    pub fn vector_count(&self) -> usize {
        self.passages_by_part().map(Passages::vector_count).sum()
    }

    fn catalogs(&self) -> impl Iterator<Item = (usize, &Catalog)> {
        self.parts.iter().map(|part| &part.index.catalog).enumerate()
    }

    fn catalog(&self, id: PageId) -> &Catalog {
        &self.parts[id.part()].index.catalog
    }
}

/// One page.
impl Library {
    pub fn load(&self, id: PageId) -> Result<Page> {
        let part = &self.parts[id.part()];
        part.source.load(self.entry(id).key, part.shortcuts())
    }

    pub fn sections(&self, id: PageId, page: &Page) -> Result<Vec<Page>> {
        let part = &self.parts[id.part()];
        part.source.sections(&page.uri, part.shortcuts())
    }

    pub fn passages(&self, family: PageId) -> impl Iterator<Item = Passage<'_>> {
        self.parts[family.part()].index.passages.of(family.entry())
    }

    pub(super) fn sketches(&self, family: PageId) -> &[Sketch] {
        self.parts[family.part()].index.passages.sketches_of(family.entry())
    }

    pub fn entry(&self, id: PageId) -> &Entry {
        self.catalog(id).entry(id.entry())
    }

    pub fn kind(&self, id: PageId) -> Kind {
        self.entry(id).kind()
    }

    pub fn title(&self, id: PageId) -> &str {
        str::from_utf8(self.title_bytes(id)).unwrap_or("")
    }

    /// For scans of many titles, where checking their UTF-8 would cost the most.
    pub fn title_bytes(&self, id: PageId) -> &[u8] {
        self.catalog(id).title(id.entry())
    }

    pub fn signature(&self, id: PageId) -> Signature<'_> {
        Signature::of(self.title(id), self.entry(id).has(Flag::Qualified))
    }

    /// `UIControl.isEnabled`
    pub fn full_name(&self, id: PageId) -> String {
        match self.owning_type(id).filter(|&owner| self.kind(owner).is_type()) {
            Some(owner) if !self.entry(id).has(Flag::Qualified) => format!("{}.{}", self.title(owner), self.title(id)),
            _ => self.title(id).to_owned(),
        }
    }

    pub fn availability(&self, id: PageId) -> &Availability {
        self.catalog(id).availability(id.entry())
    }

    /// Orders one type's members by folded name.
    pub fn name_order(&self, id: PageId) -> impl Ord + use<> {
        (id.part(), self.entry(id).name)
    }

    pub fn are_namesakes(&self, a: PageId, b: PageId) -> bool {
        self.name_order(a) == self.name_order(b)
    }
}

/// How pages stand to each other.
impl Library {
    pub fn owner(&self, id: PageId) -> Option<PageId> {
        self.entry(id).owner.get().map(|owner| id.beside(owner))
    }

    /// The owner, unless that is only the framework.
    pub fn owning_type(&self, id: PageId) -> Option<PageId> {
        self.owner(id).filter(|_| !self.entry(id).has(Flag::TopLevel))
    }

    /// The page that an id stands for: itself, or a section's page.
    pub fn page(&self, id: PageId) -> PageId {
        self.owner(id).filter(|_| self.kind(id) == Kind::Section).unwrap_or(id)
    }

    /// The likeliest of its overloads, which stands for them all.
    pub fn family(&self, id: PageId) -> PageId {
        id.beside(self.entry(id).family)
    }

    pub fn members(&self, owner: PageId) -> impl Iterator<Item = PageId> + use<'_> {
        self.catalog(owner).members(owner.entry()).iter().map(move |&member| owner.beside(member))
    }

    pub fn members_named(&self, owner: PageId, name: &Name) -> impl Iterator<Item = PageId> + use<'_> {
        let members =
            name.0[owner.part()].map_or(&[][..], |name| self.catalog(owner).members_named(owner.entry(), name));
        members.iter().map(move |&member| owner.beside(member))
    }

    /// The type, then its superclasses and protocols, each with its distance, the nearest first.
    pub fn lineage(&self, id: PageId) -> Vec<(PageId, u8)> {
        let lineage = self.catalog(id).lineage(id.entry());
        lineage.into_iter().map(|(ancestor, distance)| (id.beside(ancestor), distance)).collect()
    }
}

/// Finding pages.
impl Library {
    pub fn name(&self, key: &str) -> Name {
        Name(self.catalogs().map(|(_, catalog)| catalog.name(key)).collect())
    }

    /// The symbols of a folded name, the likeliest first.
    pub fn named(&self, key: &str) -> impl Iterator<Item = PageId> + use<'_> {
        let lists = self.catalogs().filter_map(|(part, catalog)| Some(self.namesakes(part, catalog.name(key)?)));
        lists.kmerge_by(|&a: &PageId, &b: &PageId| self.entry(a).prior > self.entry(b).prior)
    }

    /// Each part's first `most` names that start so: each one's length and its symbols.
    pub fn names_starting(&self, start: &str, most: usize) -> Vec<(usize, impl Iterator<Item = PageId>)> {
        let of_part = |(part, catalog): (usize, &Catalog)| {
            catalog
                .names_starting(start, most)
                .into_iter()
                .map(move |(length, name)| (length, self.namesakes(part, name)))
        };
        self.catalogs().flat_map(of_part).collect()
    }

    /// The names that an automaton accepts, with their symbols.
    pub fn names_accepted(&self, pattern: &impl Automaton) -> Vec<(Vec<u8>, impl Iterator<Item = PageId>)> {
        let of_part = |(part, catalog): (usize, &Catalog)| {
            catalog.names_accepted(pattern).into_iter().map(move |(key, name)| (key, self.namesakes(part, name)))
        };
        self.catalogs().flat_map(of_part).collect()
    }

    pub fn keyed(&self, key: Key) -> impl Iterator<Item = PageId> + use<'_> {
        let hash = key.hash();
        self.catalogs().flat_map(move |(part, catalog)| catalog.keyed(hash).map(move |entry| PageId::new(part, entry)))
    }

    /// The page at an address in any letter case, and among pages that differ only in case the one spelled so.
    pub fn locate(&self, uri: &Uri) -> Result<Option<PageId>> {
        for path in &uri.spellings {
            let pages: Vec<PageId> = self.keyed(Key::Uri(path)).filter(|&id| self.kind(id).is_page()).collect();
            for &id in pages.iter().skip(1) {
                if self.load(id)?.uri == *path {
                    return Ok(Some(id));
                }
            }
            if let Some(&first) = pages.first() {
                return Ok(Some(first));
            }
        }
        Ok(None)
    }

    fn namesakes(&self, part: usize, name: NameId) -> impl Iterator<Item = PageId> + use<'_> {
        self.parts[part].index.catalog.namesakes(name).iter().map(move |&entry| PageId::new(part, entry))
    }
}

/// Frameworks and labels.
impl Library {
    pub fn frameworks(&self) -> impl Iterator<Item = (FrameworkId, &Framework)> {
        (0..).zip(&self.parts).flat_map(|(at, part)| {
            (0..)
                .zip(&part.index.manifest.frameworks)
                .map(move |(place, framework)| (FrameworkId(at, place), framework))
        })
    }

    pub fn framework(&self, FrameworkId(part, place): FrameworkId) -> &Framework {
        &self.parts[usize::from(part)].index.manifest.frameworks[usize::from(place)]
    }

    pub fn framework_id(&self, id: PageId) -> FrameworkId {
        FrameworkId(id.part() as u8, self.entry(id).framework)
    }

    pub fn framework_of(&self, id: PageId) -> &Framework {
        self.framework(self.framework_id(id))
    }

    /// The framework's own page, or the stand-in for it.
    pub fn root(&self, framework: FrameworkId) -> Option<PageId> {
        Some(PageId::new(framework.0.into(), self.framework(framework).root?))
    }

    /// The frameworks that go by a folded name or module name, the largest first.
    pub fn frameworks_named(&self, folded: &str) -> &[FrameworkId] {
        let names = self.framework_names.get_or_init(|| {
            let mut names = FxHashMap::<String, Vec<FrameworkId>>::default();
            for (id, framework) in self.frameworks().sorted_by_key(|(_, framework)| Reverse(framework.documents)) {
                for name in framework.folded_names() {
                    names.entry(name).or_default().push(id);
                }
            }
            names
        });
        names.get(folded).map_or(&[], Vec::as_slice)
    }

    pub fn framework_roots(&self, folded: &str) -> impl Iterator<Item = PageId> + use<'_> {
        self.frameworks_named(folded).iter().filter_map(|&framework| self.root(framework))
    }

    pub fn labels(&self) -> impl Iterator<Item = (LabelId, &Label)> {
        (0..).zip(&self.parts).flat_map(|(at, part)| {
            (0..).zip(&part.index.manifest.labels).map(move |(place, label)| (LabelId(at, place), label))
        })
    }

    pub fn label_id(&self, id: PageId) -> LabelId {
        LabelId(id.part() as u8, self.entry(id).label)
    }

    pub fn label(&self, id: PageId) -> &Label {
        &self.parts[id.part()].index.manifest.labels[usize::from(self.entry(id).label)]
    }
}
