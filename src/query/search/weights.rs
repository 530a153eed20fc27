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
    Title: 5.93, 0.21;
    Context: 3.55, 5.34;
    Summary: 7.31, 2.80;
    Body: 2.57, 0.67;
    AllPhrases: 12.10, 7.95;
    BestPhrase: 7.80, -3.23;
    /// The share of the query's weight that the page has anywhere.
    Coverage: 6.42, 5.68;
    /// The same, without its phrases.
    OwnCoverage: -1.13, 0.92;
    /// Cosines with the query.
    Passage: 0.00, 1.03;
    Phrase: 0.00, 8.01;
    Overall: 0.00, 6.81;
    HasNoVector: 0.00, -0.17;
    /// The prior that orders namesakes.
    Prior: 0.29, 0.27;
    Length: -0.40, -0.28;
    FrameworkUse: 0.11, 0.13;
    InVocabulary: -3.92, -2.17;
    Article: 0.49, 0.37;
    Sample: 0.66, 0.76;
    Collection: 0.71, -0.12;
    Type: -0.40, -0.04;
    Deprecated: -1.47, -2.28;
    ReleaseNotes: -2.56, -0.24;
    /// It exists on the platform that the query names, or on iOS where it names none.
    OnPlatform: 2.20, 1.02;
    FrameworkNamed: 1.23, 1.20;
    /// The query names the page or its type.
    TypeNamed: 4.58, 4.40;
    /// How well the other signals rate its type, its members, its type's other members and its framework.
    OwnerRated: 1.30, 1.73;
    MembersRated: 4.06, 2.74;
    SiblingsRated: 0.66, 0.81;
    FrameworkRated: 0.99, 0.18;
}

pub fn score(signals: &Signals, weights: &Signals) -> f32 {
    signals.iter().zip(weights).map(|(signal, weight)| signal * weight).sum()
}
