//! Writing to an index, the object store and refs.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use gix::bstr::ByteSlice;
use gix::index::entry::Flags;

use super::process::RunGit;
use super::{Entry, EntryKind, NewFile, ObjectId, Repo};
use crate::base::repo_path;

/// For each path, its new content, or `None` to delete it.
pub type Patch = BTreeMap<String, Option<NewFile>>;

pub struct IndexChange {
    pub path: String,
    /// What the index must hold for the change to be made.
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

/// Changes to the index of this run, confirmed to apply.
pub struct Staging<'a> {
    repo: &'a Repo,
    changes: &'a [IndexChange],
    /// Setting an entry clears its flags, so these paths get theirs back afterwards.
    skip_worktree: Vec<&'a str>,
    assume_unchanged: Vec<&'a str>,
}

impl Repo {
    /// Whether this is a hook of `git commit PATH`, whose index is thrown away after the commit.
    pub fn is_committing_named_paths(&self) -> bool {
        self.index_file().file_name().is_some_and(|name| name.to_string_lossy().starts_with("next-index-"))
    }

    /// Whether this is a hook of `git commit -a`, `-i` or `PATH`, whose index is dropped if the commit stops.
    pub fn has_a_pending_index(&self) -> bool {
        self.index_file().extension().is_some_and(|extension| extension == "lock")
    }

    /// Waits until no other run has the lock of this name, and holds it until the file is closed.
    pub fn lock(&self, name: &str) -> Result<File> {
        self.require_accepted()?;
        let path = self.state_dir().join(name).with_extension("lock");
        let lock = || -> std::io::Result<File> {
            self.create_state_folder(&self.state_dir())?;
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            self.share(&path);
            file.lock().map(|()| file)
        };
        lock().with_context(|| format!("cannot lock {}", path.display()))
    }

    /// Whether git takes the executable bit from the disk here.
    pub fn sees_run_bits(&self) -> bool {
        cfg!(unix) && self.flag("core.fileMode") != Some(false)
    }

    pub fn store(&self, file: &NewFile) -> Result<Entry> {
        Ok(Entry { kind: file.kind, id: Some(self.store_blob(&file.bytes)?) })
    }

    /// Stores these files of the work tree as `git add` would, but in no index. Git keeps such content
    /// until it prunes unreachable objects.
    pub fn store_copies(&self, paths: &[&str]) -> Result<()> {
        const PATHS_PER_CALL: usize = 64;
        for paths in paths.chunks(PATHS_PER_CALL) {
            let mut git = self.git();
            git.args(["-c", "core.safecrlf=false", "hash-object", "-w", "--"]);
            git.args(paths.iter().map(|path| repo_path::to_os(path))).bytes()?;
        }
        Ok(())
    }

    /// Stored content with the line endings and filters that a checkout would give it.
    pub fn as_checked_out(&self, path: &str, bytes: &[u8]) -> Result<Vec<u8>> {
        let id = self.store_blob(bytes)?.to_string();
        self.git().args(["cat-file", "--filters", "--path"]).arg(repo_path::to_os(path)).arg(id).bytes()
    }

    /// The inner error is a path whose entry is not the expected one.
    pub fn prepare_staging<'a>(&'a self, changes: &'a [IndexChange]) -> Result<Result<Staging<'a>, String>> {
        let mut staging = Staging { repo: self, changes, skip_worktree: Vec::new(), assume_unchanged: Vec::new() };
        let index = if changes.is_empty() || !self.index_file().exists() { None } else { Some(self.read_index()?) };
        for change in changes {
            let name = repo_path::to_bytes(&change.path);
            let entries = index.as_ref().and_then(|index| Some(&index.entries()[index.entry_range(name.as_bstr())?]));
            let (found, flags) = match entries.unwrap_or_default() {
                [entry] if entry.stage_raw() == 0 => {
                    (Some(Entry { kind: EntryKind::from_mode(entry.mode.bits()), id: Some(entry.id) }), entry.flags)
                }
                // A sparse index holds a whole folder as one entry, and the files in it are not on disk.
                [] if index.as_ref().is_some_and(|index| index.is_sparse()) => {
                    (self.index_listing()?.get(&change.path), Flags::SKIP_WORKTREE)
                }
                [] => (None, Flags::empty()),
                _ => anyhow::bail!("`{}` has an unresolved merge conflict; nothing was changed", change.path),
            };
            if found != change.old {
                return Ok(Err(change.path.clone()));
            }
            let is_replaced = change.old.is_some() && change.new.is_some();
            if is_replaced && flags.contains(Flags::SKIP_WORKTREE) {
                staging.skip_worktree.push(&change.path);
            }
            if is_replaced && flags.contains(Flags::ASSUME_VALID) {
                staging.assume_unchanged.push(&change.path);
            }
        }
        Ok(Ok(staging))
    }

    /// An error unless `name` can be a new branch.
    pub fn require_free_branch(&self, name: &str) -> Result<()> {
        let reference = format!("refs/heads/{name}");
        let is_valid = !name.starts_with('-')
            && name != "HEAD"
            && self.git().args(["check-ref-format", &reference]).bytes().is_ok();
        ensure!(is_valid, "`{name}` cannot name a branch");
        ensure!(
            self.try_resolve(&reference).is_none(),
            "the branch `{name}` exists already; delete it, or choose another name"
        );
        let is_branch =
            |folder: &&str| !folder.is_empty() && self.try_resolve(&format!("refs/heads/{folder}")).is_some();
        if let Some(branch) = repo_path::ancestors(name).find(is_branch) {
            anyhow::bail!("git cannot have `{name}` beside the branch `{branch}`; rename that, or give `--branch`");
        }
        Ok(())
    }

    /// It never moves an existing branch.
    pub fn create_branch(&self, name: &str, commit: ObjectId) -> Result<()> {
        let mut git = self.git();
        git.args(["update-ref", "-m", "trueup: created", &format!("refs/heads/{name}"), &commit.to_string(), ""]);
        run_to_the_end(self, git, b"").with_context(|| format!("cannot create the branch `{name}`"))
    }

    /// The commits after `base` up to `tip`, for `git am`.
    pub fn format_patch(&self, base: ObjectId, tip: ObjectId) -> Result<Vec<u8>> {
        let plain =
            ["--no-signature", "--no-cover-letter", "--no-base", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"];
        self.git().args(["format-patch", "--stdout", "--binary"]).args(plain).arg(format!("{base}..{tip}")).bytes()
    }

    fn store_blob(&self, bytes: &[u8]) -> Result<ObjectId> {
        let id = self
            .with_gix(|gix| gix.write_blob(bytes).map(gix::Id::detach))
            .context("this repository is not on disk")??;
        let name = id.to_string();
        let folder = self.common_dir().join("objects").join(&name[..2]);
        self.share(&folder);
        self.share(&folder.join(&name[2..]));
        Ok(id)
    }
}

impl Staging<'_> {
    pub fn write(&self) -> Result<()> {
        let update = |option: &[&str], input: String| {
            let mut git = self.repo.git();
            // In a sparse index git would add the entry beside the folder that stands for it.
            git.env("GIT_INDEX_FILE", self.repo.index_file()).args(["-c", "index.sparse=false"]);
            git.args(["update-index", "-z"]).args(option);
            if input.is_empty() { Ok(()) } else { run_to_the_end(self.repo, git, &repo_path::to_bytes(&input)) }
        };
        let kind = self.repo.hash_kind();
        update(
            &["--add", "--index-info"],
            self.changes.iter().map(|change| index_info(&change.path, change.new, kind)).collect(),
        )?;
        for (option, paths) in
            [("--skip-worktree", &self.skip_worktree), ("--assume-unchanged", &self.assume_unchanged)]
        {
            // The fix is staged by now, and a lost flag loses no content.
            let _ = update(&[option, "--stdin"], paths.iter().flat_map(|path| [path, "\0"]).collect());
        }
        Ok(())
    }
}

/// Runs git so that it finishes even if we are killed. Otherwise it could leave its lock behind, or act on
/// half of its input.
fn run_to_the_end(repo: &Repo, mut git: Command, input: &[u8]) -> Result<()> {
    let mut file = tempfile::tempfile_in(repo.common_dir())?;
    file.write_all(input)?;
    file.rewind()?;
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut git, 0);
    let output = git.stdin(file).output().context("cannot start git; is it installed and on PATH?")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

/// Whether a path names something inside the repository and outside `.git`.
pub fn is_writable_path(path: &str) -> bool {
    let is_plain = |name: &str| !matches!(name, "" | "." | "..") && !name.eq_ignore_ascii_case(".git");
    path.split('/').all(is_plain) && !path.contains('\0') && !(cfg!(windows) && path.contains(['\\', ':']))
}

/// Sets or removes entries, all in one write, in the index that `git` uses.
pub(super) fn set_index_entries<'a>(
    mut git: Command,
    hash: gix::hash::Kind,
    entries: impl Iterator<Item = (&'a str, Option<Entry>)>,
) -> Result<()> {
    let input: String = entries.map(|(path, entry)| index_info(path, entry, hash)).collect();
    if !input.is_empty() {
        git.args(["update-index", "--add", "--replace", "-z", "--index-info"])
            .with_input(&repo_path::to_bytes(&input))?;
    }
    Ok(())
}

/// A record for `git update-index --index-info`, in which the mode 0 removes.
fn index_info(path: &str, entry: Option<Entry>, hash: gix::hash::Kind) -> String {
    let id = entry.and_then(|entry| entry.id).unwrap_or_else(|| ObjectId::null(hash));
    format!("{} {id}\t{path}\0", entry.map_or("0", |entry| mode_of(entry.kind)))
}

pub fn mode_of(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::File => "100644",
        EntryKind::Executable => "100755",
        EntryKind::Symlink => "120000",
        EntryKind::Submodule => "160000",
    }
}
