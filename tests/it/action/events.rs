//! The base that each event gives.

use serde_json::json;

use super::runner::{Finished, Job};
use super::{NO_COMMIT, break_login, break_payment, origin, push, push_event, push_that_breaks_login};
use crate::support::{NONE, TestRepo};

const LOGIN: &str = "AGENTS.md:1";
const OLD: &str = "old/AGENTS.md:1";
const MERGE_REF: &str = "refs/pull/7/merge";

#[track_caller]
fn blames_only_login(finished: &Finished, base: &str) {
    finished.ran.exits(1).says("src/session.ts");
    assert_eq!(finished.annotated(), [LOGIN], "{}", finished.ran.stdout);
    assert_eq!(finished.outputs["base"], base);
}

#[track_caller]
fn checked_everything(finished: &Finished, why: &str) {
    finished.ran.exits(1).says("Checking everything").says(why);
    assert!(finished.summary.contains("Checking everything"));
    assert!(finished.annotated().contains(&OLD.to_owned()));
    assert_eq!(finished.outputs["base"], "");
}

/// `topic`, checked out, breaks login. Meanwhile someone else has broken payment on `main`.
fn diverged() -> (TestRepo, String) {
    let origin = origin();
    let fork = origin.head();
    break_payment(&origin);
    origin.git(&["checkout", "-q", "-b", "topic", &fork]);
    break_login(&origin);
    origin.commit("more");
    (origin, fork)
}

fn pull_request(origin: &TestRepo, stale_base: &str, checked_out: &str) -> Job {
    let head = origin.git(&["rev-parse", "topic"]);
    origin.git(&["checkout", "-q", "--detach", "main"]);
    origin.git(&["merge", "-q", "--no-ff", "-m", "test merge", "topic"]);
    origin.git(&["update-ref", MERGE_REF, "HEAD"]);
    let event = json!({"pull_request": {"head": {"sha": head}, "base": {"ref": "main", "sha": stale_base}}});
    Job::new(origin, "pull_request", checked_out, event).variable("GITHUB_SHA", &origin.head())
}

#[test]
fn a_pull_request_is_compared_with_its_first_parent_and_not_the_stale_base() {
    let (origin, fork) = diverged();
    let job = pull_request(&origin, &fork, MERGE_REF);
    let finished = job.run();
    blames_only_login(&finished, &origin.git(&["rev-parse", "main"]));
    assert_eq!(["findings", "failing", "high", "low"].map(|name| &finished.outputs[name]), ["1", "1", "1", "0"]);
    assert!(finished.summary.contains("`AGENTS.md:1`") && !finished.summary.contains("old/AGENTS.md"));
    assert!(finished.used.is_empty());
    assert_eq!(job.checkout.git(&["for-each-ref"]) + &job.checkout.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_checkout_of_the_pull_request_s_head_is_compared_with_the_merge_base() {
    let (origin, fork) = diverged();
    blames_only_login(&pull_request(&origin, &fork, "refs/heads/topic").run(), &fork);
}

#[test]
fn a_head_that_is_itself_a_merge_is_not_taken_for_the_test_merge() {
    let (origin, fork) = diverged();
    origin.git(&["merge", "-q", "-m", "catch up", "main"]);
    blames_only_login(&pull_request(&origin, &fork, "refs/heads/topic").run(), &origin.git(&["rev-parse", "main"]));
}

#[test]
fn a_checkout_of_the_base_branch_does_not_pass_as_no_change() {
    let (origin, fork) = diverged();
    checked_everything(&pull_request(&origin, &fork, "refs/heads/main").run(), "none of the pull request's commits");
}

#[test]
fn a_push_of_several_commits_is_compared_with_the_commit_before_it() {
    let origin = origin();
    let before = origin.head();
    break_login(&origin);
    origin.commit("more");
    blames_only_login(&push(&origin, &before).run(), &before);
}

#[test]
fn old_findings_and_a_build_s_leftovers_fail_nobody() {
    let origin = origin();
    let before = origin.head();
    origin.write("notes.txt", "harmless\n").commit("notes");
    let job = push(&origin, &before);
    job.checkout.write("build/AGENTS.md", "See [this](gone.md).\n");
    let finished = job.run();
    finished.ran.exits(0);
    assert_eq!(finished.commands(), NONE);
    assert_eq!(finished.outputs["findings"], "0");
    assert_eq!(finished.files_in_sarif(), ["old/AGENTS.md"]);
}

#[test]
fn a_new_branch_is_compared_with_its_merge_base_however_far_back() {
    let (origin, fork) = diverged();
    let commit = "commit refs/heads/topic\ncommitter T <t@example.com> 2000000000 +0000\ndata 0\n";
    origin.write("../commits", format!("{commit}from {}\n{}", origin.head(), commit.repeat(40)));
    let mut import = origin.command("git");
    import.args(["fast-import", "--quiet"]).stdin(std::fs::File::open(origin.beside("commits")).unwrap());
    assert!(import.status().unwrap().success());
    blames_only_login(&push(&origin, NO_COMMIT).run(), &fork);
}

#[test]
fn the_first_push_of_the_default_branch_checks_everything() {
    checked_everything(&push(&origin(), NO_COMMIT).run(), "this is the default branch");
}

#[test]
fn a_new_annotated_tag_is_compared_like_a_branch() {
    let (origin, fork) = diverged();
    origin.git(&["tag", "-am", "first", "v1"]);
    let mut event = push_event("", NO_COMMIT, &origin.git(&["rev-parse", "v1"]));
    event["ref"] = json!("refs/tags/v1");
    blames_only_login(&Job::new(&origin, "push", "refs/tags/v1", event).run(), &fork);
}

#[test]
fn a_force_push_whose_old_tip_is_gone_falls_back_to_the_merge_base() {
    let (origin, fork) = diverged();
    let gone = "1".repeat(40);
    blames_only_login(&push(&origin, &gone).run(), &fork);
    origin.git(&["checkout", "-q", "main"]);
    checked_everything(&push(&origin, &gone).run(), "the commit before the push is not available");
}

#[test]
fn a_rebase_is_not_blamed_for_what_it_brings_from_the_default_branch() {
    let (origin, fork) = diverged();
    origin.git(&["rebase", "-q", "main"]);
    let mut job = push(&origin, &fork);
    job.event["forced"] = json!(true);
    blames_only_login(&job.run(), &fork);
}

#[test]
fn a_deleted_ref_checks_nothing_and_uploads_nothing() {
    let mut job = push_that_breaks_login().input("upload-sarif", "true");
    job.event["deleted"] = json!(true);
    let finished = job.run();
    finished.ran.exits(0).says("nothing to check");
    assert_eq!((finished.outputs["sarif"].as_str(), finished.upload()), ("", None));
}

#[test]
fn a_merge_group_is_compared_with_its_base_and_never_uploaded() {
    let origin = origin();
    let (base, queue) = (origin.head(), "refs/heads/gh-readonly-queue/main/pr-7");
    let head = break_login(&origin);
    origin.git(&["update-ref", queue, &head]);
    let event = json!({"merge_group": {"base_sha": base, "head_sha": head}});
    let finished = Job::new(&origin, "merge_group", queue, event).input("upload-sarif", "true").run();
    blames_only_login(&finished, &base);
    finished.ran.says("Skipping the upload");
    assert_eq!(finished.upload(), None);
}

#[test]
fn without_a_base_everything_is_checked_and_the_reason_given() {
    let run = |name, value| push_that_breaks_login().variable(name, value).run();
    checked_everything(&run("GITHUB_EVENT_NAME", "schedule"), "a `schedule` event has no change");
    checked_everything(&run("GITHUB_EVENT_PATH", "AGENTS.md"), "cannot read the event in AGENTS.md");

    let job = push_that_breaks_login();
    job.checkout.git(&["remote", "set-url", "origin", job.checkout.beside("gone").to_str().unwrap()]);
    let finished = job.run();
    checked_everything(&finished, "`git fetch` failed");
    assert!(finished.commands()[0].starts_with("::warning title=trueup::Checking everything"));

    let elsewhere = job.checkout.trueup(&["check", "--ci"]);
    elsewhere.exits(1).says("`--since origin/main`").says("--> old/AGENTS.md:1").never_says("::");
}

#[test]
fn pull_request_target_warns_that_it_checked_the_base_branch() {
    let (origin, fork) = diverged();
    let as_target = |job: Job| {
        job.variable("GITHUB_EVENT_NAME", "pull_request_target")
            .variable("GITHUB_SHA", &origin.git(&["rev-parse", "main"]))
    };
    let finished = as_target(pull_request(&origin, &fork, "refs/heads/main")).run();
    checked_everything(&finished, "the pull request was not checked");
    assert!(finished.commands()[0].starts_with("::warning"));
    blames_only_login(&as_target(pull_request(&origin, &fork, "refs/heads/topic")).run(), &fork);
}

#[test]
fn another_repository_is_not_uploaded_as_the_pull_request_s_scan() {
    let (origin, fork) = diverged();
    let ours = pull_request(&origin, &fork, "refs/heads/topic").input("upload-sarif", "true");
    assert!(ours.run().upload().is_some());
    let other = TestRepo::with(&[("README.md", "Another project.\n")]);
    let job = Job::new(&other, "pull_request", "refs/heads/main", ours.event.clone());
    let finished = job.variable("GITHUB_SHA", &origin.head()).input("upload-sarif", "true").run();
    finished.ran.says("the checkout is not the run's commit");
    assert_eq!(finished.upload(), None);
}

#[test]
fn a_checkout_of_another_commit_is_checked_whole_and_not_uploaded() {
    let (origin, fork) = diverged();
    let job = Job::new(&origin, "push", "refs/heads/main", push_event("topic", &fork, &origin.head()));
    let finished = job.variable("GITHUB_SHA", &origin.head()).input("upload-sarif", "true").run();
    checked_everything(&finished, "does not contain the event's commit");
    assert_eq!(finished.upload(), None);
}

#[test]
fn a_complete_clone_stays_complete() {
    let (origin, fork) = diverged();
    let job = push(&origin, NO_COMMIT);
    job.checkout.git(&["fetch", "-q", "--unshallow", "origin", &origin.head()]);
    blames_only_login(&job.run(), &fork);
    assert_eq!(job.checkout.git(&["rev-parse", "--is-shallow-repository"]), "false");
}
