//! Writing to a terminal or a pipe: colour, highlights and wrapping for the one, plain text for the other.

use std::{
    borrow::Cow,
    fmt::Write as _,
    io::{self, ErrorKind, Write},
    path::Path,
};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::{
    error::{Error, OnDisk, Result},
    index::fulltext::words::{self, Analyzer, Term},
};

const MAX_WIDTH: usize = 120;
const HEADING: Style = Style::new().bold();
const CODE: Style = AnsiColor::Cyan.on_default();
const ADDRESS: Style = Style::new().dimmed();
const NOTE: Style = AnsiColor::Yellow.on_default();
const MATCH: Style = AnsiColor::Green.on_default().bold();
const FAILURE: Style = AnsiColor::Red.on_default().bold();

/// Control characters would drive the terminal, and direction overrides would reorder what it shows.
fn is_unsafe(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn harmless(text: &str) -> Cow<'_, str> {
    if text.contains(is_unsafe) { text.replace(is_unsafe, "").into() } else { text.into() }
}

pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.on_disk("write to", Path::new("stdout")),
    }
}

pub fn print_json(data: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(data).map_err(Error::internal)?;
    let mut escaped = String::with_capacity(json.len() + 1);
    for c in json.chars().chain(['\n']) {
        let _ = if is_unsafe(c) { write!(escaped, "\\u{:04x}", u32::from(c)) } else { escaped.write_char(c) };
    }
    print(&escaped)
}

pub fn print_message(message: &str, json: bool) -> Result<()> {
    if json {
        print_json(&serde_json::json!({"message": message}))
    } else {
        print(&format!("{}\n", harmless(message.trim_end())))
    }
}

/// What is for the person and not for a program goes to stderr.
pub fn print_aside(text: &str) {
    let _ = writeln!(io::stderr(), "{}", harmless(text));
}

pub fn print_error(error: &Error) {
    let _ = writeln!(
        anstream::stderr(),
        "{FAILURE}error:{FAILURE:#} {}\n{}",
        harmless(&error.message),
        harmless(&error.remedy)
    );
}

pub fn print_markdown(markdown: &str, query: &str) -> Result<()> {
    let markdown = harmless(markdown);
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        return print(&markdown);
    }
    let width = terminal_size::terminal_size_of(io::stdout())
        .map_or(MAX_WIDTH, |(width, _)| usize::from(width.0).min(MAX_WIDTH));
    print(&styled(&markdown, query, width))
}

fn styled(markdown: &str, query: &str, width: usize) -> String {
    let (mut analyzer, mut wanted) = (Analyzer::default(), Vec::new());
    analyzer.terms(query, |term, kind| wanted.extend((kind != Term::Part).then(|| term.to_owned())));
    let mut highlighted = |line: &str, around: Style| {
        let mut text = around.to_string();
        for piece in line.split_inclusive(|c| !words::is_word_char(c)) {
            let (word, rest) = piece.split_at(piece.trim_end_matches(|c| !words::is_word_char(c)).len());
            let mut is_match = false;
            analyzer.terms(word, |term, _| is_match |= wanted.iter().any(|wanted| wanted == term));
            let _ = if is_match { write!(text, "{MATCH}{word}{MATCH:#}{around}{rest}") } else { text.write_str(piece) };
        }
        format!("{text}{around:#}")
    };
    let (mut out, mut fenced) = (String::new(), false);
    for line in markdown.lines() {
        let (bare, is_fence) = (line.trim_start(), line.starts_with("```"));
        fenced ^= is_fence;
        let indent = " ".repeat(line.len() - bare.len() + if bare.starts_with("- ") { 2 } else { 0 });
        let wrap = |text: &str| {
            textwrap::fill(
                text,
                textwrap::Options::new(width)
                    .subsequent_indent(&indent)
                    .break_words(false)
                    .word_splitter(textwrap::WordSplitter::NoHyphenation),
            )
        };
        let styled = match bare.as_bytes() {
            _ if is_fence => continue,
            _ if fenced => format!("    {CODE}{line}{CODE:#}"),
            [b'#', ..] => wrap(&highlighted(bare.trim_start_matches(['#', ' ']), HEADING)),
            // A note may hold a command, which must stay on one line to be copied.
            [b'>', b' ', ..] => format!("{NOTE}{}{NOTE:#}", &bare[2..]),
            [b'`', code @ .., b'`'] if !code.contains(&b'`') => {
                wrap(&format!("{CODE}{}{CODE:#}", bare.trim_matches('`')))
            }
            _ if !bare.contains(' ') && (bare.starts_with('/') || bare.starts_with("https://")) => {
                format!("{ADDRESS}{line}{ADDRESS:#}")
            }
            _ => wrap(&highlighted(line, Style::new())),
        };
        out.push_str(&styled);
        out.push('\n');
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_matches_marked_and_lines_wrapped() {
        let text = styled("Refreshing a list reloads the rows that it shows.", "refresh", 30);
        assert!(text.contains(&format!("{MATCH}Refreshing{MATCH:#}")));
        assert_eq!(
            anstream::adapter::strip_str(&text).to_string(),
            "Refreshing a list reloads the\nrows that it shows.\n"
        );
    }
}
