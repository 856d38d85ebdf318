//! The scripts in `hooks/`, and how to tell what a hook file is.

use std::io::Read;
use std::path::Path;

use super::GitHook;
use crate::base::repo_path;

/// Marks a script as ours, in this release and every later one.
const MARKER: &str = "# Written by `trueup install`";
/// These start the two lines that differ from one installation to the next.
const BINARY_SETTING: &str = "trueup='";
const EARLIER_SETTING: &str = "earlier='";
const MOST_BYTES_READ: u64 = 1 << 20;

fn template(hook: GitHook) -> String {
    let text = match hook {
        GitHook::PreCommit => include_str!("../../hooks/pre-commit"),
        GitHook::PostMerge => include_str!("../../hooks/post-merge"),
        GitHook::PrePush => include_str!("../../hooks/pre-push"),
    };
    // A checkout on Windows may have given it CRLF, which no shell reads.
    let text = text.replace("\r\n", "\n");
    if cfg!(windows) { for_windows(&text) } else { text }
}

/// There, pre-commit starts a `.legacy` hook by a path with backslashes, and finds its shell only through `env`.
fn for_windows(script: &str) -> String {
    script
        .replacen("#!/bin/sh", "#!/usr/bin/env sh", 1)
        .replace("${0%/*}", r"${0%[/\\]*}")
        .replace("${0##*/}", r"${0##*[/\\]}")
}

/// `earlier` is where the hook that it displaced is kept, relative to the parent of the hooks directory.
pub(super) fn render(hook: GitHook, binary: Option<&Path>, earlier: &str) -> Vec<u8> {
    // We read the setting back as one line, so a path with a line break is left out.
    let binary = binary.map(repo_path::from_os).filter(|binary| !binary.contains('\n')).unwrap_or_default();
    let assignment = |start: &str, value: &str| format!("{start}{}'\n", value.replace('\'', r"'\''"));
    let with_setting = |line: &str| {
        if line.starts_with(BINARY_SETTING) {
            assignment(BINARY_SETTING, &binary)
        } else if line.starts_with(EARLIER_SETTING) {
            assignment(EARLIER_SETTING, earlier)
        } else {
            format!("{line}\n")
        }
    };
    repo_path::to_bytes(&template(hook).lines().map(with_setting).collect::<String>()).into_owned()
}

/// The text of a hook file, or of the start of a compiled one. Empty if it cannot be read.
pub(super) fn read(file: &Path) -> String {
    let mut bytes = Vec::new();
    if file.is_file()
        && let Ok(opened) = std::fs::File::open(file)
    {
        let _ = opened.take(MOST_BYTES_READ).read_to_end(&mut bytes);
    }
    let text = repo_path::from_bytes(&bytes).into_owned();
    // A link to our script belongs to the user, who made it for the hook that was there before. It is not ours.
    if is_ours(&text) && file.is_symlink() { String::new() } else { text }
}

pub(super) fn is_ours(script: &str) -> bool {
    script.lines().any(|line| line.starts_with(MARKER))
}

/// Whether it is just what this release writes, so that replacing it loses nothing.
pub(super) fn is_unedited(hook: GitHook, script: &str) -> bool {
    let is_fixed = |line: &&str| !line.starts_with(BINARY_SETTING) && !line.starts_with(EARLIER_SETTING);
    script.lines().filter(is_fixed).eq(template(hook).lines().filter(is_fixed))
}

/// Whether it is a script of ours that runs the earlier hook kept under this name.
pub(super) fn runs_earlier(script: &str, slot: &str) -> bool {
    is_ours(script)
        && script.lines().any(|line| line.starts_with(EARLIER_SETTING) && line.ends_with(&format!("/{slot}'")))
}

/// Whether the script finds a trueup to start.
pub(super) fn finds_trueup(script: &str) -> bool {
    let quoted = script.lines().find_map(|line| line.strip_prefix(BINARY_SETTING)?.strip_suffix('\''));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_the_earlier_hook_is_found_from_a_path_with_a_backslash() {
        let script = for_windows(include_str!("../../hooks/pre-commit"));
        let finding_it = script.lines().filter(|line| line.starts_with("earlier=\"") || line.starts_with("namesake="));
        let commands = format!("earlier=kept/hook\n{}\necho \"$namesake\"", finding_it.collect::<Vec<_>>().join("\n"));
        let mut shell = std::process::Command::new("sh");
        let printed = shell.args(["-c", &commands, r"C:/repo/.git/hooks\pre-commit.legacy"]).output().unwrap().stdout;
        assert_eq!(String::from_utf8(printed).unwrap(), "C:/repo/.git/hooks/../kept/pre-commit.legacy\n");
    }
}
