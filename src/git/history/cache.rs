//! The history table on disk. A file that is missing, damaged or out of date is simply rebuilt.

use super::{History, PastCommit, Row, TouchKind};
use crate::cache::file as cache_file;
use crate::git::process::Run;
use crate::git::{ObjectId, Repo};

const FILE: &str = "history.cache";
const MAGIC: &[u8] = b"trueup history 1\n";
const KINDS: [TouchKind; 3] = [TouchKind::Added, TouchKind::Modified, TouchKind::Removed];

/// Deepening a shallow clone, a graft and `git replace` each give the same tips another history.
fn header(repo: &Repo) -> Vec<u8> {
    let read = |name| std::fs::read(repo.common_dir().join(name)).unwrap_or_default();
    let shape = [read("shallow"), read("info/grafts"), replacements(repo)].join(&0);
    [MAGIC, &crc32fast::hash(&shape).to_le_bytes()].concat()
}

/// The replacements that git applies. It is asked only if there may be any, which spares a process.
fn replacements(repo: &Repo) -> Vec<u8> {
    let directory = repo.common_dir();
    let packed = std::fs::read(directory.join("packed-refs")).unwrap_or_default();
    let may_have_any = memchr::memmem::find(&packed, b" refs/replace/").is_some()
        || directory.join("refs/replace").exists()
        || directory.join("reftable").exists();
    let is_on = || repo.flag("core.useReplaceRefs") != Some(false);
    if !may_have_any || !is_on() {
        return Vec::new();
    }
    repo.git().args(["for-each-ref", "refs/replace"]).bytes().unwrap_or_default()
}

pub fn read(repo: &Repo) -> Option<History> {
    let content = cache_file::read(repo, FILE)?;
    let mut reader = Reader { rest: content.strip_prefix(&header(repo)[..])?, id_len: repo.hash_kind().len_in_bytes() };
    let tips = reader.list(Reader::id)?;
    let commits =
        reader.list(|reader| Some(PastCommit { id: reader.id()?, time: reader.date()?, sequence: reader.date()? }))?;
    let path_bytes = reader.number()? as usize;
    let paths = String::from_utf8(reader.rest.split_off(..path_bytes)?.to_vec()).ok()?;
    let rows = reader.list(|reader| {
        let row = Row {
            path: reader.number()?..reader.number()?,
            commit: reader.number()?,
            kind: *KINDS.get(usize::from(*reader.rest.split_off_first()?))?,
        };
        paths.get(row.path.start as usize..row.path.end as usize).and(commits.get(row.commit as usize)).and(Some(row))
    })?;
    Some(History { tips, commits, paths, rows })
}

pub fn write(repo: &Repo, history: &History) {
    let count = |len: usize| (len as u32).to_le_bytes();
    let mut bytes = header(repo);
    bytes.extend(count(history.tips.len()));
    history.tips.iter().for_each(|tip| bytes.extend(tip.as_bytes()));
    bytes.extend(count(history.commits.len()));
    for commit in &history.commits {
        bytes.extend(commit.id.as_bytes());
        bytes.extend([commit.time, commit.sequence].map(i64::to_le_bytes).as_flattened());
    }
    bytes.extend(count(history.paths.len()));
    bytes.extend(history.paths.as_bytes());
    bytes.extend(count(history.rows.len()));
    for row in &history.rows {
        bytes.extend([row.path.start, row.path.end, row.commit].map(u32::to_le_bytes).as_flattened());
        bytes.push(row.kind as u8);
    }
    cache_file::write(repo, FILE, bytes);
}

struct Reader<'a> {
    rest: &'a [u8],
    id_len: usize,
}

impl Reader<'_> {
    fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.rest.split_off(..4)?.try_into().ok()?))
    }

    fn date(&mut self) -> Option<i64> {
        Some(i64::from_le_bytes(self.rest.split_off(..8)?.try_into().ok()?))
    }

    fn id(&mut self) -> Option<ObjectId> {
        ObjectId::try_from(self.rest.split_off(..self.id_len)?).ok()
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }
}
