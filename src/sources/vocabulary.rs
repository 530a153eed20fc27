//! Everyday phrases for much-used APIs, built in from `vocabulary/`. They steer ranking and are never shown.

use std::{borrow::Cow, sync::LazyLock};

use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use crate::model::uri;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/vocabulary");

pub struct Vocabulary(FxHashMap<&'static str, &'static str>);

impl Vocabulary {
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::read);
        &BUILT_IN
    }

    fn read() -> Self {
        let lines = FILES.files().filter_map(|file| file.contents_utf8()).flat_map(str::lines);
        Self(lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('\t')).collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    /// The paths that would cover a page: its own, and those without its suffixes and labels.
    pub fn paths_covering(uri: &str) -> Vec<Cow<'_, str>> {
        let path = uri.strip_prefix("/documentation/").unwrap_or(uri);
        let mut paths = vec![Cow::from(path)];
        paths.extend(path.split_once('(').map(|(name, _labels)| name.into()));
        if path.contains('-') {
            paths.push(path.split('/').map(uri::segment_name).collect::<Vec<_>>().join("/").into());
            paths.dedup();
        }
        paths
    }

    /// The page's phrases, in lists separated by `;`.
    pub fn lists_for(&self, uri: &str) -> Vec<&'static str> {
        Self::paths_covering(uri).iter().filter_map(|path| self.0.get(&**path).copied()).collect()
    }
}

pub fn phrases(list: &str) -> impl Iterator<Item = &str> {
    list.split(';').map(str::trim).filter(|phrase| !phrase.is_empty())
}
