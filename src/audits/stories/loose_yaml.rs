//! `key: value` lines of a file that is meant to be YAML. Agents write these files unchecked, so
//! many do not parse, and their facts are still wanted.

use crate::formats::{single_spaced, span_of, yaml};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LineKind {
    TopLevel,
    Indented,
    Comment,
}

#[derive(Debug)]
pub struct LooseField<'a> {
    pub line_kind: LineKind,
    pub key: &'a str,
    /// From the start of the line to the end of the file.
    pub onward: &'a str,
    written: &'a str,
    key_column: usize,
}

pub fn fields(source: &str) -> Vec<LooseField<'_>> {
    let field = |line| {
        let (lead, rest) = split_lead(line);
        let (key, written) = rest.split_once(':')?;
        let line_kind = match lead {
            "" => LineKind::TopLevel,
            _ if lead.contains('#') => LineKind::Comment,
            _ => LineKind::Indented,
        };
        let onward = &source[span_of(line, source).start..];
        let key = key.trim_end().trim_matches(['"', '\'']);
        Some(LooseField { line_kind, key, onward, written: written.trim(), key_column: lead.len() })
    };
    source.lines().filter_map(field).collect()
}

fn split_lead(line: &str) -> (&str, &str) {
    line.split_at(line.len() - line.trim_start_matches([' ', '\t', '-', '#']).len())
}

/// The fields on one kind of line that have these keys, by the order of the keys.
pub fn named<'a>(
    fields: &'a [LooseField],
    line_kind: LineKind,
    keys: &'a [&str],
) -> impl Iterator<Item = &'a LooseField<'a>> {
    let with_key = move |key: &'a &str| {
        fields.iter().filter(move |field| field.line_kind == line_kind && field.key.eq_ignore_ascii_case(key))
    };
    keys.iter().flat_map(with_key)
}

impl LooseField<'_> {
    /// The value on one line, without quotes or a comment. A collection has none.
    pub fn value(&self) -> Option<String> {
        let is_inside = |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > self.key_column;
        let continuation = || self.onward.lines().skip(1).take_while(is_inside).collect::<Vec<_>>().join(" ");
        let scalar = |text: &str| yaml::parse(text).ok().and_then(|node| node.as_str().map(single_spaced));
        let value = match self.written.chars().next()? {
            _ if self.line_kind == LineKind::Comment => single_spaced(self.written),
            '#' | '{' | '[' => return None,
            '|' | '>' => single_spaced(&continuation()),
            '"' | '\'' => scalar(self.written)
                .or_else(|| scalar(&format!("{} {}", self.written, continuation())))
                .unwrap_or_else(|| single_spaced(self.written.trim_matches(['"', '\'']))),
            _ => single_spaced(self.written.split(" #").next()?),
        };
        Some(value).filter(|value| !matches!(&**value, "" | "~" | "null"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::date;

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

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn any_text_gives_values_of_one_line(source in "([-#:'\"|>é \t\r\n\\[{&*]|reason: |2031-05-04){0,24}") {
            for value in fields(&source).iter().filter_map(LooseField::value) {
                prop_assert!(!value.is_empty() && !value.contains(['\r', '\n']));
                prop_assert!(date::read(&value).is_none() || date::moment(&value).is_some());
            }
        }
    }
}
