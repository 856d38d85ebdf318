//! Branches, worktrees and the merge lock.

use std::path::PathBuf;

use super::*;
use crate::support::{BINARY, Ran};

const LONG_AGO: &str = "2020-01-01T00:00:00Z";
/// Above the highest that any system gives out.
pub const DEAD_PID: u32 = 2_000_000_000;

impl Project {
    pub fn committed(tracks: &[(&str, &str)]) -> Self {
        let project = Self::per_track(tracks);
        project.repo.commit("start");
        project
    }

    pub fn branches(&self, names: &[&str]) -> &Self {
        names.iter().for_each(|name| drop(self.repo.git(&["branch", name])));
        self
    }

    /// A linked worktree, on a branch of the same name.
    pub fn worktree(&self, name: &str) -> Self {
        let path = self.repo.beside(name);
        self.repo.git(&["worktree", "add", "-q", path.to_str().unwrap()]);
        Self { repo: self.repo.at(path) }
    }

    pub fn lock(&self, pid: u32, time: &str) -> PathBuf {
        self.repo.write(".git/merge.lock/info", format!("{pid} {time} worker 2\n"));
        self.repo.path(".git/merge.lock")
    }

    pub fn stale_lock(&self) -> PathBuf {
        self.lock(DEAD_PID, LONG_AGO)
    }

    #[cfg(unix)]
    pub fn old_empty_lock(&self) -> PathBuf {
        let lock = self.repo.path(".git/merge.lock");
        std::fs::create_dir_all(&lock).unwrap();
        std::fs::File::open(&lock).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        lock
    }
}

#[test]
fn work_branches_name_active_tracks() {
    let project = Project::committed(&[("a", "pending"), ("b", "completed")]);
    project.branches(&[
        "kf/feature/a",
        "kf/plan/20310501",
        "kf/stash/b/worker-1",
        "stash/b/worker-1",
        "report/b",
        "fix/x",
    ]);
    project.repo.git(&["update-ref", "refs/remotes/origin/kf/bug/b", "HEAD"]);
    project.finds(&[]).branches(&["kf/feature/typo", "kf/feature/b", "feature/b"]);
    project.repo.git(&["switch", "-q", "kf/feature/b"]);
    project.finds(&["5.1 medium config.yaml:1 manual", "5.2 low b/meta.yaml:2 unsafe", "5.2 low b/meta.yaml:2 manual"]);
}

#[test]
fn the_primary_branch_exists_here_or_on_a_remote() {
    let project = Project::new();
    let (rule, twin) = ("tracks/missing-primary-branch", ["--select", "tracks/invalid-primary-branch"]);
    project.replace("config.yaml", "main", "trunk");
    assert_eq!(skip_reason(&project.repo.check(&[]), rule).unwrap(), "there is no commit yet");
    project.repo.commit("start");
    project.finds(&["5.4 critical config.yaml:2 manual"]);
    assert_eq!(described(&project.repo.check(&twin)), ["6.2 high config.yaml:2 manual"]);

    project.branches(&["trunk"]).finds(&[]);
    assert_eq!(described(&project.repo.check(&twin)), [""; 0]);
    assert_eq!(
        skip_reason(&Project { repo: project.repo.clone_to("full", &[]) }.finds(&[]).repo.check(&[]), rule),
        None
    );
    for (flag, reason) in [("--single-branch", "single branch"), ("--depth=1", "shallow")] {
        let partial = Project { repo: project.repo.clone_to(reason, &[flag]) };
        assert!(skip_reason(&partial.finds(&[]).repo.check(&[]), rule).unwrap().contains(reason));
    }
}

#[test]
fn a_dead_worktree_counts_unless_it_is_locked() {
    let project = Project::committed(&[]);
    let [here, gone, unplugged] = ["here", "gone", "unplugged"].map(|name| project.worktree(name));
    project.repo.git(&["worktree", "lock", "unplugged"]);
    std::fs::remove_dir_all(&unplugged.repo.root).unwrap();
    here.finds(&[]);
    std::fs::remove_dir_all(&gone.repo.root).unwrap();
    here.finds(&["5.5 medium config.yaml:1 unsafe"]);
}

#[cfg(unix)]
#[test]
fn a_lock_is_stale_only_when_dead_and_old_and_no_rebase_is_under_way() {
    let project = Project::committed(&[]);
    let (linked, twin) = (project.worktree("worker"), ["--select", "tracks/blocked-merge"]);
    project.lock(std::process::id(), LONG_AGO);
    linked.finds(&[]).repo.trueup(&["audit", "tracks"]).exits(0).says("held by `worker 2`");
    assert_eq!(described(&linked.repo.check(&twin)), [""; 0]);

    for (time, expected) in [("23:56:00", 0), ("23:55:59", 1)] {
        project.lock(DEAD_PID, &format!("2031-05-02T{time}Z"));
        assert_eq!(linked.repo.findings(&["--now", "2031-05-02"]).len(), expected, "{time}");
    }
    project.stale_lock();
    linked.finds(&["7.1 high config.yaml:1 safe"]);
    assert_eq!(described(&linked.repo.check(&twin)), ["5.3 high config.yaml:1 safe"]);

    project.repo.write(".git/worktrees/worker/rebase-merge/head-name", "refs/heads/worker\n");
    assert!(skip_reason(&project.finds(&[]).repo.check(&[]), "tracks/stale-lock").unwrap().contains("rebase"));
}

#[cfg(unix)]
#[test]
fn a_lock_without_a_holder_is_debris_once_it_is_old() {
    let project = Project::committed(&[]);
    std::fs::create_dir(project.repo.path(".git/merge.lock")).unwrap();
    project.finds(&[]).old_empty_lock();
    project.finds(&["7.2 low config.yaml:1 unsafe"]);
    project.repo.write(".git/merge.lock/info", "half a li");
    assert_eq!(described(&project.finds(&[]).repo.check(&["--now", "2999-01-01"])), ["7.2 low config.yaml:1 unsafe"]);
}

#[test]
fn a_track_in_progress_has_a_branch_except_in_ci() {
    let project = Project::committed(&[("a", "in-progress"), ("b", "in-progress"), ("c", "pending")]);
    project.branches(&["kf/feature/a", "kf/feature/c"]).finds(&["8.4 medium b/meta.yaml:2 manual"]);
    let in_ci = Ran::of(project.repo.command(BINARY).args(["check", "--format", "json"]).env("CI", "true")).json();
    assert!(described(&in_ci).is_empty() && skip_reason(&in_ci, "tracks/missing-branch").unwrap().contains("CI"));
    project.repo.git(&["update-ref", "refs/remotes/origin/feature/b", "HEAD"]);
    project.finds(&[]);
}

#[test]
fn the_state_of_the_clone_blocks_no_commit() {
    let project = Project::committed(&[]);
    project.stale_lock();
    project.replace("config.yaml", "main", "trunk").repo.stage_all().trueup(&["check", "--staged"]).exits(0);
    project.repo.trueup(&["check"]).exits(1);
}
