//! Panics and hangs, which no input can be relied on to cause.

use std::sync::mpsc;

use super::{
    corpus::workers::Lane,
    front::{routing, status::Probing},
    *,
};
use crate::{parallel, query::search::Query};

/// The counts of restarts belong to the process.
static ONE_AT_A_TIME: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

fn restarts(actor: &str) -> u64 {
    metrics::figures().restarts.get(actor).copied().unwrap_or(0)
}

async fn start(folder: &tempfile::TempDir) -> Running {
    let scratch = folder.path().to_owned();
    let config = Config {
        cache_dir: scratch.clone(),

        playbook_dir: scratch,
        playbook_required: false,
        ..Config::from_env(true)
    };
    Running::start(Config { bridge_command: "/no/such/bridge".into(), ..config }, Lifetime::Command).await.unwrap()
}

async fn everything_works(system: &System) {
    let search = Request::Search(Query { text: "View".into(), limit: 1, ..Query::default() });
    for request in [search, Request::Build { force: true }, Request::Playbook { topic: None }] {
        system.call(request, None).await.unwrap();
    }
    let Answer::Status(status) = system.call(Request::Status(Probing::Always), None).await.unwrap().data else {
        panic!()
    };
    assert_eq!(status.bridge.state, bridge::State::Unavailable);
}

#[tokio::test]
async fn every_actor_restarts_and_the_calls_behind_its_panic_are_answered() {
    let (_turn, folder) = (ONE_AT_A_TIME.lock().await, tempfile::tempdir().unwrap());
    let running = start(&folder).await;
    let system = &running.system;
    let crash = || panic!("injected");
    let crashes: [(&str, &dyn Fn()); 5] = [
        ("front", &|| system.front.inject(crash)),
        ("corpus", &|| system.corpus.inject(crash)),
        ("indexer", &|| system.indexer.inject(crash)),
        ("bridge", &|| system.bridge.inject(crash)),
        ("playbook", &|| system.playbook.inject(crash)),
    ];
    for (actor, crash) in crashes {
        let before = restarts(actor);
        crash();
        everything_works(system).await;
        assert_eq!(restarts(actor), before + 1);
    }
    running.shut_down().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_stuck_actor_is_replaced_and_the_calls_behind_it_are_answered() {
    let (_turn, folder) = (ONE_AT_A_TIME.lock().await, tempfile::tempdir().unwrap());
    let running = start(&folder).await;
    let (system, before) = (&running.system, restarts("corpus"));
    let _watchdog = Watchdog::start(system.clone(), running.supervisor.clone(), Duration::from_secs(2), || {});
    let (_release, held) = mpsc::channel::<()>();
    system.corpus.inject(move || _ = held.recv());
    everything_works(system).await;
    assert_eq!(restarts("corpus"), before + 1);
    running.shut_down().await;
}

#[tokio::test]
async fn a_stuck_actor_that_blocks_the_only_thread_makes_the_watchdog_give_up() {
    let (_turn, folder) = (ONE_AT_A_TIME.lock().await, tempfile::tempdir().unwrap());
    let running = start(&folder).await;
    let ((give_up, gave_up), (done, is_done)) = (mpsc::channel(), tokio::sync::oneshot::channel());
    let limit = Duration::from_millis(100);
    let _watchdog =
        Watchdog::start(running.system.clone(), running.supervisor.clone(), limit, move || _ = give_up.send(()));
    running.system.front.inject(move || _ = done.send(gave_up.recv_timeout(Duration::from_secs(60))));
    assert_eq!(is_done.await.unwrap(), Ok(()));
    running.shut_down().await;
}

#[tokio::test]
async fn a_panic_in_a_worker_fails_that_call_only() {
    let (_turn, folder) = (ONE_AT_A_TIME.lock().await, tempfile::tempdir().unwrap());
    let running = start(&folder).await;
    everything_works(&running.system).await;
    let call = routing::Call { system: &running.system, progress: None };
    for _ in 0..=parallel::cores() {
        let failed: Result<()> = call.on_worker(Lane::Quick, |_| panic!("injected")).await;
        assert_eq!(failed.unwrap_err().code, crate::error::Code::Local);
    }
    everything_works(&running.system).await;
    // Each call is tried once more after the index is checked.
    assert_eq!(restarts("worker"), 2 * (parallel::cores() as u64 + 1));
    running.shut_down().await;
}
