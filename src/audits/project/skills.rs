//! Skills: a folder each, with a SKILL.md that opens with front matter.

use std::collections::BTreeMap;

use anyhow::Result;
use unicode_normalization::UnicodeNormalization;

use super::inspection::{Inspection, Source};
use super::{MANIFEST, Part};
use crate::audits::Presence;
use crate::audits::lookup::once_existed;
use crate::finding::{Edit, Finding, Fix, Location, Rule, Safety, Severity};
use crate::formats::yaml::{self, Node, SyntaxError, Value};
use crate::formats::{Span, markdown, span_of};
use crate::git::{Located, Snapshot};
use crate::repo_path::{self, child, file_name};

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
const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;

static MISSING_FILE: Rule = Rule {
    id: "project/missing-skill-file",
    summary: "A skill's folder has no SKILL.md.",
    explanation: "No agent loads a skill without this file. It is high when the folder used to have one, has one in \
        other letter case, or belongs to a Wazir repository, and medium otherwise. Folders that group other skills, \
        start with `_` or `.`, or have a name such as `shared` are not skills.",
    example: ".claude/skills/release/ holds only checklist.md",
    ..Rule::DEFAULTS
};

static FRONT_MATTER: Rule = Rule {
    id: "project/skill-front-matter",
    summary: "A SKILL.md has no front matter, or it does not parse.",
    explanation: "The file must start with a YAML map between two `---` lines. It is medium where some agents cope: \
        no front matter at all in `.claude/skills/`, or a value that only lacks its quotes.",
    example: "---\nname: release\ndescription: \"Cuts a release\n---",
    ..Rule::DEFAULTS
};

static NAME: Rule = Rule {
    id: "project/skill-name",
    severity: Severity::Medium,
    summary: "A skill's name is missing or does not fit its folder.",
    explanation: "Some agents know a skill by its `name` and others by its folder, so the two must agree, apart from \
        a `prefix:`. A missing name is low in `.claude/skills/`, where the folder's name stands in for it.",
    example: "skills/release/SKILL.md has `name: deploy`",
    ..Rule::DEFAULTS
};

static DESCRIPTION: Rule = Rule {
    id: "project/skill-description",
    severity: Severity::Medium,
    summary: "A skill has no description.",
    explanation: "An agent chooses a skill by its `description`. It is low in `.claude/skills/`, since Claude Code \
        needs none.",
    example: "---\nname: release\n---",
    ..Rule::DEFAULTS
};

static LIMITS: Rule = Rule {
    id: "project/skill-limits",
    severity: Severity::Low,
    summary: "A skill's name or description is outside the limits of the Agent Skills standard.",
    explanation: "After any `prefix:`, a name is 1 to 64 lower-case letters, digits and single hyphens. A description \
        has 1,024 characters at most. An agent that enforces the standard may refuse the skill.",
    example: "name: Cut_Release",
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

/// One SKILL.md, which links may bring into several folders.
#[derive(Default)]
struct Skill {
    folder_names: Vec<String>,
    /// Whether an agent other than Claude Code reads it.
    is_portable: bool,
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

impl Skill {
    fn findings(&self, source: &Source) -> Vec<Finding> {
        let text = source.text.as_str();
        let problem = |location, message: &str| Finding::new(&FRONT_MATTER, location, "front matter", message);
        let Some((span, _)) = markdown::split_front_matter(text) else {
            return vec![match text.lines().next().is_some_and(|line| line.trim_end() == "---") {
                true => problem(source.from(0), "the skill's front matter has no closing `---`"),
                false => problem(source.from(0), "the skill does not start with front matter")
                    .with_severity(if self.is_portable { Severity::High } else { Severity::Medium })
                    .with_help("start it with `name` and `description` between two `---` lines"),
            }];
        };
        match yaml::parse_part(text, span.clone()) {
            Ok(fields) if matches!(fields.value, Value::Map(_) | Value::Null) => {
                [self.name_findings(source, &fields), self.description_findings(source, &fields)].concat()
            }
            Ok(other) => vec![problem(source.from(other.span.start), "the skill's front matter is not a map of keys")],
            Err(SyntaxError { offset, message }) => {
                let finding =
                    problem(source.from(offset), &format!("the skill's front matter does not parse: {message}"));
                vec![match quoting_that_mends(source, span) {
                    Some(fix) => finding.with_severity(Severity::Medium).with_fix(fix),
                    None => finding,
                }]
            }
        }
    }

    fn name_findings(&self, source: &Source, fields: &Node) -> Vec<Finding> {
        let Some((name, span)) = field(fields, "name") else { return vec![self.lacks(&NAME, "name", source, fields)] };
        let bare = name.split_once(':').map_or(name, |(_, bare)| bare);
        let mut findings = Vec::new();
        let real_folder = file_name(repo_path::parent(&source.path));
        let mut folders = self.folder_names.iter().map(String::as_str).chain([real_folder]);
        if !folders.any(|folder| [bare, name].iter().any(|name| letters_of(name) == letters_of(folder))) {
            let folder = self.folder_names.first().map_or(real_folder, String::as_str);
            let message = format!("the skill is named `{name}`, but its folder is `{folder}`");
            let renamed = quoted(&format!("{}{folder}", &name[..name.len() - bare.len()]));
            let fix = Fix::replace(Safety::Unsafe, format!("name it `{renamed}`"), &source.path, span.clone(), renamed);
            findings.push(Finding::new(&NAME, source.at(span.clone()), name, message).with_fix(fix));
        }
        if !is_standard_name(bare) {
            let message = format!("`{bare}` is not 1 to {LONGEST_NAME} lower-case letters, digits and single hyphens");
            findings.push(Finding::new(&LIMITS, source.at(span), "name", message));
        }
        findings
    }

    fn description_findings(&self, source: &Source, fields: &Node) -> Vec<Finding> {
        match field(fields, "description").map(|(description, span)| (description.chars().count(), span)) {
            None => vec![self.lacks(&DESCRIPTION, "description", source, fields)],
            Some((len, span)) if len > LONGEST_DESCRIPTION => {
                let message = format!("the description has {len} characters, and the limit is {LONGEST_DESCRIPTION}");
                vec![Finding::new(&LIMITS, source.from(span.start), "description", message)]
            }
            Some(_) => Vec::new(),
        }
    }

    fn lacks(&self, rule: &'static Rule, key: &str, source: &Source, fields: &Node) -> Finding {
        let (offset, message) = match fields.pair(key) {
            Some((written, _)) => (written.span.start, format!("the skill's `{key}` is empty or is not text")),
            None => (0, format!("the skill has no `{key}`")),
        };
        let severity = if self.is_portable { rule.severity } else { Severity::Low };
        Finding::new(rule, source.from(offset), key, message).with_severity(severity)
    }
}

fn field<'a>(fields: &'a Node, key: &str) -> Option<(&'a str, Span)> {
    fields.text_field(key).map(|(node, text)| (text.trim(), node.span.clone()))
}

/// What is left of a name without its case, separators and form of accents.
fn letters_of(name: &str) -> String {
    name.nfc().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_standard_name(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    name.len() <= LONGEST_NAME && name.split('-').all(is_word)
}

/// Text as a YAML value.
fn quoted(text: &str) -> String {
    if text.split(':').all(is_standard_name) { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

/// The commonest slips are a colon in unquoted prose and a hint such as `[file] [mode]`.
fn quoting_that_mends(source: &Source, front_matter: Span) -> Option<Fix> {
    let text = source.text.as_str();
    let (mut mended, mut edits) = (String::new(), Vec::new());
    for line in text[front_matter].lines() {
        let needs_quotes = |(key, value): &(&str, &str)| {
            let is_prose = value.starts_with(char::is_alphanumeric) && (value.contains(": ") || value.ends_with(':'));
            !key.contains(char::is_whitespace) && (is_prose || *key == "argument-hint") && yaml::parse(line).is_err()
        };
        match line.split_once(": ").map(|(key, value)| (key, value.trim())).filter(needs_quotes) {
            Some((key, value)) => {
                mended += &format!("{key}: {}\n", quoted(value));
                edits.push(Edit::Replace {
                    path: source.path.clone(),
                    span: span_of(value, text),
                    text: quoted(value),
                });
            }
            None => mended += &format!("{line}\n"),
        }
    }
    (!edits.is_empty() && yaml::parse(&mended).is_ok())
        .then(|| Fix::edits(Safety::Unsafe, "put the value in quotes", edits))
}
