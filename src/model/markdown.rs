//! The shape of a page's Markdown: headings, fences, link lists. Everything borrows from the text.

use std::{ops::Range, sync::LazyLock};

use memchr::memmem::Finder;

use super::uri;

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

/// Whether a heading or an anchor names a list of links to other pages.
pub fn is_link_list(name: &str) -> bool {
    let same = |(a, b): (u8, u8)| a.eq_ignore_ascii_case(&b) || (a, b) == (b' ', b'-');
    LINK_LISTS.iter().any(|list| list.len() == name.len() && list.bytes().zip(name.bytes()).all(same))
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
    parts(text).filter(|(title, _)| !is_link_list(title))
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
    !paragraph.starts_with('#') && !paragraph.starts_with("```")
}

/// The code of the first fence, unless that is an example: those name a language or stand under prose headings.
pub fn first_fence(text: &str) -> Option<&str> {
    let start = FENCE.find(text.as_bytes())?;
    let code = text[start + 3..].strip_prefix('\n')?;
    let heading = headings(&text[..start]).filter(|heading| heading.level == 2).last();
    if heading.is_some_and(|heading| !heading.title.starts_with("Declaration")) {
        return None;
    }
    Some(code[..FENCE.find(code.as_bytes())?].trim()).filter(|code| !code.is_empty())
}

/// What a deprecated page says to use in its place.
pub fn deprecation_advice(text: &str) -> Option<&str> {
    let mut all = own_parts(text).flat_map(|(_, part)| paragraphs(part));
    let is_label = |paragraph: &str| paragraph.trim_matches(['#', '*', '>', ':', ' ']) == "Deprecated";
    all.find(|paragraph| is_label(paragraph))?;
    all.next().filter(|advice| is_prose(advice))
}

/// The names under "Inherits From" and "Conforms To", whether bare, in backticks or links.
pub fn supertypes(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let mut listing = false;
    for line in text.lines() {
        let label = line.trim_matches(['#', '*', ':', ' ']);
        if ["Inherits From", "Conforms To"].iter().any(|heading| label.eq_ignore_ascii_case(heading)) {
            listing = true;
        } else if line.starts_with('#') {
            listing = false;
        } else if listing {
            let item = line.trim_start_matches(['-', '*', ' ']);
            let item = item.strip_prefix('[').and_then(|link| link.split(']').next()).unwrap_or(item);
            let name = item.trim().trim_matches('`');
            let name = uri::segment_name(name.rsplit('/').next().unwrap_or(name));
            if !name.is_empty() && !name.contains(' ') {
                names.push(name);
            }
        }
    }
    names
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

    #[test]
    fn an_example_is_no_declaration() {
        assert_eq!(first_fence("Sum.\n\n```\nfunc a()\n```"), Some("func a()"));
        assert_eq!(first_fence("Sum.\n\n## Discussion\n\n```\n<key>a</key>\n```"), None);
    }

    #[test]
    fn supertypes_in_every_layout() {
        let text = "### Inherits From\n\n- A\n\n### Conforms To\n\n`B`\n- [`C`](/documentation/X/C)\n\n  Conforms when x.\n\
                    - /documentation/X/D-swift.protocol\n\n### Inherited By\n\n- E";
        assert_eq!(supertypes(text), ["A", "B", "C", "D"]);
    }
}
