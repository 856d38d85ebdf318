//! Dimension 5, and check 8.4: the clone's branches and worktrees against the registry.

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::audits::kit::environment::Environment;
use crate::audits::tracks::model::settings::{FILE, KiloforgeConfig, PRIMARY_BRANCH};
use crate::audits::tracks::model::{TrackState, TracksModel};
use crate::finding::{Finding, Fix, Outcome, Rule, RuleInput, Safety, Severity};
use crate::git::{Branch, Worktree};

pub static UNKNOWN_BRANCH: Rule = Rule {
    id: "tracks/unknown-branch",
    number: Some("5.1"),
    severity: Severity::Medium,
    input: RuleInput::Clone,
    summary: "A local work branch, `kf/<type>/<id>`, names no track.",
    explanation: "Work on it counts towards nothing. Register the track, rename the branch or delete it. Planning and \
        stash branches are not work branches.",
    example: "kf/feature/serach_20310501090000Z",
    ..Rule::DEFAULTS
};

pub static FINISHED_BRANCH: Rule = Rule {
    id: "tracks/finished-branch",
    number: Some("5.2"),
    severity: Severity::Low,
    input: RuleInput::Clone,
    summary: "A finished track still has a local work branch.",
    explanation: "The branch should have gone with the merge. The fix is unsafe and runs `git branch -d`, which refuses \
        a branch with unmerged commits.",
    example: "kf/feature/search_20310501090000Z    (status: completed)",
    ..Rule::DEFAULTS
};

pub static MISSING_PRIMARY_BRANCH: Rule = Rule {
    id: "tracks/missing-primary-branch",
    number: Some("5.4"),
    severity: Severity::Critical,
    input: RuleInput::Clone,
    summary: "The primary branch does not exist, locally or on a remote.",
    explanation: "Kiloforge reads the registry from that branch and merges into it. Correct `primary_branch` in \
        `config.yaml`. The check is skipped before the first commit, and in a shallow or single-branch clone.",
    example: "primary_branch: master    (the branch is main)",
    ..Rule::DEFAULTS
};

pub static DEAD_WORKTREE: Rule = Rule {
    id: "tracks/dead-worktree",
    number: Some("5.5"),
    severity: Severity::Medium,
    input: RuleInput::Clone,
    summary: "Git lists a worktree whose directory is gone.",
    explanation: "Its branch cannot be checked out anywhere else. If you moved the directory, run \
        `git worktree repair` in it. If you deleted it, `--unsafe` removes its record, unless that holds staged changes \
        or commits that are on no branch. Locked worktrees are left alone.",
    example: "/home/ada/worker-2  4f1c2ab [worker-2] prunable",
    ..Rule::DEFAULTS
};

pub static MISSING_BRANCH: Rule = Rule {
    id: "tracks/missing-branch",
    number: Some("8.4"),
    severity: Severity::Medium,
    input: RuleInput::Clone,
    summary: "A track is in progress, but no local or remote branch ends in its id.",
    explanation: "Its worker probably stopped, and nobody else will pick it up. Fetch or restore the branch, or set the \
        track back to `pending`. The check is skipped in CI, and in a shallow or single-branch clone.",
    example: "status: in-progress    (no branch kf/feature/search_20310501090000Z)",
    ..Rule::DEFAULTS
};

const BRANCH_PREFIX: &str = "kf/";
/// Branches of the form `kf/<type>/<name>` that are not for a track.
const OTHER_BRANCH_TYPES: [&str; 3] = ["plan", "stash", "report"];

pub fn check(model: &TracksModel, environment: &Environment, outcome: &mut Outcome) -> Result<()> {
    let (branches, worktrees) = (environment.branches()?, environment.worktrees()?);
    for branch in branches.iter().filter(|branch| branch.remote.is_none()) {
        outcome.findings.extend(check_work_branch(model, branch, &worktrees, environment));
    }
    for worktree in worktrees.iter().filter(|worktree| worktree.prunable && worktree.locked.is_none()) {
        outcome.report(dead_worktree(model, worktree, environment));
    }
    check_tracks_have_branches(model, &branches, environment, outcome);
    check_primary_branch(model, &branches, environment, outcome)
}

fn check_work_branch(
    model: &TracksModel,
    branch: &Branch,
    worktrees: &[Worktree],
    environment: &Environment,
) -> Option<Finding> {
    let name = &branch.name;
    let id = track_id_in(name)?;
    let state = model.state(id);
    // Without the prefix, it may be anyone's `feature/login`.
    if state == TrackState::Unknown && name.starts_with(BRANCH_PREFIX) {
        let message = format!("the branch `{name}` is for `{id}`, which is not a track");
        let finding = Finding::new(&UNKNOWN_BRANCH, model.project_location(), name, message);
        return Some(finding.with_help("register the track, or rename or delete the branch"));
    }
    if !state.is_finished() {
        return None;
    }
    let location = model.records.get(id).map_or_else(|| model.project_location(), |record| record.status_location());
    let message = format!("`{id}` is {} but still has the branch `{name}`", state.name());
    let finding = Finding::new(&FINISHED_BRANCH, location, name, message);
    if let Some(worktree) = worktrees.iter().find(|worktree| worktree.branch.as_ref() == Some(name)) {
        return Some(
            finding.with_help(format!("switch {} to another branch, then delete it", worktree.path.display())),
        );
    }
    let deletion = Fix::action(Safety::Unsafe, "delete the branch if it is merged", environment.deletion_of(branch));
    Some(finding.with_fix(deletion))
}

/// The id in `kf/<type>/<id>`, or in the older `<type>/<id>`.
fn track_id_in(branch: &str) -> Option<&str> {
    let (branch_type, id) = branch.strip_prefix(BRANCH_PREFIX).unwrap_or(branch).split_once('/')?;
    if OTHER_BRANCH_TYPES.contains(&branch_type) || id.contains('/') {
        return None;
    }
    Some(id)
}

fn dead_worktree(model: &TracksModel, worktree: &Worktree, environment: &Environment) -> Finding {
    let path = worktree.path.display().to_string();
    // The fix is unsafe because a worktree that was moved, or whose disk is not mounted, looks like a deleted one.
    let pruning = Fix::action(Safety::Unsafe, "prune its record", environment.pruning_of(worktree));
    Finding::new(&DEAD_WORKTREE, model.project_location(), &path, format!("the worktree `{path}` is gone"))
        .with_help("if it was moved, run `git worktree repair` in it")
        .with_fix(pruning)
}

fn check_tracks_have_branches(
    model: &TracksModel,
    branches: &[Branch],
    environment: &Environment,
    outcome: &mut Outcome,
) {
    let endings: FxHashSet<_> = branches.iter().filter_map(|branch| Some(branch.name.rsplit_once('/')?.1)).collect();
    let in_progress = model.records.values().filter(|record| record.state == TrackState::InProgress);
    let branchless: Vec<_> = in_progress.filter(|record| !endings.contains(record.id.as_str())).collect();
    if branchless.is_empty() {
        return;
    }
    let gap = if environment.is_ci() { Some("this is a CI job") } else { environment.branch_gap() };
    if let Some(gap) = gap {
        outcome.skip(&MISSING_BRANCH, format!("{gap}, so workers' branches may not be here"));
        return;
    }
    for record in branchless {
        let message = format!("`{}` is in progress but has no branch", record.id);
        let finding = Finding::new(&MISSING_BRANCH, record.status_location(), &record.id, message);
        outcome.report(finding.with_help("fetch or restore its branch, or set it back to `pending`"));
    }
}

fn check_primary_branch(
    model: &TracksModel,
    branches: &[Branch],
    environment: &Environment,
    outcome: &mut Outcome,
) -> Result<()> {
    let rule = &MISSING_PRIMARY_BRANCH;
    let Some(name) = model.settings.primary_branch() else {
        outcome.skip(rule, format!("`{FILE}` could not be read"));
        return Ok(());
    };
    if branches.iter().any(|branch| branch.name == name) {
        return Ok(());
    }
    if branches.is_empty() && !environment.has_commits()? {
        outcome.skip(rule, "there is no commit yet");
        return Ok(());
    }
    if let Some(gap) = environment.branch_gap() {
        outcome.skip(rule, format!("{gap}, so the primary branch may not be here"));
        return Ok(());
    }
    let written = match &model.settings {
        KiloforgeConfig::Read(fields) => fields.text_location(PRIMARY_BRANCH),
        KiloforgeConfig::Absent | KiloforgeConfig::Unreadable => None,
    };
    let location = written.unwrap_or_else(|| model.project_location());
    let finding = Finding::new(rule, location, name, format!("the primary branch, `{name}`, does not exist"));
    let help = format!("set `{PRIMARY_BRANCH}` in `{FILE}` to the branch that tracks are merged into");
    outcome.report(finding.with_help(help));
    Ok(())
}
