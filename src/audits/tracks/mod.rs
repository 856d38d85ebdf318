use anyhow::Result;

use super::{Audit, Context, Focus, Presence};
use crate::config::Config;
use crate::finding::{Outcome, Rule};
use crate::git::{Change, Snapshot};

pub struct Tracks;

impl Audit for Tracks {
    fn name(&self) -> &'static str {
        "tracks"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &[]
    }

    fn presence(&self, snapshot: &Snapshot, _: &Config) -> Presence {
        Presence::of(".agent/kf/", snapshot)
    }

    fn is_affected_by(&self, change: &Change, _: &Context) -> bool {
        change.touches(".agent/kf")
    }

    fn check(&self, _: &Context, _: &Focus) -> Result<Outcome> {
        Ok(Outcome::default())
    }
}
