//! One bridge process, from its start to its reaping, spoken to with rmcp's client.

use std::{
    process::Stdio,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{
        CallToolRequest, CallToolRequestParams, ClientConfig, ClientRequest, Implementation, JsonObject,
        ProtocolVersion, ServerResult,
    },
    service::{PeerRequestOptions, serve_client},
    transport::async_rw::AsyncRwTransport,
};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::{
    io::AsyncReadExt,
    process::{ChildStderr, Command},
};
use tokio_util::sync::CancellationToken;

use super::diagnosis::{self, ToolReply};
use crate::error::{Error, Result};

const MAX_LINE_BYTES: usize = 16 << 20;
const STDERR_TAIL_BYTES: usize = 4096;
/// How long a child that closed its output gets to finish its last words.
const LAST_WORDS: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Link(Peer<RoleClient>);

impl Link {
    /// `None` when the child is gone, which [`live`] reports with the cause.
    pub async fn call(
        &self,
        tool: &'static str,
        arguments: JsonObject,
        timeout: Duration,
    ) -> Option<Result<ToolReply>> {
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(
            CallToolRequestParams::new(tool).with_arguments(arguments),
        ));
        let mut options = PeerRequestOptions::no_options();
        options.timeout = Some(timeout);
        let exchange = async { self.0.send_request_with_option(request, options).await?.await_response().await };
        // The outer limit holds for a child that has stopped reading, too.
        let reply = tokio::time::timeout(timeout + LAST_WORDS, exchange)
            .await
            .unwrap_or(Err(ServiceError::Timeout { timeout }));
        Some(match reply {
            Ok(ServerResult::CallToolResult(result)) => ToolReply {
                is_error: result.is_error == Some(true),
                text: result.content.iter().find_map(|block| Some(block.as_text()?.text.clone())).unwrap_or_default(),
                structured: result.structured_content,
            }
            .checked(),
            Ok(_) => Err(diagnosis::protocol("its reply has no `documents`")),
            Err(ServiceError::Timeout { .. }) => Err(diagnosis::silence()),
            Err(ServiceError::TransportClosed | ServiceError::TransportSend(_)) => return None,
            Err(ServiceError::McpError(error)) => Err(diagnosis::refusal(&error.message)),
            Err(other) => Err(diagnosis::protocol(&other.to_string())),
        })
    }
}

/// Runs the child until it ends or `stop` is cancelled, and returns why it ended. It is reaped by then.
pub async fn live(command: &[String], stop: CancellationToken, connected: impl FnOnce(Link)) -> Error {
    let mut builder = Command::new(&command[0]);
    builder.args(&command[1..]).env_remove("APPLE_DOCS_HTTP_TOKEN").process_group(0).kill_on_drop(true);
    let mut child = match builder.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
        Ok(child) => child,
        Err(cause) => return diagnosis::death(&format!("({}) cannot start: {cause}", command[0]), ""),
    };
    let group = child.id().and_then(|id| Pid::from_raw(id as i32));
    let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Error::internal("the bridge has no pipes");
    };
    let tail = Arc::new(Mutex::new(Vec::new()));
    let mut draining = tokio::spawn(drain(stderr, tail.clone()));
    let conversation = async {
        let hello = ClientConfig::new(Default::default(), Implementation::new("apple-docs", env!("CARGO_PKG_VERSION")));
        let transport = AsyncRwTransport::new_client(stdout, stdin).with_max_line_length(MAX_LINE_BYTES);
        match serve_client(hello.with_protocol_version(ProtocolVersion::V_2025_06_18), transport).await {
            Ok(client) => {
                connected(Link(client.peer().clone()));
                let _ = client.waiting().await;
                None
            }
            Err(cause) => Some(cause.to_string()),
        }
    };
    let mut conversation = std::pin::pin!(conversation);
    let refused_handshake = tokio::select! {
        refused = &mut conversation => refused,
        // Its last reply may still be in the pipe.
        _ = child.wait() => tokio::time::timeout(LAST_WORDS, conversation).await.ok().flatten(),
        () = stop.cancelled() => None,
    };
    let grace = if stop.is_cancelled() { Duration::ZERO } else { LAST_WORDS };
    let ended_by_itself = tokio::time::timeout(grace, child.wait()).await.is_ok();
    // The whole group, because the command may be a script that started the real bridge.
    if let Some(group) = group {
        let _ = kill_process_group(group, Signal::KILL);
    }
    let status = child.wait().await.map_or_else(|cause| cause.to_string(), |status| status.to_string());
    let _ = tokio::time::timeout(grace, &mut draining).await;
    draining.abort();
    let stderr = String::from_utf8_lossy(&tail.lock().unwrap_or_else(PoisonError::into_inner)).into_owned();
    match refused_handshake {
        Some(cause) if !ended_by_itself => diagnosis::protocol(&cause),
        _ => diagnosis::death(&format!("ended ({status})"), &stderr),
    }
}

async fn drain(mut stderr: ChildStderr, tail: Arc<Mutex<Vec<u8>>>) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(count @ 1..) = stderr.read(&mut buffer).await {
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&buffer[count.saturating_sub(STDERR_TAIL_BYTES)..count]);
        let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
        tail.drain(..excess);
    }
}
