//! What pre-push says. A finding or a skip that several refs share is shown once.

use rustc_hash::FxHashSet;

use super::PushedRef;
use crate::base::wording::{counted, printable};
use crate::finding::{Finding, Report, Status};
use crate::hook::HookAnswer;
use crate::hook::wording::{self, FollowUp};
use crate::{commands, git, output};

/// The most refs that are named in a list, and the most remarks.
const MOST_LISTED: usize = 3;

#[derive(Default)]
pub(super) struct PushMessage {
    text: String,
    /// The findings and skips that `text` shows in full.
    shown: AlreadySaid,
    remarks: Vec<String>,
    /// The findings and skips that `remarks` sums up.
    remarked: AlreadySaid,
    /// One finding of each rule that stops the push.
    blocking: Vec<Finding>,
    /// The refs that are stopped by findings already shown for another ref.
    also_stopped: Vec<String>,
    skipped: Vec<String>,
}

#[derive(Default)]
struct AlreadySaid {
    fingerprints: FxHashSet<String>,
    skips: FxHashSet<(&'static str, String)>,
}

impl AlreadySaid {
    /// Drops from the report what was said before, and records the rest as said.
    fn keep_new(&mut self, mut report: Report) -> Report {
        report.retain(|finding| !finding.is_note() && self.fingerprints.insert(finding.fingerprint()));
        report.checks.retain(|check| match &check.status {
            Status::Skipped(reason) => self.skips.insert((check.rule.id, reason.clone())),
            Status::Passed | Status::Failed => true,
        });
        report
    }
}

impl PushMessage {
    pub fn skip(&mut self, name: &str, reason: &str) {
        self.skipped.push(format!("{name} ({reason})"));
    }

    pub fn add(&mut self, pushed: &PushedRef, report: Report) {
        let (name, commit) = (printable(pushed.name), git::short(pushed.commit));
        let follow_up = FollowUp::for_commit(pushed.commit, pushed.bases.first().copied());
        // With no base, nothing shows that this push is at fault for a finding.
        let is_first = pushed.bases.is_empty();
        let mut is_stopped = false;
        for finding in report.blocking().filter(|finding| !is_first || finding.rule.audit() == commands::AUDIT) {
            is_stopped = true;
            if !self.blocking.iter().any(|known| known.rule == finding.rule) {
                self.blocking.push(finding.clone());
            }
        }
        let is_shown_in_full = is_stopped || (is_first && wording::has_findings(&report));
        if !is_shown_in_full {
            self.remarks.extend(wording::remarks(&self.remarked.keep_new(report), &follow_up));
            return;
        }
        let tally = output::tally(&report);
        let unseen = self.shown.keep_new(report);
        self.text += &wording::details(&unseen, &follow_up);
        if wording::has_findings(&unseen) {
            let aside = if is_first { "; in a first push, only a failing command blocks" } else { "" };
            self.text += &format!("trueup: `{name}` at {commit} has {tally}{aside}\n");
        } else if is_stopped {
            self.also_stopped.push(format!("`{name}`"));
        }
    }

    pub fn answer(self) -> HookAnswer {
        let Self { mut text, mut remarks, blocking, also_stopped, skipped, .. } = self;
        if !also_stopped.is_empty() {
            text += &format!("trueup: findings shown above are also in {}\n", list_of_refs(&also_stopped));
        }
        if remarks.len() > MOST_LISTED {
            let left_out = remarks.split_off(MOST_LISTED).len();
            remarks.push(format!("{} left out", counted(left_out, "more remark")));
        }
        if !skipped.is_empty() {
            remarks.push(format!("skipped {}", list_of_refs(&skipped)));
        }
        text += &wording::one_line(&remarks);
        if !blocking.is_empty() {
            let fix = "commit the correction and push again; the pushed commit is checked, not the disk";
            text += &format!("trueup: the push was stopped\n{}", wording::ways_out("push", fix, blocking.iter()));
        }
        HookAnswer { text, blocks: !blocking.is_empty() }
    }
}

fn list_of_refs(refs: &[String]) -> String {
    if refs.len() <= MOST_LISTED {
        return refs.join(", ");
    }
    format!("{} and {}", refs[0], counted(refs.len() - 1, "other ref"))
}
