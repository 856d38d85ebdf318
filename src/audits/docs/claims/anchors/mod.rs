//! `#fragment` links: whether the heading, id or line is there.

mod excuses;
mod fragments;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use self::fragments::{Fragments, count_lines, line_number, may_have_lost_an_anchor};
use super::{Affected, ClaimKind, Decision, Resolution, ResolutionOf, UNPROVEN, Unresolved, cited_text};
use crate::audits::docs::classify;
use crate::audits::docs::doc_index::DocTopic;
use crate::audits::docs::edits::{self, Versions};
use crate::audits::docs::life::{Life, Moment};
use crate::audits::docs::memo::Memo;
use crate::audits::docs::references::{PathForm, Reference, References};
use crate::audits::docs::resolver::{PageLinks, PathMatch, is_a_route};
use crate::audits::docs::sites;
use crate::audits::docs::sites::route_declarations;
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, DocKind};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::base::wording::{counted, nearest};
use crate::finding::{CitedTarget, Finding, Fix, Reason, Rule, Safety, Severity};
use crate::formats::Span;
use crate::formats::markdown::is_markdown;
use crate::formats::parts::FilePart;
use crate::formats::site_syntax::SiteSyntax;
use crate::formats::slugs::SlugStyle;
use crate::git::{self, ObjectId, PastCommit, TouchKind};
use crate::snapshot::{Base, Unreadable};
use std::cell::LazyCell;

pub static DEAD_ANCHOR: Rule = Rule {
    id: "docs/dead-anchor",
    summary: "A link's `#fragment` names no heading, id or line of its file.",
    explanation: "\
A fragment may be a heading's id, a `{#id}` or its kin, an HTML `id` or `name`, or a line such as `#L10`. A heading's id is the one \
that the site's generator makes, and outside a site GitHub's. A page that includes other content may have any id.

The finding is high when the fragment has led somewhere since the link was written, and for any dead fragment in an agent doc. Another \
dead fragment is medium when it is known how the doc is rendered, and is otherwise left alone.

Point the link at the heading's new name. The nearest one is offered as an unsafe fix.",
    example: "See [testing](CONTRIBUTING.md#tests).    (after that heading became \"Running the tests\")",
    ..Rule::DEFAULTS
};

static NO_TARGET: Reason = Reason::new("no-target", "the link does not lead exactly to a file");
static OTHER_SLUG: Reason =
    Reason::new("other-slug", "a heading has the same letters, and the site's generator may make this slug of it");
static HAS_INCLUDES: Reason = Reason::new("has-includes", "its page includes other content, which may have any id");
static NOT_A_HEADING: Reason =
    Reason::new("not-a-heading", "the fragment is a route or a search, or its file has no headings");

/// How the ids start that sites give to footnotes, tabs, lines of code and parameters.
const GENERATED_IDS: [&str; 5] = ["fn:", "fnref", "footnote-", "__", "param-"];
/// For a link that did not work when it was written, how many of its file's latest versions are tried.
const VERSIONS_SEARCHED: usize = 20;
/// Headings compared with one doc's dead anchors. Past this, no nearest heading is offered.
const COMPARISONS_IN_A_DOC: usize = 200_000;

static FRAGMENT_LINKS: DocTopic<String> = DocTopic { name: "fragments", derive: links_with_a_fragment };

pub struct Anchors<'a> {
    view: View<'a>,
    now: Memo<(String, SlugStyle), Result<Fragments, Unreadable>>,
    earlier: Memo<(ObjectId, String, SlugStyle), Option<Fragments>>,
    /// For each target, the [`letters`] of its anchors.
    spellings: Memo<(String, SlugStyle), BTreeSet<String>>,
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
        let (mut affected, view) = (Affected::by_routes(&base.change), &self.view);
        let links =
            LazyCell::new(|| view.doc_index.look_up(&FRAGMENT_LINKS, &view.doc_index.docs()).concat().to_lowercase());
        for file in base.change.files().iter().filter(|file| edits::is_edit(file)) {
            let (path, versions) = (&file.path, Versions::of(&base.change, file));
            let may_break_a_link = |old: &Text, new: &Text| {
                let is_linked_by_name = links.contains(&sites::page_name(path).to_lowercase());
                let has_another_name = sites::is_an_index(path) || !route_declarations(new.as_str()).is_empty();
                let parsed = |text| Doc::parsed(&view.cx, path, DocKind::Other, text);
                (is_linked_by_name || has_another_name) && may_have_lost_an_anchor(&parsed(old), &parsed(new))
            };
            if is_markdown(path) && versions.may_differ(may_break_a_link) {
                affected.add_page_name(path);
                affected.every_doc |= versions.may_differ(|_, new| !route_declarations(new.as_str()).is_empty());
            } else if versions.may_differ(|old, new| count_lines(new) < count_lines(old)) {
                affected.add_file_name(path, "#");
                affected.add_file_name(path, "?");
            }
        }
        affected
    }

    fn learn(&self, doc: &Doc) {
        self.view.doc_index.learn(&FRAGMENT_LINKS, doc);
    }

    fn cited_text(doc: &Doc) -> Option<String> {
        Some(links_with_a_fragment(doc))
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
        let page = PageLinks::new(&self.view.paths, doc, doc_path);
        links.iter().map(|link| self.resolve_one(doc, &page, link)).collect()
    }

    fn target(_: &Reference, found: &FileFragment) -> Option<CitedTarget> {
        Some(CitedTarget::Part { path: found.target.clone(), part: FilePart::Fragment(found.fragment.clone()) })
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        let (doc, missing) = (unresolved.doc, unresolved.problem);
        let page = PageLinks::new(&self.view.paths, doc, &doc.path);
        let style = slug_style(&page, &missing.target);
        let fragments = self.fragments(&missing.target, style);
        let fragments = match &*fragments {
            Ok(fragments) => fragments,
            Err(unreadable) => return Decision::Skip(unreadable.about(&missing.target)),
        };
        let is_forge_markdown = || {
            let is_a_path = unresolved.claim.path.is_empty() || !is_a_route(&unresolved.claim.path);
            is_a_path && fragments.syntax == SiteSyntax::None && self.view.classifier.is_rendered_by_the_forge(doc)
        };
        let site = page.site();
        let is_on_its_site = site.is_known() && style != SlugStyle::GitHub;
        let is_from_a_site = || fragments.syntax != SiteSyntax::None && self.view.classifier.may_be_a_copy(doc);
        let is_exact = (doc.is_for_agents() && !is_from_a_site())
            || self.view.is_of_a_base()
            || (!site.is_known() && is_forge_markdown());
        let slugs_are_known = is_exact || (is_on_its_site && style != SlugStyle::Unknown);
        if !slugs_are_known && self.is_nearly_there(missing, fragments) {
            return Decision::Silent(&OTHER_SLUG);
        }
        if let Some(reason) = self.excuse_despite_proof(missing, fragments) {
            return Decision::Silent(reason);
        }
        let removal = self.describe_removal(unresolved.evidence.life, unresolved.claim, missing, style);
        if removal.is_none()
            && let Some(reason) = self.excuse_without_proof(unresolved, &page, fragments)
        {
            return Decision::Silent(reason);
        }
        let has_only_its_own_ids =
            fragments.syntax < SiteSyntax::Components && !site.has_global_labels() && !site.is_a_partial(&doc.path);
        if removal.is_none() && !is_exact && !(is_on_its_site && has_only_its_own_ids) {
            return Decision::Silent(&UNPROVEN);
        }
        Decision::Report(Box::new(self.finding(doc, unresolved.claim, missing, fragments, removal)))
    }
}

fn links_with_a_fragment(doc: &Doc) -> String {
    cited_text::of_references(doc, |link| link.form == PathForm::Link && !written_fragment(doc, link).is_empty())
}

impl<'a> Anchors<'a> {
    fn resolve_one(&self, doc: &Doc, page: &PageLinks, link: &Reference) -> ResolutionOf<'a, Self> {
        let PathMatch::Exact(reading) = page.follow(link) else { return Resolution::Unknown(&NO_TARGET) };
        // The forge shows a folder's README below its files.
        let mut targets = [repo_path::child(&reading.path, "README.md"), reading.path].into_iter();
        let Some(target) = targets.find(|path| self.is_a_file(path)) else { return Resolution::Unknown(&NO_TARGET) };
        let fragment = percent_decode_str(written_fragment(doc, link)).decode_utf8_lossy().into_owned();
        let style = slug_style(page, &target);
        let is_made_by_the_site = style != SlugStyle::GitHub && GENERATED_IDS.iter().any(|it| fragment.starts_with(it));
        if fragment.contains(['/', '=', '~'])
            || is_made_by_the_site
            || (!is_markdown(&target) && line_number(&fragment).is_none())
        {
            return Resolution::Unknown(&NOT_A_HEADING);
        }
        match &*self.fragments(&target, style) {
            Ok(fragments) if fragments.has(&fragment) => Resolution::Holds(FileFragment { target, fragment }),
            Ok(fragments) if fragments.syntax == SiteSyntax::Includes => Resolution::Unknown(&HAS_INCLUDES),
            Ok(_) => Resolution::Fails(FileFragment { target, fragment }),
            Err(unreadable) => Resolution::Unreadable(unreadable.about(&target)),
        }
    }

    fn is_a_file(&self, path: &str) -> bool {
        self.view.cx.snapshot.entry(path).is_some_and(|entry| entry.kind.is_file())
    }

    fn fragments(&self, path: &str, style: SlugStyle) -> Arc<Result<Fragments, Unreadable>> {
        let (snapshot, cache) = (self.view.cx.snapshot, self.view.histories.cache());
        self.now.get((path.to_owned(), style), || {
            let question = snapshot.entry(path).and_then(|entry| entry.id).map(|blob| ("fragments", path, blob, style));
            if let Some(fragments) = question.and_then(|question| cache.get(question)) {
                return Ok(fragments);
            }
            let fragments = Fragments::of(path, &snapshot.text(path)?, style);
            question.into_iter().for_each(|question| cache.put(question, &fragments));
            Ok(fragments)
        })
    }

    /// Whether the link led to its fragment at that moment. A path has one meaning, and a route is taken to have
    /// led where it does now, so no other file need be listed.
    fn worked_at(&self, moment: &Moment, link: &Reference, missing: &FileFragment, style: SlugStyle) -> bool {
        let past = self.view.cx.past;
        let is_a_path = link.variable.is_none() && !link.path.starts_with('/') && !is_a_route(&link.path);
        let target = if link.path.is_empty() {
            Some(moment.doc_path.clone())
        } else if is_a_path {
            repo_path::join(repo_path::parent(&moment.doc_path), &link.path)
        } else {
            Some(missing.target.clone())
        };
        let Some(target) = target else { return false };
        let Ok(Some(blob)) = past.blob_at(moment.commit, &target) else { return false };
        let read = || Some(Fragments::of(&target, &Text::decode(past.read_blob(&target, blob).ok()?), style));
        let then = self.earlier.get((blob, target.clone(), style), read);
        Option::as_ref(&then).is_some_and(|then| then.has(&missing.fragment))
    }

    /// When the fragment went, if the link has worked since it was written.
    fn describe_removal(
        &self,
        life: Life,
        link: &Reference,
        missing: &FileFragment,
        style: SlugStyle,
    ) -> Option<String> {
        if life.bases().any(|(_, moment)| self.worked_at(&moment, link, missing, style)) {
            return Some("removed by this change".to_owned());
        }
        let birth = life.birth()?;
        let period = self.view.cx.past.history()?.back_to(Some(birth.commit));
        let edits = period.touches(&missing.target).filter(|it| it.kind != TouchKind::Removed);
        let edits: Vec<_> =
            edits.map(|touch| *touch.commit).take_while(|commit| commit.is_after(&birth.commit)).collect();
        let ids: Vec<_> = edits.iter().map(|commit| commit.id).collect();
        let question = ("fragment", birth.moment(), ids, &link.path, &missing.target, &missing.fragment, style);
        self.view.histories.cache().get_or_insert(question, || {
            let worked_at = |moment: &Moment| self.worked_at(moment, link, missing, style);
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
        let spellings = self
            .spellings
            .get((target.clone(), fragments.style), || fragments.anchors.iter().map(|it| letters(it)).collect());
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
        let severity = if classify::may_be_a_fixture(doc) {
            Severity::Low
        } else if removal.is_some() || (doc.is_for_agents() && !self.view.classifier.may_be_a_copy(doc)) {
            DEAD_ANCHOR.severity
        } else {
            Severity::Medium
        };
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

/// A page's ids are its site's only for a link from that site.
fn slug_style(page: &PageLinks, target: &str) -> SlugStyle {
    if page.site().section_of(target).is_some() { page.site().slugs() } else { SlugStyle::GitHub }
}

fn written_fragment<'d>(doc: &'d Doc, link: &Reference) -> &'d str {
    doc.at(&link.subject).split_once('#').map_or("", |(_, fragment)| fragment)
}

/// Other renderers make other slugs of the same letters, and a reader finds the heading anyway.
fn letters(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
