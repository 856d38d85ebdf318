use serde_json::json;

use super::{command, repo_with};
use crate::support::NONE;

#[test]
fn lines_become_located_findings_in_every_format() {
    let script = r#"echo "checking"; echo "$PWD/a.txt:2:5: too wordy"; printf "\033[1m./b.txt\033[0m:99: past the end\r\n" >&2; echo "gone.txt:1: elsewhere"; exit 1"#;
    let repo = repo_with(&command("lint", script, "output = 'lines'"));
    let expected = [
        "high commands/lint a.txt:2 too wordy",
        "high commands/lint b.txt:2 past the end",
        "high commands/lint trueup.toml:2 lint",
    ];
    assert_eq!(repo.findings(&[]), expected);
    assert_eq!(
        repo.check(&[])["findings"][2]["message"],
        "`lint` failed with exit status 1\nchecking\ngone.txt:1: elsewhere"
    );
    repo.trueup(&["check", "--format", "github"]).exits(1).says("file=a.txt,line=2");
    repo.trueup(&["check", "--format", "sarif"]).exits(1).says("commands/lint").says("too wordy");
    // In a temporary worktree the absolute path is another, and means the same file.
    assert_eq!(repo.write("a.txt", "").findings(&["--rev", "HEAD"]), expected);
}

#[test]
fn the_lines_of_a_passing_command_do_not_block() {
    let repo = repo_with(&command("lint", "echo a.txt:1: a hint", "output = 'lines'"));
    assert_eq!(repo.findings(&[]), ["medium commands/lint a.txt:1 a hint"]);
    repo.trueup(&["check"]).exits(0);
}

#[test]
fn sarif_results_keep_their_level_and_place() {
    let repo = repo_with(&command("scan", "echo progress >&2; cat $HOME/log", "output = 'sarif'"));
    let result = |rule: &str, level: Option<&str>, artifact| {
        let region = json!({"startLine": 2, "startColumn": 5, "endColumn": 10});
        let locations = json!([{"physicalLocation": {"artifactLocation": artifact, "region": region}}]);
        json!({"ruleId": rule, "level": level, "message": {"text": "bad"}, "locations": locations})
    };
    let mut accepted = result("accepted", Some("error"), json!({"uri": "a.txt"}));
    accepted["suppressions"] = json!([{"kind": "inSource"}]);
    let run = json!({
        "tool": {"driver": {"name": "scan", "rules": [{"id": "R1", "defaultConfiguration": {"level": "error"}}]}},
        "originalUriBaseIds": {"SUB": {"uri": format!("file://{}/sub/", repo.root.display())}},
        "results": [
            result("R1", None, json!({"uri": "a.txt"})),
            result("R2", Some("note"), json!({"uri": "c%20d.txt", "uriBaseId": "SUB"})),
            {"ruleId": "R3", "message": {"text": "about the project"}},
            accepted,
        ],
    });
    let log = repo.beside("home/log");
    repo.write("sub/c d.txt", "x\ny\n").write(&log, json!({"version": "2.1.0", "runs": [run]}).to_string());
    let expected = [
        "high commands/scan a.txt:2 R1",
        "low commands/scan sub/c d.txt:2 R2",
        "medium commands/scan trueup.toml:2 R3",
    ];
    assert_eq!(repo.findings(&[]), expected);
    let first = &repo.check(&[])["findings"][0];
    assert_eq!((&first["column"], &first["end_column"], &first["message"]), (&json!(5), &json!(10), &json!("R1: bad")));

    assert_eq!(repo.write(&log, r#"{"runs": []}"#).findings(&[]), NONE);
    repo.write(&log, "").trueup(&["check"]).exits(0).says("skipped (commands/scan)");
    repo.write(&log, "usage: scan").trueup(&["check"]).exits(1).says("did not print a SARIF log").says("usage: scan");
}

#[test]
fn a_flood_of_output_is_cut_to_its_start_and_end() {
    let script = "echo first; dd if=/dev/zero bs=1048576 count=4 2>/dev/null; echo; seq 500; echo last; exit 1";
    let shown = repo_with(&command("noisy", script, "")).trueup(&["check"]);
    shown.exits(1).says("first").says("left out").says("last");
    assert!(shown.stdout.len() < 20_000, "{}", shown.stdout.len());
}

#[test]
fn output_stays_text() {
    let repo = repo_with(&command("odd", r#"printf "\033]0;title\007caf\351\n::error::made up\n"; exit 1"#, ""));
    let shown = repo.trueup(&["check", "--format", "github"]);
    assert!(shown.exits(1).says("made up").stdout.lines().all(|line| !line.trim_start().starts_with("::error::made")));
    repo.trueup(&["check"]).says(r"caf\xe9").never_says("\x1b");
}
