//! The commits that a piece of work adds, with their messages.

use super::process::RunGit;
use super::{ObjectId, Repo};

pub struct LoggedCommit {
    pub id: ObjectId,
    pub subject: String,
    pub body: String,
    pub is_merge: bool,
}

pub struct CommitRange {
    /// The commits that the work starts from.
    pub bases: Vec<ObjectId>,
    /// What to call them.
    pub name: String,
    /// Oldest first.
    pub commits: Vec<LoggedCommit>,
}

impl CommitRange {
    /// The commits that `tips` reach and `bases` do not. The error is the reason for a skip.
    pub fn read(repo: &Repo, tips: &[ObjectId], name: String, bases: Vec<ObjectId>) -> Result<Self, String> {
        let unreadable = |error: anyhow::Error| format!("the commits since `{name}` were not read: {error:#}");
        let mut git = repo.git();
        git.args(["log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8"]);
        git.arg("--format=%H%n%P%n%s%n%b").args(tips.iter().map(ObjectId::to_string));
        let log = git.args(bases.iter().map(|base| format!("^{base}"))).arg("--").bytes().map_err(unreadable)?;
        let mut commits = Vec::new();
        for record in String::from_utf8_lossy(&log).split('\0') {
            let mut fields = record.splitn(4, '\n');
            let mut field = || fields.next().unwrap_or_default();
            let Ok(id) = field().parse() else { continue };
            let parents = repo.parents(id).map_err(unreadable)?;
            // At a shallow clone's edge git shows no parents, and cannot tell new commits from those of the base.
            let shows_no_parents = field().is_empty();
            if shows_no_parents && !parents.iter().all(|parent| bases.contains(parent)) {
                return Err(format!(
                    "this shallow clone lacks some commits since `{name}` (`git fetch --unshallow` completes it)"
                ));
            }
            let (subject, body) = (field().to_owned(), field().to_owned());
            commits.push(LoggedCommit { id, subject, body, is_merge: parents.len() > 1 });
        }
        Ok(Self { bases, name, commits })
    }
}

impl Repo {
    /// In git-flow, such a branch starts from the released line.
    pub fn is_on_hotfix_branch(&self) -> bool {
        self.git()
            .args(["symbolic-ref", "--quiet", "HEAD"])
            .line()
            .is_ok_and(|head| head.starts_with("refs/heads/hotfix/"))
    }
}
