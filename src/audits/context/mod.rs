//! The health of `.claude/context/`: whether its map and its stack table keep up with the code,
//! and a score for each document. The references in them are judged by the `docs` audit.

mod activity;
mod assessment;
mod coverage;
mod drift;
mod layout;
mod map;
mod misplaced;
mod overlap;
pub mod report;
mod rules;
mod score;
mod stack;
mod tables;
mod unmapped;

use anyhow::Result;

pub use self::assessment::{Assessment, Subject};
use super::kit::read::skip_if_unreadable;
use super::kit::{Audit, Context, Focus, Presence};
use crate::config::Config;
use crate::finding::{Outcome, Rule, Skip};
use crate::snapshot::{Change, FileChange, Snapshot};

pub struct ContextAudit;

impl Audit for ContextAudit {
    fn name(&self) -> &'static str {
        "context"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        rules::ALL
    }

    fn presence(&self, snapshot: &Snapshot, _: &Config) -> Presence {
        if layout::is_present(snapshot) {
            Presence::On(format!("`{}/` holds codified context", layout::ROOT))
        } else {
            Presence::Off(format!("there is no codified context in `{}/`", layout::ROOT))
        }
    }

    fn idle_rules(&self, snapshot: &Snapshot, _: &Config) -> Vec<Skip> {
        let absent = layout::TOP_DOCUMENTS.into_iter().filter(|path| snapshot.file_at(path).is_none());
        let skips =
            |path| rules_needing(path).iter().map(move |rule| Skip { rule, reason: format!("there is no `{path}`") });
        absent.flat_map(skips).collect()
    }

    fn is_affected_by(&self, change: &Change, cx: &Context) -> bool {
        let matters = |file: &FileChange| {
            let may_be_a_spec = file.path.starts_with("specs") && (file.is_addition() || file.is_removal());
            crate::formats::manifests::format_with_versions(&file.path).is_some()
                || may_be_a_spec
                || unmapped::may_add_a_directory(file, change, cx)
        };
        change.touches(layout::ROOT)
            || cx.snapshot.has_links_in(layout::ROOT)
            || change.files().iter().any(matters)
            || misplaced::is_affected_by(change, cx)
    }

    fn check(&self, cx: &Context, _: &Focus) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for path in layout::TOP_DOCUMENTS {
            let rules_on_it = [rules_needing(path), &[&rules::MISSING_SPEC]].concat();
            let Ok(doc) = skip_if_unreadable(layout::load(cx.snapshot, path), path, &rules_on_it, &mut outcome) else {
                continue;
            };
            if cx.wants(&rules::MISSING_SPEC) {
                outcome.findings.extend(coverage::missing_specs(&doc, cx)?);
            }
            if path == layout::CONSTITUTION && cx.wants(&rules::STACK_VERSION) {
                stack::check(&doc, cx, &mut outcome);
            } else if path == layout::MAP {
                unmapped::check(&doc, cx, &mut outcome);
                coverage::check_subsystems(&doc, cx, &mut outcome);
            }
        }
        if cx.wants(&rules::MISPLACED_FILE) {
            misplaced::check(cx, &mut outcome)?;
        }
        Ok(outcome)
    }
}

fn rules_needing(document: &str) -> &'static [&'static Rule] {
    match document {
        layout::CONSTITUTION => const { &[&rules::STACK_VERSION] },
        layout::MAP => const { &[&rules::UNMAPPED_DIRECTORY, &rules::OUTDATED_DOCS] },
        _ => &[],
    }
}
