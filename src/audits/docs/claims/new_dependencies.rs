//! Which projects gained a dependency in a commit. Code that the same commit took out may have moved there.

use rustc_hash::FxHashSet;

use super::declarations::{changed_manifests, project_of};
use crate::audits::docs::memo::Memo;
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::formats::manifests::Manifest;
use crate::git::ObjectId;
use crate::snapshot::Change;

#[derive(Default)]
pub struct NewDependencies {
    /// The directories of the projects that gained one, by commit.
    projects: Memo<Option<ObjectId>, Vec<String>>,
}

impl NewDependencies {
    /// Whether the project that has `path` gained one. `commit` is `None` for the change being checked.
    pub fn came_with(&self, cx: &Context, commit: Option<ObjectId>, path: &str) -> bool {
        let projects = self.projects.get(commit, || match commit {
            Some(commit) => {
                cx.past.change_of(commit).map(|change| projects_that_gained_one(&change)).unwrap_or_default()
            }
            None => cx.past.bases().iter().flat_map(|base| projects_that_gained_one(&base.change)).collect(),
        });
        projects.iter().any(|project| repo_path::is_within(path, project))
    }
}

fn projects_that_gained_one(change: &Change) -> Vec<String> {
    let has_gained_one = |[old, new]: &[Manifest; 2]| {
        let had: FxHashSet<_> = old.versions.iter().map(|it| &it.name).collect();
        new.versions.iter().any(|it| !had.contains(&it.name))
    };
    let manifests = changed_manifests(change).filter(|(_, versions)| has_gained_one(versions));
    manifests.map(|(path, _)| project_of(path).to_owned()).collect()
}
