//! An *entry*: what an index knows of one page or section without reading it.

use std::ops;

use bytemuck::{Contiguous, Pod, Zeroable};

use crate::{model::kind::Kind, sources::PageKey};

/// An entry's number takes this many bits, which leaves a byte beside it in a word.
pub const ID_BITS: u32 = 24;

/// An entry's place in its own index's catalog, and in no other.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Pod,
    Zeroable,
    serde::Serialize,
    serde::Deserialize,
)]
#[repr(transparent)]
pub struct EntryId(pub(in crate::index) u32);

impl EntryId {
    pub(in crate::index) fn all() -> impl Iterator<Item = Self> {
        (0..).map(Self)
    }

    /// From the low bits of a word that holds more.
    pub(in crate::index) fn in_word(word: u64) -> Self {
        Self(word as u32 & ((1 << ID_BITS) - 1))
    }
}

impl<T> ops::Index<EntryId> for Vec<T> {
    type Output = T;

    fn index(&self, id: EntryId) -> &T {
        &self[id.0 as usize]
    }
}

impl<T> ops::IndexMut<EntryId> for Vec<T> {
    fn index_mut(&mut self, id: EntryId) -> &mut T {
        &mut self[id.0 as usize]
    }
}

/// An `Option<EntryId>` that can be mapped from a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct OptionalEntry(u32);

impl OptionalEntry {
    pub fn get(self) -> Option<EntryId> {
        self.0.checked_sub(1).map(EntryId)
    }
}

impl From<EntryId> for OptionalEntry {
    fn from(id: EntryId) -> Self {
        Self(id.0 + 1)
    }
}

/// The same for all entries of one folded name in one index. The default is no name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct NameId(pub(in crate::index) u32);

/// The numbers in it are good only in its own index, so other layers get them through the library.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub(in crate::index) key: PageKey,
    /// A place in the table of titles.
    pub(in crate::index) title: u32,
    /// The page one step up the URI.
    pub(in crate::index) owner: OptionalEntry,
    /// A *family* is a symbol's overloads with their sections, which count as one hit. This is its likeliest page.
    pub(in crate::index) family: EntryId,
    pub(in crate::index) name: NameId,
    /// Hundredths; see [`Entry::prior`].
    pub(in crate::index) prior: i16,
    /// Places in the index's small tables.
    pub(in crate::index) availability: u16,
    pub(in crate::index) framework: u16,
    pub(in crate::index) label: u16,
    /// The kind in the low bits, and a bit for each flag.
    kind_and_flags: u16,
    /// Logarithms, in sixteenths.
    log_length: u8,
    log_members: u8,
}

const KIND_MASK: u16 = 0xf;

#[derive(Clone, Copy, Debug)]
#[repr(u16)]
pub enum Flag {
    /// DocC repeats a protocol's members on each type that conforms to it. Such a page is a *copy*.
    InheritedCopy = 1 << 4,
    /// The vocabulary has phrases for it.
    InVocabulary = 1 << 5,
    /// Written with `@`: a property wrapper, result builder, global actor or attached macro.
    Attribute = 1 << 6,
    ReleaseNotes = 1 << 7,
    HasSummary = 1 << 8,
    /// Directly under its framework.
    TopLevel = 1 << 9,
    /// Its title starts with its owners' names.
    Qualified = 1 << 10,
    /// A member of the type itself, not of an instance.
    Static = 1 << 11,
    /// A type that may inherit from more than the index knows of.
    SupertypesUnknown = 1 << 12,
    /// A copy that people know by its own type, as they do `Array.map`, so it ranks as an original.
    WellKnownCopy = 1 << 13,
}

impl Entry {
    pub fn has(&self, flag: Flag) -> bool {
        self.kind_and_flags & flag as u16 != 0
    }

    pub fn kind(&self) -> Kind {
        Kind::from_integer((self.kind_and_flags & KIND_MASK) as u8).unwrap_or_default()
    }

    /// How likely this page is the one meant, among namesakes.
    pub fn prior(&self) -> f32 {
        f32::from(self.prior) / 100.0
    }

    /// Of the bytes of its own text.
    pub fn log_length(&self) -> f32 {
        f32::from(self.log_length) / 16.0
    }

    pub fn log_members(&self) -> f32 {
        f32::from(self.log_members) / 16.0
    }

    pub fn has_members(&self) -> bool {
        self.log_members > 0
    }

    pub(in crate::index) fn of_kind(kind: Kind) -> Self {
        Self { kind_and_flags: kind as u16, ..Self::default() }
    }

    pub(in crate::index) fn set_kind(&mut self, kind: Kind) {
        self.kind_and_flags = self.kind_and_flags & !KIND_MASK | kind as u16;
    }

    pub(in crate::index) fn set(&mut self, flag: Flag, holds: bool) {
        self.kind_and_flags =
            if holds { self.kind_and_flags | flag as u16 } else { self.kind_and_flags & !(flag as u16) };
    }

    pub(in crate::index) fn set_sizes(&mut self, length: u32, members: u32) {
        [self.log_length, self.log_members] = [length, members].map(|count| ((count as f32).ln_1p() * 16.0) as u8);
    }
}
