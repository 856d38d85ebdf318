//! Asking yes or no at a terminal, with old shown against new.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};

use super::{Attempt, Fate, diff, summary};
use crate::base::wording::{printable, printable_lines};
use crate::finding::{Finding, Fix};
use crate::git::write::Patch;
use crate::os::console;
use crate::snapshot::Snapshot;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Answer {
    Yes,
    No,
    /// No to this and to all that follow.
    Quit,
}

pub fn about_fix(group: &[(&Finding, &Fix)], snapshot: &Snapshot) -> Result<Answer> {
    let mut shown = String::from("\n");
    let mut summaries = Vec::new();
    for (finding, fix) in group {
        shown += &format!("{}: {}\n", printable(&summary::place(finding)), printable_lines(&finding.message));
        if !summaries.contains(&fix.summary.as_str()) {
            summaries.push(&fix.summary);
        }
    }
    shown += &diff::preview(group.iter().map(|(_, fix)| *fix), snapshot)?;
    prompt(&shown, &format!("Apply this fix: {}? [y/N, q for no to the rest]", printable(&summaries.join("; "))))
}

pub fn keep_all(attempts: &[Attempt], snapshot: &Snapshot, patch: &Patch) -> Result<bool> {
    let verified = attempts.iter().filter(|attempt| attempt.fate == Fate::WouldFix);
    let shown: String =
        [diff::of_patch(snapshot, patch)].into_iter().chain(verified.filter_map(summary::line)).collect();
    Ok(prompt(&shown, "Apply these fixes? [y/N]")? == Answer::Yes)
}

/// Without a terminal, this is an error.
fn prompt(shown: &str, question: &str) -> Result<Answer> {
    let stdin = std::io::stdin();
    ensure!(
        stdin.is_terminal(),
        "there is a question to ask, but standard input is not a terminal; nothing was changed"
    );
    console::print_error(shown);
    loop {
        console::print_error(&format!("{question} "));
        let mut typed = String::new();
        if stdin.read_line(&mut typed).context("cannot read the answer")? == 0 {
            return Ok(Answer::Quit);
        }
        match typed.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(Answer::Yes),
            "" | "n" | "no" => return Ok(Answer::No),
            "q" | "quit" => return Ok(Answer::Quit),
            _ => {}
        }
    }
}
