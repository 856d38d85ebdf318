//! The tree that YAML, JSON and TOML are read into. Repeated keys are kept, and the last one wins a look-up.

use std::fmt;

use super::Span;

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// A quoted scalar's span includes its quotes.
    pub span: Span,
    pub value: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    /// `plain` scalars are unquoted, so may stand for a number, a boolean or a date.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

impl SyntaxError {
    pub(super) fn past_limit(offset: usize, limit: usize, what: &str) -> Self {
        Self { offset, message: format!("it is past the limit of {limit} {what}") }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl Node {
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// A list's items; none for any other node.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// A map's keys and values; none for any other node.
    pub fn pairs(&self) -> &[(Node, Node)] {
        if let Value::Map(pairs) = &self.value { pairs } else { &[] }
    }

    pub fn pair(&self, key: &str) -> Option<&(Node, Node)> {
        self.pairs().iter().rfind(|(name, _)| name.as_str() == Some(key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.pair(key).map(|(_, value)| value)
    }

    /// A key's value with its text, unless that is blank or the value is no scalar.
    pub fn text_field(&self, key: &str) -> Option<(&Node, &str)> {
        let node = self.get(key)?;
        let text = node.as_str()?;
        if text.trim().is_empty() { None } else { Some((node, text)) }
    }

    /// Itself and all the values below it, in the order in which they are written.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.items().iter().chain(node.pairs().iter().map(|(_, value)| value)).rev());
            Some(node)
        })
    }

    /// The values of a key, at any depth.
    pub fn find_all<'n>(&'n self, key: &'n str) -> impl Iterator<Item = &'n Node> {
        self.descendants().filter_map(move |node| node.get(key))
    }

    /// The text of a scalar, or of each scalar in a list.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self).chain(self.items()).filter_map(Self::as_str)
    }

    pub fn is_blank(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::Scalar { text, .. } => text.trim().is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(pairs) => pairs.is_empty(),
        }
    }

    /// The value as a JSON Schema sees it, with plain scalars typed as in YAML 1.2.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Scalar { text, plain: true } => match text.as_str() {
                "true" | "True" | "TRUE" => true.into(),
                "false" | "False" | "FALSE" => false.into(),
                _ => text.parse().map_or_else(|_| text.as_str().into(), serde_json::Value::Number),
            },
            Value::Scalar { text, .. } => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(pairs) => {
                pairs.iter().map(|(key, value)| (key.as_str().unwrap_or_default(), value.to_json())).collect()
            }
        }
    }

    /// How many nodes it holds, itself included.
    pub(super) fn count(&self) -> usize {
        1 + self.children().map(Self::count).sum::<usize>()
    }

    /// How many levels it has. A scalar has one.
    pub(super) fn depth(&self) -> usize {
        1 + self.children().map(Self::depth).max().unwrap_or(0)
    }

    fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.pairs().iter().flat_map(|(key, value)| [key, value]))
    }
}
