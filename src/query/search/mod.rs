//! A search of the local library: the pages that the query names, then those that its words find.

pub mod filter;
pub mod fusion;
mod gather;
pub mod hit;
mod meaning;
mod picks;
mod question;
mod rank;
mod respell;
mod scorer;
pub mod signals;
mod snippet;
mod stand_in;
mod target_order;
mod terms;
#[cfg(test)]
mod tests;

use self::{
    filter::Filter,
    gather::{Candidate, Gathering},
    hit::{Hit, Mode, Results},
    picks::{Pick, Picks},
    question::Question,
    rank::Ranked,
    snippet::Snipper,
    terms::QueryTerm,
};
use crate::{
    error::{Error, Result},
    index::{
        fulltext::{self, words},
        library::{Library, PageId},
    },
    model::{kind::Kind, target::Target},
    resolve::{
        Match,
        reading::{self, Reading},
        scores::when,
    },
    text::fold,
};

const MAX_QUERY_BYTES: usize = 32 << 10;
/// Up to [`CLOSE_NAMESAKES`] that are scored within this of the likeliest come straight after it.
const NEARLY_AS_LIKELY: f32 = 2.0;
const CLOSE_NAMESAKES: usize = 2;
/// A namesake this far below the likeliest comes after the pages that speak of the name.
const UNLIKELY: f32 = 7.0;
/// A type whose name is in more pages than this, such as `Data`, is followed by its members and not by those pages.
const EVERYDAY_PAGES: u32 = 10_000;
/// Off the rough score of a page that speaks of a name.
const DEPRECATION_COST: f32 = 2.0;

/// The `score` that a reply shows for each way in which a hit was found.
mod shown {
    pub const NAMED: f32 = 1.0;
    pub const GUESSED: f32 = 0.5;
    pub const BEST_RANKED: f32 = 0.8;
    /// A ranked hit's score falls by a factor of e for each this many points behind the best.
    pub const FALLOFF: f32 = 5.0;
    pub const CLOSE_NAMESAKE: f32 = 0.8;
    pub const RELATED: f32 = 0.7;
    pub const NAMESAKE: f32 = 0.6;
    pub const FRAMEWORK_MEMBER: f32 = 0.5;
    pub const ABOUT_THE_NAME: f32 = 0.4;
    pub const UNLIKELY_NAMESAKE: f32 = 0.3;
}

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
    /// Give each hit its signals.
    pub explain: bool,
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
        const INHERITED: &str =
            "It may be inherited, as the type's supertypes are not listed; the hits are its namesakes on other types.";
        let names: Vec<String> = self.reading.missing.iter().take(3).map(|name| format!("`{name}`")).collect();
        (!names.is_empty()).then(|| {
            let hits = if self.reading.may_be_inherited { INHERITED } else { "The hits are other pages." };
            format!("No page in this documentation is named {}. {hits}", names.join(" or "))
        })
    }
}

pub fn plan(library: &Library, query: &Query) -> Result<Plan> {
    let filter = Filter::new(library, &query.frameworks, &query.kinds, query.target.clone())?;
    Ok(Plan { reading: reading::read(library, &query.text, filter.narrows())?, filter })
}

/// The query as a question, and its candidates, the best first.
pub fn ranked(library: &Library, query: &Query, plan: &Plan) -> (Question, Vec<Ranked>) {
    let question = Question::read(library, &query.text, &plan.reading);
    let ranked = rank::rank(&Gathering { library, question: &question, filter: &plan.filter, limit: query.limit });
    (question, ranked)
}

pub fn answer(library: &Library, query: &Query, plan: &Plan) -> Result<Results> {
    let (documents, index_documents) = (hits(library, query, plan)?, library.documents());
    Ok(Results { note: plan.note(), mode: Mode::Offline, index_documents, documents, ..Results::default() })
}

pub fn hits(library: &Library, query: &Query, plan: &Plan) -> Result<Vec<Hit>> {
    let Plan { reading, filter } = plan;
    let mut picks = Picks::new(library, filter, query.limit);
    let confidence = if reading.missing.is_empty() { shown::NAMED } else { shown::GUESSED };
    reading.names.iter().for_each(|matches| picks.add_first(matches, confidence));
    let (mut snipper, mut candidates) = (Snipper::default(), Vec::new());
    if reading.only_names {
        fill_name_search(library, query, reading, &mut picks);
    } else {
        let question;
        (question, candidates) = ranked(library, query, plan);
        stand_in::promote(library, filter, &mut candidates);
        let top = candidates.first().map_or(0.0, |best| best.score);
        for found in &candidates {
            picks.add_usable_overload(found.entry, shown::BEST_RANKED * ((found.score - top) / shown::FALLOFF).exp());
        }
        if let Some(&subject) = reading.subjects.first() {
            picks.keep_in_sight(subject);
        }
        snipper = Snipper::new(&question.terms);
    }
    let signals = |pick: &Pick| {
        let found = candidates.iter().find(|found| found.family == library.family(pick.entry));
        found.map(|found| found.signals.by_name()).unwrap_or_default()
    };
    let mut ceiling = 1.0f32;
    let hit = |pick: &Pick| {
        ceiling = ceiling.min(pick.score);
        let score = (f64::from(ceiling) * 1000.0).round() / 1000.0;
        Ok(Hit {
            score,
            is_named: pick.is_named,
            signals: query.explain.then(|| signals(pick)),
            ..hit::hit(library, pick.entry, &snipper, &filter.target, query.full_text)?
        })
    };
    picks.finish().iter().take(query.limit).map(hit).collect()
}

/// Fills a name search: likely namesakes, related pages, pages that speak of the name, then the rest.
fn fill_name_search(library: &Library, query: &Query, reading: &Reading, picks: &mut Picks) {
    let names = &reading.names[..];
    if let [only] = names {
        picks.add_overloads(only);
    }
    picks.add_namesakes(names, NEARLY_AS_LIKELY, CLOSE_NAMESAKES, shown::CLOSE_NAMESAKE);
    picks.fill(reading.related.iter().copied(), shown::RELATED);
    let is_prefix = query.text.ends_with('*');
    let share = if is_prefix { query.limit } else { query.limit.div_ceil(2 * names.len().max(1)) };
    picks.add_namesakes(names, UNLIKELY, share, shown::NAMESAKE);
    let first = names.first().map(|matches| matches[0].id);
    if let Some(root) = first.filter(|&id| library.kind(id) == Kind::Framework) {
        picks.add_main_members(root, shown::FRAMEWORK_MEMBER);
    }
    if !picks.is_full() {
        let terms = terms_of_names(library, query, reading, picks.filter);
        let is_everyday_word = matches!(&terms[..], [term] if term.postings.documents > EVERYDAY_PAGES);
        match first.filter(|&id| is_everyday_word && library.entry(id).has_members() && !picks.filter.narrows()) {
            Some(owner) => picks.add_main_members(owner, shown::ABOUT_THE_NAME),
            None => picks.fill(pages_about(library, first, terms, picks.filter, query.limit), shown::ABOUT_THE_NAME),
        }
    }
    picks.add_namesakes(names, f32::MAX, usize::MAX, shown::UNLIKELY_NAMESAKE);
}

/// The pages with the terms, those near the `named` page first.
fn pages_about(
    library: &Library,
    named: Option<PageId>,
    terms: Vec<QueryTerm>,
    filter: &Filter,
    limit: usize,
) -> Vec<PageId> {
    let question = &Question {
        terms,
        lineage: named.map(|id| (id, 0)).into_iter().collect(),
        frameworks: named.map(|id| library.framework_id(id)).into_iter().collect(),
        ..Question::default()
    };
    let mut found = Gathering { library, question, filter, limit }.run();
    let score = |found: &Candidate| {
        found.rough_score - when(library.availability(found.family).deprecated_everywhere(), DEPRECATION_COST)
    };
    found.sort_by(|a, b| score(b).total_cmp(&score(a)));
    found.iter().map(|found| found.entry).collect()
}

/// The names as whole terms, whose lists are short. Where none was found, the query's words.
fn terms_of_names(library: &Library, query: &Query, reading: &Reading, filter: &Filter) -> Vec<QueryTerm> {
    let is_found = |matches: &Vec<Match>| matches.iter().any(|found| filter.allows(library, found.id));
    if !reading.names.iter().any(is_found) {
        return terms::of(library, &query.text, terms::FILLING_BUDGET);
    }
    let term = |id: PageId| {
        // Pages speak of an initializer by its type.
        let type_made = library.owner(id).filter(|_| library.kind(id) == Kind::Initializer);
        let base = library.signature(type_made.unwrap_or(id)).base;
        let text = if words::parts(base).nth(1).is_none() { words::stem(&fold(base)) } else { fold(base) };
        QueryTerm { postings: fulltext::postings(library, &text), text }
    };
    reading.names.iter().take(8).map(|matches| term(matches[0].id)).collect()
}
