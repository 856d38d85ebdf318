use super::hook_scripts::{running, settings};
use super::skill;
use super::wazir::{self, DEFINITION, DEFINITION_FILE, MANIFEST, MANIFEST_FILE};
use crate::incremental;
use crate::support::{Random, TestRepo};

const CONFIG: &str = r#"
[project.changelog]
[[project.registry]]
file = "parts.md"
column = "Part"
pattern = "tools/{entry}.*"
reverse = true
[[project.prohibited]]
terms = ["legacy"]
files = ["docs", "tools"]
"#;

/// Each file that the histories play with, and the texts that it may have.
fn files() -> Vec<(&'static str, Vec<String>)> {
    let texts = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect::<Vec<_>>();
    let hooks = |commands: &[&str]| {
        commands.iter().map(|command| settings(&[running(command)])).chain(["{".to_owned()]).collect()
    };
    let skills = || vec![skill("one"), skill("Two"), "---\nname: [\n---\n".to_owned(), "Bare.\n".to_owned()];
    let manifests = [("", ""), ("[editor]", "[editor, critic]"), ("codex]", "gemini]"), ("silver bullet", "text")];
    vec![
        (".claude/settings.json", hooks(&["./tools/a.sh", "sh tools/b.sh; sh tools/b.sh"])),
        ("plugins/kit/hooks/hooks.json", hooks(&["sh ${CLAUDE_PLUGIN_ROOT}/../../tools/a.sh"])),
        ("tools/a.sh", texts(&["echo one\n", "echo legacy one\n"])),
        ("tools/b.sh", texts(&["run the second tool\n"])),
        ("parts.md", texts(&["| Part |\n|-|\n| a |\n", "| Part |\n|-|\n| b |\n| c |\n", "No table.\n"])),
        ("skills/one/SKILL.md", skills()),
        ("skills/one/notes.md", texts(&["Notes on the first skill.\n"])),
        ("skills/one/two/SKILL.md", skills()),
        ("library/two/SKILL.md", skills()),
        ("schemas/extra.json", texts(&["{}", "{\"broken\""])),
        ("docs/guide.md", texts(&["wz:one, schemas/extra.json\n", "legacy wz:one legacy\n"])),
        ("CHANGELOG.md", texts(&["## [Unreleased]\n", "## [Unreleased]\n### Added\n### New\n"])),
        (MANIFEST_FILE, manifests.map(|(old, new)| MANIFEST.replace(old, new)).to_vec()),
        (DEFINITION_FILE, texts(&[DEFINITION, "id: other\nexit_code: x\n"])),
        ("roles/editor.md", texts(&["# Editor\nCuts the text.\n", "A silver bullet.\n"])),
        ("expertise/voice.md", texts(&["# Voice\n"])),
        (".gitignore", texts(&["", "tools/c.*\nroles/critic.md\n"])),
    ]
}

fn edit(repo: &TestRepo, random: &mut Random) {
    let files = files();
    if !repo.path("trueup.toml").exists() {
        wazir::write_kit(repo.write("trueup.toml", CONFIG));
        files.iter().for_each(|(path, texts)| _ = repo.write(path, random.pick(texts)));
    }
    for _ in 0..=random.below(2) {
        let (path, texts) = random.pick(&files);
        match random.below(10) {
            0 | 1 => _ = std::fs::remove_file(repo.path(path)),
            2 => wazir::export(repo),
            #[cfg(unix)]
            3 => _ = repo.write_executable("tools/a.sh", "echo one\n"),
            #[cfg(unix)]
            4 if std::fs::remove_file(repo.path(".claude/skills/two")).is_err() => {
                repo.symlink(".claude/skills/two", "../../library/two");
            }
            _ => _ = repo.write(path, random.pick(&texts)),
        }
    }
}

#[test]
fn an_incremental_run_equals_the_difference_of_full_runs() {
    incremental::holds_for("project", 4, edit);
}
