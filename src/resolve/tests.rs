use std::sync::LazyLock;

use super::{Match, reading};
use crate::index::{fixture, library::Library};

const PAGES: &str = "
@@ Kit/Box | Box | Class | iOS 13
A box.
@@ Kit/Box#Relationships | Box: Relationships | |
### Conforms To
`Kit.Container`
@@ Kit/Box/lid | lid | Instance Property |
```
var lid: Lid? { get }
```
@@ Kit/Box/init(size:) | init(size:) | Initializer |
Makes one.
@@ Kit/Box/pack(_:) | pack(_:) | Instance Method |
Packs one thing.
@@ Kit/Box/pack(_:tightly:) | pack(_:tightly:) | Instance Method |
Packs it tightly.
@@ Kit/Container | Container | Protocol |
Holds things.
@@ Kit/Container#Relationships | Container: Relationships | |
### Conforming Types
`Box`
@@ Kit/Container/empty() | empty() | Instance Method |
Empties it.
@@ Kit/Lid | Lid | Class |
A lid, whose supertypes are not listed.
@@ Kit/Lid/isShut | isShut | Instance Property |
Whether it is shut.
@@ Kit/Crate/weight | weight | Instance Property |
Its type has no page.
@@ Kit/List | List | Structure |
A namesake in another source.
";

static LIBRARY: LazyLock<Library> = LazyLock::new(|| fixture::library(&[PAGES]));

/// `expected` is the first page of each name, with `?` where it is only a guess.
#[track_caller]
fn check(query: &str, expected: &str) {
    let reading = reading::read(&LIBRARY, query, false).unwrap();
    let path = |matches: &Vec<Match>| LIBRARY.load(matches[0].id).unwrap().uri.replace("/documentation/", "");
    let doubt = if reading.missing.is_empty() { "" } else { "?" };
    assert_eq!(reading.names.iter().map(path).collect::<Vec<_>>().join(" ") + doubt, expected, "{query}");
}

#[test]
fn a_path_follows_members_supertypes_and_declared_types() {
    check("Box.empty", "Kit/Container/empty()");
    check("Box.lid?.isShut", "Kit/Lid/isShut");
    check("Crate.weight", "Kit/Crate/weight");
    check("UIButton.isHidden", "UIKit/UIView/isHidden");
}

#[test]
fn labels_choose_among_overloads() {
    check("box.pack(book)", "Kit/Box/pack(_:)");
    check("box.pack(book, tightly: true)", "Kit/Box/pack(_:tightly:)");
    check("Box(size: 3)", "Kit/Box/init(size:)");
    check("Box()", "Kit/Box");
}

#[test]
fn namesakes_of_all_sources_are_weighed_together() {
    check("List", "SwiftUI/List");
    check("Kit.List", "Kit/List");
    check("kit List", "Kit/List");
    check("Box.lid vs NSWindow", "Kit/Box/lid AppKit/NSWindow");
}

#[test]
fn a_guess_is_marked_as_one() {
    check("Contianer", "Kit/Container?");
    check("Box.emtpy", "Kit/Container/empty()?");
    check("Lid.empty", "Kit/Container/empty()?");
    assert!(reading::read(&LIBRARY, "Lid.empty", false).unwrap().may_be_inherited);
    assert!(!reading::read(&LIBRARY, "Box.isShut", false).unwrap().may_be_inherited);
}

#[test]
fn a_plain_question_names_nothing() {
    check("how do I empty a box", "");
}
