use super::subjects;
use crate::support::{NONE, TestRepo};

#[test]
fn only_a_script_that_no_package_defines_is_reported() {
    let doc = "`pnpm add zod`, then `pnpm run gone`. `pnpm tsc`, `bun test`, `npm run <name>`, `yarn build`. In `web/`, `npm run e2e`.\n";
    let repo = TestRepo::with(&[
        ("AGENTS.md", doc),
        ("package.json", r#"{"scripts": {"build": "x"}}"#),
        ("web/package.json", r#"{"scripts": {"e2e": "y"}}"#),
    ]);
    assert_eq!(repo.findings(&[]), ["medium docs/dead-command AGENTS.md:1 pnpm run gone"]);
}

#[test]
fn a_manifest_that_does_not_parse_is_skipped_by_name() {
    let repo = TestRepo::with(&[("AGENTS.md", "`npm run build`\n"), ("package.json", "{ broken")]);
    repo.trueup(&["check"]).exits(0).says("skipped (docs/dead-command): `package.json` was not read");
}

#[test]
fn a_workspace_or_a_directory_decides_which_package_is_asked() {
    let doc = "```sh\npnpm --filter @acme/web e2e\npnpm --filter web run build\nnpm run e2e -w web\nyarn workspace @acme/api test\ncd web && npm run build\n```\n";
    let web = r#"{"name": "@acme/web", "scripts": {"e2e": "y"}}"#;
    let repo = TestRepo::with(&[
        ("AGENTS.md", doc),
        ("package.json", r#"{"scripts": {"build": "x"}}"#),
        ("web/package.json", web),
    ]);
    assert_eq!(subjects(&repo, &[]), ["pnpm --filter web run build", "yarn workspace @acme/api test", "npm run build"]);
    repo.remove("web/package.json");
    assert_eq!(
        repo.findings(&["--staged"]),
        [
            "high docs/dead-command AGENTS.md:2 pnpm --filter @acme/web e2e",
            "high docs/dead-command AGENTS.md:4 npm run e2e"
        ]
    );
}

#[test]
fn make_targets_come_from_includes_and_pattern_rules() {
    let doc = "Please make sure it works.\n\n```\nmake test  # quick\nmake lint run-api\n```\n";
    let repo = TestRepo::with(&[
        ("AGENTS.md", doc),
        ("Makefile", "include mk/*.mk\n.PHONY: test\nrun-%:\n\tgo\n"),
        ("mk/lint.mk", "lint:\n\tvet\n"),
    ]);
    assert_eq!(repo.findings(&[]), ["medium docs/dead-command AGENTS.md:4 make test"]);
    repo.write("mk/lint.mk", "").stage_all();
    assert_eq!(repo.findings(&["--staged"]), ["high docs/dead-command AGENTS.md:5 make lint"]);
}

#[test]
fn recipes_tasks_and_crates_are_proven_dead_when_they_go() {
    let doc = "`just ship prod`, `task gen`, `cargo test -p acme-core`, `cargo run --bin tool`\n";
    let repo = TestRepo::with(&[
        ("CONTRIBUTING.md", doc),
        ("justfile", "ship where:\n  go\n"),
        ("Taskfile.yml", "tasks:\n  gen: {cmds: [go]}\n"),
        ("core/Cargo.toml", "[package]\nname = 'acme-core'\n"),
        ("core/src/bin/tool.rs", ""),
    ]);
    assert_eq!(repo.findings(&[]), NONE);
    repo.write("justfile", "").write("Taskfile.yml", "tasks: {}\n").remove("core").stage_all();
    assert_eq!(
        subjects(&repo, &["--staged"]),
        ["just ship", "task gen", "cargo test -p acme-core", "cargo run --bin tool"]
    );
    assert_eq!(
        subjects(repo.commit("remove"), &[]),
        ["just ship", "task gen", "cargo test -p acme-core", "cargo run --bin tool"]
    );
}

#[test]
fn a_script_renamed_with_its_body_unchanged_is_fixed() {
    let repo = TestRepo::with(&[
        ("AGENTS.md", "`npm run test:unit -- -u` and `npm run lint`\n"),
        ("package.json", r#"{"scripts": {"test:unit": "vitest", "lint": "a"}}"#),
    ]);
    repo.write("package.json", r#"{"scripts": {"test:fast": "vitest", "lints": "b"}}"#).commit("rename");
    repo.trueup(&["fix", "--allow-existing"]).says("test:fast");
    assert_eq!(repo.read("AGENTS.md"), "`npm run test:fast -- -u` and `npm run lint`\n");
}

#[cfg(unix)]
#[test]
fn a_script_must_exist_and_be_executable() {
    let repo = TestRepo::new();
    repo.write("AGENTS.md", "```sh\n./tools/up.sh --fast\nbash tools/down.sh\n./tools/old.sh\n```\n")
        .write("tools/down.sh", "#!/bin/sh\n");
    repo.write_executable("tools/up.sh", "#!/bin/sh\nup\n")
        .write_executable("tools/old.sh", "#!/bin/sh\nold\n")
        .commit("start");
    assert_eq!(repo.findings(&[]), NONE);
    repo.git(&["update-index", "--chmod=-x", "tools/up.sh"]);
    repo.remove("tools/old.sh");
    assert_eq!(
        repo.findings(&["--staged"]),
        ["high docs/dead-command AGENTS.md:2 ./tools/up.sh", "high docs/dead-command AGENTS.md:4 ./tools/old.sh"]
    );
    repo.trueup(&["fix", "--staged", "--allow-existing"]);
    assert!(repo.git(&["ls-files", "-s", "tools/up.sh"]).starts_with("100755"));
}
