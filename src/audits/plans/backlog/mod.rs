//! Backlog.md: a Markdown file for each task, with its id, status and dependencies in front matter.

mod config;
mod dependencies;
mod rules;
mod task;

use std::collections::{BTreeMap, BTreeSet};

use self::config::{BacklogConfig, FOLDER_NAMES, ROOT_CONFIG};
use self::dependencies::KnownTasks;
use self::task::BacklogTask;
use super::format::{PlanFormat, Survey, folders_named, markdown_in, passes_through, stem_of};
use super::numbers::{Series, canonical};
use crate::audits::kit::duplicates::group_by_key;
use crate::base::repo_path;
use crate::finding::{Finding, Rule};
use crate::formats::single_spaced;
use crate::formats::static_regex::StaticRegex;
use crate::snapshot::Snapshot;

static ID_IN_NAME: StaticRegex = StaticRegex::new(r"^([A-Za-z]+-[0-9]+(?:\.[0-9]+)*|\S+)");

pub struct Backlog;

impl PlanFormat for Backlog {
    fn title(&self) -> &'static str {
        "Backlog.md"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &rules::ALL
    }

    fn roots(&self, snapshot: &Snapshot) -> Vec<String> {
        let named = FOLDER_NAMES.iter().flat_map(|name| folders_named(snapshot, name));
        let configured = named.filter(|folder| config::config_in(snapshot, folder).is_some()).map(str::to_owned);
        configured.chain(self.configured_folder(snapshot)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn may_read(&self, path: &str, _: &Snapshot) -> bool {
        path == ROOT_CONFIG || FOLDER_NAMES.iter().any(|name| passes_through(path, name))
    }

    fn configured_folder(&self, snapshot: &Snapshot) -> Option<String> {
        config::folder_of_root_config(snapshot)
    }

    fn configured_records(&self, snapshot: &Snapshot) -> Vec<String> {
        let Some(folder) = self.configured_folder(snapshot) else { return Vec::new() };
        ["tasks", "completed", "drafts", "milestones"].map(|name| repo_path::child(&folder, name)).into()
    }

    fn survey(&self, root: &str, survey: &mut Survey) {
        let Ok(config) = BacklogConfig::read(root, survey) else { return };
        let folder = |name| repo_path::child(root, name);
        let mut others: BTreeSet<_> = ids_in(&folder("drafts"), &config, survey).into_keys().collect();
        let active = read_tasks(&folder("tasks"), &config, &mut others, survey);
        let completed = read_tasks(&folder("completed"), &config, &mut others, survey);
        let archived = ids_in(&folder("archive/tasks"), &config, survey);
        survey.counts.insert("tasks", active.len() + completed.len());

        let mut series = Series::new(&rules::DUPLICATE_ID, root, "task");
        series.remedy = Some("`backlog doctor --fix` renumbers one of them");
        series.retired = archived.keys().chain(&others).cloned().collect();
        for task in completed.iter().chain(&active) {
            series.add_path(&config.full_id(&task.id.text), &task.path, task.id.location.clone());
            survey.outcome.findings.extend(id_mismatch(task, &config));
            survey.outcome.findings.extend(reused_id(task, &config, &archived));
        }
        survey.series.push(series);

        let Some(statuses) = &config.statuses else { return };
        survey.outcome.findings.extend(active.iter().filter_map(|task| unknown_status(task, statuses)));
        let is_closed = |task: &BacklogTask| match (&task.status, statuses.last()) {
            (Some(status), Some(last)) => is_same_status(&status.text, last),
            _ => false,
        };
        let open: Vec<_> = active.iter().filter(|task| !is_closed(task)).collect();
        survey.counts.insert("open tasks", open.len());
        let live = group_by_key(completed.iter().chain(&active), |task| config.key_of(&task.id.text));
        survey.outcome.findings.extend(KnownTasks { config: &config, live, others, archived }.check(&open));
    }
}

fn id_in_name(path: &str) -> Option<&str> {
    ID_IN_NAME.groups(stem_of(path)?).map(|[id]| id)
}

/// The tasks directly in a folder. Any other file below it adds the id in its name to `others`, so that
/// one fault is not reported again for each task that depends on it.
fn read_tasks(
    folder: &str,
    config: &BacklogConfig,
    others: &mut BTreeSet<String>,
    survey: &mut Survey,
) -> Vec<BacklogTask> {
    let mut tasks = Vec::new();
    for (path, _) in survey.snapshot.files_below(folder).filter(|(path, _)| stem_of(path).is_some()) {
        if repo_path::parent(path) == folder
            && config.is_a_task_file(path)
            && let Ok(file) = survey.read(path)
        {
            match BacklogTask::parse(path, &file) {
                Ok(task) => {
                    tasks.push(task);
                    continue;
                }
                Err(finding) => survey.report(*finding),
            }
        }
        others.extend(id_in_name(path).map(canonical));
    }
    tasks
}

/// The path of each file in a folder of which only the ids matter, by its id.
fn ids_in(folder: &str, config: &BacklogConfig, survey: &mut Survey) -> BTreeMap<String, String> {
    let mut paths = BTreeMap::new();
    for path in markdown_in(survey.snapshot, folder) {
        let task = survey.read(&path).ok().and_then(|file| BacklogTask::parse(&path, &file).ok());
        if let Some(id) = task.as_ref().map(|task| task.id.text.as_str()).or_else(|| id_in_name(&path)) {
            paths.insert(config.key_of(id), path.clone());
        }
    }
    paths
}

fn id_mismatch(task: &BacklogTask, config: &BacklogConfig) -> Option<Finding> {
    let (id, named) = (&task.id.text, id_in_name(&task.path)?);
    // An old id may hold words, so nothing says where it ends in the name.
    let name = canonical(stem_of(&task.path)?);
    if let Some(rest) = name.strip_prefix(&config.key_of(id))
        && !rest.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '.')
    {
        return None;
    }
    if config.key_of(id) == canonical(named) {
        return None;
    }
    let message = format!("the task's id is `{id}`, but its file is named for `{named}`");
    let finding = Finding::new(&rules::ID_MISMATCH, task.id.location.clone(), config.key_of(id), message);
    Some(finding.with_help("correct the `id`, or rename the file"))
}

fn reused_id(task: &BacklogTask, config: &BacklogConfig, archived: &BTreeMap<String, String>) -> Option<Finding> {
    let (key, path) = archived.get_key_value(&config.key_of(&task.id.text))?;
    let message = format!("`{}` is also the id of the archived `{path}`", task.id.text);
    Some(Finding::new(&rules::REUSED_ID, task.id.location.clone(), key, message).caused_by(path))
}

fn is_same_status(one: &str, other: &str) -> bool {
    single_spaced(one).to_lowercase() == single_spaced(other).to_lowercase()
}

fn unknown_status(task: &BacklogTask, statuses: &[String]) -> Option<Finding> {
    let status = task.status.as_ref()?;
    if statuses.iter().any(|known| is_same_status(known, &status.text)) {
        return None;
    }
    let message = format!("`{}` has the status `{}`, which the config does not list", task.id.text, status.text);
    let finding = Finding::new(&rules::UNKNOWN_STATUS, status.location.clone(), &status.text, message);
    Some(finding.with_help(format!("use one of: {}", statuses.join(", "))))
}
