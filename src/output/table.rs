//! Aligned columns for terminal reports.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::palette::BOLD;
use crate::base::wording::printable;

const GAP: &str = "  ";
/// A wider cell overflows its column, so that one long value does not pad every row.
const WIDEST_COLUMN: usize = 80;

pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn styled(text: impl AsRef<str>, style: Style) -> Self {
        Self { text: printable(text.as_ref()).replace('\t', " "), style }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::styled(text, Style::new())
    }
}

pub struct Table {
    /// The header, then the body.
    rows: Vec<Vec<Cell>>,
    right_aligned: Vec<usize>,
}

impl Table {
    pub fn new<'a>(header: impl IntoIterator<Item = &'a str>) -> Self {
        let header = header.into_iter().map(|title| Cell::styled(title, BOLD)).collect();
        Self { rows: vec![header], right_aligned: Vec::new() }
    }

    /// Columns count from 0.
    pub fn align_right(mut self, columns: impl IntoIterator<Item = usize>) -> Self {
        self.right_aligned.extend(columns);
        self
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    /// Every line ends with a newline, and none with a space.
    pub fn render(&self) -> String {
        let widths = self.widths();
        self.rows.iter().map(|row| self.line(row, &widths)).collect()
    }

    fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.text.width().min(WIDEST_COLUMN).max(*width);
            }
        }
        widths
    }

    fn line(&self, row: &[Cell], widths: &[usize]) -> String {
        let mut line = String::new();
        for (column, (Cell { text, style }, width)) in row.iter().zip(widths).enumerate() {
            let padding = " ".repeat(width.saturating_sub(text.width()));
            let (before, after) = if self.right_aligned.contains(&column) { (&*padding, "") } else { ("", &*padding) };
            line += &format!("{before}{style}{text}{style:#}{after}{GAP}");
        }
        format!("{}\n", line.trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::console::without_colour;

    #[test]
    fn columns_line_up_by_what_the_terminal_shows() {
        let mut table = Table::new(["Name", "Count", "Status"]).align_right([1]);
        table.row(["文書.md", "7", "fine"]);
        table.row([Cell::from("a\nb"), "120".into(), Cell::styled("bad", Style::new().italic())]);
        table.row(["short"]);
        let expected = "Name     Count  Status\n文書.md      7  fine\na\\nb       120  bad\nshort\n";
        assert_eq!(without_colour(&table.render()), expected);
    }
}
