//! The one integration binary. Each test drives the built `trueup` and real git.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod action;
mod commands;
mod compatibility;
mod config;
mod config_paths;
mod context;
mod docs;
mod engine;
mod gitlab;
mod hooks;
mod incremental;
mod lsp;
mod manual;
mod mcp;
mod moves;
mod plans;
mod project;
mod random;
mod refs;
mod repair;
mod report;
mod snapshots;
mod stories;
mod support;
mod symbols;
mod tracks;
mod triage;
mod unread;
mod workflows;
