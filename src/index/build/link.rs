//! The second pass of a build: how entries stand to each other, and which of two namesakes is likelier meant.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, Hashed, TypeName};
use crate::{
    error::Result,
    index::{
        catalog::{
            self, Key,
            entry::{Entry, Id, NONE, Shape, flag, sixteenths_of_log},
            equal_range,
        },
        store::manifest::Framework,
    },
    model::{
        availability::{Os, Support},
        uri,
    },
    sources::Corpus,
};

/// This many pages with one name and one summary are copies, even where no relationship says so.
const CROWD: usize = 8;
/// What a copy's prior loses, in hundredths.
const COPY_PENALTY: i16 = 300;

/// Fills in owners, priors, copies and families. Returns the supertype edges, sorted.
pub fn link(draft: &mut Draft, corpus: &Corpus) -> Result<Vec<[Id; 2]>> {
    draft.uris.sort_unstable();
    add_absent_owners(draft, corpus)?;
    draft.uris.sort_unstable();
    find_owners(draft);
    for framework in &mut draft.frameworks {
        framework.weight = framework.weight.ln_1p();
        let root = |top: &str| find(&draft.uris, Key::Uri(&format!("/{top}/{}", framework.module)).hash());
        framework.root = root("documentation").or_else(|| root("design")).unwrap_or(NONE);
    }
    set_priors(draft);
    let supertypes = find_supertypes(draft);
    mark_copies(draft, &supertypes);
    find_families(draft);
    draft.links = Vec::new();
    Ok(supertypes)
}

fn find(sorted: &[Hashed], hash: u64) -> Option<Id> {
    equal_range(sorted, hash, |uri| uri.hash).first().map(|uri| uri.id)
}

fn add_absent_owners(draft: &mut Draft, corpus: &Corpus) -> Result<()> {
    let rows = draft.entries.len();
    let mut missed = FxHashSet::default();
    let mut is_newly_missed =
        |draft: &Draft, hash: u64| find(&draft.uris[..rows], hash).is_none() && missed.insert(hash);
    for member in 0..rows {
        let entry = draft.entries[member];
        // With no page to fold into, sections are pages.
        if entry.shape() == Shape::Section || !is_newly_missed(draft, draft.links[member].parent) {
            continue;
        }
        let member_uri = corpus.row(entry.row)?.uri;
        let mut owner_uri = uri::split_last(uri::split_anchor(&member_uri).0).0;
        // `/documentation` itself owns nothing.
        while owner_uri.rfind('/').is_some_and(|slash| slash > 0) {
            let owner = draft.add_absent(owner_uri, member as Id)?;
            if !is_newly_missed(draft, draft.links[owner as usize].parent) {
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
    for id in 0..draft.entries.len() {
        let is_section = draft.entries[id].shape() == Shape::Section;
        let can_own = |&owner: &Id| !is_section || draft.entries[owner as usize].shape().is_page();
        let Some(owner) = find(&draft.uris, draft.links[id].parent).filter(can_own) else {
            if is_section {
                draft.entries[id].shape = Shape::Article as u8;
                draft.links[id].family = draft.links[id].parent;
            }
            continue;
        };
        draft.entries[id].owner = owner;
        if is_section {
            lengths[owner as usize] = lengths[owner as usize].saturating_add(lengths[id]);
        } else {
            members[owner as usize] += 1;
        }
    }
    for ((entry, length), members) in draft.entries.iter_mut().zip(lengths).zip(members) {
        entry.length = sixteenths_of_log(length);
        entry.members = sixteenths_of_log(members);
    }
}

/// What a page has to show for itself, whatever owns it.
fn standing(entry: &Entry) -> f32 {
    let when = |holds: bool, gain: f32| if holds { gain } else { 0.0 };
    0.4 * entry.log_length().min(9.0) + 0.25 * entry.log_members() + when(entry.has(flag::IN_VOCABULARY), 2.0)
}

fn prior(entry: &Entry, owner: Option<&Entry>, framework: &Framework, support: &Support) -> f32 {
    let place = match (entry.shape(), owner) {
        (Shape::Absent, _) => 0.0,
        (shape, _) if entry.has(flag::TOP_LEVEL) && (shape.is_type() || shape == Shape::Macro) => 4.5,
        (_, Some(owner)) if !entry.has(flag::TOP_LEVEL) => 0.35 * standing(owner),
        _ => 2.0,
    };
    let currency = match support.on(Os::Ios) {
        _ if support.deprecated_everywhere() => -1.5,
        Some(_) => 0.5,
        None => 0.0,
    };
    standing(entry) + place + 0.55 * framework.weight + currency
}

fn set_priors(draft: &mut Draft) {
    for id in 0..draft.entries.len() {
        let entry = &draft.entries[id];
        let framework = &draft.frameworks[usize::from(entry.framework)];
        let support = &draft.supports[usize::from(entry.support)];
        draft.entries[id].prior =
            (100.0 * prior(entry, draft.entries.get(entry.owner as usize), framework, support)) as i16;
    }
}

fn find_supertypes(draft: &mut Draft) -> Vec<[Id; 2]> {
    let mut type_names = std::mem::take(&mut draft.type_names);
    type_names.sort_by_key(|name| name.hash);
    let mut edges = Vec::new();
    for [page, name] in std::mem::take(&mut draft.supertypes) {
        let Some(child) = find(&draft.uris, page) else { continue };
        let framework = draft.entries[child as usize].framework;
        let merit = |name: &&TypeName| {
            let entry = &draft.entries[name.id as usize];
            (entry.shape().is_page(), name.is_whole_title, entry.framework == framework, entry.prior)
        };
        let candidates = equal_range(&type_names, name, |name| name.hash).iter().filter(|name| name.id != child);
        edges.extend(candidates.max_by_key(merit).map(|parent| [child, parent.id]));
    }
    // Stable, so that a superclass stays ahead of the protocols.
    edges.sort_by_key(|edge| edge[0]);
    edges
}

/// The entries whose hash is not zero, with equal hashes side by side.
fn by_hash(hashes: impl ExactSizeIterator<Item = u64>) -> Vec<Hashed> {
    let mut hashed = Vec::with_capacity(hashes.len());
    hashed.extend(hashes.zip(0..).filter(|&(hash, _)| hash != 0).map(|(hash, id)| Hashed { hash, id }));
    hashed.sort_unstable();
    hashed
}

fn mark_copies(draft: &mut Draft, supertypes: &[[Id; 2]]) {
    let alike = by_hash(draft.links.iter().map(|links| links.likeness));
    let mut lineages = FxHashMap::<Id, Vec<(Id, u8)>>::default();
    for group in alike.chunk_by(|a, b| a.hash == b.hash).filter(|group| group.len() > 1) {
        let entries = &draft.entries;
        let members = group.iter().map(|member| &entries[member.id as usize]);
        let mut owners: Vec<Id> = members.clone().map(|member| member.owner).collect();
        owners.sort_unstable();
        owners.dedup();
        let is_protocol = |owner: Id| entries.get(owner as usize).is_some_and(|owner| owner.shape() == Shape::Protocol);
        let best = members.max_by_key(|member| (is_protocol(member.owner), member.prior));
        let best_owner = best.map_or(NONE, |member| member.owner);
        for member in group {
            let entry = &mut draft.entries[member.id as usize];
            let mut inherits = |owner: Id| {
                let lineage = lineages.entry(owner).or_insert_with(|| catalog::lineage(supertypes, owner));
                lineage[1..].iter().any(|(ancestor, _)| owners.binary_search(ancestor).is_ok())
            };
            // The vocabulary names the page that people mean, such as `Array.map` over `Sequence.map`.
            let is_meant = entry.owner == best_owner || entry.has(flag::IN_VOCABULARY);
            if !is_meant && (owners.len() >= CROWD || inherits(entry.owner)) {
                entry.flags |= flag::COPY;
                entry.prior -= COPY_PENALTY;
            }
        }
    }
}

fn find_families(draft: &mut Draft) {
    let related = by_hash(draft.links.iter().map(|links| links.family));
    for group in related.chunk_by(|a, b| a.hash == b.hash) {
        let ids = group.iter().map(|member| member.id);
        let head = ids.clone().max_by_key(|&id| (draft.entries[id as usize].prior, Reverse(id))).unwrap_or(NONE);
        ids.for_each(|id| draft.entries[id as usize].family = head);
    }
    for id in 0..draft.entries.len() {
        if draft.entries[id].shape() == Shape::Section {
            draft.entries[id].family = draft.entries[draft.entries[id].owner as usize].family;
        }
    }
}
