//! A search of the local index: the pages that the query names, then those that its words find.

pub mod filter;
pub mod fusion;
pub mod hit;
pub mod picks;
pub mod rank;
pub mod snippet;
pub mod weights;

use self::{
    filter::Filter,
    hit::{Hit, Mode, Results},
    picks::{Pick, Picks},
    rank::{Candidate, QueryTerm, Ranking},
    snippet::Snipper,
};
use super::Snapshot;
use crate::{
    error::{Error, Result},
    index::{
        catalog::entry::{Id, Shape},
        fulltext::words,
    },
    model::target::Target,
    resolve::{Match, Resolver, reading::Reading},
    text::fold,
};

const MAX_QUERY_BYTES: usize = 32 << 10;
/// A namesake this far below the likeliest comes after the pages that speak of the name.
const UNLIKELY: f32 = 7.0;
/// A type whose name is in more pages than this, such as `Data`, is followed by its members and not by those pages.
const EVERYDAY_PAGES: u32 = 10_000;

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

impl Snapshot {
    pub fn plan(&self, query: &Query) -> Result<Plan> {
        let filter = Filter::new(&self.index, &query.frameworks, &query.kinds, query.target.clone())?;
        let mut resolver = Resolver { exhaustive: filter.narrows(), ..Resolver::new(self) };
        Ok(Plan { reading: resolver.read(&query.text), filter })
    }

    /// The scored candidates for a question, as a search would rank them.
    pub fn candidates(&self, query: &Query, plan: &Plan, terms: &[QueryTerm]) -> Vec<Candidate> {
        // A lone letter means nothing to the model.
        let question = Some(query.text.as_str()).filter(|text| !plan.reading.is_lookup && text.trim().len() > 1);
        Ranking { snapshot: self, reading: &plan.reading, filter: &plan.filter, terms, question, limit: query.limit }
            .run()
    }

    pub fn answer(&self, query: &Query, plan: &Plan) -> Result<Results> {
        let (documents, index_documents) = (self.search(query, plan)?, self.index.manifest.documents);
        Ok(Results { note: plan.note(), mode: Mode::Offline, index_documents, documents, ..Results::default() })
    }

    pub fn search(&self, query: &Query, plan: &Plan) -> Result<Vec<Hit>> {
        let Plan { reading, filter } = plan;
        let mut picks = Picks::new(self, filter, query.limit);
        let confidence = if reading.missing.is_empty() { 1.0 } else { 0.5 };
        reading.names.iter().for_each(|matches| picks.add_first(matches, confidence));
        let mut snipper = Snipper::default();
        if reading.only_names {
            self.fill_name_search(query, reading, &mut picks);
        } else {
            let terms = rank::terms(&self.index, &query.text, reading.is_lookup);
            let candidates = self.candidates(query, plan, &terms);
            let top = candidates.first().map_or(0.0, |best| best.score);
            for found in &candidates {
                picks.add(found.entry, 0.8 * ((found.score - top) / 5.0).exp(), false);
            }
            snipper = Snipper::new(&terms);
        }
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
        picks.finish().iter().take(query.limit).map(hit).collect()
    }

    /// Fills a name search: likely namesakes, related pages, pages that speak of the name, then the rest.
    fn fill_name_search(&self, query: &Query, reading: &Reading, picks: &mut Picks) {
        let (catalog, names) = (&self.index.catalog, &reading.names[..]);
        if let [only] = names {
            picks.add_overloads(only);
        }
        picks.add_namesakes(names, 2.0, 2, 0.8);
        picks.fill(reading.related.iter().copied(), 0.7);
        let is_prefix = query.text.ends_with('*');
        let share = if is_prefix { query.limit } else { query.limit.div_ceil(2 * names.len().max(1)) };
        picks.add_namesakes(names, UNLIKELY, share, 0.6);
        let first = names.first().map(|matches| matches[0].id);
        if let Some(root) = first.filter(|&id| catalog.entry(id).shape() == Shape::Framework) {
            picks.add_main_members(root, 0.5);
        }
        if !picks.is_full() {
            let terms = self.terms_of_names(query, reading, picks.filter);
            let is_everyday_word = matches!(&terms[..], [term] if term.postings.documents > EVERYDAY_PAGES);
            match first.filter(|&id| is_everyday_word && catalog.entry(id).members > 0 && !picks.filter.narrows()) {
                Some(owner) => picks.add_main_members(owner, 0.4),
                None => picks.fill(self.pages_about(first, &terms, picks.filter, query.limit), 0.4),
            }
        }
        picks.add_namesakes(names, f32::MAX, usize::MAX, 0.3);
    }

    /// The pages with the terms, those near the `named` page first.
    fn pages_about(&self, named: Option<Id>, terms: &[QueryTerm], filter: &Filter, limit: usize) -> Vec<Id> {
        let reading = &Reading {
            is_lookup: true,
            hinted_types: named.into_iter().collect(),
            frameworks: named.map(|id| self.index.catalog.entry(id).framework).into_iter().collect(),
            ..Reading::default()
        };
        let ranking = Ranking { snapshot: self, reading, filter, terms, question: None, limit };
        ranking.run().iter().map(|found| found.entry).collect()
    }

    /// The names as whole terms, whose lists are short. Where none was found, the query's words.
    fn terms_of_names(&self, query: &Query, reading: &Reading, filter: &Filter) -> Vec<QueryTerm> {
        let catalog = &self.index.catalog;
        let is_found = |matches: &Vec<Match>| matches.iter().any(|found| filter.allows(&self.index, found.id));
        if !reading.names.iter().any(is_found) {
            return rank::terms(&self.index, &query.text, true);
        }
        let term = |id: Id| {
            // Pages speak of an initializer by its type.
            let type_made = catalog.owner(id).filter(|_| catalog.entry(id).shape() == Shape::Initializer);
            let base = catalog.signature(type_made.unwrap_or(id)).base;
            let text = if words::parts(base).nth(1).is_none() { words::stem(&fold(base)) } else { fold(base) };
            QueryTerm { postings: self.index.text.postings(&text), text }
        };
        reading.names.iter().take(8).map(|matches| term(matches[0].id)).collect()
    }
}
