//! The rows of active-workflows.md.
//!
//! Tables are read by line. To a Markdown parser a blank line or a commented-out row ends the
//! table, which would make orphans of every workflow listed below it.

use unicode_normalization::UnicodeNormalization;

use super::page::{Page, PageHeading, normalized};
use super::state;
use super::state::WrittenState;
use crate::formats::{Span, span_of};

pub struct IndexRow {
    pub id: String,
    pub id_span: Span,
    /// A table of completed workflows has no State column.
    pub state_cell: Option<WrittenState>,
    pub owner: Option<String>,
}

impl IndexRow {
    pub fn state(&self) -> &str {
        self.state_cell.as_ref().map_or(state::DONE, |cell| &cell.name)
    }
}

/// Which cell of a row holds what.
struct Columns {
    id: usize,
    state: Option<usize>,
    owner: Option<usize>,
}

impl Columns {
    fn of(header: &[&str]) -> Option<Self> {
        let titles: Vec<_> = header.iter().map(|title| normalized(title)).collect();
        let find = |names: &[&str]| names.iter().find_map(|name| titles.iter().position(|title| title == name));
        Some(Self {
            id: find(&["workflow id", "id", "workflow"])?,
            state: find(&["state", "lifecycle state"]),
            owner: find(&["owner"]),
        })
    }

    fn row(&self, cells: &[&str], page: &Page) -> Option<IndexRow> {
        let written = without_markup(cells.get(self.id)?);
        let id: String = written.nfc().filter(|character| *character != '\\').collect();
        let read_state =
            |column: usize| cells.get(column).map_or_else(WrittenState::absent, |cell| WrittenState::read(cell, page));
        let state_cell = self.state.map(read_state);
        let owner = self.owner.and_then(|column| cells.get(column)).map(|owner| without_markup(owner).to_owned());
        let row = IndexRow { id, id_span: span_of(written, page.prose()), state_cell, owner };
        if is_placeholder_row(&row) { None } else { Some(row) }
    }
}

pub fn rows(page: &Page) -> Vec<IndexRow> {
    let mut rows = Vec::new();
    let mut headings = page.headings.iter().peekable();
    let mut above: Vec<&PageHeading> = Vec::new();
    let (mut columns, mut follows_a_row) = (None, false);
    let mut lines = page.prose().lines().map(|line| line.trim_start_matches([' ', '\t', '>'])).peekable();
    while let Some(line) = lines.next() {
        while let Some(heading) = headings.next_if(|next| next.span.start < span_of(line, page.prose()).end) {
            above.retain(|outer| outer.level < heading.level);
            above.push(heading);
            columns = None;
        }
        let cells = cells(line);
        let is_row = line.starts_with('|') || (follows_a_row && cells.len() > 1);
        let has_delimiter = !cells.is_empty() && lines.next_if(|next| is_delimiter(next)).is_some();
        follows_a_row = is_row || has_delimiter;
        if !follows_a_row {
            continue;
        }
        let header = Columns::of(&cells);
        // A row that names an id column and a state column is a header even with no delimiter below it.
        let has_state_column = header.as_ref().is_some_and(|header| header.state.is_some());
        if has_state_column {
            columns = header;
        } else if has_delimiter {
            let is_under_completed = above.iter().any(|heading| heading.starts_with("completed"));
            columns = if is_under_completed { header } else { None };
        } else if let Some(columns) = &columns {
            rows.extend(columns.row(&cells, page));
        }
    }
    rows
}

/// Split at each pipe that is not escaped, and not trimmed.
fn cells(line: &str) -> Vec<&str> {
    let pipes = line.match_indices('|').map(|(at, _)| at).filter(|at| !line[..*at].ends_with('\\'));
    let mut start = 0;
    let mut cells = Vec::new();
    for pipe in pipes {
        // A pipe that opens the line ends no cell.
        if pipe > 0 {
            cells.push(&line[start..pipe]);
        }
        start = pipe + 1;
    }
    if !line[start..].trim().is_empty() {
        cells.push(&line[start..]);
    }
    cells
}

fn is_delimiter(line: &str) -> bool {
    let is_rule = |cell: &&str| cell.contains('-') && cell.trim().trim_matches([':', '-']).is_empty();
    let cells = cells(line);
    line.contains('|') && !cells.is_empty() && cells.iter().all(is_rule)
}

fn without_markup(cell: &str) -> &str {
    fn trim(text: &str) -> &str {
        let text = text.trim_matches(|next: char| next.is_whitespace() || matches!(next, '*' | '`' | '~'));
        if text.starts_with('_') && text.ends_with('_') { text.trim_matches('_') } else { text }
    }
    let text = trim(cell);
    text.strip_prefix('[').and_then(|link| link.split_once(']')).map_or(text, |(label, _)| trim(label))
}

/// People fill an empty table with a row such as `(none)` or `No workflows yet`.
fn is_placeholder_row(row: &IndexRow) -> bool {
    let words = row.id.trim_matches(|next: char| !next.is_alphanumeric()).to_lowercase();
    let has_state = row.state_cell.as_ref().is_some_and(|cell| state::is_known(&cell.name));
    let says_none = words == "n/a" || matches!(words.split(' ').next(), Some("none" | "no"));
    words.is_empty() || (says_none && !has_state)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(source: &str) -> Vec<String> {
        let rows = rows(&Page::parse(String::new(), source.into()));
        rows.iter().map(|row| format!("{} {}", row.id, row.state())).collect()
    }

    #[test]
    fn rows_are_found_however_the_table_is_written() {
        let cases: [(&str, &[&str]); 12] = [
            ("Nothing yet.\n\n## Completed\n\nArchived elsewhere.\n", &[]),
            ("| ID | State |\n|---|---|\n| (none) | - |\n| — | |\n| _No workflows yet_ |\n", &[]),
            ("| **state** | WORKFLOW ID |\n|:-:|--|\n| **Active** (held) | [`ft_a.1`](x) |\n", &["ft_a.1 active"]),
            ("| ID | Note | State |\n|-|-|-|\n| ft\\_a | b \\| c | 🟢 `draft` |\n", &["ft_a draft"]),
            (
                "Workflow | Lifecycle State\n--- | ---\nft_a | ~~active~~ :x: <b>failed</b>\n\nthis | that\n",
                &["ft_a failed"],
            ),
            (
                "| ID | State |\n|-|-|\n<!-- | ft_a | done | -->\n| ft_b | done |\n\n|ft_c|draft",
                &["ft_b done", "ft_c draft"],
            ),
            ("```\n| ID | State |\n|-|-|\n| ft_a | done |\n```\n", &[]),
            ("## Completed work\n### May\n| ID | When |\n|-|-|\n| bf_a | then |\n", &["bf_a done"]),
            ("## Completed\n## Risks\n| ID | Risk |\n|-|-|\n| R1 | rain |\n", &[]),
            ("| ID | State |\n|-|-|\n| ft_a | done |\n\n| Team | Lead |\n|-|-|\n| web | x |\n", &["ft_a done"]),
            ("| ID | State |\n| ft_a | in progress (half) |\n", &["ft_a in progress"]),
            ("> | ID | State |\r\n> |-|-|\r\n> | ft_a | done |\r\n", &["ft_a done"]),
        ];
        for (source, expected) in cases {
            assert_eq!(read(source), expected, "{source}");
        }
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn every_span_is_where_its_text_is(body in r"(\||\n|\r\n|\\|ft_a|done|é|~~|`|\[|\]| |-|<!--|-->|```|# ){0,40}") {
            let source = format!("| ID | State |\n|-|-|\n|{body}");
            let page = Page::parse(String::new(), source.as_str().into());
            prop_assert_eq!(page.prose().len(), source.len());
            for row in rows(&page) {
                prop_assert_eq!(page.prose()[row.id_span].replace('\\', ""), row.id);
                row.state_cell.map(|cell| cell.fix(&page, "done"));
            }
        }
    }
}
