//! Finds the pages for one form of name: an address, an operator, a selector, a title, or a mention with its guesses.

use super::{
    Match, Resolution, Resolver, inherited,
    mention::{self, Mention, Segment, Sigil},
    near,
    objc::{self, Selector},
    scores::{self, when},
    sort,
    spelling::{LabelFit, label_fit},
};
use crate::{
    index::{
        catalog::{Key, entry::Flag},
        fulltext::words,
        library::PageId,
    },
    model::{kind::Kind, uri::Uri},
    text::{fold, offset_in},
};

/// Whether a name that no page has gets the pages that it may have meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Guessing {
    On,
    Off,
}

pub struct Lookup {
    pub matches: Vec<Match>,
    /// The pages of the path's earlier segments, the latest first.
    pub along: Vec<PageId>,
    pub bearing: Bearing,
}

/// Whether a page bears the name as it was typed. Otherwise the matches are guesses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bearing {
    Exact,
    /// The type lacks the member, and what it inherits is not known.
    PerhapsInherited,
    Missing,
}

impl Bearing {
    fn of(exists: bool) -> Self {
        if exists { Self::Exact } else { Self::Missing }
    }
}

pub fn by_address(resolver: &Resolver, query: &str) -> Vec<Match> {
    if query.contains('-')
        && let found @ [_, ..] = &objc::by_alias(resolver, query)[..]
    {
        return found.to_vec();
    }
    by_uri(resolver, query).unwrap_or_default()
}

/// `None` for text that is no address.
pub fn by_uri(resolver: &Resolver, text: &str) -> Option<Vec<Match>> {
    let page = resolver.note_failure(resolver.library.locate(&Uri::parse(text)?)).flatten();
    Some(page.map(|id| resolver.plain(id, 0.0)).into_iter().collect())
}

/// `??`, `== operator`, `Int.+`, `<(_:_:)`
pub fn by_operator(resolver: &Resolver, query: &str) -> Vec<Match> {
    let query = query.trim_start_matches("operator").trim_end_matches("operator").trim();
    let head =
        query.split_once('(').filter(|(_, labels)| labels.starts_with(['_', ')'])).map_or(query, |(head, _)| head);
    let (owner, sign) = head.split_at(head.rfind(words::is_word_char).map_or(0, |at| head.ceil_char_boundary(at + 1)));
    let sign = if owner.is_empty() { Some(sign) } else { sign.strip_prefix(['.', ' ']) };
    let Some(sign) = sign.filter(|sign| !sign.is_empty() && !owner.contains(' ')) else { return Vec::new() };
    let call = mention::mentions(&format!("f{}", &query[head.len()..]))
        .first()
        .and_then(|call| Some(call.last().call.as_ref()?.labels.len()));
    let segment = Segment {
        name: sign,
        call: call.map(|count| mention::Call { labels: vec!["_"; count], ..mention::Call::default() }),
    };
    let mut found = match mention::mentions(owner).first() {
        Some(owner) => {
            let types =
                if owner.path.len() == 1 { resolver.types(owner.text) } else { resolver.resolve(owner).matches };
            resolver.members(&types, &segment)
        }
        None => resolver.anywhere(&segment, Sigil::None, ""),
    };
    sort(&mut found);
    found
}

pub fn by_message(resolver: &Resolver, query: &str) -> Vec<Match> {
    Selector::parse(query).map(|selector| objc::by_selector(resolver, &selector)).unwrap_or_default()
}

/// A page's whole title: the query in any case, or several words of it as they are spelled.
pub fn by_title(resolver: &Resolver, query: &str, top: &[&Mention]) -> Option<Vec<Match>> {
    let titled = |text: &str, exactly: bool| {
        let fits = |&id: &PageId| {
            resolver.library.kind(id) != Kind::Framework && !resolver.library.entry(id).has(Flag::Qualified)
        };
        let ids = resolver
            .library
            .keyed(Key::Title(text))
            .filter(fits)
            .filter(|&id| !exactly || resolver.library.title(id) == text);
        let mut found: Vec<Match> =
            ids.map(|id| resolver.plain(id, when(resolver.library.title(id) == text, scores::EXACT_TITLE))).collect();
        sort(&mut found);
        Some(found).filter(|found| !found.is_empty())
    };
    let offset = |mention: &Mention| offset_in(query, mention.text);
    titled(query, false).or_else(|| {
        let starts = (0..top.len()).filter(|&at| top.len() <= 40 && top[at].is_capitalized());
        let spans = starts.flat_map(|start| (start + 2..top.len()).rev().map(move |end| (top[start], top[end])));
        spans.into_iter().find_map(|(first, last)| titled(&query[offset(first)..offset(last) + last.text.len()], true))
    })
}

pub fn look_up(resolver: &Resolver, mention: &Mention, guessing: Guessing) -> Lookup {
    if mention.is_prefix {
        let matches = by_start(resolver, mention);
        return Lookup { bearing: Bearing::of(!matches.is_empty()), matches, along: Vec::new() };
    }
    let found = resolver.resolve(mention);
    if !found.matches.is_empty() {
        return judge(resolver, mention, found, guessing);
    }
    let mut old_names = objc::by_alias(resolver, mention.last().name);
    if old_names.is_empty() && mention.path.len() == 1 {
        old_names = objc::renamed(resolver, mention.last().name);
    }
    if !old_names.is_empty() {
        return Lookup { matches: old_names, along: Vec::new(), bearing: Bearing::Exact };
    }
    if let Some(perhaps) = inherited::find(resolver, mention, &found) {
        return Lookup { matches: perhaps.members, along: found.along, bearing: Bearing::PerhapsInherited };
    }
    let matches = match found.owners.first() {
        _ if guessing == Guessing::Off => Vec::new(),
        Some(&owner) => guess_member(resolver, mention, owner),
        None => guess_name(resolver, mention.last().name),
    };
    Lookup { matches, along: found.along, bearing: Bearing::Missing }
}

/// `UITable*`, `View.scroll*`
fn by_start(resolver: &Resolver, mention: &Mention) -> Vec<Match> {
    let start = mention.last().name;
    if mention.path.len() == 1 {
        return near::by_prefix(resolver, start);
    }
    resolver
        .types(mention.path[0].name)
        .first()
        .map(|owner| near::by_member_words(resolver, owner, &[start]))
        .unwrap_or_default()
}

/// Whether the pages that the last name found also have the labels and the type that were written.
fn judge(resolver: &Resolver, mention: &Mention, found: Resolution, guessing: Guessing) -> Lookup {
    let signature = resolver.library.signature(found.matches[0].id);
    let labels_differ = signature.labels.is_some()
        && mention.last().call.as_ref().is_some_and(|call| label_fit(call, &signature) == LabelFit::Differs);
    let names_no_type = found.is_unanchored && mention.is_capitalized() && mention.path.len() == 2;
    let corrected = (names_no_type && guessing == Guessing::On).then(|| on_guessed_type(resolver, mention)).flatten();
    let (matches, is_renamed) = corrected.unwrap_or((found.matches, false));
    Lookup { matches, along: found.along, bearing: Bearing::of(!labels_differ && (!names_no_type || is_renamed)) }
}

fn guess_name(resolver: &Resolver, name: &str) -> Vec<Match> {
    let typos = near::by_typo(resolver, name);
    if typos.is_empty() && name.len() >= 5 { near::by_prefix(resolver, name) } else { typos }
}

/// For a member that `owner` lacks: its typos, the type, its nearest members, and the name on other types.
fn guess_member(resolver: &Resolver, mention: &Mention, owner: PageId) -> Vec<Match> {
    let last = mention.last();
    let elsewhere = resolver.resolve(&Mention { path: vec![last.clone()], sigil: Sigil::Receiver, ..mention.clone() });
    // After a property or a call, the declared type may have misled us.
    if mention.path.len() > 2 && !elsewhere.matches.is_empty() {
        return elsewhere.matches;
    }
    let near = near::member_names(resolver, owner).nearest(last.name, 3).into_iter().map(|id| resolver.plain(id, 0.0));
    let is_typo = |id: PageId| near::is_typo(&fold(resolver.library.signature(id).base), &fold(last.name));
    let (typos, others): (Vec<Match>, Vec<Match>) = near.partition(|member| is_typo(member.id));
    let owner = Some(resolver.plain(owner, 0.0)).filter(|owner| resolver.library.kind(owner.id).is_page());
    typos.into_iter().chain(owner).chain(others).chain(elsewhere.matches.into_iter().take(2)).collect()
}

/// `Type.member` where the type is misspelled, or goes by its Objective-C name; says which.
fn on_guessed_type(resolver: &Resolver, mention: &Mention) -> Option<(Vec<Match>, bool)> {
    let on = |types: Vec<Match>| Some(resolver.members(&types, mention.last())).filter(|found| !found.is_empty());
    let name = mention.path[0].name;
    on(objc::renamed(resolver, name))
        .map(|found| (found, true))
        .or_else(|| on(near::by_typo(resolver, name)).map(|found| (found, false)))
}
