//! What the index knows of one page without reading it.

use bytemuck::{Pod, Zeroable};

use crate::{
    sources::{RowId, xcode_asset::row::Row},
    text::fold,
};

/// An entry's place in the catalog.
pub type Id = u32;
pub const NONE: Id = Id::MAX;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub row: RowId,
    /// Titles lie end to end in one file.
    pub title_end: u32,
    /// The page one step up the URI.
    pub owner: Id,
    /// The first among this page's overloads; for a section, among its page's.
    pub family: Id,
    /// The same number for pages of the same folded name.
    pub name: u32,
    /// Hundredths; see [`Entry::prior`].
    pub prior: i16,
    pub support: u16,
    pub framework: u16,
    /// Its kind and role, as a place in the manifest's table.
    pub class: u16,
    pub shape: u8,
    pub flags: u8,
    /// The logarithm of its own text's length, in sixteenths.
    pub length: u8,
    /// The logarithm of its number of members, in sixteenths.
    pub members: u8,
}

pub mod flag {
    /// A copy of an inherited member.
    pub const COPY: u8 = 1;
    pub const IN_VOCABULARY: u8 = 1 << 1;
    /// Written with `@`: a property wrapper, result builder, global actor or attached macro.
    pub const ATTRIBUTE: u8 = 1 << 2;
    pub const RELEASE_NOTES: u8 = 1 << 3;
    pub const HAS_SUMMARY: u8 = 1 << 4;
    /// Directly under its framework.
    pub const TOP_LEVEL: u8 = 1 << 5;
    /// Its title starts with its owners' names.
    pub const QUALIFIED: u8 = 1 << 6;
    /// A type or class member, not an instance's.
    pub const STATIC: u8 = 1 << 7;
}

impl Entry {
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub fn shape(&self) -> Shape {
        Shape::ALL.get(usize::from(self.shape)).copied().unwrap_or(Shape::Other)
    }

    /// How likely this page is the one meant, among namesakes.
    pub fn prior(&self) -> f32 {
        f32::from(self.prior) / 100.0
    }

    pub fn log_length(&self) -> f32 {
        f32::from(self.length) / 16.0
    }

    pub fn log_members(&self) -> f32 {
        f32::from(self.members) / 16.0
    }
}

pub fn sixteenths_of_log(count: u32) -> u8 {
    ((count as f32).ln_1p() * 16.0) as u8
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Framework,
    Article,
    Sample,
    Collection,
    Class,
    Protocol,
    Type,
    Alias,
    Initializer,
    Function,
    Value,
    Operator,
    Macro,
    Other,
    Section,
    /// An owner that has members but no page.
    Absent,
}

impl Shape {
    #[rustfmt::skip]
    const ALL: [Self; 16] = [
        Self::Framework, Self::Article, Self::Sample, Self::Collection, Self::Class, Self::Protocol, Self::Type,
        Self::Alias, Self::Initializer, Self::Function, Self::Value, Self::Operator, Self::Macro, Self::Other,
        Self::Section, Self::Absent,
    ];

    /// `role` is the row's role heading, or its symbol kind where it has none.
    pub fn of(row: &Row, role: &str) -> Self {
        if row.uri.bytes().filter(|&b| b == b'/').count() == 2 && !row.uri.starts_with("/guides/") {
            return Self::Framework;
        }
        if !row.is_symbol() {
            return match row.role.as_deref() {
                Some("sampleCode") => Self::Sample,
                Some("collectionGroup" | "collection") => Self::Collection,
                _ => Self::Article,
            };
        }
        let noun = role.rsplit([' ', '.']).next().unwrap_or(role);
        match noun.to_ascii_lowercase().as_str() {
            "class" | "actor" => Self::Class,
            "protocol" => Self::Protocol,
            "structure" | "struct" | "enumeration" | "enum" | "union" => Self::Type,
            "alias" | "typealias" | "associatedtype" | "type" => Self::Alias,
            "initializer" | "init" | "constructor" => Self::Initializer,
            "method" | "function" | "func" | "subscript" => Self::Function,
            "property" | "variable" | "var" | "case" | "key" => Self::Value,
            "operator" | "op" => Self::Operator,
            "macro" => Self::Macro,
            _ => Self::Other,
        }
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Protocol | Self::Type)
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Self::Framework | Self::Article | Self::Sample | Self::Collection)
    }

    pub fn is_page(self) -> bool {
        !matches!(self, Self::Section | Self::Absent)
    }
}

/// A symbol's title taken apart: `data(from:delegate:)`, `String.Encoding`, `==(_:_:)`.
#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    pub base: &'a str,
    /// What stands between the parentheses.
    pub labels: Option<&'a str>,
}

impl<'a> Signature<'a> {
    pub fn of(title: &'a str, qualified: bool) -> Self {
        let (head, labels) = match title.strip_suffix(')').and_then(|open| open.split_once('(')) {
            Some((head, labels)) if !head.is_empty() && !head.ends_with(' ') => (head, Some(labels)),
            _ => (title, None),
        };
        Self { base: if qualified { head.rsplit('.').next().unwrap_or(head) } else { head }, labels }
    }

    pub fn labels(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.labels.unwrap_or("").split_terminator(':')
    }
}

/// A name's key in the dictionary. An operator is its own key.
pub fn name_key(name: &str) -> String {
    let folded = fold(name);
    if folded.is_empty() { name.to_owned() } else { folded }
}
