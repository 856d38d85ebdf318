//! One independent part of the audit, such as the skills or the changelog.

use anyhow::Result;

use super::inspection::Inspection;
use crate::audits::kit::watch::Watch;
use crate::audits::kit::{Context, Presence};
use crate::config::Config;
use crate::finding::Rule;
use crate::snapshot::Snapshot;

/// The fields mean what the methods of the same names mean for a whole audit.
pub struct Part {
    pub rules: &'static [&'static Rule],
    pub presence: fn(&Snapshot, &Config) -> Presence,
    pub is_affected_by: fn(&Watch) -> bool,
    pub check: fn(&mut Inspection) -> Result<()>,
}

impl Part {
    /// `watch` is the change, in a run that wants only what the change broke.
    pub(super) fn should_run(&self, cx: &Context, watch: Option<&Watch>) -> bool {
        if !self.rules.iter().any(|rule| cx.wants(rule)) {
            return false;
        }
        if let Presence::Off(_) = (self.presence)(cx.snapshot, cx.config) {
            return false;
        }
        match watch {
            Some(watch) => watch.changes_links || (self.is_affected_by)(watch),
            None => true,
        }
    }
}

/// The presence of a part that is on only when the config asks for it by this section.
pub(super) fn configured_by(section: &str, is_configured: bool) -> Presence {
    if is_configured {
        Presence::On(format!("the config asks for `{section}`"))
    } else {
        Presence::Off(format!("the config has no `{section}`"))
    }
}

/// Whether `[rules]` has a setting for one of these.
pub(super) fn names_any(config: &Config, rules: &[&Rule]) -> bool {
    rules.iter().any(|rule| config.rules.contains_key(rule.id))
}
