//! Documented commands: whether the runner would find what they ask for. None is ever run.

mod lookup;
mod run_bit;
mod verdict;

pub use self::lookup::{Lookup, Manifests};
pub use self::run_bit::{lacks_run_bit, run_bit_finding};
pub use self::verdict::TaskHistory;
