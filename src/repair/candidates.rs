//! Which fixes may be tried. A candidate is what gets accepted, declined or reverted as one: the fixes
//! of findings that differ only in place, and of findings that share a remedy.

use std::cell::OnceCell;
use std::cmp::Reverse;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::actions::objection_to_action;
use super::attempt::FixOutcome;
use super::only_copy::OnlyCopies;
use super::protected::ProtectedPaths;
use super::request::{Consent, FixQuestion, RepairRequest, UserAnswer};
use super::verifier::{FindingIdentity, Verifier, identity};
use super::{diff, edits};
use crate::base::repo_path;
use crate::commands;
use crate::commands::config::Command;
use crate::commands::trust;
use crate::finding::{Edit, Finding, Fix, Remedy, Safety};
use crate::snapshot::{Origin, Snapshot};

pub(super) type CandidateId = usize;

/// A finding's fix, and the candidate that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct CandidateFix<'a> {
    pub id: CandidateId,
    pub finding: &'a Finding,
    pub fix: &'a Fix,
}

impl CandidateFix<'_> {
    pub fn changes_files(&self) -> bool {
        match self.fix.remedy {
            Remedy::Edits(_) | Remedy::Command(_) => true,
            Remedy::Action(_) => false,
        }
    }
}

/// Findings that differ only in place share a candidate, unless only some of their fixes are safe.
#[derive(PartialEq, Eq, Hash)]
struct FindingKey {
    identity: FindingIdentity,
    is_safe: bool,
}

impl FindingKey {
    fn new(finding: &Finding, fix: &Fix) -> Self {
        Self { identity: identity(finding), is_safe: fix.safety == Safety::Safe }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum RemedyKey {
    Edits(Vec<Edit>),
    Command(String),
}

pub(super) struct Candidates<'a> {
    verifier: &'a Verifier<'a>,
    request: &'a RepairRequest<'a>,
    pub protected: ProtectedPaths,
    pub only_copies: OnlyCopies<'a>,
    /// Read only if a fix names a command that the config lacks.
    detected_commands: OnceCell<Vec<Command>>,
    /// By candidate id: its outcome, once it is declined or reverted.
    dropped: Vec<Option<FixOutcome>>,
    by_finding: FxHashMap<FindingKey, CandidateId>,
    by_remedy: FxHashMap<RemedyKey, CandidateId>,
    user_has_quit: bool,
}

impl<'a> Candidates<'a> {
    pub fn new(verifier: &'a Verifier<'a>, request: &'a RepairRequest<'a>) -> Result<Self> {
        Ok(Self {
            verifier,
            request,
            protected: ProtectedPaths::new(&verifier.scope.snapshot, &verifier.policy.config)?,
            only_copies: OnlyCopies::new(verifier.repo, &verifier.scope.snapshot),
            detected_commands: OnceCell::new(),
            dropped: Vec::new(),
            by_finding: FxHashMap::default(),
            by_remedy: FxHashMap::default(),
            user_has_quit: false,
        })
    }

    /// The fixes of these findings that are to be tried, most severe first. The user is asked about new ones.
    pub fn among<'f>(&mut self, findings: &'f [Finding], snapshot: &Snapshot) -> Result<Vec<CandidateFix<'f>>> {
        let first_new_id = self.dropped.len();
        let mut fixes = Vec::new();
        for finding in findings {
            if let Ok(fix) = self.allowed_fix(finding, snapshot) {
                fixes.push(CandidateFix { id: self.id_for(finding, fix), finding, fix });
            }
        }
        let mut new: Vec<_> = fixes.iter().copied().filter(|it| it.id >= first_new_id).collect();
        new.sort_by_key(|it| it.id);
        for candidate in new.chunk_by(|a, b| a.id == b.id) {
            if !self.user_agrees_to_try(candidate, snapshot)? {
                self.dropped[candidate[0].id] = Some(FixOutcome::Declined);
            }
        }
        fixes.retain(|it| self.is_wanted(it.id));
        fixes.sort_by_key(|it| Reverse(it.finding.severity));
        Ok(fixes)
    }

    /// The finding's fix if it is allowed and has not been declined or reverted, or else its outcome.
    pub fn usable_fix<'f>(&self, finding: &'f Finding, snapshot: &Snapshot) -> Result<&'f Fix, FixOutcome> {
        let fix = self.allowed_fix(finding, snapshot)?;
        if let Some(id) = self.by_finding.get(&FindingKey::new(finding, fix))
            && let Some(outcome) = &self.dropped[*id]
        {
            return Err(outcome.clone());
        }
        Ok(fix)
    }

    /// Whether an action will mend it, if the round is kept.
    pub fn awaits_action(&self, finding: &Finding, snapshot: &Snapshot) -> bool {
        self.usable_fix(finding, snapshot).is_ok_and(|fix| matches!(fix.remedy, Remedy::Action(_)))
    }

    pub fn is_wanted(&self, id: CandidateId) -> bool {
        self.dropped[id].is_none()
    }

    pub fn revert(&mut self, id: CandidateId, cause: String) {
        self.dropped[id].get_or_insert(FixOutcome::Reverted(cause));
    }

    /// The configured or detected command with this name.
    pub fn command(&self, name: &str) -> Option<&Command> {
        let config = &self.verifier.policy.config;
        if let Some(configured) = config.commands.iter().find(|command| command.name() == name) {
            return Some(configured);
        }
        let detect = || commands::detected_commands(&self.verifier.scope.snapshot, config);
        self.detected_commands.get_or_init(detect).iter().find(|command| command.name() == name)
    }

    fn allowed_fix<'f>(&self, finding: &'f Finding, snapshot: &Snapshot) -> Result<&'f Fix, FixOutcome> {
        let fix = finding.fix.as_ref().ok_or(FixOutcome::Manual(None))?;
        // Notes are hidden, so their fixes would come as a surprise to whoever did not ask for them.
        if finding.is_note() && !self.request.selection.asks_for(finding.rule) {
            return Err(FixOutcome::LeftOut);
        }
        if !finding.concerns(&self.request.paths) {
            return Err(FixOutcome::LeftOut);
        }
        if let Some(objection) = self.objection_to(fix, snapshot) {
            return Err(FixOutcome::Manual(Some(objection)));
        }
        if self.request.filter.is_some_and(|may_fix| !may_fix(finding)) {
            return Err(FixOutcome::LeftOut);
        }
        if !self.request.fix_accepted && self.verifier.policy.baseline.accepts(finding) {
            return Err(FixOutcome::LeftOut);
        }
        let user_is_asked = self.request.consent.asker_for(fix).is_some();
        if fix.safety == Safety::Unsafe && !self.request.allow_unsafe && !user_is_asked {
            return Err(FixOutcome::NeedsUnsafe);
        }
        Ok(fix)
    }

    fn objection_to(&self, fix: &Fix, snapshot: &Snapshot) -> Option<String> {
        match &fix.remedy {
            Remedy::Edits(edits) => edits::first_objection(edits, snapshot)
                .or_else(|| edits.iter().find_map(|edit| self.objection_to_edit(edit))),
            Remedy::Command(name) => match self.command(name) {
                Some(command) if command.fix.is_some() => {
                    let environment = self.verifier.environment;
                    trust::objection(
                        environment,
                        &commands::program(command),
                        trust::repair_permission(environment),
                        snapshot,
                    )
                }
                _ => Some(format!("no command named `{name}` has a `fix`")),
            },
            Remedy::Action(_) if matches!(snapshot.origin(), Origin::Commit(_)) => {
                Some("it changes this clone, not a commit; `trueup fix` does it".to_owned())
            }
            Remedy::Action(action) => objection_to_action(action.as_ref()),
        }
    }

    fn objection_to_edit(&self, edit: &Edit) -> Option<String> {
        let path = edit.path();
        if self.protected.covers(path) {
            Some(format!("`{path}` is protected"))
        } else if self.is_not_checked_out(path) {
            Some(format!("`{path}` is not checked out"))
        } else if matches!(edit, Edit::Delete { .. }) {
            self.only_copies.objection_to_deleting(path)
        } else {
            None
        }
    }

    /// A sparse checkout leaves tracked files off the disk.
    fn is_not_checked_out(&self, path: &str) -> bool {
        let snapshot = &self.verifier.scope.snapshot;
        let Some(root) = self.verifier.repo.work_tree() else { return false };
        snapshot.origin() == Origin::WorkTree
            && snapshot.entry(path).is_some()
            && root.join(repo_path::to_os(path)).symlink_metadata().is_err()
    }

    /// The candidate that this fix belongs to, which is a new one if it shares none.
    fn id_for(&mut self, finding: &Finding, fix: &Fix) -> CandidateId {
        let finding_key = FindingKey::new(finding, fix);
        let remedy_key = self.remedy_key(fix);
        let known = self.by_finding.get(&finding_key).or_else(|| self.by_remedy.get(remedy_key.as_ref()?)).copied();
        let id = known.unwrap_or_else(|| {
            self.dropped.push(None);
            self.dropped.len() - 1
        });
        self.by_finding.insert(finding_key, id);
        if let Some(remedy_key) = remedy_key {
            self.by_remedy.entry(remedy_key).or_insert(id);
        }
        id
    }

    /// `None` if the fix shares no candidate with other findings that have its remedy.
    fn remedy_key(&self, fix: &Fix) -> Option<RemedyKey> {
        // A no to an unsafe fix must not take a safe one with it.
        if fix.safety == Safety::Unsafe && matches!(self.request.consent, Consent::EachUnsafe(_)) {
            return None;
        }
        match &fix.remedy {
            Remedy::Edits(edits) => Some(RemedyKey::Edits(edits.clone())),
            Remedy::Command(name) => Some(RemedyKey::Command(name.clone())),
            Remedy::Action(_) => None,
        }
    }

    fn user_agrees_to_try(&mut self, candidate: &[CandidateFix], snapshot: &Snapshot) -> Result<bool> {
        let Some(ask) = candidate.iter().find_map(|it| self.request.consent.asker_for(it.fix)) else { return Ok(true) };
        if self.user_has_quit {
            return Ok(false);
        }
        let answer = ask(&FixQuestion::TryFix {
            findings: candidate.iter().map(|it| it.finding).collect(),
            diff: diff::preview(candidate.iter().map(|it| it.fix), snapshot)?,
        })?;
        self.user_has_quit = answer == UserAnswer::Quit;
        Ok(answer == UserAnswer::Yes)
    }
}
