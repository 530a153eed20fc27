//! Search results, and the bounds that they keep.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{snippet::Snipper, target_order::Standing};
use crate::{
    error::Result,
    index::library::{Library, PageId},
    model::target::Target,
    text::{char_offset, one_line},
};

pub const DEFAULT_LIMIT: usize = 10;
pub const MAX_LIMIT: usize = 100;
/// The characters of full text that a tool's hits share.
pub const FULL_TEXT_CHARS: usize = 48_000;
/// With the keys around them, ten such hits stay under 8 KB.
const HIT_BYTES: usize = 700;
const KEY_BYTES: usize = 135;
const MAX_DECLARATION_BYTES: usize = 260;
const MAX_SNIPPET_BYTES: usize = 340;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Local for a name; for a question, Xcode's search too where it is at hand
    #[default]
    Auto,
    /// The local index alone
    Offline,
    /// Xcode's search alone
    Semantic,
    /// Both, fused
    Hybrid,
}

impl Mode {
    pub fn name(self) -> &'static str {
        ["auto", "offline", "semantic", "hybrid"][self as usize]
    }
}

// Which search found a hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    Local,
    Bridge,
    Hybrid,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Hit {
    pub title: String,
    pub uri: String,
    pub framework: String,
    pub kind: String,
    pub score: f64,
    pub source: Engine,
    /// Why the target cannot use it: `needs iOS 16`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<String>,
    pub declaration: Option<String>,
    pub availability: Vec<String>,
    pub snippet: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contents: Option<String>,
    /// With `--explain`, what the ranking knew of it. A hit that was found by name alone has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub signals: Option<IndexMap<String, f64>>,
    /// The query asked for it by name, so nothing moves it down.
    #[serde(skip)]
    pub is_named: bool,
}

impl Hit {
    pub(super) fn standing(&self) -> Standing {
        Standing::of(self.is_named, self.unavailable.is_some())
    }
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub mode: Mode,
    pub count: usize,
    pub index_documents: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bridge_error: Option<String>,
    pub documents: Vec<Hit>,
}

/// `entry` is a page, or the section of one that matched.
pub fn hit(library: &Library, entry: PageId, snipper: &Snipper, target: &Target, full_text: bool) -> Result<Hit> {
    let id = library.page(entry);
    let page = library.load(id)?;
    let section = (entry != id).then(|| library.load(entry)).transpose()?;
    let availability = library.availability(id);
    let [summary, answer] =
        snipper.snippet(&page, section.as_ref().unwrap_or(&page), availability.deprecated_everywhere());
    let snippet = [one_line(&summary, MAX_SNIPPET_BYTES * 2 / 3), one_line(&answer, MAX_SNIPPET_BYTES)].join(" ");
    Ok(Hit {
        unavailable: target.usability(availability).shortfall(),
        declaration: page.declaration().map(|code| brief_declaration(code, MAX_DECLARATION_BYTES)),
        availability: page.availability(),
        snippet,
        contents: if full_text { Some(page.whole_text(&library.sections(id, &page)?)) } else { None },
        title: page.title,
        uri: page.uri,
        framework: page.framework,
        kind: page.label.kind,
        ..Hit::default()
    })
}

/// On one line. A macro's roles are cut before its name and parameters are.
pub fn brief_declaration(code: &str, limit: usize) -> String {
    let line = one_line(code, usize::MAX);
    if line.len() <= limit {
        return line;
    }
    match line.find(" macro ").filter(|_| line.starts_with('@')) {
        Some(keyword) => one_line(&format!("…{}", &line[keyword..]), limit),
        None => one_line(&line, limit),
    }
}

/// Cuts declarations and snippets, then full texts, so that the reply keeps its bounds.
pub fn bound(hits: &mut [Hit], full_text_chars: Option<usize>) {
    let fixed = |hit: &Hit| {
        let availability: usize = hit.availability.iter().chain(&hit.unavailable).map(|text| text.len() + 3).sum();
        KEY_BYTES + hit.title.len() + hit.uri.len() + hit.framework.len() + availability
    };
    let room = (HIT_BYTES * hits.len().max(DEFAULT_LIMIT)).saturating_sub(hits.iter().map(fixed).sum());
    let declared = |hit: &Hit| hit.declaration.as_ref().map_or(0, String::len).min(MAX_DECLARATION_BYTES);
    let share =
        fair_share(hits.iter().flat_map(|hit| [declared(hit), hit.snippet.len().min(MAX_SNIPPET_BYTES)]), room).max(24);
    for hit in &mut *hits {
        hit.declaration = hit.declaration.as_deref().map(|code| one_line(code, share.min(MAX_DECLARATION_BYTES)));
        hit.snippet = one_line(&hit.snippet, share.min(MAX_SNIPPET_BYTES));
    }
    let Some(room) = full_text_chars else { return };
    let share = fair_share(hits.iter().flat_map(|hit| &hit.contents).map(|text| text.chars().count()), room);
    for hit in hits {
        if let Some(text) = hit.contents.as_mut().filter(|text| char_offset(text, share) < text.len()) {
            text.truncate(char_offset(text, share));
            hit.truncated = Some(true);
        }
    }
}

/// The largest cap under which the sizes fit the room together: short ones leave their share to long ones.
fn fair_share(sizes: impl Iterator<Item = usize>, mut room: usize) -> usize {
    let mut sizes: Vec<usize> = sizes.collect();
    sizes.sort_unstable();
    for (at, &size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - at);
        if size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}
