//! Repositories with findings of many rules, and with commit ids that never change.

use serde_json::json;

use super::commit_on;
use crate::project::wazir;
use crate::support::TestRepo;

const FIRST_COMMIT_DAY: &str = "2024-03-01";
pub const LAST_COMMIT_DAY: &str = "2024-05-20";
pub const TODAY: &str = "2024-06-01";

const GUIDE: &str = "\
# Guide

Login lives in `src/login.ts`, and refunds in `src/refund.ts`.

Read [the setup](docs/setup.md#install) and [the design](docs/design.md).

Run `npm run lint` before you push.

Call `openCart(user)` first, and `emptyCart()` last.

<!-- trueup: ignore docs/dead-path -->
The old entry point is `src/refund.ts`.

Limits are in `src/limits.ts`.
";

/// Fails on each text file that holds `BAD`, and can mend it.
pub const LINT: &str = r#"
[[command]]
name = "lint"
run = ["sh", "-c", '! grep -Hn BAD "$@"', "sh", "{files}"]
fix = ["sh", "-c", 'for file; do echo good > "$file"; done', "sh", "{files}"]
files = ["*.txt"]
"#;

/// One commit, whose docs are true but for a path that never existed.
pub fn shop() -> TestRepo {
    let repo = TestRepo::new();
    repo.write_all(&[
        ("AGENTS.md", GUIDE),
        ("docs/setup.md", "# Setup\n\n## Install\n\nFetch it.\n"),
        ("docs/design.md", "# Design\n\nOne cart for each user.\n"),
        ("package.json", "{\"scripts\": {\"lint\": \"eslint\"}}\n"),
        ("src/login.ts", "export const login = 1;\n"),
        ("src/refund.ts", "export const daysToReturn = 30;\n"),
        ("src/cart.ts", "export function openCart(user) {}\nexport function emptyCart() {}\n"),
        ("notes.txt", "good\n"),
        ("trueup.toml", LINT),
    ]);
    commit_on(&repo, FIRST_COMMIT_DAY, "start");
    repo
}

/// Stages two renames, whose findings have safe fixes.
pub fn move_cited_files(repo: &TestRepo) {
    repo.rename("src/login.ts", "src/session.ts").rename("docs/design.md", "docs/inside/design.md");
}

/// Stages a change that breaks every docs rule, and the command.
pub fn break_every_claim(repo: &TestRepo) {
    move_cited_files(repo);
    repo.remove("src/refund.ts").write_all(&[
        ("docs/setup.md", "# Setup\n\n## Installing\n\nFetch it.\n"),
        ("package.json", "{\"scripts\": {\"lint:all\": \"eslint\"}}\n"),
        ("src/cart.ts", "export function openCart(user, shop) { shop.add(user); }\n"),
        ("notes.txt", "BAD\n"),
    ]);
    repo.stage_all();
}

pub fn context() -> TestRepo {
    let constitution = "# Rules\n\nCode is in `src/billing/`.\n\n## Tech Stack\n\n| Technology | Version |\n|---|---|\n\
        | React | 17 |\n\n## Commands\n\n```sh\nnpm run lint\nnpm run build\n```\n";
    let map = "# Map\n\n| Directory Pattern | Subsystem | Spec Document |\n|---|---|---|\n\
        | `src/billing/**` | Billing | `specs/billing.md` |\n| `src/mail/**` | Mail | `specs/mail.md` |\n\n\
        ### [MAIL] Outgoing mail\n**Owner**: `src/mail/`\n- `send.ts`\n- `invoice.ts`\n";
    let repo = TestRepo::new();
    repo.write_all(&[
        (".claude/context/constitution.md", constitution),
        (".claude/context/subsystem-map.md", map),
        (
            ".claude/context/specs/billing.md",
            "# Billing\n\nSums: `src/billing/invoice.ts`.\nRates: `src/billing/tax.ts`.\n",
        ),
        ("package.json", r#"{"scripts": {"lint": "eslint", "build": "tsc"}, "dependencies": {"react": "^19.1.0"}}"#),
        ("src/billing/invoice.ts", "export function total(lines) { return lines.length; }\n"),
        ("src/billing/tax.ts", "export const RATE = 20;\n"),
        ("src/mail/send.ts", "export function send(to) {}\n"),
    ]);
    commit_on(&repo, FIRST_COMMIT_DAY, "start");
    repo.rename("src/billing/tax.ts", "src/billing/rates.ts").write("worker/main.ts", "export {};\n");
    commit_on(&repo, LAST_COMMIT_DAY, "add a worker");
    repo
}

fn add_track(repo: &TestRepo, id: &str, status: &str, more: &str) {
    let meta = format!("title: About {id}\nstatus: {status}\ntype: feature\ncreated: '2024-02-01'\n{more}");
    repo.write(format!(".agent/kf/tracks/{id}/meta.yaml"), meta);
    let track =
        format!("id: {id}\ntitle: About {id}\nstatus: {status}\nspec:\n  summary: Do it\nplan:\n- phase: Build\n");
    repo.write(format!(".agent/kf/tracks/{id}/track.yaml"), track);
}

/// Its failing findings all have fixes.
pub fn tracks() -> TestRepo {
    let repo = TestRepo::new();
    repo.write(".agent/kf/config.yaml", "primary_branch: main\n");
    add_track(&repo, "cart", "pending", "deps:\n- cart\n- login\n");
    add_track(&repo, "login", "completed", "updated: soon\n");
    add_track(&repo, "search", "in-progress", "conflicts:\n- peer: login\n  risk: huge\n");
    commit_on(&repo, LAST_COMMIT_DAY, "start");
    repo.git(&["branch", "kf/feature/login"]);
    repo.git(&["branch", "kf/bug/nobody"]);
    repo
}

/// Adds findings that only a person can settle.
pub fn tangle_tracks(repo: &TestRepo) {
    add_track(repo, "hen", "pending", "deps: [egg, fox]\n");
    add_track(repo, "egg", "pending", "deps: [hen]\n");
    add_track(repo, "odd", "done", "");
    repo.write(".agent/kf/tracks/torn/meta.yaml", "title: [\n");
}

fn add_workflow(repo: &TestRepo, folder: &str, dossier_state: &str) {
    repo.write(
        format!(".agents/workflows/{folder}/dossier.md"),
        format!("# Aim\n\n- Lifecycle State: {dossier_state}\n"),
    );
}

/// Its failing findings all have fixes.
pub fn workflows() -> TestRepo {
    let index = "# Work\n\n| Workflow ID | State | Owner |\n|---|---|---|\n\
        | ft_search | active | ana |\n| rf_io | active | ben |\n";
    let repo = TestRepo::new();
    repo.write(".agents/state/active-workflows.md", index).write(".agents/state/current-focus.md", "# Focus\n");
    add_workflow(&repo, "active/ft_search", "active");
    add_workflow(&repo, "suspended/rf_io", "active");
    add_workflow(&repo, "done/bf_old", "done");
    repo.write(".agents/workflows/active/ft_search/run-log.md", "# Log\n");
    commit_on(&repo, LAST_COMMIT_DAY, "start");
    repo
}

/// Adds findings that only a person can settle.
pub fn tangle_workflows(repo: &TestRepo) {
    let index = ".agents/state/active-workflows.md";
    repo.write(index, repo.read(index) + "| bf_gone | draft | ana |\n| ft_search | paused | ana |\n");
    repo.write(".agents/workflows/blocked/iv_slow/handoff.md", "# Handoff\n\nWaiting.\n");
}

/// A Wazir repository. Its failing findings all have fixes.
pub fn project() -> TestRepo {
    let settings = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./hooks/stop.sh"}]}]}});
    let repo = TestRepo::new();
    wazir::write_kit(&repo);
    repo.write_all(&[
        (".claude/settings.json", &settings.to_string()),
        ("hooks/stop.sh", "#!/bin/sh\n"),
        ("skills/sweep/SKILL.md", "---\nname: broom\n---\nSteps.\n"),
    ]);
    commit_on(&repo, LAST_COMMIT_DAY, "chore: start");
    repo
}

/// Adds findings that only a person can settle.
pub fn tangle_project(repo: &TestRepo) {
    repo.remove("expertise/voice.md").write_all(&[
        ("roles/editor.md", "# Editor\nA silver bullet.\n"),
        ("schemas/torn.json", "{\n"),
        ("skills/bare/SKILL.md", "Steps.\n"),
        (".wazir/input/briefing.md", "# Wishes\n- REQ-1: Import\n- REQ-2: Search\n"),
        (".wazir/runs/latest", "run-20240501-120000\n"),
        (".wazir/runs/run-20240501-120000/clarified/execution-plan.md", "- [ ] T001 Read files, for REQ-1\n"),
    ]);
}
