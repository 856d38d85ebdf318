//! The only code that knows gix or starts git.

mod acceptance;
pub mod attributes;
pub mod cleanup;
mod disk;
mod history;
pub mod ignore;
pub mod known_trees;
mod load;
mod own_commits;
pub mod process;
mod refs;
mod repo;
mod state_files;
mod trees;

pub mod ci;
pub mod hooks;
pub mod log;
pub mod scratch;
pub mod write;

pub use gix::ObjectId;

pub use self::history::{History, PastCommit, Touch, TouchKind};
pub use self::refs::{Branch, Worktree};
pub use self::repo::Repo;

/// An id as people see it.
pub fn short(id: ObjectId) -> String {
    id.to_hex_with_len(7).to_string()
}
