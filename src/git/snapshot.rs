//! One state of a repository's files, whichever place it comes from.

use std::collections::BTreeMap;
use std::fmt;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::disk_reads::DiskReads;
use super::ignore::IgnoreRules;
use super::listing::Listing;
use super::{Entry, Kind, ObjectId, Repo};
use crate::formats::markdown::is_markdown;
use crate::formats::text::Text;
use crate::{limits, repo_path};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    WorkTree,
    Index,
    Commit(ObjectId),
}

/// Why a file has no content to check.
#[derive(Debug, Clone, PartialEq)]
pub enum Unreadable {
    Absent,
    /// A partial clone lacks the blob.
    NotFetched,
    TooLarge,
    Failed(String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => formatter.write_str("there is no such file"),
            Self::NotFetched => formatter.write_str("its content is not in this clone"),
            Self::TooLarge => write!(formatter, "it is over the file size limit of {} MiB", limits::FILE_BYTES >> 20),
            Self::Failed(cause) => formatter.write_str(cause),
        }
    }
}

impl std::error::Error for Unreadable {}

impl Unreadable {
    /// The reason to give when a file is skipped.
    pub fn about(&self, path: &str) -> String {
        format!("`{path}` was not read: {self}")
    }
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
    pub kind: Kind,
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
    /// Shared with every overlaid copy.
    disk_reads: Arc<OnceLock<DiskReads>>,
}

impl Snapshot {
    pub(super) fn new(repo: &Repo, origin: Origin, listing: Listing) -> Self {
        let (overlay, ignore_rules, disk_reads) = Default::default();
        Self(Arc::new(Files {
            links: OnceLock::new(),
            repo: repo.clone(),
            origin,
            listing,
            overlay,
            ignore_rules,
            disk_reads,
        }))
    }

    /// A copy in which each of these paths has new content, or is gone.
    pub fn overlaid(&self, files: &BTreeMap<String, Option<NewFile>>) -> Self {
        let entries = files
            .iter()
            .map(|(path, file)| (path.as_str(), file.as_ref().map(|file| Entry { kind: file.kind, id: None })));
        let mut overlay = self.0.overlay.clone();
        let content = |file: &Option<NewFile>| file.as_ref().map(|file| file.bytes.clone()).unwrap_or_default();
        overlay.extend(files.iter().map(|(path, file)| (path.clone(), content(file))));
        Self(Arc::new(Files {
            repo: self.0.repo.clone(),
            origin: self.0.origin,
            listing: self.0.listing.with(&entries.collect()),
            overlay,
            ignore_rules: IgnoreRules::default(),
            links: OnceLock::new(),
            disk_reads: self.0.disk_reads.clone(),
        }))
    }

    /// Whether this path has exactly this content, or is absent.
    pub fn holds(&self, path: &str, file: Option<&NewFile>) -> bool {
        self.entry(path).map(|entry| entry.kind) == file.map(|file| file.kind)
            && file.is_none_or(|file| self.read(path).is_ok_and(|bytes| *bytes == *file.bytes))
    }

    /// From now on, remembers what was read from the disk.
    pub fn watch_disk(&self) {
        self.0.disk_reads.get_or_init(DiskReads::default);
    }

    /// Whether every read of this file from the disk since [`Self::watch_disk`] gave these bytes.
    pub fn always_read_as(&self, path: &str, bytes: &[u8]) -> bool {
        self.0.disk_reads.get().is_some_and(|reads| reads.note(path, bytes))
    }

    /// Whether it differs from what its origin holds.
    pub fn is_overlaid(&self) -> bool {
        !self.0.overlay.is_empty()
    }

    pub fn origin(&self) -> Origin {
        self.0.origin
    }

    pub(super) fn repo(&self) -> &Repo {
        &self.0.repo
    }

    pub(super) fn listing(&self) -> &Listing {
        &self.0.listing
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
                Kind::Submodule => return Located::Elsewhere,
                Kind::File | Kind::Executable => return Located::File(path),
                Kind::Symlink => {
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
        on_the_way.chain(self.files_below(directory).map(|(_, entry)| entry)).any(|entry| entry.kind == Kind::Symlink)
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

    /// The bytes at exactly this path. For a symbolic link, that is its target.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.read_entry(path, self.entry(path).ok_or(Unreadable::Absent)?)
    }

    /// The text of a file, through any symbolic links.
    pub fn text(&self, path: &str) -> Result<Text, Unreadable> {
        match self.locate(path) {
            Located::File(real) => match self.read(&real)? {
                bytes if bytes.len() > limits::MARKDOWN_BYTES && is_markdown(path) => Err(Unreadable::Failed(format!(
                    "it is over the Markdown size limit of {} MiB",
                    limits::MARKDOWN_BYTES >> 20
                ))),
                bytes => Ok(Text::decode(bytes)),
            },
            Located::Elsewhere => Err(Unreadable::Failed("it lies outside this repository".to_owned())),
            Located::Directory(_) | Located::Missing => Err(Unreadable::Absent),
        }
    }

    pub(super) fn read_entry(&self, path: &str, entry: Entry) -> Result<Vec<u8>, Unreadable> {
        if entry.kind == Kind::Submodule {
            return Err(Unreadable::Absent);
        }
        if let Some(bytes) = self.0.overlay.get(path) {
            return Ok(bytes.to_vec());
        }
        if let (Origin::WorkTree, Some(root)) = (self.0.origin, self.0.repo.work_tree()) {
            match read_from_disk(&root.join(repo_path::to_os(path)), entry.kind) {
                // A sparse checkout leaves tracked files off the disk.
                Err(Unreadable::Absent) => {}
                read => {
                    if let (Ok(bytes), Some(reads)) = (&read, self.0.disk_reads.get()) {
                        reads.note(path, bytes);
                    }
                    return read;
                }
            }
        }
        self.0.repo.blob(entry.id.ok_or(Unreadable::Absent)?)
    }
}

pub fn read_from_disk(path: &Path, kind: Kind) -> Result<Vec<u8>, Unreadable> {
    let failed = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Unreadable::Absent,
        _ => Unreadable::Failed(error.to_string()),
    };
    let metadata = path.symlink_metadata().map_err(failed)?;
    if metadata.is_symlink() && kind == Kind::Symlink {
        Ok(path.read_link().map_err(failed)?.into_os_string().into_encoded_bytes())
    } else if !metadata.is_file() {
        Err(Unreadable::Failed("it is not a regular file".to_owned()))
    } else if metadata.len() > limits::FILE_BYTES {
        Err(Unreadable::TooLarge)
    } else {
        std::fs::read(path).map_err(failed)
    }
}
