//! The packages that `--filter`, `-w` and `yarn workspace` select.

use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::WorkspaceChoice;
use crate::audits::docs::claims::tasks::search::NO_MANIFEST;
use crate::audits::docs::references::shape;
use crate::audits::docs::vocabulary;
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::glob::Glob;
use crate::formats::manifests::package_json::FORMAT;

static PLACEHOLDER_WORKSPACE: Reason =
    Reason::new("placeholder-workspace", "the workspace's name looks made up, or is no name at all");

/// Their manifests, those that a filter names first. Empty if no filter names any.
pub(super) fn selected<'a>(
    choice: &WorkspaceChoice,
    manifests: &ManifestSet<'a>,
) -> Result<Vec<&'a str>, &'static Reason> {
    let all = manifests.paths(&FORMAT);
    if all.is_empty() {
        return Err(&NO_MANIFEST);
    }
    let WorkspaceChoice::Filters(filters) = choice else { return Ok(all.to_vec()) };
    let globs: Option<Vec<_>> = filters.iter().map(|filter| glob_of_filter(filter)).collect();
    let globs = globs.ok_or(&PLACEHOLDER_WORKSPACE)?;
    let (mut named, others): (Vec<_>, Vec<_>) =
        all.iter().copied().partition(|path| globs.iter().any(|glob| is_selected(glob, path, manifests)));
    // With `...`, pnpm adds a package's dependencies or dependents, which may be any of the others.
    if !named.is_empty() && filters.iter().any(|filter| filter.contains("...")) {
        named.extend(others);
    }
    Ok(named)
}

/// The names that a filter selects, without pnpm's marks for dependencies (`web...`) and directories (`{./web}`).
fn glob_of_filter(filter: &str) -> Option<Glob> {
    let name = filter.trim_start_matches("...").trim_end_matches("...").trim_matches(['^', '{', '}']);
    let name = name.trim_start_matches("./").trim_end_matches('/');
    let is_no_name =
        name.is_empty() || name == "." || name.starts_with("..") || name.contains('{') != name.contains('}');
    if is_no_name || shape::is_made_up(name) || vocabulary::PLACEHOLDER_WORKSPACES.contains(name) {
        return None;
    }
    Glob::new(name)
}

/// A package is selected by its name or its directory, whole or after the last slash, or by the folder above that.
fn is_selected(glob: &Glob, path: &str, manifests: &ManifestSet) -> bool {
    let manifest = manifests.parsed(&FORMAT, path);
    // One that could not be read may have any name.
    if manifest.might_define_any_task() {
        return true;
    }
    let directory = repo_path::parent(path);
    let names = [manifest.package.as_deref().unwrap_or_default(), directory];
    names.iter().any(|name| glob.matches(name) || glob.matches(repo_path::file_name(name)))
        || glob.matches(repo_path::parent(directory))
}
