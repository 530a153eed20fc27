//! Feeds pages to tantivy.

use std::path::{Path, PathBuf};

use tantivy::{
    Directory, IndexSettings, IndexWriter, SegmentReader, TantivyDocument, TantivyError,
    directory::{MmapDirectory, TerminatingWrite},
    index::SegmentComponent,
    indexer::{IndexWriterOptions, NoMergePolicy, UserOperation},
    schema::{FAST, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
    tokenizer::{Token, TokenStream, Tokenizer},
};

use super::{
    DOCS_TABLE, Field, StoredDoc,
    words::{Analyzer, Term},
};
use crate::{
    error::{Error, Result},
    index::{catalog::entry::EntryId, store::pack},
    model::{inline, markdown, page::Page, uri},
    parallel,
};

const MEMORY_BUDGET: usize = 72 << 20;
const BATCH_DOCS: usize = 8;
const ID: &str = "id";

pub struct TextWriter {
    writer: IndexWriter,
    id_field: tantivy::schema::Field,
    folder: PathBuf,
    /// Documents go to the indexing thread in batches, since waking it for each costs a tenth of a build.
    batch: Vec<UserOperation>,
}

impl TextWriter {
    pub fn create(folder: &Path) -> Result<Self> {
        let create = || -> tantivy::Result<Self> {
            let mut schema = Schema::builder();
            for field in Field::ALL {
                // A title's own identifier is in the name dictionary already.
                let tokenizer = if field == Field::Title { "parts" } else { "terms" };
                let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer);
                let indexing = indexing.set_index_option(IndexRecordOption::WithFreqs);
                schema.add_text_field(&format!("{field:?}"), TextOptions::default().set_indexing_options(indexing));
            }
            let id_field = schema.add_u64_field(ID, FAST);
            let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
            let index = tantivy::Index::create(MmapDirectory::open(folder)?, schema.build(), settings)?;
            index.tokenizers().register("terms", Terms { keeps_wholes: true, ..Terms::default() });
            index.tokenizers().register("parts", Terms::default());
            // One thread reads the asset, and two keep up with it.
            let threads = (parallel::cores() - 1).clamp(1, 2);
            let options = IndexWriterOptions::builder()
                .num_worker_threads(threads)
                .memory_budget_per_thread(MEMORY_BUDGET / threads)
                .num_merge_threads(1);
            let writer = index.writer_with_options(options.build())?;
            writer.set_merge_policy(Box::new(NoMergePolicy));
            Ok(Self { writer, id_field, folder: folder.into(), batch: Vec::new() })
        };
        create().map_err(|cause| failed(folder, &cause))
    }

    pub fn add_page(&mut self, id: EntryId, page: &Page, phrase_lists: &[&str]) -> Result<()> {
        let mut doc = TantivyDocument::with_capacity(page.markdown.len() + page.uri.len() + 256);
        doc.add_text(Field::Title.into(), &page.title);
        let owner = uri::split_last(uri::split_last(&page.uri).0).1;
        doc.add_text(Field::Context.into(), &page.framework);
        if owner != uri::module(&page.uri) {
            doc.add_text(Field::Context.into(), uri::segment_name(owner));
        }
        doc.add_text(Field::Summary.into(), page.summary().unwrap_or(""));
        // The body starts past the summary and the declaration, which repeats the title.
        doc.add_text(Field::Body.into(), page.body());
        phrase_lists.iter().for_each(|list| doc.add_text(Field::Phrases.into(), list));
        self.add(id, doc)
    }

    pub fn commit(&mut self) -> Result<()> {
        self.send_batch()?;
        self.writer.commit().map(drop).map_err(|cause| failed(&self.folder, &cause))
    }

    /// Commits, and writes which entry each document stands for.
    pub fn finish(mut self, by_entry: &[StoredDoc]) -> Result<()> {
        self.commit()?;
        let Self { writer, folder, .. } = self;
        let finish = || -> tantivy::Result<()> {
            let segments = writer.index().searchable_segments()?;
            writer.wait_merging_threads()?;
            let mut docs = Vec::new();
            for segment in &segments {
                let reader = SegmentReader::open(segment)?;
                let ids = reader.fast_fields().u64(ID)?.first_or_default_col(0);
                let ids = (0..reader.max_doc()).map(|doc| ids.get_val(doc) as usize);
                docs.extend(ids.map(|entry| by_entry[entry]));
                // Nothing is stored, yet the store has a record for each document. A reader needs only its file.
                let (directory, store) = (segment.index().directory(), segment.relative_path(SegmentComponent::Store));
                directory.delete(&store).map_err(std::io::Error::other)?;
                directory.open_write(&store)?.terminate()?;
            }
            Ok(pack::write_table(&folder, DOCS_TABLE, &docs)?)
        };
        finish().map_err(|cause| failed(&folder, &cause))
    }

    fn add(&mut self, id: EntryId, mut doc: TantivyDocument) -> Result<()> {
        doc.add_u64(self.id_field, id.0.into());
        self.batch.push(UserOperation::Add(doc));
        if self.batch.len() < BATCH_DOCS { Ok(()) } else { self.send_batch() }
    }

    fn send_batch(&mut self) -> Result<()> {
        // A worker that failed tells its cause, such as a full disk, only to `commit`.
        let added = self.writer.run(self.batch.drain(..)).map_err(|cause| self.writer.commit().err().unwrap_or(cause));
        added.map(drop).map_err(|cause| failed(&self.folder, &cause))
    }
}

fn failed(folder: &Path, cause: &TantivyError) -> Error {
    Error::disk("write the index in", folder, cause)
}

/// The analyzer as a tantivy tokenizer.
#[derive(Clone, Default)]
struct Terms {
    analyzer: Analyzer,
    keeps_wholes: bool,
    /// Reused from text to text; the first `count` are the current text's.
    tokens: Vec<Token>,
    count: usize,
}

struct TermStream<'a> {
    tokens: &'a mut [Token],
    taken: usize,
}

impl Tokenizer for Terms {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        let Self { analyzer, keeps_wholes, tokens, count } = self;
        *count = 0;
        let mut push = |term: &str, kind: Term| {
            if kind == Term::Whole && !*keeps_wholes {
                return;
            }
            if *count == tokens.len() {
                tokens.push(Token { position: 0, text: String::new(), ..Token::default() });
            }
            term.clone_into(&mut tokens[*count].text);
            *count += 1;
        };
        // The Markdown is sifted here, because the thread that reads the source is the busier.
        for (heading, part) in markdown::own_parts(text) {
            // Nearly every page has DocC's own headings.
            let is_standard = markdown::STANDARD_HEADINGS.contains(&heading);
            let part = if is_standard { part.split_once('\n').unwrap_or_default().1 } else { part };
            analyzer.terms(&inline::without_links(part), &mut push);
        }
        TermStream { tokens: &mut tokens[..*count], taken: 0 }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        self.taken += 1;
        self.taken <= self.tokens.len()
    }

    fn token(&self) -> &Token {
        &self.tokens[self.taken - 1]
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.tokens[self.taken - 1]
    }
}
