//! Xcode's documentation asset: an SQLite file with one JSON *row* for each page or section.
//!
//! Apple does not document it, so one tolerant reader takes every layout that the evidence allows;
//! `docs/asset.md` lists them. All scraping of Apple's text is in this folder.

mod chunks;
mod database;
mod deprecation;
mod head;
mod link_list;
mod links;
pub mod locate;
mod prose;
mod relationships;
pub mod row;
pub mod schema;

use std::{ops::ControlFlow, path::Path};

use rusqlite::Params;

use self::{
    chunks::Chunks,
    database::Database,
    locate::Candidate,
    row::{Reader, Row, Unreadable},
    schema::Schema,
};
use super::{PageKey, Scanned, Shortcut, Skipped, Source, SourceKind};
use crate::{
    digest,
    error::{Error, Result},
    files::StampedFile,
    model::page::Page,
};

pub struct XcodeAsset {
    database: Database,
    chunks: Chunks,
    /// Every asset that there was to choose from, the most fitting first.
    candidates: Vec<Candidate>,
    chosen: usize,
}

impl XcodeAsset {
    /// Opens the first candidate that is readable; with none readable, fails with the first one's cause.
    pub fn open(candidates: Vec<Candidate>) -> Result<Self> {
        let mut first_failure = None;
        for (chosen, candidate) in candidates.iter().enumerate() {
            let path = &candidate.database.path;
            match Database::open(path) {
                Ok(database) => {
                    tracing::debug!(?path, reason = candidate.merit(), among = candidates.len(), "chose an asset");
                    return Ok(Self { database, chunks: Chunks::default(), candidates, chosen });
                }
                Err(error) => {
                    tracing::debug!(reason = error.message, "passed over an asset");
                    first_failure.get_or_insert(error);
                }
            }
        }
        Err(first_failure.unwrap_or_else(|| Error::internal("there is no asset to open")))
    }

    pub fn was_chosen_from(&self, candidates: &[Candidate]) -> bool {
        self.candidates == candidates
    }

    pub fn schema(&self) -> Result<Schema> {
        Schema::read(&self.database, &self.candidates[self.chosen], self.candidates.len())
    }

    pub fn has_write_ahead_log(&self) -> bool {
        self.candidates[self.chosen].has_write_ahead_log()
    }

    fn file(&self) -> &StampedFile {
        &self.candidates[self.chosen].database
    }

    /// Visits the pages of the rows that `filter` selects.
    fn select(
        &self,
        filter: &str,
        params: impl Params,
        shortcuts: &[Shortcut],
        mut reader: Reader,
        visit: &mut dyn FnMut(Scanned) -> ControlFlow<()>,
    ) -> Result<()> {
        self.database.with(|connection| {
            let mut statement =
                connection.prepare_cached(&format!("SELECT rowid, document FROM documents {filter}"))?;
            let mut stored_rows = statement.query(params)?;
            while let Some(stored) = stored_rows.next()? {
                let number: i64 = stored.get(0)?;
                let json = stored.get_ref(1)?.as_bytes().map_err(|_| Unreadable::NotJson("it holds no text".into()));
                let key = u32::try_from(number).map(PageKey).map_err(|_| Unreadable::NumberOutOfRange);
                let mut row = json.and_then(Row::parse);
                if let Ok(row) = &mut row
                    && row.content.is_none()
                {
                    self.chunks.fill(row, connection, shortcuts)?;
                }
                let page = key.and_then(|key| Ok((key, row?.into_page(&mut reader)?)));
                let skipped = |why: Unreadable| Skipped { place: format!("row {number}"), reason: why.to_string() };
                if visit(page.map_err(skipped)).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    /// In row order. One row that cannot be read fails them all, since a page would silently lack a part.
    fn pages(&self, filter: &str, params: impl Params, shortcuts: &[Shortcut]) -> Result<Vec<Page>> {
        let mut scanned = Vec::new();
        self.select(filter, params, shortcuts, Reader::default(), &mut |page| {
            scanned.push(page);
            ControlFlow::Continue(())
        })?;
        let unreadable =
            |Skipped { place, reason }| locate::unreadable(&self.file().path, format_args!("{place}: {reason}"));
        let mut pages = scanned.into_iter().collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
        pages.sort_by_key(|(key, _)| *key);
        Ok(pages.into_iter().map(|(_, page)| page).collect())
    }
}

impl Source for XcodeAsset {
    fn kind(&self) -> SourceKind {
        SourceKind::Asset
    }

    fn place(&self) -> Option<&Path> {
        Some(&self.file().path)
    }

    fn fingerprint(&self) -> u64 {
        digest::hash(self.file().stamp.bytes())
    }

    fn is_intact(&self) -> bool {
        self.file().is_unchanged()
    }

    fn estimated_pages(&self) -> Result<u64> {
        self.database.last_row()
    }

    fn scan(&self, visit: &mut dyn FnMut(Scanned) -> ControlFlow<()>) -> Result<()> {
        self.select("", [], &[], Reader::for_scan(), visit)
    }

    fn shortcuts(&self) -> &[Shortcut] {
        self.chunks.known_places()
    }

    fn load(&self, key: PageKey, shortcuts: &[Shortcut]) -> Result<Page> {
        let page = self.pages("WHERE rowid = ?", [key.0], shortcuts)?.pop();
        page.ok_or_else(|| Error::internal("the index names a row that the documentation lacks"))
    }

    fn find(&self, uri: &str, shortcuts: &[Shortcut]) -> Result<Option<Page>> {
        Ok(self.pages("WHERE asset_id = ?", [uri], shortcuts)?.pop())
    }

    fn sections(&self, uri: &str, shortcuts: &[Shortcut]) -> Result<Vec<Page>> {
        // `$` is the character after `#`.
        self.pages("WHERE asset_id > ?1 || '#' AND asset_id < ?1 || '$'", [uri], shortcuts)
    }
}

/// The clean Markdown of a piece of a row's text, as Xcode's own search returns it.
pub fn fragment_text(text: &str, title: &str) -> String {
    let (_, _, text) = head::of_section(head::of_page(text, title, "").1, title, "");
    prose::clean(text)
}
