//! Removing the findings that a base already had.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::Run;
use crate::audits::kit::{Audit, Context, FindingRef, Focus, Presence};
use crate::finding::{Finding, Outcome, RuleInput};
use crate::snapshot::{Base, FileChange};

impl Run<'_> {
    pub(super) fn subtract(&self, audit: &dyn Audit, base: &Base, outcome: &mut Outcome) -> Result<()> {
        if !outcome.findings.iter().any(is_about_content) {
            return Ok(());
        }
        let moves = audit.moves_since(base, &self.context());
        let key_in_base = |finding: &Finding| {
            let key = FindingRef::of(finding);
            match moves.get(&key) {
                Some(moved) => moved.clone(),
                None => Some(FindingRef { path: base.change.path_before(&key.path).to_owned(), ..key }),
            }
        };
        let mut subjects = BTreeMap::<String, BTreeSet<String>>::new();
        for key in outcome.findings.iter().filter(|finding| is_about_content(finding)).filter_map(key_in_base) {
            subjects.entry(key.path).or_default().insert(key.subject);
        }
        if matches!(audit.presence(base.snapshot(), &self.policy.config), Presence::Off(_)) {
            return Ok(());
        }
        let focus = if self.options.exhaustive { Focus::Everything } else { Focus::Subjects(&subjects) };
        let before = self.check_base(audit, base, &focus)?;

        let old: FxHashSet<_> =
            before.findings.iter().map(|finding| (FindingRef::of(finding), finding.occurrence)).collect();
        let is_old = |finding: &Finding| {
            is_about_content(finding)
                && key_in_base(finding).is_some_and(|key| old.contains(&(key, finding.occurrence)))
        };
        outcome.findings.retain(|finding| !is_old(finding));
        skip_uncompared(base, &before, outcome);
        Ok(())
    }

    fn check_base(&self, audit: &dyn Audit, base: &Base, focus: &Focus) -> Result<Outcome> {
        let wanted: Vec<_> = self.wanted.iter().copied().filter(|rule| rule.input == RuleInput::Content).collect();
        let cx = Context { snapshot: base.snapshot(), wanted: &wanted, ..self.context() };
        // The log is shared with the new side, whose failed reads must not count as the base's.
        cx.snapshot.read_log().take_reasons();
        let mut outcome = audit.check(&cx, focus)?;
        cx.skip_unread(audit.rules(), &mut outcome);
        Ok(self.apply_config(outcome, base.snapshot()))
    }
}

/// Only such a finding can be compared: a base has no branches, clock or knowledge base of its own.
fn is_about_content(finding: &Finding) -> bool {
    finding.rule.input == RuleInput::Content
}

/// Turns findings into skips where a partial clone lacks the base's content, since they may not be new.
fn skip_uncompared(base: &Base, before: &Outcome, outcome: &mut Outcome) {
    let missing = base.snapshot().read_log().missing_objects();
    let is_missing = |file: &&FileChange| file.old.and_then(|old| old.id).is_some_and(|id| missing.contains(&id));
    let Some(lacked) = base.change.files().iter().find(is_missing) else { return };
    let skipped_only_in_base: FxHashSet<_> =
        before.skips.iter().filter(|skip| !outcome.skips.contains(skip)).map(|skip| skip.rule.id).collect();
    let is_uncompared = |finding: &mut Finding| {
        is_about_content(finding)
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
