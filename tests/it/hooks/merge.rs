use super::{handed, installed};
use crate::support::{NONE, TestRepo};

/// `side` moves the cited file and adds a file that the command would fail.
fn with_a_bad_branch() -> TestRepo {
    let repo = installed();
    repo.git(&["switch", "-qc", "side"]);
    repo.rename("src/login.ts", "src/session.ts").write("a.txt", "BAD\n").commit("side");
    repo.git(&["switch", "-q", "main"]);
    repo
}

#[test]
fn it_tells_what_a_merge_broke_and_runs_no_command() {
    for flag in ["--ff-only", "--no-ff", "--squash"] {
        let repo = with_a_bad_branch();
        repo.try_git(&["merge", "-q", "--no-edit", flag, "side"])
            .exits(0)
            .says("AGENTS.md:3:")
            .says("the merge is done");
        assert_eq!(handed(&repo), NONE, "{flag}");
    }
}

#[test]
fn it_finds_what_neither_side_broke_alone_and_is_silent_on_the_old() {
    let repo = with_a_bad_branch();
    repo.remove("src/other.ts").write("CLAUDE.md", "Start at `src/login.ts`.\n\nThen `src/other.ts`.\n").commit("cite");
    repo.try_git(&["merge", "-q", "--no-edit", "side"]).exits(0).says("CLAUDE.md:1").never_says("src/other.ts");
}

#[test]
fn it_never_fails() {
    let repo = with_a_bad_branch();
    repo.git(&["merge", "-q", "side"]);
    repo.trueup(&["hook", "post-merge", "0"]).exits(0).says("docs/dead-path");
    repo.write("trueup.toml", "nonsense").commit("break the config");
    repo.trueup(&["hook", "post-merge", "0"]).exits(0).says("the merge was not checked: trueup.toml:1:");
}

#[test]
fn the_state_of_the_clone_is_told_after_a_merge_and_stops_no_commit() {
    let repo = installed();
    repo.write_all(&[(".agent/kf/config.yaml", "primary_branch: main\n"), (".agent/kf/tracks.yaml", "")])
        .commit("tracks");
    repo.git(&["worktree", "add", "-q", "../gone"]);
    std::fs::remove_dir_all(repo.beside("gone")).unwrap();
    repo.git(&["switch", "-qc", "side"]);
    assert_eq!(super::commit(repo.write("a.txt", "new\n"), &["-a"]).exits(0).output(), "");
    repo.git(&["switch", "-q", "main"]);
    repo.try_git(&["merge", "-q", "side"])
        .exits(0)
        .says("`trueup fix --select tracks/dead-worktree")
        .says("--unsafe` would");
}
