//! Completes a page's path, one segment at a time.

use super::Snapshot;
use crate::{
    error::Result,
    index::catalog::{
        Key,
        entry::{Id, NONE},
    },
    model::uri::{self, Uri},
    text::fold,
};

/// One more than MCP lets a completion hold, so that the caller knows of more.
const MOST: usize = 101;

impl Snapshot {
    /// Paths have no leading slash, as in `apple-docs://page/{+path}`.
    pub fn complete_path(&self, typed: &str) -> Result<Vec<String>> {
        let catalog = &self.index.catalog;
        let path = format!("/{}", typed.trim_start_matches('/'));
        let (parent, start) = uri::split_last(&path);
        let owner = Uri::parse(parent).and_then(|parent| catalog.keyed(Key::Uri(parent.path())).next());
        let mut ids: Vec<Id> = match owner {
            Some(owner) => catalog
                .members(owner)
                .iter()
                .copied()
                .filter(|&id| fold(catalog.signature(id).base).starts_with(&fold(uri::segment_name(start))))
                .collect(),
            None => self
                .index
                .manifest
                .frameworks
                .iter()
                .map(|framework| framework.root)
                .filter(|&root| root != NONE)
                .collect(),
        };
        ids.retain(|&id| catalog.entry(id).shape().is_page());
        ids.sort_by_key(|&id| -catalog.entry(id).prior);
        let (wanted, mut paths) = (path.to_lowercase(), Vec::new());
        for id in ids {
            let uri = self.row(id)?.uri;
            paths.extend(uri.strip_prefix('/').filter(|_| uri.to_lowercase().starts_with(&wanted)).map(str::to_owned));
            if paths.len() == MOST {
                break;
            }
        }
        Ok(paths)
    }
}
