//! What became of the task that a command meant.

use super::failed::FailedTask;
use super::runner::{TaskDefinition, TaskProblem};
use crate::finding::Safety;
use crate::formats::manifests::Manifest;
use crate::git::{ObjectId, PastCommit, TouchKind};
use crate::snapshot::Base;

/// Renames followed from one task before giving up.
const LONGEST_CHAIN: usize = 32;

pub(super) struct TaskFate {
    pub end: TaskEnd,
    /// The names that it had after the documented one.
    pub later_names: Vec<String>,
}

pub(super) enum TaskEnd {
    /// `by` made the first rename of the chain.
    Renamed { to: String, by: ChangedBy, safety: Safety },
    /// For a workspace, also when its package got another name.
    Removed { by: ChangedBy },
    /// Its file still defines it.
    NoLongerRead,
}

#[derive(Clone, Copy)]
pub(super) enum ChangedBy {
    ThisChange,
    Commit(ObjectId),
    Unknown,
}

/// The edit of a manifest after which a name was gone.
struct ManifestEdit {
    /// `None` for the change being checked.
    commit: Option<PastCommit>,
    before: Manifest,
    after: Manifest,
}

impl ManifestEdit {
    fn by(&self) -> ChangedBy {
        self.commit.map_or(ChangedBy::ThisChange, |commit| ChangedBy::Commit(commit.id))
    }
}

impl From<TaskEnd> for TaskFate {
    fn from(end: TaskEnd) -> Self {
        Self { end, later_names: Vec::new() }
    }
}

impl FailedTask<'_, '_> {
    /// It reads history only if the change is made of several commits.
    pub(super) fn fate_in_change(&self, definition: &TaskDefinition, base: &Base) -> TaskFate {
        let past = self.view.cx.past;
        let spans_commits = !past.tips().contains(&base.commit) && !past.is_parent_of_a_tip(base.commit);
        if spans_commits && past.history_gap().is_none() {
            return self.fate_in_history(definition, None);
        }
        if matches!(self.problem, TaskProblem::NoSuchWorkspace(_)) || self.is_a_removed_source(&definition.file) {
            return TaskEnd::Removed { by: ChangedBy::ThisChange }.into();
        }
        let file = self.file_with_the_name(definition);
        if self.is_defined_now(file, self.name()) {
            return TaskEnd::NoLongerRead.into();
        }
        self.follow_renames(file, self.edit_since(base.commit, file))
    }

    /// `since` is a commit before which the task was there. Without one, its last removal counts.
    pub(super) fn fate_in_history(&self, definition: &TaskDefinition, since: Option<PastCommit>) -> TaskFate {
        if self.is_a_removed_source(&definition.file) {
            return TaskEnd::Removed { by: self.removal_of_file(&definition.file) }.into();
        }
        let file = self.file_with_the_name(definition);
        let losses = self.history.losses(self.kind(), file);
        if matches!(self.problem, TaskProblem::NoSuchWorkspace(_)) {
            let by = first_since(&losses.package, since).map_or(ChangedBy::ThisChange, |it| ChangedBy::Commit(it.id));
            return TaskEnd::Removed { by }.into();
        }
        if self.is_defined_now(file, self.name()) {
            return TaskEnd::NoLongerRead.into();
        }
        let in_a_commit = || self.edit_by(first_since(losses.removals_of(self.name()), since)?, file);
        match self.uncommitted_removal(file, self.name()).or_else(in_a_commit) {
            Some(edit) => self.follow_renames(file, edit),
            None => TaskEnd::Removed { by: ChangedBy::Unknown }.into(),
        }
    }

    fn follow_renames(&self, file: &str, mut edit: ManifestEdit) -> TaskFate {
        let (by, mut name, mut later_names) = (edit.by(), self.name().to_owned(), Vec::new());
        while later_names.len() < LONGEST_CHAIN
            && let Some(new_name) = self.kind().new_name(&name, &edit.before, &edit.after)
        {
            name = new_name.to_owned();
            later_names.push(name.clone());
            if let Some(next) = self.next_removal(file, &name, &edit) {
                edit = next;
            } else if self.is_defined_now(file, &name) {
                let safety =
                    if self.has_passed_on_its_body(file, &name, &edit) { Safety::Unsafe } else { Safety::Safe };
                return TaskFate { end: TaskEnd::Renamed { to: name, by, safety }, later_names };
            } else {
                break;
            }
        }
        TaskFate { end: TaskEnd::Removed { by: edit.by() }, later_names }
    }

    fn next_removal(&self, file: &str, name: &str, after: &ManifestEdit) -> Option<ManifestEdit> {
        let commit = after.commit?;
        let losses = self.history.losses(self.kind(), file);
        match losses.removals_of(name).iter().rfind(|removal| removal.is_after(&commit)) {
            Some(removal) => self.edit_by(*removal, file),
            None => self.uncommitted_removal(file, name),
        }
    }

    /// Whether the new name now runs something else, while another task runs what it did.
    fn has_passed_on_its_body(&self, file: &str, name: &str, rename: &ManifestEdit) -> bool {
        let Some(body) = rename.after.tasks.get(name) else { return false };
        let now = self.manifest_now(file);
        now.tasks.get(name) != Some(body) && now.tasks.values().any(|other| other == body)
    }

    fn uncommitted_removal(&self, file: &str, name: &str) -> Option<ManifestEdit> {
        let edit = self.edit_since(*self.view.cx.past.tips().first()?, file);
        let has_it = |manifest| self.kind().names_in(manifest).contains(&name);
        if has_it(&edit.before) && !has_it(&edit.after) { Some(edit) } else { None }
    }

    fn edit_since(&self, commit: ObjectId, file: &str) -> ManifestEdit {
        ManifestEdit { commit: None, before: self.manifest_at(commit, file), after: self.manifest_now(file) }
    }

    fn edit_by(&self, commit: PastCommit, file: &str) -> Option<ManifestEdit> {
        let before = self.manifest_at(self.view.cx.past.first_parent(commit.id)?, file);
        Some(ManifestEdit { commit: Some(commit), before, after: self.manifest_at(commit.id, file) })
    }

    fn manifest_now(&self, file: &str) -> Manifest {
        Manifest::clone(&self.manifests.parsed(self.kind().format(), file))
    }

    fn is_defined_now(&self, file: &str, name: &str) -> bool {
        self.kind().names_in(&self.manifests.parsed(self.kind().format(), file)).contains(&name)
    }

    /// A source such as `src/main.rs` has its name from its manifest.
    fn file_with_the_name<'d>(&self, definition: &'d TaskDefinition) -> &'d str {
        if self.kind().format().can_read(&definition.file) { &definition.file } else { &definition.manifest }
    }

    fn is_a_removed_source(&self, file: &str) -> bool {
        !self.kind().format().can_read(file) && !self.manifests.snapshot.contains(file)
    }

    fn removal_of_file(&self, file: &str) -> ChangedBy {
        match self.history.touches(file).first() {
            Some(last) if last.kind == TouchKind::Removed => ChangedBy::Commit(last.commit.id),
            Some(_) | None => ChangedBy::ThisChange,
        }
    }
}

/// The oldest of these commits from `since` on, or else the newest of all.
fn first_since(newest_first: &[PastCommit], since: Option<PastCommit>) -> Option<PastCommit> {
    let first = since.and_then(|since| newest_first.iter().rfind(|commit| **commit >= since));
    first.or(newest_first.first()).copied()
}
