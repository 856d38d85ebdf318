//! Conventional subjects, for the commits that a push or a pull request adds.

use anyhow::Result;

use super::inspection::Inspection;
use super::part::{Part, configured_by, names_any};
use crate::finding::{Finding, Rule};
use crate::git;
use crate::snapshot::Origin;
use crate::snapshot::commit_range::{CommitRange, earlier_bases};

const TYPES: [&str; 9] = ["feat", "fix", "docs", "chore", "refactor", "test", "ci", "perf", "build"];

static SUBJECT: Rule = Rule {
    id: "project/commit-subject",
    summary: "A commit's subject is not a conventional one.",
    explanation: "With `[project.commits]` in the config, each commit that a push, a pull request or the current \
        branch adds needs a subject of the form `type(scope)!: text`, where the scope and the `!` are optional. Merges \
        are exempt. Reword the commit with `git commit --amend` or `git rebase -i`.",
    example: "\"Fixed the login page\" in place of \"fix(auth): keep the session after a reload\"",
    ..Rule::DEFAULTS
};

pub(super) static PART: Part = Part {
    rules: &[&SUBJECT],
    presence: |_, config| {
        configured_by("[project.commits]", config.project.commits.is_some() || names_any(config, &[&SUBJECT]))
    },
    is_affected_by: |watch| !earlier_bases(watch.cx.past).is_empty(),
    check,
};

/// The commits that `rule` should check, if there are any.
///
/// The engine checks a run's base too, and subtracts its findings. A base that comes before the commits
/// gets none, so their findings all count as new. In pre-commit the base is HEAD: both sides get the
/// branch's commits, and their findings cancel out.
pub fn range_for(inspection: &mut Inspection, rule: &'static Rule) -> Option<CommitRange> {
    let cx = inspection.cx;
    let is_base = matches!(cx.snapshot.origin(), Origin::Commit(commit) if earlier_bases(cx.past).contains(&commit));
    if is_base || !cx.wants(rule) {
        return None;
    }
    match CommitRange::of_run(cx.snapshot, cx.past, cx.config.project.base_branch.as_deref()) {
        Ok(range) if range.commits.is_empty() => None,
        Ok(range) => Some(range),
        Err(reason) => {
            inspection.skip(&[rule], &reason);
            None
        }
    }
}

fn check(inspection: &mut Inspection) -> Result<()> {
    let Some(range) = range_for(inspection, &SUBJECT) else { return Ok(()) };
    let settings = inspection.cx.config.project.commits.as_ref();
    let types = settings.and_then(|settings| settings.get_ref().types.as_ref());
    let types = types.map_or(TYPES.to_vec(), |types| types.iter().map(String::as_str).collect());
    // A commit has no file, so the finding stands where the convention is stated.
    let stated = settings.map(|settings| settings.span()).or_else(|| inspection.setting_of(&SUBJECT));
    let location = inspection.in_config(stated.unwrap_or_default());
    for commit in range.commits.iter().filter(|commit| !commit.is_merge && !commit.subject.starts_with("Merge ")) {
        if !type_of(&commit.subject).is_some_and(|kind| types.contains(&kind)) {
            let id = git::short(commit.id);
            let message = format!("commit {id} has no conventional subject: \"{}\"", commit.subject);
            let help = format!("reword it as `type(scope): text`, with one of these types: {}", types.join(", "));
            inspection.report(Finding::new(&SUBJECT, location.clone(), id, message).with_help(help));
        }
    }
    Ok(())
}

/// The type of a subject that has the conventional form.
pub fn type_of(subject: &str) -> Option<&str> {
    let (kind, rest) = subject.split_at(subject.find(['(', '!', ':'])?);
    let has_colon_and_text = |rest: &str| {
        let text = rest.strip_prefix('!').unwrap_or(rest).strip_prefix(':');
        text.is_some_and(|text| text.starts_with(char::is_whitespace) && !text.trim_start().is_empty())
    };
    let is_conventional = match rest.strip_prefix('(') {
        Some(scoped) => scoped.match_indices(')').any(|(at, _)| at > 0 && has_colon_and_text(&scoped[at + 1..])),
        None => has_colon_and_text(rest),
    };
    if is_conventional { Some(kind) } else { None }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn subjects_are_read_as_the_grammar_says(subject in r"(fix|Fix|fixes)?(\([é)]{0,2}\))?!{0,2}:? {0,2}[é(:]{0,2}") {
            static GRAMMAR: std::sync::LazyLock<regex::Regex> =
                std::sync::LazyLock::new(|| regex::Regex::new(r"^fix(\(.+\))?!?:\s+\S").unwrap());
            prop_assert_eq!(type_of(&subject) == Some("fix"), GRAMMAR.is_match(&subject));
        }
    }
}
