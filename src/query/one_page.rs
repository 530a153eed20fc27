//! The one page that an address or a name means, or an error that says which to ask for.

use super::search::{self, Query};
use crate::{
    error::{Error, Result},
    index::{
        catalog::entry::{Entry, Flag},
        library::{Library, PageId},
    },
    model::{
        kind::Kind,
        uri::{self, Uri},
    },
    resolve::{Match, reading, scores::AS_LIKELY},
    text::{fold, one_line},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    AnyPage,
    /// A type or a framework.
    Owner,
}

impl Wanted {
    fn fits(self, entry: &Entry) -> bool {
        let kind = entry.kind();
        self == Self::AnyPage || entry.has_members() || kind.is_type() || matches!(kind, Kind::Alias | Kind::Framework)
    }
}

/// The page, and its other overloads. `name` is the address without its anchor.
pub fn one_page(library: &Library, address: &str, name: &str, wanted: Wanted) -> Result<(PageId, Vec<PageId>)> {
    // `SwiftUI/View` is a URI without its start.
    let is_path = name.contains('/') && name.starts_with(char::is_alphabetic) && !name.contains([' ', '.']);
    if let Some(uri) = Uri::parse(address).or_else(|| is_path.then(|| Uri::parse(&format!("/documentation/{name}")))?) {
        let near = || uri.path().split('/').skip(2).map(uri::segment_name).collect::<Vec<_>>().join(" ");
        return library.locate(&uri)?.map(|id| (id, Vec::new())).ok_or_else(|| no_page(library, uri.path(), &near()));
    }
    let reading = reading::read(library, name, false)?;
    let is_name = reading.missing.is_empty()
        && (reading.only_names
            || !name.contains(' ')
            || reading.names.first().is_some_and(|matches| fold(library.title(matches[0].id)) == fold(name)));
    let Some(namesakes) = reading.names.first().filter(|_| is_name) else { return Err(no_page(library, name, name)) };
    let matches: Vec<&Match> = namesakes.iter().filter(|found| wanted.fits(library.entry(found.id))).collect();
    let Some(first) = matches.first() else { return Err(no_owner(library, name, namesakes[0].id)) };
    let family = library.family(first.id);
    let mut rivals = vec![first.id];
    for other in matches.iter().take_while(|other| other.score > first.score - AS_LIKELY) {
        let entry = library.entry(other.id);
        if !entry.has(Flag::InheritedCopy)
            && rivals.iter().all(|&rival| library.family(rival) != library.family(other.id))
        {
            rivals.push(other.id);
        }
    }
    if rivals.len() > 1 {
        return Err(Error::usage(
            format!("`{}` names several pages", one_line(name, 120)),
            format!("Give one of: {}", uris(library, &rivals)?),
        ));
    }
    Ok((first.id, matches[1..].iter().map(|found| found.id).filter(|&id| library.family(id) == family).collect()))
}

fn no_page(library: &Library, wanted: &str, near: &str) -> Error {
    let query = Query { text: near.to_owned(), limit: 5, ..Query::default() };
    let hits = search::plan(library, &query).and_then(|plan| search::hits(library, &query, &plan));
    let uris: Vec<String> = hits.unwrap_or_default().into_iter().map(|hit| hit.uri).collect();
    let remedy =
        if uris.is_empty() { "Search for it first.".into() } else { format!("Near pages: {}", uris.join(" , ")) };
    Error::not_found(format!("this documentation has no page `{}`", one_line(wanted, 200)), remedy)
}

fn no_owner(library: &Library, name: &str, page: PageId) -> Error {
    let remedy = match library.owning_type(page) {
        Some(owner) => format!("Read its page, or list the members of {}.", library.title(owner)),
        None => "Read its page.".into(),
    };
    Error::not_found(format!("`{}` is no type or framework", one_line(name, 120)), remedy)
}

/// Spaces set the commas apart, so that none is copied with a URI.
pub fn uris(library: &Library, ids: &[PageId]) -> Result<String> {
    Ok(ids.iter().take(8).map(|&id| Ok(library.load(id)?.uri)).collect::<Result<Vec<_>>>()?.join(" , "))
}
