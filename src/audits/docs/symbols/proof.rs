//! Evidence that a citation once stood better: a definition in a base, or on either side of the
//! commit that last changed the doc. That definition is in a file that has changed since.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Suspect;
use super::sources::names_in;
use super::standing::Standing;
use crate::audits::docs::kinds;
use crate::audits::{Context, Focus};
use crate::formats::symbols::cited::{Claim, Form};
use crate::formats::symbols::outline::{Definition, Kind, Outline};
use crate::formats::symbols::signature::{self, Fit};
use crate::formats::symbols::{Language, is_capitalised, is_compound, words};
use crate::formats::text::Text;
use crate::git::{Cache, Change, ObjectId, Past, TouchKind};
use crate::repo_path;

/// Words of a path that mark code whose names are made up.
const SAMPLE_WORDS: [&str; 8] = ["demo", "demos", "example", "examples", "sample", "samples", "template", "templates"];
const TEST_WORDS: [&str; 7] = ["conftest", "e2e", "mock", "mocks", "spec", "test", "tests"];

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub struct Proof {
    pub commit: String,
    pub path: String,
    pub definition: Definition,
    fit: Fit,
}

/// What to look for in an earlier commit. The answer does not depend on the checked snapshot,
/// whose unchanged files can hold no better fit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question {
    claim: Claim,
    better_than: Fit,
    /// The name lives on elsewhere, so a supertype from a library may supply it.
    may_be_inherited: bool,
    in_sample: bool,
}

/// An earlier commit, and the path that a doc had there.
type Version = (ObjectId, String);

impl Proof {
    pub fn is_better_than(&self, standing: &Standing) -> bool {
        !matches!(standing, Standing::Misfit(closest) if closest.fit >= self.fit)
    }
}

impl Question {
    pub fn new(claim: &Claim, standing: &Standing, in_sample: bool) -> Self {
        let claim = match (standing, claim.owner()) {
            (Standing::OwnerGone, Some(owner)) => {
                Claim { form: Form::Type, language: claim.language, ..Claim::of_name(owner) }
            }
            _ => claim.clone(),
        };
        let better_than = if let Standing::Misfit(closest) = standing { closest.fit } else { Fit::Nothing };
        Self { claim, better_than, may_be_inherited: *standing == Standing::NotOnType, in_sample }
    }

    fn answer(&self, commit: ObjectId, path: &str, outline: &Outline) -> Option<Proof> {
        let counts = |definition: &&Definition| {
            is_meant(&self.claim, definition, path, self.in_sample) && !(self.may_be_inherited && definition.overrides)
        };
        let fits = outline
            .named(&self.claim.name)
            .filter(counts)
            .map(|definition| (signature::fit(&self.claim, definition), definition));
        let (fit, definition) = fits.max_by_key(|(fit, _)| *fit).filter(|(fit, _)| *fit > self.better_than)?;
        Some(Proof { commit: commit.to_string(), path: path.to_owned(), definition: definition.clone(), fit })
    }

    /// Whether a file is worth parsing, given the names found in it.
    fn could_be_answered_by(&self, path: &str, found: &FxHashMap<&str, bool>) -> bool {
        let claim = &self.claim;
        could_be_meant(claim, path, self.in_sample)
            && match claim.owner() {
                Some(owner) => found.contains_key(owner),
                None => found.get(claim.name.as_str()) == Some(&true),
            }
    }
}

/// Whether a citation is about this definition, as opposed to a library's or the reader's own of
/// the same name.
pub fn is_meant(claim: &Claim, definition: &Definition, path: &str, in_sample: bool) -> bool {
    let (name, owner) = (claim.name.as_str(), definition.owner.as_deref());
    if definition.is_local
        || matches!(definition.kind, Kind::Value | Kind::Extension)
        || !could_be_meant(claim, path, in_sample)
    {
        return false;
    }
    match (claim.qualifier.as_deref(), definition.kind) {
        _ if claim.owner().is_some() => claim.owner() == owner,
        (_, Kind::Field) => false,
        (Some("self" | "this" | "Self" | "cls"), _) => owner.is_some() && !in_sample,
        (Some("crate" | "super"), _) => owner.is_none(),
        (Some(qualifier), _) => match owner {
            Some(owner) => is_compound(name) || is_named_after(qualifier, owner),
            None => path.split(['/', '.']).any(|module| module.replace('-', "_") == qualifier),
        },
        (None, Kind::Type) => true,
        (None, _) if claim.form == Form::Type => false,
        (None, _) if claim.form == Form::Name && !is_compound(name) && is_capitalised(name) => {
            definition.language == Language::Go && owner.is_none()
        }
        (None, _) => owner.is_none() || is_compound(name) || claim.form != Form::Call || !in_sample,
    }
}

fn could_be_meant(claim: &Claim, path: &str, in_sample: bool) -> bool {
    let is_made_up = || kinds::is_foreign(path) || has_word(repo_path::parent(path), &SAMPLE_WORDS);
    Language::of_file(path).is_some_and(|language| claim.language.is_none_or(|cited| cited == language))
        && !is_made_up()
        && (!is_test(path) || (!in_sample && claim.names().any(is_compound)))
}

pub fn is_test(path: &str) -> bool {
    has_word(path, &TEST_WORDS)
}

/// Java keeps real code below `com/example`.
fn has_word(path: &str, marks: &[&str]) -> bool {
    let outside_package = path.split("/com/example").next().unwrap_or(path);
    outside_package.split(['/', '.', '_', '-']).any(|word| marks.contains(&word))
}

/// `store` or `user_store` for a `UserStore`.
fn is_named_after(variable: &str, owner: &str) -> bool {
    let variable = variable.replace('_', "").to_lowercase();
    variable.len() > 1 && owner.to_lowercase().ends_with(&variable)
}

/// Gives each suspect the proof that there is. Says why some evidence was out of reach, if it was.
pub fn attach(cx: &Context, focus: &Focus, cache: &Cache, suspects: &mut [Suspect]) -> Option<String> {
    let (past, mut gap) = (cx.past, None);
    let mut ask = |suspects: &mut [Suspect], version_of: &dyn Fn(&str) -> Option<Version>| {
        gap = prove_at(cx, cache, suspects, version_of).or(gap.take());
    };
    for base in past.bases() {
        ask(suspects, &|doc| Some((base.commit, base.change.renamed_from(doc).unwrap_or(doc).to_owned())));
    }
    // The change being prepared will be the last one of a doc that it edits.
    let is_being_edited = |doc: &str| {
        matches!(focus, Focus::NewSince(_))
            && past.bases().iter().any(|base| past.tips().contains(&base.commit) && base.change.touches(doc))
    };
    let last_change = |doc: &str| {
        let touch = (!is_being_edited(doc)).then(|| past.history())??.touches(doc).next()?;
        Some((touch.commit.id, touch.kind))
    };
    ask(suspects, &|doc| Some((last_change(doc)?.0, doc.to_owned())));
    ask(suspects, &|doc| last_change(doc).and_then(|(commit, kind)| version_before(past, commit, kind, doc)));
    let is_unproven = suspects.iter().any(|suspect| suspect.proof.is_none() && !is_being_edited(&suspect.doc.path));
    past.history_gap().filter(|_| is_unproven).or(gap)
}

fn version_before(past: &Past, commit: ObjectId, kind: TouchKind, doc: &str) -> Option<Version> {
    let path = match kind {
        // Finding renames is slow, and matters only for agreeing with a check of that very commit.
        TouchKind::Added if past.tips().contains(&commit) => past.change_of(commit)?.renamed_from(doc)?.to_owned(),
        TouchKind::Added => return None,
        TouchKind::Modified | TouchKind::Removed => doc.to_owned(),
    };
    Some((past.first_parent(commit)?, path))
}

fn prove_at(
    cx: &Context,
    cache: &Cache,
    suspects: &mut [Suspect],
    version_of: &dyn Fn(&str) -> Option<Version>,
) -> Option<String> {
    let mut asked = Vec::new();
    for of_one_doc in suspects.chunk_by_mut(|a, b| a.doc.path == b.doc.path) {
        let is_open = of_one_doc.iter().any(|suspect| suspect.proof.is_none());
        let Some((commit, doc)) = is_open.then(|| version_of(&of_one_doc[0].doc.path)).flatten() else { continue };
        let open = of_one_doc.iter_mut().filter(|suspect| suspect.proof.is_none());
        asked.extend(open.map(|suspect| ((commit, suspect.question()), doc.clone(), suspect)));
    }
    let mut answers = FxHashMap::<_, Option<Proof>>::default();
    let mut unanswered = FxHashSet::default();
    for (key, ..) in &asked {
        match cache.get(("proof", key)) {
            Some(answer) => _ = answers.insert(key.clone(), answer),
            None => _ = unanswered.insert(key),
        }
    }
    let (mut found, gap) = search(cx, &unanswered);
    for key in unanswered {
        let answer = found.remove(key);
        if gap.is_none() {
            cache.put(("proof", key), &answer);
        }
        answers.insert(key.clone(), answer);
    }
    // A name that the doc did not yet cite then proves nothing: it may tell of the removal.
    let mut earlier_docs = FxHashMap::<Version, FxHashSet<String>>::default();
    for (key, doc, suspect) in asked {
        let Some(Some(proof)) = answers.get(&key) else { continue };
        let earlier = earlier_docs.entry((key.0, doc)).or_insert_with_key(|(commit, doc)| {
            words(Text::decode(cx.past.read_at(*commit, doc).unwrap_or_default()).as_str()).map(str::to_owned).collect()
        });
        suspect.proof = earlier.contains(&key.1.claim.name).then(|| proof.clone());
    }
    gap
}

type Key = (ObjectId, Question);

/// Reads each earlier version of a changed file once, however many commits have it.
fn search<'k>(cx: &Context, keys: &FxHashSet<&'k Key>) -> (FxHashMap<&'k Key, Proof>, Option<String>) {
    let (snapshot, past) = (cx.snapshot, cx.past);
    let mut by_commit = FxHashMap::<ObjectId, Vec<&Key>>::default();
    let mut by_name = FxHashMap::<&str, Vec<&Key>>::default();
    for key in keys {
        by_commit.entry(key.0).or_default().push(key);
        by_name.entry(&key.1.claim.name).or_default().push(key);
    }
    let changed_since = |(commit, keys): (&ObjectId, &Vec<&Key>)| {
        let languages: FxHashSet<_> = keys.iter().map(|key| key.1.claim.language).collect();
        let is_wanted = |path: &str| {
            Language::of_file(path)
                .is_some_and(|language| languages.contains(&None) || languages.contains(&Some(language)))
        };
        let change = Change::between(Some(*commit), snapshot)
            .map_err(|error| format!("history was not available: {error:#}"))?;
        let files = change.files().iter().filter(|file| is_wanted(&file.path) && !kinds::is_foreign(&file.path));
        Ok(files
            .filter_map(|file| Some(((file.path.clone(), file.old.filter(|old| old.kind.is_file())?.id?), *commit)))
            .collect())
    };
    let (mut versions, mut gap) = (BTreeMap::<(String, ObjectId), Vec<ObjectId>>::new(), None);
    // A few at a time, since each list can be as long as the repository.
    for some in by_commit.iter().collect::<Vec<_>>().chunks(rayon::current_num_threads() * 2) {
        for listed in some.par_iter().copied().map(changed_since).collect::<Vec<Result<Vec<_>, String>>>() {
            match listed {
                Ok(listed) => {
                    listed.into_iter().for_each(|(version, commit)| versions.entry(version).or_default().push(commit))
                }
                Err(reason) => gap = gap.max(Some(reason)),
            }
        }
    }
    let names: FxHashSet<_> = keys.iter().flat_map(|key| key.1.claim.names()).collect();
    let answers_in = |((path, blob), commits): (&(String, ObjectId), &Vec<ObjectId>)| {
        let text = match past.blob(*blob) {
            Err(crate::git::Unreadable::TooLarge) => Text::from(""),
            read => Text::decode(read.map_err(|cause| format!("an earlier version of {}", cause.about(path)))?),
        };
        let found = names_in(path, text.as_str(), &names);
        let candidates = found.keys().filter_map(|name| by_name.get(name)).flatten();
        let open: Vec<_> = candidates
            .filter(|(commit, question)| commits.contains(commit) && question.could_be_answered_by(path, &found))
            .collect();
        let outline = if open.is_empty() { Outline::default() } else { Outline::of(path, text.as_str()) };
        Ok(open.into_iter().filter_map(|key| Some((*key, key.1.answer(key.0, path, &outline)?))).collect())
    };
    let mut proofs = FxHashMap::<&Key, Proof>::default();
    for answers in versions.par_iter().map(answers_in).collect::<Vec<Result<Vec<_>, String>>>() {
        for (key, proof) in answers.unwrap_or_else(|reason| {
            gap.get_or_insert(reason);
            Vec::new()
        }) {
            if proofs.get(key).is_none_or(|best| proof.fit > best.fit) {
                proofs.insert(key, proof);
            }
        }
    }
    (proofs, gap)
}
