//! The second pass of a build: each entry's owner, prior, supertypes and family, and which entries are copies.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{
    copies,
    draft::{Draft, Hashed},
    prior, supertypes,
};
use crate::{
    error::Result,
    index::{
        catalog::{Key, entry::EntryId},
        counts::Counts,
    },
    model::{kind::Kind, page::Page, uri},
    sorted::equal_range,
    sources::PageKey,
};

/// Returns the pairs of a type and a supertype, sorted.
pub fn link(
    draft: &mut Draft,
    counts: &mut Counts,
    load: impl Fn(PageKey) -> Result<Page>,
) -> Result<Vec<[EntryId; 2]>> {
    draft.uris.sort_unstable();
    add_missing_owners(draft, load)?;
    draft.uris.sort_unstable();
    find_owners(draft);
    for framework in &mut draft.frameworks {
        framework.weight = framework.weight.ln_1p();
        let root = |top: &str| find(&draft.uris, Key::Uri(&format!("/{top}/{}", framework.module)).hash());
        framework.root = root("documentation").or_else(|| root("design"));
    }
    prior::set_all(draft);
    let edges = supertypes::resolve(draft, counts);
    counts.copies = copies::mark(draft, &edges);
    find_families(draft);
    draft.ties = Vec::new();
    Ok(edges)
}

pub fn find(sorted: &[Hashed], hash: u64) -> Option<EntryId> {
    equal_range(sorted, hash, |uri| uri.hash).first().map(|uri| uri.id)
}

/// The entries whose hash is not zero, with equal hashes side by side.
pub fn by_hash(hashes: impl ExactSizeIterator<Item = u64>) -> Vec<Hashed> {
    let mut hashed = Vec::with_capacity(hashes.len());
    hashed.extend(hashes.zip(EntryId::all()).filter(|&(hash, _)| hash != 0).map(|(hash, id)| Hashed { hash, id }));
    hashed.sort_unstable();
    hashed
}

fn add_missing_owners(draft: &mut Draft, load: impl Fn(PageKey) -> Result<Page>) -> Result<()> {
    let pages = draft.entries.len();
    let mut seen = FxHashSet::default();
    let mut is_newly_missed =
        |draft: &Draft, hash: u64| seen.insert(hash) && find(&draft.uris[..pages], hash).is_none();
    for member in EntryId::all().take(pages) {
        let entry = draft.entries[member];
        // With no page to fold into, sections are pages.
        if entry.kind() == Kind::Section || !is_newly_missed(draft, draft.ties[member].owner) {
            continue;
        }
        let member_uri = load(entry.key)?.uri;
        let mut owner_uri = uri::split_last(&member_uri).0;
        // `/documentation` itself owns nothing.
        while owner_uri.rfind('/').is_some_and(|slash| slash > 0) {
            let owner = draft.add_missing_owner(owner_uri, member)?;
            if !is_newly_missed(draft, draft.ties[owner].owner) {
                break;
            }
            owner_uri = uri::split_last(owner_uri).0;
        }
    }
    Ok(())
}

/// Also settles what follows from owners: a page's length with its sections', and its number of members.
fn find_owners(draft: &mut Draft) {
    let mut lengths = std::mem::take(&mut draft.lengths);
    let mut members = vec![0u32; draft.entries.len()];
    for id in EntryId::all().take(draft.entries.len()) {
        let is_section = draft.entries[id].kind() == Kind::Section;
        let can_own = |&owner: &EntryId| !is_section || draft.entries[owner].kind().is_page();
        let Some(owner) = find(&draft.uris, draft.ties[id].owner).filter(can_own) else {
            if is_section {
                draft.entries[id].set_kind(Kind::Article);
                draft.ties[id].family = draft.ties[id].owner;
            }
            continue;
        };
        draft.entries[id].owner = owner.into();
        if is_section {
            lengths[owner] = lengths[owner].saturating_add(lengths[id]);
        } else {
            members[owner] += 1;
        }
    }
    for ((entry, length), members) in draft.entries.iter_mut().zip(lengths).zip(members) {
        entry.set_sizes(length, members);
    }
}

fn find_families(draft: &mut Draft) {
    let related = by_hash(draft.ties.iter().map(|ties| ties.family));
    for group in related.chunk_by(|a, b| a.hash == b.hash) {
        let ids = group.iter().map(|member| member.id);
        if let Some(head) = ids.clone().max_by_key(|&id| (draft.entries[id].prior, Reverse(id))) {
            ids.for_each(|id| draft.entries[id].family = head);
        }
    }
    for id in EntryId::all().take(draft.entries.len()) {
        if let Some(page) = draft.entries[id].owner.get().filter(|_| draft.entries[id].kind() == Kind::Section) {
            draft.entries[id].family = draft.entries[page].family;
        }
    }
}
