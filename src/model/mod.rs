//! What every layer means by a page, an address, a platform and a target.

pub mod availability;
pub mod markdown;
pub mod target;
pub mod uri;
