//! Evidence that a citation once stood better: a definition in a base, or on either side of the
//! commit that last changed the doc. That definition is in a file that has changed since.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Suspect;
use super::meaning::{could_be_meant, is_meant, is_own_code};
use super::names::{Names, Sighting};
use super::sources::{is_too_large_to_parse, too_large_to_parse};
use super::standing::Standing;
use crate::audits::docs::Doc;
use crate::audits::kit::{Context, Focus};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::cache::Cache;
use crate::formats::languages::cited::{CitedAs, CitedSymbol};
use crate::formats::languages::outline::{Definition, Outline};
use crate::formats::languages::signature::Fit;
use crate::formats::languages::words::words;
use crate::formats::languages::{Language, manifest_names, signature};
use crate::git::{ObjectId, TouchKind};
use crate::snapshot::{Change, Past, Snapshot};

const COMMITS_AT_ONCE: usize = 8;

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
    claim: CitedSymbol,
    better_than: Fit,
    /// The name lives on elsewhere, so a supertype from a library may supply it.
    may_be_inherited: bool,
    in_sample: bool,
    /// The directory whose files are searched.
    within: String,
}

/// An earlier commit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Then {
    commit: ObjectId,
    /// A child that has been searched already, which leaves only the files that it changed.
    child: Option<ObjectId>,
}

/// With the path that a doc had then.
type Version = (Then, String);

impl From<ObjectId> for Then {
    fn from(commit: ObjectId) -> Self {
        Self { commit, child: None }
    }
}

impl Proof {
    pub fn is_better_than(&self, standing: &Standing) -> bool {
        !matches!(standing, Standing::Misfit(closest) if closest.fit >= self.fit)
    }
}

impl Question {
    pub fn new(claim: &CitedSymbol, standing: &Standing, in_sample: bool) -> Self {
        let claim = match (standing, claim.owner()) {
            (Standing::OwnerGone, Some(owner)) => {
                CitedSymbol { form: CitedAs::Type, language: claim.language, ..CitedSymbol::of_name(owner) }
            }
            _ => claim.clone(),
        };
        let better_than = if let Standing::Misfit(closest) = standing { closest.fit } else { Fit::Nothing };
        Self {
            claim,
            better_than,
            may_be_inherited: *standing == Standing::NotOnType,
            in_sample,
            within: String::new(),
        }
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
    fn could_be_answered_by(&self, path: &str, found: &FxHashMap<&str, Sighting>) -> bool {
        let claim = &self.claim;
        repo_path::is_within(path, &self.within)
            && could_be_meant(claim, path, self.in_sample)
            && match claim.owner() {
                Some(owner) => found.contains_key(owner),
                None => found.get(claim.name.as_str()).is_some_and(|seen| seen.may_define),
            }
    }
}

/// Gives each suspect the proof that there is.
pub fn attach(cx: &Context, focus: &Focus, cache: &Cache, suspects: &mut [Suspect]) {
    let past = cx.past;
    let ask = |suspects: &mut [Suspect], version_of: &dyn Fn(&str) -> Option<Version>| {
        prove_at(cx, cache, suspects, version_of);
    };
    for base in past.bases() {
        ask(suspects, &|doc| Some((base.commit.into(), base.change.renamed_from(doc).unwrap_or(doc).to_owned())));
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
    ask(suspects, &|doc| Some((last_change(doc)?.0.into(), doc.to_owned())));
    ask(suspects, &|doc| last_change(doc).and_then(|(commit, kind)| version_before(past, commit, kind, doc)));
    let is_unproven = suspects.iter().any(|suspect| suspect.proof.is_none() && !is_being_edited(&suspect.doc.path));
    if is_unproven && let Some(gap) = past.history_gap() {
        cx.snapshot.read_log().note_reason(gap);
    }
}

fn version_before(past: &Past, commit: ObjectId, kind: TouchKind, doc: &str) -> Option<Version> {
    let path = match kind {
        // Finding renames is slow, and matters only for agreeing with a check of that very commit.
        TouchKind::Added if past.tips().contains(&commit) => past.change_of(commit)?.renamed_from(doc)?.to_owned(),
        TouchKind::Added => return None,
        TouchKind::Modified | TouchKind::Removed => doc.to_owned(),
    };
    Some((Then { commit: past.first_parent(commit)?, child: Some(commit) }, path))
}

fn prove_at(cx: &Context, cache: &Cache, suspects: &mut [Suspect], version_of: &dyn Fn(&str) -> Option<Version>) {
    let mut asked = Vec::new();
    for of_one_doc in suspects.chunk_by_mut(|a, b| a.doc.path == b.doc.path) {
        let is_open = of_one_doc.iter().any(|suspect| suspect.proof.is_none());
        let Some((then, doc)) = is_open.then(|| version_of(&of_one_doc[0].doc.path)).flatten() else { continue };
        let is_a_base = cx.past.bases().iter().any(|base| base.commit == then.commit);
        let within =
            if is_a_base || then.child.is_some() { "" } else { searched_directory(cx.snapshot, of_one_doc[0].doc) };
        let open = of_one_doc.iter_mut().filter(|suspect| suspect.proof.is_none());
        asked.extend(open.map(|suspect| {
            ((then, Question { within: within.to_owned(), ..suspect.question() }), doc.clone(), suspect)
        }));
    }
    let mut answers = FxHashMap::<_, Option<Proof>>::default();
    let mut unanswered = FxHashSet::default();
    for (key, ..) in &asked {
        match cache.get(("proof", key)) {
            Some(answer) => _ = answers.insert(key.clone(), answer),
            None => _ = unanswered.insert(key),
        }
    }
    let failures_before = cx.snapshot.read_log().count();
    let mut found = search(cx, &unanswered);
    let is_complete = cx.snapshot.read_log().count() == failures_before;
    for key in unanswered {
        let answer = found.remove(key);
        if is_complete {
            cache.put(("proof", key), &answer);
        }
        answers.insert(key.clone(), answer);
    }
    // A name that the doc did not yet cite then proves nothing: it may tell of the removal.
    let mut earlier_docs = FxHashMap::<Version, FxHashSet<String>>::default();
    for (key, doc, suspect) in asked {
        let Some(Some(proof)) = answers.get(&key) else { continue };
        let earlier = earlier_docs.entry((key.0, doc)).or_insert_with_key(|(then, doc)| {
            words(Text::decode(cx.past.read_at(then.commit, doc).unwrap_or_default()).as_str())
                .map(str::to_owned)
                .collect()
        });
        suspect.proof = earlier.contains(&key.1.claim.name).then(|| proof.clone());
    }
}

/// A package's own guide is about that package. Searching the rest of a monorepo as it once was
/// costs seconds, and finds mostly namesakes.
fn searched_directory<'d>(snapshot: &Snapshot, doc: &'d Doc) -> &'d str {
    let is_a_package =
        |directory: &&str| manifest_names().any(|name| snapshot.entry(&repo_path::child(directory, name)).is_some());
    let is_a_site =
        |directory: &&str| directory.split('/').any(|name| matches!(name, "docs" | "site" | "website" | "www"));
    repo_path::ancestors(&doc.path)
        .find(is_a_package)
        .filter(|package| !doc.is_for_agents() && !is_a_site(package))
        .unwrap_or_default()
}

type Key = (Then, Question);
/// The path and blob of an earlier source file.
type OldFile = (String, ObjectId);

/// Reads each earlier version of a changed file once, however many commits have it.
fn search<'k>(cx: &Context, keys: &FxHashSet<&'k Key>) -> FxHashMap<&'k Key, Proof> {
    let log = cx.snapshot.read_log();
    let old_files = old_files(cx.snapshot, cx.past, keys);
    let mut by_name = FxHashMap::<&str, Vec<&Key>>::default();
    keys.iter().for_each(|key| by_name.entry(&key.1.claim.name).or_default().push(key));
    let (past, names) = (cx.past, Names::new(keys.iter().flat_map(|key| key.1.claim.names())));
    let answers_in = |((path, blob), times): &(OldFile, Vec<Then>)| {
        let Ok(text) = past.read_blob(path, *blob).map(Text::decode) else { return Vec::new() };
        let found = names.found_in(path, text.as_str());
        let candidates = found.keys().filter_map(|name| by_name.get(name)).flatten();
        let open: Vec<_> = candidates
            .filter(|(then, question)| times.contains(then) && question.could_be_answered_by(path, &found))
            .collect();
        if !open.is_empty() && is_too_large_to_parse(path, text.as_str()) {
            log.note_earlier(path, &too_large_to_parse());
        }
        let outline = if open.is_empty() { Outline::default() } else { Outline::of(path, text.as_str()) };
        open.into_iter().filter_map(|key| Some((*key, key.1.answer(key.0.commit, path, &outline)?))).collect()
    };
    let answers: Vec<Vec<_>> = old_files.par_iter().map(answers_in).collect();
    let mut proofs = FxHashMap::<&Key, Proof>::default();
    for (key, proof) in answers.into_iter().flatten() {
        if proofs.get(key).is_none_or(|best| proof.fit > best.fit) {
            proofs.insert(key, proof);
        }
    }
    proofs
}

/// The files that could hold an answer, each with the commits that have it.
fn old_files(snapshot: &Snapshot, past: &Past, keys: &FxHashSet<&Key>) -> Vec<(OldFile, Vec<Then>)> {
    let mut languages = FxHashMap::<(Then, &str), FxHashSet<Option<&Language>>>::default();
    for (then, question) in keys {
        languages.entry((*then, &question.within)).or_default().insert(question.claim.language);
    }
    let changed_since = |((then, within), languages): &((Then, &str), FxHashSet<_>)| {
        let change = match then.child {
            Some(child) => past.change_of(child)?,
            None => Change::within(within, then.commit, snapshot).ok()?.into(),
        };
        let is_cited = |language| languages.contains(&None) || languages.contains(&Some(language));
        let files = change.files().iter().filter(|file| Language::of_file(&file.path).is_some_and(is_cited));
        Some(
            files
                .filter_map(|file| Some(((file.path.clone(), file.old.filter(|old| old.kind.is_file())?.id?), *then)))
                .collect::<Vec<_>>(),
        )
    };
    let mut files = FxHashMap::<OldFile, Vec<_>>::default();
    // A few at a time, since each list can be as long as the repository.
    for some in Vec::from_iter(languages).chunks(COMMITS_AT_ONCE) {
        for listed in some.par_iter().map(changed_since).collect::<Vec<_>>() {
            match listed {
                Some(listed) => listed.into_iter().for_each(|(file, then)| files.entry(file).or_default().push(then)),
                None => {
                    let reason = "history was not available: this clone lacks the files of an earlier commit";
                    snapshot.read_log().note_reason(past.history_gap().unwrap_or_else(|| reason.to_owned()));
                }
            }
        }
    }
    let mut files: Vec<_> = files.into_iter().filter(|((path, _), _)| is_own_code(path)).collect();
    files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    files
}
