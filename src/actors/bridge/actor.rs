//! The bridge actor: one child, one call in flight, a bounded queue, and restarts that back off.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Map, Value};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    Patience, State,
    child::{self, Link},
    diagnosis::{self, ToolReply},
    report,
};
use crate::{
    actors::{
        Event, System,
        address::{Address, Reply, Role},
        metrics,
    },
    error::{Code, Error, Result},
};

const QUEUE_LIMIT: usize = 256;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(60);
/// A child that answers at this age has earned a fresh start for the backoff.
const STABLE_AGE: Duration = Duration::from_secs(30);
/// Timeouts in a row before a child is replaced. It doubles with each replacement, since every new
/// child may raise a new dialog.
const SILENCES: u32 = 3;
/// How often questions that do not wait check on a bridge that is down.
const RECHECK: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub tool: &'static str,
    pub arguments: Map<String, Value>,
    pub timeout: Duration,
}

pub enum Message {
    Call { call: ToolCall, patience: Patience, reply: Reply<Arc<ToolReply>> },
    Wake,
    Resume,
    Connected(CancellationToken, Link),
    HandshakeOverdue(CancellationToken),
    Replied(CancellationToken, Result<ToolReply>),
    Ended(CancellationToken, Error),
}

struct Job {
    call: ToolCall,
    /// Empty for a check that nobody waits for.
    waiters: Vec<Reply<Arc<ToolReply>>>,
}

impl Job {
    fn answer(self, result: &Result<Arc<ToolReply>>) {
        for waiter in self.waiters {
            waiter.send(result.clone());
        }
    }

    fn is_abandoned(&self) -> bool {
        !self.waiters.is_empty() && self.waiters.iter().all(Reply::is_abandoned)
    }
}

struct Child {
    /// Tells this child's messages from an earlier one's, and stops it.
    token: CancellationToken,
    _stops_with_the_actor: DropGuard,
    link: Option<Link>,
    started: Instant,
    has_answered: bool,
    silences: u32,
}

pub struct Bridge {
    system: Arc<System>,
    child: Option<Child>,
    in_flight: Option<Job>,
    queue: VecDeque<Job>,
    failures: u32,
    next_start: Instant,
    next_check: Instant,
}

impl Role for Bridge {
    type Message = Message;
    const NAME: &'static str = "bridge";

    fn address(system: &System) -> &Address<Message> {
        &system.bridge
    }

    fn start(system: Arc<System>) -> Self {
        system.bridge_state.send_modify(|report| report.state = State::NotStarted);

        let now = Instant::now();
        Self {
            system,
            child: None,
            in_flight: None,
            queue: VecDeque::new(),
            failures: 0,
            next_start: now,
            next_check: now,
        }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Call { call, patience, reply } => self.admit(call, patience, reply),
            Message::Wake => self.check_soon(),
            Message::Resume => {}
            Message::Connected(token, link) => {
                if let Some(child) = self.current(&token) {
                    child.link = Some(link);
                }
            }
            Message::HandshakeOverdue(token) => {
                if self.current(&token).is_some_and(|child| child.link.is_none()) {
                    self.fail_all(&diagnosis::silence());
                    self.note_silence();
                    self.await_handshake();
                }
            }
            Message::Replied(token, result) => {
                if self.current(&token).is_some() {
                    self.conclude(result);
                }
            }
            Message::Ended(token, error) => {
                if self.current(&token).is_some() {
                    self.retire(error);
                }
            }
        }
        self.advance();
        ::metrics::gauge!("apple_docs_bridge_queue_depth").set(self.queue.len() as f64);
    }
}

impl Bridge {
    fn current(&mut self, token: &CancellationToken) -> Option<&mut Child> {
        self.child.as_mut().filter(|child| child.token == *token)
    }

    fn admit(&mut self, call: ToolCall, patience: Patience, reply: Reply<Arc<ToolReply>>) {
        let problem = self.system.bridge_state.borrow().problem().cloned();
        if let Some(problem) = problem.filter(|_| patience == Patience::Brief) {
            self.check_soon();
            return reply.send(Err(problem));
        }
        if let Some(same) = self.in_flight.iter_mut().chain(&mut self.queue).find(|job| job.call == call) {
            return same.waiters.push(reply);
        }
        self.drop_abandoned();
        let is_busy = self.in_flight.is_some() || !self.queue.is_empty();
        if patience == Patience::Brief && is_busy || self.queue.len() >= QUEUE_LIMIT {
            if patience == Patience::Full {
                metrics::count_refusal();
            }
            return reply.send(Err(Error::new(
                Code::Busy,
                "Xcode's bridge is busy",
                "Try again, or use mode `offline`.",
            )));
        }
        self.queue.push_back(Job { call, waiters: vec![reply] });
    }

    /// Queues a search that nobody waits for, so that a bridge which is down is found to be up again.
    fn check_soon(&mut self) {
        let now = Instant::now();
        let is_idle = self.in_flight.is_none() && self.queue.is_empty();
        if is_idle
            && now >= self.next_check
            && (self.child.is_some() || now >= self.next_start)
            && let Ok(settings) = &self.system.bridge_settings
        {
            self.next_check = now + RECHECK;
            self.queue.push_back(Job { call: settings.probe(), waiters: Vec::new() });
        }
    }

    fn drop_abandoned(&mut self) {
        // The first call to a new child stays, to tell whether it works.
        let keeps_first = self.child.as_ref().is_some_and(|child| !child.has_answered && child.silences == 0)
            && self.in_flight.is_none();
        let mut place = 0;
        self.queue.retain(|job| {
            place += 1;
            !job.is_abandoned() || keeps_first && place == 1 && job.call.tool == super::SEARCH
        });
    }

    /// Starts the next call, or the child that it needs.
    fn advance(&mut self) {
        self.drop_abandoned();
        if self.in_flight.is_some() || self.queue.is_empty() {
            return;
        }
        let Some(child) = &self.child else { return self.start_child() };
        let Some(link) = child.link.clone() else { return };
        let Some(job) = self.queue.pop_front() else { return };
        let (system, token, call) = (self.system.clone(), child.token.clone(), job.call.clone());
        self.in_flight = Some(job);
        tokio::spawn(async move {
            let started = Instant::now();
            let replied = link.call(call.tool, call.arguments, call.timeout).await;
            let outcome = if matches!(replied, Some(Ok(_))) { "answered" } else { "failed" };
            ::metrics::histogram!("apple_docs_bridge_call_seconds", "outcome" => outcome).record(started.elapsed());
            match replied {
                Some(result) => system.bridge.tell(Message::Replied(token, result)),
                // A child that has closed its input and lives on would never be reported.
                None => system.after(Duration::from_secs(1), |system| {
                    system.bridge.tell(Message::Ended(token, diagnosis::death("closed its pipes", "")))
                }),
            }
        });
    }

    fn start_child(&mut self) {
        let report = self.system.bridge_state.borrow().clone();
        if Instant::now() < self.next_start {
            // After a crash the next child will likely work, so callers wait for it.
            if let Some(error) = report.last_error.filter(|_| report.state != State::BackingOff) {
                self.fail_all(&error);
            }
            return;
        }
        let settings = match self.system.bridge_settings.clone() {
            Ok(settings) => settings,
            Err(error) => return self.fail_all(&error),
        };
        let token = self.system.stopping.child_token();
        let (system, stop) = (self.system.clone(), token.clone());
        self.system.cleanups.spawn(async move {
            let connected = |link| system.bridge.tell(Message::Connected(stop.clone(), link));
            let error = child::live(&settings.command, stop.clone(), connected).await;
            system.bridge.tell(Message::Ended(stop, error));
        });
        ::metrics::counter!("apple_docs_bridge_starts_total").increment(1);
        let guard = token.clone().drop_guard();
        self.child = Some(Child {
            token,
            _stops_with_the_actor: guard,
            link: None,
            started: Instant::now(),
            has_answered: false,
            silences: 0,
        });
        self.await_handshake();
        if report.state != State::NotStarted {
            self.system.bridge_state.send_modify(|report| report.restarts += 1);
        }
        self.enter(State::Starting, "a call needs it", None);
    }

    fn await_handshake(&self) {
        if let (Some(child), Ok(settings)) = (&self.child, &self.system.bridge_settings) {
            let token = child.token.clone();
            self.system.after(settings.timeout, |system| system.bridge.tell(Message::HandshakeOverdue(token)));
        }
    }

    fn conclude(&mut self, result: Result<ToolReply>) {
        let Some((job, child)) = self.in_flight.take().zip(self.child.as_mut()) else { return };
        let is_search = job.call.tool == super::SEARCH;
        let result =
            result.and_then(|reply| if is_search { reply.fragments().map(|_| reply) } else { Ok(reply) }).map(Arc::new);
        if !result.as_ref().is_err_and(|error| error.code == Code::Timeout) {
            child.silences = 0;
            child.has_answered = true;
            if child.started.elapsed() > STABLE_AGE {
                self.failures = 0;
            }
        }
        self.next_check = Instant::now() + RECHECK;
        match &result {
            Ok(_) => self.enter(State::Ready, "Xcode answered", None),
            Err(error) if error.code == Code::Timeout => self.note_silence(),
            Err(error) => {
                let before = self.system.bridge_state.borrow().state;
                self.enter(diagnosis::state_after(error, before), &error.message, Some(error.clone()));
            }
        }
        job.answer(&result);
    }

    fn note_silence(&mut self) {
        let Some(child) = &mut self.child else { return };
        child.silences += 1;
        let error = diagnosis::silence();
        if child.silences >= SILENCES << self.failures.min(4) {
            self.retire(error);
        } else {
            self.enter(State::Unresponsive, &error.message.clone(), Some(error));
        }
    }

    /// Lets go of the child, which stops it, and sets when the next may start.
    fn retire(&mut self, error: Error) {
        let will_likely_work = self.child.take().is_some_and(|child| child.has_answered || child.silences > 0);
        let delay = (FIRST_BACKOFF * 3u32.pow(self.failures.min(5))).min(MAX_BACKOFF);
        self.failures += 1;
        self.next_start = Instant::now() + delay;
        self.system.after(delay, |system| system.bridge.tell(Message::Resume));
        let state = if will_likely_work { State::BackingOff } else { State::Unavailable };
        self.enter(state, &error.message, Some(error.clone()));
        if let Some(job) = self.in_flight.take() {
            job.answer(&Err(error));
        }
    }

    fn fail_all(&mut self, error: &Error) {
        for job in self.queue.drain(..) {
            job.answer(&Err(error.clone()));
        }
    }

    fn enter(&mut self, state: State, cause: &str, error: Option<Error>) {
        let mut changed = false;
        self.system.bridge_state.send_modify(|report| {
            changed = report.state != state;
            if changed {
                report.state = state;
                report.since = report::now();
                report.cause = cause.into();
            }
            report.checked_at = Some(report::now());
            report.last_error = error.or(report.last_error.take());
        });
        if changed {
            tracing::debug!(?state, cause, "the bridge changed state");
            self.system.announce(Event::Bridge { state, description: format!("Xcode's bridge is {state:?}: {cause}") });
        }
    }
}
