//! Files that define what a runner can run: scripts, targets, recipes and crates.

mod cargo;
mod just;
mod make;
mod package_json;
mod taskfile;

use std::collections::{BTreeMap, BTreeSet};

use super::yaml::SyntaxError;
use crate::base::repo_path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Runner {
    /// npm, pnpm, yarn and bun.
    Node,
    Make,
    Just,
    Task,
    Cargo,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct TaskFile {
    /// The name of the package or crate.
    pub package: Option<String>,
    /// Each name with what it runs. For Cargo, the declared binaries.
    pub tasks: BTreeMap<String, String>,
    /// Names in which `%` stands for anything. A file that cannot be understood has just `%`.
    pub patterns: Vec<String>,
    /// Files, relative to this one, whose tasks are its own too.
    pub includes: Vec<String>,
    pub dependencies: BTreeSet<String>,
}

impl Runner {
    /// The runner that reads this file by itself, without its being included.
    pub fn of_manifest(path: &str) -> Option<Self> {
        // This runs for every file, and the last letter turns most away.
        path.bytes().last().filter(|last| matches!(last, b'n' | b'e' | b'E' | b'l'))?;
        match repo_path::file_name(path) {
            "package.json" => Some(Self::Node),
            "Makefile" | "makefile" | "GNUmakefile" => Some(Self::Make),
            "justfile" | "Justfile" | "JUSTFILE" | ".justfile" => Some(Self::Just),
            "Cargo.toml" => Some(Self::Cargo),
            name => {
                let rest = name.strip_prefix("Taskfile.").or_else(|| name.strip_prefix("taskfile."))?;
                matches!(rest, "yml" | "yaml" | "dist.yml" | "dist.yaml").then_some(Self::Task)
            }
        }
    }

    /// Like [`Self::of_manifest`], and also for the files that a manifest includes.
    pub fn of_file(path: &str) -> Option<Self> {
        let name = repo_path::file_name(path);
        match repo_path::extension(name) {
            Some("mk" | "make" | "mak") => Some(Self::Make),
            Some("just") => Some(Self::Just),
            _ if name.starts_with("Makefile.") => Some(Self::Make),
            Some("yml" | "yaml") if name.starts_with("Taskfile") => Some(Self::Task),
            _ => Self::of_manifest(path),
        }
    }

    pub fn try_parse(self, source: &str) -> Result<TaskFile, SyntaxError> {
        match self {
            Self::Node => package_json::parse(source),
            Self::Make => Ok(make::parse(source)),
            Self::Just => Ok(just::parse(source)),
            Self::Task => taskfile::parse(source),
            Self::Cargo => cargo::parse(source),
        }
    }

    pub fn parse(self, source: &str) -> TaskFile {
        self.try_parse(source).unwrap_or_else(|_| TaskFile::unknowable())
    }
}

impl TaskFile {
    /// A file that might define anything.
    pub fn unknowable() -> Self {
        Self { patterns: vec!["%".to_owned()], ..Self::default() }
    }

    pub fn has_pattern_for(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| {
            let (prefix, suffix) =
                (pattern.split('%').next().unwrap_or_default(), pattern.rsplit('%').next().unwrap_or_default());
            name.strip_prefix(prefix).is_some_and(|rest| rest.ends_with(suffix))
        })
    }

    /// Whether it offers the same names as `other`, whatever they run.
    pub fn offers_the_same_as(&self, other: &Self) -> bool {
        self.tasks.keys().eq(other.tasks.keys())
            && (&self.package, &self.patterns, &self.includes, &self.dependencies)
                == (&other.package, &other.patterns, &other.includes, &other.dependencies)
    }
}

/// The indented lines at the start of `lines`, as one body.
fn indented_body<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.take_while(|line| line.starts_with([' ', '\t'])).map(str::trim).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_s_tasks_are_found() {
        let cases = [
            (Runner::Node, r#"{"name": "a", "scripts": {"b:c": "x", "d": "y"}}"#, "b:c d", ""),
            (
                Runner::Make,
                "X := a:b\nALL = c d\n.PHONY: ghost\nb $(ALL): e ## help\n\techo f: g\nrun-%:\n$(OUT)/x:\nh \\\n i::\n",
                "b c d h i",
                "run-% %/x",
            ),
            (Runner::Make, "define rule\nhidden:\nendef\nbuild: CFLAGS += -g\n", "build", ""),
            (
                Runner::Just,
                "set shell := ['sh']\nv := '1'\nalias t := test\n[private]\n@test a='b:c' *rest: lint\n  x: y\nmod web\n",
                "t test web",
                "web::%",
            ),
            (
                Runner::Task,
                "includes: {docs: ./docs}\ntasks:\n  a: {aliases: [b]}\n  'c:*': echo\n",
                "a b docs",
                "c:% docs:%",
            ),
            (Runner::Cargo, "[package]\nname = 'a'\n[[bin]]\nname = 'b'\n", "b", ""),
            (Runner::Node, "{ broken", "", "%"),
        ];
        for (runner, source, tasks, patterns) in cases {
            let file = runner.parse(source);
            assert_eq!(
                (Vec::from_iter(file.tasks.into_keys()).join(" "), file.patterns.join(" ")),
                (tasks.into(), patterns.into()),
                "{source}"
            );
        }
    }
}
