//! The one page that an address or a name means, or an error that says which to ask for.

use super::{Snapshot, search::Query};
use crate::{
    error::{Error, Result},
    index::catalog::entry::{Entry, Id, Shape, flag},
    model::uri::{self, Uri},
    resolve::{AS_LIKELY, Match, Resolver},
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
        let shape = entry.shape();
        self == Self::AnyPage
            || entry.members > 0
            || shape.is_type()
            || matches!(shape, Shape::Alias | Shape::Framework)
    }
}

impl Snapshot {
    /// The page, and its other overloads. `name` is the address without its anchor.
    pub fn one_page(&self, address: &str, name: &str, wanted: Wanted) -> Result<(Id, Vec<Id>)> {
        let catalog = &self.index.catalog;
        // `SwiftUI/View` is a URI without its start.
        let is_path = name.contains('/') && name.starts_with(char::is_alphabetic) && !name.contains([' ', '.']);
        if let Some(uri) =
            Uri::parse(address).or_else(|| is_path.then(|| Uri::parse(&format!("/documentation/{name}")))?)
        {
            let near = || uri.path().split('/').skip(2).map(uri::segment_name).collect::<Vec<_>>().join(" ");
            return self.locate(&uri).map(|id| (id, Vec::new())).ok_or_else(|| self.no_page(uri.path(), &near()));
        }
        let reading = Resolver::new(self).read(name);
        let is_name = reading.missing.is_empty()
            && (reading.only_names
                || !name.contains(' ')
                || reading.names.first().is_some_and(|matches| fold(catalog.title(matches[0].id)) == fold(name)));
        let Some(namesakes) = reading.names.first().filter(|_| is_name) else { return Err(self.no_page(name, name)) };
        let matches: Vec<&Match> = namesakes.iter().filter(|found| wanted.fits(catalog.entry(found.id))).collect();
        let Some(first) = matches.first() else { return Err(self.no_owner(name, namesakes[0].id)) };
        let family = catalog.entry(first.id).family;
        let mut rivals = vec![first.id];
        for other in matches.iter().take_while(|other| other.score > first.score - AS_LIKELY) {
            let entry = catalog.entry(other.id);
            if !entry.has(flag::COPY) && rivals.iter().all(|&rival| catalog.entry(rival).family != entry.family) {
                rivals.push(other.id);
            }
        }
        if rivals.len() > 1 {
            return Err(Error::usage(
                format!("`{}` names several pages", one_line(name, 120)),
                format!("Give one of: {}", self.uris(&rivals)?),
            ));
        }
        Ok((
            first.id,
            matches[1..].iter().map(|found| found.id).filter(|&id| catalog.entry(id).family == family).collect(),
        ))
    }

    fn no_page(&self, wanted: &str, near: &str) -> Error {
        let query = Query { text: near.to_owned(), limit: 5, ..Query::default() };
        let hits = self.plan(&query).and_then(|mut plan| {
            plan.reading.is_lookup = true;
            self.search(&query, &plan)
        });
        let uris: Vec<String> = hits.unwrap_or_default().into_iter().map(|hit| hit.uri).collect();
        let remedy =
            if uris.is_empty() { "Search for it first.".into() } else { format!("Near pages: {}", uris.join(" , ")) };
        Error::not_found(format!("this documentation has no page `{}`", one_line(wanted, 200)), remedy)
    }

    fn no_owner(&self, name: &str, page: Id) -> Error {
        let catalog = &self.index.catalog;
        let remedy = match catalog.owning_type(page) {
            Some(owner) => format!("Read its page, or list the members of {}.", catalog.title(owner)),
            None => "Read its page.".into(),
        };
        Error::not_found(format!("`{}` is no type or framework", one_line(name, 120)), remedy)
    }

    /// Spaces set the commas apart, so that none is copied with a URI.
    pub fn uris(&self, ids: &[Id]) -> Result<String> {
        Ok(ids.iter().take(8).map(|&id| Ok(self.row(id)?.uri)).collect::<Result<Vec<_>>>()?.join(" , "))
    }
}
