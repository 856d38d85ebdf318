//! Removing the findings that a base already had.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::Run;
use crate::audits::kit::{Audit, Context, Focus, Presence};
use crate::finding::{Finding, Outcome, RuleInput};
use crate::snapshot::{Base, FileChange};

impl Run<'_> {
    pub(super) fn subtract(&self, audit: &dyn Audit, base: &Base, outcome: &mut Outcome) -> Result<()> {
        let is_comparable = |finding: &Finding| finding.rule.input == RuleInput::Content;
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
        let wanted: Vec<_> = self.wanted.iter().copied().filter(|rule| rule.input == RuleInput::Content).collect();
        let cx = Context { snapshot: base.snapshot(), wanted: &wanted, ..self.context() };
        let focus = if self.options.exhaustive { Focus::Everything } else { Focus::Subjects(&subjects) };
        cx.snapshot.read_log().take_reasons();
        let mut before = audit.check(&cx, &focus)?;
        cx.skip_unread(audit.rules(), &mut before);
        let before = self.settle(before, base.snapshot());
        let identity =
            |finding: &Finding, path: String| (finding.rule.id, path, finding.subject.clone(), finding.occurrence);
        let known: FxHashSet<_> =
            before.findings.iter().map(|finding| identity(finding, finding.location.path.clone())).collect();
        outcome
            .findings
            .retain(|finding| !is_comparable(finding) || !known.contains(&identity(finding, path_in_base(finding))));
        skip_uncompared(base, &before, outcome);
        Ok(())
    }
}

/// Where a partial clone lacks the base's side, nothing shows that the change is at fault.
fn skip_uncompared(base: &Base, before: &Outcome, outcome: &mut Outcome) {
    let missing = base.snapshot().read_log().missing_objects();
    let is_missing = |file: &&FileChange| file.old.and_then(|old| old.id).is_some_and(|id| missing.contains(&id));
    let Some(lacked) = base.change.files().iter().find(is_missing) else { return };
    let skipped_only_in_base: FxHashSet<_> =
        before.skips.iter().filter(|skip| !outcome.skips.contains(skip)).map(|skip| skip.rule.id).collect();
    let is_uncompared = |finding: &mut Finding| {
        finding.rule.input == RuleInput::Content
            && (skipped_only_in_base.contains(finding.rule.id)
                || base.change.may_hide_rename_to(&finding.location.path))
    };
    let uncompared: Vec<_> = outcome.findings.extract_if(.., is_uncompared).collect();
    for finding in uncompared {
        let (path, lacked) = (&finding.location.path, &lacked.path);
        let reason = format!("`{path}` was not compared: the earlier content of `{lacked}` is not in this clone");
        outcome.skip(finding.rule, reason);
    }
}
