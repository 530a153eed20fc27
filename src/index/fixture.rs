//! Libraries for tests, built in process from pages in the form of `sample.md`.

use std::sync::Arc;

use super::{
    library::Library,
    store::{cache::Cache, shelf::Scrutiny},
};
use crate::sources::{Source, Sources, sample::Sample};

/// The sample, and each text as a further source.
pub fn library(texts: &[&'static str]) -> Library {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let mut sources = Sources::sample();
    sources.all.extend(texts.iter().map(|&text| Arc::new(Sample::of(text)) as Arc<dyn Source>));
    let built = Cache(folder.path().into()).ensure(&sources, Scrutiny::Stamp, &|_| Ok(()));
    Library::new(built.expect("the fixture is indexed").0)
}
