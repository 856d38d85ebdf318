//! Skills: a folder each, with a SKILL.md that opens with front matter.

mod front_matter;

use std::collections::BTreeMap;

use anyhow::Result;

use self::front_matter::{DESCRIPTION, FRONT_MATTER, LIMITS, NAME, Skill, quoted};
use super::hook_scripts::SETTINGS;
use super::inspection::Inspection;
use super::part::Part;
use crate::audits::kit::lookup::once_existed;
use crate::audits::kit::{Presence, hosts};
use crate::audits::wazir::MANIFEST;
use crate::base::repo_path::{child, file_name, parent, strip_directory};
use crate::finding::{Edit, Finding, Fix, Location, Rule, Safety, Severity};
use crate::formats::markdown::is_markdown;
use crate::snapshot::{Located, Past, Snapshot};

const SKILL_FILE: &str = "SKILL.md";
/// Claude Code alone reads this root, and it asks for less than the Agent Skills standard does.
const CLAUDE_ROOT: &str = ".claude/skills";
/// Any project may have a folder of this name.
const PLAIN_ROOT: &str = "skills";
/// Folders that hold what several skills use.
const SUPPORT_FOLDERS: [&str; 12] = [
    "assets",
    "common",
    "docs",
    "examples",
    "lib",
    "references",
    "scripts",
    "shared",
    "templates",
    "test",
    "tests",
    "utils",
];

static MISSING_FILE: Rule = Rule {
    id: "project/missing-skill-file",
    summary: "A skill's folder has no SKILL.md.",
    explanation: "No agent loads a skill without this file. It is high when the folder used to have one, has one in \
        other letter case, or belongs to a Wazir repository, and medium otherwise. Folders that group other skills, \
        start with `_` or `.`, have a name such as `shared`, or only keep helpers are not skills.",
    example: ".claude/skills/release/ holds only checklist.md",
    ..Rule::DEFAULTS
};

pub(super) static PART: Part = Part {
    rules: &[&MISSING_FILE, &FRONT_MATTER, &NAME, &DESCRIPTION, &LIMITS],
    presence: |snapshot, _| match roots(snapshot).next() {
        Some((root, _)) => Presence::On(format!("`{root}/` holds skills")),
        None => Presence::Off("there are no skills".to_owned()),
    },
    is_affected_by: |watch| {
        watch.changes_ignores
            || watch.change.touches(MANIFEST)
            || watch.touches(SETTINGS)
            || possible_roots().any(|root| watch.touches_tree(root))
    },
    check,
};

fn possible_roots() -> impl Iterator<Item = &'static str> {
    hosts::skill_roots().chain([PLAIN_ROOT])
}

/// Each root that holds skills, with its real path.
fn roots(snapshot: &Snapshot) -> impl Iterator<Item = (&'static str, String)> {
    possible_roots().filter_map(|root| {
        let Located::Directory(real) = snapshot.locate(root) else { return None };
        let has_any_skill = || folders(snapshot, &real).iter().any(|folder| !skills_in(snapshot, folder).is_empty());
        if root == PLAIN_ROOT && !snapshot.contains(MANIFEST) && !has_any_skill() {
            return None;
        }
        Some((root, real))
    })
}

/// The folder itself if it is a skill, or else the skills directly inside it.
fn skills_in(snapshot: &Snapshot, folder: &str) -> Vec<String> {
    if has_skill_file(snapshot, folder) {
        return vec![folder.to_owned()];
    }
    folders(snapshot, folder).into_iter().filter(|inner| has_skill_file(snapshot, inner)).collect()
}

/// The directories in a directory, and the links to them.
fn folders(snapshot: &Snapshot, directory: &str) -> Vec<String> {
    let children =
        snapshot.children(directory).into_iter().filter(|(_, entry)| entry.is_none_or(|entry| !entry.kind.is_file()));
    let paths = children.map(|(name, _)| child(directory, name));
    paths.filter(|path| matches!(snapshot.locate(path), Located::Directory(_))).collect()
}

fn has_skill_file(snapshot: &Snapshot, folder: &str) -> bool {
    matches!(snapshot.locate(&child(folder, SKILL_FILE)), Located::File(_) | Located::Elsewhere)
}

fn check(inspection: &mut Inspection) -> Result<()> {
    let snapshot = inspection.snapshot;
    let mut skills = BTreeMap::<String, Skill>::new();
    for (root, real) in roots(snapshot) {
        let (mut found, mut lacking) = (Vec::new(), Vec::new());
        for folder in folders(snapshot, &real) {
            let within = skills_in(snapshot, &folder);
            if within.is_empty() && snapshot.is_directory(&folder) {
                lacking.push(folder);
            }
            found.extend(within);
        }
        let is_for_skills = root != PLAIN_ROOT || found.len() >= lacking.len();
        let root_use = if is_for_skills { RootUse::Skills } else { RootUse::Mixed };
        for folder in &lacking {
            check_folder(inspection, folder, root_use);
        }
        for folder in found {
            let file = child(&folder, SKILL_FILE);
            let skill = skills.entry(snapshot.file_at(&file).unwrap_or(file)).or_default();
            skill.folder_names.push(file_name(&folder).to_owned());
            skill.is_portable |= root != CLAUDE_ROOT;
        }
    }
    let content_rules = &[&FRONT_MATTER, &NAME, &DESCRIPTION, &LIMITS];
    for (path, skill) in &skills {
        if inspection.is_in_focus(path)
            && let Some(source) = inspection.read(path, content_rules)
        {
            inspection.outcome.findings.extend(skill.findings(&source));
        }
    }
    Ok(())
}

/// What a root's folders are.
#[derive(Clone, Copy)]
enum RootUse {
    /// Each is expected to be a skill.
    Skills,
    /// Most are no skills, so one without a SKILL.md is nothing unusual.
    Mixed,
}

/// Checks a folder that has no SKILL.md.
fn check_folder(inspection: &mut Inspection, folder: &str, root_use: RootUse) {
    let (name, file) = (file_name(folder), child(folder, SKILL_FILE));
    let files: Vec<_> = inspection.snapshot.files_below(folder).map(|(path, _)| path).collect();
    let groups_other_skills = files.iter().any(|path| file_name(path) == SKILL_FILE && *path != file);
    if !inspection.cx.wants(&MISSING_FILE) || groups_other_skills {
        return;
    }
    let misspelt = files.iter().copied().find(|path| path.eq_ignore_ascii_case(&file));
    let severity = match misspelt {
        Some(_) => Some(Severity::High),
        None => severity_without_file(inspection, folder, root_use),
    };
    let Some(severity) = severity else { return };
    // The oldest file keeps the finding's identity when others are added beside it.
    let Some(place) = misspelt.or(oldest(&files, inspection.cx.past)) else { return };
    let message = format!("the skill folder `{folder}/` has no {SKILL_FILE}");
    let finding = Finding::new(&MISSING_FILE, Location::file(place), SKILL_FILE, message)
        .with_severity(severity)
        .caused_by(&file);
    inspection.report(match misspelt {
        Some(path) if path == file => finding.with_help("it is a link that leads nowhere"),
        Some(path) => finding.with_help(format!("rename `{}` to `{SKILL_FILE}`", file_name(path))),
        None => {
            let text = format!(
                "---\nname: {}\ndescription: Say what this skill does and when to use it.\n---\n",
                quoted(name)
            );
            finding.with_fix(Fix::edits(Safety::Unsafe, "create a stub", vec![Edit::Create { path: file, text }]))
        }
    });
}

/// `None` if nothing shows that the folder is meant to be a skill.
fn severity_without_file(inspection: &mut Inspection, folder: &str, root_use: RootUse) -> Option<Severity> {
    let (name, file) = (file_name(folder), child(folder, SKILL_FILE));
    let is_support = name.starts_with(['_', '.']) || SUPPORT_FOLDERS.contains(&name);
    if is_support || !inspection.is_missing(&file, &MISSING_FILE) || is_used_from_outside(inspection.snapshot, folder) {
        return None;
    }
    if inspection.snapshot.contains(MANIFEST) {
        return Some(Severity::High);
    }
    let has_instructions = inspection.snapshot.files_below(folder).any(|(path, _)| is_markdown(path));
    if once_existed(inspection.cx.past, &file) {
        // Scripts that have stayed on without their skill are kept for something else.
        let is_broken = has_instructions || was_just_removed(inspection.cx.past, &file);
        return if is_broken { Some(Severity::High) } else { None };
    }
    match root_use {
        RootUse::Skills if has_instructions => Some(Severity::Medium),
        RootUse::Skills | RootUse::Mixed => None,
    }
}

/// By the change being checked, or by the last commit.
fn was_just_removed(past: &Past, file: &str) -> bool {
    let bases = past.bases().iter().map(|base| base.commit);
    let parents = past.tips().iter().filter_map(|tip| past.first_parent(*tip));
    bases.chain(parents).any(|commit| past.had_path(commit, file))
}

/// Whether another skill or a hook names one of the folder's files, which makes it a folder of helpers.
fn is_used_from_outside(snapshot: &Snapshot, folder: &str) -> bool {
    let root = parent(folder);
    let files = snapshot.files_below(folder).filter_map(|(path, _)| strip_directory(path, root));
    let endings: Vec<_> = files.map(|file| format!("/{file}")).collect();
    let skills = folders(snapshot, root).into_iter().flat_map(|other| skills_in(snapshot, &other));
    let mut users = skills.map(|skill| child(&skill, SKILL_FILE)).chain([SETTINGS.to_owned()]);
    users.any(|user| snapshot.text(&user).is_ok_and(|text| endings.iter().any(|it| text.as_str().contains(it))))
}

/// The file that was committed first. One that has no commit yet is the newest.
fn oldest<'a>(files: &[&'a str], past: &Past) -> Option<&'a str> {
    let history = past.history();
    let first_commit = |path: &str| Some(history?.touches(path).last()?.commit);
    let is_older = |path: &str, other: &str| match (first_commit(path), first_commit(other)) {
        (Some(own), Some(others)) => others.is_after(own),
        (Some(_), None) => true,
        (None, _) => false,
    };
    files.iter().copied().reduce(|oldest, next| if is_older(next, oldest) { next } else { oldest })
}
