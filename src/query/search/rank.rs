//! Ranks a question's candidates: gives each its signals, and has the scorer order them.

use rustc_hash::FxHashMap;

use super::{
    gather::{Candidate, Gathering},
    meaning,
    question::{Question, Toolkit},
    scorer,
    signals::{Signal, Signals},
};
use crate::{
    index::{
        catalog::entry::Flag,
        library::{FrameworkId, Library, PageId},
    },
    model::{availability::Os, kind::Kind},
    resolve::scores::when,
};

/// A first guess at a candidate's score, by which it lends belief to its relatives.
const FIRST_GUESS: [(Signal, f32); 8] = [
    (Signal::PassageCosine, 7.0),
    (Signal::PhraseCosine, 5.0),
    (Signal::AllAnswers, 3.0),
    (Signal::Coverage, 2.0),
    (Signal::Prior, 0.25),
    (Signal::FrameworkNamed, 1.5),
    (Signal::RivalToolkit, -2.0),
    (Signal::Deprecated, -1.0),
];
/// A page that has none of the question's words is a hit only if it is this near in meaning.
const MIN_COSINE: f32 = 0.3;
/// Past this logarithm of its length, a page gains nothing by being longer.
const MAX_LOG_LENGTH: f32 = 9.0;

#[derive(Clone, Debug)]
pub struct Ranked {
    /// The overload or the section that matched best.
    pub entry: PageId,
    pub family: PageId,
    pub signals: Signals,
    pub score: f32,
}

/// The best first.
pub fn rank(gathering: &Gathering) -> Vec<Ranked> {
    let Gathering { library, question, .. } = *gathering;
    let setting = Setting::new(library, question);
    let describe = |Candidate { entry, family, text, .. }| {
        let mut signals = Signals::default();
        let fields =
            [Signal::TitleWords, Signal::ContextWords, Signal::SummaryWords, Signal::BodyWords, Signal::PhraseWords];
        signals.set(fields.into_iter().zip(text.fields));
        signals.set([(Signal::Coverage, text.coverage), (Signal::OwnCoverage, text.own_coverage)]);

        describe_page(library, family, &mut signals);
        setting.describe(family, &mut signals);
        Ranked { entry, family, signals, score: 0.0 }
    };
    let mut ranked: Vec<Ranked> = gathering.run().into_iter().map(describe).collect();
    meaning::describe(library, question, &mut ranked);
    ranked.retain(has_evidence);
    for Ranked { signals, score, .. } in &mut ranked {
        *score = FIRST_GUESS.iter().map(|&(signal, weight)| weight * signals[signal]).sum();
    }
    rate_relatives(library, &mut ranked);
    ranked.iter_mut().for_each(|candidate| candidate.score = scorer::score(&candidate.signals));
    // Candidates are large, and this moves each only once.
    ranked.sort_by_cached_key(|candidate| (-1e6 * candidate.score) as i64);
    ranked
}

fn has_evidence(Ranked { signals, .. }: &Ranked) -> bool {
    let cosines = [
        Signal::NameCosine,
        Signal::HeadlineCosine,
        Signal::PassageCosine,
        Signal::SectionCosine,
        Signal::PhraseCosine,
        Signal::PlainPhraseCosine,
    ];
    [Signal::Coverage, Signal::Named, Signal::NamedType].iter().any(|&signal| signals[signal] > 0.0)
        || cosines.iter().any(|&signal| signals[signal] > MIN_COSINE)
}

fn describe_page(library: &Library, page: PageId, signals: &mut Signals) {
    let (entry, framework, kind) = (library.entry(page), library.framework_of(page), library.kind(page));
    let toolkit = Toolkit::of(&framework.module);
    signals.set([
        (Signal::Prior, entry.prior()),
        (Signal::Length, entry.log_length().min(MAX_LOG_LENGTH)),
        (Signal::Members, entry.log_members()),
        (Signal::FrameworkUse, framework.weight),
    ]);
    signals.set_facts([
        (Signal::HasPhrases, entry.has(Flag::InVocabulary)),
        (
            Signal::OwnerHasPhrases,
            library.owning_type(page).is_some_and(|owner| library.entry(owner).has(Flag::InVocabulary)),
        ),
        (Signal::HasSummary, entry.has(Flag::HasSummary)),
        (Signal::Article, kind == Kind::Article),
        (Signal::Sample, kind == Kind::Sample),
        (Signal::Collection, matches!(kind, Kind::Collection | Kind::Framework)),
        (Signal::Type, kind.is_type()),
        (Signal::Function, kind == Kind::Function),
        (Signal::Value, kind == Kind::Value),
        (Signal::Initializer, kind == Kind::Initializer),
        (Signal::TopLevel, entry.has(Flag::TopLevel)),
        (Signal::Deprecated, library.availability(page).deprecated_everywhere()),
        (Signal::ReleaseNotes, entry.has(Flag::ReleaseNotes)),
        (Signal::Guideline, framework.module.eq_ignore_ascii_case("Human-Interface-Guidelines")),
        (Signal::Toolkit, toolkit.is_some()),
        (Signal::SwiftUi, toolkit == Some(Toolkit::SwiftUi)),
    ]);
}

/// What the question says of where its answer is.
struct Setting<'a> {
    library: &'a Library,
    question: &'a Question,
    toolkits: Vec<Toolkit>,
    named_types: Vec<&'a str>,
}

impl<'a> Setting<'a> {
    fn new(library: &'a Library, question: &'a Question) -> Self {
        let toolkits_of = |frameworks: &[FrameworkId]| -> Vec<Toolkit> {
            frameworks.iter().filter_map(|&framework| Toolkit::of(&library.framework(framework).module)).collect()
        };
        let mut toolkits = toolkits_of(&question.frameworks);
        if toolkits.is_empty() {
            toolkits = toolkits_of(&question.implied_frameworks);
        }
        let types = question.named.keys().filter(|&&id| library.kind(id).is_type());
        Self { library, question, toolkits, named_types: types.map(|&id| library.title(id)).collect() }
    }

    fn describe(&self, page: PageId, signals: &mut Signals) {
        let Self { library, question, .. } = *self;
        let (framework, availability) = (library.framework_id(page), library.availability(page));
        let is_on = |os: &Os| availability.lists_no_os() || availability.on(*os).is_some();
        let is_on_named = question.platforms.iter().any(is_on);
        let owner = library.owning_type(page);
        let distance = owner.and_then(|owner| question.lineage.get(&owner)).copied();
        let plainness = question.named.get(&page).copied().unwrap_or(0.0);
        let owner_title = library.title(owner.unwrap_or(page));
        let is_named_framework = question.frameworks.contains(&framework);
        let toolkit = Toolkit::of(&library.framework(framework).module);
        signals.set([
            (Signal::Named, when(!library.kind(page).is_type(), plainness)),
            (Signal::NamedType, when(library.kind(page).is_type(), plainness)),
            (
                Signal::InheritedByNamed,
                distance.filter(|&distance| distance > 0).map_or(0.0, |distance| 1.0 / f32::from(distance).sqrt()),
            ),
            (Signal::Grammar, question.grammar),
            (Signal::BeyondNames, question.beyond_names),
            (Signal::TopicLength, (question.tokens.len() as f32).ln_1p()),
        ]);
        signals.set_facts([
            (Signal::OnIos, is_on(&Os::Ios) || is_on_named),
            (Signal::OffPlatform, !question.platforms.is_empty() && !is_on_named),
            (Signal::OnlyOnPlatform, is_on_named && !is_on(&Os::Ios)),
            (Signal::FrameworkNamed, is_named_framework),
            (Signal::FrameworkHinted, question.hinted_frameworks.contains(&framework)),
            (Signal::FrameworkImplied, question.implied_frameworks.contains(&framework)),
            (Signal::OtherFramework, !question.frameworks.is_empty() && !is_named_framework),
            (
                Signal::RivalToolkit,
                toolkit.is_some_and(|own| !self.toolkits.is_empty() && !self.toolkits.contains(&own)),
            ),
            (Signal::MemberOfNamed, distance == Some(0)),
            (
                Signal::OwnerLikeNamed,
                self.named_types.iter().any(|&name| owner_title != name && owner_title.starts_with(name)),
            ),
        ]);
    }
}

/// Passes belief between a type, its members and its framework.
fn rate_relatives(library: &Library, candidates: &mut [Ranked]) {
    let top = candidates.iter().map(|candidate| candidate.score).fold(f32::MIN, f32::max);
    let total: f32 = candidates.iter().map(|candidate| (candidate.score - top).exp()).sum();
    let belief = |candidate: &Ranked| (candidate.score - top).exp() / total;
    let (mut own, mut of_members, mut of_framework) =
        (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    for candidate in &*candidates {
        own.insert(Some(candidate.family), belief(candidate));
        *of_members.entry(library.owning_type(candidate.family)).or_insert(0.0) += belief(candidate);
        *of_framework.entry(library.framework_id(candidate.family)).or_insert(0.0) += belief(candidate);
    }
    of_members.remove(&None);
    for candidate in candidates {
        let (owner, mine) = (library.owning_type(candidate.family), belief(candidate));
        let shares = [
            (Signal::OwnerRated, own.get(&owner).copied()),
            (Signal::MembersRated, of_members.get(&Some(candidate.family)).copied()),
            (Signal::SiblingsRated, of_members.get(&owner).map(|all| all - mine)),
            (Signal::FrameworkRated, of_framework.get(&library.framework_id(candidate.family)).map(|all| all - mine)),
        ];
        candidate.signals.set(shares.map(|(signal, share)| (signal, share.unwrap_or(0.0).max(0.0).sqrt())));
        candidate.signals[Signal::Behind] = top - candidate.score;
    }
}
