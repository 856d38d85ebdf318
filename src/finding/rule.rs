//! The declaration of a rule, and severities.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    // A note never fails, so `--fail-on` accepts this value without offering it.
    #[value(hide = true)]
    Note,
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    pub const WORST_FIRST: [Self; 5] = [Self::Critical, Self::High, Self::Medium, Self::Low, Self::Note];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What a rule's findings are about. Only those about content can belong to a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RuleInput {
    Content,
    /// Branches, worktrees and locks.
    Clone,
    KnowledgeBase,
    /// The passing of time.
    Age,
}

/// A rule's one declaration: `explain`, SARIF metadata and the rule reference are made from it.
#[derive(Debug)]
pub struct Rule {
    /// `audit/kebab-name`.
    pub id: &'static str,
    /// The number that the checked format's own tools give this check.
    pub number: Option<&'static str>,
    /// The usual severity. A finding may be lower, and the config overrides both.
    pub severity: Severity,
    pub input: RuleInput,
    /// Runs only when `[rules]` gives it a severity or `--select` names it.
    pub opt_in: bool,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown: what it finds, why that matters, and the remedy.
    pub explanation: &'static str,
    /// Plain text that shows a case.
    pub example: &'static str,
}

impl Rule {
    /// For `..Rule::DEFAULTS` in a declaration.
    pub const DEFAULTS: Self = Self {
        id: "",
        number: None,
        severity: Severity::High,
        input: RuleInput::Content,
        opt_in: false,
        summary: "",
        explanation: "",
        example: "",
    };

    pub fn audit(&self) -> &'static str {
        self.id.split_once('/').map_or(self.id, |(audit, _)| audit)
    }

    /// Whether `name` is this rule's id or its audit.
    pub fn is_named_by(&self, name: &str) -> bool {
        name == self.id || name == self.audit()
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}
