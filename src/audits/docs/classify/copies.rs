//! Docs that were written for another place, and copied to where they are.

use super::places;
use crate::audits::docs::resolver::names::PathFinder;
use crate::audits::docs::vocabulary;
use crate::base::repo_path;
use crate::snapshot::Snapshot;

/// Our own packages have licence files too, but they do not live among the tests or the dependencies.
pub fn is_in_a_borrowed_project(snapshot: &Snapshot, doc_path: &str) -> bool {
    let has_a_licence = |folder: &str| {
        vocabulary::LICENCE_FILES.iter().any(|name| snapshot.entry(&repo_path::child(folder, name)).is_some())
    };
    repo_path::ancestors(doc_path)
        .any(|folder| places::is_in(folder, &vocabulary::BORROWING_DIRECTORIES) && has_a_licence(folder))
}

/// A build may copy a skill's folder into a package, at another depth. The doc cannot be right in both places.
pub fn works_from_the_original(snapshot: &Snapshot, names: &PathFinder, doc_path: &str, link: &str) -> bool {
    let works_from =
        |other: &str| repo_path::join(repo_path::parent(other), link).is_some_and(|target| snapshot.contains(&target));
    // It is also read wherever a symbolic link to it lies.
    if snapshot.links().iter().any(|other| works_from(other) && snapshot.file_at(other).as_deref() == Some(doc_path)) {
        return true;
    }
    let has_the_same_content = |other: &str| match (snapshot.read(doc_path), snapshot.read(other)) {
        (Ok(content), Ok(other_content)) => content == other_content,
        _ => false,
    };
    // A package is often published with a copy of the README at the root.
    if snapshot.contains("README.md") && works_from("README.md") && has_the_same_content("README.md") {
        return true;
    }
    // A copy that lacks a file from its own folder is incomplete, wherever it is.
    if !link.starts_with("../") {
        return false;
    }
    let ending = repo_path::child(repo_path::file_name(repo_path::parent(doc_path)), repo_path::file_name(doc_path));
    let mut namesakes =
        names.ending_with(&ending).filter(|other| *other != doc_path && snapshot.entry(other).is_some());
    namesakes.any(|other| works_from(other) && has_the_same_content(other))
}
