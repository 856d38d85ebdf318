use crate::audits::{Context, Focus};
use crate::finding::{Outcome, Rule};
use crate::git::Change;

pub static DEAD_SYMBOL: Rule = Rule { id: "docs/dead-symbol", ..Rule::DEFAULTS };
pub static SIGNATURE: Rule = Rule { id: "docs/signature", ..Rule::DEFAULTS };

pub fn is_affected_by(_: &Change, _: &Context) -> bool {
    false
}

pub fn check(_: &Context, _: &Focus) -> Outcome {
    Outcome::default()
}
