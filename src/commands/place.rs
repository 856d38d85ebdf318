//! Running each command on the snapshot's content: in the user's work tree if the disk agrees with
//! the snapshot, and otherwise in a temporary worktree.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::execute::{CommandResult, Failure, run_each};
use super::plan::{CommandScope, Job};
use super::worktree::{Extent, TemporaryWorktree};
use crate::base::repo_path;
use crate::git::scratch::{Gaps, Uncovered};
use crate::snapshot::Snapshot;

/// A snapshot with no more files than this is quick enough to write out whole.
const SMALL_SNAPSHOT: usize = 1000;

/// A job, where it runs, and what came of it.
pub(super) struct JobRun<'a> {
    pub job: Job<'a>,
    pub place: RunPlace<'a>,
    pub result: CommandResult,
    pub coverage: FileCoverage,
}

/// Whether the command had the files that it needs.
pub(super) enum FileCoverage {
    Full,
    /// Some that it covers were absent, for this reason. What it found in the others counts.
    Partial(String),
    /// It did not run, or it failed over an absent file, for this reason.
    NoVerdict(String),
}

pub(super) enum RunPlace<'a> {
    /// With the work tree's root.
    WorkTree(&'a Path),
    Temporary {
        /// The path that differs on disk, if that is the reason.
        differing_path: Option<String>,
    },
}

impl RunPlace<'_> {
    fn is_temporary(&self) -> bool {
        matches!(self, Self::Temporary { .. })
    }
}

pub(super) fn run_on_snapshot<'a>(scope: &CommandScope<'a>, jobs: Vec<Job<'a>>) -> Result<Vec<JobRun<'a>>> {
    let snapshot = scope.snapshot;
    let mut runs = choose_places(scope, jobs);
    let moved: Vec<_> = runs.iter().filter(|run| run.place.is_temporary()).map(|run| &run.job).collect();
    if moved.is_empty() {
        run_all(snapshot, runs.iter_mut().collect(), None);
        return Ok(runs);
    }
    let all_take_files = moved.iter().all(|job| job.command.run.takes_files());
    let extent =
        if all_take_files && snapshot.files_below("").len() > SMALL_SNAPSHOT { Extent::Nearby } else { Extent::Whole };
    let worktree = TemporaryWorktree::for_jobs(snapshot, &moved, extent, Uncovered::AsStored)?;
    run_all(snapshot, runs.iter_mut().collect(), Some(&worktree));
    if extent == Extent::Nearby || !worktree.gaps.unfiltered.is_empty() {
        rerun_failures_with_every_file(snapshot, &mut runs)?;
    }
    Ok(runs)
}

/// A failure may come of a file that was left out or unfiltered, so it counts only if it recurs with them.
fn rerun_failures_with_every_file(snapshot: &Snapshot, runs: &mut [JobRun]) -> Result<()> {
    let has_failed = |run: &JobRun| run.result.failure.as_ref().is_some_and(Failure::is_verdict);
    let failed: Vec<_> = runs.iter_mut().filter(|run| run.place.is_temporary() && has_failed(run)).collect();
    if !failed.is_empty() {
        let jobs: Vec<_> = failed.iter().map(|run| &run.job).collect();
        let worktree = TemporaryWorktree::for_jobs(snapshot, &jobs, Extent::Whole, Uncovered::FromDisk)?;
        run_all(snapshot, failed, Some(&worktree));
    }
    Ok(())
}

/// Runs each command in its place, on the files that are there, and records the result.
fn run_all(snapshot: &Snapshot, runs: Vec<&mut JobRun>, worktree: Option<&TemporaryWorktree>) {
    let mut started = Vec::new();
    let mut jobs_and_directories = Vec::new();
    for run in runs {
        let mut job = run.job.clone();
        let directory = match (&run.place, worktree) {
            (RunPlace::WorkTree(root), _) => *root,
            (RunPlace::Temporary { .. }, Some(worktree)) => {
                run.coverage = drop_absent_files(&mut job, &worktree.gaps);
                if matches!(run.coverage, FileCoverage::NoVerdict(_)) {
                    continue;
                }
                worktree.root()
            }
            (RunPlace::Temporary { .. }, None) => continue,
        };
        jobs_and_directories.push((job, directory));
        started.push(run);
    }
    for (run, result) in started.into_iter().zip(run_each(&jobs_and_directories)) {
        if run.place.is_temporary()
            && let Some(worktree) = worktree
            && let Some(gap) = gap_behind_failure(snapshot, &run.job, &result, &worktree.gaps)
        {
            run.coverage =
                FileCoverage::NoVerdict(format!("`{}` gave no verdict, because {gap}", run.job.command.name()));
        }
        run.result = result;
    }
}

/// Takes the files that the temporary worktree lacks out of the job, and says how much that matters.
fn drop_absent_files(job: &mut Job, gaps: &Gaps) -> FileCoverage {
    let command = job.command;
    let gap = if command.run.takes_files() {
        let handed: BTreeSet<_> = job.files.iter().map(String::as_str).collect();
        gaps.describe_absent(|path| handed.contains(path))
    } else {
        gaps.describe_absent(|path| command.covers(path))
    };
    job.files.retain(|path| !gaps.absent.contains_key(path));
    match gap {
        None => FileCoverage::Full,
        Some(gap) if command.run.takes_files() && job.files.is_empty() => {
            FileCoverage::NoVerdict(format!("`{}` was not run, because {gap}", command.name()))
        }
        Some(gap) => FileCoverage::Partial(format!("`{}` did not see every file, because {gap}", command.name())),
    }
}

/// The absent files or folders that a failed command names, in its arguments or in what it printed.
fn gap_behind_failure(snapshot: &Snapshot, job: &Job, result: &CommandResult, gaps: &Gaps) -> Option<String> {
    if result.failure.is_none() || gaps.absent.is_empty() {
        return None;
    }
    let root = repo_path::from_os(&result.directory) + "/";
    let is_separator = |character: char| character.is_whitespace() || "'\"`‘’:;,=()<>[]".contains(character);
    let mut named = BTreeSet::new();
    for text in job.command.run.words().iter().chain([&result.output]) {
        for word in text.split(is_separator) {
            if let Some(path) = repo_path::join("", word.strip_prefix(&root).unwrap_or(word))
                && snapshot.contains(&path)
                && !result.directory.join(repo_path::to_os(&path)).exists()
            {
                named.insert(path);
            }
        }
    }
    gaps.describe_absent(|path| repo_path::with_ancestors(path).any(|path| named.contains(path)))
}

fn choose_places<'a>(scope: &CommandScope<'a>, jobs: Vec<Job<'a>>) -> Vec<JobRun<'a>> {
    let must_isolate = scope.isolate || scope.snapshot.is_overlaid();
    let mut runs = Vec::new();
    for job in jobs {
        let place = match scope.repo.work_tree() {
            Some(root) if !must_isolate => match first_difference_on_disk(scope.snapshot, root, &job, &runs) {
                None => RunPlace::WorkTree(root),
                differing_path => RunPlace::Temporary { differing_path },
            },
            _ => RunPlace::Temporary { differing_path: None },
        };
        runs.push(JobRun { job, place, result: CommandResult::default(), coverage: FileCoverage::Full });
    }
    runs
}

/// A path that the job depends on, and that is not on disk as it is in the snapshot.
fn first_difference_on_disk(snapshot: &Snapshot, root: &Path, job: &Job, earlier: &[JobRun]) -> Option<String> {
    let first_unlike_disk = |paths: &[String]| {
        let files: Vec<_> = paths.iter().filter_map(|path| Some((path.as_str(), snapshot.entry(path)?))).collect();
        snapshot.first_unlike_disk(root, &files)
    };
    if let Some(path) = first_unlike_disk(&job.files_on_command_line(snapshot)) {
        return Some(path);
    }
    let command = job.command;
    if command.run.takes_files() {
        return first_unlike_disk(&job.files);
    }
    // Comparing all that a command covers is slow, so it is not repeated for one that covers the same.
    let covers_the_same =
        |other: &Job| !other.command.run.takes_files() && other.command.patterns() == command.patterns();
    if earlier.iter().any(|run| !run.place.is_temporary() && covers_the_same(&run.job)) {
        return None;
    }
    let covered: Vec<_> = snapshot.files_below("").filter(|(path, _)| command.covers(path)).collect();
    snapshot
        .first_unlike_disk(root, &covered)
        .or_else(|| snapshot.first_extra_on_disk(root, |path| command.covers(path)))
}
