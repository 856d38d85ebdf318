//! The front matter of one SKILL.md.

use unicode_normalization::UnicodeNormalization;

use crate::audits::kit::read::SourceFile;
use crate::base::repo_path;
use crate::base::repo_path::file_name;
use crate::finding::{Edit, Finding, Fix, Rule, Safety, Severity};
use crate::formats::yaml::{Node, SyntaxError, Value};
use crate::formats::{Span, markdown, span_of, yaml};

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;

pub static FRONT_MATTER: Rule = Rule {
    id: "project/skill-front-matter",
    summary: "A SKILL.md has no front matter, or it does not parse.",
    explanation: "The file must start with a YAML map between two `---` lines. It is medium where some agents cope: \
        no front matter at all in `.claude/skills/`, or a value that only lacks its quotes.",
    example: "---\nname: release\ndescription: \"Cuts a release\n---",
    ..Rule::DEFAULTS
};

pub static NAME: Rule = Rule {
    id: "project/skill-name",
    severity: Severity::Medium,
    summary: "A skill's name is missing or does not fit its folder.",
    explanation: "Some agents know a skill by its `name` and others by its folder, so the two must be equal, apart from \
        a `prefix:` or a publisher's `prefix-`. A missing name is low in `.claude/skills/`, where the folder's name stands in for it.",
    example: "skills/release/SKILL.md has `name: deploy`",
    ..Rule::DEFAULTS
};

pub static DESCRIPTION: Rule = Rule {
    id: "project/skill-description",
    severity: Severity::Medium,
    summary: "A skill has no description.",
    explanation: "An agent chooses a skill by its `description`. It is low in `.claude/skills/`, since Claude Code \
        needs none.",
    example: "---\nname: release\n---",
    ..Rule::DEFAULTS
};

pub static LIMITS: Rule = Rule {
    id: "project/skill-limits",
    severity: Severity::Low,
    summary: "A skill's name or description is outside the limits of the Agent Skills standard.",
    explanation: "After any `prefix:`, a name is 1 to 64 lower-case letters, digits and single hyphens. A description \
        has 1,024 characters at most. An agent that enforces the standard may refuse the skill.",
    example: "name: Cut_Release",
    ..Rule::DEFAULTS
};

/// One SKILL.md, which links may bring into several folders.
#[derive(Default)]
pub struct Skill {
    pub folder_names: Vec<String>,
    /// Whether an agent other than Claude Code reads it.
    pub is_portable: bool,
}

impl Skill {
    pub fn findings(&self, source: &SourceFile) -> Vec<Finding> {
        let text = source.text.as_str();
        let problem = |location, message: &str| Finding::new(&FRONT_MATTER, location, "front matter", message);
        let Some((span, _)) = markdown::split_front_matter(text) else {
            if text.lines().next().is_some_and(|line| line.trim_end() == "---") {
                return vec![problem(source.rest_of_line(0), "the skill's front matter has no closing `---`")];
            }
            let finding = problem(source.rest_of_line(0), "the skill does not start with front matter")
                .with_severity(if self.is_portable { Severity::High } else { Severity::Medium })
                .with_help("start it with `name` and `description` between two `---` lines");
            return vec![finding];
        };
        match yaml::parse_part(text, span.clone()) {
            Ok(fields) if matches!(fields.value, Value::Map(_) | Value::Null) => {
                [self.name_findings(source, &fields), self.description_findings(source, &fields)].concat()
            }
            Ok(other) => {
                vec![problem(source.rest_of_line(other.span.start), "the skill's front matter is not a map of keys")]
            }
            Err(SyntaxError { offset, message }) => {
                let finding = problem(
                    source.rest_of_line(offset),
                    &format!("the skill's front matter does not parse: {message}"),
                );
                vec![match quoting_fix(source, span) {
                    Some(fix) => finding.with_severity(Severity::Medium).with_fix(fix),
                    None => finding,
                }]
            }
        }
    }

    fn name_findings(&self, source: &SourceFile, fields: &Node) -> Vec<Finding> {
        let Some((name, span)) = field(fields, "name") else {
            return vec![self.missing_field(&NAME, "name", source, fields)];
        };
        let bare = name.split_once(':').map_or(name, |(_, bare)| bare);
        let mut findings = Vec::new();
        let real_folder = file_name(repo_path::parent(&source.path));
        let mut folders = self.folder_names.iter().map(String::as_str).chain([real_folder]);
        // Skills from many places share one namespace, so a publisher may put its own name before each.
        let without_publisher = bare.split_once('-').map_or(bare, |(_, rest)| rest);
        if !folders.any(|folder| [bare, name, without_publisher].iter().any(|name| name.nfkc().eq(folder.nfkc()))) {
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

    fn description_findings(&self, source: &SourceFile, fields: &Node) -> Vec<Finding> {
        match field(fields, "description").map(|(description, span)| (description.chars().count(), span)) {
            None => vec![self.missing_field(&DESCRIPTION, "description", source, fields)],
            Some((len, span)) if len > LONGEST_DESCRIPTION => {
                let message = format!("the description has {len} characters, and the limit is {LONGEST_DESCRIPTION}");
                vec![Finding::new(&LIMITS, source.rest_of_line(span.start), "description", message)]
            }
            Some(_) => Vec::new(),
        }
    }

    fn missing_field(&self, rule: &'static Rule, key: &str, source: &SourceFile, fields: &Node) -> Finding {
        let (offset, message) = match fields.pair(key) {
            Some((written, _)) => (written.span.start, format!("the skill's `{key}` is empty or is not text")),
            None => (0, format!("the skill has no `{key}`")),
        };
        let severity = if self.is_portable { rule.severity } else { Severity::Low };
        Finding::new(rule, source.rest_of_line(offset), key, message).with_severity(severity)
    }
}

fn field<'a>(fields: &'a Node, key: &str) -> Option<(&'a str, Span)> {
    fields.text_field(key).map(|(node, text)| (text.trim(), node.span.clone()))
}

/// Letters of any script count, as do those that have no case.
fn is_standard_name(name: &str) -> bool {
    let name: String = name.nfkc().collect();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphanumeric);
    name.chars().count() <= LONGEST_NAME && name == name.to_lowercase() && name.split('-').all(is_word)
}

/// Text as a YAML value.
pub fn quoted(text: &str) -> String {
    if text.split(':').all(is_standard_name) { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

/// Puts values in quotes, if that makes the front matter parse. The commonest mistakes are a colon in
/// unquoted prose, and an `argument-hint` such as `[file] [mode]`.
fn quoting_fix(source: &SourceFile, front_matter: Span) -> Option<Fix> {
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
    if edits.is_empty() || yaml::parse(&mended).is_err() {
        return None;
    }
    Some(Fix::edits(Safety::Unsafe, "put the value in quotes", edits))
}
