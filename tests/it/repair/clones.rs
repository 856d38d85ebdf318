//! Temporary worktrees and stored state in clones that are partial, filtered or shared.

use super::*;

#[test]
fn a_sparse_blobless_clone_fetches_nothing_and_names_what_is_absent() {
    let config = [
        command("near", "! grep -r TODO src", "files = ['src/**']"),
        command("all", "! grep -r --include=*.txt TODO .", &format!("fix = {}", shell("echo done > src/a.txt"))),
        command("needs", "cat far/b.txt", "files = ['src/**']"),
    ];
    let origin = TestRepo::with(&[("trueup.toml", &config.concat()), ("src/a.txt", "a\n"), ("far/b.txt", "b\n")]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let repo = origin.clone_to("sparse", &["--filter=blob:none", "--sparse"]);
    repo.git(&["sparse-checkout", "set", "src"]);
    let missing = || repo.git(&["rev-list", "--objects", "--missing=print", "HEAD"]).matches('?').count();

    repo.write("src/a.txt", "staged\n").stage_all().write("src/a.txt", "unstaged\n");
    let ran = repo.trueup(&["check", "--staged", "--trust", "--format", "json"]);
    let report = ran.exits(0).json();
    let status = |rule: &str| {
        report["checks"].as_array().unwrap().iter().find(|check| check["rule"] == rule).unwrap()["status"].clone()
    };
    assert_eq!(["commands/near", "commands/all", "commands/needs"].map(status), ["passed", "skipped", "skipped"]);
    ran.says("lacks `far/b.txt`: its content is not in this clone");

    repo.write("src/a.txt", "TODO\n").stage_all().trueup(&["check", "--staged", "--trust"]).exits(1);
    repo.trueup(&["fix", "--trust"]).exits(1).says("the fix of `all` was not run");
    assert_eq!(missing(), 1);
}

/// `*.bin` is stored in upper case, and `a.txt` differs on disk so that commands need a temporary worktree.
fn filtered(config: &str, smudge: &str) -> TestRepo {
    let repo = TestRepo::new();
    repo.git(&["config", "filter.case.clean", "tr a-z A-Z"]);
    repo.git(&["config", "filter.case.smudge", smudge]);
    repo.write_all(&[("trueup.toml", config), (".gitattributes", "*.bin filter=case\n")]);
    repo.write_all(&[("a.txt", "a\n"), ("one.bin", "one\n"), ("two.bin", "two\n")]).commit("start");
    repo.write("a.txt", "staged\n").stage_all().write("a.txt", "unstaged\n");
    repo
}

#[test]
fn only_covered_files_are_smudged_and_the_others_cause_no_false_alarm() {
    for script in ["grep -q one one.bin", "grep -q one one.bin && grep -q two two.bin"] {
        let config = command("test", script, "files = ['a.txt', 'one.bin']");
        let repo = filtered(&config, "echo %f >> \"$HOME/smudged\"; tr A-Z a-z");
        repo.trueup(&["check", "--staged", "--trust"]).exits(0).never_says("skipped");
        let smudged = repo.read("../home/smudged");
        assert!(smudged.contains("one.bin") && !smudged.contains("two.bin"), "{smudged}");
    }
}

#[test]
fn a_failing_smudge_filter_is_named() {
    for required in ["true", "false"] {
        let repo = filtered(&command("test", "true", ""), "false");
        repo.git(&["config", "filter.case.required", required]);
        let ran = repo.trueup(&["check", "--staged", "--trust", "--format", "json"]);
        ran.exits(0).says("lacks `one.bin` and 1 more: the smudge filter `case` failed");
    }
}

#[test]
fn other_git_commands_never_meet_a_temporary_worktree() {
    let script =
        r#"common=$(git rev-parse --git-common-dir) && test -d "$common/objects" && test ! -e "$common/worktrees""#;
    let repo = renamed(&[("trueup.toml", &command("unlisted", script, ""))]);
    repo.trueup(&["fix", "--trust"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), MENDED);
}

#[cfg(unix)]
#[test]
fn stored_state_has_the_permissions_of_a_shared_repository() {
    for (setting, mask, file_mode, folder_mode) in [("group", 0o2660, 0o660, 0o2660), ("0640", 0o7777, 0o640, 0o2750)] {
        let look = r#"cp -Rp "$(git rev-parse --git-common-dir)/trueup/scratch" "$HOME/seen" || true"#;
        let repo = renamed(&[("trueup.toml", &command("look", look, ""))]);
        repo.commit("rename").git(&["config", "core.sharedRepository", setting]);
        repo.trueup(&["trust"]).exits(0);
        repo.trueup(&["self-audit"]).exits(0);
        repo.trueup(&["fix"]).exits(0);
        for (folder, expected) in [(repo.path(".git/trueup"), "state.sqlite"), (repo.beside("home/seen"), "commondir")]
        {
            let mut files = BTreeMap::new();
            add_files(&folder, &folder, &mut files);
            assert!(files.keys().any(|path| path.ends_with(expected)));
            for (path, (permissions, _)) in files {
                let mode = std::os::unix::fs::PermissionsExt::mode(&permissions);
                let wanted = if folder.join(&path).is_dir() { folder_mode } else { file_mode };
                assert_eq!(mode & mask, wanted, "{} has mode {mode:o}", path.display());
            }
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_fix_keeps_extended_attributes() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    let repo = renamed(&[]);
    let file = repo.path("AGENTS.md");
    match setxattr(&file, "user.colour", b"red", XattrFlags::empty()) {
        // This file system has none to keep.
        Err(rustix::io::Errno::NOTSUP) => return,
        set => set.unwrap(),
    }
    repo.trueup(&["fix"]).exits(0);
    let mut value = [0; 3];
    getxattr(&file, "user.colour", &mut value[..]).unwrap();
    assert_eq!((repo.read("AGENTS.md").as_str(), &value), (MENDED, b"red"));
}
