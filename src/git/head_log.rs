//! Which commits were made in this work tree after some moment, going by the reflog of HEAD.

use rustc_hash::FxHashSet;

use super::process::RunGit;
use super::{ObjectId, Repo};

impl Repo {
    /// The newest entry, by which [`Self::foundations_since`] finds this moment again.
    pub fn head_log_mark(&self) -> Option<String> {
        self.head_log(&["--max-count=1"]).lines().next().map(str::to_owned)
    }

    /// The commits that the work since `mark` is built on: those at which the history of HEAD leaves the commits
    /// made here. A commit that was pulled or checked out is one. `None` if git keeps no reflog.
    pub fn foundations_since(&self, mark: Option<&str>) -> Option<Vec<ObjectId>> {
        let log = self.head_log(&[]);
        if log.is_empty() {
            return None;
        }
        let made: FxHashSet<_> =
            log.lines().take_while(|entry| Some(*entry) != mark).filter_map(commit_made_by).collect();
        let (mut foundations, mut seen) = (Vec::new(), FxHashSet::default());
        let mut unvisited = self.pending_parents().ok()?;
        while let Some(commit) = unvisited.pop() {
            if !seen.insert(commit) {
                continue;
            }
            if made.contains(&commit) {
                unvisited.extend(self.parents(commit).ok()?);
            } else {
                foundations.push(commit);
            }
        }
        Some(foundations)
    }

    /// A line for each entry, the newest first: the commit, the time and the message, with tabs between.
    fn head_log(&self, flags: &[&str]) -> String {
        let mut git = self.git();
        git.args(["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H%x09%gd%x09%gs"]);
        git.args(flags).args(["HEAD", "--"]).line().unwrap_or_default()
    }
}

/// `None` if the entry only moved HEAD to a commit that was there already.
fn commit_made_by(entry: &str) -> Option<ObjectId> {
    let [commit, _, message] = entry.splitn(3, '\t').collect::<Vec<_>>()[..] else { return None };
    let (action, detail) = message.split_once(": ")?;
    // A rebase names its step last, whether it is `rebase (pick)` or `pull --rebase (pick)`.
    let step = action.rsplit_once('(').map(|(_, step)| step.trim_end_matches(')'));
    let makes_a_commit = match action.split(' ').next()? {
        "commit" | "revert" | "am" => true,
        "cherry-pick" => detail != "fast-forward",
        _ => {
            detail.starts_with("Merge made by")
                || matches!(step, Some("pick" | "reword" | "edit" | "squash" | "fixup" | "continue" | "merge"))
        }
    };
    if makes_a_commit { commit.parse().ok() } else { None }
}
