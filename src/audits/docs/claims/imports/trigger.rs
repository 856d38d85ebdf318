//! The docs with an import that a change could affect.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::claim::{self, ImportClaim};
use super::resolver::package_name;
use super::script::ENTRY_FIELDS;
use crate::audits::docs::Doc;
use crate::audits::docs::claims::Affected;
use crate::audits::docs::doc_index::DocTopic;
use crate::audits::docs::source::edits::{EditKind, SourceEdit};
use crate::audits::docs::source::files::{FileRole, SourceVersion};
use crate::audits::docs::view::View;
use crate::base::repo_path;
use crate::formats::json;
use crate::formats::languages::Language;
use crate::formats::languages::words::names;
use crate::snapshot::Base;

/// A line with one of these may give a module names that it does not spell out, or take them away.
#[rustfmt::skip]
const WILDCARD_MARKS: [&str; 13] = [
    "import *", "* from", "::*", "export =", "__getattr__", "__all__", "AttributeError", "sys.modules", "globals()",
    "__path__", "meta_path", "lazy_loader", "#[derive(Builder",
];

pub static IMPORTED_WORDS: DocTopic<String> = DocTopic { name: "import-words", derive: words_of };
pub static IMPORTS: DocTopic<Vec<ImportClaim>> = DocTopic { name: "imports", derive: claim::of };

/// The words by which a change reaches an import.
pub enum TouchedWords {
    Only(FxHashSet<String>),
    Any,
}

impl TouchedWords {
    pub fn of(view: &View, base: &Base) -> Self {
        let edits = view.source.edits(base);
        let Some(edits) = edits.as_deref() else { return Self::Any };
        let mut words = FxHashSet::default();
        for edit in edits {
            let path = edit.new.path.as_str();
            let is_a_module = Language::of_file(path).is_some() || path.ends_with(".kt");
            if reaches_any_import(edit) {
                return Self::Any;
            }
            if is_a_module && edit.new.role != FileRole::Test {
                words.extend(edit.lost.iter().cloned());
            }
            if is_a_module && edit.kind != EditKind::Edited {
                words.extend(names(path).map(str::to_owned));
            }
        }
        Self::Only(words)
    }

    pub fn reach(&self, text: &str) -> bool {
        match self {
            Self::Only(words) => names(text).any(|name| words.contains(name)),
            Self::Any => true,
        }
    }

    pub fn reach_import(&self, claim: &ImportClaim) -> bool {
        self.reach(&claim.module) || claim.name.as_ref().is_some_and(|name| self.reach(name))
    }

    /// Those with an import that is reached and fails.
    pub fn docs(&self, view: &View, fails: impl Fn(&ImportClaim) -> bool) -> Affected {
        if matches!(self, Self::Only(words) if words.is_empty()) {
            return Affected::default();
        }
        let docs = view.doc_index.docs();
        let words = view.doc_index.look_up(&IMPORTED_WORDS, &docs);
        let reached = docs.iter().zip(words).filter(|(_, words)| !words.is_empty() && self.reach(words));
        let reached: Vec<_> = reached.map(|(doc, _)| *doc).collect();
        let mut affected = Affected::default();
        for (doc, claims) in reached.iter().zip(view.doc_index.look_up(&IMPORTS, &reached)) {
            if claims.iter().any(|claim| self.reach_import(claim) && fails(claim)) {
                affected.docs.insert(doc.path.clone());
            }
        }
        affected
    }
}

fn words_of(doc: &Doc) -> String {
    let claims = claim::of(doc);
    let words = claims.iter().flat_map(|claim| names(&claim.module).chain(claim.name.as_deref()));
    Vec::from_iter(BTreeSet::from_iter(words)).join(" ")
}

fn reaches_any_import(edit: &SourceEdit) -> bool {
    let SourceEdit { old, new, .. } = edit;
    match repo_path::file_name(&new.path) {
        ".gitignore" => true,
        "pyproject.toml" | "setup.py" => edit.kind != EditKind::Edited,
        "package.json" => entry_fields(old) != entry_fields(new),
        "Cargo.toml" | "go.mod" => package_name(&old.path, old.source()) != package_name(&new.path, new.source()),
        "lib.rs" | "index.ts" | "index.js" if edit.kind != EditKind::Edited => true,
        _ if new.role == FileRole::Test || edit.kind == EditKind::Added || Language::of_file(&new.path).is_none() => {
            false
        }
        _ => edit.changed_lines().any(|line| WILDCARD_MARKS.iter().any(|mark| line.contains(mark))),
    }
}

fn entry_fields(manifest: &SourceVersion) -> Option<[serde_json::Value; 5]> {
    let root = json::value(manifest.source()).ok()?;
    Some(ENTRY_FIELDS.map(|field| root[field].clone()))
}
