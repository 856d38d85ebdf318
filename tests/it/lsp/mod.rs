//! `trueup lsp`. `.ci/checks/neovim` tries it with a real editor.

mod editor;

use serde_json::{Value, json};

use self::editor::{Editor, edited, uri};
use crate::support::{NONE, TestRepo};

const AGENTS: &str = "# Guide\r\n\r\n🚀é Login lives in `src/login.ts`.\r\n";
const LOGIN: &str = "// Sessions.\nexport function openSession(user: string) {\n  return user;\n}\n";

fn project() -> TestRepo {
    TestRepo::with(&[
        ("AGENTS.md", AGENTS),
        ("docs/set up é.md", "# Set up\n\nSee [the guide](../AGENTS.md).\n\n## Tools\n\nA hammer.\n"),
        ("package.json", "{\n  \"scripts\": {\n    \"lint\": \"oxlint\"\n  }\n}\n"),
        ("src/login.ts", LOGIN),
        ("src/other.ts", "export {};\n"),
    ])
}

#[test]
fn an_unsaved_edit_is_checked_and_closing_clears_it() {
    let repo = project();
    let (mut editor, doc) = (Editor::start(&repo), repo.path("AGENTS.md"));
    assert_eq!(editor.open(&doc, AGENTS).diagnostics(&doc), NONE);
    let login = json!({"start": {"line": 2, "character": 24}, "end": {"line": 2, "character": 29}});
    editor.change(&doc, json!({"range": login, "text": "logon"}));
    assert_eq!(editor.diagnostics(&doc), ["docs/dead-path 2:20-32"]);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": uri(&doc)}}));
    assert_eq!(editor.diagnostics(&doc), NONE);

    let new = repo.path("new folder/CLAUDE.md");
    assert_eq!(editor.open(&new, "See [this](gone.md).\n").diagnostics(&new), ["docs/dead-link 0:11-18"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn diagnostics_follow_a_cited_file_whether_or_not_the_editor_reports_it() {
    let repo = project();
    let (mut editor, doc) = (Editor::start(&repo), repo.path("AGENTS.md"));
    editor.open(&repo.path("src/login.ts"), LOGIN);
    assert_eq!(editor.open(&doc, AGENTS).diagnostics(&doc), NONE);
    repo.rename("src/login.ts", "src/session.ts");
    assert_eq!(editor.wait_for_a_diagnostic(&doc).diagnostics(&doc), ["docs/dead-path 2:20-32"]);

    let created = json!({"uri": uri(&repo.rename("src/session.ts", "src/login.ts").path("src/login.ts")), "type": 1});
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": [created]}));
    assert_eq!(editor.diagnostics(&doc), NONE);
}

#[test]
fn an_unsaved_edit_of_a_cited_file_counts() {
    let (repo, text) = (project(), "Call `openSession()` first.\n");
    repo.write("AGENTS.md", text).commit("cite");
    let (mut editor, doc, code) = (Editor::start(&repo), repo.path("AGENTS.md"), repo.path("src/login.ts"));
    assert_eq!(editor.open(&code, LOGIN).open(&doc, text).diagnostics(&doc), NONE);
    editor.change(&code, json!({"text": LOGIN.replace("openSession", "startSession")}));
    assert!(editor.wait_for_a_diagnostic(&doc).diagnostics(&doc)[0].starts_with("docs/dead-symbol"));
}

#[test]
fn other_audits_are_shown_and_no_command_runs() {
    let repo = project();
    repo.write("trueup.toml", "[[command]]\nname = 'tag'\nrun = ['git', 'tag', 'ran']\n").trueup(&["trust"]).exits(0);
    let (mut editor, skill) = (Editor::start(&repo), repo.path(".claude/skills/tidy/SKILL.md"));
    let found = editor.open(&skill, "---\nname: [\n---\n").diagnostics(&skill);
    assert!(found.len() == 1 && found[0].starts_with("project/"), "{found:?}");
    editor.change(&skill, json!({"text": "---\nname: tidy\ndescription: Tidies.\n---\n"}));
    assert_eq!(editor.diagnostics(&skill), NONE);
    assert_eq!(repo.git(&["tag"]), "");
}

#[test]
fn a_quick_fix_edits_only_the_path() {
    let repo = project();
    let (mut editor, doc) = (Editor::start(repo.rename("src/login.ts", "src/session.ts")), repo.path("AGENTS.md"));
    let actions = editor.open(&doc, AGENTS).ask("codeAction", &doc, 2, 0);
    assert_eq!(
        (&actions[0]["title"], &actions[0]["isPreferred"]),
        (&json!("Fix: point it at `src/session.ts`"), &json!(true))
    );
    assert_eq!(edited(AGENTS, &actions[0]["edit"], &doc), AGENTS.replace("login.ts", "session.ts"));
    assert_eq!(editor.ask("codeAction", &doc, 0, 0), json!([]));
}

#[test]
fn the_ignore_action_silences_the_finding_and_keeps_the_layout() {
    let repo = project();
    let mut editor = Editor::start(&repo);
    let fence = "1. Run:\r\n\r\n@   ```sh\r\n   npm run gone\r\n   ```\r\n";
    // `@` marks where the comment must go.
    let cases = [
        ("AGENTS.md", 1, "- One.\n- See [this](gone.md).@  \n  More.\n", " <!-- trueup: ignore docs/dead-link -->"),
        ("AGENTS.md", 2, "| A |\n|---|\n| [this](gone.md)@ |\n", " <!-- trueup: ignore docs/dead-link -->"),
        ("AGENTS.md", 3, fence, "   <!-- trueup: ignore docs/dead-command -->\r\n"),
        ("AGENTS.md", 2, "See [this].\n\n@[this]: gone.md\n", "<!-- trueup: ignore docs/dead-link -->\n"),
        ("page.mdx", 0, "See [this](./src/other.ts).@\n", " {/* trueup: ignore docs/dead-link */}"),
        (".claude/rules/a.md", 1, "---\n@paths: [src/other.ts]\n---\n", "# trueup: ignore docs/dead-path\n"),
    ];
    cases.iter().fold(&repo, |repo, (path, _, marked, _)| repo.write(path, marked.replace('@', "")));
    repo.commit("docs").remove("src/other.ts");
    for (path, line, marked, comment) in cases {
        let (doc, text) = (repo.path(path), marked.replace('@', ""));
        let actions = editor.open(&doc, &text).ask("codeAction", &doc, line, 0);
        let ignore = actions.as_array().unwrap().last().unwrap_or_else(|| panic!("no action in {text}"));
        let ignored = edited(&text, &ignore["edit"], &doc);
        assert_eq!(ignored, marked.replace('@', comment));
        assert_eq!(editor.change(&doc, json!({"text": ignored})).diagnostics(&doc), NONE);
    }
}

#[test]
fn a_path_a_task_a_symbol_and_a_section_lead_to_their_place() {
    let repo = project();
    let (mut editor, doc) = (Editor::start(&repo), repo.path("AGENTS.md"));
    editor
        .open(&doc, "See `src/login.ts`.\nRun `npm run lint`.\nUse `openSession()`.\n[A](<docs/set up é.md#tools>)\n");
    let expected = [
        ("src/login.ts", [0, 0], "`src/login.ts`"),
        ("package.json", [2, 5], "\"lint\": \"oxlint\""),
        ("src/login.ts", [1, 16], "  return user;"),
        ("docs/set up é.md", [4, 0], "A hammer."),
    ];
    for (line, (path, [target_line, character], quoted)) in expected.into_iter().enumerate() {
        let column = if line == 3 { 24 } else { 14 };
        let place = editor.ask("definition", &doc, line, column);
        assert_eq!(place["uri"], uri(&repo.path(path)));
        assert_eq!(place["range"]["start"], json!({"line": target_line, "character": character}));
        let hover = editor.ask("hover", &doc, line, column);
        assert!(hover["contents"]["value"].as_str().unwrap().contains(quoted), "{hover}");
    }
    assert_eq!(editor.ask("hover", &doc, 0, 1), Value::Null);
}

#[test]
fn a_line_number_leads_to_its_line() {
    let repo = project();
    let (mut editor, doc) = (Editor::start(&repo), repo.path("AGENTS.md"));
    let place = editor.open(&doc, "The user is returned at `src/login.ts:3`.\n").ask("definition", &doc, 0, 38);
    assert_eq!((&place["uri"], &place["range"]["start"]["line"]), (&json!(uri(&repo.path("src/login.ts"))), &json!(2)));
}

fn will_rename(editor: &mut Editor, repo: &TestRepo, old: &str, new: &str) -> Value {
    let files = [json!({"oldUri": uri(&repo.path(old)), "newUri": uri(&repo.path(new))})];
    let response = editor.request("workspace/willRenameFiles", json!({"files": files}));
    response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
}

#[test]
fn renaming_a_file_or_a_folder_edits_the_docs_that_cite_it() {
    let repo = project();
    let (mut editor, doc, guide) = (Editor::start(&repo), repo.path("AGENTS.md"), "docs/set up é.md");
    let edit = will_rename(&mut editor, &repo, "src", "lib");
    assert_eq!(edited(AGENTS, &edit, &doc), AGENTS.replace("src/", "lib/"));
    let edit = will_rename(&mut editor, &repo, guide, "docs/more/guide.md");
    assert_eq!(edited(&repo.read(guide), &edit, &repo.path(guide)), repo.read(guide).replace("../", "../../"));
    assert_eq!(will_rename(&mut editor, &repo, "src/other.ts", "src/another.ts"), Value::Null);

    let unsaved = "Tokens live in `src/tokens.ts`; see [them](src/tokens.ts).\n";
    editor.open(&doc, unsaved);
    let edit = will_rename(&mut editor, repo.write("src/tokens.ts", ""), "src/tokens.ts", "src/keys.ts");
    assert_eq!(edited(unsaved, &edit, &doc), unsaved.replace("tokens.ts", "keys.ts"));
    assert_eq!(repo.git(&["status", "--porcelain"]), "?? src/tokens.ts");
    assert_eq!(repo.git(&["rev-list", "--all", "--count"]), "1");
}

#[test]
fn each_folder_is_checked_as_its_own_repository_and_a_bad_config_is_shown_once() {
    let repos = [project(), project(), project()];
    repos[0].write("trueup.toml", "nonsense");
    repos[1].remove("src/login.ts");
    let mut editor = Editor::start(&repos[0]);
    let docs = repos.each_ref().map(|repo| repo.path("AGENTS.md"));
    let counts = docs.each_ref().map(|doc| editor.open(doc, AGENTS).diagnostics(doc).len());
    assert_eq!(counts, [0, 1, 0]);
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": uri(&docs[0])}}));
    editor.diagnostics(&docs[0]);
    assert_eq!(editor.unasked.iter().filter(|message| message.to_string().contains("trueup.toml:1")).count(), 1);
}

#[test]
fn a_bad_message_fails_alone() {
    let repo = project();
    let (mut editor, doc) = (Editor::start(repo.remove("src/login.ts")), repo.path("AGENTS.md"));
    editor.send_body("{ not JSON");
    editor.notify("textDocument/didOpen", json!({"textDocument": 1}));
    editor.open(&repo.beside("home/outside.md"), "[a](gone.md)");
    assert_eq!(editor.request("textDocument/hover", json!({"position": "here"}))["error"]["code"], -32602);
    assert_eq!(editor.request("textDocument/references", json!({}))["error"]["code"], -32601);
    assert!(editor.unasked.iter().any(|message| message["error"]["code"] == -32700));
    assert_eq!(editor.open(&doc, AGENTS).ask("hover", &doc, 900, 900), Value::Null);
    assert_eq!(editor.diagnostics(&doc).len(), 1);

    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::start(&repo).exit(), Some(1));
}

#[cfg(unix)]
#[test]
fn files_keep_the_names_by_which_the_editor_knows_them() {
    let repo = project();
    repo.symlink("CLAUDE.md", "AGENTS.md").commit("link").symlink("../linked", "repo");
    let (mut editor, doc) = (Editor::start(&repo), repo.beside("linked/CLAUDE.md"));
    let place = editor.open(&doc, AGENTS).ask("definition", &doc, 2, 22);
    assert_eq!(place["uri"], uri(&repo.beside("linked/src/login.ts")));
    assert_eq!(editor.change(&doc, json!({"text": "[a](gone.md)"})).diagnostics(&doc).len(), 1);
}
