//! Answers as Markdown, for both fronts. What a reader needs in order to continue comes first.

mod bug_report;
mod status;

use std::fmt::{self, Display, Formatter};

use indexmap::IndexSet;
use serde::Serialize;

use crate::{
    actors::front::request::{Answer, Built, Marked},
    model::uri,
    playbook::Playbook,
    query::{
        check::{Checks, Finding},
        list_frameworks::Frameworks,
        list_members::{Member, Members},
        read_page::Document,
        search::hit::{Engine, Hit, Results},
    },
    text::shell_quote,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// Continues by a tool's arguments.
    Agent,
    /// Continues by flags, and follows links.
    Person,
}

pub struct Markdown<'a>(pub &'a Marked<Answer>, pub Reader);

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(answer, reader) = *self;
        note(f, answer.sample)?;
        match &answer.data {
            Answer::Search(results) => search(f, results, reader),
            Answer::Page(document) => page(f, document, reader),
            Answer::Members(found) => members(f, found, reader),
            Answer::Check(checks) => check(f, checks),
            Answer::Frameworks(list) => frameworks(f, list, reader),
            Answer::Status(report) => status::status(f, report),
            Answer::BugReport(report) => bug_report::bug_report(f, report),
            Answer::Built(index) => built(f, index),
            Answer::Playbook(book) => playbook(f, book),
            Answer::Paths { paths } => writeln!(f, "{}", paths.join("\n")),
            Answer::Xcode(documents) => f.write_str(&serde_json::to_string(documents).unwrap_or_default()),
            Answer::Message { message } => writeln!(f, "{message}"),
        }
    }
}

fn note(f: &mut Formatter, text: Option<impl Display>) -> fmt::Result {
    text.map_or(Ok(()), |text| writeln!(f, "> {text}\n"))
}

/// An enum's name on the wire, with spaces.
fn spelled(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| Some(value.as_str()?.replace('_', " "))).unwrap_or_default()
}

fn line(f: &mut Formatter, text: &str) -> fmt::Result {
    if text.is_empty() { Ok(()) } else { writeln!(f, "{text}") }
}

/// Some pages list a platform twice.
fn platforms(availability: &[String]) -> String {
    availability.iter().map(String::as_str).collect::<IndexSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
}

fn search(f: &mut Formatter, results: &Results, reader: Reader) -> fmt::Result {
    note(f, results.note.as_ref())?;
    note(f, results.bridge_error.as_ref().map(|error| format!("Local hits only: {error}")))?;
    if results.documents.is_empty() {
        return writeln!(f, "No hits. Try other words, or fewer filters.");
    }
    for (place, found) in (1..).zip(&results.documents) {
        if place > 1 {
            writeln!(f)?;
        }
        hit(f, place, found, reader)?;
    }
    Ok(())
}

fn hit(f: &mut Formatter, place: usize, hit: &Hit, reader: Reader) -> fmt::Result {
    let source = if hit.source == Engine::Local { String::new() } else { format!(", {}", spelled(hit.source)) };
    write!(f, "## {place}. {} ({}{source})", hit.title, hit.framework)?;
    if let Some(why) = &hit.unavailable {
        write!(f, ": {why}")?;
    }
    writeln!(f, "\n{}", hit.uri)?;
    if reader == Reader::Person {
        line(f, &uri::web_link(&hit.uri).unwrap_or_default())?;
    }
    if let Some(code) = &hit.declaration {
        writeln!(f, "`{code}`")?;
    }
    line(f, &platforms(&hit.availability))?;
    match &hit.signals {
        Some(signals) if signals.is_empty() => writeln!(f, "Signals: none, as it was found by name")?,
        Some(signals) => writeln!(
            f,
            "Signals: {}",
            signals.iter().map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", ")
        )?,
        None => {}
    }
    let Some(text) = &hit.contents else { return line(f, &hit.snippet) };
    if hit.truncated.is_some() {
        writeln!(f, "\n> Truncated: get_document with offset {} continues.", text.chars().count())?;
    }
    writeln!(f, "\n{text}")
}

fn page(f: &mut Formatter, document: &Document, reader: Reader) -> fmt::Result {
    writeln!(f, "# {}\n{}", document.title, document.uri)?;
    line(f, &platforms(&document.availability))?;
    writeln!(f)?;
    note(f, document.note.as_ref())?;
    if let Some(offset) = document.next_offset {
        match reader {
            Reader::Agent => writeln!(
                f,
                "> Truncated. Repeat the call with `offset`: {offset}, or ask for a `section` or text to `find`."
            )?,
            Reader::Person => writeln!(
                f,
                "> Truncated. Continue with `apple-docs get {} --offset {offset}` and the same options.",
                shell_quote(&document.uri)
            )?,
        }
        note(f, Some(format_args!("Sections: {}", document.sections.join("; "))))?;
    }
    line(f, &document.contents)
}

fn members(f: &mut Formatter, found: &Members, reader: Reader) -> fmt::Result {
    writeln!(f, "# {}: {} of {} members\n{}\n", found.title, found.members.len(), found.total, found.uri)?;
    note(f, found.note.as_ref())?;
    let (offset, filter) = if reader == Reader::Agent { ("`offset`:", "`filter`") } else { ("--offset", "--filter") };
    note(f, found.next_offset.map(|next| format!("Continue with {offset} {next}, or narrow with {filter}.")))?;
    let shared = shared_availability(&found.members);
    note(f, shared.map(|shared| format!("Each is on {}, unless it says otherwise.", platforms(shared))))?;
    for group in found.members.chunk_by(|a, b| (&a.kind, &a.inherited_from) == (&b.kind, &b.inherited_from)) {
        write!(f, "## {}", if group[0].kind.is_empty() { "Other" } else { &group[0].kind })?;
        if let Some(owner) = &group[0].inherited_from {
            write!(f, ", from {owner}")?;
        }
        for member in group {
            let name = member.declaration.as_ref().map_or_else(|| member.title.clone(), |code| format!("`{code}`"));
            write!(f, "\n- {name}{}\n  {}", if member.deprecated { " (deprecated)" } else { "" }, member.uri)?;
            match shared {
                Some(shared) if member.availability == shared => {}
                Some(_) if member.availability.is_empty() => write!(f, "\n  No platforms are listed")?,
                None if member.availability.is_empty() => {}
                _ => write!(f, "\n  {}", platforms(&member.availability))?,
            }
        }
        writeln!(f, "\n")?;
    }
    Ok(())
}

/// The commonest availability, where enough members have it that saying it once is shorter.
fn shared_availability(members: &[Member]) -> Option<&[String]> {
    let mut lists: Vec<&[String]> = members.iter().map(|member| &member.availability[..]).collect();
    lists.sort_unstable();
    let commonest = lists.chunk_by(|a, b| a == b).max_by_key(|equal| equal.len())?;
    (commonest.len() >= 3 && !commonest[0].is_empty()).then_some(commonest[0])
}

fn check(f: &mut Formatter, checks: &Checks) -> fmt::Result {
    writeln!(f, "# Target: {}", checks.target.as_deref().unwrap_or("none"))?;
    for result in &checks.results {
        finding(f, "", &result.finding)?;
        for candidate in &result.candidates {
            finding(f, "  ", candidate)?;
        }
        if !result.suggestions.is_empty() {
            writeln!(f, "  Nearest real names: {}", result.suggestions.join(", "))?;
        }
    }
    Ok(())
}

fn finding(f: &mut Formatter, indent: &str, found: &Finding) -> fmt::Result {
    write!(f, "{indent}- `{}`: {}.", found.name, spelled(found.verdict))?;
    if let Some(advice) = &found.advice {
        write!(f, " {advice}")?;
    }
    writeln!(f)?;
    if let Some(uri) = &found.uri {
        writeln!(f, "{indent}  {uri}")?;
    }
    if !found.availability.is_empty() {
        writeln!(f, "{indent}  {}", platforms(&found.availability))?;
    }
    Ok(())
}

fn frameworks(f: &mut Formatter, list: &Frameworks, reader: Reader) -> fmt::Result {
    writeln!(f, "# {} frameworks, with their pages", list.count)?;
    list.frameworks.iter().try_for_each(|one| match reader {
        Reader::Agent => writeln!(f, "{} {}", one.name, one.documents),
        Reader::Person => writeln!(f, "{:>7}  {}", one.documents, one.name),
    })
}

fn built(f: &mut Formatter, index: &Built) -> fmt::Result {
    let how = if index.rebuilt {
        format!("Built the index in {:.1} s", index.seconds)
    } else {
        "The index is up to date".into()
    };
    writeln!(f, "{how}: {} documents, {:.0} MB, in {}", index.documents, index.size_bytes as f64 / 1e6, index.path)
}

fn playbook(f: &mut Formatter, book: &Playbook) -> fmt::Result {
    note(f, (!book.references.is_empty()).then(|| format!("Topics: {}", book.references.join(", "))))?;
    line(f, book.text.trim_end())
}
