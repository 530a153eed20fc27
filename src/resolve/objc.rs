//! Objective-C names: from precise identifiers where the asset has them, else by how Swift renames.

use super::{Match, Resolver, mention::Segment, sort};
use crate::{
    index::{
        catalog::{
            Key,
            entry::{Id, Shape, flag},
        },
        fulltext::words,
    },
    text::fold,
};

#[derive(Debug, PartialEq)]
pub struct Selector<'a> {
    class: Option<&'a str>,
    pieces: Vec<&'a str>,
    takes_arguments: bool,
}

impl<'a> Selector<'a> {
    /// Reads `a:b:`, `-[Class a:b:]`, `[object a:x b:y]`, `Class a:b:` and `- (void)a:(id)x b:(id)y`.
    pub fn parse(query: &'a str) -> Option<Self> {
        let text = query.trim_start_matches(['-', '+', ' ']).trim_end_matches([';', ' ']);
        let text = text.strip_prefix("@selector(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
        let message = text
            .find('[')
            .filter(|_| text.ends_with(']'))
            .filter(|&at| at == 0 || text[..at].trim_end().ends_with('='));
        let is_declaration = query.starts_with(['-', '+']) && text.starts_with('(');
        let (receiver, rest) = match message.map(|at| &text[at + 1..text.len() - 1]) {
            Some(inside) if inside.starts_with('[') => inside[1..].split_once(']')?,
            // `[Key: Value]` and `[a, b]` are Swift.
            Some(inside) => inside.split_once(' ').filter(|(receiver, _)| !receiver.ends_with([':', ',']))?,
            None if is_declaration => ("", text.split_once(')')?.1),
            None => text.split_once([' ', '.']).unwrap_or(("", text)),
        };
        let is_bare = rest.ends_with(':') && rest.chars().all(|c| words::is_word_char(c) || c == ':');
        if message.is_none() && !is_declaration && !is_bare {
            return None;
        }
        let (mut depth, mut piece_start) = (0, 0);
        let mut pieces = Vec::new();
        for (at, c) in rest.char_indices() {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            if c == ':' && depth == 0 {
                pieces.extend(words::words(&rest[piece_start..at]).last());
                piece_start = at;
            }
        }
        let takes_arguments = !pieces.is_empty();
        if !takes_arguments {
            pieces.push(words::words(rest).next()?);
        }
        let class = words::words(receiver).next().filter(|name| name.starts_with(char::is_uppercase));
        (pieces.len() <= 16 && pieces[0].len() < 120).then_some(Self { class, pieces, takes_arguments })
    }

    fn text(&self) -> String {
        self.pieces.join(":") + if self.takes_arguments { ":" } else { "" }
    }
}

impl Resolver<'_> {
    /// The pages that also go by exactly this name.
    pub fn by_alias(&self, name: &str) -> Vec<Match> {
        let mut found: Vec<Match> = self.catalog.keyed(Key::Alias(name)).map(|id| self.plain(id, 0.0)).collect();
        sort(&mut found);
        found
    }

    pub fn by_selector(&self, selector: &Selector) -> Vec<Match> {
        let mut types = selector.class.map(|class| self.types(class)).unwrap_or_default();
        types.extend(selector.class.map(|class| self.renamed(class)).unwrap_or_default().first());
        let lineage: Vec<(Id, u8)> = types.iter().take(2).flat_map(|found| self.lineage(found.id)).collect();
        let distance = |id: Id| {
            lineage.iter().find(|(ancestor, _)| Some(*ancestor) == self.catalog.owner(id)).map(|found| found.1)
        };
        let mut exact = self.by_alias(&selector.text());
        exact.retain(|found| lineage.is_empty() || distance(found.id).is_some());
        if !exact.is_empty() {
            return exact;
        }
        let spoken: Vec<Vec<String>> =
            selector.pieces.iter().map(|piece| words::parts(piece).map(fold).collect()).collect();
        let mut candidates: Vec<Id> =
            lineage.iter().flat_map(|&(owner, _)| self.catalog.members(owner)).copied().collect();
        if candidates.is_empty() {
            candidates = base_names(&spoken[0]).iter().flat_map(|key| self.catalog.named(key)).copied().collect();
        }
        // Swift keeps at least the start of the last piece, which rules out most of thousands of initializers.
        if let [_, .., last] = &spoken[..]
            && let Some(word) = last.first().filter(|word| *word != "error" && candidates.len() > 2000)
        {
            candidates.retain(|&id| {
                memchr::memmem::find(self.catalog.title_bytes(id), word.as_bytes()).is_some()
                    || self.catalog.entry(id).shape() != Shape::Initializer
            });
        }
        let arity = if selector.takes_arguments { spoken.len() } else { 0 };
        let score = |id: Id| {
            let likeness = self.renaming_likeness(id, &spoken, arity)?;
            // Of a method and its overrides, the large class declared it. Swift's own types have no selectors.
            let owner = self.catalog.entry(self.catalog.owner(id)?);
            let is_swift_only = owner.shape() == Shape::Type || self.index.framework(id).module == "Swift";
            let standing =
                0.6 * (owner.log_members() - self.catalog.entry(id).prior()) - 4.0 * f32::from(is_swift_only);
            Some(self.plain(id, 30.0 * likeness + standing - f32::from(distance(id).unwrap_or(0))))
        };
        let mut found: Vec<Match> = candidates.into_iter().filter_map(score).collect();
        sort(&mut found);
        found
    }

    /// `NSFileManager` as `FileManager`, and `UIViewContentModeCenter` as `UIView.ContentMode.center`.
    pub fn renamed(&self, name: &str) -> Vec<Match> {
        let is_top_level = |found: &Match| self.catalog.entry(found.id).has(flag::TOP_LEVEL);
        let unprefixed = name.strip_prefix("NS").or_else(|| name.strip_prefix("ns")).or_else(|| name.strip_prefix('k'));
        let mut found: Vec<Match> = unprefixed.map(|rest| self.types(rest)).unwrap_or_default();
        found.retain(|found| is_top_level(found) && self.index.framework(found.id).module == "Foundation");
        for spelling in [Some(name), unprefixed].into_iter().flatten() {
            if !found.is_empty() {
                break;
            }
            let parts: Vec<&str> = words::parts(spelling).take(16).collect();
            for split in (1..parts.len()).rev() {
                let mut types = self.types(&parts[..split].concat());
                types.retain(|found| is_top_level(found) && (split > 1 || spelling != name));
                found.extend(self.descend(&types, &parts[split..]));
            }
        }
        self.pages_sorted(found)
    }

    fn descend(&self, types: &[Match], parts: &[&str]) -> Vec<Match> {
        if types.is_empty() || parts.is_empty() {
            return types.to_vec();
        }
        let step = |split: usize| {
            let mut members = self.members(types, &Segment { name: &parts[..split].concat(), call: None });
            members.retain(|member| member.through.is_none());
            self.descend(&members, &parts[split..])
        };
        (1..=parts.len()).rev().map(step).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The share of a selector's words that a Swift name keeps, in order. Swift drops words, but adds almost none.
    fn renaming_likeness(&self, id: Id, spoken: &[Vec<String>], arity: usize) -> Option<f32> {
        let (signature, shape) = (self.catalog.signature(id), self.catalog.entry(id).shape());
        let labels = signature.labels().count();
        // Swift turns an error argument into `throws`, and a setter into a property.
        let throws = spoken.last()?.last().is_some_and(|word| word == "error") && labels + 1 == arity;
        let is_setter = shape == Shape::Value && arity == 1 && spoken[0].first()? == "set";
        if labels != arity && !throws && !is_setter {
            return None;
        }
        let base = if shape == Shape::Initializer { "" } else { signature.base };
        let kept: Vec<&str> = words::parts(base).chain(signature.labels().flat_map(words::parts)).collect();
        let all = spoken.concat();
        let (mut next, mut shared) = (0, 0);
        for word in &kept {
            if let Some(skip) = all[next..].iter().position(|own| own.eq_ignore_ascii_case(word)) {
                next += skip + 1;
                shared += 1;
            }
        }
        let added = kept.len() - shared;
        let starts_alike = kept.first().is_some_and(|word| word.eq_ignore_ascii_case(&all[0]))
            || shape == Shape::Initializer && all[0] == "init";
        let likeness = (shared as f32 - added as f32 + if starts_alike { 0.5 } else { 0.0 }) / all.len() as f32;
        (shared > 0 && added * 3 <= shared).then_some(likeness)
    }
}

/// What Swift may have made of a selector's first piece: a run of its words, or its start without one word.
fn base_names(parts: &[String]) -> Vec<String> {
    let mut names = Vec::new();
    for end in 1..=parts.len().min(10) {
        names.extend((0..end.min(4)).map(|start| parts[start..end].concat()));
        names.extend((1..end - 1).map(|dropped| parts[..dropped].concat() + &parts[dropped + 1..end].concat()));
    }
    if parts.iter().take(4).any(|part| part == "with" || part == "named") {
        names.push("init".into());
    }
    names.sort_unstable();
    names.dedup();
    names
}
