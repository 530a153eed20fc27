//! Text to terms, the same for pages and queries: identifiers are split, words stemmed, filler dropped.

use frostem::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use crate::text::{fold, fold_into};

const MAX_WORD_BYTES: usize = 80;

#[rustfmt::skip]
pub fn is_stop_word(lower: &str) -> bool {
    matches!(lower,
        "a" | "an" | "and" | "are" | "as" | "at" | "be" | "been" | "but" | "by" | "can" | "could" | "did" | "do"
        | "does" | "for" | "from" | "has" | "have" | "how" | "i" | "if" | "in" | "into" | "is" | "it" | "its" | "me"
        | "my" | "of" | "on" | "or" | "our" | "s" | "should" | "so" | "t" | "than" | "that" | "the" | "their" | "them"
        | "then" | "there" | "these" | "they" | "this" | "to" | "was" | "we" | "were" | "what" | "when" | "where"
        | "which" | "who" | "why" | "will" | "with" | "would" | "you" | "your")
}

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// `URLSessionTask` gives `URL`, `Session`, `Task`; `kCVPixel_32BGRA` gives `k`, `CV`, `Pixel`, `32`, `BGRA`.
pub fn parts(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
        let bytes = rest.as_bytes();
        let starts_part = |at: usize| {
            let (before, here) = (bytes[at - 1], bytes[at]);
            if here.is_ascii_lowercase() || !here.is_ascii() {
                return before.is_ascii_digit() && here.is_ascii();
            }
            // The `s` of `URLs` is a plural, not the start of a word.
            let opens_word = || match bytes[at + 1..] {
                [b's'] => false,
                [b's', next, ..] => next.is_ascii_lowercase(),
                [next, ..] => next.is_ascii_lowercase(),
                [] => false,
            };
            !here.is_ascii_alphanumeric()
                || here.is_ascii_digit() != before.is_ascii_digit()
                || here.is_ascii_uppercase() && (!before.is_ascii_uppercase() || opens_word())
        };
        let (part, tail) = rest.split_at((1..bytes.len()).find(|&at| starts_part(at)).unwrap_or(bytes.len()));
        rest = tail;
        (!part.is_empty()).then_some(part)
    })
}

pub fn stem(lower: &str) -> String {
    Stemmer::new(Algorithm::English).stem(lower).into_owned()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Word,
    /// One word of an identifier.
    Part,
    /// An identifier of several words, whole.
    Whole,
}

/// Remembers stems, which cost ten times a look-up.
#[derive(Clone, Default)]
pub struct Analyzer {
    stems: FxHashMap<Box<str>, Option<Box<str>>>,
    lower: String,
}

impl Analyzer {
    pub fn terms(&mut self, text: &str, mut emit: impl FnMut(&str, Term)) {
        for word in words(text).filter(|word| word.len() <= MAX_WORD_BYTES) {
            let is_simple = word.bytes().skip(1).all(|b| b.is_ascii_lowercase()) || parts(word).nth(1).is_none();
            if is_simple {
                self.stemmed(word, |term| emit(term, Term::Word));
                continue;
            }
            parts(word).for_each(|part| self.stemmed(part, |term| emit(term, Term::Part)));
            self.lower.clear();
            fold_into(word, &mut self.lower);
            emit(&self.lower, Term::Whole);
        }
    }

    fn stemmed(&mut self, word: &str, mut emit: impl FnMut(&str)) {
        match self.stems.get(word) {
            Some(Some(term)) => return emit(term),
            Some(None) => return,
            None => {}
        }
        let lower = fold(word);
        let term = (!lower.is_empty() && !is_stop_word(&lower)).then(|| stem(&lower).into_boxed_str());
        if let Some(term) = &term {
            emit(term);
        }
        self.stems.insert(word.into(), term);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_at_their_words() {
        let split = |word| parts(word).collect::<Vec<_>>().join(" ");
        assert_eq!(split("URLSessionTask"), "URL Session Task");
        assert_eq!(split("kCVPixel_32BGRA"), "k CV Pixel 32 BGRA");
        assert_eq!(split("contentsOfURLsInFolder"), "contents Of URLs In Folder");
        assert_eq!(split("scene(_:willConnectTo:)"), "scene will Connect To");
    }

    #[test]
    fn a_sentence_becomes_stems() {
        let mut terms = Vec::new();
        Analyzer::default().terms("The scrolling of a ScrollView", |term, _| terms.push(term.to_owned()));
        assert_eq!(terms, ["scroll", "scroll", "view", "scrollview"]);
    }
}
