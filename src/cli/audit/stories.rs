use anyhow::{Result, bail, ensure};

use super::common::{Auditor, ReportArgs, Target};
use crate::audits::kit::{Audit, Focus, Presence};
use crate::audits::stories::report::{Fixes, StoriesReport, WriteAttempt, WriteResult, text};
use crate::audits::stories::survey::{PlannedWrite, StoriesSurvey};
use crate::audits::stories::{StoriesAudit, layout};
use crate::base::repo_path;
use crate::cli::Exit;
use crate::cli::common::TextOrJson;
use crate::engine::Selection;
use crate::finding::Action;
use crate::os::console;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("writing").multiple(true))]
pub struct Args {
    /// The epic to audit [default: platform if it exists, or else all]
    #[arg(long, value_name = "NAME")]
    epic: Option<String>,
    /// Leave out every other story
    #[arg(long, value_name = "ID")]
    story: Option<String>,
    /// Bring the knowledge base up to date with the disk; no file is changed
    #[arg(long, group = "writing")]
    fix: bool,
    /// List the writes that --fix would make, and make none
    #[arg(long, group = "writing")]
    dry_run: bool,
    /// Also close the worktree records that have no worktree in this clone
    #[arg(long, requires = "writing")]
    close_orphans: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let auditor = Auditor::new(&args.report)?;
    let mut target = auditor.target()?;
    narrow(&mut target, &args)?;
    let run = target.run(Selection::only(StoriesAudit.name()))?;
    let (cx, is_text) = (run.context(), args.report.format == TextOrJson::Text);

    let mut survey = StoriesSurvey::take(&cx, &Focus::Everything);
    if let Some(story) = args.story.as_ref().filter(|_| survey.is_empty() && survey.failure().is_none()) {
        let epics: Vec<_> = survey.epics.iter().map(|survey| survey.epic.path.as_str()).collect();
        bail!("there is no story `{story}` in {}; name its epic with `--epic`", epics.join(", "));
    }
    let mut judged = run.report()?;
    survey.keep_only(&judged.findings);
    let mut report = StoriesReport::new(&survey, &cx);
    let mut planned = survey.updates();
    let is_fixing = (args.fix || args.dry_run) && (survey.failure().is_none() || !planned.is_empty());
    if is_text {
        console::print(&text::render(&report, is_fixing && !args.dry_run))?;
    }
    if is_fixing {
        if args.close_orphans {
            planned.extend(survey.closings(&cx));
        }
        let writes = planned.into_iter().map(|planned| attempt(planned, args.dry_run)).collect();
        let fixes = Fixes { dry_run: args.dry_run, writes };
        if is_text {
            console::print(&fixes.text(&report))?;
        }
        if fixes.writes.iter().any(|attempt| attempt.fate == WriteResult::Written) {
            judged = run.report()?;
        }
        report.fixes = Some(fixes);
    }
    if !is_text {
        console::print(&report.json()?)?;
    }
    if let Some(cause) = survey.failure().map(str::to_owned).or_else(|| auditor.environment.knowledge_base_breakdown())
    {
        bail!(cause);
    }
    Ok(Exit::of(judged.passed() && report.fixes.is_none_or(|fixes| fixes.failures() == 0)))
}

/// Puts `--epic` and `--story` in the config.
fn narrow(target: &mut Target, args: &Args) -> Result<()> {
    let settings = &mut target.policy.config.stories;
    settings.only.clone_from(&args.story);
    if let Some(epic) = &args.epic {
        settings.epics = Some(vec![epic.trim_end_matches('/').to_owned()]);
    }
    if let Presence::Off(reason) = target.presence_of(&StoriesAudit) {
        let epics = layout::all_epics(&target.scope.snapshot, &target.policy.config.stories);
        ensure!(!epics.is_empty(), "{reason}; `root` under `[stories]` names another place");
        let names: Vec<_> = epics.iter().map(|path| repo_path::file_name(path)).collect();
        bail!("{reason}; the epics are {}", names.join(", "));
    }
    Ok(())
}

fn attempt((story, write): PlannedWrite, dry_run: bool) -> WriteAttempt {
    match write {
        Err(reason) => WriteAttempt::manual(story, reason),
        Ok(write) if dry_run => WriteAttempt::of(&write, WriteResult::WouldWrite),
        Ok(write) => WriteAttempt::of(
            &write,
            write.perform().map_or_else(|error| WriteResult::Failed(format!("{error:#}")), |()| WriteResult::Written),
        ),
    }
}
