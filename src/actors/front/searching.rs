//! A search's path by its mode: the quick lane, the slow lane, the bridge, or two of them at once.

use std::sync::Arc;

use super::{request::XcodeDocuments, routing::Call};
use crate::{
    actors::{
        bridge::{self, Patience},
        corpus::workers::Lane,
    },
    error::{Code, Error, Result},
    index::library::Library,
    query::search::{
        self, Plan, Query,
        filter::Filter,
        fusion,
        hit::{self, MAX_LIMIT, Mode, Results},
    },
};

/// What the quick lane made of a query.
enum FirstPass {
    Answered(Results),
    Deferred(Box<Deferred>),
}

struct Deferred {
    plan: Plan,
    /// The identity of the library that was asked: the plan's ids mean nothing in any other.
    library: u64,
    /// The filter's frameworks, as Xcode spells them.
    frameworks: Vec<String>,
}

impl Call<'_> {
    pub async fn search(&self, mut query: Query) -> Result<Results> {
        query.validate()?;
        let asked = query.limit;
        query.limit = asked.min(MAX_LIMIT);
        let query = Arc::new(query);
        let mut results = self.search_by_mode(&query).await?;
        results.documents.truncate(query.limit);
        hit::bound(&mut results.documents, query.full_text_chars);
        results.count = results.documents.len();
        if asked > MAX_LIMIT {
            let earlier = results.note.map(|note| note + " ").unwrap_or_default();
            results.note = Some(format!("{earlier}The limit is at most {MAX_LIMIT}."));
        }
        Ok(results)
    }

    pub async fn search_xcode(&self, text: String, frameworks: Vec<String>) -> Result<XcodeDocuments> {
        let query = Query { text, frameworks, limit: 1, ..Query::default() };
        query.validate()?;
        let documents = bridge::search(self.system, query.text, query.frameworks, Patience::Full).await?;
        Ok(XcodeDocuments { documents })
    }

    async fn search_by_mode(&self, query: &Arc<Query>) -> Result<Results> {
        let shared = query.clone();
        let deferred = match self.read(Lane::Quick, move |library| first_pass(library, &shared)).await {
            Ok(FirstPass::Answered(results)) => return Ok(results),
            Ok(FirstPass::Deferred(deferred)) => deferred,
            Err(error) if query.mode == Mode::Semantic && error.code != Code::Usage => {
                return self.search_without_corpus(query).await;
            }
            Err(error) => return Err(error),
        };
        let (names_api, frameworks) = (deferred.plan.reading.names_api, deferred.frameworks.clone());
        if query.mode == Mode::Semantic {
            return self.search_bridge(query, frameworks, Patience::Full).await;
        }
        let remote = async {
            let patience = self.patience(query.mode, names_api).await?;
            Some(self.search_bridge(query, frameworks, patience).await)
        };
        let shared = query.clone();
        let (local, remote) =
            tokio::join!(self.read(Lane::Slow, move |library| deferred.answer(library, &shared)), remote);
        let local = local?;
        Ok(match remote {
            None => local,
            Some(Ok(remote)) => {
                Results { mode: Mode::Hybrid, documents: fusion::fuse(local.documents, remote.documents), ..local }
            }
            Some(Err(Error { message, remedy, .. })) => {
                Results { mode: Mode::Hybrid, bridge_error: Some(format!("{message}. {remedy}")), ..local }
            }
        })
    }

    /// `None` where the bridge is not to be asked.
    async fn patience(&self, mode: Mode, names_api: bool) -> Option<Patience> {
        match mode {
            Mode::Offline => None,
            Mode::Semantic | Mode::Hybrid => Some(Patience::Full),
            Mode::Auto if names_api || self.system.config.sample => None,
            Mode::Auto => bridge::may_ask_unbidden(self.system).await.then_some(Patience::Brief),
        }
    }

    async fn search_bridge(&self, query: &Arc<Query>, frameworks: Vec<String>, patience: Patience) -> Result<Results> {
        let fragments = bridge::search(self.system, query.text.clone(), frameworks, patience).await?;
        let query = query.clone();
        let enrich = move |library: &Library| {
            let filter = Filter::new(library, &query.frameworks, &query.kinds, query.target.clone())?;
            let documents = fusion::bridge_hits(&fragments, &query, Some((library, &filter)))?;
            let index_documents = library.documents();
            Ok(Results { mode: Mode::Semantic, index_documents, documents, ..Results::default() })
        };
        self.read(Lane::Quick, enrich).await
    }

    async fn search_without_corpus(&self, query: &Query) -> Result<Results> {
        let fragments =
            bridge::search(self.system, query.text.clone(), query.frameworks.clone(), Patience::Full).await?;
        let documents = fusion::bridge_hits(&fragments, query, None)?;
        Ok(Results { mode: Mode::Semantic, documents, ..Results::default() })
    }
}

/// Answers a name at once, so that it never queues behind questions.
fn first_pass(library: &Library, query: &Query) -> Result<FirstPass> {
    let plan = search::plan(library, query)?;
    let is_local = query.mode == Mode::Offline || query.mode == Mode::Auto && plan.reading.names_api;
    if plan.reading.only_names && is_local {
        return search::answer(library, query, &plan).map(FirstPass::Answered);
    }

    let frameworks = plan.filter.frameworks.iter().map(|&id| library.framework(id).name.clone()).collect();
    Ok(FirstPass::Deferred(Box::new(Deferred { plan, library: library.identity(), frameworks })))
}

impl Deferred {
    fn answer(&self, library: &Library, query: &Query) -> Result<Results> {
        if library.identity() == self.library {
            search::answer(library, query, &self.plan)
        } else {
            search::answer(library, query, &search::plan(library, query)?)
        }
    }
}
