//! Prints the pages that the trainer learns from, as JSON lines. They are Apple's text: keep the output out of git.
//!
//!     cargo run --release --example export > pages.jsonl

mod support;

use std::{
    io::{self, BufWriter, Write},
    path::Path,
    process::ExitCode,
};

use apple_docs::{
    config::Config,
    error::{OnDisk, Result},
    index::{catalog::entry::Flag, embeddings::outline},
    model::{inline, kind::Kind, markdown},
    sources::{Sources, vocabulary::Vocabulary},
};
use serde_json::json;

fn main() -> ExitCode {
    support::finish(run())
}

fn run() -> Result<()> {
    let config = Config::from_env(false);
    let library = support::library(&config.cache_dir, &Sources::find(&config, None)?)?;
    let mut out = BufWriter::new(io::stdout().lock());
    for id in library.ids().filter(|&id| library.kind(id) != Kind::MissingOwner) {
        let entry = library.entry(library.page(id));
        if entry.has(Flag::InheritedCopy) || entry.has(Flag::ReleaseNotes) {
            continue;
        }
        let page = library.load(id)?;
        let paragraphs = markdown::own_parts(page.body()).flat_map(|(_, part)| markdown::paragraphs(part));
        let prose: Vec<String> =
            paragraphs.filter(|paragraph| markdown::is_prose(paragraph)).map(inline::plain).collect();
        let line = json!({
            "uri": page.uri,
            "paths": Vocabulary::paths_covering(&page.uri),
            "family": library.family(id).number(),
            "is_head": library.family(id) == id,
            "kind": format!("{:?}", page.kind),
            "framework": page.framework,
            "owner": library.owning_type(id).filter(|_| !page.kind.is_prose()).map_or("", |owner| library.title(owner)),
            "name": library.signature(id).base,
            "title": page.title,
            "is_deprecated": library.availability(id).deprecated_everywhere(),
            "summary": inline::plain(page.summary().unwrap_or("")),
            "opening": outline::opening(page.body()),
            "sections": outline::sections(&page),
            "prose": prose,
        });
        writeln!(out, "{line}").on_disk("write to", Path::new("stdout"))?;
    }
    out.flush().on_disk("write to", Path::new("stdout"))
}
