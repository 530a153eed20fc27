//! A search's results so far, one to a family.

use std::cmp::Reverse;

use super::filter::Filter;
use crate::{
    index::catalog::entry::{Id, flag},
    query::Snapshot,
    resolve::Match,
};

const EXTRA_OVERLOADS: usize = 2;
/// Overloads scored within this of each other differ in their priors, not in how their labels fit.
const EQUAL_FIT: f32 = 1.9;

pub struct Picks<'a> {
    snapshot: &'a Snapshot,
    pub filter: &'a Filter,
    picks: Vec<Pick>,
    room: usize,
}

pub struct Pick {
    pub entry: Id,
    pub score: f32,
    pub is_named: bool,
}

impl<'a> Picks<'a> {
    pub fn new(snapshot: &'a Snapshot, filter: &'a Filter, limit: usize) -> Self {
        // With a target, what it cannot use sinks, so more is gathered than is shown.
        let room = if filter.target.is_none() { limit } else { 4 * limit + 100 };
        Self { snapshot, filter, picks: Vec::new(), room }
    }

    /// In order, with what the target cannot use last, unless the query names it.
    pub fn finish(mut self) -> Vec<Pick> {
        let index = &*self.snapshot.index;
        self.picks.sort_by_key(|pick| !pick.is_named && self.filter.rules_out(index, index.catalog.page(pick.entry)));
        self.picks
    }

    pub fn is_full(&self) -> bool {
        self.picks.len() >= self.room
    }

    pub fn add(&mut self, entry: Id, score: f32, is_named: bool) -> bool {
        let catalog = &self.snapshot.index.catalog;
        let (new, page) = (catalog.entry(entry), catalog.page(entry));
        let repeats = |pick: &Pick| {
            let old = catalog.entry(pick.entry);
            old.family == new.family || new.has(flag::COPY) && old.name == new.name
        };
        let is_new =
            !self.is_full() && self.filter.allows(&self.snapshot.index, page) && !self.picks.iter().any(repeats);
        if is_new {
            self.picks.push(Pick { entry, score, is_named });
        }
        is_new
    }

    /// Adds pages that the query does not name, while there is room.
    pub fn fill(&mut self, entries: impl IntoIterator<Item = Id>, score: f32) {
        for entry in entries {
            if self.is_full() {
                break;
            }
            self.add(entry, score, false);
        }
    }

    /// Adds up to `most` more pages of each name, from those scored within `gap` of its likeliest.
    pub fn add_namesakes(&mut self, names: &[Vec<Match>], gap: f32, most: usize, score: f32) {
        for matches in names {
            let mut added = 0;
            for found in matches.iter().take_while(|found| found.score >= matches[0].score - gap) {
                if added == most {
                    break;
                }
                added += usize::from(self.add(found.id, score, false));
            }
        }
    }

    pub fn add_main_members(&mut self, owner: Id, score: f32) {
        let catalog = &self.snapshot.index.catalog;
        let mut members = catalog.members(owner).to_vec();
        members.retain(|&id| catalog.entry(id).shape().is_page() && !catalog.entry(id).has(flag::COPY));
        members.sort_by_cached_key(|&id| Reverse(catalog.entry(id).prior));
        self.fill(members, score);
    }

    /// The likeliest page of a name; among overloads that fit it equally, one that the target can use.
    pub fn add_first(&mut self, matches: &[Match], score: f32) {
        let index = &*self.snapshot.index;
        let Some(first) = matches.iter().find(|found| self.filter.allows(index, found.id)) else { return };
        let is_overload = |other: &&Match| {
            index.catalog.entry(other.id).family == index.catalog.entry(first.id).family
                && other.score > first.score - EQUAL_FIT
        };
        let usable = matches.iter().filter(is_overload).find(|found| !self.filter.rules_out(index, found.id));
        self.add(usable.unwrap_or(first).id, score, true);
    }

    pub fn add_overloads(&mut self, matches: &[Match]) {
        let catalog = &self.snapshot.index.catalog;
        let Some(family) = self.picks.first().map(|first| catalog.entry(first.entry).family) else { return };
        let mut added = 0;
        for found in matches.iter().take(50).filter(|found| catalog.entry(found.id).family == family) {
            let is_shown = self.picks.iter().any(|pick| catalog.title(pick.entry) == catalog.title(found.id));
            if !is_shown && added < EXTRA_OVERLOADS && self.filter.allows(&self.snapshot.index, found.id) {
                self.picks.push(Pick { entry: found.id, score: 0.9, is_named: false });
                added += 1;
            }
        }
    }
}
