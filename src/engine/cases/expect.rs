//! The `expect` steps of a case.

use anyhow::{Result, bail, ensure};

use crate::engine::in_memory::{check_in_memory, with_run_in_memory};
use crate::engine::{Options, Selection};
use crate::finding::{Decision, Finding, Safety};
use crate::git::ObjectId;
use crate::repair::in_memory::fix_in_memory;
use crate::snapshot::Snapshot;
use crate::snapshot::memory::MemoryRepo;

/// A line of a case, or what really happened in the same form.
#[derive(Debug, PartialEq)]
struct CaseLine {
    /// The place, the claim and the status, which must be equal.
    key: Vec<String>,
    /// Of an expected line, parts of the real one's only detail.
    details: Vec<String>,
}

impl CaseLine {
    fn parse(line: &str) -> Self {
        let mut key: Vec<_> = line.split(" | ").map(|field| field.trim().to_owned()).collect();
        let details = key.split_off(key.len().min(3));
        Self { key, details }
    }

    fn of_finding(finding: &Finding) -> Self {
        let fix = match &finding.fix {
            Some(fix) if fix.safety == Safety::Safe => format!("; safe fix: {}", fix.summary),
            Some(fix) => format!("; unsafe fix: {}", fix.summary),
            None => format!("; no fix: {}", finding.help.as_deref().unwrap_or_default()),
        };
        let place = format!("{}:{}", finding.location.path, finding.location.start.line);
        let status = format!("{} {}", finding.severity, finding.rule.id);
        Self { key: vec![place, finding.subject.clone(), status], details: vec![finding.message.clone() + &fix] }
    }

    fn is_finding(&self) -> bool {
        self.key.get(2).is_some_and(|status| status.contains('/'))
    }

    fn is_met_by(&self, real: &Self) -> bool {
        let detail = real.details.concat();
        // "safe fix" must not match "unsafe fix".
        let is_there = |part: &String| detail.contains(&part.replace("safe fix", "; safe fix").replace("un; ", "un"));
        self.key == real.key && self.details.iter().all(is_there)
    }
}

fn listed(lines: &[CaseLine]) -> String {
    lines.iter().map(|line| format!("\n    {}", [&line.key[..], &line.details].concat().join(" | "))).collect()
}

pub fn findings(audit: &str, repo: &MemoryRepo, bases: &[ObjectId], body: &str) -> Result<()> {
    let snapshot = repo.staged();
    let expected = body.lines().filter(|line| !line.trim().is_empty()).map(CaseLine::parse);
    let (findings, explanations): (Vec<_>, Vec<_>) = expected.partition(CaseLine::is_finding);
    let real: Vec<_> = check_in_memory(&snapshot, bases, audit)?.findings.iter().map(CaseLine::of_finding).collect();
    ensure!(
        findings.len() == real.len() && findings.iter().zip(&real).all(|(expected, real)| expected.is_met_by(real)),
        "\n  expected:{}\n  found:{}",
        listed(&findings),
        listed(&real)
    );
    for expected in explanations {
        let real = explain(&snapshot, expected.key[0].split(':').next().unwrap())?;
        if !real.iter().any(|real| expected.is_met_by(real)) {
            bail!("\n  expected:{}\n  `why` says:{}", listed(&[expected]), listed(&real));
        }
    }
    fix_in_memory(&snapshot, bases, audit)?;
    shortcuts_change_nothing(audit, &snapshot, &Vec::from_iter(repo.head()))
}

fn explain(snapshot: &Snapshot, path: &str) -> Result<Vec<CaseLine>> {
    let explanation = with_run_in_memory(snapshot, &[], &Options::default(), |run| run.explain_doc(path))??;
    let treatment = format!("{} {}", <&str>::from(explanation.treatment), explanation.reason.id);
    let mut lines = vec![CaseLine { key: vec![path.to_owned(), treatment], details: Vec::new() }];
    for claim in explanation.claims {
        let (status, detail) = match claim.decision {
            Decision::Holds(referent) => ("holds".to_owned(), referent),
            Decision::Silent(reason) => (format!("silent {}", reason.id), String::new()),
            Decision::Skip(sentence) => ("skipped".to_owned(), sentence),
            Decision::Report(finding) => ("reported".to_owned(), finding.message),
        };
        let place = format!("{path}:{}", claim.location.start.line);
        lines.push(CaseLine { key: vec![place, claim.text, status], details: vec![detail] });
    }
    Ok(lines)
}

fn shortcuts_change_nothing(audit: &str, snapshot: &Snapshot, bases: &[ObjectId]) -> Result<()> {
    let new_findings = |exhaustive| -> Result<Vec<CaseLine>> {
        let options = Options { selection: Selection::only(audit), exhaustive, ..Options::default() };
        let report = with_run_in_memory(snapshot, bases, &options, |run| run.report())??;
        Ok(report.findings.iter().map(CaseLine::of_finding).collect())
    };
    let (quick, exhaustive) = (new_findings(false)?, new_findings(true)?);
    ensure!(quick == exhaustive, "\n  quick:{}\n  exhaustive:{}", listed(&quick), listed(&exhaustive));
    Ok(())
}

pub fn fixed(audit: &str, repo: &MemoryRepo, path: &str, expected: &str) -> Result<()> {
    let text = fix_in_memory(&repo.staged(), &[], audit)?.text(path)?;
    let text = text.as_str();
    ensure!(text.trim_end() == expected.trim_end(), "\n  the safe fixes give:\n{text}");
    Ok(())
}
