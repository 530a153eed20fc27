//! The built-in sample, for trying the product without Xcode: our words, in the form of the asset's rows.
//!
//! A row of `sample.md` opens with `@@ path | title | role heading | platforms`, and its text follows as the
//! asset would hold it.

use std::{ops::ControlFlow, path::Path, sync::OnceLock};

use serde_json::{Value, json};

use super::{
    PageKey, Scanned, Shortcut, Source, SourceKind,
    xcode_asset::row::{Reader, Row},
};
use crate::{
    digest,
    error::{Error, Result},
    model::{page::Page, uri},
};

const TEXT: &str = include_str!("sample.md");

pub struct Sample {
    text: &'static str,
    pages: OnceLock<Vec<Page>>,
}

impl Default for Sample {
    fn default() -> Self {
        Self::of(TEXT)
    }
}

fn row_of(text: &str) -> Option<Value> {
    let (head, content) = text.split_once('\n')?;
    let [path, title, role, platforms] = head.split('|').map(str::trim).collect::<Vec<_>>().try_into().ok()?;
    let platform = |listed: &str| {
        let words: Vec<&str> = listed.split_whitespace().collect();
        Some(json!({"platform": words.first()?, "introduced": words.get(1), "deprecated": words.len() > 2}))
    };
    let uri = format!("/documentation/{path}");
    let kind = if matches!(role, "Article" | "Framework" | "") { "article" } else { "symbol" };
    Some(json!({
        "uri": uri, "title": title, "framework": uri::module(&uri), "kind": kind, "role": kind, "roleHeading": role,
        "content": content.trim(), "platforms": platforms.split(',').filter_map(platform).collect::<Vec<_>>(),
    }))
}

impl Sample {
    pub fn of(text: &'static str) -> Self {
        Self { text, pages: OnceLock::new() }
    }

    /// As the asset's `documents` table holds them.
    pub fn rows(&self) -> Vec<Value> {
        self.text.split("\n@@ ").skip(1).filter_map(row_of).collect()
    }

    fn pages(&self) -> &[Page] {
        let page = |stored: &Value| {
            Row::parse(stored.to_string().as_bytes()).and_then(|row| row.into_page(&mut Reader::default())).ok()
        };
        self.pages.get_or_init(|| self.rows().iter().filter_map(page).collect())
    }
}

impl Source for Sample {
    fn kind(&self) -> SourceKind {
        SourceKind::Sample
    }

    fn place(&self) -> Option<&Path> {
        None
    }

    fn fingerprint(&self) -> u64 {
        digest::hash(self.text)
    }

    fn is_intact(&self) -> bool {
        true
    }

    fn estimated_pages(&self) -> Result<u64> {
        Ok(self.pages().len() as u64)
    }

    fn scan(&self, visit: &mut dyn FnMut(Scanned) -> ControlFlow<()>) -> Result<()> {
        let _ = (0..).zip(self.pages()).try_for_each(|(at, page)| visit(Ok((PageKey(at), page.clone()))));
        Ok(())
    }

    fn load(&self, key: PageKey, _: &[Shortcut]) -> Result<Page> {
        let page = self.pages().get(key.0 as usize).cloned();
        page.ok_or_else(|| Error::internal("the index names a page that the sample lacks"))
    }

    fn find(&self, uri: &str, _: &[Shortcut]) -> Result<Option<Page>> {
        Ok(self.pages().iter().find(|page| page.uri == uri).cloned())
    }

    fn sections(&self, uri: &str, _: &[Shortcut]) -> Result<Vec<Page>> {
        Ok(self.pages().iter().filter(|page| page.parent.as_deref() == Some(uri)).cloned().collect())
    }
}
