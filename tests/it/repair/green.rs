#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::*;
use crate::support::NONE;

#[cfg(unix)]
#[test]
fn a_fix_reaches_the_file_and_not_the_index() {
    let repo = renamed(&[]);
    std::fs::set_permissions(repo.path("AGENTS.md"), PermissionsExt::from_mode(0o640)).unwrap();
    repo.trueup(&["fix"]).exits(0).says("point it at `src/session.ts`").says("fixed 1 finding in `AGENTS.md`");
    assert_eq!((repo.read("AGENTS.md"), shown(&repo, ":AGENTS.md")), (MENDED.into(), STALE.into()));
    assert_eq!(repo.path("AGENTS.md").metadata().unwrap().mode() & 0o777, 0o640);
    assert_no_leftovers(&repo);
    repo.trueup(&["fix"]).exits(0).says("nothing to fix");
}

#[test]
fn a_dry_run_prints_a_diff_that_git_applies() {
    let repo = renamed(&[("CLAUDE.md", "\u{FEFF}See `src/login.ts`.\r\nNo newline")]);
    let before = State::of(&repo);
    let ran = repo.trueup(&["fix", "--dry-run"]);
    ran.exits(0).says("would fix 2 findings");
    before.still_holds(&repo);
    std::fs::write(repo.beside("fix.diff"), &ran.stdout).unwrap();
    repo.git(&["apply", "../fix.diff"]);
    assert_eq!(repo.read("AGENTS.md"), MENDED);
    assert_eq!(repo.read("CLAUDE.md"), "\u{FEFF}See `src/session.ts`.\r\nNo newline");
}

#[test]
fn a_staged_fix_reaches_both_and_unstaged_edits_survive() {
    let repo = renamed(&[]);
    let edited = |text: &str| text.replace("`.\n", "`.\nA line right below.\n");
    repo.write("AGENTS.md", edited(STALE)).write("notes.txt", "untracked");
    repo.trueup(&["fix", "--staged"]).exits(0).says("fixed and staged 1 finding");
    assert_eq!((repo.read("AGENTS.md"), shown(&repo, ":AGENTS.md")), (edited(MENDED), MENDED.into()));
    assert_eq!(repo.git(&["status", "--short"]), "MM AGENTS.md\nR  src/login.ts -> src/session.ts\n?? notes.txt");
}

#[test]
fn a_staged_fix_keeps_the_form_of_the_checkout() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let crlf = |text: &str| text.replace('\n', "\r\n").into_bytes();
    type Form = fn(&str) -> Vec<u8>;
    let forms: [(&str, Form); 3] =
        [("text eol=crlf", crlf), ("text eol=lf", crlf), ("working-tree-encoding=UTF-16LE", utf16)];
    for (attribute, form) in forms {
        let repo = renamed(&[]);
        repo.write(".gitattributes", format!("*.md {attribute}\n"))
            .write("AGENTS.md", form(&format!("{STALE}More.\n")));
        repo.trueup(&["fix", "--staged"]).exits(0);
        assert_eq!(std::fs::read(repo.path("AGENTS.md")).unwrap(), form(&format!("{MENDED}More.\n")), "{attribute}");
        assert_eq!(shown(&repo, ":AGENTS.md"), MENDED);
    }
}

#[test]
fn a_file_outside_a_sparse_checkout_is_fixed_in_the_index_alone() {
    for form in ["--sparse-index", "--no-sparse-index"] {
        let repo = renamed(&[("web/AGENTS.md", "See [login](../src/login.ts).\n")]);
        repo.git(&["sparse-checkout", "set", form, "src"]);
        repo.trueup(&["fix", "--dry-run", "--allow-existing"]).says("`web/AGENTS.md` is not checked out");
        repo.trueup(&["fix", "--staged"]).exits(0);
        assert!(!repo.path("web").exists());
        assert_eq!(
            repo.git(&["status", "--short"]),
            "M  AGENTS.md\nR  src/login.ts -> src/session.ts\nM  web/AGENTS.md"
        );
    }
}

#[test]
fn since_fixes_only_what_the_branch_broke() {
    let repo = renamed(&[("CLAUDE.md", "See `src/pay.ts`.\n"), ("src/pay.ts", "export const pay = 2;\n")]);
    repo.commit("rename").rename("src/pay.ts", "src/bill.ts").commit("rename again");
    repo.trueup(&["fix", "--since", "HEAD~1"]).exits(0);
    assert_eq!((repo.read("AGENTS.md"), repo.read("CLAUDE.md")), (STALE.into(), "See `src/bill.ts`.\n".into()));
}

#[test]
fn a_guess_needs_unsafe() {
    let repo = TestRepo::with(&[("AGENTS.md", "# Setting up\n\nSee [this](#seting-up).\n")]);
    repo.trueup(&["fix"]).says("nothing was fixed").says("--unsafe");
    assert!(repo.read("AGENTS.md").contains("#seting-up"));
    repo.trueup(&["fix", "--unsafe"]).exits(0);
    assert!(repo.read("AGENTS.md").contains("#setting-up"));
}

#[test]
fn a_note_is_fixed_only_when_its_rule_is_asked_for() {
    let repo = renamed(&[("trueup.toml", "[rules]\n\"docs/dead-path\" = \"note\"\n")]);
    repo.trueup(&["fix"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), STALE);
    repo.trueup(&["fix", "--select", "docs/dead-path"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), MENDED);
}

#[test]
fn only_the_fix_that_breaks_a_command_is_reverted() {
    let check = command("guard", "! grep -l session d3/AGENTS.md d6/AGENTS.md", "");
    let repo = TestRepo::with(&[("trueup.toml", &check), ("src/login.ts", "export const login = 1;\n")]);
    let docs: Vec<_> = (0..8).map(|number| format!("d{number}/AGENTS.md")).collect();
    docs.iter().fold(&repo, |repo, doc| repo.write(doc, "See [login](../src/login.ts).\n"));
    repo.commit("docs").rename("src/login.ts", "src/session.ts");
    let before = State::of(&repo);
    repo.trueup(&["fix", "--trust"])
        .exits(1)
        .says("reverted high[docs/dead-link] at d3/AGENTS.md:1")
        .says("`guard` failed");
    before.still_holds(&repo);
    repo.trueup(&["fix", "--trust", "--allow-existing"]).exits(1).says("fixed 6 findings");
    let stale: Vec<_> = docs.iter().filter(|doc| repo.read(doc).contains("login.ts")).collect();
    assert_eq!(stale, ["d3/AGENTS.md", "d6/AGENTS.md"]);
}

#[test]
fn a_fix_that_breaks_an_unselected_check_is_reverted() {
    let repo = renamed(&[("trueup.toml", &command("guard", "grep -q login.ts AGENTS.md", ""))]);
    let before = State::of(&repo);
    repo.trueup(&["fix", "--trust", "--select", "docs", "--allow-existing"])
        .exits(1)
        .says("reverted")
        .says("`guard` failed");
    before.still_holds(&repo);
}

#[test]
fn a_fix_that_fails_more_tests_is_reverted() {
    let tests =
        command("test", r##"echo "# pass 3"; echo "# fail $(grep -c -e session -e Guide AGENTS.md)"; exit 1"##, "");
    let repo = renamed(&[("trueup.toml", &tests)]);
    repo.trueup(&["fix", "--trust", "--allow-existing"]).exits(1).says("go from 1 to 2");
    assert_eq!(repo.read("AGENTS.md"), STALE);
}

#[test]
fn a_commands_fix_mends_what_an_edit_uncovers() {
    let fix = shell(
        "sed 's/session.ts`\\./session.ts`!/' AGENTS.md > new; mv new AGENTS.md; echo 1 > .cache; pwd > \"$HOME/where\"",
    );
    let style = command("style", "! grep -q 'session.ts`\\.' AGENTS.md", &format!("files = [\"*.md\"]\nfix = {fix}"));
    for scope in [&[][..], &["--staged"]] {
        let repo = renamed(&[("trueup.toml", &style)]);
        repo.trueup(&[&["fix", "--trust"], scope].concat()).exits(0).says("run the fix of `style`").says("2 findings");
        assert_eq!(repo.read("AGENTS.md"), MENDED.replace("`.", "`!"));
        assert!(!repo.path(".cache").exists());
        assert!(repo.read("../home/where").contains("trueup-scratch-"));
    }
}

#[cfg(unix)]
#[test]
fn a_commands_fix_can_make_delete_and_chmod_files() {
    let fix = shell("test -f deps/tool && mkdir out && echo made > out/new.txt && rm old/gone.txt && chmod +x run.sh");
    let build = command("build", "test -f out/new.txt", &format!("link = [\"deps\"]\nfix = {fix}"));
    let repo = TestRepo::with(&[("old/gone.txt", "x")]);
    repo.write_all(&[("trueup.toml", &build), ("run.sh", ""), (".gitignore", "deps/\n"), ("deps/tool", "")]);
    repo.stage_all().trueup(&["fix", "--staged", "--trust"]).exits(0);
    assert_eq!(
        repo.git(&["status", "--short"]),
        "A  .gitignore\nD  old/gone.txt\nA  out/new.txt\nA  run.sh\nA  trueup.toml"
    );
    assert!(repo.git(&["ls-files", "--stage", "run.sh"]).starts_with("100755"));
    assert!(!repo.path("old").exists() && repo.path("deps/tool").exists());
}

#[test]
fn a_run_bit_goes_to_the_index_where_git_ignores_the_disks() {
    let repo =
        TestRepo::with(&[("AGENTS.md", "Run:\n\n```sh\n./scripts/go.sh\n```\n"), ("scripts/go.sh", "#!/bin/sh\n")]);
    repo.git(&["config", "core.fileMode", "false"]);
    assert_eq!(repo.findings(&[]).len(), 1);
    repo.trueup(&["fix", "--unsafe"]).exits(0);
    assert_eq!(repo.findings(&[]), NONE);
}

#[test]
fn a_fix_that_does_no_good_is_reverted() {
    let stubborn = command("lint", "exit 1", &format!("fix = {}", shell("echo more >> notes.txt")));
    let repo = renamed(&[("trueup.toml", &stubborn), ("notes.txt", "")]);
    repo.trueup(&["fix", "--trust", "--allow-existing"]).exits(1).says("the finding is still there");
    assert_eq!((repo.read("AGENTS.md"), repo.read("notes.txt")), (MENDED.into(), String::new()));
}

#[cfg(unix)]
#[test]
fn no_edit_follows_a_link() {
    let repo = renamed(&[]);
    repo.symlink("CLAUDE.md", "AGENTS.md").write("../outside.md", STALE).symlink("GEMINI.md", "../outside.md");
    repo.trueup(&["fix"]).exits(0);
    assert!(repo.path("CLAUDE.md").is_symlink());
    assert_eq!((repo.read("AGENTS.md"), repo.read("../outside.md")), (MENDED.into(), STALE.into()));
}

#[cfg(unix)]
#[test]
fn a_commands_fix_cannot_write_through_a_link_that_leads_outside() {
    let fix = shell("mkdir -p folder; for file in notes.txt file folder/kept.txt; do echo ok > $file; done");
    let repo = TestRepo::with(&[("trueup.toml", &command("tidy", "grep -q ok notes.txt", &format!("fix = {fix}")))]);
    repo.write("notes.txt", "").write("../home/kept.txt", "mine");
    repo.symlink("folder", repo.beside("home").to_str().unwrap()).symlink("file", "folder/kept.txt");
    repo.trueup(&["fix", "--trust"]).exits(0);
    assert_eq!([repo.read("notes.txt"), repo.read("../home/kept.txt")], ["ok\n", "mine"]);
    assert!(repo.path("file").is_symlink() && repo.path("folder").is_symlink());
}

#[test]
fn an_empty_tmpdir_counts_as_none() {
    let repo = renamed(&[]);
    crate::support::Ran::of(repo.command(crate::support::BINARY).env("TMPDIR", "").args(["fix", "--staged"])).exits(0);
    assert_eq!(shown(&repo, ":AGENTS.md"), MENDED);
}

#[test]
fn commands_see_a_real_worktree_in_any_kind_of_repository() {
    let probe = command(
        "probe",
        "git rev-parse --git-dir | grep -q trueup/scratch/ && git cat-file -e HEAD && git ls-files | grep -q session",
        "",
    );
    for flag in ["--object-format=sha256", "--ref-format=reftable"] {
        if TestRepo::new().try_git(&["init", "-q", flag, "other"]).code != 0 {
            continue;
        }
        let repo = TestRepo::init(&[flag]);
        repo.write_all(&[("AGENTS.md", STALE), ("src/login.ts", "export const login = 1;\n"), ("trueup.toml", &probe)]);
        repo.commit("start").rename("src/login.ts", "src/session.ts");
        repo.trueup(&["fix", "--staged", "--trust"]).exits(0);
        assert_eq!(shown(&repo, ":AGENTS.md"), MENDED, "{flag}");
    }
}
