//! A type's real members, or a framework's top-level pages.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Snapshot, resolve::Resolver};
use crate::{
    corpus::{
        target::{Fit, Target},
        uri,
    },
    error::{Error, Result},
    index::{Id, Shape, flag, words},
    text::{fold, one_line},
};

pub const DEFAULT_LIMIT: usize = 50;
/// What a tool's reply may take; `nextOffset` continues it.
pub const REPLY_BYTES: usize = 24_000;
const KEY_BYTES: usize = 110;

#[derive(Clone, Debug, Default)]
pub struct MembersRequest {
    pub type_name: String,
    pub filter: String,
    pub inherited: bool,
    pub target: Target,
    pub limit: usize,
    pub offset: usize,
    pub max_bytes: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Members {
    pub title: String,
    pub uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Of those that pass the filter and the target.
    pub total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    /// Grouped by kind; the type's own before those it inherits.
    pub members: Vec<Member>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub title: String,
    pub uri: String,
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherited_from: Option<String>,
    pub declaration: Option<String>,
    pub availability: Vec<String>,
    pub deprecated: bool,
}

impl Snapshot {
    pub fn members(&self, request: &MembersRequest) -> Result<Members> {
        Error::check_limit("bytes in the type and the filter", request.type_name.len() + request.filter.len(), 4096)?;
        if request.limit == 0 {
            return Err(Error::usage("the limit is 0", "Ask for at least one member."));
        }
        let catalog = &self.index.catalog;
        let can_own = |id: Id| {
            let entry = catalog.entry(id);
            entry.members > 0 || entry.shape().is_type() || matches!(entry.shape(), Shape::Alias | Shape::Framework)
        };
        let (owner, _) = self.one_page(&request.type_name, uri::unwrapped(&request.type_name), can_own)?;
        let lineage = Resolver::new(self).lineage(owner);
        let wanted: Vec<String> = words::words(&request.filter).map(fold).collect();
        let sign = if wanted.is_empty() { request.filter.trim() } else { "" };
        let passes = |id: Id| {
            let title = catalog.title(id);
            let folded = if wanted.is_empty() { String::new() } else { fold(title) };
            title.contains(sign) && wanted.iter().all(|word| folded.contains(word))
        };

        let (mut listed, mut titles) = (Vec::new(), FxHashSet::default());
        let (mut unusable, mut inherited) = (0, 0);
        for (place, &(ancestor, distance)) in lineage.iter().enumerate() {
            let is_member = |id: Id| {
                let shape = catalog.entry(id).shape();
                shape.is_page() && (!shape.is_prose() || distance == 0 && !catalog.entry(ancestor).shape().is_type())
            };
            if distance > 0 && !request.inherited && request.filter.is_empty() {
                break;
            }
            let members: Vec<Id> = catalog
                .members(ancestor)
                .iter()
                .copied()
                .filter(|&id| is_member(id) && passes(id) && !titles.contains(catalog.title(id)))
                .collect();
            titles.extend(members.iter().map(|&id| catalog.title(id)));
            for id in members {
                match request.target.fit(catalog.support(id)) {
                    Fit::Unavailable(_) => unusable += usize::from(distance == 0 || request.inherited),
                    _ if distance > 0 && !request.inherited => inherited += 1,
                    fit => listed.push((place, id, fit == Fit::Deprecated)),
                }
            }
        }
        listed.sort_by_cached_key(|&(place, id, deprecated)| {
            let entry = catalog.entry(id);
            (
                place,
                group_order(entry.shape()),
                &self.index.class(id).role,
                entry.has(flag::COPY),
                deprecated,
                entry.name,
                catalog.title(id),
            )
        });

        let (mut members, mut bytes) = (Vec::new(), 0);
        for &(place, id, deprecated) in listed.iter().skip(request.offset).take(request.limit) {
            let row = self.row(id)?;
            let member = Member {
                kind: self.index.class(id).role.clone(),
                inherited_from: (place > 0).then(|| catalog.title(lineage[place].0).to_owned()),
                declaration: row.declaration().map(|code| one_line(code, 400)),
                availability: row.availability(),
                deprecated,
                title: row.title,
                uri: row.uri,
            };
            let texts = [&member.title, &member.uri, &member.kind]
                .into_iter()
                .chain(&member.declaration)
                .chain(&member.inherited_from);
            bytes += KEY_BYTES + texts.chain(&member.availability).map(|text| text.len() + 3).sum::<usize>();
            if request.max_bytes.is_some_and(|most| bytes > most - 1000) && !members.is_empty() {
                break;
            }
            members.push(member);
        }
        let notes = [
            (unusable > 0).then(|| format!("{unusable} more cannot be used on {}.", request.target)),
            (inherited > 0).then(|| format!("{inherited} inherited members match too; ask for `inherited`.")),
            (request.filter.is_empty() && !request.inherited && lineage.len() > 1)
                .then(|| "Inherited members are left out; ask for `inherited`.".into()),
        ];
        let end = request.offset.saturating_add(members.len());
        let page = self.row(owner)?;
        Ok(Members {
            title: page.title,
            uri: page.uri,
            note: notes.into_iter().flatten().reduce(|all, note| format!("{all} {note}")),
            total: listed.len(),
            next_offset: (end < listed.len()).then_some(end),
            members,
        })
    }
}

fn group_order(shape: Shape) -> u8 {
    match shape {
        Shape::Initializer => 0,
        Shape::Class | Shape::Type | Shape::Protocol => 1,
        Shape::Article | Shape::Sample | Shape::Collection => 2,
        Shape::Value => 3,
        Shape::Function | Shape::Macro => 4,
        _ => 5,
    }
}
