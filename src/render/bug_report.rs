//! A bug report as Markdown.

use std::fmt::{self, Formatter};

use itertools::Itertools;

use super::spelled;
use crate::{
    actors::front::bug_report::BugReport,
    query::self_test::SelfTest,
    sources::xcode_asset::{locate::Release, schema::Schema},
};

pub fn bug_report(f: &mut Formatter, report: &BugReport) -> fmt::Result {
    writeln!(f, "# apple-docs {} on {}", report.version, report.system)?;
    if let Some(code) = report.failure {
        writeln!(f, "- It failed with: {}. `apple-docs status` says more.", spelled(code))?;
    }
    report.warnings.iter().try_for_each(|warning| writeln!(f, "- {warning}"))?;
    if let Some(schema) = &report.asset {
        asset(f, schema)?;
    }
    for source in &report.sources {
        writeln!(f, "\n## Counts: {}\n- frameworks: {}", source.name.name(), source.frameworks)?;
        let counts = &source.counts;
        for (name, count) in [
            ("pages", counts.pages),
            ("sections", counts.sections),
            ("link lists", counts.link_lists),
            ("unreadable rows", counts.unreadable_rows),
            ("symbols", counts.symbols),
            ("types", counts.types),
            ("summaries", counts.summaries),
            ("declarations", counts.declarations),
            ("pages with platforms", counts.with_platforms),
            ("types with supertypes", counts.supertypes),
            ("inherited copies", counts.copies),
        ] {
            writeln!(f, "- {name}: {count}")?;
        }
    }
    let Some(SelfTest { sampled, found_first, with_declaration, with_snippet, checked }) = report.self_test else {
        return Ok(());
    };
    writeln!(f, "\n## Self-test of {sampled} sampled names")?;
    writeln!(f, "- found first: {found_first}, {with_declaration} with a declaration, {with_snippet} with a snippet")?;
    writeln!(f, "- known to `check`: {checked}")
}

fn asset(f: &mut Formatter, schema: &Schema) -> fmt::Result {
    let stated = |value: &Option<String>| value.clone().unwrap_or_else(|| "not stated".into());
    writeln!(f, "\n## Asset\n- schema: Xcode {}'s, {} MB", schema.version, schema.size_bytes / 1_000_000)?;
    let Release { xcode_version, documentation_release, os_version } = &schema.release;
    writeln!(
        f,
        "- Xcode: {}; release: {}; OS: {}",
        stated(xcode_version),
        stated(documentation_release),
        stated(os_version)
    )?;
    writeln!(f, "- chosen among {} because {}", schema.assets_found, schema.chosen_because)?;
    for (table, columns) in &schema.tables {
        writeln!(f, "- table {table}: {}", columns.join(", "))?;
    }
    writeln!(f, "- keys of a row: {}", schema.row_keys.iter().join(", "))
}
