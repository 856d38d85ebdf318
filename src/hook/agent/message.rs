//! What an agent is told.

use crate::base::wording::{counted, printable, printable_lines};
use crate::finding::{DocCitation, Finding, Safety};
use crate::formats::single_spaced;
use crate::hook::wording::FollowUp;

/// Claude Code takes 10,000 characters. A text of this many bytes never has more.
const REASON_BYTES: usize = 10_000;
/// Kept free for the line that counts what did not fit.
const LAST_LINE_BYTES: usize = 100;
/// Help is written for people. With one of these words it may name a setting or a comment that silences the rule.
const WAYS_ROUND: [&str; 3] = ["trueup", "ignore", "baseline"];
const GUESS: &str = "a guess at the remedy";
const MOST_IN_A_BRIEFING: usize = 8;
/// A line of a doc, or a finding in a briefing, is cut to this.
const LINE_BYTES: usize = 300;

/// `None` if nothing is false.
pub(super) fn briefing(findings: &[Finding]) -> Option<String> {
    if findings.is_empty() {
        return None;
    }
    let mut text = "trueup: these statements in your instructions are out of date. Go by what is said here.".to_owned();
    for finding in findings.iter().take(MOST_IN_A_BRIEFING) {
        let (location, headline) = (&finding.location, finding.message.lines().next().unwrap_or_default());
        let mut line = format!("{}:{}: {headline}", location.path, location.start.line);
        // Half a path would mislead, so a guess is given whole or not at all.
        if let Some(fix) = &finding.fix
            && fix.safety == Safety::Unsafe
            && line.len() + GUESS.len() + fix.summary.len() + "; : ".len() <= LINE_BYTES
        {
            line += &format!("; {GUESS}: {}", fix.summary);
        }
        text += &format!("\n- {}", one_line(&line));
    }
    if findings.len() > MOST_IN_A_BRIEFING {
        text += &format!("\n`trueup check` lists {} more.", findings.len() - MOST_IN_A_BRIEFING);
    }
    Some(text)
}

pub(super) fn reason(findings: &[&Finding], passages: &[DocCitation], follow_up: &FollowUp) -> String {
    let mut reason = format!(
        "trueup found {} in your changes. Correct the files below so that they are true again, then finish.\n\n",
        counted(findings.len(), "new problem")
    );
    let to_reread = to_reread(passages);
    for (shown, finding) in findings.iter().enumerate() {
        let described = describe(finding);
        let room = REASON_BYTES - LAST_LINE_BYTES - to_reread.len() - reason.len();
        if described.len() > room {
            if shown == 0 {
                reason += &described[..described.floor_char_boundary(room)];
            }
            let rest = counted(findings.len() - shown, "problem");
            reason += &format!("\n{rest} not shown in full; run `{}`.\n\n", follow_up.check);
            break;
        }
        reason += &described;
    }
    (reason + &to_reread).trim_end().to_owned()
}

fn describe(finding: &Finding) -> String {
    let (path, start) = (&finding.location.path, finding.location.start);
    let (severity, rule) = (finding.severity, finding.rule.id);
    let mut text =
        printable_lines(&format!("{path}:{}:{}: {severity}[{rule}]: {}", start.line, start.column, finding.message));
    if let Some(line) = finding.source_line.as_deref().filter(|line| !line.trim().is_empty()) {
        text += &format!("\n  | {}", one_line(line));
    }
    let help = finding.help.as_deref().unwrap_or_default();
    let shows_a_way_round = WAYS_ROUND.iter().any(|word| help.to_lowercase().contains(word));
    match &finding.fix {
        Some(fix) if fix.safety == Safety::Safe => text += &format!("\n  the remedy: {}", one_line(&fix.summary)),
        Some(fix) => text += &format!("\n  {GUESS}: {}", one_line(&fix.summary)),
        None if help.is_empty() || shows_a_way_round => {}
        None => text += &format!("\n  {}", one_line(help)),
    }
    text + "\n\n"
}

fn to_reread(passages: &[DocCitation]) -> String {
    if passages.is_empty() {
        return String::new();
    }
    let mut text =
        "These passages cite what you changed. Read them again, and correct any that is no longer true.\n".to_owned();
    for DocCitation { passage, passage_text, referent, .. } in passages {
        let place = format!("{}:{}: cites {referent}", passage.path, passage.start.line);
        text += &format!("\n{}\n  | {}", one_line(&place), one_line(passage_text));
    }
    text
}

fn one_line(text: &str) -> String {
    let line = printable(&single_spaced(text)).into_owned();
    if line.len() > LINE_BYTES { format!("{}…", &line[..line.floor_char_boundary(LINE_BYTES)]) } else { line }
}
