//! Where a target rules out a question's best page, finds its *stand-ins*: usable pages that do the same job.

use super::{filter::Filter, rank::Ranked};
use crate::{
    index::{
        embeddings::{
            passages::Role,
            table::{self, Vector, WIDTH},
        },
        library::{Library, PageId},
    },
    resolve::scores::when,
};

/// How many of the best candidates are considered, and what a cosine of 1 with the lost page adds to a score.
const CONSIDERED: usize = 50;
const LIKENESS: f32 = 10.0;

/// An article lists no platforms, and may well be about the lost page.
const PROSE_COST: f32 = 2.0;

/// Reorders the candidates after the first.
pub fn promote(library: &Library, filter: &Filter, ranked: &mut [Ranked]) {
    let count = ranked.len().min(CONSIDERED);
    let Some((best, rest)) = ranked[..count].split_first_mut() else { return };
    if !filter.rules_out(library, best.family) {
        return;
    }
    let job = job_of(library, best.family);
    for other in &mut *rest {
        let cosine: f32 = job_of(library, other.family).iter().zip(job).map(|(a, b)| a * b).sum();
        other.score += LIKENESS * (cosine - 1.0) - when(library.kind(other.family).is_prose(), PROSE_COST);
    }
    rest.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// The unit vector of all that is said of a page.
fn job_of(library: &Library, family: PageId) -> Vector {
    let mut sum = [0.0; WIDTH];
    for passage in library.passages(family).filter(|passage| passage.role != Role::Section) {
        table::add_tokens(&mut sum, passage.tokens);
    }
    let length = table::length(&sum).max(f32::EPSILON);
    sum.map(|value| value / length)
}
