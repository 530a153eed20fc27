//! A query's *reading*: whether it is an address, a title, names, a sentence about names, or a plain question.

use super::{
    Match, Resolver,
    lookup::{self, Bearing, Guessing, Lookup},
    mention::{self, Mention, Sigil},
    near, sentence,
};
use crate::{
    error::Result,
    index::{
        catalog::entry::Flag,
        fulltext::{self, words},
        library::{Library, PageId},
    },
    model::{availability::Os, uri},
    text::{fold, one_line},
};

const MAX_JOINED_WORDS: usize = 8;
pub const RESOLVED_MENTIONS: usize = 40;

#[derive(Debug, Default)]
pub struct Reading {
    /// For each name in the query, its pages, the likeliest first.
    pub names: Vec<Vec<Match>>,
    /// Pages that belong beside the names: the type of a member, the nearest real names.
    pub related: Vec<PageId>,
    /// Names that no page has.
    pub missing: Vec<String>,
    /// One of them may be an inherited member.
    pub may_be_inherited: bool,
    /// The query holds nothing but names.
    pub only_names: bool,
    /// It names an API, and not only a framework or a platform.
    pub names_api: bool,
    /// The symbols that a sentence names, the rarest first. Guesses and much-used ones are not in `names`: people
    /// name what they have, and ask for something else.
    pub subjects: Vec<PageId>,
}

impl Reading {
    pub(super) fn note_bearing(&mut self, mention: &Mention, bearing: Bearing) {
        if bearing != Bearing::Exact {
            self.missing.push(one_line(mention.text, 120));
            self.may_be_inherited |= bearing == Bearing::PerhapsInherited;
        }
    }

    fn lookup(names: Vec<Vec<Match>>) -> Self {
        Self { names, only_names: true, names_api: true, ..Self::default() }
    }
}

/// Words that ask about a name without adding to it, and Swift's own.
#[rustfmt::skip]
fn is_filler(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    words::is_stop_word(&lower) || matches!(lower.as_str(),
        "use" | "using" | "used" | "usage" | "want" | "need" | "work" | "works" | "app" | "about" | "explain" | "overview"
        | "example" | "examples" | "docs" | "documentation" | "reference" | "vs" | "versus" | "difference"
        | "between" | "framework" | "modifier" | "method" | "function" | "property" | "class" | "struct" | "enum"
        | "protocol" | "macro" | "wrapper" | "operator" | "api" | "try" | "await" | "let" | "var" | "func" | "self"
        | "return" | "guard" | "else" | "true" | "false" | "nil" | "private" | "override" | "static" | "import")
}

/// `is_filtered` where a filter may remove the likely namesakes.
pub fn read(library: &Library, query: &str, is_filtered: bool) -> Result<Reading> {
    let mut resolver = Resolver::new(library);
    resolver.exhaustive = is_filtered;
    let reading = read_with(&mut resolver, query);
    resolver.finish(reading)
}

fn read_with(resolver: &mut Resolver, query: &str) -> Reading {
    let query = uri::unwrapped(query);
    let direct = [lookup::by_address, lookup::by_operator, lookup::by_message]
        .iter()
        .map(|by| by(resolver, query))
        .find(|found| !found.is_empty());
    if let Some(found) = direct {
        return Reading::lookup(vec![found]);
    }
    let all = mention::mentions(query);
    let top: Vec<&Mention> = all.iter().filter(|mention| !mention.nested).collect();
    let mut reading = read_whole(resolver, &top).unwrap_or_else(|| read_parts(resolver, &top));
    if !reading.only_names {
        sentence::add_selector(resolver, query, &mut reading);
    }
    if let Some(titled) = lookup::by_title(resolver, query, &top) {
        // A symbol or a framework of that very name stays ahead of an article.
        let is_exact =
            resolver.library.title(titled[0].id) == query || query.contains(resolver.library.title(titled[0].id));
        let keeps_lead = reading.only_names && reading.missing.is_empty() && (top.len() == 1 || !is_exact);
        reading.names.insert(if keeps_lead { reading.names.len() } else { 0 }, titled);
        reading.missing.clear();
    }
    if reading.only_names {
        let arguments = all
            .iter()
            .filter(|mention| mention.nested && (mention.sigil == Sigil::KeyPath || mention.is_capitalized()));
        reading.related.extend(arguments.take(3).filter_map(|mention| {
            resolver
                .resolve(mention)
                .matches
                .first()
                .map(|found| found.id)
                .filter(|&id| is_prominent(resolver.library, id))
        }));
    }
    reading
}

/// Whether people would type this page's name as a plain word.
pub fn is_prominent(library: &Library, id: PageId) -> bool {
    let entry = library.entry(id);
    let is_main_type = entry.has(Flag::TopLevel) && entry.has(Flag::HasSummary) && entry.kind().is_type();
    entry.has(Flag::InVocabulary) || is_main_type && library.framework_of(id).weight > 0.0
}

/// A query that is one name in several words, one word, or a framework.
fn read_whole(resolver: &Resolver, top: &[&Mention]) -> Option<Reading> {
    if top.iter().any(|mention| mention.is_code()) {
        return None;
    }
    let content: Vec<&Mention> = top.iter().copied().filter(|mention| !is_filler(mention.text)).collect();
    let trimmed = &top[..top.len() - usize::from(top.len() > 1 && is_filler(top[top.len() - 1].text))];
    let spellings = [top, trimmed, &content].into_iter().filter(|words| (1..=MAX_JOINED_WORDS).contains(&words.len()));
    spellings.into_iter().find_map(|words| read_framework(resolver, words).or_else(|| read_joined(resolver, words)))
}

fn read_framework(resolver: &Resolver, words: &[&Mention]) -> Option<Reading> {
    let key = fold(&joined(words));
    let root = |key: &str| resolver.library.framework_roots(key).find(|&root| resolver.library.kind(root).is_page());
    let symbols = resolver.resolve(&Mention::word(&joined(words))).matches;
    // People drop the "Core" or the "Kit", but a type of that name is likelier meant.
    let is_taken = symbols.first().is_some_and(|found| {
        is_prominent(resolver.library, found.id) && resolver.library.entry(found.id).has(Flag::TopLevel)
    });
    let nicknamed = || {
        [format!("core{key}"), format!("{key}kit")]
            .iter()
            .find_map(|key| root(key))
            .filter(|_| !is_taken && key.len() > 1)
    };
    let root = root(&key).or_else(nicknamed)?;
    let related =
        symbols.iter().take(3).map(|found| found.id).filter(|&id| is_prominent(resolver.library, id)).collect();
    Some(Reading { names_api: false, related, ..Reading::lookup(vec![vec![resolver.plain(root, 0.0)]]) })
}

fn read_joined(resolver: &Resolver, words: &[&Mention]) -> Option<Reading> {
    let name = joined(words);
    let found = resolver.resolve(&Mention::word(&name)).matches;
    let first = found.first()?.id;
    let entry = resolver.library.entry(first);
    let is_identifier = words::parts(resolver.library.signature(first).base).count() > words.len().min(2);
    let is_exact = resolver.library.signature(first).base == name;
    let is_spelled_so = words.len() == 1 && (words[0].is_compound() || words[0].is_capitalized() && is_exact);
    if is_prominent(resolver.library, first)
        || is_spelled_so
        || is_identifier && (words.len() == 1 || entry.has(Flag::HasSummary))
    {
        let is_term = Os::parse(&name).is_some() || matches!(name.as_str(), "API" | "JSON");
        return Some(Reading { names_api: !is_term, ..Reading::lookup(vec![found]) });
    }
    // An everyday word that some obscure page bears is a question too.
    let is_sole_bearer = found.iter().filter(|other| resolver.library.title(other.id) == name).count() == 1;
    (words.len() == 1).then(|| Reading {
        names: if is_exact && is_sole_bearer { vec![found] } else { Vec::new() },
        ..Reading::default()
    })
}

fn read_parts(resolver: &mut Resolver, top: &[&Mention]) -> Reading {
    let rest = take_frameworks(resolver, top);
    let is_declared = |at: usize| at > 0 && matches!(rest[at - 1].text, "let" | "var") && !rest[at].is_code();
    let is_content = |at: usize| rest[at].is_code() || !is_filler(rest[at].text) && !is_declared(at);
    let content: Vec<&Mention> = (0..rest.len()).filter(|&at| is_content(at)).map(|at| rest[at]).collect();
    let (spelled, plain): (Vec<&Mention>, Vec<&Mention>) = content
        .iter()
        .partition(|mention| mention.is_code() || mention.is_compound() && Os::parse(mention.text).is_none());

    let is_scoped = !resolver.frameworks.is_empty() && spelled.is_empty() && content.len() <= 4;
    let in_scope = |reading: &Reading| {
        let Some(first) = reading.names.first().filter(|_| reading.only_names).map(|matches| matches[0].id) else {
            return false;
        };
        // In "SwiftUI navigation" the word is a topic, though some member bears it.
        let is_topic = content.len() == 1 && !resolver.library.entry(first).has(Flag::TopLevel);
        !is_topic && resolver.frameworks.contains(&resolver.library.framework_id(first))
    };
    if is_scoped && let Some(reading) = read_joined(resolver, &content).filter(in_scope) {
        return reading;
    }
    if let Some(reading) = read_member_words(resolver, &content, &rest) {
        return reading;
    }
    let is_line_of_code = spelled.iter().any(|mention| mention.is_code())
        && (rest.len() < plain.len() * 2 + 3
            && plain.len() <= 2
            && top.iter().any(|word| matches!(word.text, "let" | "var" | "try" | "func" | "await")));
    let is_name = |mention: &&Mention| {
        mention.is_capitalized()
            && resolver.resolve(mention).matches.first().is_some_and(|found| is_prominent(resolver.library, found.id))
    };
    let lists_names = !content.is_empty() && content.len() <= RESOLVED_MENTIONS && plain.iter().all(is_name);
    if lists_names || is_line_of_code {
        return read_names(resolver, if lists_names { &content } else { &spelled });
    }
    if let [word] = content[..]
        && resolver.frameworks.is_empty()
        && fulltext::pages_with(resolver.library, word.text) == 0
        && word.text.is_ascii()
    {
        return read_names(resolver, &content);
    }
    sentence::read_sentence(resolver, &content)
}

/// Notes the frameworks that the query names, and returns its other mentions.
fn take_frameworks<'q, 'm>(resolver: &mut Resolver, top: &[&'m Mention<'q>]) -> Vec<&'m Mention<'q>> {
    let (mut rest, mut at) = (Vec::new(), 0);
    while at < top.len() {
        let named = (1..=3.min(top.len() - at)).rev().find_map(|count| {
            let words = &top[at..at + count];
            let frameworks = resolver.library.frameworks_named(&fold(&joined(words)));
            (!frameworks.is_empty() && !words.iter().any(|word| word.is_code())).then_some((count, frameworks))
        });
        let (count, frameworks) = named.unwrap_or((1, &[]));
        resolver.frameworks.extend(frameworks);
        // "network" and "contacts" are everyday words too, so in lower case they stay in the query.
        let is_word = count == 1
            && top.len() > 2
            && !top[at].is_capitalized()
            && frameworks.first().is_some_and(|&place| {
                let module = &resolver.library.framework(place).module;
                words::parts(module).count() == 1 && module != "Swift"
            });
        if frameworks.is_empty() || is_word {
            rest.push(top[at]);
        }
        at += count;
    }
    rest
}

/// A type and a few words for one of its members: `URLRequest timeout`.
fn read_member_words(resolver: &Resolver, content: &[&Mention], typed: &[&Mention]) -> Option<Reading> {
    let words_typed = typed.len();
    let [first, .., last] = content else { return None };
    if content.len() > 5 || words_typed > content.len() + 1 {
        return None;
    }
    // "what replaces UIWebView" is about the type, where "title of UIButton" is not.
    let type_last = (words_typed == content.len() || typed[words_typed - 2].text == "of")
        .then(|| (last, &content[..content.len() - 1]));
    [(first, &content[1..])].into_iter().chain(type_last).find_map(|(name, described)| {
        if described.iter().any(|word| word.is_code() || word.is_compound() && word.is_capitalized())
            || name.last().call.is_some()
        {
            return None;
        }
        let types = if name.is_code() { resolver.resolve(name).matches } else { resolver.types(name.text) };
        let owner = *types.first().filter(|owner| resolver.library.kind(owner.id).is_type())?;
        let is_plain_word = words::parts(resolver.library.title(owner.id)).count() == 1;
        if is_plain_word && !(name.is_capitalized() && is_prominent(resolver.library, owner.id))
            || !name.is_code() && !resolver.library.entry(owner.id).has(Flag::TopLevel)
        {
            return None;
        }
        let described: Vec<&str> = described.iter().map(|word| word.text).collect();
        let mut members = near::by_member_words(resolver, &owner, &described);
        let is_whole_name = |id: PageId| fold(resolver.library.signature(id).base) == fold(&described.concat());
        let could_be_name = described.iter().all(|word| word.starts_with(char::is_uppercase));
        members.retain(|member| {
            is_whole_name(member.id) || !could_be_name && (!is_plain_word || member.through.is_none())
        });
        // Words that only deprecated members' names hold are more likely a topic.
        let is_meant = |id: PageId| is_whole_name(id) || !resolver.library.availability(id).deprecated_everywhere();
        members
            .iter()
            .any(|member| is_meant(member.id))
            .then(|| Reading { related: vec![owner.id], ..Reading::lookup(vec![members]) })
    })
}

fn read_names(resolver: &Resolver, mentions: &[&Mention]) -> Reading {
    let mut reading = Reading::lookup(Vec::new());
    let mut mentions = mentions.to_vec();
    // In a line of code, the calls say more than the variables beside them.
    mentions.sort_by_key(|mention| !mention.is_code());
    let has_code = mentions.first().is_some_and(|first| first.is_code());
    for mention in mentions.into_iter().take(RESOLVED_MENTIONS) {
        let is_variable = has_code && !mention.is_code() && !mention.is_capitalized();
        let guessing = if is_variable { Guessing::Off } else { Guessing::On };
        let Lookup { matches: mut found, along: related, bearing } = lookup::look_up(resolver, mention, guessing);
        // In `urls(for: a, in: b).first`, the call is the subject.
        if let [.., call, last] = &mention.path[..]
            && last.call.is_none()
            && call.call.as_ref().is_some_and(|call| call.labels.len() > 1)
        {
            reading.names.extend(related.first().map(|&id| vec![resolver.plain(id, 0.0)]));
            found.truncate(1);
        }
        if !is_variable {
            reading.note_bearing(mention, bearing);
        }
        reading.names.extend(Some(found).filter(|found| !found.is_empty()));
        reading.related.extend(related);
    }
    reading
}

fn joined(words: &[&Mention]) -> String {
    words.iter().map(|word| word.text).collect()
}
