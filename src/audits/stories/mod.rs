//! Story directories, reconciled with each other, with git's worktrees and with a knowledge base.

mod artifacts;
pub mod config;
mod deferred;
pub mod knowledge_base;
pub mod layout;
mod loose_yaml;
mod placement;
pub mod report;
mod state;
pub mod survey;
mod verdict;
mod worktrees;

use anyhow::Result;

use self::layout::Epic;
use self::survey::StoriesSurvey;
use super::kit::{Audit, Context, Focus, Moves, Presence};
use crate::base::repo_path;
use crate::config::Config;
use crate::finding::{Outcome, Rule};
use crate::snapshot::{Base, Change, Snapshot};

pub struct StoriesAudit;

static RULES: [&Rule; 6] =
    [&placement::DUPLICATE, &placement::UNSTAGED, &state::RULE, &worktrees::RULE, &deferred::RULE, &artifacts::RULE];

impl Audit for StoriesAudit {
    fn name(&self) -> &'static str {
        "stories"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &RULES
    }

    fn presence(&self, snapshot: &Snapshot, config: &Config) -> Presence {
        let listed = |paths: Vec<String>| paths.iter().map(|path| format!("`{path}/`")).collect::<Vec<_>>().join(", ");
        let root = config.stories.root();
        match (layout::chosen_epics(snapshot, &config.stories), &config.stories.epics) {
            (epics, _) if !epics.is_empty() => Presence::On(format!("found {}", listed(epics))),
            (_, Some(names)) if !names.is_empty() => Presence::Off(format!(
                "there is no {}",
                listed(names.iter().map(|name| repo_path::child(root, name)).collect())
            )),
            _ => Presence::Off(format!("there is no epic in `{root}/`")),
        }
    }

    fn configured_records(&self, snapshot: &Snapshot, config: &Config) -> Vec<String> {
        // At the top of the repository, any folder would pass for an epic.
        if config.stories.root().is_empty() { Vec::new() } else { layout::chosen_epics(snapshot, &config.stories) }
    }

    fn is_affected_by(&self, change: &Change, cx: &Context) -> bool {
        change.touches(cx.config.stories.root())
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        Ok(StoriesSurvey::take(cx, focus).outcome(cx))
    }

    fn moves_since(&self, base: &Base, cx: &Context) -> Moves {
        let config = &cx.config.stories;
        let moves_in = |path: String| {
            placement::moves(&Epic::scan(&path, base.snapshot(), config), &Epic::scan(&path, cx.snapshot, config))
        };
        layout::chosen_epics(cx.snapshot, config).into_iter().flat_map(moves_in).collect()
    }
}
