//! A report's findings as a tally of checks by dimension, and the verdict on them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::model::{CENTRAL_FILE, META_FILE, TRACK_FILE, settings};
use super::problems::UNPARSABLE;
use super::rules;
use super::rules::{directories, roll_ups};
use crate::base::repo_path;
use crate::finding::{Finding, Report, Rule, Severity, Status};

/// More warnings than this make the tracks degraded, and more failures make them critical.
const MOST_TOLERATED: usize = 3;

/// A group of checks, as Kiloforge numbers them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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

    /// By the first digit of its number.
    fn of(rule: &Rule) -> Self {
        match rule.number.and_then(|number| number.get(..1)?.parse::<usize>().ok()) {
            Some(digit @ 1..=8) => Self::NUMBERED[digit - 1],
            _ => Self::Additions,
        }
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
        let dimensions: &[Dimension] = match Dimension::of(rule) {
            Additions if *rule == UNPARSABLE => &[Registry, Directories, Deps, Conflicts, Config],
            Additions if *rule == directories::ID_MISMATCH => &[Directories],
            Additions => &[Deps],
            numbered => &[numbered],
        };
        dimensions.iter().any(|dimension| self.0.contains(dimension))
    }

    fn checks(&self) -> impl Iterator<Item = &'static Rule> {
        rules::ALL.iter().copied().filter(|rule| self.has_check(rule))
    }

    /// The rules that neither are a covered check nor decide one.
    pub fn unneeded_rules(&self) -> Vec<String> {
        let is_needed = |rule| self.checks().any(|check| decides(rule, check));
        rules::ALL.iter().filter(|rule| !is_needed(rule)).map(|rule| rule.id.to_owned()).collect()
    }

    /// Whether a finding of a rule that ran belongs in the report. Only `tracks/unparsable` spans several dimensions.
    pub fn includes(&self, finding: &Finding) -> bool {
        let path = &finding.location.path;
        if finding.rule != &UNPARSABLE || self.0.contains(&Dimension::of_file(path)) {
            return true;
        }
        // A `meta.yaml` that does not parse hides dependencies and conflicts too.
        let wants_links = self.0.contains(&Dimension::Deps) || self.0.contains(&Dimension::Conflicts);
        wants_links && repo_path::file_name(path) == META_FILE
    }
}

/// Whether `rule` is the check itself, or one that the check restates.
fn decides(rule: &Rule, check: &Rule) -> bool {
    rule == check || roll_ups::sources(check).contains(&rule)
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
pub enum OverallHealth {
    Healthy,
    Degraded,
    Critical,
}

pub struct TracksHealth {
    pub dimensions: BTreeMap<Dimension, Tally>,
    pub total: Tally,
    pub verdict: OverallHealth,
}

impl TracksHealth {
    pub fn of(report: &Report, chosen: &ChosenDimensions) -> Self {
        let mut dimensions = BTreeMap::<Dimension, Tally>::new();
        let mut total = Tally::default();
        for check in chosen.checks() {
            let grade = CheckGrade::of(check, report);
            dimensions.entry(Dimension::of(check)).or_default().count(grade);
            total.count(grade);
        }
        let verdict = if report.count(Severity::Critical) > 0 || total.failed > MOST_TOLERATED {
            OverallHealth::Critical
        } else if total.failed > 0 || total.warned > MOST_TOLERATED {
            OverallHealth::Degraded
        } else {
            OverallHealth::Healthy
        };
        Self { dimensions, total, verdict }
    }
}

#[derive(Clone, Copy)]
enum CheckGrade {
    Passed,
    Warned,
    Failed,
    Skipped,
}

impl CheckGrade {
    fn of(check: &Rule, report: &Report) -> Self {
        let findings = report.findings.iter().filter(|finding| decides(finding.rule, check));
        match findings.map(|finding| finding.severity).max() {
            Some(Severity::Critical | Severity::High) => return Self::Failed,
            Some(Severity::Medium | Severity::Low) => return Self::Warned,
            Some(Severity::Note) | None => {}
        }
        let selected: Vec<_> = report.checks.iter().filter(|selected| decides(selected.rule, check)).collect();
        if selected.is_empty() || selected.iter().any(|selected| matches!(selected.status, Status::Skipped(_))) {
            return Self::Skipped;
        }
        Self::Passed
    }
}

impl Tally {
    fn count(&mut self, grade: CheckGrade) {
        self.checks += 1;
        match grade {
            CheckGrade::Passed => self.passed += 1,
            CheckGrade::Warned => self.warned += 1,
            CheckGrade::Failed => self.failed += 1,
            CheckGrade::Skipped => self.skipped += 1,
        }
    }
}
