//! Which code is searched for what a citation meant. All of a monorepo as it once was costs seconds to
//! search, and holds mostly namesakes.

use super::citations::CitedIn;
use super::earlier_code::SearchedCode;
use super::lookup::Suspect;
use super::namesakes::is_test;
use crate::audits::docs::{Doc, vocabulary};
use crate::base::repo_path;
use crate::formats::languages::manifest_names;
use crate::snapshot::Snapshot;

/// In commits that differ little from the checked snapshot.
pub fn of_late<'c>(snapshot: &Snapshot, suspect: &Suspect<'c>) -> SearchedCode<'c> {
    match suspect.claim.cited_in {
        CitedIn::Prose => SearchedCode { directory: "", language: suspect.symbol().language, includes_tests: true },
        CitedIn::SampleCode => long_ago(snapshot, suspect),
    }
}

pub fn long_ago<'c>(snapshot: &Snapshot, suspect: &Suspect<'c>) -> SearchedCode<'c> {
    let doc = suspect.doc;
    SearchedCode {
        directory: package_of(snapshot, doc),
        language: suspect.symbol().language,
        includes_tests: suspect.claim.cited_in == CitedIn::Prose && (doc.is_for_agents() || is_test(&doc.path)),
    }
}

/// A package's own guide is about that package. An agent doc, or a page of a site, is about everything.
fn package_of<'d>(snapshot: &Snapshot, doc: &'d Doc) -> &'d str {
    if doc.is_for_agents() {
        return "";
    }
    let is_a_package =
        |directory: &&str| manifest_names().any(|name| snapshot.entry(&repo_path::child(directory, name)).is_some());
    let Some(package) = repo_path::ancestors(&doc.path).find(is_a_package) else { return "" };
    let is_a_site = package.split('/').any(|name| vocabulary::SITE_DIRECTORIES.contains(name));
    if is_a_site { "" } else { package }
}
