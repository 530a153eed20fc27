//! Page addresses, as the asset spells them and as people paste them.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::text::find_text;

const ROOTS: [&str; 4] = ["documentation/", "design/", "tutorials/", "guides/"];
const UNSAFE_IN_LINK: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'?').add(b'#').add(b'%').add(b'\\').add(b'^').add(b'|');

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uri {
    /// The path as given, then its cleaned forms. Operators put `?`, `%` and `/` in real paths,
    /// so only the corpus can tell which spelling is meant.
    pub spellings: Vec<String>,
    pub anchor: Option<String>,
}

impl Uri {
    /// `None` for text that is no address, such as an API name.
    pub fn parse(text: &str) -> Option<Self> {
        let text = unwrapped(text);
        let (address, anchor) = split_anchor(text);
        let path = match address.split_once("://") {
            Some((scheme, rest)) if scheme.bytes().all(|b| b.is_ascii_alphabetic()) => rest.split_once('/')?.1,
            _ => address.strip_prefix("developer.apple.com").unwrap_or(address),
        };
        let path = path.trim_start_matches('/');
        let under_root =
            ROOTS.iter().any(|root| path.get(..root.len()).is_some_and(|head| head.eq_ignore_ascii_case(root)));
        let is_absolute = address.starts_with('/') && path.starts_with(char::is_alphabetic);
        if !under_root && !is_absolute {
            return None;
        }
        let query = path.match_indices('?').find(|(at, _)| path[at + 1..].starts_with(char::is_alphabetic));
        let bare = percent_decode_str(query.map_or(path, |(at, _)| &path[..at])).decode_utf8_lossy();
        let bare = bare.trim_end_matches('/');
        let mut spellings = [path, bare, bare.trim_end_matches(".md")].map(|path| format!("/{path}")).to_vec();
        spellings.dedup();
        let anchor = anchor.map(|anchor| percent_decode_str(anchor).decode_utf8_lossy().into_owned());
        Some(Self { spellings, anchor })
    }

    pub fn path(&self) -> &str {
        self.spellings.last().map_or("", String::as_str)
    }
}

/// Drops the quotes, backticks or angle brackets around pasted text.
pub fn unwrapped(text: &str) -> &str {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('<', '>')]
        .iter()
        .find_map(|&(open, close)| {
            let inner = text.strip_prefix(open)?.strip_suffix(close)?.trim_matches('`');
            (!inner.contains(close) && (open != '<' || inner.contains('/'))).then(|| inner.trim())
        })
        .unwrap_or(text)
}

/// A leading `#` is a macro's sigil, not an anchor.
pub fn split_anchor(uri: &str) -> (&str, Option<&str>) {
    match memchr::memrchr(b'#', uri.as_bytes()).map(|at| (&uri[..at], &uri[at + 1..])) {
        Some((page, anchor)) if !page.is_empty() => (page, Some(anchor).filter(|anchor| !anchor.is_empty())),
        _ => (uri, None),
    }
}

/// The parent's path and the last segment. A division operator's own slash is no separator.
pub fn split_last(path: &str) -> (&str, &str) {
    let last = memchr::memrchr(b'/', path.as_bytes()).unwrap_or(0);
    let at = if path[..last].ends_with('/') { last - 1 } else { last };
    (&path[..at], path.get(at + 1..).unwrap_or(""))
}

/// `SwiftUI` in `/documentation/SwiftUI/View`.
pub fn module(path: &str) -> &str {
    path.split(['/', '#']).nth(2).unwrap_or("")
}

/// A segment without its labels and the suffix that tells namesakes apart.
pub fn segment_name(segment: &str) -> &str {
    let end = segment.find('(').or_else(|| find_text(segment, "-swift.")).unwrap_or(segment.len());
    &segment[..end]
}

/// The page on Apple's website. Xcode's guides have none.
pub fn web_link(uri: &str) -> Option<String> {
    let path = uri.to_lowercase();
    (uri.starts_with('/') && !uri.starts_with("/guides/"))
        .then(|| format!("https://developer.apple.com{}", utf8_percent_encode(&path, UNSAFE_IN_LINK)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_forms_reach_the_same_path() {
        for pasted in [
            "/documentation/SwiftUI/View/task(_:)",
            "documentation/SwiftUI/View/task(_:)/",
            " <https://developer.apple.com/documentation/SwiftUI/View/task(_:)?language=objc> ",
            "developer.apple.com/documentation/SwiftUI/View/task%28_%3A%29",
            "`doc://com.apple.SwiftUI/documentation/SwiftUI/View/task(_:)#Discussion`",
        ] {
            assert_eq!(Uri::parse(pasted).unwrap().path(), "/documentation/SwiftUI/View/task(_:)", "{pasted}");
        }
    }

    #[test]
    fn operators_keep_their_characters() {
        assert_eq!(Uri::parse("/documentation/Swift/??(_:_:)").unwrap().path(), "/documentation/Swift/??(_:_:)");
        assert_eq!(split_last("/documentation/Swift/Int//=(_:_:)"), ("/documentation/Swift/Int", "/=(_:_:)"));
    }

    #[test]
    fn names_are_not_addresses() {
        for name in ["View", "#Preview", "URLSession.shared", "/", "/=(_:_:)", "read/write"] {
            assert_eq!(Uri::parse(name), None, "{name}");
        }
    }
}
