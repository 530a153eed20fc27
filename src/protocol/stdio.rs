//! JSON-RPC over stdin and stdout.
//!
//! rmcp's own transport gives up on replies five seconds after the input ends, reads without bound from a
//! client that has stopped listening, and crosses a thread for each read and write on macOS.

use std::{
    collections::HashSet,
    fs::File,
    io,
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        unix::fs::FileTypeExt,
    },
    sync::Arc,
    time::Duration,
};

use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::Transport,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    net::unix::pipe,
    sync::{mpsc, watch},
};
use tokio_util::sync::CancellationToken;

use super::{
    MAX_REQUEST_BYTES,
    line::{self, Parsed},
    server::Shared,
};
use crate::{
    actors::{QUEUE_LIMIT, System},
    error::Result,
};

/// Reading pauses while this much output waits for the client.
const MAX_BACKLOG_BYTES: usize = 8 << 20;
const PARENT_POLL: Duration = Duration::from_millis(500);
/// How long calls in flight get after a signal.
const LAST_REPLIES: Duration = Duration::from_millis(300);

/// Serves until the input ends and every request is answered, or until `stop`.
pub async fn serve(system: Arc<System>, stop: impl Future<Output = ()>) -> Result<()> {
    let shared = Shared::new(system)?;
    let (lines, queued) = mpsc::unbounded_channel();
    let backlog = watch::Sender::new(0);
    let input: Box<dyn AsyncRead + Send + Unpin> =
        match pollable(io::stdin().as_fd()).and_then(|fd| pipe::Receiver::from_owned_fd_unchecked(fd).ok()) {
            Some(pipe) => Box::new(pipe),
            None => Box::new(tokio::io::stdin()),
        };
    let output: Box<dyn AsyncWrite + Send + Unpin> =
        match pollable(io::stdout().as_fd()).and_then(|fd| pipe::Sender::from_owned_fd_unchecked(fd).ok()) {
            Some(pipe) => Box::new(pipe),
            None => Box::new(tokio::io::stdout()),
        };
    let mut writing = tokio::spawn(write_lines(output, queued, backlog.clone()));
    let stopping = CancellationToken::new();
    let transport = Lines {
        input: BufReader::with_capacity(64 << 10, input),
        line: Vec::new(),
        has_ended: false,
        unanswered: HashSet::new(),
        output: Some(lines),
        backlog,
        stopping: stopping.clone(),
        closing: shared.closing.clone(),
    };
    // Served directly, so that no order of opening messages can end the connection.
    let _service = rmcp::service::serve_directly(shared.connection(), transport, None);
    tokio::select! {
        _ = &mut writing => {}
        () = async { tokio::select! { () = stop => {} () = parent_ends() => {} } } => {
            stopping.cancel();
            let _ = tokio::time::timeout(LAST_REPLIES, writing).await;
        }
    }
    // Others may share these descriptions, and expect them to block.
    for fd in [io::stdin().as_fd(), io::stdout().as_fd()] {
        let _ = rustix::io::ioctl_fionbio(fd, false);
    }
    Ok(())
}

/// A non-blocking copy of a pipe or socket, which is what clients connect. A file or a terminal has none.
fn pollable(fd: BorrowedFd) -> Option<OwnedFd> {
    let file = File::from(fd.try_clone_to_owned().ok()?);
    let kind = file.metadata().ok()?.file_type();
    ((kind.is_fifo() || kind.is_socket()) && rustix::io::ioctl_fionbio(&file, true).is_ok()).then(|| file.into())
}

/// Another child of a dead client may keep our input open.
async fn parent_ends() {
    let parent = rustix::process::getppid();
    while rustix::process::getppid() == parent {
        tokio::time::sleep(PARENT_POLL).await;
    }
}

async fn write_lines(
    mut output: impl AsyncWrite + Unpin,
    mut lines: mpsc::UnboundedReceiver<Vec<u8>>,
    backlog: watch::Sender<usize>,
) -> io::Result<()> {
    while let Some(line) = lines.recv().await {
        output.write_all(&line).await?;
        output.flush().await?;
        backlog.send_modify(|bytes| *bytes -= line.len());
    }
    Ok(())
}

struct Lines {
    input: BufReader<Box<dyn AsyncRead + Send + Unpin>>,
    /// Kept here, because rmcp drops a pending `receive` whenever it has something to send.
    line: Vec<u8>,
    has_ended: bool,
    unanswered: HashSet<RequestId>,
    output: Option<mpsc::UnboundedSender<Vec<u8>>>,
    backlog: watch::Sender<usize>,
    stopping: CancellationToken,
    closing: CancellationToken,
}

impl Lines {
    /// Fills `line`, keeping at most one byte over the limit.
    async fn read_line(&mut self) {
        let _ = self.backlog.subscribe().wait_for(|&bytes| bytes < MAX_BACKLOG_BYTES).await;
        loop {
            let filled = self.stopping.run_until_cancelled(self.input.fill_buf()).await;
            let Some(Ok(bytes @ [_, ..])) = filled else {
                self.has_ended = true;
                return;
            };
            let end = memchr::memchr(b'\n', bytes);
            let taken = end.map_or(bytes.len(), |end| end + 1);
            self.line.extend(&bytes[..taken.min(MAX_REQUEST_BYTES + 1 - self.line.len())]);
            self.input.consume(taken);
            if end.is_some() {
                return;
            }
        }
    }

    fn queue(&self, message: &ServerJsonRpcMessage) {
        let mut line = Vec::with_capacity(1024);
        if serde_json::to_writer(&mut line, message).is_ok()
            && let Some(output) = &self.output
        {
            line.push(b'\n');
            self.backlog.send_modify(|bytes| *bytes += line.len());
            let _ = output.send(line);
        }
    }

    fn note(&mut self, message: &ClientJsonRpcMessage) {
        match message {
            // A subscription is answered only when it ends.
            JsonRpcMessage::Request(request)
                if !matches!(request.request, ClientRequest::SubscriptionsListenRequest(_)) =>
            {
                self.unanswered.insert(request.id.clone());
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
            }
            _ => {}
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        if let Some(id) = answered {
            self.unanswered.remove(id);
        }
        // A client that is behind loses notifications, but never a reply.
        if answered.is_some() || *self.backlog.borrow() < MAX_BACKLOG_BYTES {
            self.queue(&message);
        }
        std::future::ready(Ok(()))
    }

    /// rmcp calls this anew after each reply, so waiting for ever means waiting for the next reply.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while !self.has_ended && self.unanswered.len() < 2 * QUEUE_LIMIT {
            self.read_line().await;
            match line::parse(&std::mem::take(&mut self.line)) {
                Parsed::Message(message) => match &*message {
                    JsonRpcMessage::Request(request) if self.unanswered.contains(&request.id) => {
                        let error = ErrorData::invalid_request("a request with this id is still unanswered", None);
                        self.queue(&JsonRpcMessage::error(error, Some(request.id.clone())));
                    }
                    _ => {
                        self.note(&message);
                        return Some(*message);
                    }
                },
                Parsed::Refused(error, id) => self.queue(&JsonRpcMessage::error(error, id)),
                Parsed::Blank => {}
            }
        }
        if !self.unanswered.is_empty() {
            std::future::pending::<()>().await;
        }
        self.closing.cancel();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output = None;
        Ok(())
    }
}
