//! Reading one page: finding it, choosing its parts, and bounding the reply.

use schemars::JsonSchema;
use serde::Serialize;

use super::one_page::{self, Wanted};
use crate::{
    error::{Error, Result},
    index::library::Library,
    model::{
        inline, markdown,
        page::Page,
        uri::{self, Uri},
    },
    sources::Sources,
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
    pub fn read_exact(&self, sources: &Sources, library: Option<&Library>) -> Result<Option<Document>> {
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
        for (at, source) in sources.all.iter().enumerate() {
            let shortcuts = library.map_or(&[][..], |library| library.parts()[at].shortcuts());
            for path in address.as_ref().map_or(&as_typed[..], |address| &address.spellings) {
                // A section whose page the source lacks stands alone.
                let section = || anchor.map_or(Ok(None), |anchor| source.find(&format!("{path}#{anchor}"), shortcuts));
                if let Some(page) = source.find(path, shortcuts)?.map_or_else(section, |page| Ok(Some(page)))? {
                    let sections = source.sections(&page.uri, shortcuts)?;
                    return self.compose(page, sections, anchor, None).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// The page at a URI in any case, or of a name.
    pub fn read_resolved(&self, library: &Library) -> Result<Document> {
        let (name, anchor) = uri::split_anchor(uri::unwrapped(&self.address));
        let address = Uri::parse(&self.address);
        let (id, overloads) = one_page::one_page(library, &self.address, name, Wanted::AnyPage)?;
        let anchor = address.map_or(anchor.map(str::to_owned), |address| address.anchor);
        let page = library.load(id)?;
        let note = (!overloads.is_empty())
            .then(|| one_page::uris(library, &overloads).map(|uris| format!("Other overloads: {uris}")))
            .transpose()?;
        let sections = library.sections(id, &page)?;
        self.compose(page, sections, anchor.as_deref(), note)
    }

    fn compose(
        &self,
        mut page: Page,
        stored_sections: Vec<Page>,
        anchor: Option<&str>,
        mut note: Option<String>,
    ) -> Result<Document> {
        let mut text = page.whole_text(&stored_sections);
        let sections = outline(&text);
        if let Some(anchor) = anchor.filter(|_| !page.uri.contains('#')) {
            match (stored_at_anchor(stored_sections, anchor), section(&text, anchor)) {
                (Some(stored), _) => {
                    // A heading's subsections may be stored apart from it.
                    let heading = stored.section.as_ref().map_or(anchor, |section| &section.heading);
                    let under_heading = || stored.markdown.is_empty().then(|| section(&text, heading)).flatten();
                    text = under_heading().unwrap_or_else(|| stored.markdown.clone());
                    page = stored;
                }
                (None, Some(part)) => text = part,
                (None, None) => {
                    note = Some(format!("The page has no section `{}`, so this is all of it.", one_line(anchor, 80)));
                }
            }
        }
        if let Some(name) = &self.section {
            text = section(&text, name).ok_or_else(|| no_section(&page, name, &sections))?;
        }
        if let Some(wanted) = &self.find {
            text = find(&text, wanted);
            if text.is_empty() {
                let hint =
                    if page.symbol.is_some() { " For a member of a type, list its members with a filter." } else { "" };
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
        let symbol = page.symbol.clone().unwrap_or_default();
        Ok(Document {
            note,
            truncated,
            next_offset: truncated.then(|| self.offset + contents.chars().count()),
            sections,
            declaration: page.declaration().map(str::to_owned),
            availability: page.availability(),
            symbol_kind: symbol.kind,
            precise_identifier: symbol.identifier,
            contents: contents.to_owned(),
            title: page.title,
            uri: page.uri,
            framework: page.framework,
            kind: page.label.kind,
            role: page.role,
            parent_uri: page.parent,
        })
    }
}

/// In any spelling, and the exact one first.
fn stored_at_anchor(sections: Vec<Page>, anchor: &str) -> Option<Page> {
    let own = |section: &Page| uri::split_anchor(&section.uri).1.unwrap_or("").to_owned();
    sections
        .into_iter()
        .filter(|section| fold(&own(section)) == fold(anchor))
        .min_by_key(|section| own(section) != anchor)
}

fn no_section(page: &Page, name: &str, sections: &[String]) -> Error {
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
    let plain = |text: &str| {
        let lines: Vec<String> = text.lines().map(inline::plain).collect();
        one_line(&lines.join(" ").replace('`', "").replace('’', "'"), usize::MAX).to_lowercase()
    };
    let (literal, wanted) = (wanted.trim().to_lowercase(), plain(wanted));
    let (mut found, mut heading, mut heading_matched) = (Vec::new(), None, false);
    for paragraph in markdown::paragraphs(text) {
        // Code and addresses match as they are written.
        let matches =
            !wanted.is_empty() && plain(paragraph).contains(&wanted) || paragraph.to_lowercase().contains(&literal);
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
