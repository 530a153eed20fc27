//! The pages that a piece of code really names, and none that only resembles it.

use super::{
    AS_LIKELY, Match, Resolver,
    mention::{self, Call, Mention, Segment, Sigil},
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
    model::{availability::Os, uri::Uri},
    text::{fold, offset_in},
};

/// How many of a deprecation's names, or of a call's arguments, are looked up.
const MAX_INNER_NAMES: usize = 6;

impl Resolver<'_> {
    /// The likeliest page of that very name, its overloads that fit as well, and the namesakes that are as likely.
    pub fn meant(&self, name: &str) -> Vec<Match> {
        let catalog = self.catalog;
        let mut matches = self.bearers(name.strip_prefix("import ").map_or(name, str::trim));
        let Some(first) = matches.first().copied() else { return matches };
        matches.retain(|other| {
            let is_overload = catalog.owner(other.id) == catalog.owner(first.id)
                && catalog.signature(other.id).base == catalog.signature(first.id).base;
            if !is_overload {
                let is_own = !catalog.entry(other.id).has(flag::COPY) && other.through.is_none();
                return is_own && other.score > first.score - AS_LIKELY;
            }
            // Without the priors, what is left of a score is how well the labels fit.
            let lower_prior = (catalog.entry(other.id).prior() - catalog.entry(first.id).prior()).min(0.0);
            catalog.title(other.id) == catalog.title(first.id) || other.score - first.score > lower_prior - 0.05
        });
        matches
    }

    fn bearers(&self, name: &str) -> Vec<Match> {
        if let Some(uri) = Uri::parse(name) {
            return self.snapshot.locate(&uri).map(|id| self.plain(id, 0.0)).into_iter().collect();
        }
        let mentions = mention::mentions(name);
        let top: Vec<&Mention> = mentions.iter().filter(|mention| !mention.nested).collect();
        let tail = |mention: &Mention| &name[offset_in(name, mention.text) + mention.text.len()..];
        let found = match top[..] {
            [mention] if tail(mention).trim_matches(['?', '!', ',', ';']).is_empty() => self.spelled_as(mention),
            _ => self.by_operator(name),
        };
        if found.is_empty() { self.titled(name) } else { found }
    }

    /// A framework, a key or an article of this name.
    fn titled(&self, name: &str) -> Vec<Match> {
        let (catalog, key) = (self.catalog, fold(name));
        let roots = self.index.framework_roots(&key).filter(|_| !name.contains('.'));
        let alike = catalog.keyed(Key::Title(name)).chain(catalog.named(&key).iter().copied());
        let ids = roots.chain(alike.filter(|&id| catalog.title(id) == name)).chain(catalog.keyed(Key::Alias(name)));
        self.pages_sorted(ids.map(|id| self.plain(id, 0.0)).collect())
    }

    fn spelled_as(&self, mention: &Mention) -> Vec<Match> {
        let catalog = self.catalog;
        let (last, resolution) = (mention.last(), self.resolve(mention));
        let starts_at_variable = !mention.is_capitalized() && resolution.along.is_empty();
        if resolution.is_unanchored && !starts_at_variable {
            return Vec::new();
        }
        let mut found: Vec<Match> = Vec::new();
        for candidate in resolution.matches {
            // A modifier has hundreds of copies, and judging a call reads each one's row.
            let is_on_other_type =
                found.first().is_some_and(|first| catalog.owner(first.id) != catalog.owner(candidate.id));
            let is_needless = is_on_other_type && catalog.entry(candidate.id).has(flag::COPY);
            if !is_needless && self.is_written_as(candidate.id, mention) {
                found.push(candidate);
            }
        }
        // `view.frame` is the property where there is one, and not the method `frame(for:)`.
        if mention.path.len() > 1 && found.iter().any(|found| catalog.title(found.id) == last.name) {
            found.retain(|found| catalog.signature(found.id).labels.is_none() || found.through.is_some());
        }
        found
    }

    fn is_written_as(&self, id: Id, mention: &Mention) -> bool {
        let (entry, title, base) = (self.catalog.entry(id), self.catalog.title(id), self.catalog.signature(id).base);
        let Segment { name, call } = mention.last();
        let has_labels = call.as_ref().is_some_and(Call::has_labels);
        let is_spelled_so = if entry.shape() == Shape::Initializer && *name != "init" {
            has_labels
        } else {
            base == *name
                || base.eq_ignore_ascii_case(name) && !mention.text.contains(char::is_uppercase)
                || title.contains('.') && mention.text.ends_with(title)
                || mention.sigil == Sigil::Attribute && entry.has(flag::ATTRIBUTE) && base.ends_with(name)
        };
        is_spelled_so
            && match call {
                Some(_) if entry.shape().is_type() => !has_labels || mention.sigil == Sigil::Attribute,
                Some(call) => self.accepts(id, call),
                None => true,
            }
    }

    /// Whether a call with these labels compiles: all that it leaves out may be left out.
    fn accepts(&self, id: Id, call: &Call) -> bool {
        let signature = self.catalog.signature(id);
        match label_fit(call, &signature) {
            // Some pages, of C functions above all, have no labels in their titles.
            LabelFit::Differs => signature.labels.is_none() && call.labels.is_empty(),
            LabelFit::Same => true,
            // `name()` is how people write any function.
            LabelFit::Omits(_) if call.labels.is_empty() => true,
            LabelFit::Omits(_) => {
                let code = self.declaration(id);
                let list = code.split_once(&format!("{}(", signature.base)).map(|(_, list)| list);
                let list = list.or_else(|| Some(code[code.find(signature.base)?..].split_once('(')?.1));
                let mut given = call.labels.iter().peekable();
                let parameters = signature.labels().zip(mention::arguments(list.unwrap_or("")));
                let mut omitted = parameters.filter(|(label, _)| given.next_if(|given| *given == label).is_none());
                // A default, a variadic, or a last closure, which may trail the call or be awaited in its place.
                omitted.all(|(_, code)| [" = ", "...", "->"].iter().any(|mark| code.contains(mark)))
            }
        }
    }

    /// Each argument of the call that is written `.member` or `\.member`, with its pages. The member is looked
    /// for on the types that the call's declarations name.
    pub fn member_arguments(&self, mention: &Mention, called: &[Match]) -> Vec<(String, Vec<Match>)> {
        let Some(call) = &mention.last().call else { return Vec::new() };
        let is_environment = mention.last().name.eq_ignore_ascii_case("environment");
        let declarations = std::cell::LazyCell::new(|| {
            let overloads = called.iter().take(MAX_INNER_NAMES);
            overloads.map(|found| self.declaration(found.id)).collect::<Vec<_>>().join(" ")
        });
        let look_up = |value: &str| {
            let argument = mention::mentions(value).into_iter().next()?;
            let (sign, types) = match argument.sigil {
                Sigil::Dot => (".", declarations.as_str()),
                // Other key paths are mostly into the user's own types.
                Sigil::KeyPath if is_environment => ("\\.", "EnvironmentValues"),
                _ => return None,
            };
            let name = argument.path[0].name;
            name.starts_with(char::is_alphabetic).then(|| (format!("{sign}{name}"), self.members_of_any(types, name)))
        };
        call.values().filter(|value| value.starts_with(['.', '\\'])).filter_map(look_up).take(MAX_INNER_NAMES).collect()
    }

    /// The members of that name on the types that stand in `code`.
    fn members_of_any(&self, code: &str, name: &str) -> Vec<Match> {
        let mut type_names: Vec<&str> =
            words::words(code).filter(|word| word.starts_with(char::is_uppercase)).collect();
        type_names.sort_unstable();
        type_names.dedup();
        let mut types: Vec<Match> = type_names.into_iter().flat_map(|name| self.types(name)).collect();
        types.retain(|found| self.catalog.entry(found.id).shape() != Shape::Framework);
        let mut members = self.members(&types, &Segment { name, call: None });
        members.retain(|member| self.catalog.signature(member.id).base == name);
        members
    }

    /// For a name with no type before it, its much-used namesakes in the framework: `Text.bold()` for `View.bold(_:)`.
    pub fn on_other_receivers(&self, mention: &Mention, found: Id) -> Vec<Match> {
        let catalog = self.catalog;
        if mention.path.len() > 1 || catalog.owning_type(found).is_none() {
            return Vec::new();
        }
        let mut others = self.spelled_as(mention);
        others.retain(|other| {
            let entry = catalog.entry(other.id);
            let owner = catalog.owning_type(other.id).filter(|&owner| Some(owner) != catalog.owner(found));
            entry.framework == catalog.entry(found).framework
                && entry.shape() == catalog.entry(found).shape()
                && owner.is_some_and(|owner| catalog.entry(owner).has(flag::IN_VOCABULARY))
        });
        others
    }

    /// The APIs that a deprecated page's advice names, each as it is written there.
    pub fn replacements<'t>(&self, advice: &'t str, deprecated: Id) -> Vec<(&'t str, Id)> {
        let catalog = self.catalog;
        let resolver =
            Resolver { frameworks: vec![catalog.entry(deprecated).framework], ..Resolver::new(self.snapshot) };
        let mentions = mention::mentions(advice);
        let is_name = |&(at, mention): &(usize, &Mention)| {
            let follows_use = at > 0 && mentions[at - 1].text.eq_ignore_ascii_case("use") && mention.is_capitalized();
            (mention.is_spelled_as_name() || follows_use) && Os::parse(mention.text).is_none()
        };
        let page = |mention: &Mention| {
            let matches = resolver.resolve(mention).matches;
            let sibling = matches.iter().find(|found| catalog.owner(found.id) == catalog.owner(deprecated));
            sibling.or(matches.first()).map(|found| found.id)
        };
        let names = mentions.iter().enumerate().filter(is_name).take(MAX_INNER_NAMES);
        names.filter_map(|(_, mention)| Some((mention.text, page(mention)?))).collect()
    }
}
