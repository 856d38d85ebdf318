//! Random histories of moves, in memory. The integration tests run a few of the same through real git.

#[path = "../../tests/it/moves/model.rs"]
mod model;
#[path = "../../tests/it/random.rs"]
mod random;

use rayon::prelude::*;

use self::model::{FixScope, MovingRepo};
use self::random::Random;
use super::in_memory::fix_in_memory;
use crate::engine::in_memory::check_in_memory;
use crate::finding::Finding;
use crate::git::ObjectId;
use crate::snapshot::memory::MemoryRepo;

#[derive(Default)]
struct RepoInMemory {
    repo: MemoryRepo,
    first_commit: Option<ObjectId>,
}

impl MovingRepo for RepoInMemory {
    fn read_file(&self, path: &str) -> String {
        self.repo.staged().text(path).unwrap().as_str().to_owned()
    }

    fn write_file(&mut self, path: &str, text: &str) {
        self.repo.write(path, text);
    }

    fn move_file(&mut self, from: &str, to: &str) {
        self.repo.rename(from, to);
    }

    fn commit_all(&mut self) {
        let commit = self.repo.commit();
        self.first_commit.get_or_insert(commit);
    }

    fn fix(&mut self, scope: FixScope) -> Result<(), String> {
        let base = match scope {
            FixScope::Everything => None,
            FixScope::Staged => self.repo.head(),
            FixScope::SinceTheFirstCommit => self.first_commit,
        };
        let fixed =
            fix_in_memory(&self.repo.staged(), base.as_slice(), "docs").map_err(|error| format!("{error:#}"))?;
        for (path, _) in fixed.files_below("") {
            self.repo.write(path, fixed.read(path).unwrap());
        }
        Ok(())
    }

    fn findings(&self) -> Vec<String> {
        let describe = |finding: &Finding| {
            let fix = finding.fix.as_ref().map(|fix| (fix.safety, &fix.summary));
            let Finding { severity, location, message, .. } = finding;
            format!("{} {severity} {} {message} {fix:?}", finding.fingerprint(), location.path)
        };
        check_in_memory(&self.repo.staged(), &[], "docs").unwrap().findings.iter().map(describe).collect()
    }
}

/// Runs `TRUEUP_TEST_HISTORIES` times as many histories, if that is set.
fn holds_for_seeds(count: u64, property: fn(u64) -> Result<(), String>) {
    let count = count * std::env::var("TRUEUP_TEST_HISTORIES").map_or(1, |times| times.parse().unwrap());
    let mut failures: Vec<_> = (0..count).into_par_iter().filter_map(|seed| property(seed).err()).collect();
    failures.sort_by_key(|failure| failure.lines().count());
    let shortest = failures[..failures.len().min(5)].join("\n");
    assert!(failures.is_empty(), "{} of {count} histories failed. The shortest:\n\n{shortest}", failures.len());
}

#[test]
fn after_fix_every_reference_leads_to_the_same_file() {
    holds_for_seeds(120, model::fix_keeps_every_target::<RepoInMemory>);
}

#[test]
fn rewrapping_and_editing_other_lines_changes_no_finding() {
    holds_for_seeds(30, model::other_edits_keep_every_finding::<RepoInMemory>);
}
