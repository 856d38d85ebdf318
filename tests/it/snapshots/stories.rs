//! The reports of `audit stories`.

use serde_json::json;

use super::fixtures::{LAST_COMMIT_DAY, TODAY};
use super::{Transcript, commit_on};
use crate::stories::server::{ARGUMENTS, DATABASE_VARIABLE, Database};
use crate::support::TestRepo;

const EPIC: &str = "plans/future/platform";

fn stories() -> TestRepo {
    let repo = TestRepo::new();
    let folders = [
        "backlog/CART-1",
        "in-progress/CART-1",
        "needs-code-review/CART-2",
        "ready-to-work/CART-3",
        "UAT/CART-4",
        "UAT/CART-5",
        "CART-6",
    ];
    for folder in folders {
        let id = folder.rsplit('/').next().unwrap();
        repo.write(format!("{EPIC}/{folder}/{id}.md"), format!("---\ntitle: About {id}\n---\n"));
    }
    repo.write(format!("{EPIC}/UAT/CART-4/CHECKPOINT.yaml"), "phase: qa\n");
    repo.write(format!("{EPIC}/UAT/CART-4/EVIDENCE.yaml"), "tests: 3\n");
    repo.write(
        format!("{EPIC}/UAT/CART-5/DEFERRED-KB-WRITES.yaml"),
        "deferred_at: 2024-05-10\nreason: no connection\n",
    );
    commit_on(&repo, LAST_COMMIT_DAY, "start");
    repo.git(&["worktree", "add", "-q", "-b", "story/CART-2", "../trees/CART-2"]);
    repo
}

/// Names a knowledge base that lags behind the disk in `.mcp.json`, and resets its records.
fn serve(repo: &TestRepo) {
    let record = |id: &str, stage: &str, state: &str| json!({"storyId": id, "epic": "platform", "state": state, "storyDir": format!("{EPIC}/{stage}/{id}")});
    let database = Database {
        version: 3,
        stories: vec![
            record("CART-2", "in-progress", "in_progress"),
            record("CART-4", "UAT", "in_qa"),
            record("CART-5", "UAT", "failed_qa"),
            record("CART-7", "backlog", "backlog"),
        ],
        artifacts: vec![("CART-4".to_owned(), "checkpoint".to_owned())],
        worktrees: vec![json!({
            "id": "record-1", "storyId": "CART-4", "branchName": "story/CART-4", "worktreePath": "trees/CART-4", "status": "active"
        })],
        ..Database::default()
    };
    let file = repo.beside("database.json");
    database.save(&file);
    let server =
        json!({"command": std::env::current_exe().unwrap(), "args": ARGUMENTS, "env": {DATABASE_VARIABLE: file}});
    repo.write(".mcp.json", json!({"mcpServers": {"knowledge-base": server}}).to_string());
}

#[test]
fn without_a_knowledge_base() {
    let mut transcript = Transcript::new(&stories());
    for flags in ["--format text", "--format json", "--fix"] {
        transcript.trueup(&format!("audit stories --now {TODAY} {flags}"));
    }
    transcript.assert_matches("audit-stories-disk");
}

#[test]
fn with_a_knowledge_base() {
    let repo = stories();
    serve(&repo);
    let mut transcript = Transcript::new(&repo);
    for flags in ["--format text", "--format json"] {
        transcript.trueup(&format!("audit stories --trust --now {TODAY} {flags}"));
    }
    transcript.assert_matches("audit-stories");
}

#[test]
fn fixing_the_knowledge_base() {
    let repo = stories();
    let mut transcript = Transcript::new(&repo);
    for flags in ["--dry-run", "--fix", "--fix --close-orphans --format json"] {
        serve(&repo);
        transcript.trueup(&format!("audit stories --trust --now {TODAY} {flags}"));
    }
    transcript.assert_matches("audit-stories-fix");
}
