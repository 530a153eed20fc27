//! Tests of the built binaries. Those that need more than this repository are ignored; ARCHITECTURE.md runs them.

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
mod layouts;
mod lifetime;
mod mcp;
mod names;
mod observing;
mod pages;
mod playbook;
mod properties;
mod register;
mod web;
