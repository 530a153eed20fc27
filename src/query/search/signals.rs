//! The *signals*: all that the scorer is told of a candidate.

use std::ops::{Index, IndexMut};

use indexmap::IndexMap;

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Signal { $($(#[$doc])* $name),* }
        pub const SIGNALS: &[Signal] = &[$(Signal::$name),*];
    };
}

signals! {
    /// BM25 in each field, as a share of the query's weight.
    TitleWords, ContextWords, SummaryWords, BodyWords, PhraseWords,
    /// The share of the query's weight that the page has anywhere, and anywhere but in its phrases.
    Coverage, OwnCoverage,

    /// The topic's cosine with the name; with that and the summary; and with those and the opening.
    NameCosine, HeadlineCosine, PassageCosine,
    /// With the best section, the best phrase, and the phrases on average. A page with none has its passage's.
    SectionCosine, PhraseCosine, MeanPhraseCosine,
    /// The same for the topic without its names, and for all that was typed.
    PlainNameCosine, PlainHeadlineCosine, PlainPhraseCosine, TypedPassageCosine,

    /// How much of the topic each text has, counting related words in part.
    NameAnswers, FullNameAnswers, HeadlineAnswers, PassageAnswers, PhraseAnswers, AllAnswers,
    /// The largest part of the topic that none of them has.
    LargestGap,
    /// How much of each text the topic has.
    NameAskedFor, OwnerAskedFor, SummaryAskedFor, PhraseAskedFor,

    /// What is known of the page whatever the question.
    Prior, Length, Members, FrameworkUse, HasPhrases, PhraseCount, OwnerHasPhrases, HasSummary,
    Article, Sample, Collection, Type, Function, Value, Initializer, TopLevel,
    Deprecated, ReleaseNotes, Guideline, Toolkit, SwiftUi, OnIos,

    /// It is absent from a platform that the question names, or is on that and not on iOS.
    OffPlatform, OnlyOnPlatform,
    FrameworkNamed, FrameworkHinted, FrameworkImplied,
    /// The question names frameworks, and not this one; or names or implies another toolkit.
    OtherFramework, RivalToolkit,
    /// The question names it, its type, or a type that inherits it. The last is less for a distant one.
    Named, NamedType, MemberOfNamed, InheritedByNamed,
    /// Its type's name starts as a named type's does, as a delegate's does.
    OwnerLikeNamed,

    /// How well a first guess rates its type, its members, its type's other members and its framework.
    OwnerRated, MembersRated, SiblingsRated, FrameworkRated,
    /// How far it is behind the best candidate in that guess.
    Behind,

    /// Of the question alone, which tell the scorer how to weigh the rest.
    Grammar, BeyondNames, TopicLength,
}

#[derive(Clone, Copy, Debug)]
pub struct Signals(pub [f32; SIGNALS.len()]);

impl Default for Signals {
    fn default() -> Self {
        Self([0.0; SIGNALS.len()])
    }
}

impl Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

impl Signals {
    pub fn set(&mut self, values: impl IntoIterator<Item = (Signal, f32)>) {
        values.into_iter().for_each(|(signal, value)| self[signal] = value);
    }

    /// Those that are not zero, to three places.
    pub fn by_name(&self) -> IndexMap<String, f64> {
        let rounded =
            SIGNALS.iter().map(|&signal| (format!("{signal:?}"), (f64::from(self[signal]) * 1e3).round() / 1e3));
        rounded.filter(|&(_, value)| value != 0.0).collect()
    }

    pub fn set_facts(&mut self, facts: impl IntoIterator<Item = (Signal, bool)>) {
        self.set(facts.into_iter().map(|(signal, holds)| (signal, f32::from(holds))));
    }
}
