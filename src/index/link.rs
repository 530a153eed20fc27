//! The second pass of a build: how entries stand to each other, and which of two namesakes is likelier meant.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{
    Entry, Id, Key, NONE, Shape, Signature, catalog, draft::Draft, entry::sixteenths_of_log, flag, manifest::Framework,
};
use crate::{
    corpus::{Os, Support},
    error::Result,
};

/// This many pages with one name and one summary are copies, even where no relationship says so.
const CROWD: usize = 8;

/// Fills in owners, priors, copies and families. Returns the supertype edges, sorted.
pub fn link(draft: &mut Draft) -> Result<Vec<[Id; 2]>> {
    find_owners(draft)?;
    draft.finish_lengths();
    for framework in &mut draft.frameworks {
        framework.weight = framework.weight.ln_1p();
        let root = |top: &str| draft.by_uri.get(&Key::Uri(&format!("/{top}/{}", framework.module)).hash()).copied();
        framework.root = root("documentation").or_else(|| root("design")).unwrap_or(NONE);
    }
    draft.supertypes.retain(|(page, _)| draft.by_uri.contains_key(page));
    set_priors(draft);
    let supertypes = find_supertypes(draft);
    draft.by_uri = FxHashMap::default();
    mark_copies(draft, &supertypes);
    find_families(draft);
    Ok(supertypes)
}

fn find_owners(draft: &mut Draft) -> Result<()> {
    while !draft.parents.is_empty() {
        let mut owners: Vec<_> = std::mem::take(&mut draft.parents).into_iter().collect();
        owners.sort_unstable();
        for (hash, (uri, member)) in owners {
            if draft.by_uri.contains_key(&hash) {
                continue;
            }
            if draft.entries[member as usize].shape() == Shape::Section {
                // With no page to fold into, sections are pages.
                continue;
            }
            draft.add_absent(&uri, member)?;
        }
    }
    let mut members = vec![0u32; draft.entries.len()];
    for id in 0..draft.entries.len() {
        let owner = draft.by_uri.get(&draft.links[id].parent).copied();
        let is_section = draft.entries[id].shape() == Shape::Section;
        match owner.filter(|&owner| !is_section || draft.entries[owner as usize].shape().is_page()) {
            Some(owner) if is_section => {
                draft.lengths[owner as usize] = draft.lengths[owner as usize].saturating_add(draft.lengths[id]);
                draft.entries[id].owner = owner;
            }
            Some(owner) => {
                members[owner as usize] += 1;
                draft.entries[id].owner = owner;
            }
            None if is_section => {
                draft.entries[id].shape = Shape::Article as u8;
                draft.links[id].family = draft.links[id].parent;
            }
            None => {}
        }
    }
    draft.entries.iter_mut().zip(members).for_each(|(entry, count)| entry.members = sixteenths_of_log(count));
    Ok(())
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
        let support = &draft.supports.values[usize::from(entry.support)];
        draft.entries[id].prior =
            (100.0 * prior(entry, draft.entries.get(entry.owner as usize), framework, support)) as i16;
    }
}

fn find_supertypes(draft: &mut Draft) -> Vec<[Id; 2]> {
    let listed = std::mem::take(&mut draft.supertypes);
    let mut by_title = FxHashMap::<&str, Vec<Id>>::default();
    for (id, entry) in (0..).zip(&draft.entries) {
        if matches!(entry.shape(), Shape::Class | Shape::Protocol | Shape::Absent) {
            let (title, base) = (draft.title(id), Signature::of(draft.title(id), true).base);
            by_title.entry(title).or_default().push(id);
            if base != title {
                by_title.entry(base).or_default().push(id);
            }
        }
    }
    let mut edges = Vec::new();
    for (page, names) in &listed {
        let child = draft.by_uri[page];
        let framework = draft.entries[child as usize].framework;
        for name in names {
            let candidates = by_title.get(name.as_str()).into_iter().flatten().filter(|&&id| id != child);
            let merit = |&&id: &&Id| {
                let entry = &draft.entries[id as usize];
                (entry.shape().is_page(), draft.title(id) == name, entry.framework == framework, entry.prior)
            };
            edges.extend(candidates.max_by_key(merit).map(|&parent| [child, parent]));
        }
    }
    // Stable, so that a superclass stays ahead of the protocols.
    edges.sort_by_key(|edge| edge[0]);
    edges
}

/// Runs of ids that share a non-zero key.
fn groups(keys: impl Iterator<Item = u64>) -> Vec<(u64, Id)> {
    let mut keyed: Vec<(u64, Id)> = keys.zip(0..).filter(|&(key, _)| key != 0).collect();
    keyed.sort_unstable();
    keyed
}

fn mark_copies(draft: &mut Draft, supertypes: &[[Id; 2]]) {
    let keyed = groups(draft.links.iter().map(|links| links.likeness));
    let mut lineages = FxHashMap::<Id, Vec<(Id, u8)>>::default();
    for group in keyed.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
        let entries = &draft.entries;
        let mut owners: Vec<Id> = group.iter().map(|&(_, id)| entries[id as usize].owner).collect();
        owners.sort_unstable();
        owners.dedup();
        let is_protocol = |owner: Id| entries.get(owner as usize).is_some_and(|owner| owner.shape() == Shape::Protocol);
        let best = group.iter().map(|&(_, id)| &entries[id as usize]).max_by_key(|e| (is_protocol(e.owner), e.prior));
        let best_owner = best.map_or(NONE, |entry| entry.owner);
        for &(_, id) in group {
            let entry = &mut draft.entries[id as usize];
            let lineage = lineages.entry(entry.owner).or_insert_with(|| catalog::lineage(supertypes, entry.owner));
            let inherits = || lineage[1..].iter().any(|(ancestor, _)| owners.binary_search(ancestor).is_ok());
            // The vocabulary names the page that people mean, such as `Array.map` over `Sequence.map`.
            let is_meant = entry.owner == best_owner || entry.has(flag::IN_VOCABULARY);
            if !is_meant && (owners.len() >= CROWD || inherits()) {
                entry.flags |= flag::COPY;
                entry.prior -= 300;
            }
        }
    }
}

fn find_families(draft: &mut Draft) {
    let keyed = groups(draft.links.iter().map(|links| links.family));
    for group in keyed.chunk_by(|a, b| a.0 == b.0) {
        let ids = group.iter().map(|&(_, id)| id);
        let head = ids.clone().max_by_key(|&id| (draft.entries[id as usize].prior, Reverse(id))).unwrap_or(NONE);
        ids.for_each(|id| draft.entries[id as usize].family = head);
    }
    for id in 0..draft.entries.len() {
        if draft.entries[id].shape() == Shape::Section {
            draft.entries[id].family = draft.entries[draft.entries[id].owner as usize].family;
        }
    }
}
