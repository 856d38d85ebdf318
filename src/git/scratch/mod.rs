//! A temporary git worktree that holds a snapshot, or as much of one as is needed.

mod changes;
mod extended_attributes;
mod fill;
mod site;
mod swap;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use self::fill::{Gaps, Uncovered};
pub use self::site::clear_leftovers;
pub(super) use self::site::is_temporary;
use self::site::{ScratchSite, SiteGuard};
pub use self::swap::{Swap, Swaps};
use super::process::{RunGit, git_in};
use super::{Entry, EntryKind, NewFile, ObjectId, Origin, Repo, Unreadable};
use crate::base::repo_path;
use crate::os::interrupt;

/// The files that a temporary worktree is filled from. `Snapshot` implements it, and documents the methods.
pub trait ScratchContent: Send + Sync {
    fn repo(&self) -> &Repo;
    fn origin(&self) -> Origin;
    fn entry(&self, path: &str) -> Option<Entry>;
    fn is_directory(&self, path: &str) -> bool;
    fn raw_bytes(&self, path: &str) -> Result<Vec<u8>, Unreadable>;
    fn holds(&self, path: &str, file: Option<&NewFile>) -> bool;
    fn first_unlike_disk(&self, root: &Path, files: &[(&str, Entry)]) -> Option<String>;
}

/// Removed when dropped, on an interrupt, and after a SIGKILL by the next run.
pub struct Scratch {
    snapshot: Box<dyn ScratchContent>,
    root: PathBuf,
    guard: SiteGuard,
}

impl Scratch {
    /// A worktree with no files yet. Its HEAD is the snapshot's commit, or else the user's HEAD.
    pub fn new(snapshot: &(impl ScratchContent + Clone + 'static)) -> Result<Self> {
        let repo = snapshot.repo();
        let head = if let Origin::Commit(commit) = snapshot.origin() { Some(commit) } else { repo.head()? };
        interrupt::uninterrupted(|| -> Result<Self> {
            let guard = SiteGuard::new(repo)?;
            // Some tools take a project's name from its folder.
            let root = guard.site.directory.join(repo.work_tree().and_then(Path::file_name).unwrap_or("work".as_ref()));
            let scratch = Self { snapshot: Box::new(snapshot.clone()), root, guard };
            scratch.register(head)?;
            Ok(scratch)
        })
        .with_context(|| format!("cannot make a temporary worktree in {}", site::temporary_folder().display()))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Links in a folder of the user's work tree, such as `node_modules`. It does nothing if the user
    /// has no such folder or the snapshot has files there.
    pub fn link(&self, folder: &str) -> Result<()> {
        let folder =
            repo_path::join("", folder).with_context(|| format!("cannot link `{folder}`: it leaves the repository"))?;
        let Some(root) = self.snapshot.repo().work_tree() else { return Ok(()) };
        let source = root.join(repo_path::to_os(&folder));
        let is_tracked = self.snapshot.is_directory(&folder)
            || self.snapshot.entry(&folder).is_some_and(|entry| entry.kind != EntryKind::Submodule);
        if is_tracked || !source.exists() {
            return Ok(());
        }
        let link = || -> Result<()> { Ok(symlink(&source, &self.make_room(&folder)?)?) };
        link().with_context(|| format!("cannot link `{folder}` into the temporary worktree"))
    }

    /// Lays out what `git worktree add` would, but with the record outside `worktrees/`. Other git
    /// processes read every record there, and die if one goes away while they do.
    fn register(&self, head: Option<ObjectId>) -> Result<()> {
        let ScratchSite { directory, record, .. } = self.site();
        let line =
            |lead: &str, path: &Path| repo_path::to_bytes(&format!("{lead}{}\n", repo_path::from_os(path))).to_vec();
        let private = &mut fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(private, 0o700);
        private.create(directory)?;
        fs::create_dir(&self.root)?;
        fs::write(self.root.join(".git"), line("gitdir: ", record))?;

        let repo = self.snapshot.repo();
        let reftable = repo.common_dir().join("reftable").is_dir();
        repo.create_state_folder(&record.join(if reftable { "reftable" } else { "refs" }))?;
        repo.write_state_file(&record.join("commondir"), b"../../..\n")?;
        repo.write_state_file(&record.join("gitdir"), &line("", &self.root.join(".git")))?;
        let head_file = match head {
            _ if reftable => "ref: refs/heads/.invalid\n".to_owned(),
            Some(commit) => format!("{commit}\n"),
            None => "ref: refs/worktree/unborn\n".to_owned(),
        };
        repo.write_state_file(&record.join("HEAD"), head_file.as_bytes())?;
        if !reftable {
            return Ok(());
        }
        // With reftable, the file is only a placeholder, and git has to write the real HEAD.
        match head {
            Some(commit) => {
                self.git().args(["update-ref", "--no-deref", "HEAD", &commit.to_string()]).bytes().map(drop)
            }
            None => self.git().args(["symbolic-ref", "HEAD", "refs/heads/unborn"]).bytes().map(drop),
        }
    }

    /// Makes the folders above a path and clears the path itself, following no link.
    fn make_room(&self, path: &str) -> Result<PathBuf> {
        ensure!(super::write::is_writable_path(path), "git allows no such path");
        let mut place = self.root.clone();
        for name in repo_path::parent(path).split('/').filter(|name| !name.is_empty()) {
            place.push(repo_path::to_os(name));
            match place.symlink_metadata() {
                Ok(metadata) => ensure!(metadata.is_dir(), "`{name}` is not a folder"),
                Err(_) => fs::create_dir(&place)?,
            }
        }
        place.push(repo_path::to_os(repo_path::file_name(path)));
        match place.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(&place)?,
            Ok(_) => fs::remove_file(&place).or_else(|_| fs::remove_dir(&place))?,
            Err(_) => {}
        }
        Ok(place)
    }

    fn git(&self) -> Command {
        let mut git = git_in(&self.root);
        git.env("GIT_DIR", &self.site().record).env("GIT_WORK_TREE", &self.root);
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        for setting in [
            "core.fsmonitor",
            "core.ignoreStat",
            "core.safecrlf",
            "core.sparseCheckout",
            "core.splitIndex",
            "index.sparse",
        ] {
            git.args(["-c", &format!("{setting}=false")]);
        }
        git
    }

    fn site(&self) -> &ScratchSite {
        &self.guard.site
    }
}

/// Runs a git command that takes paths on its standard input, if there are any.
fn over_paths<'a>(mut git: Command, arguments: &[&str], paths: impl Iterator<Item = &'a str>) -> Result<()> {
    let input: String = paths.flat_map(|path| [path, "\0"]).collect();
    if !input.is_empty() {
        git.args(arguments).args(["-z", "--stdin"]).with_input(&repo_path::to_bytes(&input))?;
    }
    Ok(())
}

#[cfg(unix)]
fn symlink(target: &Path, link: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn symlink(target: &Path, link: &Path) -> std::io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};

    let is_folder = link.with_file_name("").join(target).is_dir();
    // Most users lack the right to make links. A junction needs none, but cannot be relative.
    if is_folder && target.is_absolute() {
        return junction::create(target, link);
    }
    let linked = if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) };
    // Without that right, git writes the target as text too.
    linked.or_else(|_| fs::write(link, target.as_os_str().as_encoded_bytes()))
}
