//! What a repair did, in words for the terminal.

use std::fmt;

use super::{Attempt, Fate, Obstacle, Repair};
use crate::base::wording::{counted, printable, printable_lines};
use crate::finding::Finding;

/// How many items of a list are named.
const NAMED: usize = 5;

impl Repair {
    /// A line for each fix, what stood in the way, and the verdict.
    pub fn account(&self) -> String {
        let is_worth_a_line =
            |attempt: &&Attempt| !self.in_hook || !matches!(attempt.fate, Fate::Fixed | Fate::Discarded);
        let mut text: String = self.attempts.iter().filter(is_worth_a_line).filter_map(line).collect();
        if let Some(verdict) = self.verdict() {
            text += &format!("trueup: {}\n", printable(&verdict));
        }
        text.extend(self.obstacles.iter().map(|obstacle| indented(&obstacle.to_string())));
        text
    }

    fn verdict(&self) -> Option<String> {
        let count = |fate: Fate| self.attempts.iter().filter(|attempt| attempt.fate == fate).count();
        let files = if self.files.is_empty() { String::new() } else { format!(" in {}", some_of(&self.files)) };
        let mut verdict = match (count(Fate::Fixed), count(Fate::WouldFix)) {
            _ if !self.obstacles.is_empty() => {
                return Some("no fix was kept, and nothing was changed, because".to_owned());
            }
            (0, 0) if self.in_hook => return None,
            (0, 0) if self.attempts.is_empty() => "nothing to fix".to_owned(),
            (0, 0) => "nothing was fixed".to_owned(),
            (0, verified) => format!("would fix {}{files}", counted(verified, "finding")),
            (fixed, _) if self.staged => format!("fixed and staged {}{files}", counted(fixed, "finding")),
            (fixed, _) => format!("fixed {}{files}", counted(fixed, "finding")),
        };
        let remaining = self.remaining();
        if !self.in_hook && remaining.problems().next().is_some() {
            verdict += &format!("; {} left", crate::output::tally(&remaining));
        }
        if let guesses @ 1.. = count(Fate::NeedsUnsafe)
            && !self.in_hook
        {
            verdict += &format!("; `trueup fix --unsafe` or `--interactive` tries {guesses} more");
        }
        Some(verdict)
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

/// What became of a fix, if there was one to try.
pub fn line(attempt: &Attempt) -> Option<String> {
    let (outcome, cause) = match &attempt.fate {
        _ if attempt.incidental => return None,
        Fate::Fixed => ("fixed", None),
        Fate::WouldFix => ("would fix", None),
        Fate::Discarded => ("discarded", None),
        Fate::Declined => ("declined", None),
        Fate::Reverted(cause) => ("reverted", Some(cause)),
        Fate::Refused(cause) => ("refused", Some(cause)),
        Fate::Manual(Some(cause)) => ("manual", Some(cause)),
        Fate::Manual(None) | Fate::NeedsUnsafe | Fate::LeftOut => return None,
    };
    let what = format!("{}: {}", place(&attempt.finding), attempt.finding.fix.as_ref()?.summary);
    Some(format!("{outcome} {}\n{}", printable(&what), cause.map(|cause| indented(cause)).unwrap_or_default()))
}

pub fn place(finding: &Finding) -> String {
    format!("{}[{}] at {}:{}", finding.severity, finding.rule.id, finding.location.path, finding.location.start.line)
}

pub fn headline(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

/// Such as "`a`, `b` and 3 more".
pub fn some_of(paths: &[String]) -> String {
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
