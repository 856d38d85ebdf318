//! `#fragment` links: whether the heading, id or line is there.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use percent_encoding::percent_decode_str;

use super::memo::Memo;
use super::{Doc, rules};
use crate::base::text::Text;
use crate::base::wording::{counted, nearest};
use crate::finding::{Finding, Fix, Safety, Severity};
use crate::formats::markdown::{Document, is_markdown};
use crate::formats::{Span, anchors};
use crate::git;
use crate::git::{ObjectId, TouchKind};
use crate::snapshot::{Past, Snapshot, Unreadable};

/// Headings change with most edits, so only the latest versions of a file are searched.
const VERSIONS_SEARCHED: usize = 20;
/// Headings compared with one doc's dead anchors. Past this, no nearest heading is offered.
const COMPARISONS_IN_A_DOC: usize = 200_000;

/// What a fragment can name in one version of a file.
#[derive(PartialEq)]
pub struct Targets {
    lines: usize,
    /// `None` for a file that is not Markdown.
    anchors: Option<BTreeSet<String>>,
}

impl Targets {
    pub fn of(path: &str, text: &Text) -> Self {
        let source = text.as_str();
        Self {
            lines: source.lines().count(),
            anchors: is_markdown(path).then(|| anchors::of(&Document::parse(source), source)),
        }
    }

    /// Whether a fragment that `earlier` had could be missing here.
    pub fn lacks_some_of(&self, earlier: &Self) -> bool {
        matches!((&self.anchors, &earlier.anchors), (Some(now), Some(then)) if !now.is_superset(then))
    }

    fn has(&self, fragment: &str) -> bool {
        match (line_number(fragment), &self.anchors) {
            (Some(line), _) => line <= self.lines,
            (None, Some(anchors)) => {
                let name = fragment.to_lowercase();
                name == "top" || anchors.contains(name.strip_prefix("user-content-").unwrap_or(&name))
            }
            (None, None) => true,
        }
    }
}

/// The first line of `L10`, `L10-L20` or `L10C3`.
fn line_number(fragment: &str) -> Option<usize> {
    let numbers = fragment
        .strip_prefix('L')
        .filter(|rest| rest.chars().all(|character| character.is_ascii_digit() || "-LC".contains(character)))?;
    numbers.split(['-', 'C']).next()?.parse().ok()
}

/// Other renderers make other slugs of the same letters, and a reader finds the heading anyway.
fn letters(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A link whose file exists and whose fragment does not.
#[derive(Debug, Clone, PartialEq)]
pub struct Unanchored {
    target: String,
    fragment: String,
}

pub struct Anchors<'a> {
    snapshot: &'a Snapshot,
    now: Memo<String, Result<Targets, Unreadable>>,
    earlier: Memo<(ObjectId, String), Option<Targets>>,
    /// For each target, the [`letters`] of its anchors.
    spellings: Memo<String, BTreeSet<String>>,
    /// For each doc, the comparisons made so far.
    compared: Memo<String, AtomicUsize>,
}

impl<'a> Anchors<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            now: Memo::default(),
            earlier: Memo::default(),
            spellings: Memo::default(),
            compared: Memo::default(),
        }
    }

    pub fn missing(&self, link: &str, target: &str) -> Result<Option<Unanchored>, Unreadable> {
        let fragment = link.split_once('#').map(|(_, fragment)| percent_decode_str(fragment).decode_utf8_lossy());
        // Anything with these in it is a route or a text fragment, not a heading.
        let Some(fragment) = fragment.filter(|fragment| !fragment.is_empty() && !fragment.contains(['/', '=', '~']))
        else {
            return Ok(None);
        };
        if !self.snapshot.entry(target).is_some_and(|entry| entry.kind.is_file())
            || (!is_markdown(target) && line_number(&fragment).is_none())
        {
            return Ok(None);
        }
        let targets = self.targets(target);
        let is_there = targets.as_ref().as_ref().map_err(Clone::clone)?.has(&fragment);
        Ok((!is_there).then(|| Unanchored { target: target.to_owned(), fragment: fragment.into_owned() }))
    }

    fn targets(&self, path: &str) -> std::sync::Arc<Result<Targets, Unreadable>> {
        self.now.get(path.to_owned(), || self.snapshot.text(path).map(|text| Targets::of(path, &text)))
    }

    pub fn finding(
        &self,
        past: &Past,
        doc: &Doc,
        link: &Span,
        Unanchored { target, fragment }: &Unanchored,
    ) -> Option<Finding> {
        let had = |commit: ObjectId, path: &str| {
            let targets = self.earlier.get((commit, path.to_owned()), || {
                Some(Targets::of(path, &Text::decode(past.read_at(commit, path).ok()?)))
            });
            targets.as_ref().as_ref().is_some_and(|targets| targets.has(fragment))
        };
        let lost_now = past.bases().iter().any(|base| {
            base.change.get(target).is_some() && had(base.commit, base.change.renamed_from(target).unwrap_or(target))
        });
        let lost_earlier = || {
            let versions: Vec<_> = past
                .history()?
                .touches(target)
                .filter(|touch| touch.kind != TouchKind::Removed)
                .take(VERSIONS_SEARCHED)
                .collect();
            versions
                .windows(2)
                .find(|pair| had(pair[1].commit.id, target))
                .map(|pair| format!("removed in {}", git::short(pair[0].commit.id)))
        };
        let loss = if lost_now { Some("removed by this change".to_owned()) } else { lost_earlier() };
        if loss.is_none() && !doc.is_for_agents() {
            return None;
        }
        let targets = self.targets(target);
        let Targets { lines, anchors } = targets.as_ref().as_ref().ok()?;
        let file = if *target == doc.path { "this file".to_owned() } else { format!("`{target}`") };
        let finding =
            |message| Finding::new(&rules::DEAD_ANCHOR, doc.location(link), doc.at(link), message).caused_by(target);
        if line_number(fragment).is_some() {
            return Some(
                finding(format!("`#{fragment}` is past the end of {file}, which has {}", counted(*lines, "line")))
                    .with_label("no such line"),
            );
        }
        let count = anchors.as_ref().map_or(0, BTreeSet::len);
        let anchors = anchors.iter().flatten().map(String::as_str);
        let spellings = self.spellings.get(target.clone(), || anchors.clone().map(letters).collect());
        let is_nearly_right = loss.is_none() && spellings.contains(&letters(fragment));
        let compared = self.compared.get(doc.path.clone(), AtomicUsize::default).fetch_add(count, Ordering::Relaxed);
        let guess = (compared < COMPARISONS_IN_A_DOC).then(|| nearest(fragment, anchors)).flatten();
        let hint = guess.map(|guess| format!("; the nearest is `#{guess}`")).unwrap_or_default();
        let written = link.start + doc.at(link).find('#')? + 1..link.end;
        let finding = finding(format!("{file} has no heading or id `#{fragment}`{hint}"))
            .with_label(loss.unwrap_or_else(|| "no such heading".to_owned()));
        let finding =
            finding.with_fix(guess.map(|guess| {
                Fix::replace(Safety::Unsafe, format!("point it at `#{guess}`"), &doc.path, written, guess)
            }));
        Some(if is_nearly_right { finding.with_severity(Severity::Medium) } else { finding })
    }
}
