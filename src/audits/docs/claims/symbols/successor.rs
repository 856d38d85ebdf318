//! What has become of a definition, judged by the file that held it.

use serde::{Deserialize, Serialize};

use super::proof::Proof;
use super::sources::outline_of;
use crate::audits::kit::Context;
use crate::base::wording;
use crate::cache::Cache;
use crate::formats::languages::outline::{Definition, DefinitionKind, Outline};

#[derive(Default, Serialize, Deserialize)]
pub struct FileNow {
    /// It has gained a wildcard re-export, which may supply the name.
    pub may_reexport: bool,
    /// The definition of the same name that is there now, or the one that took its place.
    pub successor: Option<Definition>,
}

impl FileNow {
    /// `path` is where the proof's file is now.
    pub fn of(cx: &Context, cache: &Cache, proof: &Proof, path: &str) -> Self {
        let Some(entry) = cx.snapshot.entry(path) else { return Self::default() };
        let compare = || {
            let earlier = &proof.earlier;
            let old = outline_of(&earlier.path, cx.past.read_at(proof.commit, &earlier.path));
            let new = outline_of(path, cx.snapshot.read(path));
            Self {
                may_reexport: new.wildcard_reexports > old.wildcard_reexports,
                successor: successor(&earlier.definition, &old, &new).cloned(),
            }
        };
        match entry.id {
            Some(blob) => cache.get_or_insert(("successor", proof, blob), compare),
            None => compare(),
        }
    }
}

/// Among the file's new definitions of the same kind and owner: one of the same name, or else the only one
/// of the same shape, or else the one with the nearest name.
fn successor<'a>(was: &Definition, old: &Outline, new: &'a Outline) -> Option<&'a Definition> {
    let is_peer = |other: &&Definition| other.kind == was.kind && other.member_of == was.member_of && !other.is_local;
    let is_changed = |live: &&Definition| !old.named(&was.name).any(|earlier| earlier == *live);
    if let Some(same_name) = new.named(&was.name).filter(is_peer).find(is_changed) {
        return Some(same_name);
    }
    let is_added = |live: &&Definition| !old.named(&live.name).any(|earlier| is_peer(&earlier));
    let added: Vec<_> = new.definitions.iter().filter(is_peer).filter(is_added).collect();
    let has_same_shape = |live: &&Definition| {
        if was.kind == DefinitionKind::Type {
            members(new, &live.name).eq(members(old, &was.name))
        } else {
            live.parameters == was.parameters && live.result == was.result
        }
    };
    let mut of_same_shape = added.iter().copied().filter(has_same_shape);
    if let (Some(only), None) = (of_same_shape.next(), of_same_shape.next()) {
        return Some(only);
    }
    let nearest = wording::nearest(&was.name, added.iter().map(|live| live.name.as_str()))?;
    added.into_iter().find(|live| live.name == nearest)
}

fn members<'a>(outline: &'a Outline, owner: &'a str) -> impl Iterator<Item = &'a str> {
    let members = outline.definitions.iter().filter(move |member| member.owner() == Some(owner));
    members.map(|member| member.name.as_str())
}
