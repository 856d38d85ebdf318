//! Each check of the files: first where it must stay silent, then where it fires.

use super::*;

#[test]
fn required_fields() {
    let project = Project::per_track(&[("a", "pending"), ("b", "archived"), ("c", "pending")]);
    project.replace("tracks/a/meta.yaml", "updated: '2031-05-04'\n", "").finds(&[]);
    project.replace("tracks/a/meta.yaml", "'2031-05-02'", "''").replace("tracks/b/meta.yaml", "title: A track\n", "");
    project.replace("tracks/c/meta.yaml", "status: pending\n", "");
    project.finds(&["1.1 high a/meta.yaml:4 manual", "1.1 note b/meta.yaml:1 manual", "1.1 high c/meta.yaml:1 manual"]);
    Project::central(&[("a", "pending")])
        .replace("tracks.yaml", "A track", "")
        .finds(&["1.1 high tracks.yaml:1 manual"]);
}

#[test]
fn statuses() {
    let project = Project::per_track(&[("a", "pending"), ("b", "completed"), ("c", "archived")]);
    project.finds(&[]).track("d", "Completed", "").finds(&["1.2 high d/meta.yaml:2 manual"]);
    project.repo.trueup(&["check"]).exits(1).says("tracks/invalid-status 1.2").says("did you mean `completed`?");
    Project::central(&[("a", "pending"), ("b", "done")]).finds(&["1.2 high tracks.yaml:2 manual"]);
}

#[test]
fn types() {
    let project = Project::per_track(&[("a", "pending"), ("b", "completed")]);
    project.replace("tracks/a/meta.yaml", "feature", "research").finds(&[]);
    project.replace("tracks/a/meta.yaml", "research", "spike").replace("tracks/b/meta.yaml", "feature", "spike");
    project.finds(&["1.3 medium a/meta.yaml:3 manual", "1.3 note b/meta.yaml:3 manual"]);
    project.repo.write("trueup.toml", "[tracks]\nextra-types = ['spike']\n");
    project.finds(&[]);
}

#[test]
fn unique_ids() {
    let project = Project::per_track(&[("a", "completed")]);
    project.put("tracks/_archive/b/meta.yaml", meta("archived", "")).finds(&[]);
    project.put("tracks/_archive/a/meta.yaml", meta("archived", "")).finds(&["1.4 high _archive/a/meta.yaml:1 manual"]);

    let project = Project::central(&[("a", "archived")]);
    project.put("tracks/_archive/a/track.yaml", track_file("a", "pending")).finds(&[]);
    project
        .put("tracks.yaml", line("a", "archived") + &line("a", "completed"))
        .finds(&["1.4 high tracks.yaml:2 manual"]);
}

#[test]
fn registry_order() {
    let in_order = |ids: [&str; 2]| Project::central(&ids.map(|id| (id, "completed")));
    in_order(["a", "a-1"]).finds(&[]);
    in_order(["a-1", "a"]).finds(&[]);
    in_order(["b", "a"]).finds(&["1.5 low tracks.yaml:2 safe"]);
}

#[test]
fn dates() {
    let project = Project::per_track(&[("a", "pending"), ("b", "completed")]);
    project.replace("tracks/a/meta.yaml", "'2031-05-02'", "2031-05-02").replace(
        "tracks/a/meta.yaml",
        "'2031-05-04'",
        "''",
    );
    project.replace("tracks/a/track.yaml", "spec:", "created: 2031-05-02T09:00:00Z\nspec:").finds(&[]);
    project.replace("tracks/a/meta.yaml", "05-02", "05-02T09:00:00Z").replace("tracks/a/meta.yaml", "''", "2031-02-30");
    project.replace("tracks/b/meta.yaml", "2031-05-02", "02/05/2031");
    project.finds(&["1.6 low a/meta.yaml:4 safe", "1.6 low a/meta.yaml:5 manual", "1.6 note b/meta.yaml:4 manual"]);
}

#[test]
fn an_active_track_has_its_file() {
    let project = Project::per_track(&[("a", "pending"), ("b", "completed")]);
    project.delete("tracks/b/track.yaml").finds(&[]);
    project.delete("tracks/a/track.yaml").finds(&["2.1 high a/meta.yaml:1 manual"]);
    let project = Project::central(&[("a", "archived"), ("b", "pending")]);
    project.finds(&[]).delete("tracks/b/track.yaml").finds(&["2.1 high tracks.yaml:2 manual"]);
}

#[test]
fn directories_are_registered() {
    let project = Project::per_track(&[("a", "completed")]);
    project.put("tracks/_drafts/x/track.yaml", "id: x\n").put("tracks/README.md", "").put("tracks/a/notes/x.md", "");
    project.finds(&[]).directory("b").put("tracks/c/spec.md", "# Old\n").put("tracks/d/track.yaml", "title: a: b\n");
    project.finds(&[
        "2.2 high b/track.yaml:1 safe",
        "2.2 high c/spec.md:1 manual",
        "2.2 high d/track.yaml:1 manual",
        "X.1 high d/track.yaml:1 manual",
    ]);
    Project::central(&[("a", "pending")]).finds(&[]).directory("b").finds(&["2.2 high b/track.yaml:1 unsafe"]);
}

#[test]
fn statuses_agree() {
    let project = Project::per_track(&[("a", "completed"), ("b", "archived"), ("c", "pending")]);
    project.replace("tracks/b/track.yaml", "pending", "Completed").finds(&[]);
    project.replace("tracks/a/track.yaml", "pending", "in-progress").replace(
        "tracks/c/track.yaml",
        "pending",
        "completed",
    );
    project.finds(&["2.3 high a/track.yaml:3 safe", "2.3 high c/track.yaml:3 unsafe"]);
}

#[test]
fn spec_and_plan() {
    let project = Project::per_track(&[("a", "pending"), ("b", "completed")]);
    project.put("tracks/b/track.yaml", "id: b\n").finds(&[]);
    project.put("tracks/a/track.yaml", "spec:\n  summary: x\nplan: []\n").finds(&["2.4 medium a/track.yaml:3 manual"]);
}

#[test]
fn the_legacy_registry_is_deleted_only_when_it_holds_nothing_else() {
    let project = Project::per_track(&[("a", "pending")]);
    project.finds(&[]);
    for deletable in ["# Registry\n", "tracks: {}\n", &line("a", "pending"), "tracks:\n  a:\n    title: A\n"] {
        project.put("tracks.yaml", deletable).finds(&["2.5 medium tracks.yaml:1 safe"]);
    }
    for needed in [&line("b", "completed"), "tracks:\n  b:\n    title: B\n"] {
        project.put("tracks.yaml", needed).finds(&["2.5 medium tracks.yaml:1 manual"]);
    }
    project
        .put("tracks.yaml", "a: {\"title\n")
        .finds(&["2.5 medium tracks.yaml:1 manual", "X.1 note tracks.yaml:1 manual"]);
    assert_eq!(described(&Project::central(&[("a", "pending")]).repo.check(&[])), ["2.5 note tracks.yaml:1 manual"]);
}

#[test]
fn dependencies_exist() {
    let project = Project::per_track(&[("b", "completed")]);
    project.track("a", "pending", "deps:\n- b\n").track("c", "completed", "deps:\n- gone\n").finds(&[]);
    project.track("a", "pending", "deps:\n- b\n- gone\n- loose\n").directory("loose").put(DEPS, "gone: []\n");
    project.finds(&[
        "3.1 high a/meta.yaml:8 unsafe",
        "3.1 note deps.yaml:1 manual",
        "2.2 high loose/track.yaml:1 safe",
    ]);

    let project = Project::central(&[("a", "pending"), ("b", "completed")]);
    project.put(DEPS, "a:\n  - b\n").finds(&[]).put(DEPS, "a:\n  - gone\n\nlost:\n  - gone\n");
    project.finds(&["3.1 high deps.yaml:2 unsafe", "3.1 high deps.yaml:4 safe"]);
}

#[test]
fn waiting_on_a_finished_track() {
    let project = Project::per_track(&[("met", "completed"), ("dropped", "archived")]);
    project.track("a", "pending", "deps:\n- met\n").track("b", "completed", "deps:\n- dropped\n").finds(&[]);
    project.put("tracks/_archive/moved/meta.yaml", meta("completed", ""));
    project.put("compactions.yaml", "4f1c2ab: {\"completed\":1,\"archived\":0,\"track_ids\":[\"old\"]}\n");
    let index = r#"{"track_ids": ["won", "lost"], "track_count": 2, "completed": 1, "archived": 1}"#;
    project.put("tracks/_compacted/1.json", index);
    project.put("tracks/_compacted/1.tar.gz", tarball(&[("won", "completed"), ("lost", "archived")]));
    project.track("a", "pending", "deps:\n- dropped\n- moved\n- old\n- won\n- lost\n");
    let findings = |won: &str| {
        let fixes = (7..).zip(["unsafe", "unsafe", "safe", won, "unsafe"]);
        fixes.map(|(line, fix)| format!("3.2 medium a/meta.yaml:{line} {fix}")).collect::<Vec<_>>()
    };
    assert_eq!(described(&project.repo.check(&[])), findings("safe"));
    project.put("tracks/_compacted/1.tar.gz", "damaged");
    assert_eq!(described(&project.repo.check(&[])), findings("unsafe"));

    let project = Project::central(&[("a", "pending"), ("b", "completed")]);
    project.put(DEPS, "a:\n  - b\n\nb: []\n").finds(&["3.2 medium deps.yaml:4 safe"]);
}

#[test]
fn a_self_dependency_is_not_also_a_cycle() {
    let project = Project::new();
    project.track("a", "pending", "deps: []\n").finds(&[]);
    project.track("a", "pending", "deps:\n- a\n").track("b", "completed", "deps: [b]\n");
    project.finds(&["3.3 high a/meta.yaml:7 safe", "3.3 note b/meta.yaml:6 manual"]);
    Project::central(&[("a", "pending")]).put(DEPS, "a:\n  - a\n").finds(&["3.3 high deps.yaml:2 safe"]);
}

#[test]
fn cycles_are_shown_as_a_path_once_for_each_group() {
    let project = Project::new();
    project.track("a", "pending", "deps: [b, c]\n").track("b", "pending", "deps: [c]\n");
    project.track("c", "completed", "deps: [a]\n").finds(&[]);
    project.track("c", "pending", "deps: [a]\n").track("x", "pending", "deps: [y]\n").track("y", "pending", "");
    project.put(DEPS, "y:\n  - x\n");
    project.finds(&[
        "3.4 critical a/meta.yaml:6 manual",
        "X.3 medium deps.yaml:2 unsafe",
        "3.4 critical x/meta.yaml:6 manual",
    ]);
    project.repo.trueup(&["check"]).says("a -> c -> a").says("3 tracks in all").says("deps.yaml:2: depends on `x`");
}

#[test]
fn dependency_order() {
    let project = Project::central(&[("a", "pending"), ("b", "pending"), ("c", "completed")]);
    project.put(DEPS, "a:\n  - c\n  - b\n\nb: []\n").finds(&[]);
    project.put(DEPS, "b: []\n\na: []\n").finds(&["3.5 low deps.yaml:3 safe"]);
    let project = Project::per_track(&[("a", "pending"), ("b", "pending")]);
    project.put(DEPS, "b: []\n\na: []\n").finds(&["3.5 note deps.yaml:3 manual"]);
}

#[test]
fn pairs_in_the_conflicts_file() {
    let project = Project::central(&[("a", "pending"), ("b", "pending"), ("c", "pending"), ("d", "completed")]);
    let sound = "a/b: {\"risk\":\"low\"}\na/c:\n  note: no risk given\n";
    project.put(CONFLICTS, sound).finds(&[]);
    for (pair, expected) in [
        ("a/gone: {}", "4.1 high conflicts.yaml:4 safe"),
        ("c/b: {}", "4.2 medium conflicts.yaml:4 safe"),
        ("b/b: {}", "4.2 medium conflicts.yaml:4 safe"),
        ("a/d: {}", "4.3 medium conflicts.yaml:4 safe"),
        ("b/c:\n  risk: severe", "4.4 low conflicts.yaml:5 manual"),
        ("a/b:\n  risk: low", "4.5 medium conflicts.yaml:4 safe"),
        ("a/b: {\"risk\":\"high\"}", "4.5 medium conflicts.yaml:4 unsafe"),
        ("a: {}", "X.1 high conflicts.yaml:4 manual"),
    ] {
        project.put(CONFLICTS, format!("{sound}{pair}\n")).finds(&[expected]);
    }
}

#[test]
fn pairs_in_meta_files() {
    let project = Project::per_track(&[("done", "completed")]);
    project.track("a", "pending", "conflicts:\n- peer: b\n").track(
        "b",
        "pending",
        "conflicts:\n- peer: a\n  risk: high\n",
    );
    project.finds(&[]).put(CONFLICTS, "b/a: {}\n");
    project.track("a", "pending", "conflicts:\n- peer: b\n- peer: gone\n- peer: done\n- peer: b\n  risk: medium\n");
    project.replace("tracks/b/meta.yaml", "high", "severe").track("done", "completed", "conflicts:\n- peer: b\n");
    project.finds(&[
        "4.1 high a/meta.yaml:8 safe",
        "4.3 note a/meta.yaml:9 manual",
        "4.5 medium a/meta.yaml:10 safe",
        "4.4 low b/meta.yaml:8 manual",
        "4.2 note conflicts.yaml:1 manual",
        "4.3 medium done/meta.yaml:7 safe",
    ]);
}

#[test]
fn configuration() {
    let project = Project::per_track(&[("a", "pending")]);
    project.finds(&[]).put("config.yaml", "# Settings\nproject_name: ''\n");
    project.finds(&["6.3 medium config.yaml:1 manual", "6.3 note config.yaml:2 manual"]);
    project.delete("config.yaml").put("product.md", "# Shop\n").finds(&["6.1 medium product.md:1 manual"]);
}

#[test]
fn roll_ups_report_only_when_asked_for() {
    let project = Project::central(&[("a", "pending")]);
    let roll_ups = ["--select", "tracks/inactive-dependency,tracks/inactive-conflict,tracks/directory-mismatch"];
    assert_eq!(described(&project.repo.check(&roll_ups)), [""; 0]);
    project.directory("b").put(DEPS, "x: []\n").put(CONFLICTS, "a/x: {}\n");
    project.finds(&["2.2 high b/track.yaml:1 unsafe", "4.1 high conflicts.yaml:1 safe", "3.1 high deps.yaml:1 safe"]);
    let expected = ["8.3 high b/track.yaml:1 unsafe", "8.2 high conflicts.yaml:1 safe", "8.1 high deps.yaml:1 safe"];
    assert_eq!(described(&project.repo.check(&roll_ups)), expected);
}

#[test]
fn a_track_file_names_its_directory() {
    let project = Project::per_track(&[("a", "pending"), ("b", "completed")]);
    project.replace("tracks/a/track.yaml", "id: a\n", "id: first\nid: a\n").finds(&[]);
    project.replace("tracks/a/track.yaml", "id: a\n", "").replace("tracks/b/track.yaml", "id: b", "id: c");
    project.finds(&["X.2 medium a/track.yaml:1 unsafe", "X.2 note b/track.yaml:1 manual"]);
}

#[test]
fn a_dependency_that_the_scheduler_does_not_see() {
    let project = Project::per_track(&[("b", "pending"), ("c", "completed")]);
    project.track("a", "pending", "deps:\n- b\n").put(DEPS, "a:\n  - b\n  - c\n").finds(&[]);
    project.track("a", "pending", "").finds(&["X.3 medium deps.yaml:2 unsafe"]);
}

#[test]
fn repeated_keys() {
    let project = Project::central(&[("a", "pending"), ("b", "completed")]);
    project.put(DEPS, "a:\n  - b\n").finds(&[]);
    project.put(DEPS, "a: []\n\na:\n  - b\n").finds(&["X.4 medium deps.yaml:3 safe"]);
    project.put(DEPS, "a:\n  - b\n\na: []\n").finds(&["X.4 medium deps.yaml:4 unsafe"]);
}

#[test]
fn the_config_can_raise_a_note_and_move_the_directory() {
    let repo = TestRepo::with(&[
        ("trueup.toml", "[rules]\n'tracks/missing-setting' = 'high'\n\n[tracks]\ndirectory = './plans/kf/'\n"),
        ("plans/kf/config.yaml", "primary_branch: main\n"),
    ]);
    assert_eq!(repo.findings(&[]), ["high tracks/missing-setting plans/kf/config.yaml:1 project_name"]);
    repo.write("trueup.toml", "[tracks]\ndirectory = '../kf'\n").trueup(&["check"]).exits(2).says("trueup.toml:2");
}
