//! What the open tasks wait for.

use std::collections::{BTreeMap, BTreeSet};

use super::config::{BacklogConfig, DEFAULT_PREFIX};
use super::rules;
use super::task::{BacklogTask, TaskField};
use crate::audits::kit::dependencies::{ItemDependency, on_unknown_item, report_cycles};
use crate::finding::{Finding, Fix, Safety};

/// Ids are given by [`BacklogConfig::key_of`].
pub struct KnownTasks<'a> {
    pub config: &'a BacklogConfig,
    /// Those in `tasks/` and `completed/`.
    pub live: BTreeMap<String, Vec<&'a BacklogTask>>,
    /// Drafts, and the files that are there but were not read as tasks.
    pub others: BTreeSet<String>,
    /// The path of each archived task.
    pub archived: BTreeMap<String, String>,
}

impl KnownTasks<'_> {
    pub fn check(&self, open: &[&BacklogTask]) -> Vec<Finding> {
        let open_paths: BTreeSet<_> = open.iter().map(|task| &task.path).collect();
        let (mut findings, mut waits) = (Vec::new(), Vec::new());
        for task in open {
            for dependency in &task.dependencies {
                let key = self.config.key_of(&dependency.text);
                match self.live.get(&key).map(Vec::as_slice) {
                    Some([other]) if open_paths.contains(&other.path) => waits.push(ItemDependency {
                        from: task.id.text.clone(),
                        to: other.id.text.clone(),
                        location: dependency.location.clone(),
                    }),
                    Some(_) => {}
                    None if self.others.contains(&key) => {}
                    None => findings.push(self.unknown(task, dependency, &key)),
                }
            }
        }
        findings.extend(report_cycles(&rules::DEPENDENCY_CYCLE, &waits, "task", "remove one of these dependencies"));
        findings
    }

    fn unknown(&self, task: &BacklogTask, dependency: &TaskField, key: &str) -> Finding {
        let message = on_unknown_item(&task.id.text, &dependency.text, "task");
        let finding = Finding::new(&rules::UNKNOWN_DEPENDENCY, dependency.location.clone(), key, message);
        if let Some(path) = self.archived.get(key) {
            return finding.with_help(format!("it is archived as `{path}`; remove the dependency")).caused_by(path);
        }
        match self.with_todays_prefix(task, dependency, key) {
            Some(fix) => finding.with_fix(fix),
            None => finding.with_help("the task stays blocked; correct the id, or remove the dependency"),
        }
    }

    fn with_todays_prefix(&self, task: &BacklogTask, dependency: &TaskField, key: &str) -> Option<Fix> {
        let (prefix, number) = key.split_once('-')?;
        let [other] = self.live.get(&format!("{}-{number}", self.config.prefix))?.as_slice() else { return None };
        if other.path == task.path {
            return None;
        }
        let start = format!("{prefix}-");
        let was_archived_with_it =
            self.archived.range(start.clone()..).next().is_some_and(|(id, _)| id.starts_with(&start));
        // Drafts are numbered apart from tasks, and an unknown prefix may be that of an issue tracker.
        let was_ours = prefix == DEFAULT_PREFIX || (was_archived_with_it && prefix != "draft");
        let safety = if was_ours { Safety::Safe } else { Safety::Unsafe };
        let (id, place) = (self.config.full_id(&other.id.text), &dependency.location);
        Some(Fix::replace(safety, format!("change it to `{id}`"), &place.path, place.span.clone(), id))
    }
}
