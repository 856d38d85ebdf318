//! Which of the programs that a repository names may run in this clone, when, and on which commits.

mod program;
mod record;

pub use self::program::{Permission, Permit, command_program};
pub use self::record::Trusted;
use crate::audits::kit::environment::Environment;
use crate::audits::kit::program::Program;
use crate::git::Repo;
use crate::snapshot::{Origin, Snapshot};
use crate::{config, git};

/// Why this program may not start on this snapshot, if it may not. Every start is asked about here.
/// `permission` is `None` if the user asked for the run.
pub fn objection(
    environment: &Environment,
    program: &Program,
    permission: Option<Permission>,
    snapshot: &Snapshot,
) -> Option<String> {
    let name = &program.name;
    if let Some(refusal) = environment.repo.refusal() {
        return Some(format!("{name} may not run: {refusal}"));
    }
    if environment.trust_all {
        return None;
    }
    let trusted = Trusted::load(&environment.repo);
    if let Origin::Commit(commit) = snapshot.origin()
        && !environment.vouches_for_commits
        && !trusted.has_commit(commit)
        && !environment.repo.is_own_commit(commit).unwrap_or(false)
    {
        let commit = git::short(commit);
        return Some(format!(
            "{name} is not trusted on {commit}, which was only fetched; \
                 `trueup trust --rev {commit}` or `--trust` lets it run that commit's scripts"
        ));
    }
    let place = if !trusted.has_program(program) {
        "this clone"
    } else if let Some(permission) = permission
        && !trusted.has_permission(program, permission)
    {
        permission.place()
    } else {
        return None;
    };
    Some(format!(
        "{name} is not trusted in {place}; `trueup trust` shows it and lets it run{}",
        hint(&environment.repo, snapshot)
    ))
}

/// The `TrustCheck` for the programs that audits start. Only a check that the user asked for starts those.
pub fn objection_on_request(environment: &Environment, program: &Program, snapshot: &Snapshot) -> Option<String> {
    objection(environment, program, None, snapshot)
}

/// The permission that a repair needs for whatever it runs.
pub fn repair_permission(environment: &Environment) -> Option<Permission> {
    if environment.is_in_hook { Some(Permission::HookFix) } else { None }
}

/// `trueup trust` reads the config on disk, which may not be the one being checked.
fn hint(repo: &Repo, snapshot: &Snapshot) -> String {
    let config = Vec::from_iter(snapshot.entry(config::FILE).map(|entry| (config::FILE, entry)));
    let root = repo.work_tree();
    let is_on_disk = || root.is_some_and(|root| snapshot.first_unlike_disk(root, &config).is_none());
    match snapshot.origin() {
        Origin::Index if !is_on_disk() => ", given `--staged`".to_owned(),
        Origin::Commit(commit) if !is_on_disk() => format!(", given `--rev {}`", git::short(commit)),
        _ => String::new(),
    }
}
