//! `--ci` with the variables of each kind of GitLab pipeline, in a shallow clone.

use serde_json::json;

use crate::support::{BINARY, Ran, TestRepo};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// `main` has an old finding and has since broken payment. `topic`, checked out, left it at `fork` and breaks login.
struct Project {
    origin: TestRepo,
    fork: String,
    main: String,
}

impl Project {
    fn new() -> Self {
        let origin = TestRepo::with(&[
            ("AGENTS.md", "Login is in `src/login.ts`.\n\nPayment is in `src/pay.ts`.\n"),
            ("old/AGENTS.md", "See [the plan](plan.md).\n"),
            ("src/login.ts", "export const login = 1;\n"),
            ("src/pay.ts", "export const currency = 'EUR';\n"),
        ]);
        let fork = origin.head();
        let main = origin.rename("src/pay.ts", "src/billing.ts").commit("rename payment").head();
        origin.git(&["checkout", "-q", "-b", "topic", &fork]);
        origin.rename("src/login.ts", "src/session.ts").commit("rename login").commit("more");
        Self { origin, fork, main }
    }

    fn pipeline(&self, variables: &[(&str, &str)], flags: &[&str]) -> Ran {
        let folder = tempfile::tempdir_in(self.origin.beside("")).unwrap();
        let checkout = self.origin.clone_to(folder.path().to_str().unwrap(), &["--depth=1"]);
        let mut job = checkout.command(BINARY);
        job.envs([("GITLAB_CI", "true"), ("CI_DEFAULT_BRANCH", "main"), ("CI_COMMIT_BEFORE_SHA", NO_COMMIT)]);
        job.env("CI_COMMIT_SHA", checkout.head()).envs(variables.iter().copied());
        Ran::of(job.args(["check", "--ci"]).args(flags))
    }

    #[track_caller]
    fn blames_only_login(&self, variables: &[(&str, &str)], base: &str) {
        let ran = self.pipeline(variables, &[]);
        ran.exits(1).says(&format!("new since `{}`", &base[..7])).says("--> AGENTS.md:1").says("trueup: 1 finding");
    }
}

#[test]
fn each_kind_of_merge_request_pipeline_has_its_base() {
    let project = Project::new();
    let Project { origin, fork, main } = &project;
    let of_kind = |kind| [("CI_MERGE_REQUEST_EVENT_TYPE", kind), ("CI_MERGE_REQUEST_DIFF_BASE_SHA", fork.as_str())];
    project.blames_only_login(&of_kind("detached"), fork);

    origin.git(&["checkout", "-q", "-b", "merged", "main"]);
    origin.git(&["merge", "-q", "--no-ff", "-m", "trial", "topic"]);
    let with_target = |kind, target| [&of_kind(kind)[..], &[("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", target)]].concat();
    project.blames_only_login(&with_target("merged_result", main.as_str()), main);
    project.blames_only_login(&with_target("merge_train", fork.as_str()), main);
}

#[test]
fn a_push_a_new_branch_and_a_rebase_have_theirs() {
    let project = Project::new();
    let Project { origin, fork, .. } = &project;
    project.blames_only_login(&[("CI_COMMIT_BEFORE_SHA", fork)], fork);
    project.blames_only_login(&[("CI_COMMIT_BRANCH", "topic")], fork);
    project.blames_only_login(&[("CI_DEFAULT_BRANCH", "unlisted"), ("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA", fork)], fork);

    let before = origin.head();
    origin.git(&["branch", "kept"]);
    origin.git(&["rebase", "-q", "main"]);
    project.pipeline(&[("CI_COMMIT_BEFORE_SHA", &before)], &[]).exits(0).says("the merge base with `main`");
}

#[test]
fn a_schedule_and_a_first_push_check_everything() {
    let project = Project::new();
    for variable in [("CI_PIPELINE_SOURCE", "schedule"), ("CI_COMMIT_BRANCH", "main")] {
        project.pipeline(&[variable], &[]).exits(1).says("Checking everything").says("--> old/AGENTS.md:1");
    }
}

#[test]
fn the_report_has_all_findings_and_only_new_ones_fail_the_job() {
    let project = Project::new();
    let before = project.origin.git(&["rev-parse", "HEAD^"]);
    let ran = project.pipeline(&[("CI_COMMIT_BEFORE_SHA", &before)], &["--format", "gitlab"]);
    let report = ran.exits(0).says("trueup: no findings").json();
    let finding = &project.origin.check(&[])["findings"][0];
    let expected = json!({
        "description": finding["message"],
        "check_name": "docs/dead-path",
        "fingerprint": finding["fingerprint"],
        "severity": "major",
        "location": {"path": "AGENTS.md", "lines": {"begin": 1}},
    });
    assert_eq!(report[0], expected);
    assert_eq!(report[1]["location"]["path"], "old/AGENTS.md");
}
