//! Apple's documentation from the copy that Xcode keeps on disk, as a CLI and an MCP server.
//!
//! Imports point down this list: `cli`, `protocol`, `render`, `actors`, `query`, `resolve`, `index`, `sources`, `model`.

pub mod actors;
pub mod cli;
pub mod config;
pub mod digest;
pub mod error;
pub mod files;
pub mod index;
pub mod model;
mod parallel;
pub mod playbook;
pub mod protocol;
pub mod query;
pub mod render;
pub mod resolve;
mod sorted;
pub mod sources;
pub mod text;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
