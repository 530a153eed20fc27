//! Reading one page: finding it, choosing its parts, and bounding the reply.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Snapshot, one_page::Wanted};
use crate::{
    error::{Error, Result},
    model::{
        markdown,
        uri::{self, Uri},
    },
    sources::{Corpus, xcode_asset::row::Row},
    text::{char_offset, fold, one_line},
};

pub const DEFAULT_MAX_CHARS: usize = 24_000;
const MAX_ADDRESS_BYTES: usize = 4096;
const OUTLINE_BYTES: usize = 2000;

#[derive(Clone, Debug, Default)]
pub struct PageRequest {
    pub address: String,
    /// Zero is all.
    pub max_chars: usize,
    pub offset: usize,
    pub section: Option<String>,
    pub find: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    pub title: String,
    pub uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub truncated: bool,
    /// The `offset` that continues a truncated reply, in characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    /// The page's headings, each a value for `section`.
    pub sections: Vec<String>,
    pub framework: String,
    pub kind: String,
    pub role: Option<String>,
    pub parent_uri: Option<String>,
    pub declaration: Option<String>,
    pub availability: Vec<String>,
    pub symbol_kind: Option<String>,
    pub precise_identifier: Option<String>,
    pub contents: String,
}

impl PageRequest {
    /// The page at an exact URI, which needs no index.
    pub fn read_exact(&self, corpus: &Corpus) -> Result<Option<Document>> {
        let sizes =
            [Some(&self.address), self.section.as_ref(), self.find.as_ref()].map(|text| text.map_or(0, String::len));
        Error::check_limit(
            "bytes in the address, section or text to find",
            sizes.into_iter().max().unwrap_or(0),
            MAX_ADDRESS_BYTES,
        )?;
        if uri::unwrapped(&self.address).is_empty() {
            return Err(Error::usage("the URI is empty", "Give a URI from a search, or an API's name."));
        }
        let address = Uri::parse(&self.address);
        let anchor = address.as_ref().and_then(|address| address.anchor.as_deref());
        let as_typed = [self.address.clone()];
        for path in address.as_ref().map_or(&as_typed[..], |address| &address.spellings) {
            // A section whose page has no row stands alone.
            let section = || anchor.map_or(Ok(None), |anchor| corpus.find(&format!("{path}#{anchor}")));
            if let Some(row) = corpus.find(path)?.map_or_else(section, |page| Ok(Some(page)))? {
                return self.compose(corpus, row, anchor, None).map(Some);
            }
        }
        Ok(None)
    }

    /// The page at a URI in any case, or of a name.
    pub fn read_resolved(&self, snapshot: &Snapshot) -> Result<Document> {
        let (name, anchor) = uri::split_anchor(uri::unwrapped(&self.address));
        let address = Uri::parse(&self.address);
        let (id, overloads) = snapshot.one_page(&self.address, name, Wanted::AnyPage)?;
        let anchor = address.map_or(anchor.map(str::to_owned), |address| address.anchor);
        let row = snapshot.row(id)?;
        let note = (!overloads.is_empty())
            .then(|| snapshot.uris(&overloads).map(|uris| format!("Other overloads: {uris}")))
            .transpose()?;
        self.compose(&snapshot.corpus, row, anchor.as_deref(), note)
    }

    fn compose(
        &self,
        corpus: &Corpus,
        mut row: Row,
        anchor: Option<&str>,
        mut note: Option<String>,
    ) -> Result<Document> {
        let section_rows = corpus.sections(&row)?;
        let mut text = row.whole_text(&section_rows);
        let sections = outline(&text);
        if let Some(anchor) = anchor.filter(|_| !row.uri.contains('#')) {
            match (row_at_anchor(section_rows, anchor), section(&text, anchor)) {
                (Some(own_row), _) => {
                    text.clone_from(&own_row.content);
                    row = own_row;
                }
                (None, Some(part)) => text = part,
                (None, None) => {
                    note = Some(format!("The page has no section `{}`, so this is all of it.", one_line(anchor, 80)));
                }
            }
        }
        if let Some(name) = &self.section {
            text = section(&text, name).ok_or_else(|| no_section(&row, name, &sections))?;
        }
        if let Some(wanted) = &self.find {
            text = find(&text, wanted);
            if text.is_empty() {
                let hint =
                    if row.is_symbol() { " For a member of a type, list its members with a filter." } else { "" };
                note = Some(format!("The page does not contain `{}`.{hint}", one_line(wanted, 80)));
            }
        }
        let start = char_offset(&text, self.offset);
        if start == text.len() && self.offset > text.chars().count() {
            return Err(Error::usage(
                format!("offset {} is past the end", self.offset),
                format!("The text has {} characters.", text.chars().count()),
            ));
        }
        let contents = bounded(&text[start..], self.max_chars);
        let truncated = start + contents.len() < text.len();
        let symbol = row.symbol();
        Ok(Document {
            note,
            truncated,
            next_offset: truncated.then(|| self.offset + contents.chars().count()),
            sections,
            declaration: row.declaration().map(str::to_owned),
            availability: row.availability(),
            symbol_kind: symbol.kind,
            precise_identifier: symbol.precise_identifier,
            contents: contents.to_owned(),
            title: row.title,
            uri: row.uri,
            framework: row.framework,
            kind: row.kind,
            role: row.role,
            parent_uri: row.parent_uri,
        })
    }
}

/// In any spelling, and the exact one first.
fn row_at_anchor(sections: Vec<Row>, anchor: &str) -> Option<Row> {
    let own = |section: &Row| uri::split_anchor(&section.uri).1.unwrap_or("").to_owned();
    sections
        .into_iter()
        .filter(|section| fold(&own(section)) == fold(anchor))
        .min_by_key(|section| own(section) != anchor)
}

fn no_section(page: &Row, name: &str, sections: &[String]) -> Error {
    let remedy = match sections {
        [] => "It has no sections; read it whole.".into(),
        sections => format!("Its sections: {}.", sections.join("; ")),
    };
    Error::not_found(format!("{} has no section `{}`", page.uri, one_line(name, 80)), remedy)
}

/// The headings down to the third level, or to the second where those would be too many.
fn outline(text: &str) -> Vec<String> {
    let mut headings: Vec<_> = markdown::headings(text).filter(|heading| heading.level <= 3).collect();
    if headings.iter().map(|heading| heading.title.len() + 3).sum::<usize>() > OUTLINE_BYTES {
        headings.retain(|heading| heading.level <= 2);
    }
    let (mut titles, mut bytes) = (Vec::<String>::new(), 0);
    for heading in headings {
        if bytes < OUTLINE_BYTES && !titles.iter().any(|title| title == heading.title) {
            bytes += heading.title.len() + 3;
            titles.push(heading.title.to_owned());
        }
    }
    titles
}

/// Every section with that heading, or else with a heading that contains it.
fn section(text: &str, name: &str) -> Option<String> {
    let (name, sections) = (fold(name), markdown::sections(text));
    let matching = |fits: &dyn Fn(&str) -> bool| {
        let mut found: Vec<_> =
            sections.iter().filter(|(heading, _)| fits(&fold(heading.title))).map(|(_, range)| range.clone()).collect();
        found.dedup_by(|inner, outer| inner.start < outer.end);
        (!found.is_empty())
            .then(|| found.into_iter().map(|range| text[range].trim_end()).collect::<Vec<_>>().join("\n\n"))
    };
    matching(&|title| title == name).or_else(|| matching(&|title| !name.is_empty() && title.contains(&name)))
}

/// The paragraphs that contain `wanted` in any case, each under its heading.
fn find(text: &str, wanted: &str) -> String {
    let plain = |text: &str| one_line(&text.replace('`', "").replace('’', "'"), usize::MAX).to_lowercase();
    let wanted = plain(wanted);
    let (mut found, mut heading, mut heading_matched) = (Vec::new(), None, false);
    for paragraph in markdown::paragraphs(text) {
        let matches = plain(paragraph).contains(&wanted);
        if paragraph.starts_with('#') {
            heading = Some(paragraph);
        }
        if matches || heading_matched {
            found.extend(heading.take().filter(|&heading| heading != paragraph));
            found.push(paragraph);
        }
        heading_matched = matches && paragraph.starts_with('#');
    }
    found.join("\n\n")
}

/// The start of the text within `max_chars`, ending at a line's end where one is near.
fn bounded(text: &str, max_chars: usize) -> &str {
    let end = if max_chars == 0 { text.len() } else { char_offset(text, max_chars) };
    let line_end = text[..end].rfind('\n').map(|at| at + 1).filter(|&at| end < text.len() && at > end - end / 10);
    &text[..line_end.unwrap_or(end)]
}
