//! What a doc cites, whether or not it is true. `trueup refs` and the editor's hover are made from it.

use super::Location;
use crate::formats::parts::FilePart;

/// A claim that refers to something.
#[derive(Debug, Clone)]
pub struct DocCitation {
    /// Such as `path` or `task`.
    pub kind: &'static str,
    pub location: Location,
    pub text: String,
    /// The paragraph, list item or row that it stands in. In a code block, its own lines.
    pub passage: Location,
    pub passage_text: String,
    pub is_in_agent_doc: bool,
    /// In the words of [`super::Decision::Holds`].
    pub referent: String,
    /// `None` for a referent that has no one place.
    pub target: Option<CitedTarget>,
}

/// Where a claim leads.
#[derive(Debug, Clone, PartialEq)]
pub enum CitedTarget {
    /// A whole file or directory.
    Path(String),
    /// The files below `directory` that match. The pattern starts at the root.
    Glob {
        directory: String,
        pattern: String,
    },
    Part {
        path: String,
        part: FilePart,
    },
    /// A name whose definition was not looked for, such as a constant's. `used_in` is one file that has it.
    Name {
        name: String,
        used_in: String,
    },
}

impl CitedTarget {
    pub fn path(&self) -> &str {
        match self {
            Self::Path(path)
            | Self::Glob { directory: path, .. }
            | Self::Part { path, .. }
            | Self::Name { used_in: path, .. } => path,
        }
    }

    /// The part to look for in a file.
    pub fn part(&self) -> Option<FilePart> {
        match self {
            Self::Path(_) | Self::Glob { .. } => None,
            Self::Part { part, .. } => Some(part.clone()),
            Self::Name { name, .. } => Some(FilePart::Definition { name: name.clone(), owner: None }),
        }
    }
}

/// A passage of a doc that cites what was asked about.
#[derive(Debug)]
pub struct CitingPassage {
    /// What the most specific of its citations names.
    pub specificity: Specificity,
    /// Never empty, and the most specific first. All have the same passage.
    pub citations: Vec<DocCitation>,
}

/// The most specific first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Specificity {
    /// A function, type, task or section.
    Definition,
    File,
    Directory,
}

/// The answer of `trueup refs`.
pub struct CitingPassages {
    pub passages: Vec<CitingPassage>,
    /// Sentences on what could not be read.
    pub unchecked: Vec<String>,
}
