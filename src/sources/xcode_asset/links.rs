//! DocC's links as a reader wants them: a symbol's as its name in backticks, an article's as a link that `get` opens.

use std::{borrow::Cow, fmt::Write, sync::LazyLock};

use memchr::memmem::Finder;

use crate::{
    model::{
        inline::{self, Link},
        uri,
    },
    text::find_text,
};

/// DocC tells overloads apart by a hash of at most this many characters.
const MAX_HASH_LENGTH: usize = 5;
/// An image with a short description stands for a word, as a checkmark in a table does. Others are dropped.
const MAX_ALT_BYTES: usize = 60;
static DOC_SCHEME: LazyLock<Finder> = LazyLock::new(|| Finder::new("doc://"));

pub fn push_prose(line: &str, out: &mut String) {
    let start = out.len();
    inline::replace_links(line, out, push_link);
    if DOC_SCHEME.find(&out.as_bytes()[start..]).is_some() {
        push_with_broken_links(&out.split_off(start), out);
    }
}

/// DocC leaves a link that is misspelled or unclosed as a bare address.
fn push_with_broken_links(mut line: &str, out: &mut String) {
    while let Some(start) = line.find("doc://") {
        let (before, rest) = line.split_at(start);
        let word = rest.split([' ', '`', '>', ']', '’']).next().unwrap_or(rest).trim_end_matches(['.', ',', ';']);
        let address = if word.contains('(') { word } else { word.trim_end_matches(')') };
        out.push_str(before.trim_end_matches('<'));
        match before.ends_with('`') {
            true => out.push_str(path_of(address).and_then(symbol_name).unwrap_or(&title_of(address))),
            false if before.ends_with("](") => out.push_str(path_of(address).unwrap_or("#")),
            false => push_link(&Link { text: None, address, is_image: false, range: 0..0 }, out),
        }
        line = rest[address.len()..].trim_start_matches('>');
    }
    out.push_str(line);
}

/// In code a link is only its name.
pub fn push_code(line: &str, out: &mut String) {
    if find_text(line, "/documentation/").is_none() {
        return out.push_str(line);
    }
    inline::replace_links(line, out, |link, out| match (path_of(link.address), link.text) {
        (Some(_), Some(text)) if text.starts_with('`') => out.push_str(text.trim_matches('`')),
        (Some(path), None) if link.address.starts_with("doc:") => out.push_str(symbol_name(path).unwrap_or(path)),
        _ => out.push_str(&line[link.range.clone()]),
    });
}

/// An image by itself is dropped, since its long description is of no use without it.
pub fn is_only_images(line: &str) -> bool {
    let mut rest = line.trim();
    while rest.starts_with("![") {
        match inline::links(rest).next() {
            Some(image) if image.range.start == 0 => rest = rest[image.range.end..].trim_start(),
            _ => return false,
        }
    }
    rest.is_empty()
}

fn push_link(link: &Link, out: &mut String) {
    if link.is_image {
        return out.push_str(link.text.filter(|alt| alt.len() <= MAX_ALT_BYTES).unwrap_or_default());
    }
    let text = link.text.map(|text| inline::without_links(text));
    let text = text.as_deref().map(str::trim).filter(|text| !text.is_empty());
    let _ = match (path_of(link.address), text) {
        (Some(path), Some(text)) if text.starts_with('`') && text.ends_with('`') => {
            write!(out, "`{}`", swift_name(text.trim_matches('`'), path))
        }
        (Some(path), Some(text)) => write!(out, "[{text}]({path})"),
        (Some(path), None) => match symbol_name(path) {
            Some(name) => write!(out, "`{name}`"),
            None => write!(out, "[{}]({path})", title_of(path)),
        },
        // A link that DocC could not resolve has no path to open.
        (None, _) if link.address.starts_with("doc:") => {
            out.write_str(&text.map_or_else(|| title_of(link.address.trim_start_matches("doc:")), Cow::from))
        }
        (None, Some(text)) => write!(out, "[{text}]({})", link.address),
        (None, None) => out.write_str(link.address),
    };
}

/// The path that a link into the documentation opens.
pub fn path_of(address: &str) -> Option<&str> {
    let path = match address.strip_prefix("doc://") {
        Some(bundle_and_path) => &bundle_and_path[bundle_and_path.find('/')?..],
        None => address.strip_prefix("https://developer.apple.com").unwrap_or(address),
    };
    ["/documentation/", "/design/", "/tutorials/"].iter().any(|root| path.starts_with(root)).then_some(path)
}

/// A link's text may be the Objective-C selector of a page whose path has its Swift name.
fn swift_name<'a>(text: &'a str, path: &'a str) -> &'a str {
    let is_selector = text.ends_with(':') || text.starts_with(['-', '+']) && text[1..].starts_with([' ', '[']);
    if is_selector { symbol_name(path).unwrap_or(text) } else { text }
}

/// `None` where the path is an article's, whose last segment is its title with hyphens.
pub fn symbol_name(path: &str) -> Option<&str> {
    let page = uri::split_anchor(path).0;
    let (parent, segment) = uri::split_last(page);
    if !page.starts_with("/documentation/") {
        return None;
    }
    if let Some(end) = segment.rfind(')') {
        return Some(&segment[..=end]);
    }
    let name = without_suffix(without_number(segment));
    let is_key = name.contains('.');
    let is_top_level = parent.matches('/').count() <= 2;
    let is_plain_word = is_top_level && name.bytes().all(|byte| byte.is_ascii_lowercase());
    (is_key || !name.contains('-') && !is_plain_word).then_some(name)
}

/// Older pages start with a number: `1630652-applicationCache`.
fn without_number(segment: &str) -> &str {
    match segment.split_once('-') {
        Some((number, name)) if number.len() > 5 && number.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => segment,
    }
}

/// Namesakes end in a kind or a hash: `Body-swift.struct`, `body-4eh07`.
fn without_suffix(segment: &str) -> &str {
    let is_hash = |suffix: &str| suffix.len() <= MAX_HASH_LENGTH && suffix.contains(|c: char| c.is_ascii_digit());
    let is_kind = |suffix: &str| ["swift.", "c.", "objc.", "data."].iter().any(|language| suffix.starts_with(language));
    match segment.split_once('-') {
        Some((name, suffix)) if is_hash(suffix) || is_kind(suffix) => name,
        _ => segment,
    }
}

/// `Keeping a widget up to date`, from its path.
fn title_of(path: &str) -> Cow<'_, str> {
    let page = uri::split_anchor(path).0;
    let mut title = without_number(page.rsplit('/').next().unwrap_or(page)).replace(['-', '_'], " ");
    if let Some(first) = title.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    title.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_link_reads_as_a_name_or_opens() {
        for (written, read) in [
            ("[`open(_:)`](/documentation/Kit/Box/open(_:)-4eh07).", "`open(_:)`."),
            ("[`openWithKey:`](/documentation/Kit/Box/open(with:))", "`open(with:)`"),
            ("<doc://com.example/documentation/Kit/Box/Lid-swift.struct>’s", "`Lid`’s"),
            ("``doc://com.example/documentation/Kit/Box/1630652-size``", "`size`"),
            ("<doc://com.example/documentation/Kit/Keys/com.example.app-groups>", "`com.example.app-groups`"),
            (
                "<doc://com.example/documentation/Kit/packing-a-box>",
                "[Packing a box](/documentation/Kit/packing-a-box)",
            ),
            ("[the guide](doc://com.example/design/Boxes#Lids)", "[the guide](/design/Boxes#Lids)"),
            ("See doc://com.example/documentation/Kit/Box/open().", "See `open()`."),
            ("<doc:Packing-a-box>", "Packing a box"),
            ("[![](https://example.com/a.jpg) A talk ](https://example.com/1)", "[A talk](https://example.com/1)"),
        ] {
            let mut out = String::new();
            push_prose(written, &mut out);
            assert_eq!(out, read);
        }
    }
}
