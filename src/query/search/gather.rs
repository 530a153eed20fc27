//! Gathers a question's *candidates*, one to a family: by its words, by its meaning, and by the names in it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{filter::Filter, question::Question};
use crate::{
    index::{
        catalog::entry::Flag,
        embeddings::{nearest, table::Vector},
        fulltext::{self, Doc, Postings, Scores},
        library::{Library, PageId},
    },
    resolve::scores::when,
};

const FROM_TEXT: usize = 80;
const FROM_VECTORS: usize = 90;
const FROM_MEMBERS: usize = 30;
const MAX_MEMBERS_COMPARED: usize = 1500;

/// The rough score by which text matches are gathered. The query's whole weight, matched in one field, is 1.
mod rough {
    pub const HEAD_FIELDS: f32 = 2.0;
    pub const OTHER_FIELDS: f32 = 4.0;
    pub const COVERAGE: f32 = 4.0;
    pub const PRIOR: f32 = 0.2;
    /// For a page of a framework that is named or implied, and for a member of a named type.
    pub const IN_FRAMEWORK: f32 = 1.0;
    pub const OF_NAMED_TYPE: f32 = 1.2;
    /// What a point of that score is worth in cosine.
    pub const IN_COSINE: f32 = 0.05;
}

#[derive(Clone, Debug)]
pub struct Candidate {
    /// The overload or the section whose words matched best.
    pub entry: PageId,
    pub family: PageId,
    /// Each field's best match in the family, as a share of the query's weight.
    pub text: Scores,
    pub rough_score: f32,
}

pub struct Gathering<'a> {
    pub library: &'a Library,
    pub question: &'a Question,
    pub filter: &'a Filter,
    pub limit: usize,
}

type Pool = FxHashMap<PageId, Candidate>;

fn candidate_of(pool: &mut Pool, family: PageId) -> &mut Candidate {
    pool.entry(family).or_insert(Candidate { entry: family, family, text: Scores::default(), rough_score: f32::MIN })
}

impl Gathering<'_> {
    /// In order of family.
    pub fn run(&self) -> Vec<Candidate> {
        let mut pool = Pool::default();
        for &family in self.question.named.keys().filter(|&&family| self.allows(family)) {
            candidate_of(&mut pool, family);
        }
        if let Some([topic, plain, _]) = &self.question.vectors {
            self.add_nearest(topic, &mut pool);
            self.add_members(plain, &mut pool);
        }
        self.add_text_matches(&mut pool);
        let mut candidates: Vec<Candidate> = pool.into_values().collect();
        candidates.sort_unstable_by_key(|candidate| candidate.family);
        candidates
    }

    fn allows(&self, page: PageId) -> bool {
        self.filter.allows(self.library, page)
    }

    /// What the question's frameworks and types add to a page's rough score.
    fn nearness(&self, page: PageId) -> f32 {
        let Question { frameworks, implied_frameworks, lineage, .. } = self.question;
        let framework = self.library.framework_id(page);
        when(frameworks.contains(&framework) || implied_frameworks.contains(&framework), rough::IN_FRAMEWORK)
            + when(self.library.owner(page).is_some_and(|owner| lineage.contains_key(&owner)), rough::OF_NAMED_TYPE)
    }

    fn add_nearest(&self, topic: &Vector, pool: &mut Pool) {
        let allows = |family: PageId| self.allows(family);
        let mut near = nearest::families(self.library, topic, self.filter.narrows().then_some(&allows));
        let wanted = FROM_VECTORS.max(self.limit);
        keep_best(&mut near, 6 * wanted, |found| *found);
        for (cosine, family) in &mut near {
            *cosine += rough::IN_COSINE * (self.nearness(*family) + rough::PRIOR * self.library.entry(*family).prior());
        }
        near.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let goal = pool.len() + wanted;
        for (_, family) in near {
            if pool.len() < goal {
                candidate_of(pool, family);
            }
        }
    }

    /// Adds the named types' members, own and inherited, that are nearest to the rest of the question.
    fn add_members(&self, plain: &Vector, pool: &mut Pool) {
        let library = self.library;
        let types = self.question.lineage.iter().map(|(&id, &distance)| (distance, id)).sorted();
        let is_new = |&member: &PageId| {
            library.family(member) == member
                && !library.entry(member).has(Flag::InheritedCopy)
                && !pool.contains_key(&member)
                && self.allows(member)
        };
        let members = types.flat_map(|(_, id)| library.members(id)).filter(is_new).take(MAX_MEMBERS_COMPARED);
        let mut near = nearest::among(library, plain, members);
        keep_best(&mut near, FROM_MEMBERS, |&(cosine, family)| {
            (cosine + rough::IN_COSINE * rough::PRIOR * library.entry(family).prior(), family)
        });
        for (_, family) in near {
            candidate_of(pool, family);
        }
    }

    /// Adds the best text matches, and gives every candidate its text's scores.
    fn add_text_matches(&self, pool: &mut Pool) {
        let Self { library, question, .. } = *self;
        let postings: Vec<Postings> = question.terms.iter().map(|term| term.postings.clone()).collect();
        let query_weight = postings.iter().map(|term| term.weight).sum::<f32>().max(f32::EPSILON);
        let most_nearness =
            when(question.frameworks.len() + question.implied_frameworks.len() > 0, rough::IN_FRAMEWORK)
                + when(!question.lineage.is_empty(), rough::OF_NAMED_TYPE);
        // One bit for many families: a false match only costs a closer look.
        let mut pooled = [0u64; 512];
        let place = |family: PageId| (family.number() / 64 % 512, 1 << (family.number() % 64));
        pool.keys().for_each(|&family| pooled[place(family).0] |= place(family).1);
        let wanted = if question.vectors.is_some() { FROM_TEXT } else { 0 }.max(3 * self.limit);
        let (mut best, mut of_pooled, mut floor) = (Vec::<(f32, Doc, Scores)>::new(), Vec::new(), f32::MIN);
        fulltext::scan(library, &postings, |doc, found| {
            let [title, context, summary, body, phrases] = found.fields;
            let text = rough::HEAD_FIELDS * (title + context + summary)
                + rough::OTHER_FIELDS * (body + phrases)
                + rough::COVERAGE * found.coverage;
            let score = text / query_weight + rough::PRIOR * doc.prior;
            let (word, bit) = place(doc.family);
            let is_pooled = pooled[word] & bit != 0 && pool.contains_key(&doc.family);
            if !is_pooled && score + most_nearness < floor {
                return;
            }
            // Reading an entry is the costly step, so most questions leave it to the end.
            let score = if most_nearness > 0.0 { score + self.nearness(doc.family) } else { score };
            if !is_pooled && score < floor || self.filter.narrows() && !self.allows(library.page(doc.entry)) {
                return;
            }
            if is_pooled { &mut of_pooled } else { &mut best }.push((score, doc, *found));
            if best.len() >= 2 * wanted {
                floor = keep_best(&mut best, wanted, |found| (found.0, found.1.entry));
            }
        });
        keep_best(&mut best, wanted, |found| (found.0, found.1.entry));
        let is_original =
            |found: &(f32, Doc, Scores)| !library.entry(library.page(found.1.entry)).has(Flag::InheritedCopy);
        for (score, doc, found) in best.into_iter().chain(of_pooled).filter(is_original) {
            let candidate = candidate_of(pool, doc.family);
            if (score, candidate.entry) > (candidate.rough_score, doc.entry) {
                (candidate.rough_score, candidate.entry) = (score, doc.entry);
            }
            candidate.text.keep_higher(&found, 1.0 / query_weight);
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
