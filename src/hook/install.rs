//! Putting our scripts in the hooks directory and taking them out, losing nothing that was there.
//!
//! The user's hooks must run wherever this is stopped. So a hook is never moved: it is copied, one
//! rename replaces it, and copies are removed last. Hooks may be links to each other, so each of
//! these steps is done for all of them before the next begins.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::runners::Runner;
use super::status::{Reach, Site, slots};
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

/// `shared` is the user's consent to change a hooks directory that others use.
pub fn install(repo: &Repo, shared: bool) -> Result<Installed> {
    let site = Site::of(repo)?;
    ensure!(
        site.directory.is_dir() || !site.directory.exists(),
        "`core.hooksPath` is {}, which is not a directory, so git runs no hooks; remove it with `git config --unset core.hooksPath`",
        site.directory.display()
    );
    let mut installed = Installed::default();
    let may_write = site.reach == Reach::ThisClone || shared;
    let (mut ours, mut left) = (Vec::new(), Vec::new());
    for hook in GitHook::ALL {
        let file = site.directory.join(site.slot(hook));
        let is_there = shim::is_ours(&shim::read(&file));
        let is_for_the_user = matches!(site.runner(hook), Some(Runner::Husky | Runner::Lefthook));
        if let Some(caller) = site.other_caller(hook).filter(|_| !is_there) {
            installed.lines.push(format!("{hook} is already run by {caller}"));
        } else if is_for_the_user || (!may_write && !is_there) {
            left.push(hook);
        } else {
            ours.push((hook, site.slot(hook)));
        }
    }
    let to_write = if may_write { &ours[..] } else { &[] };
    for (hook, slot) in to_write {
        keep_what_is_there(&site, *hook, slot, &mut installed.lines)?;
    }
    link_neighbours(&site);
    for (hook, slot) in to_write {
        write_script(&site, *hook, slot)?;
    }
    for (hook, _) in ours {
        installed.lines.push(format!("{hook} is installed: {}", site.status(hook).detail));
    }
    installed.left_to_do = left.first().map(|first| instructions(&site, site.runner(*first), &left));
    let has_lefthook = !Runner::Lefthook.configs(&site.root, &site.directory, GitHook::PreCommit).is_empty();
    if left.is_empty() && has_lefthook && GitHook::ALL.iter().all(|hook| site.runner(*hook).is_none()) {
        installed
            .lines
            .push("`lefthook install` would displace these hooks; after it, run `trueup install` again".to_owned());
    }
    Ok(installed)
}

fn instructions(site: &Site, runner: Option<Runner>, hooks: &[GitHook]) -> String {
    match runner {
        Some(Runner::Husky) => format!(
            "husky manages this repository's hooks, so add a line to each of its scripts:\n{}",
            runners::lines_for_husky(&site.root, &site.directory, hooks)
        ),
        Some(Runner::Lefthook) => {
            let config = Runner::Lefthook.configs(&site.root, &site.directory, GitHook::PreCommit).into_iter().next();
            let config = config.as_deref().unwrap_or("lefthook.yml");
            let lines = runners::lines_for_lefthook(config, hooks);
            format!(
                "lefthook would take back its hooks, so add this to {config} and run `lefthook install`:\n\n{lines}"
            )
        }
        _ => {
            let line = |hook: &GitHook| {
                format!(
                    "  in {}:\n    {} || exit\n",
                    site.shown(&site.directory.join(hook.name())),
                    runners::shell_line(*hook)
                )
            };
            format!(
                "{}; run `trueup install --shared` to install there all the same, or add these lines yourself:\n{}",
                why_consent_is_needed(site),
                hooks.iter().map(line).collect::<String>()
            )
        }
    }
}

fn why_consent_is_needed(site: &Site) -> String {
    let why = if site.reach == Reach::Tracked { "is tracked" } else { "other repositories may share" };
    format!("git runs hooks from {} (see `core.hooksPath`), which {why}", site.shown(&site.directory))
}

/// Copies whatever our script is about to replace.
fn keep_what_is_there(site: &Site, hook: GitHook, slot: &str, lines: &mut Vec<String>) -> Result<()> {
    let (file, earlier) = (site.directory.join(slot), site.earlier(hook, slot));
    if shim::is_ours(&shim::read(&file)) {
        return keep_edits(site, hook, &file, lines);
    }
    if !is_taken(&file) {
        return Ok(());
    }
    ensure!(!file.is_dir(), "{} is a directory, not a hook; move it away", file.display());
    if is_copy(&earlier, &file) {
        // A run that was stopped left it, and a script that it wrote may already lead there.
        return Ok(());
    }
    if is_taken(&earlier) {
        // Something replaced our script, so the hook that it used to run has not run since.
        let aside = copy_aside(&earlier, &file)?;
        lines.push(format!("{hook} had been replaced; the hook from before that is kept as {}", site.shown(&aside)));
    }
    copy_over(&file, &earlier)
}

/// `file` is a script of ours.
fn keep_edits(site: &Site, hook: GitHook, file: &Path, lines: &mut Vec<String>) -> Result<()> {
    if !shim::is_unedited(hook, &shim::read(file)) {
        let aside = copy_aside(file, file)?;
        lines.push(format!("{hook} had been edited; that version is kept as {}", site.shown(&aside)));
    }
    Ok(())
}

fn write_script(site: &Site, hook: GitHook, slot: &str) -> Result<()> {
    let earlier = site.earlier(hook, slot);
    // A tracked script is for every machine, so it names no path on this one.
    let binary = std::env::current_exe().ok().filter(|_| site.reach != Reach::Tracked);
    let from_parent =
        site.directory.parent().and_then(|parent| earlier.strip_prefix(parent).ok()).map(repo_path::from_os);
    let script = shim::render(hook, binary.as_deref(), &from_parent.unwrap_or_default());
    atomic::write_executable(&site.directory.join(slot), &script)
}

/// What was done, a line each.
pub fn uninstall(repo: &Repo, shared: bool) -> Result<Vec<String>> {
    // `core.hooksPath` may have been set since we installed.
    let mut sites = vec![Site::at(repo, &repo.common_dir().join("hooks"))?, Site::of(repo)?];
    sites.dedup_by(|a, b| a.directory == b.directory);
    let mut lines = Vec::new();
    let files = || GitHook::ALL.into_iter().flat_map(|hook| slots(hook).map(|slot| (hook, slot)));
    let has_ours = |site: &Site| files().any(|(_, slot)| shim::is_ours(&shim::read(&site.directory.join(slot))));
    if let Some(site) = sites.iter().find(|site| site.reach != Reach::ThisClone && !shared && has_ours(site)) {
        bail!("{}; run `trueup uninstall --shared` to remove ours from there", why_consent_is_needed(site));
    }
    for site in &sites {
        for (hook, slot) in files() {
            take_out(site, hook, &slot, &mut lines)?;
        }
        for (hook, slot) in files() {
            if is_spare(site, hook, &slot) {
                remove(&site.earlier_folder().join(slot))?;
            }
        }
        unlink_neighbours(site);
    }
    for (site, hook) in sites.last().into_iter().flat_map(|site| GitHook::ALL.map(|hook| (site, hook))) {
        lines.extend(site.other_caller(hook).map(|caller| format!("{hook} is still run by {caller}; remove it there")));
    }
    Ok(lines)
}

fn take_out(site: &Site, hook: GitHook, slot: &str, lines: &mut Vec<String>) -> Result<()> {
    let (file, earlier) = (site.directory.join(slot), site.earlier(hook, slot));
    let is_ours = shim::is_ours(&shim::read(&file));
    if is_ours {
        keep_edits(site, hook, &file, lines)?;
    } else if !is_taken(&earlier) || is_claimed(site, hook, slot) || is_spare(site, hook, slot) {
        return Ok(());
    }
    if !is_taken(&earlier) {
        remove(&file)?;
        lines.push(format!("{hook} is removed"));
    } else if is_ours || !is_taken(&file) {
        copy_over(&earlier, &file)?;
        lines.push(format!("{hook} is removed, and the earlier {} is back", site.shown(&file)));
    } else {
        lines.push(format!(
            "{} is no longer ours, and was left; the hook from before trueup is {}",
            site.shown(&file),
            site.shown(&earlier)
        ));
    }
    Ok(())
}

/// Whether a script of ours runs the earlier hook that is kept under this name.
fn is_claimed(site: &Site, hook: GitHook, name: &str) -> bool {
    slots(hook).iter().any(|slot| shim::runs_earlier(&shim::read(&site.directory.join(slot)), name))
}

/// Whether the earlier hook that is kept under this name is in the hooks directory too, and nothing runs the copy.
fn is_spare(site: &Site, hook: GitHook, name: &str) -> bool {
    let kept = site.earlier_folder().join(name);
    !is_claimed(site, hook, name) && slots(hook).iter().any(|slot| is_copy(&kept, &site.directory.join(slot)))
}

/// Lets a displaced hook find the files that used to lie beside it.
fn link_neighbours(site: &Site) {
    let folder = site.earlier_folder();
    for name in names_in(&site.directory).filter(|name| folder.is_dir() && !is_slot(name)) {
        #[cfg(unix)]
        let _ = std::os::unix::fs::symlink(neighbour_target(site, &name), folder.join(&name));
        #[cfg(not(unix))]
        let _ = fs::hard_link(site.directory.join(&name), folder.join(&name));
    }
}

/// The folder stays while it holds anything but our links, and the drafts of a run that was stopped.
fn unlink_neighbours(site: &Site) {
    let folder = site.earlier_folder();
    let is_ours = |name: &PathBuf| match folder.join(name).read_link() {
        Ok(target) => target == neighbour_target(site, name),
        Err(_) => {
            cfg!(not(unix))
                && fs::read(folder.join(name))
                    .is_ok_and(|ours| fs::read(site.directory.join(name)).is_ok_and(|theirs| ours == theirs))
        }
    };
    let is_draft = |name: &PathBuf| name.to_string_lossy().starts_with(DRAFT_PREFIX);
    for name in names_in(&folder).filter(|name| is_ours(name) || is_draft(name)) {
        let _ = fs::remove_file(folder.join(name));
    }
    let _ = fs::remove_dir(&folder);
}

/// A neighbour that is a link to a displaced hook leads to that hook still, and not to our script.
fn neighbour_target(site: &Site, name: &Path) -> PathBuf {
    let linked_slot = site.directory.join(name).read_link().ok().and_then(|target| {
        let is_beside = site.directory.join(&target).parent()?.canonicalize().ok()? == site.directory;
        target.file_name().map(PathBuf::from).filter(|slot| is_beside && is_slot(slot))
    });
    linked_slot.unwrap_or_else(|| Path::new("..").join(site.directory.file_name().unwrap_or_default()).join(name))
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
    let aside = names.find(|name| !is_taken(name)).context("no name is free")?;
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

/// True of a dangling link too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn remove(file: &Path) -> Result<()> {
    fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))
}
