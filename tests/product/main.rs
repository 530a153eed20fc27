//! Tests of the built binaries. Those that need more than this repository say when they are skipped.

mod asset;
mod bridge;
mod cache;
mod check;
mod cli;
#[path = "../support/client.rs"]
mod client;
mod corpus;
mod home;
#[path = "../support/http.rs"]
mod http;
mod lifetime;
mod mcp;
mod model;
mod names;
mod pages;
mod playbook;
mod properties;
mod register;
mod web;
