//! What has become of a definition, judged by the file that held it and by that file's history.

use serde::{Deserialize, Serialize};

use super::proof::{Proof, ProofSource};
use super::sources::outline_of;
use crate::audits::kit::Context;
use crate::base::wording;
use crate::cache::Cache;
use crate::formats::languages::cited::CitedSymbol;
use crate::formats::languages::outline::{Definition, DefinitionKind, Outline};
use crate::formats::languages::signature::{self, Fit};
use crate::git::{ObjectId, PastCommit};

#[derive(Serialize, Deserialize)]
pub struct DefinitionFate {
    /// The commit since which the file has no definition that fits as well. `None` for the checked change.
    pub ended_in: Option<PastCommit>,
    /// The file then still defined the name, with another signature.
    pub was_changed_in_place: bool,
    /// The file has gained a wildcard re-export, which may supply the name.
    pub may_reexport: bool,
    /// The changed definition of the same name that the file has now.
    pub in_place: Option<Definition>,
    /// The name of the definition that came as it went, if the file still has that.
    pub new_name: Option<String>,
}

pub struct FateSearch<'s, 'a> {
    pub cx: &'s Context<'a>,
    pub symbol: &'s CitedSymbol,
    pub proof: &'s Proof,
    /// Where the proof's file is now.
    pub path_now: &'s str,
}

impl FateSearch<'_, '_> {
    pub fn run(&self, cache: &Cache) -> DefinitionFate {
        let Proof { commit, earlier, found_in } = self.proof;
        let entry = self.cx.snapshot.entry(self.path_now);
        if entry.is_some_and(|entry| entry.id.is_none()) {
            return self.compare();
        }
        let last_change = self.changes().next().map(|commit| commit.id);
        let question = ("fate", self.symbol, commit, earlier, found_in, last_change, entry.map(|entry| entry.id));
        cache.get_or_insert(question, || self.compare())
    }

    fn compare(&self) -> DefinitionFate {
        let (cx, was) = (self.cx, &self.proof.earlier.definition);
        let now = match cx.snapshot.entry(self.path_now) {
            Some(_) => outline_of(self.path_now, cx.snapshot.read(self.path_now)),
            None => Outline::default(),
        };
        let (last_fit, ended_in) = self.end();
        let before = self.outline_at(last_fit);
        let after = ended_in.map(|commit| self.outline_at(commit.id));
        let after = after.as_ref().unwrap_or(&now);
        let is_changed = |live: &&Definition| !before.named(&was.name).any(|earlier| earlier == *live);
        let new_name = replacement(was, &before, after).filter(|name| peers_named(was, name, &now).next().is_some());
        DefinitionFate {
            ended_in,
            was_changed_in_place: peers_named(was, &was.name, after).next().is_some(),
            may_reexport: now.wildcard_reexports > before.wildcard_reexports,
            in_place: peers_named(was, &was.name, &now).find(is_changed).cloned(),
            new_name: new_name.map(str::to_owned),
        }
    }

    /// The commits that changed the file, newest first. A base is proof enough, and costs no history.
    fn changes(&self) -> impl Iterator<Item = PastCommit> {
        let history = if self.proof.found_in == ProofSource::History { self.cx.past.history() } else { None };
        history.into_iter().flat_map(|history| history.touches(&self.proof.earlier.path)).map(|touch| *touch.commit)
    }

    /// The last commit known to have a definition that fits, and the next that changed the file.
    fn end(&self) -> (ObjectId, Option<PastCommit>) {
        let (past, path) = (self.cx.past, &self.proof.earlier.path);
        let blob_at = |commit| past.blob_at(commit, path).ok().flatten();
        let proven = blob_at(self.proof.commit);
        let mut since: Vec<_> = self.changes().take_while(|commit| blob_at(commit.id) != proven).collect();
        since.reverse();
        let fitting = since.partition_point(|commit| self.has_a_fit(&self.outline_at(commit.id)));
        let last_fit = since[..fitting].last().map_or(self.proof.commit, |commit| commit.id);
        (last_fit, since.get(fitting).copied())
    }

    fn has_a_fit(&self, outline: &Outline) -> bool {
        let (was, fit) = (&self.proof.earlier.definition, self.proof.earlier.fit);
        // The proof may be of the symbol's type, which fits by its name alone.
        let fit_of =
            |other| if was.name == self.symbol.name { signature::fit(self.symbol, other) } else { Fit::Everything };
        peers_named(was, &was.name, outline).any(|other| fit_of(other) >= fit)
    }

    fn outline_at(&self, commit: ObjectId) -> Outline {
        let path = &self.proof.earlier.path;
        outline_of(path, self.cx.past.read_at(commit, path))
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
