//! Giving each command the snapshot's content: where it stands if the disk agrees, else in a
//! temporary worktree.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::execute::run_each;
use super::{CommandResult, CommandScope, Failure, Job};
use crate::base::repo_path;
use crate::git::scratch::{Gaps, Scratch, Uncovered};
use crate::snapshot::{Located, Snapshot};

/// A snapshot with no more files than this is written out whole, which takes a moment.
const SMALL_SNAPSHOT: usize = 1000;

pub(super) struct Placed<'a> {
    pub job: Job<'a>,
    pub place: Place,
    pub ran: CommandResult,
    pub coverage: Coverage,
}

/// Whether the command had the files that it needs.
pub(super) enum Coverage {
    Full,
    /// Some that it covers were absent, for this reason. What it found in the others counts.
    Partial(String),
    /// It did not run, or it failed over an absent file, for this reason.
    NoVerdict(String),
}

/// How much of the snapshot a temporary worktree holds.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// The files handed over or named, and their neighbours in every folder above them, which is where
    /// tools look for their settings.
    Nearby,
    Whole,
}

#[derive(PartialEq)]
pub(super) enum Place {
    WorkTree,
    /// With the path that differs on disk, if that is the reason.
    Temporary(Option<String>),
}

pub(super) fn run_on_snapshot<'a>(scope: &CommandScope, jobs: Vec<Job<'a>>) -> Result<Vec<Placed<'a>>> {
    let snapshot = scope.snapshot;
    let root = scope.repo.work_tree().filter(|_| !snapshot.is_overlaid() && !scope.isolate);
    let places = places(root, snapshot, &jobs);
    let moved: Vec<_> =
        jobs.iter().zip(&places).filter(|(_, place)| **place != Place::WorkTree).map(|(job, _)| job).collect();
    let is_partial = !moved.is_empty()
        && moved.iter().all(|job| job.command.run.takes_files())
        && snapshot.files_below("").len() > SMALL_SNAPSHOT;
    let extent = if is_partial { Extent::Nearby } else { Extent::Whole };
    let (scratch, gaps) = match moved.is_empty() {
        true => (None, Gaps::default()),
        false => worktree_for(snapshot, &moved, extent, Uncovered::AsStored).map(|(made, gaps)| (Some(made), gaps))?,
    };
    let unrun = |(job, place)| Placed { job, place, ran: CommandResult::default(), coverage: Coverage::Full };
    let mut placed: Vec<_> = jobs.into_iter().zip(places).map(unrun).collect();
    run_all(snapshot, placed.iter_mut().collect(), root, scratch.as_ref(), &gaps);

    // A failure may come of a file that was left out or unfiltered, so it counts only if it recurs with them.
    if !is_partial && gaps.unfiltered.is_empty() {
        return Ok(placed);
    }
    let has_failed = |placed: &&mut Placed| {
        placed.place != Place::WorkTree && placed.ran.failure.as_ref().is_some_and(Failure::is_verdict)
    };
    let failed: Vec<_> = placed.iter_mut().filter(has_failed).collect();
    if !failed.is_empty() {
        let jobs: Vec<_> = failed.iter().map(|placed| &placed.job).collect();
        let (scratch, gaps) = worktree_for(snapshot, &jobs, Extent::Whole, Uncovered::FromDisk)?;
        run_all(snapshot, failed, root, Some(&scratch), &gaps);
    }
    Ok(placed)
}

/// Runs each command in its place, on the files that are there, and records the result.
fn run_all(snapshot: &Snapshot, all: Vec<&mut Placed>, root: Option<&Path>, scratch: Option<&Scratch>, gaps: &Gaps) {
    let mut started = Vec::new();
    for placed in all {
        let mut job = placed.job.clone();
        if placed.place == Place::WorkTree {
            started.extend(root.map(|root| (placed, job, root)));
            continue;
        }
        let takes_files = job.command.run.takes_files();
        let handed: BTreeSet<_> = job.files.iter().map(String::as_str).collect();
        let gap = gaps.describe_absent(|path| match takes_files {
            true => handed.contains(path),
            false => job.command.covers(path),
        });
        job.files.retain(|path| !gaps.absent.contains_key(path));
        placed.coverage = match gap {
            None => Coverage::Full,
            Some(gap) if takes_files && job.files.is_empty() => {
                placed.coverage = Coverage::NoVerdict(format!("`{}` was not run, because {gap}", job.command.name()));
                continue;
            }
            Some(gap) => Coverage::Partial(format!("`{}` did not see every file, because {gap}", job.command.name())),
        };
        started.extend(scratch.map(|scratch| (placed, job, scratch.root())));
    }
    let results = run_each(&started.iter().map(|(_, job, directory)| (job, *directory)).collect::<Vec<_>>());
    for ((placed, job, _), ran) in started.into_iter().zip(results) {
        if placed.place != Place::WorkTree
            && let Some(gap) = gap_behind_failure(snapshot, &job, &ran, gaps)
        {
            placed.coverage = Coverage::NoVerdict(format!("`{}` gave no verdict, because {gap}", job.command.name()));
        }
        placed.ran = ran;
    }
}

/// The absent files or folders that a failed command names, in its arguments or in what it printed.
fn gap_behind_failure(snapshot: &Snapshot, job: &Job, ran: &CommandResult, gaps: &Gaps) -> Option<String> {
    if ran.failure.is_none() || gaps.absent.is_empty() {
        return None;
    }
    let root = repo_path::from_os(&ran.directory) + "/";
    let is_separator = |character: char| character.is_whitespace() || "'\"`‘’:;,=()<>[]".contains(character);
    let mut named = BTreeSet::new();
    for text in job.command.run.words().iter().chain([&ran.output]) {
        for word in text.split(is_separator) {
            if let Some(path) = repo_path::join("", word.strip_prefix(&root).unwrap_or(word))
                && snapshot.contains(&path)
                && !ran.directory.join(repo_path::to_os(&path)).exists()
            {
                named.insert(path);
            }
        }
    }
    gaps.describe_absent(|path| repo_path::with_ancestors(path).any(|path| named.contains(path)))
}

fn places(root: Option<&Path>, snapshot: &Snapshot, jobs: &[Job]) -> Vec<Place> {
    let Some(root) = root else {
        return jobs.iter().map(|_| Place::Temporary(None)).collect();
    };
    let entries = |paths: Vec<String>| {
        let files: Vec<_> = paths.iter().filter_map(|path| Some((path.as_str(), snapshot.entry(path)?))).collect();
        snapshot.first_unlike_disk(root, &files)
    };
    let mut differences: Vec<Option<String>> = Vec::new();
    for job in jobs {
        let command = job.command;
        // Looking at all that is covered is the one costly step, so commands that cover the same share it.
        let patterns = |job: &Job| job.command.files.as_ref().map(|files| files.patterns().to_vec());
        let is_alike = |other: &Job| !other.command.run.takes_files() && patterns(other) == patterns(job);
        let alike_and_matching =
            || jobs.iter().zip(&differences).any(|(other, found)| is_alike(other) && found.is_none());
        let difference = entries(named_files(snapshot, job)).or_else(|| match command.run.takes_files() {
            true => entries(job.files.clone()),
            false if alike_and_matching() => None,
            false => {
                let covered: Vec<_> = snapshot.files_below("").filter(|(path, _)| command.covers(path)).collect();
                snapshot
                    .first_unlike_disk(root, &covered)
                    .or_else(|| snapshot.first_extra_on_disk(root, |path| command.covers(path)))
            }
        });
        differences.push(difference);
    }
    differences.into_iter().map(|found| found.map_or(Place::WorkTree, |path| Place::Temporary(Some(path)))).collect()
}

/// The snapshot's files that the command line itself names, such as a script or its settings.
fn named_files(snapshot: &Snapshot, job: &Job) -> Vec<String> {
    let mut files = Vec::new();
    for word in job.command.run.words() {
        let value = word.split_once('=').map_or(word.as_str(), |(_, value)| value);
        if let Some(path) = repo_path::join("", value).filter(|_| !value.starts_with('/'))
            && let Located::File(real) = snapshot.locate(&path)
        {
            files.extend([path, real]);
        }
    }
    files.dedup();
    files
}

fn worktree_for(snapshot: &Snapshot, jobs: &[&Job], extent: Extent, uncovered: Uncovered) -> Result<(Scratch, Gaps)> {
    let scratch = Scratch::new(snapshot)?;
    let wanted: BTreeSet<_> =
        jobs.iter().flat_map(|job| named_files(snapshot, job).into_iter().chain(job.files.clone())).collect();
    let covers = |path: &str| {
        wanted.contains(path) || jobs.iter().any(|job| !job.command.run.takes_files() && job.command.covers(path))
    };
    let gaps = if extent == Extent::Nearby {
        let folders: BTreeSet<_> = wanted.iter().flat_map(|path| repo_path::ancestors(path)).collect();
        let files_in = |folder| {
            let files = snapshot.children(folder).into_iter().filter(|(_, entry)| entry.is_some());
            files.map(move |(name, _)| repo_path::child(folder, name))
        };
        let files: Vec<_> = folders.into_iter().flat_map(files_in).collect();
        let settings = snapshot.files_below(".config").map(|(path, _)| path);
        scratch.write(files.iter().map(String::as_str).chain(settings), covers, uncovered)?
    } else {
        scratch.write(snapshot.files_below("").map(|(path, _)| path), covers, uncovered)?
    };
    let links: BTreeSet<_> = jobs.iter().flat_map(|job| &job.command.link).map(|link| link.0.as_str()).collect();
    // A folder inside a linked one has come with it.
    let mut outermost = links.iter().filter(|link| !repo_path::ancestors(link).any(|above| links.contains(above)));
    outermost.try_for_each(|link| scratch.link(link))?;
    Ok((scratch, gaps))
}
