//! Writes one index into an empty folder.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{self, BufWriter},
    path::Path,
};

use rustc_hash::FxHashSet;

use super::{
    Entry, Id, NONE, Shape, Signature,
    catalog::file,
    draft::Draft,
    entry::name_key,
    flag, link,
    manifest::{self, Manifest},
    progress::{Progress, Report, Stage},
    text::Doc,
    text_writer::TextWriter,
    vocabulary::Vocabulary,
};
use crate::{
    corpus::{Corpus, asset},
    error::{OnDisk, Result},
};

const ROWS_PER_REPORT: u64 = 4096;

pub fn build(corpus: &Corpus, folder: &Path, report: Report) -> Result<Manifest> {
    let vocabulary = Vocabulary::built_in();
    let mut text = TextWriter::create(folder)?;
    let mut draft = Draft::default();
    let mut manifest = Manifest { identity: manifest::identity(corpus), ..Manifest::default() };
    let total = corpus.estimated_rows();
    // Copies are known only after the last row. Until then a page that repeats another is held back.
    let (mut seen, mut held_back, mut phrased) = (FxHashSet::default(), Vec::new(), FxHashSet::default());
    corpus.scan(|row| {
        let done = manifest.documents + manifest.unreadable_rows;
        if done.is_multiple_of(ROWS_PER_REPORT) {
            report(Progress { stage: Stage::Index, done, total })?;
        }
        let Some((row_id, row)) = row else {
            manifest.unreadable_rows += 1;
            return Ok(());
        };
        manifest.documents += 1;
        let lists = vocabulary.lists_for(&row.uri);
        let Some(id) = draft.add(row_id, &row, !lists.is_empty())? else { return Ok(()) };
        let links = draft.links[id as usize];
        if links.likeness != 0 && !seen.insert(links.likeness) && lists.is_empty() {
            held_back.push(id);
            return Ok(());
        }
        for list in lists.iter().filter(|list| phrased.insert((links.family, list.as_ptr()))) {
            text.add_phrases(id, list)?;
        }
        text.add_page(id, &row, &lists)
    })?;
    drop(seen);
    if manifest.documents == 0 {
        return Err(asset::unreadable(corpus.path().unwrap_or(folder), "none of its rows is a page"));
    }
    let supertypes = link::link(&mut draft)?;
    draft.links = Vec::new();
    for id in held_back.into_iter().filter(|&id| !draft.entries[id as usize].has(flag::COPY)) {
        text.add_page(id, &corpus.row(draft.entries[id as usize].row)?, &[])?;
    }
    let page_prior = |entry: &Entry| {
        if entry.shape() == Shape::Section { &draft.entries[entry.owner as usize] } else { entry }.prior()
    };
    let docs: Vec<Doc> =
        (0..).zip(&draft.entries).map(|(id, entry)| Doc::new(id, entry.family, page_prior(entry))).collect();
    std::thread::scope(|scope| {
        let committing = scope.spawn(|| text.finish(&docs));
        write_catalog(&mut draft, &supertypes, folder).on_disk("write the index in", folder)?;
        committing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    report(Progress { stage: Stage::Index, done: total, total })?;
    Ok(Manifest { frameworks: draft.frameworks, classes: draft.classes.values, ..manifest })
}

fn write_catalog(draft: &mut Draft, supertypes: &[[Id; 2]], folder: &Path) -> io::Result<()> {
    let write = |name: &str, bytes: &[u8]| fs::write(folder.join(name), bytes);
    let namesakes = write_names(draft, &folder.join(file::NAMES))?;
    write(file::NAMESAKES, bytemuck::cast_slice(&namesakes))?;
    let is_member = |entry: &Entry| entry.owner != NONE && entry.shape() != Shape::Section;
    let mut members: Vec<[u32; 3]> =
        (0..).zip(&draft.entries).filter(|(_, entry)| is_member(entry)).map(|(id, e)| [e.owner, e.name, id]).collect();
    members.sort_unstable();
    write(file::MEMBERS, bytemuck::cast_slice(&members.iter().map(|member| member[2]).collect::<Vec<Id>>()))?;
    draft.keys.sort_unstable();
    write(file::KEYS, bytemuck::cast_slice(&draft.keys))?;
    write(file::ENTRIES, bytemuck::cast_slice(&draft.entries))?;
    write(file::TITLES, &draft.titles)?;
    write(file::SUPPORTS, bytemuck::cast_slice(&draft.supports.values))?;
    write(file::SUPERTYPES, bytemuck::cast_slice(supertypes))
}

/// Writes the dictionary, gives each entry its name's number, and returns the lists of namesakes.
fn write_names(draft: &mut Draft, path: &Path) -> io::Result<Vec<u32>> {
    let mut keys = String::new();
    let mut named = Vec::new();
    for (id, entry) in (0..).zip(&draft.entries) {
        let base = Signature::of(draft.title(id), entry.has(flag::QUALIFIED)).base;
        if !entry.shape().is_prose() && entry.shape() != Shape::Section && !base.contains(' ') && !base.is_empty() {
            let start = keys.len() as u32;
            keys.push_str(&name_key(base));
            named.push((start..keys.len() as u32, Reverse(entry.prior), id));
        }
    }
    let key = |range: &std::ops::Range<u32>| &keys.as_bytes()[range.start as usize..range.end as usize];
    named.sort_unstable_by(|a, b| (key(&a.0), a.1, a.2).cmp(&(key(&b.0), b.1, b.2)));
    let mut dictionary = fst::MapBuilder::new(BufWriter::new(File::create(path)?)).map_err(io::Error::other)?;
    let mut namesakes = Vec::new();
    for group in named.chunk_by(|a, b| key(&a.0) == key(&b.0)) {
        let place = namesakes.len() as u32;
        dictionary.insert(key(&group[0].0), place.into()).map_err(io::Error::other)?;
        namesakes.push(group.len() as u32);
        for &(_, _, id) in group {
            namesakes.push(id);
            draft.entries[id as usize].name = place;
        }
    }
    dictionary.finish().map_err(io::Error::other)?;
    Ok(namesakes)
}
