//! Completes a page's path, one segment at a time.

use crate::{
    error::Result,
    index::{
        catalog::Key,
        library::{Library, PageId},
    },
    model::uri::{self, Uri},
    text::fold,
};

/// One more than MCP lets a completion hold, so that the caller knows of more.
const MOST: usize = 101;

/// Paths have no leading slash, as in `apple-docs://page/{+path}`.
pub fn complete(library: &Library, typed: &str) -> Result<Vec<String>> {
    let path = format!("/{}", typed.trim_start_matches('/'));
    let (parent, start) = uri::split_last(&path);
    let owner = Uri::parse(parent).and_then(|parent| library.keyed(Key::Uri(parent.path())).next());
    let mut ids: Vec<PageId> = match owner {
        Some(owner) => library
            .members(owner)
            .filter(|&id| fold(library.signature(id).base).starts_with(&fold(uri::segment_name(start))))
            .collect(),
        None => library.frameworks().filter_map(|(framework, _)| library.root(framework)).collect(),
    };
    ids.retain(|&id| library.kind(id).is_page());
    ids.sort_by(|&a, &b| library.entry(b).prior().total_cmp(&library.entry(a).prior()));
    let (wanted, mut paths) = (path.to_lowercase(), Vec::new());
    for id in ids {
        let uri = library.load(id)?.uri;
        paths.extend(uri.strip_prefix('/').filter(|_| uri.to_lowercase().starts_with(&wanted)).map(str::to_owned));
        if paths.len() == MOST {
            break;
        }
    }
    Ok(paths)
}
