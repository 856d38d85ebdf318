use super::{found, skill, status_of};
use crate::support::{NONE, TestRepo};

#[test]
fn well_formed_skills_pass_however_they_are_saved() {
    let repo = TestRepo::with(&[
        ("skills/README.md", "Loose files are fine.\n"),
        ("skills/tidy/SKILL.md", &skill("kit:tidy")),
        ("skills/tidy/examples/SKILL.md", "An example, not a skill.\n"),
        ("skills/writing/essay/SKILL.md", &skill("essay")),
        ("skills/shared/tone.md", "Shared.\n"),
        ("skills/_drafts/idea.md", "Later.\n"),
        (".claude/skills/crlf/SKILL.md", &format!("\u{FEFF}{}", skill("crlf").replace('\n', "\r\n"))),
    ]);
    let utf16: Vec<_> = format!("\u{FEFF}{}", skill("wide")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write(".agents/skills/wide/SKILL.md", utf16);
    assert_eq!(found(&repo, &[]), NONE);
    assert_eq!(status_of(&repo, "project/skill-name", &[]), "passed");
}

#[test]
fn each_fault_of_a_skill_is_graded_by_who_reads_it() {
    let long = format!("---\nname: long\ndescription: {}\n---\n", "é".repeat(1025));
    let repo = TestRepo::with(&[
        (".agents/skills/bare/SKILL.md", "# Bare\n"),
        (".agents/skills/empty/SKILL.md", "---\ndescription: ''\n---\n"),
        (".claude/skills/bare/SKILL.md", "# Bare\n"),
        (".claude/skills/empty/SKILL.md", "---\nmodel: any\n---\n"),
        ("skills/broken/SKILL.md", "---\nname: broken\ndescription: a: b\ntools: [\n---\n"),
        ("skills/cut-release/SKILL.md", &skill("Cut Release")),
        ("skills/limit/SKILL.md", &long.replace("long", "limit").replacen('é', "", 1)),
        ("skills/list/SKILL.md", "---\n- name\n---\n"),
        ("skills/long/SKILL.md", &long),
        ("skills/open/SKILL.md", "---\nname: open\n"),
        ("skills/other/SKILL.md", &skill("kit:deploy")),
    ]);
    let expected = [
        "high skill-front-matter .agents/skills/bare/SKILL.md:1 front matter",
        "medium skill-name .agents/skills/empty/SKILL.md:1 name",
        "medium skill-description .agents/skills/empty/SKILL.md:2 description",
        "medium skill-front-matter .claude/skills/bare/SKILL.md:1 front matter",
        "low skill-description .claude/skills/empty/SKILL.md:1 description",
        "low skill-name .claude/skills/empty/SKILL.md:1 name",
        "high skill-front-matter skills/broken/SKILL.md:3 front matter",
        "low skill-limits skills/cut-release/SKILL.md:2 name",
        "medium skill-name skills/cut-release/SKILL.md:2 Cut Release",
        "high skill-front-matter skills/list/SKILL.md:2 front matter",
        "low skill-limits skills/long/SKILL.md:3 description",
        "high skill-front-matter skills/open/SKILL.md:1 front matter",
        "medium skill-name skills/other/SKILL.md:2 kit:deploy",
    ];
    assert_eq!(found(&repo, &[]), expected);
}

#[test]
fn unsafe_fixes_quote_a_value_rename_a_skill_and_add_a_stub() {
    let repo = TestRepo::with(&[
        (
            "skills/a/SKILL.md",
            "---\r\nname: a\r\ndescription: Use when: \"asked\"\r\nargument-hint: [x] [y]\r\n---\r\n",
        ),
        ("skills/b/SKILL.md", &skill("kit:c")),
        ("skills/d/notes.md", "Notes.\n"),
    ]);
    assert!(found(&repo, &[]).iter().all(|finding| finding.starts_with("medium")));
    repo.trueup(&["fix", "--unsafe", "--select", "project"]).exits(0);
    let quoted = "---\r\nname: a\r\ndescription: \"Use when: \\\"asked\\\"\"\r\nargument-hint: \"[x] [y]\"\r\n---\r\n";
    assert_eq!([repo.read("skills/a/SKILL.md"), repo.read("skills/b/SKILL.md")], [quoted.to_owned(), skill("kit:b")]);
    assert_eq!(found(&repo, &[]), NONE);
}

#[test]
fn an_unrelated_folder_named_skills_is_left_alone() {
    let repo =
        TestRepo::with(&[("skills/archery/stats.py", ""), ("skills/magic/README.md", ""), ("skills/swords/a.py", "")]);
    assert!(status_of(&repo, "project/missing-skill-file", &[]).starts_with("skipped"));
    repo.write("skills/helper/SKILL.md", skill("helper"));
    assert_eq!(found(&repo, &[]), NONE);
}

#[test]
fn losing_the_skill_file_stops_that_commit_and_no_later_one() {
    let repo = TestRepo::with(&[
        (".claude/skills/a/SKILL.md", &skill("a")),
        (".claude/skills/a/run.sh", "true\n"),
        (".claude/skills/b/skill.md", &skill("b")),
    ]);
    repo.remove(".claude/skills/a/SKILL.md");
    assert_eq!(found(&repo, &["--staged"]), ["high missing-skill-file .claude/skills/a/run.sh:1 SKILL.md"]);
    repo.commit("next").write(".claude/skills/a/about.md", "First by name.\n").stage_all();
    assert_eq!(found(&repo, &["--staged"]), NONE);
    repo.trueup(&["audit", "project"]).exits(1).says("rename `skill.md` to `SKILL.md`");
}

#[cfg(unix)]
#[test]
fn a_linked_skill_is_checked_once_at_its_real_path() {
    let repo = TestRepo::with(&[("library/a/SKILL.md", &skill("a"))]);
    repo.symlink(".agents/skills/a", "../../library/a").symlink(".claude/skills", "../.agents/skills");
    repo.symlink(".agents/skills/loop", "loop").symlink(".agents/skills/outside", "../../../elsewhere").commit("link");
    assert_eq!(found(&repo, &[]), NONE);
    repo.write("library/a/SKILL.md", "No front matter.\n").stage_all();
    assert_eq!(found(&repo, &["--staged"]), ["high skill-front-matter library/a/SKILL.md:1 front matter"]);
}

#[test]
fn a_name_may_be_in_any_script_and_must_equal_its_folder() {
    let repo = TestRepo::with(&[
        ("skills/cafe\u{301}/SKILL.md", &skill("café")),
        ("skills/翻译/SKILL.md", &skill("翻译")),
        ("skills/cut_release/SKILL.md", &skill("cut-release")),
    ]);
    assert_eq!(found(&repo, &[]), ["medium skill-name skills/cut_release/SKILL.md:2 cut-release"]);
}

#[test]
fn a_folder_that_only_keeps_helpers_is_no_skill() {
    let repo = TestRepo::with(&[
        (".claude/skills/bin/tidy.sh", "true\n"),
        (".claude/skills/old/SKILL.md", &skill("old")),
        (".claude/skills/old/run.sh", "true\n"),
        (".claude/skills/new/SKILL.md", &(skill("new") + "Run `sh ../old/run.sh`.\n")),
    ]);
    repo.remove(".claude/skills/old/SKILL.md");
    assert_eq!(found(&repo, &[]), NONE);
}

#[test]
fn scripts_that_outlive_their_skill_stop_nothing_later() {
    let repo = TestRepo::with(&[(".claude/skills/a/SKILL.md", &skill("a")), (".claude/skills/a/run.sh", "true\n")]);
    repo.remove(".claude/skills/a/SKILL.md").commit("share the skill").commit("later");
    assert_eq!(found(&repo, &[]), NONE);
}

#[test]
fn a_skill_under_any_hosts_root_may_have_its_publishers_prefix() {
    let named = |name: &str| format!("---\nname: {name}\ndescription: Fires a kiln\n---\n");
    let repo = TestRepo::with(&[
        (".cursor/skills/fire/SKILL.md", &named("acme-fire")),
        (".github/skills/glaze/SKILL.md", &named("acme-coat")),
    ]);
    assert_eq!(found(&repo, &[]), ["medium skill-name .github/skills/glaze/SKILL.md:2 acme-coat"]);
}
