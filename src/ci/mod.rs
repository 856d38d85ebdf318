//! A check as a step in CI: its scope from what started the job, then GitHub's summary and outputs.

mod github;
mod gitlab;
mod partial_clone;
mod service;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use self::github::GithubEvent;
use self::service::CiService;
use crate::base::wording::printable;
use crate::commands;
use crate::commands::config::Command;
use crate::engine::{Run, Scope};
use crate::finding::{Report, Severity};
use crate::formats::single_spaced;
use crate::git::{ObjectId, Repo, short};
use crate::os::console;
use crate::output::{self, markdown};

/// The runner drops a larger step summary whole.
const SUMMARY_BYTES: usize = 1 << 20;

pub struct StepRequest<'a> {
    pub revision: &'a str,
    /// Compare with nothing, whatever the event.
    pub everything: bool,
    /// The SARIF file is meant for code scanning.
    pub for_upload: bool,
    /// The output is meant for GitLab's Code Quality.
    pub for_code_quality: bool,
}

/// A commit to compare with.
struct EventBase {
    commit: ObjectId,
    /// Such as `the commit before the push`.
    role: String,
}

#[derive(Default)]
pub struct Step {
    is_on_github: bool,
    /// What was said about the scope and the upload, for the summary to repeat.
    remarks: Vec<String>,
    warnings: String,
    /// Whether the action may upload the SARIF file.
    may_upload: bool,
    outputs: Vec<(&'static str, String)>,
}

impl Step {
    /// Fetches what the check needs. There is no scope if the event leaves nothing to check.
    pub fn begin(repo: &Repo, request: &StepRequest) -> Result<(Self, Option<Scope>)> {
        let service = CiService::from_environment();
        let event = service.github_event();
        let mut step = Self { is_on_github: event.is_some(), ..Self::default() };
        if event.is_some_and(GithubEvent::deletes_a_ref) {
            step.remark("This push deleted a ref, so there is nothing to check.".to_owned());
            return Ok((step, None));
        }
        let head = repo.resolve(request.revision)?;
        if request.for_upload {
            step.prepare_upload(repo, event, head);
        }
        // GitLab compares this report with the target branch's, so both must rest on the same evidence.
        if request.for_code_quality
            && let Err(why) = repo.fetch_history(head)
        {
            step.warn(format!("The report may lack findings, as the history could not be fetched: {why:#}."));
        }
        let bases = if request.everything { Vec::new() } else { step.find_bases(repo, &service, head) };
        partial_clone::fetch_both_sides(repo, head, &bases)?;
        Ok((step, Some(Scope { snapshot: repo.commit_snapshot(head)?, bases })))
    }

    pub fn is_on_github(&self) -> bool {
        self.is_on_github
    }

    /// In a partial clone, fetches the earlier versions of files that a check of this scope will read.
    pub fn fetch_evidence(&mut self, run: &Run, scope: &Scope) {
        let Err(why) = partial_clone::fetch_evidence(run, scope) else { return };
        let loss = if self.may_upload { "Skipping the upload to code scanning" } else { "Some checks are skipped" };
        self.may_upload = false;
        self.warn(format!("{loss}: earlier versions of files could not be fetched: {why:#}."));
    }

    /// Writes the step's outputs, which count `report`, and its summary, which shows `listed`. A run that fails
    /// sooner writes neither, so nothing is uploaded.
    pub fn finish(self, report: &Report, listed: &Report, sarif: Option<&Path>, fix_command: &str) -> Result<()> {
        let Self { remarks, may_upload, mut outputs, .. } = self;
        let summary = variable("GITHUB_STEP_SUMMARY");
        let used = summary.as_ref().and_then(|file| std::fs::metadata(file).ok()).map_or(0, |file| file.len() as usize);
        append(summary, &markdown::render_within(listed, fix_command, &remarks, SUMMARY_BYTES.saturating_sub(used)))?;

        if may_upload {
            outputs.insert(0, ("upload", "true".to_owned()));
        }
        let totals = [("findings", report.problems().count()), ("failing", report.blocking().count())];
        let severities = Severity::WORST_FIRST.map(|severity| (severity.name(), report.count(severity)));
        outputs.extend(totals.into_iter().chain(severities).map(|(name, count)| (name, count.to_string())));
        if let Some(file) = sarif {
            outputs.push(("sarif", std::path::absolute(file)?.display().to_string()));
        }
        let lines: String = outputs.iter().map(|(name, value)| format!("{name}={}\n", printable(value))).collect();
        append(variable("GITHUB_OUTPUT"), &lines)
    }

    fn find_bases(&mut self, repo: &Repo, service: &CiService, head: ObjectId) -> Vec<ObjectId> {
        let bases = match service.bases(repo, head) {
            Ok(bases) => bases,
            Err(why) => {
                let remark = format!("Checking everything, as there is no base to compare with: {why:#}.");
                if service.github_event().is_some_and(GithubEvent::has_a_change) {
                    self.warn(remark)
                } else {
                    self.remark(remark)
                }
                return Vec::new();
            }
        };
        let named: Vec<_> = bases.iter().map(|base| format!("`{}` ({})", short(base.commit), base.role)).collect();
        self.remark(format!("Reporting only what is new since {}.", named.join(" and ")));
        self.outputs.extend(bases.first().map(|base| ("base", base.commit.to_string())));
        bases.iter().map(|base| base.commit).collect()
    }

    /// Without history, findings that rest on it are missing, and an upload would close their alerts.
    fn prepare_upload(&mut self, repo: &Repo, event: Option<&GithubEvent>, head: ObjectId) {
        if let Some(obstacle) = event.and_then(|event| event.obstacle_to_upload(head)) {
            self.remark(format!("Skipping the upload to code scanning: {obstacle}."));
        } else if let Err(why) = repo.fetch_history(head) {
            self.warn(format!("Skipping the upload to code scanning: the history could not be fetched: {why:#}."));
        } else {
            self.may_upload = true;
            self.outputs.extend(repo.work_tree().map(|root| ("root", root.display().to_string())));
        }
    }

    fn remark(&mut self, text: String) {
        // Git's errors run over several lines.
        let text = single_spaced(&text);
        console::print_error(&format!("trueup: {}\n", printable(&text)));
        self.remarks.push(text);
    }

    fn warn(&mut self, text: String) {
        self.warnings += &output::github::warning(&text);
        self.remark(text);
    }

    /// Annotations for what went wrong along the way.
    pub fn warnings(&self) -> &str {
        &self.warnings
    }
}

/// The report on all of a snapshot, given the one on its change. Code scanning takes an upload for
/// the whole state, and closes every alert that it lacks.
pub fn full_scan(run: &Run, on_change: &Report) -> Result<Report> {
    // A command that is handed no files, such as a test suite, has already judged everything.
    let is_done = |command: &&Command| !command.run.takes_files() && run.command_result(command.name()).is_some();
    let done: Vec<_> = run.policy.config.commands.iter().filter(is_done).map(commands::rule).collect();
    let mut options = run.options.clone();
    options.selection.ignore.extend(done.iter().map(|rule| rule.id.to_owned()));

    let whole = Scope::whole(run.scope.snapshot.clone());
    let mut report = Run::new(run.repo, &whole, run.policy, run.environment, &options)?.report()?;
    report.findings.extend(on_change.findings.iter().filter(|finding| done.contains(&finding.rule)).cloned());
    report.findings.sort_by(|a, b| a.location.cmp(&b.location));
    report.checks.extend(on_change.checks.iter().filter(|check| done.contains(&check.rule)).cloned());
    report.checks.sort_by_key(|check| check.rule.id);
    Ok(report)
}

/// An environment variable that is set and not empty.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn append(file: Option<String>, text: &str) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    let opened = std::fs::File::options().create(true).append(true).open(&file);
    opened.and_then(|mut opened| opened.write_all(text.as_bytes())).with_context(|| format!("cannot write {file}"))
}
