//! How well a page fits the way that its name was written: the letter case, the labels and the sigil.

use super::{
    Resolver,
    mention::{Call, Segment, Sigil},
    scores::{self, when},
};
use crate::{
    index::{catalog::entry::Flag, library::PageId},
    model::{kind::Kind, signature::Signature},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelFit {
    Same,
    /// The call's labels are among the signature's, in order.
    Omits(usize),
    Differs,
}

pub fn label_fit(call: &Call, signature: &Signature) -> LabelFit {
    let mut declared = signature.labels();
    if signature.labels.is_none()
        || !call.labels.iter().all(|&label| declared.any(|own| own.eq_ignore_ascii_case(label)))
    {
        return LabelFit::Differs;
    }
    match signature.labels().count() - call.labels.len() {
        0 if call.trailing_closure => LabelFit::Omits(2),
        omitted if omitted == usize::from(call.trailing_closure) => LabelFit::Same,
        omitted => LabelFit::Omits(omitted),
    }
}

pub fn case_bonus(own: &str, typed: &str) -> f32 {
    match (own == typed, typed.contains(char::is_uppercase)) {
        (false, _) => 0.0,
        (true, true) => scores::case::SAME,

        (true, false) => scores::case::SAME_IN_LOWER,
    }
}

pub fn spelling_bonus(resolver: &Resolver, id: PageId, name: &str) -> f32 {
    let is_whole_title = resolver.library.title(id) == name;
    case_bonus(resolver.library.signature(id).base, name) + when(is_whole_title, scores::case::WHOLE_TITLE)
}

pub fn segment_bonus(resolver: &Resolver, id: PageId, segment: &Segment) -> f32 {
    let Some(call) = &segment.call else { return spelling_bonus(resolver, id, segment.name) };
    let signature = resolver.library.signature(id);
    let labels = match label_fit(call, &signature) {
        _ if resolver.library.kind(id).is_type() => scores::labels::TYPE,
        LabelFit::Same if call.labels.is_empty() => scores::labels::BOTH_EMPTY,
        LabelFit::Same => scores::labels::SAME,
        LabelFit::Omits(count) if call.labels.is_empty() => {
            scores::labels::EMPTY_CALL + scores::labels::EACH_OMITTED_FROM_EMPTY * count as f32
        }
        LabelFit::Omits(count) => scores::labels::SOME + scores::labels::EACH_OMITTED * count as f32,
        LabelFit::Differs if signature.labels.is_none() => scores::labels::NOT_CALLABLE,
        LabelFit::Differs => {
            scores::labels::EACH_SHARED
                * signature.labels().filter(|own| *own != "_" && call.labels.contains(own)).count() as f32
        }
    };
    case_bonus(signature.base, segment.name) + labels
}

pub fn sigil_bonus(resolver: &Resolver, id: PageId, sigil: Sigil) -> f32 {
    let entry = resolver.library.entry(id);
    let owner = || resolver.library.owning_type(id).map_or("", |owner| resolver.library.title(owner));
    match sigil {
        Sigil::Attribute if entry.has(Flag::Attribute) => scores::sigil::REQUIRED,
        Sigil::Macro if entry.kind() == Kind::Macro && !entry.has(Flag::Attribute) => scores::sigil::REQUIRED,
        Sigil::KeyPath if owner() == "EnvironmentValues" => scores::sigil::ENVIRONMENT_KEY_PATH,
        Sigil::KeyPath if entry.kind() == Kind::Value => scores::sigil::KEY_PATH,
        Sigil::Dot | Sigil::Receiver | Sigil::KeyPath if entry.has(Flag::TopLevel) || entry.kind().is_type() => {
            scores::sigil::MISPLACED_DOT
        }
        // A name that starts with its dot is a modifier, a case or a static member.
        Sigil::Dot if entry.kind() == Kind::Function && owner() == "View" => scores::sigil::MODIFIER,
        Sigil::Dot if entry.has(Flag::Static) => scores::sigil::STATIC_MEMBER,
        _ => 0.0,
    }
}
