//! Whether names exist and run on a target. Only a name as it is really spelled gets a verdict.

mod exact;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    index::library::{Library, PageId},
    model::{
        target::{Target, Usability},
        uri,
    },
    parallel,
    resolve::{
        Match, Resolver,
        inherited::{self, PerhapsInherited},
        lookup::{self, Guessing},
        mention,
        near::{self, MemberNames},
        reading,
    },
    text::one_line,
};

const MAX_NAMES: usize = 200;
const MAX_NAME_BYTES: usize = 1000;
/// A longer list is checked on two cores, and lists fewer of each name's overloads.
pub const SHORT_LIST: usize = 25;
const MAX_SUGGESTIONS: usize = 4;
const AMBIGUOUS: &str = "Its overloads or namesakes differ; give the type and the labels.";
const NOT_FOUND: &str = "Not in this documentation: it may not exist, or be newer than this Xcode.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Available,
    Deprecated,
    Unavailable,
    Unknown,
    Ambiguous,
    NotFound,
}

impl From<&Usability> for Verdict {
    fn from(usability: &Usability) -> Self {
        match usability {
            Usability::Available => Self::Available,
            Usability::Deprecated => Self::Deprecated,
            Usability::Unavailable(_) => Self::Unavailable,
            Usability::Unknown => Self::Unknown,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Checks {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    pub results: Vec<Check>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    #[serde(flatten)]
    pub finding: Finding,
    /// The nearest real names.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub suggestions: Vec<String>,
    /// The overloads or namesakes, where they differ in availability.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub candidates: Vec<Finding>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub name: String,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uri: Option<String>,
    pub availability: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
}

impl Finding {
    fn unplaced(name: &str, verdict: Verdict, advice: String) -> Self {
        Self { name: name.into(), verdict, uri: None, availability: Vec::new(), advice: Some(advice) }
    }

    fn advise(&mut self, sentence: &str) {
        self.advice =
            Some(self.advice.take().map_or_else(|| sentence.into(), |earlier| format!("{earlier} {sentence}")));
    }

    fn advise_of_shortfall(&mut self, subject: &str, usability: &Usability) {
        if let Some(shortfall) = shortfall(subject, usability) {
            self.advise(&format!("{shortfall}."));
        }
        if let Some(guard) = usability.guard() {
            self.advise(&format!("Guard it with `{guard}`."));
        }
    }
}

impl Checks {
    pub fn has_failures(&self) -> bool {
        self.results.iter().any(|check| matches!(check.finding.verdict, Verdict::Unavailable | Verdict::NotFound))
    }
}

pub fn check(library: &Library, names: &[String], target: &Target) -> Result<Checks> {
    Error::check_limit("names in one call", names.len(), MAX_NAMES)?;
    names.iter().try_for_each(|name| Error::check_limit("bytes in a name", name.len(), MAX_NAME_BYTES))?;
    if names.is_empty() {
        return Err(Error::usage("no names to check", "Give names such as NavigationStack or UIButton.isEnabled."));
    }
    let is_long = names.len() > SHORT_LIST;
    let check_each = |names: &[String]| {
        let checker = Checker {
            resolver: Resolver::new(library),
            target,
            max_candidates: if is_long { 2 } else { 8 },
            member_names: RefCell::default(),
        };
        let checks = names.iter().map(|name| checker.check(name.trim())).collect::<Result<Vec<Check>>>()?;
        checker.resolver.finish(checks)
    };
    let results = if is_long {
        let (first, second) = names.split_at(names.len() / 2);
        let (first, second) = parallel::both(|| check_each(first), || check_each(second));
        first?.into_iter().chain(second?).collect()
    } else {
        check_each(names)?
    };
    Ok(Checks { target: (!target.is_none()).then(|| target.to_string()), results })
}

struct Checker<'a> {
    resolver: Resolver<'a>,
    target: &'a Target,
    max_candidates: usize,
    /// Invented members often come several to a type.
    member_names: RefCell<FxHashMap<PageId, MemberNames>>,
}

impl Checker<'_> {
    fn check(&self, name: &str) -> Result<Check> {
        let meant = exact::meant(&self.resolver, uri::unwrapped(name));
        let Some(first) = meant.first() else { return self.not_found(name) };
        let distinct = self.distinct(&meant);
        let agree = distinct.iter().all(|found| self.verdict(found) == self.verdict(first));
        let finding = if agree {
            self.with_context(self.finding(name.into(), first)?, name, &meant)
        } else {
            Finding::unplaced(name, Verdict::Ambiguous, AMBIGUOUS.into())
        };
        let library = self.resolver.library;
        let are_overloads = distinct.iter().all(|found| library.owner(found.id) == library.owner(first.id));
        let is_listed = !agree || are_overloads && distinct.len() > 1;
        let candidates = if is_listed { self.candidates(&distinct)? } else { Vec::new() };
        Ok(Check { finding, suggestions: Vec::new(), candidates })
    }

    /// The first of each owner's pages of one availability.
    fn distinct(&self, matches: &[Match]) -> Vec<Match> {
        let library = self.resolver.library;
        let mut seen = FxHashSet::default();
        matches
            .iter()
            .copied()
            .filter(|found| seen.insert((library.owner(found.id), library.availability(found.id))))
            .collect()
    }

    /// Where the list is cut, every verdict still shows.
    fn candidates(&self, distinct: &[Match]) -> Result<Vec<Finding>> {
        let mut listed: Vec<Finding> = Vec::new();
        for found in distinct {
            if listed.len() < self.max_candidates || listed.iter().all(|other| other.verdict != self.verdict(found)) {
                listed.push(self.finding(self.resolver.library.full_name(found.id), found)?);
            }
        }
        Ok(listed)
    }

    /// An inherited member is of no use where the type that was named is unavailable.
    fn usability(&self, found: &Match) -> Usability {
        let usability = |id: PageId| self.target.usability(self.resolver.library.availability(id));
        found.through.map(usability).filter(Usability::is_unavailable).unwrap_or_else(|| usability(found.id))
    }

    fn verdict(&self, found: &Match) -> Verdict {
        Verdict::from(&self.usability(found))
    }

    fn finding(&self, name: String, found: &Match) -> Result<Finding> {
        let library = self.resolver.library;
        let (page, usability) = (library.load(found.id)?, self.usability(found));
        let owner = library.owner(found.id);
        let mut availability = page.availability();
        if let Some(owner) = owner.filter(|&owner| availability.is_empty() && library.kind(owner).is_page()) {
            availability = library.load(owner)?.availability();
        }
        let mut finding = Finding {
            name,
            verdict: Verdict::from(&usability),
            uri: Some(page.uri.clone()),
            availability,
            advice: None,
        };
        if let Some(owner) = owner.filter(|_| found.through.is_some()) {
            finding.advise(&format!("Found on {}.", library.title(owner)));
        }
        finding.advise_of_shortfall("It", &usability);
        if usability == Usability::Deprecated
            && let Some(advice) = page.deprecation_advice()
        {
            finding.advise(&one_line(advice, 300));
            let shortfalls = self.replacement_shortfalls(advice, found.id);
            if !shortfalls.is_empty() {
                finding.advise(&format!("But {}.", shortfalls.join(", and ")));
            }
        }
        Ok(finding)
    }

    /// The replacements that a deprecation names and the target cannot use.
    fn replacement_shortfalls(&self, advice: &str, deprecated: PageId) -> Vec<String> {
        let shortfall = |(name, id): (&str, PageId)| {
            shortfall(name, &self.target.usability(self.resolver.library.availability(id)))
        };
        exact::replacements(&self.resolver, advice, deprecated).into_iter().filter_map(shortfall).collect()
    }

    /// Adds what the code around the name changes: the members among its arguments, and a receiver left unsaid.
    fn with_context(&self, mut finding: Finding, name: &str, meant: &[Match]) -> Finding {
        let Some(mention) = mention::mentions(name).into_iter().next() else { return finding };
        if finding.verdict == Verdict::Unavailable {
            let is_usable = |other: &&Match| self.verdict(other) == Verdict::Available;
            if let Some(other) = exact::on_other_receivers(&self.resolver, &mention, meant[0].id).iter().find(is_usable)
            {
                finding.advise(&format!("{} is available.", self.resolver.library.full_name(other.id)));
            }
            return finding;
        }
        for (argument, members) in exact::member_arguments(&self.resolver, &mention, meant) {
            match members.first() {
                None => finding.advise(&format!("Its argument `{argument}` was not found, so it is unchecked.")),
                Some(first) if members.iter().all(|member| self.usability(member).is_unavailable()) => {
                    finding.verdict = Verdict::Unavailable;
                    finding.advise_of_shortfall(&format!("Its argument `{argument}`"), &self.usability(first));
                }
                Some(_) => {}
            }
        }
        finding
    }

    fn not_found(&self, name: &str) -> Result<Check> {
        let (resolver, library) = (&self.resolver, self.resolver.library);
        let mut finding = Finding::unplaced(name, Verdict::NotFound, NOT_FOUND.into());
        let mentions = mention::mentions(name);
        let Some(mention) = mentions.first() else {
            return Ok(Check { finding, suggestions: Vec::new(), candidates: Vec::new() });
        };
        let resolution = resolver.resolve(mention);
        let perhaps = inherited::find(resolver, mention, &resolution);
        if let Some(PerhapsInherited { heir, .. }) = perhaps {
            let advice =
                format!("{} may inherit it: this documentation does not list its supertypes.", library.title(heir));
            finding = Finding::unplaced(name, Verdict::Unknown, advice);
        } else if mention.is_capitalized()
            && resolution.is_unanchored
            && resolver.types(mention.path[0].name).is_empty()
        {
            finding.advise(&format!("The type {} is not in it either.", one_line(mention.path[0].name, 100)));
        }
        let ids: Vec<PageId> = match resolution.owners.first() {
            _ if let Some(perhaps) = perhaps => perhaps.members.iter().map(|found| found.id).collect(),
            Some(&owner) if resolution.matches.is_empty() => {
                let mut by_owner = self.member_names.borrow_mut();
                let members = by_owner.entry(owner).or_insert_with(|| near::member_names(resolver, owner));
                members.nearest(mention.last().name, MAX_SUGGESTIONS)
            }
            _ if mentions.iter().filter(|mention| !mention.nested).count() > 1 => {
                reading::read(library, name, false)?.names.concat().iter().map(|found| found.id).collect()
            }
            _ => lookup::look_up(resolver, mention, Guessing::On).matches.iter().map(|found| found.id).collect(),
        };
        let mut suggestions: Vec<String> =
            ids.iter().take(2 * MAX_SUGGESTIONS).map(|&id| library.full_name(id)).collect();
        suggestions.dedup();
        suggestions.truncate(MAX_SUGGESTIONS);
        Ok(Check { finding, suggestions, candidates: Vec::new() })
    }
}

/// `NavigationStack needs iOS 16`, `It is not on tvOS`
fn shortfall(subject: &str, usability: &Usability) -> Option<String> {
    usability.shortfall().map(|shortfall| format!("{subject} {}", shortfall.replace("not on", "is not on")))
}
