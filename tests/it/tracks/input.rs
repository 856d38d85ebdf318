//! Broken, odd and large input.

use super::*;

#[test]
fn a_broken_file_is_located_and_the_rest_is_still_audited() {
    let project = Project::per_track(&[("a", "pending"), ("b", "pending"), ("c", "completed"), ("d", "pending")]);
    project.replace("tracks/a/meta.yaml", "pending\n", "pending\n<<<<<<< HEAD\nx: 1\n=======\nx: 2\n>>>>>>> topic\n");
    project.replace("tracks/b/track.yaml", "Do b", "Do: b").replace("tracks/c/track.yaml", "Do c", "Do: c");
    project.track("d", "pending", "deps:\n- a\n- gone\nconflicts: b\n").put("tracks/e/meta.yaml", "- a list\n");
    project.put("config.yaml", "primary_branch: [main\n").finds(&[
        "X.1 high config.yaml:1 manual",
        "X.1 high a/meta.yaml:3 manual",
        "X.1 high b/track.yaml:5 manual",
        "X.1 note c/track.yaml:5 manual",
        "3.1 high d/meta.yaml:8 unsafe",
        "X.1 high d/meta.yaml:9 manual",
        "X.1 high e/meta.yaml:1 manual",
    ]);
}

#[test]
fn a_bad_line_keeps_its_track_known_and_its_file_unsorted() {
    let project = Project::central(&[("c", "pending"), ("a", "pending"), ("b", "pending")]);
    project.replace("tracks.yaml", "b: {\"title\"", "b: {\"title").put(DEPS, "b: []\n");
    project.finds(&["1.5 low tracks.yaml:2 manual", "X.1 high tracks.yaml:3 manual"]);
}

#[test]
fn the_two_sides_of_a_merge_are_one_finding_and_get_no_fix() {
    let project = Project::central(&[("a", "pending"), ("b", "pending")]);
    let sides = [line("b", "pending"), line("b", "completed")];
    project.put(
        "tracks.yaml",
        format!("{}<<<<<<< HEAD\n{}=======\n{}>>>>>>> x\n", line("a", "pending"), sides[0], sides[1]),
    );
    project.put(DEPS, "a:\n<<<<<<< HEAD\n  - b\n=======\n  - a\n>>>>>>> x\n");
    project.finds(&["X.1 high tracks.yaml:2 manual", "X.1 high deps.yaml:2 manual", "3.3 high deps.yaml:5 manual"]);
}

/// The ways in which an editor may save a text.
pub const FORMS: [fn(&str) -> Vec<u8>; 5] = [
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{FEFF}{text}").into(),
    |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| text.chars().map(|character| character as u8).collect(),
    |text| text.trim_end().into(),
];

#[test]
fn files_as_people_save_them_give_the_same_findings() {
    let project = Project::central(&[("a", "pending")]);
    for form in FORMS {
        project.put("config.yaml", form(CONFIG)).put("tracks/a/track.yaml", form(&track_file("a", "completed")));
        project.put("tracks.yaml", form(&format!("# Café\n\n{}{}", line("a", "pending"), line("b", "done"))));
        project.put(DEPS, form("# Café\n\na:\n  - gone\n")).finds(&[
            "1.2 high tracks.yaml:4 manual",
            "2.3 high a/track.yaml:3 unsafe",
            "3.1 high deps.yaml:4 unsafe",
        ]);
    }
}

#[test]
fn a_registry_past_the_size_limit_is_skipped_and_nothing_is_called_unknown() {
    let project = Project::central(&[("a", "pending")]);
    let registry = std::fs::File::options().write(true).open(project.repo.path(".agent/kf/tracks.yaml")).unwrap();
    registry.set_len(17 << 20).unwrap();
    project.put(DEPS, "a: []\n").finds(&[]);
    let reason = skip_reason(&project.repo.check(&[]), "tracks/unknown-dependency").unwrap();
    assert!(reason.contains("tracks.yaml") && reason.contains("16 MiB"), "{reason}");
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_skipped_by_name() {
    let project = Project::new();
    project.directory("a").repo.symlink(".agent/kf/tracks/a/meta.yaml", "meta.yaml");
    let reason = skip_reason(&project.finds(&[]).repo.check(&[]), "tracks/unparsable").unwrap();
    assert!(reason.contains("a/meta.yaml") && reason.contains("symbolic link"), "{reason}");
}

#[test]
fn a_chain_of_ten_thousand_tracks_is_followed_to_its_end() {
    let (project, id) = (Project::new(), |number: usize| format!("t{:05}", number % 10_000));
    let registry: String = (0..10_000).map(|number| format!("{}: {{\"status\":\"pending\"}}\n", id(number))).collect();
    let ring: String = (0..10_000).map(|number| format!("{}:\n  - {}\n", id(number), id(number + 1))).collect();
    project.put("tracks.yaml", registry).put(DEPS, ring);
    let ran = project.repo.trueup(&["check", "--select", "tracks/dependency-cycle"]);
    ran.exits(1).says("t00000 -> t00001 -> ").says("(9980 more) -> t00000").says("1 finding");
}
