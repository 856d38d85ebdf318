//! Globs as docs write them.

use globset::{GlobBuilder, GlobMatcher};

use crate::limits;

/// `*` stays within a directory and `**` crosses any number.
pub struct Glob {
    prefix: String,
    matcher: GlobMatcher,
}

impl Glob {
    /// `None` if the pattern is malformed.
    pub fn new(pattern: &str) -> Option<Self> {
        let literal = &pattern[..pattern.find(['*', '?', '{', '[']).unwrap_or(pattern.len())];
        let glob = GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build().ok()?;
        // Compiling a matcher panics past the regex size limit, which only a huge pattern reaches.
        (pattern.len() <= limits::REFERENCE_BYTES)
            .then(|| Self { prefix: crate::repo_path::parent(literal).to_owned(), matcher: glob.compile_matcher() })
    }

    /// The directory that every match lies in.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn matches(&self, path: &str) -> bool {
        self.matcher.is_match(path)
    }
}

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// Each spelling of a pattern with `{a,b}` in it. `None` past the limit on their number.
pub fn expand_braces(pattern: &str) -> Option<Vec<String>> {
    let choices = |group: &str| group.split('}').next().unwrap_or_default().split(',').count();
    let at_least = pattern
        .split('{')
        .skip(1)
        .filter(|group| group.contains('}'))
        .map(choices)
        .fold(1_usize, usize::saturating_mul);
    if at_least > limits::BRACE_EXPANSIONS || pattern.len() > limits::REFERENCE_BYTES {
        return None;
    }
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop() {
        // The first `}` closes an innermost group.
        let group = pattern.find('}').and_then(|close| Some((pattern[..close].rfind('{')?, close)));
        match group.filter(|(open, close)| pattern[*open..*close].contains(',')) {
            Some((open, close)) => {
                let choices = pattern[open + 1..close].rsplit(',');
                pending.extend(choices.map(|choice| [&pattern[..open], choice.trim(), &pattern[close + 1..]].concat()));
            }
            None => done.push(pattern),
        }
        if done.len() + pending.len() > limits::BRACE_EXPANSIONS {
            return None;
        }
    }
    Some(done)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_expand_in_order_and_within_the_limit() {
        assert_eq!(expand_braces("{a,b}/x.{c,d}").unwrap(), ["a/x.c", "a/x.d", "b/x.c", "b/x.d"]);
        assert_eq!(expand_braces("{name}.md").unwrap(), ["{name}.md"]);
        assert_eq!(expand_braces(&"{a,b}".repeat(40)), None);
    }
}
