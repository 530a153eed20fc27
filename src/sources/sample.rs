//! The built-in sample pages, for trying the product without Xcode. They are our words, not Apple's.
//!
//! A page of `sample.md` opens with `@@ path | title | role heading | platforms`.

use serde_json::json;

use super::xcode_asset::row::Row;
use crate::model::uri;

pub const PAGES: &str = include_str!("sample.md");

pub fn rows() -> Vec<Row> {
    PAGES.split("\n@@ ").skip(1).filter_map(read).collect()
}

fn read(page: &str) -> Option<Row> {
    let (head, content) = page.split_once('\n')?;
    let [path, title, role, platforms] = head.split('|').map(str::trim).collect::<Vec<_>>().try_into().ok()?;
    let platform = |listed: &str| {
        let words: Vec<&str> = listed.split_whitespace().collect();
        Some(json!({"platform": words.first()?, "introduced": words.get(1), "deprecated": words.len() > 2}))
    };
    let uri = format!("/documentation/{path}");
    let kind = if matches!(role, "Article" | "Framework") { "article" } else { "symbol" };
    Some(Row {
        title: title.into(),
        framework: uri::module(&uri).into(),
        kind: kind.into(),
        role: Some(kind.into()),
        role_heading: Some(role.into()),
        content: content.trim().into(),
        platforms: json!(platforms.split(',').filter_map(platform).collect::<Vec<_>>()).to_string(),
        uri,
        ..Row::default()
    })
}
