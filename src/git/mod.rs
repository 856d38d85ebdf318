//! The only code that knows gix or starts git.

mod acceptance;
mod attributes;
mod cache;
mod cache_file;
mod change;
mod content;
mod disk;
mod disk_reads;
mod history;
mod ignore;
mod known_trees;
mod listing;
mod load;
mod own_commits;
mod past;
pub mod process;
mod refs;
mod renames;
mod repo;
mod snapshot;
mod state_files;
mod trees;
mod unreadable;
mod upkeep;

pub mod ci;
pub mod hooks;
pub mod log;
pub mod scratch;
pub mod write;

pub use gix::ObjectId;

pub use self::cache::{Cache, digest};
pub use self::change::{Change, FileChange};
pub use self::content::read_from_disk;
pub use self::history::{History, PastCommit, Touch, TouchKind};
pub use self::listing::{Entry, Kind};
pub use self::past::{Base, Past};
pub use self::refs::{Branch, Worktree};
pub use self::repo::Repo;
pub use self::snapshot::{Located, NewFile, Origin, Snapshot};
pub use self::unreadable::{ReadLog, Unreadable};

/// An id as people see it.
pub fn short(id: ObjectId) -> String {
    id.to_hex_with_len(7).to_string()
}
