//! What a deprecated symbol's page says to use in its place.
//!
//! DocC's export drops the advice that the compiler shows, so it is only there where the discussion gives it too.
//! Most sentences with "instead" are about something else, and wrong advice is worse than none.

use crate::model::{inline, markdown, signature::Signature};

const STATES: [&str; 6] =
    ["deprecated", "obsolete", "superseded", "replaced by", "no longer supported", "no longer recommended"];
const COMMANDS: [&str; 7] = ["use ", "using ", "call ", "prefer ", "adopt ", "implement ", "replace "];
/// A sentence that opens so gives an alternative for one case, and not a replacement.
const CONDITIONS: [&str; 8] = ["if ", "to ", "for ", "when ", "instead", "otherwise", "alternatively", "typically"];

pub fn advice(text: &str, title: &str) -> Option<String> {
    let about_the_symbol =
        markdown::own_parts(text).filter(|(part, _)| !matches!(*part, "Parameters" | "Return Value"));
    let mut paragraphs = about_the_symbol.flat_map(|(_, part)| markdown::paragraphs(part));
    let name = Signature::of(title, true).base.to_lowercase();
    while let Some(paragraph) = paragraphs.next() {
        if paragraph.trim_matches(['#', '*', '>', ':', ' ']) == "Deprecated" {
            return paragraphs.next().filter(|next| markdown::is_prose(next)).map(inline::plain);
        }
        if markdown::is_prose(paragraph)
            && let Some(advice) = in_paragraph(&inline::plain(paragraph), &name)
        {
            return Some(advice);
        }
    }
    None
}

fn in_paragraph(paragraph: &str, name: &str) -> Option<String> {
    if let Some(advice) = paragraph.strip_prefix("Deprecated: ") {
        return Some(advice.to_owned());
    }
    let notes = ["Important: ", "Note: ", "Warning: "];
    let paragraph = notes.iter().find_map(|note| paragraph.strip_prefix(note)).unwrap_or(paragraph);
    let sentences: Vec<&str> = markdown::sentences(paragraph).collect();
    for (at, sentence) in sentences.iter().enumerate() {
        let lower = sentence.to_lowercase();
        if states_deprecation(&lower, name) {
            let remedy = sentences.get(at + 1).filter(|next| gives_command(&next.to_lowercase()));
            match remedy {
                Some(remedy) if lower.starts_with("this ") && lower.ends_with(" is deprecated.") => {
                    return Some((*remedy).to_owned());
                }
                Some(remedy) => return Some(format!("{sentence} {remedy}")),
                None if gives_command(&lower) || lower.contains(" by ") => return Some((*sentence).to_owned()),
                None => {}
            }
        } else if names_replacement(&lower, at == 0) {
            return Some((*sentence).to_owned());
        }
    }
    None
}

/// Whether it says that this very symbol, or its framework, is deprecated.
fn states_deprecation(sentence: &str, name: &str) -> bool {
    let Some(at) = STATES.iter().filter_map(|state| sentence.find(state)).min() else { return false };
    let subject = &sentence[..at];
    subject.is_empty() || ["this ", "these ", " framework ", name].iter().any(|word| subject.contains(word))
}

fn gives_command(sentence: &str) -> bool {
    sentence.contains("instead") || COMMANDS.iter().any(|command| sentence.contains(command))
}

fn names_replacement(sentence: &str, opens_paragraph: bool) -> bool {
    let is_conditional = CONDITIONS.iter().any(|word| sentence.starts_with(word)) || sentence.contains(" if ");
    let ends_so = sentence.trim_end_matches('.').ends_with(" instead");
    let is_contrast = ["instead of this ", "instead of using this "].iter().any(|words| sentence.contains(words));
    let has_command = COMMANDS.iter().any(|command| sentence.contains(command));
    has_command && !is_conditional && (is_contrast || ends_so && opens_paragraph)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(discussion: &str, expected: Option<&str>) {
        let text = format!("Opens it.\n\n## Parameters\n\nUse nil instead.\n\n## Discussion\n\n{discussion}");
        assert_eq!(advice(&text, "pry(_:)").as_deref(), expected);
    }

    #[test]
    fn advice_is_found_where_the_discussion_gives_it() {
        check("It creaks.\n\nUse `open()` instead.", Some("Use `open()` instead."));
        check("> Deprecated: Lids are gone.", Some("Lids are gone."));
        check(
            "> Important: `pry(_:)` is deprecated. Call [`open()`](/documentation/Kit/open()). It is safer.",
            Some("`pry(_:)` is deprecated. Call `open()`."),
        );
        check(
            "New code should use `open()` instead of this method.",
            Some("New code should use `open()` instead of this method."),
        );
    }

    #[test]
    fn other_uses_of_the_words_are_no_advice() {
        check("If the lid is stuck, use `cut()` instead.", None);
        check("Instead of one hinge, you can use two.", None);
        check("Brass hinges are deprecated. Use steel.", None);
        check("This method is deprecated.", None);
    }
}
