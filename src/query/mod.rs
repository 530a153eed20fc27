//! One entry for each tool, answered from a library.
//!
//! Invariant: what a reply shows of a page comes from one read, so a title is never paired with another page's text.

pub mod check;
pub mod complete_path;
pub mod list_frameworks;
pub mod list_members;
mod one_page;
pub mod read_page;
pub mod search;
pub mod self_test;
