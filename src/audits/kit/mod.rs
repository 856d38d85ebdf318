//! What an audit is, and what audits share.

pub mod conventions;
pub mod cycles;
pub mod dependencies;
pub mod duplicates;
pub mod environment;
pub mod hosts;
pub mod lookup;
pub mod made_files;
pub mod program;
pub mod read;
pub mod status;
pub mod watch;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use self::conventions::Conventions;
use self::environment::Environment;
use crate::base::limits;
use crate::base::wording::counted;
use crate::cache::ParseCache;
use crate::config::Config;
use crate::finding::{Finding, Outcome, Rule, Skip};
use crate::snapshot::{Base, Change, Past, Snapshot};

pub trait Audit: Sync {
    fn name(&self) -> &'static str;

    fn rules(&self) -> &'static [&'static Rule];

    /// Whether its files are there.
    fn presence(&self, snapshot: &Snapshot, config: &Config) -> Presence;

    /// Whether [`Self::presence`] searches every path. A hook then asks [`Self::is_affected_by`] first.
    fn searches_for_its_files(&self) -> bool {
        false
    }

    /// In an audit that is on, the rules with nothing to check here. They do not count as passed,
    /// and are shown as skipped only to someone who asked for them.
    fn idle_rules(&self, _: &Snapshot, _: &Config) -> Vec<Skip> {
        Vec::new()
    }

    /// Whether the change could give its content rules a finding. Every commit pays for this call.
    fn is_affected_by(&self, change: &Change, cx: &Context) -> bool;

    /// Finds what is wrong in `cx.snapshot`. Findings of rules that are not wanted are dropped
    /// afterwards, so `cx.wants` matters only for saving work.
    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome>;

    /// Moves that git cannot see, of findings about something that has no one file. They take
    /// precedence over the change's renames.
    fn moves_since(&self, _: &Base, _: &Context) -> Moves {
        Moves::new()
    }

    /// Whether its fixes do the work of the tool that writes its files, and so may edit one marked as generated.
    fn maintains_tool_state(&self) -> bool {
        false
    }

    /// The folders, at any depth, whose Markdown files are its records. The docs audit leaves those out.
    fn record_trees(&self) -> &'static [&'static str] {
        &[]
    }

    /// The files and folders that are its records because a setting in this repository says so.
    fn configured_records(&self, _: &Snapshot, _: &Config) -> Vec<String> {
        Vec::new()
    }

    /// What repairs and self-audits must know, if the snapshot belongs to a tool that this audit knows.
    fn conventions(&self, _: &Snapshot) -> Option<&'static Conventions> {
        None
    }
}

/// For a finding, the same finding in a base. With `None` it is new, whatever the base has in its place.
pub type Moves = BTreeMap<FindingRef, Option<FindingRef>>;

/// What a finding is known again by, apart from its occurrence.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FindingRef {
    pub rule: &'static str,
    pub path: String,
    pub subject: String,
}

impl FindingRef {
    pub fn of(finding: &Finding) -> Self {
        Self { rule: finding.rule.id, path: finding.location.path.clone(), subject: finding.subject.clone() }
    }
}

/// Whether an audit is on, and why, in words for the user.
pub enum Presence {
    On(String),
    Off(String),
}

impl Presence {
    /// On when this file or directory exists.
    pub fn of(path: &str, snapshot: &Snapshot) -> Self {
        if snapshot.contains(path.trim_end_matches('/')) {
            Self::On(format!("`{path}` exists"))
        } else {
            Self::Off(format!("there is no `{path}`"))
        }
    }
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The state being judged: the new side of a change, or a base.
    pub snapshot: &'a Snapshot,
    pub config: &'a Config,
    pub past: &'a Past,
    pub environment: &'a Environment,
    /// Parsed files by their content, shared with the other runs in this workspace.
    pub parsed: &'a ParseCache,
    /// The rules that this run reports.
    pub wanted: &'a [&'static Rule],
}

impl Context<'_> {
    pub fn wants(&self, rule: &Rule) -> bool {
        self.wanted.contains(&rule)
    }

    /// Skips `rules` for each read that has failed since the last call, unless `outcome` names it
    /// already. The engine does this for all of an audit's rules; an audit that knows which of them
    /// a file matters to may do it sooner.
    pub fn skip_unread(&self, rules: &[&'static Rule], outcome: &mut Outcome) {
        let mut reasons = self.snapshot.read_log().take_reasons();
        for skip in &outcome.skips {
            reasons.remove(&skip.reason);
        }
        let unnamed = reasons.len().saturating_sub(limits::UNREAD_FILES_NAMED);
        for reason in reasons.iter().take(limits::UNREAD_FILES_NAMED) {
            outcome.skip_all(rules, reason);
        }
        if unnamed > 0 {
            outcome.skip_all(rules, &format!("{} could not be read", counted(unnamed, "more file")));
        }
    }
}

/// What the caller will use. An audit may always report more, but of the findings that share a
/// rule, path and subject it must report all or none, since they are numbered.
pub enum Focus<'a> {
    Everything,
    /// The findings that this base lacks.
    NewSince(&'a Base),
    /// The findings with these subjects, by path.
    Subjects(&'a BTreeMap<String, BTreeSet<String>>),
}
