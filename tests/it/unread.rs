//! What cannot be read is a named skip, and a cache never stands in for it.

use serde_json::Value;

use crate::incremental::{histories, identified};
use crate::support::{NONE, Random, TestRepo};

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 120\n";

/// The reasons for which a rule was skipped. It must not have passed as well.
#[track_caller]
fn skips_of(report: &Value, rule: &str) -> Vec<String> {
    let checks: Vec<_> = report["checks"].as_array().unwrap().iter().filter(|check| check["rule"] == rule).collect();
    let reasons: Vec<_> = checks.iter().filter_map(|check| check["reason"].as_str()).map(str::to_owned).collect();
    assert!(reasons.is_empty() || checks.iter().all(|check| check["status"] != "passed"));
    reasons
}

fn blobless(origin: &TestRepo, name: &str) -> TestRepo {
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.clone_to(name, &["--filter=blob:none"])
}

/// Git stores the files under `vault/` with their letters rotated.
fn with_a_vault(files: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::new();
    for step in ["clean", "smudge"] {
        repo.git(&["config", &format!("filter.rotate.{step}"), "tr a-zA-Z n-za-mN-ZA-M"]);
    }
    repo.write("vault/.gitattributes", "*.md filter=rotate\n*.json filter=rotate\n").write_all(files).commit("start");
    repo
}

#[test]
fn an_earlier_version_that_the_clone_lacks_is_named() {
    let origin =
        TestRepo::with(&[("README.md", "Run `make assets`.\n"), ("Makefile", "assets:\n\ttrue\nall:\n\ttrue\n")]);
    origin.write("Makefile", "all:\n\ttrue\n").commit("drop a target");
    assert_eq!(origin.findings(&[]), ["high docs/dead-command README.md:1 make assets"]);
    assert_eq!(
        skips_of(&blobless(&origin, "partial").check(&[]), "docs/dead-command"),
        ["an earlier version of `Makefile` was not read: its content is not in this clone"]
    );
}

#[test]
fn an_old_finding_is_not_blamed_on_a_change_whose_base_the_clone_lacks() {
    let doc = "Read [the plan](plan.md).\n\nIt has one part.\nIt has another.\nIt has a third.\n";
    let origin = TestRepo::with(&[("a/AGENTS.md", doc), ("b/AGENTS.md", &doc.to_uppercase())]);
    origin.rename("a/AGENTS.md", "c/AGENTS.md").write("c/AGENTS.md", format!("{doc}More.\n")).commit("move it");
    assert_eq!(origin.findings(&["--since", "HEAD^"]), NONE);
    blobless(&origin, "partial").trueup(&["check", "--since", "HEAD^"]).exits(0).says("was not compared");
}

#[test]
fn an_ignore_file_that_the_clone_lacks_raises_no_alarm() {
    let origin = TestRepo::with(&[
        ("AGENTS.md", "The bundle is `web/out/app.js`.\n"),
        ("web/.gitignore", "*.js\n"),
        ("web/out/README", "Built files.\n"),
    ]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = origin.clone_to("sparse", &["--filter=blob:none", "--sparse"]);
    assert_eq!(clone.findings(&[]), NONE);
    clone.trueup(&["check"]).says("`web/.gitignore` was not read");
}

#[test]
fn an_lfs_pointer_is_not_taken_for_the_file() {
    let repo = TestRepo::with(&[("AGENTS.md", "See [usage](big.md#usage).\n"), ("big.md", POINTER)]);
    assert_eq!(repo.findings(&[]), NONE);
    assert_eq!(skips_of(&repo.check(&[]), "docs/dead-anchor"), ["`big.md` was not read: it is stored in Git LFS"]);
}

#[test]
fn a_changed_pointer_that_no_rule_needs_is_not_mentioned() {
    let repo = TestRepo::with(&[("AGENTS.md", "The logo is `art/logo.png`.\n"), ("art/logo.png", POINTER)]);
    repo.write("art/logo.png", POINTER.replace("120", "121")).stage_all();
    assert_eq!(repo.trueup(&["hook", "pre-commit"]).exits(0).output(), "");
}

#[test]
fn a_filtered_file_is_read_on_disk_and_skipped_as_git_stores_it() {
    let repo = with_a_vault(&[("AGENTS.md", "[a](vault/keys.md#renewal)\n"), ("vault/keys.md", "# Renewal\n")]);
    repo.trueup(&["check"]).exits(0).never_says("skipped");
    repo.trueup(&["check", "--rev", "HEAD"]).exits(0).says("git stores it through the filter `rotate`");
    repo.clone_to("locked", &[]).trueup(&["check"]).exits(0).says("`vault/keys.md` was not read");
    repo.write("vault/keys.md", "# Storage\n");
    assert_eq!(repo.findings(&[]), ["high docs/dead-anchor AGENTS.md:1 vault/keys.md#renewal"]);
}

#[test]
fn a_hook_says_that_it_could_not_read_a_filtered_manifest() {
    let repo = with_a_vault(&[
        ("AGENTS.md", "Run `npm run rotate --prefix vault`.\n"),
        ("vault/package.json", r#"{"scripts": {"rotate": "a"}}"#),
    ]);
    repo.write("vault/package.json", "{}").stage_all();
    repo.trueup(&["hook", "pre-commit"]).exits(0).says("`vault/package.json` was not read");
}

#[test]
fn a_source_too_large_to_parse_or_to_read_is_named_in_every_run() {
    let padding = "# a comment to fill the file\n".repeat(80_000);
    let repo = TestRepo::with(&[
        ("AGENTS.md", "Call `load_table(1)` or `save_table(1)`.\n"),
        ("table.py", &format!("def load_table(a, b): pass\n{padding}")),
    ]);
    std::fs::File::create(repo.path("huge.py")).unwrap().set_len(17 << 20).unwrap();
    for _ in 0..2 {
        assert_eq!(
            skips_of(&repo.check(&[]), "docs/signature"),
            [
                "`huge.py` was not read: it is over the file size limit of 16 MiB",
                "`table.py` was not read: it is over the limit of 2 MiB for a source file that is parsed"
            ]
        );
    }
}

#[test]
fn a_rule_does_not_pass_for_a_language_that_it_cannot_read() {
    let repo = TestRepo::with(&[
        ("AGENTS.md", "Use `User::find`.\n"),
        ("app/user.rb", "class User\n  def find\n  end\nend\n"),
    ]);
    assert_eq!(
        skips_of(&repo.check(&[]), "docs/dead-symbol"),
        ["signatures and one-word names are not checked in Ruby; `docs/dead-name` covers longer names"]
    );
    repo.write("app/user.rb", "class User\nend\n").stage_all();
    repo.trueup(&["hook", "pre-commit"]).exits(0).says("`app/user.rb` no longer has the cited `find`");
}

#[test]
fn an_edit_that_git_is_told_to_overlook_does_not_poison_the_cache() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let repo = TestRepo::with(&[("AGENTS.md", "Use `open_cart`.\n"), ("cart.py", "def open_cart(): pass\n")]);
        repo.git(&["update-index", flag, "AGENTS.md"]);
        repo.write("AGENTS.md", "Private notes.\n").write("cart.py", "def new_cart(): pass\n");
        assert_eq!(repo.findings(&["--since", "HEAD"]), NONE);
        repo.git(&["add", "cart.py"]);
        assert_eq!(repo.findings(&["--staged"]), ["high docs/dead-symbol AGENTS.md:1 open_cart"]);
    }
}

#[test]
fn the_cached_history_follows_a_replaced_commit() {
    let repo = TestRepo::with(&[("README.md", "See [the guide](guide.md).\n"), ("guide.md", "# Guide\n")]);
    repo.remove("guide.md").commit("drop the guide").commit("later");
    assert_eq!(repo.findings(&[]), ["high docs/dead-link README.md:1 guide.md"]);
    repo.git(&["replace", "--graft", "HEAD^"]);
    assert_eq!(repo.findings(&[]), ["medium docs/dead-link README.md:1 guide.md"]);
}

fn random_edit(repo: &TestRepo, random: &mut Random, seed: u64) {
    if seed.is_multiple_of(2) {
        crate::symbols::law::step(repo, random);
    } else {
        crate::docs::incremental::edit(repo, random, true);
    }
}

#[test]
fn a_warm_cache_equals_none_whatever_the_index_flags() {
    let mut findings = 0;
    for seed in 0..histories() {
        let (repo, mut random) = (TestRepo::new(), Random(seed));
        random_edit(&repo, &mut random, seed);
        repo.commit("start");
        let (state, aside) = (repo.path(".git/trueup"), repo.beside("aside"));
        for step in 0..5 {
            let tracked = repo.git(&["ls-files"]);
            let flagged = random.pick(&Vec::from_iter(tracked.lines()));
            let flag = random.pick(&["skip-worktree", "assume-unchanged"]);
            repo.git(&["update-index", &format!("--{flag}"), flagged]);
            if repo.path(flagged).exists() && random.one_in(2) {
                repo.write(flagged, "\n");
            }
            random_edit(&repo, &mut random, seed);
            repo.stage_all();
            for flags in [&["--since", "HEAD"][..], &[], &["--staged"], &["--rev", "HEAD"]] {
                let warm = repo.check(flags);
                std::fs::create_dir_all(&state).unwrap();
                std::fs::rename(&state, &aside).unwrap();
                assert_eq!(warm, repo.check(flags), "seed {seed}, step {step}, {flags:?}");
                let _ = std::fs::remove_dir_all(&state);
                std::fs::rename(&aside, &state).unwrap();
                findings += identified(&warm).len();
            }
            repo.git(&["update-index", &format!("--no-{flag}"), flagged]);
            repo.commit("next");
        }
    }
    assert!(findings > 0);
}

#[test]
fn in_a_partial_clone_findings_and_skips_cover_the_findings_of_a_full_one() {
    let mut skipped = 0;
    for seed in 0..histories() {
        let (origin, mut random) = (TestRepo::new(), Random(seed));
        origin.git(&["config", "uploadpack.allowFilter", "true"]);
        for step in 0..7 {
            random_edit(&origin, &mut random, seed);
            origin.commit("next");
            if step < 2 {
                continue;
            }
            let filter = random.pick(&["--filter=blob:none", "--filter=blob:none", "--filter=blob:limit=60"]);
            let layout = random.pick(&["--no-sparse", "--sparse", "--no-checkout"]);
            let clone = origin.clone_to(&format!("clone-{step}"), &[filter, layout]);
            for flags in [&["--rev", "HEAD"][..], &["--rev", "HEAD", "--since", "HEAD^"]] {
                let partial = clone.check(flags);
                let found = identified(&partial);
                for (identity, finding) in identified(&origin.check(flags)) {
                    if !found.contains_key(&identity) {
                        let case = format!("seed {seed}, step {step}, {filter} {layout} {flags:?}");
                        assert!(!skips_of(&partial, &identity.0).is_empty(), "lost {finding}: {case}");
                        skipped += 1;
                    }
                }
            }
        }
    }
    assert!(skipped > 0);
}

#[test]
fn a_checkout_in_utf16_without_a_bom_is_skipped_on_disk_and_read_as_git_stores_it() {
    let repo = TestRepo::new();
    let doc: Vec<_> = "See [it](gone.md).\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write(".gitattributes", "*.md working-tree-encoding=UTF-16LE\n").write("AGENTS.md", doc).commit("start");
    repo.trueup(&["check"]).exits(0).says("`AGENTS.md` was not read: it is checked out as UTF-16LE");
    repo.trueup(&["check", "--rev", "HEAD"]).exits(1).says("gone.md");
}
