//! One row of the asset: a page, or a section of one. Only `uri` is needed; unknown keys are ignored.

use std::borrow::Cow;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::model::{availability::Platform, markdown, uri};

/// Over ten times the longest known row.
pub const MAX_ROW_BYTES: usize = 8 << 20;
/// For a row's URI, title and framework, which every reply shows whole.
const MAX_LABEL_BYTES: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub uri: String,
    pub title: String,
    pub framework: String,
    pub kind: String,
    pub role: Option<String>,
    pub role_heading: Option<String>,
    pub parent_uri: Option<String>,
    pub content: String,
    /// Raw JSON, read on demand.
    pub symbol: String,
    /// Raw JSON, read on demand: a build meets the same few thousand lists again and again.
    pub platforms: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    pub kind: Option<String>,
    pub precise_identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored<'a> {
    uri: String,
    title: Option<String>,
    framework: Option<String>,
    kind: Option<String>,
    r#type: Option<Cow<'a, str>>,
    role: Option<String>,
    role_heading: Option<String>,
    parent_uri: Option<String>,
    content: Option<String>,
    #[serde(borrow)]
    symbol: Option<&'a RawValue>,
    #[serde(borrow)]
    platforms: Option<&'a RawValue>,
}

impl Row {
    /// `chunks` supplies the text of a row whose JSON has none.
    pub fn parse(json: &[u8], chunks: impl FnOnce(&str) -> String) -> Option<Self> {
        if json.len() > MAX_ROW_BYTES {
            return None;
        }
        let stored: Stored = serde_json::from_slice(json).ok()?;
        let labels = [Some(&stored.uri), stored.title.as_ref(), stored.framework.as_ref()];
        if stored.uri.is_empty() || labels.into_iter().flatten().any(|label| label.len() > MAX_LABEL_BYTES) {
            return None;
        }
        let raw = |value: Option<&RawValue>| value.map_or_else(String::new, |value| value.get().to_owned());
        Some(Self {
            title: stored.title.unwrap_or_else(|| uri::split_last(&stored.uri).1.to_owned()),
            framework: stored.framework.unwrap_or_default(),
            kind: stored.kind.or(stored.r#type.map(Cow::into_owned)).unwrap_or_default(),
            role: stored.role,
            role_heading: stored.role_heading,
            parent_uri: stored.parent_uri,
            content: stored.content.unwrap_or_else(|| chunks(&stored.uri)),
            symbol: raw(stored.symbol),
            platforms: raw(stored.platforms),
            uri: stored.uri,
        })
    }

    pub fn is_symbol(&self) -> bool {
        self.kind == "symbol"
    }

    pub fn symbol(&self) -> Symbol {
        nested(&self.symbol).unwrap_or_default()
    }

    pub fn platforms(&self) -> Vec<Platform> {
        Platform::list(&self.platforms)
    }

    pub fn availability(&self) -> Vec<String> {
        self.platforms().iter().map(ToString::to_string).collect()
    }

    pub fn declaration(&self) -> Option<&str> {
        self.is_symbol().then(|| markdown::first_fence(&self.content)).flatten()
    }

    /// The first paragraph of prose above any heading, past the lines that only restate title and role.
    pub fn summary(&self) -> &str {
        let restates = |paragraph: &str| {
            let rest = self.role_heading.as_deref().and_then(|role| paragraph.strip_prefix(role));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(" of ") && !rest.ends_with('.'))
                || paragraph == self.title
                || paragraph.starts_with("# ")
        };
        let first = markdown::paragraphs(&self.content).find(|paragraph| !restates(paragraph));
        first.filter(|paragraph| !paragraph.starts_with(['#', '`']) || markdown::is_prose(paragraph)).unwrap_or("")
    }

    /// The page's whole text: its own, then each section row that it does not already hold.
    pub fn whole_text(&self, sections: &[Self]) -> String {
        let mut text = self.content.clone();
        let own: Vec<&str> = markdown::headings(&self.content).map(|heading| heading.title).collect();
        for section in sections {
            let (name, body) = (section.section_name(&self.title), section.content.trim());
            // A short body may stand in the page by chance, so it counts as held only under its heading.
            if body.is_empty() || (own.contains(&name) || body.len() > 80) && self.content.contains(body) {
                continue;
            }
            let has_heading =
                markdown::headings(body).next().is_some_and(|first| first.start == 0 && first.title == name);
            if !has_heading {
                text.push_str("\n\n## ");
                text.push_str(name);
            }
            text.push_str("\n\n");
            text.push_str(body);
        }
        text
    }

    /// A section's own name: `Relationships` for `UIButton: Relationships`.
    fn section_name(&self, page_title: &str) -> &str {
        self.title.strip_prefix(page_title).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(&self.title)
    }
}

/// Reads a value that the asset nests directly or as JSON inside a string.
pub fn nested<T: DeserializeOwned>(json: &str) -> Option<T> {
    if json.starts_with('"') {
        serde_json::from_str(&serde_json::from_str::<String>(json).ok()?).ok()
    } else {
        serde_json::from_str(json).ok()
    }
}
