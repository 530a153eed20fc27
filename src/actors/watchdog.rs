//! A thread that looks for a handler which does not return. A task could not, since that may block the runtime.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use ractor::ActorRef;

use super::{
    System,
    supervisor::{self, Stuck},
};
use crate::error::Code;

/// A handler takes microseconds, so one that is still running after this will not end.
pub const STUCK_AFTER: Duration = Duration::from_secs(10);
/// How many looks in a row must find the same actor stuck before it is reported, and before the process gives up.
/// One is not enough: a process that was suspended wakes with every clock far ahead.
const LOOKS_TO_REPORT: u32 = 2;
const LOOKS_TO_EXIT: u32 = 6;

/// Watches until it is dropped.
pub struct Watchdog {
    _ends_the_thread: mpsc::Sender<()>,
}

impl Watchdog {
    /// `give_up` is for an actor that the supervisor does not replace, as where they share a stdio server's one thread.
    pub(super) fn start(
        system: Arc<System>,
        supervisor: ActorRef<Stuck>,
        limit: Duration,
        give_up: impl FnOnce() + Send + 'static,
    ) -> Self {
        let (sender, dropped) = mpsc::channel();
        thread::spawn(move || {
            let (mut suspect, mut looks) = (None, 0);
            while dropped.recv_timeout(limit / 4) == Err(mpsc::RecvTimeoutError::Timeout) {
                let stuck = supervisor::stuck_actor(&system, limit);
                looks = if stuck == suspect { looks + 1 } else { 1 };
                suspect = stuck;
                match (stuck, looks) {
                    (Some(actor), LOOKS_TO_REPORT) => _ = supervisor.send_message(Stuck(actor)),
                    (Some(_), LOOKS_TO_EXIT) => return give_up(),
                    _ => {}
                }
            }
        });
        Self { _ends_the_thread: sender }
    }
}

/// A client restarts a server that has ended, and would wait for ever on one that hangs.
pub fn end_the_process() {
    tracing::error!("an actor is stuck and cannot be replaced, so the server ends");
    std::process::exit(Code::Local.exit_code().into());
}
