//! The input coverage matrix.

use super::{CoverageStatus, InputCoverage, InputItem, ItemStatus};
use crate::base::wording::{counted, printable};
use crate::output::markdown::{escape, prose};
use crate::output::table::Table;

const HEADER: [&str; 4] = ["Input item", "Plan task", "Commit", "Status"];
const LONGEST_TEXT: usize = 60;

pub fn text(coverage: &InputCoverage) -> String {
    let mut table = Table::new(HEADER);
    coverage.items.iter().for_each(|item| table.row(cells(item)));
    let table = if coverage.items.is_empty() { String::new() } else { table.render() };
    format!("{}\n{table}", printable(&summary(coverage)))
}

/// A sentence, then a table if there are items.
pub fn markdown(coverage: &InputCoverage) -> String {
    let mut section = prose(&summary(coverage)) + "\n";
    if !coverage.items.is_empty() {
        section += &format!("\n| {} |\n|---|---|---|---|\n", HEADER.join(" | "));
    }
    for item in &coverage.items {
        section += &format!("| {} |\n", cells(item).map(|cell| escape(&cell)).join(" | "));
    }
    section
}

fn summary(coverage: &InputCoverage) -> String {
    let [reason, run, base] =
        [&coverage.reason, &coverage.run, &coverage.base].map(|text| text.as_deref().unwrap_or_default());
    match coverage.status {
        CoverageStatus::NoRun => format!("Input coverage was skipped: {reason}."),
        CoverageStatus::NotCheckable => format!("Input coverage is not checkable: {reason}."),
        CoverageStatus::Checked => {
            let passed = coverage.items.iter().filter(|item| item.status == ItemStatus::Pass).count();
            let items = counted(coverage.items.len(), "item");
            let unchecked = match coverage.without_id {
                0 => String::new(),
                count => format!(" Not checkable, for want of an id: {count} more."),
            };
            format!("Input coverage of `{run}`, with the commits since `{base}`: {passed} of {items}.{unchecked}")
        }
    }
}

fn cells(item: &InputItem) -> [String; 4] {
    let listed = |names: &[String]| if names.is_empty() { "—".to_owned() } else { names.join(", ") };
    let text = match item.text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", item.text[..end].trim_end()),
        None => item.text.clone(),
    };
    let status = match item.status {
        ItemStatus::Pass => "PASS",
        ItemStatus::Partial => "PARTIAL",
        ItemStatus::Unplanned => "UNPLANNED",
        ItemStatus::Missing => "MISSING",
    };
    [format!("{} {text}", item.id), listed(&item.tasks), listed(&item.commits), status.to_owned()]
}
