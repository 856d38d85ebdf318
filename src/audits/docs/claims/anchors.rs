//! `#fragment` links: whether the heading, id or line is there.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::{Affected, ClaimKind, Decision, Resolution, ResolutionOf, UNPROVEN, Unresolved};
use crate::audits::docs::Doc;
use crate::audits::docs::edits::{self, Versions};
use crate::audits::docs::life::{Life, Moment};
use crate::audits::docs::memo::Memo;
use crate::audits::docs::references::{PathForm, Reference, References};
use crate::audits::docs::resolver::PathMatch;
use crate::audits::docs::view::View;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::base::wording::{counted, nearest};
use crate::finding::{CitedTarget, Finding, Fix, Reason, Rule, Safety, Severity};
use crate::formats::markdown::{Document, is_markdown};
use crate::formats::parts::FilePart;
use crate::formats::{Span, anchors};
use crate::git::{self, ObjectId, PastCommit, TouchKind};
use crate::snapshot::{Base, Unreadable};

pub static DEAD_ANCHOR: Rule = Rule {
    id: "docs/dead-anchor",
    summary: "A link's `#fragment` names no heading, id or line of its file.",
    explanation: "\
A fragment may be a heading's slug as GitHub makes it, a `{#id}`, an HTML `id` or `name`, or a line such as `#L10`.

The finding is high when the fragment has led somewhere since the link was written, and for any dead fragment in an agent doc. It is \
medium when it differs from a slug only in punctuation, and for another dead fragment in a doc that GitHub renders. A site generator \
makes slugs of its own, so in its pages the rest are left alone.

Point the link at the heading's new name. The nearest one is offered as an unsafe fix.",
    example: "See [testing](CONTRIBUTING.md#tests).    (after that heading became \"Running the tests\")",
    ..Rule::DEFAULTS
};

static NO_TARGET: Reason = Reason::new("no-target", "the link does not lead exactly to a file");
static OTHER_SLUG: Reason =
    Reason::new("other-slug", "a heading has the same letters, and the site's generator may make this slug of it");
static NOT_A_HEADING: Reason =
    Reason::new("not-a-heading", "the fragment is a route or a search, or its file has no headings");

/// For a link that did not work when it was written, how many of its file's latest versions are tried.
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

    type At<'b> = Anchors<'b>;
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

    fn life_span(doc: &Doc, link: &Reference) -> Span {
        link.life_span(doc, link.subject.end)
    }

    fn resolve(&self, doc: &Doc, doc_path: &str, links: &[Reference]) -> Vec<ResolutionOf<'a, Self>> {
        links.iter().map(|link| self.resolve_one(doc, doc_path, link)).collect()
    }

    fn target(_: &Reference, found: &FileFragment) -> Option<CitedTarget> {
        Some(CitedTarget::Part { path: found.target.clone(), part: FilePart::Fragment(found.fragment.clone()) })
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        let (doc, missing) = (unresolved.doc, unresolved.problem);
        let fragments = self.fragments(&missing.target);
        let fragments = match &*fragments {
            Ok(fragments) => fragments,
            Err(unreadable) => return Decision::Skip(unreadable.about(&missing.target)),
        };
        let slugs_are_known = doc.is_for_agents() || self.view.classifier.is_rendered_by_the_forge(doc);
        if !slugs_are_known && self.is_nearly_there(missing, fragments) {
            return Decision::Silent(&OTHER_SLUG);
        }
        let removal = self.describe_removal(unresolved.evidence.life, unresolved.claim, missing);
        if removal.is_none() && !slugs_are_known {
            return Decision::Silent(&UNPROVEN);
        }
        Decision::Report(Box::new(self.finding(doc, unresolved.claim, missing, fragments, removal)))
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

    /// Whether the link led to its fragment at that moment. A link has one meaning, so no other file need be listed.
    fn worked_at(&self, moment: &Moment, link: &Reference, fragment: &str) -> bool {
        let directory = if link.path.starts_with('/') { "" } else { repo_path::parent(&moment.doc_path) };
        let target =
            if link.path.is_empty() { Some(moment.doc_path.clone()) } else { repo_path::join(directory, &link.path) };
        let Some(target) = target else { return false };
        let past = self.view.cx.past;
        let Ok(Some(blob)) = past.blob_at(moment.commit, &target) else { return false };
        let read = || Some(Fragments::of(&target, &Text::decode(past.read_blob(&target, blob).ok()?)));
        Option::as_ref(&self.earlier.get((blob, target.clone()), read)).is_some_and(|then| then.has(fragment))
    }

    /// When the fragment went, if the link has worked since it was written.
    fn describe_removal(&self, life: Life, link: &Reference, missing: &FileFragment) -> Option<String> {
        if life.bases().any(|(_, moment)| self.worked_at(&moment, link, &missing.fragment)) {
            return Some("removed by this change".to_owned());
        }
        let birth = life.birth()?;
        let period = self.view.cx.past.history()?.back_to(Some(birth.commit));
        let edits = period.touches(&missing.target).filter(|it| it.kind != TouchKind::Removed);
        let edits: Vec<_> =
            edits.map(|touch| *touch.commit).take_while(|commit| commit.is_after(&birth.commit)).collect();
        let ids: Vec<_> = edits.iter().map(|commit| commit.id).collect();
        let question = ("fragment", birth.moment(), ids, &link.path, &missing.target, &missing.fragment);
        self.view.histories.cache().get_or_insert(question, || {
            let worked_at = |moment: &Moment| self.worked_at(moment, link, &missing.fragment);
            let worked_before = |edit: &&PastCommit| life.moment_before(edit).is_some_and(|moment| worked_at(&moment));
            let worked_at_birth = worked_at(&birth.moment());
            // A search by halves, since each step parses a version of the file.
            let removal = if worked_at_birth {
                edits.get(edits.partition_point(|edit| !worked_before(&edit)))
            } else {
                edits.iter().take(VERSIONS_SEARCHED).find(worked_before)
            };
            if let Some(edit) = removal {
                return Some(format!("removed in {}", git::short(edit.id)));
            }
            if worked_at_birth || life.rebase().is_some_and(|it| worked_at(&it.from) && !worked_at(&it.onto)) {
                return Some(format!("removed since this was written in {}", git::short(birth.commit.id)));
            }
            None
        })
    }

    /// Whether some anchor of the file has the same letters, as another renderer's slug would.
    fn is_nearly_there(&self, FileFragment { target, fragment }: &FileFragment, fragments: &Fragments) -> bool {
        let spellings = self.spellings.get(target.clone(), || fragments.anchors.iter().map(|it| letters(it)).collect());
        spellings.contains(&letters(fragment))
    }

    fn finding(
        &self,
        doc: &Doc,
        link: &Reference,
        missing: &FileFragment,
        fragments: &Fragments,
        removal: Option<String>,
    ) -> Finding {
        let FileFragment { target, fragment } = missing;
        let file = if *target == doc.path { "this file".to_owned() } else { format!("`{target}`") };
        let finding = |message| {
            Finding::new(&DEAD_ANCHOR, doc.location(&link.subject), doc.at(&link.subject), message).caused_by(target)
        };
        let severity = if removal.is_some() || doc.is_for_agents() { DEAD_ANCHOR.severity } else { Severity::Medium };
        if line_number(fragment).is_some() {
            let lines = counted(fragments.lines, "line");
            let finding = finding(format!("`#{fragment}` is past the end of {file}, which has {lines}"));
            return finding.with_label("no such line").with_severity(severity);
        }
        let is_nearly_right = removal.is_none() && self.is_nearly_there(missing, fragments);
        let history = removal.as_ref().map(|removal| format!(": it was {removal}")).unwrap_or_default();
        let guess = self.nearest_anchor(doc, fragment, fragments);
        let hint = guess.map(|guess| format!("; the nearest is `#{guess}`")).unwrap_or_default();
        let written = link.subject.end - written_fragment(doc, link).len()..link.subject.end;
        let repoint = |to| Fix::replace(Safety::Unsafe, format!("point it at `#{to}`"), &doc.path, written, to);
        finding(format!("{file} has no heading or id `#{fragment}`{history}{hint}"))
            .with_label(removal.unwrap_or_else(|| "no such heading".to_owned()))
            .with_fix(guess.map(repoint))
            .with_severity(if is_nearly_right { Severity::Medium } else { severity })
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
        matches!(name.as_str(), "top" | "readme")
            || self.anchors.contains(name.strip_prefix("user-content-").unwrap_or(&name))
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
