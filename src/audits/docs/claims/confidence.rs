//! How far a proven fault can be trusted, by whom its doc speaks to and how long it has stood.
//!
//! People correct the faults that are real and leave the false alarms, so a fault that has stood for a while is
//! less often real than one that a change makes. docs/accuracy.md has the figures behind each severity.

use super::past_tense;
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, classify};
use crate::base::repo_path;
use crate::finding::{Reason, Severity};
use crate::formats::Span;
use crate::git::ObjectId;

pub static WRITTEN_ELSEWHERE: Reason = Reason::new(
    "written-elsewhere",
    "no such link of this doc works, so it is taken for a copy, or for a part of some other page",
);
pub static A_DOC_AS_DATA: Reason = Reason::new(
    "doc-as-data",
    "it has never worked, and this doc may be the input or the output of a test or an example",
);

/// Fewer links may well all be dead.
pub const LINKS_OF_A_COPY: usize = 3;

/// For this many commits a fault keeps the severity that the hook gave it, so that a later check agrees.
const RECENT_COMMITS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Readership {
    /// An agent's instructions, or a doc for contributors. It describes the repository.
    Contributors,
    /// A README below the root, which describes its folder.
    FolderReadme,
    /// The README at the root, which also teaches users and tells the project's history.
    FrontPage,
    /// A skill, a command, a prompt or a template, which also names what it makes, and what other projects have.
    Procedure,
    /// Any other doc. It may be about the reader's project, or about another version.
    Guide,
}

impl Readership {
    pub fn of(view: &View, doc: &Doc) -> Self {
        let path = &doc.path;
        let is_in_a_skill = classify::skill_directory(view.cx.snapshot, path).is_some_and(|skill| !skill.is_empty());
        if is_in_a_skill
            || classify::is_a_procedure(path)
            || view.classifier.published_folder(path).is_some()
            || (doc.is_for_agents() && classify::is_among_samples(path))
            || classify::is_a_template(path)
        {
            Self::Procedure
        } else if doc.is_for_agents() || classify::is_for_contributors(path) {
            Self::Contributors
        } else if !classify::is_readme(path) {
            Self::Guide
        } else if path.contains('/') {
            Self::FolderReadme
        } else {
            Self::FrontPage
        }
    }
}

/// Whether the change being checked, or one of the latest commits, made a fault. `commit` is the last in which the
/// claim held, or else the one that wrote it.
pub fn is_recent(view: &View, commit: ObjectId) -> bool {
    let past = view.cx.past;
    // A comparison reports nothing else, though after a rebase the claim may have held in no base.
    if past.has_requested_bases() || past.is_a_base(commit) {
        return true;
    }
    past.history().is_some_and(|history| history.commits().iter().take(RECENT_COMMITS + 1).any(|it| it.id == commit))
}

/// What shows that some code which a doc cites has gone or changed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CodeEvidence {
    /// An import no longer resolves.
    BrokenImport,
    /// A parsed definition has gone. Its name may live on as a library's, or as that of a concept.
    LostDefinition,
    /// A call no longer fits its definition.
    BrokenCall,
    /// A definition has other parameters, fields or types than a declaration, which often leaves some out.
    ChangedDeclaration,
    /// The source has lost a name that it defined, or a flag that it registered. Code may now build it.
    LostWord,
}

/// The code that a claim once fitted.
pub struct CitedCode<'c> {
    /// A commit in which it did, and the file that had the code.
    pub held_in: ObjectId,
    pub path: &'c str,
    /// Set if the code went, with nothing in its place.
    pub removal: Option<CodeRemoval<'c>>,
}

pub struct CodeRemoval<'c> {
    pub cited_at: &'c Span,
    /// `None` for the change being checked.
    pub commit: Option<ObjectId>,
}

impl CitedCode<'_> {
    fn is_doubtful(&self, view: &View, doc: &Doc) -> bool {
        let may_be_right_all_the_same = |removal: &CodeRemoval| {
            past_tense::may_tell_of_the_removal(view, doc, removal.cited_at, removal.commit)
                || past_tense::is_a_work_item(doc, removal.cited_at)
                || view.new_dependencies.came_with(&view.cx, removal.commit, self.path)
        };
        self.may_follow_releases(view, doc) || self.removal.as_ref().is_some_and(may_be_right_all_the_same)
    }

    /// A skill for other projects, and a package's copy of the README, are often brought up to date by each release.
    fn may_follow_releases(&self, view: &View, doc: &Doc) -> bool {
        if let Some(folder) = view.classifier.published_folder(&doc.path) {
            return !repo_path::is_within(self.path, folder);
        }
        let source_then = |path| view.version_at(self.held_in, path, doc.kind);
        Readership::of(view, doc) == Readership::FolderReadme
            && source_then(&doc.path)
                .zip(source_then("README.md"))
                .is_some_and(|(own, front)| own.source() == front.source())
    }
}

impl CodeEvidence {
    pub fn severity(self, view: &View, doc: &Doc, code: &CitedCode) -> Severity {
        let severity = self.severity_by_its_doc(view, doc, code.held_in);
        if severity > Severity::Low && code.is_doubtful(view, doc) { Severity::Low } else { severity }
    }

    fn severity_by_its_doc(self, view: &View, doc: &Doc, held_in: ObjectId) -> Severity {
        if !classify::describes_the_repository(doc) {
            return if self == Self::BrokenImport { Severity::Medium } else { Severity::Low };
        }
        if is_recent(view, held_in) {
            return Severity::High;
        }
        match (self, Readership::of(view, doc)) {
            (Self::BrokenCall, _) => Severity::Medium,
            (Self::ChangedDeclaration, _) => Severity::Low,
            (_, Readership::Contributors | Readership::FolderReadme) => Severity::High,
            (Self::BrokenImport, _) | (Self::LostDefinition, Readership::Procedure) => Severity::Medium,
            (Self::LostDefinition | Self::LostWord, _) => Severity::Low,
        }
    }
}
