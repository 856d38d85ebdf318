//! Reading commits and blobs.

use anyhow::{Context, Result};
use gix::bstr::ByteSlice;
use gix::objs::{CommitRefIter, Kind};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::{ObjectId, Repo, Unreadable};

impl Repo {
    /// The parents that a commit records, whether or not this clone has them.
    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        Ok(CommitRefIter::from_bytes(&self.commit_object(commit)?, commit.kind()).parent_ids().collect())
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        Ok(CommitRefIter::from_bytes(&self.commit_object(commit)?, commit.kind()).tree_id()?)
    }

    /// The day of a commit in its committer's time zone.
    pub fn local_commit_date(&self, commit: ObjectId) -> Option<Date> {
        let object = self.commit_object(commit).ok()?;
        let time = CommitRefIter::from_bytes(&object, commit.kind()).committer().ok()?.time().ok()?;
        let local = Timestamp::from_second(time.seconds.saturating_add(time.offset.into())).ok()?;
        Some(TimeZone::UTC.to_datetime(local).date())
    }

    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        self.0.store.blob(id)
    }

    pub(super) fn hash_kind(&self) -> gix::hash::Kind {
        self.with_gix(gix::Repository::object_hash).unwrap_or(gix::hash::Kind::Sha1)
    }

    pub(super) fn commit_object(&self, id: ObjectId) -> Result<Vec<u8>> {
        self.0.store.object(id, Kind::Commit).with_context(|| format!("cannot read commit {id}"))
    }
}

/// Whether these bytes are exactly that blob's.
pub fn is_content_of(id: ObjectId, bytes: &[u8]) -> bool {
    gix::objs::compute_hash(id.kind(), Kind::Blob, bytes).is_ok_and(|hash| hash == id)
}

/// Whether these bytes are that blob's, line endings aside.
pub fn is_checkout_of(id: ObjectId, bytes: &[u8]) -> bool {
    is_content_of(id, bytes) || is_content_of(id, &bytes.replace("\r\n", "\n"))
}
