//! How well a page fits the way that its name was written: the letter case, the labels and the sigil.

use super::{
    Resolver,
    mention::{Call, Segment, Sigil},
};
use crate::index::catalog::entry::{Id, Shape, Signature, flag};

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
        (true, true) => 6.0,
        // People type any name in lower case.
        (true, false) => 2.0,
    }
}

impl Resolver<'_> {
    pub fn spelling_bonus(&self, id: Id, name: &str) -> f32 {
        let is_whole_title = self.catalog.title(id) == name;
        case_bonus(self.catalog.signature(id).base, name) + if is_whole_title { 1.0 } else { 0.0 }
    }

    pub fn segment_bonus(&self, id: Id, segment: &Segment) -> f32 {
        let Some(call) = &segment.call else { return self.spelling_bonus(id, segment.name) };
        let signature = self.catalog.signature(id);
        let labels = match label_fit(call, &signature) {
            _ if self.catalog.entry(id).shape().is_type() => 4.0,
            LabelFit::Same if call.labels.is_empty() => 5.0,
            LabelFit::Same => 9.0,
            LabelFit::Omits(count) if call.labels.is_empty() => 3.5 - 0.1 * count as f32,
            LabelFit::Omits(count) => 7.0 - 0.4 * count as f32,
            LabelFit::Differs if signature.labels.is_none() => -2.0,
            LabelFit::Differs => {
                signature.labels().filter(|own| *own != "_" && call.labels.contains(own)).count() as f32
            }
        };
        case_bonus(signature.base, segment.name) + labels
    }

    pub fn sigil_bonus(&self, id: Id, sigil: Sigil) -> f32 {
        let entry = self.catalog.entry(id);
        let owner = || self.catalog.owning_type(id).map_or("", |owner| self.catalog.title(owner));
        match sigil {
            Sigil::Attribute if entry.has(flag::ATTRIBUTE) => 14.0,
            Sigil::Macro if entry.shape() == Shape::Macro && !entry.has(flag::ATTRIBUTE) => 14.0,
            Sigil::KeyPath if owner() == "EnvironmentValues" => 10.0,
            Sigil::KeyPath if entry.shape() == Shape::Value => 3.0,
            Sigil::Dot | Sigil::Receiver | Sigil::KeyPath if entry.has(flag::TOP_LEVEL) || entry.shape().is_type() => {
                -6.0
            }
            // A name that starts with its dot is a modifier, a case or a static member.
            Sigil::Dot if entry.shape() == Shape::Function && owner() == "View" => 3.0,
            Sigil::Dot if entry.has(flag::STATIC) => 1.5,
            _ => 0.0,
        }
    }
}
