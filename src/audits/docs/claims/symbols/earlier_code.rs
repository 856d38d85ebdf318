//! Searching earlier commits for the definitions that citations fitted.
//!
//! Only the files that have changed since are read: an unchanged file can hold no better fit than the
//! checked snapshot has. So an answer does not depend on that snapshot, and is remembered for good.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::citations::CitedIn;
use super::lookup::{Suspect, SymbolProblem};
use super::name_search::{NameHints, NameSearch};
use super::namesakes::{could_be_meant, is_meant, is_own_code};
use super::sources::{is_too_large_to_parse, too_large_to_parse};
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::cache::Cache;
use crate::formats::languages::cited::{CitedAs, CitedSymbol};
use crate::formats::languages::outline::{Definition, Outline};
use crate::formats::languages::signature::Fit;
use crate::formats::languages::{Language, signature};
use crate::git::ObjectId;
use crate::snapshot::Change;

/// Each commit's list of changed files can be as long as the repository, so only this many are held at once.
const COMMITS_AT_ONCE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EarlierCommit {
    pub id: ObjectId,
    /// A child that has been searched already, which leaves only the files that it changed.
    pub searched_child: Option<ObjectId>,
}

/// What to look for in an earlier commit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct EarlierQuery {
    pub commit: EarlierCommit,
    pub symbol: CitedSymbol,
    better_than: Fit,
    /// The name lives on elsewhere, so a supertype from a library may supply it.
    may_be_inherited: bool,
    cited_in: CitedIn,
    directory: String,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub struct EarlierDefinition {
    pub path: String,
    pub definition: Definition,
    pub fit: Fit,
}

/// One version of a source file.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct EarlierFile {
    path: String,
    blob: ObjectId,
}

impl EarlierQuery {
    pub fn new(suspect: &Suspect, commit: EarlierCommit, directory: &str) -> Self {
        let cited = suspect.symbol();
        let symbol = match suspect.missing_type() {
            Some(name) => CitedSymbol { form: CitedAs::Type, language: cited.language, ..CitedSymbol::of_name(name) },
            None => cited.clone(),
        };
        Self {
            commit,
            symbol,
            better_than: if let SymbolProblem::Misfit(closest) = suspect.problem { closest.fit } else { Fit::Nothing },
            may_be_inherited: *suspect.problem == SymbolProblem::NotOnType,
            cited_in: suspect.claim.cited_in,
            directory: directory.to_owned(),
        }
    }

    /// Whether a file is worth parsing, given the names found in it.
    fn could_be_answered_by(&self, path: &str, found: &FxHashMap<&str, NameHints>) -> bool {
        if !repo_path::is_within(path, &self.directory) || !could_be_meant(&self.symbol, path, self.cited_in) {
            return false;
        }
        match self.symbol.owner() {
            Some(owner) => found.contains_key(owner),
            None => found.get(self.symbol.name.as_str()).is_some_and(|hints| hints.may_define),
        }
    }

    fn answer_in(&self, path: &str, outline: &Outline) -> Option<EarlierDefinition> {
        let counts = |definition: &&Definition| {
            let is_still_inherited = self.may_be_inherited && definition.overrides;
            !is_still_inherited && is_meant(&self.symbol, definition, path, self.cited_in)
        };
        let candidates = outline.named(&self.symbol.name).filter(counts);
        let fits = candidates.map(|definition| (signature::fit(&self.symbol, definition), definition));
        let (fit, definition) = fits.max_by_key(|(fit, _)| *fit)?;
        if fit <= self.better_than {
            return None;
        }
        Some(EarlierDefinition { path: path.to_owned(), definition: definition.clone(), fit })
    }
}

/// The best definition for each query that has one.
pub fn answer<'q>(
    cx: &Context,
    cache: &Cache,
    queries: impl Iterator<Item = &'q EarlierQuery>,
) -> FxHashMap<EarlierQuery, EarlierDefinition> {
    let mut answers = FxHashMap::default();
    let mut open = Vec::new();
    for query in FxHashSet::from_iter(queries) {
        match cache.get::<Option<EarlierDefinition>>(("earlier", query)) {
            Some(remembered) => answers.extend(remembered.map(|answer| (query.clone(), answer))),
            None => open.push(query),
        }
    }
    if open.is_empty() {
        return answers;
    }
    let failures_before = cx.snapshot.read_log().count();
    let found = search(cx, &open);
    let has_read_everything = cx.snapshot.read_log().count() == failures_before;
    if has_read_everything {
        open.iter().for_each(|query| cache.put(("earlier", query), &found.get(query)));
    }
    answers.extend(found.into_iter().map(|(query, answer)| (query.clone(), answer)));
    answers
}

/// Reads each earlier version of a changed file once, however many commits have it.
fn search<'q>(cx: &Context, queries: &[&'q EarlierQuery]) -> FxHashMap<&'q EarlierQuery, EarlierDefinition> {
    let mut queries_by_name = FxHashMap::<&str, Vec<&EarlierQuery>>::default();
    for query in queries {
        queries_by_name.entry(&query.symbol.name).or_default().push(query);
    }
    let names = NameSearch::new(queries.iter().flat_map(|query| query.symbol.names()));
    let answers_in = |(EarlierFile { path, blob }, commits): &(EarlierFile, Vec<EarlierCommit>)| {
        let Ok(text) = cx.past.read_blob(path, *blob).map(Text::decode) else { return Vec::new() };
        let found = names.found_in(path, text.as_str());
        let named = found.keys().filter_map(|name| queries_by_name.get(name)).flatten();
        let relevant: Vec<_> =
            named.filter(|query| commits.contains(&query.commit) && query.could_be_answered_by(path, &found)).collect();
        if relevant.is_empty() {
            return Vec::new();
        }
        if is_too_large_to_parse(path, text.as_str()) {
            cx.snapshot.read_log().note_earlier(path, &too_large_to_parse());
        }
        let outline = Outline::of(path, text.as_str());
        relevant.into_iter().filter_map(|query| Some((*query, query.answer_in(path, &outline)?))).collect()
    };
    let answers: Vec<Vec<_>> = files_to_search(cx, queries).par_iter().map(answers_in).collect();
    let mut best = FxHashMap::<&EarlierQuery, EarlierDefinition>::default();
    for (query, answer) in answers.into_iter().flatten() {
        if best.get(query).is_none_or(|so_far| answer.fit > so_far.fit) {
            best.insert(query, answer);
        }
    }
    best
}

/// The files that could hold an answer, in order, each with the commits that have it.
fn files_to_search(cx: &Context, queries: &[&EarlierQuery]) -> Vec<(EarlierFile, Vec<EarlierCommit>)> {
    let mut languages_by_place = FxHashMap::<(EarlierCommit, &str), FxHashSet<_>>::default();
    for query in queries {
        languages_by_place.entry((query.commit, &query.directory)).or_default().insert(query.symbol.language);
    }
    let mut files = FxHashMap::<EarlierFile, Vec<_>>::default();
    for some in Vec::from_iter(languages_by_place).chunks(COMMITS_AT_ONCE) {
        let lists =
            some.par_iter().map(|((commit, directory), languages)| changed_since(cx, *commit, directory, languages));
        for (((commit, _), _), list) in some.iter().zip(lists.collect::<Vec<_>>()) {
            let Some(list) = list else {
                let reason = "history was not available: this clone lacks the files of an earlier commit";
                cx.snapshot.read_log().note_reason(cx.past.history_gap().unwrap_or_else(|| reason.to_owned()));
                continue;
            };
            list.into_iter().for_each(|file| files.entry(file).or_default().push(*commit));
        }
    }
    let mut files: Vec<_> = files.into_iter().filter(|(file, _)| is_own_code(&file.path)).collect();
    files.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    files
}

/// The commit's versions of the source files that have changed since. A citation with no language
/// may be in any. `None` if this clone lacks the commit's files.
fn changed_since(
    cx: &Context,
    commit: EarlierCommit,
    directory: &str,
    cited_languages: &FxHashSet<Option<&'static Language>>,
) -> Option<Vec<EarlierFile>> {
    let change = match commit.searched_child {
        Some(child) => cx.past.change_of(child)?,
        None => Arc::new(Change::within(directory, commit.id, cx.snapshot).ok()?),
    };
    let is_cited = |language| cited_languages.contains(&None) || cited_languages.contains(&Some(language));
    let mut files = Vec::new();
    for file in change.files() {
        if Language::of_file(&file.path).is_some_and(is_cited)
            && let Some(old) = file.old
            && old.kind.is_file()
            && let Some(blob) = old.id
        {
            files.push(EarlierFile { path: file.path.clone(), blob });
        }
    }
    Some(files)
}
