//! The pages that a piece of code really names, and none that only resembles it.

use crate::{
    index::{
        catalog::{Key, entry::Flag},
        fulltext::words,
        library::PageId,
    },
    model::{availability::Os, kind::Kind},
    resolve::{
        Match, Resolver, lookup,
        mention::{self, Call, Mention, Segment, Sigil},
        scores::AS_LIKELY,
        spelling::{LabelFit, label_fit},
    },
    text::{fold, offset_in},
};

/// How many of a deprecation's names, or of a call's arguments, are looked up.
const MAX_INNER_NAMES: usize = 6;
/// Scores that differ by less are equal.
const ROUNDING: f32 = 0.05;

/// The likeliest page of that very name, its overloads that fit as well, and the namesakes that are as likely.
pub fn meant(resolver: &Resolver, name: &str) -> Vec<Match> {
    let library = resolver.library;
    let mut matches = bearers(resolver, name.strip_prefix("import ").map_or(name, str::trim));
    let Some(first) = matches.first().copied() else { return matches };
    matches.retain(|other| {
        let is_overload = library.owner(other.id) == library.owner(first.id)
            && library.signature(other.id).base == library.signature(first.id).base;
        if !is_overload {
            let is_own = !library.entry(other.id).has(Flag::InheritedCopy) && other.through.is_none();
            return is_own && other.score > first.score - AS_LIKELY;
        }
        // Without the priors, what is left of a score is how well the labels fit.
        let lower_prior = (library.entry(other.id).prior() - library.entry(first.id).prior()).min(0.0);
        library.title(other.id) == library.title(first.id) || other.score - first.score > lower_prior - ROUNDING
    });
    matches
}

fn bearers(resolver: &Resolver, name: &str) -> Vec<Match> {
    if let Some(found) = lookup::by_uri(resolver, name) {
        return found;
    }
    let mentions = mention::mentions(name);
    let top: Vec<&Mention> = mentions.iter().filter(|mention| !mention.nested).collect();
    let tail = |mention: &Mention| &name[offset_in(name, mention.text) + mention.text.len()..];
    let found = match top[..] {
        [mention] if tail(mention).trim_matches(['?', '!', ',', ';']).is_empty() => spelled_as(resolver, mention),
        _ => lookup::by_operator(resolver, name),
    };
    if found.is_empty() { titled(resolver, name) } else { found }
}

/// A framework, a key or an article of this name.
fn titled(resolver: &Resolver, name: &str) -> Vec<Match> {
    let (library, key) = (resolver.library, fold(name));
    let roots = resolver.library.framework_roots(&key).filter(|_| !name.contains('.'));
    let alike = library.keyed(Key::Title(name)).chain(library.named(&key));
    let ids = roots.chain(alike.filter(|&id| library.title(id) == name)).chain(library.keyed(Key::Alias(name)));
    resolver.pages_sorted(ids.map(|id| resolver.plain(id, 0.0)).collect())
}

fn spelled_as(resolver: &Resolver, mention: &Mention) -> Vec<Match> {
    let library = resolver.library;
    let (last, resolution) = (mention.last(), resolver.resolve(mention));
    let starts_at_variable = !mention.is_capitalized() && resolution.along.is_empty();
    if resolution.is_unanchored && !starts_at_variable {
        return Vec::new();
    }
    let mut found: Vec<Match> = Vec::new();
    for candidate in resolution.matches {
        // A modifier has hundreds of copies, and judging a call reads each one's row.
        let is_on_other_type =
            found.first().is_some_and(|first| library.owner(first.id) != library.owner(candidate.id));
        let is_needless = is_on_other_type && library.entry(candidate.id).has(Flag::InheritedCopy);
        if !is_needless && is_written_as(resolver, candidate.id, mention) {
            found.push(candidate);
        }
    }
    // `view.frame` is the property where there is one, and not the method `frame(for:)`.
    if mention.path.len() > 1 && found.iter().any(|found| library.title(found.id) == last.name) {
        found.retain(|found| library.signature(found.id).labels.is_none() || found.through.is_some());
    }
    found
}

fn is_written_as(resolver: &Resolver, id: PageId, mention: &Mention) -> bool {
    let (entry, title, base) =
        (resolver.library.entry(id), resolver.library.title(id), resolver.library.signature(id).base);
    let Segment { name, call } = mention.last();
    let has_labels = call.as_ref().is_some_and(Call::has_labels);
    let is_spelled_so = if entry.kind() == Kind::Initializer && *name != "init" {
        has_labels
    } else {
        base == *name
            || base.eq_ignore_ascii_case(name) && !mention.text.contains(char::is_uppercase)
            || title.contains('.') && mention.text.ends_with(title)
            || mention.sigil == Sigil::Attribute && entry.has(Flag::Attribute) && base.ends_with(name)
    };
    is_spelled_so
        && match call {
            Some(_) if entry.kind().is_type() => !has_labels || mention.sigil == Sigil::Attribute,
            Some(call) => accepts(resolver, id, call),
            None => true,
        }
}

/// Whether a call with these labels compiles: all that it leaves out may be left out.
fn accepts(resolver: &Resolver, id: PageId, call: &Call) -> bool {
    let signature = resolver.library.signature(id);
    match label_fit(call, &signature) {
        // Some pages, of C functions above all, have no labels in their titles.
        LabelFit::Differs => signature.labels.is_none() && call.labels.is_empty(),
        LabelFit::Same => true,
        // `name()` is how people write any function.
        LabelFit::Omits(_) if call.labels.is_empty() => true,
        LabelFit::Omits(_) => {
            let code = resolver.declaration(id);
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
pub fn member_arguments(resolver: &Resolver, mention: &Mention, called: &[Match]) -> Vec<(String, Vec<Match>)> {
    let Some(call) = &mention.last().call else { return Vec::new() };
    let is_environment = mention.last().name.eq_ignore_ascii_case("environment");
    let declarations = std::cell::LazyCell::new(|| {
        let overloads = called.iter().take(MAX_INNER_NAMES);
        overloads.map(|found| resolver.declaration(found.id)).collect::<Vec<_>>().join(" ")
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
        name.starts_with(char::is_alphabetic).then(|| (format!("{sign}{name}"), members_of_any(resolver, types, name)))
    };
    call.values().filter(|value| value.starts_with(['.', '\\'])).filter_map(look_up).take(MAX_INNER_NAMES).collect()
}

/// The members of that name on the types that stand in `code`.
fn members_of_any(resolver: &Resolver, code: &str, name: &str) -> Vec<Match> {
    let mut type_names: Vec<&str> = words::words(code).filter(|word| word.starts_with(char::is_uppercase)).collect();
    type_names.sort_unstable();
    type_names.dedup();
    let mut types: Vec<Match> = type_names.into_iter().flat_map(|name| resolver.types(name)).collect();
    types.retain(|found| resolver.library.kind(found.id) != Kind::Framework);
    let mut members = resolver.members(&types, &Segment { name, call: None });
    members.retain(|member| resolver.library.signature(member.id).base == name);
    members
}

/// For a name with no type before it, its much-used namesakes in the framework: `Text.bold()` for `View.bold(_:)`.
pub fn on_other_receivers(resolver: &Resolver, mention: &Mention, found: PageId) -> Vec<Match> {
    let library = resolver.library;
    if mention.path.len() > 1 || library.owning_type(found).is_none() {
        return Vec::new();
    }
    let mut others = spelled_as(resolver, mention);
    others.retain(|other| {
        let entry = library.entry(other.id);
        let owner = library.owning_type(other.id).filter(|&owner| Some(owner) != library.owner(found));
        library.framework_id(other.id) == library.framework_id(found)
            && entry.kind() == library.kind(found)
            && owner.is_some_and(|owner| library.entry(owner).has(Flag::InVocabulary))
    });
    others
}

/// The APIs that a deprecated page's advice names, each as it is written there.
pub fn replacements<'t>(resolver: &Resolver, advice: &'t str, deprecated: PageId) -> Vec<(&'t str, PageId)> {
    let library = resolver.library;

    let mentions = mention::mentions(advice);
    let is_name = |&(at, mention): &(usize, &Mention)| {
        let follows_use = at > 0 && mentions[at - 1].text.eq_ignore_ascii_case("use") && mention.is_capitalized();
        (mention.is_spelled_as_name() || follows_use) && Os::parse(mention.text).is_none()
    };
    let page = |mention: &Mention| {
        let mut matches = resolver.resolve(mention).matches;
        matches.retain(|found| found.id != deprecated);
        let in_framework =
            matches.iter().find(|found| library.framework_id(found.id) == library.framework_id(deprecated));
        let sibling = matches.iter().find(|found| library.owner(found.id) == library.owner(deprecated));
        sibling.or(in_framework).or(matches.first()).map(|found| found.id)
    };
    let names = mentions.iter().enumerate().filter(is_name).take(MAX_INNER_NAMES);
    names.filter_map(|(_, mention)| Some((mention.text, page(mention)?))).collect()
}
