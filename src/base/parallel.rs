//! Sharing work among threads only where there is enough of it.

use rayon::prelude::*;

/// The results are in the order of the items. Starting the thread pool costs more than a small hook's whole
/// work, so fewer items than `worth_threads` are done on this thread.
pub fn map<I: Sync, T: Send>(items: &[I], worth_threads: usize, work: impl Fn(&I) -> T + Sync + Send) -> Vec<T> {
    if items.len() < worth_threads { items.iter().map(work).collect() } else { items.par_iter().map(work).collect() }
}
