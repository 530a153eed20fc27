//! Symbols sampled from the user's own documentation, the same ones at every run.

use std::collections::HashMap;

use apple_docs::{
    config::Config,
    error::Result,
    sources::{Corpus, Sources},
};

/// The title and URI of up to `count` symbols whose title no other page has.
pub fn unique_symbols(config: &Config, count: usize) -> Result<Vec<(String, String)>> {
    let mut by_title = HashMap::<String, Option<String>>::new();
    Corpus::open(Sources::find(config)?)?.scan(|row| {
        if let Some((_, row)) = row {
            let uri = (row.is_symbol() && !row.title.contains(' ')).then_some(row.uri);
            by_title.entry(row.title).and_modify(|shared| *shared = None).or_insert(uri);
        }
        Ok(())
    })?;
    let mut symbols: Vec<(String, String)> =
        by_title.into_iter().filter_map(|(title, uri)| Some((title, uri?))).collect();
    symbols.sort_by_cached_key(|(_, uri)| xxhash_rust::xxh3::xxh3_64(uri.as_bytes()));
    symbols.truncate(count);
    Ok(symbols)
}
