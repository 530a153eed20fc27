//! Our entry in Codex's TOML file.
//!
//! toml_edit takes a comment to belong to what follows it, so whole lines are added and removed as text.

use std::ops::Range;

use toml_edit::{Array, Document, DocumentMut, Item, TableLike, Value};

use super::{Edit, NAME, Registration};

const SERVERS: &str = "mcp_servers";

fn values(ours: &Registration) -> [(&'static str, Value); 2] {
    [("command", ours.program.as_str().into()), ("args", ours.arguments.iter().copied().collect::<Array>().into())]
}

pub fn snippet(ours: &Registration) -> String {
    let lines = values(ours).map(|(key, value)| format!("{key} = {value}\n"));
    format!("[{SERVERS}.{NAME}]\n{}", lines.concat())
}

pub fn edit(ours: &Registration, text: &str) -> Result<Edit, String> {
    let document = Document::parse(text).map_err(|cause| cause.message().to_owned())?;
    let servers = document.get(SERVERS);
    let entry = servers.and_then(|servers| servers.get(NAME));
    let stands_on_own_lines = servers.is_none_or(Item::is_table);
    let new = match entry {
        None if ours.remove => return Ok(Edit::Text(text.into())),
        Some(entry) if !ours.remove && entry.get("url").is_some() => return Ok(Edit::HasUrl),
        Some(entry) if ours.remove && stands_on_own_lines => return Ok(Edit::Text(without_lines(text, entry))),
        None if stands_on_own_lines => {
            let gap = match text.chars().next_back() {
                None => "",
                Some('\n') => "\n",
                Some(_) => "\n\n",
            };
            format!("{text}{gap}{}", snippet(ours))
        }
        _ => edit_in_place(ours, document.into_mut()).ok_or("it has another value where a table belongs")?,
    };
    Ok(Edit::Text(if text.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new }))
}

fn edit_in_place(ours: &Registration, mut document: DocumentMut) -> Option<String> {
    let servers = document.get_mut(SERVERS)?.as_table_like_mut()?;
    if ours.remove {
        servers.remove(NAME);
    } else {
        let entry = servers.entry(NAME).or_insert(Value::InlineTable(Default::default()).into()).as_table_like_mut()?;
        for (key, value) in values(ours) {
            set_keeping_comments(entry, key, value);
        }
    }
    Some(document.to_string())
}

fn set_keeping_comments(table: &mut dyn TableLike, key: &str, mut value: Value) {
    if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
        value.decor_mut().clone_from(old.decor());
        *old = value;
    } else {
        table.insert(key, value.into());
    }
}

/// The text without the entry's lines, and without the blank line that set each of its headers apart.
fn without_lines(text: &str, entry: &Item) -> String {
    let spans = spans(entry);
    let mut kept: Vec<&str> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        if !spans.iter().any(|span| span.start < end && start < span.end) {
            kept.push(line);
        } else if line.starts_with('[') {
            kept.pop_if(|before| before.trim().is_empty());
        }
        start = end;
    }
    kept.concat()
}

/// Of each header and value.
fn spans(item: &Item) -> Vec<Range<usize>> {
    let Item::Table(table) = item else { return item.span().into_iter().collect() };
    let has_header = !table.is_implicit() && !table.is_dotted();
    let header = table.span().filter(|_| has_header).map(|span| span.start..span.start + 1);
    table.iter().flat_map(|(_, item)| spans(item)).chain(header).collect()
}
