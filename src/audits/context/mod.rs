use anyhow::Result;

use super::{Audit, Context, Focus, Presence};
use crate::config::Config;
use crate::finding::{Outcome, Rule};
use crate::git::{Change, Snapshot};

pub struct Health;

impl Audit for Health {
    fn name(&self) -> &'static str {
        "context"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &[]
    }

    fn presence(&self, snapshot: &Snapshot, _: &Config) -> Presence {
        Presence::of(".claude/context/", snapshot)
    }

    fn is_affected_by(&self, change: &Change, _: &Context) -> bool {
        change.touches(".claude/context")
    }

    fn check(&self, _: &Context, _: &Focus) -> Result<Outcome> {
        Ok(Outcome::default())
    }
}
