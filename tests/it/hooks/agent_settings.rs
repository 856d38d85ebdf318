//! What `install --agent` and `uninstall --agent` do to a host's settings file.

use serde_json::Value;

use super::filled;

const CLAUDE_SETTINGS: &str = ".claude/settings.json";
const SETTINGS: [(&str, &str); 5] = [
    ("claude", CLAUDE_SETTINGS),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("cursor", ".cursor/hooks.json"),
    ("copilot", ".github/hooks/trueup.json"),
];

#[test]
fn uninstalling_gives_back_every_byte() {
    let repo = filled();
    for (host, path) in SETTINGS {
        let commented = "{\n  // the theme\n  \"ui\": {\"theme\": \"dark\"} /* for now */\n}\n";
        let originals = [
            "\u{FEFF}{\r\n\t\"z\": 1.50,\r\n\t\"a\" :  [ \"\\u00e9\" ]\r\n}",
            r#"{"version":1,"hooks":{"PreToolUse":[]},"model":"x"}"#,
            r#"{"hooks":{"stop":[{"command":"say done"}]},"version":1}"#,
            "{\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"command\": \"say done\"}]}\n        ]\n    }\n}\n",
        ];
        for original in originals.into_iter().chain(if host == "gemini" { Some(commented) } else { None }) {
            repo.write(path, original).trueup(&["install", "--agent", host]).exits(0);
            let once = repo.read(path);
            assert_eq!(once.matches("elif command -v trueup").count(), 2);
            assert!(!original.contains('\r') || !once.replace("\r\n", "").contains('\n'));
            repo.trueup(&["install", "--agent", host]).exits(0).says("already");
            assert_eq!(repo.read(path), once);
            repo.trueup(&["uninstall", "--agent", host]).exits(0);
            assert_eq!(repo.read(path), original);
        }
    }
}

#[test]
fn the_settings_of_the_first_release_are_recognised() {
    let released = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "trueup hook agent"}]}]}}"#;
    let repo = filled();
    repo.write("node_modules/.bin/trueup", "").write(CLAUDE_SETTINGS, released);
    repo.trueup(&["doctor"]).says("without the start hook");
    repo.trueup(&["uninstall", "--agent", "claude"]).exits(0);
    assert_eq!(repo.read(CLAUDE_SETTINGS), "{}");

    repo.write(CLAUDE_SETTINGS, released).trueup(&["install", "--agent", "claude"]).exits(0);
    let settings: Value = serde_json::from_str(&repo.read(CLAUDE_SETTINGS)).unwrap();
    assert_eq!(settings["hooks"]["Stop"], settings["hooks"]["SessionStart"]);
    assert_eq!(repo.read(CLAUDE_SETTINGS).matches("trueup hook agent").count(), 2);
}

#[test]
fn settings_that_cannot_take_the_entries_are_left() {
    let repo = filled();
    for broken in ["{\"a\": ", "[]", r#"{"hooks": []}"#, r#"{"hooks": {"Stop": {}}}"#] {
        repo.write(CLAUDE_SETTINGS, broken).trueup(&["install", "--agent", "claude"]).exits(2).says(CLAUDE_SETTINGS);
        assert_eq!(repo.read(CLAUDE_SETTINGS), broken);
    }
}

#[cfg(unix)]
#[test]
fn settings_are_written_through_a_link_only_inside_the_repository() {
    for (link, target) in [(".claude", "../home"), (CLAUDE_SETTINGS, "../../home/settings.json")] {
        let repo = filled();
        repo.write("../home/settings.json", "{}").symlink(link, target);
        repo.trueup(&["install", "--agent", "claude"]).exits(2).says("leaves the repository");
        assert_eq!(repo.read("../home/settings.json"), "{}");
    }
    let repo = filled();
    repo.write("shared.json", "{}").symlink(CLAUDE_SETTINGS, "../shared.json");
    repo.trueup(&["install", "--agent", "claude"]).exits(0);
    assert!(repo.path(CLAUDE_SETTINGS).is_symlink() && repo.read("shared.json").contains("trueup hook agent"));
}
