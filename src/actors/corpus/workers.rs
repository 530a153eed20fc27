//! The read workers, which run a call's work against a view.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Instant};

use super::{Freshness, Lease, Message, view::View};
use crate::{
    actors::{System, metrics},
    error::{Error, Result},
};

/// Each lane has its own workers, so that names never wait for questions.
#[derive(Clone, Copy)]
pub enum Lane {
    Quick,
    Slow,
}

pub enum Outcome<T> {
    Done(Result<T>),
    /// A source or an index changed, so what was read cannot be trusted.
    Outdated,
}

/// Runs `work` on one of the lane's workers. A panic there fails this call only.
pub async fn run<T: Send + 'static>(
    system: &Arc<System>,
    lane: Lane,
    work: impl FnOnce(&View) -> Result<T> + Send + 'static,
) -> Result<Outcome<T>> {
    let asked = Instant::now();
    let Lease { view, lanes } = system.corpus.ask(|reply| Message::Lease(Freshness::Recent, reply)).await?;
    let worker = lanes[lane as usize].clone().acquire_owned().await.map_err(Error::internal)?;
    match lane {
        Lane::Quick => ::metrics::histogram!("apple_docs_worker_wait_seconds", "lane" => "quick"),
        Lane::Slow => ::metrics::histogram!("apple_docs_worker_wait_seconds", "lane" => "slow"),
    }
    .record(asked.elapsed());
    let (system, span) = (system.clone(), tracing::Span::current());
    let run = move || {
        let _held = (worker, span.entered());
        let result = view.has_intact_indexes().then(|| {
            std::panic::catch_unwind(AssertUnwindSafe(|| work(&view))).unwrap_or_else(|_| {
                metrics::count_restart("worker");
                Err(Error::internal("a worker panicked"))
            })
        });
        match result.filter(|_| view.sources.is_intact() && view.has_intact_indexes()) {
            Some(result) => Outcome::Done(result),
            None => {
                system.corpus.tell(Message::Outdated(view));
                Outcome::Outdated
            }
        }
    };
    tokio::task::spawn_blocking(run).await.map_err(Error::internal)
}
