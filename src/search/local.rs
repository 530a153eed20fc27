//! A search of the local index: the pages that the query names, then those that its words find.

use super::{
    Snapshot,
    filter::Filter,
    hit::{Hit, Mode, Results},
    rank::{self, Candidate, QueryTerm, Ranking},
    reading::Reading,
    resolve::{Match, Resolver},
    snippet::Snipper,
};
use crate::{
    corpus::target::Target,
    error::{Error, Result},
    index::{Id, Shape, flag},
    text::fold,
};

pub const MAX_QUERY_BYTES: usize = 32 << 10;
const EXTRA_OVERLOADS: usize = 2;
/// A namesake this far below the likeliest comes after the pages that speak of the name.
const UNLIKELY: f32 = 7.0;

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub text: String,
    pub frameworks: Vec<String>,
    pub kinds: Vec<String>,
    pub limit: usize,
    pub mode: Mode,
    pub full_text: bool,
    /// The characters of full text that the hits share; `None` gives each whole.
    pub full_text_chars: Option<usize>,
    pub target: Target,
}

impl Query {
    pub fn validate(&self) -> Result<()> {
        Error::check_limit("bytes in the query", self.text.len(), MAX_QUERY_BYTES)?;
        Error::check_limit("filters", self.frameworks.len() + self.kinds.len(), 100)?;
        if self.text.trim().is_empty() {
            return Err(Error::usage("the query is empty", "Give an API's name or a question."));
        }
        if self.limit == 0 {
            return Err(Error::usage("the limit is 0", "Ask for 1 to 100 hits."));
        }
        Ok(())
    }
}

/// A query that has been read, and not yet ranked.
pub struct Plan {
    pub reading: Reading,
    pub filter: Filter,
}

impl Plan {
    pub fn note(&self) -> Option<String> {
        let names: Vec<String> = self.reading.missing.iter().take(3).map(|name| format!("`{name}`")).collect();
        (!names.is_empty()).then(|| {
            format!("No page in this documentation is named {}. The hits are other pages.", names.join(" or "))
        })
    }
}

/// The results so far, one to a family.
struct Picks<'a> {
    snapshot: &'a Snapshot,
    filter: &'a Filter,
    picks: Vec<Pick>,
    room: usize,
}

struct Pick {
    entry: Id,
    score: f32,
    is_named: bool,
}

impl Picks<'_> {
    fn add(&mut self, entry: Id, score: f32, is_named: bool) -> bool {
        let catalog = &self.snapshot.index.catalog;
        let (new, page) = (catalog.entry(entry), catalog.page(entry));
        let repeats = |pick: &Pick| {
            let old = catalog.entry(pick.entry);
            old.family == new.family || new.has(flag::COPY) && old.name == new.name
        };
        let is_new = self.picks.len() < self.room
            && self.filter.allows(&self.snapshot.index, page)
            && !self.picks.iter().any(repeats);
        if is_new {
            self.picks.push(Pick { entry, score, is_named });
        }
        is_new
    }

    /// The likeliest page of a name; among overloads that fit it equally, one that the target can use.
    fn add_first(&mut self, matches: &[Match], score: f32) {
        let index = &*self.snapshot.index;
        let Some(first) = matches.iter().find(|found| self.filter.allows(index, found.id)) else { return };
        let is_overload = |other: &&Match| {
            index.catalog.entry(other.id).family == index.catalog.entry(first.id).family
                && other.score > first.score - 1.9
        };
        let usable = matches.iter().filter(is_overload).find(|found| !self.filter.rules_out(index, found.id));
        self.add(usable.unwrap_or(first).id, score, true);
    }

    fn add_overloads(&mut self, matches: &[Match]) {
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

impl Snapshot {
    pub fn plan(&self, query: &Query) -> Result<Plan> {
        let filter = Filter::new(&self.index, &query.frameworks, &query.kinds, query.target.clone())?;
        let mut resolver = Resolver { exhaustive: filter.narrows(), ..Resolver::new(self) };
        Ok(Plan { reading: resolver.read(&query.text), filter })
    }

    /// The scored candidates for a question, as a search would rank them.
    pub fn candidates(&self, query: &Query, plan: &Plan, terms: &[QueryTerm]) -> Vec<Candidate> {
        let question = (!plan.reading.is_lookup).then_some(query.text.as_str());
        Ranking { snapshot: self, reading: &plan.reading, filter: &plan.filter, terms, question, limit: query.limit }
            .run()
    }

    pub fn answer(&self, query: &Query, plan: &Plan) -> Result<Results> {
        let (documents, index_documents) = (self.search(query, plan)?, self.index.manifest.documents);
        Ok(Results { note: plan.note(), mode: Mode::Offline, index_documents, documents, ..Results::default() })
    }

    pub(super) fn search(&self, query: &Query, plan: &Plan) -> Result<Vec<Hit>> {
        let Plan { reading, filter } = plan;
        // With a target, what it cannot use sinks, so more is gathered than is shown.
        let room = if filter.target.is_none() { query.limit } else { 4 * query.limit + 100 };
        let mut picks = Picks { snapshot: self, filter, picks: Vec::new(), room };
        let confidence = if reading.missing.is_empty() { 1.0 } else { 0.5 };
        reading.names.iter().for_each(|matches| picks.add_first(matches, confidence));
        let mut snipper = Snipper::default();
        if reading.only_names {
            self.add_namesakes(query, reading, &mut picks);
        } else {
            let terms = rank::terms(&self.index, &query.text, reading.is_lookup);
            let candidates = self.candidates(query, plan, &terms);
            let top = candidates.first().map_or(0.0, |best| best.score);
            candidates
                .iter()
                .for_each(|found| _ = picks.add(found.entry, 0.8 * ((found.score - top) / 5.0).exp(), false));
            snipper = Snipper::new(&terms);
        }
        let mut picks = picks.picks;
        picks.sort_by_key(|pick| !pick.is_named && filter.rules_out(&self.index, self.index.catalog.page(pick.entry)));
        let mut ceiling = 1.0f32;
        let hit = |pick: &Pick| {
            ceiling = ceiling.min(pick.score);
            let score = (f64::from(ceiling) * 1000.0).round() / 1000.0;
            Ok(Hit {
                score,
                is_named: pick.is_named,
                ..self.hit(pick.entry, &snipper, &filter.target, query.full_text)?
            })
        };
        picks.iter().take(query.limit).map(hit).collect()
    }

    /// Fills a name search: likely namesakes, related pages, pages that speak of the name, then the rest.
    fn add_namesakes(&self, query: &Query, reading: &Reading, picks: &mut Picks) {
        let catalog = &self.index.catalog;
        if let [only] = &reading.names[..] {
            picks.add_overloads(only);
        }
        let add_down_to = |picks: &mut Picks, gap: f32, most: usize, score: f32| {
            for matches in &reading.names {
                let floor = matches[0].score - gap;
                let likely = matches.iter().take_while(|found| found.score >= floor);
                likely.filter(|found| picks.add(found.id, score, false)).take(most).for_each(drop);
            }
        };
        add_down_to(picks, 2.0, 2, 0.8);
        reading.related.iter().for_each(|&id| _ = picks.add(id, 0.7, false));
        add_down_to(
            picks,
            UNLIKELY,
            query.limit.div_ceil(2 * reading.names.len().max(1)).max(if query.text.ends_with('*') {
                query.limit
            } else {
                0
            }),
            0.6,
        );
        let first = reading.names.first().map(|matches| matches[0].id);
        if let Some(root) = first.filter(|&id| catalog.entry(id).shape() == Shape::Framework) {
            let mut main: Vec<Id> =
                catalog.members(root).iter().copied().filter(|&id| catalog.entry(id).shape().is_page()).collect();
            main.sort_by_cached_key(|&id| -catalog.entry(id).prior);
            main.into_iter().for_each(|id| _ = picks.add(id, 0.5, false));
        }
        if picks.picks.len() < picks.room {
            let plan = Plan {
                reading: Reading {
                    is_lookup: true,
                    hinted_types: first.into_iter().collect(),
                    frameworks: first.map(|id| catalog.entry(id).framework).into_iter().collect(),
                    ..Reading::default()
                },
                filter: picks.filter.clone(),
            };
            let terms = self.terms_of_names(query, reading, picks.filter);
            self.candidates(query, &plan, &terms).iter().for_each(|found| _ = picks.add(found.entry, 0.4, false));
        }
        add_down_to(picks, f32::MAX, picks.room, 0.3);
    }

    /// The names as whole terms, whose lists are short. Where none was found, the query's words.
    fn terms_of_names(&self, query: &Query, reading: &Reading, filter: &Filter) -> Vec<QueryTerm> {
        let is_found = |matches: &Vec<Match>| matches.iter().any(|found| filter.allows(&self.index, found.id));
        if !reading.names.iter().any(is_found) {
            return rank::terms(&self.index, &query.text, true);
        }
        let term = |matches: &Vec<Match>| {
            let base = self.index.catalog.signature(matches[0].id).base;
            let is_word = crate::index::words::parts(base).nth(1).is_none();
            let text = if is_word { crate::index::words::stem(&fold(base)) } else { fold(base) };
            QueryTerm { postings: self.index.text.postings(&text), text }
        };
        reading.names.iter().take(8).map(term).collect()
    }
}
