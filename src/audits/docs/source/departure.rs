//! The edit after which a file no longer bore a claim out, and what took the name's place in it.

use rustc_hash::FxHashSet;

use super::edits::lines_near_a_difference;
use super::files::SourceVersion;
use super::proof::SourceProof;
use super::question::SourceQuestion;
use crate::audits::kit::Context;
use crate::formats::languages::words::is_name_character;
use crate::git::ObjectId;

/// A name that stands on more lines than this is followed through the first of them.
const LINES_COMPARED: usize = 16;

/// Through how many renames a file is followed.
const MOST_RENAMES: usize = 8;

pub struct Departure {
    /// `None` for the change being checked.
    pub commit: Option<ObjectId>,
    pub before: SourceVersion,
    /// Through a rename, and empty if the file was removed.
    pub after: SourceVersion,
}

impl Departure {
    /// It reads history only if the proof is not from a base.
    pub fn of<Q: SourceQuestion>(cx: &Context, question: &Q, proof: &SourceProof<Q::Answer>) -> Self {
        let past = cx.past;
        let (mut since, mut path) = (proof.commit, proof.sighting.path.clone());
        let base = past.bases().iter().find(|base| base.commit == since);
        for _ in 0..if base.is_some() { 0 } else { MOST_RENAMES } {
            let Some(commit) = first_commit_without(cx, question, since, &path) else { break };
            let change = if past.had_path(commit, &path) { None } else { past.change_of(commit) };
            let new_path = change.as_ref().and_then(|change| change.renamed_to(&path)).unwrap_or(&path);
            let after = SourceVersion::in_commit(past, commit, new_path);
            if !question.is_proven_in(&after) {
                let before = SourceVersion::in_commit(past, past.first_parent(commit).unwrap_or(since), &path);
                return Self { commit: Some(commit), before, after };
            }
            (since, path) = (commit, after.path);
        }
        let new_path = past.bases().iter().find_map(|base| base.change.renamed_to(&path)).unwrap_or(&path);
        let after = SourceVersion::new(new_path, cx.snapshot.read_unlogged(new_path).unwrap_or_default());
        Self { commit: None, before: SourceVersion::in_commit(past, since, &path), after }
    }

    /// The one new name that stands where this one stood, on lines that are otherwise the same.
    pub fn successor_of(&self, name: &str) -> Option<&str> {
        let is_a_name = |text: &&str| !text.is_empty() && text.chars().all(|it| is_name_character(it) || it == '-');
        let added_lines = lines_near_a_difference(&self.after, &self.before, 0);
        let mut successors = FxHashSet::default();
        for place in self.before.places_of(name).take(LINES_COMPARED) {
            let (before, after) = (place.before.trim_start(), place.after.trim_end());
            if before.contains(char::is_alphanumeric) || after.contains(char::is_alphanumeric) {
                let between =
                    added_lines.iter().filter_map(|line| line.trim().strip_prefix(before)?.strip_suffix(after));
                successors.extend(between.filter(is_a_name));
            }
        }
        let mut new_names = successors.into_iter().filter(|new| !self.before.has(new));
        if let (Some(only), None) = (new_names.next(), new_names.next()) { Some(only) } else { None }
    }
}

/// Bisects the versions that a file has had since a commit in which it bore the claim out.
fn first_commit_without<Q: SourceQuestion>(
    cx: &Context,
    question: &Q,
    since: ObjectId,
    path: &str,
) -> Option<ObjectId> {
    let history = cx.past.history()?;
    let since = history.commits().iter().find(|commit| commit.id == since)?;
    let newest_first: Vec<_> = history.touches(path).take_while(|touch| touch.commit.is_after(since)).collect();
    let lacks_it = |commit| !question.is_proven_in(&SourceVersion::in_commit(cx.past, commit, path));
    let without = newest_first.partition_point(|touch| lacks_it(touch.commit.id));
    Some(newest_first[..without].last()?.commit.id)
}
