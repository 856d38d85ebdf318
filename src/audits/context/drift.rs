//! What kind of drift a finding is, and how soon it needs attention.

use serde::Serialize;

use crate::finding::{Finding, Severity};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    PathDrift,
    ApiDrift,
    DependencyDrift,
    CommandDrift,
    SubsystemDrift,
    CoverageDecay,
}

impl Category {
    pub fn of(finding: &Finding) -> Self {
        match finding.rule.id {
            "docs/dead-symbol" | "docs/signature" | "docs/dead-name" | "docs/stale-default" => Self::ApiDrift,
            "docs/dead-command" | "docs/dead-flag" => Self::CommandDrift,
            "context/stack-version" | "docs/stale-version" | "docs/dropped-dependency" => Self::DependencyDrift,
            "context/unmapped-directory" => Self::SubsystemDrift,
            "context/missing-spec" | "context/outdated-docs" => Self::CoverageDecay,
            _ => Self::PathDrift,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::PathDrift => "Path Drift",
            Self::ApiDrift => "API Drift",
            Self::DependencyDrift => "Dependency Drift",
            Self::CommandDrift => "Command Drift",
            Self::SubsystemDrift => "Subsystem Drift",
            Self::CoverageDecay => "Coverage Decay",
        }
    }
}

/// Most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    Blocking,
    Misleading,
    Degrading,
    Background,
    Cosmetic,
}

impl Priority {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Whether the thing that a finding cites changed lately.
#[derive(Clone, Copy)]
pub enum Recency {
    Recent,
    Old,
}

pub struct Drift<'a> {
    pub finding: &'a Finding,
    pub category: Category,
    pub priority: Priority,
}

impl<'a> Drift<'a> {
    pub fn new(finding: &'a Finding, recency: Recency) -> Self {
        let category = Category::of(finding);
        // A dead reference misleads as much whether it is proven or inferred.
        let misleads = matches!(category, Category::PathDrift | Category::ApiDrift | Category::CommandDrift);
        let priority = match (finding.severity, recency) {
            (Severity::Note | Severity::Low, _) => Priority::Cosmetic,
            (Severity::Medium, Recency::Recent) if !misleads => Priority::Degrading,
            (Severity::Medium, Recency::Old) if !misleads => Priority::Background,
            (_, Recency::Recent) => Priority::Blocking,
            (_, Recency::Old) => Priority::Misleading,
        };
        Self { finding, category, priority }
    }

    pub fn suggestion(&self) -> String {
        let fallback = match self.category {
            Category::ApiDrift => "write the current name and signature, or remove it if obsolete",
            Category::DependencyDrift => "write the version that the manifest has",
            Category::PathDrift | Category::CommandDrift | Category::SubsystemDrift | Category::CoverageDecay => {
                "correct it, or remove it if obsolete"
            }
        };
        let fix = self.finding.fix.as_ref().map(|fix| &fix.summary);
        fix.or(self.finding.help.as_ref()).map_or(fallback, String::as_str).to_owned()
    }
}
