//! One path or pattern in a config file.

use super::dialect::{PathDialect, PathPattern};
use crate::audits::docs::sites::{self, Served, Sites};
use crate::base::repo_path;
use crate::finding::Rule;
use crate::formats::Span;
use crate::formats::yaml::Node;
use crate::snapshot::{Located, PathKind, Snapshot};

pub struct ConfigEntry {
    pub rule: &'static Rule,
    pub file: String,
    /// With any quotes.
    pub span: Span,
    pub written: String,
    pub pattern: PathPattern,
    /// The same for entries that do one job together: the patterns of one filter, or of the same owners.
    pub list: String,
}

/// What the entries under one key have in common.
#[derive(Clone, Copy)]
pub struct EntryForm {
    pub rule: &'static Rule,
    pub dialect: PathDialect,
}

impl EntryForm {
    /// One for a text, or for each text in a list.
    pub fn entries(self, file: &str, value: &Node) -> Vec<ConfigEntry> {
        let entry = |node: &Node| self.entry(file, node.span.clone(), node.as_str()?, value.span.start.to_string());
        std::iter::once(value).chain(value.items()).filter_map(entry).collect()
    }

    pub fn entry(self, file: &str, span: Span, written: &str, list: String) -> Option<ConfigEntry> {
        let pattern = PathPattern::new(self.dialect, "", written)?;
        Some(ConfigEntry { rule: self.rule, file: file.to_owned(), span, written: written.to_owned(), pattern, list })
    }
}

impl ConfigEntry {
    /// Whether it matches a file, or may match one that the repository does not hold.
    pub fn holds_in(&self, snapshot: &Snapshot) -> bool {
        if matches_in(&self.pattern, snapshot).next().is_some() {
            return true;
        }
        let fixed = self.pattern.fixed();
        let leads_elsewhere = match snapshot.locate(fixed) {
            Located::File(real) | Located::Directory(real) => real != fixed,
            Located::Elsewhere => true,
            Located::Missing => false,
        };
        leads_elsewhere || (self.pattern.dialect() == PathDialect::Page && self.is_served(snapshot))
    }

    /// A page may keep its place in the navigation by its front matter or by a redirect.
    fn is_served(&self, snapshot: &Snapshot) -> bool {
        let wanted = self.pattern.fixed();
        let declares_it = |page: &str| {
            let Ok(text) = snapshot.text(page) else { return false };
            let mut lines = sites::route_declarations(text.as_str()).into_iter();
            lines.any(|line| {
                line.trim_end_matches(['"', '\'', ' ']).rsplit([' ', '/', '"', '\'']).next()
                    == Some(repo_path::file_name(wanted))
            })
        };
        let folder = repo_path::parent(wanted);
        let mut beside = snapshot.children(folder).into_iter().map(|(name, _)| repo_path::child(folder, name));
        if beside.any(|page| sites::is_a_page(&page) && declares_it(&page)) {
            return true;
        }
        if !self.written.starts_with('/') {
            return false;
        }
        let sites = Sites::of(snapshot);
        let route = repo_path::strip_directory(wanted, self.pattern.base()).unwrap_or(wanted);
        sites.rendering(wanted).is_some_and(|site| !matches!(site.serve(route), Served::Nothing))
    }
}

pub fn matches_in<'s>(pattern: &'s PathPattern, snapshot: &'s Snapshot) -> impl Iterator<Item = &'s str> {
    let folder = pattern.folder();
    let itself = snapshot.entry(folder).map(|_| folder);
    itself.into_iter().chain(snapshot.files_below(folder).map(|(path, _)| path)).filter(|path| pattern.matches(path))
}

/// A step may make what git ignores.
pub fn is_ignored(snapshot: &Snapshot, file: &str) -> bool {
    snapshot.is_ignored(file, PathKind::File)
}
