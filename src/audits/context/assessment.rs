//! The scores and the drift that `trueup audit context` shows, made from a run's findings.

use std::collections::{BTreeMap, BTreeSet};

use super::activity::Activity;
use super::coverage::ChangedArea;
use super::drift::{Category, Drift, Recency};
use super::score::{Measures, Ratio, Score};
use super::{layout, map, rules};
use crate::audits::docs;
use crate::audits::docs::{Doc, DocSurvey, classify};
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::config::Config;
use crate::finding::Finding;
use crate::snapshot::{Located, Snapshot};

/// The documents that are audited.
pub struct Subject {
    pub kind: SubjectKind,
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SubjectKind {
    CodifiedContext,
    /// For a repository that has no codified context.
    AgentDocs,
}

impl Subject {
    pub fn of(snapshot: &Snapshot, config: &Config) -> Self {
        if layout::is_present(snapshot) {
            let mut seen = BTreeSet::new();
            let paths = layout::documents(snapshot);
            let paths = paths.filter(|path| !config.exclude.matches(path) && seen.insert(path.clone()));
            return Self { kind: SubjectKind::CodifiedContext, paths: paths.collect() };
        }
        let agent_docs = classify::agent_docs(snapshot, config).into_iter();
        Self { kind: SubjectKind::AgentDocs, paths: agent_docs.map(str::to_owned).collect() }
    }

    /// The audits whose findings the report shows.
    pub fn audits(&self) -> &'static [&'static str] {
        match self.kind {
            SubjectKind::CodifiedContext => &["docs", "context"],
            SubjectKind::AgentDocs => &["docs"],
        }
    }

    /// Whether a finding is in one of these documents.
    pub fn holds(&self) -> impl Fn(&Finding) -> bool {
        let paths: BTreeSet<_> = self.paths.iter().collect();
        move |finding| paths.contains(&finding.location.path)
    }

    /// A document's name in the report.
    pub fn name<'a>(&self, path: &'a str) -> &'a str {
        match self.kind {
            SubjectKind::CodifiedContext => repo_path::strip_directory(path, layout::ROOT).unwrap_or(path),
            SubjectKind::AgentDocs => path,
        }
    }
}

pub struct ScoredDocument {
    pub path: String,
    pub measures: Measures,
}

pub struct Assessment<'a> {
    pub subject: &'a Subject,
    pub documents: Vec<ScoredDocument>,
    /// Most urgent first.
    pub stale: Vec<Drift<'a>>,
    pub outdated: Vec<ChangedArea>,
    /// Whether age and coverage could be measured.
    pub has_history: bool,
    /// What was left out of the scores, and why.
    pub gaps: Vec<String>,
}

impl<'a> Assessment<'a> {
    /// `findings` are those of the `docs` and `context` audits in the subject's documents.
    pub fn new(subject: &'a Subject, findings: &'a [Finding], cx: &Context) -> Self {
        let mut gaps = Vec::new();
        let mut loaded = Vec::new();
        for path in &subject.paths {
            match layout::load(cx.snapshot, path) {
                Ok(doc) => loaded.push(doc),
                Err(cause) => gaps.push(cause.about(path)),
            }
        }
        let scored: Vec<_> = loaded.iter().filter(|doc| !layout::is_boilerplate(&doc.path)).collect();
        let activity = match Activity::read(cx) {
            Ok(activity) => Some(activity),
            Err(gap) => {
                gaps.push(format!("age and coverage are n/a, since {gap}"));
                None
            }
        };
        let surveys = docs::survey(cx, &scored);
        let areas = activity.as_ref().map_or_else(Vec::new, |activity| match subject.kind {
            SubjectKind::CodifiedContext => mapped_areas(cx, activity),
            SubjectKind::AgentDocs => {
                let cited =
                    scored.iter().zip(&surveys).flat_map(|(doc, survey)| cited_areas(doc, survey, cx, activity));
                cited.collect()
            }
        });
        let reported = || findings.iter().filter(|finding| !finding.is_note());
        let stale = reported().filter(|finding| *finding.rule != rules::OUTDATED_DOCS);
        let mut stale: Vec<_> =
            stale.map(|finding| Drift::new(finding, recency(finding, &areas, activity.as_ref()))).collect();
        stale.sort_by_key(|drift| drift.priority);

        let scorer = Scorer::new(subject.kind, &stale, &areas, cx.snapshot);
        let document = |(doc, survey): (&&Doc, &DocSurvey)| {
            let age_days = activity.as_ref().map(|activity| activity.age(&doc.path));
            ScoredDocument {
                path: doc.path.clone(),
                measures: Measures { age_days, ..scorer.measures(&doc.path, survey) },
            }
        };
        let documents = scored.iter().zip(&surveys).map(document).collect();
        // A subsystem's finding may have been ignored or accepted.
        let flagged = reported().filter(|finding| *finding.rule == rules::OUTDATED_DOCS);
        let flagged: BTreeSet<_> = flagged.map(|finding| &finding.subject).collect();
        let is_listed = |area: &ChangedArea| subject.kind == SubjectKind::AgentDocs || flagged.contains(&area.name);
        let outdated = areas.into_iter().filter(|area| !area.is_covered && is_listed(area)).collect();
        Self { subject, documents, stale, outdated, has_history: activity.is_some(), gaps }
    }

    pub fn overall(&self) -> Option<Score> {
        Score::overall(self.documents.iter().filter_map(|document| document.measures.score()))
    }
}

/// The broken references and changed areas, counted by document.
struct Scorer<'a> {
    broken: BTreeMap<(&'a str, Category), usize>,
    coverage: BTreeMap<&'a str, Ratio>,
    whole_coverage: Ratio,
    top_documents: Vec<String>,
    /// The documents whose commands count towards their score. `None` means all of them.
    commands_in: Option<Vec<String>>,
}

impl<'a> Scorer<'a> {
    fn new(kind: SubjectKind, stale: &[Drift<'a>], areas: &'a [ChangedArea], snapshot: &Snapshot) -> Self {
        let mut broken = BTreeMap::new();
        // A spec that is missing counts against coverage, not against paths.
        let names_a_spec = |drift: &&Drift| drift.finding.causes.iter().any(|path| layout::is_spec(path));
        for drift in stale.iter().filter(|drift| !names_a_spec(drift)) {
            *broken.entry((drift.finding.location.path.as_str(), drift.category)).or_default() += 1;
        }
        let (mut coverage, mut whole_coverage) = (BTreeMap::<_, Ratio>::new(), Ratio::default());
        for area in areas {
            coverage.entry(area.doc.as_str()).or_default().count(area.is_covered);
            whole_coverage.count(area.is_covered);
        }
        let real = |paths: &[&str]| paths.iter().filter_map(|path| snapshot.file_at(path)).collect();
        let commands_in = match kind {
            SubjectKind::CodifiedContext => Some(real(&[layout::CONSTITUTION])),
            SubjectKind::AgentDocs => None,
        };
        Self { broken, coverage, whole_coverage, top_documents: real(&layout::TOP_DOCUMENTS), commands_in }
    }

    fn measures(&self, path: &str, survey: &DocSurvey) -> Measures {
        let ratio = |valid, category| Ratio { valid, total: valid + self.broken.get(&(path, category)).unwrap_or(&0) };
        let is_among = |paths: &Vec<String>| paths.iter().any(|other| other == path);
        let own_coverage = self.coverage.get(path).copied().unwrap_or_default();
        let commands = ratio(survey.live_commands.len(), Category::CommandDrift);
        Measures {
            age_days: None,
            paths: ratio(survey.live_paths.len().saturating_sub(survey.strays.len()), Category::PathDrift),
            coverage: if is_among(&self.top_documents) { self.whole_coverage } else { own_coverage },
            commands: if self.commands_in.as_ref().is_none_or(is_among) { commands } else { Ratio::default() },
        }
    }
}

fn mapped_areas(cx: &Context, activity: &Activity) -> Vec<ChangedArea> {
    let Ok(map) = layout::load(cx.snapshot, layout::MAP) else { return Vec::new() };
    map::subsystems(&map).iter().filter_map(|subsystem| ChangedArea::of(subsystem, &map, cx, activity)).collect()
}

/// The directories that a doc cites, or cites a file in. One inside another counts with the outer.
fn cited_areas(doc: &Doc, survey: &DocSurvey, cx: &Context, activity: &Activity) -> Vec<ChangedArea> {
    let directory = |path: &str| match cx.snapshot.locate(path) {
        Located::Directory(real) => Some(real),
        Located::File(real) => Some(repo_path::parent(&real).to_owned()),
        Located::Elsewhere | Located::Missing => None,
    };
    let cited: BTreeSet<_> =
        survey.live_paths.iter().filter_map(|(_, path)| directory(path)).filter(|path| !path.is_empty()).collect();
    let outermost = cited.iter().filter(|path| !repo_path::ancestors(path).any(|outer| cited.contains(outer)));
    let is_code = |path: &&str| !classify::is_for_agents(path, cx.config) || !classify::is_a_doc(path, cx.config);
    outermost
        .filter_map(|path| {
            let changed = activity.recent_within(path).filter(is_code).collect();
            ChangedArea::new(&format!("{path}/"), &doc.path, changed, activity, cx)
        })
        .collect()
}

/// When the thing that a finding cites last changed. For a missing spec, that is its subsystem's code.
fn recency(finding: &Finding, areas: &[ChangedArea], activity: Option<&Activity>) -> Recency {
    let has_recent_cause = activity.is_some_and(|activity| finding.causes.iter().any(|path| activity.is_recent(path)));
    let wants_this_spec =
        |area: &ChangedArea| area.wanted_spec.as_ref().is_some_and(|spec| finding.causes.contains(spec));
    let is_spec_of_changed_code = *finding.rule == rules::MISSING_SPEC && areas.iter().any(wants_this_spec);
    if has_recent_cause || is_spec_of_changed_code { Recency::Recent } else { Recency::Old }
}
