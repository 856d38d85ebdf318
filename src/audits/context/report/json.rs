//! The usual JSON report with the scores beside it. Its fields are public interface.

use anyhow::Result;
use serde::Serialize;

use crate::audits::context;
use crate::audits::context::{Assessment, Band, Category, Drift, Priority, Score, Share, SubjectKind};
use crate::base::repo_path::to_lossy;
use crate::finding::Report;
use crate::formats;
use crate::output::json::JsonReport;

#[derive(Serialize)]
struct Json {
    #[serde(flatten)]
    report: JsonReport,
    codified_context: bool,
    #[serde(flatten)]
    overall: Rating,
    documents: Vec<Document>,
    stale_references: Vec<StaleReference>,
    outdated_subsystems: Vec<Subsystem>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Rating {
    score: Option<u32>,
    band: Option<Band>,
}

#[derive(Serialize)]
struct Document {
    path: String,
    age_days: Option<u32>,
    paths: Share,
    coverage: Share,
    commands: Share,
    #[serde(flatten)]
    rating: Rating,
}

#[derive(Serialize)]
struct StaleReference {
    path: String,
    line: usize,
    subject: String,
    fingerprint: String,
    category: Category,
    priority: Priority,
    suggestion: String,
}

#[derive(Serialize)]
struct Subsystem {
    name: String,
    doc: String,
    changed_files: Vec<String>,
}

pub fn json(assessment: &Assessment, report: &Report) -> Result<String> {
    let json = Json {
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

fn rating(score: Option<Score>) -> Rating {
    Rating { score: score.map(Score::rounded), band: score.map(Score::band) }
}

fn document(context::Document { path, measures }: &context::Document) -> Document {
    let context::Measures { age_days, paths, coverage, commands } = *measures;
    Document { path: to_lossy(path), age_days, paths, coverage, commands, rating: rating(measures.score()) }
}

fn stale_reference(drift: &Drift) -> StaleReference {
    let finding = drift.finding;
    StaleReference {
        path: to_lossy(&finding.location.path),
        line: finding.location.start.line,
        subject: to_lossy(&finding.subject),
        fingerprint: finding.fingerprint(),
        category: drift.category,
        priority: drift.priority,
        suggestion: to_lossy(&drift.suggestion()),
    }
}

fn subsystem(area: &context::Area) -> Subsystem {
    let changed_files = area.changed_files.iter().map(|path| to_lossy(path)).collect();
    Subsystem { name: to_lossy(&area.name), doc: to_lossy(&area.doc), changed_files }
}
