//! What an audit returns: findings, and what it could not check.

use super::{Finding, Rule};

/// Something that a rule could not check.
#[derive(Debug, Clone, PartialEq)]
pub struct Skip {
    pub rule: &'static Rule,
    pub reason: String,
}

/// What running an audit gives.
#[derive(Debug, Default, Clone)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub skips: Vec<Skip>,
    /// How many docs were not checked on purpose, such as records.
    pub docs_left_out: usize,
}

impl Outcome {
    pub fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn skip(&mut self, rule: &'static Rule, reason: impl Into<String>) {
        self.skips.push(Skip { rule, reason: reason.into() });
    }

    pub fn skip_all(&mut self, rules: &[&'static Rule], reason: &str) {
        rules.iter().for_each(|rule| self.skip(rule, reason));
    }

    pub fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.skips.extend(other.skips);
        self.docs_left_out += other.docs_left_out;
    }
}

impl FromIterator<Self> for Outcome {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        parts.into_iter().for_each(|part| all.absorb(part));
        all
    }
}
