//! `trueup baseline`: accepting all present findings.

use anyhow::Result;

use super::Exit;
use super::common::EnvironmentArgs;
use crate::base::wording::counted;
use crate::engine::baseline::{Baseline, FILE, may_accept};
use crate::engine::{self, Options, Policy, Scope, Selection};
use crate::os::{atomic, console};

#[derive(clap::Args)]
pub(super) struct BaselineArgs {
    #[command(flatten)]
    environment: EnvironmentArgs,
}

pub(super) fn run(args: BaselineArgs) -> Result<Exit> {
    let workspace = args.environment.workspace_for_writing()?;
    let repo = workspace.repo();
    let root = repo.require_work_tree()?;
    // Without the old baseline, so that a damaged one is no obstacle and mended findings drop out.
    let scope = Scope::whole(repo.work_tree_snapshot()?.overlaid(&[(FILE.to_owned(), None)].into()));
    let policy = Policy::load(&scope.snapshot)?;
    let never_accepted = engine::known_rules(&policy.config).into_iter().filter(|rule| !may_accept(rule));
    let ignore = never_accepted.map(|rule| rule.id.to_owned()).collect();
    let options = Options { selection: Selection { select: Vec::new(), ignore }, ..Options::default() };
    let mut report = engine::check(repo, &scope, &args.environment.environment(&workspace), &options)?;
    report.findings.retain(|finding| !finding.is_note());

    atomic::write(&root.join(FILE), Baseline::render(&report.findings)?.as_bytes())?;
    console::print(&format!(
        "{}trueup: {FILE} accepts {}; commit it\n",
        crate::output::text::skips(&report),
        counted(report.findings.len(), "finding")
    ))?;
    Ok(Exit::Passed)
}
