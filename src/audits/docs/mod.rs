//! The `docs` audit: paths, links, commands and symbols that Markdown cites.

mod claims;
pub mod classify;
pub mod config;
mod doc;
mod doc_index;
mod driver;
mod edits;
#[cfg(test)]
mod fuzz;
mod life;
mod memo;
pub mod mention;
mod references;
mod renames;
mod resolver;
mod sentence;
pub mod sites;
mod source;
mod survey;
mod view;
#[rustfmt::skip]
mod vocabulary;
mod why;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::Result;

pub use self::claims::links::DEAD_LINK;
pub use self::claims::paths::DEAD_PATH;
pub use self::claims::paths::removal::{Fate, Successor};
pub use self::doc::{Doc, DocKind};
pub use self::driver::CitationRequest;
use self::driver::KindEntry;
pub use self::renames::PathFates;
pub use self::survey::{DocSurvey, survey};
use super::kit::{Audit, Context, Focus, Presence};
use crate::config::Config;
use crate::finding::{DocCitation, DocExplanation, Outcome, ResolvedClaim, Rule};
use crate::formats::Span;
use crate::snapshot::{Change, Snapshot};

fn claim_kinds<'a>() -> Vec<KindEntry<'a>> {
    vec![
        KindEntry::of::<claims::paths::Paths>(),
        KindEntry::of::<claims::links::Links>(),
        KindEntry::of::<claims::anchors::Anchors>(),
        KindEntry::of::<claims::targets::Targets>(),
        KindEntry::of::<claims::tasks::Tasks>(),
        KindEntry::of::<claims::versions::ManifestVersions>(),
        KindEntry::of::<claims::dependencies::Dependencies>(),
        KindEntry::of::<claims::lists::FolderLists>(),
        KindEntry::of::<claims::lines::LineNumbers>(),
        KindEntry::of::<claims::symbols::Symbols>(),
        KindEntry::of::<claims::imports::Imports>(),
        KindEntry::of::<claims::names::Names>(),
    ]
}

/// A rule that two kinds report stands with the later one, which declares it.
static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    let mut rules = Vec::new();
    for rule in claim_kinds().iter().flat_map(|kind| kind.rules) {
        rules.retain(|earlier| earlier != rule);
        rules.push(*rule);
    }
    rules
});

pub fn explain(cx: &Context, path: &str) -> Result<DocExplanation> {
    why::explain(cx, path, &claim_kinds())
}

/// For each of some docs, what the claims that overlap these spans refer to. No history is read.
pub fn resolve_claims_at(cx: &Context, places: &BTreeMap<&str, Vec<Span>>) -> BTreeMap<String, Vec<ResolvedClaim>> {
    driver::resolve_at(cx, places, &claim_kinds())
}

pub fn citations<'a>(cx: &Context<'a>, request: CitationRequest<'a>) -> Vec<DocCitation> {
    driver::citations(cx, request, &claim_kinds())
}

/// What a check of everything finds in these docs.
pub fn check_only(cx: &Context, docs: &BTreeSet<String>) -> Outcome {
    driver::check(cx, &Focus::Everything, Some(docs), &claim_kinds())
}

pub struct Docs;

impl Audit for Docs {
    fn name(&self) -> &'static str {
        "docs"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &RULES
    }

    fn presence(&self, _: &Snapshot, _: &Config) -> Presence {
        Presence::On("it reads any Markdown".to_owned())
    }

    /// Any file may be cited. The kinds' triggers work out what the change did, and it usually stops there.
    fn is_affected_by(&self, change: &Change, _: &Context) -> bool {
        !change.files().is_empty()
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        Ok(driver::check(cx, focus, None, &claim_kinds()))
    }
}
