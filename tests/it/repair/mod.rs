//! `fix`, the hook's fixes and `self-audit`.

mod clones;
mod fixers;
mod generated;
mod green;
mod hook;
#[cfg(unix)]
mod kills;
mod properties;
mod red;
mod referents;
mod self_audit;
#[cfg(unix)]
mod terminal;
// Its stand-ins for `node` and `npm` are shell scripts.
#[cfg(unix)]
mod wazir;

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::path::{Path, PathBuf};

use crate::support::TestRepo;

const STALE: &str = "# Guide\n\nLogin lives in `src/login.ts`.\n\nThe end.\n";
const MENDED: &str = "# Guide\n\nLogin lives in `src/session.ts`.\n\nThe end.\n";

/// A committed doc and these files, then a staged rename that makes the doc false.
fn renamed(files: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::new();
    repo.write_all(&[("AGENTS.md", STALE), ("src/login.ts", "export const login = 1;\n")]).write_all(files);
    repo.commit("start").rename("src/login.ts", "src/session.ts");
    repo
}

/// A `[[command]]` that runs a shell script, with any further keys.
fn command(name: &str, script: &str, more: &str) -> String {
    format!("[[command]]\nname = \"{name}\"\nrun = {}\n{more}\n", shell(script))
}

fn shell(script: &str) -> String {
    format!("[\"sh\", \"-c\", '''{script}''']")
}

/// All that a repair must leave alone when it keeps nothing.
#[derive(Debug, PartialEq)]
struct State {
    files: BTreeMap<PathBuf, (Permissions, String)>,
    index: String,
    refs: String,
    worktrees: String,
}

impl State {
    fn of(repo: &TestRepo) -> Self {
        let mut files = BTreeMap::new();
        add_files(&repo.root, &repo.root, &mut files);
        Self {
            files,
            index: repo.git(&["ls-files", "--stage", "-v"]),
            refs: repo.git(&["for-each-ref"]),
            worktrees: repo.git(&["worktree", "list", "--porcelain"]),
        }
    }

    #[track_caller]
    fn still_holds(&self, repo: &TestRepo) {
        assert_eq!(*self, Self::of(repo));
        assert_no_leftovers(repo);
    }
}

fn add_files(root: &Path, folder: &Path, files: &mut BTreeMap<PathBuf, (Permissions, String)>) {
    for entry in folder.read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".git") {
        let metadata = entry.metadata().unwrap();
        let bytes = if metadata.is_file() { std::fs::read(entry.path()).unwrap() } else { Vec::new() };
        files.insert(
            entry.path().strip_prefix(root).unwrap().to_owned(),
            (metadata.permissions(), bytes.escape_ascii().to_string()),
        );
        if metadata.is_dir() {
            add_files(root, &entry.path(), files);
        }
    }
}

#[track_caller]
fn assert_no_leftovers(repo: &TestRepo) {
    for folder in [repo.beside("tmp"), repo.path(".git/trueup/scratch"), repo.path(".git/worktrees")] {
        let names = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().file_name());
        let left: Vec<_> = names.filter(|name| name.to_string_lossy().starts_with("trueup")).collect();
        assert!(left.is_empty(), "{left:?} in {}", folder.display());
    }
}

/// A file as the index or a commit has it, such as `:AGENTS.md` or `HEAD:AGENTS.md`.
fn shown(repo: &TestRepo, object: &str) -> String {
    repo.try_git(&["show", object]).exits(0).stdout.clone()
}
