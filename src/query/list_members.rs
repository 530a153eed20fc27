//! A type's real members, or a framework's top-level pages.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    one_page::{self, Wanted},
    search::hit::brief_declaration,
};
use crate::{
    error::{Error, Result},
    index::{
        catalog::entry::Flag,
        fulltext::words,
        library::{Library, PageId},
    },
    model::{
        kind::Kind,
        page::Page,
        target::{Target, Usability},
        uri,
    },
    resolve::{Resolver, inherited},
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
    id: PageId,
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

pub fn list(library: &Library, request: &MembersRequest) -> Result<Members> {
    Error::check_limit("bytes in the type and the filter", request.type_name.len() + request.filter.len(), 4096)?;
    if request.limit == 0 {
        return Err(Error::usage("the limit is 0", "Ask for at least one member."));
    }
    let (owner, _) =
        one_page::one_page(library, &request.type_name, uri::unwrapped(&request.type_name), Wanted::Owner)?;
    let resolver = Resolver::new(library);
    let lineage: Vec<PageId> = resolver.lineage(owner).into_iter().map(|(id, _)| id).collect();
    let may_inherit_more = inherited::has_unknown_supertypes(&resolver, owner);
    resolver.finish(())?;

    let mut notes = Vec::new();
    let mut filter = NameFilter::new(&request.filter);
    let mut selection = select(library, &lineage, &filter, request);
    if selection.is_empty() && filter.words.len() > 1 {
        notes.push("No name has all the filter's words, so any one counts.".into());
        filter.needs_all_words = false;
        selection = select(library, &lineage, &filter, request);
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

    if may_inherit_more && (request.inherited || !request.filter.is_empty()) {
        notes.push("It may inherit more: this documentation does not list all its supertypes.".into());
    }

    let total = selection.listed.len();
    let members = read_members(library, selection.listed, &lineage, request)?;
    let end = request.offset.saturating_add(members.len());
    let Page { title, uri, .. } = library.load(owner)?;
    let note = (!notes.is_empty()).then(|| notes.join(" "));
    Ok(Members { title, uri, note, total, next_offset: (end < total).then_some(end), members })
}

fn select(library: &Library, lineage: &[PageId], filter: &NameFilter, request: &MembersRequest) -> Selection {
    let generations = if request.inherited || !request.filter.is_empty() { lineage.len() } else { 1 };
    let mut selection = Selection::default();
    // A nearer type's member hides one of the same title.
    let mut titles = FxHashSet::default();
    for (generation, &ancestor) in lineage[..generations].iter().enumerate() {
        let lists_prose = generation == 0 && !library.kind(ancestor).is_type();
        let is_wanted = |&id: &PageId| {
            let (kind, title) = (library.kind(id), library.title(id));
            kind.is_page() && (lists_prose || !kind.is_prose()) && filter.passes(title) && !titles.contains(title)
        };
        let members: Vec<PageId> = library.members(ancestor).filter(is_wanted).collect();
        if generation + 1 < generations {
            titles.extend(members.iter().map(|&id| library.title(id)));
        }
        let is_shown = generation == 0 || request.inherited;
        for id in members {
            match request.target.usability(library.availability(id)) {
                Usability::Unavailable(_) => selection.unusable += usize::from(is_shown),
                _ if !is_shown => selection.inherited += 1,
                fit => selection.listed.push(Listed { id, generation, deprecated: fit == Usability::Deprecated }),
            }
        }
    }
    selection
}

/// The part of the list that the request asks for, in order.
fn read_members(
    library: &Library,
    mut listed: Vec<Listed>,
    lineage: &[PageId],
    request: &MembersRequest,
) -> Result<Vec<Member>> {
    listed.sort_by_cached_key(|&Listed { id, generation, deprecated }| {
        let entry = library.entry(id);
        let group = (generation, group_order(entry.kind()), &library.label(id).role);
        (group, entry.has(Flag::InheritedCopy), deprecated, library.name_order(id), library.title_bytes(id))
    });
    let mut members = Vec::new();
    let mut bytes = HEAD_BYTES;
    for Listed { id, generation, deprecated } in listed.into_iter().skip(request.offset).take(request.limit) {
        let page = library.load(id)?;
        let member = Member {
            kind: library.label(id).role.clone(),
            inherited_from: (generation > 0).then(|| library.title(lineage[generation]).to_owned()),
            declaration: page.declaration().map(|code| brief_declaration(code, MAX_DECLARATION_BYTES)),
            availability: page.availability(),
            deprecated,
            title: page.title,
            uri: page.uri,
        };
        bytes += member.bytes();
        if request.max_bytes.is_some_and(|most| bytes > most) && !members.is_empty() {
            break;
        }
        members.push(member);
    }
    Ok(members)
}

fn group_order(kind: Kind) -> u8 {
    match kind {
        Kind::Initializer => 0,
        Kind::Class | Kind::Type | Kind::Protocol => 1,
        Kind::Article | Kind::Sample | Kind::Collection => 2,
        Kind::Value => 3,
        Kind::Function | Kind::Macro => 4,
        _ => 5,
    }
}
