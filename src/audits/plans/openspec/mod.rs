//! OpenSpec: main specs in `openspec/specs/`, and open changes whose deltas must still apply to them.

mod deltas;
mod rules;
mod spec;

use std::collections::BTreeMap;

use self::deltas::{Capability, Delta};
use self::spec::{SectionKind, SpecFile};
use super::fields::location_of;
use super::format::{PlanFormat, Survey, file_in, first_file_below, folders_named, passes_through};
use super::numbers::{IdKind, Series};
use crate::audits::kit::lookup::subdirectories;
use crate::audits::kit::read::{NotRead, SourceFile};
use crate::base::repo_path;
use crate::finding::{Finding, Fix, Location, Rule, Safety};
use crate::formats::markdown_lines;
use crate::formats::static_regex::StaticRegex;
use crate::snapshot::Snapshot;

const ARCHIVE: &str = "archive";

static ARCHIVED_NAME: StaticRegex = StaticRegex::new(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}-(.+)");
static CHECKBOX: StaticRegex = StaticRegex::new(r"^\s*(?:[-*+]|[0-9]+[.)])\s*\[\s*([^\]\s]?)\s*\](?:[^(\[]|$)");

pub struct OpenSpec;

impl PlanFormat for OpenSpec {
    fn title(&self) -> &'static str {
        "OpenSpec"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &rules::ALL
    }

    fn roots(&self, snapshot: &Snapshot) -> Vec<String> {
        let has_content =
            |root: &&str| ["specs", "changes"].iter().any(|name| snapshot.is_directory(&repo_path::child(root, name)));
        folders_named(snapshot, "openspec").into_iter().filter(has_content).map(str::to_owned).collect()
    }

    fn may_read(&self, path: &str, _: &Snapshot) -> bool {
        passes_through(path, "openspec")
    }

    fn survey(&self, root: &str, survey: &mut Survey) {
        let (specs, changes) = (repo_path::child(root, "specs"), repo_path::child(root, "changes"));
        let snapshot = survey.snapshot;
        let mut deltas_by_capability: BTreeMap<&str, Vec<SourceFile>> =
            capabilities_in(snapshot, &specs).into_iter().map(|name| (name, Vec::new())).collect();
        survey.counts.insert("specs", deltas_by_capability.len());

        let archive = repo_path::child(&changes, ARCHIVE);
        let undated = |name| ARCHIVED_NAME.groups(name).map_or(name, |[undated]| undated);
        let archived: BTreeMap<_, _> = subdirectories(snapshot, &archive).map(|name| (undated(name), name)).collect();
        let is_open = |name: &&str| *name != ARCHIVE && !name.starts_with('.');
        let open: Vec<_> = subdirectories(snapshot, &changes).filter(is_open).collect();
        survey.counts.insert("open changes", open.len());
        for name in open {
            let folder = repo_path::child(&changes, name);
            if let Some(archived_as) = archived.get(name) {
                survey.report(already_archived(snapshot, &folder, &repo_path::child(&archive, archived_as)));
            }
            check_tasks(&folder, survey);
            let delta_folder = repo_path::child(&folder, "specs");
            for capability in capabilities_in(snapshot, &delta_folder) {
                let delta = survey.read(&format!("{delta_folder}/{capability}/spec.md"));
                deltas_by_capability.entry(capability).or_default().extend(delta);
            }
        }
        for (capability, delta_files) in deltas_by_capability {
            check_capability(capability, &format!("{specs}/{capability}/spec.md"), &delta_files, survey);
        }
    }
}

/// The folders below this one that hold a `spec.md`, as paths from it.
fn capabilities_in<'a>(snapshot: &'a Snapshot, specs: &str) -> Vec<&'a str> {
    let paths = snapshot.files_below(specs).filter_map(|(path, _)| repo_path::strip_directory(path, specs));
    let is_hidden = |capability: &str| capability.split('/').any(|name| name.starts_with('.'));
    paths.filter_map(|path| path.strip_suffix("/spec.md")).filter(|capability| !is_hidden(capability)).collect()
}

fn check_capability(name: &str, path: &str, delta_files: &[SourceFile], survey: &mut Survey) {
    let deltas: Vec<_> =
        delta_files.iter().map(|file| Delta { file, spec: SpecFile::parse(file.text.as_str()) }).collect();
    for Delta { file, spec } in &deltas {
        for section in [SectionKind::Added, SectionKind::Modified, SectionKind::Removed] {
            let names = spec.requirements_in(section).map(|requirement| requirement.name);
            survey.series.push(series_of(file, &format!("{section:?}"), names));
        }
        survey.series.push(series_of(file, "From", spec.renames.iter().map(|rename| rename.from)));
        survey.series.push(series_of(file, "To", spec.renames.iter().map(|rename| rename.to)));
    }
    let file = match survey.read(path) {
        Ok(file) => Some(file),
        Err(NotRead::Absent) => None,
        Err(NotRead::Skipped) => return,
    };
    let main = file.as_ref().map(|file| SpecFile::parse(file.text.as_str())).unwrap_or_default();
    if let Some(file) = &file {
        let names = main.requirements_in(SectionKind::Requirements).map(|requirement| requirement.name);
        survey.series.push(series_of(file, "Main", names));
        if let Some(finding) = malformed(name, file, &main) {
            return survey.report(finding);
        }
    }
    let capability = Capability::new(path, &main, &deltas);
    survey.outcome.findings.extend(deltas.iter().flat_map(|delta| capability.check(delta)));
}

fn series_of<'a>(file: &SourceFile, section: &str, names: impl Iterator<Item = &'a str>) -> Series {
    let key = format!("{} {section}", file.path);
    let mut series =
        Series { id_kind: IdKind::Name, ..Series::new(&rules::DUPLICATE_REQUIREMENT, &key, "requirement") };
    names.for_each(|name| series.add_line(name, name, location_of(name, file)));
    series
}

fn malformed(capability: &str, file: &SourceFile, main: &SpecFile) -> Option<Finding> {
    let finding = |part, message| Finding::new(&rules::MALFORMED_SPEC, location_of(part, file), capability, message);
    let Some(section) = main.sections.iter().find(|section| section.kind.is_of_a_delta()) else {
        let stray = main.requirements_in(SectionKind::Other).next()?;
        let message = format!("`{}` is outside `## Requirements`, where OpenSpec does not see it", stray.name);
        return Some(finding(stray.name, message).with_help("move it into that section"));
    };
    let message = format!("the main spec of `{capability}` has `## {}`, which belongs in a change", section.title);
    let finding = finding(section.title, message);
    if main.sections.len() > 1 || section.kind != SectionKind::Added {
        return Some(finding.with_help("put the requirements that hold today under one `## Requirements`"));
    }
    let span = finding.location.span.clone();
    Some(finding.with_fix(Fix::replace(Safety::Safe, "make it `## Requirements`", &file.path, span, "Requirements")))
}

fn already_archived(snapshot: &Snapshot, folder: &str, archived: &str) -> Finding {
    let name = repo_path::file_name(folder);
    let file = file_in(snapshot, folder, "proposal.md").unwrap_or_else(|| first_file_below(snapshot, folder));
    let message = format!("the change `{name}` is open, and also archived as `{archived}`");
    Finding::new(&rules::ALREADY_ARCHIVED, Location::file(&file), name, message)
        .with_help("delete the open copy, or rename it if it is new work")
        .caused_by_all([folder, archived])
}

fn check_tasks(folder: &str, survey: &mut Survey) {
    let Ok(file) = survey.read(&repo_path::child(folder, "tasks.md")) else { return };
    let mut marks = markdown_lines::prose(file.text.as_str()).filter_map(|line| CHECKBOX.groups(line)).peekable();
    if marks.peek().is_none() || !marks.all(|[mark]| mark.eq_ignore_ascii_case("x")) {
        return;
    }
    let name = repo_path::file_name(folder);
    let message = format!("every task of the change `{name}` is ticked");
    let finding = Finding::new(&rules::FINISHED_CHANGE, Location::file(&file.path), name, message);
    survey.report(finding.with_help(format!("once it has shipped, run `openspec archive {name}`")));
}
