//! The finding for a dead command: what it meant, what changed that, and a fix.

use super::DEAD_COMMAND;
use super::arguments::is_task_name;
use super::failed::FailedTask;
use super::fate::{ChangedBy, TaskEnd, TaskFate};
use super::meaning::TaskMeaning;
use super::runner::{TaskDefinition, TaskProblem, TaskRequest};
use crate::audits::docs::claims::confidence::{Readership, is_recent};
use crate::audits::docs::claims::past_tense;
use crate::audits::docs::classify;
use crate::base::wording::nearest;
use crate::finding::{Finding, Fix, Safety, Severity};
use crate::git;

pub(super) enum DeadTask {
    Proven(TaskMeaning),
    /// It names a task that this file had lost by the time it was written.
    GoneBeforeWritten {
        file: String,
        fate: TaskFate,
    },
    Unfounded,
}

impl FailedTask<'_, '_> {
    pub(super) fn finding(&self, dead: DeadTask) -> Finding {
        let inferred = match (dead, self.problem) {
            (DeadTask::Proven(meaning), TaskProblem::NoSuchWorkspace(filter)) => {
                return self.lost_workspace(filter, &meaning).caused_by(meaning.definition.manifest);
            }
            (DeadTask::Proven(meaning), _) => {
                // Whoever left it standing may be running the namesake, as after a move into a workspace.
                // So may the reader of a template, which is used somewhere else.
                let may_mean_a_namesake = !self.namesakes().is_empty()
                    && (!is_recent(self.view, meaning.moment.commit) || classify::is_a_template(&self.doc.path));
                let is_doubtful =
                    may_mean_a_namesake || self.is_a_stock_example() || self.may_tell_of_its_removal(&meaning);
                let severity = if is_doubtful { Severity::Low } else { DEAD_COMMAND.severity };
                return self.proven(&meaning).with_severity(severity).caused_by(meaning.definition.file);
            }
            (_, TaskProblem::NoSuchWorkspace(filter)) => {
                self.new_finding(format!("there is no package `{filter}`")).with_label("no such workspace")
            }
            (DeadTask::GoneBeforeWritten { file, fate }, _) => self.gone_before_written(&file, &fate),
            (DeadTask::Unfounded, _) => self.undefined(""),
        };
        // A skill or a subagent is often copied from project to project, with commands that each is to adapt.
        let is_in_a_procedure = Readership::of(self.view, self.doc) == Readership::Procedure;
        let severity = if is_in_a_procedure { Severity::Low } else { Severity::Medium };
        inferred.with_severity(severity).caused_by_all(self.searched().iter().map(String::as_str))
    }

    fn may_tell_of_its_removal(&self, meaning: &TaskMeaning) -> bool {
        let removal = match meaning.fate.end {
            TaskEnd::Removed { by: ChangedBy::ThisChange } => None,
            TaskEnd::Removed { by: ChangedBy::Commit(commit) } => Some(commit),
            _ => return false,
        };
        past_tense::may_tell_of_the_removal(self.view, self.doc, &self.invocation.subject, removal)
    }

    fn proven(&self, TaskMeaning { definition, fate, .. }: &TaskMeaning) -> Finding {
        let (task, file) = (format!("the {} `{}`", self.kind().noun(), self.name()), &definition.file);
        match &fate.end {
            TaskEnd::Renamed { to, by, safety } => self
                .new_finding(format!("{task} was renamed to `{to}` in `{file}`{}", when(*by)))
                .with_label(format!("now `{to}`"))
                .with_fix(self.follow_rename(definition, to, *safety)),
            TaskEnd::Removed { by } => {
                let is_a_source = !self.kind().format().can_read(file) && !self.manifests.snapshot.contains(file);
                let place = if is_a_source { "with" } else { "from" };
                let message = format!("{task} was removed {place} `{file}`{}", when(*by));
                let finding = match self.namesakes().first() {
                    Some(other) => self.new_finding(format!("{message}; `{}` has one of that name", other.file)),
                    None => self.with_guess(message, self.searched().iter().chain([file])),
                };
                finding.with_label(format!("removed{}", when(*by)))
            }
            TaskEnd::NoLongerRead => self
                .new_finding(format!("{task} is in `{file}`, which this command no longer reads"))
                .with_label("out of reach"),
        }
    }

    fn lost_workspace(&self, filter: &str, TaskMeaning { definition, fate, .. }: &TaskMeaning) -> Finding {
        let manifest = &definition.manifest;
        let event = match &self.manifests.parsed(self.kind().format(), manifest).package {
            Some(package) => format!("was named `{package}`"),
            None if self.manifests.snapshot.contains(manifest) => "lost its name".to_owned(),
            None => "was moved or removed".to_owned(),
        };
        let by = if let TaskEnd::Removed { by } = fate.end { by } else { ChangedBy::Unknown };
        let message =
            format!("there is no longer a package `{filter}`: it meant `{manifest}`, which {event}{}", when(by));
        self.new_finding(message).with_label("no such workspace")
    }

    fn gone_before_written(&self, file: &str, fate: &TaskFate) -> Finding {
        match &fate.end {
            TaskEnd::Renamed { to, by, .. } => {
                let (noun, name) = (self.kind().noun(), self.name());
                let rename = format!("one of that name was renamed to `{to}` in `{file}`{}", when(*by));
                self.new_finding(format!("there is no {noun} `{name}`: {rename}"))
                    .with_label(format!("no such {noun}"))
                    .with_fix(self.call_instead(to, Safety::Unsafe))
            }
            TaskEnd::Removed { by } => {
                self.undefined(&format!(": one of that name was removed from `{file}`{}", when(*by)))
            }
            TaskEnd::NoLongerRead => self.undefined(""),
        }
    }

    fn undefined(&self, detail: &str) -> Finding {
        let (noun, name) = (self.kind().noun(), self.name());
        self.with_guess(format!("there is no {noun} `{name}`{detail}"), self.searched().iter())
            .with_label(format!("no such {noun}"))
    }

    /// Adds the most similar name in `files`, to the message and as an unsafe fix.
    fn with_guess<'f>(&self, message: String, files: impl Iterator<Item = &'f String>) -> Finding {
        let kind = self.kind();
        let manifests: Vec<_> = files.map(|file| self.manifests.parsed(kind.format(), file)).collect();
        let names = manifests.iter().flat_map(|manifest| kind.names_in(manifest));
        match nearest(self.name(), names.filter(|name| *name != self.name())) {
            Some(guess) => self
                .new_finding(format!("{message}; the nearest is `{guess}`"))
                .with_fix(self.call_instead(guess, Safety::Unsafe)),
            None => self.new_finding(message),
        }
    }

    /// It is safe only if the edited command, from where the doc now is, runs the renamed task and no namesake.
    fn follow_rename(&self, old: &TaskDefinition, new_name: &str, safety: Safety) -> Fix {
        let request = TaskRequest { name: new_name.to_owned(), ..self.invocation.request.clone() };
        let resolution = self.invocation.resolve_request(&request, self.doc, &self.doc.path, self.manifests);
        match TaskDefinition::of(&resolution) {
            Some(new) if new.file == old.file && is_task_name(new_name) => {
                self.call_instead(new_name, safety).leading_to(new)
            }
            Some(_) | None => self.call_instead(new_name, Safety::Unsafe),
        }
    }

    fn call_instead(&self, name: &str, safety: Safety) -> Fix {
        let text = if (self.invocation.needs_run)(name) { format!("run {name}") } else { name.to_owned() };
        Fix::replace(safety, format!("call `{name}` instead"), &self.doc.path, self.invocation.name.clone(), text)
    }

    fn new_finding(&self, message: String) -> Finding {
        let subject = &self.invocation.subject;
        Finding::new(&DEAD_COMMAND, self.doc.location(subject), self.doc.at(subject), message)
    }
}

/// The end of a sentence, with the space before it.
fn when(by: ChangedBy) -> String {
    match by {
        ChangedBy::ThisChange => " by this change".to_owned(),
        ChangedBy::Commit(commit) => format!(" in {}", git::short(commit)),
        ChangedBy::Unknown => String::new(),
    }
}
