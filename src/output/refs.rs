//! The answer of `trueup refs`, as text and as JSON. The JSON's fields are public interface.

use schemars::JsonSchema;
use serde::Serialize;

use super::palette::NOTE;
use crate::base::repo_path::to_lossy;
use crate::base::wording::{counted, printable};
use crate::finding::{CitingPassage, CitingPassages, DocCitation, Specificity};
use crate::formats::single_spaced;

pub fn text(found: &CitingPassages) -> String {
    let mut text = String::new();
    for passage in &found.passages {
        let Some(first) = passage.citations.first() else { continue };
        for citation in &passage.citations {
            let (path, start) = (&citation.location.path, citation.location.start);
            let (kind, written, referent) = (citation.kind, single_spaced(&citation.text), &citation.referent);
            let line = format!("{path}:{}:{}: {kind} `{written}` refers to {referent}", start.line, start.column);
            text += &format!("{}\n", printable(&line));
        }
        text.extend(first.passage_text.lines().map(|line| format!("  {NOTE}|{NOTE:#} {}\n", printable(line))));
        text += "\n";
    }
    text.extend(found.unchecked.iter().map(|sentence| format!("not searched: {}\n", printable(sentence))));
    match found.passages.len() {
        0 => text + "trueup: no doc cites it\n",
        count => text + &format!("trueup: {}\n", counted(count, "passage")),
    }
}

#[derive(Serialize)]
pub struct JsonRefs {
    /// The format's version, 1.
    version: u32,
    /// The most specific first.
    passages: Vec<JsonPassage>,
    /// What could not be read.
    unchecked: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct JsonPassage {
    path: String,
    line: usize,
    end_line: usize,
    /// Cut short if it is long.
    text: String,
    agent_doc: bool,
    /// What the most specific of its references names.
    cites: Specificity,
    references: Vec<JsonCitation>,
}

#[derive(Serialize, JsonSchema)]
struct JsonCitation {
    kind: &'static str,
    line: usize,
    column: usize,
    text: String,
    referent: String,
    /// The file or directory that it leads to.
    target: Option<String>,
}

impl From<&CitingPassages> for JsonRefs {
    fn from(found: &CitingPassages) -> Self {
        let passages = found.passages.iter().filter_map(json_passage).collect();
        Self { version: 1, passages, unchecked: found.unchecked.iter().map(|sentence| to_lossy(sentence)).collect() }
    }
}

pub fn json_passage(passage: &CitingPassage) -> Option<JsonPassage> {
    let first = passage.citations.first()?;
    Some(JsonPassage {
        path: to_lossy(&first.passage.path),
        line: first.passage.start.line,
        end_line: first.passage.end.line,
        text: first.passage_text.clone(),
        agent_doc: first.is_in_agent_doc,
        cites: passage.specificity,
        references: passage.citations.iter().map(json_citation).collect(),
    })
}

fn json_citation(citation: &DocCitation) -> JsonCitation {
    JsonCitation {
        kind: citation.kind,
        line: citation.location.start.line,
        column: citation.location.start.column,
        text: citation.text.clone(),
        referent: to_lossy(&citation.referent),
        target: citation.target.as_ref().map(|target| to_lossy(target.path())),
    }
}
