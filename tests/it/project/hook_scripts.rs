use serde_json::{Value, json};

use super::{found, status_of};
use crate::support::{NONE, TestRepo};

const SETTINGS: &str = ".claude/settings.json";

/// A settings file with one hook on each line, starting at the second.
pub fn settings(hooks: &[Value]) -> String {
    let lines: Vec<_> = hooks.iter().map(Value::to_string).collect();
    format!("{{\"hooks\": {{\"Stop\": [{{\"hooks\": [\n{}\n]}}]}}}}\n", lines.join(",\n"))
}

pub fn running(command: &str) -> Value {
    json!({"type": "command", "command": command})
}

#[test]
fn a_script_must_exist_and_needs_its_bit_only_when_run_directly() {
    let hooks = [
        running("\"$CLAUDE_PROJECT_DIR\"/hooks/plain.sh --quick"),
        running("bash hooks/plain.sh && python3 hooks/gone.py"),
        json!({"type": "command", "command": "node", "args": ["${CLAUDE_PROJECT_DIR}/hooks/no such.js"]}),
        json!({"type": "prompt", "prompt": "./hooks/gone", "command": "./hooks/gone"}),
        running("npx prettier --write src/gone.ts; ~/bin/mine; test -x hooks/local && hooks/local"),
        running("node dist/hook.js"),
    ];
    let repo =
        TestRepo::with(&[(SETTINGS, &settings(&hooks)), ("hooks/plain.sh", "true\n"), (".gitignore", "dist/\n")]);
    let expected = [
        "high hook-not-executable .claude/settings.json:2 $CLAUDE_PROJECT_DIR/hooks/plain.sh",
        "high missing-hook-script .claude/settings.json:3 hooks/gone.py",
        "high missing-hook-script .claude/settings.json:4 ${CLAUDE_PROJECT_DIR}/hooks/no such.js",
    ];
    assert_eq!(found(&repo, &[]), expected);
    assert!(status_of(&repo, "project/missing-hook-script", &[]).contains("`dist/hook.js` is ignored by git"));
}

#[test]
fn a_plugin_is_checked_from_its_own_root() {
    let hooks = settings(&[running("sh ${CLAUDE_PLUGIN_ROOT}/run.sh"), running("./in-the-users-project.sh")]);
    let repo = TestRepo::with(&[
        (
            ".claude-plugin/marketplace.json",
            r#"{"plugins": [{"source": "./deep/down/kit"}, {"source": {"repo": "a/b"}}]}"#,
        ),
        ("deep/down/kit/hooks/hooks.json", &hooks),
        ("plugins/sound/hooks/hooks.json", &hooks),
        ("plugins/sound/run.sh", "true\n"),
        ("webhook/hooks/hooks.json", "{{ a template of some other tool }}"),
        ("run.sh", "true\n"),
    ]);
    assert_eq!(
        found(&repo, &[]),
        ["high missing-hook-script deep/down/kit/hooks/hooks.json:2 ${CLAUDE_PLUGIN_ROOT}/run.sh"]
    );
}

#[test]
fn settings_that_do_not_parse_are_a_finding_and_their_hooks_are_skipped() {
    let repo = TestRepo::with(&[(SETTINGS, "")]);
    assert_eq!(found(&repo, &[]), NONE);
    repo.write(SETTINGS, "{\n  // a comment\n}\n");
    assert_eq!(found(&repo, &[]), ["high syntax .claude/settings.json:2 syntax"]);
    assert!(status_of(&repo, "project/missing-hook-script", &[]).starts_with("skipped"));
}

#[cfg(unix)]
#[test]
fn clearing_the_bit_stops_the_commit_and_the_fix_sets_it() {
    let repo = TestRepo::new();
    repo.write(SETTINGS, settings(&[running("./hooks/guard")]))
        .write_executable("hooks/guard", "true\n")
        .commit("start");
    assert_eq!(found(&repo, &[]), NONE);
    repo.git(&["update-index", "--chmod=-x", "hooks/guard"]);
    assert_eq!(found(&repo, &["--staged"]), ["high hook-not-executable .claude/settings.json:2 ./hooks/guard"]);
    repo.trueup(&["fix", "--staged"]).exits(0);
    assert!(repo.git(&["ls-files", "-s", "hooks/guard"]).starts_with("100755"));
}

#[test]
fn the_fix_follows_a_renamed_script() {
    let calling = |script: &str| settings(&[running(&format!("sh \"$CLAUDE_PROJECT_DIR/{script}\" -q"))]);
    let repo = TestRepo::with(&[(SETTINGS, &calling("hooks/a.sh")), ("hooks/a.sh", "echo checked\n")]);
    repo.rename("hooks/a.sh", "tools/b.sh");
    repo.trueup(&["check", "--staged"]).exits(1).says("was renamed to `tools/b.sh`");
    repo.trueup(&["fix", "--staged"]).exits(0);
    assert_eq!(repo.read(SETTINGS), calling("tools/b.sh"));
}

#[test]
fn a_plugin_manifest_holds_hooks_or_names_their_file() {
    let hook = running("sh ${CLAUDE_PLUGIN_ROOT}/run.sh");
    let repo = TestRepo::with(&[
        ("plugins/a/.claude-plugin/plugin.json", &settings(std::slice::from_ref(&hook))),
        ("plugins/b/.claude-plugin/plugin.json", r#"{"hooks": ["./config/on-stop.json"]}"#),
        ("plugins/b/config/on-stop.json", "{}"),
    ]);
    let inline = "high missing-hook-script plugins/a/.claude-plugin/plugin.json:2 ${CLAUDE_PLUGIN_ROOT}/run.sh";
    assert_eq!(found(&repo, &[]), [inline]);
    repo.write("plugins/b/config/on-stop.json", settings(&[hook])).stage_all();
    let listed = "high missing-hook-script plugins/b/config/on-stop.json:2 ${CLAUDE_PLUGIN_ROOT}/run.sh";
    assert_eq!(found(&repo, &["--staged"]), [listed]);
}

#[test]
fn hooks_in_front_matter_are_checked_where_they_are_run() {
    let doc = |command: &str| {
        let hooks = format!("hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: {command}\n");
        format!("---\nname: a\ndescription: Does a.\n{hooks}---\n")
    };
    let repo = TestRepo::with(&[
        (".claude/agents/a.md", &doc("sh tools/guard.sh")),
        (".claude/skills/a/SKILL.md", &doc("sh scripts/own.sh")),
        (".claude/skills/a/scripts/own.sh", "true\n"),
        ("kit/.claude-plugin/plugin.json", "{}"),
        ("kit/agents/a.md", &doc("sh ${CLAUDE_PLUGIN_ROOT}/ignored.sh")),
        ("kit/skills/a/SKILL.md", &doc("'true'")),
        ("tools/guard.sh", "true\n"),
    ]);
    assert_eq!(found(&repo, &[]), NONE);
    repo.write("kit/skills/a/SKILL.md", doc("sh ${CLAUDE_PLUGIN_ROOT}/gone.sh")).stage_all();
    let in_the_plugin = "high missing-hook-script kit/skills/a/SKILL.md:8 ${CLAUDE_PLUGIN_ROOT}/gone.sh";
    assert_eq!(found(&repo, &["--staged"]), [in_the_plugin]);
    repo.commit("break").remove("tools/guard.sh");
    assert_eq!(found(&repo, &["--staged"]), ["high missing-hook-script .claude/agents/a.md:8 tools/guard.sh"]);
}

#[test]
fn every_hosts_hooks_and_servers_follow_a_renamed_script() {
    let files = [
        (".mcp.json", r#"{"mcpServers": {"a": {"command": "python3", "args": ["tools/run.py"]}}}"#),
        (
            ".vscode/mcp.json",
            "// Ours\n{\"servers\": {\"a\": {\"command\": \"node\", \"args\": [\"${workspaceFolder}/tools/run.py\"]}}}",
        ),
        (".cursor/hooks.json", r#"{"hooks": {"stop": [{"command": "python3 tools/run.py"}]}}"#),
        (
            ".github/hooks/lint.json",
            r#"{"hooks": {"sessionEnd": [{"type": "command", "bash": "python3 run.py", "cwd": "tools"}]}}"#,
        ),
        (".gemini/settings.json", &settings(&[running("python3 $GEMINI_PROJECT_DIR/tools/run.py")])),
        (".codex/config.toml", "[mcp_servers.a]\ncommand = \"python3\"\nargs = [\"tools/run.py\"]\n"),
        ("opencode.json", r#"{"mcp": {"a": {"type": "local", "command": ["python3", "tools/run.py"]}}}"#),
    ];
    let repo = TestRepo::with(&[&files[..], &[("tools/run.py", "print(1)\n")]].concat());
    assert_eq!(found(&repo, &[]), NONE);
    repo.rename("tools/run.py", "tools/serve.py").stage_all();
    repo.trueup(&["fix", "--staged"]).exits(0);
    for (path, text) in files {
        assert_eq!(repo.read(path), text.replace("run.py", "serve.py"));
    }
}

#[test]
fn a_server_that_is_off_or_comes_from_a_package_is_left_alone() {
    let servers = json!({"mcpServers": {
        "off": {"command": "node", "args": ["tools/gone.js"], "disabled": true},
        "package": {"command": "npx", "args": ["-y", "@acme/server", "data/notes"]},
        "remote": {"url": "https://example.com/mcp"},
    }});
    assert_eq!(found(&TestRepo::with(&[(".mcp.json", &servers.to_string())]), &[]), NONE);
}
