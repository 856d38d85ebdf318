//! The answer of `trueup why`, as text and as JSON. The JSON's fields are public interface.

use anstyle::Style;
use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::json::JsonFinding;
use super::palette;
use crate::base::repo_path::to_lossy;
use crate::base::wording::printable;
use crate::finding::{ClaimExplanation, Decision, DocExplanation, DocTreatment, Reason, Safety};
use crate::formats;

/// `line` is the only line that was asked about, if any.
pub fn text(explanation: &DocExplanation, line: Option<usize>) -> String {
    let path = printable(&explanation.path);
    let treatment = match explanation.treatment {
        DocTreatment::Agent => "is checked as an agent doc",
        DocTreatment::Other => "is checked for what history proves false",
        DocTreatment::LeftOut => "is left out",
    };
    let mut text = format!("`{path}` {treatment}, because {}.\n", explanation.reason.text);
    if explanation.treatment == DocTreatment::LeftOut {
        return text;
    }
    if explanation.claims.is_empty() {
        let part = line.map_or_else(|| "It".to_owned(), |line| format!("Line {line}"));
        text += &format!("{part} holds nothing that reads as a path, link, command or name of this repository.\n");
    }
    for claim in &explanation.claims {
        let start = claim.location.start;
        let written = claim.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let birth = claim.written_in.as_ref().map(|commit| format!(", written in {commit}")).unwrap_or_default();
        text += &format!("\n{path}:{}:{}: {} `{}`{birth}\n", start.line, start.column, claim.kind, printable(&written));
        text += &decision_lines(&claim.decision);
    }
    for sentence in &explanation.unchecked {
        text += &format!("\nNot checked: {}\n", printable(sentence));
    }
    text
}

fn decision_lines(decision: &Decision) -> String {
    let line = |style: Style, word: &str, rest: &str| format!("  {style}{word}{style:#}: {}\n", printable(rest));
    match decision {
        Decision::Holds(referent) => line(palette::GOOD, "holds", &format!("it refers to {referent}")),
        Decision::Silent(reason) => line(palette::NOTE, "silent", &format!("{} ({})", reason.text, reason.id)),
        Decision::Skip(sentence) => line(palette::WARNING, "skipped", sentence),
        Decision::Report(finding) => {
            let report = format!("{}[{}] {}", finding.severity, finding.rule.id, finding.message);
            let fix = match &finding.fix {
                Some(fix) if fix.safety == Safety::Safe => line(Style::new(), "fix", &fix.summary),
                Some(fix) => line(Style::new(), "unsafe fix", &fix.summary),
                None => String::new(),
            };
            line(palette::BAD, "reported", &report) + &fix
        }
    }
}

#[derive(Serialize)]
struct JsonDocExplanation<'a> {
    version: u32,
    path: String,
    treatment: &'static str,
    reason: JsonReason,
    references: Vec<JsonReference<'a>>,
    unchecked: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct JsonReason {
    id: &'static str,
    text: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub struct JsonReference<'a> {
    kind: &'static str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    written_in: Option<&'a str>,
    #[serde(flatten)]
    decision: JsonDecision<'a>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "lowercase")]
enum JsonDecision<'a> {
    Holds { referent: &'a str },
    Reported { finding: JsonFinding },
    Silent { reason: JsonReason },
    Skipped { cause: &'a str },
}

pub fn json(explanation: &DocExplanation) -> Result<String> {
    formats::json::document(&JsonDocExplanation {
        version: 1,
        path: to_lossy(&explanation.path),
        treatment: explanation.treatment.into(),
        reason: json_reason(explanation.reason),
        references: explanation.claims.iter().map(json_reference).collect(),
        unchecked: &explanation.unchecked,
    })
}

fn json_reason(reason: &Reason) -> JsonReason {
    JsonReason { id: reason.id, text: reason.text }
}

pub fn json_reference(claim: &ClaimExplanation) -> JsonReference<'_> {
    let (start, end) = (claim.location.start, claim.location.end);
    JsonReference {
        kind: claim.kind,
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
        text: &claim.text,
        written_in: claim.written_in.as_deref(),
        decision: match &claim.decision {
            Decision::Holds(referent) => JsonDecision::Holds { referent },
            Decision::Report(finding) => JsonDecision::Reported { finding: JsonFinding::from(&**finding) },
            Decision::Silent(reason) => JsonDecision::Silent { reason: json_reason(reason) },
            Decision::Skip(cause) => JsonDecision::Skipped { cause },
        },
    }
}
