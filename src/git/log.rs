//! The commits that a piece of work adds, with their messages.

use super::process::Run;
use super::{ObjectId, Repo};
use crate::snapshot::{Past, Snapshot};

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

/// The run's bases that have commits after them. A commit being prepared has none.
pub fn earlier_bases(past: &Past) -> Vec<ObjectId> {
    past.bases().iter().map(|base| base.commit).filter(|commit| !past.tips().contains(commit)).collect()
}

impl CommitRange {
    /// The commits since the run's bases or, if it has none, since the base branch. The error is
    /// the reason for a skip.
    pub fn of_run(snapshot: &Snapshot, past: &Past, base_branch: Option<&str>) -> Result<Self, String> {
        let bases = earlier_bases(past);
        match bases.first() {
            Some(first) => Self::read(snapshot.repo(), past.tips(), super::short(*first), bases),
            None => Self::of_branch(snapshot, past, base_branch),
        }
    }

    /// The commits that the base branch lacks.
    pub fn of_branch(snapshot: &Snapshot, past: &Past, base_branch: Option<&str>) -> Result<Self, String> {
        let repo = snapshot.repo();
        let tip = *past.tips().first().ok_or("there are no commits yet")?;
        let branches = match base_branch {
            Some(branch) => vec![branch],
            None if repo.is_on_hotfix_branch() => vec!["main", "master", "develop"],
            None => vec!["develop", "main", "master"],
        };
        let (name, commit) = branches
            .iter()
            .flat_map(|branch| [branch.to_string(), format!("origin/{branch}")])
            .find_map(|name| repo.try_resolve(&name).map(|commit| (name, commit)))
            .ok_or_else(|| format!("there is no base branch to compare with ({})", branches.join(", ")))?;
        let base = repo.merge_base(tip, commit).ok_or_else(|| format!("there is no merge base with `{name}`"))?;
        Self::read(repo, past.tips(), name, vec![base])
    }

    fn read(repo: &Repo, tips: &[ObjectId], name: String, bases: Vec<ObjectId>) -> Result<Self, String> {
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
            // Past a shallow clone's edge, git cannot tell new commits from those of the base.
            if field().is_empty() && !parents.iter().all(|parent| bases.contains(parent)) {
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
    fn is_on_hotfix_branch(&self) -> bool {
        self.git()
            .args(["symbolic-ref", "--quiet", "HEAD"])
            .line()
            .is_ok_and(|head| head.starts_with("refs/heads/hotfix/"))
    }
}
