//! What a planning format supplies, and the ways to find its files.

use std::collections::BTreeMap;

use super::numbers::Series;
use crate::audits::kit::read::{NotRead, SourceFile, read_or_skip};
use crate::base::repo_path;
use crate::finding::{Finding, Outcome, Rule};
use crate::snapshot::Snapshot;

/// Plans below these are samples, someone else's, or put away.
const NOT_OUR_PLANS: [&str; 22] = [
    "archive",
    "archived",
    "archives",
    "example",
    "examples",
    "fixture",
    "fixtures",
    "node-modules",
    "sample",
    "samples",
    "site-packages",
    "snapshots",
    "template",
    "templates",
    "test",
    "test-data",
    "test-fixtures",
    "testdata",
    "tests",
    "third-party",
    "vendor",
    "vendored",
];

pub trait PlanFormat: Sync {
    /// Its name for people.
    fn title(&self) -> &'static str;

    fn rules(&self) -> &'static [&'static Rule];

    /// The folder or file that stands for each separate plan in the snapshot.
    fn roots(&self, snapshot: &Snapshot) -> Vec<String>;

    /// Whether a change to this path could matter. Every commit asks this of every changed path.
    fn may_read(&self, path: &str, snapshot: &Snapshot) -> bool;

    /// A folder that holds its files because a setting names it.
    fn configured_folder(&self, _: &Snapshot) -> Option<String> {
        None
    }

    /// Its files and folders whose names would not tell the docs audit that they are records.
    fn configured_records(&self, _: &Snapshot) -> Vec<String> {
        Vec::new()
    }

    /// Reads one plan and checks it. An earlier snapshot may have nothing at `root`.
    fn survey(&self, root: &str, survey: &mut Survey);
}

/// What was learnt of one plan.
pub struct Survey<'a> {
    pub snapshot: &'a Snapshot,
    rules: &'static [&'static Rule],
    /// Everything but the ids that are taken twice, which come from `series`.
    pub outcome: Outcome,
    pub series: Vec<Series>,
    /// How many items it has of each kind, such as "tasks".
    pub counts: BTreeMap<&'static str, usize>,
}

impl<'a> Survey<'a> {
    pub fn take(format: &dyn PlanFormat, root: &str, snapshot: &'a Snapshot) -> Self {
        let (outcome, series, counts) = Default::default();
        let mut survey = Self { snapshot, rules: format.rules(), outcome, series, counts };
        format.survey(root, &mut survey);
        survey
    }

    /// If the file is there but cannot be read, the format's rules are skipped.
    pub fn read(&mut self, path: &str) -> Result<SourceFile, NotRead> {
        read_or_skip(self.snapshot, path, self.rules, &mut self.outcome)
    }

    pub fn report(&mut self, finding: Finding) {
        self.outcome.report(finding);
    }
}

/// Whether a path is outside fixtures, templates, archives and vendored trees.
pub fn is_our_own(path: &str) -> bool {
    let is_foreign = |name: &str| NOT_OUR_PLANS.contains(&&*name.trim_matches(['_', '.']).replace('_', "-"));
    !repo_path::parent(path).to_lowercase().split('/').any(is_foreign)
}

/// Our own folders of this name, at any depth.
pub fn folders_named<'a>(snapshot: &'a Snapshot, name: &str) -> Vec<&'a str> {
    snapshot.directories_ending(name, |folder| repo_path::file_name(folder) == name && is_our_own(folder))
}

/// Whether a path, or a folder above it, has this name.
pub fn passes_through(path: &str, name: &str) -> bool {
    path.split('/').any(|segment| segment == name)
}

/// The paths of the Markdown files directly in a folder.
pub fn markdown_in(snapshot: &Snapshot, folder: &str) -> Vec<String> {
    let files =
        snapshot.children(folder).into_iter().filter(|(name, entry)| entry.is_some() && stem_of(name).is_some());
    files.map(|(name, _)| repo_path::child(folder, name)).collect()
}

/// The name of a `.md` file without that ending.
pub fn stem_of(path: &str) -> Option<&str> {
    let (stem, extension) = repo_path::file_name(path).rsplit_once('.')?;
    if extension.eq_ignore_ascii_case("md") { Some(stem) } else { None }
}

/// The path of the file of this name in a folder, in any letter case.
pub fn file_in(snapshot: &Snapshot, folder: &str, wanted: &str) -> Option<String> {
    let children = snapshot.children(folder);
    let (name, _) = children.iter().find(|(name, entry)| entry.is_some() && name.eq_ignore_ascii_case(wanted))?;
    Some(repo_path::child(folder, name))
}

/// The file at which a finding about a whole folder is placed.
pub fn first_file_below(snapshot: &Snapshot, folder: &str) -> String {
    snapshot.files_below(folder).next().map_or(folder, |(path, _)| path).to_owned()
}
