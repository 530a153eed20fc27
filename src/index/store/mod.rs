//! The cache folder.

pub mod cache;
pub mod lock;
pub mod manifest;
pub mod mapped;
