//! A regular expression that is written in our own source, and compiled on first use.

use std::sync::OnceLock;

use regex::Regex;

pub struct StaticRegex {
    pattern: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

impl StaticRegex {
    pub const fn new(pattern: &'static str) -> Self {
        Self { pattern, compiled: OnceLock::new() }
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    /// The first `N` groups of the first match. One that took no part in it is empty.
    pub fn groups<'t, const N: usize>(&self, text: &'t str) -> Option<[&'t str; N]> {
        let captures = self.regex()?.captures(text)?;
        Some(std::array::from_fn(|index| captures.get(index + 1).map_or("", |group| group.as_str())))
    }

    fn regex(&self) -> Option<&Regex> {
        let compiled = self.compiled.get_or_init(|| Regex::new(self.pattern).ok());
        debug_assert!(compiled.is_some(), "`{}` is not a regular expression", self.pattern);
        compiled.as_ref()
    }
}
