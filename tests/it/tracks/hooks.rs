//! A change is judged by what it broke.

use super::*;
use crate::incremental;
use crate::support::Random;

#[test]
fn a_commit_that_closes_a_cycle_is_stopped_and_old_faults_stop_nobody() {
    let project = Project::per_track(&[("a", "pending"), ("old", "done")]);
    project.track("b", "pending", "deps:\n- a\n").repo.commit("start");
    project.track("c", "pending", "deps:\n- b\n").repo.stage_all().trueup(&["check", "--staged"]).exits(0);
    project.track("a", "pending", "deps:\n- c\n").repo.stage_all();
    assert_eq!(described(&project.repo.check(&["--staged"])), ["3.4 critical a/meta.yaml:7 manual"]);
    project.repo.trueup(&["check", "--staged"]).exits(1).says("a -> c -> b -> a");
}

#[test]
fn a_change_is_blamed_for_what_it_breaks_in_an_untouched_file() {
    let project = Project::central(&[("a", "pending"), ("b", "pending")]);
    project.repo.commit("start");
    project.put("tracks/c/meta.yaml", meta("completed", "")).repo.stage_all();
    let expected = ["2.5 medium tracks.yaml:1 manual", "2.2 high a/track.yaml:1 safe", "2.2 high b/track.yaml:1 safe"];
    assert_eq!(described(&project.repo.check(&["--staged"]))[..], expected[1..]);
    assert_eq!(described(&project.repo.check(&[])), expected);
}

const IDS: [&str; 5] = ["a", "b", "c", "d", "e"];
/// Not `in-progress`, whose missing branch belongs to no change.
const STATUSES: [&str; 6] = ["pending", "pending", "pending", "completed", "archived", "done"];

fn random_edit(project: &Project, random: &mut Random, may_add_meta: bool) {
    let (id, status) = (random.pick(&IDS), random.pick(&STATUSES));
    let mut lines = |count, write: &dyn Fn(&str, &str, &str) -> String| -> String {
        (0..count).map(|_| write(random.pick(&IDS), random.pick(&IDS), random.pick(&STATUSES))).collect()
    };
    let links = lines(1, &|one, other, _| format!("deps:\n- {one}\nconflicts:\n- peer: {other}\n"));
    let files = [
        ("tracks.yaml".to_owned(), lines(4, &|id, _, status| line(id, status))),
        (DEPS.to_owned(), lines(3, &|one, other, _| format!("{one}:\n  - {other}\n"))),
        (CONFLICTS.to_owned(), lines(2, &|one, other, _| format!("{one}/{other}: {{}}\n"))),
        (format!("tracks/{id}/track.yaml"), track_file(id, status)),
        (format!("tracks/{id}/track.yaml"), format!("id: {id}: broken\n")),
        (format!("tracks/{id}/meta.yaml"), meta(status, &format!("{links}# {}\n", id.repeat(200)))),
    ];
    let choice = random.below(if may_add_meta { files.len() + 3 } else { files.len() - 1 });
    let (path, content) = &files[choice.min(files.len() - 1)];
    if random.one_in(4) && project.has(path) {
        project.delete(path);
    } else {
        project.put(path, content);
    }
}

#[test]
fn an_incremental_run_equals_the_difference_of_two_full_ones() {
    incremental::holds_for("tracks", 4, |repo, random| {
        let project = Project { repo: repo.at(repo.root.clone()) };
        let is_first = !project.has("config.yaml");
        project.put("config.yaml", CONFIG);
        // Histories start in the central layout, and most leave it.
        for _ in 0..if is_first { 10 } else { 3 } {
            random_edit(&project, random, !is_first);
        }
    });
}
