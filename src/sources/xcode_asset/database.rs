//! Apple's SQLite file, through a pool of read-only, immutable connections.
//!
//! It is read, not mapped: a mapped file that macOS truncates would kill the process.

use std::{
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
    time::Duration,
};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use r2d2::{HandleEvent, ManageConnection, Pool, event};
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::{Connection, OpenFlags};
use scheduled_thread_pool::ScheduledThreadPool;

use super::locate;
use crate::{error::Result, parallel};

/// r2d2 would start three threads for each pool.
static OPENER: LazyLock<Arc<ScheduledThreadPool>> = LazyLock::new(|| Arc::new(ScheduledThreadPool::new(1)));
/// Connections are as many as their users, so this is only spent on a file that no longer opens.
const CONNECTION_WAIT: Duration = Duration::from_secs(5);

pub struct Database {
    path: PathBuf,
    pool: Pool<SqliteConnectionManager>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let encoded = percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
        let manager = SqliteConnectionManager::file(format!("file:{encoded}?mode=ro&immutable=1"))
            .with_flags(OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX)
            .with_init(|connection| connection.execute_batch("PRAGMA cache_size = -1024"));
        // The pool would retry a bad file until its timeout, and hide the cause.
        let probe = |connection: Connection| connection.prepare("SELECT asset_id, document FROM documents")?.exists([]);
        match manager.connect().and_then(probe) {
            Ok(true) => {}
            Ok(false) => return Err(locate::unreadable(path, "it holds no pages")),
            Err(cause) => return Err(locate::unreadable(path, cause)),
        }
        let pool = Pool::builder()
            .max_size(3 * parallel::cores() as u32 + 4)
            .min_idle(Some(0))
            .test_on_check_out(false)
            .idle_timeout(None)
            .max_lifetime(None)
            .connection_timeout(CONNECTION_WAIT)
            .error_handler(Box::new(r2d2::NopErrorHandler))
            .event_handler(Box::new(PoolMetrics))
            .thread_pool(OPENER.clone())
            .build_unchecked(manager);
        Ok(Self { path: path.into(), pool })
    }

    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let connection = self.pool.get().map_err(|cause| locate::unreadable(&self.path, cause))?;
        work(&connection).map_err(|cause| locate::unreadable(&self.path, cause))
    }

    /// An upper bound on the number of rows, without reading them.
    pub fn last_row(&self) -> Result<u64> {
        let last: i64 =
            self.with(|connection| connection.query_row("SELECT max(rowid) FROM documents", [], |row| row.get(0)))?;
        Ok(last.max(0) as u64)
    }
}

#[derive(Debug)]
struct PoolMetrics;

impl HandleEvent for PoolMetrics {
    fn handle_acquire(&self, _: event::AcquireEvent) {
        ::metrics::counter!("apple_docs_pool_connections_total").increment(1);
    }

    fn handle_checkout(&self, checkout: event::CheckoutEvent) {
        ::metrics::histogram!("apple_docs_pool_wait_seconds").record(checkout.duration());
    }

    fn handle_timeout(&self, _: event::TimeoutEvent) {
        ::metrics::counter!("apple_docs_pool_timeouts_total").increment(1);
    }
}
