//! Finds the copies that DocC makes of a protocol's members on each type that conforms to it.

use rustc_hash::FxHashMap;

use super::{
    draft::{Draft, Hashed},
    link,
};
use crate::{
    index::catalog::{
        entry::{EntryId, Flag},
        lineage_in,
    },
    model::kind::Kind,
};

/// This many types with one member and one summary hold copies, even where nothing else says so.
pub const CROWD: usize = 8;
/// What a copy's prior loses, in hundredths.
const PENALTY: i16 = 300;

/// Returns how many there are.
pub fn mark(draft: &mut Draft, supertypes: &[[EntryId; 2]]) -> u64 {
    let alike = link::by_hash(draft.ties.iter().map(|ties| ties.likeness));
    let mut lineages = FxHashMap::<EntryId, Vec<(EntryId, u8)>>::default();
    let mut copies = Vec::new();
    for group in alike.chunk_by(|a, b| a.hash == b.hash).filter(|group| group.len() > 1) {
        let entries = &draft.entries;
        let members = group.iter().filter_map(|&Hashed { id, .. }| Some((id, entries[id].owner.get()?)));
        let mut owners: Vec<EntryId> = members.clone().map(|(_, owner)| owner).collect();
        owners.sort_unstable();
        owners.dedup();
        let is_protocol = |owner: EntryId| entries[owner].kind() == Kind::Protocol;
        let original = members.clone().max_by_key(|&(id, owner)| (is_protocol(owner), entries[id].prior));
        let Some((_, original_owner)) = original else { continue };
        for (id, owner) in members {
            if owner == original_owner {
                continue;
            }
            let may_conform = is_protocol(original_owner)
                && entries[owner].has(Flag::SupertypesUnknown)
                && entries[id].has(Flag::HasSummary);
            let mut inherits = || {
                let lineage = lineages.entry(owner).or_insert_with(|| lineage_in(supertypes, owner));
                lineage[1..].iter().any(|(ancestor, _)| owners.binary_search(ancestor).is_ok())
            };
            if owners.len() >= CROWD || may_conform || inherits() {
                copies.push(id);
            }
        }
    }
    for &id in &copies {
        let entry = &mut draft.entries[id];
        if entry.has(Flag::InVocabulary) {
            entry.set(Flag::WellKnownCopy, true);
        } else {
            entry.set(Flag::InheritedCopy, true);
            entry.prior -= PENALTY;
        }
    }
    copies.len() as u64
}
