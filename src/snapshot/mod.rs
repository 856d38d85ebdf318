//! One state of a repository's files, whichever place it comes from.

mod change;
pub mod commit_range;
mod content;
mod disk_reads;
mod history;
mod ignore;
mod lasting;
mod load;
#[cfg(test)]
pub mod memory;
mod on_disk;
mod past;
mod read_log;
mod renames;
mod views;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::change::Change;
use self::disk_reads::DiskReads;
use self::ignore::ParsedIgnoreFiles;
pub use self::past::{Base, Past};
pub use self::read_log::ReadLog;
use crate::base::{limits, repo_path};
use crate::git::attributes::{self, AttributeFile, Attributes};
pub use crate::git::ignore::PathKind;
pub use crate::git::{Entry, EntryKind, FileChange, NewFile, Origin, Unreadable, read_from_disk};
use crate::git::{Listing, ObjectId, Repo};

/// Where a path leads once symbolic links are followed.
#[derive(Debug, Clone, PartialEq)]
pub enum Located {
    File(String),
    Directory(String),
    /// Into a submodule or out of the repository, where nothing can be known.
    Elsewhere,
    Missing,
}

/// A list of files, whose content is read when asked for. Cheap to clone.
#[derive(Clone)]
pub struct Snapshot(Arc<SnapshotParts>);

struct SnapshotParts {
    repo: Repo,
    origin: Origin,
    listing: Listing,
    overlay: FxHashMap<String, Arc<[u8]>>,
    ignore_files: ParsedIgnoreFiles,
    links: OnceLock<FxHashSet<String>>,
    attributes: OnceLock<Attributes>,
    /// Shared with every overlaid copy.
    disk_reads: Arc<DiskReads>,
    /// Shared with the earlier states that are made from this one.
    read_log: Arc<ReadLog>,
    /// Whether it is a base or another old state, which a skip then calls "an earlier version".
    is_earlier: bool,
}

impl SnapshotParts {
    fn new(repo: &Repo, origin: Origin, listing: Listing) -> Self {
        Self {
            repo: repo.clone(),
            origin,
            listing,
            overlay: FxHashMap::default(),
            ignore_files: ParsedIgnoreFiles::default(),
            links: OnceLock::new(),
            attributes: OnceLock::new(),
            disk_reads: Arc::default(),
            read_log: Arc::default(),
            is_earlier: false,
        }
    }
}

impl Snapshot {
    fn new(repo: &Repo, origin: Origin, listing: Listing) -> Self {
        Self(Arc::new(SnapshotParts::new(repo, origin, listing)))
    }

    /// The state of an earlier commit, whose failed reads go into this snapshot's log.
    fn earlier(&self, commit: ObjectId, listing: Listing) -> Self {
        let files = SnapshotParts::new(&self.0.repo, Origin::Commit(commit), listing);
        Self(Arc::new(SnapshotParts { read_log: self.0.read_log.clone(), is_earlier: true, ..files }))
    }

    /// A copy in which each of these paths has new content, or is gone.
    pub fn overlaid(&self, files: &BTreeMap<String, Option<NewFile>>) -> Self {
        let entries = files
            .iter()
            .map(|(path, file)| (path.as_str(), file.as_ref().map(|file| Entry { kind: file.kind, id: None })));
        let mut overlay = self.0.overlay.clone();
        let content = |file: &Option<NewFile>| file.as_ref().map(|file| file.bytes.clone()).unwrap_or_default();
        overlay.extend(files.iter().map(|(path, file)| (path.clone(), content(file))));
        let files = SnapshotParts::new(&self.0.repo, self.0.origin, self.0.listing.with(&entries.collect()));
        Self(Arc::new(SnapshotParts { overlay, disk_reads: self.0.disk_reads.clone(), ..files }))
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

    fn listing(&self) -> &Listing {
        &self.0.listing
    }

    fn overlay_of(&self, path: &str) -> Option<&[u8]> {
        self.0.overlay.get(path).map(|bytes| &**bytes)
    }

    fn attributes(&self) -> &Attributes {
        self.0.attributes.get_or_init(|| {
            let paths =
                self.paths_containing(attributes::FILE).filter(|path| repo_path::file_name(path) == attributes::FILE);
            let read = |path: &str| Some(AttributeFile { path: path.to_owned(), content: self.raw_bytes(path).ok()? });
            Attributes::new(self.repo(), paths.filter_map(read).collect())
        })
    }

    fn disk_reads(&self) -> &DiskReads {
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

    /// The wanted directories whose path ends with this text, apart from those inside another.
    pub fn directories_ending(&self, ending: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        self.0.listing.directories_ending(ending, is_wanted)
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
            let Some((found, entry)) = self.entry_or_link_above(&path) else {
                return Located::Missing;
            };
            path = match entry.kind {
                EntryKind::Submodule => return Located::Elsewhere,
                EntryKind::File | EntryKind::Executable => return Located::File(path),
                EntryKind::Symlink => match self.follow_link(found, &path[found.len()..]) {
                    Some(onward) => onward,
                    None => return Located::Elsewhere,
                },
            };
        }
        Located::Missing
    }

    /// The entry at this path, or else the link or submodule that the path passes through.
    fn entry_or_link_above<'a>(&self, path: &'a str) -> Option<(&'a str, Entry)> {
        if let Some(entry) = self.entry(path) {
            return Some((path, entry));
        }
        let link = repo_path::ancestors(path).find(|directory| self.is_link(directory))?;
        Some((link, self.entry(link)?))
    }

    /// The link's target with `rest` after it. `None` if the link is unreadable or leaves the repository.
    fn follow_link(&self, link: &str, rest: &str) -> Option<String> {
        let target = self.read(link).ok()?;
        if target.starts_with(b"/") {
            return None;
        }
        repo_path::join(repo_path::parent(link), &format!("{}{rest}", repo_path::from_bytes(&target)))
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
    pub fn links(&self) -> &FxHashSet<String> {
        self.0.links.get_or_init(|| self.0.listing.links().map(str::to_owned).collect())
    }

    pub fn is_link(&self, path: &str) -> bool {
        self.links().contains(path)
    }

    /// Whether any file's path starts with this text.
    pub fn has_path_starting(&self, start: &str) -> bool {
        self.0.listing.has_prefix(start)
    }
}
