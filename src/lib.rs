//! Apple's documentation from the copy that Xcode keeps on disk, as a CLI and an MCP server.
//!
//! Imports point down this list: `cli`, `protocol`, `render`, `actors`, `search`, `index`, `corpus`.

pub mod actors;
pub mod cli;
pub mod config;
pub mod corpus;
pub mod digest;
pub mod error;
pub mod index;
mod parallel;
pub mod playbook;
pub mod protocol;
pub mod render;
pub mod search;
pub mod text;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
