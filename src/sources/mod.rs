//! The pages: Xcode's asset with its guides, or the built-in sample.
//!
//! Invariants: nothing here writes, and nothing here knows of the index, tokio, ractor or rmcp.

pub mod markdown_folder;
pub mod sample;
pub mod xcode_asset;

use std::{path::Path, sync::OnceLock};

use self::xcode_asset::{
    database::Database,
    locate::{self, Stamp},
    row::Row,
};
use crate::{
    config::Config,
    digest,
    error::{Error, Result},
};

/// SQLite's rowid, or a negative number for a row that lies outside the database.
pub type RowId = i32;

/// The files that a corpus would be opened from. When they differ, the corpus is out of date.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    databases: Vec<Stamp>,
    guides: Vec<Stamp>,
}

impl Sources {
    pub fn find(config: &Config) -> Result<Self> {
        if config.sample {
            return Ok(Self::default());
        }
        Ok(Self {
            databases: locate::databases(&config.asset_root)?,
            guides: markdown_folder::files(&config.guides_dir),
        })
    }
}

pub struct Corpus {
    pub sources: Sources,
    database: Option<Database>,
    loose: OnceLock<Vec<Row>>,
}

impl Corpus {
    /// Opens the newest readable database; with none readable, fails with the newest one's cause.
    pub fn open(sources: Sources) -> Result<Self> {
        let mut attempts = sources.databases.iter().cloned().map(Database::open);
        let database = match attempts.next() {
            Some(Err(cause)) => Some(attempts.find_map(Result::ok).ok_or(cause)?),
            newest => newest.transpose()?,
        };
        Ok(Self { sources, database, loose: OnceLock::new() })
    }

    pub fn is_sample(&self) -> bool {
        self.database.is_none()
    }

    pub fn path(&self) -> Option<&Path> {
        self.database.as_ref().map(|database| database.stamp.path.as_path())
    }

    pub fn guide_count(&self) -> usize {
        self.sources.guides.len()
    }

    /// Equal for two corpora only if their rows are equal.
    pub fn identity(&self) -> u64 {
        let Some(database) = &self.database else { return digest::hash(sample::PAGES) };
        let stamps: Vec<_> = [&database.stamp].into_iter().chain(&self.sources.guides).map(Stamp::identity).collect();
        digest::hash(bytemuck::cast_slice::<_, u8>(&stamps))
    }

    /// Whether the database is still the one that was opened. What was read is good only if this holds afterwards.
    pub fn is_intact(&self) -> bool {
        self.database.as_ref().is_none_or(|database| database.stamp.holds())
    }

    /// The error for work that found [`Self::is_intact`] false.
    pub fn changed(&self) -> Error {
        locate::unreadable(self.path().unwrap_or(Path::new("")), "it changed while it was read")
    }

    pub fn estimated_rows(&self) -> u64 {
        self.database.as_ref().map_or(0, Database::last_row) + self.loose().len() as u64
    }

    /// Visits every row in order. `None` is a row that cannot be read.
    pub fn scan(&self, mut visit: impl FnMut(Option<(RowId, Row)>) -> Result<()>) -> Result<()> {
        if let Some(database) = &self.database {
            database.select("", [], &mut visit)?;
        }
        self.loose().iter().enumerate().try_for_each(|(at, row)| visit(Some((!(at as RowId), row.clone()))))
    }

    pub fn row(&self, id: RowId) -> Result<Row> {
        let row = match &self.database {
            Some(database) if id >= 0 => database.rows("WHERE rowid = ?", [id])?.pop().map(|(_, row)| row),
            _ => self.loose().get(!id as usize).cloned(),
        };
        row.ok_or_else(|| Error::internal("the index names a row that the documentation lacks"))
    }

    /// The row with exactly this URI.
    pub fn find(&self, uri: &str) -> Result<Option<Row>> {
        match &self.database {
            Some(database) if !uri.starts_with("/guides/") => {
                Ok(database.rows("WHERE asset_id = ?", [uri])?.pop().map(|(_, row)| row))
            }
            _ => Ok(self.loose().iter().find(|row| row.uri == uri).cloned()),
        }
    }

    /// The page's section rows, in row order.
    pub fn sections(&self, page: &Row) -> Result<Vec<Row>> {
        let Some(database) = &self.database else { return Ok(Vec::new()) };
        // `$` is the character after `#`.
        let mut sections = database.rows("WHERE asset_id > ?1 || '#' AND asset_id < ?1 || '$'", [&page.uri])?;
        sections.sort_by_key(|(id, _)| *id);
        Ok(sections.into_iter().map(|(_, section)| section).collect())
    }

    fn loose(&self) -> &[Row] {
        self.loose.get_or_init(|| match self.database {
            Some(_) => self.sources.guides.iter().filter_map(|guide| markdown_folder::read(&guide.path)).collect(),
            None => sample::rows(),
        })
    }
}
