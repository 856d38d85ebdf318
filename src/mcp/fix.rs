//! The `fix` tool. It has no argument that would keep fixes beside a failing check.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::page::{self, ListPage};
use super::tool::{self, ToolCall};
use crate::base::limits;
use crate::engine::{Selection, Workspace};
use crate::git::scratch;
use crate::os::console;
use crate::repair::{self, FixAttempt, FixOutcome, Obstacle, RepairRequest};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct FixCall {
    /// Write the fixes to the work tree. Without this, nothing changes.
    apply: bool,
    /// Only the findings in, or caused by, these files or directories, given from the repository's root.
    paths: Vec<String>,
    /// Only what is new since the merge base with this revision. Earlier findings then do not stand in the way.
    since: Option<String>,
    /// Only these audits or rules, such as `docs` or `docs/dead-path`.
    select: Vec<String>,
    /// Try the fixes that are guesses too.
    guesses: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct FixAnswer {
    /// Whether anything was changed.
    applied: bool,
    /// What would change, as a unified diff. Empty with `apply`.
    diff: String,
    /// Whether the diff was too long to give in full. `paths` narrows it.
    diff_is_cut: bool,
    /// Why none of the fixes can be kept.
    obstacles: Vec<String>,
    /// How many findings have a fix.
    total: usize,
    /// What became of the first of them.
    #[schemars(with = "Vec<TriedFix>")]
    fixes: Vec<Value>,
    /// How many findings no fix mends. `check` lists them.
    remaining: usize,
}

#[derive(Serialize, JsonSchema)]
struct TriedFix {
    rule: &'static str,
    path: String,
    line: usize,
    summary: String,
    /// `fixed`, `would-fix`, `discarded`, `reverted`, `refused`, `guess` or `manual`.
    outcome: &'static str,
    cause: Option<String>,
}

impl ToolCall for FixCall {
    const NAME: &'static str = "fix";
    const DESCRIPTION: &'static str = "Repair what `check` reports, where the right text can be known. Gives a diff \
        unless `apply` is true. Fixes are tried in a temporary worktree, and kept only if every check passes there.";
    const IS_READ_ONLY: bool = false;

    type Answer = FixAnswer;

    fn run(self, workspace: &Workspace) -> Result<FixAnswer> {
        let repo = workspace.repo();
        repo.require_accepted()?;
        scratch::clear_leftovers(repo);
        let scope = tool::scope(repo, false, self.since.as_deref())?;
        let request = RepairRequest {
            selection: Selection { select: self.select, ignore: Vec::new() },
            paths: tool::known_paths(&scope, &self.paths)?,
            dry_run: !self.apply,
            allow_unsafe: self.guesses,
            ..RepairRequest::default()
        };
        let repair = repair::fix(repo, &scope, &workspace.environment(None, false), &request)?;
        let ListPage { items, total, .. } = ListPage::of(repair.attempts.iter().filter_map(tried_fix), 0)?;
        let diff = console::without_colour(&repair.diff);
        Ok(FixAnswer {
            applied: repair.attempts.iter().any(|attempt| attempt.outcome == FixOutcome::Fixed),
            diff: page::cut(&diff, limits::TOOL_LIST_BYTES),
            diff_is_cut: diff.len() > limits::TOOL_LIST_BYTES,
            obstacles: page::sentences(repair.obstacles.iter().flat_map(describe)),
            total,
            fixes: items,
            remaining: repair.remaining().problems().count(),
        })
    }
}

fn tried_fix(attempt: &FixAttempt) -> Option<TriedFix> {
    let (outcome, cause) = match &attempt.outcome {
        FixOutcome::Fixed => ("fixed", None),
        FixOutcome::WouldFix => ("would-fix", None),
        FixOutcome::Discarded => ("discarded", None),
        FixOutcome::Reverted(cause) => ("reverted", Some(cause.clone())),
        FixOutcome::Refused(cause) => ("refused", Some(cause.clone())),
        FixOutcome::NeedsUnsafe => ("guess", None),
        FixOutcome::Manual(cause) => ("manual", cause.clone()),
        FixOutcome::Declined | FixOutcome::LeftOut => return None,
    };
    let (finding, summary) = (&attempt.finding, attempt.own_fix()?.summary.clone());
    let (path, line) = (finding.location.path.clone(), finding.location.start.line);
    Some(TriedFix { rule: finding.rule.id, path, line, summary, outcome, cause })
}

/// The command line's words for a failing check name a flag that this tool does not have.
fn describe(obstacle: &Obstacle) -> Vec<String> {
    let Obstacle::Failing(findings) = obstacle else { return vec![obstacle.to_string()] };
    let place = repair::summary::place;
    findings
        .iter()
        .map(|finding| format!("the check would still fail on {}: {}", place(finding), finding.message))
        .collect()
}
