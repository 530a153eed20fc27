//! A row's text as clean Markdown: wrapped lines joined, headings marked, links and images rewritten.

use super::links;
use crate::{model::markdown, text::split_lines};

/// Doc comments are wrapped at more columns than this, so a line that ends sooner was not wrapped.
const MIN_WRAP_COLUMN: usize = 60;
/// And at fewer than this, so a longer line is a whole paragraph.
const MAX_WRAP_COLUMN: usize = 110;

pub fn clean(text: &str) -> String {
    let mut cleaner = Cleaner { out: String::with_capacity(text.len()), ..Cleaner::default() };
    let mut lines = split_lines(text).peekable();
    while let Some(line) = lines.next() {
        if let Some(fence) = opening_fence(line) {
            cleaner.copy_fence(line, fence, &mut lines);
        } else if line.trim_ascii_start().is_empty() {
            cleaner.end_block();
        } else {
            cleaner.add(line, lines.peek().copied().unwrap_or_default());
        }
    }
    cleaner.flush();
    cleaner.out
}

#[derive(Default)]
struct Cleaner {
    out: String,
    /// The lines that have been joined and not yet written. Their links are read afterwards, as one may span two.
    joined: String,
    /// The next line may continue `joined`.
    is_open: bool,
    /// Something of the current block has been written, so no blank line goes before the next line.
    is_in_block: bool,
    /// A standard heading stood without marks, so the page's own headings do too.
    lost_marks: bool,
}

impl Cleaner {
    fn add(&mut self, line: &str, next: &str) {
        let starts_block = self.joined.is_empty() && !self.is_in_block;
        if starts_block && let Some(marks) = self.missing_marks(line, next) {
            self.joined.push_str(marks);
            self.joined.push_str(line);
            return self.end_block();
        }
        if is_heading(line) {
            self.end_block();
            self.joined.push_str(line.trim_end());
            return self.end_block();
        }
        let (is_quote, words) = unquoted(line);
        let stays_in_kind = !is_quote || self.joined.trim_start().starts_with('>');
        let is_table_row = words.starts_with('|') || is_table_rule(words) || is_table_rule(next);
        if self.is_open && stays_in_kind && !words.is_empty() && !is_table_row && !is_item(words) {
            self.joined.push(' ');
            self.joined.push_str(words.trim_end());
        } else {
            self.flush();
            self.joined.push_str(line.trim_end());
        }
        let is_indented_code = self.joined.starts_with("    ") && !is_item(self.joined.trim_start());
        let is_hard_break = line.ends_with("  ") || line.ends_with('\\');
        self.is_open = !words.is_empty() && !is_table_row && !is_indented_code && !is_hard_break;
    }

    /// The marks that a line needs, if it is a heading without them.
    fn missing_marks(&mut self, line: &str, next: &str) -> Option<&'static str> {
        if markdown::STANDARD_HEADINGS.contains(&line) {
            self.lost_marks = true;
            return Some("## ");
        }
        if !self.lost_marks || next.is_empty() {
            return None;
        }
        let is_title = line.starts_with(char::is_uppercase) && !line.ends_with(['.', ',', ':', ';', ' ']);
        let next_word_fits = line.len() + next.find(' ').unwrap_or(next.len()) < MIN_WRAP_COLUMN;
        let next_is_unwrapped = next.len() > MAX_WRAP_COLUMN && !next.contains(['[', '<']);
        let starts_sentence = next.starts_with(|c: char| c.is_uppercase() || c == '`' || c == '[');
        let next_starts_block = next.starts_with("```") || next.starts_with('>') || is_item(next);
        let ends_here = next_starts_block || starts_sentence && (next_word_fits || next_is_unwrapped);
        (is_title && line.len() < MAX_WRAP_COLUMN && ends_here).then_some("### ")
    }

    fn copy_fence<'a>(&mut self, opening: &str, fence: &str, lines: &mut impl Iterator<Item = &'a str>) {
        // One inside a list item or a quote stays in that block.
        let stands_alone = opening.starts_with('`');
        if stands_alone {
            self.end_block()
        } else {
            self.flush()
        }
        self.separate();
        self.out.push_str(opening.trim_end());
        for line in lines {
            self.out.push('\n');
            links::push_code(line, &mut self.out);
            if unquoted(line).1.strip_prefix(fence).is_some_and(|rest| rest.trim_matches(['`', ' ']).is_empty()) {
                break;
            }
        }
        self.is_in_block = !stands_alone;
    }

    fn end_block(&mut self) {
        self.flush();
        self.is_in_block = false;
    }

    fn flush(&mut self) {
        self.is_open = false;
        if self.joined.is_empty() {
            return;
        }
        if !links::is_only_images(&self.joined) {
            self.separate();
            links::push_prose(&self.joined, &mut self.out);
            self.is_in_block = true;
        }
        self.joined.clear();
    }

    fn separate(&mut self) {
        if !self.out.is_empty() {
            self.out.push_str(if self.is_in_block { "\n" } else { "\n\n" });
        }
    }
}

/// Whether the line is quoted, and its words without the quote's mark or any indentation.
fn unquoted(line: &str) -> (bool, &str) {
    let line = line.trim_ascii_start();
    line.strip_prefix('>').map_or((false, line), |words| (true, words.trim_ascii_start()))
}

fn opening_fence(line: &str) -> Option<&str> {
    let words = unquoted(line).1;
    let language = words.strip_prefix("```")?.trim_start_matches('`');
    (!language.contains('`')).then(|| &words[..words.len() - language.len()])
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

fn is_item(words: &str) -> bool {
    let after_number = words.trim_start_matches(|c: char| c.is_ascii_digit());
    match words.len() - after_number.len() {
        0 => matches!(words.as_bytes(), [b'-' | b'*' | b'+', b' ', ..]),
        // A wrapped line may start with a year that ends a sentence.
        1 | 2 => after_number.starts_with(". "),
        _ => false,
    }
}

fn is_table_rule(line: &str) -> bool {
    line.starts_with(['-', '|', ':']) && line.contains("--") && line.bytes().all(|byte| b"-|: ".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        assert_eq!(clean(text), expected);
        assert_eq!(clean(expected), expected);
    }

    #[test]
    fn wrapped_lines_join_and_blocks_stay_apart() {
        check("One\ntwo.\n\n\n- a\n  b\n- c\n1. d", "One two.\n\n- a b\n- c\n1. d");
        check("> Important:\n> Mind the\n> gap.\n>\n> Twice.", "> Important: Mind the gap.\n>\n> Twice.");
        check("Sizes\n|a|b|\n|--|--|\n|1|2|", "Sizes\n|a|b|\n|--|--|\n|1|2|");
        check("See [a long\nguide](/documentation/Kit/a-guide).", "See [a long guide](/documentation/Kit/a-guide).");
    }

    #[test]
    fn code_is_left_as_it_is() {
        check("Run:\n```sh\n# a\n\n\nb\n```\nDone.", "Run:\n\n```sh\n# a\n\n\nb\n```\n\nDone.");
        check("> Note:\n> ```\n> a\n> b\n> ```", "> Note:\n> ```\n> a\n> b\n> ```");
    }

    #[test]
    fn headings_get_their_marks_back() {
        check(
            "Overview\nIt holds things.\n\nOpen the lid\nLift it.\n\nA box that is left in the rain for a week or two is no use to\nAnyone.",
            "## Overview\n\nIt holds things.\n\n### Open the lid\n\nLift it.\n\nA box that is left in the rain for a week or two is no use to Anyone.",
        );
        check("Open the lid\nLift it.", "Open the lid Lift it.");
    }

    #[test]
    fn an_image_leaves_no_path() {
        check("A.\n\n![A long\ncaption.](images/com.example/a%402x.png)\n\nB ![yes](images/b.png).", "A.\n\nB yes.");
    }
}
