//! The mapped file of quantized vectors, and the search for a query's nearest.
//!
//! The file is a header, then four arrays of one length: labels, sign bits, text hashes, values.

use std::{ops::Range, path::Path};

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use super::model::{DIMENSIONS, Vector};
use crate::index::{
    library::{Library, PageId},
    store::cache::Cache,
};

pub const FILE: &str = "vectors";
/// Raise it with any change to the model, the passages or the layout.
pub const FORMAT: u32 = 1;
/// How many vectors the sign bits pass on to exact scoring.
const SHORTLIST: usize = 1200;

pub type Signs = [u64; DIMENSIONS / 64];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub format: u32,
    /// Of all that follows it.
    pub crc: u32,
    pub index_identity: u64,
    pub count: u64,
    /// Signs are taken around the mean, where they tell the most.
    pub mean: [[f32; 64]; DIMENSIONS / 64],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Label {
    pub family: PageId,
    pub is_phrase: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Quantized {
    scale: f32,
    values: [[i8; 64]; DIMENSIONS / 64],
}

impl Quantized {
    pub fn of(vector: &Vector) -> Self {
        let scale = vector.iter().fold(f32::EPSILON, |most, value| most.max(value.abs())) / 127.0;
        let mut quantized = Self { scale, ..Self::zeroed() };
        for (value, exact) in quantized.values.as_flattened_mut().iter_mut().zip(vector) {
            *value = (exact / scale).round() as i8;
        }
        quantized
    }

    pub fn floats(&self) -> impl Iterator<Item = f32> {
        self.values.as_flattened().iter().map(|&value| f32::from(value) * self.scale)
    }

    pub fn signs(&self, header: &Header) -> Signs {
        let mut signs = Signs::default();
        for (at, (value, mean)) in self.floats().zip(header.mean.as_flattened()).enumerate() {
            signs[at / 64] |= u64::from(value > *mean) << (at % 64);
        }
        signs
    }

    fn cosine(&self, other: &Self) -> f32 {
        dot(self.values.as_flattened(), other.values.as_flattened()) as f32 * self.scale * other.scale
    }
}

pub struct Vectors {
    bytes: memmap2::Mmap,
    count: usize,
}

/// A family's best cosines with a query; zero where it has no such vector.
#[derive(Clone, Copy, Debug, Default)]
pub struct Likeness {
    pub passage: f32,
    pub phrase: f32,
    /// With the direction that its phrases and passages share.
    pub overall: f32,
}

pub struct Probe<'a> {
    vectors: &'a Vectors,
    query: Quantized,
}

impl Vectors {
    const RECORD: usize = size_of::<Label>() + size_of::<Signs>() + size_of::<u64>() + size_of::<Quantized>();

    /// The vectors that were made for this library, if they pass their checksum.
    pub fn open(cache: &Cache, library: &Library) -> Option<Self> {
        Self::open_any(&cache.folder_for(FILE, library.identity()))
            .filter(|vectors| vectors.header().index_identity == library.identity())
    }

    pub fn open_any(folder: &Path) -> Option<Self> {
        let file = std::fs::File::open(folder.join(FILE)).ok()?;
        // SAFETY: the file is read-only and is never written after it is published.
        let bytes = unsafe { memmap2::Mmap::map(&file).ok()? };
        let header: &Header = bytemuck::from_bytes(bytes.get(..size_of::<Header>())?);
        let count = usize::try_from(header.count).ok()?;
        let is_whole =
            header.format == FORMAT && count.checked_mul(Self::RECORD) == Some(bytes.len() - size_of::<Header>());
        is_whole.then_some(Self { bytes, count }).filter(Self::is_sound)
    }

    pub fn is_sound(&self) -> bool {
        crc32fast::hash(&self.bytes[8..]) == self.header().crc
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn probe(&self, query: &Vector) -> Probe<'_> {
        Probe { vectors: self, query: Quantized::of(query) }
    }

    pub fn by_hash(&self) -> impl Iterator<Item = (u64, Quantized)> {
        let hashes: &[u64] = self.array(size_of::<Label>() + size_of::<Signs>());
        hashes.iter().copied().zip(self.values().iter().copied())
    }

    fn header(&self) -> &Header {
        bytemuck::from_bytes(&self.bytes[..size_of::<Header>()])
    }

    fn labels(&self) -> &[Label] {
        self.array(0)
    }

    fn values(&self) -> &[Quantized] {
        self.array(Self::RECORD - size_of::<Quantized>())
    }

    /// The array that follows those whose records take `before` bytes together.
    fn array<T: Pod>(&self, before: usize) -> &[T] {
        bytemuck::cast_slice(&self.bytes[size_of::<Header>() + before * self.count..][..size_of::<T>() * self.count])
    }

    fn of_family(&self, family: PageId) -> Range<usize> {
        let start = self.labels().partition_point(|label| label.family < family);
        start..start + self.labels()[start..].iter().take_while(|label| label.family == family).count()
    }
}

impl Probe<'_> {
    /// The families of the nearest vectors, the nearest first, with repeats.
    pub fn nearest(&self, allowed: impl Fn(PageId) -> bool, filtered: bool) -> Vec<PageId> {
        let vectors = self.vectors;
        let mut distances = distances(vectors.array(size_of::<Label>()), &self.query.signs(vectors.header()));
        let (labels, values) = (vectors.labels(), vectors.values());
        if filtered {
            let barred = distances.iter_mut().zip(labels).filter(|(_, label)| !allowed(label.family));
            barred.for_each(|(distance, _)| *distance = DIMENSIONS as u16);
        }
        let mut histogram = [0; DIMENSIONS + 1];
        distances.iter().for_each(|&distance| histogram[usize::from(distance)] += 1);
        let (mut radius, mut within) = (0, histogram[0]);
        while within < SHORTLIST && radius + 1 < DIMENSIONS {
            radius += 1;
            within += histogram[radius];
        }
        let near = distances.iter().enumerate().filter(|&(_, &distance)| usize::from(distance) <= radius);
        let mut scored: Vec<(f32, PageId)> =
            near.map(|(at, _)| (self.query.cosine(&values[at]), labels[at].family)).collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        scored.into_iter().map(|(_, family)| family).collect()
    }

    pub fn likeness(&self, family: PageId) -> Likeness {
        let (mut likeness, mut sum) = (Likeness::default(), 0.0);
        let places = self.vectors.of_family(family);
        for at in places.clone() {
            let cosine = self.query.cosine(&self.vectors.values()[at]);
            let best =
                if self.vectors.labels()[at].is_phrase == 1 { &mut likeness.phrase } else { &mut likeness.passage };
            *best = best.max(cosine);
            sum += cosine;
        }
        // The length of a sum of n unit vectors whose cosines with each other are a typical 0.45.
        let count = places.len().max(1) as f32;
        Likeness { overall: sum / (count + 0.45 * count * (count - 1.0)).sqrt(), ..likeness }
    }
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn distances(all: &[Signs], query: &Signs) -> Vec<u16> {
    let mut distances = vec![0; all.len()];
    for (distance, signs) in distances.iter_mut().zip(all) {
        *distance = (0..query.len()).map(|word| (signs[word] ^ query[word]).count_ones() as u16).sum();
    }
    distances
}

#[multiversion(targets("x86_64+avx2"))]
fn dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}
