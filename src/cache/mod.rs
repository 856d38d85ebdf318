//! What is remembered to save time. Losing any of it changes no result.
//!
//! - `store` is the one file format. `history` and `answers` keep their files in it.
//! - `parsed` stays in memory, for as long as a workspace is open.

mod answers;
mod history;
mod parsed;
mod store;
mod table;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

pub use self::answers::{AnswerSource, Cache};
pub use self::history::{HistoryCache, HistoryVersion};
pub use self::parsed::ParseCache;

/// What one workspace keeps in memory from run to run. Clones share it.
#[derive(Clone, Default)]
pub struct MemoryCaches {
    pub parsed: Arc<ParseCache>,
    pub history: Arc<HistoryCache>,
}

/// A hash that is the same in every run of this build.
pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
