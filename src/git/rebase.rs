//! Telling from its dates that a commit was rebased, and from where.

use gix::objs::CommitRefIter;

use super::{ObjectId, Repo};

/// How many commits back the old parent is looked for.
const MOST_COMMITS_PASSED: usize = 5000;

#[derive(Debug, Clone, Copy)]
pub struct Rebase {
    /// The ancestor that was newest when the commit was authored.
    pub from: ObjectId,
    /// The newest ancestor that was not rebased along with it.
    pub onto: ObjectId,
}

struct Authorship {
    author_email: Vec<u8>,
    author_time: i64,
    committer_time: i64,
    first_parent: Option<ObjectId>,
}

impl Repo {
    /// `None` unless others' work came between the commit's writing and the parent that it has now.
    pub fn rebase_of(&self, commit: ObjectId) -> Option<Rebase> {
        let own = self.authorship(commit)?;
        let (mut ancestor, mut onto) = (own.first_parent?, None);
        for _ in 0..MOST_COMMITS_PASSED {
            let other = self.authorship(ancestor)?;
            if other.committer_time <= own.author_time {
                return Some(Rebase { from: ancestor, onto: onto? });
            }
            let is_earlier_work_of_the_author =
                other.author_email == own.author_email && other.author_time <= own.author_time;
            if onto.is_none() && !is_earlier_work_of_the_author {
                onto = Some(ancestor);
            }
            ancestor = other.first_parent?;
        }
        None
    }

    fn authorship(&self, commit: ObjectId) -> Option<Authorship> {
        let object = self.commit_object(commit).ok()?;
        let fields = CommitRefIter::from_bytes(&object, commit.kind());
        let author = fields.author().ok()?;
        Some(Authorship {
            author_email: author.email.to_vec(),
            author_time: author.time().ok()?.seconds,
            committer_time: fields.committer().ok()?.time().ok()?.seconds,
            first_parent: fields.parent_ids().next(),
        })
    }
}
