//! The tools that answer questions: `check`, `refs` and `why`.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::page::{self, ListPage};
use super::tool::{self, ToolCall};
use crate::engine::{self, Options, Policy, RefsQuery, Run, Scope, Selection, Workspace};
use crate::output::json::JsonFinding;
use crate::output::refs::{JsonPassage, json_passage};
use crate::output::why::{JsonReference, json_reference};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CheckCall {
    /// Only the findings in, or caused by, these files or directories, given from the repository's root.
    paths: Vec<String>,
    /// Only what is new since the merge base with this revision. `HEAD` gives what uncommitted work broke.
    since: Option<String>,
    /// Check the index, and report only what HEAD lacks.
    staged: bool,
    /// Only these audits or rules, such as `docs` or `docs/dead-path`.
    select: Vec<String>,
    /// The `next_offset` of the last answer.
    offset: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct CheckAnswer {
    /// Whether no finding is severe enough to stop a commit.
    passed: bool,
    total: usize,
    /// The most severe first.
    #[schemars(with = "Vec<JsonFinding>")]
    findings: Vec<Value>,
    /// Null if there are no more.
    next_offset: Option<usize>,
    /// What could not be checked, and why.
    skipped: Vec<String>,
}

impl ToolCall for CheckCall {
    const NAME: &'static str = "check";
    const DESCRIPTION: &'static str = "Report what the repository's docs, agent instructions and manifests say that \
        is false: dead paths, links, commands and names. A program that the user has not trusted is skipped.";
    // It runs the user's own commands.
    const IS_READ_ONLY: bool = false;

    type Answer = CheckAnswer;

    fn run(self, workspace: &Workspace) -> Result<CheckAnswer> {
        let scope = tool::scope(workspace.repo(), self.staged, self.since.as_deref())?;
        let selection = Selection { select: self.select, ignore: Vec::new() };
        let options = Options { selection, paths: tool::known_paths(&scope, &self.paths)?, ..Options::default() };
        let report = engine::check(workspace.repo(), &scope, &workspace.environment(None, false), &options)?;
        let mut findings: Vec<_> = report.problems().collect();
        findings.sort_by_key(|finding| Reverse(finding.severity));
        let ListPage { items, total, next_offset } =
            ListPage::of(findings.into_iter().map(JsonFinding::from), self.offset)?;
        let skipped = report.skips().into_iter().map(|(reason, rules)| format!("{reason} ({})", rules.join(", ")));
        Ok(CheckAnswer {
            passed: report.passed(),
            total,
            findings: items,
            next_offset,
            skipped: page::sentences(skipped),
        })
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RefsCall {
    /// A file or directory, given from the repository's root, or the name of a function, type or task.
    target: Option<String>,
    /// In place of a target: the files and definitions that changed since the merge base with this revision.
    since: Option<String>,
    /// In place of a target: the files and definitions that the index changes.
    staged: bool,
    /// The `next_offset` of the last answer.
    offset: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RefsAnswer {
    total: usize,
    /// The most specific first.
    #[schemars(with = "Vec<JsonPassage>")]
    passages: Vec<Value>,
    /// Null if there are no more.
    next_offset: Option<usize>,
    /// What could not be read.
    unchecked: Vec<String>,
}

impl ToolCall for RefsCall {
    const NAME: &'static str = "refs";
    const DESCRIPTION: &'static str = "List the passages of docs that cite a file, a name, or what a change touched. \
        No rule can judge their prose, so read them and correct any that is no longer true.";

    type Answer = RefsAnswer;

    fn run(self, workspace: &Workspace) -> Result<RefsAnswer> {
        ensure!(
            self.target.is_some() != (self.staged || self.since.is_some()),
            "give one of `target`, `since` and `staged`"
        );
        let scope = tool::scope(workspace.repo(), self.staged, self.since.as_deref())?;
        let query = match &self.target {
            Some(target) => RefsQuery::of_argument(target, &scope.snapshot)?,
            None => RefsQuery::Change,
        };
        let found = with_run(workspace, &scope, |run| Ok(run.refs(&query, &|_| true)))?;
        let ListPage { items, total, next_offset } =
            ListPage::of(found.passages.iter().filter_map(json_passage), self.offset)?;
        Ok(RefsAnswer { total, passages: items, next_offset, unchecked: page::sentences(found.unchecked) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WhyCall {
    /// A doc, given from the repository's root.
    path: String,
    /// Only the references on this line, counted from 1.
    line: Option<usize>,
    /// The `next_offset` of the last answer.
    #[serde(default)]
    offset: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct WhyAnswer {
    /// `agent`, `other` or `left-out`.
    treatment: &'static str,
    /// Why the doc is treated so.
    reason: &'static str,
    total: usize,
    #[schemars(with = "Vec<JsonReference<'static>>")]
    references: Vec<Value>,
    /// Null if there are no more.
    next_offset: Option<usize>,
    /// What could not be read.
    unchecked: Vec<String>,
}

impl ToolCall for WhyCall {
    const NAME: &'static str = "why";
    const DESCRIPTION: &'static str = "Show how one doc is treated, and what became of each path, link, command and \
        name in it: what it refers to, or its finding, or why it is not reported.";

    type Answer = WhyAnswer;

    fn run(self, workspace: &Workspace) -> Result<WhyAnswer> {
        let repo = workspace.repo();
        let (scope, path) = (Scope::whole(repo.work_tree_snapshot()?), repo.path_from_argument(Path::new(&self.path))?);
        let explanation = with_run(workspace, &scope, |run| run.explain_line(&path, self.line))?;
        let ListPage { items, total, next_offset } =
            ListPage::of(explanation.claims.iter().map(json_reference), self.offset)?;
        Ok(WhyAnswer {
            treatment: explanation.treatment.into(),
            reason: explanation.reason.text,
            total,
            references: items,
            next_offset,
            unchecked: page::sentences(explanation.unchecked),
        })
    }
}

fn with_run<T>(workspace: &Workspace, scope: &Scope, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
    let (policy, environment) = (Policy::load(&scope.snapshot)?, workspace.environment(None, false));
    work(&Run::new(workspace.repo(), scope, &policy, &environment, &Options::default())?)
}
