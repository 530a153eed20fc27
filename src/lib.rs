//! Apple's documentation from the copy that Xcode keeps on disk, as a CLI and an MCP server.
//!
//! Imports point down this list: `cli`, `protocol`, `render`, `actors`, `search`, `index`, `corpus`.

pub mod actors;
pub mod cli;
pub mod config;
pub mod corpus;
pub mod error;
pub mod index;
pub mod playbook;
pub mod protocol;
pub mod render;
pub mod search;
pub mod text;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub fn cores() -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// The same in every build and on every machine, so it may be stored.
fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref())
}
