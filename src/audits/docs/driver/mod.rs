//! The one driver of the docs audit: it chooses docs, reads each once, and hands it to every kind of
//! claim that needs it.

mod affected;
mod bases;
mod checker;
mod citations;
mod decisions;
mod earlier;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use self::affected::{DocFilter, MovedFiles};
use self::bases::Views;
pub use self::checker::KindEntry;
use self::checker::{Checker, DocRequest};
pub use self::citations::CitationRequest;
use super::doc_index::DocTopic;
use super::view::View;
use super::{Doc, DocKind};
use crate::audits::kit::{Context, Focus};
use crate::base::wording::counted;
use crate::base::{limits, parallel};
use crate::finding::{ClaimExplanation, DocCitation, Outcome, ResolvedClaim, Rule};
use crate::formats::Span;
use crate::formats::markdown::is_markdown;
use crate::snapshot::Base;

/// Starting the thread pool costs more than checking fewer docs than this.
const DOCS_WORTH_THREADS: usize = 2;
/// The triggers of a change of so many files run side by side. A larger one is not worth reading ahead.
const FILES_WORTH_THREADS: RangeInclusive<usize> = 3..=500;

/// What each kind of claim gives as its `cited_text`. A doc that cannot be read has none.
static CITED_TEXTS: DocTopic<Vec<Option<String>>> =
    DocTopic { name: "texts", derive: |doc| super::claim_kinds().iter().map(|kind| (kind.cited_text)(doc)).collect() };

/// With `only`, no other doc is checked.
pub fn check<'a>(
    cx: &Context<'a>,
    focus: &Focus<'a>,
    only: Option<&BTreeSet<String>>,
    kinds: &[KindEntry<'a>],
) -> Outcome {
    let views = Views::new(View::new(cx));
    let wanted: Vec<_> = (0..kinds.len()).filter(|kind| kinds[*kind].rules.iter().any(|rule| cx.wants(rule))).collect();
    let mut checkers: Vec<_> = wanted.iter().map(|kind| (kinds[*kind].start)(&views)).collect();
    let per_doc = checkers.iter().filter(|checker| !checker.needs_all_claims());
    let per_doc_rules: Vec<_> = per_doc.flat_map(|checker| checker.rules()).copied().collect();

    let mut outcome = Outcome::default();
    let triggers = match focus {
        Focus::NewSince(base) => Some(Triggers::of(&views.now, base, &mut checkers, &mut outcome)),
        Focus::Everything | Focus::Subjects(_) => None,
    };
    outcome.absorb(
        Driver { cx, view: &views.now, focus, only, kinds: &wanted, checkers: &checkers, triggers }.check_docs(),
    );
    // The threads share one log of failed reads, so each counts against every kind that ran in them.
    cx.skip_unread(&per_doc_rules, &mut outcome);
    for checker in &mut checkers {
        let mut rest = checker.finish();
        if matches!(focus, Focus::Everything)
            && let Some(sentence) = checker.unsupported()
        {
            rest.skip_all(checker.rules(), &sentence);
        }
        cx.skip_unread(checker.rules(), &mut rest);
        outcome.absorb(rest);
    }
    let history_matters = cx.past.history_was_needed() || matches!(focus, Focus::Everything);
    if history_matters && let Some(gap) = cx.past.history_gap() {
        outcome.skip_all(&per_doc_rules, &gap);
    }
    outcome
}

/// Every claim in one doc, in the doc's order. Adds a sentence to `unchecked` for all that could not be read.
pub fn explain<'a>(
    view: View<'a>,
    doc: &Doc,
    kinds: &[KindEntry<'a>],
    unchecked: &mut Vec<String>,
) -> Vec<ClaimExplanation> {
    let cx = view.cx;
    let views = Views::new(view);
    let mut explained: Vec<_> = kinds.iter().flat_map(|kind| (kind.start)(&views).explain(doc, unchecked)).collect();
    explained.sort_by_key(|claim| claim.location.start);
    unchecked.extend(cx.snapshot.read_log().take_reasons());
    unchecked.extend(cx.past.history_gap());
    explained
}

/// A doc that cannot be read gets no entry.
pub fn resolve_at<'a>(
    cx: &Context<'a>,
    places: &BTreeMap<&str, Vec<Span>>,
    kinds: &[KindEntry<'a>],
) -> BTreeMap<String, Vec<ResolvedClaim>> {
    let views = Views::new(View::new(cx));
    let mut checkers: Vec<_> = kinds.iter().map(|kind| (kind.start)(&views)).collect();
    let mut resolved = BTreeMap::new();
    for (path, classification) in views.now.classifier.classify(cx.snapshot, |path| places.contains_key(path)) {
        let (Some(spans), Ok(text)) = (places.get(path), cx.snapshot.text(path)) else { continue };
        let doc = Doc::parsed(cx, path, classification.kind.unwrap_or(DocKind::Other), &text);
        let claims = checkers.iter_mut().flat_map(|checker| checker.resolve_at(&doc, spans));
        resolved.insert(path.to_owned(), claims.collect());
    }
    resolved
}

/// In the order of the docs.
pub fn citations<'a>(cx: &Context<'a>, request: CitationRequest<'a>, kinds: &[KindEntry<'a>]) -> Vec<DocCitation> {
    let view = View::new(cx);
    let (docs, looked_up_in) = (citations::docs(&view, request), view.of_snapshot(request.snapshot));
    let mut citations: Vec<_> = kinds.iter().flat_map(|kind| (kind.cite)(&looked_up_in, &docs, request)).collect();
    citations.sort_by(|a, b| a.location.cmp(&b.location));
    citations
}

/// What a change could affect.
struct Triggers<'a> {
    changed_docs: BTreeSet<String>,
    moved_files: MovedFiles<'a>,
    /// One for each checker.
    filters: Vec<DocFilter>,
}

impl<'a> Triggers<'a> {
    fn of(view: &View<'a>, base: &'a Base, checkers: &mut [Box<dyn Checker<'a> + 'a>], outcome: &mut Outcome) -> Self {
        let (cx, files) = (&view.cx, base.change.files());
        let mut skip_unread = |rules: &[&'static Rule]| {
            let mut unread = Outcome::default();
            cx.skip_unread(rules, &mut unread);
            outcome.absorb(unread);
        };
        let mut filters = Vec::new();
        if FILES_WORTH_THREADS.contains(&files.len()) {
            // What several triggers need is made first, so that no two make it at once.
            let read_files = || {
                files.par_iter().filter(|file| is_markdown(&file.path)).for_each(|file| _ = base.change.contents(file));
                view.source.edits(base)
            };
            let parse_docs = || {
                let docs = view.doc_index.docs_changed_by(&base.change);
                view.doc_index.look_up(&CITED_TEXTS, &Vec::from_iter(&docs))
            };
            rayon::join(read_files, parse_docs);
            filters = checkers.par_iter_mut().with_max_len(1).map(|it| DocFilter::new(it.trigger(base))).collect();
            skip_unread(&Vec::from_iter(checkers.iter().flat_map(|checker| checker.rules()).copied()));
        } else {
            for checker in checkers {
                filters.push(DocFilter::new(checker.trigger(base)));
                skip_unread(checker.rules());
            }
        }
        Self {
            changed_docs: affected::changed_docs(&base.change, cx.snapshot, cx.config),
            moved_files: MovedFiles::of(&base.change, cx.snapshot),
            filters,
        }
    }

    fn affects_no_doc(&self) -> bool {
        self.changed_docs.is_empty() && !self.filters.iter().any(|filter| filter.lists_docs() || self.searches(filter))
    }

    /// Whether it takes a doc's text to tell if this kind is affected.
    fn searches(&self, filter: &DocFilter) -> bool {
        filter.reaches_any_doc() || (filter.follows_moved_files() && self.moved_files.reaches_any_doc())
    }

    fn reaches(&self, filter: &DocFilter, doc_path: &str, cited: Option<&str>) -> bool {
        let Some(cited) = cited else { return self.searches(filter) };
        !cited.is_empty()
            && (filter.matches(cited) || (filter.follows_moved_files() && self.moved_files.reach(doc_path, cited)))
    }

    fn lists(&self, filter: &DocFilter, doc_path: &str) -> bool {
        self.changed_docs.contains(doc_path) || filter.lists(doc_path)
    }
}

struct Driver<'d, 'a> {
    cx: &'d Context<'a>,
    view: &'d View<'a>,
    focus: &'d Focus<'a>,
    only: Option<&'d BTreeSet<String>>,
    /// For each checker, the position of its kind among all.
    kinds: &'d [usize],
    checkers: &'d [Box<dyn Checker<'a> + 'a>],
    triggers: Option<Triggers<'a>>,
}

/// A doc to check.
struct ChosenDoc<'d> {
    path: &'d str,
    kind: DocKind,
    /// The positions of the checkers that need it.
    checkers: Vec<usize>,
}

impl Driver<'_, '_> {
    fn check_docs(&self) -> Outcome {
        if self.checkers.is_empty() || self.triggers.as_ref().is_some_and(Triggers::affects_no_doc) {
            return Outcome::default();
        }
        let (docs, docs_left_out) = match &self.triggers {
            Some(triggers) if triggers.filters.iter().any(|filter| triggers.searches(filter)) => {
                (self.chosen_by_what_they_cite(triggers), 0)
            }
            Some(_) | None => self.chosen_by_path(),
        };
        let found = AtomicUsize::new(0);
        let check_within_limit = |doc: &ChosenDoc| {
            if found.load(Ordering::Relaxed) >= limits::DOC_FINDINGS {
                return None;
            }
            let outcome = self.check_doc(doc);
            found.fetch_add(outcome.findings.len(), Ordering::Relaxed);
            Some(outcome)
        };
        let checked = parallel::map(&docs, DOCS_WORTH_THREADS, check_within_limit);
        // The threads reach the limit at no fixed place. Going through in order gives the same cut in every run.
        let mut outcome = Outcome { docs_left_out, ..Outcome::default() };
        for (index, (doc, checked)) in docs.iter().zip(checked).enumerate() {
            if outcome.findings.len() >= limits::DOC_FINDINGS {
                let (count, limit, path) = (counted(docs.len() - index, "doc"), limits::DOC_FINDINGS, doc.path);
                let reason = format!("the limit of {limit} findings in docs left {count} unchecked, from `{path}` on");
                outcome.skip_all(&self.rules_of(0..self.checkers.len()), &reason);
                break;
            }
            outcome.absorb(checked.unwrap_or_else(|| self.check_doc(doc)));
        }
        outcome
    }

    /// Also gives how many of the docs in question are left out.
    fn chosen_by_path(&self) -> (Vec<ChosenDoc<'_>>, usize) {
        let checkers_for = |path: &str| {
            let needs_it = |position: &usize| match (self.focus, &self.triggers) {
                (Focus::Subjects(subjects), _) => subjects.contains_key(path),
                (_, Some(triggers)) => triggers.lists(&triggers.filters[*position], path),
                (_, None) => self.only.is_none_or(|only| only.contains(path)),
            };
            Vec::from_iter((0..self.checkers.len()).filter(needs_it))
        };
        let classified = self.view.classifier.classify(self.cx.snapshot, |path| !checkers_for(path).is_empty());
        let mut docs = Vec::new();
        for (path, treatment) in &classified {
            docs.extend(treatment.kind.map(|kind| ChosenDoc { path, kind, checkers: checkers_for(path) }));
        }
        let left_out = classified.len() - docs.len();
        (docs, left_out)
    }

    fn chosen_by_what_they_cite(&self, triggers: &Triggers) -> Vec<ChosenDoc<'_>> {
        let docs = self.view.doc_index.docs();
        let mut chosen = Vec::new();
        for (doc, texts) in docs.iter().zip(self.view.doc_index.look_up(&CITED_TEXTS, &docs)) {
            let needs_it = |position: &usize| {
                let (filter, cited) = (&triggers.filters[*position], texts.get(self.kinds[*position]));
                triggers.lists(filter, &doc.path)
                    || triggers.reaches(filter, &doc.path, cited.and_then(Option::as_deref))
            };
            let checkers = Vec::from_iter((0..self.checkers.len()).filter(needs_it));
            if !checkers.is_empty() {
                chosen.push(ChosenDoc { path: &doc.path, kind: doc.kind, checkers });
            }
        }
        chosen
    }

    fn rules_of(&self, positions: impl Iterator<Item = usize>) -> Vec<&'static Rule> {
        positions.flat_map(|position| self.checkers[position].rules()).copied().collect()
    }

    fn check_doc(&self, ChosenDoc { path, kind, checkers }: &ChosenDoc) -> Outcome {
        let text = match self.cx.snapshot.text(path) {
            Ok(text) => text,
            Err(unreadable) => {
                let mut outcome = Outcome::default();
                outcome.skip_all(&self.rules_of(checkers.iter().copied()), &unreadable.about(path));
                return outcome;
            }
        };
        let (subjects, since) = match self.focus {
            Focus::Everything => (None, None),
            Focus::NewSince(base) => (None, Some(*base)),
            Focus::Subjects(subjects) => (subjects.get(*path), None),
        };
        let doc = Doc::parsed(self.cx, path, *kind, &text);
        if matches!(self.focus, Focus::Everything) && self.only.is_none() {
            self.view.doc_index.learn(&CITED_TEXTS, &doc);
            self.checkers.iter().for_each(|checker| checker.learn(&doc));
        }
        if self.view.classifier.notice_in(&doc).is_some() {
            return Outcome { docs_left_out: 1, ..Outcome::default() };
        }
        let request = DocRequest { doc, subjects, since, version_in_base: OnceCell::new() };
        checkers.iter().map(|position| self.checkers[*position].check(&request)).collect()
    }
}
