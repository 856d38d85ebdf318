//! Giving each command the snapshot's content: where it stands if the disk agrees, else in a
//! temporary worktree.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::execute::run_each;
use super::{Failure, Job, Ran};
use crate::engine::Run;
use crate::git::scratch::Scratch;
use crate::git::{Located, Snapshot};
use crate::repo_path;

/// A snapshot with no more files than this is written out whole, which takes a moment.
const SMALL_SNAPSHOT: usize = 1000;

pub(super) struct Placed<'a> {
    pub job: Job<'a>,
    pub place: Place,
    pub ran: Ran,
}

#[derive(PartialEq)]
pub(super) enum Place {
    WorkTree,
    /// With the path that differs on disk, if that is the reason.
    Temporary(Option<String>),
}

pub(super) fn run_on_snapshot<'a>(run: &Run, jobs: Vec<Job<'a>>) -> Result<Vec<Placed<'a>>> {
    let snapshot = &run.scope.snapshot;
    let root = run.repo.work_tree().filter(|_| !snapshot.is_overlaid() && !run.options.isolate_commands);
    let places = places(root, snapshot, &jobs);
    let moved: Vec<_> =
        jobs.iter().zip(&places).filter(|(_, place)| **place != Place::WorkTree).map(|(job, _)| job).collect();
    let is_partial = !moved.is_empty()
        && moved.iter().all(|job| job.command.run.takes_files())
        && snapshot.files_below("").len() > SMALL_SNAPSHOT;
    let scratch = (!moved.is_empty()).then(|| worktree_for(snapshot, &moved, is_partial)).transpose()?;
    let directory = |place: &Place| if *place == Place::WorkTree { root } else { scratch.as_ref().map(Scratch::root) };
    let located: Vec<_> = jobs.iter().zip(&places).filter_map(|(job, place)| Some((job, directory(place)?))).collect();
    let results = run_each(&located);
    let mut placed: Vec<_> =
        jobs.into_iter().zip(places).zip(results).map(|((job, place), ran)| Placed { job, place, ran }).collect();

    // A failure may come of a file that was left out, so it counts only if it recurs with all of them.
    let is_in_doubt = |placed: &&mut Placed| {
        is_partial && placed.place != Place::WorkTree && placed.ran.failure.as_ref().is_some_and(Failure::is_verdict)
    };
    let in_doubt: Vec<_> = placed.iter_mut().filter(is_in_doubt).collect();
    if !in_doubt.is_empty() {
        let scratch = worktree_for(snapshot, &in_doubt.iter().map(|placed| &placed.job).collect::<Vec<_>>(), false)?;
        let again = run_each(&in_doubt.iter().map(|placed| (&placed.job, scratch.root())).collect::<Vec<_>>());
        in_doubt.into_iter().zip(again).for_each(|(placed, ran)| placed.ran = ran);
    }
    Ok(placed)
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

/// A partial one has the files handed over or named, and their neighbours in every folder above
/// them, which is where tools look for their settings.
fn worktree_for(snapshot: &Snapshot, jobs: &[&Job], is_partial: bool) -> Result<Scratch> {
    let scratch = Scratch::new(snapshot)?;
    if is_partial {
        let wanted: Vec<_> =
            jobs.iter().flat_map(|job| named_files(snapshot, job).into_iter().chain(job.files.clone())).collect();
        let folders: BTreeSet<_> = wanted.iter().flat_map(|path| repo_path::ancestors(path)).collect();
        let files_in = |folder| {
            let files = snapshot.children(folder).into_iter().filter(|(_, entry)| entry.is_some());
            files.map(move |(name, _)| repo_path::child(folder, name))
        };
        let files: Vec<_> = folders.into_iter().flat_map(files_in).collect();
        scratch.write(files.iter().map(String::as_str).chain(snapshot.files_below(".config").map(|(path, _)| path)))?;
    } else {
        scratch.write_all()?;
    }
    let links: BTreeSet<_> = jobs.iter().flat_map(|job| &job.command.link).map(|link| link.0.as_str()).collect();
    // A folder inside a linked one has come with it.
    let mut outermost = links.iter().filter(|link| !repo_path::ancestors(link).any(|above| links.contains(above)));
    outermost.try_for_each(|link| scratch.link(link))?;
    Ok(scratch)
}
