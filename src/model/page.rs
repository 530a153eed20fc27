//! A page, as every source gives it.
//!
//! A *section* is a part of a page that its source stores apart, under the URI `page#Heading`. It has the type
//! of a page, because it is read, indexed and shown like one.

use std::{ops::Range, sync::Arc};

use super::{availability::Platform, kind::Kind, markdown};

#[derive(Clone, Debug, Default)]
pub struct Page {
    pub uri: String,
    pub title: String,
    pub framework: String,
    pub kind: Kind,
    pub label: Label,
    /// The source's word for how the page is presented: `symbol`, `sampleCode`.
    pub role: Option<String>,
    /// The URI of a section's page.
    pub parent: Option<String>,
    /// Clean Markdown, without the title.
    pub markdown: String,
    /// Where the summary stands in `markdown`.
    pub summary: Option<Range<usize>>,
    /// Shared, because a few thousand lists serve all pages.
    pub platforms: Option<Arc<[Platform]>>,
    pub symbol: Option<Symbol>,
    pub section: Option<Section>,
    /// What this text says that its type, or its page's type, inherits. An empty list is known to be empty.
    pub supertypes: Option<Vec<Supertype>>,
}

/// What the source calls a page, which replies show and filters match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Label {
    /// `symbol`, `article`, `tutorial`, `guide`
    pub kind: String,
    /// `Instance Method`, `Sample Code`
    pub role: String,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub kind: Option<String>,
    /// The compiler's name for it, which for Objective-C holds the old name.
    pub identifier: Option<String>,
    /// Where the declaration stands in the page's `markdown`.
    pub declaration: Option<Range<usize>>,
    /// What a deprecated symbol's page says to do about that.
    pub deprecation_advice: Option<String>,
}

impl Symbol {
    /// Its name in C or Objective-C: `hitTest:withEvent:` in `c:objc(cs)UIView(im)hitTest:withEvent:`.
    pub fn c_name(&self) -> Option<&str> {
        // An inherited copy's identifier goes on to name its type.
        let identifier = self.identifier.as_ref()?.strip_prefix("c:").filter(|id| !id.contains("::SYNTHESIZED::"))?;
        identifier.rsplit([')', '@']).next()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Supertype {
    pub name: String,
    pub uri: Option<String>,
    /// It is listed as inherited from, and not as conformed to.
    pub is_inherited: bool,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub heading: String,
    pub level: usize,
    pub subject: Subject,
}

/// What a section is about, in the order that a page shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The page's own subject. No other section is searched.
    Prose,
    /// A group of links to the pages below it.
    Topics,
    /// Supertypes and subtypes.
    Relationships,
    /// "See Also", a change log.
    Appendix,
}

impl Subject {
    /// The heading that such sections stand under together.
    fn heading(self) -> Option<&'static str> {
        match self {
            Self::Topics => Some("Topics"),
            Self::Relationships => Some("Relationships"),
            Self::Prose | Self::Appendix => None,
        }
    }
}

/// A section's text of fewer bytes may stand in its page by chance.
const DISTINCTIVE_BYTES: usize = 80;

impl Page {
    pub fn summary(&self) -> Option<&str> {
        self.markdown.get(self.summary.clone()?)
    }

    pub fn declaration(&self) -> Option<&str> {
        self.markdown.get(self.symbol.as_ref()?.declaration.clone()?)
    }

    pub fn deprecation_advice(&self) -> Option<&str> {
        self.symbol.as_ref()?.deprecation_advice.as_deref()
    }

    /// The Markdown after the summary and the declaration.
    pub fn body(&self) -> &str {
        let declaration = self.symbol.as_ref().and_then(|symbol| symbol.declaration.as_ref());
        let after_declaration = declaration.map(|code| self.markdown[code.end..].trim_start().trim_start_matches('`'));
        after_declaration.unwrap_or_else(|| &self.markdown[self.summary.as_ref().map_or(0, |summary| summary.end)..])
    }

    /// `iOS 16+`, for each platform.
    pub fn availability(&self) -> Vec<String> {
        self.platforms.iter().flat_map(|platforms| platforms.iter()).map(ToString::to_string).collect()
    }

    /// Whether it is a page, or a section of prose. A list of links says nothing of the page that holds it.
    pub fn is_searched(&self) -> bool {
        self.section.as_ref().is_none_or(|section| section.subject == Subject::Prose)
    }

    /// The page's own text, then each section that it does not already hold: prose first, lists of links last.
    pub fn whole_text(&self, sections: &[Self]) -> String {
        let own_headings: Vec<&str> = markdown::headings(&self.markdown).map(|heading| heading.title).collect();
        let is_held = |section: &Section, body: &str| {
            (own_headings.contains(&section.heading.as_str()) || body.len() > DISTINCTIVE_BYTES)
                && self.markdown.contains(body)
        };
        let mut shown: Vec<(&Section, &str)> = sections
            .iter()
            .filter_map(|page| Some((page.section.as_ref()?, page.markdown.as_str())))
            .filter(|(section, body)| !is_held(section, body))
            .filter(|(section, body)| section.subject == Subject::Prose || !body.is_empty())
            .collect();
        shown.sort_by_key(|(section, _)| section.subject);

        let mut text = self.markdown.clone();
        for group in shown.chunk_by(|a, b| a.0.subject == b.0.subject) {
            let group_heading = group[0].0.subject.heading();
            if let Some(heading) = group_heading {
                markdown::push_heading(&mut text, 2, heading);
            }
            for (section, body) in group {
                match group_heading {
                    None => markdown::push_heading(&mut text, section.level, &section.heading),
                    Some(heading) if heading == section.heading => {}
                    Some(_) => markdown::push_heading(&mut text, 3, &section.heading),
                }
                markdown::push_block(&mut text, body);
            }
        }
        text
    }
}
