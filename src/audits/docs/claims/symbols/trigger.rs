//! The citations that a change could affect: those of a name whose definition changed, or whose last use went.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::citations::{self, Firmness, SymbolClaim};
use super::edited_docs;
use super::index::CodeIndex;
use super::lookup::{SearchDepth, SymbolProblem, SymbolStatus};
use super::sources::{is_source, is_too_large_to_parse};
use crate::audits::docs::classify::Classifier;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::source::name_search::NameSearch;
use crate::audits::docs::source::proof::hides_some_history;
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, DocKind};
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::cache::Cache;
use crate::formats::languages::cited::CitedSymbol;
use crate::formats::languages::outline::Outline;
use crate::snapshot::{Base, Change, Entry, FileChange, Unreadable};

const CITED_NAMES_CACHE: &str = "cited-names.cache";
/// Up to this many edited files are parsed before asking what the docs cite.
const FEW_FILES: usize = 4;
/// Past this many, checking every citation is quicker than parsing both sides.
const MANY_FILES: usize = 500;

pub struct SymbolTrigger<'a> {
    pub base: &'a Base,
    names: ChangedNames,
    hides_some_history: bool,
    /// By the path of an edited doc.
    reworded_subjects: Memo<String, FxHashSet<String>>,
}

enum ChangedNames {
    Known {
        /// Names with a definition that was added, removed or changed.
        redefined: FxHashSet<String>,
        /// Names that some file's code no longer has.
        dropped: FxHashSet<String>,
    },
    /// What changed could not be told, or was not worth telling.
    Any,
}

impl<'a> SymbolTrigger<'a> {
    /// Also gives the docs that cite a changed name.
    pub fn with_docs(cx: &Context, base: &'a Base, code: &mut CodeIndex) -> (Self, BTreeSet<String>) {
        let (names, docs) = changed_names_and_docs(cx, &base.change, code);
        let hides_some_history = hides_some_history(cx, base);
        (Self { base, names, hides_some_history, reworded_subjects: Memo::default() }, docs)
    }

    pub fn affects(&self, view: &View, doc: &Doc, claim: &SymbolClaim) -> bool {
        let Ok(symbol) = claim.checked_symbol() else { return false };
        if symbol.names().any(|name| self.names.contains(name)) {
            return true;
        }
        if !self.base.change.touches(&doc.path) {
            return false;
        }
        if claim.firmness != Firmness::Mentioned || self.hides_some_history {
            return true;
        }
        let reworded = || edited_docs::reworded_subjects(view, self.base, doc);
        self.reworded_subjects.get(doc.path.clone(), reworded).contains(&claim.subject)
    }
}

fn changed_names_and_docs(cx: &Context, change: &Change, code: &mut CodeIndex) -> (ChangedNames, BTreeSet<String>) {
    let edits = edited_sources(change);
    // Most commits change no definition, and then no doc has to be listed or read.
    let of_few_files = if edits.len() <= FEW_FILES { Some(ChangedNames::in_all(change, &edits)) } else { None };
    if of_few_files.as_ref().is_some_and(ChangedNames::is_empty) {
        return (ChangedNames::none(), BTreeSet::new());
    }
    let docs = Classifier::new(cx.past.checked(), cx.config).list(cx.snapshot);
    let names_by_doc = cited_names(cx, &docs);
    let cited: FxHashSet<_> = names_by_doc.iter().flat_map(|names| names.split_whitespace()).collect();
    let mut changed = of_few_files.unwrap_or_else(|| ChangedNames::in_files_that_hold(&cited, change, &edits));
    changed.keep_last_uses_only(&cited, code);
    let mut affected = BTreeSet::new();
    for ((path, _), names) in docs.iter().zip(&names_by_doc) {
        if change.touches(path) || names.split_whitespace().any(|name| changed.contains(name)) {
            affected.insert((*path).to_owned());
        }
    }
    (changed, affected)
}

/// The changed source files, but for those that only moved.
fn edited_sources(change: &Change) -> Vec<&FileChange> {
    let is_or_was_source =
        |file: &&FileChange| [file.old, file.new].into_iter().flatten().any(|entry| is_source(&file.path, entry));
    let mut files: Vec<_> = change.files().iter().filter(is_or_was_source).collect();
    // The same bytes under another extension are other code.
    let content =
        |file: &FileChange, entry: Option<Entry>| Some((entry?.id?, repo_path::extension(&file.path)?.to_owned()));
    let old_contents: FxHashSet<_> = files.iter().filter_map(|file| content(file, file.old)).collect();
    let new_contents: FxHashSet<_> = files.iter().filter_map(|file| content(file, file.new)).collect();
    files.retain(|file| {
        let lost_content = file.old.is_some() && content(file, file.old).is_none_or(|old| !new_contents.contains(&old));
        let gained_content =
            file.new.is_some() && content(file, file.new).is_none_or(|new| !old_contents.contains(&new));
        lost_content || gained_content
    });
    files
}

/// The names that each doc cites. A doc is parsed once for each content that it has. Its names are one
/// string with spaces between them, so that a commit does not pay an allocation for every name in the docs.
fn cited_names(cx: &Context, docs: &[(&str, DocKind)]) -> Vec<String> {
    let (snapshot, cache) = (cx.snapshot, Cache::open(cx.snapshot, CITED_NAMES_CACHE));
    let names_of = |(path, kind): &(&str, DocKind)| {
        let parse = || {
            let claims = Doc::load(snapshot, path, *kind).map(|doc| citations::of(&doc)).unwrap_or_default();
            let symbols = claims.iter().filter_map(|claim| claim.checked_symbol().ok());
            Vec::from_iter(FxHashSet::from_iter(symbols.flat_map(CitedSymbol::names))).join(" ")
        };
        match snapshot.entry(path).and_then(|entry| entry.id) {
            Some(blob) => cache.get_or_insert((*path, blob, *kind == DocKind::Agent), parse),
            None => parse(),
        }
    };
    docs.par_iter().map(names_of).collect()
}

impl ChangedNames {
    fn none() -> Self {
        Self::Known { redefined: FxHashSet::default(), dropped: FxHashSet::default() }
    }

    fn in_all(change: &Change, edits: &[&FileChange]) -> Self {
        edits.iter().map(|file| Self::in_file(change, file, |_| true)).fold(Self::none(), Self::union)
    }

    fn in_files_that_hold(cited: &FxHashSet<&str>, change: &Change, edits: &[&FileChange]) -> Self {
        if edits.len() > MANY_FILES || cited.is_empty() {
            return Self::Any;
        }
        let cited = NameSearch::new(cited.iter().copied());
        let in_file =
            |file: &&FileChange| Self::in_file(change, file, |source| !cited.found_in(&file.path, source).is_empty());
        edits.par_iter().map(in_file).reduce(Self::none, Self::union)
    }

    fn in_file(change: &Change, file: &FileChange, is_worth_parsing: impl Fn(&str) -> bool) -> Self {
        let texts = change.contents(file).map(|read| match read {
            Err(Unreadable::Absent) => Ok(Text::from("")),
            read => read.map(Text::decode),
        });
        let [Ok(old), Ok(new)] = texts else { return Self::Any };
        if !is_worth_parsing(old.as_str()) && !is_worth_parsing(new.as_str()) {
            return Self::none();
        }
        if [&old, &new].iter().any(|text| is_too_large_to_parse(&file.path, text.as_str())) {
            return Self::Any;
        }
        let [old, new] = Outline::of_edit(&file.path, old.as_str(), new.as_str());
        let [before, after] = [&old, &new].map(|outline| outline.definitions.iter().collect::<FxHashSet<_>>());
        Self::Known {
            redefined: before.symmetric_difference(&after).map(|definition| definition.name.clone()).collect(),
            dropped: old.names.difference(&new.names).map(|name| name.to_string()).collect(),
        }
    }

    fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known { mut redefined, mut dropped }, Self::Known { redefined: more, dropped: more_dropped }) => {
                redefined.extend(more);
                dropped.extend(more_dropped);
                Self::Known { redefined, dropped }
            }
            (Self::Any, _) | (_, Self::Any) => Self::Any,
        }
    }

    /// Losing a use of a name matters only if a doc cites the name, and no other code has it.
    fn keep_last_uses_only(&mut self, cited: &FxHashSet<&str>, code: &mut CodeIndex) {
        let Self::Known { redefined, dropped } = self else { return };
        let candidates = dropped.iter().filter(|name| cited.contains(name.as_str()) && !redefined.contains(*name));
        let symbols: Vec<_> = candidates.map(|name| CitedSymbol::of_name(name)).collect();
        dropped.clear();
        for (symbol, status) in code.statuses(&Vec::from_iter(&symbols), SearchDepth::Quick) {
            if matches!(status, SymbolStatus::Fails(SymbolProblem::NameMissing)) {
                dropped.insert(symbol.name);
            }
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Known { redefined, dropped } => redefined.is_empty() && dropped.is_empty(),
            Self::Any => false,
        }
    }

    fn contains(&self, name: &str) -> bool {
        match self {
            Self::Known { redefined, dropped } => redefined.contains(name) || dropped.contains(name),
            Self::Any => true,
        }
    }
}
