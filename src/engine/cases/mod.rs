//! Runs the cases in `tests/cases`, whose README gives their format.

mod expect;

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;
use rayon::prelude::*;

use crate::snapshot::memory::{CommitDates, MemoryRepo};

struct CaseStep<'a> {
    /// The words after `@@`.
    words: Vec<&'a str>,
    body: String,
    line: usize,
}

fn files_below(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_below(&path, extension));
        } else if path.extension().is_some_and(|other| other == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// Tests run in the crate's root.
fn read_all(directory: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let files = files_below(Path::new(directory), extension).into_iter();
    files.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn parse(text: &str) -> Vec<Vec<CaseStep<'_>>> {
    let mut cases: Vec<Vec<CaseStep>> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        if line.starts_with("@@ case ") {
            cases.push(Vec::new());
        }
        let Some(steps) = cases.last_mut() else { continue };
        match line.strip_prefix("@@ ") {
            Some(words) => {
                steps.push(CaseStep { words: words.split_whitespace().collect(), body: String::new(), line: number })
            }
            None => steps.last_mut().unwrap().body += &(line.replace('␍', "\r") + "\n"),
        }
    }
    cases
}

fn run_case(audit: &str, steps: &[CaseStep]) -> Result<()> {
    ensure!(steps.iter().any(|step| step.words.first() == Some(&"expect")), "it expects nothing");
    let mut repo = MemoryRepo::default();
    for step in &steps[1..] {
        let result = catch_unwind(AssertUnwindSafe(|| run_step(audit, &mut repo, step)));
        result.unwrap_or_else(|_| Err(anyhow!("it panicked"))).with_context(|| format!("at line {}", step.line))?;
    }
    Ok(())
}

fn run_step(audit: &str, repo: &mut MemoryRepo, CaseStep { words, body, .. }: &CaseStep) -> Result<()> {
    match words[..] {
        ["file", path] => drop(repo.write(path, body)),
        ["executable", path] => drop(repo.write_executable(path, body)),
        ["files", ref paths @ ..] => {
            for path in paths {
                // Without its slashes and dots, so that the filler cites nothing.
                let words = path.replace(['/', '.'], " ");
                repo.write(path, (1..=4).map(|number| format!("{number} {words}\n")).collect::<String>());
            }
        }
        ["append", path] => {
            let text = repo.staged().text(path)?;
            repo.write(path, format!("{}{body}", text.as_str()));
        }
        ["symlink", path, target] => drop(repo.symlink(path, target)),
        ["submodule", path] => drop(repo.submodule(path)),
        ["move", from, to] => drop(repo.rename(from, to)),
        ["remove", ref paths @ ..] => {
            for path in paths {
                repo.remove(path);
            }
        }
        ["commit"] => drop(repo.commit()),
        ["commits", count] => {
            for _ in 0..count.parse::<usize>()? {
                repo.commit();
            }
        }
        ["commit", "authored", date] => {
            let author: Timestamp = format!("{date}T18:00Z").parse()?;
            repo.commit_dated(CommitDates { author, committer: repo.next_date() });
        }
        ["expect"] => expect::findings(audit, repo, &[], body)?,
        ["expect", "new"] => expect::findings(audit, repo, &Vec::from_iter(repo.head()), body)?,
        ["expect", "fixed", path] => expect::fixed(audit, repo, path, body)?,
        _ => bail!("`@@ {}` is no step", words.join(" ")),
    }
    Ok(())
}

#[test]
fn every_case_holds() {
    let wanted = std::env::var("TRUEUP_CASES").unwrap_or_default();
    let files = read_all("tests/cases", "txt");
    let mut cases = Vec::new();
    for (file, text) in &files {
        for steps in parse(text) {
            let name = format!("{}: {}", file.display(), steps[0].words[1..].join(" "));
            if name.contains(&wanted) {
                let audit = if file.starts_with("tests/cases/plans") { "plans" } else { "docs" };
                cases.push((name, audit, steps));
            }
        }
    }
    assert!(!cases.is_empty(), "no case matches `{wanted}`");
    let run = |(name, audit, steps): &(String, &str, Vec<CaseStep>)| {
        Some(format!("{name}\n{:#}\n", run_case(audit, steps).err()?))
    };
    let failures: Vec<_> = cases.par_iter().filter_map(run).collect();
    assert!(failures.is_empty(), "{} of {} cases failed:\n\n{}", failures.len(), cases.len(), failures.join("\n"));
}

#[test]
fn every_reason_has_a_case() {
    let sources = read_all("src", "rs");
    let declarations = sources.iter().flat_map(|(_, source)| source.split(concat!("Reason::", "new(")).skip(1));
    let mut ids: Vec<_> = declarations.map(|rest| rest.split('"').nth(1).unwrap()).collect();
    ids.sort_unstable();
    let repeated: Vec<_> = ids.windows(2).filter(|pair| pair[0] == pair[1]).collect();
    assert!(!ids.is_empty() && repeated.is_empty(), "each id must name one reason: {repeated:?}");

    let cases = read_all("tests/cases", "txt");
    let lines: Vec<_> = cases.iter().flat_map(|(_, text)| text.lines()).collect();
    ids.retain(|id| {
        let endings = ["silent", "agent", "other", "left-out"].map(|status| format!("| {status} {id}"));
        !lines.iter().any(|line| endings.iter().any(|ending| line.ends_with(ending)))
    });
    assert!(ids.is_empty(), "no case in tests/cases expects these reasons: {ids:?}");
}
