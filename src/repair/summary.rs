//! What a repair did, in words for the terminal.

use std::fmt;

use super::Repair;
use super::attempt::{FixAttempt, FixOutcome, Obstacle};
use super::protected::ProtectedPathViolation;
use crate::base::wording::{counted, printable, printable_lines};
use crate::finding::Finding;
use crate::{config, output};

/// How many items of a list are named.
const NAMED: usize = 5;

impl Repair {
    /// A line for each fix, the verdict, and what stood in the way. `same_scope` is `trueup fix` with the flags that
    /// give this repair's scope, for advice.
    pub fn summary(&self, same_scope: &str) -> String {
        let mut text = self.attempt_lines();
        if let [Obstacle::Failing(failing)] = &self.obstacles[..] {
            let why = earlier_failures(self.count(&FixOutcome::Discarded), failing);
            let remedy = format!(
                "`{same_scope} --allow-existing` keeps the fixes; `allow-existing = true` under `[fix]` in {} always does",
                config::FILE
            );
            return format!("{text}trueup: nothing was changed: {why}\n{}", indented(&remedy));
        }
        if let Some(verdict) = self.verdict(same_scope) {
            text += &format!("trueup: {}\n", printable(&verdict));
        }
        text.extend(self.obstacles.iter().map(|obstacle| indented(&obstacle.to_string())));
        text
    }

    /// What a hook's repair fixed, if that is all that the summary has to say.
    pub fn one_line_summary(&self) -> Option<String> {
        if !self.obstacles.is_empty() || !self.attempt_lines().is_empty() {
            return None;
        }
        self.what_was_fixed().map(|verdict| printable(&verdict).to_string())
    }

    fn attempt_lines(&self) -> String {
        let is_told_by_the_verdict = |attempt: &FixAttempt| match attempt.outcome {
            FixOutcome::Fixed => self.in_hook,
            FixOutcome::Discarded => self.in_hook || self.is_held_back_by_earlier_failures(),
            _ => false,
        };
        self.attempts.iter().filter(|attempt| !is_told_by_the_verdict(attempt)).filter_map(attempt_line).collect()
    }

    fn verdict(&self, same_scope: &str) -> Option<String> {
        if !self.obstacles.is_empty() {
            return Some("no fix was kept, and nothing was changed, because".to_owned());
        }
        if self.in_hook {
            return self.what_was_fixed();
        }
        let nothing = if self.attempts.is_empty() { "nothing to fix" } else { "nothing was fixed" };
        let mut verdict = self.what_was_fixed().unwrap_or_else(|| nothing.to_owned());
        let remaining = self.remaining();
        if remaining.problems().next().is_some() {
            verdict += &format!("; {} left", output::tally(&remaining));
        }
        let fix = output::fix_command(same_scope, &remaining);
        let guesses = self.count(&FixOutcome::NeedsUnsafe);
        if guesses > 0 {
            verdict += &format!("; `{fix} --unsafe` or `--interactive` tries {guesses} more");
        }
        if self.accepted_with_a_fix > 0 {
            verdict += &format!("; `{fix} --accepted` mends {} that the baseline accepts", self.accepted_with_a_fix);
        }
        Some(verdict)
    }

    fn what_was_fixed(&self) -> Option<String> {
        let (verb, count) = match (self.count(&FixOutcome::Fixed), self.count(&FixOutcome::WouldFix)) {
            (0, 0) => return None,
            (0, verified) => ("would fix", verified),
            (fixed, _) if self.staged => ("fixed and staged", fixed),
            (fixed, _) => ("fixed", fixed),
        };
        let files = if self.files.is_empty() { String::new() } else { format!(" in {}", first_few(&self.files)) };
        Some(format!("{verb} {}{files}", counted(count, "finding")))
    }

    fn count(&self, outcome: &FixOutcome) -> usize {
        self.attempts.iter().filter(|attempt| attempt.outcome == *outcome).count()
    }
}

impl fmt::Display for ProtectedPathViolation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.paths.len() == 1 { "path" } else { "paths" };
        write!(formatter, "the fix of `{}` changed the protected {noun} {}", self.command, first_few(&self.paths))
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failing(findings) => {
                let count = counted(findings.len(), "finding");
                write!(formatter, "the check would still fail, on {count}; `--allow-existing` keeps the fixes all the same")?;
                for finding in findings.iter().take(NAMED) {
                    write!(formatter, "\n{}: {}", place(finding), headline(&finding.message))?;
                }
                Ok(())
            }
            Self::NotRun(reason) => write!(formatter, "the fixes could not be verified: {reason}"),
            Self::Protected(violation) => write!(formatter, "{violation}, which is critical"),
            Self::ChangedMeanwhile(path) => write!(formatter, "`{path}` changed during the run; run it again"),
            Self::Conflict(path) => write!(
                formatter,
                "the fix of `{path}` conflicts with what is on disk there; stage or set aside those edits, or mend it by hand"
            ),
            Self::PartialCommit => formatter.write_str(
                "`git commit PATH` cannot take a staged fix; run `trueup fix --since HEAD` and name the fixed files too, or use `git add` and a plain `git commit`",
            ),
        }
    }
}

/// Why verified fixes are not kept without `--allow-existing`.
pub fn earlier_failures(fixable: usize, failing: &[Finding]) -> String {
    let mut text = format!(
        "{} can be fixed, but the check would still fail on {}",
        counted(fixable, "finding"),
        counted(failing.len(), "earlier finding")
    );
    if let Some(first) = failing.first() {
        let lead = if failing.len() == 1 { "," } else { ", such as" };
        text += &format!("{lead} {}: {}", place(first), headline(&first.message));
    }
    printable(&text).to_string()
}

/// What became of a fix, if there was one to try.
pub fn attempt_line(attempt: &FixAttempt) -> Option<String> {
    let fix = attempt.own_fix()?;
    let (outcome, cause) = match &attempt.outcome {
        FixOutcome::Fixed => ("fixed", None),
        FixOutcome::WouldFix => ("would fix", None),
        FixOutcome::Discarded => ("discarded", None),
        FixOutcome::Declined => ("declined", None),
        FixOutcome::Reverted(cause) => ("reverted", Some(cause)),
        FixOutcome::Refused(cause) => ("refused", Some(cause)),
        FixOutcome::Manual(Some(cause)) => ("manual", Some(cause)),
        FixOutcome::Manual(None) | FixOutcome::NeedsUnsafe | FixOutcome::LeftOut => return None,
    };
    let what = format!("{}: {}", place(&attempt.finding), fix.summary);
    Some(format!("{outcome} {}\n{}", printable(&what), cause.map(|cause| indented(cause)).unwrap_or_default()))
}

/// Such as "high[docs/dead-path] at README.md:3".
pub fn place(finding: &Finding) -> String {
    format!("{}[{}] at {}:{}", finding.severity, finding.rule.id, finding.location.path, finding.location.start.line)
}

pub fn headline(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

/// Such as "`a`, `b` and 3 more".
fn first_few(paths: &[String]) -> String {
    let named: Vec<_> = paths.iter().take(NAMED).map(|path| format!("`{path}`")).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// The first line by two spaces, and the rest by four.
fn indented(text: &str) -> String {
    format!("  {}\n", printable_lines(text.trim_end()).replace('\n', "\n    "))
}
