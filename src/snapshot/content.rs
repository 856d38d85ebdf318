//! Reading a snapshot's files. Every rule's read comes through here, and a failure goes into the log.

use super::{Entry, EntryKind, Located, Origin, Snapshot, Unreadable, read_from_disk};
use crate::base::text::Text;
use crate::base::{limits, repo_path};
use crate::formats::markdown::is_markdown;
use crate::git::{ObjectId, is_checkout_of};

const LFS_POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/";
/// Git LFS takes no longer file for a pointer.
const LFS_POINTER_BYTES: usize = 1024;

/// Where some bytes were read from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReadFrom {
    Disk,
    /// A blob, or a trial fix of one.
    Git,
}

impl Snapshot {
    /// The content at exactly this path. For a symbolic link, that is its target.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.read_unlogged(path).inspect_err(|cause| self.note_unread(path, cause))
    }

    /// The text of a file, through any symbolic links.
    pub fn text(&self, path: &str) -> Result<Text, Unreadable> {
        let text = match self.locate(path) {
            Located::File(real) => self.read_unlogged(&real).and_then(|bytes| decode_within_limit(path, bytes)),
            Located::Elsewhere => Err(Unreadable::Failed("it lies outside this repository".to_owned())),
            Located::Directory(_) | Located::Missing => Err(Unreadable::Absent),
        };
        text.inspect_err(|cause| self.note_unread(path, cause))
    }

    /// [`Self::read`] for a search of many files, whose caller gives [`Self::note_unread`] the failures
    /// that its answer depends on.
    pub fn read_unlogged(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.content_of(path, self.entry(path).ok_or(Unreadable::Absent)?)
    }

    /// Whether `.gitattributes` marks it `linguist-generated`.
    pub fn is_marked_generated(&self, path: &str) -> bool {
        self.attributes().is_generated(path)
    }

    /// Whether `.gitattributes` gives it a filter.
    pub fn has_a_filter(&self, path: &str) -> bool {
        self.attributes().filter_of(path).is_some()
    }

    /// The bytes as they are, even an LFS pointer or a filter's output. Use it to copy a file, not to check it.
    pub fn raw_bytes(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        Ok(self.raw_bytes_of(path, self.entry(path).ok_or(Unreadable::Absent)?)?.0)
    }

    pub(super) fn content_of(&self, path: &str, entry: Entry) -> Result<Vec<u8>, Unreadable> {
        let (bytes, source) = self.raw_bytes_of(path, entry)?;
        if entry.kind == EntryKind::Symlink { Ok(bytes) } else { self.as_content(path, bytes, source) }
    }

    /// A blob that some commit has at this path.
    pub(super) fn content_of_blob(&self, path: &str, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        self.as_content(path, self.repo().blob(id)?, ReadFrom::Git)
    }

    /// Refuses an LFS pointer or a filter's output, since neither is what the author wrote.
    fn as_content(&self, path: &str, bytes: Vec<u8>, source: ReadFrom) -> Result<Vec<u8>, Unreadable> {
        if bytes.len() < LFS_POINTER_BYTES && bytes.starts_with(LFS_POINTER_START) {
            return Err(Unreadable::InLfs);
        }
        // Git writes these two without a byte order mark, so they would be misread as UTF-8.
        if source == ReadFrom::Disk
            && let Some(encoding) = self.attributes().working_tree_encoding_of(path)
            && ["UTF-16LE", "UTF-16BE"].iter().any(|name| encoding.eq_ignore_ascii_case(name))
        {
            let cause =
                format!("it is checked out as {encoding} with no byte order mark; `--rev HEAD` reads git's copy");
            return Err(Unreadable::Failed(cause));
        }
        let Some(filter) = self.attributes().filter_of(path) else {
            return Ok(bytes);
        };
        // It is not a pointer, so it was committed without Git LFS, as it is.
        if filter == "lfs" {
            return Ok(bytes);
        }
        if source == ReadFrom::Disk && self.repo().has_filter(&filter) {
            return Ok(bytes);
        }
        Err(Unreadable::Filtered(filter))
    }

    pub(super) fn raw_bytes_of(&self, path: &str, entry: Entry) -> Result<(Vec<u8>, ReadFrom), Unreadable> {
        if entry.kind == EntryKind::Submodule {
            return Err(Unreadable::Absent);
        }
        if let Some(bytes) = self.overlay_of(path) {
            let source = if self.origin() == Origin::WorkTree { ReadFrom::Disk } else { ReadFrom::Git };
            return Ok((bytes.to_vec(), source));
        }
        if let (Origin::WorkTree, Some(root)) = (self.origin(), self.repo().work_tree()) {
            match read_from_disk(&root.join(repo_path::to_os(path)), entry.kind) {
                // A sparse checkout leaves tracked files off the disk.
                Err(Unreadable::Absent) => {}
                Err(cause) => return Err(cause),
                Ok(bytes) => {
                    self.note_disk_read(path, entry, &bytes);
                    return Ok((bytes, ReadFrom::Disk));
                }
            }
        }
        Ok((self.repo().blob(entry.id.ok_or(Unreadable::Absent)?)?, ReadFrom::Git))
    }

    fn note_disk_read(&self, path: &str, entry: Entry, bytes: &[u8]) {
        let reads = self.disk_reads();
        reads.note(path, bytes);
        // The file may have been saved since git called it unchanged.
        if entry.id.is_some_and(|id| !is_checkout_of(id, bytes)) && self.attributes().filter_of(path).is_none() {
            reads.note_stale_id();
        }
    }
}

fn decode_within_limit(path: &str, bytes: Vec<u8>) -> Result<Text, Unreadable> {
    if bytes.len() > limits::MARKDOWN_BYTES && is_markdown(path) {
        let limit = limits::MARKDOWN_BYTES >> 20;
        return Err(Unreadable::Failed(format!("it is over the Markdown size limit of {limit} MiB")));
    }
    Ok(Text::decode(bytes))
}
