//! A reference that the `docs` audit calls dead needs no second finding here.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::audits::docs::{DEAD_LINK, DEAD_PATH, Doc, Docs};
use crate::audits::kit::{Audit, Context, Focus};
use crate::config::RuleSetting;
use crate::finding::{Finding, Location, Severity};
use crate::formats::Span;

/// Of findings about these spans of a doc, those on which `docs` is silent in this run.
pub fn not_in_docs(found: Vec<(Span, Finding)>, doc: &Doc, cx: &Context) -> Result<Vec<Finding>> {
    let dead = dead_references(found.iter().map(|(span, _)| span), doc, cx)?;
    let is_dead = |Location { span, .. }: &Location| {
        dead.get(dead.partition_point(|other| other.span.end <= span.start))
            .is_some_and(|other| other.span.start < span.end)
    };
    Ok(found.into_iter().map(|(_, finding)| finding).filter(|finding| !is_dead(&finding.location)).collect())
}

/// Sorted by place.
fn dead_references<'a>(spans: impl Iterator<Item = &'a Span>, doc: &Doc, cx: &Context) -> Result<Vec<Location>> {
    let is_shown = |rule| cx.config.setting_for(rule).and_then(RuleSetting::severity) != Some(Severity::Note);
    let mut wanted = vec![&DEAD_PATH, &DEAD_LINK];
    wanted.retain(|rule| cx.wants(rule) && is_shown(*rule));
    // To `docs`, a `#fragment` or a `:line` is part of the subject.
    let links: BTreeMap<_, _> = doc.markdown.links.iter().map(|link| (link.span.start, &link.span)).collect();
    let spellings = |span: &'a Span| {
        let inline = doc.block_at(span.start).and_then(|block| block.inline_at(span.start)).map(|inline| &inline.span);
        let around = [Some(span), inline, links.get(&span.start).copied()];
        around.map(|span| span.map(|span| doc.at(span).to_owned()))
    };
    let subjects: BTreeSet<_> = spans.flat_map(spellings).flatten().collect();
    if wanted.is_empty() || subjects.is_empty() {
        return Ok(Vec::new());
    }
    let focus = Focus::Subjects(&BTreeMap::from([(doc.path.clone(), subjects)]));
    let findings = Docs.check(&Context { wanted: &wanted, ..*cx }, &focus)?.findings.into_iter();
    let reported = findings.filter(|finding| wanted.contains(&finding.rule) && !finding.is_note());
    let mut places: Vec<_> = reported.map(|finding| finding.location).collect();
    places.sort();
    Ok(places)
}
