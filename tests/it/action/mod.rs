//! action.yml's own steps, run as a runner would, against local clones. The runner that they play is Linux's.
#![cfg(unix)]

mod binary;
mod events;
mod inputs;
mod partial;
mod runner;

use serde_json::{Value, json};

use self::runner::Job;
use crate::support::TestRepo;

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// A repository whose `main` already has one finding, a dead link in `old/AGENTS.md`.
fn origin() -> TestRepo {
    TestRepo::with(&[
        ("AGENTS.md", "Login is in `src/login.ts`.\n\nPayment is in `src/pay.ts`.\n"),
        ("old/AGENTS.md", "See [the plan](plan.md).\n"),
        ("src/login.ts", "export function login() {}\n"),
        ("src/pay.ts", "export const currency = 'EUR';\n"),
    ])
}

/// Makes line 1 of AGENTS.md false.
fn break_login(repo: &TestRepo) -> String {
    repo.rename("src/login.ts", "src/session.ts").commit("rename login").head()
}

/// Makes line 3 of AGENTS.md false.
fn break_payment(repo: &TestRepo) -> String {
    repo.rename("src/pay.ts", "src/billing.ts").commit("rename payment").head()
}

fn push_event(branch: &str, before: &str, after: &str) -> Value {
    json!({"ref": format!("refs/heads/{branch}"), "before": before, "after": after, "repository": {"default_branch": "main"}})
}

/// The job for a push of the branch that `origin` is on.
fn push(origin: &TestRepo, before: &str) -> Job {
    let branch = origin.git(&["branch", "--show-current"]);
    Job::new(origin, "push", &format!("refs/heads/{branch}"), push_event(&branch, before, &origin.head()))
}

/// The job for a push to `main` that makes line 1 of AGENTS.md false.
fn push_that_breaks_login() -> Job {
    let origin = origin();
    let before = origin.head();
    break_login(&origin);
    push(&origin, &before)
}
