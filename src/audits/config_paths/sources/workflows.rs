//! GitHub's workflows and composite actions.

use super::{ConfigSource, is_yaml, read_yaml};
use crate::audits::config_paths::dialect::PathDialect;
use crate::audits::config_paths::entry::{ConfigEntry, EntryForm};
use crate::audits::config_paths::{DEAD_LOCATION, DEAD_PATTERN};
use crate::base::repo_path;
use crate::finding::Outcome;
use crate::formats::yaml::Node;
use crate::snapshot::Snapshot;

pub const SOURCE: ConfigSource = ConfigSource { reads: is_a_workflow_or_action, entries };

const FILTER: EntryForm = EntryForm { rule: &DEAD_PATTERN, dialect: PathDialect::WorkflowFilter };
const LOCATION: EntryForm = EntryForm { rule: &DEAD_LOCATION, dialect: PathDialect::Plain };

fn is_a_workflow_or_action(path: &str) -> bool {
    let is_an_action = path.starts_with(".github/") && repo_path::file_name(path).starts_with("action.");
    is_yaml(path) && (repo_path::parent(path) == ".github/workflows" || is_an_action)
}

fn entries(snapshot: &Snapshot, outcome: &mut Outcome) -> Vec<ConfigEntry> {
    let mut entries = Vec::new();
    for (path, _) in snapshot.files_below(".github").filter(|(path, _)| is_a_workflow_or_action(path)) {
        for root in read_yaml(snapshot, path, &[&DEAD_PATTERN, &DEAD_LOCATION], outcome) {
            for (_, event) in root.get("on").into_iter().flat_map(Node::pairs) {
                let filters = ["paths", "paths-ignore"].into_iter().filter_map(|key| event.get(key));
                entries.extend(filters.flat_map(|filter| FILTER.entries(path, filter)));
            }
            let jobs = root.get("jobs").into_iter().flat_map(Node::pairs).map(|(_, job)| job);
            let defaults = root.get("defaults").filter(|_| !checks_out_other_files(&root));
            for job in jobs.chain(root.get("runs")).chain(defaults).filter(|job| !checks_out_other_files(job)) {
                let is_local = |uses: &&Node| uses.as_str().is_some_and(|action| action.starts_with("./"));
                // A path from `/` is on the runner, or in the job's container.
                let is_relative = |place: &&Node| place.as_str().is_some_and(|directory| !directory.starts_with('/'));
                let places =
                    job.find_all("working-directory").filter(is_relative).chain(job.find_all("uses").filter(is_local));
                entries.extend(places.flat_map(|place| LOCATION.entries(path, place)));
            }
        }
    }
    entries
}

/// Then the workspace is not laid out as this repository is.
fn checks_out_other_files(job: &Node) -> bool {
    let is_a_checkout =
        |step: &&Node| step.get("uses").and_then(Node::as_str).is_some_and(|it| it.contains("/checkout@"));
    let mut options = job.descendants().filter(is_a_checkout).filter_map(|step| step.get("with"));
    options.any(|with| {
        let is_fixed = |key| with.get(key).and_then(Node::as_str).is_some_and(|value| !value.contains("${{"));
        with.get("path").is_some()
            || is_fixed("repository")
            || (is_fixed("ref") && with.get("ref").and_then(Node::as_str) != Some("main"))
    })
}
