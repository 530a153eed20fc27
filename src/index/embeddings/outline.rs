//! The few texts of a page that say what it is about, beyond its name and summary.

use crate::model::{inline, markdown, page::Page};

const MAX_SECTIONS: usize = 12;
/// More than the tokens that are kept of any of them.
const OPENING_BYTES: usize = 260;

/// The start of the text's prose, without any parameter list.
pub fn opening(text: &str) -> String {
    let parts =
        markdown::own_parts(text).filter(|(title, _)| !matches!(*title, "Parameters" | "Return Value" | "Details"));
    let is_sentence = |paragraph: &&str| {
        markdown::is_prose(paragraph) && paragraph.ends_with(['.', ':']) && !paragraph.starts_with('>')
    };
    let mut opening = String::new();
    for paragraph in parts.flat_map(|(_, part)| markdown::paragraphs(part)).filter(is_sentence) {
        opening.push_str(&inline::without_links(paragraph));
        opening.push(' ');
        if opening.len() > OPENING_BYTES {
            opening.truncate(opening.floor_char_boundary(OPENING_BYTES));
            break;
        }
    }
    opening
}

/// The heading and the opening of each of the page's own sections, or of the section that it is.
pub fn sections(page: &Page) -> Vec<String> {
    let own = page.section.iter().map(|section| (section.heading.as_str(), page.markdown.as_str()));
    let inner = markdown::own_parts(&page.markdown).flat_map(|(_, part)| {
        let headed = markdown::sections(part).into_iter();
        let headed =
            headed.filter(|(heading, _)| heading.level <= 3 && !markdown::STANDARD_HEADINGS.contains(&heading.title));
        headed.map(move |(heading, range)| (heading.title, &part[range]))
    });
    let with_prose =
        own.chain(inner).map(|(heading, text)| (heading, opening(text))).filter(|(_, text)| !text.is_empty());
    with_prose.take(MAX_SECTIONS).map(|(heading, text)| format!("{heading}. {text}")).collect()
}
