//! The doctor's report as Markdown.

use std::fmt::{self, Formatter};

use super::spelled;
use crate::{
    actors::{
        bridge::{Report, State},
        front::{
            health::{IndexStatus, SourceState},
            status::Status,
        },
        metrics::Figures,
    },
    sources::SourceKind,
};

pub fn status(f: &mut Formatter, status: &Status) -> fmt::Result {
    writeln!(f, "# Search {}", if status.searchable { "works" } else { "does not work" })?;
    for warning in &status.warnings {
        writeln!(f, "> {warning}")?;
    }
    for source in &status.sources {
        let name = if source.name == SourceKind::Guides { "Xcode's guides" } else { "Documentation" };
        let place = source.place.as_deref().unwrap_or("the built-in sample");
        match (source.state, status.asset_error.as_ref().filter(|_| source.name == SourceKind::Asset)) {
            (_, Some(error)) => writeln!(f, "- {name}: {error}")?,
            (SourceState::Ready, _) => writeln!(f, "- {name}: ready, {} documents, in {place}", source.documents)?,
            (state, _) => writeln!(f, "- {name}: {}, in {place}", spelled(state))?,
        }
    }
    index(f, status.index.as_ref())?;

    bridge(f, &format!("Bridge (`{}`)", status.bridge_command), &status.bridge)?;
    for server in &status.servers {
        bridge(f, &format!("Bridge of server {}", server.pid), server)?;
    }
    writeln!(f, "- Playbook: {}", status.playbook)?;
    if !status.remedies.is_empty() {
        writeln!(f, "\n## Next\n- {}", status.remedies.join("\n- "))?;
    }
    metrics(f, &status.metrics)
}

fn index(f: &mut Formatter, index: Option<&IndexStatus>) -> fmt::Result {
    let Some(IndexStatus { path, documents, fresh, damaged, built_at, unreadable_rows }) = index else {
        return writeln!(f, "- Index: not built");
    };
    let state = match (damaged, fresh) {
        (true, _) => "damaged",
        (false, true) => "fresh",
        (false, false) => "out of date",
    };
    writeln!(
        f,
        "- Index: {state}, {documents} documents, {unreadable_rows} unreadable rows, built {built_at}, in {path}"
    )
}

fn bridge(f: &mut Formatter, label: &str, report: &Report) -> fmt::Result {
    write!(f, "- {label}: {}", spelled(report.state))?;
    if report.state != State::NotStarted {
        write!(f, " since {} ({}); {} restarts", report.since, report.cause, report.restarts)?;
    }
    if let Some(error) = report.last_error.as_ref().filter(|error| error.message != report.cause) {
        write!(f, "; last error: {error}")?;
    }
    if let Some(time) = &report.approval_expires {
        write!(f, "; approval expires {time}")?;
    }
    writeln!(f)
}

fn metrics(f: &mut Formatter, metrics: &Figures) -> fmt::Result {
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
    for (actor, count) in &metrics.restarts {
        writeln!(f, "- Restarts of {actor}: {count}")?;
    }
    Ok(())
}
