//! A type's real members, or a framework's top-level pages.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Snapshot, one_page::Wanted, search::hit::brief_declaration};
use crate::{
    error::{Error, Result},
    index::{
        catalog::entry::{Id, Shape, flag},
        fulltext::words,
    },
    model::{
        target::{Fit, Target},
        uri,
    },
    resolve::Resolver,
    sources::xcode_asset::row::Row,
    text::fold,
};

pub const DEFAULT_LIMIT: usize = 50;
/// What a tool's reply may take; `nextOffset` continues it.
pub const REPLY_BYTES: usize = 24_000;
/// What a reply takes before its members, and what each member's keys take.
const HEAD_BYTES: usize = 1000;
const KEY_BYTES: usize = 110;
const MAX_DECLARATION_BYTES: usize = 400;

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

impl Member {
    /// About what it adds to a reply.
    fn bytes(&self) -> usize {
        let texts =
            [&self.title, &self.uri, &self.kind].into_iter().chain(&self.declaration).chain(&self.inherited_from);
        KEY_BYTES + texts.chain(&self.availability).map(|text| text.len() + 3).sum::<usize>()
    }
}

/// A filter's words, or its operator.
struct NameFilter<'a> {
    words: Vec<String>,
    sign: &'a str,
    needs_all_words: bool,
}

impl<'a> NameFilter<'a> {
    fn new(filter: &'a str) -> Self {
        let words: Vec<String> = words::words(filter).map(fold).collect();
        Self { sign: filter.trim(), words, needs_all_words: true }
    }

    fn passes(&self, title: &str) -> bool {
        if self.words.is_empty() {
            return title.contains(self.sign);
        }
        let title = fold(title);
        let is_held = |word: &String| title.contains(word);
        if self.needs_all_words { self.words.iter().all(is_held) } else { self.words.iter().any(is_held) }
    }
}

#[derive(Clone, Copy)]
struct Listed {
    id: Id,
    /// Its owner's place in the lineage.
    generation: usize,
    deprecated: bool,
}

#[derive(Default)]
struct Selection {
    listed: Vec<Listed>,
    /// How many were left out, for the target or for being inherited.
    unusable: usize,
    inherited: usize,
}

impl Selection {
    fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.unusable + self.inherited == 0
    }
}

impl Snapshot {
    pub fn members(&self, request: &MembersRequest) -> Result<Members> {
        Error::check_limit("bytes in the type and the filter", request.type_name.len() + request.filter.len(), 4096)?;
        if request.limit == 0 {
            return Err(Error::usage("the limit is 0", "Ask for at least one member."));
        }
        let (owner, _) = self.one_page(&request.type_name, uri::unwrapped(&request.type_name), Wanted::Owner)?;
        let lineage: Vec<Id> = Resolver::new(self).lineage(owner).into_iter().map(|(id, _)| id).collect();

        let mut notes = Vec::new();
        let mut filter = NameFilter::new(&request.filter);
        let mut selection = self.select(&lineage, &filter, request);
        if selection.is_empty() && filter.words.len() > 1 {
            notes.push("No name has all the filter's words, so any one counts.".into());
            filter.needs_all_words = false;
            selection = self.select(&lineage, &filter, request);
        }
        if selection.unusable > 0 {
            notes.push(format!("{} more cannot be used on {}.", selection.unusable, request.target));
        }
        if selection.inherited > 0 {
            notes.push(format!("{} inherited members match too; ask for `inherited`.", selection.inherited));
        }
        if request.filter.is_empty() && !request.inherited && lineage.len() > 1 {
            notes.push("Inherited members are left out; ask for `inherited`.".into());
        }

        let total = selection.listed.len();
        let members = self.read_members(selection.listed, &lineage, request)?;
        let end = request.offset.saturating_add(members.len());
        let Row { title, uri, .. } = self.row(owner)?;
        let note = (!notes.is_empty()).then(|| notes.join(" "));
        Ok(Members { title, uri, note, total, next_offset: (end < total).then_some(end), members })
    }

    fn select(&self, lineage: &[Id], filter: &NameFilter, request: &MembersRequest) -> Selection {
        let catalog = &self.index.catalog;
        let generations = if request.inherited || !request.filter.is_empty() { lineage.len() } else { 1 };
        let mut selection = Selection::default();
        // A nearer type's member hides one of the same title.
        let mut titles = FxHashSet::default();
        for (generation, &ancestor) in lineage[..generations].iter().enumerate() {
            let lists_prose = generation == 0 && !catalog.entry(ancestor).shape().is_type();
            let is_wanted = |&id: &Id| {
                let (shape, title) = (catalog.entry(id).shape(), catalog.title(id));
                shape.is_page() && (lists_prose || !shape.is_prose()) && filter.passes(title) && !titles.contains(title)
            };
            let members: Vec<Id> = catalog.members(ancestor).iter().copied().filter(is_wanted).collect();
            if generation + 1 < generations {
                titles.extend(members.iter().map(|&id| catalog.title(id)));
            }
            let is_shown = generation == 0 || request.inherited;
            for id in members {
                match request.target.fit(catalog.support(id)) {
                    Fit::Unavailable(_) => selection.unusable += usize::from(is_shown),
                    _ if !is_shown => selection.inherited += 1,
                    fit => selection.listed.push(Listed { id, generation, deprecated: fit == Fit::Deprecated }),
                }
            }
        }
        selection
    }

    /// The part of the list that the request asks for, in order.
    fn read_members(&self, mut listed: Vec<Listed>, lineage: &[Id], request: &MembersRequest) -> Result<Vec<Member>> {
        let catalog = &self.index.catalog;
        listed.sort_by_cached_key(|&Listed { id, generation, deprecated }| {
            let entry = catalog.entry(id);
            let group = (generation, group_order(entry.shape()), &self.index.class(id).role);
            (group, entry.has(flag::COPY), deprecated, entry.name, catalog.title_bytes(id))
        });
        let mut members = Vec::new();
        let mut bytes = HEAD_BYTES;
        for Listed { id, generation, deprecated } in listed.into_iter().skip(request.offset).take(request.limit) {
            let row = self.row(id)?;
            let member = Member {
                kind: self.index.class(id).role.clone(),
                inherited_from: (generation > 0).then(|| catalog.title(lineage[generation]).to_owned()),
                declaration: row.declaration().map(|code| brief_declaration(code, MAX_DECLARATION_BYTES)),
                availability: row.availability(),
                deprecated,
                title: row.title,
                uri: row.uri,
            };
            bytes += member.bytes();
            if request.max_bytes.is_some_and(|most| bytes > most) && !members.is_empty() {
                break;
            }
            members.push(member);
        }
        Ok(members)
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
