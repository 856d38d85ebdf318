//! `trueup audit tracks`.

use serde_json::json;

use super::*;

impl Project {
    pub fn audit(&self, flags: &[&str]) -> crate::support::Ran {
        self.repo.trueup(&[&["audit", "tracks"], flags].concat())
    }

    pub fn audit_json(&self, flags: &[&str]) -> Value {
        self.audit(&[&["--format", "json"], flags].concat()).json()
    }
}

#[test]
fn the_table_has_every_check_and_each_finding_says_what_to_do() {
    let project = Project::committed(&[("a", "pending"), ("b", "pending")]);
    project.track("a", "pending", "deps:\n- a\n").replace("tracks/b/meta.yaml", "feature", "featur");
    let expected = "\
2 tracks in the per-track layout

Dimension                  Checks  Pass  Warn  Fail  Skip
1. Registry                     6     5     1     0     0
2. Directories                  5     5     0     0     0
3. Dependency graph             5     4     0     1     0
4. Conflict pairs               5     5     0     0     0
5. Worktrees and branches       5     5     0     0     0
6. Configuration                3     3     0     0     0
7. Branch lock                  2     2     0     0     0
8. Cross-references             4     4     0     0     0
X. Additions                    4     4     0     0     0
Total                          39    37     1     1     0

[FAIL] 3.3 tracks/self-dependency  .agent/kf/tracks/a/meta.yaml:7
    `a` depends on itself
    `--fix` will remove the dependency
[WARN] 1.3 tracks/invalid-type  .agent/kf/tracks/b/meta.yaml:3
    `b` has the unknown type `featur`
    ESCALATE: did you mean `feature`?

Repairs applied: 0
Repairs on offer: 1 (`--fix` applies them)
Escalations: 1
Overall: DEGRADED
";
    assert_eq!(project.audit(&[]).exits(1).stdout, expected);
}

#[test]
fn the_verdict_counts_checks_and_not_findings() {
    let project = Project::committed(&[("a", "pending"), ("b", "pending")]);
    let verdict = |expected: &str, code| {
        project.audit(&[]).exits(code).says(&format!("Overall: {expected}"));
    };
    for id in ["a", "b"] {
        let path = format!("tracks/{id}/meta.yaml");
        project.replace(&path, "feature", "spike").replace(&path, "2031-05-02", "soon");
    }
    project.put("tracks.yaml", "");
    verdict("HEALTHY", 0);
    project.put("config.yaml", "project_name: shop\n");
    verdict("DEGRADED", 0);
    project.track("c", "done", "").track("d", "pending", "deps: [d]\n").put("tracks/e/meta.yaml", "[");
    verdict("DEGRADED", 1);
    project.replace("tracks/a/meta.yaml", "A track", "''");
    verdict("CRITICAL", 1);

    let project = Project::new();
    project.track("a", "pending", "deps: [b]\n").track("b", "pending", "deps: [a]\n");
    assert_eq!(project.audit_json(&[])["verdict"], "CRITICAL");
}

#[test]
fn dimension_flags_narrow_the_audit_and_combine() {
    let project = Project::committed(&[("a", "done")]);
    project.track("b", "pending", "deps: [x]\nconflicts:\n- peer: y\n").put("tracks/b/track.yaml", "a: b: c\n");
    project.branches(&["kf/bug/z"]);
    let numbers = |flags: &[&str]| {
        described(&project.audit_json(flags)).iter().map(|finding| &finding[..3]).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(numbers(&["--registry", "--deps"]), "1.2 3.1");
    assert_eq!(numbers(&["--conflicts"]), "4.1");
    assert_eq!(numbers(&["--worktrees", "--directories"]), "5.1 X.1");
    assert_eq!(numbers(&["--full", "--deps"]), "5.1 1.2 3.1 4.1 X.1");
    project.audit(&["--config", "--lock"]).exits(0).says("HEALTHY").never_says("1. Registry");
    let row = json!({"name": "cross-references", "checks": 4, "passed": 2, "warned": 0, "failed": 2, "skipped": 0});
    assert_eq!(project.audit_json(&["--cross-references"])["dimensions"], json!([row]));
}

#[test]
fn a_check_that_did_not_run_is_not_a_pass() {
    let project = Project::new();
    project.repo.write("trueup.toml", "[rules]\n'tracks/invalid-risk' = 'off'\n");
    project.audit(&[]).exits(0).says("there is no commit yet");
    assert_eq!(
        project.audit_json(&[])["total"],
        json!({"checks": 39, "passed": 36, "warned": 0, "failed": 0, "skipped": 3})
    );
}

#[test]
fn primary_audits_that_branch_and_not_the_work_tree() {
    let project = Project::committed(&[("a", "done")]);
    let worker = project.worktree("worker");
    worker.track("a", "completed", "").track("b", "pending", "").repo.commit("mend");
    worker.audit(&[]).exits(0).says("2 tracks");
    worker.audit(&["--primary"]).exits(1).says("1 track in the per-track layout, at main").says("1.2");
    worker.replace("config.yaml", "main", "trunk").audit(&["--primary"]).exits(2).says("`trunk`");
}

#[test]
fn without_the_directory_it_says_how_to_start() {
    TestRepo::new().trueup(&["audit", "tracks"]).exits(2).says(".agent/kf/").says("/kf-setup");
}

#[test]
fn text_from_the_files_cannot_steer_the_terminal() {
    let project = Project::per_track(&[("a", "\"\\e]0;hello\\a\"")]);
    project.audit(&[]).exits(1).says("\\u{1b}]0;hello").never_says("\u{1b}");
}
