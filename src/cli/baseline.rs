use anyhow::Result;

use super::Verdict;
use super::common::LiveArgs;
use crate::console;
use crate::engine::baseline::{Baseline, FILE};
use crate::engine::{Options, Policy, Run, Scope, Selection, commands};
use crate::finding::Basis;
use crate::services::atomic;
use crate::wording::counted;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    live: LiveArgs,
}

pub fn run(args: Args) -> Result<Verdict> {
    let repo = args.live.repo_for_writing()?;
    let root = repo.require_work_tree()?;
    // Without the old baseline, so that a damaged one is no obstacle and mended findings drop out.
    let scope = Scope::whole(repo.work_tree_snapshot()?.overlaid(&[(FILE.to_owned(), None)].into()));
    let policy = Policy::load(&scope.snapshot)?;
    // Accepting a failing command would hide all its later failures.
    let mut ignore = vec![commands::AUDIT.to_owned()];
    let not_content =
        crate::engine::known_rules(&policy.config).into_iter().filter(|rule| rule.basis != Basis::Content);
    ignore.extend(not_content.map(|rule| rule.id.to_owned()));
    let options = Options { selection: Selection { select: Vec::new(), ignore }, ..Options::default() };
    let mut report = Run::new(&repo, &scope, &policy, &args.live.live(&repo), &options)?.report()?;
    report.findings.retain(|finding| !finding.is_note());

    atomic::write(&root.join(FILE), Baseline::render(&report.findings)?.as_bytes())?;
    console::print(&format!(
        "{}trueup: {FILE} accepts {}; commit it\n",
        crate::report::text::skips(&report),
        counted(report.findings.len(), "finding")
    ))?;
    Ok(Verdict::Passed)
}
