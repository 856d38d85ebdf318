//! Claude Code's `Stop` hook: an agent mends the drift that it caused before it hands back.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::call::Call;
use crate::console;
use crate::engine::{Occasion, Scope};
use crate::finding::Report;
use crate::report::text;
use crate::wording::counted;

/// Claude Code takes 10,000 characters. Bytes are never fewer, however those are counted.
const REASON_BYTES: usize = 10_000;
/// Kept free for the line that counts what did not fit.
const LAST_LINE_BYTES: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    cwd: Option<PathBuf>,
    /// The agent is already going on because of a `Stop` hook.
    stop_hook_active: bool,
}

/// The JSON that holds the agent back, if there is cause.
pub fn run(input: &str) -> Result<Option<String>> {
    let event: Event = match input.trim_start_matches('\u{FEFF}').trim() {
        "" => Event::default(),
        json => serde_json::from_str(json).context("the event on standard input is not the JSON of a `Stop` hook")?,
    };
    if event.stop_hook_active {
        return Ok(None);
    }
    if let Some(directory) = event.cwd.filter(|directory| !directory.as_os_str().is_empty()) {
        std::env::set_current_dir(&directory).with_context(|| format!("cannot enter {}", directory.display()))?;
    }
    // An agent may work outside any repository, and has then broken nothing that we know of.
    if !std::env::current_dir()?.ancestors().any(|directory| directory.join(".git").exists()) {
        return Ok(None);
    }
    let Some(call) = Call::start(Occasion::AgentStop)? else {
        return Ok(None);
    };
    let scope = Scope { snapshot: call.repo.work_tree_snapshot()?, bases: call.repo.pending_parents()? };
    let report = call.check(&scope)?;
    let fix_command = if scope.bases.is_empty() { "trueup fix" } else { "trueup fix --since HEAD" };
    let decision = || serde_json::json!({"decision": "block", "reason": reason(&report, fix_command)}).to_string();
    Ok((!report.passed()).then(decision))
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
