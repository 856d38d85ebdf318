//! The commands that `self-audit` finds for itself. Scripts stand in for `node` and `npm`.

use serde_json::{Value, json};

use super::self_audit::{audit, column};
use super::*;
use crate::support::{BINARY, Ran};

const PACKAGE: &str = r#"{"scripts": {"test": "node --test"}, "devDependencies": {"eslint": "9"}}"#;
const NODE: &str = r#"#!/bin/sh
test -f node_modules/yaml || exit 9
echo "$*" >> "$HOME/calls"
case "$2 $3" in
    "export --check") cmp -s roles/writer.md exports/writer.md ;;
    "export build") cp roles/writer.md exports/writer.md; . tooling/src/cli.js ;;
esac
"#;

fn project(files: &[(&str, &str)]) -> TestRepo {
    let repo = renamed(
        &[&[("package.json", PACKAGE), (".gitignore", "node_modules/\n"), ("node_modules/yaml", "")], files].concat(),
    );
    repo.commit("rename")
        .write_executable("../bin/node", NODE)
        .write_executable("node_modules/.bin/eslint", "#!/bin/sh\n");
    repo.write_executable("../bin/npm", "#!/bin/sh\ntest -f node_modules/yaml && printf '# pass 12\\n# fail 0\\n'\n");
    repo
}

/// Its export is stale, and `build` is what rebuilding does besides.
fn wazir(build: &str) -> TestRepo {
    let files = [
        ("tooling/src/cli.js", build),
        ("roles/writer.md", "new\n"),
        ("exports/writer.md", "old\n"),
        ("skills/notes.txt", ""),
    ];
    project(
        &[
            &files[..],
            &[("wazir.manifest.yaml", "manifest_version: 2\n"), ("trueup.toml", "[rules]\nproject = \"off\"\n")],
        ]
        .concat(),
    )
}

fn run(repo: &TestRepo, flags: &[&str]) -> Ran {
    let path = format!("{}:{}", repo.beside("bin").display(), std::env::var("PATH").unwrap());
    Ran::of(repo.command(BINARY).env("PATH", path).arg("self-audit").args(flags))
}

fn check<'a>(report: &'a Value, rule: &str) -> &'a Value {
    &report["checks"].as_array().unwrap().iter().find(|check| check["rule"] == rule).unwrap()["after"]
}

#[test]
fn a_packages_tests_and_linters_are_found_and_need_trust() {
    let repo = project(&[]);
    run(&repo, &[]).exits(1).says("is not trusted").says("No branch was made");
    let report = run(&repo, &["--trust", "--format", "json"]).exits(0).json();
    assert_eq!(*check(&report, "commands/test"), json!({"status": "passed", "tests": {"passed": 12, "failed": 0}}));
    assert_eq!(check(&report, "commands/eslint")["status"], "passed");
    assert_eq!(check(&report, "commands/tsc")["status"], "skipped");
    repo.write("AGENTS.md", MENDED).commit("mend");
    assert_eq!(audit(&repo, &[], 0)["verdict"], "incomplete");
}

#[test]
fn the_nine_commands_run_and_stale_exports_are_rebuilt() {
    let repo = wazir("");
    let report = run(&repo, &["--trust", "--format", "json", "--branch", "review"]).exits(0).json();
    assert_eq!(report["files_changed"], json!(["AGENTS.md", "exports/writer.md"]));
    assert_eq!(
        (shown(&repo, "review:exports/writer.md"), repo.read("exports/writer.md")),
        ("new\n".into(), "old\n".into())
    );
    let validators = ["manifest", "hooks", "docs", "brand", "runtime", "changelog", "commits"]
        .map(|name| format!("validate {name}"));
    for call in validators.iter().map(String::as_str).chain(["doctor --json", "export --check"]) {
        assert!(repo.read("../home/calls").contains(&format!("tooling/src/cli.js {call}\n")), "{call}");
    }
}

#[test]
fn its_sources_are_protected_by_default() {
    let repo = wazir("echo reminder >> skills/notes.txt");
    let before = State::of(&repo);
    run(&repo, &["--trust"]).exits(1).says("**ABORTED.**").says("changed the protected path `skills/notes.txt`");
    before.still_holds(&repo);
}

#[test]
fn its_proposals_join_the_branch_once() {
    let repo = wazir("");
    run(&repo, &["--trust"]).exits(0);
    let report = run(&repo, &["--trust", "--format", "json", "--branch", "review"]).exits(0).json();
    assert_eq!(column(&report, "learnings", "on_branch"), json!([true, true]));
    let path = report["learnings"][0]["path"].as_str().unwrap();
    assert!(path.starts_with("memory/learnings/proposed/self-audit-"));
    assert!(shown(&repo, &format!("review:{path}")).starts_with("---\nartifact_type: proposed_learning\n"));

    repo.git(&["checkout", "review", "--", "memory"]);
    repo.commit("take the proposals");
    assert_eq!(run(&repo, &["--trust", "--format", "json"]).exits(0).json()["learnings"], json!([]));
}
