//! Whether a command that does not resolve is dead, and on what evidence.
//!
//! Each step passes, or gives the reason for silence.

use super::arguments::is_stock;
use super::failed::FailedTask;
use super::fate::TaskFate;
use super::finding::DeadTask;
use super::invocation::Invocation;
use super::meaning::TaskMeaning;
use super::runner::{MAY_BE_A_PROGRAM, TaskCloseness, TaskDefinition, TaskEvidence, TaskProblem, WorkspaceChoice};
use crate::audits::docs::claims::{AN_EXAMPLE, AN_OUTPUT, Decision, NEGATED, READERS_OWN, Silence, UNPROVEN};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::{classify, vocabulary};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::markdown::{Block, BlockKind};

static COMMON_TASK: Reason = Reason::new(
    "common-task",
    "most projects have a task of this name, and the doc is not for contributors, so it may be the reader's own",
);
static PLACEHOLDER_TASK: Reason = Reason::new("placeholder-task", "the name is of the kind that examples make up");
static MAY_BE_MADE_BY_CODE: Reason = Reason::new(
    "task-may-come-from-code",
    "it has not been listed since it was written, and code, a plugin or the reader's settings may define it",
);
static SAMPLES_OWN_TASK: Reason =
    Reason::new("samples-own-task", "the doc shows a manifest that defines it, for the reader to save");
static NAMES_THE_NEW_TASK: Reason =
    Reason::new("names-the-new-task", "the same block gives the task's new name too, so it tells of the rename");

impl FailedTask<'_, '_> {
    pub(super) fn decide(&self) -> Decision {
        let dead = match (self.proof(), self.namesakes().first()) {
            (Ok(Some(meaning)), _) => Ok(DeadTask::Proven(meaning)),
            (_, Some(namesake)) => return Decision::Holds(namesake.to_string()),
            (Err(reason), None) => Err(reason),
            (Ok(None), None) => self.without_proof(),
        };
        dead.map(|dead| self.finding(dead)).into()
    }

    /// `Ok(None)` if it may be a claim, but nothing proves it false.
    fn proof(&self) -> Result<Option<TaskMeaning>, Silence> {
        self.may_be_ours()?;
        if self.namesakes().iter().any(|namesake| namesake.closeness == TaskCloseness::NamedNearby) {
            return Ok(None);
        }
        let Some(meaning) = self.meaning() else { return Ok(None) };
        self.is_not_the_readers(&meaning.definition)?;
        self.does_not_name_the_successor(&meaning.fate)?;
        self.is_not_defined_by_the_doc(&meaning.definition)?;
        let then = self.manifest_at(meaning.moment.commit, &meaning.definition.manifest);
        if !matches!(self.problem, TaskProblem::NoSuchWorkspace(_)) && self.kind().may_run_without(self.name(), &then) {
            return Err(&MAY_BE_A_PROGRAM);
        }
        Ok(Some(meaning))
    }

    /// What the text alone shows. It is asked before any history is read.
    fn may_be_ours(&self) -> Result<(), Silence> {
        match self.mention {
            Mention::Negated => Err(&NEGATED),
            _ if self.doc.is_for_agents() => Ok(()),
            Mention::Output => Err(&AN_OUTPUT),
            _ if self.is_a_stock_example() => Err(&AN_EXAMPLE),
            _ if self.names_a_particular_package() => Ok(()),
            Mention::Asserted | Mention::Example => {
                if vocabulary::COMMON_TASKS.contains(self.name()) && !self.is_for_contributors() {
                    return Err(&COMMON_TASK);
                }
                Ok(())
            }
        }
    }

    /// As in "use pnpm, e.g. `pnpm run build`", which may only show how a command is written.
    pub(super) fn is_a_stock_example(&self) -> bool {
        self.mention == Mention::Example && is_stock(self.name()) && !self.names_a_particular_package()
    }

    fn is_for_contributors(&self) -> bool {
        let path = self.doc.path.to_lowercase();
        vocabulary::CONTRIBUTOR_DOC_STEMS.iter().any(|stem| path.contains(stem))
    }

    fn names_a_particular_package(&self) -> bool {
        let packages = self.invocation.request.scope.workspaces.as_ref().map_or(&[][..], WorkspaceChoice::filters);
        packages.iter().any(|package| !is_stock(package))
    }

    /// In a published doc, a task is ours if it comes with the doc or no other project would have it.
    fn is_not_the_readers(&self, definition: &TaskDefinition) -> Result<(), Silence> {
        let Some(folder) = self.view.classifier.published_folder(&self.doc.path) else { return Ok(()) };
        let is_in_own_folder = !folder.is_empty() && repo_path::is_within(&definition.manifest, folder);
        let is_particular = !is_stock(self.name()) || self.names_a_particular_package();
        if is_in_own_folder || (is_particular && self.mention == Mention::Asserted) {
            Ok(())
        } else {
            Err(&READERS_OWN)
        }
    }

    fn is_not_defined_by_the_doc(&self, definition: &TaskDefinition) -> Result<(), Silence> {
        let defines_it = |block: &Block| {
            let (BlockKind::Code { .. }, [first, .., last]) = (&block.kind, &block.inlines[..]) else { return false };
            let sample = self.doc.at(&(first.span.start..last.span.end));
            let parse = || self.kind().format().parse_or_unknown(&definition.manifest, sample);
            sample.contains(self.name()) && self.kind().names_in(&parse()).contains(&self.name())
        };
        let is_a_guide = !self.doc.is_for_agents() && !classify::is_for_contributors(&self.doc.path);
        if is_a_guide && self.doc.markdown.blocks.iter().any(defines_it) { Err(&SAMPLES_OWN_TASK) } else { Ok(()) }
    }

    fn does_not_name_the_successor(&self, fate: &TaskFate) -> Result<(), Silence> {
        let Some(block) = self.doc.block_at(self.invocation.subject.start) else { return Ok(()) };
        for name in &fate.later_names {
            let calls_it = |other: &Invocation| other.request.name == *name && block.span.contains(&other.name.start);
            if self.invocations.iter().any(calls_it) || self.doc.at(&block.span).contains(&format!("`{name}`")) {
                return Err(&NAMES_THE_NEW_TASK);
            }
        }
        Ok(())
    }

    /// It has had no referent since it was written, so it can only be inferred false.
    fn without_proof(&self) -> Result<DeadTask, Silence> {
        if self.kind().evidence() == TaskEvidence::OnlyProof {
            return Err(&MAY_BE_MADE_BY_CODE);
        }
        let doubt = match self.problem {
            TaskProblem::Undefined { doubt, .. } => *doubt,
            TaskProblem::DefinedElsewhere(_) | TaskProblem::NoSuchWorkspace(_) => None,
        };
        let may_be_inferred = self.may_be_inferred();
        if may_be_inferred.is_ok()
            && let Some(definition) = self.earlier_namesake()
        {
            let fate = self.fate_in_history(&definition, None);
            self.does_not_name_the_successor(&fate)?;
            return Ok(DeadTask::GoneBeforeWritten { file: definition.file, fate });
        }
        if let Some(reason) = doubt {
            return Err(reason);
        }
        may_be_inferred?;
        Ok(DeadTask::Unfounded)
    }

    fn may_be_inferred(&self) -> Result<(), Silence> {
        let name = self.name();
        let has_stock_prefix = vocabulary::PLACEHOLDER_TASK_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        if has_stock_prefix || vocabulary::PLACEHOLDER_TASKS.contains(name) {
            return Err(&PLACEHOLDER_TASK);
        }
        let has_relatives = matches!(self.problem, TaskProblem::Undefined { has_relatives: true, .. });
        let is_plainly_ours = has_relatives && self.is_for_contributors() && self.mention == Mention::Asserted;
        if !(self.doc.is_for_agents() || is_plainly_ours) || self.view.classifier.may_be_a_copy(self.doc) {
            return Err(&UNPROVEN);
        }
        if self.view.classifier.published_folder(&self.doc.path).is_some() {
            return Err(&READERS_OWN);
        }
        match self.mention {
            Mention::Example if matches!(self.problem, TaskProblem::NoSuchWorkspace(_)) => Err(&AN_EXAMPLE),
            Mention::Asserted | Mention::Example => Ok(()),
            Mention::Output => Err(&AN_OUTPUT),
            Mention::Negated => Err(&NEGATED),
        }
    }

    /// A task of this name that a file which the command reads had, before the command was written.
    fn earlier_namesake(&self) -> Option<TaskDefinition> {
        let file = self
            .searched()
            .iter()
            .filter(|file| self.was_searched(file))
            .find(|file| self.history.losses(self.kind(), file).names.contains_key(self.name()))?;
        let last_removal = self.history.losses(self.kind(), file).removals_of(self.name()).first().copied();
        let past = self.view.cx.past;
        let before = last_removal.and_then(|removal| past.first_parent(removal.id)).or(past.tips().first().copied())?;
        if self.kind().may_run_without(self.name(), &self.manifest_at(before, file)) {
            return None;
        }
        Some(TaskDefinition::new(self.name(), file, file))
    }
}
