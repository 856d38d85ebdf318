//! Where the documents are.

use crate::audits::docs::{Doc, DocKind};
use crate::base::repo_path;
use crate::formats::markdown::is_markdown;
use crate::snapshot::{Located, Snapshot, Unreadable};

pub const ROOT: &str = ".claude/context";
pub const CONSTITUTION: &str = ".claude/context/constitution.md";
pub const MAP: &str = ".claude/context/subsystem-map.md";
pub const TOP_DOCUMENTS: [&str; 3] = [CONSTITUTION, ".claude/context/trigger-tables.md", MAP];
const SPECS: &str = ".claude/context/specs";

/// Other tools keep unrelated notes in the same directory.
pub fn is_present(snapshot: &Snapshot) -> bool {
    snapshot.contains(".claude") && documents(snapshot).next().is_some()
}

pub fn load(snapshot: &Snapshot, path: &str) -> Result<Doc, Unreadable> {
    Doc::load(snapshot, snapshot.file_at(path).as_deref().unwrap_or(path), DocKind::Agent)
}

/// The real paths of the top documents, then of the specs.
pub fn documents(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    TOP_DOCUMENTS.iter().filter_map(|path| snapshot.file_at(path)).chain(specs(snapshot))
}

fn specs(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let directory = if let Located::Directory(real) = snapshot.locate(SPECS) { Some(real) } else { None };
    let files = directory.into_iter().flat_map(|directory| snapshot.files_below(&directory));
    files.filter(|(path, _)| is_markdown(path)).filter_map(|(path, _)| snapshot.file_at(path))
}

/// The generator's own page in `specs/` says nothing of the project.
pub fn is_boilerplate(path: &str) -> bool {
    repo_path::strip_directory(path, SPECS) == Some("README.md")
}

/// The file that a top document means by this path.
pub fn find_document(snapshot: &Snapshot, written: &str) -> Option<String> {
    [ROOT, ""].iter().find_map(|directory| snapshot.file_at(&repo_path::join(directory, written)?))
}

/// The path in `specs/` that this names, whether or not there is such a file.
pub fn spec_path(written: &str) -> Option<String> {
    let mut paths = [ROOT, ""].into_iter().filter_map(|directory| repo_path::join(directory, written));
    paths.find(|path| is_spec(path))
}

pub fn is_spec(path: &str) -> bool {
    repo_path::is_within(path, SPECS) && is_markdown(path)
}
