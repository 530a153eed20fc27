//! Small text helpers that every layer shares.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// A text file as editors save it: any byte-order mark, any line ending, and the no-break space that
/// Option-Space types after a `#`.
pub fn read_file(path: &Path, limit: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(io::Error::other(format!("it is over the limit of {limit} bytes")));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " "))
}

/// Letters and digits in lower case, so that `Core Data`, `CoreData` and `core_data` agree.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(text, &mut folded);
    folded
}

pub fn fold_into(text: &str, folded: &mut String) {
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            folded.push(c.to_ascii_lowercase());
        } else if !c.is_ascii() && c.is_alphanumeric() {
            folded.extend(c.to_lowercase());
        }
    }
}

/// The text on one line, within `limit` bytes. A cut is marked with `…`.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut line = String::with_capacity(text.len().min(limit));
    for word in text.split_ascii_whitespace() {
        if !line.is_empty() && !line.ends_with('(') && !word.starts_with(')') {
            line.push(' ');
        }
        line.push_str(word);
        if line.len() > limit {
            let end = line.floor_char_boundary(limit.saturating_sub('…'.len_utf8()));
            line.truncate(line[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end));
            line.push('…');
            break;
        }
    }
    line
}

/// The byte offset of the character numbered `count`, or the text's length.
pub fn char_offset(text: &str, count: usize) -> usize {
    if count >= text.len() { text.len() } else { text.char_indices().nth(count).map_or(text.len(), |(at, _)| at) }
}

/// Where `part`, which is a slice of `whole`, starts in it.
pub fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr() as usize - whole.as_ptr() as usize
}

/// Up to `count` of `choices` that resemble `typed`, the closest first.
pub fn closest<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>, count: usize) -> Vec<&'a str> {
    let typed = fold(&typed[..char_offset(typed, 100)]);
    let likeness = |choice: &str| {
        let choice = fold(choice);
        strsim::jaro_winkler(&typed, &choice) + if choice.contains(&typed) { 0.5 } else { 0.0 }
    };
    let mut scored: Vec<(f64, &str)> = choices.into_iter().map(|choice| (likeness(choice), choice)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, choice)| choice).collect()
}

/// Quotes an argument of a suggested command. zsh also expands a leading `=`, which POSIX quoting leaves bare.
pub fn shell_quote(word: &str) -> String {
    let is_plain = !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"/._-:".contains(&b));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// The items of a list typed as one text: a line each, or between commas that no bracket encloses.
pub fn split_list(text: &str) -> Vec<String> {
    let mut depth = 0i32;
    let is_separator = move |c: char| {
        depth = if c == '\n' { 0 } else { depth + i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c)) };
        matches!(c, '\n' | '\r') || c == ',' && depth <= 0
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// Where `needle` first stands. The standard search spends longer on its set-up than on a line of text.
pub fn find_text(text: &str, needle: &str) -> Option<usize> {
    let (bytes, needle) = (text.as_bytes(), needle.as_bytes());
    memchr::memchr_iter(*needle.first()?, bytes).find(|&at| bytes[at..].starts_with(needle))
}

/// As `split('\n')`, but faster.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
}
