//! One pass over one snapshot: what the parts use to read files, decide that one is missing, and report.

use unicode_normalization::UnicodeNormalization;

use crate::audits::kit::lookup::once_existed;
use crate::audits::kit::read::{SourceFile, read_or_skip};
use crate::audits::kit::watch::Watch;
use crate::audits::kit::{Context, Focus};
use crate::base::repo_path;
use crate::finding::{Finding, Location, Outcome, Rule};
use crate::formats::Span;
use crate::formats::yaml::{Node, SyntaxError};
use crate::snapshot::{Located, PathKind, Snapshot};

pub static SYNTAX: Rule = Rule {
    id: "project/syntax",
    summary: "A settings file, manifest or registry does not parse.",
    explanation: "The tools that read this YAML, JSON or TOML file will reject it, and nothing that it states can be \
        checked until it parses. Only in a registry may JSON have comments or trailing commas.",
    example: "{\"hooks\": {\"Stop\": [],}}",
    ..Rule::DEFAULTS
};

pub type Parser = fn(&str) -> Result<Node, SyntaxError>;

pub struct Inspection<'a> {
    pub cx: Context<'a>,
    pub snapshot: &'a Snapshot,
    focus: &'a Focus<'a>,
    /// The change, when only what it broke is wanted.
    pub watch: Option<Watch<'a>>,
    pub outcome: Outcome,
}

impl<'a> Inspection<'a> {
    pub fn new(cx: Context<'a>, focus: &'a Focus<'a>) -> Self {
        let watch = if let Focus::NewSince(base) = focus { Some(Watch::new(&base.change, cx)) } else { None };
        Self { cx, snapshot: cx.snapshot, focus, watch, outcome: Outcome::default() }
    }

    pub fn report(&mut self, finding: Finding) {
        self.outcome.report(finding);
    }

    pub fn skip(&mut self, rules: &[&'static Rule], reason: &str) {
        self.outcome.skip_all(rules, reason);
    }

    /// The regular files below a directory whose content the caller wants judged.
    pub fn files_in_focus(&self, directory: &str) -> Vec<&'a str> {
        let mut paths: Vec<&str> = match self.focus {
            Focus::Everything => return self.files_below(directory),
            Focus::NewSince(base) => base.change.files_below(directory).iter().map(|file| file.path.as_str()).collect(),
            Focus::Subjects(subjects) => subjects.keys().map(String::as_str).collect(),
        };
        let is_file = |path: &str| self.snapshot.entry(path).is_some_and(|entry| entry.kind.is_file());
        paths.retain(|path| repo_path::is_within(path, directory) && is_file(path));
        paths
    }

    pub fn files_below(&self, directory: &str) -> Vec<&'a str> {
        self.snapshot.files_below(directory).filter(|(_, entry)| entry.kind.is_file()).map(|(path, _)| path).collect()
    }

    /// Whether the findings in a file are wanted, where they depend on its content and on which
    /// other files exist.
    pub fn is_in_focus(&self, path: &str) -> bool {
        if let Focus::Subjects(subjects) = self.focus {
            return subjects.contains_key(path);
        }
        match &self.watch {
            Some(watch) => watch.changes_paths || watch.change.touches(path),
            None => true,
        }
    }

    /// `None` if the file is absent, or cannot be read, in which case `rules` are skipped.
    pub fn read(&mut self, path: &str, rules: &[&'static Rule]) -> Option<SourceFile> {
        read_or_skip(self.snapshot, path, rules, &mut self.outcome).ok()
    }

    /// [`Self::read`], then [`Self::parse`].
    pub fn load(&mut self, path: &str, parser: Parser, rules: &[&'static Rule]) -> Option<(SourceFile, Node)> {
        let source = self.read(path, rules)?;
        let root = self.parse(&source, parser, rules)?;
        Some((source, root))
    }

    /// A file that does not parse is a finding, and `rules` are skipped.
    pub fn parse(&mut self, source: &SourceFile, parser: Parser, rules: &[&'static Rule]) -> Option<Node> {
        let error = match parser(source.text.as_str()) {
            Ok(root) => return Some(root),
            Err(error) => error,
        };
        let message = format!("`{}` does not parse: {error}", source.path);
        self.report(Finding::new(&SYNTAX, source.rest_of_line(error.offset), "syntax", message));
        let unchecked: Vec<_> = rules.iter().copied().filter(|rule| **rule != SYNTAX).collect();
        self.skip(&unchecked, &format!("`{}` does not parse", source.path));
        None
    }

    /// Whether a path is known not to exist. One that git ignores may be made by a build, so `rule`
    /// skips it, unless it used to be tracked.
    pub fn is_missing(&mut self, path: &str, rule: &'static Rule) -> bool {
        let is_absent = |path: &str| self.snapshot.locate(path) == Located::Missing;
        // Accents may be composed in the text and decomposed in the file's name, or the reverse.
        if !is_absent(path) || !is_absent(&path.nfc().to_string()) || !is_absent(&path.nfd().to_string()) {
            return false;
        }
        if self.snapshot.is_ignored(path, PathKind::Directory) && !once_existed(self.cx.past, path) {
            self.outcome.skip(rule, format!("`{path}` is ignored by git"));
            return false;
        }
        true
    }

    /// Where the change being checked moved a file.
    pub fn renamed_to(&self, path: &str) -> Option<&'a str> {
        self.cx.past.bases().iter().find_map(|base| base.change.renamed_to(path))
    }

    /// A place in `trueup.toml`, for a finding that has no file of its own.
    pub fn in_config(&self, span: Span) -> Location {
        let file = crate::config::FILE;
        self.cx.config.text.as_ref().map_or_else(|| Location::file(file), |text| Location::span(file, text, span))
    }

    /// Where `[rules]` names a rule.
    pub fn setting_of(&self, rule: &Rule) -> Option<Span> {
        self.cx.config.rules.get_key_value(rule.id).map(|(name, _)| name.span())
    }
}
