//! Spec Kit: a numbered folder for each feature in `specs/`, beside `.specify/`.

use std::collections::BTreeMap;

use super::fields::{location_of, syntax_finding};
use super::format::{PlanFormat, Survey, file_in, folders_named, passes_through};
use super::numbers::Series;
use crate::audits::kit::lookup::subdirectories;
use crate::audits::kit::read::SourceFile;
use crate::base::repo_path;
use crate::finding::{Finding, Location, Rule, Severity};
use crate::formats::static_regex::StaticRegex;
use crate::formats::{json, markdown_lines};
use crate::snapshot::{Located, PathKind, Snapshot};

static RULES: [&Rule; 6] =
    [&DUPLICATE_NUMBER, &DUPLICATE_TASK, &MISSING_SPEC, &UNFILLED_TEMPLATE, &DUPLICATE_REQUIREMENT, &DEAD_POINTER];

static DUPLICATE_NUMBER: Rule = Rule {
    id: "plans/speckit-duplicate-number",
    severity: Severity::Medium,
    summary: "Two features in `specs/` have the same number.",
    explanation: "Branches, commits and people name a feature by its number. It is high for the change that adds the \
        second one. There is no fix, since only a person can find everything that cites the number.",
    example: "specs/014-parcel-labels/\nspecs/014-returns/",
    ..Rule::DEFAULTS
};

static DUPLICATE_TASK: Rule = Rule {
    id: "plans/speckit-duplicate-task",
    severity: Severity::Medium,
    summary: "Two tasks in the phases of one `tasks.md` have the same id.",
    explanation: "An agent that is told to do the task, or to tick it, may take the wrong one. It is high for the \
        change that adds the second one. Boxes outside `## Phase` sections, as in review notes, do not count.",
    example: "- [x] T014 Print the label\n- [ ] T014 Weigh the parcel",
    ..Rule::DEFAULTS
};

static MISSING_SPEC: Rule = Rule {
    id: "plans/speckit-missing-spec",
    severity: Severity::Medium,
    summary: "A feature has a `plan.md` or a `tasks.md`, but no `spec.md`.",
    explanation: "The later steps of Spec Kit start from the spec, and nothing says what the feature is for. Write \
        it, or commit the one that was left behind.",
    example: "specs/014-parcel-labels/plan.md    (and no spec.md)",
    ..Rule::DEFAULTS
};

static UNFILLED_TEMPLATE: Rule = Rule {
    id: "plans/speckit-unfilled-template",
    severity: Severity::Low,
    summary: "The title of a feature's spec, plan or task list still holds the template's placeholder.",
    explanation: "The step that should have filled in the file never ran. That is normal for a while, and misleading \
        once the feature is built.",
    example: "# Implementation Plan: [FEATURE]",
    ..Rule::DEFAULTS
};

static DUPLICATE_REQUIREMENT: Rule = Rule {
    id: "plans/speckit-duplicate-requirement",
    severity: Severity::Medium,
    summary: "A `spec.md` defines one `FR-` or `SC-` id twice.",
    explanation: "Plans and tasks cite a requirement by its id, and may mean either. It is high for the change that \
        adds the second one.",
    example: "- **FR-003**: Labels show the weight\n- **FR-003**: Labels can be printed again",
    ..Rule::DEFAULTS
};

static DEAD_POINTER: Rule = Rule {
    id: "plans/speckit-dead-pointer",
    severity: Severity::Medium,
    summary: "`.specify/feature.json` names a feature's folder that does not exist, or is not JSON.",
    explanation: "Spec Kit's commands work on the feature that this file names. Point it at the current one, or stop \
        tracking the file. A folder that git ignores is accepted.",
    example: "{\"feature_directory\": \"specs/014-parcel-labels\"}    (there is no such folder)",
    ..Rule::DEFAULTS
};

const TOOL_FOLDER: &str = ".specify";
const FEATURES: &str = "specs";

/// A timestamp, or else a number.
static FEATURE: StaticRegex = StaticRegex::new(r"^(?:([0-9]{8}-[0-9]{6})|([0-9]{3,}))(?:-|$)");
static DATED: StaticRegex = StaticRegex::new(r"^20[0-9]{2}-?[01][0-9]-?[0-3][0-9](?:-|$)");
static TASK: StaticRegex = StaticRegex::new(r"^[-*+]\s+\[.?\]\s*[*_`]*(T[0-9]+(?:[-.]?[A-Za-z0-9])*)(.*)");
static REQUIREMENT: StaticRegex =
    StaticRegex::new(r"^[-*+]\s+\*\*((?:FR|SC)-(?:[-.]?[A-Za-z0-9])+)(?:\*\*\s*:|:\*\*)(.*)");
static PLACEHOLDER: StaticRegex = StaticRegex::new(r"(\[FEATURE(?: NAME)?\])");

pub struct SpecKit;

impl PlanFormat for SpecKit {
    fn title(&self) -> &'static str {
        "Spec Kit"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &RULES
    }

    fn roots(&self, snapshot: &Snapshot) -> Vec<String> {
        let projects = folders_named(snapshot, TOOL_FOLDER).into_iter().map(repo_path::parent);
        projects
            .map(|project| repo_path::child(project, FEATURES))
            .filter(|specs| snapshot.is_directory(specs))
            .collect()
    }

    fn may_read(&self, path: &str, snapshot: &Snapshot) -> bool {
        let is_in_a_project =
            || repo_path::ancestors(path).any(|folder| snapshot.is_directory(&repo_path::child(folder, TOOL_FOLDER)));
        repo_path::file_name(path) == ".gitignore"
            || passes_through(path, TOOL_FOLDER)
            || (passes_through(path, FEATURES) && is_in_a_project())
    }

    fn survey(&self, root: &str, survey: &mut Survey) {
        let mut numbered = Series::new(&DUPLICATE_NUMBER, "numbers", "feature");
        let mut timestamped = Series::new(&DUPLICATE_NUMBER, "timestamps", "feature");
        for name in subdirectories(survey.snapshot, root) {
            let (series, id) = match FEATURE.groups(name) {
                Some(["", number]) if !DATED.is_match(name) => (&mut numbered, number),
                Some([timestamp, ""]) => (&mut timestamped, timestamp),
                _ => continue,
            };
            let folder = repo_path::child(root, name);
            match check_feature(&folder, survey) {
                Some(main_file) => series.add_path(id, &folder, Location::file(&main_file)),
                None => series.retired.push(id.to_owned()),
            }
        }
        survey.counts.insert("features", numbered.items.len() + timestamped.items.len());
        survey.series.extend([numbered, timestamped]);
        check_pointer(repo_path::parent(root), survey);
    }
}

/// Gives the file that stands for the feature. A folder that holds only notes has none.
fn check_feature(folder: &str, survey: &mut Survey) -> Option<String> {
    let [spec, plan, tasks] = ["spec.md", "plan.md", "tasks.md"].map(|name| file_in(survey.snapshot, folder, name));
    let main_file = spec.as_ref().or(plan.as_ref()).or(tasks.as_ref())?;
    if spec.is_none() {
        let name = repo_path::file_name(folder);
        let message = format!("the feature `{name}` has a `{}`, but no `spec.md`", repo_path::file_name(main_file));
        let finding = Finding::new(&MISSING_SPEC, Location::file(main_file), name, message);
        survey.report(finding.with_help(format!("write `{folder}/spec.md`")).caused_by(folder));
    }
    let [spec_file, plan_file, tasks_file] = [&spec, &plan, &tasks].map(|path| survey.read(path.as_ref()?).ok());
    let files = [&spec_file, &plan_file, &tasks_file].into_iter().flatten();
    survey.outcome.findings.extend(files.filter_map(unfilled_template));
    survey.series.extend(spec_file.iter().flat_map(requirements_in));
    survey.series.extend(tasks_file.iter().map(tasks_in));
    Some(main_file.clone())
}

fn unfilled_template(file: &SourceFile) -> Option<Finding> {
    let [placeholder] = PLACEHOLDER.groups(markdown_lines::title(file.text.as_str())?)?;
    let message = format!("the title still holds the template's `{placeholder}`");
    let finding = Finding::new(&UNFILLED_TEMPLATE, location_of(placeholder, file), placeholder, message);
    Some(finding.with_help("fill in the file, or delete it"))
}

fn tasks_in(file: &SourceFile) -> Series {
    let mut series = Series::new(&DUPLICATE_TASK, &file.path, "task");
    let mut is_in_a_phase = false;
    for line in markdown_lines::prose(file.text.as_str()) {
        if let Some(title) = markdown_lines::heading(line, 2).or_else(|| markdown_lines::heading(line, 1)) {
            let words = title.trim_start_matches(|character: char| !character.is_alphabetic());
            is_in_a_phase = words.to_lowercase().starts_with("phase ");
        } else if is_in_a_phase && let Some([id, description]) = TASK.groups(line) {
            series.add_line(id, description.trim_matches(['*', ' ']), location_of(id, file));
        }
    }
    series
}

/// A section such as `## Clarifications` may quote a requirement that another one defines.
fn requirements_in(file: &SourceFile) -> Vec<Series> {
    let mut by_section = BTreeMap::new();
    let mut section = "";
    for line in markdown_lines::prose(file.text.as_str()) {
        if let Some(title) = markdown_lines::heading(line, 2) {
            let defines_them = ["requirements", "criteria"].iter().any(|word| title.to_lowercase().contains(word));
            section = if defines_them { "" } else { title };
        } else if let Some([id, text]) = REQUIREMENT.groups(line) {
            let new = || Series::new(&DUPLICATE_REQUIREMENT, &format!("{} {section}", file.path), "requirement");
            by_section.entry(section).or_insert_with(new).add_line(id, text.trim(), location_of(id, file));
        }
    }
    by_section.into_values().collect()
}

fn check_pointer(project: &str, survey: &mut Survey) {
    let Ok(file) = survey.read(&repo_path::child(project, ".specify/feature.json")) else { return };
    let pointer = match json::parse(file.text.as_str()) {
        Ok(pointer) => pointer,
        Err(error) => return survey.report(syntax_finding(&DEAD_POINTER, &file, "the pointer", &error)),
    };
    let Some((node, written)) = pointer.text_field("feature_directory") else { return };
    // An absolute path is about one person's machine.
    let is_absolute = written.starts_with(['/', '\\']) || written.contains(':');
    let Some(folder) = repo_path::join(project, &written.replace('\\', "/")) else { return };
    let snapshot = survey.snapshot;
    if is_absolute
        || !passes_through(&folder, FEATURES)
        || snapshot.locate(&folder) != Located::Missing
        || snapshot.is_ignored(&folder, PathKind::Directory)
    {
        return;
    }
    let message = format!("the current feature is `{written}`, which does not exist");
    let finding = Finding::new(&DEAD_POINTER, file.at(node.span.clone()), written, message);
    survey.report(finding.with_help("name a feature that exists, or stop tracking this file").caused_by(folder));
}
