//! Finds the passages that are nearest to a question, by their sketches.

use multiversion::multiversion;

use super::{
    passages::{Sketch, sketch_of},
    table::{self, Vector, WIDTH},
};
use crate::index::{
    catalog::entry::EntryId,
    library::{Library, PageId},
};

/// How many passages the sketches' distance passes on to a finer score.
const SHORTLIST: usize = 1500;

/// The families of the nearest passages, with repeats and in no order, each with an estimate of its cosine.
/// Where `is_allowed` is given, only such families are considered.
pub fn families(
    library: &Library,
    question: &Vector,
    is_allowed: Option<&dyn Fn(PageId) -> bool>,
) -> Vec<(f32, PageId)> {
    let (sketch, byte_scores) = (sketch_of(question), byte_scores(question));
    let mut found = Vec::new();
    for (part, passages) in library.passages_by_part().enumerate() {
        let (sketches, families): (&[Sketch], &[EntryId]) = (&passages.sketches, &passages.sketched);
        let mut distances = distances(sketches, &sketch);
        if let Some(is_allowed) = is_allowed {
            let barred =
                distances.iter_mut().zip(families).filter(|&(_, &family)| !is_allowed(PageId::new(part, family)));
            barred.for_each(|(distance, _)| *distance = u8::MAX);
        }
        let radius = radius(&distances);
        for (at, _) in distances.iter().enumerate().filter(|&(_, &distance)| distance <= radius) {
            found.push((estimate(&sketches[at], &byte_scores), PageId::new(part, families[at])));
        }
    }
    found
}

/// The same for each of these families that has a sketch, by its nearest passage.
pub fn among(library: &Library, question: &Vector, families: impl Iterator<Item = PageId>) -> Vec<(f32, PageId)> {
    let byte_scores = byte_scores(question);
    let best =
        |family: PageId| library.sketches(family).iter().map(|sketch| estimate(sketch, &byte_scores)).reduce(f32::max);
    families.filter_map(|family| Some((best(family)?, family))).collect()
}

fn estimate(sketch: &Sketch, byte_scores: &[[f32; 256]]) -> f32 {
    let bytes: [u8; WIDTH / 8] = bytemuck::cast(sketch.map(u64::to_le));
    bytes.iter().zip(byte_scores).map(|(&byte, scores)| scores[usize::from(byte)]).sum()
}

/// The distance within which about [`SHORTLIST`] lie, judged from a sample. Past half the width, nothing is near.
fn radius(distances: &[u8]) -> u8 {
    let step = (distances.len() / (4 * SHORTLIST)).max(1);
    let mut histogram = [0; 256];
    distances.iter().step_by(step).for_each(|&distance| histogram[usize::from(distance)] += step);
    let (mut radius, mut within) = (0, histogram[0]);
    while within < SHORTLIST && radius < WIDTH / 2 {
        radius += 1;
        within += histogram[radius];
    }
    radius as u8
}

/// For each byte of a sketch and each value of it, what that adds to the cosine with the question.
fn byte_scores(question: &Vector) -> Vec<[f32; 256]> {
    // The signs of a random vector have a cosine of the root of 2/π with it.
    let scale = 1.0 / (table::length(question) * (WIDTH as f32 * std::f32::consts::FRAC_2_PI).sqrt());
    let of_byte = |values: &[f32; 8]| {
        let mut scores = [-scale * values.iter().sum::<f32>(); 256];
        for byte in 1..256usize {
            scores[byte] = scores[byte & (byte - 1)] + 2.0 * scale * values[byte.trailing_zeros() as usize];
        }
        scores
    };
    question.as_chunks().0.iter().map(of_byte).collect()
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn distances(sketches: &[Sketch], question: &Sketch) -> Vec<u8> {
    let mut distances = vec![0; sketches.len()];
    for (distance, sketch) in distances.iter_mut().zip(sketches) {
        *distance = ((sketch[0] ^ question[0]).count_ones() + (sketch[1] ^ question[1]).count_ones()) as u8;
    }
    distances
}
