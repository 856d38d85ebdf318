//! Scopes, selection, config, ignores, the baseline and exit codes.

use std::process::Stdio;

use crate::support::{BINARY, NONE, Ran, TestRepo};

const TWO_DEAD_LINKS: [&str; 2] = ["high docs/dead-link AGENTS.md:1 a.md", "high docs/dead-link AGENTS.md:3 b.md"];

fn with_two_dead_links() -> TestRepo {
    TestRepo::with(&[("AGENTS.md", "[a](a.md)\n\n[b](b.md)\n")])
}

#[test]
fn a_finding_reads_like_a_compiler_s_and_has_every_json_field() {
    let repo = TestRepo::with(&[("AGENTS.md", "Login lives in `src/login.ts`.\n"), ("src/login.ts", "x")]);
    repo.rename("src/login.ts", "src/session.ts");
    let expected = "high[docs/dead-path]: `src/login.ts` was renamed to `src/session.ts`\n --> AGENTS.md:1:17\n  |\n\
                    1 | Login lives in `src/login.ts`.\n  |                 ^^^^^^^^^^^^ now `src/session.ts`\n";
    repo.trueup(&["check", "--staged"]).exits(1).says(expected).says("`trueup fix --staged`").never_says("\x1b");
    let report = repo.check(&["--staged"]);
    let expected = serde_json::json!({
        "rule": "docs/dead-path", "severity": "high", "path": "AGENTS.md", "line": 1, "column": 17, "end_line": 1, "end_column": 29,
        "subject": "src/login.ts", "message": "`src/login.ts` was renamed to `src/session.ts`",
        "fingerprint": "eee0e5740ddf8f607ce303922fded673", "fix": {"safety": "safe", "summary": "point it at `src/session.ts`"},
    });
    assert_eq!((&report["version"], &report["findings"][0]), (&1.into(), &expected));
}

#[test]
fn a_fingerprint_outlives_a_change_of_line_and_tells_repeats_apart() {
    let repo = TestRepo::with(&[("AGENTS.md", "[a](a.md) [a](a.md)\n")]);
    let fingerprints = || {
        repo.check(&[])["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["fingerprint"].clone())
            .collect::<Vec<_>>()
    };
    let before = fingerprints();
    repo.write("AGENTS.md", "# Title\n\n[a](a.md)\n[a](a.md)\n");
    assert_eq!(fingerprints(), before);
    assert_ne!(before[0], before[1]);
}

#[test]
fn old_findings_follow_their_file_through_a_rename() {
    let repo = with_two_dead_links();
    repo.trueup(&["baseline"]).exits(0);
    repo.commit("accept").rename("AGENTS.md", "CLAUDE.md");
    assert_eq!(repo.findings(&["--staged"]), NONE);
}

#[test]
fn since_compares_with_the_merge_base_and_rev_works_in_a_bare_clone() {
    let repo = TestRepo::with(&[("AGENTS.md", "[a](a.md)\n")]);
    repo.git(&["branch", "topic"]);
    repo.write("AGENTS.md", "").commit("mended on main").git(&["checkout", "-q", "topic"]);
    repo.write("AGENTS.md", "[a](a.md)\n\n[b](b.md)\n").commit("more");
    assert_eq!(repo.findings(&["--since", "main"]), TWO_DEAD_LINKS[1..]);
    let bare = repo.clone_to("bare", &["--bare"]);
    assert_eq!(bare.findings(&["--rev", "topic", "--since", "main"]), TWO_DEAD_LINKS[1..]);
    assert_eq!(bare.findings(&["--rev", "topic"]), TWO_DEAD_LINKS);
    bare.trueup(&["check"]).exits(2).says("--rev");
}

#[test]
fn the_work_tree_holds_untracked_files_but_not_ignored_ones() {
    let repo = TestRepo::with(&[(".gitignore", "local/\n"), ("AGENTS.md", "[n](new.md)\n")]);
    repo.write("new.md", "").write("local/AGENTS.md", "[a](a.md)\n").write("web/AGENTS.md", "[b](b.md)\n");
    assert_eq!(repo.findings(&[]), ["high docs/dead-link web/AGENTS.md:1 b.md"]);
}

#[test]
fn a_path_selects_the_findings_in_it_and_those_that_it_causes() {
    let repo = TestRepo::with(&[
        ("AGENTS.md", "`src/a.ts` `lib/b.ts`\n"),
        ("web/AGENTS.md", "[c](c.md)\n"),
        ("src/a.ts", "a"),
        ("lib/b.ts", "b"),
    ]);
    repo.remove("src").remove("lib").commit("remove");
    assert_eq!(repo.findings(&["src/a.ts"]), ["high docs/dead-path AGENTS.md:1 src/a.ts"]);
    assert_eq!(repo.at(repo.path("web")).findings(&["."]), ["high docs/dead-link web/AGENTS.md:1 c.md"]);
    repo.trueup(&["check", "wbe"]).exits(2).says("wbe");
}

#[test]
fn a_blob_that_a_partial_clone_lacks_is_skipped() {
    let origin = with_two_dead_links();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = origin.clone_to("partial", &["--bare", "--filter=blob:none"]);
    clone.trueup(&["check", "--rev", "HEAD"]).exits(0).says("`AGENTS.md` was not read");
    let checks = clone.check(&["--rev", "HEAD", "--select", "docs/dead-link"])["checks"].clone();
    assert_eq!((checks.as_array().unwrap().len(), &checks[0]["status"]), (1, &"skipped".into()));
}

#[test]
fn flags_and_config_choose_rules_and_severities() {
    let repo = with_two_dead_links();
    assert_eq!(repo.findings(&["--select", "docs/dead-path,tracks"]), NONE);
    assert_eq!(repo.findings(&["--select", "docs", "--ignore", "docs/dead-link"]), NONE);
    for (config, code) in [
        ("[rules]\n'docs/dead-link' = 'off'", 0),
        ("[rules]\ndocs = 'low'", 0),
        ("fail-on = 'low'\n[rules]\ndocs = 'low'", 1),
        ("fail-on = 'note'\n[rules]\ndocs = 'note'", 0),
        ("exclude = ['*.md']", 0),
    ] {
        repo.write("trueup.toml", config).trueup(&["check"]).exits(code);
    }
    repo.write("trueup.toml", "[rules]\ndocs = 'note'");
    repo.trueup(&["check"]).never_says("a.md");
    repo.trueup(&["check", "--notes"]).says("note[docs/dead-link]");
    // The config comes from the snapshot being checked.
    repo.trueup(&["check", "--rev", "HEAD"]).exits(1);
}

#[test]
fn an_inline_ignore_covers_the_next_block_or_its_own_line() {
    let cases = [
        ("<!-- trueup: ignore docs/dead-link -->\n[a](a.md)\n\n[b](b.md)\n", 1),
        ("<!-- trueup: ignore docs -- not written yet -->\n- [a](a.md)\n- [b](b.md)\n", 1),
        ("[a](a.md) <!-- trueup: ignore -->\n[b](b.md)\n", 1),
        ("<!-- trueup: ignore docs/dead-link -->\n\n| [a](a.md) |\n|---|\n| [a](a.md) |\n\n[b](b.md)\n", 1),
        ("---\npaths:\n  # trueup: ignore docs/dead-path\n  - gone/**\n---\n[b](b.md)\n", 1),
        ("<!-- trueup: ignore docs/dead-path -->\n[a](a.md)\n", 1),
        ("`<!-- trueup: ignore-file -->`\n[a](a.md)\n", 1),
        ("[a](a.md)\n\n[b](b.md)\n\n<!-- trueup: ignore-file -->\n", 0),
    ];
    let repo = TestRepo::new();
    for (doc, remaining) in cases {
        assert_eq!(repo.write("AGENTS.md", doc).findings(&[]).len(), remaining, "{doc}");
    }
}

#[test]
fn a_baseline_accepts_today_s_findings_and_no_others() {
    let repo = with_two_dead_links();
    repo.trueup(&["baseline"]).exits(0).says("2 findings");
    repo.write("AGENTS.md", "[c](c.md)\n\n[a](a.md)\n\n[b](b.md)\n");
    assert_eq!(repo.findings(&[]), ["high docs/dead-link AGENTS.md:1 c.md"]);
    repo.write("trueup-baseline.json", r#"{"version": 2}"#).trueup(&["check"]).exits(2).says("format version 2");
    repo.write("trueup-baseline.json", "<<<<<<<").trueup(&["check"]).exits(2).says("trueup-baseline.json");
    repo.trueup(&["baseline"]).exits(0).says("3 findings");
}

#[test]
fn a_version_1_baseline_keeps_working() {
    let stored = r#"{"version": 1, "findings": [{"path": "AGENTS.md", "rule": "docs/dead-link", "subject": "a.md", "fingerprint": "42d43be57d7ad91bfa836fb0cd9abb06"}]}"#;
    assert_eq!(with_two_dead_links().write("trueup-baseline.json", stored).findings(&[]), TWO_DEAD_LINKS[1..]);
}

#[test]
fn relative_paths_and_git_variables_are_taken_from_the_directory_that_c_names() {
    let repo = with_two_dead_links();
    repo.write("docs/CLAUDE.md", "[gone](gone.md)\n").stage_all();
    let outside = repo.at(repo.beside("home"));
    let docs = repo.path("docs");
    let docs = docs.to_str().unwrap();

    outside.trueup(&["-C", docs, "check", "CLAUDE.md", "--sarif", "out.sarif"]).says("gone.md").never_says("AGENTS.md");
    assert!(repo.read("docs/out.sarif").contains("gone.md"));

    // Only these variables lead to the repository, and to the index that has the doc.
    std::fs::rename(repo.path(".git/index"), repo.path(".git/other-index")).unwrap();
    std::fs::rename(repo.path(".git"), repo.beside("moved.git")).unwrap();
    let mut command = outside.command(BINARY);
    command.args(["-C", docs, "check", "--staged", "CLAUDE.md"]).env("GIT_WORK_TREE", "..");
    command.env("GIT_DIR", "../../moved.git").env("GIT_INDEX_FILE", "../moved.git/other-index");
    Ran::of(&mut command).says("docs/CLAUDE.md").says("gone.md");
}

#[test]
fn a_job_that_cannot_be_done_exits_2_and_names_the_cause() {
    let repo = with_two_dead_links();
    repo.at(repo.beside("home")).trueup(&["check"]).exits(2).says("not a git repository");
    repo.trueup(&["-C", "nowhere", "check"]).exits(2).says("nowhere");
    repo.trueup(&["check", "--rev", "nonesuch"]).exits(2).says("`nonesuch` is not a commit");
    repo.trueup(&["check", "--since", "nonesuch"]).exits(2).says("`nonesuch` is not a commit");
    repo.trueup(&["check", "--select", "docs/dead-pth"]).exits(2).says("did you mean `docs/dead-path`?");
    for (config, message) in [
        ("\nfail_on = 'low'", "trueup.toml:2:1: unknown key `fail_on`; did you mean `fail-on`?"),
        ("[hooks]\nfixx = true", "trueup.toml:2:1: unknown key `fixx`; did you mean `fix`?"),
        (
            "[rules]\n\n'docs/dead-lnk' = 'off'",
            "trueup.toml:3:1: `docs/dead-lnk` is not a rule or an audit; did you mean `docs/dead-link`?",
        ),
        ("fail-on = 'hihg'", "did you mean `high`?"),
        ("exclude = ['a/[']", "trueup.toml:1:"),
        ("[rules", "trueup.toml:1:"),
    ] {
        repo.write("trueup.toml", config).trueup(&["check"]).exits(2).says(message);
    }
    for damaged in ["", "DIRC\0\0\0\x02\x7f\x7f\x7f\x7f and then nothing of any use at all"] {
        repo.write(".git/index", damaged).trueup(&["check", "--staged"]).exits(2).says("index").never_says("panicked");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let repo = with_two_dead_links();
    for (arguments, code) in [(&["check"][..], 1), (&["explain"], 0), (&["completions", "bash"], 0), (&["--help"], 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Ran::of(repo.command(BINARY).args(arguments).stdout(Stdio::from(writer))).exits(code).stderr, "");
    }
}

#[test]
fn a_repository_s_text_cannot_steer_the_terminal() {
    let repo = TestRepo::with(&[("AGENTS.md", "\x1b]0;title\x07 \u{202E} [a](a%1B%5B2J.md)\n")]);
    let coloured = Ran::of(repo.command(BINARY).arg("check").env("CLICOLOR_FORCE", "1"));
    coloured
        .exits(1)
        .says("\x1b[")
        .says("\\u{1b}]0;title")
        .never_says("\x1b]")
        .never_says("\x1b[2J")
        .never_says("\u{202E}");
}

#[test]
fn input_past_a_limit_is_skipped_by_name() {
    let repo = TestRepo::with(&[("AGENTS.md", &format!("`src/{}.ts`\n", "{a,b}".repeat(30)))]);
    std::fs::File::create(repo.path("huge.md")).unwrap().set_len(17 << 20).unwrap();
    repo.trueup(&["check"])
        .exits(0)
        .says("`huge.md` was not read: it is over the file size limit of 16 MiB")
        .says("AGENTS.md:1 has a pattern past the limit");
}

#[test]
fn a_doc_too_large_to_check_is_skipped_by_name() {
    let repo = TestRepo::with(&[("AGENTS.md", &"[](a.md) ".repeat(20_001)), ("long.md", &"a\n".repeat(3 << 20))]);
    repo.trueup(&["check", "--select", "docs/dead-link"])
        .exits(0)
        .says("`AGENTS.md` was not checked: it is past the limit of 20000 references")
        .says("`long.md` was not read: it is over the Markdown size limit of 4 MiB");
}

#[test]
fn a_registry_too_large_to_check_is_skipped_by_name() {
    let repo = TestRepo::new();
    repo.write(".agent/kf/tracks.yaml", "a: 1\n".repeat(1 << 19));
    repo.trueup(&["check", "--select", "tracks"])
        .says("tracks.yaml` was not read: it is over the YAML size limit of 2 MiB");
}

#[test]
fn init_explain_and_completions_serve_a_new_user() {
    let repo = TestRepo::new();
    repo.trueup(&["init"]).exits(0);
    repo.trueup(&["check"]).exits(0).says("no findings");
    repo.write("trueup.toml", "# mine\n").trueup(&["init"]).exits(2).says("already exists");
    assert_eq!(repo.read("trueup.toml"), "# mine\n");
    let outside = repo.at(repo.beside("home"));
    outside.trueup(&["explain"]).exits(0).says("docs/dead-anchor");
    outside.trueup(&["explain", "docs/dead-path"]).exits(0).says("Severity: high").says("git mv");
    outside.trueup(&["explain", "dead-path"]).exits(2).says("did you mean `docs/dead-path`?");
    outside.trueup(&["completions", "zsh"]).exits(0).says("#compdef trueup");
}
