//! pre-push: every pushed commit, against what the remotes already have.

use anyhow::{Context, Result};

use super::Answer;
use super::call::{self, Call};
use crate::engine::{Occasion, Options, Policy, Run, Scope, commands};
use crate::finding::{Finding, Report};
use crate::git::{self, ObjectId, Repo};
use crate::report;
use crate::wording::{counted, printable};

/// One line of the hook's input. An id is `None` where git wrote zeros.
#[derive(Debug, PartialEq)]
struct Update {
    remote_ref: String,
    local: Option<String>,
    remote: Option<String>,
}

#[derive(PartialEq)]
struct Pushed {
    commit: ObjectId,
    /// Empty in a first push.
    bases: Vec<ObjectId>,
    unpublished: Vec<ObjectId>,
}

pub fn run(input: &str) -> Result<Answer> {
    let Some(call) = Call::start(Occasion::PrePush)? else {
        return Ok(Answer::default());
    };
    let mut updates = parse(input)?;
    updates.extend(updates.is_empty().then(update_from_runner).flatten());

    let (mut text, mut remarks) = (String::new(), Vec::new());
    let mut blocking = Vec::<Finding>::new();
    let (mut checked, mut skipped) = (Vec::new(), Vec::new());
    for update in &updates {
        let name = update.remote_ref.strip_prefix("refs/heads/").unwrap_or(&update.remote_ref);
        let pushed = match update.pushed(&call.repo)? {
            Ok(pushed) if checked.contains(&pushed) => continue,
            Ok(pushed) => pushed,
            Err(reason) => {
                skipped.push(format!("{name} ({reason})"));
                continue;
            }
        };
        let report = pushed.check(&call).with_context(|| format!("in `{name}`"))?;
        let since = pushed.bases.first().map(|base| format!(" --since {}", git::short(*base))).unwrap_or_default();
        let check = format!("trueup check --rev {}{since}", git::short(pushed.commit));
        // With no base, nothing shows that this push is at fault for a finding.
        let is_first = pushed.bases.is_empty();
        let stopping: Vec<_> =
            report.blocking().filter(|finding| !is_first || finding.rule.audit() == commands::AUDIT).collect();
        if !stopping.is_empty() || (is_first && call::has_findings(&report)) {
            let aside = if is_first { "; in a first push, only a failing command blocks" } else { "" };
            text += &call::details(&report, &format!("trueup fix{since}"), &check);
            text += &format!(
                "trueup: `{}` at {} has {}{aside}\n",
                printable(name),
                git::short(pushed.commit),
                report::tally(&report)
            );
        } else {
            let new: Vec<_> =
                call::remarks(&report, &check).into_iter().filter(|remark| !remarks.contains(remark)).collect();
            remarks.extend(new);
        }
        blocking.extend(stopping.into_iter().cloned());
        checked.push(pushed);
    }
    match &skipped[..] {
        [] => {}
        [first, _, _, _, ..] => {
            remarks.push(format!("skipped {first} and {}", counted(skipped.len() - 1, "other ref")))
        }
        few => remarks.push(format!("skipped {}", few.join(", "))),
    }
    text += &call::one_line(&remarks);
    if !blocking.is_empty() {
        let fix = "commit the correction and push again; the pushed commit is checked, not the disk";
        text += &format!("trueup: the push was stopped\n{}", call::ways_out("push", fix, blocking.iter()));
    }
    Ok(Answer { text, blocks: !blocking.is_empty() })
}

impl Pushed {
    fn check(&self, call: &Call) -> Result<Report> {
        let Call { repo, live, .. } = call;
        let scope = Scope { snapshot: repo.commit_snapshot(self.commit)?, bases: self.bases.clone() };
        let policy = Policy::load(&scope.snapshot)?;
        // After a rebase a file may be just as the remote has it, and its command is still due.
        let needs_paths = !self.bases.is_empty() && !policy.config.commands.is_empty();
        let command_paths = needs_paths.then(|| repo.paths_changed_by(&self.unpublished)).transpose()?;
        Run::new(repo, &scope, &policy, live, &Options { command_paths, ..call.options_under(&policy) })?.report()
    }
}

impl Update {
    /// What to check, or why there is nothing.
    fn pushed(&self, repo: &Repo) -> Result<Result<Pushed, &'static str>> {
        let Some(local) = &self.local else { return Ok(Err("it is being deleted")) };
        let Some(commit) = repo.try_resolve(local) else { return Ok(Err("it is not a commit")) };
        let on_remote = self.remote.as_deref().and_then(|remote| repo.try_resolve(remote));
        let unpublished = repo.unpublished(commit, on_remote)?;
        if unpublished.commits.is_empty() {
            return Ok(Err("it has no new commits"));
        }
        let mut bases = unpublished.boundary;
        bases.extend(on_remote.filter(|commit| !bases.contains(commit)));
        Ok(Ok(Pushed { commit, bases, unpublished: unpublished.commits }))
    }
}

fn parse(input: &str) -> Result<Vec<Update>> {
    let id = |word: &str| {
        let is_id = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then(|| word.bytes().any(|byte| byte != b'0').then(|| word.to_owned()))
    };
    // From the right, since the local ref is whatever the user typed, spaces and all.
    let update = |line: &str| match line.rsplitn(4, ' ').collect::<Vec<_>>()[..] {
        [remote, remote_ref, local, _] => {
            Some(Update { remote_ref: remote_ref.to_owned(), local: id(local)?, remote: id(remote)? })
        }
        _ => None,
    };
    let lines = input.lines().map(str::trim).filter(|line| !line.is_empty());
    lines
        .map(|line| {
            update(line).with_context(|| {
                format!("pre-push reads lines of `LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID`, not `{line}`")
            })
        })
        .collect()
}

/// pre-commit and prek keep the hook's input, and describe one ref in variables.
fn update_from_runner() -> Option<Update> {
    let variable = |name: &str| std::env::var(format!("PRE_COMMIT_{name}")).ok().filter(|value| !value.is_empty());
    let local = variable("TO_REF").or_else(|| variable("LOCAL_BRANCH"))?;
    Some(Update {
        remote_ref: variable("REMOTE_BRANCH").unwrap_or_else(|| local.clone()),
        local: Some(local),
        remote: variable("FROM_REF"),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::property::repeatable())]

        #[test]
        fn a_line_is_read_whatever_the_local_ref(typed in "[!-~é][ -~é]{0,12}", local in "[1-9a-f]{40}|[1-9a-f]{64}", ending in "\r?\n|") {
            let zeros = "0".repeat(local.len());
            let read = parse(&format!("{typed} {local} refs/heads/a {zeros}{ending}")).unwrap();
            prop_assert_eq!(read, [Update { remote_ref: "refs/heads/a".into(), local: Some(local), remote: None }]);
        }

        #[test]
        fn no_line_is_dropped_in_silence(input in "[0a g\né]{0,40}") {
            let lines = input.lines().filter(|line| !line.trim().is_empty()).count();
            prop_assert!(parse(&input).map_or(true, |updates| updates.len() == lines));
        }
    }
}
