//! Skills: a folder each, with a SKILL.md that opens with front matter.

mod front_matter;

use std::collections::BTreeMap;

use anyhow::Result;

use self::front_matter::{DESCRIPTION, FRONT_MATTER, LIMITS, NAME, Skill, quoted};
use super::inspection::Inspection;
use super::part::Part;
use crate::audits::kit::Presence;
use crate::audits::kit::lookup::once_existed;
use crate::audits::wazir::MANIFEST;
use crate::base::repo_path::{child, file_name};
use crate::finding::{Edit, Finding, Fix, Location, Rule, Safety, Severity};
use crate::snapshot::{Located, Snapshot};

const SKILL_FILE: &str = "SKILL.md";
/// Claude Code alone reads this root, and it asks for less than the Agent Skills standard does.
const CLAUDE_ROOT: &str = ".claude/skills";
/// Any project may have a folder of this name.
const PLAIN_ROOT: &str = "skills";
const ROOTS: [&str; 3] = [CLAUDE_ROOT, ".agents/skills", PLAIN_ROOT];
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
        start with `_` or `.`, or have a name such as `shared` are not skills.",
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
        watch.changes_ignores || watch.change.touches(MANIFEST) || ROOTS.iter().any(|root| watch.touches_tree(root))
    },
    check,
};

/// Each root that holds skills, with its real path.
fn roots(snapshot: &Snapshot) -> impl Iterator<Item = (&'static str, String)> {
    ROOTS.into_iter().filter_map(|root| {
        let Located::Directory(real) = snapshot.locate(root) else { return None };
        let is_skill = |folder: &String| has_skill_file(snapshot, folder);
        let holds_skill = |folder: String| is_skill(&folder) || folders(snapshot, &folder).iter().any(is_skill);
        let is_root =
            root != PLAIN_ROOT || snapshot.contains(MANIFEST) || folders(snapshot, &real).into_iter().any(holds_skill);
        is_root.then_some((root, real))
    })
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
            let mut within =
                if has_skill_file(snapshot, &folder) { vec![folder.clone()] } else { folders(snapshot, &folder) };
            within.retain(|folder| has_skill_file(snapshot, folder));
            if within.is_empty() && snapshot.is_directory(&folder) {
                lacking.push(folder);
            }
            found.extend(within);
        }
        let is_dedicated = root != PLAIN_ROOT || found.len() >= lacking.len();
        lacking.iter().for_each(|folder| check_folder(inspection, folder, is_dedicated));
        for folder in found {
            let file = child(&folder, SKILL_FILE);
            let skill = skills.entry(snapshot.file_at(&file).unwrap_or(file)).or_default();
            skill.folder_names.push(file_name(&folder).to_owned());
            skill.is_portable |= root != CLAUDE_ROOT;
        }
    }
    let content_rules = &PART.rules[1..];
    for (path, skill) in &skills {
        if inspection.is_in_focus(path)
            && let Some(source) = inspection.read(path, content_rules)
        {
            inspection.outcome.findings.extend(skill.findings(&source));
        }
    }
    Ok(())
}

fn check_folder(inspection: &mut Inspection, folder: &str, root_is_dedicated: bool) {
    let (name, file) = (file_name(folder), child(folder, SKILL_FILE));
    let files: Vec<_> = inspection.snapshot.files_below(folder).map(|(path, _)| path).collect();
    if !inspection.cx.wants(&MISSING_FILE) || files.iter().any(|path| file_name(path) == SKILL_FILE && *path != file) {
        return;
    }
    let misspelt = files.iter().find(|path| path.eq_ignore_ascii_case(&file));
    let is_support = name.starts_with(['_', '.']) || SUPPORT_FOLDERS.contains(&name);
    let severity = match () {
        () if misspelt.is_some() => Severity::High,
        () if is_support || !inspection.is_missing(&file, &MISSING_FILE) => return,
        () if inspection.snapshot.contains(MANIFEST) || once_existed(inspection.cx.past, &file) => Severity::High,
        () if root_is_dedicated => Severity::Medium,
        () => return,
    };
    // The oldest file keeps the finding's identity when others are added beside it.
    let history = inspection.cx.past.history();
    let added = |path: &str| history.and_then(|history| history.touches(path).last()).map(|touch| touch.commit);
    let is_older = |a: &str, b: &str| added(a).is_some_and(|a| added(b).is_none_or(|b| b.is_after(a)));
    let oldest = files.iter().reduce(|oldest, next| if is_older(next, oldest) { next } else { oldest });
    let Some(place) = misspelt.or(oldest) else { return };
    let message = format!("the skill folder `{folder}/` has no {SKILL_FILE}");
    let finding = Finding::new(&MISSING_FILE, Location::file(place), SKILL_FILE, message)
        .with_severity(severity)
        .caused_by(&file);
    inspection.report(match misspelt {
        Some(path) if **path == file => finding.with_help("it is a link that leads nowhere"),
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
