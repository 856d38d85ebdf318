//! The start of a session: noting how things stand, and telling the agent which of its instructions are false.

use std::cmp::Reverse;

use anyhow::Result;

use super::event::StartCause;
use super::message;
use super::sessions::{self, AgentSession, SessionStart};
use crate::audits::docs::classify::{self, imports};
use crate::engine::{Run, Scope};
use crate::finding::{Finding, Severity};
use crate::hook::call::HookCall;

/// A start event this soon after a like one is the same event, sent for a second settings file.
const SAME_EVENT_SECONDS: i64 = 10;

/// What to tell the agent, if anything.
pub(super) fn run(call: &HookCall, session: Option<&str>, cause: StartCause) -> Result<Option<String>> {
    let repo = &call.repo;
    let scope = Scope { snapshot: repo.work_tree_snapshot()?, bases: repo.pending_parents()? };
    let briefing = || call.with_run(&scope, |run| Ok(message::briefing(&false_instructions(run))));
    // A repository that cannot be written to keeps no record.
    let Some(id) = session.filter(|_| repo.refusal().is_none()) else { return briefing() };
    let now = || call.environment.now().as_second();
    sessions::update(repo, id, |session| {
        if session.greeted.is_some_and(|(last, time)| last == cause && now() - time < SAME_EVENT_SECONDS) {
            return Ok(None);
        }
        if cause != StartCause::Compacted || session.start.is_none() {
            note_start(call, &scope, session)?;
        }
        let text = briefing()?;
        if text.is_some() {
            session.greeted = Some((cause, now()));
        }
        Ok(text)
    })?
}

fn note_start(call: &HookCall, scope: &Scope, session: &mut AgentSession) -> Result<()> {
    let commits = scope.bases.iter().map(ToString::to_string).collect();
    let start = SessionStart { commits, head_log_mark: call.repo.head_log_mark(), ..SessionStart::default() };
    // The commits are worth keeping even if the check fails.
    let start = session.start.insert(start);
    start.inherited = call.check(scope)?.problems().map(Finding::fingerprint).collect();
    Ok(())
}

/// The findings in agent docs and in what they import. Docs near the root come first, since every session loads those.
fn false_instructions(run: &Run) -> Vec<Finding> {
    let snapshot = &run.scope.snapshot;
    let agent_docs: Vec<_> =
        classify::agent_docs(snapshot, &run.policy.config).into_iter().map(str::to_owned).collect();
    let mut docs = imports::reached_from(snapshot, agent_docs.clone());
    docs.extend(agent_docs);
    let mut findings = run.check_docs(&docs);
    findings.retain(|finding| finding.severity >= Severity::Medium);
    findings.sort_by_key(|finding| (finding.location.path.matches('/').count(), Reverse(finding.severity)));
    findings
}
