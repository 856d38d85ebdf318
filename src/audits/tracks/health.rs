//! A report's findings as a tally of checks by dimension, and the verdict on them.

use serde::Serialize;

use super::model::{CENTRAL_FILE, META_FILE, TRACK_FILE, settings};
use super::rules;
use super::rules::{directories, parsing, roll_ups};
use crate::base::repo_path;
use crate::finding::{Finding, Report, Rule, Severity, Status};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dimension {
    Registry,
    Directories,
    Deps,
    Conflicts,
    Worktrees,
    Config,
    Lock,
    CrossReferences,
    /// The checks numbered X.
    Additions,
}

impl Dimension {
    pub const NUMBERED: [Self; 8] = [
        Self::Registry,
        Self::Directories,
        Self::Deps,
        Self::Conflicts,
        Self::Worktrees,
        Self::Config,
        Self::Lock,
        Self::CrossReferences,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Registry => "1. Registry",
            Self::Directories => "2. Directories",
            Self::Deps => "3. Dependency graph",
            Self::Conflicts => "4. Conflict pairs",
            Self::Worktrees => "5. Worktrees and branches",
            Self::Config => "6. Configuration",
            Self::Lock => "7. Branch lock",
            Self::CrossReferences => "8. Cross-references",
            Self::Additions => "X. Additions",
        }
    }

    fn of(rule: &Rule) -> Self {
        let first_digit = rule.number.and_then(|number| number.get(..1)?.parse::<usize>().ok());
        first_digit.and_then(|digit| Self::NUMBERED.get(digit.checked_sub(1)?).copied()).unwrap_or(Self::Additions)
    }

    /// The dimension that reads this file.
    fn of_file(path: &str) -> Self {
        match repo_path::file_name(path) {
            CENTRAL_FILE | META_FILE => Self::Registry,
            TRACK_FILE => Self::Directories,
            "conflicts.yaml" => Self::Conflicts,
            settings::FILE => Self::Config,
            _ => Self::Deps,
        }
    }
}

/// The dimensions that an audit covers.
pub struct ChosenDimensions(Vec<Dimension>);

impl ChosenDimensions {
    /// Choosing none means all.
    pub fn new(chosen: Vec<Dimension>) -> Self {
        Self(if chosen.is_empty() { Dimension::NUMBERED.into() } else { chosen })
    }

    /// An addition goes with the dimension whose files it checks.
    fn has_check(&self, rule: &Rule) -> bool {
        use Dimension::*;
        let homes: &[Dimension] = match Dimension::of(rule) {
            Additions if *rule == parsing::UNPARSABLE => &[Registry, Directories, Deps, Conflicts, Config],
            Additions if *rule == directories::ID_MISMATCH => &[Directories],
            Additions => &[Deps],
            numbered => &[numbered],
        };
        homes.iter().any(|home| self.0.contains(home))
    }

    fn checks(&self) -> impl Iterator<Item = &'static Rule> {
        rules::ALL.iter().copied().filter(|rule| self.has_check(rule))
    }

    /// The rules that neither are a covered check nor decide one.
    pub fn unneeded_rules(&self) -> Vec<String> {
        let is_needed = |rule| self.checks().any(|check| check == rule || roll_ups::sources(check).contains(&rule));
        rules::ALL.iter().filter(|rule| !is_needed(rule)).map(|rule| rule.id.to_owned()).collect()
    }

    /// A `meta.yaml` that does not parse hides dependencies and conflicts too.
    pub fn includes(&self, finding: &Finding) -> bool {
        let path = &finding.location.path;
        let holds_links = repo_path::file_name(path) == META_FILE;
        finding.rule != &parsing::UNPARSABLE
            || self.0.contains(&Dimension::of_file(path))
            || (holds_links && [Dimension::Deps, Dimension::Conflicts].iter().any(|chosen| self.0.contains(chosen)))
    }
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Tally {
    pub checks: usize,
    pub passed: usize,
    pub warned: usize,
    pub failed: usize,
    /// Turned off, or not run in full.
    pub skipped: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Healthy,
    Degraded,
    Critical,
}

pub struct TracksHealth {
    pub dimensions: Vec<(Dimension, Tally)>,
    pub total: Tally,
    pub verdict: Verdict,
}

impl TracksHealth {
    pub fn of(report: &Report, coverage: &ChosenDimensions) -> Self {
        let mut dimensions = Vec::<(Dimension, Tally)>::new();
        let mut total = Tally::default();
        for check in coverage.checks() {
            let dimension = Dimension::of(check);
            if dimensions.last().is_none_or(|(last, _)| *last != dimension) {
                dimensions.push((dimension, Tally::default()));
            }
            let decides = |rule: &Rule| rule == check || roll_ups::sources(check).contains(&rule);
            let worst = report.findings.iter().filter(|found| decides(found.rule)).map(|found| found.severity).max();
            let mut statuses = report.checks.iter().filter(|ran| decides(ran.rule)).map(|ran| &ran.status).peekable();
            let was_run = statuses.peek().is_some() && !statuses.any(|status| matches!(status, Status::Skipped(_)));
            for tally in dimensions.last_mut().map(|(_, tally)| tally).into_iter().chain([&mut total]) {
                tally.count(worst, was_run);
            }
        }
        let verdict = match (total.failed, total.warned) {
            _ if report.count(Severity::Critical) > 0 => Verdict::Critical,
            (4.., _) => Verdict::Critical,
            (1.., _) | (_, 4..) => Verdict::Degraded,
            _ => Verdict::Healthy,
        };
        Self { dimensions, total, verdict }
    }
}

impl Tally {
    fn count(&mut self, worst: Option<Severity>, was_run: bool) {
        self.checks += 1;
        match worst {
            Some(Severity::Critical | Severity::High) => self.failed += 1,
            Some(Severity::Medium | Severity::Low) => self.warned += 1,
            _ if was_run => self.passed += 1,
            _ => self.skipped += 1,
        }
    }
}
