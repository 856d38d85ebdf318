//! `trueup audit stories`.

use anyhow::{Result, bail, ensure};

use super::flags::ReportArgs;
use super::flow::{AuditCommand, AuditResult, AuditRun};
use crate::audits::kit::{Audit, Focus, Presence};
use crate::audits::stories::report::{Fixes, StoriesReport, WriteAttempt, WriteResult, text};
use crate::audits::stories::survey::{PlannedWrite, StoriesSurvey};
use crate::audits::stories::{StoriesAudit, layout};
use crate::base::repo_path;
use crate::cli::common::TextOrJson;
use crate::config::Config;
use crate::engine::Selection;
use crate::os::console;
use crate::repair;
use crate::repair::RepairRequest;
use crate::snapshot::Snapshot;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("writing").multiple(true))]
pub(super) struct StoriesArgs {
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

impl AuditCommand for StoriesArgs {
    fn report_args(&self) -> &ReportArgs {
        &self.report
    }

    fn selection(&self, _: &Snapshot, _: &Config) -> Selection {
        Selection::only(StoriesAudit.name())
    }

    /// Its fixes change no file, and its report shows the state before them, so they come after the check.
    fn repair_first(&self) -> Option<RepairRequest<'static>> {
        None
    }

    fn configure(&self, config: &mut Config) {
        config.stories.only.clone_from(&self.story);
        if let Some(epic) = &self.epic {
            config.stories.epics = Some(vec![epic.trim_end_matches('/').to_owned()]);
        }
    }

    fn require_files(&self, snapshot: &Snapshot, config: &Config) -> Result<()> {
        if let Presence::Off(reason) = StoriesAudit.presence(snapshot, config) {
            let epics = layout::all_epics(snapshot, &config.stories);
            ensure!(!epics.is_empty(), "{reason}; `root` under `[stories]` names another place");
            let names: Vec<_> = epics.iter().map(|path| repo_path::file_name(path)).collect();
            bail!("{reason}; the epics are {}", names.join(", "));
        }
        Ok(())
    }

    fn check_and_print(&self, audit: &AuditRun) -> Result<AuditResult> {
        let cx = audit.run.context();
        let mut survey = StoriesSurvey::take(&cx, &Focus::Everything);
        self.require_story(&survey)?;
        let mut result = AuditResult::from(audit.run.report()?);
        survey.keep_only(&result.report.findings);
        let mut report = StoriesReport::new(&survey, &cx);
        let mut planned = survey.updates();
        let has_nothing_to_go_on = survey.failure().is_some() && planned.is_empty();
        let is_fixing = (self.fix || self.dry_run) && !has_nothing_to_go_on;
        // Text is printed as the work goes, and JSON at the end.
        let is_text = self.report.format == TextOrJson::Text;
        if is_text {
            console::print(&text::render(&report, is_fixing && !self.dry_run))?;
        }
        if is_fixing {
            if self.close_orphans {
                planned.extend(survey.closings(&cx));
            }
            let writes = planned.into_iter().map(|planned| self.attempt(planned)).collect();
            let fixes = Fixes { dry_run: self.dry_run, writes };
            if is_text {
                console::print(&fixes.text(&report))?;
            }
            if fixes.writes.iter().any(|attempt| attempt.fate == WriteResult::Written) {
                result.report = audit.run.report()?;
            }
            result.failed_fixes = fixes.failures();
            report.fixes = Some(fixes);
        }
        if !is_text {
            console::print(&report.json()?)?;
        }
        if let Some(cause) = survey.failure().map(str::to_owned).or_else(|| cx.environment.knowledge_base_breakdown()) {
            bail!(cause);
        }
        Ok(result)
    }
}

impl StoriesArgs {
    fn require_story(&self, survey: &StoriesSurvey) -> Result<()> {
        if let Some(story) = &self.story
            && survey.is_empty()
            && survey.failure().is_none()
        {
            let epics: Vec<_> = survey.epics.iter().map(|survey| survey.epic.path.as_str()).collect();
            bail!("there is no story `{story}` in {}; name its epic with `--epic`", epics.join(", "));
        }
        Ok(())
    }

    fn attempt(&self, (story, write): PlannedWrite) -> WriteAttempt {
        match write {
            Err(reason) => WriteAttempt::manual(story, reason),
            Ok(write) if self.dry_run => WriteAttempt::of(&write, WriteResult::WouldWrite),
            Ok(write) => match repair::perform_action(&write) {
                Ok(()) => WriteAttempt::of(&write, WriteResult::Written),
                Err(error) => WriteAttempt::of(&write, WriteResult::Failed(format!("{error:#}"))),
            },
        }
    }
}
