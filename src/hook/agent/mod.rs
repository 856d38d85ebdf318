//! Claude Code's `Stop` hook: an agent mends the drift that it caused before it hands back.

mod event;
mod sessions;

use std::path::Path;

use anyhow::Result;

use self::event::StopEvent;
use super::call::HookCall;
use super::wording::{self, FollowUp};
use crate::base::wording::counted;
use crate::engine::{Scope, Trigger};
use crate::finding::{Finding, Report};
use crate::os::console;
use crate::output::text;

/// Claude Code takes 10,000 characters. A text of this many bytes never has more.
const REASON_BYTES: usize = 10_000;
/// Kept free for the line that counts what did not fit.
const LAST_LINE_BYTES: usize = 100;

/// The JSON that holds the agent back, if there is cause.
pub fn run(directory: &Path, input: &str) -> Result<Option<String>> {
    let event = StopEvent::parse(input)?;
    if event.must_let_go() {
        return Ok(None);
    }
    // An agent may work outside any repository, where there is nothing to check.
    let Some(directory) = event.directory(directory) else {
        return Ok(None);
    };
    let Some(call) = HookCall::start(&directory, Trigger::AgentStop)? else {
        return Ok(None);
    };
    let scope = Scope { snapshot: call.repo.work_tree_snapshot()?, bases: call.repo.pending_parents()? };
    let report = call.check(&scope)?;
    if report.passed() {
        // A skipped command is worth a line even here, or nobody would learn that it is not trusted yet.
        if report.skips().iter().any(|(_, rules)| wording::includes_a_command(rules)) {
            console::print_error(&wording::one_line(&wording::remarks(&report, &FollowUp::with_flags("--since HEAD"))));
        }
        return Ok(None);
    }
    if let Some(session) = event.session() {
        let fingerprints = report.blocking().map(Finding::fingerprint).collect();
        // If the record cannot be written, only the host's own flags guard against a loop.
        let has_new_findings = sessions::record(&call.repo, session, fingerprints).unwrap_or(true);
        if !has_new_findings {
            return Ok(None);
        }
    }
    let follow_up =
        if scope.bases.is_empty() { FollowUp::for_everything() } else { FollowUp::with_flags("--since HEAD") };
    Ok(Some(serde_json::json!({"decision": "block", "reason": reason(&report, &follow_up)}).to_string()))
}

fn reason(report: &Report, follow_up: &FollowUp) -> String {
    let total = report.blocking().count();
    let mut reason = format!(
        "trueup found {} in the uncommitted changes. Correct the files below so that they are true again, then finish.\n\n",
        counted(total, "new problem")
    );
    let style = text::Style { notes: false, fix_command: follow_up.fix_for(report) };
    for (shown, finding) in report.blocking().enumerate() {
        let rendered = console::without_colour(&text::finding(finding, &style)) + "\n\n";
        let room = REASON_BYTES - LAST_LINE_BYTES - reason.len();
        if rendered.len() > room {
            if shown == 0 {
                reason += &rendered[..rendered.floor_char_boundary(room)];
            }
            reason += &format!("\n{} not shown in full; run `{}`.", counted(total - shown, "problem"), follow_up.check);
            break;
        }
        reason += &rendered;
    }
    reason.trim_end().to_owned()
}
