//! One state of a repository's files, whichever place it comes from.

pub mod change;
pub mod content;
pub mod disk_reads;
pub mod listing;
#[cfg(test)]
pub mod memory;
pub mod past;
pub mod renames;
pub mod unreadable;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::change::{Change, FileChange};
pub use self::content::read_from_disk;
use self::disk_reads::DiskReads;
use self::listing::Listing;
pub use self::listing::{Entry, EntryKind};
pub use self::past::{Base, Past};
pub use self::unreadable::{ReadLog, Unreadable};
use crate::base::{limits, repo_path};
use crate::git::attributes::Attributes;
use crate::git::ignore::IgnoreRules;
use crate::git::{ObjectId, Repo};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    WorkTree,
    Index,
    Commit(ObjectId),
}

/// Where a path leads once symbolic links are followed.
#[derive(Debug, Clone, PartialEq)]
pub enum Located {
    File(String),
    Directory(String),
    /// Into a submodule or out of the repository, where nothing can be known.
    Elsewhere,
    Missing,
}

/// Content laid over a snapshot.
#[derive(Debug, Clone, PartialEq)]
pub struct NewFile {
    pub kind: EntryKind,
    pub bytes: Arc<[u8]>,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Snapshot(Arc<Files>);

struct Files {
    repo: Repo,
    origin: Origin,
    listing: Listing,
    overlay: FxHashMap<String, Arc<[u8]>>,
    ignore_rules: IgnoreRules,
    links: OnceLock<FxHashSet<String>>,
    attributes: OnceLock<Attributes>,
    /// Shared with every overlaid copy.
    disk_reads: Arc<DiskReads>,
    /// Shared with the earlier states that are made from this one.
    read_log: Arc<ReadLog>,
    is_earlier: bool,
}

impl Files {
    fn new(repo: &Repo, origin: Origin, listing: Listing) -> Self {
        Self {
            repo: repo.clone(),
            origin,
            listing,
            overlay: FxHashMap::default(),
            ignore_rules: IgnoreRules::default(),
            links: OnceLock::new(),
            attributes: OnceLock::new(),
            disk_reads: Arc::default(),
            read_log: Arc::default(),
            is_earlier: false,
        }
    }
}

impl Snapshot {
    pub fn new(repo: &Repo, origin: Origin, listing: Listing) -> Self {
        Self(Arc::new(Files::new(repo, origin, listing)))
    }

    /// The state of an earlier commit, whose failed reads go into this snapshot's log.
    pub fn earlier(&self, commit: ObjectId, listing: Listing) -> Self {
        let files = Files::new(&self.0.repo, Origin::Commit(commit), listing);
        Self(Arc::new(Files { read_log: self.0.read_log.clone(), is_earlier: true, ..files }))
    }

    /// A copy in which each of these paths has new content, or is gone.
    pub fn overlaid(&self, files: &BTreeMap<String, Option<NewFile>>) -> Self {
        let entries = files
            .iter()
            .map(|(path, file)| (path.as_str(), file.as_ref().map(|file| Entry { kind: file.kind, id: None })));
        let mut overlay = self.0.overlay.clone();
        let content = |file: &Option<NewFile>| file.as_ref().map(|file| file.bytes.clone()).unwrap_or_default();
        overlay.extend(files.iter().map(|(path, file)| (path.clone(), content(file))));
        let files = Files::new(&self.0.repo, self.0.origin, self.0.listing.with(&entries.collect()));
        Self(Arc::new(Files { overlay, disk_reads: self.0.disk_reads.clone(), ..files }))
    }

    /// Whether this path has exactly this content, or is absent.
    pub fn holds(&self, path: &str, file: Option<&NewFile>) -> bool {
        self.entry(path).map(|entry| entry.kind) == file.map(|file| file.kind)
            && file.is_none_or(|file| self.raw_bytes(path).is_ok_and(|bytes| *bytes == *file.bytes))
    }

    /// From now on, remembers what was read from the disk.
    pub fn watch_disk(&self) {
        self.0.disk_reads.watch();
    }

    /// Whether every read of this file from the disk since [`Self::watch_disk`] gave these bytes.
    pub fn always_read_as(&self, path: &str, bytes: &[u8]) -> bool {
        self.0.disk_reads.note(path, bytes)
    }

    /// Whether it differs from what its origin holds.
    pub fn is_overlaid(&self) -> bool {
        !self.0.overlay.is_empty()
    }

    pub fn origin(&self) -> Origin {
        self.0.origin
    }

    pub fn repo(&self) -> &Repo {
        &self.0.repo
    }

    pub fn listing(&self) -> &Listing {
        &self.0.listing
    }

    pub fn overlay_of(&self, path: &str) -> Option<&[u8]> {
        self.0.overlay.get(path).map(|bytes| &**bytes)
    }

    pub fn attributes(&self) -> &Attributes {
        self.0.attributes.get_or_init(|| Attributes::of(self))
    }

    pub fn disk_reads(&self) -> &DiskReads {
        &self.0.disk_reads
    }

    /// What could not be read of this snapshot and of its past.
    pub fn read_log(&self) -> &ReadLog {
        &self.0.read_log
    }

    /// Puts a failure to read one of this snapshot's files into the log.
    pub fn note_unread(&self, path: &str, cause: &Unreadable) {
        if self.0.is_earlier { self.0.read_log.note_earlier(path, cause) } else { self.0.read_log.note(path, cause) }
    }

    /// The file, link or submodule at exactly this path.
    pub fn entry(&self, path: &str) -> Option<Entry> {
        self.0.listing.get(path)
    }

    pub fn is_directory(&self, path: &str) -> bool {
        path.is_empty() || !self.0.listing.below(path).is_empty()
    }

    /// Whether anything is at exactly this path. Links are not followed.
    pub fn contains(&self, path: &str) -> bool {
        self.entry(path).is_some() || self.is_directory(path)
    }

    /// Everything below a directory, at any depth, sorted. `""` is the root.
    pub fn files_below(&self, directory: &str) -> impl ExactSizeIterator<Item = (&str, Entry)> + use<'_> {
        self.0.listing.rows(self.0.listing.below(directory))
    }

    /// The files whose path holds this text, sorted.
    pub fn paths_containing<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a str> {
        self.0.listing.containing(text)
    }

    /// The names directly in a directory, each with its entry, or `None` for a subdirectory.
    pub fn children(&self, directory: &str) -> Vec<(&str, Option<Entry>)> {
        let listing = &self.0.listing;
        let prefix_len = if directory.is_empty() { 0 } else { directory.len() + 1 };
        let mut rows = listing.below(directory);
        let mut children = Vec::new();
        while let Some((path, entry)) = rows.next().map(|index| listing.row(index)) {
            match path[prefix_len..].split_once('/') {
                Some((name, _)) => {
                    children.push((name, None));
                    rows.start = listing.below(&path[..prefix_len + name.len()]).end;
                }
                None => children.push((&path[prefix_len..], Some(entry))),
            }
        }
        children
    }

    /// Follows symbolic links, in any segment of the path.
    pub fn locate(&self, path: &str) -> Located {
        let mut path = path.to_owned();
        for _ in 0..limits::SYMLINK_HOPS {
            if self.is_directory(&path) {
                return Located::Directory(path);
            }
            let link_above = || repo_path::ancestors(&path).find(|prefix| self.links().contains(*prefix));
            let found = self
                .entry(&path)
                .map(|entry| (path.as_str(), entry))
                .or_else(|| link_above().and_then(|link| Some((link, self.entry(link)?))));
            let Some((prefix, entry)) = found else {
                return Located::Missing;
            };
            path = match entry.kind {
                EntryKind::Submodule => return Located::Elsewhere,
                EntryKind::File | EntryKind::Executable => return Located::File(path),
                EntryKind::Symlink => {
                    let target = self.read(prefix).ok().filter(|target| !target.starts_with(b"/"));
                    let onward =
                        target.map(|target| format!("{}{}", repo_path::from_bytes(&target), &path[prefix.len()..]));
                    match onward.and_then(|onward| repo_path::join(repo_path::parent(prefix), &onward)) {
                        Some(onward) => onward,
                        None => return Located::Elsewhere,
                    }
                }
            };
        }
        Located::Missing
    }

    /// The real path of the file that this path leads to.
    pub fn file_at(&self, path: &str) -> Option<String> {
        if let Located::File(real) = self.locate(path) { Some(real) } else { None }
    }

    /// Whether a link is on the way to a directory or inside it, so that a change elsewhere could reach its files.
    pub fn has_links_in(&self, directory: &str) -> bool {
        let on_the_way = repo_path::with_ancestors(directory).filter_map(|path| self.entry(path));
        on_the_way
            .chain(self.files_below(directory).map(|(_, entry)| entry))
            .any(|entry| entry.kind == EntryKind::Symlink)
    }

    /// The symbolic links and submodules: all that a path can pass through besides directories.
    fn links(&self) -> &FxHashSet<String> {
        self.0.links.get_or_init(|| self.0.listing.links().map(str::to_owned).collect())
    }

    pub fn is_link(&self, path: &str) -> bool {
        self.links().contains(path)
    }

    /// Whether any file's path starts with this text.
    pub fn has_path_starting(&self, start: &str) -> bool {
        self.0.listing.has_prefix(start)
    }

    /// Whether this snapshot's own `.gitignore` files cover a path, which need not exist. A user's
    /// private excludes do not count, so that every clone gives the same answer.
    pub fn is_ignored(&self, path: &str, is_directory: bool) -> bool {
        self.0.ignore_rules.cover(self, path, is_directory)
    }
}
