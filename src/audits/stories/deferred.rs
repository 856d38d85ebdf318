//! Writes to the knowledge base that an agent could not make, and left in a file.

use jiff::civil::Date;

use super::config::Stories;
use super::loose_yaml;
use super::loose_yaml::{LineKind, LooseField};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::base::wording::counted;
use crate::finding::{Finding, Location, Rule, Severity};
use crate::formats::{date, span_of, yaml};
use crate::snapshot::Snapshot;

pub static RULE: Rule = Rule {
    id: "stories/deferred-write",
    severity: Severity::Medium,
    summary: "A file holds writes that never reached the knowledge base.",
    explanation: "An agent that cannot reach the knowledge base leaves its writes in `DEFERRED-KB-WRITES.yaml`, and \
        the knowledge base is incomplete until someone applies them. Each such file under an epic is one finding, with \
        its story, age and reason, whether or not it is valid YAML. The payloads have no fixed form, so there is no \
        fix: apply them, then delete the file or set its top-level `status` to `flushed`, which makes it a note.",
    example: "# plans/future/platform/backlog/CART-12/DEFERRED-KB-WRITES.yaml\ndeferred_at: 2030-01-08\nreason: no connection",
    ..Rule::DEFAULTS
};

const FILE_NAME: &str = "DEFERRED-KB-WRITES.yaml";
const DATE_KEYS: [&str; 9] = [
    "deferred_at",
    "generated_at",
    "generated",
    "created_at",
    "created",
    "timestamp",
    "attempted_at",
    "updated_at",
    "updated",
];

#[derive(Debug)]
pub struct DeferredFile {
    pub location: Location,
    pub story: Option<String>,
    /// In days.
    pub age: Option<i32>,
    pub reason: Option<String>,
    /// Whether its `status` says that the writes have since been made.
    pub flushed: bool,
    /// Why it is not YAML, or could not be read.
    pub fault: Option<FileFault>,
}

#[derive(Debug)]
pub enum FileFault {
    InvalidYaml { line: usize, message: String },
    Unread(String),
}

/// The files under an epic for which `is_wanted` holds.
pub fn find(
    epic: &str,
    snapshot: &Snapshot,
    config: &Stories,
    today: Date,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<DeferredFile> {
    let files = snapshot
        .files_below(epic)
        .filter(|(path, entry)| entry.kind.is_file() && repo_path::file_name(path) == FILE_NAME);
    let read = |path: &str| {
        let mut deferred = match snapshot.text(path) {
            Ok(text) => DeferredFile::parse(path, &text, today),
            Err(why) => DeferredFile {
                fault: Some(FileFault::Unread(why.to_string())),
                ..DeferredFile::parse(path, &"".into(), today)
            },
        };
        let enclosing = repo_path::strip_directory(path, epic)?.split('/').find(|name| config.is_id(name));
        deferred.story = deferred.story.or(enclosing.map(str::to_owned));
        let is_covered = [deferred.story.as_deref(), enclosing].iter().any(|id| config.covers(id.unwrap_or_default()));
        if is_covered { Some(deferred) } else { None }
    };
    files.map(|(path, _)| path).filter(|path| is_wanted(path)).filter_map(read).collect()
}

impl DeferredFile {
    fn parse(path: &str, text: &Text, today: Date) -> Self {
        let source = text.as_str();
        let fields = loose_yaml::fields(source);
        let named = |line_kind, keys| loose_yaml::named(&fields, line_kind, keys);
        let dated = named(LineKind::TopLevel, &DATE_KEYS)
            .chain(named(LineKind::Indented, &DATE_KEYS))
            .chain(named(LineKind::Comment, &["Generated", "Date", "Created", "Generated at"]))
            .find_map(|field| Some((field, date::read(&field.value()?)?)));
        let reason = named(LineKind::TopLevel, &["reason"])
            .chain(named(LineKind::Indented, &["reason", "failure_reason", "reason_deferred"]))
            .chain(named(LineKind::Comment, &["Reason"]))
            .find_map(LooseField::value);
        let story_ids = fields.iter().filter(|field| field.key == "story_id" && field.line_kind != LineKind::Comment);
        let status = named(LineKind::TopLevel, &["status"]).find_map(LooseField::value);
        let line_of = |offset| text.position(offset).line;
        Self {
            location: match dated {
                Some((field, _)) => Location::line(path, text, line_of(span_of(field.onward, source).start)),
                None => Location::file(path),
            },
            story: story_ids.filter_map(LooseField::value).find(|id| !id.contains(' ')),
            age: dated.map(|(_, date)| (today - date).get_days()),
            reason,
            flushed: status.is_some_and(|status| status.eq_ignore_ascii_case("flushed")),
            fault: yaml::parse_documents(source, 0..source.len())
                .err()
                .map(|error| FileFault::InvalidYaml { line: line_of(error.offset), message: error.message }),
        }
    }

    /// Such as `10 days`.
    pub fn age_in_words(&self) -> String {
        match self.age.map(usize::try_from) {
            Some(Ok(days)) => counted(days, "day"),
            Some(Err(_)) => "dated in the future".to_owned(),
            None => "unknown".to_owned(),
        }
    }

    pub fn finding(&self) -> Finding {
        let subject = self.story.as_deref().unwrap_or(FILE_NAME);
        let writes = self.story.as_ref().map_or_else(|| "writes".to_owned(), |story| format!("writes for {story}"));
        if self.flushed {
            let message = format!("the deferred {writes} were processed, so this file can go");
            return Finding::new(&RULE, self.location.clone(), subject, message).with_severity(Severity::Note);
        }
        let age = match self.age {
            Some(0..) => format!("{} old", self.age_in_words()),
            Some(_) => self.age_in_words(),
            None => "of unknown age".to_owned(),
        };
        let mut message = format!("deferred {writes}, {age}, have not reached the knowledge base");
        message.extend(self.reason.iter().map(|reason| format!("\nreason: {reason}")));
        message.extend(self.fault.iter().map(|fault| match fault {
            FileFault::InvalidYaml { line, message } => format!("\nthe file is invalid YAML (line {line}: {message})"),
            FileFault::Unread(why) => format!("\nthe file was not read: {why}"),
        }));
        Finding::new(&RULE, self.location.clone(), subject, message)
            .with_help("apply the writes by hand, then delete the file or give it `status: flushed`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> DeferredFile {
        DeferredFile::parse(FILE_NAME, &source.into(), jiff::civil::date(2030, 1, 20))
    }

    #[test]
    fn the_date_comes_from_the_best_key_in_the_best_place() {
        for (source, age) in [
            ("updated: 2030-01-19\ndeferred_at: '2030-01-10T23:30:00-07:00'", Some(10)),
            ("a:\n  deferred_at: 2030-01-10\nupdated: 2030-01-19", Some(1)),
            ("# Generated: 2030-01-01\nentries:\n- timestamp: 2030-01-18T00:00:00.250Z", Some(2)),
            ("generated: true\n# Date: 2030-01-17", Some(3)),
            ("deferred_at: January 16, 2030", Some(4)),
            ("deferred_at: 01/02/2030", None),
            ("retry_after: 2030-01-10", None),
        ] {
            assert_eq!(parse(source).age, age, "{source}");
        }
    }

    #[test]
    fn a_file_that_is_not_yaml_still_gives_its_facts() {
        let deferred = parse(
            "---\ncreated: 2030-01-15\n---\n# Reason: none given\n```sql\n```\n  - story_id: from the entry\n  - story_id: CART-7\n    failure_reason: no socket\n",
        );
        assert!(matches!(deferred.fault, Some(FileFault::InvalidYaml { .. })));
        assert_eq!(
            (deferred.age, deferred.story.as_deref(), deferred.reason.as_deref()),
            (Some(5), Some("CART-7"), Some("no socket"))
        );
    }
}
