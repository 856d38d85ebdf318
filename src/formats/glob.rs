//! Globs as docs write them.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet};
use memchr::memmem::Finder;

use crate::base::{limits, repo_path};

/// `*` stays within a directory and `**` crosses any number.
pub struct Glob {
    glob: globset::Glob,
    prefix: String,
    /// Text that every match holds. Looking for it first rules out most paths without compiling the glob.
    needed: Finder<'static>,
    /// A set of one, since compiling a lone matcher panics on a pattern that is too complex.
    matcher: OnceLock<GlobSet>,
}

impl Glob {
    /// `None` if the pattern is malformed or too long.
    pub fn new(pattern: &str) -> Option<Self> {
        if pattern.len() > limits::REFERENCE_BYTES {
            return None;
        }
        let glob = GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build().ok()?;
        let prefix = repo_path::parent(&pattern[..pattern.find(['*', '?', '{', '[']).unwrap_or(pattern.len())]);
        let outside_groups = pattern[prefix.len()..].split(['{', '[', '\\']).next().unwrap_or_default();
        let needed = outside_groups.split(['*', '?', '/']).max_by_key(|literal| literal.len()).unwrap_or_default();
        Some(Self {
            glob,
            prefix: prefix.to_owned(),
            needed: Finder::new(needed).into_owned(),
            matcher: OnceLock::new(),
        })
    }

    /// The directory that every match lies in.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn matches(&self, path: &str) -> bool {
        self.needed.find(path.as_bytes()).is_some()
            && self.matcher.get_or_init(|| GlobSet::new([&self.glob]).unwrap_or_default()).is_match(path)
    }

    /// The first of these sorted files that matches, or lies in a directory that does.
    pub fn first_covered<'a>(&self, mut files: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        let mut previous = "";
        files.find(|file| {
            if self.needed.find(file.as_bytes()).is_none() {
                return false;
            }
            // The directories that it shares with the previous file have been tried already.
            let is_untried = |path: &&str| {
                path.len() >= self.prefix.len() && !path.is_empty() && !repo_path::is_within(previous, path)
            };
            let is_covered = repo_path::with_ancestors(file).take_while(is_untried).any(|path| self.matches(path));
            previous = file;
            is_covered
        })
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
        match first_group_of_choices(&pattern) {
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

/// The offsets of the first `}` and of the `{` that it closes, if a comma lies between them.
fn first_group_of_choices(pattern: &str) -> Option<(usize, usize)> {
    let close = pattern.find('}')?;
    let open = pattern[..close].rfind('{')?;
    if pattern[open..close].contains(',') { Some((open, close)) } else { None }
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
