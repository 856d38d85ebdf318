//! A main spec or a delta, read as OpenSpec reads it: line by line, with fenced code left out.

use crate::formats::markdown_lines::{heading, outside_fences};
use crate::formats::static_regex::StaticRegex;
use crate::formats::{single_spaced, span_of};

static REQUIREMENT: StaticRegex = StaticRegex::new(r"(?i)^###\s*Requirement:\s*(.+)");
/// A requirement's heading quoted in a list, perhaps as one side of a rename.
static LISTED_REQUIREMENT: StaticRegex =
    StaticRegex::new(r"(?i)^\s*[-*+]?\s*(FROM:|TO:)?\s*`?###\s*Requirement:\s*(.+?)`?$");

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SectionKind {
    /// The first `## Requirements`.
    Requirements,
    Added,
    Modified,
    Removed,
    Renamed,
    Other,
}

impl SectionKind {
    fn of(title: &str) -> Self {
        match &*single_spaced(title).to_lowercase() {
            "requirements" => Self::Requirements,
            "added requirements" => Self::Added,
            "modified requirements" => Self::Modified,
            "removed requirements" => Self::Removed,
            "renamed requirements" => Self::Renamed,
            _ => Self::Other,
        }
    }

    pub fn is_of_a_delta(self) -> bool {
        !matches!(self, Self::Requirements | Self::Other)
    }
}

/// Every `&str` in it is a slice of the file.
#[derive(Default)]
pub struct SpecFile<'a> {
    pub sections: Vec<SpecSection<'a>>,
    pub requirements: Vec<SpecRequirement<'a>>,
    pub renames: Vec<RequirementRename<'a>>,
}

pub struct SpecSection<'a> {
    pub kind: SectionKind,
    pub title: &'a str,
}

pub struct SpecRequirement<'a> {
    pub section: SectionKind,
    pub name: &'a str,
    /// From its heading up to the next requirement or section.
    pub text: &'a str,
    pub scenarios: Vec<&'a str>,
}

pub struct RequirementRename<'a> {
    pub from: &'a str,
    pub to: &'a str,
}

impl<'a> SpecFile<'a> {
    pub fn parse(source: &'a str) -> Self {
        let mut file = Self::default();
        let (mut section, mut has_requirements) = (SectionKind::Other, false);
        let mut open: Option<SpecRequirement> = None;
        let mut renamed_from = None;
        for line in outside_fences(source) {
            if let Some(title) = heading(line, 2) {
                file.requirements.extend(open.take().map(|requirement| requirement.ending_at(line)));
                section = match SectionKind::of(title) {
                    SectionKind::Requirements if has_requirements => SectionKind::Other,
                    kind => kind,
                };
                has_requirements |= section == SectionKind::Requirements;
                file.sections.push(SpecSection { kind: section, title });
            } else if let Some([name]) = REQUIREMENT.groups(line) {
                file.requirements.extend(open.take().map(|requirement| requirement.ending_at(line)));
                let text = &source[span_of(line, source).start..];
                open =
                    Some(SpecRequirement { section, name: without_closing_marks(name), text, scenarios: Vec::new() });
            } else if let (Some(title), Some(requirement)) = (heading(line, 4), &mut open) {
                requirement.scenarios.push(scenario_name(title));
            } else if matches!(section, SectionKind::Removed | SectionKind::Renamed)
                && let Some([side, name]) = LISTED_REQUIREMENT.groups(line)
            {
                let name = without_closing_marks(name);
                match (section, &*side.to_ascii_uppercase()) {
                    (SectionKind::Renamed, "FROM:") => renamed_from = Some(name),
                    (SectionKind::Renamed, "TO:") => {
                        file.renames.extend(renamed_from.take().map(|from| RequirementRename { from, to: name }));
                    }
                    (SectionKind::Removed, "") => {
                        file.requirements.push(SpecRequirement { section, name, text: line, scenarios: Vec::new() });
                    }
                    _ => {}
                }
            }
        }
        file.requirements.extend(open);
        file
    }

    pub fn requirements_in(&self, section: SectionKind) -> impl Iterator<Item = &SpecRequirement<'a>> {
        self.requirements.iter().filter(move |requirement| requirement.section == section)
    }
}

impl SpecRequirement<'_> {
    fn ending_at(self, next_line: &str) -> Self {
        Self { text: &self.text[..span_of(next_line, self.text).start], ..self }
    }

    /// Line endings and trailing space aside.
    pub fn has_the_text_of(&self, other: &SpecRequirement) -> bool {
        self.text.trim().lines().map(str::trim_end).eq(other.text.trim().lines().map(str::trim_end))
    }
}

/// The `#`s that may close a heading. Those of a name such as `C#` follow no space.
fn without_closing_marks(title: &str) -> &str {
    let before_marks = title.trim_end().trim_end_matches('#');
    if before_marks.ends_with([' ', '\t']) { before_marks.trim() } else { title.trim() }
}

fn scenario_name(title: &str) -> &str {
    match without_closing_marks(title).split_once(':') {
        Some((keyword, name)) if keyword.eq_ignore_ascii_case("scenario") => name.trim(),
        _ => without_closing_marks(title),
    }
}
