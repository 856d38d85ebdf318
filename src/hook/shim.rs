//! The scripts in `hooks/`, and how to tell what a hook file is.

use std::path::Path;

use super::GitHook;
use crate::base::repo_path;

/// Marks a script as ours, in this release and every later one.
const MARKER: &str = "# Written by `trueup install`";
/// The lines that differ from one installation to the next.
const SETTINGS: [&str; 2] = ["trueup='", "earlier='"];

fn template(hook: GitHook) -> String {
    let text = match hook {
        GitHook::PreCommit => include_str!("../../hooks/pre-commit"),
        GitHook::PostMerge => include_str!("../../hooks/post-merge"),
        GitHook::PrePush => include_str!("../../hooks/pre-push"),
    };
    // A checkout on Windows may have given it CRLF, which no shell reads.
    text.replace("\r\n", "\n")
}

/// `earlier` is where the hook that it displaced is kept, relative to the parent of the hooks directory.
pub(super) fn render(hook: GitHook, binary: Option<&Path>, earlier: &str) -> Vec<u8> {
    // A line break would hide the rest of the setting from us, though not from the shell.
    let binary = binary.map(repo_path::from_os).filter(|binary| !binary.contains('\n')).unwrap_or_default();
    let with_setting = |line: &str| {
        let setting = SETTINGS.iter().zip([binary.as_str(), earlier]).find(|(start, _)| line.starts_with(*start));
        setting
            .map_or_else(|| format!("{line}\n"), |(start, value)| format!("{start}{}'\n", value.replace('\'', r"'\''")))
    };
    repo_path::to_bytes(&template(hook).lines().map(with_setting).collect::<String>()).into_owned()
}

/// The text of a hook file, or of the start of a compiled one. Empty if it cannot be read.
pub(super) fn read(file: &Path) -> String {
    let mut bytes = Vec::new();
    if file.is_file()
        && let Ok(opened) = std::fs::File::open(file)
    {
        let _ = std::io::Read::read_to_end(&mut std::io::Read::take(opened, 1 << 20), &mut bytes);
    }
    let text = repo_path::from_bytes(&bytes).into_owned();
    // A link to a script of ours is the user's, made for the hook that was there before.
    if is_ours(&text) && file.is_symlink() { String::new() } else { text }
}

pub(super) fn is_ours(script: &str) -> bool {
    script.lines().any(|line| line.starts_with(MARKER))
}

/// Whether it is just what this release writes, so that replacing it loses nothing.
pub(super) fn is_unedited(hook: GitHook, script: &str) -> bool {
    let is_fixed = |line: &&str| !SETTINGS.iter().any(|start| line.starts_with(start));
    script.lines().filter(is_fixed).eq(template(hook).lines().filter(is_fixed))
}

/// Whether it is a script of ours that runs the earlier hook kept under this name.
pub(super) fn runs_earlier(script: &str, slot: &str) -> bool {
    is_ours(script) && script.lines().any(|line| line.starts_with(SETTINGS[1]) && line.ends_with(&format!("/{slot}'")))
}

/// Whether the script finds a trueup to start.
pub(super) fn finds_trueup(script: &str) -> bool {
    let quoted = script.lines().find_map(|line| line.strip_prefix(SETTINGS[0])?.strip_suffix('\''));
    quoted.is_some_and(|path| is_executable(&repo_path::to_os(&path.replace(r"'\''", "'"))))
        || which::which("trueup").is_ok()
}

pub(super) fn is_executable(file: &Path) -> bool {
    #[cfg(unix)]
    return file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    return file.is_file();
}

/// Whether someone's script or config has a line that runs this hook of ours.
pub(super) fn is_called_in(text: &str, hook: GitHook) -> bool {
    let call = format!(" hook {hook}");
    let calls = |line: &str| line.split_once(&call).is_some_and(|(program, _)| program.contains("trueup"));
    text.lines().filter(|line| !line.trim_start().starts_with('#')).any(calls)
}
