//! Reads a query as a list of mentions: words, dotted names, calls. No text is a syntax error.

use crate::index::fulltext::words::{self, is_word_char};

const MAX_DEPTH: usize = 3;
const MAX_MENTIONS: usize = 2000;
const FILE_ENDINGS: [&str; 12] =
    ["swift", "plist", "xcodeproj", "xcprivacy", "xcassets", "entitlements", "storyboard", "com", "js", "h", "m", "g"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sigil {
    #[default]
    None,
    /// `@State`
    Attribute,
    /// `#Preview`
    Macro,
    /// `\.dismiss`
    KeyPath,
    /// `.padding`
    Dot,
    /// Never typed: stands for the variable before a path's last name.
    Receiver,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call<'a> {
    /// `_` for an argument with no label.
    pub labels: Vec<&'a str>,
    pub trailing_closure: bool,
    /// What stands between the parentheses, unless that is only labels.
    pub arguments: &'a str,
}

impl<'a> Call<'a> {
    pub fn has_labels(&self) -> bool {
        self.labels.iter().any(|&label| label != "_")
    }

    /// Each argument without its label.
    pub fn values(&self) -> impl Iterator<Item = &'a str> {
        arguments(self.arguments).map(|argument| split_label(argument).1)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment<'a> {
    pub name: &'a str,
    pub call: Option<Call<'a>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mention<'a> {
    /// As typed, from the first name on.
    pub text: &'a str,
    pub sigil: Sigil,
    /// Never empty.
    pub path: Vec<Segment<'a>>,
    pub quoted: bool,
    /// It stands among another mention's arguments.
    pub nested: bool,
    /// It ends in `*`.
    pub is_prefix: bool,
}

impl<'a> Mention<'a> {
    pub fn word(name: &'a str) -> Self {
        Self { text: name, path: vec![Segment { name, call: None }], ..Self::default() }
    }

    pub fn last(&self) -> &Segment<'a> {
        &self.path[self.path.len() - 1]
    }

    /// It has punctuation that only code has.
    pub fn is_code(&self) -> bool {
        let is_file = self.path.len() == 2 && self.last().call.is_none() && FILE_ENDINGS.contains(&self.last().name);
        let is_number = self.text.starts_with(|c: char| c.is_ascii_digit());
        let has_syntax =
            self.sigil != Sigil::None || self.path.len() > 1 || self.last().call.is_some() || self.is_prefix;
        has_syntax && !is_file && !is_number
    }

    /// It is spelled as only identifiers and brand names are: `viewDidLoad`, `GL_LINES`, but not `JSON` or `MP3`.
    pub fn is_compound(&self) -> bool {
        let name = self.text;
        let has_humps = name.contains(char::is_lowercase)
            && words::parts(name).skip(1).any(|part| part.starts_with(char::is_uppercase));
        self.path.len() == 1 && name.starts_with(|c: char| !c.is_ascii_digit()) && (has_humps || name.contains('_'))
    }

    pub fn is_spelled_as_name(&self) -> bool {
        self.is_code() || self.is_compound() || self.quoted
    }

    pub fn is_capitalized(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }
}

pub fn mentions(query: &str) -> Vec<Mention<'_>> {
    let mut found = Vec::new();
    read_all(query, 0, &mut found);
    found
}

fn read_all<'a>(text: &'a str, depth: usize, found: &mut Vec<Mention<'a>>) {
    let mut at = 0;
    while let Some(skip) = text[at..].find(is_word_char).filter(|_| found.len() < MAX_MENTIONS) {
        let (before, start) = (&text[at..at + skip], at + skip);
        // The tail of "doesn't" or "view's".
        if at > 0 && matches!(before, "'" | "’") {
            at = start + name_length(&text[start..], false);
            continue;
        }
        let sigil = match before.as_bytes() {
            [.., b'@'] => Sigil::Attribute,
            [.., b'#'] => Sigil::Macro,
            [.., b'\\', b'.'] => Sigil::KeyPath,
            [.., b'.', b'.'] => Sigil::None,
            [.., b'.'] => Sigil::Dot,
            _ => Sigil::None,
        };
        let (path, length, insides) = read_path(&text[start..]);
        at = start + length;
        let (opener, after) = (before.trim_end_matches(['@', '#', '.', '\\', '$']), &text[at..]);
        let quoted = opener.ends_with(['\'', '`', '"', '‘', '“'])
            && after.trim_start_matches(['?', '!']).starts_with(['\'', '`', '"', '’', '”']);
        let is_prefix = after.starts_with('*') && !before.ends_with('*') && (depth == 0 && after.trim_end() == "*");
        found.push(Mention { text: &text[start..at], sigil, path, quoted, nested: depth > 0, is_prefix });
        if depth < MAX_DEPTH {
            insides.into_iter().for_each(|inside| read_all(inside, depth + 1, found));
        }
    }
}

fn name_length(text: &str, with_hyphens: bool) -> usize {
    text.find(|c| !(is_word_char(c) || with_hyphens && c == '-')).unwrap_or(text.len())
}

/// The segments of `a.b<T>(c: d) { e }?.f`, its length, and the texts inside its brackets.
fn read_path(text: &str) -> (Vec<Segment<'_>>, usize, Vec<&str>) {
    let (mut path, mut insides, mut rest) = (Vec::<Segment>::new(), Vec::new(), text);
    loop {
        // Entitlements, in reverse-DNS form, have hyphens.
        let (name, tail) = rest.split_at(name_length(rest, text.starts_with("com.")));
        rest = tail;
        let mut call = None;
        if rest.starts_with('<') && rest.contains('>') && name.starts_with(char::is_uppercase) {
            insides.push(take_group(&mut rest, '<', '>'));
        }
        if rest.starts_with('(') {
            let parsed = read_call(take_group(&mut rest, '(', ')'));
            insides.push(parsed.arguments);
            call = Some(parsed);
        }
        if rest.trim_start().starts_with('{') {
            rest = rest.trim_start();
            insides.push(take_group(&mut rest, '{', '}'));
            call.get_or_insert_default().trailing_closure = true;
        }
        let ahead = if call.is_some() { rest.trim_start() } else { rest };
        path.push(Segment { name, call });
        match ahead.trim_start_matches(['?', '!']).strip_prefix('.').or_else(|| ahead.strip_prefix("::")) {
            Some(next) if next.starts_with(is_word_char) && path.len() < 32 => rest = next,
            _ => return (path, text.len() - rest.len(), insides),
        }
    }
}

/// Takes a bracketed group off the front of `rest`, and returns its inside. An unclosed one runs to the end.
fn take_group<'a>(rest: &mut &'a str, open: char, close: char) -> &'a str {
    let (mut depth, mut in_string) = (0, false);
    let end = rest.find(|c| {
        in_string ^= c == '"';
        if !in_string {
            depth += i32::from(c == open) - i32::from(c == close);
        }
        depth == 0
    });
    let inside = &rest[1..end.unwrap_or(rest.len())];
    *rest = &rest[end.map_or(rest.len(), |end| end + 1)..];
    inside
}

/// The arguments of a call or declaration, split at the commas that no bracket or string encloses.
pub fn arguments(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut in_string, mut previous) = (0i32, false, ' ');
    let is_separator = move |c: char| {
        in_string ^= c == '"';
        if !in_string {
            let opens = "([{".contains(c) || c == '<' && is_word_char(previous);
            let closes = ")]}".contains(c) || c == '>' && !"- ".contains(previous);
            depth = (depth + i32::from(opens) - i32::from(closes)).max(0);
        }
        previous = c;
        c == ',' && depth == 0 && !in_string
    };
    list.split(is_separator).map(str::trim).filter(|argument| !argument.is_empty() && !matches!(*argument, "..." | "…"))
}

/// `list` holds arguments, or is a signature: `with:completionHandler:`.
fn read_call(list: &str) -> Call<'_> {
    let list = list.trim();
    if list.ends_with(':') && list.chars().all(|c| is_word_char(c) || matches!(c, ':' | ' ' | ',')) {
        return Call { labels: words::words(list).collect(), ..Call::default() };
    }
    let labels = arguments(list).map(|argument| split_label(argument).0).collect();
    Call { labels, arguments: list, trailing_closure: false }
}

/// An argument's label, `_` where it has none, and its value.
fn split_label(argument: &str) -> (&str, &str) {
    let is_label = |head: &str| head.chars().all(|c| is_word_char(c) || matches!(c, ' ' | '@'));
    match argument.split_once(':').filter(|(head, _)| is_label(head)) {
        Some((head, value)) => {
            (head.split(' ').find(|word| word.starts_with(is_word_char)).unwrap_or("_"), value.trim())
        }
        None => ("_", argument),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(query: &str) -> Vec<String> {
        let segment = |segment: &Segment| match &segment.call {
            Some(call) => format!("{}({})", segment.name, call.labels.join(",")),
            None => segment.name.to_owned(),
        };
        let top = mentions(query).into_iter().filter(|mention| !mention.nested);
        top.map(|mention| mention.path.iter().map(segment).collect::<Vec<_>>().join(".")).collect()
    }

    #[test]
    fn a_line_of_code_keeps_its_labels() {
        assert_eq!(outline(r#"try a?.b("x, y: (", in: [1, 2]) { c }.d"#), ["try", "a.b(_,in).d"]);
        assert_eq!(outline("dataTask(with:completionHandler:)"), ["dataTask(with,completionHandler)"]);
        assert_eq!(outline("func body(_ a: Int, for b: [K: V])"), ["func", "body(_,for)"]);
    }

    #[test]
    fn prose_is_only_words() {
        assert_eq!(outline("it doesn't work (at all). Why?"), ["it", "doesn", "work", "at", "all", "Why"]);
        assert!(mentions("Info.plist on iOS 17.2, e.g. JSON").iter().all(|mention| !mention.is_code()));
    }
}
