//! Paths in code spans, prose, commands and trees, `@path` imports, and the globs of rule files.

mod audience;
mod decision;
mod doubts;
mod finding;
mod meaning;
mod on_a_site;
pub mod removal;
mod repoint;
pub(super) mod retargeted;
mod route_text;
mod run_bit;
mod severity;
pub(super) mod unmatched;

use self::unmatched::{PathsAndPast, UnmatchedPath};
use super::tasks::DEAD_COMMAND;
use super::{Affected, Claim, ClaimKind, Decision, MovedClaim, Resolution, ResolutionOf, Unresolved, cited_text};
use crate::audits::docs::Doc;
use crate::audits::docs::edits::{self, Versions};
use crate::audits::docs::references::{PathForm, Reference, References};
use crate::audits::docs::resolver::{PathMatch, PathReferent, Reading};
use crate::audits::docs::view::View;
use crate::base::repo_path;
use crate::finding::{CitedTarget, Finding, Rule};
use crate::formats::Span;
use crate::formats::glob::Glob;
use crate::snapshot::Base;

pub static DEAD_PATH: Rule = Rule {
    id: "docs/dead-path",
    summary: "A doc names a file or directory that is not there.",
    explanation: "\
Reads paths and globs in code spans, prose, shell blocks and directory trees, `@path` imports, and the `paths:`, `globs:` and `applyTo:` \
front matter of rule files. An agent that follows a dead path wastes its time, or makes the file anew.

The finding is high when the path has led to a file since it was written and that file has gone or moved, when a path with a directory \
in it differs from a real one only by letter case, and for a dead import. It is medium in a guide that may be a plan or a report, \
and low for a deleted data file that the code still names. After 20 commits, it is medium or low where \
the doc may mean the reader's file or tell of the past: in a guide, a skill or a command, in an example, and for a bare name of some data. \
In an agent doc, a path that has not resolved since it was written but reads as a claim, such as one that starts in a real directory, \
is medium, and low after 20 commits. A path that the doc \
forbids, calls removed or optional, or that git ignores, is never reported.

Correct the reference or remove it. The safe fix follows git's renames and mends letter case.",
    example: "Login lives in `src/auth/login.ts`.    (after `git mv src/auth/login.ts src/auth/session.ts`)",
    ..Rule::DEFAULTS
};

pub struct Paths<'a>(PathsAndPast<'a>);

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

    /// Unless an agent expands it, `@path` is no import, only a way of pointing at a file.
    fn with_true_imports(&self, doc: &Doc, mut references: Vec<Reference>) -> Vec<Reference> {
        let has_imports = references.iter().any(|reference| reference.form == PathForm::Import);
        if has_imports && !self.0.view.classifier.has_imports(&doc.path) {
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

    type At<'b> = Paths<'b>;
    type Claim = Reference;
    type Referent = PathReferent;
    type Problem = PathProblem;

    fn new(view: View<'a>) -> Self {
        Self(PathsAndPast::new(view))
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

    fn cited_text(doc: &Doc) -> Option<String> {
        Some(cited_text::of_references(doc, |reference| reference.form != PathForm::Link))
    }

    fn extract(&self, doc: &Doc, unchecked: &mut Vec<String>) -> Vec<Reference> {
        let references = doc.derived(References::of);
        unchecked.extend_from_slice(&references.limits_met);
        let paths = references.paths.iter().filter(|reference| reference.form != PathForm::Link);
        self.with_true_imports(doc, paths.cloned().collect())
    }

    fn life_span(doc: &Doc, reference: &Reference) -> Span {
        reference.life_span(doc, reference.written.end)
    }

    fn resolve(&self, doc: &Doc, doc_path: &str, references: &[Reference]) -> Vec<ResolutionOf<'a, Self>> {
        let view = &self.0.view;
        let resolution = |(reference, found): (&Reference, _)| match found {
            PathMatch::Exact(script) if run_bit::is_missing(view.cx.snapshot, reference, &script.path) => {
                Resolution::Fails(PathProblem::NotExecutable(script))
            }
            PathMatch::Exact(reading) => Resolution::Holds(PathReferent::exactly(reading)),
            // A relative path may lead out of the repository only because its doc moved.
            PathMatch::Unknown(reason) if !reference.path.starts_with("../") => Resolution::Unknown(reason),
            found => Resolution::Fails(PathProblem::NotExact(found)),
        };
        references.iter().zip(view.paths.match_all(doc, doc_path, references)).map(resolution).collect()
    }

    fn referent(resolution: &ResolutionOf<'a, Self>) -> Option<PathReferent> {
        match resolution {
            Resolution::Holds(referent) => Some(referent.clone()),
            Resolution::Fails(PathProblem::NotExecutable(script)) => Some(PathReferent::exactly(script.clone())),
            Resolution::Fails(PathProblem::NotExact(found)) => found.referent(),
            Resolution::Unknown(_) | Resolution::Unreadable(_) => None,
        }
    }

    fn target(reference: &Reference, referent: &PathReferent) -> Option<CitedTarget> {
        let path = referent.reading.path.clone();
        if !reference.is_glob() {
            return Some(CitedTarget::Path(path));
        }
        let below = repo_path::strip_directory(&reference.path, Glob::new(&reference.path)?.prefix())?;
        Some(CitedTarget::Glob { pattern: repo_path::child(&path, below), directory: path })
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        let (doc, reference) = (unresolved.doc, unresolved.claim);
        let rule = if reference.form == PathForm::Program { &DEAD_COMMAND } else { &DEAD_PATH };
        match unresolved.problem {
            PathProblem::NotExact(found) => UnmatchedPath::new(rule, &self.0, unresolved, found).decide(),
            PathProblem::NotExecutable(script) => {
                run_bit::decide(unresolved.evidence.life, doc, reference, unresolved.mention(), script).into()
            }
        }
    }

    fn decide_after_move(&self, moved: &MovedClaim<'_, Reference, PathReferent>) -> Option<Finding> {
        retargeted::finding(&DEAD_PATH, &self.0.view, moved)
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
