//! Prints each judged query's candidates with their signals, for `tools/train/fit_scorer.py`.
//!
//!     cargo run --release --example signals -- [--hide-phrases] FILE > signals.jsonl

mod support;

use std::{
    collections::HashSet,
    ops::ControlFlow,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use apple_docs::{
    config::Config,
    digest,
    error::{OnDisk, Result},
    index::library::{Library, PageId},
    model::{page::Page, uri::Uri},
    query::search::{self, Query, signals::SIGNALS},
    sources::{PageKey, Scanned, Shortcut, Source, SourceKind, Sources},
};
use clap::Parser;
use serde_json::{Value, json};
use support::judged::{self, Case};

/// So many queries' pages lose their phrases at once, while their other rivals keep theirs.
const HIDDEN_TOGETHER: usize = 240;

#[derive(Parser)]
struct Arguments {
    queries: PathBuf,
    /// Index the accepted pages without their phrases, as next year's APIs will be
    #[arg(long)]
    hide_phrases: bool,
}

fn main() -> ExitCode {
    support::finish(run())
}

fn run() -> Result<()> {
    let (arguments, config) = (Arguments::parse(), Config::from_env(false));
    let (cases, sources) = (judged::load(&arguments.queries)?, Sources::find(&config, None)?);
    let whole = support::library(&config.cache_dir, &sources)?;
    println!("{}", json!(SIGNALS.iter().map(|signal| format!("{signal:?}")).collect::<Vec<_>>()));
    for cases in cases.chunks(cases.len().div_ceil(cases.len().div_ceil(HIDDEN_TOGETHER).max(1)).max(1)) {
        let hidden = arguments.hide_phrases.then(|| without_phrases(&whole, &sources, cases)).transpose()?;
        for case in cases {
            println!("{}", describe(hidden.as_ref().unwrap_or(&whole), case)?);
        }
    }
    Ok(())
}

fn accepted_families(library: &Library, case: &Case) -> Result<Vec<PageId>> {
    let pages = case.accept.iter().filter_map(|uri| Uri::parse(uri)).map(|uri| library.locate(&uri));
    Ok(pages.collect::<Result<Vec<_>>>()?.into_iter().flatten().map(|page| library.family(page)).collect())
}

/// `place` is where a search puts the first accepted page today, and `pinned` are the hits that come before any score.
fn describe(library: &Library, case: &Case) -> Result<Value> {
    let query = Query { text: case.query.clone(), limit: 10, ..Query::default() };
    let (plan, accepted) = (search::plan(library, &query)?, accepted_families(library, case)?);
    let place = search::hits(library, &query, &plan)?.iter().position(|hit| case.accept.contains(&hit.uri));
    let pinned: Vec<PageId> = plan.reading.names.iter().map(|matches| library.family(matches[0].id)).collect();
    let mut ranked = search::ranked(library, &query, &plan).1;
    ranked.retain(|candidate| !pinned.contains(&candidate.family));
    Ok(json!({
        "query": case.query,
        "place": place,
        "only_names": plan.reading.only_names,
        "pinned": pinned.iter().map(|family| accepted.contains(family)).collect::<Vec<_>>(),
        "names": ranked.iter().map(|candidate| library.full_name(candidate.family)).collect::<Vec<_>>(),
        "accepted": ranked.iter().map(|candidate| accepted.contains(&candidate.family)).collect::<Vec<_>>(),
        "signals": ranked.iter().map(|candidate| candidate.signals.0.map(|value| (value * 1e3) as i32).to_vec()).collect::<Vec<_>>(),
    }))
}

fn without_phrases(whole: &Library, sources: &Sources, cases: &[Case]) -> Result<Library> {
    let families: HashSet<PageId> = cases
        .iter()
        .map(|case| accepted_families(whole, case))
        .collect::<Result<Vec<_>>>()?
        .concat()
        .into_iter()
        .collect();
    let pages = whole.ids().filter(|&id| families.contains(&whole.family(id)));
    let hidden = pages.map(|id| Ok(whole.load(id)?.uri)).collect::<Result<_>>()?;
    let mut sources = sources.clone();
    sources.all[0] = Arc::new(WithoutPhrases { source: sources.all[0].clone(), hidden });
    let cache = tempfile::tempdir().on_disk("create", Path::new("a temporary folder"))?;
    support::library(cache.path(), &sources)
}

struct WithoutPhrases {
    source: Arc<dyn Source>,
    hidden: HashSet<String>,
}

impl Source for WithoutPhrases {
    fn phrase_lists(&self, uri: &str) -> Vec<&'static str> {
        if self.hidden.contains(uri) { Vec::new() } else { self.source.phrase_lists(uri) }
    }

    fn fingerprint(&self) -> u64 {
        self.hidden.iter().fold(self.source.fingerprint(), |all, uri| all ^ digest::hash(uri))
    }

    fn kind(&self) -> SourceKind {
        self.source.kind()
    }

    fn place(&self) -> Option<&Path> {
        self.source.place()
    }

    fn is_intact(&self) -> bool {
        self.source.is_intact()
    }

    fn estimated_pages(&self) -> Result<u64> {
        self.source.estimated_pages()
    }

    fn scan(&self, visit: &mut dyn FnMut(Scanned) -> ControlFlow<()>) -> Result<()> {
        self.source.scan(visit)
    }

    fn load(&self, key: PageKey, shortcuts: &[Shortcut]) -> Result<Page> {
        self.source.load(key, shortcuts)
    }

    fn find(&self, uri: &str, shortcuts: &[Shortcut]) -> Result<Option<Page>> {
        self.source.find(uri, shortcuts)
    }

    fn sections(&self, uri: &str, shortcuts: &[Shortcut]) -> Result<Vec<Page>> {
        self.source.sections(uri, shortcuts)
    }
}
