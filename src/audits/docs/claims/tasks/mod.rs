//! Documented commands: whether the runner would find the script, target, recipe or crate that they ask for.
//! None is ever run.
//!
//! All that is particular to one runner is in its file under `runners/`.

mod arguments;
mod decision;
mod failed;
mod fate;
mod finding;
mod history;
pub mod invocation;
mod listed;
pub(super) mod manifest_set;
mod meaning;
mod nearby;
mod runner;
mod runners;
mod search;

use self::failed::FailedTask;
use self::history::TaskHistory;
use self::invocation::Invocation;
use self::manifest_set::ManifestSet;
use self::runner::{Runner, TaskDefinition, TaskProblem, TaskResolution};
use self::runners::{RUNNERS, entry_points};
use super::{Affected, Claim, ClaimKind, Decision, Unresolved, cited_text};
use crate::audits::docs::Doc;
use crate::audits::docs::edits::{self, Versions};
use crate::audits::docs::references::References;
use crate::audits::docs::source::files::is_source;
use crate::audits::docs::view::View;
use crate::finding::{CitedTarget, Rule};
use crate::formats::Span;
use crate::formats::parts::FilePart;
use crate::snapshot::{Base, Change, FileChange};

pub static DEAD_COMMAND: Rule = Rule {
    id: "docs/dead-command",
    summary: "A documented command asks for a script, target, recipe or crate that is not there.",
    explanation: "\
Reads npm, pnpm, yarn, bun and `node --run` scripts (with workspaces and `cd`), make targets (with includes and pattern rules), just and Task \
recipes, cargo's crates, binaries, examples and features, and the tasks of Composer, mise, Rake, poe, tox and nox. It also reads Gradle \
modules, Compose services, Python entry points, `python -m`, pytest node ids, Go package patterns, an agent's slash commands, and scripts run \
by their path, which must exist and be executable. No command is ever run.

The finding is high when the command has run a task since it was written and that task has gone. If another package has one of the \
same name, it is low after 20 commits. It is medium when a command in an agent doc has not resolved since it was written, and low \
for such a command in a skill or a subagent, for a stock task that is given as an example and for a removed slash command. \
Where code or a plugin can define any task, only one that was there and went is reported.

Correct the command or restore the task. The safe fix follows a task that was renamed with its body unchanged, and sets a missing run bit.",
    example: "Run `npm run test:unit` before you push.    (after package.json renamed it to `test:fast`)",
    ..Rule::DEFAULTS
};

pub struct Tasks<'a> {
    view: View<'a>,
    manifests: ManifestSet<'a>,
    history: TaskHistory<'a>,
}

impl<'a> ClaimKind<'a> for Tasks<'a> {
    const NAME: &'static str = "task";
    const RULES: &'static [&'static Rule] = &[&DEAD_COMMAND];

    type At<'b> = Tasks<'b>;
    type Claim = Invocation;
    type Referent = TaskDefinition;
    type Problem = TaskProblem;

    fn new(view: View<'a>) -> Self {
        Self { manifests: ManifestSet::new(view.cx.snapshot), history: TaskHistory::new(&view), view }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        // A command may name a directory to run in, a make target that is a file, or the source of a binary.
        let mut affected = Affected::by_moved_files();
        for runner in RUNNERS {
            if base.change.files().iter().any(|file| may_change_tasks(runner, &base.change, file)) {
                affected.words.extend(runner.programs.iter().map(|program| (*program).to_owned()));
            }
        }
        affected.words.extend(entry_points::lost_by(&base.change));
        affected
    }

    fn cited_text(doc: &Doc) -> Option<String> {
        Some(cited_text::of_blocks(doc, doc.derived(References::of).invocations.iter().map(|it| it.subject.start)))
    }

    fn extract(&self, doc: &Doc, unchecked: &mut Vec<String>) -> Vec<Invocation> {
        let references = doc.derived(References::of);
        unchecked.extend_from_slice(&references.limits_met);
        references.invocations.clone()
    }

    fn resolve(&self, doc: &Doc, doc_path: &str, claims: &[Invocation]) -> Vec<TaskResolution> {
        claims.iter().map(|claim| claim.resolve_request(&claim.request, doc, doc_path, &self.manifests)).collect()
    }

    fn referent(resolution: &TaskResolution) -> Option<TaskDefinition> {
        TaskDefinition::of(resolution).cloned()
    }

    fn target(_: &Invocation, task: &TaskDefinition) -> Option<CitedTarget> {
        Some(CitedTarget::Part { path: task.file.clone(), part: FilePart::Entry(task.name.clone()) })
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        let failed = FailedTask {
            view: &self.view,
            manifests: &self.manifests,
            history: &self.history,
            doc: unresolved.doc,
            invocation: unresolved.claim,
            invocations: unresolved.claims,
            problem: unresolved.problem,
            mention: unresolved.mention(),
            evidence: &unresolved.evidence,
        };
        failed.decide()
    }

    fn unchecked(&self) -> Vec<String> {
        self.manifests.unread().into_iter().collect()
    }
}

impl Tasks<'_> {
    /// The commands in a doc that some manifest defines.
    pub fn defined_in(&self, doc: &Doc) -> Vec<Span> {
        let mut invocations = self.extract(doc, &mut Vec::new());
        invocations.retain(|invocation| {
            let resolution = invocation.kind.resolve(&invocation.request, &doc.path, &self.manifests);
            TaskDefinition::of(&resolution).is_some()
        });
        invocations.into_iter().map(|invocation| invocation.subject).collect()
    }
}

impl Claim for Invocation {
    fn span(&self) -> Span {
        self.subject.clone()
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        self.request == other.request
    }
}

fn may_change_tasks(runner: &Runner, change: &Change, file: &FileChange) -> bool {
    let (format, path) = (runner.format, &file.path);
    if !edits::is_edit(file) {
        return format.can_read(path) || (runner.is_task_file)(path);
    }
    // A lock file can be as long as all the rest of a change.
    (format.can_read(path) || (format.can_be_given(path) && is_source(path)))
        && Versions::of(change, file).may_differ(|old, new| {
            let (old, new) = (format.parse_or_unknown(path, old.as_str()), format.parse_or_unknown(path, new.as_str()));
            !old.has_same_names_as(&new)
        })
}
