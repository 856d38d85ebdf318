//! Proof that a citation once fitted better: a definition in an earlier commit, in which the doc already
//! had the name. This file chooses the commits to try, and `earlier_code` searches them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::earlier_code::{self, EarlierCommit, EarlierDefinition, EarlierQuery};
use super::lookup::Suspect;
use crate::audits::docs::{Doc, vocabulary};
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::cache::Cache;
use crate::finding::Reason;
use crate::formats::languages::manifest_names;
use crate::formats::languages::words::words;
use crate::git::{ObjectId, TouchKind};
use crate::snapshot::Base;

pub static NEVER_FITTED: Reason =
    Reason::new("never-fitted", "no earlier definition here is known to have fitted it better, so it may not be ours");
pub static CITED_SINCE_REMOVAL: Reason =
    Reason::new("cited-since-removal", "the doc did not name it while it was defined, so it may tell of the removal");

#[derive(Debug, Clone, Hash)]
pub struct Proof {
    pub commit: ObjectId,
    pub earlier: EarlierDefinition,
}

/// The proof, or why there is none.
pub type ProofOrReason = Result<Proof, &'static Reason>;

/// A doc as an earlier commit had it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct DocVersion {
    commit: EarlierCommit,
    path: String,
}

pub struct ProofSearch<'s, 'a> {
    pub cx: &'s Context<'a>,
    pub cache: &'s Cache,
    /// The base, in a check of a change.
    pub since: Option<&'a Base>,
}

impl ProofSearch<'_, '_> {
    /// One result for each suspect. The suspects of one doc must be next to each other.
    pub fn run(&self, suspects: &[Suspect]) -> Vec<ProofOrReason> {
        let mut proofs = vec![Err(&NEVER_FITTED); suspects.len()];
        for base in self.cx.past.bases() {
            self.try_versions(suspects, &mut proofs, |doc| Some(version_in_base(base, doc)));
        }
        self.try_versions(suspects, &mut proofs, |doc| self.version_at_last_change(doc));
        self.try_versions(suspects, &mut proofs, |doc| self.version_before_last_change(doc));

        let mut results = suspects.iter().zip(&proofs);
        let history_could_tell =
            results.any(|(suspect, proof)| proof.is_err() && !self.is_being_edited(&suspect.doc.path));
        if history_could_tell && let Some(gap) = self.cx.past.history_gap() {
            self.cx.snapshot.read_log().note_reason(gap);
        }
        proofs
    }

    /// Whether the change being prepared edits the doc, and so will be its last change.
    fn is_being_edited(&self, doc: &str) -> bool {
        let past = self.cx.past;
        self.since.is_some()
            && past.bases().iter().any(|base| past.tips().contains(&base.commit) && base.change.touches(doc))
    }

    fn last_change(&self, doc: &str) -> Option<(ObjectId, TouchKind)> {
        if self.is_being_edited(doc) {
            return None;
        }
        let touch = self.cx.past.history()?.touches(doc).next()?;
        Some((touch.commit.id, touch.kind))
    }

    fn version_at_last_change(&self, doc: &str) -> Option<DocVersion> {
        let (id, _) = self.last_change(doc)?;
        Some(DocVersion { commit: EarlierCommit { id, searched_child: None }, path: doc.to_owned() })
    }

    fn version_before_last_change(&self, doc: &str) -> Option<DocVersion> {
        let (past, (commit, kind)) = (self.cx.past, self.last_change(doc)?);
        let path = match kind {
            // Finding renames is slow, and matters only for agreeing with a check of that very commit.
            TouchKind::Added if past.tips().contains(&commit) => past.change_of(commit)?.renamed_from(doc)?.to_owned(),
            TouchKind::Added => return None,
            TouchKind::Modified | TouchKind::Removed => doc.to_owned(),
        };
        Some(DocVersion {
            commit: EarlierCommit { id: past.first_parent(commit)?, searched_child: Some(commit) },
            path,
        })
    }

    /// Looks for a proof for each suspect that has none, in the commit that `version_of` picks for its doc.
    fn try_versions(
        &self,
        suspects: &[Suspect],
        proofs: &mut [ProofOrReason],
        version_of: impl Fn(&str) -> Option<DocVersion>,
    ) {
        let mut unproven: Vec<_> = suspects.iter().zip(proofs).filter(|(_, proof)| proof.is_err()).collect();
        let mut asked = Vec::new();
        for of_one_doc in unproven.chunk_by_mut(|(a, _), (b, _)| a.doc.path == b.doc.path) {
            let doc = of_one_doc[0].0.doc;
            let Some(version) = version_of(&doc.path) else { continue };
            let directory = self.searched_directory(doc, version.commit);
            for (suspect, proof) in of_one_doc {
                asked.push((EarlierQuery::new(suspect, version.commit, directory), version.clone(), proof));
            }
        }
        let answers = earlier_code::answer(self.cx, self.cache, asked.iter().map(|(query, ..)| query));
        let mut words_by_version = FxHashMap::default();
        for (query, version, proof) in asked {
            let Some(earlier) = answers.get(&query) else { continue };
            let words_then = words_by_version.entry(version).or_insert_with_key(|version| self.words_in(version));
            **proof = if words_then.contains(&query.symbol.name) {
                Ok(Proof { commit: query.commit.id, earlier: earlier.clone() })
            } else {
                Err(&CITED_SINCE_REMOVAL)
            };
        }
    }

    fn words_in(&self, version: &DocVersion) -> FxHashSet<String> {
        let text = Text::decode(self.cx.past.read_at(version.commit.id, &version.path).unwrap_or_default());
        words(text.as_str()).map(str::to_owned).collect()
    }

    /// A package's own guide is about that package. Searching the rest of a monorepo as it once was
    /// costs seconds, and finds mostly namesakes. The root is the empty path.
    fn searched_directory<'d>(&self, doc: &'d Doc, commit: EarlierCommit) -> &'d str {
        let is_a_base = self.cx.past.bases().iter().any(|base| base.commit == commit.id);
        let differs_in_few_files = is_a_base || commit.searched_child.is_some();
        if differs_in_few_files || doc.is_for_agents() {
            return "";
        }
        let is_a_package = |directory: &&str| {
            manifest_names().any(|name| self.cx.snapshot.entry(&repo_path::child(directory, name)).is_some())
        };
        let Some(package) = repo_path::ancestors(&doc.path).find(is_a_package) else { return "" };
        let is_a_site = package.split('/').any(|name| vocabulary::SITE_DIRECTORIES.contains(name));
        if is_a_site { "" } else { package }
    }
}

fn version_in_base(base: &Base, doc: &str) -> DocVersion {
    let path = base.change.renamed_from(doc).unwrap_or(doc).to_owned();
    DocVersion { commit: EarlierCommit { id: base.commit, searched_child: None }, path }
}
