//! pre-push: every pushed commit, against what the remotes already have.

mod message;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use self::message::PushMessage;
use super::call::HookCall;
use super::runners::pre_commit_variable;
use super::status::HooksFolder;
use super::{GitHook, HookAnswer};
use crate::engine::{Options, Policy, Run, Scope, Trigger};
use crate::git::hooks::PushGraph;
use crate::git::{ObjectId, Repo};
use crate::snapshot::Snapshot;

const INPUT_WAS_TAKEN: &str =
    "trueup: an earlier line of the hook may have read the list of pushed refs, so HEAD was checked in their place\n";

/// One line of the hook's input. An id is `None` where git wrote zeros.
#[derive(Debug, PartialEq)]
struct RefUpdate {
    remote_ref: String,
    local: Option<String>,
    remote: Option<String>,
}

/// A ref with commits that no remote has.
struct PushedRef<'a> {
    name: &'a str,
    commit: ObjectId,
    /// Where the ref stands now, if this clone has that commit.
    on_remote: Option<ObjectId>,
    /// Empty in a first push.
    bases: Vec<ObjectId>,
    new_commits: usize,
}

pub fn run(directory: &Path, input: &str) -> Result<HookAnswer> {
    let Some(mut call) = HookCall::start(directory, Trigger::PrePush)? else {
        return Ok(HookAnswer::default());
    };
    call.environment.is_before_push = true;
    let mut updates = parse(input)?;
    if updates.is_empty() {
        // A runner's `run --to-ref` sets the same variables as a push, and may name a fetched commit.
        updates.extend(update_from_runner());
    } else {
        call.environment = call.environment.with_own_commits();
    }
    let mut warning = String::new();
    // Git gives no input either when there is nothing to push, so that alone is no sign of a loss.
    if updates.is_empty() && HooksFolder::of(&call.repo)?.runs_after_another_command(GitHook::PrePush) {
        warning = INPUT_WAS_TAKEN.to_owned();
        updates.push(RefUpdate { remote_ref: "HEAD".to_owned(), local: Some("HEAD".to_owned()), remote: None });
    }
    if updates.is_empty() {
        return Ok(HookAnswer::default());
    }

    let ids = updates.iter().flat_map(|update| update.local.iter().chain(&update.remote));
    let tips: Vec<_> = ids.filter_map(|id| call.repo.try_resolve(id)).collect();
    let graph = call.repo.push_graph(&tips)?;
    let mut message = PushMessage::default();
    let mut refs = Vec::new();
    for update in &updates {
        match update.pushed(&call.repo, &graph) {
            Ok(pushed) => refs.push(pushed),
            Err(reason) => message.skip(update.name(), reason),
        }
    }
    let mut checker = PushChecker { call: &call, graph, changed_paths: FxHashMap::default(), message };
    for same_tree in group_by_tree(&call.repo, refs)? {
        checker.check_tree(&same_tree).with_context(|| format!("in `{}`", same_tree[0].name))?;
    }
    let answer = checker.message.answer();
    Ok(if answer.blocks { HookAnswer { text: warning + &answer.text, ..answer } } else { answer })
}

/// The groups are in the order of the push. In each, a ref comes before its ancestors.
fn group_by_tree<'a>(repo: &Repo, refs: Vec<PushedRef<'a>>) -> Result<Vec<Vec<PushedRef<'a>>>> {
    let mut groups = Vec::<Vec<PushedRef>>::new();
    let mut positions = FxHashMap::default();
    for pushed in refs {
        let position = *positions.entry(repo.tree_of(pushed.commit)?).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(pushed);
    }
    for group in &mut groups {
        group.sort_by_key(|pushed| Reverse(pushed.new_commits));
    }
    Ok(groups)
}

struct PushChecker<'a> {
    call: &'a HookCall,
    graph: PushGraph,
    /// By commit. Tags share most of their commits, and each is read once.
    changed_paths: FxHashMap<ObjectId, Vec<String>>,
    message: PushMessage,
}

impl PushChecker<'_> {
    /// Checks refs that all have one tree. The commands run once, with the first of them.
    fn check_tree(&mut self, refs: &[PushedRef]) -> Result<()> {
        let HookCall { repo, environment, .. } = self.call;
        // The commits that a check has covered, by the bases that it compared with.
        let mut covered = FxHashMap::<&[ObjectId], FxHashSet<ObjectId>>::default();
        for (position, pushed) in refs.iter().enumerate() {
            let covered = covered.entry(&pushed.bases).or_default();
            if covered.contains(&pushed.commit) {
                continue;
            }
            let scope = Scope { snapshot: repo.commit_snapshot(pushed.commit)?, bases: pushed.bases.clone() };
            let policy = Policy::load(&scope.snapshot)?;
            let runs_commands = position == 0 && !policy.config.commands.is_empty();
            let paths = if runs_commands { self.paths_for_commands(refs, &scope.snapshot)? } else { Vec::new() };
            let options = Options { command_paths: Some(paths), ..self.call.options_under(&policy) };
            self.message.add(pushed, Run::new(repo, &scope, &policy, environment, &options)?.report()?);
            if position + 1 < refs.len() {
                covered.extend(self.graph.unpublished(pushed.commit, pushed.on_remote).commits);
            }
        }
        Ok(())
    }

    /// The paths that the new commits of any of these refs change. Comparing trees would miss a file that a
    /// rebase left just as the remote has it.
    fn paths_for_commands(&mut self, refs: &[PushedRef], tree: &Snapshot) -> Result<Vec<String>> {
        let mut commits = FxHashSet::default();
        for pushed in refs.iter().filter(|pushed| !pushed.bases.is_empty()) {
            commits.extend(self.graph.unpublished(pushed.commit, pushed.on_remote).commits);
        }
        let unread: Vec<_> =
            commits.iter().copied().filter(|commit| !self.changed_paths.contains_key(commit)).collect();
        self.changed_paths.extend(self.call.repo.paths_changed_by(&unread)?);
        let changed = commits.iter().filter_map(|commit| self.changed_paths.get(commit)).flatten();
        let mut paths: BTreeSet<_> = changed.map(String::as_str).collect();
        if refs.iter().any(|pushed| pushed.bases.is_empty()) {
            paths.extend(tree.files_below("").map(|(path, _)| path));
        }
        Ok(paths.into_iter().map(str::to_owned).collect())
    }
}

impl RefUpdate {
    fn name(&self) -> &str {
        self.remote_ref.strip_prefix("refs/heads/").unwrap_or(&self.remote_ref)
    }

    /// What to check, or why there is nothing.
    fn pushed(&self, repo: &Repo, graph: &PushGraph) -> Result<PushedRef<'_>, &'static str> {
        let local = self.local.as_deref().ok_or("it is being deleted")?;
        let commit = repo.try_resolve(local).ok_or("it is not a commit")?;
        let on_remote = self.remote.as_deref().and_then(|remote| repo.try_resolve(remote));
        let unpublished = graph.unpublished(commit, on_remote);
        if unpublished.commits.is_empty() {
            return Err("it has no new commits");
        }
        let mut bases = unpublished.boundary;
        if let Some(on_remote) = on_remote
            && !bases.contains(&on_remote)
        {
            bases.push(on_remote);
        }
        // Of the many commits at which a branch merged main, only the last says what main has now.
        let bases = repo.without_ancestors(&bases).unwrap_or(bases);
        Ok(PushedRef { name: self.name(), commit, on_remote, bases, new_commits: unpublished.commits.len() })
    }
}

fn parse(input: &str) -> Result<Vec<RefUpdate>> {
    let lines = input.lines().map(str::trim).filter(|line| !line.is_empty());
    let malformed = |line| format!("pre-push reads lines of `LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID`, not `{line}`");
    lines.map(|line| parse_line(line).with_context(|| malformed(line))).collect()
}

fn parse_line(line: &str) -> Option<RefUpdate> {
    // From the right, since the local ref is whatever the user typed, spaces and all.
    let [remote, remote_ref, local, _] = line.rsplitn(4, ' ').collect::<Vec<_>>()[..] else { return None };
    let is_id = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !is_id(local) || !is_id(remote) {
        return None;
    }
    let unless_zeros = |id: &str| if id.bytes().all(|byte| byte == b'0') { None } else { Some(id.to_owned()) };
    Some(RefUpdate { remote_ref: remote_ref.to_owned(), local: unless_zeros(local), remote: unless_zeros(remote) })
}

/// pre-commit and prek keep the hook's input, and describe one ref in variables.
fn update_from_runner() -> Option<RefUpdate> {
    let local = pre_commit_variable("TO_REF").or_else(|| pre_commit_variable("LOCAL_BRANCH"))?;
    Some(RefUpdate {
        remote_ref: pre_commit_variable("REMOTE_BRANCH").unwrap_or_else(|| local.clone()),
        local: Some(local),
        remote: pre_commit_variable("FROM_REF"),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn a_line_is_read_whatever_the_local_ref(typed in "[!-~é][ -~é]{0,12}", local in "[1-9a-f]{40}|[1-9a-f]{64}", ending in "\r?\n|") {
            let zeros = "0".repeat(local.len());
            let read = parse(&format!("{typed} {local} refs/heads/a {zeros}{ending}")).unwrap();
            prop_assert_eq!(read, [RefUpdate { remote_ref: "refs/heads/a".into(), local: Some(local), remote: None }]);
        }

        #[test]
        fn no_line_is_dropped_in_silence(input in "[0a g\né]{0,40}") {
            let lines = input.lines().filter(|line| !line.trim().is_empty()).count();
            prop_assert!(parse(&input).map_or(true, |updates| updates.len() == lines));
        }
    }
}
