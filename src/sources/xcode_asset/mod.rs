//! Xcode's documentation asset.

pub mod database;
pub mod locate;
pub mod row;
