//! Starting and ending commands, and being ended.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::{command, repo_with};
use crate::hooks::{commit, handed};
use crate::support::TestRepo;

/// Notes the ids of trueup and of a grandchild, then waits for that.
const HANG: &str = "sleep 120 & echo $PPID $! > $HOME/draft; mv $HOME/draft $HOME/ids; wait";

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn noted_ids(repo: &TestRepo) -> [Pid; 2] {
    let file = repo.beside("home/ids");
    eventually(|| file.exists());
    let ids: Vec<_> =
        repo.read(&file).split_whitespace().map(|id| Pid::from_raw(id.parse().unwrap()).unwrap()).collect();
    std::fs::remove_file(file).unwrap();
    [ids[0], ids[1]]
}

/// In a container, nothing may be there to reap it.
fn has_ended(process: Pid) -> bool {
    let state = std::fs::read_to_string(format!("/proc/{}/stat", process.as_raw_nonzero())).unwrap_or_default();
    state.contains(") Z") || rustix::process::test_kill_process(process).is_err()
}

#[test]
fn commands_run_side_by_side() {
    let meet = |me, other| {
        command(me, &format!("touch $HOME/{me}; until test -e $HOME/{other}; do sleep 0.05; done"), "timeout = '60s'")
    };
    repo_with(&(meet("one", "three") + &meet("two", "one") + &meet("three", "two"))).trueup(&["check"]).exits(0);
}

#[test]
fn a_long_list_of_files_is_split_and_none_is_missed() {
    let repo = repo_with(&command("count", r#"echo $# >> $HOME/handed; ! grep -l BAD "$@""#, "files = ['long']"));
    let folder = format!("long/{0}/{0}/{0}", "d".repeat(200));
    for number in 0..400 {
        repo.write(format!("{folder}/{number}"), if number == 0 { "BAD" } else { "" });
    }
    commit(repo.stage_all(), &[]).exits(1);
    let batches: Vec<usize> = handed(&repo).iter().map(|count| count.parse().unwrap()).collect();
    assert!(batches.len() > 1 && batches.iter().sum::<usize>() == 400, "{batches:?}");
}

#[test]
fn a_missing_program_is_a_failure_that_names_it() {
    let repo = repo_with("[[command]]\nname = 'lint'\nrun = ['no-such-linter', '{files}']\n");
    commit(repo.write("a.txt", "new"), &["-a"]).exits(1).says("`no-such-linter` was not found on PATH");
}

#[test]
fn a_timeout_ends_the_whole_group_even_if_it_will_not_stop() {
    let repo = repo_with(&command("stuck", &format!("trap \"\" TERM; echo so far; {HANG}"), "timeout = '3s'"));
    repo.trueup(&["check"]).exits(1).says("`stuck` timed out after 3s").says("so far");
    let [_, grandchild] = noted_ids(&repo);
    eventually(|| has_ended(grandchild));
}

#[test]
fn something_left_holding_the_output_does_not_hold_the_hook() {
    let repo = repo_with(&command("leaves", HANG.trim_end_matches("; wait"), ""));
    commit(repo.write("a.txt", "new"), &["-a"]).exits(0);
    let [_, grandchild] = noted_ids(&repo);
    eventually(|| has_ended(grandchild));
}

#[test]
fn being_killed_in_mid_run_loses_nothing_and_leaves_nothing() {
    let repo = repo_with(&command("slow", &format!("test -e $HOME/quick && exit; {HANG}"), ""));
    repo.write("a.txt", "staged")
        .stage_all()
        .write("a.txt", "unstaged")
        .write("b.txt", "edited")
        .write("new", "untracked");
    let state = || (repo.git(&["diff", "--cached"]), repo.git(&["diff"]), repo.read("new"), repo.head());
    let worktrees = || {
        let claims = repo.path(".git/trueup/scratch").read_dir().unwrap().flatten();
        (
            claims.filter(|entry| entry.path().join("HEAD").exists()).count(),
            std::fs::read_dir(repo.beside("tmp")).unwrap().count(),
        )
    };
    let before = state();
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let mut git: Child =
            repo.command("git").args(["commit", "-qm", "change"]).stderr(Stdio::null()).spawn().unwrap();
        let [trueup, grandchild] = noted_ids(&repo);
        assert_eq!((state(), worktrees()), (before.clone(), (1, 1)));
        kill_process(trueup, signal).unwrap();
        assert!(!git.wait().unwrap().success());
        assert_eq!(state(), before);
        if signal == Signal::KILL {
            kill_process(grandchild, signal).unwrap();
        } else {
            assert_eq!(worktrees(), (0, 0));
        }
        eventually(|| has_ended(grandchild));
    }
    commit(repo.write(repo.beside("home/quick"), "").stage_all(), &[]).exits(0);
    assert_eq!(worktrees(), (0, 0));
}

#[test]
fn an_edit_made_during_the_run_survives() {
    let repo = repo_with(&command("slow", "echo typed meanwhile > $HOME/../repo/a.txt", ""));
    commit(repo.write("a.txt", "staged").stage_all().write("a.txt", "unstaged"), &[]).exits(0);
    assert_eq!((repo.git(&["show", "HEAD:a.txt"]), repo.read("a.txt")), ("staged".into(), "typed meanwhile\n".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_shown_what_is_still_running() {
    use std::io::Read;

    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

    use crate::support::BINARY;

    let repo = repo_with(&command("patient", "until test -e $HOME/seen; do sleep 0.05; done", "timeout = '30s'"));
    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let terminal = std::fs::File::options().write(true).open(ptsname(&master, []).unwrap().to_str().unwrap()).unwrap();
    let mut trueup =
        repo.command(BINARY).arg("check").env("TERM", "xterm").stdout(Stdio::null()).stderr(terminal).spawn().unwrap();
    let (mut screen, mut shown) = (std::fs::File::from(master), Vec::new());
    while !String::from_utf8_lossy(&shown).contains("running patient") {
        let mut buffer = [0; 256];
        let count = screen.read(&mut buffer).expect("it ended without showing progress");
        shown.extend(&buffer[..count]);
    }
    repo.write(repo.beside("home/seen"), "");
    assert!(trueup.wait().unwrap().success());
}
