//! Objective-C names: from precise identifiers where the asset has them, else by how Swift renames.

use super::{
    Match, Resolver,
    mention::Segment,
    scores::{self, when},
    sort,
};
use crate::{
    index::{
        catalog::{Key, entry::Flag},
        fulltext::words,
        library::PageId,
    },
    model::kind::Kind,
    text::fold,
};

/// Past this many, candidates are sifted by a word before they are scored.
const MANY_CANDIDATES: usize = 2000;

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

/// The pages that also go by exactly this name.
pub fn by_alias(resolver: &Resolver, name: &str) -> Vec<Match> {
    let mut found: Vec<Match> = resolver.library.keyed(Key::Alias(name)).map(|id| resolver.plain(id, 0.0)).collect();
    sort(&mut found);
    found
}

pub fn by_selector(resolver: &Resolver, selector: &Selector) -> Vec<Match> {
    let mut types = selector.class.map(|class| resolver.types(class)).unwrap_or_default();
    types.extend(selector.class.map(|class| renamed(resolver, class)).unwrap_or_default().first());
    let lineage: Vec<(PageId, u8)> = types.iter().take(2).flat_map(|found| resolver.lineage(found.id)).collect();
    let distance = |id: PageId| {
        lineage.iter().find(|(ancestor, _)| Some(*ancestor) == resolver.library.owner(id)).map(|found| found.1)
    };
    let mut exact = by_alias(resolver, &selector.text());
    exact.retain(|found| lineage.is_empty() || distance(found.id).is_some());
    if !exact.is_empty() {
        return exact;
    }
    let spoken: Vec<Vec<String>> =
        selector.pieces.iter().map(|piece| words::parts(piece).map(fold).collect()).collect();
    let mut candidates: Vec<PageId> = lineage.iter().flat_map(|&(owner, _)| resolver.library.members(owner)).collect();
    if candidates.is_empty() {
        candidates = base_names(&spoken[0]).iter().flat_map(|key| resolver.library.named(key)).collect();
    }
    // Swift keeps at least the start of the last piece, which rules out most of thousands of initializers.
    if let [_, .., last] = &spoken[..]
        && let Some(word) = last.first().filter(|word| *word != "error" && candidates.len() > MANY_CANDIDATES)
    {
        candidates.retain(|&id| {
            memchr::memmem::find(resolver.library.title_bytes(id), word.as_bytes()).is_some()
                || resolver.library.kind(id) != Kind::Initializer
        });
    }
    let arity = if selector.takes_arguments { spoken.len() } else { 0 };
    let score = |id: PageId| {
        let likeness = renaming_likeness(resolver, id, &spoken, arity)?;

        let owner = resolver.library.entry(resolver.library.owner(id)?);
        let is_swift_only = owner.kind() == Kind::Type || resolver.library.framework_of(id).module == "Swift";
        let standing = scores::selector::OWNER_SIZE * (owner.log_members() - resolver.library.entry(id).prior())
            + when(is_swift_only, scores::selector::SWIFT_ONLY);
        let remoteness = scores::selector::EACH_GENERATION * f32::from(distance(id).unwrap_or(0));
        Some(resolver.plain(id, scores::selector::LIKENESS * likeness + standing + remoteness))
    };
    let mut found: Vec<Match> = candidates.into_iter().filter_map(score).collect();
    sort(&mut found);
    found
}

/// `NSFileManager` as `FileManager`, and `UIViewContentModeCenter` as `UIView.ContentMode.center`.
pub fn renamed(resolver: &Resolver, name: &str) -> Vec<Match> {
    let is_top_level = |found: &Match| resolver.library.entry(found.id).has(Flag::TopLevel);
    let unprefixed = name.strip_prefix("NS").or_else(|| name.strip_prefix("ns")).or_else(|| name.strip_prefix('k'));
    let mut found: Vec<Match> = unprefixed.map(|rest| resolver.types(rest)).unwrap_or_default();
    found.retain(|found| is_top_level(found) && resolver.library.framework_of(found.id).module == "Foundation");
    for spelling in [Some(name), unprefixed].into_iter().flatten() {
        if !found.is_empty() {
            break;
        }
        let parts: Vec<&str> = words::parts(spelling).take(16).collect();
        for split in (1..parts.len()).rev() {
            let mut types = resolver.types(&parts[..split].concat());
            types.retain(|found| is_top_level(found) && (split > 1 || spelling != name));
            found.extend(descend(resolver, &types, &parts[split..]));
        }
    }
    resolver.pages_sorted(found)
}

fn descend(resolver: &Resolver, types: &[Match], parts: &[&str]) -> Vec<Match> {
    if types.is_empty() || parts.is_empty() {
        return types.to_vec();
    }
    let step = |split: usize| {
        let mut members = resolver.members(types, &Segment { name: &parts[..split].concat(), call: None });
        members.retain(|member| member.through.is_none());
        descend(resolver, &members, &parts[split..])
    };
    (1..=parts.len()).rev().map(step).find(|found| !found.is_empty()).unwrap_or_default()
}

/// The share of a selector's words that a Swift name keeps, in order. Swift drops words, but adds almost none.
fn renaming_likeness(resolver: &Resolver, id: PageId, spoken: &[Vec<String>], arity: usize) -> Option<f32> {
    let (signature, kind) = (resolver.library.signature(id), resolver.library.kind(id));
    let labels = signature.labels().count();
    // Swift turns an error argument into `throws`, and a setter into a property.
    let throws = spoken.last()?.last().is_some_and(|word| word == "error") && labels + 1 == arity;
    let is_setter = kind == Kind::Value && arity == 1 && spoken[0].first()? == "set";
    if labels != arity && !throws && !is_setter {
        return None;
    }
    let base = if kind == Kind::Initializer { "" } else { signature.base };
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
        || kind == Kind::Initializer && all[0] == "init";
    let likeness = (shared as f32 - added as f32 + when(starts_alike, scores::selector::SAME_START)) / all.len() as f32;
    (shared > 0 && added * 3 <= shared).then_some(likeness)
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
