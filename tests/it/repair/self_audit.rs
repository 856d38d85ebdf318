use serde_json::{Value, json};

use super::*;
use crate::support::{BINARY, Ran};

pub(super) fn audit(repo: &TestRepo, flags: &[&str], code: i32) -> Value {
    repo.trueup(&[&["self-audit", "--format", "json"], flags].concat()).exits(code).json()
}

/// The values of one field in a list of the report.
pub(super) fn column(report: &Value, list: &str, field: &str) -> Value {
    report[list].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn committed(files: &[(&str, &str)]) -> TestRepo {
    let repo = renamed(files);
    repo.commit("rename");
    repo
}

/// A finding that no fix mends.
fn with_a_deleted_file() -> TestRepo {
    let repo = renamed(&[("CLAUDE.md", "Payments are in `src/pay.ts`.\n"), ("src/pay.ts", "export const pay = 2;\n")]);
    repo.remove("src/pay.ts").commit("rename and remove");
    repo
}

#[test]
fn the_result_is_a_branch_and_the_users_work_is_untouched() {
    let repo = committed(&[]);
    repo.write("AGENTS.md", "unstaged").write("staged.txt", "").git(&["add", "staged.txt"]);
    let before = State::of(&repo);
    let report = audit(&repo, &["--now", "2031-05-02", "--patch", "../fix.patch", "--report", "../report.md"], 0);
    let branch = report["branch"].as_str().unwrap();
    assert!(branch.starts_with("trueup/self-audit/20310502-"), "{branch}");
    assert_eq!(shown(&repo, &format!("{branch}:AGENTS.md")), MENDED);
    assert_eq!(
        repo.git(&["log", "--format=%s", &format!("main..{branch}")]),
        "fix(self-audit): loop 1 — fix 1 finding in 1 file"
    );
    assert_eq!(column(&report, "loops", "outcome"), json!(["committed", "unchanged"]));
    assert_eq!(
        json!([report["verdict"], report["stopped"], report["score_after"]]),
        json!(["passed", "nothing-new", 100.0])
    );
    let ran =
        column(&report, "checks", "before").as_array().unwrap().iter().filter(|it| it["status"] != "skipped").count()
            as f64;
    assert!((report["score_before"].as_f64().unwrap() - 100.0 * (ran - 1.0) / ran).abs() < 1e-9);
    assert!(repo.read("../report.md").contains("**PASSED.**"), "{}", repo.read("../report.md"));
    repo.git(&["branch", "-D", branch]);
    before.still_holds(&repo);

    repo.git(&["reset", "-q", "--hard"]);
    repo.git(&["am", "../fix.patch"]);
    let clean = audit(&repo, &["--patch", "../fix.patch"], 0);
    assert_eq!((&clean["branch"], column(&clean, "loops", "number")), (&Value::Null, json!([1])));
    assert_eq!(repo.read("../fix.patch"), "");
}

#[test]
fn it_needs_no_work_tree_and_no_identity() {
    let bare = committed(&[("trueup.toml", &command("probe", "git status --short && test -f AGENTS.md", ""))])
        .clone_to("bare", &["--bare"]);
    let mut run = bare.command(BINARY);
    ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"]
        .iter()
        .fold(&mut run, |run, name| run.env_remove(format!("GIT_{name}")));
    Ran::of(run.args(["self-audit", "--trust", "--branch", "review"])).exits(0);
    assert_eq!(shown(&bare, "review:AGENTS.md"), MENDED);
    bare.trueup(&["self-audit", "--branch", "review"]).exits(2).says("exists already");
}

#[test]
fn bad_requests_are_refused() {
    let repo = TestRepo::new();
    repo.trueup(&["self-audit"]).exits(2).says("no commit to audit");
    repo.commit("start").trueup(&["self-audit", "--loops", "11"]).exits(2).says("1..=10");
    repo.trueup(&["self-audit", "--branch", "a..b"]).exits(2).says("cannot name a branch");
    repo.git(&["branch", "trueup"]);
    repo.trueup(&["self-audit"]).exits(2).says("beside the branch `trueup`").says("--branch");
    repo.trueup(&["history"]).exits(0).says("no self-audit has run");
}

#[test]
fn a_red_round_makes_no_branch() {
    let repo = with_a_deleted_file();
    let before = State::of(&repo);
    let report = audit(&repo, &[], 1);
    assert_eq!(column(&report, "findings", "status"), json!(["discarded", "manual"]));
    assert!(report["loops"][0]["obstacles"][0].as_str().unwrap().contains("CLAUDE.md:1"));
    before.still_holds(&repo);
    let report = audit(&repo, &["--allow-existing"], 1);
    assert_eq!(shown(&repo, &format!("{}:AGENTS.md", report["branch"].as_str().unwrap())), MENDED);
}

#[test]
fn severity_decides_what_is_fixed() {
    let cases = [("high", "1", "fixed"), ("medium", "1", "deferred"), ("medium", "2", "fixed"), ("low", "5", "logged")];
    for (severity, loops, status) in cases {
        let repo = committed(&[("trueup.toml", &format!("[rules]\n\"docs/dead-path\" = \"{severity}\"\n"))]);
        let report = audit(&repo, &["--loops", loops], 0);
        assert_eq!(column(&report, "findings", "status"), json!([status]));
        assert_eq!(report["branch"].is_string(), status == "fixed");
    }
}

#[test]
fn a_critical_finding_aborts_its_round_and_two_end_the_run() {
    let link = "See [login](src/login.ts).\n";
    for (links, outcomes, stopped) in
        [(1, json!(["aborted", "unchanged"]), "nothing-new"), (2, json!(["aborted"]), "critical")]
    {
        let repo = committed(&[
            ("trueup.toml", "[rules]\n\"docs/dead-link\" = \"critical\"\n"),
            ("CLAUDE.md", &link.repeat(links)),
        ]);
        let before = State::of(&repo);
        let report = audit(&repo, &["--allow-existing"], 1);
        assert_eq!(column(&report, "loops", "outcome"), outcomes);
        assert_eq!(json!([report["verdict"], report["stopped"]]), json!(["aborted", stopped]));
        before.still_holds(&repo);
    }
}

#[test]
fn a_fix_that_touches_a_protected_path_is_critical_and_not_tried_again() {
    let fixer = command("gen", "test -f done", &format!("fix = {}", shell("touch done; echo >> api.txt")));
    let repo = committed(&[("trueup.toml", &format!("protected = [\"api.txt\"]\n{fixer}")), ("api.txt", "")]);
    let report = audit(&repo, &["--trust", "--allow-existing"], 1);
    assert_eq!(column(&report, "loops", "outcome"), json!(["aborted", "committed"]));
    assert_eq!(
        json!([report["findings"][0]["severity"], report["findings"][0]["path"]]),
        json!(["critical", "api.txt"])
    );
    assert_eq!(repo.git(&["diff", "--name-only", "main", report["branch"].as_str().unwrap()]), "AGENTS.md");
}

#[test]
fn three_rounds_of_small_gains_end_the_run() {
    let restless = command(
        "lint",
        "echo >> \"$HOME/runs\"; echo \"a.txt:1:1: problem $(wc -l < \"$HOME/runs\")\"; exit 1",
        "output = \"lines\"",
    );
    let repo = TestRepo::with(&[("trueup.toml", &restless), ("a.txt", "a\n")]);
    for (loops, played, stopped) in [("10", json!([1, 2, 3]), "small-gains"), ("2", json!([1, 2]), "loop-limit")] {
        let report = audit(&repo, &["--trust", "--loops", loops], 1);
        assert_eq!((column(&report, "loops", "number"), &report["stopped"]), (played, &json!(stopped)));
    }
}

#[test]
fn a_finding_that_comes_back_is_proposed_then_escalated() {
    let repo = with_a_deleted_file();
    let files = |folder: &str| repo.path(".git/trueup").join(folder).read_dir().map_or(0, Iterator::count);
    audit(&repo, &["--allow-existing", "--branch", "first"], 1);
    assert_eq!((files("learnings"), files("tasks")), (0, 0));

    repo.git(&["merge", "-q", "first"]);
    let report = audit(&repo, &[], 1);
    let proposal = report["learnings"][0]["path"].as_str().unwrap();
    assert_eq!(report["learnings"][0]["fingerprint"], report["findings"][0]["fingerprint"]);
    assert!(repo.read(proposal).contains("Seen in 2 runs") && repo.read(proposal).contains("src/pay.ts"));
    assert_eq!((files("learnings"), files("tasks")), (1, 0));

    repo.write(proposal, "my notes").trueup(&["self-audit"]).exits(1).says("**RECURRING** (3 runs)");
    assert_eq!((files("learnings"), files("tasks"), repo.read(proposal)), (1, 1, "my notes".into()));
}

#[test]
fn history_shows_the_last_five_runs_and_their_trend() {
    let repo = committed(&[]);
    for day in 1..=5 {
        audit(&repo, &["--now", &format!("2031-05-0{day}"), "--loops", "1"], 0);
    }
    repo.trueup(&["history"]).says("findings are flat, and the score is flat");
    repo.write("AGENTS.md", MENDED)
        .commit("mend")
        .trueup(&["self-audit", "--now", "2031-05-06"])
        .says("findings are down");
    repo.trueup(&["history"])
        .exits(0)
        .says("Over these 5 runs, findings are down")
        .says("2031-05-02")
        .never_says("2031-05-01");
    let history = repo.trueup(&["history", "--format", "json", "--last", "2"]).json();
    assert_eq!(
        (column(&history, "runs", "finding_count"), column(&history, "runs", "fix_count")),
        (json!([0, 1]), json!([0, 1]))
    );
}

#[test]
fn a_damaged_history_is_kept_and_a_newer_one_is_left_alone() {
    let repo = committed(&[]);
    let file = ".git/trueup/state.sqlite";
    for garbage in ["not a database, but longer than nothing at all", ""] {
        repo.write(file, garbage).trueup(&["history"]).exits(2).says("state.sqlite is damaged");
        let ran = repo.trueup(&["self-audit", "--format", "json"]);
        ran.exits(0).says("is damaged; it is kept as");
        let kept = format!(".git/trueup/state.damaged-{}.sqlite", ran.json()["run_id"].as_str().unwrap());
        assert_eq!(repo.read(kept), garbage);
    }
    rusqlite::Connection::open(repo.path(file)).unwrap().execute_batch("DROP TABLE findings").unwrap();
    repo.trueup(&["self-audit"]).exits(0).says("is damaged; it is kept as");

    rusqlite::Connection::open(repo.path(file)).unwrap().execute_batch("PRAGMA user_version = 2").unwrap();
    repo.trueup(&["self-audit"]).exits(2).says("schema version 2");
}

#[test]
fn two_runs_at_once_are_both_recorded() {
    let repo = committed(&[]);
    let start = || {
        repo.command(BINARY)
            .arg("self-audit")
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap()
    };
    for run in [start(), start()] {
        Ran::from(run.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(column(&repo.trueup(&["history", "--format", "json"]).json(), "runs", "fix_count"), json!([1, 1]));
    assert_eq!(repo.git(&["branch", "--list", "trueup/*"]).lines().count(), 2);
}

#[test]
fn live_state_is_left_to_fix_even_beside_a_committed_repair() {
    let repo = committed(&[(".agent/kf/config.yaml", "project_name: shop\nprimary_branch: main\n")]);
    repo.write(".git/merge.lock/info", "2147483646 2020-01-01T00:00:00Z worker\n");
    let ran = repo.trueup(&["self-audit", "--allow-existing", "--branch", "review"]);
    ran.exits(1).says("tracks/stale-lock").says("it changes this clone, not a commit");
    assert_eq!(shown(&repo, "review:AGENTS.md"), MENDED);
    assert!(repo.path(".git/merge.lock/info").exists());
    repo.trueup(&["fix"]).exits(0);
    assert!(!repo.path(".git/merge.lock").exists());
}
