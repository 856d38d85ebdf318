//! `#fragment` links: whether the heading, id or line is there.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use percent_encoding::percent_decode_str;

use super::{Affected, ClaimKind, Decision, Resolution, ResolutionOf, UNPROVEN, Unresolved};
use crate::audits::docs::Doc;
use crate::audits::docs::edits::{self, Versions};
use crate::audits::docs::memo::Memo;
use crate::audits::docs::references::{PathForm, Reference, References};
use crate::audits::docs::resolver::PathMatch;
use crate::audits::docs::view::View;
use crate::base::text::Text;
use crate::base::wording::{counted, nearest};
use crate::finding::Reason;
use crate::finding::{Finding, Fix, Rule, Safety, Severity};
use crate::formats::anchors;
use crate::formats::markdown::{Document, is_markdown};
use crate::git::{self, ObjectId, TouchKind};
use crate::snapshot::{Base, Unreadable};

pub static DEAD_ANCHOR: Rule = Rule {
    id: "docs/dead-anchor",
    summary: "A link's `#fragment` names no heading, id or line of its file.",
    explanation: "\
A fragment may be a heading's slug as GitHub makes it, a `{#id}`, an HTML `id` or `name`, or a line such as `#L10`.

In an agent doc every dead fragment is reported; one that differs from a slug only in punctuation is medium. Elsewhere it is reported \
only if it once resolved, since site generators make slugs of their own.

Point the link at the heading's new name. The nearest one is offered as an unsafe fix.",
    example: "See [testing](CONTRIBUTING.md#tests).    (after that heading became \"Running the tests\")",
    ..Rule::DEFAULTS
};

static NO_TARGET: Reason = Reason::new("no-target", "the link does not lead exactly to a file");
static NOT_A_HEADING: Reason =
    Reason::new("not-a-heading", "the fragment is a route or a search, or its file has no headings");

/// Headings change with most edits, so only the latest versions of a file are searched.
const VERSIONS_SEARCHED: usize = 20;
/// Headings compared with one doc's dead anchors. Past this, no nearest heading is offered.
const COMPARISONS_IN_A_DOC: usize = 200_000;

pub struct Anchors<'a> {
    view: View<'a>,
    now: Memo<String, Result<Fragments, Unreadable>>,
    earlier: Memo<(ObjectId, String), Option<Fragments>>,
    /// For each target, the [`letters`] of its anchors.
    spellings: Memo<String, BTreeSet<String>>,
    /// For each doc, the comparisons made so far.
    compared: Memo<String, AtomicUsize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FileFragment {
    target: String,
    fragment: String,
}

impl fmt::Display for FileFragment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`#{}` in `{}`", self.fragment, self.target)
    }
}

impl<'a> ClaimKind<'a> for Anchors<'a> {
    const NAME: &'static str = "anchor";
    const RULES: &'static [&'static Rule] = &[&DEAD_ANCHOR];

    type Claim = Reference;
    type Referent = FileFragment;
    type Problem = FileFragment;

    fn new(view: View<'a>) -> Self {
        let (now, earlier, spellings, compared) = Default::default();
        Self { view, now, earlier, spellings, compared }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let mut affected = Affected::by_moved_files();
        for file in base.change.files().iter().filter(|file| edits::is_edit(file)) {
            let (path, versions) = (&file.path, Versions::of(&base.change, file));
            let lost_anchors = |old: &Text, new: &Text| {
                !Fragments::of(path, new).anchors.is_superset(&Fragments::of(path, old).anchors)
            };
            if is_markdown(path) && versions.may_differ(lost_anchors) {
                affected.add_file_name(path, "");
            } else if versions.may_differ(|old, new| new.as_str().lines().count() < old.as_str().lines().count()) {
                affected.add_file_name(path, "#");
                affected.add_file_name(path, "?");
            }
        }
        affected
    }

    fn extract(&self, doc: &Doc, unchecked: &mut Vec<String>) -> Vec<Reference> {
        let references = doc.derived(References::of);
        unchecked.extend_from_slice(&references.limits_met);
        let links = references.paths.iter().filter(|reference| reference.form == PathForm::Link);
        links.filter(|link| !written_fragment(doc, link).is_empty()).cloned().collect()
    }

    fn resolve(&self, doc: &Doc, doc_path: &str, links: &[Reference]) -> Vec<ResolutionOf<'a, Self>> {
        links.iter().map(|link| self.resolve_one(doc, doc_path, link)).collect()
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        let (doc, missing) = (unresolved.doc, unresolved.problem);
        let removal = self.describe_removal(missing);
        if removal.is_none() && !doc.is_for_agents() {
            return Decision::Silent(&UNPROVEN);
        }
        match &*self.fragments(&missing.target) {
            Ok(fragments) => Ok(self.finding(doc, unresolved.claim, missing, fragments, removal)).into(),
            Err(unreadable) => Decision::Skip(unreadable.about(&missing.target)),
        }
    }
}

impl<'a> Anchors<'a> {
    fn resolve_one(&self, doc: &Doc, doc_path: &str, link: &Reference) -> ResolutionOf<'a, Self> {
        let target = match self.view.paths.match_link(doc, doc_path, link) {
            PathMatch::Exact(reading) if self.is_a_file(&reading.path) => reading.path,
            _ => return Resolution::Unknown(&NO_TARGET),
        };
        let fragment = percent_decode_str(written_fragment(doc, link)).decode_utf8_lossy().into_owned();
        if fragment.contains(['/', '=', '~']) || (!is_markdown(&target) && line_number(&fragment).is_none()) {
            return Resolution::Unknown(&NOT_A_HEADING);
        }
        match &*self.fragments(&target) {
            Ok(fragments) if fragments.has(&fragment) => Resolution::Holds(FileFragment { target, fragment }),
            Ok(_) => Resolution::Fails(FileFragment { target, fragment }),
            Err(unreadable) => Resolution::Unreadable(unreadable.about(&target)),
        }
    }

    fn is_a_file(&self, path: &str) -> bool {
        self.view.cx.snapshot.entry(path).is_some_and(|entry| entry.kind.is_file())
    }

    fn fragments(&self, path: &str) -> Arc<Result<Fragments, Unreadable>> {
        self.now.get(path.to_owned(), || Ok(Fragments::of(path, &self.view.cx.snapshot.text(path)?)))
    }

    fn was_in(&self, commit: ObjectId, path: &str, fragment: &str) -> bool {
        let read = || Some(Fragments::of(path, &Text::decode(self.view.cx.past.read_at(commit, path).ok()?)));
        Option::as_ref(&self.earlier.get((commit, path.to_owned()), read)).is_some_and(|then| then.has(fragment))
    }

    /// When the fragment went, if it was ever there.
    fn describe_removal(&self, FileFragment { target, fragment }: &FileFragment) -> Option<String> {
        let past = self.view.cx.past;
        for base in past.bases().iter().filter(|base| base.change.get(target).is_some()) {
            if self.was_in(base.commit, base.change.renamed_from(target).unwrap_or(target), fragment) {
                return Some("removed by this change".to_owned());
            }
        }
        let edits = past.history()?.touches(target).filter(|touch| touch.kind != TouchKind::Removed);
        let versions: Vec<_> = edits.take(VERSIONS_SEARCHED).map(|touch| touch.commit.id).collect();
        let newer_and_older = versions.windows(2).find(|pair| self.was_in(pair[1], target, fragment))?;
        Some(format!("removed in {}", git::short(newer_and_older[0])))
    }

    fn finding(
        &self,
        doc: &Doc,
        link: &Reference,
        FileFragment { target, fragment }: &FileFragment,
        fragments: &Fragments,
        removal: Option<String>,
    ) -> Finding {
        let file = if *target == doc.path { "this file".to_owned() } else { format!("`{target}`") };
        let finding = |message| {
            Finding::new(&DEAD_ANCHOR, doc.location(&link.subject), doc.at(&link.subject), message).caused_by(target)
        };
        if line_number(fragment).is_some() {
            let lines = counted(fragments.lines, "line");
            return finding(format!("`#{fragment}` is past the end of {file}, which has {lines}"))
                .with_label("no such line");
        }
        let spellings = self.spellings.get(target.clone(), || fragments.anchors.iter().map(|it| letters(it)).collect());
        let is_nearly_right = removal.is_none() && spellings.contains(&letters(fragment));
        let guess = self.nearest_anchor(doc, fragment, fragments);
        let hint = guess.map(|guess| format!("; the nearest is `#{guess}`")).unwrap_or_default();
        let written = link.subject.end - written_fragment(doc, link).len()..link.subject.end;
        let repoint = |to| Fix::replace(Safety::Unsafe, format!("point it at `#{to}`"), &doc.path, written, to);
        finding(format!("{file} has no heading or id `#{fragment}`{hint}"))
            .with_label(removal.unwrap_or_else(|| "no such heading".to_owned()))
            .with_fix(guess.map(repoint))
            .with_severity(if is_nearly_right { Severity::Medium } else { DEAD_ANCHOR.severity })
    }

    fn nearest_anchor<'f>(&self, doc: &Doc, fragment: &str, fragments: &'f Fragments) -> Option<&'f str> {
        let compared = self.compared.get(doc.path.clone(), AtomicUsize::default);
        if compared.fetch_add(fragments.anchors.len(), Ordering::Relaxed) >= COMPARISONS_IN_A_DOC {
            return None;
        }
        nearest(fragment, fragments.anchors.iter().map(String::as_str))
    }
}

/// What a fragment can name in one version of a file.
struct Fragments {
    lines: usize,
    /// None in a file that is not Markdown.
    anchors: BTreeSet<String>,
}

impl Fragments {
    fn of(path: &str, text: &Text) -> Self {
        let source = text.as_str();
        let anchors = if is_markdown(path) { anchors::of(&Document::parse(source), source) } else { BTreeSet::new() };
        Self { lines: source.lines().count(), anchors }
    }

    fn has(&self, fragment: &str) -> bool {
        if let Some(line) = line_number(fragment) {
            return line <= self.lines;
        }
        let name = fragment.to_lowercase();
        name == "top" || self.anchors.contains(name.strip_prefix("user-content-").unwrap_or(&name))
    }
}

fn written_fragment<'d>(doc: &'d Doc, link: &Reference) -> &'d str {
    doc.at(&link.subject).split_once('#').map_or("", |(_, fragment)| fragment)
}

/// The first line of `L10`, `L10-L20` or `L10C3`.
fn line_number(fragment: &str) -> Option<usize> {
    let numbers = fragment.strip_prefix('L')?;
    if !numbers.chars().all(|character| character.is_ascii_digit() || "-LC".contains(character)) {
        return None;
    }
    numbers.split(['-', 'C']).next()?.parse().ok()
}

/// Other renderers make other slugs of the same letters, and a reader finds the heading anyway.
fn letters(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
