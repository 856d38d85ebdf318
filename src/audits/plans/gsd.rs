//! GSD: a roadmap in `.planning/`, and a folder for each phase with its plans and their summaries.

use std::collections::BTreeMap;

use super::fields::{front_matter_field, location_of, syntax_finding};
use super::format::{PlanFormat, Survey, file_in, first_file_below, folders_named, markdown_in, passes_through};
use super::numbers::{Series, canonical};
use crate::audits::kit::dependencies::{ItemDependency, on_unknown_item, report_cycles};
use crate::audits::kit::duplicates::group_by_key;
use crate::audits::kit::lookup::subdirectories;
use crate::audits::kit::read::SourceFile;
use crate::audits::kit::status::{StatusCopy, disagreement};
use crate::base::repo_path;
use crate::finding::{Finding, Fix, Location, Rule, Safety, Severity};
use crate::formats::markdown_lines;
use crate::formats::static_regex::StaticRegex;
use crate::snapshot::Snapshot;

static RULES: [&Rule; 5] = [&DUPLICATE_PHASE, &PLAN_CYCLE, &UNTICKED_PLAN, &UNKNOWN_PLAN, &UNREADABLE_PLAN];

static DUPLICATE_PHASE: Rule = Rule {
    id: "plans/gsd-duplicate-phase",
    summary: "Two folders in `.planning/phases/` have the same number.",
    explanation: "GSD looks a phase up by its number, and then fails or never reaches one of the two. Leading zeros \
        do not count. Merge the folders, or give the newer one another number.",
    example: ".planning/phases/04-labels/\n.planning/phases/4-returns/",
    ..Rule::DEFAULTS
};

static PLAN_CYCLE: Rule = Rule {
    id: "plans/gsd-plan-cycle",
    summary: "The open plans of a phase depend on each other in a circle.",
    explanation: "GSD cannot put the plans in order, so it cannot run the phase. Each such group is reported once, \
        with a shortest cycle.",
    example: "04-01 -> 04-02 -> 04-01",
    ..Rule::DEFAULTS
};

static UNTICKED_PLAN: Rule = Rule {
    id: "plans/gsd-unticked-plan",
    severity: Severity::Medium,
    summary: "A plan has its summary, and its box in the roadmap is empty.",
    explanation: "Whoever reads the roadmap takes the plan for work to do. The tick often comes one commit after the \
        summary, so this does not block. The fix ticks the box. A summary with `status: halted` finishes nothing.",
    example: "ROADMAP.md:  - [ ] 04-02-PLAN.md    (and 04-02-SUMMARY.md exists)",
    ..Rule::DEFAULTS
};

static UNKNOWN_PLAN: Rule = Rule {
    id: "plans/gsd-unknown-plan",
    severity: Severity::Medium,
    summary: "An open plan depends on a plan of its own phase that does not exist.",
    explanation: "The dependency holds nothing back, so the plan may run too early. Plans of other phases are not \
        looked up, since they move away with their milestone.",
    example: "04-02-PLAN.md:  depends_on: [04-07]    (there is no 04-07-PLAN.md)",
    ..Rule::DEFAULTS
};

static UNREADABLE_PLAN: Rule = Rule {
    id: "plans/gsd-unreadable-plan",
    severity: Severity::Medium,
    summary: "The `depends_on` of an open plan is not YAML.",
    explanation: "Nothing says for sure which plans come first. The rest of the front matter is not checked, since \
        GSD is lenient with it.",
    example: "depends_on: [04-01",
    ..Rule::DEFAULTS
};

const PLANNING: &str = ".planning";
const ROADMAP: &str = "ROADMAP.md";

/// A project's code, and the number. A further two digits are a phase within a milestone, as in `02-01-labels`.
static PHASE: StaticRegex =
    StaticRegex::new(r"^([A-Za-z][A-Za-z0-9_]*-)?([0-9]+[A-Za-z]?(?:\.[0-9]+)*(?:-[0-9]{2})*)(?:-|$)");
/// A plan's id at the start of its file's name, of a dependency, or of a line in the roadmap.
static PLAN_ID: StaticRegex =
    StaticRegex::new(r"^((?:[A-Z][A-Z0-9_]*-)?[0-9]+[A-Za-z]?(?:\.[0-9]+)*(?:-[0-9]+(?:\.[0-9]+)*[A-Za-z]?)+)\b");
static CHECKBOX: StaticRegex = StaticRegex::new(r"^\s*[-*+]\s+\[([ xX])\]\s*[*_`\[]*(.*)");

struct GsdPlan {
    /// As its file's name has it, such as `04-02`.
    id: String,
    file: SourceFile,
    state: GsdPlanState,
}

#[derive(PartialEq)]
enum GsdPlanState {
    Open,
    Done {
        summary: String,
    },
    /// Superseded, or with a summary that could not be read.
    LeftOut,
}

pub struct Gsd;

impl PlanFormat for Gsd {
    fn title(&self) -> &'static str {
        "GSD"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &RULES
    }

    fn roots(&self, snapshot: &Snapshot) -> Vec<String> {
        let folders = folders_named(snapshot, PLANNING).into_iter();
        folders.filter(|folder| file_in(snapshot, folder, ROADMAP).is_some()).map(str::to_owned).collect()
    }

    fn may_read(&self, path: &str, _: &Snapshot) -> bool {
        passes_through(path, PLANNING)
    }

    fn survey(&self, root: &str, survey: &mut Survey) {
        let phases = repo_path::child(root, "phases");
        let mut series = Series::new(&DUPLICATE_PHASE, root, "phase");
        let mut plans = Vec::new();
        for name in subdirectories(survey.snapshot, &phases) {
            let Some([project, number]) = PHASE.groups(name) else { continue };
            let folder = repo_path::child(&phases, name);
            let location = Location::file(&first_file_below(survey.snapshot, &folder));
            series.add_path(&format!("{project}{number}"), &folder, location);
            let of_phase = read_plans(&folder, survey);
            check_dependencies(&of_phase, survey);
            plans.extend(of_phase);
        }
        survey.counts.extend([("phases", series.items.len()), ("plans", plans.len())]);
        survey.series.push(series);
        if let Some(roadmap) = file_in(survey.snapshot, root, ROADMAP).and_then(|path| survey.read(&path).ok()) {
            survey.outcome.findings.extend(unticked_plans(&roadmap, &plans));
        }
    }
}

fn read_plans(folder: &str, survey: &mut Survey) -> Vec<GsdPlan> {
    let paths = markdown_in(survey.snapshot, folder);
    let by_name: BTreeMap<_, _> = paths.iter().map(|path| (repo_path::file_name(path).to_lowercase(), path)).collect();
    let mut plans = Vec::new();
    for (name, path) in &by_name {
        let Some(stem) = name.strip_suffix("-plan.md") else { continue };
        let Some([id]) = PLAN_ID.groups(repo_path::file_name(path)) else { continue };
        let Ok(file) = survey.read(path) else { continue };
        let summary =
            [stem, &id.to_lowercase()].into_iter().find_map(|stem| by_name.get(&format!("{stem}-summary.md")));
        let state = match summary.map(|path| survey.read(path)) {
            _ if has_status(&file, "superseded") => GsdPlanState::LeftOut,
            Some(Err(_)) => GsdPlanState::LeftOut,
            Some(Ok(summary)) if !has_status(&summary, "halted") => GsdPlanState::Done { summary: summary.path },
            Some(Ok(_)) | None => GsdPlanState::Open,
        };
        plans.push(GsdPlan { id: id.to_owned(), file, state });
    }
    plans
}

fn has_status(file: &SourceFile, wanted: &str) -> bool {
    let Ok(Some(status)) = front_matter_field(file.text.as_str(), "status") else { return false };
    status.as_str().is_some_and(|status| status.trim().eq_ignore_ascii_case(wanted))
}

fn check_dependencies(plans: &[GsdPlan], survey: &mut Survey) {
    let by_id: BTreeMap<_, _> = plans.iter().map(|plan| (canonical(&plan.id), plan)).collect();
    let mut waits = Vec::new();
    for plan in plans.iter().filter(|plan| plan.state == GsdPlanState::Open) {
        let list = match front_matter_field(plan.file.text.as_str(), "depends_on") {
            Ok(Some(list)) => list,
            Ok(None) => continue,
            Err(error) => {
                survey.report(syntax_finding(&UNREADABLE_PLAN, &plan.file, "`depends_on`", &error));
                continue;
            }
        };
        let phase = phase_of(&plan.id);
        // A lone value counts as a list of one.
        for node in list.items().iter().chain([&list]) {
            let Some(written) = node.as_str().map(str::trim) else { continue };
            let full_id = PLAN_ID.groups(written).map(|[id]| id);
            let key = canonical(&full_id.map_or_else(|| format!("{phase}-{written}"), str::to_owned));
            let location = plan.file.at(node.span.clone());
            match by_id.get(&key) {
                // A bare number that is the plan's own more likely names an earlier phase.
                Some(other) if other.id == plan.id && full_id.is_none() => {}
                Some(other) => waits.push(ItemDependency { from: plan.id.clone(), to: other.id.clone(), location }),
                None if full_id.is_some() && phase_of(&key) == canonical(phase) => {
                    let message = on_unknown_item(&plan.id, written, "plan");
                    let finding = Finding::new(&UNKNOWN_PLAN, location, written, message);
                    survey.report(finding.with_help("correct the number, or remove the dependency"));
                }
                None => {}
            }
        }
    }
    survey.outcome.findings.extend(report_cycles(&PLAN_CYCLE, &waits, "plan", "remove one of these dependencies"));
}

fn phase_of(plan_id: &str) -> &str {
    plan_id.rsplit_once('-').map_or(plan_id, |(phase, _)| phase)
}

fn unticked_plans(roadmap: &SourceFile, plans: &[GsdPlan]) -> Vec<Finding> {
    let plans = group_by_key(plans, |plan| canonical(&plan.id));
    let boxes = markdown_lines::prose(roadmap.text.as_str()).filter_map(|line| {
        let [mark, text] = CHECKBOX.groups(line)?;
        PLAN_ID.groups(text).map(|[id]| (canonical(id), mark))
    });
    let mut findings = Vec::new();
    for (id, boxes) in group_by_key(boxes, |(id, _)| id.clone()) {
        // Numbers may start again with each milestone, and then nothing says which plan a box is for.
        let ([(_, mark)], Some([plan])) = (boxes.as_slice(), plans.get(&id).map(Vec::as_slice)) else { continue };
        let (" ", GsdPlanState::Done { summary }) = (*mark, &plan.state) else { continue };
        let stale = StatusCopy { status: "unticked", location: location_of(mark, roadmap) };
        let current = StatusCopy { status: "done", location: Location::file(summary) };
        let fix = Fix::replace(Safety::Safe, "tick the box", &roadmap.path, stale.location.span.clone(), "x");
        findings.push(disagreement(&UNTICKED_PLAN, &plan.id, &stale, &current).with_fix(fix));
    }
    findings
}
