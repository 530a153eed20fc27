//! A type's supertypes, from the lists under "Inherits From" and "Conforms To".

use super::links;
use crate::{
    model::{inline, page::Supertype, uri},
    text::find_text,
};

const INHERITS: &str = "Inherits From";
const CONFORMS: &str = "Conforms To";
const HEADINGS: [&str; 5] = ["Relationships", INHERITS, CONFORMS, "Inherited By", "Conforming Types"];

pub fn is_heading(title: &str) -> bool {
    HEADINGS.iter().any(|known| known.eq_ignore_ascii_case(title))
}

/// `None` for an empty section, which leaves the supertypes unknown.
pub fn in_section(heading: &str, text: &str) -> Option<Vec<Supertype>> {
    (!text.trim().is_empty()).then(|| listed([heading].into_iter().chain(text.lines())))
}

/// For a page whose own row holds its relationships.
pub fn in_page(text: &str) -> Option<Vec<Supertype>> {
    let start = find_text(text, "Relationships\n")?;
    Some(listed(text[start..].lines())).filter(|supertypes| !supertypes.is_empty())
}

fn listed<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Supertype> {
    let (mut supertypes, mut heading) = (Vec::new(), "");
    for line in lines {
        let label = line.trim_matches(['#', '*', ':', ' ']);
        if line.starts_with('#') || is_heading(label) {
            heading = label;
        } else if heading.eq_ignore_ascii_case(INHERITS) || heading.eq_ignore_ascii_case(CONFORMS) {
            supertypes.extend(item(line, heading.eq_ignore_ascii_case(INHERITS)));
        }
    }
    supertypes
}

/// A name may be bare, in backticks or a link, and may start with its module.
fn item(line: &str, is_inherited: bool) -> Option<Supertype> {
    let line = line.trim_start_matches(['-', '*', ' ']).trim_end();
    let link = inline::links(line).next().filter(|link| link.range.start == 0);
    let address = link.as_ref().map_or(line, |link| link.address);
    let written = link.and_then(|link| link.text).unwrap_or(address).trim_matches('`');
    let name = uri::segment_name(written.rsplit('/').next()?);
    let is_name = !name.is_empty() && !name.contains(' ');
    is_name.then(|| Supertype { name: name.into(), uri: links::path_of(address).map(str::to_owned), is_inherited })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn supertypes_in_every_layout() {
        let text = "### Conforms To\n\n`Swift.B`\n- [`C`](/documentation/X/C)\n\n  Conforms when x.\n\
                    <doc://x/documentation/X/D-swift.protocol>\n\nInherited By\n- E\n\nInherits From\n- A";
        let found = in_section("Relationships", text).unwrap();
        let outline: Vec<_> = found.iter().map(|one| (&*one.name, one.uri.is_some(), one.is_inherited)).collect();
        assert_eq!(outline, [("Swift.B", false, false), ("C", true, false), ("D", true, false), ("A", false, true)]);
        assert_eq!(in_section("Inherits From", "`A`").unwrap()[0].name, "A");
    }

    #[test]
    fn an_empty_section_says_nothing_and_subtypes_alone_say_none() {
        assert_eq!(in_section("Relationships", "\n"), None);
        assert_eq!(in_section("Conforming Types", "`A`"), Some(Vec::new()));
    }
}
