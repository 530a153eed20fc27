//! The Swift playbook: the user's folder, read in place, or the built-in one.

use std::{collections::BTreeMap, path::Path};

use include_dir::{Dir, include_dir};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    config::Config,
    error::{Error, OnDisk, Result},
    files::{self, StampedFile},
    text::{one_line, read_file},
};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/playbook");
const MAIN_FILE: &str = "SKILL.md";
const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Playbook {
    pub name: String,
    pub description: String,
    pub topic: Option<String>,
    pub references: Vec<String>,
    pub root: String,
    pub text: String,
}

/// A folder's files by topic; the playbook's own page has none.
pub type Files = BTreeMap<Option<String>, StampedFile>;

/// Topics are only ever chosen from this listing, so none can name a file elsewhere.
pub fn list_files(folder: &Path) -> Files {
    let references = folder.join("references");
    let inside = references.canonicalize().unwrap_or_default();
    let topic = |path: std::path::PathBuf| {
        let name = path.file_stem()?.to_str().filter(|name| !name.starts_with('.'))?.to_owned();
        let stays_inside = path.canonicalize().ok()?.starts_with(&inside);
        Some((Some(name), StampedFile::of(&path).filter(|_| stays_inside && files::has_extension(&path, "md"))?))
    };
    let main =
        files::entries(folder).find(|path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MAIN_FILE)));
    files::entries(&references)
        .filter_map(topic)
        .chain(main.and_then(|path| Some((None, StampedFile::of(&path)?))))
        .collect()
}

pub fn read(config: &Config, topic: Option<&str>) -> Result<Playbook> {
    let folder = &config.playbook_dir;
    let files = list_files(folder);
    if files.contains_key(&None) {
        let text_of = |topic: Option<&String>| {
            let path = &files[&topic.cloned()].path;
            read_file(path, MAX_FILE_BYTES).on_disk("read", path)
        };
        return compose(folder.display().to_string(), files.keys().flatten().cloned().collect(), topic, text_of);
    }
    if config.playbook_required {
        let remedy =
            "Point APPLE_DOCS_SWIFT_SKILL at a folder that holds SKILL.md, or unset it for the built-in playbook.";
        return Err(Error::not_found(format!("there is no playbook at {}", folder.join(MAIN_FILE).display()), remedy));
    }
    let references = BUILT_IN.get_dir("references").into_iter().flat_map(Dir::files);
    let topics = references.filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned())).collect();
    let text_of = |topic: Option<&String>| {
        let file = BUILT_IN.get_file(topic.map_or(MAIN_FILE.into(), |topic| format!("references/{topic}.md")));
        Ok(file.and_then(|file| file.contents_utf8()).unwrap_or_default().to_owned())
    };
    compose(format!("built in (there is none in {})", folder.display()), topics, topic, text_of)
}

fn compose(
    root: String,
    references: Vec<String>,
    typed: Option<&str>,
    text_of: impl Fn(Option<&String>) -> Result<String>,
) -> Result<Playbook> {
    let topic = typed
        .map(str::trim)
        .filter(|typed| !typed.is_empty())
        .map(|typed| find_topic(&references, typed))
        .transpose()?;
    let main = text_of(None)?;
    let (front_matter, body) = split_front_matter(&main);
    let text = if topic.is_some() { text_of(topic.as_ref())? } else { body.to_owned() };
    let name = field(front_matter, "name").unwrap_or_else(|| "swift".into());
    Ok(Playbook {
        name,
        description: field(front_matter, "description").unwrap_or_default(),
        topic,
        references,
        root,
        text,
    })
}

fn find_topic(topics: &[String], typed: &str) -> Result<String> {
    let loose = |topic: &str| topic.to_lowercase().replace([' ', '_'], "-");
    let wanted = loose(typed);
    let wanted = wanted.trim_start_matches("references/").trim_end_matches(".md");
    let exact = topics.iter().find(|topic| *topic == typed);
    exact.or_else(|| topics.iter().find(|topic| loose(topic) == wanted)).cloned().ok_or_else(|| {
        let message = format!("the playbook has no topic `{}`", one_line(typed, 100));
        Error::not_found(message, format!("Its topics: {}.", topics.join(", ")))
    })
}

fn split_front_matter(text: &str) -> (&str, &str) {
    let is_rule = |line: &str| line.trim_end() == "---";
    let split = || {
        let (_, rest) = text.trim_start().split_once('\n').filter(|(first, _)| is_rule(first))?;
        let length: usize = rest.split_inclusive('\n').take_while(|line| !is_rule(line)).map(str::len).sum();
        Some((&rest[..length], rest[length..].strip_prefix("---")?.trim_start()))
    };
    split().unwrap_or(("", text))
}

fn field(front_matter: &str, key: &str) -> Option<String> {
    let value = match yaml_serde::from_str::<serde_json::Value>(front_matter) {
        Ok(fields) => fields
            .get(key)
            .filter(|value| !value.is_null())
            .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
        // People write `description: Use when: …`, which is not YAML.
        Err(_) => front_matter.lines().find_map(|line| {
            Some(line.strip_prefix(key)?.strip_prefix(':')?.trim().trim_matches(['"', '\'']).to_owned())
        }),
    };
    value.map(|value| value.trim().to_owned())
}
