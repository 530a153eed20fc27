//! What the tools share.

#![allow(dead_code, reason = "each tool uses its own part")]

#[path = "../../tests/support/client.rs"]
pub mod client;
#[path = "../../tests/support/http.rs"]
pub mod http;
pub mod judged;
pub mod sampling;

use std::{
    path::Path,
    process::{Command, ExitCode, Stdio},
};

use apple_docs::{
    error::{Error, Result},
    index::{
        library::Library,
        store::{cache::Cache, shelf::Scrutiny},
    },
    sources::Sources,
};

/// The user's documentation, indexed first where needed.
pub fn library(cache_dir: &Path, sources: &Sources) -> Result<Library> {
    Ok(Library::new(Cache(cache_dir.into()).ensure(sources, Scrutiny::Stamp, &|_| Ok(()))?.0))
}

/// Ends a tool as a command of the product ends.
pub fn finish(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error}\n{}", error.remedy);
    error.code.exit_code().into()
}

/// Builds the index, so that no build runs under a measurement.
pub fn prepare(program: &Path) -> Result<()> {
    if succeeds(program, &["index"])? {
        return Ok(());
    }
    Err(Error::usage("the index cannot be built", "Mend what `apple-docs status` names."))
}

pub fn succeeds(program: &Path, arguments: &[&str]) -> Result<bool> {
    let status = Command::new(program).args(arguments).stdout(Stdio::null()).status().map_err(|cause| {
        Error::usage(format!("cannot run {}: {cause}", program.display()), "Install apple-docs, or give --program.")
    })?;
    Ok(status.success())
}
