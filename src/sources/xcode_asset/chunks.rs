//! The older schema, which keeps a row's title and text in the *chunks* of the table `attributes`.
//!
//! That table has no index that we could rely on, so one pass over it finds where each URI's chunks are.

use std::sync::OnceLock;

use rusqlite::{Connection, OptionalExtension};

use super::row::Row;
use crate::{digest, model::markdown, sorted::equal_range, sources::Shortcut};

/// Each place is the hash of a URI and the number of one of its chunks, in order of hash and then of text.
#[derive(Default)]
pub struct Chunks(OnceLock<Vec<Shortcut>>);

impl Chunks {
    pub fn known_places(&self) -> &[Shortcut] {
        self.0.get().map_or(&[], Vec::as_slice)
    }

    /// Gives the row what its JSON lacks.
    pub fn fill(&self, row: &mut Row, connection: &Connection, shortcuts: &[Shortcut]) -> rusqlite::Result<()> {
        let places = if shortcuts.is_empty() { self.places(connection)? } else { shortcuts };
        // Two URIs may share a hash, so the URI is compared too.
        let mut statement = connection.prepare_cached(
            "SELECT title, framework, type, content FROM attributes WHERE rowid = ? AND asset_id = ?",
        )?;
        let mut text: Option<String> = None;
        for &[_, number] in equal_range(places, hash_of(row.uri.as_bytes()), |place| place[0]) {
            let read = |chunk: &rusqlite::Row| -> rusqlite::Result<[Option<String>; 4]> {
                Ok([chunk.get(0)?, chunk.get(1)?, chunk.get(2)?, chunk.get(3)?])
            };
            let Some([title, framework, kind, content]) = statement.query_row((number, &row.uri), read).optional()?
            else {
                continue;
            };
            row.title = row.title.take().or(title);
            row.framework = row.framework.take().or(framework);
            row.r#type = row.r#type.take().or(kind);
            if let Some(content) = content {
                markdown::push_block(text.get_or_insert_default(), &content);
            }
        }
        row.content = text;
        Ok(())
    }

    fn places(&self, connection: &Connection) -> rusqlite::Result<&[Shortcut]> {
        if let Some(places) = self.0.get() {
            return Ok(places);
        }
        let _span = tracing::debug_span!("find_chunks").entered();
        let mut statement =
            connection.prepare("SELECT asset_id, CAST(coalesce(chunk_index, 0) AS INTEGER), rowid FROM attributes")?;
        let place = |chunk: &rusqlite::Row| {
            let uri = chunk.get_ref(0)?.as_bytes().unwrap_or_default();
            Ok((hash_of(uri), chunk.get::<_, i32>(1)?, chunk.get::<_, u32>(2)?))
        };
        let mut found = statement.query_map([], place)?.collect::<rusqlite::Result<Vec<_>>>()?;
        found.sort_unstable();
        Ok(self.0.get_or_init(|| found.into_iter().map(|(hash, _, number)| [hash, number]).collect()))
    }
}

fn hash_of(uri: &[u8]) -> u32 {
    digest::hash(uri) as u32
}
