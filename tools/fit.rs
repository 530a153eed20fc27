//! Fits the weights of `src/query/search/weights.rs`, and prints them with their scores.
//!
//!     cargo run --release --example fit -- --fit FILE… --judge FILE…
//!
//! It maximizes the softmax probability of each question's accepted pages. Run it twice, with its output
//! in place: the signals that rate a page's relatives depend on the other weights.

mod support;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use apple_docs::{
    config::Config,
    error::{Error, Result},
    index::{
        embeddings::{model::LazyModel, vectors::Vectors},
        library::Library,
        store::{cache::Cache, shelf::Scrutiny},
    },
    query::search::{
        self, Query, rank,
        weights::{SIGNALS, Signal, Signals, score},
    },
    sources::Sources,
};
use clap::Parser;
use support::judged::{self, Case, Places};

const STEPS: usize = 600;
/// Pulls each weight, in units of its signal's spread, towards zero.
const DECAY: f32 = 0.008;

#[derive(Parser)]
struct Arguments {
    /// Questions to fit on
    #[arg(long, num_args = 1.., required = true)]
    fit: Vec<PathBuf>,
    /// Questions that are only scored
    #[arg(long, num_args = 1..)]
    judge: Vec<PathBuf>,
    /// Also fit one question in this many with its pages' phrases hidden, as a new API's would be
    #[arg(long, default_value = "5")]
    hide_every: std::num::NonZeroUsize,
    /// Signals to hold at zero, to see what they gain
    #[arg(long, num_args = 1..)]
    without: Vec<String>,
}

/// One question's candidates, and whether each is accepted.
type Pool = Vec<(Signals, bool)>;

fn main() -> ExitCode {
    support::finish(run())
}

fn run() -> Result<()> {
    let (arguments, config) = (Arguments::parse(), Config::from_env(false));
    let cache = Cache(config.cache_dir.clone());
    let (parts, _) = cache.ensure(&Sources::find(&config, None)?, Scrutiny::Stamp, &|_| Ok(()))?;
    let text_only = Library::new(parts, Arc::new(LazyModel::new(&config.model_dir)));
    let vectors = Vectors::open(&cache, &text_only)
        .ok_or_else(|| Error::usage("there are no vectors", "Run `apple-docs setup`."))?;
    let mut with_model = text_only.clone();
    with_model.vectors = Some(Arc::new(vectors));
    let names: Vec<String> = SIGNALS.iter().map(|signal| format!("{signal:?}")).collect();
    if let Some(unknown) = arguments.without.iter().find(|name| !names.contains(name)) {
        return Err(Error::usage(format!("no signal is named {unknown}"), format!("They are: {}.", names.join(", "))));
    }
    let is_used: Vec<bool> = names.iter().map(|name| !arguments.without.contains(name)).collect();

    let mut columns = Vec::new();
    for (label, library) in [("text only", &text_only), ("with model", &with_model)] {
        let mut sets = Vec::new();
        for path in arguments.fit.iter().chain(&arguments.judge) {
            sets.push((
                path,
                judged::load(path)?.iter().map(|case| pool(library, case)).collect::<Result<Vec<_>, _>>()?,
            ));
        }
        let mut pools: Vec<Pool> = sets[..arguments.fit.len()].iter().flat_map(|(_, pools)| pools).cloned().collect();
        pools.extend(pools.iter().step_by(arguments.hide_every.get()).map(without_phrases).collect::<Vec<_>>());
        let weights = fit(&pools, &is_used);
        for (path, pools) in &sets {
            let places =
                |view: fn(&Pool) -> Pool| Places(pools.iter().map(|pool| place(&view(pool), &weights)).collect());
            eprintln!("{label:10}  {}  {}", places(Pool::clone), path.display());
            eprintln!("{:10}  {}  the same, with the accepted pages' phrases hidden", "", places(without_phrases));
        }
        columns.push(weights);
    }
    for (at, signal) in SIGNALS.iter().enumerate() {
        println!("    {signal:?}: {:.2}, {:.2};", columns[0][at], columns[1][at]);
    }
    Ok(())
}

fn pool(library: &Library, case: &Case) -> Result<Pool> {
    let query = Query { text: case.query.clone(), limit: 10, ..Query::default() };
    let mut plan = search::plan(library, &query)?;
    plan.reading.is_lookup = false;
    let candidates = search::candidates(library, &query, &plan, &rank::terms(library, &query.text, false));
    let uri = |entry| library.load(library.page(entry)).map(|row| row.uri);
    candidates.iter().map(|candidate| Ok((candidate.signals, case.accept.contains(&uri(candidate.entry)?)))).collect()
}

/// The pool as if its accepted pages had no phrases, while their rivals keep theirs. It is an estimate:
/// the pool was still gathered with them.
fn without_phrases(pool: &Pool) -> Pool {
    use Signal::*;
    let mut pool = pool.clone();
    for (signals, _) in
        pool.iter_mut().filter(|(signals, is_accepted)| *is_accepted && signals[InVocabulary as usize] > 0.0)
    {
        let own = |signal: Signal| signals[signal as usize];
        let hidden = [
            (AllPhrases, 0.0),
            (BestPhrase, 0.0),
            (InVocabulary, 0.0),
            (Coverage, own(OwnCoverage)),
            (Phrase, own(Passage)),
            (Overall, own(Passage)),
            (Prior, own(Prior) - 2.0),
        ];
        hidden.into_iter().for_each(|(signal, value)| signals[signal as usize] = value);
    }
    pool
}

fn place(pool: &Pool, weights: &Signals) -> Option<usize> {
    let scores = |accepted: bool| pool.iter().filter(move |one| one.1 == accepted).map(|one| score(&one.0, weights));
    let best = scores(true).reduce(f32::max)?;
    Some(scores(false).filter(|&other| other >= best).count())
}

/// Gradient descent with momentum, on signals scaled to one spread.
fn fit(pools: &[Pool], is_used: &[bool]) -> Signals {
    let all: Vec<&Signals> = pools.iter().flat_map(|pool| pool.iter().map(|one| &one.0)).collect();
    let variances: Signals = std::array::from_fn(|at| {
        let mean = all.iter().map(|signals| signals[at]).sum::<f32>() / all.len() as f32;
        all.iter().map(|signals| (signals[at] - mean).powi(2)).sum::<f32>() / all.len() as f32
    });
    let (mut weights, mut velocity) = (Signals::default(), Signals::default());
    for _ in 0..STEPS {
        let mut gradient = Signals::default();
        for pool in pools.iter().filter(|pool| pool.iter().any(|one| one.1)) {
            let scores: Vec<f32> = pool.iter().map(|one| score(&one.0, &weights)).collect();
            let top = scores.iter().copied().fold(f32::MIN, f32::max);
            let odds: Vec<f32> = scores.iter().map(|score| (score - top).exp().max(1e-20)).collect();
            let (total, accepted): (f32, f32) =
                (odds.iter().sum(), odds.iter().zip(pool).filter(|(_, one)| one.1).map(|(odds, _)| odds).sum());
            for ((signals, is_accepted), odds) in pool.iter().zip(odds) {
                let pull = odds / total - if *is_accepted { odds / accepted } else { 0.0 };
                gradient
                    .iter_mut()
                    .zip(signals)
                    .for_each(|(slope, signal)| *slope += pull * signal / pools.len() as f32);
            }
        }
        for at in (0..weights.len()).filter(|&at| is_used[at] && variances[at] > 0.0) {
            velocity[at] = 0.9 * velocity[at] - 0.03 * (gradient[at] / variances[at] + DECAY * weights[at]);
            weights[at] += velocity[at];
        }
    }
    weights
}
