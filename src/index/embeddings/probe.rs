//! Compares one question with many texts, both as whole vectors and token by token.
//!
//! Each distinct token is compared once with the question's *lanes*: its few whole vectors, and its heaviest tokens.
//! A text's dot product with a whole vector is then a sum over its tokens, since its own vector is.

use multiversion::multiversion;

use super::table::{self, ROWS, Token, Vector, WIDTH};
use crate::sorted::set_bits;

/// How many whole vectors a question has.
pub const WHOLES: usize = 3;
const TOKEN_LANES: usize = 11;
/// A whole vector is held in steps of its length over this.
const WHOLE_STEPS: f32 = 8192.0;
/// So many rows are fetched together, because waiting for memory would take longer than the arithmetic.
const ROWS_AT_ONCE: usize = 32;

/// A direction, widened to make products twice as fast, and the factor that makes it a unit vector.
type Lane = ([i16; WIDTH], f32);

pub struct Probe {
    lanes: Vec<Lane>,
    /// Each token lane's share of the question's weight.
    shares: [f32; TOKEN_LANES],
}

/// How a token, a text or several texts compare with the question. It fills one cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Likeness {
    /// Divided by the text's length, these are its cosines with the whole vectors.
    pub dots: [f32; WHOLES],
    weight: f32,
    weight_asked_for: f32,
    /// Each token lane's cosine with its nearest token.
    best: [f32; TOKEN_LANES],
}

impl Likeness {
    #[inline]
    pub fn and(&self, other: &Self) -> Self {
        // As `max`, but without its care for NaN, which would keep this from being one instruction.
        let higher = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            dots: std::array::from_fn(|lane| self.dots[lane] + other.dots[lane]),
            weight: self.weight + other.weight,
            weight_asked_for: self.weight_asked_for + other.weight_asked_for,
            best: std::array::from_fn(|lane| higher(self.best[lane], other.best[lane])),
        }
    }

    /// How much of the text the question has, from 0 to 1.
    pub fn asked_for(&self) -> f32 {
        self.weight_asked_for / self.weight.max(f32::EPSILON)
    }
}

impl Probe {
    pub fn new(wholes: &[Vector; WHOLES], tokens: &[Token]) -> Self {
        let mut tokens = tokens.to_vec();
        tokens.sort_unstable_by(|a, b| b.weight().total_cmp(&a.weight()).then(a.cmp(b)));
        tokens.dedup();
        tokens.truncate(TOKEN_LANES);
        let total: f32 = tokens.iter().map(|token| token.weight()).sum();
        let shares = std::array::from_fn(|lane| tokens.get(lane).map_or(0.0, |token| token.weight() / total));
        let of_whole = |vector: &Vector| {
            let step = table::length(vector).max(f32::EPSILON) / WHOLE_STEPS;
            (vector.map(|value| (value / step) as i16), 1.0 / WHOLE_STEPS)
        };
        let of_token = |token: &Token| (token.direction().0.map(i16::from), token.direction().1);
        Self { lanes: wholes.iter().map(of_whole).chain(tokens.iter().map(of_token)).collect(), shares }
    }

    pub fn compare(&self, texts: &[&[Token]]) -> Vec<Likeness> {
        let (mut rows, mut ends) = (Vec::with_capacity(16 * texts.len()), Vec::with_capacity(texts.len()));
        for &text in texts {
            rows.extend_from_slice(text);
            rows.extend(table::couples(text));
            ends.push(rows.len());
        }
        // In the table's order, which is the quickest to read.
        let mut is_used = [0u64; ROWS.div_ceil(64)];
        rows.iter().for_each(|row| is_used[usize::from(row.0) / 64] |= 1 << (row.0 % 64));
        let used: Vec<Token> = set_bits(&is_used).map(|row| Token(row as u16)).collect();
        let mut places = vec![0u16; ROWS];
        (0..).zip(&used).for_each(|(place, row)| places[usize::from(row.0)] = place);
        let known = compare_rows(&used, &self.lanes);
        let starts = [0].into_iter().chain(ends.iter().copied());
        let of_text = |(start, &end): (usize, &usize)| {
            rows[start..end]
                .iter()
                .fold(Likeness::default(), |sum, row| sum.and(&known[usize::from(places[usize::from(row.0)])]))
        };
        starts.zip(&ends).map(of_text).collect()
    }

    /// How much of the question the text has, from 0 to 1. A word that is only related counts for a part.
    pub fn answered(&self, likeness: &Likeness) -> f32 {
        self.shares.iter().zip(likeness.best).map(|(share, best)| share * best * best).sum()
    }

    /// The largest share of the question, in one token, that the text lacks.
    pub fn largest_gap(&self, likeness: &Likeness) -> f32 {
        self.shares.iter().zip(likeness.best).map(|(share, best)| share * (1.0 - best)).fold(0.0, f32::max)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn compare_rows(rows: &[Token], lanes: &[Lane]) -> Vec<Likeness> {
    let mut known = Vec::with_capacity(rows.len());
    let mut fetched = [([0i16; WIDTH], 0.0); ROWS_AT_ONCE];
    for rows in rows.chunks(ROWS_AT_ONCE) {
        for (row, (widened, scale)) in rows.iter().zip(&mut fetched) {
            widened.iter_mut().zip(row.direction().0).for_each(|(wide, &value)| *wide = value.into());
            *scale = row.direction().1;
        }
        for (row, (values, scale)) in rows.iter().zip(&fetched) {
            let (weight, mut likeness) = (row.weight(), Likeness::default());
            let cosine = |(lane, lane_scale): &Lane| {
                let dot: i32 = lane.iter().zip(values).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
                dot as f32 * scale * lane_scale
            };
            for (dot, lane) in likeness.dots.iter_mut().zip(lanes) {
                *dot = weight * cosine(lane);
            }
            if !row.is_couple() {
                let mut nearest = 0.0f32;
                for (best, lane) in likeness.best.iter_mut().zip(&lanes[WHOLES..]) {
                    *best = cosine(lane);
                    nearest = nearest.max(*best);
                }
                (likeness.weight, likeness.weight_asked_for) = (weight, weight * nearest * nearest);
            }
            known.push(likeness);
        }
    }
    known
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::embeddings::table::Tokenizer;

    #[test]
    fn sums_over_tokens_give_the_cosine_of_the_vectors() {
        let [question, text, other] = ["hide the status bar", "a status bar that is hidden", "calendar"]
            .map(|text| Tokenizer::default().tokens(text, 20));
        assert!(table::couples(&text).next().is_some());
        let (asked, said) = (table::vector_of(&question), table::vector_of(&text));
        let dot: f32 = asked.iter().zip(said).map(|(a, b)| a * b).sum();
        let probe = Probe::new(&[asked; WHOLES], &question);
        let found = probe.compare(&[&other, &[], &text, &question]);
        assert!((found[2].dots[0] - dot / table::length(&asked)).abs() < 0.01 * table::length(&said));
        assert!((probe.answered(&found[3]) - 1.0).abs() < 0.01 && probe.answered(&found[0]) < 0.2);
        assert_eq!(probe.answered(&found[1]), 0.0);
    }
}
