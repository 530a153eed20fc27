//! Whether names exist and run on a target. Only a name as it is really spelled gets a verdict.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::Snapshot;
use crate::{
    error::{Error, Result},
    index::catalog::entry::Id,
    model::{
        markdown,
        target::{Fit, Target},
        uri,
    },
    parallel,
    resolve::{Match, Resolver, lookup::Guessing, mention, near::MemberNames},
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

impl From<&Fit> for Verdict {
    fn from(fit: &Fit) -> Self {
        match fit {
            Fit::Available => Self::Available,
            Fit::Deprecated => Self::Deprecated,
            Fit::Unavailable(_) => Self::Unavailable,
            Fit::Unknown => Self::Unknown,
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

    fn advise_of_shortfall(&mut self, subject: &str, fit: &Fit) {
        if let Some(shortfall) = shortfall(subject, fit) {
            self.advise(&format!("{shortfall}."));
        }
        if let Some(guard) = fit.guard() {
            self.advise(&format!("Guard it with `{guard}`."));
        }
    }
}

impl Checks {
    pub fn has_failures(&self) -> bool {
        self.results.iter().any(|check| matches!(check.finding.verdict, Verdict::Unavailable | Verdict::NotFound))
    }
}

impl Snapshot {
    pub fn check(&self, names: &[String], target: &Target) -> Result<Checks> {
        Error::check_limit("names in one call", names.len(), MAX_NAMES)?;
        names.iter().try_for_each(|name| Error::check_limit("bytes in a name", name.len(), MAX_NAME_BYTES))?;
        if names.is_empty() {
            return Err(Error::usage("no names to check", "Give names such as NavigationStack or UIButton.isEnabled."));
        }
        let is_long = names.len() > SHORT_LIST;
        let check_each = |names: &[String]| {
            let checker = Checker {
                resolver: Resolver::new(self),
                target,
                max_candidates: if is_long { 2 } else { 8 },
                member_names: RefCell::default(),
            };
            names.iter().map(|name| checker.check(name.trim())).collect::<Result<Vec<Check>>>()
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
}

struct Checker<'a> {
    resolver: Resolver<'a>,
    target: &'a Target,
    max_candidates: usize,
    /// Invented members often come several to a type.
    member_names: RefCell<FxHashMap<Id, MemberNames>>,
}

impl Checker<'_> {
    fn check(&self, name: &str) -> Result<Check> {
        let meant = self.resolver.meant(uri::unwrapped(name));
        let Some(first) = meant.first() else { return Ok(self.not_found(name)) };
        let distinct = self.distinct(&meant);
        let agree = distinct.iter().all(|found| self.verdict(found) == self.verdict(first));
        let finding = if agree {
            self.with_context(self.finding(name.into(), first)?, name, &meant)
        } else {
            Finding::unplaced(name, Verdict::Ambiguous, AMBIGUOUS.into())
        };
        let catalog = self.resolver.catalog;
        let are_overloads = distinct.iter().all(|found| catalog.owner(found.id) == catalog.owner(first.id));
        let is_listed = !agree || are_overloads && distinct.len() > 1;
        let candidates = if is_listed { self.candidates(&distinct)? } else { Vec::new() };
        Ok(Check { finding, suggestions: Vec::new(), candidates })
    }

    /// The first of each owner's pages of one availability.
    fn distinct(&self, matches: &[Match]) -> Vec<Match> {
        let catalog = self.resolver.catalog;
        let mut seen = FxHashSet::default();
        matches
            .iter()
            .copied()
            .filter(|found| seen.insert((catalog.owner(found.id), catalog.support(found.id))))
            .collect()
    }

    /// Where the list is cut, every verdict still shows.
    fn candidates(&self, distinct: &[Match]) -> Result<Vec<Finding>> {
        let mut listed: Vec<Finding> = Vec::new();
        for found in distinct {
            if listed.len() < self.max_candidates || listed.iter().all(|other| other.verdict != self.verdict(found)) {
                listed.push(self.finding(self.resolver.catalog.full_name(found.id), found)?);
            }
        }
        Ok(listed)
    }

    /// An inherited member is of no use where the type that was named is unavailable.
    fn fit(&self, found: &Match) -> Fit {
        let fit = |id: Id| self.target.fit(self.resolver.catalog.support(id));
        found.through.map(fit).filter(Fit::is_unavailable).unwrap_or_else(|| fit(found.id))
    }

    fn verdict(&self, found: &Match) -> Verdict {
        Verdict::from(&self.fit(found))
    }

    fn finding(&self, name: String, found: &Match) -> Result<Finding> {
        let Resolver { snapshot, catalog, .. } = self.resolver;
        let (row, fit) = (snapshot.row(found.id)?, self.fit(found));
        let owner = catalog.owner(found.id);
        let mut availability = row.availability();
        if let Some(owner) = owner.filter(|&owner| availability.is_empty() && catalog.entry(owner).shape().is_page()) {
            availability = snapshot.row(owner)?.availability();
        }
        let mut finding =
            Finding { name, verdict: Verdict::from(&fit), uri: Some(row.uri), availability, advice: None };
        if let Some(owner) = owner.filter(|_| found.through.is_some()) {
            finding.advise(&format!("Found on {}.", catalog.title(owner)));
        }
        finding.advise_of_shortfall("It", &fit);
        if fit == Fit::Deprecated
            && let Some(advice) = markdown::deprecation_advice(&row.content)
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
    fn replacement_shortfalls(&self, advice: &str, deprecated: Id) -> Vec<String> {
        let shortfall = |(name, id): (&str, Id)| shortfall(name, &self.target.fit(self.resolver.catalog.support(id)));
        self.resolver.replacements(advice, deprecated).into_iter().filter_map(shortfall).collect()
    }

    /// Adds what the code around the name changes: the members among its arguments, and a receiver left unsaid.
    fn with_context(&self, mut finding: Finding, name: &str, meant: &[Match]) -> Finding {
        let Some(mention) = mention::mentions(name).into_iter().next() else { return finding };
        if finding.verdict == Verdict::Unavailable {
            let is_usable = |other: &&Match| self.verdict(other) == Verdict::Available;
            if let Some(other) = self.resolver.on_other_receivers(&mention, meant[0].id).iter().find(is_usable) {
                finding.advise(&format!("{} is available.", self.resolver.catalog.full_name(other.id)));
            }
            return finding;
        }
        for (argument, members) in self.resolver.member_arguments(&mention, meant) {
            match members.first() {
                None => finding.advise(&format!("Its argument `{argument}` was not found, so it is unchecked.")),
                Some(first) if members.iter().all(|member| self.fit(member).is_unavailable()) => {
                    finding.verdict = Verdict::Unavailable;
                    finding.advise_of_shortfall(&format!("Its argument `{argument}`"), &self.fit(first));
                }
                Some(_) => {}
            }
        }
        finding
    }

    fn not_found(&self, name: &str) -> Check {
        let (resolver, catalog) = (&self.resolver, self.resolver.catalog);
        let mut finding = Finding::unplaced(name, Verdict::NotFound, NOT_FOUND.into());
        let mentions = mention::mentions(name);
        let Some(mention) = mentions.first() else {
            return Check { finding, suggestions: Vec::new(), candidates: Vec::new() };
        };
        let resolution = resolver.resolve(mention);
        if mention.is_capitalized() && resolution.is_unanchored && resolver.types(mention.path[0].name).is_empty() {
            finding.advise(&format!("The type {} is not in it either.", one_line(mention.path[0].name, 100)));
        }
        let ids: Vec<Id> = match resolution.owners.first() {
            Some(&owner) if resolution.matches.is_empty() => {
                let mut by_owner = self.member_names.borrow_mut();
                let members = by_owner.entry(owner).or_insert_with(|| resolver.member_names(owner));
                members.nearest(mention.last().name, MAX_SUGGESTIONS)
            }
            _ if mentions.iter().filter(|mention| !mention.nested).count() > 1 => {
                Resolver::new(resolver.snapshot).read(name).names.concat().iter().map(|found| found.id).collect()
            }
            _ => resolver.look_up(mention, Guessing::On).matches.iter().map(|found| found.id).collect(),
        };
        let mut suggestions: Vec<String> =
            ids.iter().take(2 * MAX_SUGGESTIONS).map(|&id| catalog.full_name(id)).collect();
        suggestions.dedup();
        suggestions.truncate(MAX_SUGGESTIONS);
        Check { finding, suggestions, candidates: Vec::new() }
    }
}

/// `NavigationStack needs iOS 16`, `It is not on tvOS`
fn shortfall(subject: &str, fit: &Fit) -> Option<String> {
    fit.shortfall().map(|shortfall| format!("{subject} {}", shortfall.replace("not on", "is not on")))
}
