//! Searching earlier commits for the definitions that citations fitted.
//!
//! Only the files that have changed since are read: an unchanged file can hold no better fit than the
//! checked snapshot has. So an answer does not depend on that snapshot, and is remembered for good.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::citations::CitedIn;
use super::lookup::{Suspect, SymbolProblem};
use super::namesakes::{could_be_meant, is_meant, is_own_code, is_test};
use super::sources::{is_too_large_to_parse, too_large_to_parse};
use crate::audits::docs::source::earlier_files::{self, EarlierFile};
use crate::audits::docs::source::name_search::{NameHints, NameSearch};
use crate::audits::docs::view::View;
use crate::base::repo_path;
use crate::cache::Cache;
use crate::formats::languages::cited::{CitedAs, CitedSymbol};
use crate::formats::languages::outline::{Definition, LazyOutline};
use crate::formats::languages::signature::Fit;
use crate::formats::languages::{Language, signature};
use crate::git::ObjectId;

/// The files in which a definition is looked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SearchedCode<'c> {
    /// The root is the empty path.
    pub directory: &'c str,
    pub language: Option<&'static Language>,
    pub includes_tests: bool,
}

impl SearchedCode<'_> {
    pub fn includes(&self, path: &str) -> bool {
        repo_path::is_within(path, self.directory)
            && Language::of_file(path).is_some_and(|language| self.language.is_none_or(|cited| cited == language))
            && (self.includes_tests || !is_test(path))
    }
}

/// What to look for in earlier commits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct EarlierQuery<'c> {
    symbol: CitedSymbol,
    better_than: Fit,
    /// The name lives on elsewhere, so a supertype from a library may supply it.
    may_be_inherited: bool,
    cited_in: CitedIn,
    code: SearchedCode<'c>,
}

/// A query about one commit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct QueryAt<'q> {
    pub query: &'q EarlierQuery<'q>,
    pub commit: ObjectId,
    /// Roughly. It only brings commits that differ little together.
    pub time: i64,
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub struct EarlierDefinition {
    pub path: String,
    pub definition: Definition,
    pub fit: Fit,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DefinitionInCommit {
    /// The commit's position among those searched.
    pub position: usize,
    pub earlier: EarlierDefinition,
}

impl<'c> EarlierQuery<'c> {
    pub fn new(suspect: &Suspect, code: SearchedCode<'c>) -> Self {
        let cited = suspect.symbol();
        let symbol = match suspect.missing_type() {
            Some(name) => CitedSymbol { form: CitedAs::Type, language: cited.language, ..CitedSymbol::of_name(name) },
            None => cited.clone(),
        };
        Self {
            symbol,
            better_than: if let SymbolProblem::Misfit(closest) = suspect.problem { closest.fit } else { Fit::Nothing },
            may_be_inherited: *suspect.problem == SymbolProblem::NotOnType,
            cited_in: suspect.claim.cited_in,
            code,
        }
    }

    /// Whether a file is worth parsing, given the names found in it.
    fn could_be_answered_by(&self, path: &str, found: &FxHashMap<&str, NameHints>) -> bool {
        let has_the_names = match self.symbol.owner() {
            Some(owner) => found.contains_key(owner),
            None => found.get(self.symbol.name.as_str()).is_some_and(|hints| hints.may_define),
        };
        has_the_names && self.code.includes(path) && could_be_meant(&self.symbol, path, self.cited_in)
    }

    pub fn name(&self) -> &str {
        &self.symbol.name
    }

    /// `definitions` are the file's of [`Self::name`].
    pub fn answer_in(&self, path: &str, definitions: &[Definition]) -> Option<EarlierDefinition> {
        let counts = |definition: &&Definition| {
            let is_still_inherited = self.may_be_inherited && definition.overrides;
            !is_still_inherited && is_meant(&self.symbol, definition, path, self.cited_in)
        };
        let candidates = definitions.iter().filter(counts);
        let fits = candidates.map(|definition| (signature::fit(&self.symbol, definition), definition));
        let (fit, definition) = fits.max_by_key(|(fit, _)| *fit)?;
        if fit <= self.better_than {
            return None;
        }
        Some(EarlierDefinition { path: path.to_owned(), definition: definition.clone(), fit })
    }
}

/// The best definition for each query that has one in its commit.
pub fn in_each_commit<'q>(
    view: &View,
    cache: &Cache,
    queries: impl Iterator<Item = QueryAt<'q>>,
) -> FxHashMap<QueryAt<'q>, EarlierDefinition> {
    let question = |at: &QueryAt<'q>| ("earlier", at.query, at.commit);
    let mut answers = FxHashMap::default();
    let mut open = Vec::new();
    for at in FxHashSet::from_iter(queries) {
        match cache.get::<Option<EarlierDefinition>>(question(&at)) {
            Some(remembered) => answers.extend(remembered.map(|answer| (at, answer))),
            None => open.push(at),
        }
    }
    open.sort_unstable_by_key(|at| Reverse((at.time, at.commit)));
    let (mut commits, mut asked) = (Vec::new(), Vec::new());
    for at in &open {
        if commits.last() != Some(&at.commit) {
            commits.push(at.commit);
        }
        asked.push((at.query, commits.len() - 1..commits.len()));
    }
    let failures_before = view.cx.snapshot.read_log().count();
    let found = search(view, &commits, &asked);
    let has_read_everything = view.cx.snapshot.read_log().count() == failures_before;
    for (at, answer) in open.into_iter().zip(found) {
        let answer = answer.map(|answer| answer.earlier);
        if has_read_everything {
            cache.put(question(&at), &answer);
        }
        answers.extend(answer.map(|answer| (at, answer)));
    }
    answers
}

/// For each query, the best definition in the first of the commits that has one.
pub fn in_first_commit(
    view: &View,
    cache: &Cache,
    commits: &[ObjectId],
    queries: &[EarlierQuery],
) -> Vec<Option<DefinitionInCommit>> {
    cache.get_or_insert(("first commit", commits, queries), || {
        let asked: Vec<_> = queries.iter().map(|query| (query, 0..commits.len())).collect();
        search(view, commits, &asked)
    })
}

/// Each query comes with the positions of its commits. A version of a file is read once, however many have it.
fn search(
    view: &View,
    commits: &[ObjectId],
    asked: &[(&EarlierQuery, Range<usize>)],
) -> Vec<Option<DefinitionInCommit>> {
    if asked.is_empty() {
        return Vec::new();
    }
    let mut by_name = FxHashMap::<&str, Vec<usize>>::default();
    let mut by_code = FxHashMap::<SearchedCode, FxHashSet<Range<usize>>>::default();
    for (index, (query, positions)) in asked.iter().enumerate() {
        by_name.entry(&query.symbol.name).or_default().push(index);
        by_code.entry(query.code).or_default().insert(positions.clone());
    }
    let names = NameSearch::new(asked.iter().flat_map(|(query, _)| query.symbol.names()));
    let answers_in_versions = |versions: &[EarlierFile]| {
        let path = &versions[0].path;
        if !is_own_code(path) {
            return Vec::new();
        }
        let of_this_path = by_code.iter().filter(|(code, _)| code.includes(path));
        let wanted: Vec<_> = of_this_path.flat_map(|(_, positions)| positions).collect();
        let is_wanted = |file: &&EarlierFile| wanted.iter().any(|positions| file.first_among(positions).is_some());
        versions.iter().filter(is_wanted).flat_map(|file| answers_in(view, file, &names, &by_name, asked)).collect()
    };
    // The versions of one file are stored as differences from each other, so one thread reads them all.
    let files = earlier_files::in_commits(&view.cx, commits, |path| Language::of_file(path).is_some());
    let answers: Vec<Vec<_>> = files.par_chunk_by(|a, b| a.path == b.path).map(answers_in_versions).collect();
    let rank = |answer: &DefinitionInCommit| (Reverse(answer.position), answer.earlier.fit);
    let mut best = vec![None; asked.len()];
    for (index, answer) in answers.into_iter().flatten() {
        if best[index].as_ref().is_none_or(|so_far| rank(&answer) > rank(so_far)) {
            best[index] = Some(answer);
        }
    }
    best
}

/// Each answer comes with the index of its query.
fn answers_in(
    view: &View,
    file: &EarlierFile,
    names: &NameSearch,
    by_name: &FxHashMap<&str, Vec<usize>>,
    asked: &[(&EarlierQuery, Range<usize>)],
) -> Vec<(usize, DefinitionInCommit)> {
    let path = &file.path;
    let Ok(Some(text)) = view.words.text_that_may_hold(names, file.to_search(), || file.read(&view.cx)) else {
        return Vec::new();
    };
    let code = LazyOutline::new(path, text);
    let found = names.found_in(path, code.source());
    let mut answers = Vec::new();
    for (name, indices) in found.keys().filter_map(|name| by_name.get_key_value(name)) {
        let definitions = LazyCell::new(|| code.definitions_of(name));
        for index in indices {
            let (query, positions) = &asked[*index];
            let Some(position) = file.first_among(positions) else { continue };
            if !query.could_be_answered_by(path, &found) {
                continue;
            }
            if is_too_large_to_parse(path, code.source()) {
                view.cx.snapshot.read_log().note_earlier(path, &too_large_to_parse());
                return answers;
            }
            answers.extend(
                query.answer_in(path, &definitions).map(|earlier| (*index, DefinitionInCommit { position, earlier })),
            );
        }
    }
    answers
}
