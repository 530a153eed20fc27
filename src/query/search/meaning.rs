//! The signals that compare a question's meaning with a page's name, passages and phrases.

use rustc_hash::FxHashMap;

use super::{
    question::Question,
    signals::{Signal, Signals},
};
use crate::index::{
    catalog::entry::Flag,
    embeddings::{
        passages::{NAME_TOKENS, Passage, Role},
        probe::{Likeness, Probe, WHOLES},
        table::{self, Token, Tokenizer},
    },
    library::{Library, PageId},
};

/// Places among a question's whole vectors.
const TOPIC: usize = 0;
const PLAIN: usize = 1;
const TYPED: usize = 2;

pub struct Meaning<'a> {
    library: &'a Library,
    probe: Probe,
    tokenizer: Tokenizer,
    tokens: Vec<Token>,
    /// Many candidates share a type.
    owners: FxHashMap<PageId, Likeness>,
}

/// A text, and its cosines with the question's whole vectors.
#[derive(Clone, Copy)]
struct Measured {
    likeness: Likeness,
    cosines: [f32; WHOLES],
}

impl Measured {
    fn new(likeness: Likeness, length: f32) -> Self {
        Self { likeness, cosines: likeness.dots.map(|dot| dot / length.max(f32::EPSILON)) }
    }
}

impl<'a> Meaning<'a> {
    pub fn new(library: &'a Library, question: &Question) -> Option<Self> {
        let probe = Probe::new(question.vectors.as_ref()?, &question.tokens);
        Some(Self { library, probe, tokenizer: Tokenizer::default(), tokens: Vec::new(), owners: FxHashMap::default() })
    }

    pub fn describe(&mut self, family: PageId, signals: &mut Signals) {
        let name = Measured::new(
            self.compare_name(self.library.title(family)),
            table::length(&table::vector_of(&self.tokens)),
        );
        let owner = self.owner(family);
        let full_name = name.likeness.and(&owner);
        // A page without one of these texts has the text before it in its place.
        let mut headline = Measured { likeness: full_name, ..name };
        let (mut summary, mut passage) = (Likeness::default(), None);
        let (mut all, mut section_cosine, mut phrases) = (full_name, None::<f32>, Vec::new());
        for Passage { role, length, tokens } in self.library.passages(family) {
            let likeness = self.probe.compare(tokens);
            all = all.and(&likeness);
            match role {
                Role::Summary => (summary, headline) = (likeness, Measured::new(full_name.and(&likeness), length)),
                Role::Opening => passage = Some(Measured::new(headline.likeness.and(&likeness), length)),
                Role::Section => {
                    let cosine = Measured::new(name.likeness.and(&likeness), length).cosines[TOPIC];
                    section_cosine = Some(section_cosine.map_or(cosine, |best| best.max(cosine)));
                }
                Role::Phrase => phrases.push(Measured::new(likeness, length)),
            }
        }
        let passage = passage.unwrap_or(headline);
        signals[Signal::PhraseCount] = (phrases.len() as f32).ln_1p();
        if phrases.is_empty() {
            phrases.push(if headline.cosines[TOPIC] > passage.cosines[TOPIC] { headline } else { passage });
        }
        let best_phrase =
            phrases.iter().max_by(|a, b| a.cosines[TOPIC].total_cmp(&b.cosines[TOPIC])).unwrap_or(&passage);
        let mean_phrase = phrases.iter().map(|phrase| phrase.cosines[TOPIC]).sum::<f32>() / phrases.len() as f32;
        let plain_phrase = phrases.iter().map(|phrase| phrase.cosines[PLAIN]).fold(f32::MIN, f32::max);
        let answered = |likeness: &Likeness| self.probe.answered(likeness);
        signals.set([
            (Signal::NameCosine, name.cosines[TOPIC]),
            (Signal::HeadlineCosine, headline.cosines[TOPIC]),
            (Signal::PassageCosine, passage.cosines[TOPIC]),
            (Signal::SectionCosine, section_cosine.unwrap_or(passage.cosines[TOPIC])),
            (Signal::PhraseCosine, best_phrase.cosines[TOPIC]),
            (Signal::MeanPhraseCosine, mean_phrase),
            (Signal::PlainNameCosine, name.cosines[PLAIN]),
            (Signal::PlainHeadlineCosine, headline.cosines[PLAIN]),
            (Signal::PlainPhraseCosine, plain_phrase),
            (Signal::TypedPassageCosine, passage.cosines[TYPED]),
            (Signal::NameAnswers, answered(&name.likeness)),
            (Signal::FullNameAnswers, answered(&full_name)),
            (Signal::HeadlineAnswers, answered(&headline.likeness)),
            (Signal::PassageAnswers, answered(&passage.likeness)),
            (Signal::PhraseAnswers, answered(&best_phrase.likeness.and(&full_name))),
            (Signal::AllAnswers, answered(&all)),
            (Signal::LargestGap, self.probe.largest_gap(&all)),
            (Signal::NameAskedFor, name.likeness.asked_for()),
            (Signal::OwnerAskedFor, owner.asked_for()),
            (Signal::SummaryAskedFor, summary.asked_for()),
            (Signal::PhraseAskedFor, best_phrase.likeness.asked_for()),
        ]);
    }

    /// Of the name of a member's type, where the member's title lacks it.
    fn owner(&mut self, member: PageId) -> Likeness {
        let library = self.library;
        let is_in_title = library.entry(member).has(Flag::Qualified) || library.kind(member).is_prose();
        let Some(owner) = library.owning_type(member).filter(|_| !is_in_title) else { return Likeness::default() };
        if let Some(&known) = self.owners.get(&owner) {
            return known;
        }
        let likeness = self.compare_name(library.signature(owner).base);
        *self.owners.entry(owner).or_insert(likeness)
    }

    /// Leaves the name's tokens in `self.tokens`.
    fn compare_name(&mut self, name: &str) -> Likeness {
        self.tokens.clear();
        self.tokenizer.push(name, NAME_TOKENS, &mut self.tokens);
        self.probe.compare(&self.tokens)
    }
}
