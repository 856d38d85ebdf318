//! What to say of a task that is not where its command would look.

use super::DEAD_COMMAND;
use super::history::{RemovedBy, TaskHistory, TaskRemoval};
use super::invocation::Invocation;
use super::manifest_set::ManifestSet;
use super::runner::{TaskDefinition, TaskProblem, TaskResolution};
use crate::audits::docs::claims::{AN_EXAMPLE, AN_OUTPUT, Decision, NEGATED, Resolution, UNPROVEN};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::{Doc, vocabulary};
use crate::base::wording::nearest;
use crate::finding::Reason;
use crate::finding::{Finding, Fix, Safety, Severity};
use crate::git;

static COMMON_TASK: Reason = Reason::new(
    "common-task",
    "most projects have a task of this name, and the doc is not for contributors, so it may be the reader's own",
);
static PLACEHOLDER_TASK: Reason = Reason::new("placeholder-task", "the name is of the kind that examples make up");

pub(super) struct FailedTask<'c, 'a> {
    pub doc: &'c Doc,
    pub invocation: &'c Invocation,
    pub problem: &'c TaskProblem,
    pub mention: Mention,
    /// The manifests of each base, and what the same command referred to there.
    pub in_bases: Vec<(&'c ManifestSet<'a>, &'c TaskResolution)>,
    pub manifests: &'c ManifestSet<'a>,
    pub history: &'c TaskHistory<'a>,
}

impl FailedTask<'_, '_> {
    pub fn decide(&self) -> Decision {
        match self.problem {
            TaskProblem::DefinedElsewhere(definition) => self.decide_defined_elsewhere(definition),
            TaskProblem::Undefined { searched, doubt } => self.decide_undefined(searched, *doubt).into(),
            TaskProblem::NoSuchWorkspace(filter) => self.decide_missing_workspace(filter).into(),
        }
    }

    /// Another package's task will do, unless this change took the task from the package that the command is in.
    fn decide_defined_elsewhere(&self, definition: &TaskDefinition) -> Decision {
        if self.require_a_claim().is_ok()
            && let Some(removal) = self.removal_by_this_change()
        {
            return Decision::Report(Box::new(self.removed(&removal, &[])));
        }
        Decision::Holds(definition.to_string())
    }

    fn decide_undefined(
        &self,
        searched: &[String],
        doubt: Option<&'static Reason>,
    ) -> Result<Finding, &'static Reason> {
        self.require_a_claim()?;
        if let Some(removal) = self.removal_by_this_change() {
            return Ok(self.removed(&removal, searched));
        }
        if let Some(removal) = self.invocation.kind.find_removal(self.name(), searched, self.history) {
            if !self.doc.is_for_agents() {
                self.require_an_assertion()?;
            }
            return Ok(self.removed(&removal, searched));
        }
        if let Some(reason) = doubt {
            return Err(reason);
        }
        self.require_a_real_name()?;
        self.require_an_agent_doc()?;
        if self.mention == Mention::Output {
            return Err(&AN_OUTPUT);
        }
        Ok(self.never_defined(searched))
    }

    fn decide_missing_workspace(&self, filter: &str) -> Result<Finding, &'static Reason> {
        self.require_a_claim()?;
        let finding = |message| self.finding(message).with_label("no such workspace");
        if self.removal_by_this_change().is_some() || self.invocation.kind.had_workspace(filter, self.history) {
            return Ok(finding(format!("there is no longer a package `{filter}`")).with_severity(Severity::High));
        }
        self.require_an_agent_doc()?;
        self.require_an_assertion()?;
        Ok(finding(format!("there is no package `{filter}`")).with_severity(Severity::Medium))
    }

    /// The doc must say that this repository has the task. An agent doc is always about this repository.
    fn require_a_claim(&self) -> Result<(), &'static Reason> {
        match self.mention {
            Mention::Negated => Err(&NEGATED),
            _ if self.doc.is_for_agents() => Ok(()),
            Mention::Output => Err(&AN_OUTPUT),
            Mention::Asserted | Mention::Example => {
                if vocabulary::COMMON_TASKS.contains(self.name()) && !is_for_contributors(self.doc) {
                    return Err(&COMMON_TASK);
                }
                Ok(())
            }
        }
    }

    fn require_an_assertion(&self) -> Result<(), &'static Reason> {
        match self.mention {
            Mention::Asserted => Ok(()),
            Mention::Example => Err(&AN_EXAMPLE),
            Mention::Output => Err(&AN_OUTPUT),
            Mention::Negated => Err(&NEGATED),
        }
    }

    fn require_an_agent_doc(&self) -> Result<(), &'static Reason> {
        if self.doc.is_for_agents() { Ok(()) } else { Err(&UNPROVEN) }
    }

    fn require_a_real_name(&self) -> Result<(), &'static Reason> {
        let name = self.name();
        let has_stock_prefix = vocabulary::PLACEHOLDER_TASK_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        if has_stock_prefix || vocabulary::PLACEHOLDER_TASKS.contains(name) { Err(&PLACEHOLDER_TASK) } else { Ok(()) }
    }

    fn removal_by_this_change(&self) -> Option<TaskRemoval> {
        self.in_bases.iter().find_map(|(manifests, resolution)| self.removal_since(manifests, resolution))
    }

    fn removal_since(&self, manifests_then: &ManifestSet, resolution_then: &TaskResolution) -> Option<TaskRemoval> {
        let is_still_defined = matches!(self.problem, TaskProblem::DefinedElsewhere(_));
        let file = match resolution_then {
            Resolution::Holds(definition) => &definition.file,
            // In a doc for people, a namesake in another package is too weak a sign that it was meant.
            Resolution::Fails(TaskProblem::DefinedElsewhere(definition))
                if self.doc.is_for_agents() && !is_still_defined =>
            {
                &definition.file
            }
            Resolution::Fails(_) | Resolution::Unknown(_) | Resolution::Unreadable(_) => return None,
        };
        let format = self.invocation.kind.format();
        let (before, after) = (manifests_then.parsed(format, file), self.manifests.parsed(format, file));
        let only_the_doc_moved = is_still_defined && before.has_same_names_as(&after);
        if only_the_doc_moved {
            return None;
        }
        Some(TaskRemoval { file: file.clone(), removed_by: RemovedBy::ThisChange, before, after })
    }

    fn removed(&self, removal: &TaskRemoval, searched: &[String]) -> Finding {
        let (noun, name, file) = (self.invocation.kind.noun(), self.name(), &removal.file);
        if let Some(new_name) = self.current_new_name(removal) {
            let finding = self.finding(format!("the {noun} `{name}` was renamed to `{new_name}` in `{file}`"));
            let fix = self.call_instead(new_name, Safety::Safe);
            return finding.with_label(format!("now `{new_name}`")).with_fix(fix).caused_by(file);
        }
        let when = match removal.removed_by {
            RemovedBy::ThisChange => "by this change".to_owned(),
            RemovedBy::Commit(commit) => format!("in {}", git::short(commit)),
        };
        let message = format!("the {noun} `{name}` was removed from `{file}` {when}");
        let finding = self.finding_with_guess(message, searched.iter().chain([file]));
        finding.with_label(format!("removed {when}")).caused_by(file)
    }

    /// What the task was renamed to, unless that has gone too.
    fn current_new_name<'r>(&self, removal: &'r TaskRemoval) -> Option<&'r str> {
        let kind = self.invocation.kind;
        let new_name = kind.new_name(self.name(), removal)?;
        let manifest = self.manifests.parsed(kind.format(), &removal.file);
        if kind.names_in(&manifest).contains(&new_name) { Some(new_name) } else { None }
    }

    fn never_defined(&self, searched: &[String]) -> Finding {
        let (noun, name) = (self.invocation.kind.noun(), self.name());
        self.finding_with_guess(format!("there is no {noun} `{name}`"), searched.iter())
            .with_label(format!("no such {noun}"))
            .with_severity(Severity::Medium)
            .caused_by_all(searched.iter().map(String::as_str))
    }

    /// Adds the most similar name in `files`, to the message and as an unsafe fix.
    fn finding_with_guess<'f>(&self, message: String, files: impl Iterator<Item = &'f String>) -> Finding {
        let kind = self.invocation.kind;
        let manifests: Vec<_> = files.map(|file| self.manifests.parsed(kind.format(), file)).collect();
        match nearest(self.name(), manifests.iter().flat_map(|manifest| kind.names_in(manifest))) {
            Some(guess) => self
                .finding(format!("{message}; the nearest is `{guess}`"))
                .with_fix(self.call_instead(guess, Safety::Unsafe)),
            None => self.finding(message),
        }
    }

    fn finding(&self, message: String) -> Finding {
        let subject = &self.invocation.subject;
        Finding::new(&DEAD_COMMAND, self.doc.location(subject), self.doc.at(subject), message)
    }

    fn call_instead(&self, name: &str, safety: Safety) -> Fix {
        Fix::replace(safety, format!("call `{name}` instead"), &self.doc.path, self.invocation.name.clone(), name)
    }

    fn name(&self) -> &str {
        &self.invocation.request.name
    }
}

fn is_for_contributors(doc: &Doc) -> bool {
    let path = doc.path.to_lowercase();
    vocabulary::CONTRIBUTOR_DOC_STEMS.iter().any(|stem| path.contains(stem))
}
