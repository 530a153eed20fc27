//! The MCP server, over stdio and Streamable HTTP.
//!
//! Invariants: only this module knows the wire format; it holds no documentation logic, and sends the
//! front actor the same requests as the CLI; stdout carries nothing but JSON-RPC.

mod arguments;
mod envelope;
pub mod http;
mod line;
mod notices;
mod resources;
mod server;
mod sessions;
pub mod stdio;
pub mod tools;
mod toolsets;

/// The largest message that a client may send.
pub const MAX_REQUEST_BYTES: usize = 4 << 20;
