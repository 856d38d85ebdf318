//! What is remembered between runs, and clones that lack some of the evidence.

use super::{RULES, findings, with_session_code};
use crate::support::NONE;

const DEAD: [&str; 1] = ["high docs/dead-symbol AGENTS.md:1 open_session"];

#[test]
fn remembered_answers_follow_the_code() {
    let repo = with_session_code("See `open_session`.\n");
    assert_eq!(findings(&repo, &[]), NONE);
    repo.write("src/auth.rs", "\n").commit("remove it");
    assert_eq!(findings(&repo, &[]), DEAD);
    repo.write("src/new.rs", "fn open_session() {}\n");
    assert_eq!(findings(&repo, &[]), NONE);
    repo.write("src/new.rs", "fn open_sessioN() {}\n");
    assert_eq!(findings(&repo, &[]), DEAD);
}

#[test]
fn a_damaged_cache_changes_nothing() {
    let repo = with_session_code("See `open_session`.\n");
    repo.write("src/auth.rs", "\n").stage_all();
    assert_eq!(findings(&repo, &["--staged"]), DEAD);
    for name in ["symbols.cache", "cited.cache", "source-words.cache"] {
        let path = repo.path(".git/trueup").join(name);
        let damaged: Vec<_> =
            std::fs::read(&path).unwrap().iter().map(|byte| if *byte == b'o' { b'x' } else { *byte }).collect();
        std::fs::write(path, damaged).unwrap();
    }
    assert_eq!(findings(&repo, &["--staged"]), DEAD);
}

#[test]
fn a_shallow_clone_judges_the_change_and_says_what_it_lacks() {
    let repo = with_session_code("See `open_session` and `never_written`.\n");
    let clone = repo.commit("later").clone_to("shallow", &["--depth", "1"]);
    clone.write("src/auth.rs", "\n").stage_all();
    assert_eq!(findings(&clone, &["--staged"]), DEAD);
    clone.trueup(&["check", "--select", RULES]).says("this clone is shallow");
}

#[test]
fn a_name_is_not_called_dead_while_some_code_cannot_be_read() {
    let repo = with_session_code("See `open_session`.\n");
    repo.write("src/other.rs", "fn other() {}\n").commit("more");
    let blob = repo.git(&["rev-parse", "HEAD:src/other.rs"]);
    repo.write("src/auth.rs", "\n").stage_all();
    std::fs::rename(repo.path(format!(".git/objects/{}/{}", &blob[..2], &blob[2..])), repo.beside("blob")).unwrap();
    repo.trueup(&["check", "--staged", "--select", RULES]).exits(0).says("`src/other.rs` was not read");
}
