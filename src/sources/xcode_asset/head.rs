//! The *head* of a row's text: the lines that restate its title and role, and the declaration below them.

use std::ops::Range;

use crate::{
    model::{kind::Kind, markdown},
    text::{find_text, fold, offset_in},
};

/// The role that the text states, and the text after the head. `role` is empty where the row's JSON has none.
pub fn of_page<'a>(text: &'a str, title: &str, role: &str) -> (Option<&'a str>, &'a str) {
    let (first, after_first) = split_line(text);
    let (second, after_second) = split_line(after_first);
    if let Some(stated) = stated_role(second, role) {
        // A framework's page may give its name once more.
        let (third, after_third) = split_line(after_second);
        return (Some(stated), if third == title { after_third } else { after_second });
    }
    if first.starts_with("# ") || first.trim_matches('`') == title.trim_matches('`') {
        return (None, after_first);
    }
    match stated_role(first, role) {
        Some(stated) => (Some(stated), after_first),
        None => (None, text),
    }
}

/// `Instance Method` in `Instance Method of View`.
fn stated_role<'a>(line: &'a str, known: &str) -> Option<&'a str> {
    let (role, owner) = find_text(line, " of ").map_or((line, ""), |at| (&line[..at], &line[at + 4..]));
    let is_role = if known.is_empty() {
        let is_title_case = role.split(' ').all(|word| word.starts_with(char::is_uppercase));
        is_title_case && !owner.is_empty() && Kind::of_symbol(role) != Kind::OtherSymbol
    } else {
        role == known
    };
    // "Type of the value." is an abstract.
    let is_sentence = line.ends_with('.') || owner.contains(' ') && owner.starts_with("the ");
    (is_role && !is_sentence).then_some(role)
}

/// A section's own heading, its level, and the text after it. Its `title` is `Page: Heading`.
pub fn of_section<'a>(text: &'a str, title: &'a str, anchor: &str) -> (&'a str, usize, &'a str) {
    let heading = own_heading(title, anchor);
    let (first, rest) = split_line(text);
    let bare = first.trim_start_matches('#');
    let marks = first.len() - bare.len();
    let (bare, is_marked) = (bare.trim_start(), marks > 0 && bare.starts_with(' '));
    // A tutorial's steps stand under its sections.
    let is_step = heading.strip_prefix("Step ").is_some_and(|number| number.parse::<u32>().is_ok());
    let level = if is_step { 3 } else { 2 };
    if bare == title || bare == heading {
        (heading, if is_marked { marks.max(2) } else { level }, rest)
    } else if title.strip_suffix(bare).is_some_and(|page| page.ends_with(": ")) {
        (bare, level, rest)
    } else {
        (heading, level, text)
    }
}

/// Either half of the title may hold a colon, so the anchor tells where the heading starts.
fn own_heading<'a>(title: &'a str, anchor: &str) -> &'a str {
    let mut endings = title.match_indices(": ").map(|(at, _)| &title[at + 2..]);
    let Some(longest) = endings.next() else { return title };
    endings.find(|ending| fold(ending) == fold(anchor)).unwrap_or(longest)
}

/// The first line that is not blank, and what follows it.
fn split_line(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
    (line.trim_end(), rest)
}

/// The code of a symbol's first fence, unless that is an example: those stand under a heading.
pub fn declaration(text: &str) -> Option<Range<usize>> {
    let fence = if text.starts_with("```") { 0 } else { find_text(text, "\n```")? + 1 };
    if markdown::headings(&text[..fence]).any(|heading| !heading.title.starts_with("Declaration")) {
        return None;
    }
    let code = &text[fence + text[fence..].find('\n')?..];
    let code = code[..find_text(code, "\n```")?].trim();
    (!code.is_empty()).then(|| offset_in(text, code)..offset_in(text, code) + code.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abstract_is_never_taken_for_a_role() {
        assert_eq!(of_page("kind\nType of the value.", "kind", "Type"), (None, "Type of the value."));
        assert_eq!(of_page("Boxes\nA box holds things.", "Boxes", ""), (None, "A box holds things."));
        assert_eq!(of_page("Holds things.", "Box", "Class"), (None, "Holds things."));
    }

    #[test]
    fn a_section_loses_its_heading_in_every_layout() {
        let (title, anchor) = ("TN1: Boxes: Section 1: Lids", "Section-1-Lids");
        for first_line in ["Section 1: Lids\n\n", "## Section 1: Lids\n\n", "TN1: Boxes: Section 1: Lids\n", ""] {
            let text = format!("{first_line}Lift it.");
            let (heading, level, rest) = of_section(&text, title, anchor);
            assert_eq!((heading, level, rest.trim()), ("Section 1: Lids", 2, "Lift it."), "{first_line}");
        }
    }
}
