//! Changing files in a temporary worktree, and reading back what changed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::Scratch;
use crate::base::repo_path;
use crate::git::process::RunGit;
use crate::git::write::{Patch, set_index_entries};
use crate::git::{Entry, EntryKind, NewFile, ObjectId, Origin, read_from_disk};
use crate::os::interrupt;
use crate::os::permissions::set_executable;

impl Scratch {
    /// Writes a patch, and gives it as the worktree then holds it.
    pub fn apply(&self, patch: Patch) -> Result<Patch> {
        let write = |path: &str, file: &Option<NewFile>| -> Result<()> {
            let target = self.make_room(path)?;
            if let Some(file) = file {
                fs::write(&target, &file.bytes)?;
                set_executable(&target, file.kind == EntryKind::Executable)?;
            }
            Ok(())
        };
        let read = |(path, file): (String, Option<NewFile>)| {
            let held = file.map(|file| self.read(&path, file.kind)).transpose()?;
            Ok((path, held))
        };
        interrupt::uninterrupted(|| {
            for (path, file) in &patch {
                write(path, file).with_context(|| format!("cannot write `{path}` in the temporary worktree"))?;
            }
            patch.into_iter().map(read).collect()
        })
    }

    /// Sets the state that [`Self::changes_since_mark`] compares with.
    pub fn mark_unchanged(&self) -> Result<()> {
        // A copy, since a fixer may run `git add`.
        self.copy_index("index", "index-marked").map(drop)
    }

    /// What has happened to the files that were written out, and the unignored files that were made.
    pub fn changes_since_mark(&self) -> Result<Patch> {
        let changes = interrupt::uninterrupted(|| {
            let index = self.copy_index("index-marked", "index-compared")?;
            self.changes(|| {
                let mut git = self.git();
                git.env("GIT_INDEX_FILE", &index);
                git
            })
        });
        changes.context("cannot read the changes in the temporary worktree")
    }

    fn copy_index(&self, from: &str, to: &str) -> Result<PathBuf> {
        let (index, copy) = (self.site().record.join(from), self.site().record.join(to));
        if let Ok(metadata) = index.metadata() {
            fs::copy(&index, &copy)?;
            // Git compares the entries' times with the index file's, to tell which entries it cannot trust.
            File::options().write(true).open(&copy)?.set_modified(metadata.modified()?)?;
        } else if copy.exists() {
            fs::remove_file(&copy)?;
        }
        Ok(copy)
    }

    /// A commit of the snapshot's commit with a patch. No ref moves.
    pub fn commit(&self, patch: &Patch, message: &str) -> Result<ObjectId> {
        let repo = self.snapshot.repo();
        let store = |file: &Option<NewFile>| file.as_ref().map(|file| repo.store(file)).transpose();
        let entries: Vec<_> =
            patch.iter().map(|(path, file)| Ok((path.as_str(), store(file)?))).collect::<Result<_>>()?;
        interrupt::uninterrupted(|| {
            self.git().args(["read-tree", "HEAD"]).bytes()?;
            set_index_entries(self.git(), repo.hash_kind(), entries.into_iter())?;
            let tree = self.git().args(["write-tree", "--missing-ok"]).line()?;
            let mut git = self.git();
            for role in ["AUTHOR", "COMMITTER"] {
                // A runner in CI has no identity of its own.
                let ask_identity = ["-c", "user.useConfigOnly=true", "var", &format!("GIT_{role}_IDENT")];
                if repo.git().args(ask_identity).bytes().is_err() {
                    git.env(format!("GIT_{role}_NAME"), "trueup").env(format!("GIT_{role}_EMAIL"), "trueup@localhost");
                }
            }
            let id = git.args(["commit-tree", &tree, "-p", "HEAD"]).with_input(message.as_bytes())?;
            Ok(String::from_utf8_lossy(&id).trim().parse()?)
        })
    }

    fn changes(&self, git: impl Fn() -> Command) -> Result<Patch> {
        let listed =
            git().args(["ls-files", "-z", "--modified", "--deleted", "--others", "--exclude-standard"]).line()?;
        let is_submodule =
            |path: &str| self.snapshot.entry(path).is_some_and(|entry| entry.kind == EntryKind::Submodule);
        let candidates: BTreeSet<_> = listed
            .split_terminator('\0')
            .filter(|path| !path.ends_with('/') && !is_submodule(path) && !self.is_our_link(path))
            .collect();
        // Through the index, so that line endings and filters are undone as in a real `git add`.
        super::over_paths(git(), &["update-index", "--add", "--remove", "--replace"], candidates.iter().copied())?;
        let staged = git().args(["ls-files", "-z", "--stage"]).line()?;
        let entries: FxHashMap<_, _> = staged.split_terminator('\0').filter_map(staged_entry).collect();
        let mut patch = Patch::new();
        for path in candidates {
            let file = match entries.get(path) {
                Some(Entry { kind, id: Some(id) }) if self.snapshot.origin() != Origin::WorkTree => {
                    let bytes = self.snapshot.repo().blob(*id).with_context(|| format!("cannot read `{path}`"))?;
                    Some(NewFile { kind: *kind, bytes: bytes.into() })
                }
                Some(entry) => Some(self.read(path, entry.kind)?),
                None => None,
            };
            if !self.snapshot.holds(path, file.as_ref()) {
                patch.insert(path.to_owned(), file);
            }
        }
        Ok(patch)
    }

    fn read(&self, path: &str, kind: EntryKind) -> Result<NewFile> {
        let bytes = read_from_disk(&self.root.join(repo_path::to_os(path)), kind);
        Ok(NewFile { kind, bytes: bytes.with_context(|| format!("cannot read `{path}`"))?.into() })
    }

    fn is_our_link(&self, path: &str) -> bool {
        let path = repo_path::to_os(path);
        let source = self.snapshot.repo().work_tree().map(|root| root.join(&path));
        source.is_some() && self.root.join(path).read_link().ok() == source
    }
}

/// Reads one record of `git ls-files --stage`.
fn staged_entry(record: &str) -> Option<(&str, Entry)> {
    let (fields, path) = record.split_once('\t')?;
    let mut fields = fields.split(' ');
    let kind = EntryKind::from_mode(u32::from_str_radix(fields.next()?, 8).ok()?);
    Some((path, Entry { kind, id: Some(fields.next()?.parse().ok()?) }))
}
