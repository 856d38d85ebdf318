use super::note_if;
use crate::audits::tracks::model::file::Problems;
use crate::base::repo_path;
use crate::finding::{Finding, Outcome, Rule};

pub static UNPARSABLE: Rule = Rule {
    id: "tracks/unparsable",
    number: Some("X.1"),
    summary: "A state file or one of its entries does not parse, or holds conflict markers.",
    explanation: "Kiloforge passes over what it cannot read, so the track or its dependencies vanish without a word. \
        The usual cause is an unquoted `: ` in a sentence. Everything else is still audited, and no fix touches the \
        broken part. It is a note in a finished track's `track.yaml`, and in a file that the layout does not use.",
    example: "title: Billing: retry failed invoices",
    ..Rule::DEFAULTS
};

pub fn report(problems: &Problems, outcome: &mut Outcome) {
    for flaw in &problems.flaws {
        let message = format!("`{}` does not parse: {}", repo_path::file_name(&flaw.location.path), flaw.cause);
        let help = match &flaw.cause {
            cause if cause.contains("mapping values") => "put the value in quotes, since it holds `: `",
            cause if cause.contains("merge") => "finish the merge: keep the right lines and delete the markers",
            _ => "correct it by hand; until then Kiloforge ignores it",
        };
        let finding = Finding::new(&UNPARSABLE, flaw.location.clone(), &flaw.subject, message).with_help(help);
        outcome.report(note_if(!flaw.matters, finding));
    }
    problems.unread.iter().for_each(|reason| outcome.skip(&UNPARSABLE, reason));
}
