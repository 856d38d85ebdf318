//! Dimension 5, and check 8.4: the clone's branches and worktrees against the registry.

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::audits::kit::environment::Environment;
use crate::audits::tracks::model::settings::{FILE, PRIMARY_BRANCH, Settings};
use crate::audits::tracks::model::{Model, State};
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

pub fn check(model: &Model, environment: &Environment, outcome: &mut Outcome) -> Result<()> {
    let (branches, worktrees) = (environment.branches()?, environment.worktrees()?);
    let home = model.home();
    for branch in branches.iter().filter(|branch| branch.remote.is_none()) {
        let Some((id, is_current_form)) = track_of(&branch.name) else { continue };
        let name = &branch.name;
        match model.state(id) {
            State::Unknown if is_current_form => {
                let message = format!("the branch `{name}` is for `{id}`, which is not a track");
                let finding = Finding::new(&UNKNOWN_BRANCH, home.clone(), name, message);
                outcome.report(finding.with_help("register the track, or rename or delete the branch"));
            }
            state if state.is_finished() => {
                let location = model.records.get(id).map_or_else(|| home.clone(), |record| record.status_location());
                let message = format!("`{id}` is {} but still has the branch `{name}`", state.name());
                outcome.report(with_deletion(
                    Finding::new(&FINISHED_BRANCH, location, name, message),
                    branch,
                    &worktrees,
                    environment,
                ));
            }
            _ => {}
        }
    }
    for worktree in worktrees.iter().filter(|worktree| worktree.prunable && worktree.locked.is_none()) {
        let path = worktree.path.display().to_string();
        let finding = Finding::new(&DEAD_WORKTREE, home.clone(), &path, format!("the worktree `{path}` is gone"));
        // A worktree that was moved, or whose disk is not mounted, looks just like one that was deleted.
        let pruning = Fix::action(Safety::Unsafe, "prune its record", environment.pruning_of(worktree));
        outcome.report(finding.with_help("if it was moved, run `git worktree repair` in it").with_fix(pruning));
    }
    branchless_tracks(model, &branches, environment, outcome);
    primary_branch(model, &branches, environment, outcome)
}

/// The id in `kf/<type>/<id>` or the older `<type>/<id>`, and whether it is the former.
fn track_of(branch: &str) -> Option<(&str, bool)> {
    let without_prefix = branch.strip_prefix("kf/");
    let (kind, id) = without_prefix.unwrap_or(branch).split_once('/')?;
    (!["plan", "stash", "report"].contains(&kind) && !id.contains('/')).then_some((id, without_prefix.is_some()))
}

fn with_deletion(finding: Finding, branch: &Branch, worktrees: &[Worktree], environment: &Environment) -> Finding {
    match worktrees.iter().find(|worktree| worktree.branch.as_ref() == Some(&branch.name)) {
        Some(worktree) => {
            finding.with_help(format!("switch {} to another branch, then delete it", worktree.path.display()))
        }
        None => finding.with_fix(Fix::action(
            Safety::Unsafe,
            "delete the branch if it is merged",
            environment.deletion_of(branch),
        )),
    }
}

fn branchless_tracks(model: &Model, branches: &[Branch], environment: &Environment, outcome: &mut Outcome) {
    let endings: FxHashSet<_> = branches.iter().filter_map(|branch| Some(branch.name.rsplit_once('/')?.1)).collect();
    let in_progress = model.records.values().filter(|record| record.state == State::InProgress);
    let branchless: Vec<_> = in_progress.filter(|record| !endings.contains(record.id.as_str())).collect();
    if branchless.is_empty() {
        return;
    }
    if let Some(gap) = environment.is_ci().then_some("this is a CI job").or_else(|| environment.branch_gap()) {
        return outcome.skip(&MISSING_BRANCH, format!("{gap}, so workers' branches may not be here"));
    }
    for record in branchless {
        let message = format!("`{}` is in progress but has no branch", record.id);
        let finding = Finding::new(&MISSING_BRANCH, record.status_location(), &record.id, message);
        outcome.report(finding.with_help("fetch or restore its branch, or set it back to `pending`"));
    }
}

fn primary_branch(model: &Model, branches: &[Branch], environment: &Environment, outcome: &mut Outcome) -> Result<()> {
    let rule = &MISSING_PRIMARY_BRANCH;
    match model.settings.primary_branch() {
        None => outcome.skip(rule, format!("`{FILE}` could not be read")),
        Some(name) if branches.iter().any(|branch| branch.name == name) => {}
        Some(_) if branches.is_empty() && !environment.has_commits()? => outcome.skip(rule, "there is no commit yet"),
        Some(name) => match environment.branch_gap() {
            Some(gap) => outcome.skip(rule, format!("{gap}, so the primary branch may not be here")),
            None => {
                let written = match &model.settings {
                    Settings::Read(fields) => fields.text(PRIMARY_BRANCH).map(|(node, _)| fields.file.at(&node.span)),
                    _ => None,
                };
                let message = format!("the primary branch, `{name}`, does not exist");
                let finding = Finding::new(rule, written.unwrap_or_else(|| model.home()), name, message);
                let help = format!("set `{PRIMARY_BRANCH}` in `{FILE}` to the branch that tracks are merged into");
                outcome.report(finding.with_help(help));
            }
        },
    }
    Ok(())
}
