//! Changes to YAML text that leave every other byte alone. Each gives `None` for a way of writing
//! that it cannot change with certainty.

use super::Span;
use super::entries::MapEntry;
use super::yaml::{Node, Value};

pub type Splice = (Span, String);

/// `text` as a scalar: bare if it reads back as the same string in YAML 1.1 and 1.2, else quoted.
pub fn scalar(text: &str) -> String {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./ ".contains(&byte);
    let is_keyword = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"].contains(&&*text.to_lowercase());
    // No number or date ends in `Z` unless it holds a colon.
    let starts_safely = text.starts_with(|first: char| first.is_ascii_alphabetic())
        || (text.starts_with(|first: char| first.is_ascii_digit()) && text.ends_with('Z'));
    if starts_safely && text.bytes().all(is_word) && !text.ends_with(' ') && !is_keyword {
        text.to_owned()
    } else {
        single_quoted(text)
    }
}

fn single_quoted(text: &str) -> String {
    if text.contains(char::is_control) { double_quoted(text) } else { format!("'{}'", text.replace('\'', "''")) }
}

fn double_quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Gives a scalar new text, in the quotes that it has.
pub fn replace_scalar(source: &str, span: &Span, text: &str) -> Splice {
    let written = match source[span.clone()].chars().next() {
        Some('"') => double_quoted(text),
        Some('\'') => single_quoted(text),
        _ => scalar(text),
    };
    (span.clone(), written)
}

/// Removes an entry with its comments, and the blank lines that set it apart.
pub fn remove_entry(source: &str, entry: &MapEntry) -> Splice {
    let (before, after) = (&source[..entry.lines.start], &source[entry.lines.end..]);
    let is_followed_closely = after.lines().nth(1).is_some_and(|next| !next.trim().is_empty());
    let span = if before.is_empty() {
        0..source.len() - after.trim_start_matches(['\r', '\n']).len()
    } else if is_followed_closely {
        entry.lines.start..next_line(source, entry.lines.end)
    } else {
        before.trim_end_matches(['\r', '\n']).len()..entry.lines.end
    };
    (span, String::new())
}

/// Puts the entries in the order of their keys. What lies between them stays where it is.
pub fn sort_entries(source: &str, entries: &[MapEntry]) -> Vec<Splice> {
    let mut sorted: Vec<_> = entries.iter().collect();
    sorted.sort_by_key(|entry| &entry.key);
    let moved = entries.iter().zip(sorted).filter(|(place, entry)| place.lines != entry.lines);
    moved.map(|(place, entry)| (place.lines.clone(), source[entry.lines.clone()].to_owned())).collect()
}

/// Removes one item from the list under `key`, leaving `[]` if it was the only one.
///
/// The removals of the last two items overlap on purpose. Applying every removal at once would leave
/// the key with no value, and the overlap makes one of them wait for the next pass.
pub fn remove_item(source: &str, key: &Span, list: &Node, index: usize) -> Option<Vec<Splice>> {
    let items = list.items();
    let item = items.get(index)?;
    let (previous, next) = (index.checked_sub(1).map(|index| &items[index]), items.get(index + 1));
    // The items of an alias are written at its anchor, where other keys may use them too.
    if item.span.start < key.end || item.span.start < list.span.start {
        return None;
    }
    if is_flow(source, list) {
        let span = match (previous, next) {
            (_, Some(next)) => item.span.start..next.span.start,
            (Some(previous), None) => previous.span.end..item.span.end,
            (None, None) => list.span.start + 1..list.span.end - 1,
        };
        let would_lose_comment = source.get(span.clone())?.contains('#');
        return if would_lose_comment { None } else { Some(vec![(span, String::new())]) };
    }
    let lines = item_lines(source, item)?;
    let start = comments_above(source, lines.start);
    if next.is_some() {
        return Some(vec![(start..next_line(source, lines.end), String::new())]);
    }
    let removal = (source[..start].trim_end_matches(['\r', '\n']).len()..lines.end, String::new());
    if previous.is_some() {
        return Some(vec![removal]);
    }
    let colon = after_bare_colon(source, key)?;
    if removal.0.start == colon {
        return Some(vec![(removal.0, " []".to_owned())]);
    }
    Some(vec![(colon..colon, " []".to_owned()), removal])
}

/// Adds strings to the list under a key of a block map, and the key itself if need be.
pub fn append_items(source: &str, root: &Node, key: &str, texts: &[&str], newline: &str) -> Option<Splice> {
    let lines = |dash: &str| texts.iter().map(|text| format!("{newline}{dash}{}", scalar(text))).collect::<String>();
    let (first_key, _) = root.pairs().first()?;
    if line_start(source, first_key.span.start) != first_key.span.start {
        return None;
    }
    let Some((key, list)) = root.pair(key) else {
        let end = source.trim_end().len();
        return Some((end..end, format!("{newline}{key}:{}", lines("- "))));
    };
    match (&list.value, list.items().last()) {
        (_, Some(last)) if is_flow(source, list) => {
            Some((last.span.end..last.span.end, texts.iter().map(|text| format!(", {}", scalar(text))).collect()))
        }
        (_, Some(last)) => {
            let span = item_lines(source, last)?;
            // An alias's items are written elsewhere.
            if span.start <= key.span.start {
                return None;
            }
            Some((span.end..span.end, lines(&source[span.start..last.span.start])))
        }
        (Value::List(_), None) => Some((key.span.end..list.span.end, format!(":{}", lines("- ")))),
        (Value::Null, None) => after_bare_colon(source, &key.span).map(|colon| (colon..colon, lines("- "))),
        (Value::Scalar { .. } | Value::Map(_), None) => None,
    }
}

fn is_flow(source: &str, list: &Node) -> bool {
    source.get(list.span.clone()).is_some_and(|written| written.starts_with('[') && written.ends_with(']'))
}

/// The offset after a key's colon, if only a comment follows on that line.
fn after_bare_colon(source: &str, key: &Span) -> Option<usize> {
    let rest = source[key.end..].lines().next()?.trim_start().strip_prefix(':')?;
    let has_value = !rest.trim().is_empty() && !rest.trim_start().starts_with('#');
    if has_value { None } else { Some(super::span_of(rest, source).start) }
}

/// The lines of a block list's item, without the last line ending.
fn item_lines(source: &str, item: &Node) -> Option<Span> {
    let start = line_start(source, item.span.start);
    let indent = source[start..item.span.start].trim_end().strip_suffix('-')?;
    if !indent.trim().is_empty() {
        return None;
    }
    let is_deeper = |line: &&str| line.len() - line.trim_start().len() > indent.len();
    let mut lines = source[start..].lines().filter(|line| !line.trim().is_empty());
    let first = lines.next()?;
    Some(start..super::span_of(lines.take_while(is_deeper).last().unwrap_or(first), source).end)
}

/// Where the comment lines directly above a line begin.
fn comments_above(source: &str, mut start: usize) -> usize {
    while let Some(above) = start.checked_sub(1).map(|end| line_start(source, end))
        && source[above..start].trim_start().starts_with('#')
    {
        start = above;
    }
    start
}

fn line_start(source: &str, offset: usize) -> usize {
    source[..offset].rfind('\n').map_or(0, |at| at + 1)
}

fn next_line(source: &str, offset: usize) -> usize {
    source[offset..].find('\n').map_or(source.len(), |at| offset + at + 1)
}

#[cfg(test)]
mod tests {
    use super::super::{entries, yaml};
    use super::*;
    use crate::base::text::Text;

    fn spliced(source: &str, splices: &[Splice]) -> String {
        let splices: Vec<_> = splices.iter().map(|(span, text)| (span.clone(), text.as_str())).collect();
        String::from_utf8(Text::from(source).splice(&splices).unwrap()).unwrap()
    }

    #[test]
    fn removing_an_item_keeps_the_list_a_list() {
        for (source, index, expected) in [
            ("k:\n- a\n- b\nz: 1\n", 0, Some("k:\n- b\nz: 1\n")),
            ("k:\r\n  - a # x\r\n  # why b\r\n  - b", 1, Some("k:\r\n  - a # x")),
            ("k:\n- peer: a\n  note:\n- peer: b\n", 0, Some("k:\n- peer: b\n")),
            ("k:\n- a\nz: 1\n", 0, Some("k: []\nz: 1\n")),
            ("k: # mine\n- a\n", 0, Some("k: [] # mine\n")),
            ("k: [a, 'b']\n", 1, Some("k: [a]\n")),
            ("k: [ a ]\n", 0, Some("k: []\n")),
            ("j: &shared\n- a\nk: *shared\n", 0, None),
        ] {
            let root = yaml::parse(source).unwrap();
            let (key, list) = root.pair("k").unwrap();
            let result = remove_item(source, &key.span, list, index).map(|splices| spliced(source, &splices));
            assert_eq!(result.as_deref(), expected, "{source:?}");
        }
    }

    #[test]
    fn appended_items_follow_the_style_of_the_list() {
        for (source, expected) in [
            ("k:\n  - a\nz: 1\n", "k:\n  - a\n  - b\nz: 1\n"),
            ("k: [a]\n", "k: [a, b]\n"),
            ("k: []\nz: 1\n", "k:\n- b\nz: 1\n"),
            ("k:\nz: 1\n", "k:\n- b\nz: 1\n"),
            ("z: 1", "z: 1\nk:\n- b"),
        ] {
            let splice = append_items(source, &yaml::parse(source).unwrap(), "k", &["b"], "\n").unwrap();
            assert_eq!(spliced(source, &[splice]), expected);
        }
    }

    #[test]
    fn removing_an_entry_keeps_the_spacing_of_the_rest() {
        for (source, index, expected) in [
            ("# top\n\na: 1\nb: 2\n", 0, "# top\n\nb: 2\n"),
            ("# top\n\n# why\na: 1\n\nb: 2\n", 0, "# top\n\nb: 2\n"),
            ("a: 1\n\nb: 2\n", 0, "b: 2\n"),
            ("a: 1\r\n\r\nb: 2", 1, "a: 1"),
        ] {
            assert_eq!(spliced(source, &[remove_entry(source, &entries::parse(source)[index])]), expected);
        }
    }

    #[test]
    fn text_that_yaml_would_take_for_something_else_is_quoted() {
        let written = ["2031-05-02", "No", "a: b", "it's", "a\nb", "3d-view_20310501090000Z"].map(scalar);
        assert_eq!(written, ["'2031-05-02'", "'No'", "'a: b'", "'it''s'", "\"a\\nb\"", "3d-view_20310501090000Z"]);
    }
}
