//! Items that must each have an id of their own, and how ids compare.

use std::collections::BTreeMap;

use crate::audits::kit::duplicates::group_by_key;
use crate::finding::{Location, Rule, Severity};

/// Items among which no id may be used twice, such as the records of one folder.
pub struct Series {
    pub rule: &'static Rule,
    /// Tells it from the plan's other series under the same rule.
    pub key: String,
    /// What one item is called.
    pub noun: &'static str,
    pub id_kind: IdKind,
    pub items: Vec<SeriesItem>,
    /// Numbers that no item has, and that should not be handed out again.
    pub retired: Vec<String>,
    /// The format's own way to mend a clash.
    pub remedy: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum IdKind {
    /// Compared by [`canonical`].
    Number,
    /// Compared exactly.
    Name,
}

#[derive(Clone)]
pub struct SeriesItem {
    /// As it is written.
    pub id: String,
    /// What the item is known by on any branch and in any of the series' folders, such as its file's name.
    pub name: String,
    /// Its file or folder, unless it is a line of a file.
    pub path: Option<String>,
    pub location: Location,
    /// How bad an old clash with it is.
    pub severity: Severity,
}

impl Series {
    pub fn new(rule: &'static Rule, key: &str, noun: &'static str) -> Self {
        let (items, retired) = Default::default();
        Self { rule, key: key.to_owned(), noun, id_kind: IdKind::Number, items, retired, remedy: None }
    }

    /// Adds an item that is a file or a folder.
    pub fn add_path(&mut self, id: &str, path: &str, location: Location) {
        let (name, severity) = (crate::base::repo_path::file_name(path).to_owned(), self.rule.severity);
        self.items.push(SeriesItem { id: id.to_owned(), name, path: Some(path.to_owned()), location, severity });
    }

    /// Adds an item that is a line of a file.
    pub fn add_line(&mut self, id: &str, name: &str, location: Location) {
        let severity = self.rule.severity;
        self.items.push(SeriesItem { id: id.to_owned(), name: name.to_owned(), path: None, location, severity });
    }

    /// The items by the id that they are compared by.
    pub fn groups(&self) -> BTreeMap<String, Vec<&SeriesItem>> {
        group_by_key(&self.items, |item| match self.id_kind {
            IdKind::Number => canonical(&item.id),
            IdKind::Name => item.id.clone(),
        })
    }

    pub fn numbers(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| item.id.as_str()).chain(self.retired.iter().map(String::as_str))
    }
}

/// A number in lower case and without leading zeros in any of its parts: `TASK-012.03` is `task-12.3`.
pub fn canonical(number: &str) -> String {
    let mut plain = String::with_capacity(number.len());
    let mut characters = number.chars().peekable();
    while let Some(character) = characters.next() {
        let is_padding = character == '0'
            && characters.peek().is_some_and(char::is_ascii_digit)
            && !plain.ends_with(|last: char| last.is_ascii_digit());
        if !is_padding {
            plain.push(character.to_ascii_lowercase());
        }
    }
    plain
}

/// The highest number in use after each prefix. `task-12.3` gives 12 after `task-`, and 3 after `task-12.`.
pub struct HighestNumbers(BTreeMap<String, u64>);

impl HighestNumbers {
    pub fn of<'a>(numbers: impl Iterator<Item = &'a str>) -> Self {
        let mut highest = BTreeMap::<String, u64>::new();
        for number in numbers.map(canonical) {
            let mut rest = number.as_str();
            while let Some((prefix, digits)) = split_last_digits(rest) {
                let known = highest.entry(prefix.to_owned()).or_default();
                *known = digits.parse().unwrap_or(0).max(*known);
                rest = prefix;
            }
        }
        Self(highest)
    }

    /// The first number after all those in use, written like `number`.
    pub fn next_like(&self, number: &str) -> Option<String> {
        let (prefix, digits) = split_last_digits(number)?;
        let next = self.0.get(&canonical(prefix))?.checked_add(1)?;
        Some(format!("{prefix}{next:0width$}", width = digits.len().min(MOST_DIGITS)))
    }
}

/// As many as the largest `u64` has.
const MOST_DIGITS: usize = 20;

/// What comes before the last run of digits, and that run.
fn split_last_digits(number: &str) -> Option<(&str, &str)> {
    let up_to_digits = &number[..=number.rfind(|character: char| character.is_ascii_digit())?];
    let prefix = up_to_digits.trim_end_matches(|character: char| character.is_ascii_digit());
    Some((prefix, &up_to_digits[prefix.len()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_and_case_do_not_count() {
        assert_eq!(["TASK-012.03", "0100", "000", "06.10A"].map(canonical), ["task-12.3", "100", "0", "6.10a"]);
    }

    #[test]
    fn the_next_number_follows_its_siblings_and_keeps_its_padding() {
        let highest = HighestNumbers::of(["task-9", "TASK-41.2", "task-9.07", "0042", "7b", "3-2a"].into_iter());
        let next = ["task-9", "TASK-9.07", "0007b", "3-2a", "x"].map(|number| highest.next_like(number));
        let expected = [Some("task-42"), Some("TASK-9.08"), Some("0043"), Some("3-3"), None];
        assert_eq!(next.each_ref().map(Option::as_deref), expected);
    }
}
