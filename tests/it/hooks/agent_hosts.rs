//! Each host's documented events, sent to the line of `sh` that is installed for it.
#![cfg(unix)]

use std::path::Path;

use serde_json::{Value, json};

use super::filled;
use crate::support::{BINARY, Ran, TestRepo};

struct HostFile {
    host: &'static str,
    path: &'static str,
    /// JSON pointers to the commands for the start and for the stop.
    commands: [&'static str; 2],
}

const NESTED: [&str; 2] = ["/hooks/SessionStart/0/hooks/0/command", "/hooks/Stop/0/hooks/0/command"];
const CLAUDE: HostFile = HostFile { host: "claude", path: ".claude/settings.json", commands: NESTED };
const CODEX: HostFile = HostFile { host: "codex", path: ".codex/hooks.json", commands: NESTED };
const GEMINI: HostFile = HostFile {
    host: "gemini",
    path: ".gemini/settings.json",
    commands: [NESTED[0], "/hooks/AfterAgent/0/hooks/0/command"],
};
const CURSOR: HostFile = HostFile {
    host: "cursor",
    path: ".cursor/hooks.json",
    commands: ["/hooks/sessionStart/0/command", "/hooks/stop/0/command"],
};
const COPILOT: HostFile = HostFile {
    host: "copilot",
    path: ".github/hooks/trueup.json",
    commands: ["/hooks/sessionStart/0/bash", "/hooks/agentStop/0/bash"],
};
const ALL: [HostFile; 5] = [CLAUDE, CODEX, GEMINI, CURSOR, COPILOT];

impl HostFile {
    fn install(&self, repo: &TestRepo) -> [String; 2] {
        repo.trueup(&["install", "--agent", self.host]).exits(0);
        self.commands_in(&repo.read(self.path))
    }

    fn commands_in(&self, settings: &str) -> [String; 2] {
        let settings: Value = serde_json::from_str(settings).unwrap();
        self.commands.map(|pointer| settings.pointer(pointer).unwrap().as_str().unwrap().to_owned())
    }
}

/// Runs a hook's command below the root, with only git and `sh` on PATH, and whatever was put into `bin`.
fn send(repo: &TestRepo, command: &str, event: &Value) -> Ran {
    for program in ["git", "sh"] {
        if !repo.beside("bin").join(program).exists() {
            repo.symlink(&format!("../bin/{program}"), which::which(program).unwrap().to_str().unwrap());
        }
    }
    let mut shell = assert_cmd::Command::from_std(repo.at(repo.path("src")).command("sh"));
    shell.args(["-c", command]).env("PATH", repo.beside("bin")).write_stdin(event.to_string()).output().unwrap().into()
}

/// The replies to a start and to a stop, each with something to say. `events` is given the repository's root.
/// Each event is sent twice, as when two settings files have the hook, and only the first may get a reply.
fn replies(host: &HostFile, events: impl Fn(&Path) -> [Value; 2]) -> [Value; 2] {
    let repo = filled();
    repo.symlink("../bin/trueup", BINARY).rename("src/login.ts", "src/session.ts").commit("drift");
    let ([on_start, on_stop], [start, stop]) = (host.install(&repo), events(&repo.root));
    let reply_once = |command: &str, event: &Value, expected: &str| {
        let reply = send(&repo, command, event).exits(0).says(expected).json();
        assert_eq!(send(&repo, command, event).exits(0).output(), "");
        reply
    };
    let greeting = reply_once(&on_start, &start, "src/session.ts");
    repo.write("CLAUDE.md", "See [this](gone.md).\n").commit("the agent's");
    [greeting, reply_once(&on_stop, &stop, "gone.md")]
}

/// The reply with each long text replaced by `TEXT`.
fn shape(reply: Value) -> Value {
    match reply {
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, shape(value))).collect(),
        Value::String(text) if text.starts_with("trueup") => json!("TEXT"),
        other => other,
    }
}

fn context_reply() -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "TEXT"}})
}

fn with_fields(common: &Value, own: Value) -> Value {
    common.as_object().unwrap().clone().into_iter().chain(own.as_object().unwrap().clone()).collect()
}

#[test]
fn claude_code() {
    let replies = replies(&CLAUDE, |root| {
        let common =
            json!({"session_id": "s", "transcript_path": "t.jsonl", "cwd": root, "permission_mode": "default"});
        let stop = json!({"hook_event_name": "Stop", "stop_hook_active": false, "background_tasks": []});
        [json!({"hook_event_name": "SessionStart", "source": "startup"}), stop].map(|own| with_fields(&common, own))
    });
    assert_eq!(replies.map(shape), [context_reply(), json!({"decision": "block", "reason": "TEXT"})]);
}

#[test]
fn the_plugin_has_both_hooks_and_starts_nothing_from_the_project() {
    let read = |path: &str| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let read_json = |path: &str| serde_json::from_str::<Value>(&read(path)).unwrap();
    let listed = read_json(".claude-plugin/marketplace.json")["plugins"][0].take();
    let folder = listed["source"].as_str().unwrap();
    assert_eq!(read_json(&format!("{folder}/.claude-plugin/plugin.json"))["name"], listed["name"]);

    let [on_start, on_stop] = CLAUDE.commands_in(&read(&format!("{folder}/hooks/hooks.json")));
    let repo = filled();
    repo.symlink("node_modules/.bin/trueup", BINARY).remove("src/login.ts");
    assert!(send(&repo, &on_stop, &json!({})).exits(0).json()["systemMessage"].is_string());
    repo.symlink("../bin/trueup", BINARY);
    assert_eq!(shape(send(&repo, &on_start, &json!({"hook_event_name": "SessionStart"})).json()), context_reply());
    assert_eq!(send(&repo, &on_stop, &json!({"hook_event_name": "Stop"})).json()["decision"], "block");
}

fn fits_codex_schema(name: &str, value: &Value) -> bool {
    let file = format!("{}/tests/it/hooks/codex-schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
    jsonschema::is_valid(&serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap(), value)
}

#[test]
fn codex() {
    let [greeting, hold] = replies(&CODEX, |root| {
        let common = json!({"session_id": "s", "transcript_path": null, "cwd": root, "model": "m", "permission_mode": "default"});
        let start = with_fields(&common, json!({"hook_event_name": "SessionStart", "source": "startup"}));
        let stop = json!({"hook_event_name": "Stop", "stop_hook_active": false, "turn_id": "1", "last_assistant_message": null});
        let stop = with_fields(&common, stop);
        assert!(fits_codex_schema("session-start.command.input", &start));
        assert!(fits_codex_schema("stop.command.input", &stop));
        [start, stop]
    });
    assert!(fits_codex_schema("session-start.command.output", &greeting), "{greeting}");
    assert!(fits_codex_schema("stop.command.output", &hold) && hold["decision"] == "block", "{hold}");
    assert!(!fits_codex_schema("stop.command.output", &greeting));
}

#[test]
fn gemini_cli() {
    let replies = replies(&GEMINI, |root| {
        let common =
            json!({"session_id": "s", "transcript_path": "t", "cwd": root, "timestamp": "2026-01-01T00:00:00Z"});
        let stop =
            json!({"hook_event_name": "AfterAgent", "prompt": "p", "prompt_response": "r", "stop_hook_active": false});
        [json!({"hook_event_name": "SessionStart", "source": "startup"}), stop].map(|own| with_fields(&common, own))
    });
    assert_eq!(replies.map(shape), [context_reply(), json!({"decision": "deny", "reason": "TEXT"})]);
}

#[test]
fn cursor_through_its_own_file_or_claude_codes() {
    for host in [CURSOR, CLAUDE] {
        let replies = replies(&host, |root| {
            let common = json!({"conversation_id": "c", "generation_id": "g", "cursor_version": "2.0", "workspace_roots": [root]});
            let start = json!({"hook_event_name": "sessionStart", "session_id": "c", "composer_mode": "agent"});
            [start, json!({"hook_event_name": "stop", "status": "completed", "loop_count": 0})]
                .map(|own| with_fields(&common, own))
        });
        assert_eq!(replies.map(shape), [json!({"additional_context": "TEXT"}), json!({"followup_message": "TEXT"})]);
    }
}

#[test]
fn copilot_on_the_command_line_and_in_vs_code() {
    let on_the_command_line = [json!({"source": "new"}), json!({"stopReason": "end_turn", "stop_hook_active": false})];
    let in_vs_code = [json!({"hookEventName": "SessionStart", "source": "new"}), json!({"hookEventName": "Stop"})];
    for events in [on_the_command_line, in_vs_code] {
        let replies = replies(&COPILOT, |root| {
            events.clone().map(|own| with_fields(&json!({"sessionId": "s", "timestamp": 1, "cwd": root}), own))
        });
        let block = json!({"decision": "block", "reason": "TEXT"});
        let nested = json!({"hookSpecificOutput": with_fields(&block, json!({"hookEventName": "Stop"}))});
        let expected =
            [with_fields(&context_reply(), json!({"additionalContext": "TEXT"})), with_fields(&block, nested)];
        assert_eq!(replies.map(shape), expected);
    }
}

#[test]
fn a_teammate_without_trueup_carries_on_and_one_in_node_modules_is_found() {
    for host in ALL {
        let repo = filled();
        let [_, on_stop] = host.install(repo.write(".gitignore", "node_modules/\n"));
        assert_eq!(repo.findings(&["--ignore", "commands"]), crate::support::NONE);
        let missing = send(repo.remove("src/login.ts"), &on_stop, &json!({}));
        assert_eq!(missing.exits(0).says("trueup is not installed").output().lines().count(), 1);
        assert!(missing.stdout.is_empty() || fits_codex_schema("stop.command.output", &missing.json()));

        send(repo.symlink("node_modules/.bin/trueup", BINARY), &on_stop, &json!({})).exits(0).says("src/login.ts");
        let doctor = repo.trueup(&["doctor"]);
        assert!(
            doctor.stdout.lines().any(|row| row.split_whitespace().eq([host.host, "live", host.path])),
            "{doctor:?}"
        );

        std::fs::remove_file(repo.path("node_modules/.bin/trueup")).unwrap();
        send(repo.write_executable("node_modules/.bin/trueup", "#!/bin/sh\nexit 2\n"), &on_stop, &json!({})).exits(1);
    }
}
