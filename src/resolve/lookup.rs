//! Finds the pages for one form of name: an address, an operator, a selector, a title, or a mention with its guesses.

use super::{
    Match, Resolution, Resolver,
    mention::{self, Mention, Segment, Sigil},
    near,
    objc::Selector,
    sort,
    spelling::{LabelFit, label_fit},
};
use crate::{
    index::{
        catalog::{
            Key,
            entry::{Id, Shape, flag},
        },
        fulltext::words,
    },
    model::uri::Uri,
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
    pub along: Vec<Id>,
    /// A page has the name as it was typed. Otherwise the matches are guesses.
    pub exists: bool,
}

impl Resolver<'_> {
    pub fn by_address(&self, query: &str) -> Vec<Match> {
        if query.contains('-')
            && let found @ [_, ..] = &self.by_alias(query)[..]
        {
            return found.to_vec();
        }
        Uri::parse(query).and_then(|uri| self.snapshot.locate(&uri)).map(|id| self.plain(id, 0.0)).into_iter().collect()
    }

    /// `??`, `== operator`, `Int.+`, `<(_:_:)`
    pub fn by_operator(&self, query: &str) -> Vec<Match> {
        let query = query.trim_start_matches("operator").trim_end_matches("operator").trim();
        let head =
            query.split_once('(').filter(|(_, labels)| labels.starts_with(['_', ')'])).map_or(query, |(head, _)| head);
        let (owner, sign) =
            head.split_at(head.rfind(words::is_word_char).map_or(0, |at| head.ceil_char_boundary(at + 1)));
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
                let types = if owner.path.len() == 1 { self.types(owner.text) } else { self.resolve(owner).matches };
                self.members(&types, &segment)
            }
            None => self.anywhere(&segment, Sigil::None, ""),
        };
        sort(&mut found);
        found
    }

    pub fn by_message(&self, query: &str) -> Vec<Match> {
        Selector::parse(query).map(|selector| self.by_selector(&selector)).unwrap_or_default()
    }

    /// A page's whole title: the query in any case, or several words of it as they are spelled.
    pub fn by_title(&self, query: &str, top: &[&Mention]) -> Option<Vec<Match>> {
        let titled = |text: &str, exactly: bool| {
            let fits = |&id: &Id| {
                self.catalog.entry(id).shape() != Shape::Framework && !self.catalog.entry(id).has(flag::QUALIFIED)
            };
            let ids = self
                .catalog
                .keyed(Key::Title(text))
                .filter(fits)
                .filter(|&id| !exactly || self.catalog.title(id) == text);
            let mut found: Vec<Match> =
                ids.map(|id| self.plain(id, 6.0 * f32::from(self.catalog.title(id) == text))).collect();
            sort(&mut found);
            Some(found).filter(|found| !found.is_empty())
        };
        let offset = |mention: &Mention| offset_in(query, mention.text);
        titled(query, false).or_else(|| {
            let starts = (0..top.len()).filter(|&at| top.len() <= 40 && top[at].is_capitalized());
            let spans = starts.flat_map(|start| (start + 2..top.len()).rev().map(move |end| (top[start], top[end])));
            spans
                .into_iter()
                .find_map(|(first, last)| titled(&query[offset(first)..offset(last) + last.text.len()], true))
        })
    }

    pub fn look_up(&self, mention: &Mention, guessing: Guessing) -> Lookup {
        if mention.is_prefix {
            let matches = self.by_start(mention);
            return Lookup { exists: !matches.is_empty(), matches, along: Vec::new() };
        }
        let found = self.resolve(mention);
        if !found.matches.is_empty() {
            return self.judge(mention, found, guessing);
        }
        let mut old_names = self.by_alias(mention.last().name);
        if old_names.is_empty() && mention.path.len() == 1 {
            old_names = self.renamed(mention.last().name);
        }
        if !old_names.is_empty() {
            return Lookup { matches: old_names, along: Vec::new(), exists: true };
        }
        let matches = match found.owners.first() {
            _ if guessing == Guessing::Off => Vec::new(),
            Some(&owner) => self.guess_member(mention, owner),
            None => self.guess_name(mention.last().name),
        };
        Lookup { matches, along: found.along, exists: false }
    }

    /// `UITable*`, `View.scroll*`
    fn by_start(&self, mention: &Mention) -> Vec<Match> {
        let start = mention.last().name;
        if mention.path.len() == 1 {
            return self.by_prefix(start);
        }
        self.types(mention.path[0].name).first().map(|owner| self.by_member_words(owner, &[start])).unwrap_or_default()
    }

    /// Whether the pages that the last name found also have the labels and the type that were written.
    fn judge(&self, mention: &Mention, found: Resolution, guessing: Guessing) -> Lookup {
        let signature = self.catalog.signature(found.matches[0].id);
        let labels_differ = signature.labels.is_some()
            && mention.last().call.as_ref().is_some_and(|call| label_fit(call, &signature) == LabelFit::Differs);
        let names_no_type = found.is_unanchored && mention.is_capitalized() && mention.path.len() == 2;
        let corrected = (names_no_type && guessing == Guessing::On).then(|| self.on_guessed_type(mention)).flatten();
        let (matches, is_renamed) = corrected.unwrap_or((found.matches, false));
        Lookup { matches, along: found.along, exists: !labels_differ && (!names_no_type || is_renamed) }
    }

    fn guess_name(&self, name: &str) -> Vec<Match> {
        let typos = self.by_typo(name);
        if typos.is_empty() && name.len() >= 5 { self.by_prefix(name) } else { typos }
    }

    /// For a member that `owner` lacks: its typos, the type, its nearest members, and the name on other types.
    fn guess_member(&self, mention: &Mention, owner: Id) -> Vec<Match> {
        let last = mention.last();
        let elsewhere = self.resolve(&Mention { path: vec![last.clone()], sigil: Sigil::Receiver, ..mention.clone() });
        // After a property or a call, the declared type may have misled us.
        if mention.path.len() > 2 && !elsewhere.matches.is_empty() {
            return elsewhere.matches;
        }
        let near = self.member_names(owner).nearest(last.name, 3).into_iter().map(|id| self.plain(id, 0.0));
        let is_typo = |id: Id| near::is_typo(&fold(self.catalog.signature(id).base), &fold(last.name));
        let (typos, others): (Vec<Match>, Vec<Match>) = near.partition(|member| is_typo(member.id));
        let owner = Some(self.plain(owner, 0.0)).filter(|owner| self.catalog.entry(owner.id).shape().is_page());
        typos.into_iter().chain(owner).chain(others).chain(elsewhere.matches.into_iter().take(2)).collect()
    }

    /// `Type.member` where the type is misspelled, or goes by its Objective-C name; says which.
    fn on_guessed_type(&self, mention: &Mention) -> Option<(Vec<Match>, bool)> {
        let on = |types: Vec<Match>| Some(self.members(&types, mention.last())).filter(|found| !found.is_empty());
        let name = mention.path[0].name;
        on(self.renamed(name)).map(|found| (found, true)).or_else(|| on(self.by_typo(name)).map(|found| (found, false)))
    }
}
