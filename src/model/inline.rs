//! The markup inside a line of Markdown: links, images and code spans.

use std::{borrow::Cow, ops::Range};

use crate::text::find_text;

/// Bounds the search for a link's end, so that a text of unclosed brackets stays cheap. Alt text runs to 900.
const MAX_LINK_BYTES: usize = 1500;

#[derive(Clone, Debug, PartialEq)]
pub struct Link<'a> {
    /// `None` for a link that is only its address.
    pub text: Option<&'a str>,
    pub address: &'a str,
    pub is_image: bool,
    /// Where its markup stands.
    pub range: Range<usize>,
}

/// The links outside code spans: `[text](address)`, images, `<scheme://address>` and DocC's ` ``doc://address`` `.
pub fn links(text: &str) -> impl Iterator<Item = Link<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr::memchr3(b'[', b'<', b'`', &text.as_bytes()[at..])?;
            at = start + 1;
            let link = match text.as_bytes()[start] {
                b'[' => bracketed(text, start),
                b'<' => angled(text, start),
                _ => {
                    let (code, end) = code_span(text, start);
                    at = end;
                    let address = code.filter(|code| code.starts_with("doc://"));
                    address.map(|address| Link { text: None, address, is_image: false, range: start..end })
                }
            };
            if let Some(link) = link {
                at = link.range.end;
                return Some(link);
            }
        }
    })
}

/// Appends the text, with what `write` makes of each link in the link's place.
pub fn replace_links(text: &str, out: &mut String, mut write: impl FnMut(&Link, &mut String)) {
    let mut copied = 0;
    for link in links(text) {
        out.push_str(&text[copied..link.range.start]);
        write(&link, out);
        copied = link.range.end;
    }
    out.push_str(&text[copied..]);
}

/// The text with each link's words in its place, since an address says nothing of the page that holds it.
pub fn without_links(text: &str) -> Cow<'_, str> {
    if find_text(text, "](").is_none() {
        return text.into();
    }
    let mut words = String::with_capacity(text.len());
    replace_links(text, &mut words, |link, out| out.push_str(link.text.unwrap_or(link.address)));
    words.into()
}

/// A line as it is read out: no links, emphasis or leading marks. Names keep their backticks.
pub fn plain(line: &str) -> String {
    let mut line = line.trim_start();
    while let Some(rest) = [">", "- ", "* "].iter().find_map(|mark| line.strip_prefix(mark)) {
        line = rest.trim_start();
    }
    let words = without_links(line);
    let mut plain = String::with_capacity(words.len());
    for (at, piece) in words.split('`').enumerate() {
        if at > 0 {
            plain.push('`');
        }
        let is_code = at % 2 == 1;
        if is_code { plain.push_str(piece) } else { push_without_emphasis(piece, &mut plain) }
    }
    plain
}

/// An asterisk or underscore emphasizes where it has a word on one side only.
fn push_without_emphasis(prose: &str, out: &mut String) {
    let mut rest = prose;
    while let Some(start) = rest.find(['*', '_']) {
        let after = rest[start..].trim_start_matches(['*', '_']);
        let marks = &rest[start..rest.len() - after.len()];
        out.push_str(&rest[..start]);
        let touches = |c: Option<char>| c.is_some_and(|c| !c.is_whitespace());
        let is_word = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
        let (before, next) = (out.chars().next_back(), after.chars().next());
        let is_inside_word = is_word(before) && is_word(next);
        let stands_alone = !touches(before) && !touches(next) && !after.is_empty();
        if is_inside_word || stands_alone {
            out.push_str(marks);
        }
        rest = after;
    }
    out.push_str(rest);
}

/// The code between the backticks at `start`, and where the span ends. Unclosed backticks are only themselves.
fn code_span(text: &str, start: usize) -> (Option<&str>, usize) {
    let run_at = |at: usize| text.as_bytes()[at..].iter().take_while(|&&byte| byte == b'`').count();
    let inside = start + run_at(start);
    let mut at = inside;
    while let Some(skip) = memchr::memchr(b'`', &text.as_bytes()[at..]) {
        let close = at + skip;
        at = close + run_at(close);
        if at - close == inside - start {
            // A span that ends in a bracket has swallowed the start of a link, whose name is in backticks.
            let opens_link = text[..close].ends_with('[') && bracketed(text, close - 1).is_some();
            return if opens_link { (None, close - 1) } else { (Some(&text[inside..close]), at) };
        }
    }
    (None, inside)
}

fn angled(text: &str, start: usize) -> Option<Link<'_>> {
    let rest = &text[start + 1..];
    if !["doc:", "http://", "https://"].iter().any(|scheme| rest.starts_with(scheme)) {
        return None;
    }
    let word = rest.split(char::is_whitespace).next()?;
    // An operator's path holds a `>` of its own, before its labels.
    let ends_link = |&at: &usize| !word[at + 1..].trim_start_matches(['>', '=', '.']).starts_with("(_:");
    let length = word.match_indices('>').map(|(at, _)| at).find(ends_link)?;
    Some(Link { text: None, address: &rest[..length], is_image: false, range: start..start + length + 2 })
}

fn bracketed(text: &str, start: usize) -> Option<Link<'_>> {
    let close = closing(text, start, b'[', b']')?;
    if text.as_bytes().get(close + 1) != Some(&b'(') {
        return None;
    }
    let end = closing(text, close + 1, b'(', b')')?;
    let address = &text[close + 2..end];
    let address = address.split_once(" \"").map_or(address, |(address, _title)| address);
    let is_image = text[..start].ends_with('!');
    // `[Int](repeating: 0, count: 3)` is Swift.
    let is_address =
        is_image || address.starts_with(['/', '#']) || address.contains(['/', '.']) && !address.contains(' ');
    let range = start - usize::from(is_image)..end + 1;
    is_address.then(|| Link { text: Some(&text[start + 1..close]), address, is_image, range })
}

/// Where the bracket that opens at `start` closes.
fn closing(text: &str, start: usize, open: u8, close: u8) -> Option<usize> {
    let window = &text.as_bytes()[start..text.len().min(start + MAX_LINK_BYTES)];
    let mut depth = 0;
    let is_end = |&at: &usize| {
        depth += if window[at] == open { 1 } else { -1 };
        depth == 0
    };
    memchr::memchr2_iter(open, close, window).find(is_end).map(|at| start + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_read_out_without_its_markup() {
        for (line, read) in [
            ("> Note: See [the *guide*](/documentation/Kit/a-guide).", "Note: See the guide."),
            ("- **Keep it short.** Use _one_ `snake_case * 2`.", "Keep it short. Use one `snake_case * 2`."),
            ("Sets MAX_SIZE to a * b.", "Sets MAX_SIZE to a * b."),
            ("Call [`a(_:)`](/documentation/Kit/a(_:)) or `[Int](/x)`.", "Call `a(_:)` or `[Int](/x)`."),
            ("Write [Int](repeating: 0, count: 3) [or](not", "Write [Int](repeating: 0, count: 3) [or](not"),
        ] {
            assert_eq!(plain(line), read);
        }
    }

    #[test]
    fn an_operators_bracket_does_not_end_its_link() {
        let addresses: Vec<&str> = links("<doc://a/Int/>=(_:_:)>, <doc://a/Int>>").map(|link| link.address).collect();
        assert_eq!(addresses, ["doc://a/Int/>=(_:_:)", "doc://a/Int"]);
    }
}
