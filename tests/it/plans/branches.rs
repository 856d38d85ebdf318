//! Two branches that each take the next number, and merge without a conflict.

use super::PLANS;
use crate::support::{NONE, Ran, TestRepo};

const OURS: &str = "docs/adr/0003-logs.md";
const THEIRS: &str = "docs/adr/0003-auth.md";

/// A clone with the hooks, on a new branch, and the repository that it came from.
fn clone_and_origin() -> (TestRepo, TestRepo) {
    let origin = TestRepo::with(&[("docs/adr/0001-queues.md", "Queues.\n"), ("docs/adr/0002-cache.md", "Cache.\n")]);
    origin.git(&["branch", "-m", "develop"]);
    let clone = origin.clone_to("clone", &[]);
    clone.trueup(&["install"]).exits(0);
    clone.git(&["switch", "-qc", "topic"]);
    (clone, origin)
}

fn fetch_and_push(clone: &TestRepo) -> Ran {
    clone.git(&["fetch", "-q"]);
    clone.try_git(&["push", "-q", "origin", "topic"])
}

#[test]
fn a_push_is_stopped_for_a_number_that_the_default_branch_has_taken() {
    let (clone, origin) = clone_and_origin();
    origin.write(THEIRS, "Auth.\n").write("docs/adr/0004-keys.md", "Keys.\n").commit("theirs");
    clone.write(OURS, "Logs.\n").stage_all().try_git(&["commit", "-qm", "ours"]).exits(0);
    fetch_and_push(&clone)
        .exits(1)
        .says("high[plans/adr-duplicate-number]")
        .says(&format!("`{THEIRS}` on `origin/develop`"))
        .says("the next free one is `0005`");
    clone.rename(OURS, "docs/adr/0005-logs.md").commit("renumber");
    assert_eq!(fetch_and_push(&clone).exits(0).output(), "");
}

#[test]
fn a_remote_that_was_added_by_hand_has_main_for_its_default_branch() {
    let (clone, origin) = clone_and_origin();
    origin.write(THEIRS, "Auth.\n").commit("theirs").git(&["branch", "-m", "main"]);
    clone.git(&["remote", "remove", "origin"]);
    clone.git(&["remote", "add", "origin", origin.root.to_str().unwrap()]);
    clone.git(&["config", "remote.origin.followRemoteHEAD", "never"]);
    fetch_and_push(clone.write(OURS, "Logs.\n").commit("ours")).exits(1).says("on `origin/main`");
}

#[test]
fn the_same_record_on_both_sides_is_no_clash_under_any_name() {
    let (clone, origin) = clone_and_origin();
    origin.rename("docs/adr/0001-queues.md", "docs/adr/0001-topics.md");
    origin.write(THEIRS, "Logs.\n").write("docs/adr/0004-keys.md", "Keys, as reviewed.\n").commit("picked");
    clone.rename("docs/adr/0002-cache.md", "docs/adr/0002-memo.md");
    clone.write(OURS, "Logs.\n").write("docs/adr/0004-keys.md", "Keys.\n").commit("ours");
    assert_eq!(fetch_and_push(&clone).exits(0).output(), "");
}

#[test]
fn a_number_that_was_pushed_first_is_found_in_the_merge() {
    let (clone, origin) = clone_and_origin();
    fetch_and_push(clone.write(OURS, "Logs.\n").commit("ours")).exits(0);
    origin.write(THEIRS, "Auth.\n").commit("theirs");
    fetch_and_push(clone.write(OURS, "Logs, in JSON.\n").commit("edit")).exits(0);

    clone
        .try_git(&["merge", "-q", "--no-edit", "origin/develop"])
        .exits(0)
        .says("high[plans/")
        .says(THEIRS)
        .says("`0004`");
    // As CI checks a pull request.
    let since_the_base = [&PLANS[..], &["--since", "origin/develop"]].concat();
    assert_eq!(clone.findings(&since_the_base), [format!("high plans/adr-duplicate-number {OURS}:1 3")]);
    fetch_and_push(&clone).exits(1).says("high[plans/");
    assert_eq!(clone.rename(OURS, "docs/adr/0004-logs.md").findings(&since_the_base), NONE);
}

#[test]
fn every_format_s_numbers_are_compared_with_the_default_branch() {
    let origin = TestRepo::with(&super::FIXABLE);
    let clone = origin.clone_to("clone", &[]);
    clone.trueup(&["install"]).exits(0);
    clone.git(&["switch", "-qc", "topic"]);
    for (repo, name) in [(&origin, "theirs"), (&clone, "ours")] {
        let tracker = "_bmad-output/sprint-status.yaml";
        repo.write(tracker, format!("{}  1-2-{name}: backlog\n", repo.read(tracker)));
        repo.write(format!("backlog/tasks/shop-3 - {name}.md"), format!("---\nid: shop-3\ntitle: {name}\n---\n"));
        repo.write(format!("specs/002-{name}/spec.md"), name);
        repo.write(format!(".planning/phases/02-{name}/.gitkeep"), "").commit(name);
    }
    let pushed = fetch_and_push(&clone);
    for rule in ["backlog-duplicate-id", "bmad-duplicate-number", "speckit-duplicate-number", "gsd-duplicate-phase"] {
        pushed.exits(1).says(&format!("high[plans/{rule}]"));
    }
    pushed.says("`1-2-theirs` on `origin/main`");
}

#[test]
fn a_baseline_that_accepts_two_records_does_not_accept_a_third() {
    let repo = TestRepo::with(&[(OURS, "Logs.\n"), (THEIRS, "Auth.\n")]);
    repo.trueup(&["baseline"]).exits(0);
    repo.commit("accept").trueup(&["install"]).exits(0);
    repo.write("docs/adr/0003-a.md", "A.\n")
        .stage_all()
        .try_git(&["commit", "-qm", "third"])
        .exits(1)
        .says("3 records");
}
