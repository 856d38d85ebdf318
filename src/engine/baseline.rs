//! `trueup-baseline.json`: the findings that a team has accepted.

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::base::repo_path;
use crate::base::text::Text;
use crate::commands;
use crate::finding::{Finding, Rule, RuleInput};

pub const FILE: &str = "trueup-baseline.json";
const VERSION: u64 = 1;

/// Accepting a failing command would hide all its later failures, and only content is the same in every clone.
pub fn may_accept(rule: &Rule) -> bool {
    rule.input == RuleInput::Content && rule.audit() != commands::AUDIT
}

#[derive(Debug, Default)]
pub struct Baseline {
    fingerprints: FxHashSet<String>,
}

#[derive(Serialize, Deserialize)]
struct BaselineFile {
    version: u64,
    findings: Vec<AcceptedFinding>,
}

/// Only the fingerprint is matched; the rest is for whoever reviews the file.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct AcceptedFinding {
    path: String,
    rule: String,
    subject: String,
    fingerprint: String,
}

impl Baseline {
    pub fn parse(text: &Text) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let damaged =
            || format!("{FILE} is not a valid baseline (restore it, or write it anew with `trueup baseline`)");
        let Versioned { version } = serde_json::from_str(text.as_str()).with_context(damaged)?;
        if version != VERSION {
            bail!("{FILE} has format version {version}, and this trueup reads version {VERSION}; upgrade trueup");
        }
        let stored: BaselineFile = serde_json::from_str(text.as_str()).with_context(damaged)?;
        Ok(Self { fingerprints: stored.findings.into_iter().map(|accepted| accepted.fingerprint).collect() })
    }

    pub fn accepts(&self, finding: &Finding) -> bool {
        !self.fingerprints.is_empty() && self.fingerprints.contains(&finding.fingerprint())
    }

    /// The file's content. It holds no line numbers, so it changes only when the findings do.
    pub fn render(findings: &[Finding]) -> Result<String> {
        let accept = |finding: &Finding| AcceptedFinding {
            path: repo_path::to_lossy(&finding.location.path),
            rule: finding.rule.id.to_owned(),
            subject: finding.subject.clone(),
            fingerprint: finding.fingerprint(),
        };
        let mut findings: Vec<_> = findings.iter().map(accept).collect();
        findings.sort();
        Ok(serde_json::to_string_pretty(&BaselineFile { version: VERSION, findings })? + "\n")
    }
}
