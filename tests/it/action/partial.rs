//! Sparse, blobless and treeless checkouts.

use serde_json::json;

use super::runner::{Checkout, Job};
use crate::support::TestRepo;

const MERGE_REF: &str = "refs/pull/7/merge";
const PARTIAL: [Checkout; 3] = [
    Checkout { filter: Some("blob:none"), sparse: None },
    Checkout { filter: Some("blob:none"), sparse: Some(".github") },
    Checkout { filter: Some("tree:0"), sparse: Some(".github") },
];

/// `seed:db` went long ago, and the pull request removes `gen:api`.
fn pull_request(how: &Checkout) -> Job {
    let origin = TestRepo::with(&[
        ("web/CONTRIBUTING.md", "Run `npm run gen:api`.\n"),
        ("web/README.md", "Run `npm run seed:db`.\n"),
        ("web/package.json", r#"{"scripts": {"gen:api": "a", "seed:db": "b"}}"#),
    ]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.write("web/package.json", r#"{"scripts": {"gen:api": "a"}}"#).commit("drop the seed");
    origin.git(&["checkout", "-q", "-b", "topic"]);
    let head = origin.write("web/package.json", r#"{"scripts": {}}"#).commit("drop the generator").head();
    origin.git(&["checkout", "-q", "--detach", "main"]);
    origin.git(&["merge", "-q", "--no-ff", "-m", "test merge", "topic"]);
    origin.git(&["update-ref", MERGE_REF, "HEAD"]);
    let event = json!({"pull_request": {"head": {"sha": head}, "base": {"ref": "main"}}});
    Job::checked_out_with(how, &origin, "pull_request", MERGE_REF, event)
}

#[test]
fn a_breaking_pull_request_fails_in_any_partial_checkout() {
    for how in &PARTIAL {
        let finished = pull_request(how).run();
        finished.ran.exits(1);
        assert_eq!(finished.annotated(), ["web/CONTRIBUTING.md:1"], "{}", finished.ran.output());
    }
}

#[test]
fn the_upload_from_a_partial_checkout_is_whole() {
    for how in &PARTIAL {
        let job = pull_request(how).input("upload-sarif", "true");
        let finished = job.run();
        assert!(finished.upload().is_some(), "{}", finished.ran.output());
        assert_eq!(finished.files_in_sarif(), ["web/CONTRIBUTING.md", "web/README.md"]);
    }
}

#[test]
fn files_that_cannot_be_fetched_fail_the_step_and_stop_the_upload() {
    let job = pull_request(&PARTIAL[1]).input("upload-sarif", "true");
    job.checkout.git(&["remote", "set-url", "origin", job.checkout.beside("gone").to_str().unwrap()]);
    let finished = job.run();
    assert_ne!(finished.ran.code, 0);
    finished.ran.says("lacks files that the check needs");
    assert!(finished.upload().is_none());
}
