use serde_json::{Value, json};

use super::{AGENTS, LINT, filled, handed};
use crate::support::{BINARY, NONE, Ran, TestRepo};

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
    for sign in [
        json!({"loop_count": 1}),
        json!({"status": "error"}),
        json!({"stopHookActive": true}),
        json!({"permission_mode": "plan"}),
    ] {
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

fn event(repo: &TestRepo, name: &str, source: &str) -> Ran {
    let event = json!({"hook_event_name": name, "source": source, "session_id": "one", "cwd": repo.root});
    repo.trueup_with_input(&["hook", "agent"], &event.to_string())
}

fn start(repo: &TestRepo) -> Ran {
    event(repo, "SessionStart", "startup")
}

fn finish(repo: &TestRepo) -> Ran {
    event(repo, "Stop", "")
}

#[test]
fn an_agent_answers_for_its_commits_and_not_for_what_was_broken_before() {
    let repo = filled();
    repo.write("CLAUDE.md", "See [a](a.txt), [b](b.txt) and [the other](src/other.ts).\n").commit("links");
    repo.remove("a.txt").commit("a person's commit").remove("b.txt");
    start(&repo).exits(0);
    assert_eq!(finish(&repo).exits(0).output(), "");

    repo.rename("src/login.ts", "src/session.ts").commit("the agent's first").remove("src/other.ts");
    event(&repo, "SessionStart", "compact").exits(0);
    let held = finish(repo.commit("the agent's second"));
    held.says("2 new problems")
        .says("src/session.ts")
        .says("`src/other.ts`")
        .never_says("`a.txt`")
        .never_says("`b.txt`");
}

#[test]
fn what_an_agent_only_pulled_is_not_its_work() {
    let upstream = filled();
    let repo = upstream.clone_to("clone", &[]);
    start(&repo).exits(0);
    upstream.remove("src/login.ts").commit("someone else's");
    repo.write("CLAUDE.md", "See [this](gone.md).\n").commit("the agent's").git(&["pull", "-q", "--rebase"]);
    finish(&repo).says("gone.md").never_says("src/login.ts");
}

#[test]
fn an_invented_path_or_command_holds_it_and_no_way_round_is_shown() {
    let repo = filled();
    repo.write("package.json", r#"{"scripts": {"test": "x"}}"#).commit("scripts");
    start(&repo).exits(0);
    repo.write("AGENTS.md", format!("{AGENTS}\nTokens live in `src/tokens.ts`. Run `npm run verify`.\n"));
    assert!(repo.findings(&[]).iter().all(|finding| finding.starts_with("medium")));
    let held = finish(&repo);
    held.says("src/tokens.ts").says("verify");
    for way_round in ["ignore", "baseline", "TRUEUP_SKIP", "no-verify", "trueup.toml"] {
        held.never_says(way_round);
    }
}

#[test]
fn it_is_told_at_the_start_which_instructions_are_false() {
    let repo = filled();
    assert_eq!(event(&repo, "SessionStart", "resume").exits(0).output(), "");
    repo.write("CLAUDE.md", "@docs/rules.md\n").write("docs/rules.md", "See `src/other.ts`.\n");
    repo.write("README.md", "See [a](a.txt).\n").commit("docs");
    repo.rename("src/login.ts", "src/session.ts").remove("src/other.ts").remove("a.txt").commit("drift");
    let told = start(&repo);
    told.says("AGENTS.md:3: `src/login.ts` was renamed to `src/session.ts`")
        .says("docs/rules.md:1")
        .never_says("README");
}

#[test]
fn passages_whose_definition_changed_come_with_a_finding_and_never_hold_it_alone() {
    let code =
        |rate: u32| format!("export function taxRate() {{ return {rate}; }}\nexport function roundPrice() {{}}\n");
    let doc = format!("{AGENTS}\n`taxRate()` gives seven.\n\n`roundPrice()` rounds down.\n");
    let repo = filled();
    repo.write("src/tax.ts", code(7)).write("AGENTS.md", doc).commit("tax");
    start(&repo).exits(0);
    assert_eq!(finish(repo.write("src/tax.ts", code(9))).exits(0).output(), "");
    finish(repo.remove("src/login.ts")).says("`taxRate()` gives seven.").never_says("rounds down");
}
