//! The one driver of the docs audit: it chooses docs, reads each once, and hands it to every kind of
//! claim that needs it.

mod affected;
mod bases;
mod checker;
mod citations;
mod decisions;
mod earlier;

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use self::affected::{DocFilter, MovedFiles};
use self::bases::Views;
pub use self::checker::KindEntry;
use self::checker::{Checker, DocRequest};
pub use self::citations::CitationRequest;
use super::classify::Classifier;
use super::view::View;
use super::{Doc, DocKind};
use crate::audits::kit::{Context, Focus};
use crate::base::limits;
use crate::base::wording::counted;
use crate::finding::{ClaimExplanation, DocCitation, Outcome, ResolvedClaim, Rule};
use crate::formats::Span;
use crate::snapshot::Base;

/// Starting the thread pool costs more than checking fewer docs than this.
const DOCS_WORTH_THREADS: usize = 8;

/// With `only`, no other doc is checked.
pub fn check<'a>(
    cx: &Context<'a>,
    focus: &Focus<'a>,
    only: Option<&BTreeSet<String>>,
    kinds: &[KindEntry<'a>],
) -> Outcome {
    let views = Views::new(View::new(cx));
    let wanted = kinds.iter().filter(|kind| kind.rules.iter().any(|rule| cx.wants(rule)));
    let mut checkers: Vec<_> = wanted.map(|kind| (kind.start)(&views)).collect();
    let per_doc = checkers.iter().filter(|checker| !checker.needs_all_claims());
    let per_doc_rules: Vec<_> = per_doc.flat_map(|checker| checker.rules()).copied().collect();

    let mut outcome = Outcome::default();
    let triggers = match focus {
        Focus::NewSince(base) => Some(Triggers::of(cx, base, &mut checkers, &mut outcome)),
        Focus::Everything | Focus::Subjects(_) => None,
    };
    outcome.absorb(
        Driver { cx, classifier: &views.now.classifier, focus, only, checkers: &checkers, triggers }.check_docs(),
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
    fn of(cx: &Context<'a>, base: &'a Base, checkers: &mut [Box<dyn Checker<'a> + 'a>], outcome: &mut Outcome) -> Self {
        let mut filters = Vec::new();
        for checker in checkers {
            filters.push(DocFilter::new(checker.trigger(base)));
            let mut unread = Outcome::default();
            cx.skip_unread(checker.rules(), &mut unread);
            outcome.absorb(unread);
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

    fn lists(&self, filter: &DocFilter, doc_path: &str) -> bool {
        self.changed_docs.contains(doc_path) || filter.lists(doc_path)
    }
}

struct Driver<'d, 'a> {
    cx: &'d Context<'a>,
    classifier: &'d Classifier<'a>,
    focus: &'d Focus<'a>,
    only: Option<&'d BTreeSet<String>>,
    checkers: &'d [Box<dyn Checker<'a> + 'a>],
    triggers: Option<Triggers<'a>>,
}

impl Driver<'_, '_> {
    fn check_docs(&self) -> Outcome {
        if self.checkers.is_empty() || self.triggers.as_ref().is_some_and(Triggers::affects_no_doc) {
            return Outcome::default();
        }
        let is_wanted = |path: &str| {
            self.only.is_none_or(|only| only.contains(path)) && self.kinds_to_read_for(path).next().is_some()
        };
        let classified = self.classifier.classify(self.cx.snapshot, is_wanted);
        let docs: Vec<_> = classified.iter().filter_map(|(path, treatment)| Some((*path, treatment.kind?))).collect();
        let found = AtomicUsize::new(0);
        let check_within_limit = |(path, kind): &(&str, DocKind)| {
            if found.load(Ordering::Relaxed) >= limits::DOC_FINDINGS {
                return None;
            }
            let outcome = self.check_doc(path, *kind);
            found.fetch_add(outcome.findings.len(), Ordering::Relaxed);
            Some(outcome)
        };
        let checked: Vec<_> = if docs.len() < DOCS_WORTH_THREADS {
            docs.iter().map(check_within_limit).collect()
        } else {
            docs.par_iter().map(check_within_limit).collect()
        };
        // The threads reach the limit at no fixed place. Going through in order gives the same cut in every run.
        let mut outcome = Outcome { docs_left_out: classified.len() - docs.len(), ..Outcome::default() };
        for (index, ((path, kind), checked)) in docs.iter().zip(checked).enumerate() {
            if outcome.findings.len() >= limits::DOC_FINDINGS {
                let (count, limit) = (counted(docs.len() - index, "doc"), limits::DOC_FINDINGS);
                let reason = format!("the limit of {limit} findings in docs left {count} unchecked, from `{path}` on");
                outcome.skip_all(&self.rules_of(0..self.checkers.len()), &reason);
                break;
            }
            outcome.absorb(checked.unwrap_or_else(|| self.check_doc(path, *kind)));
        }
        outcome
    }

    /// The positions of the checkers that may need this doc, as far as its path tells.
    fn kinds_to_read_for(&self, path: &str) -> impl Iterator<Item = usize> {
        (0..self.checkers.len()).filter(move |position| match (self.focus, &self.triggers) {
            (Focus::Subjects(subjects), _) => subjects.contains_key(path),
            (_, Some(triggers)) => {
                let filter = &triggers.filters[*position];
                triggers.searches(filter) || triggers.lists(filter, path)
            }
            (_, None) => true,
        })
    }

    /// The positions of the checkers that need this doc.
    fn kinds_to_check(&self, path: &str, source: &str) -> Vec<usize> {
        let Some(triggers) = &self.triggers else { return (0..self.checkers.len()).collect() };
        let names_a_moved_file = LazyCell::new(|| triggers.moved_files.could_be_named_in(source));
        let is_affected = |position: &usize| {
            let filter = &triggers.filters[*position];
            triggers.lists(filter, path)
                || (filter.follows_moved_files() && *names_a_moved_file)
                || filter.matches(source)
        };
        (0..self.checkers.len()).filter(is_affected).collect()
    }

    fn rules_of(&self, positions: impl Iterator<Item = usize>) -> Vec<&'static Rule> {
        positions.flat_map(|position| self.checkers[position].rules()).copied().collect()
    }

    fn check_doc(&self, path: &str, kind: DocKind) -> Outcome {
        let text = match self.cx.snapshot.text(path) {
            Ok(text) => text,
            Err(unreadable) => {
                let mut outcome = Outcome::default();
                outcome.skip_all(&self.rules_of(self.kinds_to_read_for(path)), &unreadable.about(path));
                return outcome;
            }
        };
        let positions = self.kinds_to_check(path, text.as_str());
        if positions.is_empty() {
            return Outcome::default();
        }
        let (subjects, since) = match self.focus {
            Focus::Everything => (None, None),
            Focus::NewSince(base) => (None, Some(*base)),
            Focus::Subjects(subjects) => (subjects.get(path), None),
        };
        let doc = Doc::parsed(self.cx, path, kind, &text);
        if self.classifier.notice_in(&doc).is_some() {
            return Outcome { docs_left_out: 1, ..Outcome::default() };
        }
        let request = DocRequest { doc, subjects, since, version_in_base: OnceCell::new() };
        positions.into_iter().map(|position| self.checkers[position].check(&request)).collect()
    }
}
