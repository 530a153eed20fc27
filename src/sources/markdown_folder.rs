//! A folder of Markdown files, a page each: the guides that Xcode ships for coding agents.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use super::{PageKey, Scanned, Shortcut, Skipped, Source, SourceKind};
use crate::{
    digest,
    error::{Error, OnDisk, Result},
    files::{self, StampedFile},
    model::{
        kind::Kind,
        markdown,
        page::{Label, Page},
    },
    text::read_file,
};

const MAX_FILE_BYTES: usize = 8 << 20;

pub struct MarkdownFolder {
    folder: PathBuf,
    guides: Vec<Guide>,
    /// A file was found changed when it was first read. Once read it is in memory, where nothing changes it.
    saw_a_change: AtomicBool,
}

struct Guide {
    file: StampedFile,
    uri: String,
    page: OnceLock<Page>,
}

impl MarkdownFolder {
    /// `None` for a folder that is absent or has no Markdown.
    pub fn list(folder: &Path) -> Option<Self> {
        let guide = |path: PathBuf| {
            let name = path.file_stem()?.to_string_lossy();
            if name.starts_with('.') || !files::has_extension(&path, "md") {
                return None;
            }
            let uri = format!("/guides/{}", name.replace([' ', '#', '?', '%'], "-"));
            Some(Guide { file: StampedFile::of(&path)?, uri, page: OnceLock::new() })
        };
        let mut guides: Vec<Guide> = files::entries(folder).filter_map(guide).collect();
        guides.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        (!guides.is_empty()).then(|| Self { folder: folder.into(), guides, saw_a_change: AtomicBool::new(false) })
    }

    pub fn file_count(&self) -> usize {
        self.guides.len()
    }

    /// `None` for a blank file.
    fn read(&self, guide: &Guide) -> Result<Option<Page>> {
        if let Some(page) = guide.page.get() {
            return Ok(Some(page.clone()));
        }
        let text = read_file(&guide.file.path, MAX_FILE_BYTES);
        self.saw_a_change.fetch_or(!guide.file.is_unchanged(), Ordering::Relaxed);
        let text = text.on_disk("read", &guide.file.path)?;
        Ok((!text.trim().is_empty()).then(|| guide.page.get_or_init(|| page_of(guide, text.trim())).clone()))
    }
}

fn page_of(guide: &Guide, text: &str) -> Page {
    let heading = markdown::headings(text).next().filter(|heading| heading.level == 1);
    let from_name = || guide.file.path.file_stem().unwrap_or_default().to_string_lossy().replace('-', " ");
    let body = match heading {
        Some(heading) if heading.start == 0 => text.split_once('\n').map_or("", |(_, rest)| rest.trim_start()),
        _ => text,
    };
    Page {
        uri: guide.uri.clone(),
        title: heading.map_or_else(from_name, |heading| heading.title.to_owned()),
        framework: "Xcode Guides".into(),
        kind: Kind::Article,
        label: Label { kind: "guide".into(), role: "Guide".into() },
        role: Some("guide".into()),
        summary: markdown::opening_paragraph(body),
        markdown: body.to_owned(),
        ..Page::default()
    }
}

impl Source for MarkdownFolder {
    fn kind(&self) -> SourceKind {
        SourceKind::Guides
    }

    fn place(&self) -> Option<&Path> {
        Some(&self.folder)
    }

    fn fingerprint(&self) -> u64 {
        let identity = |guide: &Guide| [guide.uri.as_bytes(), &guide.file.stamp.bytes()].concat();
        digest::hash(self.guides.iter().flat_map(identity).collect::<Vec<u8>>())
    }

    fn is_intact(&self) -> bool {
        !self.saw_a_change.load(Ordering::Relaxed)
    }

    fn estimated_pages(&self) -> Result<u64> {
        Ok(self.guides.len() as u64)
    }

    fn scan(&self, visit: &mut dyn FnMut(Scanned) -> ControlFlow<()>) -> Result<()> {
        let _ = (0..).zip(&self.guides).try_for_each(|(at, guide)| match self.read(guide) {
            Ok(Some(page)) => visit(Ok((PageKey(at), page))),
            Ok(None) => ControlFlow::Continue(()),
            Err(error) => visit(Err(Skipped { place: guide.uri.clone(), reason: error.message })),
        });
        Ok(())
    }

    fn load(&self, key: PageKey, _: &[Shortcut]) -> Result<Page> {
        let page = self.guides.get(key.0 as usize).map_or(Ok(None), |guide| self.read(guide))?;
        page.ok_or_else(|| Error::internal("the index names a guide that the folder lacks"))
    }

    fn find(&self, uri: &str, _: &[Shortcut]) -> Result<Option<Page>> {
        self.guides.iter().find(|guide| guide.uri == uri).map_or(Ok(None), |guide| self.read(guide))
    }

    fn sections(&self, _: &str, _: &[Shortcut]) -> Result<Vec<Page>> {
        Ok(Vec::new())
    }
}
