//! Input coverage: whether each item that was asked for reached the plan and a commit.

mod items;
pub mod report;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use self::items::IdFinder;
use super::inspection::Inspection;
use super::part::Part;
use crate::audits::kit::Context;
use crate::audits::wazir;
use crate::audits::wazir::run_record as wazir_run;
use crate::audits::wazir::run_record::WazirRun;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::finding::{Finding, Location, Rule, RuleInput, Severity};
use crate::formats::{single_spaced, span_of};
use crate::git;
use crate::snapshot::commit_range::CommitRange;

const NO_RUN: &str = "there is no run in `.wazir/runs/`";

static UNCOVERED: Rule = Rule {
    id: "project/input-coverage",
    input: RuleInput::Clone,
    summary: "An item of a Wazir run's input was dropped on the way to the plan or the commits.",
    explanation: "An input item is a list entry that begins with an id. A task of the execution plan covers the ids \
        that it mentions, and a commit on the branch covers the items and tasks whose ids are in its message. An item \
        with neither is high, one with only a task medium, and one with only a commit low. The run belongs to the \
        clone, so this never stops a commit or a push.",
    example: "The briefing has \"- REQ-3: export to CSV\", and no task or commit mentions REQ-3",
    ..Rule::DEFAULTS
};

pub(super) static PART: Part = Part {
    rules: &[&UNCOVERED],
    presence: wazir::presence,
    is_affected_by: |_| false,
    check: |inspection| {
        check(inspection);
        Ok(())
    },
};

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[schemars(rename = "Coverage")]
pub struct InputCoverage {
    pub status: CoverageStatus,
    /// Why nothing was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The run's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// The branch since which commits count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    pub items: Vec<InputItem>,
    /// How many more list entries of the input have no id, and so cannot be checked.
    pub without_id: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Status")]
pub enum CoverageStatus {
    Checked,
    NotCheckable,
    #[default]
    NoRun,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Item")]
pub struct InputItem {
    pub id: String,
    pub text: String,
    pub path: String,
    pub line: usize,
    /// The ids of the tasks that mention it, or for one without an id its line in the plan.
    pub tasks: Vec<String>,
    /// The short ids of the commits that mention it or one of its tasks, oldest first.
    pub commits: Vec<String>,
    pub status: ItemStatus,
    #[serde(skip)]
    location: Location,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Grade")]
pub enum ItemStatus {
    /// Planned and committed.
    Pass,
    /// Planned, with no commit.
    Partial,
    /// Committed, with no task.
    Unplanned,
    /// Neither.
    Missing,
}

pub fn matrix(cx: &Context) -> InputCoverage {
    let mut coverage = InputCoverage::default();
    let traced = match cx.environment.wazir_run() {
        Ok(None) => return InputCoverage { reason: Some(NO_RUN.to_owned()), ..coverage },
        Ok(Some(run)) => coverage.trace(cx, run),
        Err(error) => Err(format!("{error:#}")),
    };
    match traced {
        Ok(()) => InputCoverage { status: CoverageStatus::Checked, ..coverage },
        Err(reason) => {
            InputCoverage { status: CoverageStatus::NotCheckable, reason: Some(reason), items: Vec::new(), ..coverage }
        }
    }
}

impl InputCoverage {
    /// The error is the reason why the run cannot be checked.
    fn trace(&mut self, cx: &Context, run: WazirRun) -> Result<(), String> {
        self.run = Some(run.id);
        for (name, entry) in cx.snapshot.children("input") {
            if entry.is_some() && wazir_run::is_input(name) {
                let path = repo_path::child("input", name);
                self.add_items(&path, &cx.snapshot.text(&path).map_err(|unreadable| unreadable.about(&path))?);
            }
        }
        run.inputs.iter().for_each(|(path, text)| self.add_items(path, text));
        // Wazir copies `input/` into the briefing, so an id may stand twice.
        let mut seen = BTreeSet::new();
        self.items.retain(|item| seen.insert(item.id.clone()));
        if self.items.is_empty() {
            return Err("no list entry of the input begins with an id, such as `REQ-1`".to_owned());
        }
        let plan = run.plan.ok_or("the run has no execution plan yet")?;
        let range = CommitRange::of_branch(cx.snapshot, cx.past, cx.config.project.base_branch.as_deref())?;
        self.link(&plan, &range).map_err(|error| error.to_string())?;
        self.base = Some(range.name);
        Ok(())
    }

    fn add_items(&mut self, path: &str, text: &Text) {
        for item in items::in_lists(text.as_str()) {
            let Some(id) = item.id else {
                if !item.is_nested {
                    self.without_id += 1;
                }
                continue;
            };
            let location = Location::span(path, text, span_of(id, text.as_str()));
            self.items.push(InputItem {
                id: id.to_owned(),
                text: single_spaced(item.text),
                path: repo_path::to_lossy(path),
                line: location.start.line,
                tasks: Vec::new(),
                commits: Vec::new(),
                status: ItemStatus::Missing,
                location,
            });
        }
    }

    /// Gives each item its tasks, its commits and its status.
    fn link(&mut self, plan: &Text, range: &CommitRange) -> Result<(), aho_corasick::BuildError> {
        let mut tasks = items::in_lists(plan.as_str());
        tasks.retain(|task| task.has_checkbox && (task.id.is_some() || !task.is_nested));
        let ids: Vec<_> = self.items.iter().map(|item| item.id.clone()).collect();
        let mentions =
            IdFinder::of(ids.iter().map(String::as_str).chain(tasks.iter().filter_map(|task| task.id)).collect())?;
        let (mut tasks_by_id, mut commits_by_id) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for task in &tasks {
            mentions
                .within(&plan.as_str()[task.span.clone()])
                .into_iter()
                .for_each(|id| tasks_by_id.entry(id).or_default().push(task));
        }
        for (index, commit) in range.commits.iter().enumerate() {
            let mentioned = mentions.within(&format!("{}\n{}", commit.subject, commit.body));
            mentioned.into_iter().for_each(|id| commits_by_id.entry(id).or_default().push(index));
        }
        for item in &mut self.items {
            let tasks = tasks_by_id.remove(item.id.as_str()).unwrap_or_default();
            let own_ids = tasks.iter().filter_map(|task| task.id).chain([item.id.as_str()]);
            let commits: BTreeSet<_> = own_ids.filter_map(|id| commits_by_id.get(id)).flatten().collect();
            item.commits = commits.into_iter().map(|index| git::short(range.commits[*index].id)).collect();
            let name = |task: &&items::ListItem| {
                task.id.map_or_else(|| format!("line {}", plan.position(task.span.start).line), str::to_owned)
            };
            item.tasks = tasks.iter().map(name).collect();
            item.status = match (item.tasks.is_empty(), item.commits.is_empty()) {
                (false, false) => ItemStatus::Pass,
                (false, true) => ItemStatus::Partial,
                (true, false) => ItemStatus::Unplanned,
                (true, true) => ItemStatus::Missing,
            };
        }
        Ok(())
    }
}

fn check(inspection: &mut Inspection) {
    let coverage = matrix(&inspection.cx);
    if let Some(reason) = &coverage.reason {
        let verdict = if coverage.status == CoverageStatus::NotCheckable { "not checkable: " } else { "" };
        inspection.skip(PART.rules, &format!("{verdict}{reason}"));
    } else if coverage.without_id > 0 {
        inspection.skip(PART.rules, &format!("not checkable: input entries without an id ({})", coverage.without_id));
    }
    for InputItem { id, status, location, .. } in coverage.items {
        let (severity, problem) = match status {
            ItemStatus::Pass => continue,
            ItemStatus::Partial => (Severity::Medium, "is planned, but no commit mentions it or its tasks"),
            ItemStatus::Unplanned => (Severity::Low, "has a commit, but no task of the plan mentions it"),
            ItemStatus::Missing => (Severity::High, "is in neither the plan nor a commit"),
        };
        let message = format!("the input item `{id}` {problem}");
        inspection.report(Finding::new(&UNCOVERED, location, id, message).with_severity(severity));
    }
}
