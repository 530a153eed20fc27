//! A search's results so far, one to a family.

use super::{
    filter::Filter,
    target_order::{self, KEPT_WITHIN, Standing},
};
use crate::{
    index::{
        catalog::entry::Flag,
        library::{Library, PageId},
    },
    model::inline,
    resolve::Match,
};

const EXTRA_OVERLOADS: usize = 2;
const OVERLOAD_SCORE: f32 = 0.9;
/// Overloads scored within this of each other differ in their priors, not in how their labels fit.
const EQUAL_FIT: f32 = 1.9;

pub struct Picks<'a> {
    library: &'a Library,
    pub filter: &'a Filter,
    picks: Vec<Pick>,
    room: usize,
}

pub struct Pick {
    pub entry: PageId,
    pub score: f32,
    pub is_named: bool,
}

impl<'a> Picks<'a> {
    pub fn new(library: &'a Library, filter: &'a Filter, limit: usize) -> Self {
        // With a target, what it cannot use sinks, so more is gathered than is shown.
        let room = if filter.target.is_none() { limit } else { 4 * limit + 100 };
        Self { library, filter, picks: Vec::new(), room }
    }

    /// In the order for the target.
    pub fn finish(mut self) -> Vec<Pick> {
        let library = self.library;
        let standing =
            |pick: &Pick| Standing::of(pick.is_named, self.filter.rules_out(library, library.page(pick.entry)));
        target_order::sink_ruled_out(&mut self.picks, standing);
        self.picks
    }

    pub fn is_full(&self) -> bool {
        self.picks.len() >= self.room
    }

    pub fn add(&mut self, entry: PageId, score: f32, is_named: bool) -> bool {
        let library = self.library;
        let page = library.page(entry);
        let is_copy = library.entry(page).has(Flag::InheritedCopy);
        let repeats = |pick: &Pick| {
            library.family(pick.entry) == library.family(entry)
                || is_copy && library.are_namesakes(pick.entry, page)
                || !is_named && are_twins(library, pick.entry, page)
        };
        let is_new = !self.is_full() && self.filter.allows(self.library, page) && !self.picks.iter().any(repeats);
        if is_new {
            self.picks.push(Pick { entry, score, is_named });
        }
        is_new
    }

    /// Adds a ranked page or, where the target rules that out, an overload of it that the target can use.
    pub fn add_usable_overload(&mut self, entry: PageId, score: f32) {
        let (library, filter) = (self.library, self.filter);
        let usable = || {
            let mut members = library.members(library.owner(entry)?);
            members.find(|&other| library.family(other) == library.family(entry) && !filter.rules_out(library, other))
        };
        let is_ruled_out = !self.is_full() && filter.rules_out(library, entry);
        self.add(is_ruled_out.then(usable).flatten().unwrap_or(entry), score, false);
    }

    /// Makes sure that a page which the query names is among the first five, whatever the target.
    pub fn keep_in_sight(&mut self, page: PageId) {
        let library = self.library;
        if !self.filter.allows(library, page) {
            return;
        }
        let place = self.picks.iter().position(|pick| library.family(pick.entry) == library.family(page));
        let pick = place.map_or(Pick { entry: page, score: 1.0, is_named: false }, |place| self.picks.remove(place));
        let place = place.unwrap_or(self.picks.len()).min(KEPT_WITHIN - 1);
        let is_named = pick.is_named || place == 0 || self.filter.rules_out(library, page);
        self.picks.insert(place, Pick { is_named, ..pick });
    }

    /// Adds pages that the query does not name, while there is room.
    pub fn fill(&mut self, entries: impl IntoIterator<Item = PageId>, score: f32) {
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

    pub fn add_main_members(&mut self, owner: PageId, score: f32) {
        let library = self.library;
        let mut members = library.members(owner).collect::<Vec<_>>();
        members.retain(|&id| library.kind(id).is_page() && !library.entry(id).has(Flag::InheritedCopy));
        members.sort_by(|&a, &b| library.entry(b).prior().total_cmp(&library.entry(a).prior()));
        self.fill(members, score);
    }

    /// The likeliest page of a name; among overloads that fit it equally, one that the target can use.
    pub fn add_first(&mut self, matches: &[Match], score: f32) {
        let library = self.library;
        let Some(first) = matches.iter().find(|found| self.filter.allows(library, found.id)) else { return };
        let is_overload = |other: &&Match| {
            library.family(other.id) == library.family(first.id) && other.score > first.score - EQUAL_FIT
        };
        let usable = matches.iter().filter(is_overload).find(|found| !self.filter.rules_out(library, found.id));
        self.add(usable.unwrap_or(first).id, score, true);
    }

    pub fn add_overloads(&mut self, matches: &[Match]) {
        let library = self.library;
        let Some(family) = self.picks.first().map(|first| library.family(first.entry)) else { return };
        let mut added = 0;
        for found in matches.iter().take(50).filter(|found| library.family(found.id) == family) {
            let is_shown = self.picks.iter().any(|pick| library.title(pick.entry) == library.title(found.id));
            if !is_shown && added < EXTRA_OVERLOADS && self.filter.allows(self.library, found.id) {
                self.picks.push(Pick { entry: found.id, score: OVERLOAD_SCORE, is_named: false });
                added += 1;
            }
        }
    }
}

/// Whether one is a copy of the other, or both are of a third.
fn are_twins(library: &Library, a: PageId, b: PageId) -> bool {
    // A page that cannot be read fails the search when its hit is made.
    let summary = |id: PageId| library.load(id).ok()?.summary().map(inline::plain);
    [a, b]
        .iter()
        .any(|&id| [Flag::WellKnownCopy, Flag::InheritedCopy].into_iter().any(|flag| library.entry(id).has(flag)))
        && library.title_bytes(a) == library.title_bytes(b)
        && summary(a) == summary(b)
}
