//! The form of an asset, for a bug report: its tables and its rows' keys, and none of its text.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Serialize, de::IgnoredAny};

use super::{
    database::Database,
    locate::{Candidate, Release},
};
use crate::error::Result;

/// How many rows, spread over the table, show which keys rows have.
const SAMPLED_ROWS: u64 = 500;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    /// `27` where a row's JSON holds its text, and `26` where `attributes` does.
    pub version: &'static str,
    #[serde(flatten)]
    pub release: Release,
    pub chosen_because: &'static str,
    pub assets_found: usize,
    pub size_bytes: u64,
    pub has_write_ahead_log: bool,
    /// Each table's columns.
    pub tables: BTreeMap<String, Vec<String>>,
    pub row_keys: BTreeSet<String>,
}

impl Schema {
    pub(super) fn read(database: &Database, asset: &Candidate, assets_found: usize) -> Result<Self> {
        let last_row = database.last_row()?;
        let (mut tables, mut row_keys) = (BTreeMap::<String, Vec<String>>::new(), BTreeSet::new());
        database.with(|connection| {
            // A virtual table's columns need its module, which is Apple's.
            let mut columns = connection.prepare(
                "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
                 WHERE t.type = 'table' AND t.sql NOT LIKE 'CREATE VIRTUAL%' ORDER BY c.cid",
            )?;
            for column in columns.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))? {
                let (table, name) = column?;
                tables.entry(table).or_default().push(name);
            }
            let mut next_row = connection.prepare("SELECT document FROM documents WHERE rowid >= ? LIMIT 1")?;
            for sample in 0..SAMPLED_ROWS {
                let number = (last_row / SAMPLED_ROWS).max(1) * sample;
                if let Some(row) = next_row.query([number as i64])?.next()? {
                    let json = row.get_ref(0)?.as_bytes().unwrap_or_default();
                    let keys: BTreeMap<String, IgnoredAny> = serde_json::from_slice(json).unwrap_or_default();
                    row_keys.extend(keys.into_keys());
                }
            }
            Ok(())
        })?;
        Ok(Self {
            version: if row_keys.contains("content") { "27" } else { "26" },
            release: asset.release.clone(),
            chosen_because: asset.merit(),
            assets_found,
            size_bytes: asset.database.stamp.size,
            has_write_ahead_log: asset.has_write_ahead_log(),
            tables,
            row_keys,
        })
    }
}
