//! What a command referred to during its life.
//!
//! Resolving it in an earlier commit is slow. So the tables of history first pick the few moments at which
//! it could have resolved: just before a manifest lost that name, or before its doc moved.

use super::failed::FailedTask;
use super::fate::TaskFate;
use super::manifest_set;
use super::runner::{TaskCloseness, TaskDefinition, TaskDirectory, TaskEvidence, TaskProblem};
use crate::audits::docs::life::{Birth, Moment};
use crate::audits::docs::vocabulary;
use crate::base::{limits, repo_path};
use crate::git::PastCommit;

/// How many of the likely manifests have their history read, for one command.
const MOST_MANIFESTS_TRACED: usize = 16;
/// Before how many commits one command is resolved.
const MOST_MOMENTS: usize = 4;

/// The task that a command meant, and what became of that.
pub(super) struct TaskMeaning {
    pub definition: TaskDefinition,
    pub moment: Moment,
    pub fate: TaskFate,
}

impl<'a> FailedTask<'_, 'a> {
    pub(super) fn meaning(&self) -> Option<TaskMeaning> {
        for (base, moment) in self.evidence.life.bases() {
            if let Some(definition) = self.lost_definition_at(&moment) {
                return Some(TaskMeaning { fate: self.fate_in_change(&definition, base), definition, moment });
            }
        }
        if !self.evidence.life.is_committed() {
            return None;
        }
        self.meaning_in_history()
    }

    fn meaning_in_history(&self) -> Option<TaskMeaning> {
        let life = self.evidence.life;
        let mut files = match self.invocation.request.scope.file {
            Some(_) => self.searched().iter().take(MOST_MANIFESTS_TRACED).map(String::as_str).collect(),
            None => self.files_to_trace(),
        };
        let removals = self.removals(&files);
        files.retain(|file| self.history.losses(self.kind(), file).names.contains_key(self.name()));
        // Most such commands were never listed, and to try the birth of each would be slow.
        let may_be_anywhere = self.may_have_meant_any_manifest()
            && self.kind().evidence() == TaskEvidence::ListIsComplete
            && !self.history.files_ever(self.kind().format()).is_empty();
        if files.is_empty() && removals.is_empty() && !may_be_anywhere {
            return None;
        }
        let birth = life.birth()?;
        for commit in birth.turning_points(removals).into_iter().take(MOST_MOMENTS) {
            if let Some(moment) = life.moment_before(&commit)
                && let Some(meaning) = self.meaning_at(moment, Some(commit))
            {
                return Some(meaning);
            }
        }
        // It may have been written on a branch that still had the task, or the task was in a file not traced.
        let may_have_resolved =
            |moment: &Moment| may_be_anywhere || files.iter().any(|file| self.was_defined_in(file, moment.commit));
        if may_have_resolved(&birth.moment())
            && let Some(meaning) = self.meaning_at(birth.moment(), None)
        {
            return Some(meaning);
        }
        let rebase = life.rebase()?;
        if !may_have_resolved(&rebase.from) {
            return None;
        }
        let meaning = self.meaning_at(rebase.from, None)?;
        let outlived_the_rebase = self.evidence.referent_at(&rebase.onto).as_ref() == Some(&meaning.definition);
        if outlived_the_rebase { None } else { Some(meaning) }
    }

    /// `next` is the commit that came right after the moment, if that is known.
    fn meaning_at(&self, moment: Moment, next: Option<PastCommit>) -> Option<TaskMeaning> {
        let definition = self.lost_definition_at(&moment)?;
        Some(TaskMeaning { fate: self.fate_in_history(&definition, next), definition, moment })
    }

    /// Its referent at a moment, unless that is still there or could have been chance.
    fn lost_definition_at(&self, moment: &Moment) -> Option<TaskDefinition> {
        let then = self.evidence.referent_at(moment)?;
        if !self.is_the_one_thing(&then) || self.namesakes().iter().any(|namesake| namesake.file == then.file) {
            return None;
        }
        if self.namesakes().iter().any(|namesake| self.has_taken_the_place(namesake, &then, moment)) {
            return None;
        }
        Some(then)
    }

    fn is_the_one_thing(&self, then: &TaskDefinition) -> bool {
        // In a doc for people, a task of some other package is too weak a sign that it was meant.
        let may_be_another_packages = self.doc.is_for_agents() && manifest_set::is_in_use(&then.manifest);
        match then.closeness {
            TaskCloseness::Nearest | TaskCloseness::FartherUp => true,
            TaskCloseness::NamedNearby | TaskCloseness::OnlyOneElsewhere => may_be_another_packages,
            // With several to choose from, it is false only once all of them are gone.
            TaskCloseness::OneOfSeveral => {
                let is_common = vocabulary::COMMON_TASKS.contains(self.name());
                may_be_another_packages && self.namesakes().is_empty() && !is_common
            }
            TaskCloseness::OnlyItsPackage => matches!(self.problem, TaskProblem::NoSuchWorkspace(_)),
        }
    }

    /// A namesake does not save a command. The same task in a new place does, unless the command was run
    /// where the doc is, and the task has left for where that command cannot reach.
    fn has_taken_the_place(&self, namesake: &TaskDefinition, then: &TaskDefinition, moment: &Moment) -> bool {
        let was_above_the_doc = repo_path::is_within(&self.doc.path, repo_path::parent(&then.manifest));
        let is_out_of_reach = was_above_the_doc && namesake.closeness != TaskCloseness::FartherUp;
        !is_out_of_reach && !self.was_defined_in(&namesake.file, moment.commit)
    }

    /// Then no table can rule out a referent, and the birth is always tried.
    fn may_have_meant_any_manifest(&self) -> bool {
        if self.namesakes().first().is_some_and(|namesake| namesake.closeness == TaskCloseness::FartherUp) {
            return false;
        }
        self.doc.is_for_agents() || self.invocation.request.scope.workspaces.is_some()
    }

    /// The files that the command may have read: the likely ones, and all others if their history is short.
    fn files_to_trace(&self) -> Vec<&'a str> {
        let mut files = self.history.files_ever(self.kind().format()).to_vec();
        if files.is_empty() {
            return files;
        }
        let life = self.evidence.life;
        let birth = if life.doc_may_have_moved() { life.birth() } else { None };
        files.retain(|file| self.namesakes().iter().all(|namesake| namesake.file != *file));
        let (mut likely, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| self.is_likely(file, birth));
        // Parts that the command no longer includes come last.
        likely.sort_by_key(|file| !self.kind().format().is_manifest(file) && !self.was_searched(file));
        likely.truncate(MOST_MANIFESTS_TRACED);
        let versions: usize = others.iter().map(|file| self.history.touches(file).len()).sum();
        if versions <= limits::VERSIONS_SEARCHED && self.may_have_meant_any_manifest() {
            likely.extend(others);
        }
        likely
    }

    /// Where the command reads too many files to trace, none is singled out.
    pub(super) fn was_searched(&self, file: &str) -> bool {
        self.searched().len() <= MOST_MANIFESTS_TRACED && self.searched().iter().any(|searched| searched == file)
    }

    fn is_likely(&self, file: &str, birth: Option<&Birth>) -> bool {
        if self.was_searched(file) || !self.kind().format().is_manifest(file) {
            return true;
        }
        let (scope, directory) = (&self.invocation.request.scope, repo_path::parent(file));
        if let Some(workspaces) = &scope.workspaces {
            return workspaces.filters().iter().any(|package| is_named_after(directory, package));
        }
        if let TaskDirectory::Likely(written) | TaskDirectory::Certain(written) = &scope.directory
            && is_named_after(directory, written.trim_end_matches('/'))
        {
            return true;
        }
        let in_bases = self.evidence.life.bases().map(|(_, moment)| moment.doc_path);
        let in_history = birth.into_iter().flat_map(|birth| &birth.doc_moves).map(|it| it.old_path.clone());
        let mut doc_paths = in_bases.chain(in_history).chain([self.doc.path.clone()]);
        doc_paths.any(|doc_path| repo_path::is_within(&doc_path, directory))
    }

    /// The commits that took from these files what the command asks for, or removed a file that stood for it.
    fn removals(&self, files: &[&str]) -> Vec<PastCommit> {
        let mut commits = Vec::new();
        for file in files {
            let losses = self.history.losses(self.kind(), file);
            commits.extend(losses.removals_of(self.name()));
            if matches!(self.problem, TaskProblem::NoSuchWorkspace(_)) {
                commits.extend(&losses.package);
            }
        }
        for source in self.kind().implied_sources(self.name()) {
            let removals = self.history.removed_files().iter();
            commits.extend(removals.filter(|touch| repo_path::ends_with(touch.path, &source)).map(|it| *it.commit));
        }
        commits
    }
}

/// As `crates/cli` is after `acme-cli`. The root may hold a package of any name.
fn is_named_after(directory: &str, package: &str) -> bool {
    package.replace('_', "-").ends_with(&repo_path::file_name(directory).replace('_', "-"))
}
