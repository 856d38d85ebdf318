//! Where a backlog lies, and the settings that its tasks are read by.

use super::rules;
use crate::audits::kit::read::NotRead;
use crate::audits::plans::fields::{syntax_finding, yaml_field, yaml_text};
use crate::audits::plans::format::Survey;
use crate::audits::plans::numbers::canonical;
use crate::base::repo_path;
use crate::formats::yaml::Node;
use crate::snapshot::Snapshot;

pub const FOLDER_NAMES: [&str; 2] = ["backlog", ".backlog"];
/// At the top of the repository, in place of the one in the folder.
pub const ROOT_CONFIG: &str = "backlog.config.yml";
pub const DEFAULT_PREFIX: &str = "task";
const DEFAULT_STATUSES: [&str; 3] = ["To Do", "In Progress", "Done"];

pub struct BacklogConfig {
    /// In lower case.
    pub prefix: String,
    /// The last one closes a task. `None` if they cannot be read.
    pub statuses: Option<Vec<String>>,
}

/// The folder that the config at the top of the repository is for.
pub fn folder_of_root_config(snapshot: &Snapshot) -> Option<String> {
    snapshot.entry(ROOT_CONFIG)?;
    match yaml_text(snapshot.text(ROOT_CONFIG).ok()?.as_str(), "backlog_directory") {
        Some(folder) => repo_path::join("", &folder),
        None => FOLDER_NAMES.into_iter().find(|name| snapshot.is_directory(name)).map(str::to_owned),
    }
}

pub fn config_in(snapshot: &Snapshot, folder: &str) -> Option<String> {
    let paths = ["config.yml", "config.yaml"].map(|name| repo_path::child(folder, name));
    paths.into_iter().find(|path| snapshot.entry(path).is_some())
}

impl BacklogConfig {
    /// Backlog.md reads its config key by key, so a fault in another key does no harm.
    pub fn read(folder: &str, survey: &mut Survey) -> Result<Self, NotRead> {
        let path = if folder_of_root_config(survey.snapshot).is_some_and(|named| named == folder) {
            ROOT_CONFIG.to_owned()
        } else {
            config_in(survey.snapshot, folder).ok_or(NotRead::Absent)?
        };
        let file = survey.read(&path)?;
        let source = file.text.as_str();
        let prefix = yaml_text(source, "task_prefix").filter(|prefix| !prefix.is_empty());
        let statuses = match yaml_field(source, 0..source.len(), "statuses") {
            Ok(list) => {
                let listed: Vec<_> = list.iter().flat_map(Node::items).filter_map(Node::as_str).collect();
                let statuses = if listed.is_empty() { &DEFAULT_STATUSES[..] } else { &listed };
                Some(statuses.iter().map(|status| status.trim().to_owned()).collect())
            }
            Err(error) => {
                survey.report(syntax_finding(&rules::UNREADABLE_CONFIG, &file, "`statuses`", &error));
                let needing_them = [&rules::UNKNOWN_STATUS, &rules::UNKNOWN_DEPENDENCY, &rules::DEPENDENCY_CYCLE];
                survey.outcome.skip_all(&needing_them, &format!("the statuses in `{path}` cannot be read"));
                None
            }
        };
        Ok(Self { prefix: prefix.map_or_else(|| DEFAULT_PREFIX.to_owned(), |prefix| prefix.to_lowercase()), statuses })
    }

    /// An id with its prefix, which a bare number leaves out.
    pub fn full_id(&self, id: &str) -> String {
        if id.starts_with(|first: char| first.is_ascii_digit()) {
            format!("{}-{id}", self.prefix)
        } else {
            id.to_owned()
        }
    }

    /// What two spellings of one id have in common.
    pub fn key_of(&self, id: &str) -> String {
        canonical(&self.full_id(id))
    }

    pub fn is_a_task_file(&self, path: &str) -> bool {
        let name = repo_path::file_name(path).to_lowercase();
        name.strip_prefix(&self.prefix).is_some_and(|rest| rest.starts_with('-'))
    }
}
