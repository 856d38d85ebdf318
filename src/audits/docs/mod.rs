mod doc;
pub mod kinds;
mod symbols;
pub mod tone;

use anyhow::Result;

use super::{Audit, Context, Focus, Presence};
use crate::config::Config;
use crate::finding::{Outcome, Rule};
use crate::git::{Change, Snapshot};

pub use self::doc::Doc;
pub use self::kinds::DocKind;

pub struct Docs;

impl Audit for Docs {
    fn name(&self) -> &'static str {
        "docs"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        static RULES: [&Rule; 2] = [&symbols::DEAD_SYMBOL, &symbols::SIGNATURE];
        &RULES
    }

    fn presence(&self, _: &Snapshot, _: &Config) -> Presence {
        Presence::On("it reads any Markdown".to_owned())
    }

    fn is_affected_by(&self, change: &Change, cx: &Context) -> bool {
        symbols::is_affected_by(change, cx)
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        Ok(symbols::check(cx, focus))
    }
}
