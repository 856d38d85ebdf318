//! An open repository, with what is worth keeping from one check to the next.

use jiff::civil::Date;

use crate::audits::kit::environment::Environment;
use crate::cache::MemoryCaches;
use crate::commands::trust;
use crate::git::Repo;

/// Every front end opens one. A hook makes a single check with it, a repair makes several, and a server
/// keeps it for as long as it runs.
///
/// It keeps parsed files by their content and history by its tips, within fixed limits. It keeps no snapshot,
/// config or finding, so it never has to be told that a file has changed.
pub struct Workspace {
    repo: Repo,
    caches: MemoryCaches,
}

impl Workspace {
    pub fn new(repo: Repo) -> Self {
        Self { repo, caches: MemoryCaches::default() }
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// The environment for one request. Every run that is given it uses this workspace's caches.
    pub fn environment(&self, pinned_date: Option<Date>, trust_all: bool) -> Environment {
        Environment::new(&self.repo, self.caches.clone(), trust::objection_on_request, pinned_date, trust_all)
    }

    pub fn hook_environment(&self) -> Environment {
        Environment::for_hook(&self.repo, self.caches.clone(), trust::objection_on_request)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::cache::HistoryVersion;
    use crate::engine::{self, Options, Policy, Run, Scope, Selection};
    use crate::snapshot::memory::MemoryRepo;
    use crate::snapshot::{EntryKind, NewFile, Snapshot};

    const README: &str = "See `src/a.rs`. <!-- trueup: ignore -->\n\nSee `src/b.rs`.\n";

    fn repo_with_two_dead_paths() -> MemoryRepo {
        let mut repo = MemoryRepo::default();
        repo.write("README.md", README).write("src/a.rs", "a").write("src/b.rs", "b").write("src/c.rs", "c").commit();
        repo.remove("src/a.rs").remove("src/b.rs").commit();
        repo
    }

    fn dead_paths(workspace: &Workspace, snapshot: Snapshot) -> Vec<String> {
        let options = Options { selection: Selection::only("docs"), ..Options::default() };
        let environment = workspace.environment(None, false);
        let report = engine::check(workspace.repo(), &Scope::whole(snapshot), &environment, &options).unwrap();
        report.findings.into_iter().map(|finding| finding.subject).collect()
    }

    #[test]
    fn a_second_run_reuses_parsed_files_and_history() {
        let scope = Scope::whole(repo_with_two_dead_paths().staged());
        let workspace = Workspace::new(scope.snapshot.repo().clone());
        let (policy, options) = (Policy::load(&scope.snapshot).unwrap(), Options::default());
        let environments = [workspace.environment(None, false), workspace.environment(None, false)];
        let runs = environments.each_ref().map(|it| Run::new(workspace.repo(), &scope, &policy, it, &options).unwrap());
        let [first, second] = runs.each_ref().map(Run::context);

        let parsed = first.parsed.get_or_insert(README, (), || README.len());
        assert!(Arc::ptr_eq(&parsed, &second.parsed.get_or_insert(README, (), || README.len())));
        first.past.history().unwrap();
        let version = HistoryVersion::of(workspace.repo());
        assert_eq!(second.environment.caches.history.load(workspace.repo(), version).commits_read(), 2);
    }

    #[test]
    fn an_unsaved_buffer_and_a_new_commit_are_not_served_stale() {
        let mut repo = repo_with_two_dead_paths();
        let workspace = Workspace::new(repo.staged().repo().clone());
        assert_eq!(dead_paths(&workspace, repo.staged()), ["src/b.rs"]);

        let edited = "See `src/a.rs`.\n\nSee `src/b.rs`. <!-- trueup: ignore -->\n";
        let buffer = NewFile { kind: EntryKind::File, bytes: edited.as_bytes().into() };
        let overlaid = repo.staged().overlaid(&[("README.md".to_owned(), Some(buffer))].into());
        assert_eq!(dead_paths(&workspace, overlaid), ["src/a.rs"]);

        repo.write("README.md", "See `src/d.rs`.\n").write("src/d.rs", "d").commit();
        repo.remove("src/d.rs").commit();
        assert_eq!(dead_paths(&workspace, repo.staged()), ["src/d.rs"]);
    }
}
