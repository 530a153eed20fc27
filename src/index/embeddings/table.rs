//! The table of token vectors, which `tools/train/` distils from all-MiniLM-L6-v2 (Apache-2.0) and tunes to this domain.
//!
//! A *couple* is two tokens that often follow each other, such as "status bar". Its vector is added to theirs.
//!
//! `table.bin` holds: each token's and couple's direction; each token's text, padded with zeros and in order; each
//! token's and couple's weight and scale; where each token's couples start, and their second tokens; and two counts.

use std::sync::LazyLock;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{digest, index::fulltext::words, sorted::equal_range, text::fold};

pub const WIDTH: usize = 128;
const TEXT_BYTES: usize = 16;
/// The text of a token that continues a word starts with this.
const CONTINUES: u8 = b'#';
/// A word of more pieces is a hash or a number, and the rest of it means nothing.
const MAX_PIECES: usize = 5;

#[repr(C, align(64))]
struct Aligned<Bytes: ?Sized>(Bytes);

static FILE: &Aligned<[u8]> = &Aligned(*include_bytes!("table.bin"));
const COUNTS: u64 = u64::from_le_bytes(*FILE.0.last_chunk().unwrap());
const TOKENS: usize = COUNTS as u32 as usize;
/// Of tokens and couples together.
pub const ROWS: usize = (COUNTS >> 32) as usize;
const TEXTS_AT: usize = ROWS * WIDTH;
const FACTORS_AT: usize = TEXTS_AT + TOKENS * TEXT_BYTES;
const COUPLES_AT: usize = FACTORS_AT + ROWS * 8;

pub type Vector = [f32; WIDTH];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Token(pub(super) u16);

fn directions() -> &'static [[i8; WIDTH]] {
    bytemuck::cast_slice(&FILE.0[..TEXTS_AT])
}

fn texts() -> &'static [[u8; TEXT_BYTES]] {
    bytemuck::cast_slice(&FILE.0[TEXTS_AT..FACTORS_AT])
}

fn factors() -> &'static [[f32; 2]] {
    bytemuck::cast_slice(&FILE.0[FACTORS_AT..COUPLES_AT])
}

/// By their first and second tokens.
static COUPLES: LazyLock<FxHashMap<u32, Token>> = LazyLock::new(|| {
    let (starts, seconds) = bytemuck::cast_slice::<u8, u16>(&FILE.0[COUPLES_AT..]).split_at(TOKENS + 1);
    let mut couples = FxHashMap::with_capacity_and_hasher(ROWS - TOKENS, FxBuildHasher);
    for (first, &[start, end]) in (0..).zip(starts.array_windows()) {
        for place in start..end {
            couples.insert(couple_key(first, seconds[usize::from(place)]), Token(TOKENS as u16 + place));
        }
    }
    couples
});

fn couple_key(first: u16, second: u16) -> u32 {
    u32::from(first) << 16 | u32::from(second)
}

/// The couples among a text's tokens.
pub fn couples(tokens: &[Token]) -> impl Iterator<Item = Token> {
    let couples = &*COUPLES;
    tokens.array_windows().filter_map(|[first, second]| couples.get(&couple_key(first.0, second.0)).copied())
}

impl Token {
    /// Its vector's length. Words such as "the" have none, and are left out of every text.
    pub fn weight(self) -> f32 {
        factors()[usize::from(self.0)][0]
    }

    /// Its direction, and the factor that makes that a unit vector.
    pub fn direction(self) -> (&'static [i8; WIDTH], f32) {
        (&directions()[usize::from(self.0)], factors()[usize::from(self.0)][1])
    }

    pub fn is_couple(self) -> bool {
        usize::from(self.0) >= TOKENS
    }

    fn find(continues: bool, piece: &[u8]) -> Option<Self> {
        let mut text = [0; TEXT_BYTES];
        text[0] = CONTINUES;
        text[usize::from(continues)..].get_mut(..piece.len())?.copy_from_slice(piece);
        let place = texts().binary_search_by_key(&u128::from_be_bytes(text), |text| u128::from_be_bytes(*text));
        place.ok().map(|place| Self(place as u16))
    }
}

/// Whether a word in lower case is a token by itself.
pub fn is_word(word: &str) -> bool {
    Token::find(false, word.as_bytes()).is_some()
}

/// The table's whole words that start with this letter.
pub fn words_starting<'a>(letter: u8) -> impl Iterator<Item = &'a str> {
    let word = |text: &'static [u8; TEXT_BYTES]| Some(str::from_utf8(text).ok()?.trim_end_matches('\0'));
    equal_range(texts(), letter, |text| text[0]).iter().filter_map(word)
}

#[multiversion(targets("x86_64+avx2"))]
pub fn add_tokens(sum: &mut Vector, tokens: &[Token]) {
    for token in tokens.iter().copied().chain(couples(tokens)) {
        let (direction, scale) = token.direction();
        let factor = scale * token.weight();
        sum.iter_mut().zip(direction).for_each(|(sum, &value)| *sum += factor * f32::from(value));
    }
}

pub fn vector_of(tokens: &[Token]) -> Vector {
    let mut sum = [0.0; WIDTH];
    add_tokens(&mut sum, tokens);
    sum
}

pub fn length(vector: &Vector) -> f32 {
    // In lanes, because the compiler may not reorder one long sum.
    let mut squares = [0.0; 8];
    for values in vector.as_chunks::<8>().0 {
        squares.iter_mut().zip(values).for_each(|(square, value)| *square += value * value);
    }
    squares.iter().sum::<f32>().sqrt()
}

/// Text to tokens. It remembers each word's.
#[derive(Default)]
pub struct Tokenizer(FxHashMap<u64, ArrayVec<Token, MAX_PIECES>>);

impl Tokenizer {
    /// Appends the text's tokens, but no more than `most`.
    pub fn push(&mut self, text: &str, most: usize, tokens: &mut Vec<Token>) {
        let end = tokens.len().saturating_add(most);
        for word in words::words(text).flat_map(words::parts) {
            if tokens.len() >= end {
                break;
            }
            tokens.extend_from_slice(self.0.entry(digest::hash(word)).or_insert_with(|| pieces(&fold(word))));
        }
        tokens.truncate(end);
    }

    pub fn tokens(&mut self, text: &str, most: usize) -> Vec<Token> {
        let mut tokens = Vec::new();
        self.push(text, most, &mut tokens);
        tokens
    }
}

/// The longest piece first. A letter that no token has is passed over.
fn pieces(word: &str) -> ArrayVec<Token, MAX_PIECES> {
    let (mut pieces, mut rest) = (ArrayVec::new(), word.as_bytes());
    while !rest.is_empty() && !pieces.is_full() {
        let continues = rest.len() < word.len();
        let piece = |length: usize| Some((length, Token::find(continues, &rest[..length])?));
        let longest = (1..=rest.len().min(TEXT_BYTES)).rev().find_map(piece);
        pieces.extend(longest.map(|(_, token)| token).filter(|token| token.weight() > 0.0));
        rest = &rest[longest.map_or(1, |(length, _)| length)..];
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(text: &str) -> Vec<&'static str> {
        let text_of = |token: Token| str::from_utf8(&texts()[usize::from(token.0)]).unwrap().trim_end_matches('\0');
        Tokenizer::default().tokens(text, 20).into_iter().map(text_of).collect()
    }

    fn cosine(a: &str, b: &str) -> f32 {
        let [a, b] = [a, b].map(|text| vector_of(&Tokenizer::default().tokens(text, 20)));
        a.iter().zip(&b).map(|(a, b)| a * b).sum::<f32>() / length(&a) / length(&b)
    }

    #[test]
    fn identifiers_split_and_silent_words_go() {
        assert_eq!(spelled("the URLSession of an async view 日本"), ["url", "session", "async", "view"]);
        assert_eq!(spelled("viewq"), ["view", "#q"]);
        assert!(texts().is_sorted() && ROWS <= usize::from(u16::MAX));
    }

    #[test]
    fn texts_of_one_meaning_are_near() {
        assert!(cosine("make it see-through", "opacity") > cosine("make it see-through", "calendar") + 0.2);
        assert!(cosine("photo", "image") > cosine("photo", "socket") + 0.2);
    }
}
