//! An item's status that is written in two places, which disagree.

use crate::finding::{Finding, Fix, Location, Rule, Safety};

/// One of the places where a status is written.
pub struct StatusCopy<'a> {
    /// The status, in words for the user.
    pub status: &'a str,
    /// The text that states it.
    pub location: Location,
}

/// A finding at the copy that has fallen behind, which the other copy's file causes too.
pub fn disagreement(rule: &'static Rule, item: &str, stale: &StatusCopy, current: &StatusCopy) -> Finding {
    let message = two_statuses(item, stale.status, current.status, &format!("`{}`", current.location.path));
    Finding::new(rule, stale.location.clone(), item, message).caused_by(&current.location.path)
}

pub fn two_statuses(item: &str, here: &str, there: &str, other_place: &str) -> String {
    format!("`{item}` is `{here}` here but `{there}` in {other_place}")
}

impl StatusCopy<'_> {
    /// The safe fix that writes another status here, with a capital if this one has one.
    pub fn set_to(&self, status: &str) -> Fix {
        let mut written = status.to_owned();
        if self.status.starts_with(char::is_uppercase)
            && let Some(first) = written.get_mut(..1)
        {
            first.make_ascii_uppercase();
        }
        let summary = format!("change it to `{written}`");
        Fix::replace(Safety::Safe, summary, &self.location.path, self.location.span.clone(), written)
    }
}
