//! Asking the user about fixes at the terminal, with old shown against new.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};

use crate::base::wording::{printable, printable_lines};
use crate::finding::Finding;
use crate::os::console;
use crate::repair::{FixQuestion, UserAnswer, summary};

/// Whether someone is there to see a question and answer it.
pub(super) fn is_possible() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Without a terminal, this is an error.
pub(super) fn at_terminal(question: &FixQuestion) -> Result<UserAnswer> {
    ensure!(
        std::io::stdin().is_terminal(),
        "there is a question to ask, but standard input is not a terminal; nothing was changed"
    );
    match question {
        FixQuestion::TryFix { findings, diff } => {
            let lines: String = findings.iter().map(|finding| finding_line(finding)).collect();
            console::print_error(&format!("\n{lines}{diff}"));
            read_answer(&format!(
                "Apply this fix: {}? [y/N, q for no to the rest]",
                printable(&fix_summaries(findings))
            ))
        }
        FixQuestion::KeepFixes { attempts, diff } => {
            let lines: String = attempts.iter().filter_map(|attempt| summary::attempt_line(attempt)).collect();
            console::print_error(&format!("{diff}{lines}"));
            read_answer("Apply these fixes? [y/N]")
        }
        FixQuestion::KeepBesideFailures { attempts, failures } => {
            let lines: String = attempts.iter().filter_map(|attempt| summary::attempt_line(attempt)).collect();
            console::print_error(&format!("{lines}trueup: {}\n", summary::earlier_failures(attempts.len(), failures)));
            read_answer("Keep the verified fixes all the same? [y/N]")
        }
    }
}

fn finding_line(finding: &Finding) -> String {
    format!("{}: {}\n", printable(&summary::place(finding)), printable_lines(&finding.message))
}

/// Each distinct summary, once.
fn fix_summaries(findings: &[&Finding]) -> String {
    let mut summaries = Vec::new();
    for fix in findings.iter().filter_map(|finding| finding.fix.as_ref()) {
        if !summaries.contains(&fix.summary.as_str()) {
            summaries.push(&fix.summary);
        }
    }
    summaries.join("; ")
}

/// Asks until the answer is understood. The end of input means `Quit`.
fn read_answer(prompt: &str) -> Result<UserAnswer> {
    loop {
        console::print_error(&format!("{prompt} "));
        let mut typed = String::new();
        if std::io::stdin().read_line(&mut typed).context("cannot read the answer")? == 0 {
            return Ok(UserAnswer::Quit);
        }
        match typed.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(UserAnswer::Yes),
            "" | "n" | "no" => return Ok(UserAnswer::No),
            "q" | "quit" => return Ok(UserAnswer::Quit),
            _ => {}
        }
    }
}
