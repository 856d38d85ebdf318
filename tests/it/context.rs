use serde_json::{Value, json};

use crate::incremental;
use crate::support::{NONE, Ran, TestRepo};

const CONSTITUTION: &str = ".claude/context/constitution.md";
const MAP: &str = ".claude/context/subsystem-map.md";
const TRIGGERS: &str = ".claude/context/trigger-tables.md";
const SPEC: &str = ".claude/context/specs/billing.md";
const TODAY: &str = "2031-06-30";

const MAP_TEXT: &str = "# Map

| Directory Pattern | Subsystem | Spec Document |
|---|---|---|
| `src/billing/**` | Billing | `specs/billing.md` |

### [MAIL] Outgoing mail
**Owner**: `src/mail/`
- `send.ts`
";

fn commit_on(repo: &TestRepo, day: &str) {
    repo.commit_at(&format!("{day}T12:00:00Z"));
}

/// Everything in it is true, and was committed 60 days before [`TODAY`].
fn project() -> TestRepo {
    let repo = TestRepo::new();
    repo.write_all(&[
        ("package.json", r#"{"scripts": {"lint": "eslint", "build": "tsc"}, "dependencies": {"react": "^19.1.0"}}"#),
        ("src/billing/invoice.ts", "export function total(lines) { return lines.length; }\n"),
        ("src/billing/tax.ts", "export const RATE = 20;\n"),
        ("src/mail/send.ts", "export function send(to) {}\n"),
        (
            CONSTITUTION,
            "# Rules\n\nCode is in `src/billing/`.\n\n## Commands\n\n```sh\nnpm run lint\nnpm run build\n```\n",
        ),
        (MAP, MAP_TEXT),
        (SPEC, "# Billing\n\nSums are in `src/billing/invoice.ts`.\nRates are in `src/billing/tax.ts`.\n"),
        (".claude/context/specs/README.md", "One spec for each part of `src/mail/`.\n"),
    ]);
    commit_on(&repo, "2031-05-01");
    repo
}

fn audit(repo: &TestRepo, flags: &[&str]) -> Ran {
    repo.trueup(&[&["audit", "context", "--now", TODAY], flags].concat())
}

fn data(repo: &TestRepo) -> Value {
    audit(repo, &["--format", "json"]).json()
}

/// The lines of the text report's section, with single spaces between columns.
fn section(ran: &Ran, title: &str) -> Vec<String> {
    let lines = ran.stdout.lines().skip_while(|line| *line != title).skip(1).take_while(|line| !line.is_empty());
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn scores(repo: &TestRepo) -> Vec<String> {
    section(&audit(repo, &[]), "Per-Document Staleness Scores").split_off(1)
}

fn found(repo: &TestRepo, flags: &[&str]) -> Vec<String> {
    let findings = repo.findings(&[&["--select", "context", "--now", TODAY], flags].concat());
    findings.iter().map(|line| line.replace(".claude/context/", "").replace("context/", "")).collect()
}

#[test]
fn true_documents_lose_points_only_for_age() {
    let repo = project();
    assert_eq!(found(&repo, &[]), NONE);
    let expected = [
        "constitution.md 60d 100% n/a 100% 73 Yellow",
        "subsystem-map.md 60d 100% n/a n/a 69 Yellow",
        "specs/billing.md 60d 100% n/a n/a 69 Yellow",
    ];
    assert_eq!(scores(&repo), expected);
    audit(&repo, &[]).exits(0).says("Overall Health Score: 71 Yellow").says("constitution.md (schedule): reread it");
    repo.trueup(&["audit", "context", "--now", "2031-05-01"]).says("Overall Health Score: 100 Green");
}

#[test]
fn all_four_measures_make_the_score() {
    let repo = project();
    repo.write("package.json", r#"{"scripts": {"lint": "eslint"}}"#).remove("src/billing/tax.ts");
    repo.write("src/mail/send.ts", "export function send(to) { return to; }\n").write(MAP, format!("{MAP_TEXT}\n"));
    commit_on(&repo, "2031-06-18");
    let expected = [
        "constitution.md 60d 100% 50% 50% 63 Yellow",
        "subsystem-map.md 12d 100% 50% n/a 81 Green",
        "specs/billing.md 60d 50% 0% n/a 28 Red",
    ];
    assert_eq!(scores(&repo), expected);
    let ran = audit(&repo, &[]);
    ran.exits(1).says("specs/billing.md: 1 of 2 referenced paths are broken").says("specs/billing.md (do now)");
    assert_eq!(section(&ran, "Subsystems with Outdated Docs")[1..], ["Billing specs/billing.md src/billing/tax.ts"]);
    let data = data(&repo);
    assert_eq!((&data["score"], &data["band"]), (&json!(57), &json!("yellow")));
    assert_eq!(data["documents"][2]["paths"], json!({"valid": 1, "total": 2}));
}

#[test]
fn stale_references_have_a_category_a_priority_and_a_suggestion() {
    let repo = project();
    repo.remove("src/billing/tax.ts").write("worker/main.ts", "");
    commit_on(&repo, "2031-05-02");
    repo.rename("src/billing/invoice.ts", "src/billing/bill.ts").write("cli/main.ts", "");
    commit_on(&repo, "2031-06-29");
    repo.write(TRIGGERS, "| Keyword | Spec |\n|-|-|\n| mail | `specs/mail.md` |\n");
    repo.write(CONSTITUTION, "| Technology | Version |\n|-|-|\n| React | 19.0 |\n");
    let stale = data(&repo)["stale_references"].as_array().unwrap().clone();
    let line = |it: &Value| ["priority", "category", "subject"].map(|field| it[field].as_str().unwrap()).join(" ");
    let expected = [
        "blocking path-drift src/billing/invoice.ts",
        "misleading path-drift src/billing/tax.ts",
        "degrading subsystem-drift cli/",
        "background subsystem-drift worker/",
        "background coverage-decay specs/mail.md",
        "cosmetic dependency-drift React",
    ];
    assert_eq!(stale.iter().map(line).collect::<Vec<_>>(), expected);
    assert!(stale[0]["suggestion"].as_str().unwrap().contains("src/billing/bill.ts"));
    audit(&repo, &[]).says("specs/billing.md:4").says("suggested: correct");
}

#[test]
fn a_changed_signature_is_api_drift() {
    let repo = project();
    repo.write(SPEC, "# Billing\n\n```ts\nfunction total(lines)\n```\n");
    commit_on(&repo, "2031-05-02");
    assert_eq!(data(&repo)["stale_references"], json!([]));
    repo.write("src/billing/invoice.ts", "export function total(order, currency) { return 0; }\n");
    commit_on(&repo, "2031-06-29");
    let stale = &data(&repo)["stale_references"][0];
    assert_eq!((&stale["category"], &stale["priority"]), (&json!("api-drift"), &json!("blocking")));
}

#[test]
fn a_subsystem_is_outdated_until_its_own_doc_changes() {
    let repo = project();
    repo.write("src/billing/tax.ts", "export const RATE = 21;\n").write("src/mail/queue.ts", "").stage_all();
    commit_on(&repo, "2031-05-31");
    let billing = "medium outdated-docs subsystem-map.md:5 Billing";
    assert_eq!(found(&repo, &[]), [billing, "medium outdated-docs subsystem-map.md:7 [MAIL] Outgoing mail"]);
    assert_eq!(found(&repo, &["--since", "HEAD^"]), NONE);
    assert_eq!(repo.findings(&["--select", "context", "--now", "2031-07-01"]), NONE);
    repo.write(MAP, format!("{MAP_TEXT}- `queue.ts`\n"));
    assert_eq!(found(&repo, &[]), [billing]);
    assert!(scores(&repo)[1].starts_with("subsystem-map.md 0d"));
}

#[test]
fn a_change_to_the_context_is_not_a_change_of_code() {
    let repo = project();
    repo.write(MAP, "## Context\nRoot: `.claude/`\n## All\nRoot: `src/`\n");
    commit_on(&repo, "2031-05-02");
    repo.write(".claude/context/failure-modes.md", "None yet.\n");
    commit_on(&repo, "2031-06-29");
    assert_eq!(found(&repo, &[]), NONE);
}

#[test]
fn a_map_that_is_absent_or_defines_nothing_does_not_pass() {
    let repo = project();
    repo.write(MAP, "It is all in `src/`.\n");
    audit(&repo, &[]).exits(0).says("defines no subsystem");
    repo.remove(MAP);
    audit(&repo, &[]).exits(0).says("there is no `.claude/context/subsystem-map.md`");
}

#[test]
fn a_spec_that_is_not_written_yet_is_no_broken_path() {
    let repo = project();
    repo.write(MAP, format!("{MAP_TEXT}- **Spec**: `specs/mail.md`\n\nName each one `specs/{{name}}.md`.\n"));
    assert_eq!(found(&repo, &[]), ["medium missing-spec subsystem-map.md:10 specs/mail.md"]);
    assert!(scores(&repo)[1].starts_with("subsystem-map.md 0d 100%"));
    audit(&repo, &[]).exits(0);
}

#[test]
fn a_new_top_level_directory_needs_a_mention() {
    let repo = project();
    repo.write(MAP, format!("{MAP_TEXT}\nAll work has tests in tests/, not `src/worker/`.\n\n```\n├── tools\n```\n"));
    for directory in ["tests", "tools", ".hidden", "vendor", "generated"] {
        repo.write(format!("{directory}/a.txt"), "");
    }
    repo.write("trueup.toml", "exclude = [\"generated/**\"]\n").commit("more");
    assert_eq!(found(&repo, &["--since", "HEAD^"]), NONE);
    repo.write("work/a.txt", "").write("worker/a.txt", "").stage_all();
    let expected = ["work/", "worker/"].map(|name| format!("medium unmapped-directory subsystem-map.md:1 {name}"));
    assert_eq!(found(&repo, &["--staged"]), expected);
}

#[test]
fn stack_versions_must_fit_some_manifest() {
    let repo = project();
    let table = |react: &str| {
        format!(
            "| Layer | Technology | Version |\n|-|-|-|\n| UI | **React** | {react} |\n\
             | Runtime | Node.js / Go | 22.x / 1.21 |\n| Store | Redis | 7 |\n| Style | Tailwind CSS v4 | |\n\
             | Other | Zig | 0.13 |\n| Language | Rust | 2021 |\n"
        )
    };
    repo.write(CONSTITUTION, table("18.x")).write(".nvmrc", "22.4.0\n").write("src/go.mod", "go 1.21\n");
    let old_site = r#"{"dependencies": {"react": "18.3.1", "redis": "^4", "tailwindcss": "^4.1"}}"#;
    repo.write("src/old/package.json", old_site).write("rust-toolchain.toml", "toolchain.channel = '1.90'\n");
    repo.commit("stack");
    assert_eq!(found(&repo, &["--since", "HEAD^"]), NONE);

    repo.write("src/old/package.json", "{").write("src/go.mod", "go 1.23\n").stage_all();
    let expected = ["medium stack-version constitution.md:3 React", "low stack-version constitution.md:4 Go"];
    assert_eq!(found(&repo, &["--staged"]), expected);
    audit(&repo, &["--fix"]).says("`src/old/package.json` was not read");
    assert_eq!(repo.read(CONSTITUTION), table("18.x"));
    audit(&repo, &["--fix", "--unsafe"]);
    assert_eq!(repo.read(CONSTITUTION), table("19.x").replace("1.21", "1.23"));
}

#[test]
fn edits_are_shown_until_approved_and_then_checked_again() {
    let repo = project();
    repo.write("README.md", "See `src/billing/tax.ts`.\n").commit("cite");
    repo.rename("src/billing/tax.ts", "src/billing/vat.ts");
    let before = repo.read(SPEC);
    audit(&repo, &[]).exits(1).says("-Rates are in `src/billing/tax.ts`.").says("+Rates are in `src/billing/vat.ts`.");
    assert_eq!(repo.read(SPEC), before);
    let ran = audit(&repo, &["--fix"]);
    assert_eq!(section(ran.exits(0), "Stale References"), ["None."]);
    assert!(!ran.stdout.contains(") left"), "the README is not audited, so its finding is not left: {}", ran.stdout);
    assert_eq!(repo.read(SPEC), before.replace("tax", "vat"));
    assert_eq!(repo.read("README.md"), "See `src/billing/tax.ts`.\n");
}

#[test]
fn a_shallow_clone_has_no_age_or_coverage() {
    let shallow = project().clone_to("shallow", &["--depth", "1"]);
    assert_eq!(scores(&shallow)[0], "constitution.md n/a 100% n/a 100% 100 Green");
    audit(&shallow, &[]).exits(0).says("age and coverage are n/a").says("Not known without history.");
}

#[test]
fn without_codified_context_the_agent_docs_are_scored() {
    let repo = TestRepo::with(&[("README.md", "# Read me\n"), (".claude/context/notes.txt", "")]);
    audit(&repo, &[]).exits(0).says("no codified context").says("no agent docs");
    repo.write_all(&[
        ("AGENTS.md", "Routes are in `api/`, such as `api/v1/pay.ts`; the page is `web/app.ts`. Run `make lint`.\n"),
        ("web/CLAUDE.md", "Start at `web/app.ts`.\n"),
        ("Makefile", "lint:\n\ttrue\n"),
        ("api/v1/pay.ts", "1"),
        ("web/app.ts", "1"),
    ]);
    repo.git(&["checkout", "-q", "--orphan", "dated"]);
    commit_on(&repo, "2031-05-01");
    repo.write("api/v1/pay.ts", "2").write("web/CLAUDE.md", "Begin at `web/app.ts`.\n");
    commit_on(&repo, "2031-06-30");
    assert_eq!(scores(&repo), ["AGENTS.md 60d 100% 0% 100% 55 Yellow", "web/CLAUDE.md 0d 100% n/a n/a 100 Green"]);
    let ran = audit(&repo, &[]);
    assert_eq!(
        section(ran.says("no codified context"), "Subsystems with Outdated Docs")[1..],
        ["api/ AGENTS.md api/v1/pay.ts"]
    );
    assert!(!repo.check(&[])["checks"].to_string().contains("context/"));
}

#[test]
fn an_old_doc_that_cites_nothing_has_no_score() {
    let repo = TestRepo::new();
    commit_on(repo.write("AGENTS.md", "Be brief.\n"), "2020-01-01");
    audit(&repo, &[]).exits(0).says("nothing to check").never_says("Red").never_says("do now");
}

#[test]
fn an_incremental_run_equals_the_difference_of_full_runs() {
    incremental::holds_for("context", 8, |repo, random| {
        let toggle = |path: String| {
            if std::fs::remove_file(repo.path(&path)).is_err() {
                repo.write(&path, &path);
            }
        };
        let is_first = !repo.path(MAP).exists();
        let (name, major) = (random.pick(&["api", "web", "cli"]), random.pick(&[18, 19]));
        let choice = random.below(6);
        if is_first || choice == 0 {
            repo.write(MAP, format!("Code is in `{name}/`; see `specs/api.md` and `specs/{name}.md`.\n## Part\nRoot: `{name}/`\n- `v18.ts`\n- `v19.ts`\n"));
        }
        if is_first || choice == 1 {
            repo.write(CONSTITUTION, format!("| Technology | Version |\n|-|-|\n| React | {major} |\n"));
        }
        match choice {
            2 => toggle(format!(".claude/context/specs/{name}.md")),
            3 => drop(
                repo.write(format!("{name}/package.json"), format!(r#"{{"dependencies": {{"react": "{major}"}}}}"#)),
            ),
            4 | 5 => toggle(format!("{name}/v{major}.ts")),
            _ => {}
        }
    });
}

#[test]
fn names_under_an_owner_are_looked_for_there() {
    let repo = project();
    repo.write(MAP, format!("{MAP_TEXT}- Jobs: `retry.ts`, `tax.ts`\n"));
    let stale = data(&repo)["stale_references"].as_array().unwrap().clone();
    assert_eq!(stale.iter().map(|it| &it["subject"]).collect::<Vec<_>>(), ["retry.ts", "tax.ts"]);
    assert_eq!(data(&repo)["documents"][1]["paths"], json!({"valid": 4, "total": 6}));
    assert_eq!(found(&repo, &[]), ["medium misplaced-file subsystem-map.md:10 tax.ts"]);
}

#[test]
fn a_dead_reference_has_one_finding() {
    let repo = project();
    repo.write(TRIGGERS, "See [billing](specs/billing.md#billing).\n").write("src/mail/queue.ts", "").commit("link");
    repo.remove(SPEC).rename("src/mail/send.ts", "src/billing/send.ts");
    let dead = [
        format!("high docs/dead-path {MAP}:5 specs/billing.md"),
        format!("high docs/dead-path {MAP}:9 send.ts"),
        format!("high docs/dead-link {TRIGGERS}:1 specs/billing.md#billing"),
    ];
    assert_eq!(repo.findings(&["--staged"]), dead);
    assert_eq!(repo.findings(&["--ignore", "context/outdated-docs"]), dead);
    let without_docs = [
        "medium missing-spec subsystem-map.md:5 specs/billing.md",
        "medium misplaced-file subsystem-map.md:9 send.ts",
        "medium missing-spec trigger-tables.md:1 specs/billing.md",
    ];
    assert_eq!(found(&repo, &["--staged"]), without_docs);
}

#[cfg(unix)]
#[test]
fn at_a_terminal_only_the_approved_edits_are_made() {
    let repo = project();
    repo.rename("src/billing/invoice.ts", "src/billing/bill.ts").rename("src/billing/tax.ts", "src/billing/vat.ts");
    let before = repo.read(SPEC);
    let screen = repo.converse(&["audit", "context", "--fix"], &["n", "y"]);
    assert_eq!(repo.read(SPEC), before.replace("tax", "vat"));
    assert!(screen.contains("1 of 2 referenced paths are broken"), "{screen}");
    repo.converse(&["audit", "context", "--fix", "--yes"], &[]);
    assert_eq!(repo.read(SPEC), before.replace("tax", "vat").replace("invoice", "bill"));
}
