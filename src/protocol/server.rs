//! One connection's handler.

// Logging and `resources/subscribe` are deprecated from 2026-07-28 on, and the clients before that need them.
#![expect(deprecated)]

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, MutexGuard, Once, PoisonError},
    time::Instant,
};

use rmcp::{
    ErrorData, Peer, RoleServer, ServerHandler,
    model::*,
    service::{RequestContext, SubscriptionContext},
};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    arguments::Arguments,
    envelope,
    notices::{Notice, Notices},
    resources,
    tools::{Spec, TOOLS},
    toolsets::{Toolset, Toolsets},
};
use crate::{
    actors::{
        System,
        bridge::State,
        front::request::{Answer, Marked, Request},
    },
    error::{Code, Error, Result},
    render::{Markdown, Reader},
    text::one_line,
};

const MAX_SUBSCRIPTIONS: usize = 1000;
/// The methods with required parameters: those of both eras, and those that the stateless one dropped.
const LASTING_METHODS: [&str; 4] = ["tools/call", "resources/read", "prompts/get", "completion/complete"];
const OLDER_METHODS: [&str; 4] = ["initialize", "resources/subscribe", "resources/unsubscribe", "logging/setLevel"];
const INSTRUCTIONS: &str = "Apple's real documentation, from the copy that Xcode keeps on this Mac. Use it whenever you write, \
fix or review code for Apple platforms (Swift, SwiftUI, UIKit, AppKit, any Apple framework, Info.plist keys, entitlements, \
Xcode): what you remember of these APIs may be out of date or invented, and a call takes about a millisecond.
- You know the name, or have a compiler error: search_docs with it, or get_document for the whole page.
- You know only the task: search_docs with a plain question, one task at a time.
- You need a member of a type: list_members with a filter. Do not guess.
- Before you finish: check_availability with every API that you used and the project's deployment target.
- For design rules: swift_playbook.
A failed call has a remedy; it never means that an API does not exist.";

/// What all connections share.
#[derive(Clone)]
pub struct Shared {
    pub system: Arc<System>,
    /// Ends the open subscriptions.
    pub closing: CancellationToken,
    initial_toolsets: Toolsets,
    /// Stateless requests belong to no connection, so they share one choice.
    stateless_toolsets: watch::Sender<Toolsets>,
}

impl Shared {
    pub fn new(system: Arc<System>) -> Result<Self> {
        let toolsets = Toolsets::parse(&system.config.toolsets)?;
        system.config.target_or_default(None)?;
        if toolsets.enabled.contains(&Toolset::Xcode) {
            system.wake_bridge();
        }
        Ok(Self {
            system,
            closing: CancellationToken::new(),
            stateless_toolsets: watch::Sender::new(toolsets.clone()),
            initial_toolsets: toolsets,
        })
    }

    pub fn connection(&self) -> Server {
        let ended = self.closing.child_token();
        Server {
            toolsets: watch::Sender::new(self.initial_toolsets.clone()),
            interests: Arc::default(),
            notifying: Once::new(),
            _ends_with_the_connection: ended.clone().drop_guard(),
            ended,
            shared: self.clone(),
        }
    }
}

/// What a client of the `initialize` era has asked to hear of.
#[derive(Default)]
struct Interests {
    subscriptions: HashSet<String>,
    log_level: Option<LoggingLevel>,
}

pub struct Server {
    shared: Shared,
    toolsets: watch::Sender<Toolsets>,
    interests: Arc<Mutex<Interests>>,
    notifying: Once,
    ended: CancellationToken,
    _ends_with_the_connection: DropGuard,
}

type Context = RequestContext<RoleServer>;
type Reply<T> = Result<T, ErrorData>;

fn is_stateless(context: &Context) -> bool {
    context.meta.protocol_version().is_some()
}

fn lock(interests: &Mutex<Interests>) -> MutexGuard<'_, Interests> {
    interests.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn log(
    peer: &Peer<RoleServer>,
    threshold: Option<LoggingLevel>,
    level: LoggingLevel,
    text: impl FnOnce() -> String,
) {
    if threshold.is_some_and(|threshold| level as u8 >= threshold as u8) {
        let message = LoggingMessageNotificationParam::new(level, text().into()).with_logger("apple-docs");
        let _ = peer.notify_logging_message(message).await;
    }
}

/// A notice that cannot be sent is dropped: its connection is ending.
async fn notify(peer: &Peer<RoleServer>, interests: &Mutex<Interests>, notice: Notice) {
    let _ = match notice {
        Notice::ToolsChanged => peer.notify_tool_list_changed().await,
        Notice::ResourcesChanged => peer.notify_resource_list_changed().await,
        Notice::Updated(uri) if lock(interests).subscriptions.contains(&uri) => {
            peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(uri)).await
        }
        Notice::Updated(_) => return,
        Notice::Log { is_warning, text } => {
            let threshold = lock(interests).log_level;
            let level = if is_warning { LoggingLevel::Warning } else { LoggingLevel::Info };
            return log(peer, threshold, level, || text).await;
        }
    };
}

impl Server {
    fn system(&self) -> &System {
        &self.shared.system
    }

    fn toolsets(&self, context: &Context) -> &watch::Sender<Toolsets> {
        if is_stateless(context) { &self.shared.stateless_toolsets } else { &self.toolsets }
    }

    /// Forwards notices for as long as a connection of the `initialize` era lasts.
    fn start_notifying(&self, peer: Peer<RoleServer>) {
        let (mut notices, interests) = (Notices::new(self.system(), self.toolsets.subscribe()), self.interests.clone());
        let forward = async move {
            while let Some(batch) = notices.next().await {
                for notice in batch {
                    notify(&peer, &interests, notice).await;
                }
            }
        };
        tokio::spawn(self.ended.clone().run_until_cancelled_owned(forward));
    }

    /// Sends progress while the request waits for a build, and stops the work if the client cancels.
    async fn ask(&self, request: Request, context: &Context) -> Result<Marked<Answer>> {
        let token = context.meta.get_progress_token();
        let (sink, mut progress) = watch::channel(None);
        let mut call = std::pin::pin!(self.system().call(request, token.is_some().then_some(sink)));
        let mut sent = 0;
        loop {
            tokio::select! {
                biased;
                answer = &mut call => return answer,
                // A client that cancelled gets no reply, so this shows only at shutdown or on a reused id.
                () = context.ct.cancelled() => {
                    let remedy = "Call again, with a new id, once the server runs.";
                    return Err(Error::new(Code::Local, "the call was stopped", remedy));
                }
                Ok(()) = progress.changed() => {
                    let Some((token, step)) = token.clone().zip(*progress.borrow_and_update()) else { continue };
                    // Progress must rise with every notification, through waits and restarts too.
                    sent = step.done.max(sent + 1);
                    let mut update =
                        ProgressNotificationParam::new(token, sent as f64).with_message(step.stage.label());
                    update.total = (step.total > 0).then(|| step.total.max(sent) as f64);
                    let _ = context.peer.notify_progress(update).await;
                }
            }
        }
    }

    fn manage_toolsets(&self, given: &Arguments, context: &Context) -> Result<(Toolsets, String)> {
        let toolsets = self.toolsets(context);
        let changed = toolsets.borrow().changed(&given.list("enable"), &given.list("disable"))?;
        toolsets.send_if_modified(|current| std::mem::replace(current, changed.clone()) != changed);
        if changed.enabled.contains(&Toolset::Xcode) {
            self.system().wake_bridge();
        }
        let text = changed.describe();
        Ok((changed, text))
    }

    async fn run(&self, tool: &Spec, given: JsonObject, context: &Context) -> CallToolResult {
        let given = Arguments::read(tool.parameters, given);
        let Some(to_request) = tool.request else {
            return envelope::result(tool.output, given.and_then(|given| self.manage_toolsets(&given, context)));
        };
        let outcome = async {
            let answer = self.ask(to_request(&given?, &self.system().config)?, context).await?;
            let text = Markdown(&answer, Reader::Agent).to_string();
            Ok((answer, text))
        };
        match outcome.await {
            Ok((answer, _)) if tool.toolset == Toolset::Xcode => {
                CallToolResult::structured(serde_json::to_value(answer.data).unwrap_or_default())
            }
            Err(error) if tool.toolset == Toolset::Xcode => {
                CallToolResult::error(vec![ContentBlock::text(envelope::error_text(&error))])
            }
            outcome => envelope::result(tool.output, outcome),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_logging()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_resources_subscribe()
            .enable_resources_list_changed()
            .enable_tools()
            .enable_tool_list_changed();
        let identity = Implementation::new("apple-docs", env!("CARGO_PKG_VERSION")).with_title("Apple documentation");
        ServerConfig::new(capabilities.build()).with_server_info(identity).with_instructions(INSTRUCTIONS)
    }

    async fn initialize(&self, request: InitializeRequestParams, context: Context) -> Reply<InitializeResult> {
        let result = self.negotiate_initialize(&request)?;
        context.peer.set_peer_info(request.with_protocol_version(result.protocol_version.clone()));
        self.notifying.call_once(|| self.start_notifying(context.peer));
        Ok(result)
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, context: Context) -> Reply<ListToolsResult> {
        let mut enabled = self.toolsets(&context).borrow().enabled.clone();
        if self.system().bridge_state.borrow().state != State::Ready && enabled.remove(&Toolset::Xcode) {
            self.system().wake_bridge();
        }
        Ok(ListToolsResult::with_all_items(
            TOOLS.iter().filter(|tool| enabled.contains(&tool.toolset)).map(Spec::describe).collect(),
        ))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Reply<CallToolResponse> {
        let is_on = |tool: &&Spec| self.toolsets(&context).borrow().enabled.contains(&tool.toolset);
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name).filter(is_on) else {
            let message = format!("no tool `{}` is on; tools/list names those that are", one_line(&request.name, 60));
            return Err(ErrorData::invalid_params(message, None));
        };
        let started = Instant::now();
        let result = self.run(tool, request.arguments.unwrap_or_default(), &context).await;
        let threshold = context.meta.log_level().or(lock(&self.interests).log_level);
        let (level, ending) = if result.is_error == Some(true) {
            (LoggingLevel::Warning, "failed")
        } else {
            (LoggingLevel::Debug, "answered")
        };
        log(&context.peer, threshold, level, || format!("{} {ending} in {:.1?}", tool.name, started.elapsed())).await;
        Ok(result.into())
    }

    async fn list_resources(&self, _: Option<PaginatedRequestParams>, _: Context) -> Reply<ListResourcesResult> {
        self.system().watch_playbook().await;
        Ok(ListResourcesResult::with_all_items(resources::list(self.system()).await))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Reply<ListResourceTemplatesResult> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates()))
    }

    async fn read_resource(&self, request: ReadResourceRequestParams, context: Context) -> Reply<ReadResourceResponse> {
        let contents = context.ct.run_until_cancelled(resources::read(self.system(), &request.uri)).await;
        Ok(ReadResourceResult::new(vec![contents.ok_or_else(|| ErrorData::internal_error("cancelled", None))??]).into())
    }

    async fn list_prompts(&self, _: Option<PaginatedRequestParams>, _: Context) -> Reply<ListPromptsResult> {
        Ok(ListPromptsResult::with_all_items(vec![resources::prompt()]))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Reply<GetPromptResponse> {
        let topic = request.arguments.and_then(|given| Some(given.get("topic")?.as_str()?.to_owned()));
        Ok(resources::get_prompt(self.system(), &request.name, topic).await?.into())
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Reply<CompleteResult> {
        Ok(CompleteResult::new(resources::complete(self.system(), request).await))
    }

    async fn set_level(&self, request: SetLevelRequestParams, _: Context) -> Reply<()> {
        lock(&self.interests).log_level = Some(request.level);
        Ok(())
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Reply<()> {
        self.system().watch_playbook().await;
        let subscriptions = &mut lock(&self.interests).subscriptions;
        if subscriptions.len() >= MAX_SUBSCRIPTIONS {
            return Err(ErrorData::invalid_params(
                format!("a connection may have {MAX_SUBSCRIPTIONS} subscriptions"),
                None,
            ));
        }
        subscriptions.extend(Some(request.uri).filter(|uri| resources::is_ours(uri)));
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Reply<()> {
        lock(&self.interests).subscriptions.remove(&request.uri);
        Ok(())
    }

    /// rmcp takes a request whose parameters do not parse for one of an unknown method.
    async fn on_custom_request(&self, request: CustomRequest, context: Context) -> Reply<CustomResult> {
        let method = one_line(&request.method, 60);
        let exists =
            LASTING_METHODS.contains(&&*method) || OLDER_METHODS.contains(&&*method) && !is_stateless(&context);
        Err(if exists {
            ErrorData::invalid_params(format!("a parameter of {method} is missing or of the wrong kind"), None)
        } else {
            ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("there is no method {method}"), None)
        })
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Reply<()> {
        let (mut notices, sink) =
            (Notices::new(self.system(), self.shared.stateless_toolsets.subscribe()), context.sink());
        self.system().watch_playbook().await;
        // The sink refuses what the client did not ask for.
        let forward = async {
            while let Some(batch) = notices.next().await {
                for notice in batch {
                    let _ = match notice {
                        Notice::ToolsChanged => sink.notify_tool_list_changed().await,
                        Notice::ResourcesChanged => sink.notify_resource_list_changed().await,
                        Notice::Updated(uri) => sink.notify_resource_updated(uri).await,
                        Notice::Log { .. } => continue,
                    };
                }
            }
        };
        tokio::select! {
            () = forward => {}
            () = context.cancelled() => {}
            () = self.ended.cancelled() => {}
        }
        Ok(())
    }
}
