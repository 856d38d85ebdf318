//! Filling a temporary worktree with what some commands need.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::plan::Job;
use crate::base::repo_path;
use crate::git::scratch::{Gaps, Scratch, Uncovered};
use crate::snapshot::Snapshot;

/// How much of the snapshot a temporary worktree holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// The files handed over or named, and their neighbours in every folder above them, which is where
    /// tools look for their settings.
    Nearby,
    Whole,
}

pub(super) struct TemporaryWorktree {
    scratch: Scratch,
    /// The files that could not be written as they should be.
    pub gaps: Gaps,
}

impl TemporaryWorktree {
    pub fn for_jobs(snapshot: &Snapshot, jobs: &[&Job], extent: Extent, uncovered: Uncovered) -> Result<Self> {
        let scratch = Scratch::new(snapshot)?;
        let mut needed = BTreeSet::new();
        for job in jobs {
            needed.extend(job.files_on_command_line(snapshot));
            needed.extend(job.files.iter().cloned());
        }
        let covers = |path: &str| {
            needed.contains(path) || jobs.iter().any(|job| !job.command.run.takes_files() && job.command.covers(path))
        };
        let gaps = match extent {
            Extent::Nearby => {
                scratch.write(files_near(snapshot, &needed).iter().map(String::as_str), covers, uncovered)?
            }
            Extent::Whole => scratch.write(snapshot.files_below("").map(|(path, _)| path), covers, uncovered)?,
        };
        let links: BTreeSet<_> = jobs.iter().flat_map(|job| &job.command.link).map(|link| link.0.as_str()).collect();
        for link in &links {
            let is_inside_another = repo_path::ancestors(link).any(|above| links.contains(above));
            if !is_inside_another {
                scratch.link(link)?;
            }
        }
        Ok(Self { scratch, gaps })
    }

    pub fn root(&self) -> &Path {
        self.scratch.root()
    }
}

/// The files in every folder above these paths, and all of `.config/`.
fn files_near(snapshot: &Snapshot, paths: &BTreeSet<String>) -> Vec<String> {
    let folders: BTreeSet<_> = paths.iter().flat_map(|path| repo_path::ancestors(path)).collect();
    let mut files = Vec::new();
    for folder in folders {
        let not_folders = snapshot.children(folder).into_iter().filter(|(_, entry)| entry.is_some());
        files.extend(not_folders.map(|(name, _)| repo_path::child(folder, name)));
    }
    files.extend(snapshot.files_below(".config").map(|(path, _)| path.to_owned()));
    files
}
