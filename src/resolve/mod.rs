//! A name as people type it, to the pages that bear it. Resolving is forgiving and scored.
//!
//! A *mention* is one name in a query, with its dots, labels and sigil. A *match* is a page that may be meant by it.
//! A *reading* is what a whole query is taken to be.

pub mod inherited;
pub mod lookup;
pub mod mention;
pub mod near;
mod objc;
pub mod reading;
pub mod scores;
mod sentence;
pub mod spelling;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;

use self::{
    mention::{Call, Mention, Segment, Sigil},
    scores::when,
    spelling::{LabelFit, case_bonus, label_fit},
};
use crate::{
    error::{Error, Result},
    index::{
        catalog::{Key, entry::Flag, name_key},
        fulltext::words,
        library::{FrameworkId, Library, PageId},
    },
    model::kind::Kind,
    text::fold,
};

/// How many of a name's pages are always weighed.
const LIKELY_NAMESAKES: usize = 300;
/// Types of one name whose members are searched.
const OWNERS: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub id: PageId,
    pub score: f32,
    /// The named type that inherits it, where it is not that type's own.
    pub through: Option<PageId>,
}

#[derive(Debug, Default)]
pub struct Resolution {
    /// The likeliest first.
    pub matches: Vec<Match>,
    /// The pages of the path's earlier segments, the latest first.
    pub along: Vec<PageId>,
    /// The types that were searched for the last segment.
    pub owners: Vec<PageId>,
    /// The path starts at a variable, or passes a name that has no page: only its last segment was matched.
    pub is_unanchored: bool,
    /// The first type on the path that lacks its next name, and that name's place, unless that is the last.
    pub broke_at: Option<(PageId, usize)>,
}

pub struct Resolver<'a> {
    pub library: &'a Library,
    /// The frameworks that the query names.
    pub frameworks: Vec<FrameworkId>,
    /// A filter may remove the likely namesakes, so all are needed.
    pub exhaustive: bool,
    /// The first page that could not be read. Resolving goes on without it, and [`Self::finish`] then fails.
    failure: OnceCell<Error>,
}

impl<'a> Resolver<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, frameworks: Vec::new(), exhaustive: false, failure: OnceCell::new() }
    }

    /// What was found is good only if this succeeds.
    pub fn finish<T>(self, found: T) -> Result<T> {
        self.failure.into_inner().map_or(Ok(found), Err)
    }

    /// Keeps a failure for [`Self::finish`].
    pub fn note_failure<T>(&self, read: Result<T>) -> Option<T> {
        read.map_err(|error| self.failure.set(error)).ok()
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

    pub fn plain(&self, id: PageId, bonus: f32) -> Match {
        let in_named_framework =
            when(self.frameworks.contains(&self.library.framework_id(id)), scores::IN_NAMED_FRAMEWORK);
        Match { id, score: self.library.entry(id).prior() + in_named_framework + bonus, through: None }
    }

    /// Empty where the page has none.
    pub fn declaration(&self, id: PageId) -> String {
        self.note_failure(self.library.load(id))
            .and_then(|page| page.declaration().map(str::to_owned))
            .unwrap_or_default()
    }

    pub fn pages_sorted(&self, mut found: Vec<Match>) -> Vec<Match> {
        found.retain(|found| self.library.kind(found.id).is_page());
        sort(&mut found);
        found
    }

    /// What can own members under this name: types, aliases and frameworks.
    pub fn types(&self, name: &str) -> Vec<Match> {
        let library = self.library;
        let can_own = |&id: &PageId| {
            let entry = library.entry(id);
            entry.kind().is_type() || entry.has_members() || entry.kind() == Kind::Alias && entry.has(Flag::TopLevel)
        };
        let named = library.named(&name_key(name)).take(LIKELY_NAMESAKES).filter(can_own);
        let mut types: Vec<Match> = named.map(|id| self.plain(id, spelling::spelling_bonus(self, id, name))).collect();
        if types.iter().any(|found| library.signature(found.id).base == name) {
            types.retain(|found| library.signature(found.id).base == name);
        }
        let module = library.keyed(Key::Uri(&format!("/documentation/{name}"))).next();
        let roots = self.library.framework_roots(&fold(name)).filter(|&root| Some(root) != module);
        types.extend(roots.chain(module).map(|root| self.plain(root, scores::MODULE)));
        sort(&mut types);
        types.truncate(OWNERS);
        types
    }

    /// The members of that name on any of the types, their superclasses and their protocols.
    pub fn members(&self, types: &[Match], segment: &Segment) -> Vec<Match> {
        let name = self.library.name(&name_key(segment.name));
        let mut members: Vec<Match> = Vec::new();
        for owner in types {
            let first = members.len();
            for (ancestor, distance) in self.lineage(owner.id) {
                let nearer = first..members.len();
                for id in self.library.members_named(ancestor, &name) {
                    // A type's own page for a member hides the one that it inherits.
                    if members[nearer.clone()].iter().any(|own| {
                        self.library.title(own.id).rsplit('.').next() == self.library.title(id).rsplit('.').next()
                    }) {
                        continue;
                    }
                    let closeness = scores::member::SHARE_OF_OWNER * owner.score
                        + scores::member::EACH_GENERATION * f32::from(distance);
                    let score = closeness
                        + scores::member::SHARE_OF_PRIOR * self.library.entry(id).prior()
                        + spelling::segment_bonus(self, id, segment);
                    if members.iter().all(|seen| seen.id != id) {
                        members.push(Match { id, score, through: (distance > 0).then_some(owner.id) });
                    }
                }
            }
        }
        sort(&mut members);
        members
    }

    /// As the library's lineage, and through an alias to the type that it stands for.
    pub fn lineage(&self, id: PageId) -> Vec<(PageId, u8)> {
        let aliased = (self.library.kind(id) == Kind::Alias).then(|| self.declared_type(id)).flatten();
        let mut lineage = self.library.lineage(id);
        lineage.extend(
            aliased.iter().flat_map(|found| self.library.lineage(found.id)).map(|(id, distance)| (id, distance + 1)),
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
            if step.is_empty() && found.broke_at.is_none() {
                found.broke_at = scope.first().map(|owner: &Match| (owner.id, at));
            }
            receiver = segment.name;
            found.along.extend(step.first().map(|first| first.id));
            scope = match step.first() {
                Some(first)
                    if matches!(self.library.kind(first.id), Kind::Value | Kind::Function)
                        && !self.library.entry(first.id).has_members() =>
                {
                    // A modifier returns an opaque type or `Self`, which has its owner's members.
                    let owner =
                        || self.library.owning_type(first.id).map(|id| self.plain(first.through.unwrap_or(id), 0.0));
                    self.declared_type(first.id).into_iter().chain(owner().filter(|_| segment.call.is_some())).collect()
                }
                _ => step,
            };
        }
        found.along.reverse();
        found.along.retain(|&id| self.library.kind(id).is_page());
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
        let library = self.library;
        let in_module = self.library.frameworks_named(&fold(path[0].name));
        let starts = (0..=usize::from(!in_module.is_empty())).filter(|start| path.len() > start + 1);
        let titled = |start: usize| {
            let text = path[start..].iter().map(|segment| segment.name).collect::<Vec<_>>().join(".");
            let alike = library.named(&fold(&text)).chain(library.keyed(Key::Title(&text)));
            let ids = alike
                .filter(|&id| library.title(id).eq_ignore_ascii_case(&text))
                .chain(library.keyed(Key::Alias(&text)));
            let ids = ids.filter(|&id| start == 0 || in_module.contains(&library.framework_id(id)));
            ids.map(|id| self.plain(id, scores::DOTTED_TITLE + case_bonus(library.title(id), &text)))
                .collect::<Vec<_>>()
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
                let (entry, base) = (self.library.entry(found.id), self.library.signature(found.id).base);
                let is_module =
                    entry.kind() == Kind::Framework && self.library.framework_of(found.id).module == segment.name;
                let is_meant = base == segment.name || is_all_lower && words::parts(base).nth(1).is_some();
                is_module || entry.has(Flag::TopLevel) && is_meant
            });
        }
        types
    }

    /// The symbols of that name, under any owner. `receiver` is the variable that it was called on.
    pub fn anywhere(&self, segment: &Segment, sigil: Sigil, receiver: &str) -> Vec<Match> {
        let library = self.library;
        let mut unlikely = library.named(&name_key(segment.name)).peekable();
        let mut ids: Vec<PageId> = unlikely.by_ref().take(LIKELY_NAMESAKES).collect();
        // `init` has thousands of pages, so an unlikely one needs something in the query that speaks for it.
        let label = segment
            .call
            .iter()
            .flat_map(|call| &call.labels)
            .rfind(|&&label| label != "_")
            .map(memchr::memmem::Finder::new);
        let is_lifted = |&id: &PageId| {
            self.frameworks.contains(&library.framework_id(id))
                || label.as_ref().is_some_and(|label| label.find(library.title_bytes(id)).is_some())
        };

        let title = segment
            .call
            .as_ref()
            .filter(|_| unlikely.peek().is_some())
            .map(|call| format!("{}({}:)", segment.name, call.labels.join(":")));
        let titled: Vec<PageId> = title.iter().flat_map(|title| library.keyed(Key::Alias(title))).collect();
        if self.exhaustive {
            ids.extend(unlikely);
        } else if !titled.is_empty() {
            ids = titled;
        } else if label.is_some() || !self.frameworks.is_empty() {
            ids.extend(unlikely.filter(is_lifted).take(2 * LIKELY_NAMESAKES));
        }
        if sigil == Sigil::Attribute && !ids.iter().any(|&id| library.entry(id).has(Flag::Attribute)) {
            ids.extend(library.keyed(Key::Attribute(segment.name)));
        }
        let receiver = words::parts(receiver).last().map(fold).filter(|word| word.len() > 2);
        let score = |id: PageId| {
            let owner = library.owning_type(id).map(|owner| library.title(owner));
            let on_receiver = receiver.as_ref().zip(owner).is_some_and(|(word, owner)| fold(owner).ends_with(word));
            self.plain(
                id,
                spelling::segment_bonus(self, id, segment)
                    + spelling::sigil_bonus(self, id, sigil)
                    + when(on_receiver, scores::RECEIVER_HINT),
            )
        };
        ids.into_iter().map(score).collect()
    }

    /// `URL(string: x)` names an initializer first, then its type.
    fn add_initializers(&self, call: &Call, found: &mut Resolution) {
        let Some(&first) = found.matches.first().filter(|first| self.library.kind(first.id).is_type()) else {
            return;
        };
        let mut initializers = self.members(&[first], &Segment { name: "init", call: Some(call.clone()) });
        initializers.retain(|init| label_fit(call, &self.library.signature(init.id)) != LabelFit::Differs);
        let shift = first.score - initializers.first().map_or(0.0, |best| best.score)
            + if call.has_labels() { scores::INITIALIZER } else { -scores::INITIALIZER };
        found.matches.extend(initializers.into_iter().map(|init| Match { score: init.score + shift, ..init }));
        sort(&mut found.matches);
    }

    /// The type of a property, of a function's result, or behind an alias, read from its declaration.
    fn declared_type(&self, id: PageId) -> Option<Match> {
        let code = self.declaration(id);
        let written = match self.library.kind(id) {
            Kind::Alias => code.split_once('=')?.1,
            Kind::Function => code.rsplit_once("->")?.1,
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
        let framework = self.library.framework_id(id);
        types.retain(|found| found.id != id && self.library.kind(found.id) != Kind::Framework);
        types.sort_by_key(|found| {
            !(self.library.framework_id(found.id) == framework && self.library.entry(found.id).has(Flag::TopLevel))
        });
        names.try_fold(*types.first()?, |owner, name| {
            let mut nested = self.library.members_named(owner.id, &self.library.name(&name_key(name)));
            nested.find(|&id| self.library.signature(id).base == name).map(|id| self.plain(id, 0.0))
        })
    }
}

pub fn sort(matches: &mut [Match]) {
    matches.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
}
