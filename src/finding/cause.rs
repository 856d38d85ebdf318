//! Findings that share a cause, such as all the citations of one renamed file.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Finding;

impl Finding {
    /// Equal for findings that one event or mistake brought about.
    pub fn cause_key(&self) -> String {
        if let Some(event) = &self.event {
            return event.clone();
        }
        // The same words can be about different things, such as "this file", so the paths must agree too.
        let paths = if self.causes.is_empty() { self.location.path.clone() } else { self.causes.join("\0") };
        format!("{}\0{}\0{paths}", self.rule.id, self.message)
    }
}

/// Groups items by the cause of their finding. The groups, and the items in each, are in the order in which a
/// person should take them: agent docs first, then the worst, then by place.
pub fn group_by_cause<'a, T>(
    items: impl IntoIterator<Item = &'a T>,
    finding_of: impl Fn(&'a T) -> &'a Finding,
) -> Vec<Vec<&'a T>> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_by_key(|item| {
        let finding = finding_of(item);
        (finding.is_note(), !finding.is_in_agent_doc, Reverse(finding.severity), &finding.location)
    });
    let mut groups = Vec::<Vec<&T>>::new();
    let mut positions = FxHashMap::default();
    for item in items {
        let position = *positions.entry(finding_of(item).cause_key()).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(item);
    }
    groups
}
