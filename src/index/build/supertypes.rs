//! Ties each type to the entries of the supertypes that its page lists, and flags those whose lists are lacking.

use rustc_hash::FxHashSet;

use super::{draft::Draft, link};
use crate::{
    digest,
    index::{
        catalog::{
            Key,
            entry::{EntryId, Flag},
        },
        counts::Counts,
    },
    model::{kind::Kind, page::Supertype, signature::Signature},
    sorted::equal_range,
};

/// What the first pass notes of types, as hashes.
#[derive(Default)]
pub struct Relationships {
    type_names: Vec<TypeName>,
    listed: Vec<Listed>,
    /// The URIs of the pages that have a list, if only an empty one.
    pages_with_lists: Vec<u64>,
}

/// A name by which a list may give a class or a protocol.
struct TypeName {
    hash: u64,
    id: EntryId,
    is_whole_title: bool,
}

struct Listed {
    page: u64,
    uri: Option<u64>,
    /// The name as it is written, and without what may be its module.
    names: [u64; 2],
    is_inherited: bool,
}

fn can_be_supertype(kind: Kind) -> bool {
    matches!(kind, Kind::Class | Kind::Protocol | Kind::MissingOwner)
}

impl Relationships {
    pub fn note_type(&mut self, id: EntryId, kind: Kind, title: &str) {
        if !can_be_supertype(kind) {
            return;
        }
        self.type_names.push(TypeName { hash: digest::hash(title), id, is_whole_title: true });
        let last_name = Signature::of(title, true).base;
        if last_name != title {
            self.type_names.push(TypeName { hash: digest::hash(last_name), id, is_whole_title: false });
        }
    }

    pub fn note_supertypes(&mut self, page_uri: &str, supertypes: &[Supertype]) {
        let page = Key::Uri(page_uri).hash();
        self.pages_with_lists.push(page);
        self.listed.extend(supertypes.iter().map(|Supertype { name, uri, is_inherited }| Listed {
            page,
            uri: uri.as_deref().map(|uri| Key::Uri(uri).hash()),
            names: [name.as_str(), name.split_once('.').map_or(name.as_str(), |(_, rest)| rest)].map(digest::hash),
            is_inherited: *is_inherited,
        }));
    }
}

/// Returns the pairs of a type and a supertype, sorted, with a superclass ahead of the protocols.
pub fn resolve(draft: &mut Draft, counts: &mut Counts) -> Vec<[EntryId; 2]> {
    let Relationships { mut type_names, listed, pages_with_lists } = std::mem::take(&mut draft.relationships);
    type_names.sort_by_key(|name| name.hash);
    let mut known: FxHashSet<EntryId> =
        pages_with_lists.iter().filter_map(|&page| link::find(&draft.uris, page)).collect();
    counts.supertypes = known.len() as u64;

    let (mut edges, mut with_lost_ancestors) = (Vec::new(), FxHashSet::default());
    for supertype in &listed {
        let Some(child) = link::find(&draft.uris, supertype.page) else { continue };
        match entry_of(supertype, child, draft, &type_names) {
            Some(parent) => edges.push((child, !supertype.is_inherited, parent)),
            // A list has every protocol, but only the nearest superclass.
            None if supertype.is_inherited && draft.entries[child].kind() == Kind::Class => {
                with_lost_ancestors.insert(child);
            }
            None => {}
        }
    }
    known.retain(|id| !with_lost_ancestors.contains(id));

    // Where lists are the rule, a type without one has no supertypes, unless it is a class.
    let has_lists = 2 * counts.supertypes >= counts.types.max(1);
    for (id, entry) in EntryId::all().zip(&mut draft.entries) {
        let may_inherit = match entry.kind() {
            Kind::Class => true,
            Kind::Protocol | Kind::Type => !has_lists,
            Kind::MissingOwner => entry.owner.get().is_some(),
            _ => false,
        };
        entry.set(Flag::SupertypesUnknown, may_inherit && !known.contains(&id));
    }
    edges.sort_by_key(|&(child, is_conformance, _)| (child, is_conformance));
    edges.into_iter().map(|(child, _, parent)| [child, parent]).collect()
}

fn entry_of(supertype: &Listed, child: EntryId, draft: &Draft, type_names: &[TypeName]) -> Option<EntryId> {
    let linked = supertype.uri.and_then(|uri| link::find(&draft.uris, uri));
    let merit = |name: &&TypeName| {
        let entry = &draft.entries[name.id];
        (entry.kind().is_page(), name.is_whole_title, entry.framework == draft.entries[child].framework, entry.prior)
    };
    let named = |&hash: &u64| {
        let namesakes = equal_range(type_names, hash, |name| name.hash).iter().filter(|name| name.id != child);
        namesakes.max_by_key(merit).map(|name| name.id)
    };
    let is_fit = |&id: &EntryId| id != child && can_be_supertype(draft.entries[id].kind());
    linked.filter(is_fit).or_else(|| supertype.names.iter().find_map(named))
}
