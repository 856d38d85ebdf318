//! A fix replaces only the reference, in the style in which it was written.

use super::repo_with;

#[test]
fn a_rename_is_followed_in_each_style() {
    let before = "`web/src/a.ts:12` `src/a.ts` `./src/a.ts` `/web/src/a.ts` @src/a.ts [src/a.ts](src/a.ts#L1 \"t\") [d](../docs/g.md) `../docs/`\n\n\
                  ```\nsrc/\n├── a.ts   # entry\n└── keep.ts\n```\n";
    let after = "`web/src/b.ts:12` `src/b.ts` `./src/b.ts` `/web/src/b.ts` @src/b.ts [src/b.ts](src/b.ts#L1 \"t\") [d](../user%20guide/g.md) `../user guide/`\n\n\
                 ```\nsrc/\n├── b.ts   # entry\n└── keep.ts\n```\n";
    let repo = repo_with(("web/AGENTS.md", before), &["web/src/a.ts", "web/src/keep.ts", "docs/g.md"]);
    repo.rename("web/src/a.ts", "web/src/b.ts").rename("docs", "user guide");
    // A code span with a space in it is not read as a path, so that one edit cannot be verified.
    repo.trueup(&["fix", "--allow-existing"]).exits(1);
    assert_eq!(repo.read("web/AGENTS.md"), after.replace("`../user guide/`", "`../docs/`"));
    repo.trueup(&["fix", "--unsafe"]).exits(0);
    assert_eq!(repo.read("web/AGENTS.md"), after);
}

#[test]
fn a_rename_that_might_change_the_meaning_is_only_offered() {
    let doc = "```\nci/\n├── new.yml\n└── old.yml  # legacy\n```\n\n```sh\n./bin/up.sh\n```\n";
    let repo = repo_with(("ops/notes/README.md", doc), &["ci/old.yml", "ci/keep.yml", "ops/bin/up.sh"]);
    repo.rename("ci/old.yml", "ci/new.yml").rename("ops/bin/up.sh", "tools/up.sh");
    let report = repo.check(&[]);
    let safeties: Vec<_> =
        report["findings"].as_array().unwrap().iter().map(|finding| &finding["fix"]["safety"]).collect();
    assert_eq!(safeties, ["unsafe", "unsafe"]);
}

#[test]
fn a_script_follows_a_rename_only_from_a_directory_that_cd_really_entered() {
    let doc = "```sh\ncd ops\n./bin/up.sh\n```\n\n```sh\ncd /srv/checkout\n./bin/up.sh\n```\n";
    let repo = repo_with(("ops/notes/README.md", doc), &["ops/bin/up.sh"]);
    repo.rename("ops/bin/up.sh", "tools/up.sh").trueup(&["fix", "--allow-existing"]).exits(1);
    assert_eq!(repo.read("ops/notes/README.md"), doc.replacen("./bin/", "../tools/", 1));
}

#[test]
fn a_glob_follows_its_directory() {
    let repo =
        repo_with((".claude/rules/api.md", "---\npaths:\n  - \"api/**/*.ts\"\n---\n"), &["api/a.ts", "api/b/c.ts"]);
    repo.rename("api", "server").trueup(&["fix"]).exits(0);
    assert_eq!(repo.read(".claude/rules/api.md"), "---\npaths:\n  - \"server/**/*.ts\"\n---\n");
}

#[test]
fn letter_case_is_proven_and_mended() {
    let repo =
        repo_with(("AGENTS.md", "Use `.github/PULL_REQUEST_TEMPLATE.md`.\n"), &[".github/pull_request_template.md"]);
    assert_eq!(repo.findings(&[]), ["high docs/dead-path AGENTS.md:1 .github/PULL_REQUEST_TEMPLATE.md"]);
    repo.trueup(&["fix"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), "Use `.github/pull_request_template.md`.\n");
}

#[test]
fn a_doc_that_moves_has_its_own_links_mended() {
    for is_committed in [false, true] {
        let repo = repo_with(
            ("guide.md", "# A guide to all of it\n[a](src/a.ts) ![b](./img/b.png) `src/a.ts`\n"),
            &["src/a.ts", "img/b.png"],
        );
        repo.rename("guide.md", "docs/guide.md");
        if is_committed {
            repo.commit("move");
        }
        repo.trueup(&["fix"]).exits(0);
        assert_eq!(
            repo.read("docs/guide.md"),
            "# A guide to all of it\n[a](../src/a.ts) ![b](../img/b.png) `src/a.ts`\n"
        );
    }
}

#[test]
fn an_import_from_the_wrong_directory_is_offered_the_right_one() {
    let repo = repo_with((".claude/CLAUDE.md", "@notes/a.md\n"), &["notes/a.md"]);
    assert_eq!(repo.findings(&[]), ["high docs/dead-path .claude/CLAUDE.md:1 @notes/a.md"]);
    repo.trueup(&["check"]).says("@../notes/a.md");
    repo.trueup(&["fix"]).exits(1);
    repo.trueup(&["fix", "--unsafe"]).exits(0);
    assert_eq!(repo.read(".claude/CLAUDE.md"), "@../notes/a.md\n");
}

#[test]
fn a_live_skill_path_is_left_alone() {
    let doc = "Fill `${CLAUDE_SKILL_DIR}/tpl/a.md`.\n";
    let repo = repo_with(("tidy/SKILL.md", doc), &["tidy/tpl/a.md"]);
    repo.trueup(&["fix", "--unsafe", "--select", "docs"]).exits(0);
    assert_eq!(repo.read("tidy/SKILL.md"), doc);
}
