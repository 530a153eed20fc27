//! Streamable HTTP at `/mcp`, and Prometheus metrics at `/metrics`, behind one guard.

use std::{
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    sync::Arc,
};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, StatusCode, Uri, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
    serve::ListenerExt,
};
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

use super::{
    MAX_REQUEST_BYTES,
    server::Shared,
    sessions::{self, Sessions},
};
use crate::{
    actors::System,
    actors::metrics,
    error::{Code, Error, Result},
};

/// The most that macOS lets a process ask for.
const MAX_OPEN_FILES: u64 = 10_240;

#[derive(Clone)]
struct Guard {
    token: Option<String>,
    is_loopback: bool,
}

pub async fn serve(system: Arc<System>, address: &str, stop: impl Future<Output = ()>) -> Result<()> {
    let address = resolve(address)?;
    let guard = Guard { token: system.config.http_token.clone(), is_loopback: address.ip().is_loopback() };
    if !guard.is_loopback && guard.token.is_none() {
        let remedy = "Set APPLE_DOCS_HTTP_TOKEN to a secret that clients send as a bearer token, or use 127.0.0.1.";
        return Err(Error::usage(format!("{address} can be reached from other machines, and no token is set"), remedy));
    }
    let shared = Shared::new(system.clone())?;
    let failed = |cause: std::io::Error| {
        Error::new(Code::Local, format!("cannot listen on {address}: {cause}"), "Choose another address or port.")
    };
    allow_many_connections();
    let listener = TcpListener::bind(address).await.map_err(failed)?;
    eprintln!("Serving MCP at http://{}/mcp", listener.local_addr().map_err(failed)?);

    // The guard checks Host and Origin, for both paths.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_json_response(true)
        .with_sse_retry(None)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        .with_cancellation_token(shared.closing.child_token());
    let sessions = Sessions::new();
    let closing = shared.closing.clone();
    let mcp = StreamableHttpService::new(move || Ok(shared.connection()), sessions.manager.clone(), config);
    let metrics = get(async move || ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], metrics::prometheus()));
    let router = Router::new()
        .nest_service("/mcp", mcp)
        .layer(middleware::from_fn_with_state(sessions, sessions::track))
        .route("/metrics", metrics)
        .layer(middleware::from_fn_with_state(guard, admit));
    let serving = axum::serve(
        listener.tap_io(|stream| {
            let _ = stream.set_nodelay(true);
        }),
        router,
    );
    tokio::select! {
        result = serving.into_future() => result.map_err(failed)?,
        () = stop => closing.cancel(),
    }
    Ok(())
}

/// macOS starts a process with room for 256 open files, and a client may hold several connections.
fn allow_many_connections() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(MAX_OPEN_FILES, |most| most.min(MAX_OPEN_FILES));
    if limit.current.is_some_and(|current| current < wanted)
        && let Err(cause) = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit })
    {
        tracing::warn!("cannot raise the limit on open files: {cause}");
    }
}

/// A bare port, or `:port`, means loopback.
fn resolve(typed: &str) -> Result<SocketAddr> {
    let bare = typed.trim().trim_start_matches("http://").trim_end_matches('/').trim_end_matches("/mcp");
    let found = match bare.trim_start_matches(':').parse::<u16>() {
        Ok(port) => Some(SocketAddr::from(([127, 0, 0, 1], port))),
        Err(_) => bare.replace("localhost", "127.0.0.1").to_socket_addrs().ok().and_then(|mut all| all.next()),
    };
    found.ok_or_else(|| {
        Error::usage(format!("`{typed}` is no address"), "Give a host and a port, such as 127.0.0.1:8765.")
    })
}

async fn admit(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    match guard.refusal(request.headers()) {
        Some((StatusCode::UNAUTHORIZED, why)) => {
            (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], why).into_response()
        }
        Some(refusal) => refusal.into_response(),
        None => next.run(request).await,
    }
}

impl Guard {
    /// A web page can make a browser call us, by its own name after DNS rebinding or across origins.
    /// Off loopback we cannot know our own names, and the token, which no page has, stands in for them.
    fn refusal(&self, headers: &HeaderMap) -> Option<(StatusCode, &'static str)> {
        let text = |name| headers.get(name).map(|value: &header::HeaderValue| value.to_str().unwrap_or(""));
        let is_local = |address: &str| {
            let host = address
                .parse::<Uri>()
                .ok()
                .and_then(|uri| Some(uri.host()?.trim_matches(['[', ']']).to_ascii_lowercase()));
            host.is_some_and(|host| host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback()))
        };
        if self.is_loopback && !text(header::HOST).is_some_and(is_local) {
            return Some((StatusCode::FORBIDDEN, "The Host header must name this machine's loopback address.\n"));
        }
        if text(header::ORIGIN).is_some_and(|origin| !is_local(origin)) {
            return Some((StatusCode::FORBIDDEN, "Web pages of other origins may not call this server.\n"));
        }
        let given = text(header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let is_right =
            |token: &String| given.is_some_and(|(_, given)| given.trim().as_bytes().ct_eq(token.as_bytes()).into());
        (!self.token.as_ref().is_none_or(is_right))
            .then_some((StatusCode::UNAUTHORIZED, "Send APPLE_DOCS_HTTP_TOKEN as `Authorization: Bearer TOKEN`.\n"))
    }
}
