//! Writes one index into an empty folder.

pub mod draft;
pub mod link;
use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{self, BufWriter},
    path::Path,
};

use bytemuck::Pod;
use rustc_hash::FxHashSet;

use self::draft::Draft;
use super::{
    catalog::{
        entry::{Entry, Id, NONE, Shape, flag},
        file, key_record,
    },
    fulltext::{Doc, writer::TextWriter},
    progress::{OnProgress, Progress, Stage},
    store::manifest::{self, Manifest},
    vocabulary::Vocabulary,
};
use crate::{
    error::{OnDisk, Result},
    parallel,
    sources::{Corpus, xcode_asset::locate},
};

const ROWS_PER_REPORT: u64 = 4096;

pub fn build(corpus: &Corpus, folder: &Path, report: OnProgress) -> Result<Manifest> {
    let total = corpus.estimated_rows();
    let mut text = TextWriter::create(folder)?;
    let mut draft = Draft::create(folder, total)?;
    let tally = read_rows(corpus, &mut draft, &mut text, |done| report(Progress { stage: Stage::Index, done, total }))?;
    if tally.documents == 0 {
        return Err(locate::unreadable(corpus.path().unwrap_or(folder), "none of its rows is a page"));
    }
    let supertypes = link::link(&mut draft, corpus)?;
    draft.finish_titles()?;
    for id in tally.held_back {
        let entry = &draft.entries[id as usize];
        if !entry.has(flag::COPY) {
            text.add_page(id, &corpus.row(entry.row)?, &[])?;
        }
    }
    let page_prior = |entry: &Entry| {
        if entry.shape() == Shape::Section { &draft.entries[entry.owner as usize] } else { entry }.prior()
    };
    let docs: Vec<Doc> =
        (0..).zip(&draft.entries).map(|(id, entry)| Doc::new(id, entry.family, page_prior(entry))).collect();
    let (catalog, text) = parallel::both(|| write_catalog(&mut draft, &supertypes, folder), || text.finish(&docs));
    catalog.on_disk("write the index in", folder).and(text)?;
    report(Progress { stage: Stage::Index, done: total, total })?;
    Ok(Manifest {
        identity: manifest::identity(corpus),
        documents: tally.documents,
        unreadable_rows: tally.unreadable_rows,
        frameworks: draft.frameworks,
        classes: draft.classes.into_iter().collect(),
        ..Manifest::default()
    })
}

#[derive(Default)]
struct Tally {
    documents: u64,
    unreadable_rows: u64,
    /// Copies are known only after the last row. Until then the text of a page that repeats another waits.
    held_back: Vec<Id>,
}

fn read_rows(
    corpus: &Corpus,
    draft: &mut Draft,
    text: &mut TextWriter,
    report: impl Fn(u64) -> Result<()>,
) -> Result<Tally> {
    let vocabulary = Vocabulary::built_in();
    let mut tally = Tally::default();
    // Half a hash will do: a page that is held back by chance is only added later.
    let mut seen = FxHashSet::<u32>::default();
    let mut phrased = FxHashSet::default();
    corpus.scan(|row| {
        let done = tally.documents + tally.unreadable_rows;
        if done.is_multiple_of(ROWS_PER_REPORT) {
            report(done)?;
        }
        let Some((row_id, row)) = row else {
            tally.unreadable_rows += 1;
            return Ok(());
        };
        tally.documents += 1;
        let lists = vocabulary.lists_for(&row.uri);
        let Some(id) = draft.add(row_id, &row, !lists.is_empty())? else { return Ok(()) };
        let links = draft.links[id as usize];
        if links.likeness != 0 && !seen.insert(links.likeness as u32) && lists.is_empty() {
            tally.held_back.push(id);
            return Ok(());
        }
        for list in lists.iter().filter(|list| phrased.insert((links.family, list.as_ptr()))) {
            text.add_phrases(id, list)?;
        }
        text.add_page(id, &row, &lists)
    })?;
    Ok(tally)
}

fn write_catalog(draft: &mut Draft, supertypes: &[[Id; 2]], folder: &Path) -> io::Result<()> {
    write_records(folder, file::KEYS, &sorted_keys(draft))?;
    write_names(draft, folder)?;
    write_records(folder, file::MEMBERS, &members_by_owner(&draft.entries))?;
    write_records(folder, file::ENTRIES, &draft.entries)?;
    write_records(folder, file::SUPPORTS, &draft.supports.iter().copied().collect::<Vec<_>>())?;
    write_records(folder, file::SUPERTYPES, supertypes)
}

fn write_records<T: Pod>(folder: &Path, name: &str, records: &[T]) -> io::Result<()> {
    fs::write(folder.join(name), bytemuck::cast_slice(records))
}

fn sorted_keys(draft: &mut Draft) -> Vec<u64> {
    let mut keys = std::mem::take(&mut draft.keys);
    keys.extend(std::mem::take(&mut draft.uris).into_iter().map(|uri| key_record(uri.hash, uri.id)));
    keys.sort_unstable();
    keys
}

fn members_by_owner(entries: &[Entry]) -> Vec<Id> {
    let is_member = |entry: &Entry| entry.owner != NONE && entry.shape() != Shape::Section;
    let mut members: Vec<Id> = (0..).zip(entries).filter(|(_, entry)| is_member(entry)).map(|(id, _)| id).collect();
    members.sort_unstable_by_key(|&id| (entries[id as usize].owner, entries[id as usize].name, id));
    members
}

/// Writes the dictionary and the lists of namesakes, and points each entry's `name` at its list.
fn write_names(draft: &mut Draft, folder: &Path) -> io::Result<()> {
    let mut names: Vec<(String, u32)> = std::mem::take(&mut draft.names).into_iter().zip(0..).collect();
    names.sort_unstable();
    let mut counts = vec![0u32; names.len()];
    for entry in draft.entries.iter().filter(|entry| entry.name != NONE) {
        counts[entry.name as usize] += 1;
    }

    let output = BufWriter::new(File::create(folder.join(file::NAMES))?);
    let mut dictionary = fst::MapBuilder::new(output).map_err(io::Error::other)?;
    let (mut list_of_name, mut length) = (vec![0u32; names.len()], 0);
    for (key, name) in names {
        dictionary.insert(key, length.into()).map_err(io::Error::other)?;
        list_of_name[name as usize] = length;
        length += 1 + counts[name as usize];
    }
    dictionary.finish().map_err(io::Error::other)?;

    let mut namesakes = vec![0u32; length as usize];
    for (id, entry) in (0..).zip(&mut draft.entries).filter(|(_, entry)| entry.name != NONE) {
        entry.name = list_of_name[entry.name as usize];
        let list = &mut namesakes[entry.name as usize..];
        list[0] += 1;
        list[list[0] as usize] = id;
    }
    for (start, count) in list_of_name.into_iter().zip(counts) {
        let list = &mut namesakes[start as usize + 1..][..count as usize];
        list.sort_by_key(|&id| Reverse(draft.entries[id as usize].prior));
    }
    write_records(folder, file::NAMESAKES, &namesakes)
}
