//! Symbols sampled from the user's own documentation, the same ones at every run.

use std::{collections::HashMap, ops::ControlFlow};

use apple_docs::{config::Config, error::Result, sources::Sources};

/// The title and URI of up to `count` symbols whose title no other page has.
pub fn unique_symbols(config: &Config, count: usize) -> Result<Vec<(String, String)>> {
    let mut by_title = HashMap::<String, Option<String>>::new();
    Sources::find(config, None)?.all[0].scan(&mut |scanned| {
        if let Ok((_, page)) = scanned {
            let uri = (page.symbol.is_some() && !page.title.contains(' ')).then_some(page.uri);
            by_title.entry(page.title).and_modify(|shared| *shared = None).or_insert(uri);
        }
        ControlFlow::Continue(())
    })?;
    let mut symbols: Vec<(String, String)> =
        by_title.into_iter().filter_map(|(title, uri)| Some((title, uri?))).collect();
    symbols.sort_by_cached_key(|(_, uri)| xxhash_rust::xxh3::xxh3_64(uri.as_bytes()));
    symbols.truncate(count);
    Ok(symbols)
}
