//! Finds the pages for one form of name: an address, an operator, a selector, a title, or a mention with its guesses.

use super::{
    mention::{self, Mention, Segment, Sigil},
    near,
    objc::Selector,
    resolve::{LabelFit, Match, Resolver, label_fit, sort},
};
use crate::{
    corpus::uri::Uri,
    index::{Id, Key, Shape, flag, words},
    text::fold,
};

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
            call: call.map(|count| mention::Call { labels: vec!["_"; count], trailing_closure: false }),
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
        let offset = |mention: &Mention| mention.text.as_ptr() as usize - query.as_ptr() as usize;
        titled(query, false).or_else(|| {
            let starts = (0..top.len()).filter(|&at| top.len() <= 40 && top[at].is_capitalized());
            let spans = starts.flat_map(|start| (start + 2..top.len()).rev().map(move |end| (top[start], top[end])));
            spans
                .into_iter()
                .find_map(|(first, last)| titled(&query[offset(first)..offset(last) + last.text.len()], true))
        })
    }

    /// A mention's pages, the pages that belong beside them, and whether the name exists as typed.
    pub fn look_up(&self, mention: &Mention, with_guesses: bool) -> (Vec<Match>, Vec<Id>, bool) {
        let last = mention.last();
        if mention.is_prefix {
            let found = match mention.path.len() {
                1 => self.by_prefix(last.name),
                _ => self
                    .types(mention.path[0].name)
                    .first()
                    .map(|owner| self.by_member_words(owner, &[last.name]))
                    .unwrap_or_default(),
            };
            let exists = !found.is_empty();
            return (found, Vec::new(), exists);
        }
        let found = self.resolve(mention);
        let head = mention.path[0].name;
        if let Some(first) = found.matches.first() {
            let signature = self.catalog.signature(first.id);
            let labels_differ = signature.labels.is_some()
                && last.call.as_ref().is_some_and(|call| label_fit(call, &signature) == LabelFit::Differs);
            let names_no_type = found.is_unanchored && head.starts_with(char::is_uppercase) && mention.path.len() == 2;
            let corrected = (names_no_type && with_guesses).then(|| self.on_guessed_type(mention)).flatten();
            let (matches, is_renamed) = corrected.unwrap_or((found.matches, false));
            return (matches, found.along, !labels_differ && (!names_no_type || is_renamed));
        }
        let old = Some(self.by_alias(last.name)).filter(|found| !found.is_empty());
        if let Some(old) =
            old.or_else(|| (mention.path.len() == 1).then(|| self.renamed(last.name))).filter(|found| !found.is_empty())
        {
            return (old, Vec::new(), true);
        }
        if !with_guesses {
            return (Vec::new(), found.along, false);
        }
        let guesses = match found.owners.first() {
            Some(&owner) => {
                let elsewhere = self
                    .resolve(&Mention { path: vec![last.clone()], sigil: Sigil::Receiver, ..mention.clone() })
                    .matches;
                // After a property or a call, the declared type may have misled us.
                if mention.path.len() > 2 && !elsewhere.is_empty() {
                    return (elsewhere, found.along, false);
                }
                let near = self.member_names(owner).nearest(last.name, 3).into_iter().map(|id| self.plain(id, 0.0));
                let is_typo = |id: Id| near::is_typo(&fold(self.catalog.signature(id).base), &fold(last.name));
                let (typos, others): (Vec<Match>, Vec<Match>) = near.partition(|member| is_typo(member.id));
                let owner = Some(self.plain(owner, 0.0)).filter(|owner| self.catalog.entry(owner.id).shape().is_page());
                typos.into_iter().chain(owner).chain(others).chain(elsewhere.into_iter().take(2)).collect()
            }
            None => Some(self.by_typo(last.name))
                .filter(|found| !found.is_empty() || last.name.len() < 5)
                .unwrap_or_else(|| self.by_prefix(last.name)),
        };
        (guesses, found.along, false)
    }

    /// `Type.member` where the type is misspelled, or goes by its Objective-C name; says which.
    fn on_guessed_type(&self, mention: &Mention) -> Option<(Vec<Match>, bool)> {
        let on = |types: Vec<Match>| Some(self.members(&types, mention.last())).filter(|found| !found.is_empty());
        let name = mention.path[0].name;
        on(self.renamed(name)).map(|found| (found, true)).or_else(|| on(self.by_typo(name)).map(|found| (found, false)))
    }
}
