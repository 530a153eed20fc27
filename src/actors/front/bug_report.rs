//! What a bug report needs. It holds no path of the user's and no page's text, so it may be pasted anywhere.

use std::{env::consts, sync::Arc};

use schemars::JsonSchema;
use serde::Serialize;

use super::{health::Health, routing::Call};
use crate::{
    actors::{
        corpus::{self, workers::Lane},
        off_thread,
    },
    error::{Code, Result},
    index::{
        counts::Counts,
        library::{Library, Part},
    },
    query::self_test::{self, SelfTest},
    sources::{SourceKind, xcode_asset::schema::Schema},
};

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BugReport {
    pub version: &'static str,
    pub system: String,
    /// Why there is no more to report. An error's message may hold a path, so this is only its code.
    pub failure: Option<Code>,
    pub asset: Option<Schema>,
    pub sources: Vec<SourceCounts>,
    pub self_test: Option<SelfTest>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SourceCounts {
    pub name: SourceKind,
    pub frameworks: usize,
    #[serde(flatten)]
    pub counts: Counts,
}

/// Builds the index where there is none, since the counts come from the build.
pub async fn compile(call: &Call<'_>) -> BugReport {
    let mut report = BugReport {
        version: env!("CARGO_PKG_VERSION"),
        system: format!("{} {}", consts::OS, consts::ARCH),
        ..BugReport::default()
    };
    report.failure = fill(&mut report, call).await.err().map(|error| error.code);
    report
}

async fn fill(report: &mut BugReport, call: &Call<'_>) -> Result<()> {
    let view = corpus::current_view(call.system).await?;
    // The schema comes first, because it matters most where the build then fails.
    let asset = view.sources.asset.clone();
    report.asset = off_thread(move || asset.map(|asset| asset.schema()).transpose()).await??;
    let test = |library: &Library| {
        let counts = |part: &Part| {
            let manifest = &part.index.manifest;
            SourceCounts {
                name: part.source.kind(),
                frameworks: manifest.frameworks.len(),
                counts: manifest.counts.clone(),
            }
        };
        Ok((library.parts().iter().map(counts).collect(), Some(self_test::run(library)?)))
    };
    (report.sources, report.self_test) = call.read(Lane::Slow, test).await?;
    let system = Arc::clone(call.system);
    report.warnings = off_thread(move || Health::inspect(&system.config, Ok(&view)).warnings).await?;
    Ok(())
}
