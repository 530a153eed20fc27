//! A *question*: a query in plain words, taken apart for ranking.
//!
//! Its *topic* is what remains without the words that only say where the asker works, such as "in SwiftUI" or "iOS 17".
//! Those would match every page that speaks of SwiftUI itself, so they become facts about the question instead.

use rustc_hash::FxHashMap;

use super::{
    respell,
    terms::{self, QueryTerm},
};
use crate::{
    index::{
        embeddings::{
            probe::WHOLES,
            table::{self, Token, Tokenizer, Vector},
        },
        fulltext::words,
        library::{FrameworkId, Library, PageId},
    },
    model::availability::Os,
    resolve::reading::Reading,
    text::fold,
};

const MAX_WORDS: usize = 300;
const MAX_TOKENS: usize = 64;
const MAX_FRAMEWORK_WORDS: usize = 3;
/// People name these with any question, whatever has its answer.
const TOOLS: [&str; 5] = ["swift", "xcode", "objectivec", "objc", "apple"];
/// Words by which an agent says what it wants back, and not about what.
const REQUESTS: [&str; 8] = ["documentation", "docs", "example", "examples", "reference", "api", "apis", "framework"];

#[derive(Default)]
pub struct Question {
    /// The topic's terms, the rarest first.
    pub terms: Vec<QueryTerm>,
    pub tokens: Vec<Token>,
    /// The topic; the topic without the names in it; and all that was typed.
    pub vectors: Option<[Vector; WHOLES]>,
    pub frameworks: Vec<FrameworkId>,
    /// Frameworks that it may name: "Swift", "network".
    pub hinted_frameworks: Vec<FrameworkId>,
    pub platforms: Vec<Os>,
    /// The families of the symbols that it names, and how plainly: 1 for a name as it is spelled.
    pub named: FxHashMap<PageId, f32>,
    /// The types that it names and their ancestors, each with its distance.
    pub lineage: FxHashMap<PageId, u8>,
    /// The frameworks of the symbols that it names.
    pub implied_frameworks: Vec<FrameworkId>,
    /// The share of its words that are grammar, which a heap of keywords lacks.
    pub grammar: f32,
    /// The share of the topic's weight that is not in names.
    pub beyond_names: f32,
}

impl Question {
    pub fn read(library: &Library, text: &str, reading: &Reading) -> Self {
        let typed: Vec<String> = words::words(text).take(MAX_WORDS).map(|word| respell::word(library, word)).collect();
        let mut question = Self::default();
        let mut topic = question.take_setting(library, &typed);
        if topic.iter().all(|word| words::is_stop_word(&word.to_lowercase())) {
            topic = typed.iter().map(String::as_str).collect();
        }
        let stop_words = typed.iter().filter(|word| words::is_stop_word(&word.to_lowercase())).count();
        question.grammar = stop_words as f32 / typed.len().max(1) as f32;
        let name_words = question.note_names(library, reading, &topic);

        let mut tokenizer = Tokenizer::default();
        let plain: Vec<&str> = topic.iter().copied().filter(|word| !name_words.contains(word)).collect();
        let (topic, plain) = (topic.join(" "), tokenizer.tokens(&plain.join(" "), MAX_TOKENS));
        question.tokens = tokenizer.tokens(&topic, MAX_TOKENS);
        question.terms = terms::of(library, &topic, terms::QUESTION_BUDGET);
        let weight = |tokens: &[Token]| tokens.iter().map(|token| token.weight()).sum::<f32>();
        question.beyond_names = (weight(&plain) / weight(&question.tokens).max(f32::EPSILON)).min(1.0);
        // Letters that no page has in any word have pieces, but those mean nothing.
        if !question.tokens.is_empty()
            && (!question.terms.is_empty() || typed.iter().any(|word| table::is_word(&word.to_lowercase())))
        {
            let all = tokenizer.tokens(&typed.join(" "), MAX_TOKENS);
            let plain = if plain.is_empty() { &question.tokens } else { &plain };
            question.vectors = Some([&question.tokens, plain, &all].map(|tokens| table::vector_of(tokens)));
        }
        question
    }

    /// Notes the frameworks and platforms, and returns the other words.
    fn take_setting<'w>(&mut self, library: &Library, typed: &'w [String]) -> Vec<&'w str> {
        let (mut topic, mut rest, mut follows_setting) = (Vec::new(), typed, false);
        while let [word, ..] = rest {
            let longest = (1..=MAX_FRAMEWORK_WORDS.min(rest.len())).rev();
            let taken = longest.into_iter().find(|&count| self.note_setting(library, &rest[..count]));
            let is_version = follows_setting && word.bytes().all(|byte| byte.is_ascii_digit());
            if taken.is_none() && !is_version && !REQUESTS.contains(&word.to_lowercase().as_str()) {
                topic.push(word.as_str());
            }
            follows_setting = taken.is_some() || is_version;
            rest = &rest[taken.unwrap_or(1)..];
        }
        topic
    }

    /// Whether the words only say where the asker works.
    fn note_setting(&mut self, library: &Library, words: &[String]) -> bool {
        let folded = fold(&words.concat());
        let unnumbered = if words.len() == 1 { folded.trim_end_matches(|c: char| c.is_ascii_digit()) } else { &folded };
        if let Some(os) = platform_named(unnumbered) {
            self.platforms.push(os);
            self.hinted_frameworks.extend(library.frameworks_named(unnumbered));
            return true;
        }
        let frameworks = library.frameworks_named(unnumbered);
        if TOOLS.contains(&unnumbered) {
            self.hinted_frameworks.extend(frameworks);
            return true;
        }
        let Some(&first) = frameworks.first() else { return false };
        // "network" and "Contacts" are everyday words too, and "Core Data" or "WebKit" half a topic.
        let module = &library.framework(first).module;
        let is_everyday = words::parts(module).count() == 1 && !words[0].starts_with(char::is_uppercase);
        if is_everyday { &mut self.hinted_frameworks } else { &mut self.frameworks }.extend(frameworks);
        Toolkit::of(module).is_some() || module == "Foundation"
    }

    /// Returns the words that are names.
    fn note_names<'w>(&mut self, library: &Library, reading: &Reading, topic: &[&'w str]) -> Vec<&'w str> {
        let mut name_words = Vec::new();
        for &id in &reading.subjects {
            self.note_name(library, id, 1.0);
            let name = library.signature(id).base;
            name_words
                .extend(topic.iter().filter(|word| word.strip_suffix(name).is_some_and(|prefix| prefix.len() <= 2)));
        }
        for word in topic.iter().take(respell::MAX_GUESSED_WORDS) {
            for id in respell::types_meant(library, word, self.frameworks.as_slice(), &self.platforms) {
                if !name_words.contains(word) || library.title(id) != *word {
                    self.note_name(library, id, 0.5);
                }
                name_words.push(word);
            }
        }
        name_words
    }

    fn note_name(&mut self, library: &Library, id: PageId, plainness: f32) {
        let known = self.named.entry(library.family(id)).or_default();
        *known = known.max(plainness);
        self.implied_frameworks.push(library.framework_id(id));
        if library.kind(id).is_type() {
            for (ancestor, distance) in library.lineage(id) {
                self.lineage.entry(ancestor).and_modify(|known| *known = distance.min(*known)).or_insert(distance);
            }
        }
    }
}

fn platform_named(folded: &str) -> Option<Os> {
    match folded {
        "cocoa" | "macintosh" => Some(Os::MacOs),
        "iphone" | "ipad" | "cocoatouch" => Some(Os::Ios),
        "applewatch" => Some(Os::WatchOs),
        "appletv" => Some(Os::TvOs),
        "visionpro" => Some(Os::VisionOs),
        _ if folded.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            Os::parse(folded).filter(|&os| os != Os::DriverKit)
        }
        _ => None,
    }
}

/// The frameworks that do one job, so that an answer in one is of little use to who asks of another.
#[derive(Clone, Copy, PartialEq)]
pub enum Toolkit {
    SwiftUi,
    UiKit,
    AppKit,
}

impl Toolkit {
    pub fn of(module: &str) -> Option<Self> {
        match module {
            "SwiftUI" => Some(Self::SwiftUi),
            "UIKit" => Some(Self::UiKit),
            "AppKit" => Some(Self::AppKit),
            _ => None,
        }
    }
}
