//! Whether names exist and run on a target. Only a name as it is really spelled gets a verdict.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Snapshot,
    mention::{self, Call, Mention, Sigil},
    near::MemberNames,
    page::AS_LIKELY,
    resolve::{LabelFit, Match, Resolver, label_fit},
};
use crate::{
    corpus::{
        layout,
        target::{Fit, Target},
        uri::{self, Uri},
    },
    error::{Error, Result},
    index::{Id, Key, Shape, flag},
    text::{fold, one_line},
};

pub const MAX_NAMES: usize = 200;
const MAX_NAME_BYTES: usize = 1000;
const MAX_CANDIDATES: usize = 8;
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
        let checker = Checker { resolver: Resolver::new(self), target, member_names: RefCell::default() };
        let results = names.iter().map(|name| checker.check(name.trim())).collect::<Result<_>>()?;
        Ok(Checks { target: (!target.is_none()).then(|| target.to_string()), results })
    }
}

struct Checker<'a> {
    resolver: Resolver<'a>,
    target: &'a Target,
    /// Invented members often come several to a type.
    member_names: RefCell<FxHashMap<Id, MemberNames>>,
}

impl Checker<'_> {
    fn check(&self, name: &str) -> Result<Check> {
        let catalog = self.resolver.catalog;
        let unplaced = |verdict, advice: &str| Finding {
            name: name.into(),
            verdict,
            uri: None,
            availability: Vec::new(),
            advice: Some(advice.into()),
        };
        let meant = self.meant(self.exact_matches(uri::unwrapped(name)));
        let Some(first) = meant.first() else {
            return Ok(Check {
                finding: unplaced(Verdict::NotFound, NOT_FOUND),
                suggestions: self.suggestions(name),
                candidates: Vec::new(),
            });
        };
        let mut distinct: Vec<&Match> = Vec::new();
        for found in &meant {
            if distinct.iter().all(|seen| {
                catalog.support(seen.id) != catalog.support(found.id)
                    || catalog.owner(seen.id) != catalog.owner(found.id)
            }) {
                distinct.push(found);
            }
        }
        let verdict = |found: &Match| Verdict::from(&self.fit(found));
        let agree = distinct.iter().all(|found| verdict(found) == verdict(first));
        // Where the list is cut, every verdict still shows.
        let firsts: Vec<bool> = (0..distinct.len())
            .map(|at| distinct[..at].iter().all(|seen| verdict(seen) != verdict(distinct[at])))
            .collect();
        let listed =
            distinct.iter().zip(firsts).enumerate().filter(|&(at, (_, is_first))| is_first || at < MAX_CANDIDATES);
        let differ = distinct.iter().any(|found| catalog.support(found.id) != catalog.support(first.id));
        let is_listed =
            !agree || differ && distinct.iter().all(|found| catalog.owner(found.id) == catalog.owner(first.id));
        let candidates = listed
            .filter(|_| is_listed)
            .map(|(_, (found, _))| self.finding(catalog.full_name(found.id), found))
            .collect::<Result<_>>()?;
        let finding = if agree {
            self.finding(name.into(), first)?
        } else {
            unplaced(Verdict::Ambiguous, "Its overloads or namesakes differ; give the type and the labels.")
        };
        Ok(Check { finding, suggestions: Vec::new(), candidates })
    }

    /// The pages that bear the name itself, and none that only resembles it.
    fn exact_matches(&self, name: &str) -> Vec<Match> {
        let (resolver, catalog) = (&self.resolver, self.resolver.catalog);
        if let Some(uri) = Uri::parse(name) {
            return resolver.snapshot.locate(&uri).map(|id| resolver.plain(id, 0.0)).into_iter().collect();
        }
        let mentions = mention::mentions(name);
        let top: Vec<&Mention> = mentions.iter().filter(|mention| !mention.nested).collect();
        let tail =
            |mention: &Mention| &name[mention.text.as_ptr() as usize - name.as_ptr() as usize + mention.text.len()..];
        let mut found = match top[..] {
            [mention] if tail(mention).trim_matches(['?', '!', ',', ';']).is_empty() => self.spelled_as(mention),
            _ => resolver.by_operator(name),
        };
        if found.is_empty() {
            let roots = resolver.index.framework_roots(&fold(name));
            let titled = catalog
                .keyed(Key::Title(name))
                .chain(catalog.named(&fold(name)).iter().copied())
                .filter(|&id| catalog.title(id) == name);
            let ids = roots.filter(|_| !name.contains('.')).chain(titled).chain(catalog.keyed(Key::Alias(name)));
            found = ids.filter(|&id| catalog.entry(id).shape().is_page()).map(|id| resolver.plain(id, 0.0)).collect();
            super::resolve::sort(&mut found);
        }
        found
    }

    fn spelled_as(&self, mention: &Mention) -> Vec<Match> {
        let catalog = self.resolver.catalog;
        let (last, resolution) = (mention.last(), self.resolver.resolve(mention));
        let starts_at_variable = !mention.is_capitalized() && resolution.along.is_empty();
        if resolution.is_unanchored && !starts_at_variable {
            return Vec::new();
        }
        let is_all_lower = !mention.text.contains(char::is_uppercase);
        let mut found = resolution.matches;
        let is_init_call = |id: Id| catalog.entry(id).shape() == Shape::Initializer && last.name != "init";
        let has_labels = last.call.as_ref().is_some_and(|call| call.labels.iter().any(|&label| label != "_"));
        found.retain(|found| {
            let (entry, base) = (catalog.entry(found.id), catalog.signature(found.id).base);
            let is_spelled_so = base == last.name
                || is_all_lower && base.eq_ignore_ascii_case(last.name)
                || catalog.title(found.id).contains('.') && mention.text.ends_with(catalog.title(found.id))
                || mention.sigil == Sigil::Attribute && entry.has(flag::ATTRIBUTE) && base.ends_with(last.name);
            let takes_call = match &last.call {
                Some(_) if entry.shape().is_type() => !has_labels || mention.sigil == Sigil::Attribute,
                Some(call) => self.accepts(found.id, call),
                None => true,
            };
            takes_call && if is_init_call(found.id) { has_labels } else { is_spelled_so }
        });
        if found.iter().any(|found| catalog.title(found.id) == last.name) && mention.path.len() > 1 {
            found.retain(|found| catalog.signature(found.id).labels.is_none() || found.through.is_some());
        }
        found
    }

    /// Whether a call with these labels compiles: all that it leaves out have defaults.
    fn accepts(&self, id: Id, call: &Call) -> bool {
        let signature = self.resolver.catalog.signature(id);
        match label_fit(call, &signature) {
            // Some pages, of C functions above all, have no labels in their titles.
            LabelFit::Differs => signature.labels.is_none() && call.labels.is_empty(),
            LabelFit::Same => true,
            // `name()` is how people write any function.
            LabelFit::Omits(_) if call.labels.is_empty() => true,
            LabelFit::Omits(_) => self.resolver.snapshot.row(id).is_ok_and(|row| {
                let declared = row
                    .declaration()
                    .and_then(|code| code[code.find(signature.base)?..].split_once('('))
                    .map_or("", |(_, list)| list);
                let mut given = call.labels.iter().peekable();
                let parameters = signature.labels().zip(mention::arguments(declared));
                let required = parameters
                    .filter(|(label, code)| given.next_if(|given| *given == label).is_none() && !code.contains(" = "));
                // A last closure may trail the call, or be awaited in its place.
                required.into_iter().all(|(_, code)| code.contains("->"))
            }),
        }
    }

    /// The likeliest match, its overloads that fit as well, and the namesakes that are as likely.
    fn meant(&self, mut matches: Vec<Match>) -> Vec<Match> {
        let catalog = self.resolver.catalog;
        let Some(first) = matches.first().copied() else { return matches };
        matches.retain(|other| {
            let is_overload = catalog.owner(other.id) == catalog.owner(first.id)
                && catalog.signature(other.id).base == catalog.signature(first.id).base;
            let is_twin = is_overload && catalog.title(other.id) == catalog.title(first.id);
            // Without the priors, what is left of a score is how well the labels fit.
            let fits_as_well = is_overload
                && other.score - first.score
                    > (catalog.entry(other.id).prior() - catalog.entry(first.id).prior()).min(0.0) - 0.05;
            is_twin
                || fits_as_well
                || other.score > first.score - AS_LIKELY
                    && !is_overload
                    && !catalog.entry(other.id).has(flag::COPY)
                    && other.through.is_none()
        });
        matches
    }

    /// An inherited member is of no use where the type that was named is unavailable.
    fn fit(&self, found: &Match) -> Fit {
        let fit = |id: Id| self.target.fit(self.resolver.catalog.support(id));
        found.through.map(fit).filter(Fit::is_unavailable).unwrap_or_else(|| fit(found.id))
    }

    fn finding(&self, name: String, found: &Match) -> Result<Finding> {
        let (snapshot, catalog) = (self.resolver.snapshot, self.resolver.catalog);
        let (row, fit) = (snapshot.row(found.id)?, self.fit(found));
        let mut advice = Vec::new();
        if let Some(owner) = catalog.owner(found.id).filter(|_| found.through.is_some()) {
            advice.push(format!("Found on {}.", catalog.title(owner)));
        }
        advice.extend(fit.shortfall().map(|shortfall| format!("It {}.", shortfall.replace("not on", "is not on"))));
        advice.extend(fit.guard().map(|guard| format!("Guard it with `{guard}`.")));
        if fit == Fit::Deprecated
            && let Some(own) = layout::deprecation_advice(&row.content)
        {
            advice.push(one_line(own, 300));
            let shortfalls = self.replacement_shortfalls(own, found.id);
            advice.extend((!shortfalls.is_empty()).then(|| format!("But {}.", shortfalls.join(", and "))));
        }
        let mut availability = row.availability();
        if let Some(owner) =
            catalog.owner(found.id).filter(|&owner| availability.is_empty() && catalog.entry(owner).shape().is_page())
        {
            availability = snapshot.row(owner)?.availability();
        }
        let advice = (!advice.is_empty()).then(|| advice.join(" "));
        Ok(Finding { name, verdict: Verdict::from(&fit), uri: Some(row.uri), availability, advice })
    }

    /// The replacements that a deprecation names and the target cannot use.
    fn replacement_shortfalls(&self, advice: &str, deprecated: Id) -> Vec<String> {
        let catalog = self.resolver.catalog;
        let resolver =
            Resolver { frameworks: vec![catalog.entry(deprecated).framework], ..Resolver::new(self.resolver.snapshot) };
        let mentions = mention::mentions(advice);
        let follows_use =
            |at: usize| at > 0 && mentions[at - 1].text.eq_ignore_ascii_case("use") && mentions[at].is_capitalized();
        let named = mentions
            .iter()
            .enumerate()
            .filter(|&(at, one)| one.is_code() || one.is_compound() || one.quoted || follows_use(at));
        let warn = |(_, mention): (usize, &Mention)| {
            let matches = resolver.resolve(mention).matches;
            let sibling = matches.iter().find(|found| catalog.owner(found.id) == catalog.owner(deprecated));
            let replacement =
                sibling.or(matches.first()).filter(|_| crate::corpus::Os::parse(mention.text).is_none())?;
            let shortfall = self.target.fit(catalog.support(replacement.id)).shortfall()?;
            Some(format!("{} {}", mention.text, shortfall.replace("not on", "is not on")))
        };
        named.take(6).filter_map(warn).collect()
    }

    fn suggestions(&self, name: &str) -> Vec<String> {
        let (resolver, catalog) = (&self.resolver, self.resolver.catalog);
        let mentions = mention::mentions(name);
        let Some(mention) = mentions.first() else { return Vec::new() };
        let resolution = resolver.resolve(mention);
        let ids: Vec<Id> = match resolution.owners.first() {
            Some(&owner) if resolution.matches.is_empty() => self
                .member_names
                .borrow_mut()
                .entry(owner)
                .or_insert_with(|| resolver.member_names(owner))
                .nearest(mention.last().name, 4),
            _ if mentions.iter().filter(|mention| !mention.nested).count() > 1 => {
                Resolver::new(resolver.snapshot).read(name).names.concat().iter().map(|found| found.id).collect()
            }
            _ => resolver.look_up(mention, true).0.iter().map(|found| found.id).collect(),
        };
        let mut names: Vec<String> = ids.into_iter().take(8).map(|id| catalog.full_name(id)).collect();
        names.dedup();
        names.truncate(4);
        names
    }
}
