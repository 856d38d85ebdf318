//! What can be wrong with the dependencies between the items of any plan.

use super::cycles;
use super::cycles::Cycle;
use crate::finding::{Finding, Location, Rule};

/// How much of a cycle is spelled out.
const SHOWN_STEPS: usize = 20;

/// One item waits for another. An item has the same name in every dependency.
pub struct ItemDependency {
    pub from: String,
    pub to: String,
    /// Where `to` is written.
    pub location: Location,
}

/// The message for a dependency on something that is no `noun`, such as "task".
pub fn on_unknown_item(from: &str, to: &str, noun: &str) -> String {
    format!("`{from}` depends on `{to}`, which is not a {noun}")
}

pub fn on_itself(item: &str) -> String {
    format!("`{item}` depends on itself")
}

/// A finding for each item that waits on itself, and one for each group of items that wait on each other.
pub fn report_cycles(rule: &'static Rule, dependencies: &[ItemDependency], noun: &str, help: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for own in dependencies.iter().filter(|dependency| dependency.from == dependency.to) {
        let finding = Finding::new(rule, own.location.clone(), &own.from, on_itself(&own.from));
        findings.push(finding.with_help("remove the dependency"));
    }
    for cycle in cycles::find(dependencies, |dependency| (&dependency.from, &dependency.to)) {
        findings.extend(cycle_finding(rule, &cycle, noun).map(|finding| finding.with_help(help)));
    }
    findings
}

fn cycle_finding(rule: &'static Rule, cycle: &Cycle<ItemDependency>, noun: &str) -> Option<Finding> {
    let steps = &cycle.steps;
    let (first, shown) = (steps.first()?, &steps[..steps.len().min(SHOWN_STEPS)]);
    let mut path: Vec<_> = shown.iter().map(|step| step.from.clone()).collect();
    if steps.len() > shown.len() {
        path.push(format!("({} more)", steps.len() - shown.len()));
    }
    let mut message = format!("dependency cycle: {} -> {}", path.join(" -> "), first.from);
    for step in shown {
        message += &format!("\n{}:{}: depends on `{}`", step.location.path, step.location.start.line, step.to);
    }
    if cycle.group_size > steps.len() {
        message += &format!("\n{} {noun}s in all wait on each other", cycle.group_size);
    }
    let finding = Finding::new(rule, first.location.clone(), &first.from, message);
    Some(finding.caused_by_all(steps.iter().map(|step| &step.location.path)))
}
