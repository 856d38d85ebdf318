//! Putting our scripts in the hooks directory and taking them out, losing nothing that was there.
//!
//! The user's hooks must run wherever this is stopped. So a hook is never moved: it is copied, one
//! rename replaces it, and copies are removed last. Hooks may be links to each other, so each of
//! these steps is done for all of them before the next begins.
//!
//! A *slot* is a file name that our script can have. An *earlier* hook is the user's own, which our
//! script took the place of and now runs first.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::runner_lines::InstallRoute;
use super::runners::HookRunner;
use super::status::{FolderSharing, HooksFolder, slots};
use super::{GitHook, runners, shim};
use crate::base::repo_path;
use crate::git::Repo;
use crate::os::atomic::{self, DRAFT_PREFIX, Draft};

#[derive(Default)]
pub struct Installed {
    /// What was done, a line each.
    pub lines: Vec<String>,
    /// What the user must still do for every hook to be live.
    pub left_to_do: Option<String>,
}

/// What to do with a hooks directory that is tracked, or that other repositories use.
#[derive(Clone, Copy, PartialEq)]
pub enum WhenShared {
    Change,
    Leave,
}

impl WhenShared {
    fn allows_changing(self, hooks_folder: &HooksFolder) -> bool {
        hooks_folder.sharing == FolderSharing::ThisClone || self == Self::Change
    }
}

pub fn install(repo: &Repo, when_shared: WhenShared) -> Result<Installed> {
    let hooks_folder = HooksFolder::of(repo)?;
    ensure!(
        hooks_folder.path.is_dir() || !hooks_folder.path.exists(),
        "`core.hooksPath` is {}, which is not a directory, so git runs no hooks; remove it with `git config --unset core.hooksPath`",
        hooks_folder.path.display()
    );
    let mut installed = Installed::default();
    let may_write = when_shared.allows_changing(&hooks_folder);
    let (mut ours, mut left) = (Vec::new(), Vec::new());
    for hook in GitHook::ALL {
        let file = hooks_folder.file(hooks_folder.slot(hook));
        let is_there = shim::is_ours(&shim::read(&file));
        let runner_owns_the_file = matches!(hooks_folder.runner(hook), Some(HookRunner::Husky | HookRunner::Lefthook));
        if !is_there && let Some(caller) = hooks_folder.other_caller(hook) {
            installed.lines.push(format!("{hook} is already run by {caller}"));
        } else if runner_owns_the_file || (!may_write && !is_there) {
            left.push(hook);
        } else {
            ours.push((hook, hooks_folder.slot(hook)));
        }
    }
    let to_write = if may_write { &ours[..] } else { &[] };
    for (hook, slot) in to_write {
        keep_what_is_there(&hooks_folder, *hook, slot, &mut installed.lines)?;
    }
    link_neighbours(&hooks_folder);
    for (hook, slot) in to_write {
        write_script(&hooks_folder, *hook, slot)?;
    }
    for (hook, _) in ours {
        installed.lines.push(format!("{hook} is installed: {}", hooks_folder.status(hook).detail));
    }
    installed.left_to_do = left.first().map(|first| instructions(&hooks_folder, hooks_folder.runner(*first), &left));
    let has_lefthook =
        !HookRunner::Lefthook.configs(&hooks_folder.root, &hooks_folder.path, GitHook::PreCommit).is_empty();
    if left.is_empty() && has_lefthook && GitHook::ALL.iter().all(|hook| hooks_folder.runner(*hook).is_none()) {
        installed
            .lines
            .push("`lefthook install` would displace these hooks; after it, run `trueup install` again".to_owned());
    }
    Ok(installed)
}

fn instructions(hooks_folder: &HooksFolder, runner: Option<HookRunner>, hooks: &[GitHook]) -> String {
    let route = InstallRoute::of(&hooks_folder.root);
    match runner {
        Some(HookRunner::Husky) => {
            let line = |hook: &GitHook| {
                let script = runners::husky_script(&hooks_folder.root, &hooks_folder.path, *hook);
                format!("  in {script}:\n    {}\n", route.shell_line(*hook))
            };
            let lines: String = hooks.iter().map(line).collect();
            format!("husky manages this repository's hooks, so add a line to each of its scripts:\n{lines}")
        }
        Some(HookRunner::Lefthook) => {
            let config = HookRunner::Lefthook
                .configs(&hooks_folder.root, &hooks_folder.path, GitHook::PreCommit)
                .into_iter()
                .next();
            let config = config.as_deref().unwrap_or("lefthook.yml");
            let lines = route.lefthook_entries(config, hooks);
            format!(
                "lefthook would take back its hooks, so add this to {config} and run `lefthook install`:\n\n{lines}"
            )
        }
        Some(HookRunner::PreCommit) | None => {
            let line = |hook: &GitHook| {
                format!(
                    "  in {}:\n    {} || exit\n",
                    hooks_folder.shown(&hooks_folder.file(hook.name())),
                    route.shell_line(*hook)
                )
            };
            format!(
                "{}; run `trueup install --shared` to install there all the same, or add these lines yourself:\n{}",
                why_consent_is_needed(hooks_folder),
                hooks.iter().map(line).collect::<String>()
            )
        }
    }
}

fn why_consent_is_needed(hooks_folder: &HooksFolder) -> String {
    let why =
        if hooks_folder.sharing == FolderSharing::Tracked { "is tracked" } else { "other repositories may share" };
    format!("git runs hooks from {} (see `core.hooksPath`), which {why}", hooks_folder.shown(&hooks_folder.path))
}

/// Copies whatever our script is about to replace.
fn keep_what_is_there(hooks_folder: &HooksFolder, hook: GitHook, slot: &str, lines: &mut Vec<String>) -> Result<()> {
    let (file, earlier) = (hooks_folder.file(slot), hooks_folder.earlier(hook, slot));
    if shim::is_ours(&shim::read(&file)) {
        return keep_edits(hooks_folder, hook, &file, lines);
    }
    if !exists_or_dangles(&file) {
        return Ok(());
    }
    ensure!(!file.is_dir(), "{} is a directory, not a hook; move it away", file.display());
    if is_copy(&earlier, &file) {
        // An interrupted install made this copy, and one of its scripts may already run it.
        return Ok(());
    }
    if exists_or_dangles(&earlier) {
        // Something replaced our script, so the hook that it used to run has not run since.
        let aside = copy_aside(&earlier, &file)?;
        lines.push(format!(
            "{hook} had been replaced; the hook from before that is kept as {}",
            hooks_folder.shown(&aside)
        ));
    }
    copy_over(&file, &earlier)
}

/// Keeps a copy of our script if the user has edited it.
fn keep_edits(hooks_folder: &HooksFolder, hook: GitHook, file: &Path, lines: &mut Vec<String>) -> Result<()> {
    if !shim::is_unedited(hook, &shim::read(file)) {
        let aside = copy_aside(file, file)?;
        lines.push(format!("{hook} had been edited; that version is kept as {}", hooks_folder.shown(&aside)));
    }
    Ok(())
}

fn write_script(hooks_folder: &HooksFolder, hook: GitHook, slot: &str) -> Result<()> {
    let earlier = hooks_folder.earlier(hook, slot);
    // A tracked script is for every machine, so it names no path on this one.
    let binary = if hooks_folder.sharing == FolderSharing::Tracked { None } else { std::env::current_exe().ok() };
    let from_parent =
        hooks_folder.path.parent().and_then(|parent| earlier.strip_prefix(parent).ok()).map(repo_path::from_os);
    let script = shim::render(hook, binary.as_deref(), &from_parent.unwrap_or_default());
    atomic::write_executable(&hooks_folder.file(slot), &script)
}

/// What was done, a line each.
pub fn uninstall(repo: &Repo, when_shared: WhenShared) -> Result<Vec<String>> {
    // `core.hooksPath` may have been set since we installed.
    let mut hooks_folders = vec![HooksFolder::at(repo, &repo.common_dir().join("hooks"))?, HooksFolder::of(repo)?];
    hooks_folders.dedup_by(|a, b| a.path == b.path);
    let mut lines = Vec::new();
    let files = || GitHook::ALL.into_iter().flat_map(|hook| slots(hook).map(|slot| (hook, slot)));
    let has_ours =
        |hooks_folder: &HooksFolder| files().any(|(_, slot)| shim::is_ours(&shim::read(&hooks_folder.file(slot))));
    if let Some(hooks_folder) =
        hooks_folders.iter().find(|hooks_folder| !when_shared.allows_changing(hooks_folder) && has_ours(hooks_folder))
    {
        bail!("{}; run `trueup uninstall --shared` to remove ours from there", why_consent_is_needed(hooks_folder));
    }
    for hooks_folder in &hooks_folders {
        for (hook, slot) in files() {
            take_out(hooks_folder, hook, &slot, &mut lines)?;
        }
        for (hook, slot) in files() {
            if is_redundant_copy(hooks_folder, hook, &slot) {
                remove(&hooks_folder.earlier_folder().join(slot))?;
            }
        }
        unlink_neighbours(hooks_folder);
    }
    for (hooks_folder, hook) in
        hooks_folders.last().into_iter().flat_map(|hooks_folder| GitHook::ALL.map(|hook| (hooks_folder, hook)))
    {
        lines.extend(
            hooks_folder.other_caller(hook).map(|caller| format!("{hook} is still run by {caller}; remove it there")),
        );
    }
    Ok(lines)
}

/// Removes our script from one slot, and puts the earlier hook back.
fn take_out(hooks_folder: &HooksFolder, hook: GitHook, slot: &str, lines: &mut Vec<String>) -> Result<()> {
    let (file, earlier) = (hooks_folder.file(slot), hooks_folder.earlier(hook, slot));
    let is_ours = shim::is_ours(&shim::read(&file));
    if is_ours {
        keep_edits(hooks_folder, hook, &file, lines)?;
    } else if !exists_or_dangles(&earlier)
        || is_run_by_our_script(hooks_folder, hook, slot)
        || is_redundant_copy(hooks_folder, hook, slot)
    {
        return Ok(());
    }
    if !exists_or_dangles(&earlier) {
        remove(&file)?;
        lines.push(format!("{hook} is removed"));
    } else if is_ours || !exists_or_dangles(&file) {
        copy_over(&earlier, &file)?;
        lines.push(format!("{hook} is removed, and the earlier {} is back", hooks_folder.shown(&file)));
    } else {
        lines.push(format!(
            "{} is no longer ours, and was left; the hook from before trueup is {}",
            hooks_folder.shown(&file),
            hooks_folder.shown(&earlier)
        ));
    }
    Ok(())
}

/// Whether a script of ours runs the earlier hook that is kept under this name.
fn is_run_by_our_script(hooks_folder: &HooksFolder, hook: GitHook, name: &str) -> bool {
    slots(hook).iter().any(|slot| shim::runs_earlier(&shim::read(&hooks_folder.file(slot)), name))
}

/// Whether the earlier hook that is kept under this name is in the hooks directory too, and nothing runs the copy.
fn is_redundant_copy(hooks_folder: &HooksFolder, hook: GitHook, name: &str) -> bool {
    let kept = hooks_folder.earlier_folder().join(name);
    !is_run_by_our_script(hooks_folder, hook, name)
        && slots(hook).iter().any(|slot| is_copy(&kept, &hooks_folder.file(slot)))
}

/// Lets a displaced hook find the files that used to lie beside it.
fn link_neighbours(hooks_folder: &HooksFolder) {
    let folder = hooks_folder.earlier_folder();
    if !folder.is_dir() {
        return;
    }
    for name in names_in(&hooks_folder.path).filter(|name| !is_slot(name)) {
        #[cfg(unix)]
        let _ = std::os::unix::fs::symlink(neighbour_target(hooks_folder, &name), folder.join(&name));
        #[cfg(not(unix))]
        let _ = fs::hard_link(hooks_folder.file(&name), folder.join(&name));
    }
}

/// Removes our links and any drafts left by an interrupted run, then the folder if nothing else is in it.
fn unlink_neighbours(hooks_folder: &HooksFolder) {
    let folder = hooks_folder.earlier_folder();
    let is_ours = |name: &PathBuf| match folder.join(name).read_link() {
        Ok(target) => target == neighbour_target(hooks_folder, name),
        Err(_) => {
            cfg!(not(unix))
                && fs::read(folder.join(name))
                    .is_ok_and(|ours| fs::read(hooks_folder.file(name)).is_ok_and(|theirs| ours == theirs))
        }
    };
    let is_draft = |name: &PathBuf| name.to_string_lossy().starts_with(DRAFT_PREFIX);
    for name in names_in(&folder).filter(|name| is_ours(name) || is_draft(name)) {
        let _ = fs::remove_file(folder.join(name));
    }
    let _ = fs::remove_dir(&folder);
}

/// What our link to a neighbour points at. If the neighbour is itself a link to a hook that we displaced,
/// that is the displaced hook, and not our script.
fn neighbour_target(hooks_folder: &HooksFolder, name: &Path) -> PathBuf {
    linked_slot(hooks_folder, name)
        .unwrap_or_else(|| Path::new("..").join(hooks_folder.path.file_name().unwrap_or_default()).join(name))
}

/// The slot of this same directory that `name` is a link to.
fn linked_slot(hooks_folder: &HooksFolder, name: &Path) -> Option<PathBuf> {
    let target = hooks_folder.file(name).read_link().ok()?;
    let is_beside = dunce::canonicalize(hooks_folder.file(&target).parent()?).ok()? == hooks_folder.path;
    let target_name = PathBuf::from(target.file_name()?);
    if is_beside && is_slot(&target_name) { Some(target_name) } else { None }
}

fn is_slot(name: &Path) -> bool {
    GitHook::ALL.into_iter().flat_map(slots).any(|slot| name == Path::new(&slot))
}

fn names_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name().into())
}

/// Copies a file to a name beside `hook_file` that nothing has and git does not run.
fn copy_aside(file: &Path, hook_file: &Path) -> Result<PathBuf> {
    let mut names = (1..).map(|number| hook_file.with_added_extension(format!("kept-{number}")));
    let aside = names.find(|name| !exists_or_dangles(name)).context("no name is free")?;
    copy_over(file, &aside)?;
    Ok(aside)
}

/// Replaces `to` in one step. A link is copied as a link.
fn copy_over(from: &Path, to: &Path) -> Result<()> {
    Draft::copy_of(from, to)
        .and_then(Draft::persist)
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

/// Whether both are links with one target, or files with the same bytes and mode.
fn is_copy(one: &Path, other: &Path) -> bool {
    let content = |file: &Path| Some((fs::read(file).ok()?, file.metadata().ok()?.permissions()));
    match (one.read_link(), other.read_link()) {
        (Ok(one), Ok(other)) => one == other,
        (Err(_), Err(_)) => content(one).is_some_and(|one| Some(one) == content(other)),
        _ => false,
    }
}

fn exists_or_dangles(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn remove(file: &Path) -> Result<()> {
    fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))
}
