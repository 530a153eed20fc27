//! The blocks of a page's Markdown: headings, fences, link lists. Everything borrows from the text.

use std::{ops::Range, sync::LazyLock};

use memchr::memmem::Finder;

use crate::text::offset_in;

/// The headings that DocC itself adds.
pub const STANDARD_HEADINGS: [&str; 9] = [
    "Overview",
    "Discussion",
    "Parameters",
    "Return Value",
    "Topics",
    "See Also",
    "Relationships",
    "Default Implementations",
    "Mentioned in",
];
/// The headings of lists of links to other pages.
const LINK_LISTS: [&str; 4] = ["Topics", "See Also", "Mentioned in", "Relationships"];
static BLANK_LINE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n\n"));
static FENCE: LazyLock<Finder> = LazyLock::new(|| Finder::new("```"));

#[derive(Clone, Copy, Debug)]
pub struct Heading<'a> {
    pub level: usize,
    pub title: &'a str,
    /// Where its line starts.
    pub start: usize,
}

/// The headings outside code fences.
pub fn headings(text: &str) -> impl Iterator<Item = Heading<'_>> {
    let bytes = text.as_bytes();
    let mut fenced = false;
    memchr::memchr2_iter(b'#', b'`', bytes).filter_map(move |start| {
        if start > 0 && bytes[start - 1] != b'\n' {
            return None;
        }
        let rest = &text[start..];
        fenced ^= rest.starts_with("```");
        let level = rest.bytes().take_while(|&b| b == b'#').count();
        let line = rest[level..].strip_prefix(' ').filter(|_| !fenced && level > 0)?;
        Some(Heading { level, title: line.lines().next().unwrap_or("").trim(), start })
    })
}

/// Each heading with the text that it governs, subsections included.
pub fn sections(text: &str) -> Vec<(Heading<'_>, Range<usize>)> {
    let all: Vec<Heading> = headings(text).collect();
    let end = |at: usize| all[at + 1..].iter().find(|next| next.level <= all[at].level).map_or(text.len(), |h| h.start);
    all.iter().enumerate().map(|(at, heading)| (*heading, heading.start..end(at))).collect()
}

/// The text cut at its second-level headings, each part with its heading's title. The first has none.
pub fn parts(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut cuts = headings(text).filter(|heading| heading.level == 2);
    let mut next = Some(("", 0));
    std::iter::from_fn(move || {
        let (title, start) = next?;
        next = cuts.next().map(|heading| (heading.title, heading.start));
        Some((title, &text[start..next.map_or(text.len(), |(_, end)| end)]))
    })
}

/// The parts that speak of the page itself.
pub fn own_parts(text: &str) -> impl Iterator<Item = (&str, &str)> {
    parts(text).filter(|(title, _)| !LINK_LISTS.contains(title))
}

/// Runs of text between blank lines. A code fence is one paragraph.
pub fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let fence_end = rest.strip_prefix("```").and_then(|code| FENCE.find(code.as_bytes())).map(|at| at + 6);
        let end = fence_end.or_else(|| BLANK_LINE.find(rest.as_bytes())).unwrap_or(rest.len());
        let (paragraph, tail) = rest.split_at(end);
        rest = tail;
        (!paragraph.is_empty()).then(|| paragraph.trim_end())
    })
}

pub fn is_prose(paragraph: &str) -> bool {
    let is_heading = paragraph.starts_with('#') && paragraph.trim_start_matches('#').starts_with(' ');
    !is_heading && !paragraph.starts_with("```")
}

/// Where the first paragraph stands, if the text opens with plain prose.
pub fn opening_paragraph(text: &str) -> Option<Range<usize>> {
    let is_other_block = |paragraph: &str| ["> ", "- ", "* ", "|"].iter().any(|mark| paragraph.starts_with(mark));
    let first = paragraphs(text).next().filter(|first| is_prose(first) && !is_other_block(first))?;
    Some(offset_in(text, first)..offset_in(text, first) + first.len())
}

/// A paragraph's sentences and list items.
pub fn sentences(paragraph: &str) -> impl Iterator<Item = &str> {
    paragraph.lines().flat_map(|line| line.split_inclusive(". ")).map(str::trim).filter(|sentence| !sentence.is_empty())
}

/// Appends a block after a blank line.
pub fn push_block(text: &mut String, block: &str) {
    if !text.is_empty() && !block.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(block);
}

pub fn push_heading(text: &mut String, level: usize, title: &str) {
    push_block(text, &format!("{} {title}", "#".repeat(level)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_in_code_is_no_heading() {
        let text = "Intro\n\n```\n## not this\n```\n\n## Real\n\n### Inner\n\n## See Also\n\nlinks";
        assert_eq!(headings(text).map(|h| h.title).collect::<Vec<_>>(), ["Real", "Inner", "See Also"]);
        assert_eq!(own_parts(text).map(|(title, _)| title).collect::<Vec<_>>(), ["", "Real"]);
    }
}
