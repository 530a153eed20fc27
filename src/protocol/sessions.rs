//! HTTP sessions, of which a bounded number stay open. Many clients never end theirs.

use std::{sync::Arc, time::Duration};

use axum::{
    extract::{Request, State},
    http::HeaderMap,
    middleware::Next,
    response::Response,
};
use indexmap::IndexSet;
use rmcp::transport::streamable_http_server::{SessionId, SessionManager, session::local::LocalSessionManager};
use tokio::sync::Mutex;

const MAX_SESSIONS: usize = 1000;
/// An agent may think for a long time between two calls.
const MAX_IDLE: Duration = Duration::from_secs(12 * 3600);

#[derive(Clone)]
pub struct Sessions {
    pub manager: Arc<LocalSessionManager>,
    /// The longest unused first.
    by_use: Arc<Mutex<IndexSet<SessionId>>>,
}

impl Sessions {
    pub fn new() -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(MAX_IDLE);
        manager.session_config.sse_retry = None;
        manager.session_config.completed_cache_ttl = Duration::from_secs(1);
        Self { manager: Arc::new(manager), by_use: Arc::default() }
    }

    async fn note_use(&self, id: SessionId) {
        let mut by_use = self.by_use.lock().await;
        if by_use.shift_remove(&id) {
            by_use.insert(id);
        }
    }

    /// The client of a session that is closed here gets a 404, on which MCP has it start another.
    async fn note_start(&self, id: SessionId) {
        let surplus = {
            let mut by_use = self.by_use.lock().await;
            let open = self.manager.sessions.read().await;
            by_use.insert(id);
            by_use.retain(|id| open.contains_key(id));
            (by_use.len() > MAX_SESSIONS).then(|| by_use.shift_remove_index(0)).flatten()
        };
        if let Some(id) = surplus {
            let manager = self.manager.clone();
            // A session whose client has stopped reading may be slow to close.
            tokio::spawn(async move { manager.close_session(&id).await });
        }
    }
}

pub async fn track(State(sessions): State<Sessions>, request: Request, next: Next) -> Response {
    if let Some(id) = session_id(request.headers()) {
        sessions.note_use(id).await;
        return next.run(request).await;
    }
    let response = next.run(request).await;
    if let Some(id) = session_id(response.headers()) {
        sessions.note_start(id).await;
    }
    response
}

fn session_id(headers: &HeaderMap) -> Option<SessionId> {
    Some(headers.get("mcp-session-id")?.to_str().ok()?.into())
}
