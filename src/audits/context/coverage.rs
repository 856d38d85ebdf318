//! Whether the docs kept up with the code that changed lately.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::activity::{Activity, RECENT_DAYS};
use super::map::Subsystem;
use super::{layout, map, overlap, rules};
use crate::audits::docs::Doc;
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::base::wording::counted;
use crate::finding::{Finding, Outcome};
use crate::formats::markdown::{BlockKind, InlineKind};
use crate::formats::span_of;

const FILES_NAMED: usize = 5;
/// A path with one of these is a glob or a template, and names no one file.
const PLACEHOLDER_MARKS: [char; 3] = ['*', '{', '<'];

/// A subsystem, or a directory that a doc cites, whose code changed lately.
pub struct ChangedArea {
    pub name: String,
    /// The doc that should have changed with it.
    pub doc: String,
    pub changed_files: Vec<String>,
    /// Whether the doc changed lately too.
    pub is_covered: bool,
    /// The spec that the map names for it, whether or not that exists.
    pub(super) wanted_spec: Option<String>,
}

impl ChangedArea {
    /// `None` if no code changed.
    pub(super) fn new(
        name: &str,
        doc: &str,
        changed: BTreeSet<&str>,
        activity: &Activity,
        cx: &Context,
    ) -> Option<Self> {
        let is_code =
            |path: &&str| *path != doc && !repo_path::is_within(path, layout::ROOT) && !cx.config.exclude.matches(path);
        let changed_files: Vec<_> = changed.into_iter().filter(is_code).map(str::to_owned).collect();
        if changed_files.is_empty() {
            return None;
        }
        let is_covered = activity.is_recent(doc);
        Some(Self { name: name.to_owned(), doc: doc.to_owned(), changed_files, is_covered, wanted_spec: None })
    }

    pub(super) fn of(subsystem: &Subsystem, map: &Doc, cx: &Context, activity: &Activity) -> Option<Self> {
        let spec = subsystem.spec.as_deref().and_then(|spec| layout::find_document(cx.snapshot, spec));
        let changed = activity.changed_in(&subsystem.patterns);
        let area = Self::new(&subsystem.name, spec.as_deref().unwrap_or(&map.path), changed, activity, cx)?;
        Some(Self { wanted_spec: subsystem.spec.as_deref().and_then(layout::spec_path), ..area })
    }

    /// The first few changed files.
    pub fn sample(&self) -> String {
        let named = &self.changed_files[..self.changed_files.len().min(FILES_NAMED)];
        match self.changed_files.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }
}

pub fn check_subsystems(map: &Doc, cx: &Context, outcome: &mut Outcome) {
    if !cx.wants(&rules::OUTDATED_DOCS) {
        return;
    }
    let subsystems = map::subsystems(map);
    if subsystems.is_empty() {
        let forms = "a table with Subsystem and Pattern columns, or a section with a Root or Owner";
        return outcome.skip(&rules::OUTDATED_DOCS, format!("`{}` defines no subsystem by {forms}", map.path));
    }
    let activity = match Activity::read(cx) {
        Ok(activity) => activity,
        Err(gap) => return outcome.skip(&rules::OUTDATED_DOCS, gap),
    };
    for subsystem in &subsystems {
        let Some(area) = ChangedArea::of(subsystem, map, cx, &activity).filter(|area| !area.is_covered) else {
            continue;
        };
        let ChangedArea { name, doc, changed_files, .. } = &area;
        let files = counted(changed_files.len(), "file");
        let message =
            format!("{files} of {name} changed in the last {RECENT_DAYS} days, and `{doc}` did not\n{}", area.sample());
        let finding = Finding::new(&rules::OUTDATED_DOCS, map.location(&subsystem.span), name, message)
            .with_help(format!("review `{doc}` against these changes"));
        outcome.report(finding.caused_by_all(changed_files).caused_by(doc));
    }
}

/// The specs that a doc names and that do not exist. The map's generator names one for every subsystem
/// before anyone writes it, so these are not dead paths.
pub fn missing_specs(doc: &Doc, cx: &Context) -> Result<Vec<Finding>> {
    let prose = doc.markdown.blocks.iter().filter(|block| !matches!(block.kind, BlockKind::Code { .. }));
    let inlines = prose.flat_map(|block| &block.inlines);
    let inlines = inlines.filter(|inline| inline.kind != InlineKind::Html && !inline.struck_out && !inline.in_link);
    let links = doc.markdown.links.iter().filter(|link| !link.struck_out).map(|link| &link.span);
    let mut spans: Vec<_> = inlines.map(|inline| &inline.span).chain(links).collect();
    spans.sort_by_key(|span| span.start);
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    for written in spans.into_iter().flat_map(|span| map::path_words(doc.at(span))) {
        let Some(path) = layout::spec_path(written) else { continue };
        if written.contains(PLACEHOLDER_MARKS) {
            continue;
        }
        if layout::find_document(cx.snapshot, written).is_none() && seen.insert(path.clone()) {
            let span = span_of(written, doc.source());
            let finding =
                Finding::new(&rules::MISSING_SPEC, doc.location(&span), written, format!("there is no `{written}`"));
            found.push((span, finding.with_help("write the spec, or stop naming it").caused_by(path)));
        }
    }
    overlap::not_in_docs(found, doc, cx)
}
