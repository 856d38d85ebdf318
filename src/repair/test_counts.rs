//! How many tests passed and failed, from what a test runner printed.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct TestCounts {
    pub passed: u64,
    pub failed: u64,
}

impl TestCounts {
    /// The sum of the summary lines of Node, TAP, Jest, Vitest, Mocha, AVA, Bun, Cargo and pytest.
    pub fn in_output(output: &str) -> Option<Self> {
        output.lines().filter_map(Self::in_line).reduce(Self::plus)
    }

    fn in_line(line: &str) -> Option<Self> {
        let words: Vec<_> = line.split([' ', '\t', ',', ';', '|']).filter(|word| !word.is_empty()).collect();
        let is_timed = |words: &[&str]| words.windows(2).any(|pair| pair[0] == "in" && pair[1].ends_with('s'));
        let tallies =
            |words: &[&str]| words.windows(2).filter_map(|pair| Self::of(pair[0], pair[1])).reduce(Self::plus);
        match words[..] {
            // TAP and Node: `# pass 7`.
            ["#" | "ℹ", outcome @ ("pass" | "fail"), count] => Self::of(count, outcome),
            // AVA: `7 tests passed`.
            [count, "test" | "tests", outcome] => Self::of(count, outcome),
            // Mocha: `7 passing (12ms)`.
            [count, outcome @ ("passing" | "failing"), ..] if words.len() <= 3 => Self::of(count, outcome),
            // Bun: `7 pass`.
            [count, outcome @ ("pass" | "fail")] => Self::of(count, outcome),
            // Vitest, Jest and Cargo: `Tests: 2 failed, 7 passed`.
            ["Tests" | "Tests:", ..] | ["test", "result:", ..] => tallies(&words),
            // pytest: `=== 2 failed, 7 passed in 0.31s ===`.
            [first, ..] if is_timed(&words) && (first.starts_with('=') || first.parse::<u64>().is_ok()) => {
                tallies(&words)
            }
            _ => None,
        }
    }

    fn of(count: &str, outcome: &str) -> Option<Self> {
        let count = count.parse().ok()?;
        match outcome {
            "pass" | "passed" | "passing" => Some(Self { passed: count, failed: 0 }),
            "fail" | "failed" | "failing" => Some(Self { passed: 0, failed: count }),
            _ => None,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self { passed: self.passed.saturating_add(other.passed), failed: self.failed.saturating_add(other.failed) }
    }
}

impl std::fmt::Display for TestCounts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} passed, {} failed", self.passed, self.failed)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SUMMARIES: [&str; 9] = [
        "# tests 9\n# suites 2\n# pass 7\n# fail 2\n# cancelled 0",
        "ℹ tests 9\r\nℹ pass 7\r\nℹ fail 2",
        "Test Suites: 1 failed, 3 passed, 4 total\nTests:       2 failed, 7 passed, 9 total",
        " Test Files  1 failed | 3 passed (4)\n      Tests  2 failed | 7 passed (9)",
        "  7 passing (12ms)\n  2 failing",
        "  7 tests passed\n  2 tests failed",
        " 7 pass\n 2 fail\n 30 expect() calls",
        "test result: ok. 4 passed; 0 failed; 0 ignored\ntest result: FAILED. 3 passed; 2 failed; 1 ignored",
        "===== 2 failed, 7 passed, 1 skipped in 0.31s =====",
    ];

    #[test]
    fn other_output_has_no_counts() {
        assert_eq!(TestCounts::in_output("ok 1 - 3 passed values are kept\n2 failing builds were retried\n"), None);
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn a_summary_is_read_among_any_other_lines(summary in prop::sample::select(&SUMMARIES[..]), noise in "[b-z0-9#=:|é \n]{0,40}") {
            let counts = TestCounts::in_output(&format!("{noise}\n{summary}\n{noise}"));
            prop_assert_eq!(counts, Some(TestCounts { passed: 7, failed: 2 }));
        }
    }
}
