//! Writes one source's index as files in an empty folder, in two passes: the *draft* takes down what each page says
//! of itself, and *linking* then works out how the pages stand to each other.

mod copies;
mod draft;
mod link;
mod prior;
mod supertypes;
mod tables;
mod titles;

use std::{ops::ControlFlow, path::Path};

use rustc_hash::{FxHashMap, FxHashSet};

use self::draft::Draft;
use super::{
    catalog::entry::{Entry, EntryId, Flag},
    counts::Counts,
    embeddings::writer::PassageWriter,
    fulltext::{StoredDoc, writer::TextWriter},
    progress::{BuildResult, OnProgress, Progress, Stage, Unbuilt},
    store::manifest::Manifest,
};
use crate::{
    error::{OnDisk, Result},
    model::{kind::Kind, page::Page},
    parallel,
    sources::{PageKey, Scanned, Skipped, Source, SourceKind, xcode_asset::locate},
};

const PAGES_PER_REPORT: u64 = 4096;
const SHORT_BODY_BYTES: usize = 200;

pub fn build(source: &dyn Source, folder: &Path, on_progress: OnProgress) -> BuildResult<Manifest> {
    let total = source.estimated_pages()?;
    let report = |done: u64| on_progress(Progress { stage: Stage::Index, done, total });
    let mut builder = Builder {
        draft: Draft::create(folder, total)?,
        text: TextWriter::create(folder)?,
        passages: PassageWriter::default(),
        counts: Counts::default(),
        held_back: Vec::new(),
        likenesses: FxHashMap::default(),
        phrased: FxHashSet::default(),
    };
    builder.scan(source, report)?;
    let Builder { mut draft, mut text, mut passages, mut counts, held_back, .. } = builder;
    if counts.documents() == 0 && source.kind() == SourceKind::Asset {
        return Err(locate::unreadable(source.place().unwrap_or(folder), "none of its rows is a page").into());
    }

    // Writing out the text takes as long as all that is left to do for the catalog.
    let (finished, committed) =
        parallel::both(|| finish_catalog(&mut draft, &mut counts, &held_back, source, folder), || text.commit());
    let ForText { docs, originals } = committed.and(finished)?;
    for (id, page) in originals {
        passages.add_page(id, &draft.entries[id], &page);
        text.add_page(id, &page, &[])?;
    }
    let is_current = |entry: &Entry| !draft.availabilities[usize::from(entry.availability)].deprecated_everywhere();
    let entries = &draft.entries;
    let (written, finished) = parallel::both(|| passages.finish(entries, is_current, folder), || text.finish(&docs));
    written.on_disk("write the index in", folder).and(finished)?;
    report(total)?;
    tracing::debug!(?counts, "indexed");
    Ok(Manifest {
        counts,
        frameworks: draft.frameworks,
        labels: draft.labels.into_iter().collect(),
        ..Manifest::default()
    })
}

/// What the text index still needs once the catalog is written.
struct ForText {
    docs: Vec<StoredDoc>,
    /// The pages that were held back and are no copies.
    originals: Vec<(EntryId, Page)>,
}

fn finish_catalog(
    draft: &mut Draft,
    counts: &mut Counts,
    held_back: &[EntryId],
    source: &dyn Source,
    folder: &Path,
) -> Result<ForText> {
    let _span = tracing::debug_span!("link").entered();
    let load = |key: PageKey| source.load(key, source.shortcuts());
    let edges = link::link(draft, counts, load)?;
    draft.titles.finish()?;
    tables::write(draft, &edges, source.shortcuts(), folder).on_disk("write the index in", folder)?;
    let page_prior = |entry: &Entry| match entry.owner.get() {
        Some(page) if entry.kind() == Kind::Section => draft.entries[page].prior(),
        _ => entry.prior(),
    };
    let stored = |(id, entry): (EntryId, &Entry)| StoredDoc::new(id, entry.family, page_prior(entry));
    let originals = held_back.iter().filter(|&&id| !draft.entries[id].has(Flag::InheritedCopy));
    let originals = originals.map(|&id| Ok((id, load(draft.entries[id].key)?))).collect::<Result<_>>()?;
    Ok(ForText { docs: EntryId::all().zip(&draft.entries).map(stored).collect(), originals })
}

struct Builder {
    draft: Draft,
    text: TextWriter,
    passages: PassageWriter,
    counts: Counts,
    /// Copies are known only after the last page. Until then the text of a page that repeats another waits.
    held_back: Vec<EntryId>,
    /// How often each has been seen. Half a hash will do: a page that is held back by chance is only added later.
    likenesses: FxHashMap<u32, u8>,
    /// The families that have been given each list of phrases.
    phrased: FxHashSet<(u64, &'static str)>,
}

impl Builder {
    fn scan(&mut self, source: &dyn Source, report: impl Fn(u64) -> BuildResult<()>) -> BuildResult<()> {
        let _span = tracing::debug_span!("scan").entered();
        let (mut outcome, mut done) = (Ok(()), 0u64);
        source.scan(&mut |scanned| {
            outcome = self.take(source, scanned).map_err(Unbuilt::from);
            if outcome.is_ok() && done.is_multiple_of(PAGES_PER_REPORT) {
                outcome = report(done);
            }
            done += 1;
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        outcome
    }

    /// A copy that is indexed only takes room, so a short one is held back only once it is one of a crowd.
    fn is_likely_a_copy(&mut self, likeness: u64, page: &Page) -> bool {
        let seen = self.likenesses.entry(likeness as u32).or_default();
        *seen = seen.saturating_add(1);
        usize::from(*seen) >= copies::CROWD || *seen > 1 && page.body().len() > SHORT_BODY_BYTES
    }

    fn take(&mut self, source: &dyn Source, scanned: Scanned) -> Result<()> {
        let (key, page) = match scanned {
            Ok(read) => read,
            Err(Skipped { place, reason }) => {
                tracing::debug!(place, reason, "skipped a page");
                self.counts.unreadable_rows += 1;
                return Ok(());
            }
        };
        self.counts.add(&page);
        let lists = if page.section.is_none() { source.phrase_lists(&page.uri) } else { Vec::new() };
        let Some(id) = self.draft.add(key, &page, !lists.is_empty())? else { return Ok(()) };
        let ties = self.draft.ties[id];
        if ties.likeness != 0 && self.is_likely_a_copy(ties.likeness, &page) && lists.is_empty() {
            self.held_back.push(id);
            return Ok(());
        }
        for &list in &lists {
            if self.phrased.insert((ties.family, list)) {
                self.passages.add_phrases(id, list);
            }
        }
        self.passages.add_page(id, &self.draft.entries[id], &page);
        self.text.add_page(id, &page, &lists)
    }
}
