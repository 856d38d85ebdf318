use serde_json::{Value, json};

use super::{LINT, filled, handed};
use crate::support::{BINARY, NONE, Ran, TestRepo};

const SETTINGS: &str = ".claude/settings.json";

/// The agent's own directory is not the one that the event names.
fn stop(repo: &TestRepo, already_held: bool) -> Ran {
    let event = json!({"hook_event_name": "Stop", "cwd": repo.path("src"), "stop_hook_active": already_held});
    repo.at(repo.beside("home")).trueup_with_input(&["hook", "agent"], &event.to_string())
}

#[test]
fn an_agent_is_held_once_for_the_drift_that_it_caused() {
    let repo = filled();
    assert_eq!(stop(&repo, false).exits(0).output(), "");
    std::fs::rename(repo.path("src/login.ts"), repo.path("src/session.ts")).unwrap();
    let decision = stop(&repo, false).exits(0).json();
    assert_eq!(decision["decision"], "block");
    let reason = decision["reason"].as_str().unwrap();
    assert!(
        reason.contains("AGENTS.md:3:") && reason.contains("src/session.ts") && !reason.contains('\x1b'),
        "{reason}"
    );
    assert_eq!(stop(&repo, true).exits(0).output(), "");
    assert_eq!(stop(repo.commit("now it is old"), false).exits(0).output(), "");
}

#[test]
fn the_reason_fits_the_limit_and_counts_the_rest() {
    let repo = filled();
    repo.write("AGENTS.md", (0..200).map(|number| format!("See [é](gone-{number}.md).\n\n")).collect::<String>());
    let decision = stop(&repo, false).exits(0).json();
    let reason = decision["reason"].as_str().unwrap();
    assert!((9_000..=10_000).contains(&reason.len()) && reason.contains("problems not shown"), "{reason}");
}

#[test]
fn a_command_runs_for_an_agent_only_if_it_asks_to() {
    let repo = filled();
    repo.write("a.txt", "BAD\n").trueup(&["trust"]).exits(0);
    assert_eq!(stop(&repo, false).exits(0).output(), "");
    assert_eq!(handed(&repo), NONE);
    repo.write("trueup.toml", format!("{LINT}hooks = ['agent']\n"));
    assert_eq!(stop(&repo, false).exits(0).says("not trusted in the agent's hook").stdout, "");
    assert_eq!(handed(&repo), NONE);
    repo.trueup(&["trust"]).exits(0);
    stop(&repo, false).exits(0).says("a.txt:BAD");
}

/// Whether this event, with the repository as the workspace, holds the agent.
fn is_held(repo: &TestRepo, mut event: Value) -> bool {
    event["workspace_roots"] = json!([repo.beside("tmp"), repo.root]);
    let ran = repo.at(repo.beside("home")).trueup_with_input(&["hook", "agent"], &event.to_string());
    !ran.exits(0).stdout.is_empty()
}

#[test]
fn each_hosts_sign_of_a_loop_or_an_interruption_lets_the_agent_go() {
    let repo = filled();
    repo.remove("src/login.ts");
    assert!(is_held(&repo, json!({"status": "completed", "loop_count": 0, "cwd": null})));
    for sign in [json!({"loop_count": 1}), json!({"status": "error"}), json!({"stopHookActive": true})] {
        assert!(!is_held(&repo, sign.clone()), "{sign}");
    }
}

#[test]
fn a_session_is_held_only_for_findings_that_it_was_not_sent() {
    let repo = filled();
    repo.remove("src/login.ts");
    for field in ["session_id", "sessionId", "conversation_id"] {
        assert!(is_held(&repo, json!({field: field})));
        assert!(!is_held(&repo, json!({field: field})));
    }
    let session = || json!({"session_id": "session_id"});
    assert!(is_held(repo.write("CLAUDE.md", "See [this](gone.md).\n"), session()));
    assert!(!is_held(repo.write("AGENTS.md", "# Guide\n"), session()));
    assert!(is_held(repo.write(".git/trueup/agent-sessions.json", "["), session()));
    assert!(!is_held(&repo, session()));
}

#[test]
fn the_project_is_checked_wherever_the_agent_has_gone() {
    let repo = filled();
    let elsewhere = repo.clone_to("elsewhere", &[]);
    let mut hook = assert_cmd::Command::from_std(repo.remove("src/login.ts").command(BINARY));
    hook.args(["hook", "agent"]).env("CLAUDE_PROJECT_DIR", &repo.root);
    let output = hook.write_stdin(json!({"cwd": elsewhere.root}).to_string()).output().unwrap();
    Ran::from(output).exits(0).says("src/login.ts");
}

#[test]
fn our_own_trouble_never_holds_an_agent() {
    let repo = filled();
    repo.trueup_with_input(&["hook", "agent"], "{").exits(1).says("not the JSON");
    assert_eq!(stop(repo.write("trueup.toml", "nonsense"), false).exits(1).says("trueup.toml:1:").stdout, "");
    let outside = json!({"cwd": repo.beside("home")}).to_string();
    assert_eq!(repo.trueup_with_input(&["hook", "agent"], &outside).exits(0).output(), "");
}

#[test]
fn installing_adds_one_entry_and_uninstalling_gives_back_every_byte() {
    let repo = filled();
    let ours = json!({"hooks": [{"type": "command", "command": "trueup hook agent"}]});
    let last_stop_hook = || {
        let settings: Value = serde_json::from_str(repo.read(SETTINGS).trim_start_matches('\u{FEFF}')).unwrap();
        settings["hooks"]["Stop"].as_array().unwrap().last().cloned().unwrap()
    };
    repo.trueup(&["install", "--agent", "claude"]).exits(0);
    assert_eq!(last_stop_hook(), ours);

    for original in [
        "\u{FEFF}{\r\n\t\"z\": 1.50,\r\n\t\"a\" :  [ \"\\u00e9\" ]\r\n}",
        r#"{"hooks":{"PreToolUse":[]},"model":"x"}"#,
        "{\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"command\": \"say done\"}]}\n        ]\n    }\n}\n",
    ] {
        repo.write(SETTINGS, original).trueup(&["install", "--agent", "claude"]).exits(0);
        let once = repo.read(SETTINGS);
        assert_eq!(last_stop_hook(), ours);
        assert!(!original.contains('\r') || !once.replace("\r\n", "").contains('\n'));
        repo.trueup(&["install", "--agent", "claude"]).exits(0).says("already");
        assert_eq!(repo.read(SETTINGS), once);
        repo.trueup(&["uninstall", "--agent", "claude"]).exits(0);
        assert_eq!(repo.read(SETTINGS), original);
    }
}

#[test]
fn settings_that_cannot_take_the_entry_are_left() {
    let repo = filled();
    for broken in ["{\"a\": ", "[]", r#"{"hooks": []}"#, r#"{"hooks": {"Stop": {}}}"#] {
        repo.write(SETTINGS, broken).trueup(&["install", "--agent", "claude"]).exits(2).says(SETTINGS);
        assert_eq!(repo.read(SETTINGS), broken);
    }
}

#[cfg(unix)]
#[test]
fn settings_are_written_through_a_link_only_inside_the_repository() {
    for (link, target) in [(".claude", "../home"), (SETTINGS, "../../home/settings.json")] {
        let repo = filled();
        repo.write("../home/settings.json", "{}").symlink(link, target);
        repo.trueup(&["install", "--agent", "claude"]).exits(2).says("leaves the repository");
        assert_eq!(repo.read("../home/settings.json"), "{}");
    }
    let repo = filled();
    repo.write("shared.json", "{}").symlink(SETTINGS, "../shared.json");
    repo.trueup(&["install", "--agent", "claude"]).exits(0);
    assert!(repo.path(SETTINGS).is_symlink() && repo.read("shared.json").contains("trueup hook agent"));
}
