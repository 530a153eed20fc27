//! Tells a *link list*, a section that only points at other pages, from prose.
//!
//! The asset gives both the same type, and a Topics group has a heading of its own, so most are known by content.

use super::relationships;
use crate::model::{inline, markdown, page::Subject};

const APPENDICES: [&str; 2] = ["See Also", "Mentioned in"];
const GUIDELINE_LISTS: [&str; 4] = ["Resources", "Related", "Developer documentation", "Videos"];
/// Sections that define terms of their own, a name and its meaning in turn.
const DEFINITIONS: [&str; 4] = ["Possible Values", "Parameters", "Properties", "Attributes"];
/// A group may open with an abstract and a discussion.
const MAX_INTRODUCTION: usize = 2;

pub fn subject(page_uri: &str, heading: &str, text: &str) -> Subject {
    let is_among = |headings: &[&str]| headings.iter().any(|known| known.eq_ignore_ascii_case(heading));
    let is_guideline = page_uri.starts_with("/design/");
    if relationships::is_heading(heading) {
        Subject::Relationships
    } else if is_among(&APPENDICES) || is_guideline && is_among(&["Change log"]) {
        Subject::Appendix
    } else if is_among(&["Topics"])
        || is_guideline && is_among(&GUIDELINE_LISTS)
        || is_list(text, is_among(&DEFINITIONS))
    {
        Subject::Topics
    } else {
        Subject::Prose
    }
}

/// Whether the text is items, each with at most an abstract, after a short introduction.
fn is_list(text: &str, defines_terms: bool) -> bool {
    let (mut items, mut others, mut introduction) = (0, 0, 0);
    for paragraph in markdown::paragraphs(text) {
        if paragraph.starts_with("```") {
            return false;
        }
        if paragraph.starts_with('#') || is_badge(paragraph) {
            continue;
        }
        if is_link(paragraph) || !defines_terms && is_name(paragraph) {
            items += 1;
        } else if items == 0 {
            introduction += 1;
        } else {
            others += 1;
        }
        if introduction > MAX_INTRODUCTION || defines_terms && introduction > 0 {
            return false;
        }
    }
    // Prose may end in a link; an abstract sometimes runs to a second paragraph.
    items > 0 && introduction <= items + others && others <= 2 * items
}

/// A paragraph whose first line is one link, perhaps with its framework: `<doc://…> — UIKit`.
fn is_link(paragraph: &str) -> bool {
    let line = paragraph.lines().next().unwrap_or_default();
    let line = line.strip_prefix("- ").unwrap_or(line);
    if !line.starts_with(['[', '<', '`']) {
        return false;
    }
    inline::links(line).next().is_some_and(|link| {
        let rest = line[link.range.end..].trim();
        // A wrapped sentence may start with a link that fills its first line.
        let goes_on = paragraph.lines().nth(1).is_some_and(|next| next.starts_with(char::is_lowercase));
        link.range.start == 0 && (rest.is_empty() || rest.starts_with('—')) && !goes_on
    })
}

/// A name in backticks by itself, as a link to a missing page is written.
fn is_name(paragraph: &str) -> bool {
    paragraph.starts_with('`') && paragraph.ends_with('`') && !paragraph.trim_matches('`').contains(['`', '\n'])
}

fn is_badge(paragraph: &str) -> bool {
    paragraph.starts_with("**Required") || matches!(paragraph, "Deprecated" | "Beta")
}

/// The list with a line for each item and its abstract.
pub fn compact(text: &str) -> String {
    let mut list = String::with_capacity(text.len() + text.len() / 16);
    let (mut is_in_list, mut has_abstract) = (false, false);
    for paragraph in markdown::paragraphs(text) {
        if is_link(paragraph) || is_name(paragraph) {
            list.push_str(if is_in_list { "\n- " } else { "\n\n- " });
            list.push_str(paragraph.strip_prefix("- ").unwrap_or(paragraph));
            (is_in_list, has_abstract) = (true, false);
        } else if is_in_list && markdown::is_prose(paragraph) && !relationships::is_heading(paragraph) {
            list.push_str(if has_abstract { " " } else { ": " });
            list.push_str(paragraph);
            has_abstract = true;
        } else {
            list.push_str("\n\n");
            list.push_str(paragraph);
            is_in_list = false;
        }
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPEN: &str = "[`open()`](/documentation/Kit/Box/open())";

    #[track_caller]
    fn check(heading: &str, text: &str, expected: Subject) {
        assert_eq!(subject("/documentation/Kit/Box", heading, &text.replace('@', OPEN)), expected);
    }

    #[test]
    fn a_group_is_known_by_its_content() {
        check("Opening", "@\n\nOpens it.\n\n<doc://a/documentation/Kit/Lid>", Subject::Topics);
        check("Opening", "Get inside.\n\n@\n\nOpens it.\n\n**Required**\n\n`shut()`", Subject::Topics);
        check("Opening", "@ lifts the lid.\n\nIt creaks.", Subject::Prose);
        check("Opening", "@\nlifts the lid.", Subject::Prose);
        check("Opening", "Lift it.\n\nIt creaks.\n\n@", Subject::Prose);
        check("Opening", "@\n\n```swift\nbox.open()\n```", Subject::Prose);
        check("Possible Values", "`wide`\n\nAll the way.\n\n`ajar`\n\nA little.", Subject::Prose);
        check("Resources", "A box needs cardboard.", Subject::Prose);
        assert_eq!(subject("/design/Guidelines/boxes", "Resources", ""), Subject::Topics);
    }
}
