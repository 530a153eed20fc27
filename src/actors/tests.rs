//! Panics, which no input can be relied on to cause.

use super::{
    corpus::Lane,
    front::{routing, status::Probing},
    *,
};
use crate::{parallel, query::search::Query};

async fn start(folder: &tempfile::TempDir) -> Running {
    let scratch = folder.path().to_owned();
    let config = Config {
        cache_dir: scratch.clone(),
        model_dir: scratch.clone(),
        playbook_dir: scratch,
        playbook_required: false,
        ..Config::from_env(true)
    };
    Running::start(Config { bridge_command: "/no/such/bridge".into(), ..config }, Lifetime::Command).await.unwrap()
}

async fn everything_works(system: &System) -> metrics::Figures {
    let search = Request::Search(Query { text: "View".into(), limit: 1, ..Query::default() });
    for request in [search, Request::Build { force: true }, Request::Playbook { topic: None }] {
        system.call(request, None).await.unwrap();
    }
    let Answer::Status(status) = system.call(Request::Status(Probing::Always), None).await.unwrap().data else {
        panic!()
    };
    assert_eq!(status.bridge.state, bridge::State::Unavailable);
    status.metrics
}

#[tokio::test]
async fn every_actor_restarts_and_the_calls_behind_its_panic_are_answered() {
    let folder = tempfile::tempdir().unwrap();
    let running = start(&folder).await;
    let system = &running.system;
    let crashes: [(&str, &dyn Fn()); 5] = [
        ("front", &|| system.front.crash()),
        ("corpus", &|| system.corpus.crash()),
        ("indexer", &|| system.indexer.crash()),
        ("bridge", &|| system.bridge.crash()),
        ("playbook", &|| system.playbook.crash()),
    ];
    for (actor, crash) in crashes {
        crash();
        assert_eq!(everything_works(system).await.restarts[actor], 1);
    }
    running.shut_down().await;
}

#[tokio::test]
async fn a_panic_in_a_worker_fails_that_call_only() {
    let folder = tempfile::tempdir().unwrap();
    let running = start(&folder).await;
    everything_works(&running.system).await;
    let call = routing::Call { system: &running.system, progress: None };
    for _ in 0..=parallel::cores() {
        let failed: Result<()> = call.on_worker(Lane::Quick, |_| panic!("injected")).await;
        assert_eq!(failed.unwrap_err().code, crate::error::Code::Local);
    }
    // Each call is tried once more after the index is checked.
    assert_eq!(everything_works(&running.system).await.restarts["worker"], 2 * (parallel::cores() as u64 + 1));
    running.shut_down().await;
}
