//! Checking a few docs alone, for an editor's buffer or an agent's instructions.

use std::collections::BTreeSet;

use super::{Run, generated};
use crate::audits::docs;
use crate::finding::Finding;

impl Run<'_> {
    /// What a check of everything would report of the docs audit in these docs, sorted by place.
    pub fn check_docs(&self, paths: &BTreeSet<String>) -> Vec<Finding> {
        let snapshot = &self.scope.snapshot;
        let mut findings = self.apply_config(docs::check_only(&self.context(), paths), snapshot).findings;
        findings.retain(|finding| !self.policy.baseline.accepts(finding));
        generated::withhold_fixes(&mut findings, snapshot);
        findings
    }
}
