//! Apple's SQLite file, through a pool of read-only, immutable connections.
//!
//! It is read, not mapped: a mapped file that macOS truncates would kill the process.

use std::{
    os::unix::ffi::OsStrExt,
    sync::{Arc, LazyLock},
    time::Duration,
};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use r2d2::{ManageConnection, Pool};
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::{Connection, OpenFlags, Params};
use rustc_hash::FxHashMap;
use scheduled_thread_pool::ScheduledThreadPool;

use super::{
    locate::{self, Stamp},
    row::Row,
};
use crate::{error::Result, parallel, sources::RowId};

/// r2d2 would start three threads for each pool.
static OPENER: LazyLock<Arc<ScheduledThreadPool>> = LazyLock::new(|| Arc::new(ScheduledThreadPool::new(1)));

pub struct Database {
    pub stamp: Stamp,
    pool: Pool<SqliteConnectionManager>,
    /// Where each page's chunks stand in `attributes`, which has no index that we could rely on.
    chunks: std::sync::OnceLock<FxHashMap<String, Vec<i64>>>,
}

impl Database {
    pub fn open(stamp: Stamp) -> Result<Self> {
        let path = percent_encode(stamp.path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
        let manager = SqliteConnectionManager::file(format!("file:{path}?mode=ro&immutable=1"))
            .with_flags(OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX)
            .with_init(|connection| connection.execute_batch("PRAGMA cache_size = -1024"));
        // The pool would retry a bad file until its timeout, and hide the cause.
        let probe = |connection: Connection| connection.prepare("SELECT asset_id, document FROM documents")?.exists([]);
        match manager.connect().and_then(probe) {
            Ok(true) => {}
            Ok(false) => return Err(locate::unreadable(&stamp.path, "it holds no pages")),
            Err(cause) => return Err(locate::unreadable(&stamp.path, cause)),
        }
        let pool = Pool::builder()
            .max_size(2 * parallel::cores() as u32 + 4)
            .min_idle(Some(0))
            .test_on_check_out(false)
            .idle_timeout(None)
            .max_lifetime(None)
            .connection_timeout(Duration::from_secs(2))
            .error_handler(Box::new(r2d2::NopErrorHandler))
            .thread_pool(OPENER.clone())
            .build_unchecked(manager);
        Ok(Self { stamp, pool, chunks: Default::default() })
    }

    /// Visits the rows that `filter` selects, in row order, until `visit` fails. `None` is an unreadable row.
    pub fn select(
        &self,
        filter: &str,
        params: impl Params,
        mut visit: impl FnMut(Option<(RowId, Row)>) -> Result<()>,
    ) -> Result<()> {
        let failed = |cause: &dyn std::fmt::Display| locate::unreadable(&self.stamp.path, cause);
        let connection = self.pool.get().map_err(|cause| failed(&cause))?;
        let sql = format!("SELECT rowid, document FROM documents {filter}");
        let mut statement = connection.prepare_cached(&sql).map_err(|cause| failed(&cause))?;
        let mut rows = statement.query(params).map_err(|cause| failed(&cause))?;
        while let Some(stored) = rows.next().map_err(|cause| failed(&cause))? {
            let read = || {
                let id = stored.get::<_, RowId>(0).ok().filter(|id| *id >= 0)?;
                let json = stored.get_ref(1).ok()?.as_bytes().ok()?;
                Some((id, Row::parse(json, |uri| self.joined_chunks(&connection, uri).unwrap_or_default())?))
            };
            visit(read())?;
        }
        Ok(())
    }

    pub fn rows(&self, filter: &str, params: impl Params) -> Result<Vec<(RowId, Row)>> {
        let mut rows = Vec::new();
        self.select(filter, params, |row| {
            rows.extend(row);
            Ok(())
        })?;
        Ok(rows)
    }

    /// An upper bound on the number of rows, without reading them.
    pub fn last_row(&self) -> u64 {
        let last =
            |connection: &Connection| connection.query_row("SELECT max(rowid) FROM documents", [], |row| row.get(0));
        self.pool.get().ok().and_then(|connection| last(&connection).ok()).map_or(0, |id: u32| id.into())
    }

    fn joined_chunks(&self, connection: &Connection, uri: &str) -> rusqlite::Result<String> {
        let places = self.chunks.get_or_init(|| chunk_places(connection).unwrap_or_default());
        let Some(places) = places.get(uri) else { return Ok(String::new()) };
        let mut statement = connection.prepare_cached("SELECT content FROM attributes WHERE rowid = ?")?;
        let chunks = places.iter().map(|place| statement.query_row([place], |row| row.get(0)));
        Ok(chunks.collect::<rusqlite::Result<Vec<String>>>()?.join("\n\n"))
    }
}

fn chunk_places(connection: &Connection) -> rusqlite::Result<FxHashMap<String, Vec<i64>>> {
    let mut statement =
        connection.prepare("SELECT asset_id, rowid FROM attributes WHERE content IS NOT NULL ORDER BY chunk_index")?;
    let mut places = FxHashMap::<String, Vec<i64>>::default();
    for (uri, place) in statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.flatten() {
        places.entry(uri).or_default().push(place);
    }
    Ok(places)
}
