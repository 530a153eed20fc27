//! Answers as Markdown, for both fronts. What a reader needs in order to continue comes first.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::{
    actors::{
        Answer, Built, Marked,
        bridge::{Report, State},
        status::{ModelState, Status},
    },
    corpus::uri,
    playbook::Playbook,
    search::{
        check::{Checks, Finding},
        frameworks::Frameworks,
        hit::{Results, Source},
        members::Members,
        page::Document,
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
            Answer::Status(report) => status(f, report),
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

fn search(f: &mut Formatter, results: &Results, reader: Reader) -> fmt::Result {
    note(f, results.note.as_ref())?;
    note(f, results.bridge_error.as_ref().map(|error| format!("Local hits only: {error}")))?;
    if results.documents.is_empty() {
        return writeln!(f, "No hits. Try other words, or fewer filters.");
    }
    for (place, hit) in (1..).zip(&results.documents) {
        let source = if hit.source == Source::Local { String::new() } else { format!(", {}", spelled(hit.source)) };
        write!(f, "{}## {place}. {} ({}{source})", if place > 1 { "\n" } else { "" }, hit.title, hit.framework)?;
        hit.unavailable.iter().try_for_each(|why| write!(f, ": {why}"))?;
        writeln!(f, "\n{}", hit.uri)?;
        line(f, &uri::web_link(&hit.uri).filter(|_| reader == Reader::Person).unwrap_or_default())?;
        hit.declaration.iter().try_for_each(|code| writeln!(f, "`{code}`"))?;
        line(f, &hit.availability.join(", "))?;
        match &hit.contents {
            Some(text) if hit.truncated.is_some() => {
                writeln!(f, "\n> Truncated: get_document with offset {} continues.\n\n{text}", text.chars().count())?
            }
            Some(text) => writeln!(f, "\n{text}")?,
            None => line(f, &hit.snippet)?,
        }
    }
    Ok(())
}

fn page(f: &mut Formatter, document: &Document, reader: Reader) -> fmt::Result {
    writeln!(f, "# {}\n{}", document.title, document.uri)?;
    line(f, &document.availability.join(", "))?;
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
    for group in found.members.chunk_by(|a, b| (&a.kind, &a.inherited_from) == (&b.kind, &b.inherited_from)) {
        write!(f, "## {}", if group[0].kind.is_empty() { "Other" } else { &group[0].kind })?;
        group[0].inherited_from.iter().try_for_each(|owner| write!(f, ", from {owner}"))?;
        for member in group {
            let name = member.declaration.as_ref().map_or_else(|| member.title.clone(), |code| format!("`{code}`"));
            write!(f, "\n- {name}{}\n  {}", if member.deprecated { " (deprecated)" } else { "" }, member.uri)?;
            if !member.availability.is_empty() {
                write!(f, "\n  {}", member.availability.join(", "))?;
            }
        }
        writeln!(f, "\n")?;
    }
    Ok(())
}

fn check(f: &mut Formatter, checks: &Checks) -> fmt::Result {
    let finding = |f: &mut Formatter, indent: &str, found: &Finding| {
        write!(f, "{indent}- `{}`: {}.", found.name, spelled(found.verdict))?;
        found.advice.iter().try_for_each(|advice| write!(f, " {advice}"))?;
        writeln!(f)?;
        let details = found.uri.iter().cloned().chain([found.availability.join(", ")]);
        details.filter(|text| !text.is_empty()).try_for_each(|text| writeln!(f, "{indent}  {text}"))
    };
    writeln!(f, "# Target: {}", checks.target.as_deref().unwrap_or("none"))?;
    for result in &checks.results {
        finding(f, "", &result.finding)?;
        result.candidates.iter().try_for_each(|candidate| finding(f, "  ", candidate))?;
        if !result.suggestions.is_empty() {
            writeln!(f, "  Nearest real names: {}", result.suggestions.join(", "))?;
        }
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
    writeln!(f, "{how}: {} documents, {:.0} MB, in {}", index.documents, index.size_bytes as f64 / 1e6, index.path)?;
    if index.vectors > 0 {
        writeln!(f, "{} vectors are ready; {} texts were embedded now.", index.vectors, index.embedded)?;
    }
    Ok(())
}

fn playbook(f: &mut Formatter, book: &Playbook) -> fmt::Result {
    note(f, (!book.references.is_empty()).then(|| format!("Topics: {}", book.references.join(", "))))?;
    line(f, book.text.trim_end())
}

fn status(f: &mut Formatter, status: &Status) -> fmt::Result {
    writeln!(f, "# Search {}", if status.searchable { "works" } else { "does not work" })?;
    let asset = status.asset_error.as_deref().or(status.asset_path.as_deref()).unwrap_or("the built-in sample");
    writeln!(f, "- Documentation: {asset}; {} of Xcode's guides", status.guides)?;
    match &status.index {
        None => writeln!(f, "- Index: not built")?,
        Some(index) => {
            let state = if index.damaged {
                "damaged"
            } else if index.fresh {
                "fresh"
            } else {
                "out of date"
            };
            writeln!(
                f,
                "- Index: {state}, {} documents, {} unreadable rows, built {}, in {}",
                index.documents, index.unreadable_rows, index.built_at, index.path
            )?;
        }
    }
    let answers_from = if status.model.state == ModelState::Ready { "text and vectors" } else { "text alone" };
    writeln!(
        f,
        "- Model: {}, in {}; questions are answered from {answers_from}",
        spelled(status.model.state),
        status.model.path
    )?;
    bridge(f, &format!("Bridge (`{}`)", status.bridge_command), &status.bridge)?;
    status.servers.iter().try_for_each(|server| bridge(f, &format!("Bridge of server {}", server.pid), server))?;
    writeln!(f, "- Playbook: {}", status.playbook)?;
    if !status.remedies.is_empty() {
        writeln!(f, "\n## Next\n- {}", status.remedies.join("\n- "))?;
    }
    let metrics = &status.metrics;
    if !metrics.calls.is_empty() {
        writeln!(f, "\n## Calls\n- {} in flight, {} refused", metrics.queue_depth, metrics.refusals)?;
    }
    for call in &metrics.calls {
        let mode = call.mode.as_ref().map(|mode| format!(" ({mode})")).unwrap_or_default();
        writeln!(
            f,
            "- {}{mode}: {} calls, {} errors; p50 {} ms, p95 {} ms, p99 {} ms",
            call.tool, call.calls, call.errors, call.p50_ms, call.p95_ms, call.p99_ms
        )?;
    }
    metrics.restarts.iter().try_for_each(|(actor, count)| writeln!(f, "- Restarts of {actor}: {count}"))
}

fn bridge(f: &mut Formatter, label: &str, report: &Report) -> fmt::Result {
    write!(f, "- {label}: {}", spelled(report.state))?;
    if report.state != State::NotStarted {
        write!(f, " since {} ({}); {} restarts", report.since, report.cause, report.restarts)?;
    }
    report
        .last_error
        .iter()
        .filter(|error| error.message != report.cause)
        .try_for_each(|error| write!(f, "; last error: {error}"))?;
    report.approval_expires.iter().try_for_each(|time| write!(f, "; approval expires {time}"))?;
    writeln!(f)
}
