//! Members that a type may inherit, where the documentation does not list its supertypes.

use super::{
    Match, Resolution, Resolver,
    mention::{Call, Mention, Segment, Sigil},
    scores::{self, when},
    spelling::{LabelFit, label_fit},
};
use crate::{
    index::{catalog::entry::Flag, library::PageId},
    model::kind::Kind,
};

/// A member that was not found on `heir`, though a class or a protocol has one of that name.
pub struct PerhapsInherited {
    pub heir: PageId,
    /// The likeliest first.
    pub members: Vec<Match>,
}

/// Whether the type, or one of its ancestors, may inherit from more than is known.
pub fn has_unknown_supertypes(resolver: &Resolver, id: PageId) -> bool {
    resolver.lineage(id).iter().any(|&(ancestor, _)| resolver.library.entry(ancestor).has(Flag::SupertypesUnknown))
}

pub fn find(resolver: &Resolver, mention: &Mention, resolution: &Resolution) -> Option<PerhapsInherited> {
    let (library, last) = (resolver.library, mention.last());
    let constructed =
        resolution.matches.first().filter(|first| last.call.is_some() && library.kind(first.id).is_type());
    let (heir, segment) = match (resolution.broke_at, constructed) {
        // What follows the lost link must exist somewhere too.
        (Some((heir, at)), _) => (resolution.matches.first().map(|_| heir)?, mention.path[at].clone()),
        (None, Some(made)) => (made.id, Segment { name: "init", call: last.call.clone() }),
        (None, None) => (*resolution.owners.first()?, last.clone()),
    };
    if !has_unknown_supertypes(resolver, heir) {
        return None;
    }
    let may_have_superclass = matches!(library.kind(heir), Kind::Class | Kind::MissingOwner);
    let rescore = |found: Match| {
        let owner = library.owning_type(found.id).filter(|&owner| owner != heir)?;
        let can_be_ancestor =
            library.kind(owner) == Kind::Protocol || library.kind(owner) == Kind::Class && may_have_superclass;
        let signature = library.signature(found.id);
        let takes_labels = |call: &Call| !call.has_labels() || label_fit(call, &signature) != LabelFit::Differs;
        let is_spelled_so = signature.base == segment.name
            || signature.base.eq_ignore_ascii_case(segment.name) && !mention.text.contains(char::is_uppercase);
        let nearness =
            when(library.framework_id(owner) == library.framework_id(heir), scores::inherited::SAME_FRAMEWORK)
                + scores::inherited::OWNER_SIZE * library.entry(owner).log_members();
        (can_be_ancestor && is_spelled_so && segment.call.as_ref().is_none_or(takes_labels))
            .then_some(Match { score: found.score + nearness, ..found })
    };
    let members = resolver.anywhere(&segment, Sigil::None, "").into_iter().filter_map(rescore).collect();
    Some(PerhapsInherited { heir, members: resolver.pages_sorted(members) }).filter(|found| !found.members.is_empty())
}
