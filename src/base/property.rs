//! What the property tests share.

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, so that a failure needs no record on disk.
pub fn repeatable() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
