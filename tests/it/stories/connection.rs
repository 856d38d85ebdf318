//! Finding, trusting, starting and outliving the server.

use serde_json::json;

use super::{Board, Fault, columns};
use crate::support::{BINARY, Ran};

fn one_behind() -> Board {
    let mut board = Board::new(1);
    board.recorded("UAT/A-1", "ready");
    board
}

#[track_caller]
fn assert_server_is_gone(board: &Board) {
    // On a slow machine, a time limit may end it before it has written anything.
    let Some(pid) = board.stored().pid else { return };
    #[cfg(unix)]
    assert!(rustix::process::test_kill_process(rustix::process::Pid::from_raw(pid as i32).unwrap()).is_err());
    #[cfg(not(unix))]
    Ran::of(board.repo.command("tasklist").args(["/FI", &format!("PID eq {pid}")])).never_says(&pid.to_string());
}

#[test]
fn the_server_starts_only_once_trusted_and_only_for_its_rules() {
    let board = one_behind();
    let repo = &board.repo;
    board.serve().repo.commit("start");
    repo.trueup(&["audit", "stories", "--fix"]).exits(0).says("the knowledge base server is not trusted in this clone");
    repo.trueup(&["check", "--trust", "--select", "stories/duplicate,stories/deferred-write"]).exits(0);
    repo.trueup(&["install"])
        .exits(0)
        .says("the knowledge base server")
        .says("TRUEUP_TEST_DATABASE")
        .never_says("database.json");
    board.stories(&["backlog/A-2"]).repo.stage_all().git(&["commit", "-qm", "next"]);
    repo.trueup(&["check", "--since", "HEAD^"]).exits(0);
    assert_eq!(board.stored().pid, None);

    repo.trueup(&["audit", "stories"]).exits(0).says("UPDATE NEEDED");
    assert_server_is_gone(&board);
    repo.trueup(&["doctor"]).says("the knowledge base server").never_says("database.json");
    repo.write(".mcp.json", repo.read(".mcp.json").replace("database.json", "other.json"));
    repo.trueup(&["audit", "stories"]).says("is not trusted in this clone");
}

#[test]
fn the_server_can_be_named_in_any_of_its_places() {
    let board = one_behind();
    let (repo, entry) = (&board.repo, board.entry());
    let is_reached = |config: &str| {
        repo.write("trueup.toml", format!("[stories.knowledge-base]\n{config}"));
        let mut audit = repo.command(BINARY);
        Ran::of(audit.args(["audit", "stories", "--trust"]).env("SANDBOX", repo.beside("")))
            .exits(0)
            .says("UPDATE NEEDED");
    };
    let run = json!([&[entry["command"].clone()], &entry["args"].as_array().unwrap()[..]].concat());
    is_reached(&format!("run = {run}\nenv.TRUEUP_TEST_DATABASE = '${{SANDBOX}}/${{UNSET:-database}}.json'"));
    repo.write(
        repo.beside("user.json"),
        json!({"projects": {repo.root.to_str().unwrap(): {"mcpServers": {"kb": entry}}}}).to_string(),
    );
    is_reached("config = '${SANDBOX}/user.json'\nserver = 'kb'");
    board
        .serve()
        .repo
        .write(".gitignore", ".mcp.json")
        .write(".mcp.json", format!("\u{FEFF}{}", repo.read(".mcp.json")));
    is_reached("");
}

#[test]
fn a_server_that_cannot_be_started_is_an_error_that_says_why() {
    let board = one_behind();
    board.repo.write("trueup.toml", "[stories.knowledge-base]\n");
    board.audit(&[]).exits(2).says("cannot read `.mcp.json`");
    let named = |entry| json!({"mcpServers": {"knowledge-base": entry}}).to_string();
    for (file, problem) in [
        ("{}".to_owned(), "has no server named `knowledge-base`"),
        (r#"{"mcpServers": {"knowledge-base": "hunter2"#.to_owned(), "is not valid JSON"),
        (named(json!({"type": "http"})), "it has no `command`"),
        (named(json!({"command": "git", "env": "hunter2"})), "`env` must be an object of strings"),
        (
            named(json!({"command": "no-such-program", "args": ["db://me:hunter2@host"]})),
            "(`no-such-program`, from .mcp.json) could not be started",
        ),
        (named(json!({"command": "git", "env": {"KEY": "hunter2${UNSET}"}})), "the variable `UNSET` is not set"),
    ] {
        board.repo.write(".mcp.json", file);
        board.audit(&[]).exits(2).says(problem).never_says("hunter2").never_says("INSERT");
    }
}

#[test]
fn a_server_that_dies_is_named_without_its_environment() {
    for moment in ["initialize", "kb_list_stories", "kb_update_story_status"] {
        let mut board = one_behind();
        board.with_fault(Fault::Dies(moment.into()));
        board.repo.write("trueup.toml", "[stories.knowledge-base.env]\nDATABASE_URL = 'db://me:hunter2@host'");
        let ran = board.audit(&["--fix"]);
        ran.exits(2).says("the knowledge base server (`").says("its log ends: cannot reach ${DATABASE_URL}");
        ran.says("A. DUPLICATE").never_says("hunter2").never_says("INSERT").never_says("1 KB states updated");
    }
}

#[test]
fn a_failure_is_never_read_as_an_empty_knowledge_base() {
    for (fault, cause) in [
        (Fault::Errs("kb_list_stories".into()), "DATABASE_ERROR: the pool is exhausted"),
        (Fault::Errs("kb_get_story".into()), "failed `kb_get_story`"),
        (Fault::Answers("kb_list_stories".into(), json!({"rows": []})), "a reply of another shape"),
        (Fault::Answers("kb_get_story".into(), json!({})), "a reply of another shape"),
    ] {
        let mut board = one_behind();
        board.with_fault(fault).stories(&["backlog/NEW-1"]);
        board.audit(&["--fix"]).exits(2).says(cause).never_says("INSERT").never_says("Applying");
        let report = board.repo.check(&["--select", "stories/state", "--trust"]);
        assert_eq!(report["findings"], json!([]));
        assert!(
            matches!(&columns(&report["checks"], &["status", "reason"])[..], [only] if only.starts_with("skipped") && only.contains(cause))
        );
    }
}

#[test]
fn a_server_that_hangs_is_timed_out_once_and_ended() {
    for moment in ["initialize", "kb_list_stories"] {
        let mut board = one_behind();
        board
            .with_fault(Fault::Hangs(moment.into()))
            .repo
            .write("trueup.toml", "[stories.knowledge-base]\ntimeout = '2s'");
        board.audit(&[]).exits(2).says("timed out").says("within 2s").says("C. WORKTREES (skipped)");
        assert_server_is_gone(&board);
    }
}

#[test]
fn a_server_that_is_noisy_or_will_not_leave_still_serves() {
    for fault in [Fault::Noise, Fault::Lingers] {
        let mut board = one_behind();
        board.with_fault(fault).audit(&["--fix"]).exits(0).says("1 KB states updated").never_says("log log");
        assert_server_is_gone(&board);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_the_server_too() {
    use std::io::Read;
    let mut board = one_behind();
    board.with_fault(Fault::Hangs("kb_list_stories".into()));
    // The server inherits this pipe and nothing else keeps it, so it closes when the server ends.
    let mut audit = board.repo.command("sh");
    audit.args(["-c", r#"exec "$0" audit stories --trust 3>&1"#, BINARY]).stdout(std::process::Stdio::piped());
    let mut audit = audit.spawn().unwrap();
    let is_hanging = || board.repo.read(board.repo.beside("database.json")).contains(r#""hangs":true"#);
    while !is_hanging() && audit.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    rustix::process::kill_process(rustix::process::Pid::from_child(&audit), rustix::process::Signal::TERM).unwrap();
    let (mut pipe, (sender, closed)) = (audit.stdout.take().unwrap(), std::sync::mpsc::channel());
    std::thread::spawn(move || sender.send(pipe.read_to_end(&mut Vec::new()).is_ok()));
    assert_eq!(closed.recv_timeout(std::time::Duration::from_secs(60)), Ok(true));
    assert!(!audit.wait().unwrap().success());
}
