//! The literals of a config that is written in JavaScript, TypeScript, Python or Elixir, as the tree that JSON gives.
//!
//! Nothing is run. A value that is more than one literal, such as a call or `a ? 'x' : 'y'`, becomes the list of
//! the literals in it. What stands in braces without a key has a null key.

use super::node::{Node, Value};
use crate::base::limits;

const BEFORE_A_VALUE: [char; 9] = ['(', '[', ',', ':', '=', '!', '&', '|', '?'];

/// A list of the file's outermost literals.
pub fn parse(source: &str) -> Node {
    let mut reader = LiteralReader { source, position: 0 };
    let mut nodes = Vec::new();
    while reader.position < source.len() {
        nodes.extend(reader.entries(0).into_iter().map(|(_, value)| value));
    }
    Node { span: 0..source.len(), value: Value::List(nodes) }
}

struct LiteralReader<'s> {
    source: &'s str,
    position: usize,
}

impl LiteralReader<'_> {
    /// Up to the next closing bracket.
    fn entries(&mut self, depth: usize) -> Vec<(Node, Node)> {
        let mut entries = Vec::new();
        let (mut key, mut parts) = (None, Vec::<Node>::new());
        loop {
            self.skip_comments();
            let start = self.position;
            let next = self.source[start..].chars().next();
            self.position += next.map_or(0, char::len_utf8);
            let value = match next {
                None | Some(',' | ';' | '}' | ']' | ')') => {
                    let key = key.take().unwrap_or(Node { span: start..start, value: Value::Null });
                    entries.extend(one_value(std::mem::take(&mut parts)).map(|value| (key, value)));
                    if matches!(next, Some(',' | ';')) {
                        continue;
                    }
                    return entries;
                }
                Some(':') if key.is_none() && parts.len() == 1 => {
                    key = parts.pop();
                    continue;
                }
                Some('{') if depth < limits::NESTING / 4 => Value::Map(self.entries(depth + 1)),
                Some('[' | '(') if depth < limits::NESTING / 4 => {
                    Value::List(self.entries(depth + 1).into_iter().map(|(_, value)| value).collect())
                }
                Some(quote @ ('"' | '\'' | '`')) => self.string(quote),
                // After a value it divides. Its quotes and brackets must not be taken for the config's.
                Some('/') if self.source[..start].trim_end().ends_with(BEFORE_A_VALUE) => {
                    self.skip_regular_expression();
                    continue;
                }
                Some(first) if is_in_a_name(first) => {
                    let rest = self.source[start..].trim_start_matches(is_in_a_name);
                    self.position = self.source.len() - rest.len();
                    Value::Scalar { text: self.source[start..self.position].to_owned(), plain: true }
                }
                Some(_) => continue,
            };
            parts.push(Node { span: start..self.position, value });
        }
    }

    fn skip_regular_expression(&mut self) {
        let (mut is_escaped, mut is_in_a_class) = (false, false);
        for character in self.source[self.position..].chars() {
            self.position += character.len_utf8();
            match character {
                '\n' => return,
                _ if is_escaped => {}
                '/' if !is_in_a_class => return,
                '[' => is_in_a_class = true,
                ']' => is_in_a_class = false,
                _ => {}
            }
            is_escaped = !is_escaped && character == '\\';
        }
    }

    /// A quote in JSX or in a Python comment opens no string, so only a template may go past the end of its line.
    fn string(&mut self, quote: char) -> Value {
        let mut text = String::new();
        let mut is_escaped = false;
        for character in self.source[self.position..].chars() {
            self.position += character.len_utf8();
            if !is_escaped && (character == quote || (character == '\n' && quote != '`')) {
                break;
            }
            is_escaped = !is_escaped && character == '\\';
            if !is_escaped {
                text.push(character);
            }
        }
        Value::Scalar { text, plain: false }
    }

    fn skip_comments(&mut self) {
        let mut rest = self.source[self.position..].trim_start();
        while let Some((_, end)) = [("//", "\n"), ("/*", "*/")].iter().find(|(start, _)| rest.starts_with(start)) {
            rest = rest[2..].split_once(end).map_or("", |(_, after)| after).trim_start();
        }
        self.position = self.source.len() - rest.len();
    }
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// A name counts only alone, as `true` does.
fn one_value(mut parts: Vec<Node>) -> Option<Node> {
    if parts.len() <= 1 {
        return parts.pop();
    }
    let span = parts.first()?.span.start..parts.last()?.span.end;
    parts.retain(|part| !matches!(part.value, Value::Scalar { plain: true, .. }));
    Some(Node { span, value: Value::List(parts) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_through_calls_comments_and_choices() {
        let source = "import a from 'a'\n// base: 'no'\nexport default define({ 'base': ci ? '/x/' : \"/\", /* } */ deep: [{ on: true }] })";
        let root = parse(source);
        assert_eq!(root.find_all("base").flat_map(Node::texts).collect::<Vec<_>>(), ["/x/", "/"]);
        assert_eq!(root.find_all("on").flat_map(Node::texts).collect::<Vec<_>>(), ["true"]);
    }

    #[test]
    fn a_regular_expression_hides_nothing() {
        for expression in ["/# `/g", "/[/}'\"]+/", r"/\/`{/", "a / b"] {
            let root = parse(&format!("const n = count({expression});\nconst c = {{ t: `x`, base: '/x/' }};"));
            assert_eq!(root.find_all("base").flat_map(Node::texts).collect::<Vec<_>>(), ["/x/"], "{expression}");
        }
    }
}
