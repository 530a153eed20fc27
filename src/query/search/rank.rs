//! Ranks pages for a question: candidates from text, phrases and vectors, then one linear score.

use rustc_hash::FxHashMap;

use super::{
    filter::Filter,
    weights::{self, Signal, Signals},
};
use crate::{
    index::{
        catalog::entry::Flag,
        embeddings::vectors::Probe,
        fulltext::{
            self, Doc, Field, MAX_TERMS, Postings, Scores,
            words::{self, Analyzer, Term},
        },
        library::{Library, PageId},
    },
    model::{availability::Os, kind::Kind},
    resolve::reading::Reading,
};

const FROM_TEXT: usize = 150;
const FROM_PHRASES: usize = 40;
const FROM_VECTORS: usize = 100;
const QUERY_TOKENS: usize = 64;
/// Terms are dropped, the commonest first, once their lists hold more documents than this.
const POSTINGS_BUDGET: u32 = 120_000;
/// The same where names have settled the first hits, and the ranking only fills the list.
const FILLING_BUDGET: u32 = 15_000;
/// What a first score loses where the target cannot use the page.
const UNUSABLE: f32 = 6.0;
const PRIOR_SHARE: f32 = 0.2;

pub struct QueryTerm {
    pub text: String,
    pub postings: Postings,
}

/// The query's telling terms, the rarest first.
pub fn terms(library: &Library, query: &str, is_lookup: bool) -> Vec<QueryTerm> {
    let mut texts: Vec<(String, Term)> = Vec::new();
    Analyzer::default().terms(query, |term, kind| texts.push((term.to_owned(), kind)));
    // A name typed in lower case is a whole identifier, which the index holds unstemmed.
    let has_humps = |id: PageId| library.title(id).bytes().skip(1).any(|b| b.is_ascii_uppercase());
    let is_lower_name = |word: &&str| {
        word.len() > 7
            && word.bytes().all(|b| b.is_ascii_lowercase())
            && library.named(word).next().is_some_and(has_humps)
    };
    texts.extend(words::words(query).filter(is_lower_name).map(|word| (word.to_owned(), Term::Whole)));
    texts.sort_by(|a, b| a.0.cmp(&b.0).then((a.1 == Term::Part).cmp(&(b.1 == Term::Part))));
    texts.dedup_by(|later, first| later.0 == first.0);
    let look_up = |(text, kind): (String, Term)| {
        let mut postings = fulltext::postings(library, &text);
        postings.weight *= if kind == Term::Part { 0.5 } else { 1.0 };
        (postings.documents > 0).then_some(QueryTerm { text, postings })
    };
    let mut terms: Vec<QueryTerm> = texts.into_iter().filter_map(look_up).collect();
    terms.sort_by_key(|term| term.postings.documents);
    let totals = terms.iter().scan(0, |total, term| {
        *total += term.postings.documents;
        Some(*total)
    });
    let affordable =
        totals.take_while(|&total| total <= if is_lookup { FILLING_BUDGET } else { POSTINGS_BUDGET }).count();
    terms.truncate(affordable.clamp(1, MAX_TERMS));
    terms
}

#[derive(Clone, Debug)]
pub struct Candidate {
    /// The overload or the section that matched best.
    pub entry: PageId,
    pub family: PageId,
    pub signals: Signals,
    pub score: f32,
    first_score: f32,
}

pub struct Ranking<'a> {
    pub library: &'a Library,
    pub reading: &'a Reading,
    pub filter: &'a Filter,
    pub terms: &'a [QueryTerm],
    /// The query, where the model may be asked about it.
    pub question: Option<&'a str>,
    pub limit: usize,
}

#[derive(Default)]
struct Pool(FxHashMap<PageId, Candidate>);

impl Pool {
    fn add(&mut self, family: PageId) -> &mut Candidate {
        let blank = Candidate { entry: family, family, signals: Signals::default(), score: 0.0, first_score: f32::MIN };
        self.0.entry(family).or_insert(blank)
    }
}

impl Ranking<'_> {
    /// The best first.
    pub fn run(&self) -> Vec<Candidate> {
        let postings: Vec<Postings> = self.terms.iter().map(|term| term.postings.clone()).collect();
        let query_weight = postings.iter().map(|term| term.weight).sum::<f32>().max(f32::EPSILON);
        let probe = self.probe();
        let mut pool = Pool::default();
        let phrase_scores = self.gather_phrases(&postings, &mut pool);
        if let Some(probe) = &probe {
            let goal = pool.0.len() + FROM_VECTORS.max(self.limit);
            for family in probe.nearest(|family| self.allows(family), self.filter.narrows()) {
                if pool.0.len() < goal && self.allows(family) {
                    pool.add(family);
                }
            }
        }
        self.gather_text(&postings, query_weight, &mut pool);

        let mut candidates: Vec<Candidate> = pool.0.into_values().collect();
        candidates.sort_unstable_by_key(|candidate| candidate.family);
        let weights = if probe.is_some() { &weights::WITH_MODEL } else { &weights::TEXT_ONLY };
        for candidate in &mut candidates {
            candidate.signals[Signal::BestPhrase as usize] =
                phrase_scores.get(&candidate.family).unwrap_or(&0.0) / query_weight;
            self.describe(candidate, probe.as_ref());
            candidate.score = weights::score(&candidate.signals, weights);
        }
        self.rate_relatives(&mut candidates);
        candidates.iter_mut().for_each(|candidate| candidate.score = weights::score(&candidate.signals, weights));
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        candidates
    }

    fn allows(&self, id: PageId) -> bool {
        self.filter.allows(self.library, self.library.page(id))
    }

    fn probe(&self) -> Option<Probe<'_>> {
        let (question, vectors) = self.question.zip(self.library.vectors.as_deref())?;
        let model = self.library.model.get().ok()?;
        Some(vectors.probe(&model.embed(&model.tokens(question, QUERY_TOKENS)).ok()?))
    }

    /// Pools the families with the best phrases, and returns every family's best phrase score.
    fn gather_phrases(&self, postings: &[Postings], pool: &mut Pool) -> FxHashMap<PageId, f32> {
        let mut scores = FxHashMap::<PageId, f32>::default();
        fulltext::scan(self.library, postings, &[Field::Phrase], |doc, found| {
            let best = scores.entry(doc.family).or_default();
            *best = best.max(found.fields[Field::Phrase as usize]);
        });
        let mut best: Vec<(f32, PageId)> = scores.iter().map(|(&family, &score)| (score, family)).collect();
        best.retain(|&(_, family)| !self.filter.narrows() || self.allows(family));
        keep_best(&mut best, if self.question.is_some() { FROM_PHRASES } else { self.limit }, |found| *found);
        for (_, family) in best {
            pool.add(family);
        }
        scores
    }

    /// Pools the best text matches, and gives every pooled family its text signals.
    fn gather_text(&self, postings: &[Postings], query_weight: f32, pool: &mut Pool) {
        let library = self.library;
        // One bit for many families: a false match only costs a closer look.
        let mut pooled = [0u64; 512];
        let place = |family: PageId| (family.number() / 64 % 512, 1 << (family.number() % 64));
        pool.0.keys().for_each(|&family| pooled[place(family).0] |= place(family).1);
        let wanted = if self.question.is_some() { FROM_TEXT } else { 0 }.max(3 * self.limit);
        let (mut best, mut of_pooled, mut floor) = (Vec::<(f32, Doc, Scores)>::new(), Vec::new(), f32::MIN);
        fulltext::scan(library, postings, &Field::OF_PAGES, |doc, found| {
            let [title, context, summary, body, phrases, _] = found.fields;
            let text = (2.0 * (title + context + summary) + 4.0 * (body + phrases + found.coverage)) / query_weight;
            let (word, bit) = place(doc.family);
            let is_pooled = pooled[word] & bit != 0 && pool.0.contains_key(&doc.family);
            let mut score = text + PRIOR_SHARE * doc.prior;
            if !is_pooled && score < floor {
                return;
            }
            let page = library.page(doc.entry);
            if library.entry(page).has(Flag::InheritedCopy) || !self.filter.allows(library, page) {
                return;
            }
            score -= if self.filter.rules_out(library, page) { UNUSABLE } else { 0.0 };
            if is_pooled { &mut of_pooled } else { &mut best }.push((score, doc, *found));
            if best.len() >= 2 * wanted {
                floor = keep_best(&mut best, wanted, |found| (found.0, found.1.entry));
            }
        });
        keep_best(&mut best, wanted, |found| (found.0, found.1.entry));
        for (score, doc, found) in best.into_iter().chain(of_pooled) {
            let candidate = pool.add(doc.family);
            if (score, candidate.entry) > (candidate.first_score, doc.entry) {
                candidate.first_score = score;
                candidate.entry = doc.entry;
            }
            let [title, context, summary, body, phrases, _] = found.fields;
            let values = [
                (Signal::Title, title),
                (Signal::Context, context),
                (Signal::Summary, summary),
                (Signal::Body, body),
                (Signal::AllPhrases, phrases),
                (Signal::Coverage, found.coverage),
                (Signal::OwnCoverage, found.own_coverage),
            ];
            for (signal, value) in values {
                candidate.signals[signal as usize] = candidate.signals[signal as usize].max(value / query_weight);
            }
        }
    }

    fn describe(&self, candidate: &mut Candidate, probe: Option<&Probe>) {
        let (library, reading) = (self.library, self.reading);
        let page = library.page(candidate.entry);
        let (entry, availability) = (library.entry(page), library.availability(page));
        let platforms = if reading.platforms.is_empty() { &[Os::Ios][..] } else { &reading.platforms };
        let mut set = |signal: Signal, value: f32| candidate.signals[signal as usize] = value;
        if let Some(likeness) = probe.map(|probe| probe.likeness(library.family(page))) {
            set(Signal::Passage, likeness.passage);
            // A page with no phrases is judged by its own words, so that next year's APIs are found too.
            set(Signal::Phrase, if entry.has(Flag::InVocabulary) { likeness.phrase } else { likeness.passage });
            set(Signal::Overall, likeness.overall);
            set(Signal::HasNoVector, f32::from(likeness.overall == 0.0));
        }
        set(Signal::Prior, entry.prior());
        set(Signal::Length, entry.log_length().min(9.0));
        set(Signal::FrameworkUse, library.framework_of(page).weight);
        for (signal, holds) in [
            (Signal::InVocabulary, entry.has(Flag::InVocabulary)),
            (Signal::Article, entry.kind() == Kind::Article),
            (Signal::Sample, entry.kind() == Kind::Sample),
            (Signal::Collection, matches!(entry.kind(), Kind::Collection | Kind::Framework)),
            (Signal::Type, entry.kind().is_type()),
            (Signal::Deprecated, availability.deprecated_everywhere()),
            (Signal::ReleaseNotes, entry.has(Flag::ReleaseNotes)),
            (
                Signal::OnPlatform,
                availability.lists_no_os() || platforms.iter().any(|&os| availability.on(os).is_some()),
            ),
            (Signal::FrameworkNamed, reading.frameworks.contains(&library.framework_id(page))),
            (
                Signal::TypeNamed,
                reading.hinted_types.iter().any(|&named| named == page || Some(named) == library.owner(page)),
            ),
        ] {
            set(signal, f32::from(holds));
        }
    }

    /// Passes belief between a type, its members and its framework.
    fn rate_relatives(&self, candidates: &mut [Candidate]) {
        let library = self.library;
        let top = candidates.iter().map(|candidate| candidate.score).fold(f32::MIN, f32::max);
        let total: f32 = candidates.iter().map(|candidate| (candidate.score - top).exp()).sum();
        let belief = |candidate: &Candidate| (candidate.score - top).exp() / total;
        let (mut own, mut of_members, mut of_framework) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for candidate in &*candidates {
            own.insert(Some(candidate.family), belief(candidate));
            *of_members.entry(library.owning_type(candidate.family)).or_insert(0.0) += belief(candidate);
            *of_framework.entry(library.framework_id(candidate.family)).or_insert(0.0) += belief(candidate);
        }
        of_members.remove(&None);
        for candidate in candidates {
            let (owner, mine) = (library.owning_type(candidate.family), belief(candidate));
            for (signal, share) in [
                (Signal::OwnerRated, own.get(&owner).copied()),
                (Signal::MembersRated, of_members.get(&Some(candidate.family)).copied()),
                (Signal::SiblingsRated, of_members.get(&owner).map(|all| all - mine)),
                (
                    Signal::FrameworkRated,
                    of_framework.get(&library.framework_id(candidate.family)).map(|all| all - mine),
                ),
            ] {
                candidate.signals[signal as usize] = share.unwrap_or(0.0).max(0.0).sqrt();
            }
        }
    }
}

/// Keeps the `count` best, in no order, and returns the score that a newcomer must reach.
fn keep_best<T>(found: &mut Vec<T>, count: usize, key: impl Fn(&T) -> (f32, PageId)) -> f32 {
    if found.len() <= count {
        return f32::MIN;
    }
    let order = |a: &T, b: &T| key(b).0.total_cmp(&key(a).0).then(key(a).1.cmp(&key(b).1));
    let floor = key(found.select_nth_unstable_by(count, order).1).0;
    found.truncate(count);
    floor
}
