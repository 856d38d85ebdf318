//! A snapshot as the layers below it see it: caches and temporary worktrees.

use std::path::Path;

use super::{Entry, NewFile, Origin, Snapshot, Unreadable};
use crate::cache::{AnswerSource, digest};
use crate::git::Repo;
use crate::git::scratch::ScratchContent;

impl AnswerSource for Snapshot {
    fn repo(&self) -> &Repo {
        Self::repo(self)
    }

    fn read_conditions(&self) -> u64 {
        let attribute_files = self.attributes().converting_files();
        if attribute_files.is_empty() {
            return digest(());
        }
        // The disk holds the author's form of a converted file, and git holds the stored form.
        digest((attribute_files, self.origin() == Origin::WorkTree))
    }

    fn failed_reads(&self) -> usize {
        self.read_log().count()
    }

    fn has_stale_id(&self) -> bool {
        self.disk_reads().has_stale_id()
    }
}

impl ScratchContent for Snapshot {
    fn repo(&self) -> &Repo {
        Self::repo(self)
    }

    fn origin(&self) -> Origin {
        Self::origin(self)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        Self::entry(self, path)
    }

    fn is_directory(&self, path: &str) -> bool {
        Self::is_directory(self, path)
    }

    fn raw_bytes(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        Self::raw_bytes(self, path)
    }

    fn holds(&self, path: &str, file: Option<&NewFile>) -> bool {
        Self::holds(self, path, file)
    }

    fn first_unlike_disk(&self, root: &Path, files: &[(&str, Entry)]) -> Option<String> {
        Self::first_unlike_disk(self, root, files)
    }
}
