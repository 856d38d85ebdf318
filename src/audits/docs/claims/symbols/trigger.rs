//! The citations that a change could affect: those of a name whose definition changed, or whose last use went.
//!
//! Each step is dearer than the one before, and looks only at what that one left:
//! the words of the changed statements, the docs that cite one, a parse of those statements, and a search of the code.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::citations::{self, SymbolClaim};
use super::edited_docs;
use super::index::CodeIndex;
use super::lookup::{SearchDepth, SymbolProblem, SymbolStatus};
use super::sources::{is_source, is_too_large_to_parse};
use crate::audits::docs::Doc;
use crate::audits::docs::doc_index::DocTopic;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::source::proof::hides_some_history;
use crate::audits::docs::view::View;
use crate::base::parallel;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::formats::languages::cited::CitedSymbol;
use crate::formats::languages::outline::{EditedNames, LazyOutline, SourceDifference};
use crate::snapshot::{Base, Change, Entry, FileChange, Unreadable};

/// Up to this much changed code is parsed before asking what the docs cite.
const LITTLE_CODE_BYTES: usize = 1500;
/// Past this many, checking every citation is quicker than comparing both sides.
const MANY_FILES: usize = 500;
/// Starting the thread pool costs more than comparing fewer files than this.
const FILES_WORTH_THREADS: usize = 4;

/// One string with spaces between them, so that a commit does not pay an allocation for every name in the docs.
pub static CITED_NAMES: DocTopic<String> = DocTopic { name: "names", derive: names_in };
pub static CITED_SYMBOLS: DocTopic<Vec<CitedSymbol>> = DocTopic { name: "symbols", derive: symbols_in };

pub struct SymbolTrigger<'a> {
    pub base: &'a Base,
    /// The symbols that the change may have made fail. `None` if what changed could not be told.
    failing: Option<FxHashSet<CitedSymbol>>,
    hides_some_history: bool,
    /// By the path of an edited doc.
    reworded_subjects: Memo<String, FxHashSet<String>>,
}

#[derive(Default)]
struct FailingSymbols {
    symbols: FxHashSet<CitedSymbol>,
    cited_in: BTreeSet<String>,
}

impl<'a> SymbolTrigger<'a> {
    /// Also gives the docs that cite such a symbol.
    pub fn with_docs(view: &View, base: &'a Base, code: &mut CodeIndex) -> (Self, BTreeSet<String>) {
        let (failing, docs) = match differences(&base.change).map(|all| failing_symbols(view, &all, code)) {
            Some(failing) => (Some(failing.symbols), failing.cited_in),
            None => (None, docs_with_citations(view)),
        };
        let hides_some_history = hides_some_history(&view.cx, base);
        (Self { base, failing, hides_some_history, reworded_subjects: Memo::default() }, docs)
    }

    pub fn affects(&self, view: &View, doc: &Doc, claim: &SymbolClaim) -> bool {
        let Ok(symbol) = claim.checked_symbol() else { return false };
        if self.failing.as_ref().is_none_or(|failing| failing.contains(symbol)) {
            return true;
        }
        if !self.base.change.touches(&doc.path) {
            return false;
        }
        let reworded = || edited_docs::reworded_subjects(view, self.base, doc);
        self.hides_some_history || self.reworded_subjects.get(doc.path.clone(), reworded).contains(&claim.subject)
    }
}

fn failing_symbols(view: &View, differences: &[SourceDifference], code: &mut CodeIndex) -> FailingSymbols {
    // Many commits change no definition, and then no doc has to be listed or read.
    let is_little = differences.iter().map(SourceDifference::size).sum::<usize>() <= LITTLE_CODE_BYTES;
    if is_little && differences.iter().all(|difference| difference.edited_names(|_| true).is_empty()) {
        return FailingSymbols::default();
    }
    let words: FxHashSet<_> = differences.iter().flat_map(SourceDifference::words).collect();
    let mut docs = view.doc_index.docs();
    let mut names_by_doc = view.doc_index.look_up(&CITED_NAMES, &docs).into_iter();
    docs.retain(|_| names_by_doc.next().is_some_and(|names| names.split(' ').any(|name| words.contains(name))));
    let symbols_by_doc = view.doc_index.look_up(&CITED_SYMBOLS, &docs);

    let has_a_changed_word = |symbol: &&CitedSymbol| symbol.names().any(|name| words.contains(name));
    let mut doubted: FxHashSet<_> = symbols_by_doc.iter().flatten().filter(has_a_changed_word).collect();
    doubted.retain(|symbol| !code.is_known_to_hold(symbol));
    let names: FxHashSet<_> = doubted.iter().flat_map(|symbol| symbol.names()).collect();
    let mut edited = EditedNames::default();
    for of_file in parallel::map(differences, FILES_WORTH_THREADS, |difference| {
        difference.edited_names(|name| names.contains(name))
    }) {
        edited.extend(of_file);
    }
    keep_last_uses_only(&mut edited, code);
    doubted.retain(|symbol| {
        // A bare name holds by any use, whatever defines it.
        let is_bare = symbol.list.is_none() && symbol.owner().is_none();
        symbol.names().any(|name| edited.dropped.contains(name) || (!is_bare && edited.redefined.contains(name)))
    });

    let mut statuses = code.statuses(&Vec::from_iter(doubted), SearchDepth::Quick);
    statuses.retain(|_, status| matches!(status, SymbolStatus::Fails(_)));
    let citing = docs.iter().zip(&symbols_by_doc).filter(|(_, cited)| cited.iter().any(|it| statuses.contains_key(it)));
    let cited_in = citing.map(|(doc, _)| doc.path.clone()).collect();
    FailingSymbols { symbols: statuses.into_keys().collect(), cited_in }
}

/// Losing a use of a name matters only if no other code has it.
fn keep_last_uses_only(edited: &mut EditedNames, code: &mut CodeIndex) {
    let symbols: Vec<_> = edited.dropped.iter().map(|name| CitedSymbol::of_name(name)).collect();
    edited.dropped.clear();
    for (symbol, status) in code.statuses(&Vec::from_iter(&symbols), SearchDepth::Quick) {
        if matches!(status, SymbolStatus::Fails(SymbolProblem::NameMissing)) {
            edited.dropped.insert(symbol.name);
        }
    }
}

fn docs_with_citations(view: &View) -> BTreeSet<String> {
    let docs = view.doc_index.docs();
    let names_by_doc = view.doc_index.look_up(&CITED_NAMES, &docs);
    docs.iter().zip(names_by_doc).filter(|(_, names)| !names.is_empty()).map(|(doc, _)| doc.path.clone()).collect()
}

/// `None` if what changed could not be told, or was not worth telling.
fn differences(change: &Change) -> Option<Vec<SourceDifference>> {
    let files = edited_sources(change);
    if files.len() > MANY_FILES {
        return None;
    }
    let compare = |file: &&FileChange| {
        let [old, new] = change.contents(file).map(|read| {
            let text = Text::decode(if matches!(read, Err(Unreadable::Absent)) { Vec::new() } else { read.ok()? });
            if is_too_large_to_parse(&file.path, text.as_str()) {
                None
            } else {
                Some(LazyOutline::new(&file.path, text))
            }
        });
        Some(SourceDifference::between(old?, new?))
    };
    parallel::map(&files, FILES_WORTH_THREADS, compare).into_iter().collect()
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

fn symbols_in(doc: &Doc) -> Vec<CitedSymbol> {
    let claims = citations::of(doc);
    FxHashSet::from_iter(claims.iter().filter_map(|claim| claim.checked_symbol().ok())).into_iter().cloned().collect()
}

fn names_in(doc: &Doc) -> String {
    Vec::from_iter(FxHashSet::from_iter(symbols_in(doc).iter().flat_map(CitedSymbol::names))).join(" ")
}
