//! Paths in code spans, prose, commands and trees, `@path` imports, and the globs of rule files.

mod finding;
mod removal;
mod run_bit;
pub(super) mod verdict;

use self::verdict::{MissingPath, RemovedPaths};
use super::tasks::DEAD_COMMAND;
use super::{Affected, Claim, ClaimKind, Decision, Resolution, ResolutionOf, Unresolved};
use crate::audits::docs::edits::{self, Versions};
use crate::audits::docs::imports::Imported;
use crate::audits::docs::references::{PathForm, Reference, References};
use crate::audits::docs::resolver::{PathMatch, Reading};
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, classify};
use crate::finding::Rule;
use crate::formats::Span;
use crate::snapshot::Base;

pub static DEAD_PATH: Rule = Rule {
    id: "docs/dead-path",
    summary: "A doc names a file or directory that is not there.",
    explanation: "\
Reads paths and globs in code spans, prose, shell blocks and directory trees, `@path` imports, and the `paths:`, `globs:` and `applyTo:` \
front matter of rule files. An agent that follows a dead path wastes its time, or makes the file anew.

The finding is high when the path once resolved or differs from a real one only by letter case, and for a dead import. It is medium, \
and only in agent docs, when the path never resolved but reads as a claim, such as one that starts in a real directory. A path that the \
doc forbids, calls removed or optional, or that git ignores, is never reported.

Correct the reference or remove it. The safe fix follows git's renames and mends letter case.",
    example: "Login lives in `src/auth/login.ts`.    (after `git mv src/auth/login.ts src/auth/session.ts`)",
    ..Rule::DEFAULTS
};

pub struct Paths<'a> {
    view: View<'a>,
    imported: Imported<'a>,
    removed: RemovedPaths<'a>,
}

#[derive(PartialEq)]
pub enum PathProblem {
    NotExact(PathMatch),
    /// A script that the doc runs is there, without its run bit.
    NotExecutable(Reading),
}

impl Paths<'_> {
    pub fn paths_and_links(&self, doc: &Doc) -> Vec<Reference> {
        self.with_true_imports(doc, doc.derived(References::of).paths.clone())
    }

    /// In a doc that no agent loads, `@path` is no import, only a way of pointing at a file.
    fn with_true_imports(&self, doc: &Doc, mut references: Vec<Reference>) -> Vec<Reference> {
        let has_imports = references.iter().any(|reference| reference.form == PathForm::Import);
        if has_imports && !classify::is_memory_file(&doc.path) && !self.imported.contains(&doc.path) {
            for reference in references.iter_mut().filter(|reference| reference.form == PathForm::Import) {
                reference.form = PathForm::Prose;
            }
        }
        references
    }
}

impl<'a> ClaimKind<'a> for Paths<'a> {
    const NAME: &'static str = "path";
    const RULES: &'static [&'static Rule] = &[&DEAD_PATH, &DEAD_COMMAND];

    type Claim = Reference;
    type Referent = Reading;
    type Problem = PathProblem;

    fn new(view: View<'a>) -> Self {
        let (imported, removed) = (Imported::new(view.cx.snapshot, view.cx.config), RemovedPaths::new(view.cx.past));
        Self { view, imported, removed }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let mut affected = Affected::by_moved_files();
        for file in base.change.files().iter().filter(|file| edits::is_edit(file)) {
            if Versions::of(&base.change, file).may_differ(run_bit::became_a_script) {
                affected.add_file_name(&file.path, "");
            }
        }
        affected
    }

    fn extract(&self, doc: &Doc, unchecked: &mut Vec<String>) -> Vec<Reference> {
        let references = doc.derived(References::of);
        unchecked.extend_from_slice(&references.limits_met);
        let paths = references.paths.iter().filter(|reference| reference.form != PathForm::Link);
        self.with_true_imports(doc, paths.cloned().collect())
    }

    fn resolve(&self, doc: &Doc, doc_path: &str, references: &[Reference]) -> Vec<ResolutionOf<'a, Self>> {
        let resolution = |(reference, found)| match found {
            PathMatch::Exact(script) if run_bit::is_missing(self.view.cx.snapshot, reference, &script.path) => {
                Resolution::Fails(PathProblem::NotExecutable(script))
            }
            PathMatch::Exact(reading) => Resolution::Holds(reading),
            PathMatch::Unknown(reason) => Resolution::Unknown(reason),
            PathMatch::Approximate { .. } | PathMatch::Missing { .. } => {
                Resolution::Fails(PathProblem::NotExact(found))
            }
        };
        references.iter().zip(self.view.paths.match_all(doc, doc_path, references)).map(resolution).collect()
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        let (doc, reference, mention) = (unresolved.doc, unresolved.claim, unresolved.mention());
        let found = match unresolved.problem {
            PathProblem::NotExact(found) => found,
            PathProblem::NotExecutable(script) => {
                return run_bit::decide(self.view.cx.past, doc, reference, mention, &script.path).into();
            }
        };
        let match_in_base = |base: &Base| match unresolved.in_base(base)?.1 {
            Resolution::Holds(reading) | Resolution::Fails(PathProblem::NotExecutable(reading)) => {
                Some(PathMatch::Exact(reading.clone()))
            }
            Resolution::Fails(PathProblem::NotExact(found)) => Some(found.clone()),
            Resolution::Unknown(_) | Resolution::Unreadable(_) => None,
        };
        let rule = if reference.form == PathForm::Program { &DEAD_COMMAND } else { &DEAD_PATH };
        let missing = MissingPath { rule, doc, reference, found, mention };
        self.removed.decide(&self.view.paths, &missing, match_in_base)
    }
}

impl Claim for Reference {
    fn span(&self) -> Span {
        self.subject.clone()
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        // Which tree an entry is in does not matter, and that number shifts with every edit above.
        std::mem::discriminant(&self.form) == std::mem::discriminant(&other.form) && self.path == other.path
    }
}
