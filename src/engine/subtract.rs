//! Removing the findings that a base already had.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::Run;
use crate::audits::{Audit, Context, Focus, Presence};
use crate::finding::{Basis, Finding, Outcome};
use crate::git::Base;

impl Run<'_> {
    pub(super) fn subtract(&self, audit: &dyn Audit, base: &Base, outcome: &mut Outcome) -> Result<()> {
        let is_comparable = |finding: &Finding| finding.rule.basis == Basis::Content;
        if !outcome.findings.iter().any(is_comparable) {
            return Ok(());
        }
        let moves = audit.moves_since(base, &self.context());
        let path_in_base = |finding: &Finding| {
            let path = &finding.location.path;
            let moved = moves.get(&(finding.rule.id, path.clone())).map(String::as_str);
            moved.or_else(|| base.change.renamed_from(path)).unwrap_or(path).to_owned()
        };
        let mut subjects = BTreeMap::<String, BTreeSet<String>>::new();
        for finding in outcome.findings.iter().filter(|finding| is_comparable(finding)) {
            subjects.entry(path_in_base(finding)).or_default().insert(finding.subject.clone());
        }
        if matches!(audit.presence(base.snapshot(), &self.policy.config), Presence::Off(_)) {
            return Ok(());
        }
        let wanted: Vec<_> = self.wanted.iter().copied().filter(|rule| rule.basis == Basis::Content).collect();
        let cx = Context { snapshot: base.snapshot(), wanted: &wanted, ..self.context() };
        let focus = if self.options.exhaustive { Focus::Everything } else { Focus::Subjects(&subjects) };
        let before = self.settle(audit.check(&cx, &focus)?, base.snapshot());
        let identity =
            |finding: &Finding, path: String| (finding.rule.id, path, finding.subject.clone(), finding.occurrence);
        let known: FxHashSet<_> =
            before.findings.iter().map(|finding| identity(finding, finding.location.path.clone())).collect();
        outcome
            .findings
            .retain(|finding| !is_comparable(finding) || !known.contains(&identity(finding, path_in_base(finding))));

        // Where the base's copy of a file cannot be read, nothing shows that the change is at fault.
        for path in subjects.keys().filter(|path| base.snapshot().read(path) == Err(crate::git::Unreadable::NotFetched))
        {
            let unproven: Vec<_> = outcome.findings.extract_if(.., |finding| path_in_base(finding) == *path).collect();
            for finding in unproven {
                outcome
                    .skip(finding.rule, format!("`{path}` was not compared: its earlier content is not in this clone"));
            }
        }
        Ok(())
    }
}
