//! The rows of active-workflows.md.
//!
//! Tables are read by line. To a Markdown parser a blank line or a commented-out row ends the
//! table, which would make orphans of every workflow listed below it.

use unicode_normalization::UnicodeNormalization;

use super::page::{Heading, Page, plain};
use super::state;
use super::state::Stated;
use crate::formats::{Span, span_of};

pub struct Row {
    pub id: String,
    pub id_span: Span,
    /// A table of completed workflows has no State column.
    pub state_cell: Option<Stated>,
    pub owner: Option<String>,
}

impl Row {
    pub fn state(&self) -> &str {
        self.state_cell.as_ref().map_or(state::DONE, |cell| &cell.name)
    }
}

struct Columns {
    id: usize,
    state: Option<usize>,
    owner: Option<usize>,
}

impl Columns {
    fn of(header: &[&str]) -> Option<Self> {
        let titles: Vec<_> = header.iter().map(|title| plain(title)).collect();
        let find = |names: &[&str]| names.iter().find_map(|name| titles.iter().position(|title| title == name));
        Some(Self {
            id: find(&["workflow id", "id", "workflow"])?,
            state: find(&["state", "lifecycle state"]),
            owner: find(&["owner"]),
        })
    }

    fn row(&self, cells: &[&str], page: &Page) -> Option<Row> {
        let written = without_markup(cells.get(self.id)?);
        let id: String = written.nfc().filter(|character| *character != '\\').collect();
        let read_state = |column: usize| cells.get(column).map_or_else(Stated::absent, |cell| Stated::read(cell, page));
        let state_cell = self.state.map(read_state);
        let owner = self.owner.and_then(|column| cells.get(column)).map(|owner| without_markup(owner).to_owned());
        let row = Row { id, id_span: span_of(written, page.prose()), state_cell, owner };
        (!stands_for_no_rows(&row)).then_some(row)
    }
}

pub fn rows(page: &Page) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut headings = page.headings.iter().peekable();
    let mut above: Vec<&Heading> = Vec::new();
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
        let header = follows_a_row.then(|| Columns::of(&cells)).flatten();
        if has_delimiter || header.as_ref().is_some_and(|header| header.state.is_some()) {
            let is_completed = || above.iter().any(|heading| heading.starts_with("completed"));
            columns = header.filter(|header| header.state.is_some() || is_completed());
        } else if let Some(columns) = columns.as_ref().filter(|_| is_row) {
            rows.extend(columns.row(&cells, page));
        }
    }
    rows
}

/// Split at each pipe that is not escaped, and not trimmed.
fn cells(line: &str) -> Vec<&str> {
    let pipes = line.match_indices('|').map(|(at, _)| at).filter(|at| !line[..*at].ends_with('\\'));
    let mut start = 0;
    let mut cells: Vec<_> = pipes.map(|at| &line[std::mem::replace(&mut start, at + 1)..at]).collect();
    if !line[start..].trim().is_empty() {
        cells.push(&line[start..]);
    }
    cells.split_off(usize::from(line.starts_with('|')))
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
fn stands_for_no_rows(row: &Row) -> bool {
    let words = row.id.trim_matches(|next: char| !next.is_alphanumeric()).to_lowercase();
    let has_state = row.state_cell.as_ref().is_some_and(|cell| state::is_known(&cell.name));
    words.is_empty() || (!has_state && (words == "n/a" || matches!(words.split(' ').next(), Some("none" | "no"))))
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
