//! `key: value` lines of a file that is meant to be YAML. Agents write these files unchecked, so
//! many do not parse, and their facts are still wanted.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use crate::formats::yaml;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    TopLevel,
    Indented,
    Comment,
}

#[derive(Debug)]
pub struct Field<'a> {
    pub place: Place,
    pub key: &'a str,
    /// From the start of the line to the end of the file.
    pub onward: &'a str,
    written: &'a str,
    key_column: usize,
}

pub fn fields(source: &str) -> Vec<Field<'_>> {
    let field = |line| {
        let (lead, rest) = split_lead(line);
        let (key, written) = rest.split_once(':')?;
        let place = match lead {
            "" => Place::TopLevel,
            _ if lead.contains('#') => Place::Comment,
            _ => Place::Indented,
        };
        let onward = &source[crate::formats::span_of(line, source).start..];
        let key = key.trim_end().trim_matches(['"', '\'']);
        Some(Field { place, key, onward, written: written.trim(), key_column: lead.len() })
    };
    source.lines().filter_map(field).collect()
}

fn split_lead(line: &str) -> (&str, &str) {
    line.split_at(line.len() - line.trim_start_matches([' ', '\t', '-', '#']).len())
}

/// The fields in one place that have these keys, by the order of the keys.
pub fn named<'a>(fields: &'a [Field], place: Place, keys: &'a [&str]) -> impl Iterator<Item = &'a Field<'a>> {
    let with_key = move |key: &'a &str| {
        fields.iter().filter(move |field| field.place == place && field.key.eq_ignore_ascii_case(key))
    };
    keys.iter().flat_map(with_key)
}

impl Field<'_> {
    /// The value on one line, without quotes or a comment. A collection has none.
    pub fn value(&self) -> Option<String> {
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_inside = |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > self.key_column;
        let continuation = || self.onward.lines().skip(1).take_while(is_inside).collect::<Vec<_>>().join(" ");
        let scalar = |text: &str| yaml::parse(text).ok().and_then(|node| node.as_str().map(words));
        let value = match self.written.chars().next()? {
            _ if self.place == Place::Comment => words(self.written),
            '#' | '{' | '[' => return None,
            '|' | '>' => words(&continuation()),
            '"' | '\'' => scalar(self.written)
                .or_else(|| scalar(&format!("{} {}", self.written, continuation())))
                .unwrap_or_else(|| words(self.written.trim_matches(['"', '\'']))),
            _ => words(self.written.split(" #").next()?),
        };
        Some(value).filter(|value| !matches!(&**value, "" | "~" | "null"))
    }
}

/// The date that a value starts with, written year first.
pub fn date(value: &str) -> Option<Date> {
    let written = value.split(['T', 't', ' ']).next()?;
    let [year, month, day] = written.split(['-', '/', '.']).collect::<Vec<_>>()[..] else { return None };
    Date::new(year.parse().ok().filter(|_| year.len() == 4)?, month.parse().ok()?, day.parse().ok()?).ok()
}

/// A time without a zone is in UTC, and a bare date is the start of its day.
pub fn moment(value: &str) -> Option<Timestamp> {
    let civil = || value.parse::<DateTime>().ok().or_else(|| date(value).map(DateTime::from));
    value.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(civil()?).ok())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn values_lose_their_quotes_comments_and_line_breaks() {
        for (source, expected) in [
            ("reason: offline # again", Some("offline")),
            ("reason: 'it''s #1' # x", Some("it's #1")),
            ("reason: failed: no socket", Some("failed: no socket")),
            ("reason: >-\r\n  no\r\n  socket\r\nnext: 1", Some("no socket")),
            ("  - reason: |\n      no socket\n    next: 1", Some("no socket")),
            ("reason: \"no\n  socket\"\nnext: 1", Some("no socket")),
            ("reason: \"never closed\nnext: 1", Some("never closed")),
            ("# Reason: see #4", Some("see #4")),
            ("reason:\n  code: 4", None),
            ("reason: null", None),
        ] {
            assert_eq!(fields(source)[0].value().as_deref(), expected, "{source}");
        }
    }

    #[test]
    fn only_a_date_with_the_year_first_is_read() {
        for written in ["2031-05-04", "2031-05-04T23:00:00.120-07:00", "2031/5/4", "2031-05-04 10:00"] {
            assert_eq!(date(written), Some(jiff::civil::date(2031, 5, 4)), "{written}");
        }
        assert_eq!(["04/05/2031", "31-05-04", "2031-02-30", "soon"].map(date), [None; 4]);
    }

    proptest! {
        #![proptest_config(crate::property::repeatable())]

        #[test]
        fn any_text_gives_values_of_one_line(source in "([-#:'\"|>é \t\r\n\\[{&*]|reason: |2031-05-04){0,24}") {
            for value in fields(&source).iter().filter_map(Field::value) {
                prop_assert!(!value.is_empty() && !value.contains(['\r', '\n']));
                prop_assert!(date(&value).is_none() || moment(&value).is_some());
            }
        }
    }
}
