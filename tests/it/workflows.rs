use crate::incremental;
use crate::support::{NONE, Random, TestRepo, brief};

const INDEX: &str = ".agents/state/active-workflows.md";
const FOCUS: &str = ".agents/state/current-focus.md";
const STATES: [&str; 7] = ["active", "blocked", "suspended", "done", "failed", "draft", "abandoned"];
const BLANK_HANDOFF: &str = "# Handoff\n\n**Location**: `here`\n\n## Status\n\nTBD\n\n## Next\n";

fn path(below: &str) -> String {
    format!(".agents/workflows/{below}")
}

/// The first row is on line 5.
fn index(rows: &[(&str, &str)]) -> String {
    let rows: String = rows.iter().map(|(id, state)| format!("| {id} | {state} | ana |\n")).collect();
    format!("# Work\n\n| Workflow ID | State | Owner |\n|---|---|---|\n{rows}")
}

fn dossier(id: &str, state: &str) -> String {
    format!("# {id}\n\n- Lifecycle State: {state}\n\nThe aim of {id} is long enough to outweigh a change of state.\n")
}

fn add_workflow(repo: &TestRepo, id: &str, state: &str) {
    repo.write(path(&format!("{state}/{id}/dossier.md")), dossier(id, state));
    repo.write(path(&format!("{state}/{id}/handoff.md")), format!("# Handoff\n\nCarry on with {id}.\n"));
    repo.write(path(&format!("{state}/{id}/run-log.md")), format!("# Log\n\n## 2031-05-04 began {id}\n"));
}

fn healthy_with(workflows: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::new();
    repo.write(INDEX, index(workflows)).write(FOCUS, "# Focus\n");
    for state in STATES {
        repo.write(path(&format!("{state}/README.md")), state);
    }
    workflows.iter().for_each(|(id, state)| add_workflow(&repo, id, state));
    repo.commit_at("2031-05-04T09:00:00-07:00");
    repo
}

fn healthy() -> TestRepo {
    healthy_with(&[("ft_search", "active"), ("rf_io-v2.1", "draft")])
}

/// Notes included, with the audit's name and its directories left out.
fn found(repo: &TestRepo, flags: &[&str]) -> Vec<String> {
    let report = repo.check(&[&["--select", "workflows"], flags].concat());
    let short = |line: String| {
        [".agents/state/", ".agents/workflows/", "workflows/"].iter().fold(line, |line, part| line.replace(part, ""))
    };
    report["findings"].as_array().unwrap().iter().map(brief).map(short).collect()
}

#[test]
fn no_check_fires_on_a_healthy_tree() {
    let repo = healthy_with(&STATES.map(|state| (state, state)));
    repo.write(path("seeds/ft_idea/notes.md"), "not a workflow").write(path("dossier-template.md"), "- State:\n");
    let report = repo.check(&["--select", "workflows"]);
    assert!(report["checks"].as_array().unwrap().iter().all(|check| check["status"] == "passed"), "{report}");
    assert_eq!(found(&repo, &[]), NONE);
    let expected = "State Check Results:\n\nConsistent: 7 workflows\n\nNo inconsistencies found.\n";
    assert_eq!(repo.trueup(&["audit", "workflows"]).exits(0).stdout, expected);
}

#[test]
fn a_fresh_install_has_no_table_and_is_clean() {
    let repo = TestRepo::with(&[(INDEX, "# Work\n\nRows will go here.\n"), (FOCUS, "Nothing yet.\n")]);
    let ran = repo.trueup(&["audit", "workflows"]);
    ran.exits(0).says("Consistent: 0 workflows").says("- Directory .agents/workflows/failed/ does not exist.");
    assert!(ran.stdout.ends_with("No inconsistencies found.\n"));
    assert_eq!(found(&repo, &[])[0], "note missing-state-directory active-workflows.md:1 abandoned");
}

#[test]
fn skills_and_prompts_do_not_turn_the_audit_on() {
    let files = [".agents/skills/lint/SKILL.md", ".agents/workflows/deploy.md", ".agents/workflows/draft/post/a.md"];
    let repo = TestRepo::with(&files.map(|file| (file, "# Text\n")));
    assert!(!repo.check(&[])["checks"].to_string().contains("workflows/"));
    repo.trueup(&["audit", "workflows"]).exits(2).says("No active-workflows.md found. Cannot perform state check.");
}

#[test]
fn without_the_index_nothing_else_is_checked() {
    let repo = healthy();
    repo.remove(INDEX).remove(&path("draft/rf_io-v2.1/dossier.md"));
    assert_eq!(found(&repo, &["--staged"]), ["high missing-index current-focus.md:1 active-workflows.md"]);
    let expected = "No active-workflows.md found. Cannot perform state check.\n";
    assert_eq!(repo.trueup(&["audit", "workflows"]).exits(1).stdout, expected);
}

#[test]
fn moving_a_workflow_without_its_row_is_stopped_at_the_row_and_the_dossier() {
    let repo = healthy();
    repo.rename(&path("active/ft_search"), &path("suspended/ft_search"));
    let expected = [
        "high wrong-state active-workflows.md:5 ft_search",
        "high dossier-state suspended/ft_search/dossier.md:3 ft_search",
    ];
    assert_eq!(found(&repo, &["--staged"]), expected);
    assert_eq!(found(&repo, &[&path("suspended")]), expected);
    repo.commit("move").write(FOCUS, "Unrelated.\n").stage_all();
    assert_eq!(found(&repo, &["--staged"]), NONE);
}

#[test]
fn rows_are_checked_against_directories() {
    let repo = healthy();
    let rows =
        [("ft_search", "active (blocked)"), ("rf_io-v2.1", "paused"), ("bf_gone", "draft"), ("ft_search", "active")];
    repo.write(INDEX, index(&rows));
    let expected = [
        "high unknown-state active-workflows.md:6 rf_io-v2.1",
        "high missing-directory active-workflows.md:7 bf_gone",
        "high duplicate-row active-workflows.md:8 ft_search",
    ];
    assert_eq!(found(&repo, &[]), expected);
}

#[test]
fn a_directory_needs_a_row_unless_it_is_done() {
    let repo = healthy();
    add_workflow(&repo, "iv_slow", "blocked");
    add_workflow(&repo, "bf_old", "done");
    let expected = ["high orphan blocked/iv_slow/dossier.md:1 iv_slow", "note orphan done/bf_old/dossier.md:1 bf_old"];
    assert_eq!(found(&repo, &[]), expected);
    repo.trueup(&["audit", "workflows"]).says("Consistent: 3 workflows").never_says("bf_old");
    repo.trueup(&["audit", "workflows", "--notes"]).says("- bf_old: found in done/");
}

#[test]
fn completed_rows_are_done_and_an_id_may_be_completed_twice() {
    let repo = healthy();
    let completed = "\n## Completed\n\n| ID | When |\n|-|-|\n| bf_a | May |\n| bf_a | June |\n| rf_io-v2.1 | May |\n";
    repo.write(INDEX, index(&[("ft_search", "active")]) + completed);
    add_workflow(&repo, "bf_a", "done");
    add_workflow(&repo, "bf_a-20310601", "done");
    let expected = [
        "high wrong-state active-workflows.md:13 rf_io-v2.1",
        "note orphan done/bf_a-20310601/dossier.md:1 bf_a-20310601",
    ];
    assert_eq!(found(&repo, &[]), expected);
    assert!(repo.check(&["--select", "workflows"])["findings"][0]["fix"].is_null());
}

#[test]
fn an_id_in_two_directories_has_no_state_to_fix_to() {
    let repo = healthy();
    repo.write(path("failed/ft_search/dossier.md"), dossier("ft_search", "active"));
    let expected = [
        "high duplicate-directory active-workflows.md:5 ft_search",
        "high dossier-state failed/ft_search/dossier.md:3 ft_search",
    ];
    assert_eq!(found(&repo, &[]), expected);
    assert!(repo.check(&["--select", "workflows"])["findings"][1]["fix"].is_null());
}

#[test]
fn every_workflow_needs_a_dossier_and_an_active_one_a_handoff_and_a_log() {
    let repo = healthy();
    for directory in ["active/ft_search", "draft/rf_io-v2.1"] {
        repo.remove(&path(directory)).write(path(&format!("{directory}/notes.md")), "Kept.\n");
    }
    let expected = [
        "high missing-dossier active-workflows.md:5 ft_search",
        "medium missing-handoff active-workflows.md:5 ft_search",
        "medium missing-run-log active-workflows.md:5 ft_search",
        "high missing-dossier active-workflows.md:6 rf_io-v2.1",
    ];
    assert_eq!(found(&repo, &[]), expected);
    repo.trueup(&["audit", "workflows"]).exits(1).says("- rf_io-v2.1: missing dossier.md\n");
    repo.commit("lose files").write(path("draft/rf_io-v2.1/artifacts.md"), "None.\n").stage_all();
    assert_eq!(found(&repo, &["--staged"]), NONE);
}

#[test]
fn a_dossier_without_a_state_is_a_warning() {
    let repo = healthy();
    repo.write(path("active/ft_search/dossier.md"), "# Search\n\n- Lifecycle State:\n");
    repo.write(path("draft/rf_io-v2.1/dossier.md"), "```\nState: draft\n```\n");
    let expected = [
        "medium no-dossier-state active/ft_search/dossier.md:3 ft_search",
        "medium no-dossier-state draft/rf_io-v2.1/dossier.md:1 rf_io-v2.1",
    ];
    assert_eq!(found(&repo, &[]), expected);
    repo.trueup(&["audit", "workflows"]).exits(0).says("Consistent: 2 workflows");
    repo.trueup(&["audit", "workflows", "--fail-on", "medium"]).exits(1);
}

#[test]
fn the_focus_page_may_name_only_workflows_that_exist() {
    let repo = healthy();
    let page =
        "Do ft_search, then rf_io-v2.1.\n\n<!-- bf_hidden -->\nSee ft_util.c and (bf_lost).\n\nbf_lost, xp_own\n";
    repo.write(FOCUS, page);
    assert_eq!(found(&repo, &[]), ["high dangling-focus current-focus.md:4 bf_lost"]);
    repo.write("trueup.toml", "[workflows]\nid-prefixes = [\"xp\"]\n");
    assert_eq!(found(&repo, &[]), ["high dangling-focus current-focus.md:6 xp_own"]);
    repo.remove(FOCUS).write(path("active/ft_search/run-log.md"), "");
    let expected = [
        "high missing-focus active-workflows.md:1 current-focus.md",
        "medium empty-run-log active/ft_search/run-log.md:1 ft_search",
    ];
    assert_eq!(found(&repo, &[]), expected);
}

#[test]
fn a_run_log_that_only_repeats_its_template_is_empty() {
    let repo = healthy();
    let template = "# Log\n\nAdd a line for each step.\n\n```\n### 2031-01-01 sample\n```\n";
    repo.write(path("active/ft_search/run-log.md"), template).write(path("draft/rf_io-v2.1/run-log.md"), "");
    repo.commit("start the log");
    assert_eq!(found(&repo, &[]), NONE);
    repo.write(path("run-log-template.md"), template).stage_all();
    assert_eq!(found(&repo, &["--staged"]), ["medium empty-run-log active/ft_search/run-log.md:1 ft_search"]);
}

#[test]
fn a_template_handoff_goes_stale_on_the_second_day_of_commits() {
    let repo = healthy();
    let finding = |severity: &str, id: &str| format!("{severity} stale-handoff active/{id}/handoff.md:1 {id}");
    repo.write(path("active/ft_search/handoff.md"), BLANK_HANDOFF);
    // The same day for its author, though not in UTC.
    repo.commit_at("2031-05-04T22:00:00-07:00");
    assert_eq!(found(&repo, &[]), [finding("note", "ft_search")]);

    add_workflow(&repo, "bf_new", "active");
    repo.write(path("active/bf_new/handoff.md"), BLANK_HANDOFF);
    repo.write(INDEX, repo.read(INDEX) + "| bf_new | active | ana |\n").stage_all();
    assert_eq!(found(&repo, &["--staged"]), NONE);
    repo.commit_at("2031-05-05T09:00:00-07:00");
    assert_eq!(found(&repo, &[]), [finding("note", "bf_new"), finding("medium", "ft_search")]);

    let shallow = repo.clone_to("shallow", &["--depth", "1"]);
    shallow.write(path("active/bf_new/run-log.md"), "## 2031-05-05\n## 2031-05-06\n");
    assert_eq!(found(&shallow, &[]), [finding("medium", "bf_new"), finding("note", "ft_search")]);
    shallow.trueup(&["audit", "workflows"]).says("- bf_new: handoff.md is stale").says("this clone is shallow");
}

#[test]
fn a_conflicted_file_is_located_and_the_rest_is_still_audited() {
    let repo = healthy();
    let conflict = |ours: &str, theirs: &str| format!("<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> topic\n");
    repo.write(INDEX, index(&[]) + &conflict("| ft_search | done |", "| ft_search | failed |"));
    repo.write(path("active/ft_search/dossier.md"), conflict("- State: done", "- State: failed"));
    repo.write(path("active/ft_search/run-log.md"), format!("## 2031-05-04\n```\n{}```\n", conflict("a", "b")));
    repo.write(path("draft/rf_io-v2.1/dossier.md"), dossier("rf_io-v2.1", "active"));
    let expected = [
        "high merge-conflict active-workflows.md:5 active-workflows.md",
        "high merge-conflict active/ft_search/dossier.md:1 ft_search",
        "high dossier-state draft/rf_io-v2.1/dossier.md:3 rf_io-v2.1",
    ];
    assert_eq!(found(&repo, &[]), expected);
    let conflicted = repo.read(INDEX);
    repo.trueup(&["audit", "workflows", "--fix"]).exits(1).says("Consistent: 0 workflows").says("skipped");
    assert_eq!((found(&repo, &[]), repo.read(INDEX)), (expected.map(str::to_owned)[..2].to_vec(), conflicted));
}

#[test]
fn the_report_sorts_by_id_and_counts_only_inconsistencies() {
    let repo = healthy_with(&[("rf_b", "active"), ("ft_c", "active"), ("bf_a", "draft")]);
    repo.write(INDEX, index(&[("rf_b", "active"), ("ft_c", "blocked"), ("bf_a", "\u{1b}[2Jdone")]));
    repo.write(path("active/rf_b/run-log.md"), "# Log\n\nNo entries yet.\n");
    let expected = "State Check Results:\n\nConsistent: 1 workflow\nInconsistencies found:\n\
        - bf_a: listed with the unknown state `2jdone`; found in draft/\n\
        - ft_c: listed as blocked but found in active/\n\n\
        Warnings:\n- rf_b: run-log.md is empty\n\n\
        `trueup audit workflows --fix` mends 2 of these.\n";
    assert_eq!(repo.trueup(&["audit", "workflows"]).exits(1).stdout, expected);
    let json = repo.trueup(&["audit", "workflows", "--format", "json"]).json();
    let expected = serde_json::json!(
        {"id": "ft_c", "found_in": ["active"], "listed_as": "blocked", "owner": "ana", "consistent": false}
    );
    assert_eq!((&json["consistent"], &json["workflows"][1]), (&1.into(), &expected));
    repo.trueup(&["audit", "workflows", "--rev", "HEAD"]).exits(0);
}

#[test]
fn the_fix_rewrites_the_state_and_no_other_byte() {
    let repo = healthy();
    let table = |first: &str, second: &str| {
        let rows = [("`ft_search`", &*format!("**{first}** (see a \\| b)")), ("rf_io-v2.1", second)];
        format!("\u{FEFF}{}", index(&rows).replace('\n', "\r\n"))
    };
    let latin1 = |state: &str| [b"# Caf\xE9\n- **State**: ", state.as_bytes(), b" <!-- why -->"].concat();
    let (moved, blank) = (path("blocked/ft_search/dossier.md"), path("draft/rf_io-v2.1/dossier.md"));
    repo.rename(&path("active/ft_search"), &path("blocked/ft_search"));
    repo.write(INDEX, table("Active", "on hold")).write(&moved, latin1("active")).write(&blank, "- Lifecycle State:\n");

    repo.trueup(&["audit", "workflows", "--fix"]).exits(1).says("fixed 3 findings").says("Consistent: 1 workflow");
    assert_eq!(repo.read(INDEX), table("Blocked", "on hold"));
    assert_eq!(std::fs::read(repo.path(moved)).unwrap(), latin1("blocked"));
    assert_eq!(repo.read(blank), "- Lifecycle State: draft\n");

    let ran = repo.trueup(&["audit", "workflows", "--fix", "--unsafe", "--format", "json"]);
    assert_eq!(ran.exits(0).json()["consistent"], 2);
    assert_eq!(repo.read(INDEX), table("Blocked", "draft"));
}

#[test]
fn the_hook_stops_a_move_until_it_is_fixed() {
    let repo = healthy();
    repo.trueup(&["install"]).exits(0);
    repo.rename(&path("active/ft_search"), &path("failed/ft_search"));
    repo.try_git(&["commit", "-m", "give up"]).exits(1).says("active-workflows.md:5:15");
    repo.trueup(&["fix", "--staged"]).exits(0);
    repo.try_git(&["commit", "-m", "give up"]).exits(0);
}

#[cfg(unix)]
#[test]
fn a_change_behind_a_link_is_seen() {
    let repo = healthy();
    repo.rename(&path("active/ft_search"), "plans/search").symlink(&path("active/ft_search"), "../../../plans/search");
    repo.commit("link").write("plans/search/dossier.md", dossier("ft_search", "done")).stage_all();
    assert_eq!(found(&repo, &["--staged"]), ["high dossier-state plans/search/dossier.md:3 ft_search"]);
}

#[test]
fn an_incremental_run_equals_the_difference_of_full_runs() {
    const IDS: [&str; 4] = ["ft_a", "rf_b", "bf_c", "iv_d"];
    let pick_state = |random: &mut Random| random.pick(&["active", "active", "draft", "done"]);
    let edit_once = |repo: &TestRepo, random: &mut Random| {
        let (id, state) = (random.pick(&IDS), pick_state(random));
        let home = STATES.iter().map(|state| path(&format!("{state}/{id}"))).find(|home| repo.path(home).exists());
        let target = path(&format!("{state}/{id}"));
        match (random.below(7), home) {
            (0, _) => {
                let rows: Vec<_> = (0..3).map(|_| (random.pick(&IDS), pick_state(random))).collect();
                repo.write(INDEX, index(&rows));
            }
            (1, _) => drop(repo.write(FOCUS, format!("Next is {id}, then {}.\n", random.pick(&IDS)))),
            (2, _) => drop(repo.write(path("run-log-template.md"), random.pick(&["Write here.\n", "Or here.\n"]))),
            (_, None) => add_workflow(repo, id, state),
            (3, Some(home)) if !repo.path(&target).exists() => {
                std::fs::create_dir_all(repo.path(path(state))).unwrap();
                std::fs::rename(repo.path(home), repo.path(target)).unwrap();
            }
            (4, Some(home)) => drop(repo.write(format!("{home}/run-log.md"), format!("# {id}\nWrite here.\n"))),
            (5, Some(home)) => {
                drop(std::fs::remove_file(repo.path(home).join(random.pick(&["dossier.md", "handoff.md"]))))
            }
            (_, Some(home)) => drop(repo.write(format!("{home}/dossier.md"), dossier(id, state))),
        }
    };
    incremental::holds_for("workflows", 8, |repo, random| {
        if !repo.path(INDEX).exists() {
            repo.write(INDEX, index(&[("ft_a", "active")]));
        }
        (0..3).for_each(|_| edit_once(repo, random));
    });
}
