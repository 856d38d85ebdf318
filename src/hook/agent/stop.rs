//! The agent is about to finish: what did it break since it started, and what should it read again?

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::message;
use super::sessions::{self, SessionStart};
use crate::audits::docs::classify;
use crate::engine::{RefsQuery, Run, Scope};
use crate::finding::{DocCitation, Finding, Report, Severity, Specificity};
use crate::git::{ObjectId, Repo, short};
use crate::hook::call::HookCall;
use crate::hook::wording::{self, FollowUp};
use crate::os::console;

const MOST_PASSAGES: usize = 5;

/// Why the agent must go on, if it must.
pub(super) fn run(call: &HookCall, session: Option<&str>) -> Result<Option<String>> {
    let repo = &call.repo;
    let start = session.and_then(|id| sessions::start_of(repo, id));
    let bases = match &start {
        Some(start) => bases_since(repo, start)?,
        None => repo.pending_parents()?,
    };
    let follow_up = match bases.first() {
        None => FollowUp::for_everything(),
        Some(base) if repo.head()? == Some(*base) => FollowUp::with_flags("--since HEAD"),
        Some(base) => FollowUp::with_flags(&format!("--since {}", short(*base))),
    };
    let inherited = start.unwrap_or_default().inherited;
    call.with_run(&Scope { snapshot: repo.work_tree_snapshot()?, bases }, |run| {
        let report = run.report()?;
        let is_agents = |finding: &&Finding| {
            let is_worth_telling = finding.severity >= report.fail_on
                || (finding.severity >= Severity::Medium && is_in_a_new_line(run, finding));
            is_worth_telling && !inherited.contains(&finding.fingerprint())
        };
        let mut findings: Vec<_> = report.problems().filter(is_agents).collect();
        if findings.is_empty() {
            mention_skipped_commands(&report, &follow_up);
            return Ok(None);
        }
        if let Some(id) = session {
            // If the record cannot be kept, only the host's own flags guard against a loop.
            let _ = sessions::update(repo, id, |session| {
                findings.retain(|finding| session.fingerprints.insert(finding.fingerprint()));
            });
        }
        if findings.is_empty() {
            return Ok(None);
        }
        findings.sort_by_key(|finding| finding.severity < report.fail_on);
        Ok(Some(message::reason(&findings, &passages_to_reread(run, &report), &follow_up)))
    })
}

/// A finding is the agent's only if all of these lack it: what its commits are built on, which covers whatever it
/// pulled or checked out, and where it started.
fn bases_since(repo: &Repo, start: &SessionStart) -> Result<Vec<ObjectId>> {
    let mut bases = repo.foundations_since(start.head_log_mark.as_deref()).unwrap_or_default();
    // Git may have pruned a commit since.
    let first = start.commits.iter().filter_map(|commit| commit.parse().ok());
    for commit in first.filter(|commit| repo.tree_of(*commit).is_ok()) {
        if !bases.contains(&commit) {
            bases.push(commit);
        }
    }
    if bases.is_empty() && !start.commits.is_empty() { repo.pending_parents() } else { Ok(bases) }
}

fn is_in_a_new_line(run: &Run, finding: &Finding) -> bool {
    let path = &finding.location.path;
    let Ok(text) = run.scope.snapshot.text(path) else { return false };
    let line = text.line(finding.location.start.line).unwrap_or_default();
    !any_base_has(run, path, |old| old.lines().any(|old_line| old_line == line))
}

fn any_base_has(run: &Run, path: &str, test: impl Fn(&str) -> bool) -> bool {
    let mut versions = run.bases().iter().filter_map(|base| base.snapshot().text(base.change.path_before(path)).ok());
    versions.any(|old| test(old.as_str()))
}

/// The passages of agent docs whose cited definition changed, unless the agent wrote them or is told of them anyway.
fn passages_to_reread(run: &Run, report: &Report) -> Vec<DocCitation> {
    let agent_docs = FxHashSet::from_iter(classify::agent_docs(&run.scope.snapshot, &run.policy.config));
    let passages = run.refs(&RefsQuery::Change, &|path| agent_docs.contains(path)).passages.into_iter();
    let of_definitions = passages.filter(|passage| passage.specificity == Specificity::Definition);
    let is_worth_rereading = |citation: &DocCitation| {
        let passage = &citation.passage;
        let is_here = |finding: &Finding| {
            finding.location.path == passage.path && passage.span.contains(&finding.location.span.start)
        };
        let lines = || citation.passage_text.trim_end_matches('…').lines();
        !report.problems().any(is_here)
            && any_base_has(run, &passage.path, |old| lines().all(|line| old.contains(line)))
    };
    let citations = of_definitions.filter_map(|passage| passage.citations.into_iter().next());
    citations.filter(is_worth_rereading).take(MOST_PASSAGES).collect()
}

/// Standard error reaches the user and not the agent. Without this, nobody would learn that a command is not trusted yet.
fn mention_skipped_commands(report: &Report, follow_up: &FollowUp) {
    if report.skips().iter().any(|(_, rules)| wording::includes_a_command(rules)) {
        console::print_error(&wording::one_line(&wording::remarks(report, follow_up)));
    }
}
