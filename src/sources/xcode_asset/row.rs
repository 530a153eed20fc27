//! One row of the asset, and the page that it becomes. Only `uri` and the text are needed; unknown keys are ignored.

use std::{borrow::Cow, sync::Arc};

use rustc_hash::FxHashMap;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use super::{deprecation, head, link_list, links, prose, relationships};
use crate::{
    digest,
    error::Result,
    model::{
        availability::{Os, Platform, Version},
        kind::Kind,
        markdown,
        page::{Label, Page, Section, Subject, Symbol},
        uri,
    },
};

/// Over ten times the longest known row.
const MAX_ROW_BYTES: usize = 8 << 20;
/// For a row's URI, title and framework, which every reply shows whole.
const MAX_LABEL_BYTES: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is over {MAX_ROW_BYTES} bytes")]
    TooLarge,
    #[error("it is not the JSON of a page: {0}")]
    NotJson(String),
    #[error("its URI is empty, or its URI, title or framework is over {MAX_LABEL_BYTES} bytes")]
    BadLabel,
    #[error("its text is neither in its JSON nor in the table `attributes`")]
    NoText,
    #[error("its number is out of range")]
    NumberOutOfRange,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row<'a> {
    pub(super) uri: String,
    pub(super) title: Option<String>,
    pub(super) framework: Option<String>,
    pub(super) r#type: Option<String>,
    pub(super) content: Option<String>,
    kind: Option<String>,
    role: Option<String>,
    role_heading: Option<String>,
    // These are read only where they are needed, and one that cannot be read says nothing.
    #[serde(borrow)]
    file_name: Option<&'a RawValue>,
    #[serde(borrow)]
    modules: Option<&'a RawValue>,
    #[serde(borrow)]
    symbol: Option<&'a RawValue>,
    #[serde(borrow)]
    platforms: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredSymbol {
    #[serde(alias = "kindDisplayName")]
    kind: Option<String>,
    precise_identifier: Option<String>,
}

impl<'a> Row<'a> {
    pub fn parse(json: &'a [u8]) -> Result<Self, Unreadable> {
        if json.len() > MAX_ROW_BYTES {
            return Err(Unreadable::TooLarge);
        }
        // Checking the whole once is faster than letting the parser check each string.
        let json = str::from_utf8(json).map_err(|cause| Unreadable::NotJson(cause.to_string()))?;
        serde_json::from_str(json).map_err(|cause| Unreadable::NotJson(cause.to_string()))
    }

    pub fn into_page(mut self, reader: &mut Reader) -> Result<Page, Unreadable> {
        let (title, framework) = (self.take_title(), self.take_framework());
        if self.uri.is_empty() || [&self.uri, &title, &framework].iter().any(|label| label.len() > MAX_LABEL_BYTES) {
            return Err(Unreadable::BadLabel);
        }
        let content = self.content.ok_or(Unreadable::NoText)?;
        let content = if memchr::memchr(b'\r', content.as_bytes()).is_some() {
            Cow::from(content.replace("\r\n", "\n"))
        } else {
            content.into()
        };
        let mut page = Page {
            title,
            framework,
            label: Label {
                kind: self.kind.or(self.r#type).unwrap_or_default(),
                role: self.role_heading.unwrap_or_default(),
            },
            role: self.role,
            platforms: self.platforms.and_then(|json| reader.platforms(json)),
            uri: self.uri,
            ..Page::default()
        };
        if uri::split_anchor(&page.uri).1.is_some() {
            read_section(&mut page, &content, reader);
        } else {
            read_whole_page(&mut page, &content, self.symbol.and_then(nested));
        }
        Ok(page)
    }

    fn take_title(&mut self) -> String {
        let file_name = || serde_json::from_str(self.file_name?.get()).ok();
        let stated = self.title.take().filter(|title| !title.is_empty()).or_else(file_name);
        stated.unwrap_or_else(|| uri::split_last(&self.uri).1.replacen('#', ": ", 1))
    }

    fn take_framework(&mut self) -> String {
        let first_module = || nested::<Vec<String>>(self.modules?)?.into_iter().next();
        let stated = self.framework.take().filter(|name| !name.is_empty()).or_else(first_module);
        stated.unwrap_or_else(|| uri::module(&self.uri).to_owned())
    }
}

fn read_whole_page(page: &mut Page, content: &str, stored: Option<StoredSymbol>) {
    let (role, text) = head::of_page(content, &page.title, &page.label.role);
    page.markdown = prose::clean(text);
    page.summary = markdown::opening_paragraph(&page.markdown);
    if page.label.role.is_empty() {
        let symbol_kind = stored.as_ref().and_then(|symbol| symbol.kind.as_deref());
        page.label.role = role.or(symbol_kind).unwrap_or_default().to_owned();
    }
    if page.uri.starts_with("/tutorials/") {
        page.label.kind = "tutorial".into();
    }
    let is_symbol = page.label.kind == "symbol" || page.label.kind.is_empty() && stored.is_some();
    page.kind = kind_of(page, is_symbol);
    if !is_symbol {
        return;
    }
    if page.kind.is_type() {
        page.supertypes = relationships::in_page(text);
    }
    let is_deprecated = page.platforms.iter().flat_map(|list| list.iter()).any(|platform| platform.deprecated);
    let StoredSymbol { kind, precise_identifier } = stored.unwrap_or_default();
    page.symbol = Some(Symbol {
        kind,
        identifier: precise_identifier,
        declaration: head::declaration(&page.markdown),
        deprecation_advice: is_deprecated.then(|| deprecation::advice(&page.markdown, &page.title)).flatten(),
    });
}

fn kind_of(page: &Page, is_symbol: bool) -> Kind {
    let is_root = page.uri.bytes().filter(|&byte| byte == b'/').count() == 2;
    match page.role.as_deref() {
        _ if is_root && page.label.kind == "tutorial" => Kind::Collection,
        _ if is_root => Kind::Framework,
        _ if is_symbol => Kind::of_symbol(&page.label.role),
        Some("sampleCode") => Kind::Sample,
        Some("collectionGroup" | "collection") => Kind::Collection,
        _ => Kind::Article,
    }
}

fn read_section(page: &mut Page, content: &str, reader: &Reader) {
    let (parent, anchor) = uri::split_anchor(&page.uri);
    let (heading, level, text) = head::of_section(content, &page.title, anchor.unwrap_or_default());
    let subject = link_list::subject(parent, heading, text);
    if subject == Subject::Relationships {
        page.supertypes = relationships::in_section(heading, text);
    }
    page.markdown = match subject {
        Subject::Prose => prose::clean(text),
        _ if reader.is_scanning => String::new(),
        _ => prose::clean(&link_list::compact(text)),
    };
    let mut clean_heading = String::new();
    links::push_prose(heading, &mut clean_heading);
    page.section = Some(Section { heading: clean_heading, level, subject });
    page.parent = Some(parent.to_owned());
    page.kind = Kind::Section;
}

/// What one pass over rows shares.
#[derive(Default)]
pub struct Reader {
    /// Each list of platforms by its JSON: a scan meets the same few thousand again and again.
    platform_lists: FxHashMap<u64, Option<Arc<[Platform]>>>,
    is_scanning: bool,
}

impl Reader {
    pub(super) fn for_scan() -> Self {
        Self { is_scanning: true, ..Self::default() }
    }

    fn platforms(&mut self, json: &RawValue) -> Option<Arc<[Platform]>> {
        self.platform_lists.entry(digest::hash(json.get())).or_insert_with(|| platforms_of(json)).clone()
    }
}

fn platforms_of(json: &RawValue) -> Option<Arc<[Platform]>> {
    #[derive(Deserialize)]
    struct Stored {
        #[serde(alias = "name")]
        platform: String,
        #[serde(default)]
        introduced: Value,
        #[serde(default)]
        deprecated: Value,
    }
    let read = |Stored { platform, introduced, deprecated }| {
        let os = Os::parse(&platform);
        let introduced = match introduced {
            Value::String(text) => Version::parse(&text),
            other => other.as_f64().and_then(|number| version_of_float(number, os)),
        };
        Platform {
            name: platform,
            os,
            introduced: introduced.filter(|version| *version != Version::default()),
            deprecated: deprecated == true || deprecated.as_f64().is_some_and(|since| since > 0.0),
        }
    };
    let stored: Vec<Stored> = nested(json)?;
    (!stored.is_empty()).then(|| stored.into_iter().map(read).collect())
}

/// The asset stores noisy floats, in which macOS 10.10 and 10.1 are one number.
fn version_of_float(number: f64, os: Option<Os>) -> Option<Version> {
    let hundredths = (number * 100.0).round() as u32;
    let (major, fraction) = (u16::try_from(hundredths / 100).ok()?, (hundredths % 100) as u16);
    let is_yosemite = os == Some(Os::MacOs) && hundredths == 1010;
    Some(Version { major, minor: if fraction % 10 == 0 && !is_yosemite { fraction / 10 } else { fraction } })
}

/// Reads a value that the asset nests directly or as JSON inside a string.
fn nested<T: DeserializeOwned>(json: &RawValue) -> Option<T> {
    let json = json.get();
    if json.starts_with('"') {
        serde_json::from_str(&serde_json::from_str::<String>(json).ok()?).ok()
    } else {
        serde_json::from_str(json).ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(row: Value) -> Page {
        Row::parse(row.to_string().as_bytes()).unwrap().into_page(&mut Reader::default()).unwrap()
    }

    #[test]
    fn every_layout_of_a_page_reads_alike() {
        for content in [
            "open()\nInstance Method of Box\nOpens the\nlid.\n\n```\nfunc open()\n```\n\n## Discussion\n\nIt creaks.",
            "# open()\nInstance Method of Box\nOpens the lid.\n```\nfunc open()\n```\n\n## Discussion\n\nIt creaks.",
            "open()\nInstance Method of Box\nOpens the lid.\n\n```\nfunc open()\n```\n\nDiscussion\nIt creaks.",
            "# open()\r\n\r\nOpens the lid.\r\n\r\n```\r\nfunc open()\r\n```\r\n\r\n## Discussion\r\n\r\nIt creaks.",
        ] {
            let page =
                read(json!({"uri": "/documentation/Kit/Box/open()", "fileName": "open()", "modules": ["Kit Pro"],
                "kind": "symbol", "roleHeading": "Instance Method", "content": content}));
            assert_eq!(page.markdown, "Opens the lid.\n\n```\nfunc open()\n```\n\n## Discussion\n\nIt creaks.");
            assert_eq!((page.summary(), page.declaration()), (Some("Opens the lid."), Some("func open()")));
            assert_eq!((&*page.title, &*page.framework, page.kind), ("open()", "Kit Pro", Kind::Function));
            assert_eq!(page.body().trim(), "## Discussion\n\nIt creaks.");
        }
    }

    #[test]
    fn what_a_row_does_not_say_is_none() {
        let content = "Box\nClass of Kit\n\n## Overview\n\n```\nlet box = Box()\n```";
        let page =
            read(json!({"uri": "/documentation/Kit/Box", "kind": "symbol", "content": content, "platforms": []}));
        assert_eq!((page.kind, page.summary(), page.declaration()), (Kind::Class, None, None));
        assert!(page.platforms.is_none() && page.supertypes.is_none());
    }

    #[test]
    fn noisy_floats_print_as_versions() {
        let platforms = r#"[{"platform":"iOS","introduced":17.199999999999999},{"platform":"iOS","introduced":10.1},
            {"platform":"macOS","introduced":10.109999999999999},{"platform":"macOS","introduced":10.1,"deprecated":true},
            {"platform":"tvOS"},{"platform":"Swift","introduced":6.0}]"#;
        assert_eq!(
            read(json!({"uri": "/a", "content": "", "platforms": platforms})).availability(),
            ["iOS 17.2+", "iOS 10.1+", "macOS 10.11+", "macOS 10.10+ (deprecated)", "tvOS", "Swift 6+"]
        );
        assert!(version_of_float(10.9, Some(Os::MacOs)) < version_of_float(10.15, Some(Os::MacOs)));
    }
}
