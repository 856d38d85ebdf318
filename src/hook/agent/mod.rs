//! Claude Code's `Stop` hook: an agent mends the drift that it caused before it hands back.

mod event;
mod sessions;

use std::path::Path;

use anyhow::Result;

use self::event::Event;
use super::call;
use super::call::Call;
use crate::base::wording::counted;
use crate::commands;
use crate::engine::{Scope, Trigger};
use crate::finding::{Finding, Report};
use crate::os::console;
use crate::output::text;

/// Claude Code takes 10,000 characters. Bytes are never fewer, however those are counted.
const REASON_BYTES: usize = 10_000;
/// Kept free for the line that counts what did not fit.
const LAST_LINE_BYTES: usize = 100;

/// The JSON that holds the agent back, if there is cause.
pub fn run(directory: &Path, input: &str) -> Result<Option<String>> {
    let event = Event::parse(input)?;
    if event.must_let_go() {
        return Ok(None);
    }
    // An agent may work outside any repository, and has then broken nothing that we know of.
    let Some(directory) = event.directory(directory) else {
        return Ok(None);
    };
    let Some(call) = Call::start(&directory, Trigger::AgentStop)? else {
        return Ok(None);
    };
    let scope = Scope { snapshot: call.repo.work_tree_snapshot()?, bases: call.repo.pending_parents()? };
    let report = call.check(&scope)?;
    if report.passed() {
        // Else nobody would learn that a command waits for trust.
        if report.skips().iter().any(|(_, rules)| rules.iter().any(|rule| rule.starts_with(commands::AUDIT))) {
            console::print_error(&call::one_line(&call::remarks(&report, "trueup check --since HEAD")));
        }
        return Ok(None);
    }
    if let Some(session) = event.session() {
        let fingerprints = report.blocking().map(Finding::fingerprint).collect();
        // Where nothing can be written, the host's own flags are the only guard.
        let has_news = sessions::record(&call.repo, session, fingerprints).unwrap_or(true);
        if !has_news {
            return Ok(None);
        }
    }
    let fix_command = if scope.bases.is_empty() { "trueup fix" } else { "trueup fix --since HEAD" };
    Ok(Some(serde_json::json!({"decision": "block", "reason": reason(&report, fix_command)}).to_string()))
}

fn reason(report: &Report, fix_command: &str) -> String {
    let total = report.blocking().count();
    let mut reason = format!(
        "trueup found {} in the uncommitted changes. Correct the files below so that they are true again, then finish.\n\n",
        counted(total, "new problem")
    );
    let style = text::Style { notes: false, fix_command: fix_command.to_owned() };
    for (shown, finding) in report.blocking().enumerate() {
        let rendered = console::without_colour(&text::finding(finding, &style)) + "\n\n";
        let room = REASON_BYTES - LAST_LINE_BYTES - reason.len();
        if rendered.len() > room {
            if shown == 0 {
                reason += &rendered[..rendered.floor_char_boundary(room)];
            }
            reason += &format!(
                "\n{} not shown in full; run `{}`.",
                counted(total - shown, "problem"),
                fix_command.replace("fix", "check")
            );
            break;
        }
        reason += &rendered;
    }
    reason.trim_end().to_owned()
}
