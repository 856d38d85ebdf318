use super::{found, status_of};
use crate::support::{NONE, TestRepo};

fn registry(file: &str, settings: &str) -> String {
    format!("[[project.registry]]\nfile = \"{file}\"\n{settings}\n")
}

#[test]
fn the_same_list_gives_the_same_findings_in_every_format() {
    let lists = [
        ("list.yaml", "key = \"team.roles\"", "team:\n  roles: [writer,\n    editor]\n"),
        ("list.json", "key = \"roles.id\"", "{ // note\n\t\"roles\": [{\"id\": \"writer\"},\n{\"id\": \"editor\"}]}"),
        ("list.toml", "key = \"roles\"", "\n[roles.writer]\n[roles.editor]\n"),
        ("front.md", "key = \"roles\"", "---\nroles: [writer,\n  editor]\n---\n"),
        ("table.md", "column = \"Role\"", "| Role |\n|---|\n| `editor` |\n| writer |\n"),
        ("list.md", "heading = \"Roles\"", "\n## Roles\n- **editor**: cuts\n- writer\n"),
    ];
    let repo = TestRepo::with(&[("roles/writer.md", "")]);
    let config = lists.map(|(file, place, _)| registry(file, &format!("{place}\npattern = \"roles/{{entry}}.md\"")));
    repo.write("trueup.toml", config.concat());
    let mut expected = lists.map(|(file, ..)| format!("high missing-file {file}:3 editor"));
    expected.sort();
    for newline in ["\n", "\r\n"] {
        lists.iter().for_each(|(file, _, text)| _ = repo.write(file, text.replace('\n', newline)));
        assert_eq!(found(&repo, &[]), expected);
    }
    repo.write("roles/editor.md", "");
    assert_eq!(found(&repo, &[]), NONE);
}

#[test]
fn the_reverse_finds_files_and_directories_without_an_entry() {
    let config = [
        registry(
            "list.yaml",
            "key = \"roles\"\npattern = \"roles/{entry}.md\"\nreverse = true\nexcept = [\"draft-*\"]",
        ),
        registry("list.yaml", "key = \"apps\"\npattern = \"apps/{entry}/\"\nreverse = true\nseverity = \"low\""),
        registry("list.yaml", "key = \"jobs\"\npattern = \"jobs/**/{entry}.{sh,py}\"\nreverse = true"),
    ];
    let repo = TestRepo::new();
    let files = "roles/a.md roles/b.md roles/README.md roles/draft-c.md roles/old/d.md apps/web/src/a apps/api/a \
        apps/notes.txt jobs/nightly/backup.py jobs/backup-old.sh";
    files.split(' ').for_each(|file| _ = repo.write(file, ""));
    repo.write("trueup.toml", config.concat()).write("list.yaml", "roles: [a]\napps: [web]\njobs: [backup, up]\n");
    let expected = [
        "high unlisted-file list.yaml:1 roles/b.md",
        "low unlisted-file list.yaml:2 apps/api",
        "high unlisted-file list.yaml:3 jobs/backup-old.sh",
        "high missing-file list.yaml:3 up",
    ];
    assert_eq!(found(&repo, &[]), expected);
}

#[test]
fn entries_may_be_spelled_otherwise_than_their_files() {
    let settings = "key = \"flows\"\npattern = \"schemas/{entry}.json\"\nlowercase = true\nreplace = { _ = \"-\" }\n\
        names = { plan = \"work-plan\" }\nexcept = [\"chat\"]";
    let repo = TestRepo::with(&[
        ("trueup.toml", &registry("list.yaml", settings)),
        ("list.yaml", "flows: [Final_Pass, plan, chat, ../../up]\n"),
        ("schemas/final-pass.json", "{}"),
        ("schemas/work-plan.json", "{}"),
    ]);
    assert_eq!(found(&repo, &[]), ["high missing-file list.yaml:1 ../../up"]);
}

#[test]
fn accents_match_in_either_form_and_an_ignored_file_is_skipped() {
    let repo = TestRepo::with(&[
        ("trueup.toml", &registry("list.yaml", "key = \"pages\"\npattern = \"pages/{entry}.md\"\nreverse = true")),
        ("list.yaml", "pages: [café, built]\n"),
        ("pages/cafe\u{301}.md", ""),
        (".gitignore", "built.md\n"),
    ]);
    assert_eq!(found(&repo, &[]), NONE);
    assert_eq!(status_of(&repo, "project/missing-file", &[]), "skipped: `pages/built.md` is ignored by git");
}

#[test]
fn a_registry_that_cannot_be_read_never_passes() {
    let repo = TestRepo::with(&[("trueup.toml", &registry("list.yaml", "key = \"roles\"\npattern = \"{entry}\""))]);
    assert_eq!(found(&repo, &[]), ["high missing-registry trueup.toml:2 list.yaml"]);
    repo.write("list.yaml", "people: [a]\n").trueup(&["check"]).exits(1).says("`list.yaml` has no key `roles`");
    assert_eq!(found(repo.write("list.yaml", "roles: a: b\n"), &[]), ["high syntax list.yaml:1 syntax"]);
    assert_eq!(found(repo.write("list.yaml", "roles: []\n"), &[]), NONE);
}

#[test]
fn a_mistaken_registry_is_a_config_error_with_its_line() {
    let repo = TestRepo::new();
    let deep = format!("key = \"a\"\npattern = \"{{entry}}{}{}\"", "{a,b".repeat(100), "}".repeat(100));
    let mistakes = [
        (deep.as_str(), "trueup.toml:4:11: the pattern is not a valid glob"),
        ("key = \"a\"\npattern = \"roles/*.md\"", "trueup.toml:4:11: the pattern needs `{entry}`"),
        ("key = \"a\"\npattern = \"[{entry}\"", "trueup.toml:4:11: the pattern is not a valid glob"),
        ("column = \"a\"\npattern = \"{entry}\"", "trueup.toml:2:8: a registry needs either `key`"),
    ];
    for (settings, error) in mistakes {
        repo.write("trueup.toml", registry("list.yaml", settings)).trueup(&["check"]).exits(2).says(error);
    }
}

#[test]
fn the_fix_follows_a_renamed_file_in_every_entry() {
    let repo = TestRepo::with(&[
        ("trueup.toml", &registry("list.yaml", "key = \"*\"\npattern = \"roles/{entry}.md\"")),
        ("list.yaml", "day: ['editor']  # keep\nnight: [editor]\n"),
        ("roles/editor.md", "Cuts the text.\n"),
    ]);
    repo.rename("roles/editor.md", "roles/reviser.md");
    assert_eq!(found(&repo, &["--staged"]), ["high missing-file list.yaml:1 editor"]);
    repo.trueup(&["fix", "--staged"]).exits(0);
    assert_eq!(repo.read("list.yaml"), "day: ['reviser']  # keep\nnight: [reviser]\n");
}
