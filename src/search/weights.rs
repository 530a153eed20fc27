//! The ranking's signals and their weights, in one place. `tools/fit.rs` prints this table.

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident: $text:literal, $with_model:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Signal { $($(#[$doc])* $name),* }
        pub const SIGNALS: &[Signal] = &[$(Signal::$name),*];
        pub const TEXT_ONLY: Signals = [$($text),*];
        pub const WITH_MODEL: Signals = [$($with_model),*];
    };
}

pub type Signals = [f32; SIGNALS.len()];

// Each line: the weight without the model, then with it.
signals! {
    /// BM25 in each field, as a share of the query's weight.
    Title: 2.0, 1.0;
    Context: 2.0, 1.0;
    Summary: 2.0, 1.0;
    Body: 5.0, 3.0;
    AllPhrases: 6.0, 3.0;
    BestPhrase: 5.0, 1.0;
    /// The share of the query's weight that the page has anywhere.
    Coverage: 4.0, 2.0;
    /// The same, without its phrases.
    OwnCoverage: 0.0, 0.0;
    /// Cosines with the query.
    Passage: 0.0, 6.0;
    Phrase: 0.0, 6.0;
    Overall: 0.0, 6.0;
    HasNoVector: 0.0, 2.0;
    /// The prior that orders namesakes.
    Prior: 0.15, 0.1;
    Length: 0.0, 0.0;
    FrameworkUse: 0.0, 0.0;
    InVocabulary: 0.0, 0.0;
    Article: 0.5, 0.5;
    Sample: 0.0, 0.0;
    Collection: 0.0, 0.0;
    Type: 0.0, 0.0;
    Deprecated: -1.0, -1.0;
    ReleaseNotes: -2.0, -2.0;
    /// It exists on the platform that the query names, or on iOS where it names none.
    OnPlatform: 0.5, 0.5;
    FrameworkNamed: 1.5, 1.5;
    /// The query names the page or its type.
    TypeNamed: 1.0, 1.0;
    /// How well the other signals rate its type, its members, its type's other members and its framework.
    OwnerRated: 0.0, 0.0;
    MembersRated: 0.0, 0.0;
    SiblingsRated: 0.0, 0.0;
    FrameworkRated: 0.0, 0.0;
}

pub fn score(signals: &Signals, weights: &Signals) -> f32 {
    signals.iter().zip(weights).map(|(signal, weight)| signal * weight).sum()
}
