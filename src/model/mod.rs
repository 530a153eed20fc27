//! What every layer means by a page, an address, a platform and a target.

pub mod availability;
pub mod inline;
pub mod kind;
pub mod markdown;
pub mod page;
pub mod signature;
pub mod target;
pub mod uri;
