//! The `project` audit: the structure of a repository that is set up for coding agents.
//!
//! It is a list of independent parts. Each is on where its files are, and runs only for a change
//! that could affect it.

mod changelog;
mod commits;
pub mod config;
pub mod coverage;
mod hook_scripts;
pub mod inspection;
pub mod part;
pub mod registry;
pub mod report;
pub mod schemas;
mod skills;
pub mod terms;

use std::sync::LazyLock;

use anyhow::Result;

use self::inspection::Inspection;
use self::part::Part;
use super::kit::conventions::Conventions;
use super::kit::watch::Watch;
use super::kit::{Audit, Context, Focus, Presence};
use super::wazir;
use super::wazir::MANIFEST;
use crate::config::Config;
use crate::finding::{Outcome, Rule, Skip};
use crate::snapshot::{Change, Snapshot};

/// The audit is on as soon as one part is, so the parts whose presence is cheapest to test come first.
static PARTS: [&Part; 11] = [
    &wazir::manifest::PART,
    &wazir::exports::PART,
    &wazir::mentions::PART,
    &coverage::PART,
    &registry::PART,
    &terms::PART,
    &changelog::PART,
    &commits::PART,
    &schemas::PART,
    &skills::PART,
    &hook_scripts::PART,
];

pub struct ProjectAudit;

impl Audit for ProjectAudit {
    fn name(&self) -> &'static str {
        "project"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
            let mut rules: Vec<_> = PARTS.iter().flat_map(|part| part.rules).copied().collect();
            rules.sort_by_key(|rule| rule.id);
            rules.dedup();
            rules
        });
        &RULES
    }

    fn presence(&self, snapshot: &Snapshot, config: &Config) -> Presence {
        let mut parts = PARTS.iter().map(|part| (part.presence)(snapshot, config));
        parts.find(|presence| matches!(presence, Presence::On(_))).unwrap_or_else(|| {
            Presence::Off(format!("there are no skills, hook scripts, schemas, `{MANIFEST}` or `[project]` settings"))
        })
    }

    fn conventions(&self, snapshot: &Snapshot) -> Option<&'static Conventions> {
        wazir::conventions::of(snapshot)
    }

    fn idle_rules(&self, snapshot: &Snapshot, config: &Config) -> Vec<Skip> {
        let (mut idle, mut active) = (Vec::new(), Vec::new());
        for part in PARTS {
            match (part.presence)(snapshot, config) {
                Presence::On(_) => active.extend(part.rules.iter().copied()),
                Presence::Off(reason) => {
                    idle.extend(part.rules.iter().map(|rule| Skip { rule, reason: reason.clone() }))
                }
            }
        }
        idle.retain(|skip| !active.contains(&skip.rule));
        idle
    }

    fn is_affected_by(&self, change: &Change, cx: &Context) -> bool {
        let watch = Watch::new(change, *cx);
        PARTS.iter().any(|part| part.should_run(cx, Some(&watch)))
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        let mut inspection = Inspection::new(*cx, focus);
        for part in PARTS {
            if part.should_run(cx, inspection.watch.as_ref()) {
                (part.check)(&mut inspection)?;
            }
        }
        Ok(inspection.outcome)
    }
}
