//! `docs/dead-symbol` and `docs/signature`.

mod caches;
mod cases;
pub mod law;
mod reformatting;

use crate::support::{NONE, TestRepo};

const RULES: &str = "docs/dead-symbol,docs/signature";

fn findings(repo: &TestRepo, flags: &[&str]) -> Vec<String> {
    repo.findings(&[&["--select", RULES], flags].concat())
}

fn with_session_code(doc: &str) -> TestRepo {
    TestRepo::with(&[("AGENTS.md", doc), ("src/auth.rs", "pub fn open_session(user: &str) -> u8 { 1 }\n")])
}

#[test]
fn a_rename_stops_the_commit_and_offers_the_new_name() {
    let repo = with_session_code("Sessions start in `auth::open_session()`.\n");
    repo.write("src/auth.rs", "// Was open_session.\npub fn start_session(user: &str) -> u8 { 1 }\n").stage_all();
    repo.trueup(&["check", "--staged"])
        .exits(1)
        .says("`auth::open_session` is no longer defined")
        .says("`start_session`");
    assert_eq!(repo.check(&["--staged"])["findings"][0]["fix"]["safety"], "unsafe");
    assert_eq!(findings(&repo, &["src/auth.rs"]), ["high docs/dead-symbol AGENTS.md:1 auth::open_session()"]);
}

#[test]
fn a_new_parameter_shows_the_old_and_the_live_signature() {
    let repo = with_session_code("Call `open_session(user: &str)`.\n");
    repo.write("src/auth.rs", "pub fn open_session(\n    user: &str,\n    ttl: u32,\n) -> u8 { 1 }\n").stage_all();
    repo.trueup(&["check", "--staged"])
        .exits(1)
        .says("`open_session(user: &str) -> u8` became `open_session(user: &str, ttl: u32) -> u8`");
}

#[test]
fn unsafe_fixes_write_the_new_name_and_the_live_signature() {
    let doc = "`Db::shut()`, `pay(sum)` and `pay(sum: u8) -> u8`\n";
    let code = |close: &str, pay: &str| format!("struct Db; impl Db {{ fn {close}(&self) {{}} }} fn pay{pay} {{}}");
    let repo = TestRepo::with(&[("AGENTS.md", doc), ("a.rs", &code("shut", "(sum: u8) -> u8"))]);
    repo.write("a.rs", code("close", "(sum: u8, card: Card) -> u16")).stage_all();
    repo.trueup(&["fix", "--staged", "--unsafe"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), "`Db::close()`, `pay(sum, card)` and `pay(sum: u8, card: Card) -> u16`\n");
}

#[test]
fn an_old_finding_shows_in_a_full_check_and_blocks_no_commit() {
    let repo = with_session_code("See `open_session`.\n");
    repo.write("src/auth.rs", "pub fn other() {}\n").commit("remove it").commit("later");
    assert_eq!(findings(&repo, &[]), ["high docs/dead-symbol AGENTS.md:1 open_session"]);
    repo.write("src/auth.rs", "pub fn third() {}\n").write("AGENTS.md", "# Title\nSee `open_session`.\n").stage_all();
    assert_eq!(findings(&repo, &["--staged"]), NONE);
    assert_eq!(findings(&repo, &[]), ["high docs/dead-symbol AGENTS.md:2 open_session"]);
}

#[test]
fn a_name_dies_with_its_last_use() {
    let repo = with_session_code("See `open_session`.\n");
    repo.write("src/auth.rs", "pub use sessions::open_session;\n").stage_all();
    assert_eq!(findings(&repo, &["--staged"]), NONE);
    repo.commit("use the library's").write("src/auth.rs", "\n").stage_all();
    assert_eq!(findings(&repo, &["--staged"]), ["high docs/dead-symbol AGENTS.md:1 open_session"]);
}

#[test]
fn a_doc_that_starts_to_cite_a_name_as_it_goes_is_telling_of_that() {
    let repo = with_session_code("Nothing yet.\n");
    repo.write("src/auth.rs", "\n").write("AGENTS.md", "Goodbye, `open_session`.\n").stage_all();
    assert_eq!(findings(&repo, &["--staged"]), NONE);
}

#[test]
fn a_branch_can_define_cite_and_remove_a_name() {
    let repo = with_session_code("Nothing yet.\n");
    let base = repo.head();
    repo.write("b.py", "def close_session(): pass\n").write("AGENTS.md", "See `close_session`.\n").commit("add");
    repo.remove("b.py").commit("remove");
    assert_eq!(findings(&repo, &["--since", &base]), ["high docs/dead-symbol AGENTS.md:1 close_session"]);
}

#[test]
fn without_history_only_declarations_are_claims() {
    let declarations = "`fn open_session(a: u8, b: u8)`, `fn never_written(a: u8)` and `never_written()`\n";
    let repo = with_session_code(declarations);
    repo.write("README.md", declarations).write(".claude/context/specs/auth.md", declarations);
    repo.write("CLAUDE.md", "**Signature:** `close_session(user)`\n").stage_all();
    let expected = [
        "medium docs/signature .claude/context/specs/auth.md:1 open_session(a: u8, b: u8)",
        "medium docs/dead-symbol .claude/context/specs/auth.md:1 never_written(a: u8)",
        "medium docs/signature AGENTS.md:1 open_session(a: u8, b: u8)",
        "medium docs/dead-symbol CLAUDE.md:1 close_session(user)",
    ];
    assert_eq!(findings(&repo, &[]), expected);
    assert_eq!(findings(&repo, &["--staged"]), [expected[0], expected[1], expected[3]]);
}

#[test]
fn files_in_any_encoding_give_the_same_finding() {
    let utf16 = |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        utf16,
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(),
        |text| text.chars().map(|letter| letter as u8).collect(),
    ];
    for form in forms {
        let repo = TestRepo::new();
        repo.write("README.md", form("# Café\n```python\nbrew(\n\t1,\n)\n```"))
            .write("a.py", form("# é\ndef brew(cups):\n\tpass"));
        repo.commit("start").write("a.py", form("# é\ndef brew(cups, milk):\n\tpass")).stage_all();
        assert_eq!(findings(&repo, &["--staged"]), ["high docs/signature README.md:3 brew( 1, )"]);
    }
}

#[test]
fn a_large_change_is_judged_like_a_small_one() {
    for files in [10, 510] {
        let repo = with_session_code("See `open_session`.\n");
        (0..files).for_each(|number| _ = repo.write(format!("src/m{number}.rs"), format!("fn f{number}() {{}}")));
        repo.write("src/auth.rs", "\n");
        assert_eq!(findings(&repo, &["--since", "HEAD"]), ["high docs/dead-symbol AGENTS.md:1 open_session"]);
    }
}
