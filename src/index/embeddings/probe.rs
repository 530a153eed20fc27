//! Compares one question with many texts, both as whole vectors and token by token.
//!
//! Each distinct token is compared once with the question's *lanes*: its few whole vectors, then its heaviest tokens.
//! A text's dot product with a whole vector is then a sum over its tokens, since its own vector is.

use multiversion::multiversion;

use super::table::{self, ROWS, Token, Vector, WIDTH};

const LANES: usize = 16;
/// How many whole vectors a question has.
pub const WHOLES: usize = 3;

/// A token's cosine with each lane.
type Cosines = [f32; LANES];

pub struct Probe {
    /// Widened, which makes the products twice as fast.
    lanes: Vec<([i16; WIDTH], f32)>,
    /// Each token lane's share of the question's weight.
    shares: [f32; LANES],
    /// By token, its place in `known`, counted from 1.
    places: Vec<u16>,
    known: Vec<Compared>,
}

struct Compared {
    cosines: Cosines,
    weight: f32,
    /// With the nearest of the question's tokens.
    nearest: f32,
}

/// How one text, or several together, compare with the question.
#[derive(Clone, Copy, Default)]
pub struct Likeness {
    /// Divided by the text's length, these are its cosines with the whole vectors.
    pub dots: [f32; WHOLES],
    /// Each lane's nearest token.
    best: Cosines,
    weight: f32,
    weight_asked_for: f32,
}

impl Likeness {
    pub fn and(mut self, other: &Self) -> Self {
        self.dots.iter_mut().zip(other.dots).for_each(|(dot, more)| *dot += more);
        self.best.iter_mut().zip(other.best).for_each(|(best, other)| *best = best.max(other));
        Self {
            weight: self.weight + other.weight,
            weight_asked_for: self.weight_asked_for + other.weight_asked_for,
            ..self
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
        tokens.truncate(LANES - WHOLES);
        let total: f32 = tokens.iter().map(|token| token.weight()).sum();
        let mut shares = [0.0; LANES];
        shares[WHOLES..].iter_mut().zip(&tokens).for_each(|(share, token)| *share = token.weight() / total);
        let of_whole = |vector: &Vector| {
            let step = table::length(vector).max(f32::EPSILON) / WHOLE_STEPS;
            (vector.map(|value| (value / step) as i16), 1.0 / WHOLE_STEPS)
        };
        let of_token = |token: &Token| (token.direction().0.map(i16::from), token.direction().1);
        let lanes = wholes.iter().map(of_whole).chain(tokens.iter().map(of_token)).collect();
        Self { lanes, shares, places: vec![0; ROWS], known: Vec::with_capacity(2048) }
    }

    pub fn compare(&mut self, tokens: &[Token]) -> Likeness {
        let mut likeness = Likeness::default();
        for &token in tokens {
            let Compared { cosines, weight, nearest } = self.compared(token, LANES);
            likeness.dots.iter_mut().zip(cosines).for_each(|(dot, cosine)| *dot += weight * cosine);
            // As `max`, but without its care for NaN, which would keep this from being one instruction.
            likeness.best = std::array::from_fn(|lane| {
                if cosines[lane] > likeness.best[lane] { cosines[lane] } else { likeness.best[lane] }
            });
            likeness.weight += weight;
            likeness.weight_asked_for += weight * nearest * nearest;
        }
        for couple in table::couples(tokens) {
            let Compared { cosines, weight, .. } = self.compared(couple, WHOLES);
            likeness.dots.iter_mut().zip(cosines).for_each(|(dot, cosine)| *dot += weight * cosine);
        }
        likeness
    }

    /// How much of the question the text has, from 0 to 1. A word that is only related counts for a part.
    pub fn answered(&self, likeness: &Likeness) -> f32 {
        self.shares.iter().zip(likeness.best).map(|(share, best)| share * best * best).sum()
    }

    /// The largest share of the question, in one token, that the text lacks.
    pub fn largest_gap(&self, likeness: &Likeness) -> f32 {
        self.shares.iter().zip(likeness.best).map(|(share, best)| share * (1.0 - best)).fold(0.0, f32::max)
    }

    fn compared(&mut self, token: Token, most_lanes: usize) -> &Compared {
        let place = &mut self.places[usize::from(token.0)];
        if *place == 0 {
            let cosines = cosines(token, &self.lanes[..most_lanes.min(self.lanes.len())]);
            let nearest = cosines[WHOLES..].iter().copied().fold(0.0, f32::max);
            self.known.push(Compared { cosines, weight: token.weight(), nearest });
            *place = self.known.len() as u16;
        }
        &self.known[usize::from(*place) - 1]
    }
}

/// A whole vector is held in steps of its length over this.
const WHOLE_STEPS: f32 = 8192.0;

#[multiversion(targets("x86_64+avx2"))]
fn cosines(token: Token, lanes: &[([i16; WIDTH], f32)]) -> Cosines {
    let (direction, scale) = token.direction();
    let mut widened = [0i16; WIDTH];
    widened.iter_mut().zip(direction).for_each(|(wide, &value)| *wide = value.into());
    let mut cosines = [0.0; LANES];
    for (cosine, (values, lane_scale)) in cosines.iter_mut().zip(lanes) {
        let dot: i32 = values.iter().zip(&widened).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        *cosine = dot as f32 * scale * lane_scale;
    }
    cosines
}
