//! `trueup audit tracks --fix`.

use super::input::FORMS;
use super::*;

#[test]
fn a_central_registry_is_repaired_line_by_line() {
    let project = Project::central(&[("a", "pending"), ("b", "pending"), ("c", "completed"), ("d", "pending")]);
    let [a, b, c, d] = [line("a", "pending"), line("b", "pending"), line("c", "completed"), line("d", "pending")];
    project.put("tracks.yaml", format!("# Registry\n\n# Urgent\n{b}{}{d}{c}", a.replace("05-02", "05-02T09:00:00Z")));
    project.put(DEPS, "# Graph\n\n# Keep\nb:\n  - b\n  - a\n\n# Done\nc: []\n\nx:\n  - a\n\na: []\n\na:\n  - c\n");
    project.put(
        CONFLICTS,
        "# Pairs\n\nb/a: {\"risk\":\"low\"}\na/c: {}\na/x: {}\nd/d: {}\na/d:\n  risk: high\nd/a: {\"risk\":\"high\"}\n",
    );
    project.put("tracks/c/track.yaml", "status: \"in-progress\"  # by hand\nid: c\n").directory("e");

    project.audit(&["--fix"]).exits(1).says("[FIXED] 3.2").says("Escalations: 1");
    assert_eq!(project.get("tracks.yaml"), format!("# Registry\n\n{a}# Urgent\n{b}{c}{d}"));
    assert_eq!(project.get(DEPS), "# Graph\n\na:\n  - c\n\n# Keep\nb:\n  - a\n");
    assert_eq!(project.get(CONFLICTS), "# Pairs\n\na/b: {\"risk\":\"low\"}\na/d:\n  risk: high\n");
    assert_eq!(project.get("tracks/c/track.yaml"), "status: \"completed\"  # by hand\nid: c\n");
    project.finds(&["2.2 high e/track.yaml:1 unsafe"]);
}

#[test]
fn registering_in_the_central_layout_adds_lines_and_never_a_meta_file() {
    let project = Project::central(&[("m", "completed")]);
    project.directory("a_20310502090000Z").directory("b").directory("z");
    project.audit(&["--fix", "--unsafe", "--now", "2031-06-01"]).exits(0).says("4 tracks in the central");
    let added = |id: &str, day: &str| {
        let fields =
            format!(r#""status":"pending","type":"feature","approved":false,"created":"{day}","updated":"{day}""#);
        format!("{id}: {{\"title\":\"About {id}\",{fields}}}\n")
    };
    let lines = [
        added("a_20310502090000Z", "2031-05-02"),
        added("b", "2031-06-01"),
        line("m", "completed"),
        added("z", "2031-06-01"),
    ];
    assert_eq!(project.get("tracks.yaml"), lines.concat());
    assert!(!project.has("tracks/b/meta.yaml"));
}

#[test]
fn an_orphan_is_registered_unapproved_before_the_leftover_registry_goes() {
    let project = Project::per_track(&[("a", "pending")]);
    project.directory("b").replace(
        "tracks/b/track.yaml",
        "About b",
        "'Billing: it''s late'\ntype: bug\ncreated: 2031-05-02T09:00:00Z",
    );
    project.directory("c").put("tracks.yaml", line("c", "completed")).put(DEPS, "b:\n  - a\n").repo.stage_all();
    project.audit(&["--fix"]).exits(0).says("Repairs applied: 3").says("HEALTHY");
    let expected = "title: 'Billing: it''s late'\nstatus: pending\ntype: bug\napproved: false\n\
        created: '2031-05-02'\nupdated: '2031-05-02'\ndeps:\n- a\n";
    assert_eq!(project.get("tracks/b/meta.yaml"), expected);
    assert!(project.get("tracks/c/meta.yaml").contains("status: completed") && !project.has("tracks.yaml"));
}

#[test]
fn meta_files_keep_their_shape() {
    let project = Project::per_track(&[("b", "pending"), ("dropped", "archived")]);
    project.put("tracks/_compacted/1.json", r#"{"track_ids":["old","older"],"track_count":2,"completed":2}"#);
    let links = "deps:\n- old\n- a\n- older\nconflicts:\n- peer: x\n  note: |\n    two\n\n    parts\n- peer: b\n- peer: b\nmine: 1\n";
    project.track("a", "pending", links).replace("tracks/a/meta.yaml", "'2031-05-02'", "2031/5/2");
    project.track("c", "pending", "deps:\n- dropped\n- typo\n");
    project.audit(&["--fix"]).exits(1).says("Escalations: 2");
    assert_eq!(project.get("tracks/a/meta.yaml"), meta("pending", "deps: []\nconflicts:\n- peer: b\nmine: 1\n"));
    assert_eq!(project.get("tracks/c/meta.yaml"), meta("pending", "deps:\n- dropped\n- typo\n"));
    project.audit(&["--fix", "--unsafe"]).exits(0);
    assert_eq!(project.get("tracks/c/meta.yaml"), meta("pending", "deps: []\n"));
}

#[test]
fn guesses_wait_for_unsafe() {
    let project = Project::per_track(&[("a", "pending"), ("b", "pending"), ("c", "pending"), ("d", "pending")]);
    project.put(DEPS, "a:\n  - b\n  - c\n").put("tracks/d/track.yaml", track_file("copy", "completed"));
    project.track("b", "pending", "conflicts:\n- peer: c\n  risk: low\n- peer: c\n  risk: high\n").repo.commit("start");
    project.audit(&["--fix"]).exits(1).says("Repairs applied: 0").says("Escalations: 5");
    assert_eq!(project.repo.git(&["status", "--porcelain"]), "");
    project.audit(&["--fix", "--unsafe"]).exits(0);
    assert_eq!(project.get("tracks/a/meta.yaml"), meta("pending", "deps:\n- b\n- c\n"));
    assert_eq!(project.get("tracks/b/meta.yaml"), meta("pending", "conflicts:\n- peer: c\n  risk: high\n"));
    assert_eq!(project.get("tracks/d/meta.yaml"), meta("completed", ""));
    assert_eq!(project.get("tracks/d/track.yaml").lines().next(), Some("id: d"));
}

#[test]
fn a_note_is_repaired_only_once_the_config_raises_it() {
    let project = Project::per_track(&[("a", "completed")]);
    project.put(DEPS, "# Graph\n\na: []\n").repo.trueup(&["fix"]).exits(0);
    assert_eq!(project.get(DEPS), "# Graph\n\na: []\n");
    project.repo.write("trueup.toml", "[rules]\n'tracks/finished-dependency' = 'low'\n").trueup(&["fix"]).exits(0);
    assert_eq!(project.get(DEPS), "# Graph\n");
}

#[test]
fn only_the_chosen_dimensions_and_what_parses_are_repaired() {
    let project = Project::central(&[("a", "pending"), ("c", "completed")]);
    project.put(DEPS, "x: [unclosed\n\nc: []\n\na: []\n").put(CONFLICTS, "a/c: {}\n");
    project.audit(&["--fix", "--deps"]).exits(1).says("X.1");
    assert_eq!([project.get(DEPS), project.get(CONFLICTS)], ["x: [unclosed\n\na: []\n", "a/c: {}\n"]);
}

#[test]
fn a_repair_that_would_cause_a_finding_is_escalated_with_the_cause() {
    let project = Project::per_track(&[("a", "pending")]);
    project.put("tracks/b/track.yaml", "title: Only a title\n");
    project.audit(&["--fix"]).exits(1).says("ESCALATE: could not register it").says("tracks/missing-section");
    assert!(!project.has("tracks/b/meta.yaml"));
}

#[test]
fn a_repair_keeps_the_form_that_the_file_was_saved_in() {
    let project = Project::central(&[("a", "pending"), ("b", "pending"), ("c", "completed")]);
    for form in FORMS {
        project.put(DEPS, form("# Café\n\n# Né\nb:\n  - b\n\na: []\n\nc: []\n")).audit(&["--fix"]).exits(0);
        let repaired = std::fs::read(project.repo.path(".agent/kf/tracks/deps.yaml")).unwrap();
        assert_eq!(repaired, form("# Café\n\na: []\n\n# Né\nb: []\n"));
    }
}

#[cfg(unix)]
#[test]
fn a_stale_lock_is_released_and_a_dead_worktree_pruned_from_any_worktree() {
    let project = Project::committed(&[]);
    let [here, gone] = ["here", "gone"].map(|name| project.worktree(name));
    std::fs::remove_dir_all(&gone.repo.root).unwrap();
    let lock = project.stale_lock();
    here.audit(&[]).exits(1).says("Repairs on offer: 1");
    assert!(lock.exists());
    here.audit(&["--fix", "--unsafe"]).exits(0).says("[FIXED] 7.1").says("[FIXED] 5.5").says("HEALTHY");
    assert!(!lock.exists() && !project.repo.git(&["worktree", "list"]).contains("gone"));
}

#[cfg(unix)]
#[test]
fn a_lock_that_may_be_in_use_is_never_touched() {
    let project = Project::committed(&[]);
    let lock = project.lock(std::process::id(), "2020-01-01T00:00:00Z");
    project.audit(&["--fix", "--unsafe"]).exits(0);
    assert!(lock.exists());

    project.lock(super::clone::DEAD_PID, "2998-01-01T00:00:00Z");
    project.audit(&["--fix", "--now", "2999-01-01"]).exits(1).says("left alone");
    assert!(lock.exists());

    project.stale_lock();
    project.repo.write(".git/rebase-apply/head-name", "refs/heads/main\n");
    project.audit(&["--fix", "--unsafe"]).exits(0).says("rebase");
    assert!(lock.exists());
}

#[cfg(unix)]
#[test]
fn debris_and_merged_branches_go_only_with_unsafe_and_unmerged_work_stays() {
    let project = Project::committed(&[("a", "completed"), ("b", "completed")]);
    project.repo.git(&["switch", "-qc", "kf/bug/b"]);
    project.repo.write("work.txt", "not merged\n").commit("work").git(&["switch", "-q", "main"]);
    let lock = project.branches(&["kf/bug/a"]).old_empty_lock();
    let work_branches = || project.repo.git(&["branch", "--list", "kf/*", "--format=%(refname:short)"]);
    project.audit(&["--fix"]).exits(0);
    assert!(lock.exists() && work_branches() == "kf/bug/a\nkf/bug/b");
    project.audit(&["--fix", "--unsafe"]).exits(1).says("not fully merged");
    assert!(!lock.exists() && work_branches() == "kf/bug/b");
}

#[cfg(target_os = "linux")]
#[test]
fn at_a_terminal_the_repairs_are_shown_and_wait_for_a_yes() {
    let project = Project::new();
    let links = || project.get("tracks/a/meta.yaml").replace(&meta("pending", ""), "");
    project.track("a", "pending", "deps:\n- a\n- gone\n");
    let screen = project.repo.converse(&["audit", "tracks"], &["n"]);
    assert!(screen.contains("Repairs on offer: 1") && screen.contains("remove the dependency"), "{screen}");
    assert_eq!(links(), "deps:\n- a\n- gone\n");
    assert!(project.repo.converse(&["audit", "tracks"], &["y"]).contains("Repairs applied: 1"));
    assert_eq!(links(), "deps:\n- gone\n");
    project.repo.converse(&["audit", "tracks", "--fix", "--interactive"], &["y"]);
    assert_eq!(links(), "deps: []\n");
}

#[test]
fn a_leftover_registry_is_deleted_only_if_git_has_a_copy() {
    let project = Project::committed(&[("a", "pending")]);
    project.put("tracks.yaml", line("a", "completed")).audit(&["--fix", "--unsafe"]).says("git has no copy");
    project.repo.commit("add it");
    project.put("tracks.yaml", line("a", "in-progress")).audit(&["--fix"]).says("git has no copy");
    assert!(project.has("tracks.yaml"));
    project.repo.commit("edit it");
    project.audit(&["--fix"]).exits(0);
    assert!(!project.has("tracks.yaml"));
}

#[test]
fn a_missing_worktree_is_pruned_only_on_request_and_never_with_work_in_its_record() {
    let project = Project::committed(&[]);
    let [clean, staged, detached] = ["clean", "staged", "detached"].map(|name| project.worktree(name).repo);
    staged.write("work.txt", "staged\n").stage_all();
    detached.git(&["switch", "-q", "--detach"]);
    detached.write("work.txt", "committed\n").commit("on no branch");
    let [clean, staged, detached] = [clean, staged, detached].map(|worktree| {
        let moved = worktree.root.with_extension("moved");
        std::fs::rename(&worktree.root, &moved).unwrap();
        worktree.at(moved)
    });
    project.repo.trueup(&["fix"]);
    clean.try_git(&["status"]).exits(0);

    project.repo.trueup(&["fix", "--unsafe"]).says("its staged changes").says("on no branch");
    assert!(!project.repo.path(".git/worktrees/clean").exists());
    assert_eq!(staged.git(&["diff", "--cached", "--name-only"]), "work.txt");
    assert_eq!(detached.git(&["log", "-1", "--format=%s"]), "on no branch");
}

#[cfg(unix)]
#[test]
fn a_lock_that_holds_other_files_stays() {
    let project = Project::committed(&[]);
    let lock = project.stale_lock();
    project.repo.write(".git/merge.lock/notes.txt", "mine\n").trueup(&["fix"]).exits(1).says("no part of a lock");
    assert!(lock.join("notes.txt").exists());
}
