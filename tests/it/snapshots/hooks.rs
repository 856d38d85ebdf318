//! Setting a clone up, and what the hooks say.

use serde_json::json;

use super::fixtures::{self, LAST_COMMIT_DAY, LINT};
use super::{Transcript, commit_on};
use crate::support::TestRepo;

#[test]
fn install_and_doctor() {
    let mut transcript = Transcript::new(&fixtures::shop());
    transcript.trueup("doctor");
    transcript.trueup("install");
    transcript.show_file(".git/hooks/pre-commit");
    transcript.trueup("install");
    transcript.trueup("install --agent claude");
    transcript.show_file(".claude/settings.json");
    transcript.trueup("doctor");
    transcript.trueup("uninstall --agent claude");
    transcript.trueup("uninstall");
    transcript.assert_matches("install");
}

#[test]
fn init() {
    let mut transcript = Transcript::new(&TestRepo::new());
    transcript.trueup("init");
    transcript.show_file("trueup.toml");
    transcript.trueup("init");
    transcript.assert_matches("init");
}

#[test]
fn trust() {
    let repo = fixtures::shop();
    let mut transcript = Transcript::new(&repo);
    transcript.trueup("trust");
    transcript.trueup("trust");
    repo.write("trueup.toml", LINT.replace("BAD", "WORSE"));
    transcript.trueup("check --select commands");
    transcript.trueup("trust --revoke");
    transcript.assert_matches("trust");
}

#[test]
fn each_hook() {
    let repo = fixtures::shop();
    let remote = repo.clone_to("origin.git", &["--bare"]);
    repo.git(&["remote", "add", "origin", remote.root.to_str().unwrap()]);
    repo.git(&["fetch", "-q", "origin"]);
    repo.trueup(&["install"]).exits(0);
    let mut transcript = Transcript::new(&repo);
    transcript.git("commit -q --allow-empty -m nothing");

    repo.git(&["switch", "-qc", "topic"]);
    repo.rename("src/login.ts", "src/session.ts").write("notes.txt", "BAD\n").stage_all();
    transcript.trueup_with_input("hook agent", &json!({"hook_event_name": "Stop", "cwd": repo.root}).to_string());
    transcript.git("commit -q -m move");

    // Git's own words about a refused push differ between its versions, so the hook is called as git calls it.
    commit_on(&repo, LAST_COMMIT_DAY, "move");
    let pushed = format!("refs/heads/topic {} refs/heads/topic {}\n", repo.head(), "0".repeat(40));
    transcript.trueup_with_input(&format!("hook pre-push origin {}", remote.root.display()), &pushed);

    repo.git(&["switch", "-q", "main"]);
    transcript.git("merge -q topic");
    transcript.assert_matches("hooks");
}

#[test]
fn a_hook_that_fixes() {
    let repo = fixtures::shop();
    repo.write("trueup.toml", "[hooks]\nfix = true\n");
    commit_on(&repo, LAST_COMMIT_DAY, "let the hook fix");
    repo.trueup(&["install"]).exits(0);
    fixtures::move_cited_files(&repo);
    let mut transcript = Transcript::new(&repo);
    transcript.git("commit -q -m move");
    transcript.git("show --format=%s --name-status");
    transcript.assert_matches("hook-fix");
}
