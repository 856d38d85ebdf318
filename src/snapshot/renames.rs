//! Pairing removed files with added ones, as git does: by identical content, then by being at
//! least half alike. It works on content that git has not stored, which git's own search cannot.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{EntryKind, FileChange, Unreadable};
use crate::base::repo_path;
use crate::git::ObjectId;

const MINIMUM_SIMILARITY: usize = 50;
/// Past this many files on either side, only identical files are paired.
const MOST_FILES_COMPARED: usize = 5000;
/// Content is compared line by line, a long line in pieces of this size.
const PIECE_BYTES: usize = 64;
/// A removed file's best target may go to a better match, so it keeps this many.
const CANDIDATES_PER_FILE: usize = 4;

/// Greater is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RenameScore {
    keeps_name: bool,
    /// In percent.
    similarity: usize,
}

/// Reads what an added or a removed file holds.
type ReadContent<'a> = &'a dyn Fn(&FileChange) -> Result<Vec<u8>, Unreadable>;

/// Paths that were removed and paths that were added, which may be the same files.
#[derive(Default)]
struct RenameGroup<'a> {
    olds: Vec<&'a str>,
    news: Vec<&'a str>,
}

#[derive(Default)]
pub(super) struct Renames {
    new_names: FxHashMap<String, String>,
    old_names: FxHashMap<String, String>,
    /// By old name, in percent. Identical files have no entry.
    similarities: FxHashMap<String, usize>,
    /// The files that could not be compared, since a partial clone lacks their blobs.
    unfetched: Vec<(String, ObjectId)>,
}

impl Renames {
    pub fn detect(files: &[FileChange], read: ReadContent) -> Self {
        let is_content =
            |file: &&FileChange| file.old.or(file.new).is_some_and(|entry| entry.kind != EntryKind::Submodule);
        let mut removed: Vec<_> = files.iter().filter(|file| file.is_removal()).filter(is_content).collect();
        let mut added: Vec<_> = files.iter().filter(|file| file.is_addition()).filter(is_content).collect();
        let mut renames = Self::default();
        renames.pair_identical(&removed, &added);
        removed.retain(|file| !renames.new_names.contains_key(&file.path));
        added.retain(|file| !renames.old_names.contains_key(&file.path));
        if [&removed, &added].iter().all(|side| (1..=MOST_FILES_COMPARED).contains(&side.len())) {
            renames.pair_similar(read, &removed, &added);
        }
        renames
    }

    pub fn new_name(&self, old: &str) -> Option<&str> {
        self.new_names.get(old).map(String::as_str)
    }

    pub fn old_name(&self, new: &str) -> Option<&str> {
        self.old_names.get(new).map(String::as_str)
    }

    pub fn similarity(&self, old: &str) -> usize {
        self.similarities.get(old).copied().unwrap_or(100)
    }

    /// The files with this one's extension that could not be compared.
    pub fn unfetched_like(&self, path: &str) -> impl Iterator<Item = (&str, ObjectId)> {
        let all = self.unfetched.iter().map(|(other, id)| (other.as_str(), *id));
        all.filter(move |(other, _)| repo_path::extension(other) == repo_path::extension(path))
    }

    fn pieces_of(&mut self, read: ReadContent, file: &FileChange) -> FxHashMap<u64, usize> {
        let content = read(file);
        if let Err(Unreadable::NotFetched(id)) = content {
            self.unfetched.push((file.path.clone(), id));
        }
        bytes_by_piece(&content.unwrap_or_default())
    }

    fn pair_identical(&mut self, removed: &[&FileChange], added: &[&FileChange]) {
        let mut by_content = FxHashMap::<ObjectId, RenameGroup>::default();
        for file in removed.iter().chain(added) {
            if let Some(id) = file.old.or(file.new).and_then(|entry| entry.id) {
                let group = by_content.entry(id).or_default();
                let side = if file.is_addition() { &mut group.news } else { &mut group.olds };
                side.push(&file.path);
            }
        }
        for group in by_content.into_values() {
            self.pair_by_name(&group.olds, &group.news);
        }
    }

    /// Among files with the same content, pairs those that share the longest unambiguous ending.
    fn pair_by_name(&mut self, olds: &[&str], news: &[&str]) {
        let deepest = olds.iter().map(|path| path.split('/').count()).max().unwrap_or(0);
        for segments in (0..=deepest).rev() {
            let mut by_ending = FxHashMap::<Vec<&str>, RenameGroup>::default();
            for old in olds.iter().filter(|old| !self.new_names.contains_key(**old)) {
                by_ending.entry(old.rsplit('/').take(segments).collect()).or_default().olds.push(old);
            }
            for new in news.iter().filter(|new| !self.old_names.contains_key(**new)) {
                by_ending.entry(new.rsplit('/').take(segments).collect()).or_default().news.push(new);
            }
            for RenameGroup { olds, news } in by_ending.into_values() {
                if let ([old], [new]) = (&olds[..], &news[..]) {
                    self.pair(old, new);
                }
            }
        }
    }

    fn pair_similar(&mut self, read: ReadContent, removed: &[&FileChange], added: &[&FileChange]) {
        // For each piece, the added files that have it, and how many of their bytes it accounts for.
        let mut holders = FxHashMap::<u64, Vec<(usize, usize)>>::default();
        let mut new_sizes = Vec::new();
        for (index, file) in added.iter().enumerate() {
            let pieces = self.pieces_of(read, file);
            new_sizes.push(pieces.values().sum::<usize>());
            pieces.into_iter().for_each(|(piece, bytes)| holders.entry(piece).or_default().push((index, bytes)));
        }
        let mut candidates = Vec::new();
        for old in removed {
            let pieces = self.pieces_of(read, old);
            let old_size: usize = pieces.values().sum();
            let mut shared = vec![0; added.len()];
            for (piece, bytes) in pieces {
                holders.get(&piece).into_iter().flatten().for_each(|(index, held)| shared[*index] += bytes.min(*held));
            }
            let similarity = |index: usize| 100 * shared[index] / old_size.max(new_sizes[index]).max(1);
            let mut ranked: Vec<_> = (0..added.len())
                .filter(|index| similarity(*index) >= MINIMUM_SIMILARITY)
                .map(|index| {
                    let new = &added[index].path;
                    let score = RenameScore { keeps_name: same_name(&old.path, new), similarity: similarity(index) };
                    (Reverse(score), &old.path, new)
                })
                .collect();
            ranked.sort();
            // With two equally good targets, there is no telling which is the rename.
            let is_tie = matches!(&ranked[..], [best, next, ..] if best.0 == next.0);
            if !is_tie {
                candidates.extend(ranked.into_iter().take(CANDIDATES_PER_FILE));
            }
        }
        candidates.sort();
        for (Reverse(score), old, new) in candidates {
            if !self.new_names.contains_key(old) && !self.old_names.contains_key(new) {
                self.pair(old, new);
                self.similarities.insert(old.clone(), score.similarity);
            }
        }
    }

    fn pair(&mut self, old: &str, new: &str) {
        self.new_names.insert(old.to_owned(), new.to_owned());
        self.old_names.insert(new.to_owned(), old.to_owned());
    }
}

fn same_name(one: &str, other: &str) -> bool {
    repo_path::file_name(one) == repo_path::file_name(other)
}

/// How many bytes each distinct piece accounts for. Line endings do not count.
fn bytes_by_piece(content: &[u8]) -> FxHashMap<u64, usize> {
    let mut pieces = FxHashMap::default();
    for piece in content.split(|byte| matches!(byte, b'\r' | b'\n')).flat_map(|line| line.chunks(PIECE_BYTES)) {
        *pieces.entry(FxBuildHasher.hash_one(piece)).or_default() += piece.len() + 1;
    }
    pieces
}
