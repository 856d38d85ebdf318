//! The globs that say which files a rule applies to. Cursor's are often not valid YAML, so this
//! reads lines.

use super::{PathForm, ReferenceCollector};
use crate::formats::glob;

const KEYS: [&str; 4] = ["paths", "globs", "applyTo", "fileMatchPattern"];

impl<'a> ReferenceCollector<'a> {
    pub(super) fn front_matter(&mut self) {
        let Some(span) = &self.doc.markdown.front_matter else { return };
        let yaml = self.doc.at(span);
        if !self.doc.is_for_agents() || yaml.lines().any(says_always_apply) {
            return;
        }
        let mut in_scope_key = false;
        for line in yaml.lines().filter(|line| !line.trim_start().starts_with('#')) {
            let mut value = line.trim_start().trim_start_matches("- ");
            if !line.is_empty() && !line.starts_with([' ', '\t', '-', ']']) {
                let (key, rest) = line.split_once(':').unwrap_or_default();
                (in_scope_key, value) = (KEYS.contains(&key), rest);
            }
            if in_scope_key {
                patterns(value).for_each(|pattern| self.scope(pattern));
            }
        }
    }

    fn scope(&mut self, pattern: &'a str) {
        let is_no_claim =
            pattern.starts_with(['!', '~', '$', '|', '>']) || matches!(pattern, "null" | "true" | "false");
        if glob::expand_braces(pattern).is_none() {
            self.braces_past_limit(pattern);
        } else if !is_no_claim && pattern.contains(char::is_alphanumeric) {
            self.push(PathForm::Scope, pattern, pattern, pattern.to_owned());
        }
    }
}

fn says_always_apply(line: &str) -> bool {
    line.strip_prefix("alwaysApply:").is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
}

/// Splits at the commas outside braces, and drops quotes, list brackets and a comment.
fn patterns(value: &str) -> impl Iterator<Item = &str> {
    let value = value.split(" #").next().unwrap_or_default().trim();
    let value = value.strip_prefix('[').map_or(value, |list| list.strip_suffix(']').unwrap_or(list));
    let mut depth = 0_usize;
    let parts = value.split(move |character| {
        depth = match character {
            '{' => depth + 1,
            '}' => depth.saturating_sub(1),
            _ => depth,
        };
        character == ',' && depth == 0
    });
    parts.map(|part| part.trim().trim_end_matches("\"]").trim_matches(['"', '\'', ' ']))
}
