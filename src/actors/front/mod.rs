//! The front actor: admits a call, starts its work, and counts how it ended.

pub mod bug_report;
pub mod health;
pub mod request;
pub mod routing;
pub mod searching;
pub mod status;
use std::{sync::Arc, time::Instant};

use tracing::Instrument;

use self::{
    request::{Answer, Request},
    routing::Call,
};
use super::{
    ProgressSink, System,
    address::{Address, Reply, Role},
    metrics,
};
use crate::error::{Code, Error};

/// Calls admitted at once. One more is refused as `busy`.
pub const QUEUE_LIMIT: usize = 1024;

pub struct Serve {
    pub request: Request,
    pub progress: Option<ProgressSink>,
    pub reply: Reply<Answer>,
}

pub struct Front(Arc<System>);

impl Role for Front {
    type Message = Serve;
    const NAME: &'static str = "front";

    fn address(system: &System) -> &Address<Serve> {
        &system.front
    }

    fn start(system: Arc<System>) -> Self {
        Self(system)
    }

    fn handle(&mut self, Serve { request, progress, mut reply }: Serve) {
        let system = self.0.clone();
        let Ok(admitted) = system.admission.clone().try_acquire_owned() else {
            metrics::count_refusal();
            let message = format!("{QUEUE_LIMIT} calls are already waiting");
            return reply.send(Err(Error::new(Code::Busy, message, "Wait for some replies, then try again.")));
        };
        metrics::move_queue(1.0);
        let ((tool, mode), started) = (request.labels(), Instant::now());
        let work = async move {
            let call = Call { system: &system, progress };
            let answer = tokio::select! {
                answer = call.answer(request) => Some(answer),
                () = reply.abandoned() => None,
            };
            drop(admitted);
            metrics::move_queue(-1.0);
            let Some(mut answer) = answer else { return };
            metrics::count_call(tool, mode, started.elapsed(), answer.is_err());
            if let Err(error) = &answer {
                tracing::debug!(code = ?error.code, reason = error.message, "the call failed");
            }
            if let Err(error) = &mut answer
                && system.config.sample
            {
                error.message.push_str(" (in the built-in sample)");
            }
            reply.send(answer);
        };
        tokio::spawn(work.instrument(tracing::debug_span!("call", tool, mode)));
    }
}
