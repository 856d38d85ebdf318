//! The inputs, the upload, and text that must stay text.

use serde_json::json;

use super::runner::Job;
use super::{break_login, break_payment, origin, push, push_that_breaks_login};
use crate::support::{NONE, Ran};

/// A push that adds a config with one command, which runs `script`.
fn push_with_command(script: &str, settings: &str) -> Job {
    let origin = origin();
    let before = origin.head();
    let config = format!("[[command]]\nname = \"lint\"\nrun = [\"sh\", \"lint.sh\"]\n{settings}");
    origin.write_all(&[("trueup.toml", &config), ("lint.sh", script)]).commit("lint");
    push(&origin, &before)
}

#[test]
fn the_upload_is_a_full_scan_with_history_and_happens_when_the_check_fails() {
    let origin = origin();
    break_payment(&origin);
    let before = origin.commit("more").head();
    break_login(&origin);
    let job = push(&origin, &before).input("upload-sarif", "true").input("category", "docs");
    let finished = job.run();
    finished.ran.exits(1);
    assert_eq!(finished.annotated(), ["AGENTS.md:1"]);
    assert_eq!(finished.files_in_sarif(), ["AGENTS.md", "AGENTS.md", "old/AGENTS.md"]);
    let sarif = finished.sarif();
    assert!(sarif["results"][1]["message"]["text"].as_str().unwrap().contains("src/billing.ts"));
    assert_eq!(sarif["automationDetails"]["id"], "docs/");
    let upload = finished.upload().unwrap();
    assert_eq!(upload["sarif_file"], finished.outputs["sarif"]);
    assert_eq!(upload["checkout_path"], job.checkout.root.to_str().unwrap());
}

#[test]
fn without_history_the_upload_is_skipped_and_the_check_still_counts() {
    let job = push_that_breaks_login().input("upload-sarif", "true");
    job.checkout.git(&["remote", "remove", "origin"]);
    let finished = job.run();
    finished.ran.exits(1).says("::warning title=trueup::Skipping the upload to code scanning: the history could not");
    assert!(finished.summary.contains("Skipping the upload"));
    assert_eq!(finished.upload(), None);
}

#[test]
fn nothing_is_uploaded_after_an_error_or_for_dependabot_s_push() {
    let finished = push_that_breaks_login().input("upload-sarif", "true").input("select", "nonsense").run();
    finished.ran.exits(2).says("`nonsense` is not a rule");
    assert_eq!(finished.upload(), None);
    let job = push_that_breaks_login().input("upload-sarif", "true").variable("GITHUB_ACTOR", "dependabot[bot]");
    assert_eq!(job.run().upload(), None);
}

#[test]
fn the_inputs_choose_the_scope_the_rules_and_what_fails() {
    let run = |name, value| push_that_breaks_login().input(name, value).run();
    assert!(run("scope", "all").annotated().contains(&"old/AGENTS.md:1".to_owned()));
    assert_eq!(run("ignore", "tracks\n  docs/dead-path\n").annotated(), NONE);
    assert_eq!(run("select", "docs/dead-link, docs/dead-anchor").annotated(), NONE);
    let lenient = run("fail-on", "critical");
    lenient.ran.exits(0);
    assert_eq!([&lenient.outputs["findings"], &lenient.outputs["failing"]], ["1", "0"]);
}

#[test]
fn the_repository_and_the_binary_may_be_anywhere_in_the_workspace() {
    let mut job = push_that_breaks_login().input("working-directory", "-a b/src").input("binary", "tools/trueup");
    let checkout = job.checkout.root.clone();
    job.checkout.root.set_file_name("outer");
    job.checkout.symlink("tools/trueup", crate::support::BINARY);
    std::fs::rename(checkout, job.checkout.path("-a b")).unwrap();
    assert_eq!(job.run().annotated(), ["AGENTS.md:1"]);
}

#[test]
fn commands_run_only_on_request_and_only_once() {
    let job = push_with_command(
        "echo ran >>\"$RUNNER_TEMP/runs\"; echo 'src/pay.ts:1:1: untidy'; exit 1",
        "output = \"lines\"",
    );
    job.run().ran.exits(0).says("skipped (commands/lint)");
    let job = job.input("run-commands", "true");
    let finished = job.run();
    assert!(finished.annotated().contains(&"src/pay.ts:1".to_owned()), "{}", finished.ran.stdout);
    assert!(finished.files_in_sarif().contains(&"src/pay.ts".to_owned()));
    assert_eq!(job.checkout.read("../temp/runs"), "ran\n");
}

#[test]
fn a_summary_stays_under_the_runner_s_limit() {
    let script = "i=0; while [ $i -lt 2500 ]; do i=$((i+1)); echo \"lint.sh:1: $i $WORDS\"; done; exit 1";
    let job = push_with_command(script, "output = \"lines\"").variable("WORDS", &"<".repeat(250));
    let summary = job.input("run-commands", "true").run().summary;
    assert!(summary.len() <= 1 << 20 && summary.contains("did not fit here"), "{} bytes", summary.len());
}

#[test]
fn no_input_runs_as_shell_or_as_a_workflow_command() {
    let text = "$(touch ran)`touch ran`\"';touch ran;\n::add-mask::x\nupload=true ##[add-mask]y";
    let mut job = push_that_breaks_login();
    let context = job.context.clone();
    let names = ["scope", "fail-on", "select", "ignore", "working-directory", "run-commands", "upload-sarif", "binary"];
    for name in names.into_iter().chain(["self-audit", "category"]) {
        job.context = context.clone();
        job = job.input(name, text);
        let finished = job.run();
        finished.ran.exits(if name == "category" { 1 } else { 2 });
        assert!(!finished.commands().concat().contains("add-mask"), "{name}: {}", finished.ran.stdout);
        assert!(!job.checkout.path("ran").exists() && finished.upload().is_none(), "{name}");
    }
}

#[test]
fn neither_a_command_s_output_nor_a_bad_config_gives_a_workflow_command() {
    let job = push_with_command("echo; echo ::add-mask::x; echo '##[add-mask]y' >&2; exit 1", "");
    let finished = job.input("run-commands", "true").run();
    assert!(matches!(finished.commands()[..], [only] if only.starts_with("::error file=trueup.toml,")));

    let finished = push_with_command("", "\"\\n::add-mask::x\" = 1").run();
    finished.ran.exits(2).says("add-mask");
    assert!(matches!(finished.commands()[..], [only] if only.starts_with("::error title=trueup::")));
}

#[test]
fn a_self_audit_leaves_a_report_and_a_patch() {
    let origin = origin();
    break_login(&origin);
    let job = Job::new(&origin, "schedule", "refs/heads/main", json!({}));
    job.checkout.git(&["fetch", "-q", "--unshallow", "origin", "main"]);
    let job = job.input("self-audit", "true").input("allow-existing", "true").input("loops", "2");
    let finished = job.run();
    let report = std::fs::read_to_string(&finished.outputs["report"]).expect(&finished.ran.stdout);
    assert!(report.contains("old/AGENTS.md"), "{report}");
    assert_eq!(finished.summary, report);
    assert_eq!(job.checkout.git(&["status", "--porcelain"]), "");
    origin.git(&["am", "-q", &finished.outputs["patch"]]);
    assert!(origin.read("AGENTS.md").contains("`src/session.ts`"));
}

#[test]
#[ignore = "only root can give files away: .ci/checks/other-owner runs it"]
fn a_container_job_works_in_a_checkout_of_another_user() {
    for (input, value) in [("scope", "changed"), ("self-audit", "true")] {
        let job = super::push_that_breaks_login().input(input, value);
        Ran::of(job.checkout.command("chown").args(["-R", "65534", "."])).exits(0);
        let finished = job.run();
        let output = if input == "scope" { "base" } else { "report" };
        assert!(finished.outputs.contains_key(output), "{}", finished.ran.output());
    }
}
