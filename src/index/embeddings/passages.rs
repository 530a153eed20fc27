//! The passages that an index keeps of each family, as tokens, which take a fraction of a vector's room.
//!
//! A family's record is its passages end to end. Each is a word with its role and its number of tokens, a word with
//! its vector's length, and the tokens.

use std::io;

use bytemuck::{Contiguous, Pod, Zeroable};

use super::table::{Token, Vector, WIDTH};
use crate::index::{
    catalog::entry::EntryId,
    store::pack::{Pack, Table},
};

pub(super) mod tables {
    pub const PASSAGES: &str = "passages";
    pub const RECORDS: &str = "records";
    pub const SKETCHES: &str = "sketches";
    pub const SKETCHED: &str = "sketched";
}

pub const NAME_TOKENS: usize = 16;
/// A vector's length is stored in steps of this.
const LENGTH_STEP: f32 = 1.0 / 256.0;

#[derive(Clone, Copy, Debug, PartialEq, Contiguous)]
#[repr(u16)]
pub enum Role {
    /// Its length is that of the page's name and summary together.
    Summary,
    /// The start of the discussion. Its length is that of name, summary and opening together.
    Opening,
    /// A heading and the start of its text. Its length is with the page's name.
    Section,
    /// One of the vocabulary's phrases.
    Phrase,
}

#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub role: Role,
    pub length: f32,
    pub tokens: &'a [Token],
}

impl Passage<'_> {
    pub(super) fn push_to(&self, record: &mut Vec<u16>) {
        record.extend([(self.role as u16) << 8 | self.tokens.len() as u16, (self.length / LENGTH_STEP) as u16]);
        record.extend_from_slice(bytemuck::cast_slice(self.tokens));
    }
}

pub(super) fn passages_in(mut record: &[u16]) -> impl Iterator<Item = Passage<'_>> {
    std::iter::from_fn(move || {
        let (&[head, length], rest) = record.split_first_chunk()?;
        let tokens;
        (tokens, record) = rest.split_at_checked(usize::from(head & 0xff))?;
        let length = f32::from(length.max(1)) * LENGTH_STEP;
        Some(Passage { role: Role::from_integer(head >> 8)?, length, tokens: bytemuck::cast_slice(tokens) })
    })
}

/// A vector's *sketch*: the sign of each of its values.
pub type Sketch = [u64; WIDTH / 64];

pub fn sketch_of(vector: &Vector) -> Sketch {
    let signs = |values: &[f32; 64]| values.iter().rev().fold(0, |bits, &value| bits << 1 | u64::from(value > 0.0));
    std::array::from_fn(|word| signs(&vector.as_chunks().0[word]))
}

/// Where a family's record starts. It ends where the next one starts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RecordPlace {
    pub family: EntryId,
    pub start: u32,
}

pub struct Passages {
    words: Table<u16>,
    /// In order of family.
    records: Table<RecordPlace>,
    /// Those of the passages that a search by meaning alone may find, and the family of each.
    pub(super) sketches: Table<Sketch>,
    pub(super) sketched: Table<EntryId>,
}

impl Passages {
    pub fn open(pack: &Pack) -> io::Result<Self> {
        Ok(Self {
            words: pack.table(tables::PASSAGES)?,
            records: pack.table(tables::RECORDS)?,
            sketches: pack.table(tables::SKETCHES)?,
            sketched: pack.table(tables::SKETCHED)?,
        })
    }

    pub fn of(&self, family: EntryId) -> impl Iterator<Item = Passage<'_>> {
        let record = self.records.binary_search_by_key(&family, |record| record.family).map_or(&[][..], |at| {
            let end = self.records.get(at + 1).map_or(self.words.len(), |next| next.start as usize);
            &self.words[self.records[at].start as usize..end]
        });
        passages_in(record)
    }

    pub fn sketches_of(&self, family: EntryId) -> &[Sketch] {
        let start = self.sketched.partition_point(|&other| other < family);
        &self.sketches[start..][..self.sketched[start..].iter().take_while(|&&other| other == family).count()]
    }

    pub fn vector_count(&self) -> usize {
        self.sketches.len()
    }
}
