use super::{LINT, filled, installed};
use crate::support::TestRepo;

/// The rest of the row that starts with `name`, its spaces collapsed.
fn row(repo: &TestRepo, name: &str) -> String {
    let shown = repo.trueup(&["doctor"]);
    let rest = shown.exits(0).stdout.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    rest.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn it_shows_an_audit_that_is_turned_off_and_a_missing_program() {
    let repo = installed();
    repo.write(
        "trueup.toml",
        format!("[rules]\ndocs = 'off'\n{}", LINT.replace("\"sh\", \"-c\"", "\"no-such-shell\"")),
    );
    assert_eq!(row(&repo, "docs"), "off `[rules]` in trueup.toml turns it off");
    assert!(row(&repo, "command `lint`").ends_with("(`no-such-shell` was not found)"));
}

#[test]
fn a_hook_that_git_would_not_run_is_not_live() {
    let repo = installed();
    std::fs::set_permissions(repo.path(".git/hooks/pre-push"), std::os::unix::fs::PermissionsExt::from_mode(0o644))
        .unwrap();
    assert!(row(&repo, "pre-push").starts_with("off .git/hooks/pre-push is not executable"));
    repo.git(&["config", "core.hooksPath", "elsewhere"]);
    assert!(row(&repo, "pre-commit").starts_with("off"));
}

#[test]
fn a_hook_in_gits_config_is_live_only_if_this_git_runs_it() {
    let repo = filled();
    repo.git(&["config", "hook.docs.command", "echo trueup hook pre-commit"]);
    repo.git(&["config", "hook.docs.event", "pre-commit"]);
    let git_runs_it = super::commit(&repo, &["--allow-empty"]).output().contains("trueup hook");
    let row = row(&repo, "pre-commit");
    assert!(row.contains("`hook.docs`"), "{row}");
    assert_eq!(row.starts_with("live"), git_runs_it, "{row}");
}
