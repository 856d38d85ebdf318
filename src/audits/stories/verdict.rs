//! The state that a story's directory stands for: its stage's, or the one that a PASS verdict gives.

use jiff::Timestamp;

use super::config::Stories;
use super::layout::Story;
use super::loose_yaml;
use super::loose_yaml::LineKind;
use crate::base::repo_path;
use crate::formats::yaml::Node;
use crate::formats::{date, yaml};
use crate::snapshot::Snapshot;

const VERDICT_FILES: [&str; 2] = ["QA-VERIFY.yaml", "CHECKPOINT.yaml"];
/// Only these hold the story's verdict. Others of that name judge a code review or one sub-check.
const VERDICT_KEYS: [&str; 3] = ["verdict", "qa_verdict", "qa_verify_verdict"];
const QA_SECTION_PREFIX: &str = "qa_verif";

#[derive(Debug, Clone)]
pub struct ExpectedState {
    pub state: String,
    /// Why a person must confirm the state before it is written.
    pub review_reason: Option<String>,
}

#[derive(Debug, PartialEq)]
struct QaVerdict {
    word: String,
    timestamp: Option<Timestamp>,
}

impl QaVerdict {
    fn is_pass(&self) -> bool {
        self.word.eq_ignore_ascii_case("PASS")
    }
}

pub fn expected_state(story: &Story, snapshot: &Snapshot, config: &Stories) -> ExpectedState {
    let (directory, stage) = (&story.canonical.path, &config.stages()[story.canonical.rank]);
    let Some(passed_state) = &stage.passed_state else {
        return ExpectedState { state: stage.state.clone(), review_reason: None };
    };
    let (mut verdicts, mut unread) = (Vec::new(), None);
    for (path, entry) in snapshot.files_below(directory) {
        if entry.kind.is_file() && VERDICT_FILES.contains(&repo_path::file_name(path)) {
            let name = repo_path::strip_directory(path, directory).unwrap_or(path);
            match snapshot.text(path) {
                Ok(text) => verdicts.extend(read(text.as_str()).map(|verdict| (name, verdict))),
                Err(why) => unread = Some(why.about(name)),
            }
        }
    }
    let passes = verdicts.iter().filter(|(_, verdict)| verdict.is_pass());
    let Some((passing_file, pass)) = passes.max_by_key(|(_, verdict)| verdict.timestamp) else {
        return ExpectedState { state: stage.state.clone(), review_reason: unread };
    };
    // A knowledge base may never let a story leave the passed state, so any other verdict calls for a
    // review unless the PASS is known to be later.
    let disputes_the_pass = |other: &QaVerdict| {
        let is_overruled = matches!((other.timestamp, pass.timestamp), (Some(other), Some(pass)) if other < pass);
        !other.is_pass() && !is_overruled
    };
    let dispute = verdicts
        .iter()
        .find(|(_, verdict)| disputes_the_pass(verdict))
        .map(|(file, verdict)| format!("`{file}` says {}, and the PASS in `{passing_file}` is no later", verdict.word));
    ExpectedState { state: passed_state.clone(), review_reason: dispute.or(unread) }
}

fn read(source: &str) -> Option<QaVerdict> {
    let (word, timestamp) = match yaml::parse_documents(source, 0..source.len()) {
        Ok(documents) => {
            let word = documents.iter().find_map(verdict_in)?;
            (word, documents.iter().find_map(|document| text_of(document, "timestamp")))
        }
        Err(_) => {
            let fields = loose_yaml::fields(source);
            let first =
                |keys| loose_yaml::named(&fields, LineKind::TopLevel, keys).find_map(loose_yaml::LooseField::value);
            (first(&VERDICT_KEYS)?, first(&["timestamp"]))
        }
    };
    Some(QaVerdict { word, timestamp: timestamp.as_deref().and_then(date::moment) })
}

fn verdict_in(document: &Node) -> Option<String> {
    let is_qa_section = |key: &Node| key.as_str().is_some_and(|key| key.starts_with(QA_SECTION_PREFIX));
    let mut sections = document.pairs().iter().filter(|(key, _)| is_qa_section(key));
    let own = VERDICT_KEYS.iter().find_map(|key| text_of(document, key));
    own.or_else(|| sections.find_map(|(_, section)| text_of(section, "verdict")))
}

/// A key's value, unless it is blank or not text.
pub fn text_of(map: &Node, key: &str) -> Option<String> {
    map.text_field(key).map(|(_, text)| text.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_story_s_own_verdict_counts() {
        for (source, passes) in [
            ("verdict: ' pass '", Some(true)),
            ("qa_verdict: PASS", Some(true)),
            ("qa_verify_verdict: PASS", Some(true)),
            ("qa_verification:\n  verdict: PASS", Some(true)),
            ("---\ntitle: x\n---\nqa_verify: {verdict: PASS}", Some(true)),
            ("verdict: null\nqa_verdict: PASS", Some(true)),
            ("notes: [unclosed\nverdict: \"PASS\" # at last", Some(true)),
            ("coverage:\n  verdict: PASS\nverdict: FAIL", Some(false)),
            ("qa_verify: {verdict: PASS}\nqa_verdict: FAIL", Some(false)),
            ("verdict: CONDITIONAL PASS", Some(false)),
            ("verdict: PASSED", Some(false)),
            ("review_verdict: PASS\nreview_summary: {verdict: PASS}\nphases:\n- verdict: PASS", None),
            ("qa_verify:\n  coverage:\n    verdict: PASS", None),
            ("notes: [unclosed\ncoverage:\n  verdict: PASS\n# verdict: PASS", None),
        ] {
            assert_eq!(read(source).map(|verdict| verdict.is_pass()), passes, "{source}");
        }
    }
}
