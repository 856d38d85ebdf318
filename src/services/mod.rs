//! The world outside git: child processes, the knowledge base, locks and the clock.

pub mod atomic;
pub mod child;
pub mod knowledge_base;
pub mod live;
pub mod merge_lock;
pub mod trust;
mod upkeep;
pub mod wazir_run;
