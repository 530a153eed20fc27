//! Keeping indexes on disk, where many processes and configurations share them.

pub mod cache;
pub mod lock;
pub mod manifest;
pub mod pack;
pub mod shelf;
