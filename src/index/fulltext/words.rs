//! Text to terms, the same for pages and queries: identifiers are split, words stemmed, filler dropped.

use arrayvec::ArrayString;
use frostem::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use crate::{digest, text::fold};

const MAX_WORD_BYTES: usize = 80;
const GAP: u8 = 1;
const WORD: u8 = 2;
/// Zero for what is not ASCII.
static BYTE_CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0u8);
    while byte < 128 {
        classes[byte as usize] = if byte.is_ascii_alphanumeric() || byte == b'_' { WORD } else { GAP };
        byte += 1;
    }
    classes
};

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
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[run_length(rest, false)..];
        let (word, tail) = rest.split_at(run_length(rest, true));
        rest = tail;
        (!word.is_empty()).then_some(word)
    })
}

/// The bytes of the word, or of the gap between words, that opens the text. Only what is not ASCII is decoded.
fn run_length(text: &str, of_word: bool) -> usize {
    let class = if of_word { WORD } else { GAP };
    let ascii = text.bytes().take_while(|&byte| BYTE_CLASSES[usize::from(byte)] == class).count();
    match text.as_bytes().get(ascii) {
        Some(byte) if !byte.is_ascii() => {
            text[ascii..].find(|c| is_word_char(c) != of_word).map_or(text.len(), |at| ascii + at)
        }
        _ => ascii,
    }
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

/// Remembers stems, which cost ten times a look-up. They lie in the table itself, as a build waits mostly on memory.
#[derive(Clone, Default)]
pub struct Analyzer {
    /// By a word's hash. A stop word's is empty.
    stems: FxHashMap<u64, ArrayString<20>>,
}

impl Analyzer {
    pub fn terms(&mut self, text: &str, mut emit: impl FnMut(&str, Term)) {
        for word in words(text).filter(|word| word.len() <= MAX_WORD_BYTES) {
            // Only words of one part are remembered, so most are settled by the look-up alone.
            if let Some(term) = self.stems.get(&digest::hash(word)) {
                if !term.is_empty() {
                    emit(term, Term::Word);
                }
            } else if parts(word).nth(1).is_none() {
                self.stemmed(word, |term| emit(term, Term::Word));
            } else {
                parts(word).for_each(|part| self.stemmed(part, |term| emit(term, Term::Part)));
                emit(&fold(word), Term::Whole);
            }
        }
    }

    fn stemmed(&mut self, word: &str, mut emit: impl FnMut(&str)) {
        let mut emit_unless_empty = |term: &str| {
            if !term.is_empty() {
                emit(term)
            }
        };
        let hash = digest::hash(word);
        if let Some(term) = self.stems.get(&hash) {
            return emit_unless_empty(term);
        }
        let lower = fold(word);
        let term = if is_stop_word(&lower) { String::new() } else { stem(&lower) };
        emit_unless_empty(&term);
        self.stems.extend(ArrayString::from(&term).map(|term| (hash, term)));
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
