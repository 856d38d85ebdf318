//! What release 8dcdb7f stored keeps working. That release wrote the files in `released/`, in the
//! repository that [`stale`] builds. Only the shim's path to the binary was blanked. Never write them anew.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::support::{NONE, TestRepo};

const BASELINE: &str = include_str!("released/baseline.json");
const RECORD: &str = ".git/trueup/trust.json";
const CONFIG: &str = "[[command]]\nname = 'taste'\nrun = ['git', 'version']\nhooks = ['pre-commit', 'agent']\n";

/// One finding of each of six rules.
fn stale() -> TestRepo {
    let guide = "# Oven\n\nTimers live in `lib/timer.ts`; see [the recipes](manual/recipes.md).\n\n\
                 Read [cleaning](manual/care.md#cleaning), then run `npm run bake`.\n\n\
                 Use `preheatOven()` and `setTimer(minutes: number)`.\n";
    let repo = TestRepo::with(&[
        ("AGENTS.md", guide),
        ("lib/timer.ts", "export const timer = 1;\n"),
        ("lib/oven.ts", "export function preheatOven() {}\nexport function setTimer(minutes: number) {}\n"),
        ("manual/recipes.md", "# Recipes\n"),
        ("manual/care.md", "# Care\n\n## Cleaning\n"),
        ("package.json", r#"{"scripts":{"bake":"true"}}"#),
        ("trueup.toml", CONFIG),
    ]);
    repo.remove("lib/timer.ts").remove("manual/recipes.md").write_all(&[
        ("lib/oven.ts", "export function setTimer(minutes: number, label: string) {}\n"),
        ("manual/care.md", "# Care\n"),
        ("package.json", r#"{"scripts":{}}"#),
    ]);
    repo.commit("work");
    repo
}

fn fingerprints(document: &Value) -> BTreeSet<String> {
    let findings = document["findings"].as_array().unwrap();
    findings.iter().map(|finding| format!("{} {}", finding["rule"], finding["fingerprint"])).collect()
}

#[test]
fn findings_keep_their_fingerprints_and_the_baseline_accepts_them() {
    let repo = stale();
    let released = fingerprints(&serde_json::from_str(BASELINE).unwrap());
    let found = fingerprints(&repo.check(&[]));
    assert!(released.len() == 6 && released.is_subset(&found), "{found:#?}");
    assert_eq!(repo.write("trueup-baseline.json", BASELINE).findings(&[]), NONE);
}

#[test]
fn the_history_opens_and_its_findings_count() {
    let repo = stale();
    repo.write(".git/trueup/state.sqlite", include_bytes!("released/state.sqlite"));
    repo.trueup(&["self-audit"]).says("RECURRING").never_says("damaged");
    repo.trueup(&["history"]).exits(0).says("20261225-215658-686d17").says("20261225-215659-b7ef63").says("3 runs");
}

/// The released trust record, written at this time, and a change for the command to check.
fn trusted_at(time: SystemTime) -> TestRepo {
    let repo = stale();
    repo.write(RECORD, include_str!("released/trust.json")).write("notes.txt", "new\n").stage_all();
    std::fs::File::options().append(true).open(repo.path(RECORD)).unwrap().set_modified(time).unwrap();
    repo
}

#[test]
fn the_trust_record_keeps_the_hooks_that_the_user_saw() {
    let repo = trusted_at(SystemTime::now() + Duration::from_secs(60));
    assert_eq!(repo.check(&["--select", "commands"])["checks"][0]["status"], "passed");
    repo.write("trueup.toml", format!("{CONFIG}# edited since\n"));
    repo.trueup_with_input(&["hook", "agent"], "{}").exits(0).never_says("not trusted");

    let upgraded: Value = serde_json::from_str(&repo.read(RECORD)).unwrap();
    let released: Value = serde_json::from_str(include_str!("released/trust.json")).unwrap();
    assert_eq!((&upgraded["version"], &upgraded["programs"]), (&released["version"], &released["programs"]));
}

#[test]
fn a_trust_record_older_than_the_config_keeps_the_default_hooks() {
    let repo = trusted_at(SystemTime::now() - Duration::from_secs(3600));
    repo.trueup_with_input(&["hook", "agent"], "{}").exits(0).says("not trusted in the agent's hook");
    repo.trueup(&["hook", "pre-commit"]).exits(0).never_says("not trusted");
}

#[test]
fn the_installed_shim_still_stops_a_commit_and_can_be_replaced_or_removed() {
    let shim =
        include_str!("released/pre-commit").replace("trueup=''", &format!("trueup='{}'", crate::support::BINARY));
    let repo = stale();
    repo.write_executable(".git/hooks/pre-commit", &shim).remove("manual/care.md");
    repo.try_git(&["commit", "-qm", "break a link"]).exits(1).says("the commit was stopped");
    repo.trueup(&["uninstall"]).exits(0);
    assert!(!repo.path(".git/hooks/pre-commit").exists());

    repo.write_executable(".git/hooks/pre-commit", &shim).trueup(&["install"]).exits(0);
    assert!(!repo.path(".git/hooks.before-trueup/pre-commit").exists());
}
