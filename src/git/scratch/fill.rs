//! Writing a snapshot's files into a temporary worktree. It fetches nothing, and runs a smudge filter
//! only on the files that a command covers, since a filter such as Git LFS may download them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gix::objs::Exists;

use super::{Scratch, over_paths, symlink};
use crate::base::repo_path;
use crate::git::process::RunGit;
use crate::git::write::set_index_entries;
use crate::git::{Entry, EntryKind, Origin, Unreadable};
use crate::os::interrupt;
use crate::os::permissions::set_executable;

type FileList<'a> = Vec<(&'a str, Entry)>;

/// What to write for a file that has a smudge filter and that no command covers.
#[derive(Clone, Copy, PartialEq)]
pub enum Uncovered {
    /// What git stores, such as an LFS pointer.
    AsStored,
    /// The user's own copy, if it shows the same content. Otherwise what git stores.
    FromDisk,
}

/// How the worktree differs from a real checkout.
#[derive(Default)]
pub struct Gaps {
    /// The files that are not there, each with the cause.
    pub absent: BTreeMap<String, String>,
    /// The files that hold what git stores, because their smudge filter was not run.
    pub unfiltered: Vec<String>,
}

impl Scratch {
    /// Writes out those of these files that the snapshot has.
    pub fn write<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a str>,
        covers: impl Fn(&str) -> bool,
        uncovered: Uncovered,
    ) -> Result<Gaps> {
        let files: FileList = paths.into_iter().filter_map(|path| Some((path, self.snapshot.entry(path)?))).collect();
        interrupt::uninterrupted(|| self.fill(files, covers, uncovered)).context("cannot fill the temporary worktree")
    }

    fn fill(&self, files: FileList, covers: impl Fn(&str) -> bool, uncovered: Uncovered) -> Result<Gaps> {
        let with_ids = files.iter().filter(|(_, entry)| entry.id.is_some()).map(|(path, entry)| (*path, Some(*entry)));
        set_index_entries(self.git(), self.snapshot.repo().hash_kind(), with_ids)?;
        let (stored, unstored): (FileList, FileList) =
            files.into_iter().partition(|(path, entry)| self.comes_from_git(path, *entry));
        let mut gaps = Gaps::default();
        let fetched = self.without_unfetched(stored, &mut gaps);
        self.check_out(fetched, covers, uncovered, &mut gaps)?;
        for (path, entry) in &unstored {
            self.write_file(path, entry.kind).with_context(|| format!("cannot write `{path}`"))?;
        }
        let new = unstored.iter().filter(|(_, entry)| entry.id.is_none() && entry.kind != EntryKind::Submodule);
        over_paths(self.git(), &["update-index", "--add", "--remove", "--replace"], new.map(|(path, _)| *path))?;
        // Otherwise git would take these for deleted or changed.
        let unlike = gaps.absent.keys().chain(&gaps.unfiltered).map(String::as_str);
        over_paths(self.git(), &["update-index", "--skip-worktree"], unlike)?;
        Ok(gaps)
    }

    /// A sparse checkout leaves files off the disk, so even a snapshot of the work tree may need git's.
    fn comes_from_git(&self, path: &str, entry: Entry) -> bool {
        entry.id.is_some() && (self.snapshot.origin() != Origin::WorkTree || self.users_copy(path).is_none())
    }

    fn users_copy(&self, path: &str) -> Option<PathBuf> {
        let file = self.snapshot.repo().work_tree()?.join(repo_path::to_os(path));
        if file.symlink_metadata().is_ok() { Some(file) } else { None }
    }

    fn without_unfetched<'a>(&self, mut files: FileList<'a>, gaps: &mut Gaps) -> FileList<'a> {
        let Some(mut objects) = self.snapshot.repo().with_gix(|gix| gix.objects.clone()) else { return files };
        files.retain(|(path, entry)| {
            if entry.kind == EntryKind::Submodule || entry.id.is_some_and(|id| objects.exists(&id)) {
                return true;
            }
            // After a miss gix rescans the pack folder. Doing that for every missing file would be slow.
            objects.refresh_never();
            gaps.absent
                .insert((*path).to_owned(), entry.id.map_or(Unreadable::Absent, Unreadable::NotFetched).to_string());
            false
        });
        files
    }

    /// Git applies the line endings of a real checkout, and has no limit on a file's size.
    fn check_out(
        &self,
        mut files: FileList,
        covers: impl Fn(&str) -> bool,
        uncovered: Uncovered,
        gaps: &mut Gaps,
    ) -> Result<()> {
        let filters = self.smudge_filters(&files)?;
        let mut by_filter = BTreeMap::<&str, FileList>::new();
        files.retain(|&(path, entry)| {
            let Some(filter) = filters.get(path) else { return true };
            by_filter.entry(filter).or_default().push((path, entry));
            false
        });
        self.checkout_index(&files, &[])?;
        for (filter, files) in by_filter {
            let (covered, mut others): (FileList, FileList) = files.into_iter().partition(|(path, _)| covers(path));
            self.smudge(filter, &covered, gaps);
            if uncovered == Uncovered::FromDisk {
                others = self.copy_from_disk(others)?;
            }
            let off = ["smudge=", "process=", "required=false"].map(|setting| format!("filter.{filter}.{setting}"));
            self.checkout_index(&others, &off)?;
            gaps.unfiltered.extend(others.iter().map(|(path, _)| (*path).to_owned()));
        }
        Ok(())
    }

    fn smudge(&self, filter: &str, files: &FileList, gaps: &mut Gaps) {
        // Unless a filter is required, git hides its failure and writes the stored bytes.
        let Err(error) = self.checkout_index(files, &[format!("filter.{filter}.required=true")]) else { return };
        let error = error.to_string();
        let cause = format!("the smudge filter `{filter}` failed ({})", error.lines().last().unwrap_or_default());
        for (path, _) in files {
            if !self.root.join(repo_path::to_os(path)).exists() {
                gaps.absent.insert((*path).to_owned(), cause.clone());
            }
        }
    }

    /// Copies the files that the user's disk shows as the snapshot has them, and gives the rest.
    fn copy_from_disk<'a>(&self, files: FileList<'a>) -> Result<FileList<'a>> {
        let Some(root) = self.snapshot.repo().work_tree() else { return Ok(files) };
        let (mut same, mut rest): (FileList, FileList) =
            files.into_iter().partition(|(path, _)| self.users_copy(path).is_some());
        while let Some(unlike) = self.snapshot.first_unlike_disk(root, &same) {
            rest.extend(same.extract_if(.., |(path, _)| *path == unlike));
        }
        for (path, _) in &same {
            fs::copy(root.join(repo_path::to_os(path)), self.make_room(path)?)
                .with_context(|| format!("cannot copy `{path}`"))?;
        }
        Ok(rest)
    }

    /// The name of the filter of each file whose filter has a program for checkouts.
    fn smudge_filters(&self, files: &FileList) -> Result<BTreeMap<String, String>> {
        let mut filters = BTreeMap::new();
        if files.is_empty() {
            return Ok(filters);
        }
        // Git fails if no key matches.
        let query = ["config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(smudge|process)$", "."];
        let Ok(keys) = self.git().args(query).line() else { return Ok(filters) };
        let names: BTreeSet<_> =
            keys.split('\0').filter_map(|key| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0)).collect();
        let regular = files.iter().filter(|(_, entry)| entry.kind.is_file());
        let input: String = regular.flat_map(|(path, _)| [path, "\0"]).collect();
        let mut git = self.git();
        git.args(["check-attr", "--cached", "-z", "--stdin", "filter"]);
        let answer = git.with_input(&repo_path::to_bytes(&input))?;
        let answer = repo_path::from_bytes(&answer);
        let fields: Vec<_> = answer.split('\0').collect();
        for [path, _, name] in fields.as_chunks().0 {
            if names.contains(name) {
                filters.insert((*path).to_owned(), (*name).to_owned());
            }
        }
        Ok(filters)
    }

    fn checkout_index(&self, files: &FileList, settings: &[String]) -> Result<()> {
        let mut git = self.git();
        for setting in settings {
            git.args(["-c", setting]);
        }
        over_paths(git, &["checkout-index", "--force", "--index"], files.iter().map(|(path, _)| *path))
    }

    fn write_file(&self, path: &str, kind: EntryKind) -> Result<()> {
        let target = self.make_room(path)?;
        match (kind, self.snapshot.raw_bytes(path)) {
            (EntryKind::Submodule, _) => return Ok(fs::create_dir(&target)?),
            (EntryKind::Symlink, bytes) => {
                return Ok(symlink(&repo_path::to_os(&repo_path::from_bytes(&bytes?)), &target)?);
            }
            (_, Ok(bytes)) => fs::write(&target, bytes)?,
            // A command can use what the rules cannot, such as a very large file.
            (_, Err(cause)) => match self.users_copy(path) {
                Some(file) if self.snapshot.origin() == Origin::WorkTree && file.is_file() => {
                    fs::copy(file, &target)?;
                }
                _ => return Err(cause.into()),
            },
        }
        Ok(set_executable(&target, kind == EntryKind::Executable)?)
    }
}

impl Gaps {
    /// A sentence on the absent files that `matters` accepts, if there are any.
    pub fn describe_absent(&self, matters: impl Fn(&str) -> bool) -> Option<String> {
        let mut absent = self.absent.iter().filter(|(path, _)| matters(path));
        let (path, cause) = absent.next()?;
        let others = match absent.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Some(format!("the temporary worktree lacks `{path}`{others}: {cause}"))
    }
}
