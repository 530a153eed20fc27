//! The signals that compare a question's meaning with a page's name, passages and phrases.

use std::cell::RefCell;

use super::{
    question::Question,
    rank::Ranked,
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

thread_local! {
    /// It sees only titles, so what it remembers is bounded.
    static TOKENIZER: RefCell<Tokenizer> = RefCell::default();
}

/// What is compared of one family.
struct Texts<'a> {
    name: Vec<Token>,
    /// The name of a member's type, where the member's title lacks it.
    owner: Vec<Token>,
    passages: Vec<Passage<'a>>,
}

impl<'a> Texts<'a> {
    fn of(library: &'a Library, family: PageId, tokenizer: &mut Tokenizer) -> Self {
        let is_in_title = library.entry(family).has(Flag::Qualified) || library.kind(family).is_prose();
        let owner =
            library.owning_type(family).filter(|_| !is_in_title).map_or("", |owner| library.signature(owner).base);
        Self {
            name: tokenizer.tokens(library.title(family), NAME_TOKENS),
            owner: tokenizer.tokens(owner, NAME_TOKENS),
            passages: library.passages(family).collect(),
        }
    }

    fn tokens(&self) -> impl Iterator<Item = &[Token]> {
        [&self.name[..], &self.owner].into_iter().chain(self.passages.iter().map(|passage| passage.tokens))
    }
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

pub fn describe(library: &Library, question: &Question, candidates: &mut [Ranked]) {
    let Some(vectors) = &question.vectors else { return };
    let probe = Probe::new(vectors, &question.tokens);
    let texts: Vec<Texts> = TOKENIZER.with_borrow_mut(|tokenizer| {
        candidates.iter().map(|candidate| Texts::of(library, candidate.family, tokenizer)).collect()
    });
    let likenesses = probe.compare(&texts.iter().flat_map(Texts::tokens).collect::<Vec<_>>());
    let mut rest = &likenesses[..];
    for (candidate, texts) in candidates.iter_mut().zip(&texts) {
        let own;
        (own, rest) = rest.split_at(texts.tokens().count());
        set_signals(&probe, texts, own, &mut candidate.signals);
    }
}

/// `likenesses` are in the order of [`Texts::tokens`].
fn set_signals(probe: &Probe, texts: &Texts, likenesses: &[Likeness], signals: &mut Signals) {
    let [name, owner, of_passages @ ..] = likenesses else { return };
    let name = Measured::new(*name, table::length(&table::vector_of(&texts.name)));
    let full_name = name.likeness.and(owner);
    // A page without one of these texts has the text before it in its place.
    let mut headline = Measured { likeness: full_name, ..name };
    let (mut summary, mut passage) = (Likeness::default(), None);
    let (mut all, mut section_cosine, mut phrases) = (full_name, None::<f32>, Vec::new());
    for (&Passage { role, length, .. }, &likeness) in texts.passages.iter().zip(of_passages) {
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
    let best_phrase = phrases.iter().max_by(|a, b| a.cosines[TOPIC].total_cmp(&b.cosines[TOPIC])).unwrap_or(&passage);
    let mean_phrase = phrases.iter().map(|phrase| phrase.cosines[TOPIC]).sum::<f32>() / phrases.len() as f32;
    let plain_phrase = phrases.iter().map(|phrase| phrase.cosines[PLAIN]).fold(f32::MIN, f32::max);
    let answered = |likeness: &Likeness| probe.answered(likeness);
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
        (Signal::LargestGap, probe.largest_gap(&all)),
        (Signal::NameAskedFor, name.likeness.asked_for()),
        (Signal::OwnerAskedFor, owner.asked_for()),
        (Signal::SummaryAskedFor, summary.asked_for()),
        (Signal::PhraseAskedFor, best_phrase.likeness.asked_for()),
    ]);
}
