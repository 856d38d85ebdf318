//! Which fixes may be tried. A candidate is what gets accepted, declined or reverted as one: the fixes
//! of findings that differ only in place, and of findings that share a remedy.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::ask::Answer;
use super::judge::{Identity, Judge, identity};
use super::only_copy::{OnlyCopies, objection_to_action};
use super::protected::Protected;
use super::{Consent, Fate, Request, ask, edits};
use crate::base::repo_path;
use crate::commands;
use crate::commands::config::Command;
use crate::finding::{Edit, Finding, Fix, Remedy, Safety};
use crate::snapshot::{Origin, Snapshot};

pub type Id = usize;

#[derive(PartialEq, Eq, Hash)]
enum SharedRemedy {
    Edits(Vec<Edit>),
    Command(String),
}

pub struct Candidates<'a> {
    judge: &'a Judge<'a>,
    request: &'a Request<'a>,
    pub protected: Protected,
    pub only_copies: OnlyCopies<'a>,
    /// Read only if a fix names a command that the config lacks.
    detected: std::cell::OnceCell<Vec<Command>>,
    /// For each candidate, why it is out of the running.
    dropped: Vec<Option<Fate>>,
    by_finding: FxHashMap<(Identity, bool), Id>,
    by_remedy: FxHashMap<SharedRemedy, Id>,
    has_quit: bool,
}

impl<'a> Candidates<'a> {
    pub fn new(judge: &'a Judge<'a>, request: &'a Request<'a>) -> Result<Self> {
        Ok(Self {
            judge,
            request,
            protected: Protected::new(&judge.scope.snapshot, &judge.policy.config)?,
            only_copies: OnlyCopies::new(judge.repo, &judge.scope.snapshot),
            detected: std::cell::OnceCell::new(),
            dropped: Vec::new(),
            by_finding: FxHashMap::default(),
            by_remedy: FxHashMap::default(),
            has_quit: false,
        })
    }

    /// The findings whose fixes are to be tried, most severe first. The user is asked about new ones.
    pub fn among<'f>(
        &mut self,
        findings: &'f [Finding],
        snapshot: &Snapshot,
    ) -> Result<Vec<(Id, &'f Finding, &'f Fix)>> {
        let first_new = self.dropped.len();
        let mut eligible = Vec::new();
        for finding in findings {
            if let Ok(fix) = self.fix_of(finding, snapshot) {
                eligible.push((self.enrol(finding, fix), finding, fix));
            }
        }
        if matches!(self.request.consent, Consent::Each | Consent::EachUnsafe) {
            let mut new: Vec<_> = eligible.iter().filter(|(id, ..)| *id >= first_new).collect();
            new.sort_by_key(|(id, ..)| *id);
            for group in new.chunk_by(|a, b| a.0 == b.0) {
                self.ask_about(
                    group[0].0,
                    &group.iter().map(|(_, finding, fix)| (*finding, *fix)).collect::<Vec<_>>(),
                    snapshot,
                )?;
            }
        }
        eligible.retain(|(id, ..)| self.is_wanted(*id));
        eligible.sort_by_key(|(_, finding, _)| std::cmp::Reverse(finding.severity));
        Ok(eligible)
    }

    /// The finding's fix if it is still in the running, or else its fate.
    pub fn standing<'f>(&self, finding: &'f Finding, snapshot: &Snapshot) -> Result<&'f Fix, Fate> {
        let fix = self.fix_of(finding, snapshot)?;
        let id = self.by_finding.get(&key(finding, fix));
        id.and_then(|id| self.dropped[*id].clone()).map_or(Ok(fix), Err)
    }

    /// Whether an action will mend it, once the round is green.
    pub fn awaits_action(&self, finding: &Finding, snapshot: &Snapshot) -> bool {
        self.standing(finding, snapshot).is_ok_and(|fix| matches!(fix.remedy, Remedy::Action(_)))
    }

    pub fn is_wanted(&self, id: Id) -> bool {
        self.dropped[id].is_none()
    }

    pub fn revert(&mut self, id: Id, cause: String) {
        self.dropped[id].get_or_insert(Fate::Reverted(cause));
    }

    pub fn command(&self, name: &str) -> Option<&Command> {
        let config = &self.judge.policy.config;
        config.commands.iter().find(|command| command.name() == name).or_else(|| {
            let detected =
                self.detected.get_or_init(|| crate::commands::detected_commands(&self.judge.scope.snapshot, config));
            detected.iter().find(|command| command.name() == name)
        })
    }

    fn fix_of<'f>(&self, finding: &'f Finding, snapshot: &Snapshot) -> Result<&'f Fix, Fate> {
        let fix = finding.fix.as_ref().ok_or(Fate::Manual(None))?;
        // Notes are hidden, so their fixes would come as a surprise to whoever did not ask for them.
        if finding.is_note() && !self.request.selection.asks_for(finding.rule) {
            Err(Fate::LeftOut)
        } else if let Some(objection) = self.objection(fix, snapshot) {
            Err(Fate::Manual(Some(objection)))
        } else if self.request.filter.is_some_and(|may_fix| !may_fix(finding)) {
            Err(Fate::LeftOut)
        } else if fix.safety == Safety::Unsafe && !self.request.allow_unsafe && !self.asks_about(fix) {
            Err(Fate::NeedsUnsafe)
        } else {
            Ok(fix)
        }
    }

    fn objection(&self, fix: &Fix, snapshot: &Snapshot) -> Option<String> {
        match &fix.remedy {
            Remedy::Edits(edits) => {
                let objection = |edit: &Edit| match edit.path() {
                    path if self.protected.covers(path) => Some(format!("`{path}` is protected")),
                    path if self.is_off_disk(path) => Some(format!("`{path}` is not checked out")),
                    path if matches!(edit, Edit::Delete { .. }) => self.only_copies.objection_to_deleting(path),
                    _ => None,
                };
                edits::first_objection(edits, snapshot).or_else(|| edits.iter().find_map(objection))
            }
            Remedy::Command(name) => {
                match self.command(name).filter(|command| command.fix.is_some()).map(commands::program) {
                    Some(program) => {
                        self.judge.environment.objection(&program, self.judge.environment.repair_trigger(), snapshot)
                    }
                    None => Some(format!("no command named `{name}` has a `fix`")),
                }
            }
            Remedy::Action(_) if matches!(snapshot.origin(), Origin::Commit(_)) => {
                Some("it changes this clone, not a commit; `trueup fix` does it".to_owned())
            }
            Remedy::Action(action) => objection_to_action(action.as_ref()),
        }
    }

    /// A sparse checkout leaves tracked files off the disk.
    fn is_off_disk(&self, path: &str) -> bool {
        let snapshot = &self.judge.scope.snapshot;
        let is_absent = |root: &std::path::Path| root.join(repo_path::to_os(path)).symlink_metadata().is_err();
        snapshot.origin() == Origin::WorkTree
            && snapshot.entry(path).is_some()
            && self.judge.repo.work_tree().is_some_and(is_absent)
    }

    fn enrol(&mut self, finding: &Finding, fix: &Fix) -> Id {
        let remedy = match &fix.remedy {
            Remedy::Edits(edits) => Some(SharedRemedy::Edits(edits.clone())),
            Remedy::Command(name) => Some(SharedRemedy::Command(name.clone())),
            Remedy::Action(_) => None,
        };
        // A no to an unsafe fix must not take a safe one with it.
        let remedy = remedy.filter(|_| fix.safety == Safety::Safe || self.request.consent != Consent::EachUnsafe);
        let id = *self.by_finding.entry(key(finding, fix)).or_insert_with(|| {
            remedy.as_ref().and_then(|remedy| self.by_remedy.get(remedy)).copied().unwrap_or_else(|| {
                self.dropped.push(None);
                self.dropped.len() - 1
            })
        });
        if let Some(remedy) = remedy {
            self.by_remedy.entry(remedy).or_insert(id);
        }
        id
    }

    fn asks_about(&self, fix: &Fix) -> bool {
        self.request.consent == Consent::Each
            || (self.request.consent == Consent::EachUnsafe && fix.safety == Safety::Unsafe)
    }

    fn ask_about(&mut self, id: Id, group: &[(&Finding, &Fix)], snapshot: &Snapshot) -> Result<()> {
        if group.iter().any(|(_, fix)| self.asks_about(fix)) {
            let answer = if self.has_quit { Answer::Quit } else { ask::about_fix(group, snapshot)? };
            self.has_quit = answer == Answer::Quit;
            self.dropped[id] = (answer != Answer::Yes).then_some(Fate::Declined);
        }
        Ok(())
    }
}

fn key(finding: &Finding, fix: &Fix) -> (Identity, bool) {
    (identity(finding), fix.safety == Safety::Safe)
}
