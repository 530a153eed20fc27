//! What texts mean, as vectors.
//!
//! A *token* is a word or a piece of one. The built-in *table* gives each a vector, and a text's vector is the sum of
//! its tokens'. An index keeps each page's *passages* as tokens, and a *probe* compares a question with them.

pub mod nearest;
pub mod outline;
pub mod passages;
pub mod probe;
pub mod table;
pub(super) mod writer;
