//! The ways in which tools write a set of paths.

use std::sync::OnceLock;

use regex::Regex;

use crate::audits::docs::sites;
use crate::base::{limits, repo_path};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PathDialect {
    /// As in `.gitignore`, but with no `!` and no `[a-z]`, and `docs/*` stops at that level.
    GitHubOwners,
    /// Without a leading slash it matches at any depth, even if it has a slash inside.
    GitLabOwners,
    /// `**` crosses directories wherever it stands, and `?` and `+` are about the character before them.
    WorkflowFilter,
    /// Ruby's `fnmatch` for GitLab, and minimatch for the labeler. `**` counts only as a whole segment.
    Shell,
    /// The same, for directories.
    ShellDirectories,
    /// A file or a directory, with no wildcards.
    Plain,
    /// A page or a folder of pages, with or without its extension and its number prefixes.
    Page,
}

pub struct PathPattern {
    dialect: PathDialect,
    /// From the root, without any `!` or slash at its start.
    text: String,
    /// The whole segments at its start that hold no wildcard.
    fixed: String,
    /// Whether it starts at the root, and not at any depth.
    is_anchored: bool,
    /// The folder that it is read from.
    base: String,
    regex: OnceLock<Option<Regex>>,
}

impl PathPattern {
    /// `None` for what is not known until the tool runs, lies elsewhere, or is in a syntax that we do not read.
    pub fn new(dialect: PathDialect, base: &str, written: &str) -> Option<Self> {
        let has_a_group = dialect == PathDialect::Shell && written.contains('(');
        if written.contains(['$', ':', '\n']) || has_a_group || written.len() > limits::REFERENCE_BYTES {
            return None;
        }
        let written = if dialect == PathDialect::Page { written.split('#').next()? } else { written };
        let written = written.strip_prefix('!').unwrap_or(written);
        let (text, is_anchored) = match dialect {
            PathDialect::GitHubOwners => {
                (written.trim_start_matches('/').to_owned(), written.trim_end_matches('/').contains('/'))
            }
            PathDialect::GitLabOwners => (written.trim_start_matches('/').to_owned(), written.starts_with('/')),
            PathDialect::WorkflowFilter | PathDialect::Shell => (written.to_owned(), true),
            PathDialect::ShellDirectories | PathDialect::Plain | PathDialect::Page => {
                (repo_path::join(base, written)?, true)
            }
        };
        let wildcards: &[char] = match dialect {
            PathDialect::Plain | PathDialect::Page => &[],
            PathDialect::GitHubOwners => &['*', '?', '\\'],
            PathDialect::WorkflowFilter => &['*', '?', '+', '[', '\\'],
            PathDialect::GitLabOwners | PathDialect::Shell | PathDialect::ShellDirectories => {
                &['*', '?', '[', '{', '\\']
            }
        };
        let fixed =
            text.find(wildcards).map_or(text.trim_end_matches('/'), |at| repo_path::parent(&text[..at])).to_owned();
        if text.is_empty() || text == base {
            return None;
        }
        Some(Self { dialect, text, fixed, is_anchored, base: base.to_owned(), regex: OnceLock::new() })
    }

    pub fn dialect(&self) -> PathDialect {
        self.dialect
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    pub fn fixed(&self) -> &str {
        &self.fixed
    }

    pub fn is_anchored(&self) -> bool {
        self.is_anchored
    }

    /// The path that every match is, or lies below.
    pub fn folder(&self) -> &str {
        match self.dialect {
            PathDialect::Page => &self.base,
            _ if self.is_anchored => &self.fixed,
            _ => "",
        }
    }

    pub fn matches(&self, file: &str) -> bool {
        match self.dialect {
            PathDialect::Page => self.page_in(file).is_some(),
            PathDialect::Plain => repo_path::is_within(file, &self.fixed),
            _ if !self.may_match(file) => false,
            // Most patterns are a plain path, for which a regular expression would take far longer.
            PathDialect::GitHubOwners if self.is_anchored && self.text.trim_end_matches('/') == self.fixed => true,
            _ => self
                .regex
                .get_or_init(|| Regex::new(&self.as_regex()).ok())
                .as_ref()
                .is_some_and(|it| it.is_match(file)),
        }
    }

    fn may_match(&self, file: &str) -> bool {
        if self.is_anchored { repo_path::is_within(file, &self.fixed) } else { file.contains(&self.fixed) }
    }

    /// The file or directory that the fixed part of the pattern stands for, in one of its matches.
    pub fn named_path_in<'f>(&self, file: &'f str) -> Option<&'f str> {
        match self.dialect {
            PathDialect::Page => self.page_in(file),
            _ if self.fixed.is_empty() => None,
            _ if self.is_anchored => file.get(..self.fixed.len()),
            _ => repo_path::with_ancestors(file).find(|path| repo_path::ends_with(path, &self.fixed)),
        }
    }

    /// This file if it is the page, or else the folder of that name above it.
    fn page_in<'f>(&self, file: &'f str) -> Option<&'f str> {
        let wanted = self.text.trim_end_matches(".html");
        let name = sites::page_name(wanted);
        if !file.contains(name) || !repo_path::is_within(file, &self.base) {
            return None;
        }
        let below_base = |path| repo_path::strip_directory(path, &self.base);
        let is_it = |path: &'f str| {
            let without_numbers = repo_path::strip_directory(path, &self.base).map(sites::without_number_prefixes);
            path == wanted || (without_numbers.is_some() && without_numbers.as_deref() == below_base(wanted))
        };
        if file == self.text || (sites::is_a_page(file) && is_it(sites::without_extension(file))) {
            return Some(file);
        }
        if sites::is_a_page(file) && sites::is_an_index(file) && is_it(repo_path::parent(file)) {
            return Some(file);
        }
        repo_path::ancestors(file).find(|folder| is_it(folder))
    }

    fn as_regex(&self) -> String {
        let body = self.translated(self.text.trim_end_matches('/'));
        let start = if self.is_anchored { "" } else { "(?:.*/)?" };
        let is_for_owners = matches!(self.dialect, PathDialect::GitHubOwners | PathDialect::GitLabOwners);
        let end = match self.dialect {
            PathDialect::ShellDirectories => "/.*",
            _ if is_for_owners && self.text.ends_with('/') => "/.*",
            PathDialect::GitHubOwners if !self.text.ends_with("/*") => "(?:/.*)?",
            // A slash at the end matches no file.
            _ if self.text.ends_with('/') => "/",
            _ => "",
        };
        format!("^{start}{body}{end}$")
    }

    fn translated(&self, pattern: &str) -> String {
        let is_a_filter = self.dialect == PathDialect::WorkflowFilter;
        let has_braces = !is_a_filter && self.dialect != PathDialect::GitHubOwners;
        let (mut regex, mut rest, mut open_braces) = (String::new(), pattern, 0);
        while let Some(character) = rest.chars().next() {
            let starts_a_segment = rest.len() == pattern.len() || pattern[..pattern.len() - rest.len()].ends_with('/');
            let class = if self.dialect == PathDialect::GitHubOwners { None } else { rest.find(']') };
            let (piece, length) = match (character, class) {
                ('*', _) if starts_a_segment && rest.starts_with("**/") => ("(?:.*/)?".to_owned(), 3),
                ('*', _) if rest.starts_with("**") && (is_a_filter || (starts_a_segment && rest == "**")) => {
                    (".*".to_owned(), 2)
                }
                ('*', _) => ("[^/]*".to_owned(), 1),
                ('?' | '+', _) if is_a_filter => (character.to_string(), 1),
                ('?', _) => ("[^/]".to_owned(), 1),
                ('[', Some(end)) => (rest[..=end].replacen("[!", "[^", 1), end + 1),
                ('{', _) if has_braces => {
                    open_braces += 1;
                    ("(?:".to_owned(), 1)
                }
                (',', _) if open_braces > 0 => ("|".to_owned(), 1),
                ('}', _) if open_braces > 0 => {
                    open_braces -= 1;
                    (")".to_owned(), 1)
                }
                ('\\', _) => {
                    let escaped = rest[1..].chars().next().map(String::from).unwrap_or_default();
                    (regex::escape(&escaped), 1 + escaped.len())
                }
                _ => (regex::escape(&character.to_string()), character.len_utf8()),
            };
            regex.push_str(&piece);
            rest = &rest[length..];
        }
        regex
    }
}

#[cfg(test)]
mod tests {
    use super::PathDialect::*;
    use super::*;

    #[test]
    fn each_dialect_reads_a_pattern_as_its_tool_does() {
        let cases = [
            (GitHubOwners, "*.js", "a/b.js", "a/b.jsx"),
            (GitHubOwners, "apps/", "x/apps/a/b", "x/apps"),
            (GitHubOwners, "docs/*", "docs/a.md", "docs/a/b.md"),
            (GitHubOwners, "src/a", "src/a/b", "x/src/a/b"),
            (GitHubOwners, "**/logs", "a/logs/b", "a/blogs/b"),
            (GitHubOwners, "/app/[id]/*", "app/[id]/a", "app/i/a"),
            (GitLabOwners, "src/a.rb", "x/src/a.rb", "xsrc/a.rb"),
            (GitLabOwners, "/docs/", "docs/a/b", "x/docs/a"),
            (WorkflowFilter, "**.js", "a/b.js", "a/b.ts"),
            (WorkflowFilter, "*.jsx?", "a.js", "a.jsxx"),
            (WorkflowFilter, "v[0-9]+/**", "v12/a/b", "v/a"),
            (WorkflowFilter, "!docs/**/*.md", "docs/a.md", "docs/a.txt"),
            (WorkflowFilter, "docs", "docs", "docs/a"),
            (Shell, "src/**.rb", "src/a.rb", "src/a/b.rb"),
            (Shell, "{a,b}/**/*.{rb,py}", "b/.c/d.py", "c/d.py"),
            (ShellDirectories, "/lib-*", "lib-a/go.mod", "lib-a"),
            (Plain, "./web/", "web/a", "website/a"),
            (Page, "guide/setup", "01-guide/02-setup.mdx", "guide/setup.png"),
        ];
        for (dialect, written, matching, other) in cases {
            let pattern = PathPattern::new(dialect, "", written).unwrap();
            assert!(pattern.matches(matching) && !pattern.matches(other), "{dialect:?} {written}");
        }
    }
}
