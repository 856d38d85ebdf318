//! The usual JSON report with the scores beside it. Its fields are public interface.

use anyhow::Result;
use serde::Serialize;

use crate::audits::context::assessment::{Assessment, ScoredDocument, SubjectKind};
use crate::audits::context::coverage::ChangedArea;
use crate::audits::context::drift::{Category, Drift, Priority};
use crate::audits::context::score::{Band, Measures, Ratio, Score};
use crate::base::repo_path::to_lossy;
use crate::finding::Report;
use crate::formats;
use crate::output::json::JsonReport;

#[derive(Serialize)]
struct ContextJson {
    #[serde(flatten)]
    report: JsonReport,
    codified_context: bool,
    #[serde(flatten)]
    overall: RatingJson,
    documents: Vec<DocumentJson>,
    stale_references: Vec<StaleReferenceJson>,
    outdated_subsystems: Vec<SubsystemJson>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct RatingJson {
    score: Option<u32>,
    band: Option<Band>,
}

#[derive(Serialize)]
struct DocumentJson {
    path: String,
    age_days: Option<u32>,
    paths: Ratio,
    coverage: Ratio,
    commands: Ratio,
    #[serde(flatten)]
    rating: RatingJson,
}

#[derive(Serialize)]
struct StaleReferenceJson {
    path: String,
    line: usize,
    subject: String,
    fingerprint: String,
    category: Category,
    priority: Priority,
    suggestion: String,
}

#[derive(Serialize)]
struct SubsystemJson {
    name: String,
    doc: String,
    changed_files: Vec<String>,
}

pub fn json(assessment: &Assessment, report: &Report) -> Result<String> {
    let json = ContextJson {
        report: report.into(),
        codified_context: assessment.subject.kind == SubjectKind::CodifiedContext,
        overall: rating(assessment.overall()),
        documents: assessment.documents.iter().map(document).collect(),
        stale_references: assessment.stale.iter().map(stale_reference).collect(),
        outdated_subsystems: assessment.outdated.iter().map(subsystem).collect(),
        notes: assessment.gaps.iter().map(|gap| to_lossy(gap)).collect(),
    };
    formats::json::document(&json)
}

fn rating(score: Option<Score>) -> RatingJson {
    RatingJson { score: score.map(Score::rounded), band: score.map(Score::band) }
}

fn document(ScoredDocument { path, measures }: &ScoredDocument) -> DocumentJson {
    let Measures { age_days, paths, coverage, commands } = *measures;
    DocumentJson { path: to_lossy(path), age_days, paths, coverage, commands, rating: rating(measures.score()) }
}

fn stale_reference(drift: &Drift) -> StaleReferenceJson {
    let finding = drift.finding;
    StaleReferenceJson {
        path: to_lossy(&finding.location.path),
        line: finding.location.start.line,
        subject: to_lossy(&finding.subject),
        fingerprint: finding.fingerprint(),
        category: drift.category,
        priority: drift.priority,
        suggestion: to_lossy(&drift.suggestion()),
    }
}

fn subsystem(area: &ChangedArea) -> SubsystemJson {
    let changed_files = area.changed_files.iter().map(|path| to_lossy(path)).collect();
    SubsystemJson { name: to_lossy(&area.name), doc: to_lossy(&area.doc), changed_files }
}
