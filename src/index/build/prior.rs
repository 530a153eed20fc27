//! A page's *prior*: how likely it is the one meant, before anything is known of the query but a name.

use super::draft::Draft;
use crate::{
    index::catalog::entry::{Entry, EntryId, Flag},
    model::{
        availability::{Availability, Os},
        kind::Kind,
    },
};

/// For each unit of the logarithm of its text's length, up to a length past which more says nothing.
const LENGTH: f32 = 0.4;
const MAX_LOG_LENGTH: f32 = 9.0;
/// For each unit of the logarithm of its number of members.
const MEMBERS: f32 = 0.25;
/// The vocabulary lists much-used pages.
pub const IN_VOCABULARY: f32 = 2.0;
const TOP_LEVEL_TYPE: f32 = 4.5;
const TOP_LEVEL_OTHER: f32 = 2.0;
/// A member gets this share of its type's standing.
const SHARE_OF_OWNER: f32 = 0.35;
const FRAMEWORK_USE: f32 = 0.55;
const ON_IOS: f32 = 0.5;
const DEPRECATED: f32 = -1.5;

pub fn set_all(draft: &mut Draft) {
    for id in EntryId::all().take(draft.entries.len()) {
        let entry = &draft.entries[id];
        let owner = entry.owner.get().map(|owner| &draft.entries[owner]);
        let prior = standing(entry)
            + place(entry, owner)
            + FRAMEWORK_USE * draft.frameworks[usize::from(entry.framework)].weight
            + currency(&draft.availabilities[usize::from(entry.availability)]);
        draft.entries[id].prior = (100.0 * prior) as i16;
    }
}

/// What a page has to show for itself, whatever owns it.
fn standing(entry: &Entry) -> f32 {
    let use_made = if entry.has(Flag::InVocabulary) { IN_VOCABULARY } else { 0.0 };
    LENGTH * entry.log_length().min(MAX_LOG_LENGTH) + MEMBERS * entry.log_members() + use_made
}

fn place(entry: &Entry, owner: Option<&Entry>) -> f32 {
    match (entry.kind(), owner) {
        (Kind::MissingOwner, _) => 0.0,
        (kind, _) if entry.has(Flag::TopLevel) && (kind.is_type() || kind == Kind::Macro) => TOP_LEVEL_TYPE,
        (_, Some(owner)) if !entry.has(Flag::TopLevel) => SHARE_OF_OWNER * standing(owner),
        _ => TOP_LEVEL_OTHER,
    }
}

fn currency(availability: &Availability) -> f32 {
    match availability.on(Os::Ios) {
        _ if availability.deprecated_everywhere() => DEPRECATED,
        Some(_) => ON_IOS,
        None => 0.0,
    }
}
