use super::{AGENTS, commit, handed, installed, publish};
use crate::support::{BINARY, NONE, Ran, TestRepo};

fn published() -> TestRepo {
    let repo = installed();
    publish(&repo);
    repo
}

fn push(repo: &TestRepo, arguments: &[&str]) -> Ran {
    repo.try_git(&[&["push", "-q", "origin"], arguments].concat())
}

#[test]
fn a_bad_second_ref_stops_the_whole_push() {
    let repo = published();
    repo.git(&["switch", "-qc", "second"]);
    repo.remove("src/login.ts").commit("bad");
    repo.git(&["switch", "-q", "main"]);
    repo.write("a.txt", "new\n").commit("good");
    let before = repo.git(&["ls-remote", "origin"]);
    push(&repo, &["main", "second"]).exits(1).says("`second` at").says("docs/dead-path").says("git push --no-verify");
    assert_eq!(repo.git(&["ls-remote", "origin"]), before);
    assert_eq!(push(&repo, &["main"]).exits(0).output(), "");
}

#[test]
fn the_pushed_commit_is_checked_and_not_the_disk() {
    let repo = published();
    repo.rename("src/login.ts", "src/session.ts").write("a.txt", "BAD\n").commit("bad");
    repo.write("AGENTS.md", AGENTS.replace("login", "session")).write("a.txt", "mended\n").stage_all();
    push(&repo, &["main"]).exits(1).says("docs/dead-path").says("a.txt:BAD");
    repo.commit("mend");
    push(&repo, &["HEAD~1:main"]).exits(1);
    push(&repo, &["main"]).exits(0);
}

#[test]
fn a_new_branch_a_rebase_and_a_merge_answer_only_for_their_own_commits() {
    let repo = published();
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("own.txt", "own\n").commit("own");
    push(&repo, &["topic"]).exits(0);
    assert_eq!(handed(&repo), ["own.txt"]);

    repo.git(&["switch", "-q", "main"]);
    repo.remove("src/login.ts").write("upstream.txt", "BAD\n").commit("upstream");
    push(&repo, &["--no-verify", "main"]).exits(0);
    repo.git(&["switch", "-q", "topic"]);
    repo.git(&["rebase", "-q", "main"]);
    push(&repo, &["--force", "topic"]).exits(0);
    assert_eq!(handed(&repo), ["own.txt"]);

    repo.git(&["switch", "-q", "main"]);
    repo.write("later.txt", "BAD\n").commit("upstream again");
    push(&repo, &["--no-verify", "main"]).exits(0);
    repo.git(&["switch", "-q", "topic"]);
    repo.git(&["merge", "-q", "--no-edit", "main"]);
    repo.write("b.txt", "BAD\n").commit("own mistake");
    push(&repo, &["topic"]).exits(1).never_says("dead-path");
    assert_eq!(handed(&repo), ["b.txt"]);
}

#[test]
fn a_merge_that_undoes_a_mend_on_main_is_stopped() {
    let repo = published();
    repo.rename("src/login.ts", "src/session.ts").commit("old damage");
    repo.git(&["branch", "topic"]);
    repo.write("AGENTS.md", AGENTS.replace("login", "session")).commit("mend");
    push(&repo, &["--no-verify", "main"]).exits(0);
    repo.git(&["switch", "-q", "topic"]);
    repo.write("own.txt", "own\n").commit("own");
    repo.git(&["merge", "-q", "--no-edit", "--strategy=ours", "main"]);
    push(&repo, &["topic"]).exits(1).says("docs/dead-path");
}

#[test]
fn it_covers_what_an_amend_slipped_past_pre_commit() {
    let repo = published();
    repo.write("a.txt", "BAD\n").commit("past the hook");
    commit(&repo, &["--amend"]).exits(0);
    push(&repo, &["--dry-run", "main"]).exits(1).says("a.txt:BAD");
}

#[test]
fn a_remote_commit_that_this_clone_lacks_is_no_obstacle() {
    let repo = published();
    let other = repo.at(repo.beside("origin.git")).clone_to("other", &[]);
    other.write("theirs.txt", "x\n").commit("theirs").git(&["push", "-q"]);
    repo.write("a.txt", "BAD\n").commit("ours");
    push(&repo, &["--force", "main"]).exits(1).says("a.txt:BAD");
    repo.write("a.txt", "fine\n").commit("mend");
    push(&repo, &["--force", "main"]).exits(0);
}

#[test]
fn a_push_to_a_url_is_compared_with_what_is_there() {
    let repo = published();
    repo.git(&["remote", "remove", "origin"]);
    repo.remove("src/login.ts").write("a.txt", "new\n").commit("bad");
    repo.try_git(&["push", "../origin.git", "main"]).exits(1).says("docs/dead-path");
    assert_eq!(handed(&repo), ["a.txt"]);
}

#[test]
fn deletions_and_tags_of_other_things_are_skipped_alone_and_with_a_reason() {
    let repo = published();
    push(&repo, &["main:refs/heads/old"]).exits(0).says("old (it has no new commits)");
    repo.git(&["tag", "key", "HEAD:a.txt"]);
    repo.remove("src/login.ts").commit("bad").git(&["tag", "-am", "release", "v1"]);
    push(&repo, &[":old", "key", "v1"]).exits(1).says("`refs/tags/v1` at").says("docs/dead-path");
    let skipped = push(&repo, &[":old", "key"]);
    skipped.exits(0).says("old (it is being deleted)").says("refs/tags/key (it is not a commit)");
    assert_eq!(skipped.output().lines().count(), 1);
    assert_eq!(handed(&repo), NONE);
}

#[test]
fn a_first_push_shows_its_findings_and_blocks_only_on_a_command() {
    let repo = installed();
    repo.git(&["init", "-q", "--bare", "../origin.git"]);
    repo.git(&["remote", "add", "origin", "../origin.git"]);
    repo.remove("src/login.ts").write("a.txt", "BAD\n").commit("bad");
    push(&repo, &["main"]).exits(1).says("a.txt:BAD");
    repo.write("a.txt", "fine\n").commit("mend the file");
    push(&repo, &["main"]).exits(0).says("docs/dead-path").says("first push");
    assert_eq!(push(&repo, &["main"]).exits(0).output(), "");
}

#[test]
fn a_shallow_clone_with_nothing_to_compare_with_checks_everything() {
    let repo = published();
    let shallow = repo.write("b.txt", "BAD\n").commit("bad").clone_to("shallow", &["--depth=1"]);
    shallow.git(&["remote", "remove", "origin"]);
    shallow.trueup(&["install"]).exits(0);
    shallow.try_git(&["push", "../origin.git", "HEAD:refs/heads/new"]).exits(1).says("b.txt:BAD");
    assert_eq!(handed(&repo), ["a.txt", "b.txt"]);
}

#[test]
fn under_another_runner_the_ref_comes_from_its_variables() {
    let repo = published();
    repo.remove("src/login.ts").commit("bad");
    let variables = [("PRE_COMMIT_TO_REF", repo.head()), ("PRE_COMMIT_REMOTE_BRANCH", "refs/heads/main".to_owned())];
    Ran::of(repo.command(BINARY).args(["hook", "pre-push"]).envs(variables)).exits(1).says("docs/dead-path");
}

#[test]
fn input_that_is_not_gits_is_an_error() {
    published().trueup_with_input(&["hook", "pre-push"], "refs/heads/main\n").exits(2).says("not `refs/heads/main`");
}

#[test]
fn a_command_can_be_skipped_though_another_ref_lacks_it() {
    let repo = published();
    repo.git(&["switch", "-qc", "plain"]);
    repo.remove("trueup.toml").commit("no commands");
    repo.git(&["switch", "-q", "main"]);
    repo.write("a.txt", "BAD\n").commit("bad");
    push(&repo, &["main", "plain"]).exits(1).says("`TRUEUP_SKIP=commands/lint git push`");
    Ran::of(repo.command("git").env("TRUEUP_SKIP", "commands/lint").args(["push", "origin", "main", "plain"])).exits(0);
}

#[test]
fn many_tags_run_a_command_once_for_each_tree_and_show_a_finding_once() {
    let repo = published();
    repo.remove("src/login.ts");
    for (tree, file) in ["a.txt", "b.txt"].into_iter().enumerate() {
        repo.write(file, "new\n");
        for number in 0..4 {
            repo.commit(&format!("release {number}")).git(&["tag", &format!("v{tree}.{number}")]);
        }
    }
    let stopped = push(&repo, &["main", "--tags"]);
    stopped.exits(1).says("are also in `");
    assert_eq!(stopped.output().matches("high[docs/dead-path]").count(), 1);
    let mut files = handed(&repo);
    files.sort();
    assert_eq!(files, ["a.txt", "a.txt", "b.txt"]);
}

#[test]
fn a_tag_is_checked_though_a_later_commit_mends_it() {
    let repo = published();
    repo.rename("src/login.ts", "src/session.ts").commit("bad").git(&["tag", "v1"]);
    repo.write("AGENTS.md", AGENTS.replace("login", "session")).commit("mend").git(&["tag", "v2"]);
    push(&repo, &["main", "--tags"]).exits(1).says("`refs/tags/v1` at").never_says("v2");
}

#[test]
fn refs_with_one_tree_hand_a_command_what_any_of_them_changed() {
    let repo = published();
    repo.write("a.txt", "BAD\n").commit("bad").git(&["branch", "topic"]);
    // Pushed by URL, so only `topic` still counts that commit as new. `main` has more, which change nothing.
    repo.git(&["push", "-q", "--no-verify", "../origin.git", "main"]);
    repo.commit("one").commit("two");
    push(&repo, &["main", "topic"]).exits(1).says("a.txt:BAD");
    assert_eq!(handed(&repo), ["a.txt"]);
}
