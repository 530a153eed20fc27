//! BM25 over tantivy's postings, each field scored apart so that the ranking can weigh them.

mod directory;
pub mod words;
pub mod writer;
use std::{
    io,
    sync::{Arc, LazyLock},
};

use bytemuck::{Pod, Zeroable};
use tantivy::{
    InvertedIndexReader, SegmentReader,
    fieldnorm::FieldNormReader,
    postings::{BlockSegmentPostings, TermInfo},
    schema::IndexRecordOption,
};

use self::directory::PackDirectory;
use super::{
    catalog::entry::{EntryId, ID_BITS},
    library::{Library, PageId},
    store::pack::{Pack, Table},
};
use crate::{sorted::set_bits, text::fold};

const DOCS_TABLE: &str = "docs";
pub const MAX_TERMS: usize = 32;
const FIELDS: usize = Field::ALL.len();
/// Documents scored at a time: few enough for the processor's cache.
const WINDOW: usize = 1024;
const SATURATION: f32 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Title,
    /// The names of the framework and the owner.
    Context,
    Summary,
    Body,
    /// All of a page's vocabulary phrases.
    Phrases,
}

impl Field {
    pub const ALL: [Self; 5] = [Self::Title, Self::Context, Self::Summary, Self::Body, Self::Phrases];

    /// The length in terms at which a match counts in full, and how much length matters.
    fn typical_length(self) -> (f32, f32) {
        [(4.0, 0.6), (4.0, 0.2), (10.0, 0.5), (150.0, 0.6), (30.0, 0.4)][self as usize]
    }
}

impl From<Field> for tantivy::schema::Field {
    fn from(field: Field) -> Self {
        Self::from_field_id(field as u32)
    }
}

/// Which entry one of tantivy's documents stands for.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct StoredDoc {
    entry: EntryId,
    /// The prior, in eighths, rides in the top byte, so that a scan need not touch the entries.
    family_and_prior: u32,
}

impl StoredDoc {
    pub(super) fn new(entry: EntryId, family: EntryId, prior: f32) -> Self {
        Self { entry, family_and_prior: family.0 | u32::from((prior * 8.0) as u8) << ID_BITS }
    }

    fn in_part(self, part: usize) -> Doc {
        Doc {
            entry: PageId::new(part, self.entry),
            family: PageId::new(part, EntryId::in_word(self.family_and_prior.into())),
            prior: (self.family_and_prior >> ID_BITS) as f32 / 8.0,
        }
    }
}

/// A page or a section that matched.
#[derive(Clone, Copy, Debug)]
pub struct Doc {
    pub entry: PageId,
    pub family: PageId,
    pub prior: f32,
}

/// One document's match.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scores {
    pub fields: [f32; FIELDS],
    /// The summed weight of the terms that it has in any field.
    pub coverage: f32,
    /// The same, without its vocabulary phrases.
    pub own_coverage: f32,
    terms: u32,
}

impl Scores {
    /// Raises each score to the other's, scaled, where that is higher.
    pub fn keep_higher(&mut self, other: &Self, scale: f32) {
        self.fields.iter_mut().zip(other.fields).for_each(|(own, other)| *own = own.max(scale * other));
        self.coverage = self.coverage.max(scale * other.coverage);
        self.own_coverage = self.own_coverage.max(scale * other.own_coverage);
    }
}

/// A query term, looked up.
#[derive(Clone)]
pub struct Postings {
    pub weight: f32,
    /// The most documents that have it in any one field.
    pub documents: u32,
    /// By segment, through all the parts, then by field.
    lists: Vec<[Option<TermInfo>; FIELDS]>,
}

struct Segment {
    fields: Vec<(Arc<InvertedIndexReader>, FieldNormReader)>,
    first_doc: usize,
    docs: u32,
}

pub struct TextIndex {
    segments: Vec<Segment>,
    docs: Table<StoredDoc>,
}

struct Cursor<'a> {
    blocks: BlockSegmentPostings,
    taken: usize,
    lengths: &'a FieldNormReader,
    field: usize,
    term_bit: u32,
    weight: f32,
}

impl TextIndex {
    /// Opens the segments directly: tantivy's reader would write a lock file.
    pub fn open(pack: &Pack) -> io::Result<Self> {
        let segments = Self::open_segments(pack).map_err(io::Error::other)?;
        Ok(Self { segments, docs: pack.table(DOCS_TABLE)? })
    }

    fn open_segments(pack: &Pack) -> tantivy::Result<Vec<Segment>> {
        let mut segments = Vec::new();
        let mut first_doc = 0;
        for segment in tantivy::Index::open(PackDirectory(Arc::new(pack.files())))?.searchable_segments()? {
            let reader = SegmentReader::open(&segment)?;
            let open =
                |field: Field| Ok((reader.inverted_index(field.into())?, reader.get_fieldnorms_reader(field.into())?));
            let fields = Field::ALL.into_iter().map(open).collect::<tantivy::Result<_>>()?;
            segments.push(Segment { fields, first_doc, docs: reader.max_doc() });
            first_doc += reader.max_doc() as usize;
        }
        Ok(segments)
    }
}

/// BM25's denominator term, by field and stored length.
static DAMPING: LazyLock<[[f32; 256]; FIELDS]> = LazyLock::new(|| {
    Field::ALL.map(Field::typical_length).map(|(typical, slope)| {
        std::array::from_fn(|id| {
            SATURATION * (1.0 - slope + slope * FieldNormReader::id_to_fieldnorm(id as u8) as f32 / typical)
        })
    })
});

/// Every segment, with its part's number and its documents.
fn segments(library: &Library) -> impl Iterator<Item = (usize, &Segment, &[StoredDoc])> {
    library.texts().enumerate().flat_map(|(part, text)| {
        text.segments
            .iter()
            .map(move |segment| (part, segment, &text.docs[segment.first_doc..][..segment.docs as usize]))
    })
}

/// The term's lists, weighted by its rarity in all the parts together, so that their scores compare.
pub fn postings(library: &Library, term: &str) -> Postings {
    let look_up =
        |segment: &Segment| std::array::from_fn(|field| segment.fields[field].0.terms().get(term).ok().flatten());
    let lists: Vec<[Option<TermInfo>; FIELDS]> = segments(library).map(|(_, segment, _)| look_up(segment)).collect();
    let in_field = |field: usize| lists.iter().flat_map(|list| &list[field]).map(|info| info.doc_freq).sum::<u32>();
    let documents = (0..FIELDS).map(in_field).max().unwrap_or(0);
    let all_documents: usize = library.texts().map(|text| text.docs.len()).sum();
    let weight = ((all_documents as f32 + 1.0) / (documents as f32 + 0.5)).ln_1p();
    Postings { weight, documents, lists }
}

/// How many pages' text has the word.
pub fn pages_with(library: &Library, word: &str) -> u32 {
    let folded = fold(word);
    postings(library, &words::stem(&folded)).documents.max(postings(library, &folded).documents)
}

/// Visits every document that has one of the first [`MAX_TERMS`] terms .
pub fn scan(library: &Library, terms: &[Postings], mut visit: impl FnMut(Doc, &Scores)) {
    let (mut window, mut found) = (vec![Scores::default(); WINDOW], Vec::with_capacity(WINDOW));
    for (place, (part, segment, docs)) in segments(library).enumerate() {
        let mut cursors = Vec::new();
        for (term, postings) in terms.iter().take(MAX_TERMS).enumerate() {
            for field in 0..FIELDS {
                let (index, lengths) = &segment.fields[field];
                let read = |info| index.read_block_postings_from_terminfo(info, IndexRecordOption::WithFreqs).ok();
                let Some(blocks) = postings.lists[place][field].as_ref().and_then(read) else { continue };
                cursors.push(Cursor { blocks, taken: 0, lengths, field, term_bit: 1 << term, weight: postings.weight });
            }
        }

        while let Some(start) = cursors.iter().filter_map(Cursor::next_doc).min() {
            let mut touched = [0u64; WINDOW / 64];
            for cursor in &mut cursors {
                cursor.score_into(&mut window, &mut touched, start, &DAMPING[cursor.field]);
            }
            // The documents are fetched in a loop of their own, where the waits for memory overlap.
            set_bits(&touched).for_each(|slot| found.push((slot, docs[start as usize + slot])));
            for (slot, doc) in found.drain(..) {
                visit(doc.in_part(part), &window[slot]);
                window[slot] = Scores::default();
            }
        }
    }
}

impl Cursor<'_> {
    fn next_doc(&self) -> Option<u32> {
        self.blocks.docs().get(self.taken).copied()
    }

    fn score_into(
        &mut self,
        window: &mut [Scores],
        touched: &mut [u64; WINDOW / 64],
        start: u32,
        damping: &[f32; 256],
    ) {
        while !self.blocks.docs().is_empty() {
            for (&doc, &count) in self.blocks.docs()[self.taken..].iter().zip(&self.blocks.freqs()[self.taken..]) {
                let slot = doc.wrapping_sub(start) as usize;
                if slot >= WINDOW {
                    return;
                }
                let (scores, count) = (&mut window[slot], count as f32);
                let saturated = count / (count + damping[usize::from(self.lengths.fieldnorm_id(doc))]);
                scores.fields[self.field] += self.weight * saturated;
                let gain = if scores.terms & self.term_bit == 0 { self.weight } else { 0.0 };
                scores.coverage += gain;
                // A term's cursors come in the order of the fields, the phrases last.
                scores.own_coverage += if self.field < Field::Phrases as usize { gain } else { 0.0 };
                scores.terms |= self.term_bit;
                touched[slot / 64] |= 1 << (slot % 64);
                self.taken += 1;
            }
            self.blocks.advance();
            self.taken = 0;
        }
    }
}
