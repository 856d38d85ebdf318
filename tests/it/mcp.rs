//! `trueup mcp`. `.ci/checks/mcp-sdk` tries it with the official client.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{BINARY, TestRepo};

/// The result of one call, in a session of its own.
fn call(repo: &TestRepo, tool: &str, arguments: Value) -> Value {
    let mut server = repo.command(BINARY).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut request = |id: u32, method: &str, params: Value| {
        let message = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        writeln!(server.stdin.as_mut().unwrap(), "{message}").unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    request(1, "initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    let tools = request(2, "tools/list", json!({}));
    let result = request(3, "tools/call", json!({"name": tool, "arguments": arguments}));
    assert!(server.wait().unwrap().success());
    if let Some(answer) = result.get("structuredContent") {
        let listed = tools["tools"].as_array().unwrap().iter().find(|listed| listed["name"] == tool).unwrap();
        jsonschema::validate(&listed["outputSchema"], answer).unwrap();
    }
    result
}

fn answer(repo: &TestRepo, tool: &str, arguments: Value) -> Value {
    let result = call(repo, tool, arguments);
    result.get("structuredContent").unwrap_or_else(|| panic!("{result}")).clone()
}

const AGENTS: &str = "Login lives in `src/login.ts`.\n\nSee [the cart](src/cart.ts).\n";

fn renamed() -> TestRepo {
    let repo = TestRepo::with(&[("AGENTS.md", AGENTS), ("src/login.ts", "login\n"), ("src/cart.ts", "cart\n")]);
    repo.rename("src/login.ts", "src/session.ts");
    repo
}

#[test]
fn check_refs_and_why_take_paths_from_the_root() {
    let repo = renamed();
    let below = repo.at(repo.path("src"));
    let checked = answer(&below, "check", json!({"paths": ["AGENTS.md"], "since": "HEAD"}));
    assert_eq!((&checked["passed"], &checked["findings"][0]["subject"]), (&json!(false), &json!("src/login.ts")));
    assert_eq!(answer(&below, "refs", json!({"target": "src/cart.ts"}))["passages"][0]["line"], 3);
    assert_eq!(answer(&below, "refs", json!({"staged": true}))["passages"][0]["line"], 1);
    assert_eq!(answer(&below, "why", json!({"path": "AGENTS.md"}))["references"][0]["status"], "reported");
    assert_eq!(answer(&below, "why", json!({"path": "AGENTS.md", "line": 3}))["references"][0]["status"], "holds");
}

#[test]
fn a_long_answer_comes_in_pages() {
    let repo = renamed();
    repo.write("AGENTS.md", (0..70).map(|number| format!("See [this](gone-{number}.md).\n\n")).collect::<String>());
    let first = answer(&repo, "check", json!({}));
    let rest = answer(&repo, "check", json!({"offset": first["next_offset"]}));
    let count = |page: &Value| page["findings"].as_array().unwrap().len();
    assert!(first["total"] == 70 && first.to_string().len() < 25_000 && rest["next_offset"].is_null());
    assert_eq!(count(&first) + count(&rest), 70);
}

#[test]
fn fix_changes_files_only_when_told_to_and_only_on_green() {
    let repo = renamed();
    let offered = answer(&repo, "fix", json!({}));
    assert!(offered["diff"].as_str().unwrap().contains("\n+Login lives in `src/session.ts`.\n"), "{offered}");
    assert!(offered["diff"].as_str().unwrap().starts_with("diff --git a/AGENTS.md b/AGENTS.md\n"), "{offered}");
    assert_eq!((&offered["applied"], repo.read("AGENTS.md").as_str()), (&json!(false), AGENTS));

    let refused = answer(repo.write("CLAUDE.md", "See [this](gone.md).\n"), "fix", json!({"apply": true}));
    assert!(refused["applied"] == false && refused["obstacles"][0].as_str().unwrap().contains("gone.md"), "{refused}");
    assert_eq!(repo.read("AGENTS.md"), AGENTS);

    assert_eq!(answer(repo.write("CLAUDE.md", ""), "fix", json!({"apply": true}))["applied"], true);
    assert_eq!(repo.read("AGENTS.md"), AGENTS.replace("login.ts", "session.ts"));
}

#[test]
fn a_program_runs_only_once_the_user_has_trusted_it() {
    let repo = renamed();
    repo.write("trueup.toml", "[[command]]\nname = 'tag'\nrun = ['git', 'tag', '-f', 'ran']\n");
    assert!(answer(&repo, "check", json!({}))["skipped"].to_string().contains("not trusted"));
    assert_eq!(answer(&repo, "fix", json!({"apply": true}))["applied"], false);
    assert_eq!(call(&repo, "check", json!({"trust": true}))["isError"], true);
    assert_eq!(repo.git(&["tag"]), "");
    repo.trueup(&["trust"]).exits(0);
    answer(&repo, "check", json!({}));
    assert_eq!(repo.git(&["tag"]), "ran");
}

#[test]
fn a_call_that_cannot_be_answered_says_why() {
    let repo = renamed();
    let cases = [
        (repo.at(repo.beside("home")), "check", json!({}), "not a git repository"),
        (repo.at(repo.root.clone()), "check", json!({"paths": ["nowhere"]}), "there is no `nowhere`"),
        (repo.at(repo.root.clone()), "refs", json!({}), "give one of"),
        (repo.at(repo.root.clone()), "why", json!({"path": "AGENTS.md", "line": 9}), "has no line 9"),
    ];
    for (place, tool, arguments, expected) in cases {
        let result = call(&place, tool, arguments);
        assert!(result["isError"] == true && result["content"].to_string().contains(expected), "{result}");
    }
}
