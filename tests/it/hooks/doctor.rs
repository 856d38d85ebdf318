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
    assert_eq!(row(&repo, "Off:").split(';').next(), Some("docs (by `[rules]` in trueup.toml)"));
    assert!(row(&repo, "command `lint`").ends_with("(`no-such-shell` was not found)"));
}

#[cfg(unix)]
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

#[test]
fn prek_started_from_gits_config_counts_if_its_config_has_trueup() {
    let repo = filled();
    repo.git(&["config", "hook.prek.command", "echo prek hook-impl --hook-type pre-commit --"]);
    repo.git(&["config", "hook.prek.event", "pre-commit"]);
    let git_runs_it = super::commit(&repo, &["--allow-empty"]).output().contains("hook-impl");
    assert!(row(&repo, "pre-commit").starts_with("off"));
    repo.write(".pre-commit-config.yaml", "repos:\n- repo: x\n  hooks:\n  - id: trueup-system\n");
    assert_eq!(row(&repo, "pre-commit").starts_with("live run by pre-commit or prek"), git_runs_it);
}

#[test]
fn it_says_which_docs_and_languages_are_covered() {
    let repo = filled();
    repo.write_all(&[("README.md", ""), ("CHANGELOG.md", ""), ("app/user.rb", "")]);
    assert_eq!(row(&repo, "agent docs"), "1 AGENTS.md");
    assert_eq!(row(&repo, "other docs"), "1 README.md");
    assert_eq!(row(&repo, "left out"), "1 CHANGELOG.md");
    assert_eq!(row(&repo, "parsed code"), "2 TypeScript and JavaScript (2)");
    assert_eq!(row(&repo, "unparsed code"), "1 Ruby (1)");
}
