//! The one name resolver: a mention to the pages that bear that name.

pub mod exact;
pub mod lookup;
pub mod mention;
pub mod near;
pub mod objc;
pub mod reading;
pub mod sentence;
pub mod spelling;

use self::{
    mention::{Call, Mention, Segment, Sigil},
    spelling::{LabelFit, case_bonus, label_fit},
};
use crate::{
    index::{
        Index,
        catalog::{
            Catalog, Key,
            entry::{Id, Shape, flag, name_key},
        },
        fulltext::words,
    },
    query::Snapshot,
    text::fold,
};

/// A namesake scored within this of the likeliest may as well be the one meant.
pub const AS_LIKELY: f32 = 1.0;
/// How many of a name's pages are always weighed.
const LIKELY_NAMESAKES: usize = 300;
/// Types of one name whose members are searched.
const OWNERS: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub id: Id,
    pub score: f32,
    /// The named type that inherits it, where it is not that type's own.
    pub through: Option<Id>,
}

#[derive(Debug, Default)]
pub struct Resolution {
    /// The likeliest first.
    pub matches: Vec<Match>,
    /// The pages of the path's earlier segments, the latest first.
    pub along: Vec<Id>,
    /// The types that were searched for the last segment.
    pub owners: Vec<Id>,
    /// The path starts at a variable, or passes a name that has no page: only its last segment was matched.
    pub is_unanchored: bool,
}

pub struct Resolver<'a> {
    pub snapshot: &'a Snapshot,
    pub index: &'a Index,
    pub catalog: &'a Catalog,
    /// The frameworks that the query names.
    pub frameworks: Vec<u16>,
    /// A filter may remove the likely namesakes, so all are needed.
    pub exhaustive: bool,
}

impl<'a> Resolver<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let index = &*snapshot.index;
        Self { snapshot, index, catalog: &index.catalog, frameworks: Vec::new(), exhaustive: false }
    }

    pub fn resolve(&self, mention: &Mention) -> Resolution {
        let mut found = self.walk(mention);
        let titled = self.by_dotted_title(&mention.path);
        if !titled.is_empty() && mention.last().call.is_none() {
            if std::mem::take(&mut found.is_unanchored) {
                found.matches.clear();
            }
            found.matches.retain(|other| titled.iter().all(|whole| whole.id != other.id));
            found.matches.extend(titled);
        }
        found.matches = self.pages_sorted(found.matches);
        if let Some(call) = mention.last().call.as_ref().filter(|_| mention.sigil != Sigil::Attribute) {
            self.add_initializers(call, &mut found);
        }
        found
    }

    pub fn plain(&self, id: Id, bonus: f32) -> Match {
        let entry = self.catalog.entry(id);
        let in_named_framework = if self.frameworks.contains(&entry.framework) { 9.0 } else { 0.0 };
        Match { id, score: entry.prior() + in_named_framework + bonus, through: None }
    }

    /// Empty where the page has none.
    pub fn declaration(&self, id: Id) -> String {
        self.snapshot.row(id).ok().and_then(|row| row.declaration().map(str::to_owned)).unwrap_or_default()
    }

    pub fn pages_sorted(&self, mut found: Vec<Match>) -> Vec<Match> {
        found.retain(|found| self.catalog.entry(found.id).shape().is_page());
        sort(&mut found);
        found
    }

    /// What can own members under this name: types, aliases and frameworks.
    pub fn types(&self, name: &str) -> Vec<Match> {
        let catalog = self.catalog;
        let can_own = |&id: &Id| {
            let entry = catalog.entry(id);
            entry.shape().is_type() || entry.members > 0 || entry.shape() == Shape::Alias && entry.has(flag::TOP_LEVEL)
        };
        let named = catalog.named(&name_key(name)).iter().take(LIKELY_NAMESAKES).copied().filter(can_own);
        let mut types: Vec<Match> = named.map(|id| self.plain(id, self.spelling_bonus(id, name))).collect();
        if types.iter().any(|found| catalog.signature(found.id).base == name) {
            types.retain(|found| catalog.signature(found.id).base == name);
        }
        let module = catalog.keyed(Key::Uri(&format!("/documentation/{name}"))).next();
        let roots = self.index.framework_roots(&fold(name)).filter(|&root| Some(root) != module);
        types.extend(roots.chain(module).map(|root| self.plain(root, 7.0)));
        sort(&mut types);
        types.truncate(OWNERS);
        types
    }

    /// The members of that name on any of the types, their superclasses and their protocols.
    pub fn members(&self, types: &[Match], segment: &Segment) -> Vec<Match> {
        let Some(&namesake) = self.catalog.named(&name_key(segment.name)).first() else { return Vec::new() };
        let mut members: Vec<Match> = Vec::new();
        for owner in types {
            let first = members.len();
            for (ancestor, distance) in self.lineage(owner.id) {
                let nearer = first..members.len();
                for &id in self.catalog.members_like(ancestor, namesake) {
                    // A type's own page for a member hides the one that it inherits.
                    if members[nearer.clone()].iter().any(|own| {
                        self.catalog.title(own.id).rsplit('.').next() == self.catalog.title(id).rsplit('.').next()
                    }) {
                        continue;
                    }
                    let closeness = 0.6 * owner.score - 2.0 * f32::from(distance);
                    let score = closeness + 0.3 * self.catalog.entry(id).prior() + self.segment_bonus(id, segment);
                    if members.iter().all(|seen| seen.id != id) {
                        members.push(Match { id, score, through: (distance > 0).then_some(owner.id) });
                    }
                }
            }
        }
        sort(&mut members);
        members
    }

    /// As the catalog's, and through an alias to the type that it stands for.
    pub fn lineage(&self, id: Id) -> Vec<(Id, u8)> {
        let aliased = (self.catalog.entry(id).shape() == Shape::Alias).then(|| self.declared_type(id)).flatten();
        let mut lineage = self.catalog.lineage(id);
        lineage.extend(
            aliased.iter().flat_map(|found| self.catalog.lineage(found.id)).map(|(id, distance)| (id, distance + 1)),
        );
        lineage
    }

    fn walk(&self, mention: &Mention) -> Resolution {
        let (last, earlier) = (mention.last(), &mention.path[..mention.path.len() - 1]);
        let mut found = Resolution::default();
        let (mut scope, mut receiver) = (Vec::new(), "");
        for (at, segment) in earlier.iter().enumerate() {
            let mut step = self.by_dotted_title(&earlier[..=at]);
            let is_titled = !step.is_empty();
            step.extend(if at == 0 { self.first_step(segment, mention.sigil) } else { self.members(&scope, segment) });
            found.is_unanchored = !is_titled && (found.is_unanchored || step.is_empty());
            receiver = segment.name;
            found.along.extend(step.first().map(|first| first.id));
            scope = match step.first() {
                Some(first)
                    if matches!(self.catalog.entry(first.id).shape(), Shape::Value | Shape::Function)
                        && self.catalog.entry(first.id).members == 0 =>
                {
                    // A modifier returns an opaque type or `Self`, which has its owner's members.
                    let owner =
                        || self.catalog.owning_type(first.id).map(|id| self.plain(first.through.unwrap_or(id), 0.0));
                    self.declared_type(first.id).into_iter().chain(owner().filter(|_| segment.call.is_some())).collect()
                }
                _ => step,
            };
        }
        found.along.reverse();
        found.along.retain(|&id| self.catalog.entry(id).shape().is_page());
        found.owners = scope.iter().map(|owner| owner.id).collect();
        if scope.is_empty() {
            found.is_unanchored |= !earlier.is_empty();
            found.matches =
                self.anywhere(last, if earlier.is_empty() { mention.sigil } else { Sigil::Receiver }, receiver);
        } else {
            found.matches = self.members(&scope, last);
        }
        found
    }

    /// A dotted key, or a page whose title has its owners' names, which their URIs may not. A module may lead the path.
    fn by_dotted_title(&self, path: &[Segment]) -> Vec<Match> {
        let catalog = self.catalog;
        let in_module = self.index.frameworks_named(&fold(path[0].name));
        let starts = (0..=usize::from(!in_module.is_empty())).filter(|start| path.len() > start + 1);
        let titled = |start: usize| {
            let text = path[start..].iter().map(|segment| segment.name).collect::<Vec<_>>().join(".");
            let alike = catalog.named(&fold(&text)).iter().copied().chain(catalog.keyed(Key::Title(&text)));
            let ids = alike
                .filter(|&id| catalog.title(id).eq_ignore_ascii_case(&text))
                .chain(catalog.keyed(Key::Alias(&text)));
            let ids = ids.filter(|&id| start == 0 || in_module.contains(&catalog.entry(id).framework));
            ids.map(|id| self.plain(id, 30.0 + case_bonus(catalog.title(id), &text))).collect::<Vec<_>>()
        };
        let mut found: Vec<Match> = starts.flat_map(titled).collect();
        sort(&mut found);
        found
    }

    /// A lower-case name starts a path only as a type that is spelled so, or that no variable would be named after.
    fn first_step(&self, segment: &Segment, sigil: Sigil) -> Vec<Match> {
        let mut types = if sigil == Sigil::Dot { Vec::new() } else { self.types(segment.name) };
        if !segment.name.starts_with(char::is_uppercase) {
            let is_all_lower = !segment.name.contains(char::is_uppercase);
            types.retain(|found| {
                let (entry, base) = (self.catalog.entry(found.id), self.catalog.signature(found.id).base);
                let is_module =
                    entry.shape() == Shape::Framework && self.index.framework(found.id).module == segment.name;
                let is_meant = base == segment.name || is_all_lower && words::parts(base).nth(1).is_some();
                is_module || entry.has(flag::TOP_LEVEL) && is_meant
            });
        }
        types
    }

    /// The symbols of that name, under any owner. `receiver` is the variable that it was called on.
    pub fn anywhere(&self, segment: &Segment, sigil: Sigil, receiver: &str) -> Vec<Match> {
        let catalog = self.catalog;
        let named = catalog.named(&name_key(segment.name));
        let (likely, unlikely) = named.split_at(named.len().min(LIKELY_NAMESAKES));
        // `init` has thousands of pages, so an unlikely one needs something in the query that speaks for it.
        let label = segment
            .call
            .iter()
            .flat_map(|call| &call.labels)
            .rfind(|&&label| label != "_")
            .map(memchr::memmem::Finder::new);
        let is_lifted = |&&id: &&Id| {
            self.frameworks.contains(&catalog.entry(id).framework)
                || label.as_ref().is_some_and(|label| label.find(catalog.title_bytes(id)).is_some())
        };
        let mut ids = likely.to_vec();
        let title = segment
            .call
            .as_ref()
            .filter(|_| !unlikely.is_empty())
            .map(|call| format!("{}({}:)", segment.name, call.labels.join(":")));
        let titled: Vec<Id> = title.iter().flat_map(|title| catalog.keyed(Key::Alias(title))).collect();
        if self.exhaustive {
            ids.extend(unlikely);
        } else if !titled.is_empty() {
            ids = titled;
        } else if label.is_some() || !self.frameworks.is_empty() {
            ids.extend(unlikely.iter().filter(is_lifted).take(2 * LIKELY_NAMESAKES));
        }
        if sigil == Sigil::Attribute && !ids.iter().any(|&id| catalog.entry(id).has(flag::ATTRIBUTE)) {
            ids.extend(catalog.keyed(Key::Attribute(segment.name)));
        }
        let receiver = words::parts(receiver).last().map(fold).filter(|word| word.len() > 2);
        let score = |id: Id| {
            let owner = catalog.owning_type(id).map(|owner| catalog.title(owner));
            let on_receiver = receiver.as_ref().zip(owner).is_some_and(|(word, owner)| fold(owner).ends_with(word));
            self.plain(
                id,
                self.segment_bonus(id, segment) + self.sigil_bonus(id, sigil) + if on_receiver { 3.0 } else { 0.0 },
            )
        };
        ids.into_iter().map(score).collect()
    }

    /// `URL(string: x)` names an initializer first, then its type.
    fn add_initializers(&self, call: &Call, found: &mut Resolution) {
        let Some(&first) = found.matches.first().filter(|first| self.catalog.entry(first.id).shape().is_type()) else {
            return;
        };
        let mut initializers = self.members(&[first], &Segment { name: "init", call: Some(call.clone()) });
        initializers.retain(|init| label_fit(call, &self.catalog.signature(init.id)) != LabelFit::Differs);
        let shift = first.score - initializers.first().map_or(0.0, |best| best.score)
            + if call.has_labels() { 2.0 } else { -2.0 };
        found.matches.extend(initializers.into_iter().map(|init| Match { score: init.score + shift, ..init }));
        sort(&mut found.matches);
    }

    /// The type of a property, of a function's result, or behind an alias, read from its declaration.
    fn declared_type(&self, id: Id) -> Option<Match> {
        let code = self.declaration(id);
        let written = match self.catalog.entry(id).shape() {
            Shape::Alias => code.split_once('=')?.1,
            Shape::Function => code.rsplit_once("->")?.1,
            _ => code[code.find("var ").or_else(|| code.find("let "))?..].split_once(':')?.1,
        };
        let written = written.trim_start().trim_start_matches('(');
        let written = ["some ", "any "].iter().find_map(|word| written.strip_prefix(word)).unwrap_or(written);
        if written.starts_with('[') {
            let is_dictionary = written.split(']').next().is_some_and(|inside| inside.contains(':'));
            return self.types(if is_dictionary { "Dictionary" } else { "Array" }).into_iter().next();
        }
        let mut names = written.split(|c| !words::is_word_char(c) && c != '.').next()?.split('.');
        let mut types = self.types(names.next()?);
        let framework = self.catalog.entry(id).framework;
        types.retain(|found| found.id != id && self.catalog.entry(found.id).shape() != Shape::Framework);
        types.sort_by_key(|found| {
            !(self.catalog.entry(found.id).framework == framework && self.catalog.entry(found.id).has(flag::TOP_LEVEL))
        });
        names.try_fold(*types.first()?, |owner, name| {
            let namesake = *self.catalog.named(&name_key(name)).first()?;
            let nested = self
                .catalog
                .members_like(owner.id, namesake)
                .iter()
                .find(|&&id| self.catalog.signature(id).base == name);
            nested.map(|&id| self.plain(id, 0.0))
        })
    }
}

pub fn sort(matches: &mut [Match]) {
    matches.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
}
