//! Turns a candidate's signals into its score: a weighted sum, and a small network for what signals mean together.
//!
//! `tools/train/fit_scorer.py` writes `scorer.json`.

use std::{collections::HashMap, sync::LazyLock};

use multiversion::multiversion;
use serde::Deserialize;

use super::signals::{SIGNALS, Signals};

const HIDDEN: usize = 48;

type Layer = [f32; HIDDEN];

#[derive(Deserialize)]
struct Stored {
    /// By signal: its own weight, then its weight into each hidden unit.
    signals: HashMap<String, Vec<f32>>,
    biases: Vec<f32>,
    outputs: Vec<f32>,
}

struct Network {
    direct: [f32; SIGNALS.len()],
    inputs: [Layer; SIGNALS.len()],
    biases: Layer,
    outputs: Layer,
}

static NETWORK: LazyLock<Network> = LazyLock::new(|| {
    let stored: Stored = serde_json::from_str(include_str!("scorer.json")).expect("a test reads the scorer");
    let layer = |values: &[f32]| Layer::try_from(values).expect("a test reads the scorer");
    // A signal that the scorer has not been fitted with yet counts for nothing.
    let weights = |at: usize| stored.signals.get(&format!("{:?}", SIGNALS[at]));
    Network {
        direct: std::array::from_fn(|at| weights(at).map_or(0.0, |weights| weights[0])),
        inputs: std::array::from_fn(|at| weights(at).map_or([0.0; HIDDEN], |weights| layer(&weights[1..]))),
        biases: layer(&stored.biases),
        outputs: layer(&stored.outputs),
    }
});

#[multiversion(targets("x86_64+avx2"))]
pub fn score(signals: &Signals) -> f32 {
    let network = &*NETWORK;
    let (mut score, mut hidden) = (0.0, network.biases);
    for ((value, direct), inputs) in signals.0.iter().zip(&network.direct).zip(&network.inputs) {
        score += value * direct;
        hidden.iter_mut().zip(inputs).for_each(|(unit, weight)| *unit += value * weight);
    }
    score + hidden.iter().zip(&network.outputs).map(|(unit, weight)| unit.max(0.0) * weight).sum::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scorer_is_fitted_with_todays_signals() {
        let stored: Stored = serde_json::from_str(include_str!("scorer.json")).unwrap();
        assert_eq!(stored.signals.len(), SIGNALS.len());
        assert!(NETWORK.direct.iter().all(|&weight| weight != 0.0));
    }
}
