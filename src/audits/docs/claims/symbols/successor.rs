//! What has become of a definition, judged by the file that held it and by that file's history.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::proof::{Proof, ProofSource};
use super::sources::outline_of;
use crate::audits::docs::memo::Memo;
use crate::audits::kit::Context;
use crate::base::wording;
use crate::cache::Cache;
use crate::formats::languages::cited::CitedSymbol;
use crate::formats::languages::outline::{Definition, DefinitionKind, LazyOutline, Outline};
use crate::formats::languages::signature;
use crate::git::{ObjectId, PastCommit, Touch, TouchKind};

/// Through how many renames a file is followed.
const MOST_RENAMES: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct DefinitionFate {
    /// The file that last had a definition that fits.
    pub last_path: String,
    /// The commit since which that file has none. `None` for the checked change.
    pub ended_in: Option<PastCommit>,
    /// The file then still defined the name, with another signature.
    pub was_changed_in_place: bool,
    /// Where that file is now, if it is anywhere.
    pub path_now: String,
    /// It has gained a wildcard re-export, which may supply the name.
    pub may_reexport: bool,
    /// The changed definition of the same name that it has now.
    pub in_place: Option<Definition>,
    /// The name of the definition that came as it went, if the file still has that.
    pub new_name: Option<String>,
}

/// By path and blob. The names of one file tend to go together.
pub type EarlierOutlines = Memo<(String, Option<ObjectId>), LazyOutline>;

pub struct FateSearch<'s, 'a> {
    pub cx: &'s Context<'a>,
    pub cache: &'s Cache,
    pub outlines: &'s EarlierOutlines,
    pub symbol: &'s CitedSymbol,
    pub proof: &'s Proof,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
struct DefinitionEnd {
    path: String,
    /// The last commit in which the file had a definition that fits, if that is later than the proof's.
    last_fit: Option<PastCommit>,
    ended_in: Option<PastCommit>,
    /// The file's path once that commit was made.
    next_path: String,
}

impl FateSearch<'_, '_> {
    pub fn run(&self) -> DefinitionFate {
        let Proof { commit, earlier, found_in } = self.proof;
        let path = &earlier.path;
        let in_this_change =
            || DefinitionEnd { path: path.clone(), last_fit: None, ended_in: None, next_path: path.clone() };
        let end = match found_in {
            ProofSource::Base => in_this_change(),
            ProofSource::History => {
                let changes: Vec<_> = self
                    .cx
                    .past
                    .history()
                    .iter()
                    .flat_map(|history| history.touches(path))
                    .map(|touch| touch.commit.id)
                    .collect();
                let question = ("end", self.symbol, commit, earlier, changes);
                let end: DefinitionEnd = self.cache.get_or_insert(question, || self.follow(in_this_change()));
                // Once the file has been renamed, its first history does not tell whether the answer still holds.
                if end.path == *path {
                    end
                } else {
                    let question = ("end after renames", self.symbol, commit, earlier, self.cx.past.tips());
                    self.cache.get_or_insert(question, || self.follow(in_this_change()))
                }
            }
        };
        let path_now = self.path_now(&end.next_path);
        match self.cx.snapshot.entry(path_now).map(|entry| entry.id) {
            Some(None) => self.compare(&end, path_now),
            blob => self
                .cache
                .get_or_insert(("fate", commit, earlier, &end, path_now, blob), || self.compare(&end, path_now)),
        }
    }

    fn compare(&self, end: &DefinitionEnd, path_now: &str) -> DefinitionFate {
        let (cx, was) = (self.cx, &self.proof.earlier.definition);
        let blob_now = cx.snapshot.entry(path_now).and_then(|entry| entry.id);
        let now =
            self.outlines.get((path_now.to_owned(), blob_now), || outline_of(path_now, cx.snapshot.read(path_now)));
        let before = self.outline_at(end.last_fit.map_or(self.proof.commit, |commit| commit.id), &end.path);
        let after = end.ended_in.map(|commit| self.outline_at(commit.id, &end.next_path));
        let (before, after, now) = (before.whole(), after.as_deref().unwrap_or(&now).whole(), now.whole());
        let is_changed = |live: &&Definition| !before.named(&was.name).any(|earlier| earlier == *live);
        let new_name = replacement(was, before, after).filter(|name| peers_named(was, name, now).next().is_some());
        DefinitionFate {
            last_path: end.path.clone(),
            ended_in: end.ended_in,
            was_changed_in_place: peers_named(was, &was.name, after).next().is_some(),
            path_now: path_now.to_owned(),
            may_reexport: now.wildcard_reexports > before.wildcard_reexports,
            in_place: peers_named(was, &was.name, now).find(is_changed).cloned(),
            new_name: new_name.map(str::to_owned),
        }
    }

    /// Where a file is now, if the change renamed it.
    fn path_now<'p>(&'p self, path: &'p str) -> &'p str {
        if self.cx.snapshot.entry(path).is_some() {
            return path;
        }
        self.cx.past.bases().iter().find_map(|base| base.change.renamed_to(path)).unwrap_or(path)
    }

    /// Bisects the file's later versions, and goes on under its new name if a rename is all that happened.
    fn follow(&self, mut end: DefinitionEnd) -> DefinitionEnd {
        let past = self.cx.past;
        let Some(history) = past.history() else { return end };
        for _ in 0..MOST_RENAMES {
            let path = end.path.clone();
            let blob_at = |commit| past.blob_at(commit, &path).ok().flatten();
            let fitting_blob = blob_at(end.last_fit.map_or(self.proof.commit, |commit| commit.id));
            let mut since: Vec<_> =
                history.touches(&path).take_while(|touch| blob_at(touch.commit.id) != fitting_blob).collect();
            since.reverse();
            let fitting = since.partition_point(|touch| self.has_a_fit(touch.commit.id, &path));
            end.last_fit = since[..fitting].last().map(|touch| *touch.commit).or(end.last_fit);
            let Some(next) = since.get(fitting) else { return end };
            let new_path = if next.kind == TouchKind::Removed { self.renamed_to(next) } else { None };
            end.next_path = new_path.unwrap_or_else(|| path.clone());
            if !self.has_a_fit(next.commit.id, &end.next_path) {
                end.ended_in = Some(*next.commit);
                return end;
            }
            (end.path, end.last_fit) = (end.next_path.clone(), Some(*next.commit));
        }
        end
    }

    fn renamed_to(&self, removal: &Touch) -> Option<String> {
        Some(self.cx.past.change_of(removal.commit.id)?.renamed_to(removal.path)?.to_owned())
    }

    fn has_a_fit(&self, commit: ObjectId, path: &str) -> bool {
        let (was, fit) = (&self.proof.earlier.definition, self.proof.earlier.fit);
        // The proof may be of the symbol's type, which fits by its name alone.
        let fits = |other| was.name != self.symbol.name || signature::fit(self.symbol, other) >= fit;
        let definitions = self.outline_at(commit, path).definitions_of(&was.name);
        definitions.iter().filter(|other| is_peer(was, other)).any(fits)
    }

    fn outline_at(&self, commit: ObjectId, path: &str) -> Arc<LazyOutline> {
        let Ok(Some(blob)) = self.cx.past.blob_at(commit, path) else {
            return Arc::new(outline_of(path, Ok(Vec::new())));
        };
        self.outlines.get((path.to_owned(), Some(blob)), || outline_of(path, self.cx.past.read_blob(path, blob)))
    }
}

fn is_peer(was: &Definition, other: &Definition) -> bool {
    other.kind == was.kind && other.member_of == was.member_of && !other.is_local
}

fn peers_named<'a>(was: &Definition, name: &str, outline: &'a Outline) -> impl Iterator<Item = &'a Definition> {
    outline.named(name).filter(move |other| is_peer(was, other))
}

/// Among the file's new definitions of the same kind and owner: the only one of the same shape, or else
/// the one with the nearest name.
fn replacement<'a>(was: &Definition, old: &Outline, new: &'a Outline) -> Option<&'a str> {
    let was = peers_named(was, &was.name, old).next()?;
    let is_added = |live: &&Definition| is_peer(was, live) && peers_named(was, &live.name, old).next().is_none();
    let added: Vec<_> = new.definitions.iter().filter(is_added).collect();
    let has_same_shape = |live: &&Definition| {
        if was.kind == DefinitionKind::Type {
            members(new, &live.name).eq(members(old, &was.name))
        } else {
            live.parameters == was.parameters && live.result == was.result
        }
    };
    let mut of_same_shape = added.iter().copied().filter(has_same_shape);
    if let (Some(only), None) = (of_same_shape.next(), of_same_shape.next()) {
        return Some(&only.name);
    }
    wording::nearest(&was.name, added.into_iter().map(|live| live.name.as_str()))
}

fn members<'a>(outline: &'a Outline, owner: &'a str) -> impl Iterator<Item = &'a str> {
    let members = outline.definitions.iter().filter(move |member| member.owner() == Some(owner));
    members.map(|member| member.name.as_str())
}
