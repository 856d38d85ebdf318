//! Putting our scripts in the hooks directory and taking them out, losing nothing that was there.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::runners::{self, Runner};
use super::status::{Reach, Site, slots};
use super::{GitHook, shim};
use crate::git::Repo;
use crate::repo_path;
use crate::services::atomic;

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
    let mut left = Vec::new();
    for hook in GitHook::ALL {
        let file = site.directory.join(site.slot(hook));
        let is_there = shim::is_ours(&shim::read(&file));
        let is_for_the_user = matches!(site.runner(hook), Some(Runner::Husky | Runner::Lefthook));
        if let Some(caller) = site.other_caller(hook).filter(|_| !is_there) {
            installed.lines.push(format!("{hook} is already run by {caller}"));
        } else if is_for_the_user || (site.reach != Reach::ThisClone && !shared && !is_there) {
            left.push(hook);
        } else {
            if site.reach == Reach::ThisClone || shared {
                put_in_place(&site, hook, &mut installed.lines)?;
            }
            installed.lines.push(format!("{hook} is installed: {}", site.status(hook).detail));
        }
    }
    link_neighbours(&site);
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

fn put_in_place(site: &Site, hook: GitHook, lines: &mut Vec<String>) -> Result<()> {
    let slot = site.slot(hook);
    let (file, earlier) = (site.directory.join(&slot), site.earlier(hook, &slot));
    // A tracked script is for every machine, so it names no path on this one.
    let binary = std::env::current_exe().ok().filter(|_| site.reach != Reach::Tracked);
    let from_parent =
        site.directory.parent().and_then(|parent| earlier.strip_prefix(parent).ok()).map(repo_path::from_os);
    let script = shim::render(hook, binary.as_deref(), &from_parent.unwrap_or_default());

    let present = shim::read(&file);
    let displaces = is_taken(&file) && !shim::is_ours(&present);
    if displaces {
        ensure!(!file.is_dir(), "{} is a directory, not a hook; move it away", file.display());
        if is_taken(&earlier) {
            // Something replaced our script, so the hook that it used to run has not run since.
            let aside = set_aside(&earlier, &file)?;
            lines
                .push(format!("{hook} had been replaced; the hook from before that is kept as {}", site.shown(&aside)));
        }
        fs::create_dir_all(site.earlier_folder())
            .with_context(|| format!("cannot create {}", site.earlier_folder().display()))?;
        rename(&file, &earlier)?;
    } else if is_taken(&file) && !shim::is_unedited(hook, &present) {
        lines
            .push(format!("{hook} had been edited; that version is kept as {}", site.shown(&set_aside(&file, &file)?)));
    }
    atomic::write_executable(&file, &script).inspect_err(|_| {
        if displaces {
            let _ = fs::rename(&earlier, &file);
        }
    })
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
        unlink_neighbours(site);
    }
    for (site, hook) in sites.last().into_iter().flat_map(|site| GitHook::ALL.map(|hook| (site, hook))) {
        lines.extend(site.other_caller(hook).map(|caller| format!("{hook} is still run by {caller}; remove it there")));
    }
    Ok(lines)
}

fn take_out(site: &Site, hook: GitHook, slot: &str, lines: &mut Vec<String>) -> Result<()> {
    let file = site.directory.join(slot);
    let present = shim::read(&file);
    let is_ours = shim::is_ours(&present);
    let earlier = site.earlier(hook, slot);
    if is_ours && !shim::is_unedited(hook, &present) {
        lines
            .push(format!("{hook} had been edited; that version is kept as {}", site.shown(&set_aside(&file, &file)?)));
    }
    let is_claimed = || {
        slots(hook)
            .iter()
            .map(|other| shim::read(&site.directory.join(other)))
            .any(|script| shim::runs_earlier(&script, slot))
    };
    if is_taken(&earlier) && (is_ours || (!is_taken(&file) && !is_claimed())) {
        rename(&earlier, &file)?;
        lines.push(format!("{hook} is removed, and the earlier {} is back", site.shown(&file)));
    } else if is_ours {
        if is_taken(&file) {
            fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
        }
        lines.push(format!("{hook} is removed"));
    } else if is_taken(&earlier) && !is_claimed() {
        lines.push(format!(
            "{} is no longer ours, and was left; the hook from before trueup is {}",
            site.shown(&file),
            site.shown(&earlier)
        ));
    }
    Ok(())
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

/// The folder stays while it holds anything but our links.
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
    for name in names_in(&folder).filter(is_ours) {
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

/// Moves a file to a name beside `hook_file` that nothing has and git does not run.
fn set_aside(file: &Path, hook_file: &Path) -> Result<PathBuf> {
    let mut names = (1..).map(|number| hook_file.with_added_extension(format!("kept-{number}")));
    let aside = names.find(|name| !is_taken(name)).context("no name is free")?;
    rename(file, &aside)?;
    Ok(aside)
}

/// True of a dangling link too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}
