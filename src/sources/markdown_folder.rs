//! The Markdown guides that Xcode ships for coding agents, as rows. Their absence is no error.

use std::path::Path;

use super::xcode_asset::{
    locate::{self, Stamp},
    row::{MAX_ROW_BYTES, Row},
};
use crate::{model::markdown, text::read_file};

pub fn files(folder: &Path) -> Vec<Stamp> {
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let markdown = locate::entries(folder).filter(|path| locate::has_extension(path, "md") && !is_hidden(path));
    let mut stamps: Vec<Stamp> = markdown.filter_map(|path| Stamp::of(&path)).collect();
    stamps.sort_by(|a, b| a.path.cmp(&b.path));
    stamps
}

pub fn read(path: &Path) -> Option<Row> {
    let content = read_file(path, MAX_ROW_BYTES).ok().filter(|text| !text.trim().is_empty())?;
    let name = path.file_stem()?.to_string_lossy();
    let heading = markdown::headings(&content).next().filter(|heading| heading.level == 1);
    Some(Row {
        uri: format!("/guides/{}", name.replace([' ', '#', '?', '%'], "-")),
        title: heading.map_or_else(|| name.replace('-', " "), |heading| heading.title.to_owned()),
        framework: "Xcode Guides".into(),
        kind: "guide".into(),
        role: Some("guide".into()),
        role_heading: Some("Guide".into()),
        content,
        ..Row::default()
    })
}
