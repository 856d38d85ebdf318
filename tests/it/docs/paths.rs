//! What counts as a reference, and where it is looked for.

use super::{repo_with, subjects};
use crate::support::{NONE, TestRepo};

#[test]
fn a_deleted_file_is_reported_in_every_form_that_cites_it() {
    let doc = "- docs/PLAN.md\n\nSee `docs/PLAN.md:12`, [it](docs/PLAN.md#top) and <a href=\"docs/PLAN.md\">this</a>.\n\n\
               @docs/PLAN.md\n\n```sh\ncat docs/PLAN.md\n```\n\n```\ndocs/\n├── PLAN.md\n└── other.md\n```\n\n[ref]: docs/PLAN.md\n";
    let repo = repo_with(("AGENTS.md", doc), &["docs/PLAN.md", "docs/other.md"]);
    assert_eq!(repo.findings(&[]), NONE);
    repo.remove("docs/PLAN.md");
    let expected = [
        "high docs/dead-path AGENTS.md:1 docs/PLAN.md",
        "high docs/dead-path AGENTS.md:3 docs/PLAN.md:12",
        "high docs/dead-link AGENTS.md:3 docs/PLAN.md#top",
        "high docs/dead-link AGENTS.md:3 docs/PLAN.md",
        "high docs/dead-path AGENTS.md:5 @docs/PLAN.md",
        "high docs/dead-path AGENTS.md:8 docs/PLAN.md",
        "high docs/dead-path AGENTS.md:13 PLAN.md",
        "high docs/dead-link AGENTS.md:17 docs/PLAN.md",
    ];
    assert_eq!(repo.findings(&["--staged"]), expected);
    repo.commit("remove");
    assert_eq!(repo.findings(&[]), expected);
}

#[test]
fn look_alikes_are_silent() {
    let doc = "Use `10.2.0.0/16`, `acme.io/tier`, `application/json`, `origin/main`, `@acme/ui` and `fr-CA` for read/write on Node.js.\n\
               The daemon writes `state/run.pid`. Routes are in `routes/pay.ts`; call `/api/items/` or `api/list`.\n\
               Put yours in `api/src/<area>/x.ts`, `api/src/foo.ts` or `~/.acme/a.toml`, e.g. `api/src/refund.ts`.\n\
               The build is `api/dist/app.js`, and `api/src/routes/pay` is imported. Ask @dana.\n\n\
               ```ts\nimport 'api/src/gone.ts'\n```\n\n<!-- `api/src/gone.ts` @api/gone.md -->\n";
    let repo = repo_with(("AGENTS.md", doc), &["api/src/routes/pay.ts", "node.js"]);
    repo.write("api/.gitignore", "dist/\n");
    assert_eq!(repo.check(&[])["findings"], serde_json::json!([]));
}

#[test]
fn a_path_that_never_existed_is_medium_and_only_in_agent_docs() {
    let text = "Billing is in `src/billing.ts`.\n";
    let repo = TestRepo::with(&[("AGENTS.md", text), ("README.md", text), ("src/a.ts", "")]);
    assert_eq!(repo.findings(&[]), ["medium docs/dead-path AGENTS.md:1 src/billing.ts"]);
    repo.trueup(&["check"]).exits(0);
    repo.trueup(&["check", "--fail-on", "medium"]).exits(1);
}

#[test]
fn records_are_left_out_unless_the_config_moves_them() {
    let text = "It proposes `QueueRouter` in `src/queue.ts`.\n";
    let repo =
        TestRepo::with(&[("docs/adr/0001.md", text), ("CHANGELOG.md", text), ("guide.md", text), ("src/queue.ts", "")]);
    repo.remove("src/queue.ts");
    assert_eq!(repo.findings(&[]), ["high docs/dead-path guide.md:1 src/queue.ts"]);
    repo.trueup(&["check"]).says("2 docs left out");
    assert_eq!(repo.check(&[])["docs_left_out"], 2);
    assert!(repo.check(&["--staged"]).get("docs_left_out").is_none());
    repo.write("trueup.toml", "[docs]\nrecords = ['guide.md']\nother = ['docs/adr']\n");
    assert_eq!(repo.findings(&[]), ["high docs/dead-path docs/adr/0001.md:1 src/queue.ts"]);
}

#[test]
fn a_skill_s_paths_start_in_its_own_folder() {
    let doc = "Fill `${CLAUDE_SKILL_DIR}/tpl/a.md`, then `tpl/b.md`.\n";
    let repo = repo_with(
        (".claude/skills/tidy/SKILL.md", doc),
        &[".claude/skills/tidy/tpl/a.md", ".claude/skills/tidy/tpl/b.md"],
    );
    assert_eq!(repo.findings(&["--select", "docs"]), NONE);
    repo.remove(".claude/skills/tidy/tpl");
    assert_eq!(subjects(&repo, &["--select", "docs"]), ["${CLAUDE_SKILL_DIR}/tpl/a.md", "tpl/b.md"]);
}

#[test]
fn a_link_with_a_leading_slash_starts_at_the_root() {
    let repo = repo_with(
        ("web/AGENTS.md", "[a](/docs/gone.md) [b](/docs/here.md) [c](/pricing) [d](https://a.example/x.md)\n"),
        &["docs/here.md"],
    );
    assert_eq!(repo.findings(&[]), ["high docs/dead-link web/AGENTS.md:1 /docs/gone.md"]);
}

#[test]
fn imports_are_followed_for_four_hops() {
    let chain = [
        ("CLAUDE.md", "@n/1.md"),
        ("n/1.md", "@2.md @x.md"),
        ("n/2.md", "@3.md"),
        ("n/3.md", "@4.md @y.md"),
        ("n/4.md", "@z.md"),
        ("loose.md", "@w.md"),
    ];
    let repo = TestRepo::with(&chain);
    assert_eq!(repo.findings(&[]), ["high docs/dead-path n/1.md:1 @x.md", "high docs/dead-path n/3.md:1 @y.md"]);
}

#[cfg(unix)]
#[test]
fn a_symlinked_doc_is_checked_once_and_broken_links_do_no_harm() {
    let repo =
        repo_with(("AGENTS.md", "`src/a.ts`, `via/b.ts`, `out/c.ts` and `loop/d.ts`\n"), &["src/a.ts", "src/b.ts"]);
    repo.symlink("CLAUDE.md", "AGENTS.md")
        .symlink("README.md", "nowhere.md")
        .symlink("via", "src")
        .symlink("out", "../..")
        .symlink("loop", "loop");
    repo.commit("links").remove("src/a.ts");
    assert_eq!(repo.findings(&[]), ["high docs/dead-path AGENTS.md:1 src/a.ts"]);
}

#[test]
fn a_tree_is_read_from_the_directory_that_it_depicts() {
    let doc = "```\nacme/\n├── src/\n│   ├── a.ts\n│   ├── ghost.ts   # never there\n│   └── <name>.ts\n└── tools/\n```\n\n\
               ```\n~/.acme/\n├── src/\n└── state.json\n```\n\n```\n/src\n  /deep\n    b.ts\n  /shadow\n```\n";
    let repo = repo_with(("AGENTS.md", doc), &["src/a.ts", "src/deep/b.ts", "tools/t.sh"]);
    assert_eq!(subjects(&repo, &[]), ["ghost.ts", "/shadow"]);
}

#[test]
fn a_heading_an_owner_line_or_a_parent_item_gives_the_directory() {
    let doc = "## Auth (`src/auth/`)\n`jwt.rs` and `oauth.rs`\n\n## Mail\n**Owner**: `src/mail/`\n\n`queue.rs` and `bounce.rs`\n\n\
               ## Rest\n- `src/db/`\n  - `pool.rs`\n  - `shard.rs`\n\nAlso `unrelated.rs`.\n";
    let repo = repo_with(("AGENTS.md", doc), &["src/auth/jwt.rs", "src/mail/queue.rs", "src/db/pool.rs"]);
    assert_eq!(subjects(&repo, &[]), ["oauth.rs", "bounce.rs", "shard.rs"]);
}

#[test]
fn a_glob_needs_one_match_and_a_brace_set_all_of_them() {
    let repo = repo_with(
        ("AGENTS.md", "`cmd/sync_*.go`, `cmd/{a,b}.go` and `cmd/**/*.{go,rs}`\n"),
        &["cmd/sync_up.go", "cmd/sync_down.go", "cmd/a.go", "cmd/b.go"],
    );
    repo.remove("cmd/sync_up.go");
    assert_eq!(repo.findings(&["--staged"]), NONE);
    repo.remove("cmd/sync_down.go").remove("cmd/b.go");
    assert_eq!(subjects(&repo, &["--staged"]), ["cmd/sync_*.go", "cmd/{a,b}.go"]);
}

#[test]
fn a_rule_file_s_globs_must_match_something() {
    let repo = TestRepo::with(&[
        (".claude/rules/a.md", "---\npaths:\n  - \"src/**/*.{ts,tsx}\"\n  - '*.ts'\n  - api/**\n---\n"),
        (".cursor/rules/b.mdc", "---\nglobs: *.ts,web/**/*.vue\nalwaysApply: false\n---\n"),
        (".cursor/rules/c.mdc", "---\nglobs: nothing/**\nalwaysApply: true\n---\n"),
        (".github/instructions/d.instructions.md", "---\napplyTo: \"**/*.py, **\"\n---\n"),
        ("src/a.ts", ""),
    ]);
    assert_eq!(subjects(&repo, &[]), ["*.ts", "api/**", "web/**/*.vue", "**/*.py"]);
    repo.remove("src/a.ts");
    let expected = [
        "high docs/dead-path .claude/rules/a.md:3 src/**/*.{ts,tsx}",
        "high docs/dead-path .cursor/rules/b.mdc:2 *.ts",
    ];
    assert_eq!(repo.findings(&["--staged"]), expected);
}

#[test]
fn an_accent_may_be_stored_apart_from_its_letter() {
    let repo = repo_with(
        ("AGENTS.md", "`docs/caf\u{e9}.md` [a](docs/caf%C3%A9.md) `docs/My Guide.md`\n"),
        &["docs/cafe\u{301}.md", "docs/My Guide.md"],
    );
    assert_eq!(repo.findings(&[]), NONE);
    repo.remove("docs");
    assert_eq!(repo.findings(&["--staged"]).len(), 3);
}

#[test]
fn every_saved_form_gives_the_same_finding() {
    let text = "# Café\n\n\tnote\n\nVoilà `src/gone.ts`";
    let utf16: Vec<u8> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = text.chars().map(|character| character as u8).collect();
    for form in [text.into(), text.replace('\n', "\r\n").into(), format!("\u{FEFF}{text}").into(), utf16, latin1] {
        let repo = repo_with(("AGENTS.md", ""), &["src/gone.ts"]);
        repo.write("AGENTS.md", &form).commit("save").rename("src/gone.ts", "src/here.ts");
        let finding = &repo.check(&[])["findings"][0];
        assert_eq!((&finding["line"], &finding["column"]), (&5.into(), &8.into()));
        repo.trueup(&["fix"]).exits(0);
        assert_eq!(std::fs::read(repo.path("AGENTS.md")).unwrap().iter().zip(&form).filter(|(a, b)| a != b).count(), 3);
    }
}

#[test]
fn another_letter_case_is_not_always_a_misspelling() {
    let repo = TestRepo::with(&[
        ("docs/faq.md", ""),
        ("AGENTS.md", "Read `docs/faq.md` or `docs/FAQ.md`.\n\nAnswers are in `docs/Faq.md`.\n"),
        (".claude/commands/notes.md", "Read `NOTES.md` and go on.\n"),
    ]);
    assert_eq!(repo.findings(&["--select", "docs"]), ["high docs/dead-path AGENTS.md:3 docs/Faq.md"]);
}

#[test]
fn a_bare_name_that_only_shows_a_convention_outlives_its_file() {
    let doc = "Name tests after their module, e.g. `ledger.test.ts`.\n\nStart with `refund.test.ts`.\n";
    let repo = repo_with(("AGENTS.md", doc), &["src/a.ts", "src/ledger.test.ts", "src/refund.test.ts"]);
    repo.remove("src/ledger.test.ts").remove("src/refund.test.ts");
    assert_eq!(subjects(&repo, &["--staged"]), ["refund.test.ts"]);
}

#[test]
fn a_tree_in_a_sample_document_is_not_about_this_repository() {
    let tree = "docs/\n├── setup.md\n└── faq.md\n";
    let doc = format!("```markdown\n{tree}```\n\n````markdown\n# A prompt\n```\n{tree}```\n````\n");
    let repo = repo_with(("guide.md", &doc), &["docs/setup.md", "docs/faq.md"]);
    repo.remove("docs/faq.md");
    assert_eq!(repo.findings(&["--staged"]), ["high docs/dead-path guide.md:4 faq.md"]);
}
