//! What each sign adds to a page's score as the bearer of a name. Scores are on the scale of a page's prior, where a
//! framework's main type has about 12 and an obscure member about 3.

/// A namesake scored within this of the likeliest may as well be the one meant.
pub const AS_LIKELY: f32 = 1.0;
/// The query names the page's framework.
pub const IN_NAMED_FRAMEWORK: f32 = 9.0;
/// A framework, where a name may be either a type's or a module's.
pub const MODULE: f32 = 7.0;
/// A dotted path is the page's whole title, which settles it.
pub const DOTTED_TITLE: f32 = 30.0;
/// Several words are the page's title in its own capitals.
pub const EXACT_TITLE: f32 = 6.0;
/// The variable is named after the member's type: `session.data`.
pub const RECEIVER_HINT: f32 = 3.0;
/// An initializer against its type: ahead where the call has labels, and else behind.
pub const INITIALIZER: f32 = 2.0;

/// The letter case.
pub mod case {
    pub const SAME: f32 = 6.0;
    /// People type any name in lower case, so a name that is so by nature gains less.
    pub const SAME_IN_LOWER: f32 = 2.0;
    /// The title has no owners or labels beside the name.
    pub const WHOLE_TITLE: f32 = 1.0;
}

/// A call's labels against a signature's.
pub mod labels {
    pub const SAME: f32 = 9.0;
    pub const SOME: f32 = 7.0;
    pub const EACH_OMITTED: f32 = -0.4;
    /// `name()` is how people write any function, so it says less.
    pub const BOTH_EMPTY: f32 = 5.0;
    pub const EMPTY_CALL: f32 = 3.5;
    pub const EACH_OMITTED_FROM_EMPTY: f32 = -0.1;
    pub const EACH_SHARED: f32 = 1.0;
    /// A type is called to make one.
    pub const TYPE: f32 = 4.0;
    pub const NOT_CALLABLE: f32 = -2.0;
}

/// The mark before a name.
pub mod sigil {
    /// `@` before an attribute, or `#` before a macro.
    pub const REQUIRED: f32 = 14.0;
    pub const ENVIRONMENT_KEY_PATH: f32 = 10.0;
    pub const KEY_PATH: f32 = 3.0;
    pub const MODIFIER: f32 = 3.0;
    pub const STATIC_MEMBER: f32 = 1.5;
    /// A dot before what is no member.
    pub const MISPLACED_DOT: f32 = -6.0;
}

/// A member of a named type.
pub mod member {
    pub const SHARE_OF_OWNER: f32 = 0.6;
    pub const SHARE_OF_PRIOR: f32 = 0.3;
    pub const EACH_GENERATION: f32 = -2.0;
}

/// A member that a type may inherit, where its supertypes are not known.
pub mod inherited {
    pub const SAME_FRAMEWORK: f32 = 6.0;
    /// For each unit of the logarithm of the owner's members: base classes are large.
    pub const OWNER_SIZE: f32 = 1.0;
}

pub mod typo {
    pub const EACH_EDIT: f32 = -4.0;
    pub const SAME_INITIAL_CASE: f32 = 2.0;
}

pub mod prefix {
    pub const SAME_CASE: f32 = 4.0;
    pub const WHOLE_NAME: f32 = 4.0;
}

/// A member that is described in words: `URLRequest timeout`.
pub mod described {
    /// For a name that the words explain in full.
    pub const EXPLAINED: f32 = 7.0;
    pub const WHOLE_NAME: f32 = 3.0;
    pub const NESTED_TYPE: f32 = -2.0;
    pub const EACH_GENERATION: f32 = -0.6;
    pub const SHARE_OF_PRIOR: f32 = 0.6;
}

/// A suggestion for a member that a type lacks, on a scale where having all the name's words is 1.
pub mod suggestion {
    pub const SHARE_OF_PRIOR: f32 = 0.04;
    pub const EACH_GENERATION: f32 = -0.15;
    pub const COPY: f32 = -0.2;
    pub const EACH_LEADING_LETTER: f32 = 0.08;
    pub const LEADING_LETTERS: usize = 6;
}

/// A Swift name for an Objective-C selector.
pub mod selector {
    /// For a name that keeps all the selector's words.
    pub const LIKENESS: f32 = 30.0;
    /// In words: the name starts as the selector does.
    pub const SAME_START: f32 = 0.5;
    /// Of a method and its overrides, the large class declared it. This share of the prior gives way to that size.
    pub const OWNER_SIZE: f32 = 0.6;
    /// Swift's own types have no selectors.
    pub const SWIFT_ONLY: f32 = -4.0;
    pub const EACH_GENERATION: f32 = -1.0;
}

/// The score where it `holds`, and else none.
pub fn when(holds: bool, score: f32) -> f32 {
    if holds { score } else { 0.0 }
}
