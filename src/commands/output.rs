//! Reading the problems that a command reports. Paths are as the command wrote them.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::base::text::Position;
use crate::finding::Severity;
use crate::formats::json;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct ReportedProblem {
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1. `None` for the whole line.
    pub column: Option<usize>,
    pub end: Option<Position>,
    /// The tool's own name for the check.
    pub code: Option<String>,
    pub message: String,
    /// Set if the tool grades its results.
    pub severity: Option<Severity>,
}

/// Each way to read `file:line:column: message` or `file:line: message`, since a name may hold a colon.
pub(super) fn readings_of_line(line: &str) -> impl Iterator<Item = ReportedProblem> {
    let line = line.trim();
    let reading = move |(colon, _)| {
        let (line_number, rest) = leading_number(&line[colon + 1..])?;
        let (column, message) = match leading_number(rest) {
            Some((column, message)) => (real_column(column), message.trim()),
            None => (None, rest.trim()),
        };
        if message.is_empty() {
            return None;
        }
        Some(ReportedProblem {
            path: line[..colon].to_owned(),
            line: line_number,
            column,
            end: None,
            code: None,
            message: message.to_owned(),
            severity: None,
        })
    };
    line.match_indices(':').take(8).filter_map(reading)
}

/// Some tools write column 0 when they know only the line.
fn real_column(written: usize) -> Option<usize> {
    if written == 0 { None } else { Some(written) }
}

/// Digits that end at a colon or a space, and what follows that.
fn leading_number(text: &str) -> Option<(usize, &str)> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest.strip_prefix([':', ' '])?))
}

/// The open results of a SARIF log. It is read loosely, since few tools follow the schema to the letter.
pub(super) fn sarif_problems(log: &str) -> Result<Vec<ReportedProblem>> {
    let log = json::value(log.trim_start_matches('\u{FEFF}')).map_err(anyhow::Error::msg)?;
    let mut problems = Vec::new();
    for run in log["runs"].as_array().context("it has no `runs`")? {
        let rules: rustc_hash::FxHashMap<_, _> = items(&run["tool"]["driver"]["rules"])
            .iter()
            .filter_map(|rule| Some((rule["id"].as_str()?, rule)))
            .collect();
        for result in items(&run["results"]).iter().filter(|result| is_open(result)) {
            let code = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
            let by_index = || run["tool"]["driver"]["rules"].get(number(&result["ruleIndex"])?);
            let rule = code.and_then(|code| rules.get(code).copied()).or_else(by_index).unwrap_or(&Value::Null);
            let code = code.or(rule["id"].as_str());
            let place = &result["locations"][0]["physicalLocation"];
            let region = &place["region"];
            let line = number(&region["startLine"]).unwrap_or(1);
            let level = result["level"].as_str().or(rule["defaultConfiguration"]["level"].as_str());
            problems.push(ReportedProblem {
                path: artifact_path(&place["artifactLocation"], run),
                line,
                column: number(&region["startColumn"]).and_then(real_column),
                end: number(&region["endColumn"])
                    .map(|column| Position { line: number(&region["endLine"]).unwrap_or(line), column }),
                code: code.map(str::to_owned),
                message: message_text(&result["message"], rule),
                severity: Some(match level.map(|level| level.trim().to_lowercase()).as_deref() {
                    Some("error") => Severity::High,
                    Some("note") => Severity::Low,
                    Some("none") => Severity::Note,
                    _ => Severity::Medium,
                }),
            });
        }
    }
    Ok(problems)
}

fn message_text(message: &Value, rule: &Value) -> String {
    let by_id = message["id"].as_str().map_or(&Value::Null, |id| &rule["messageStrings"][id]["text"]);
    let forms = [&message["text"], &message["markdown"], by_id, &rule["shortDescription"]["text"]];
    let text = forms.into_iter().find_map(Value::as_str).unwrap_or("reported with no message");
    // Many tools quote code without doubling its braces. Such a text is left as it is.
    with_arguments(text, items(&message["arguments"])).unwrap_or_else(|| text.to_owned())
}

/// Fills in `{0}` and undoubles braces. `None` if the text has any other brace.
fn with_arguments(text: &str, arguments: &[Value]) -> Option<String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['{', '}']) {
        filled += &rest[..at];
        rest = &rest[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            filled += &rest[..1];
            rest = &rest[2..];
        } else {
            let (index, after) = rest.strip_prefix('{')?.split_once('}')?;
            filled += arguments.get(index.parse::<usize>().ok()?)?.as_str()?;
            rest = after;
        }
    }
    Some(filled + rest)
}

/// Whether a result is a problem that is neither gone nor suppressed.
fn is_open(result: &Value) -> bool {
    let is_accepted = |suppression: &Value| suppression["status"].as_str().is_none_or(|status| status == "accepted");
    !matches!(result["kind"].as_str(), Some("pass" | "notApplicable"))
        && result["baselineState"] != "absent"
        && !items(&result["suppressions"]).iter().any(is_accepted)
}

fn artifact_path(location: &Value, run: &Value) -> String {
    let listed = || Some(&run["artifacts"].get(number(&location["index"])?)?["location"]);
    let location = if location["uri"].is_string() { location } else { listed().unwrap_or(location) };
    let uri = location["uri"].as_str().unwrap_or_default();
    let base = location["uriBaseId"].as_str().and_then(|id| run["originalUriBaseIds"][id]["uri"].as_str());
    let is_relative = !uri.is_empty() && !uri.starts_with('/') && !uri.starts_with("file:");
    let uri = match base {
        Some(base) if is_relative => format!("{}/{uri}", base.trim_end_matches('/')),
        _ => uri.to_owned(),
    };
    let path =
        ["file://localhost", "file://", "file:"].iter().find_map(|scheme| uri.strip_prefix(scheme)).unwrap_or(&uri);
    // `file:///C:/a` names `C:/a`.
    let path = match path.strip_prefix('/') {
        Some(rest) if rest.get(1..3) == Some(":/") => rest,
        _ => path,
    };
    crate::base::repo_path::from_bytes(&percent_encoding::percent_decode_str(path).collect::<Vec<_>>()).into_owned()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn lines_are_read_with_and_without_a_column() {
        let read = |line| -> Vec<_> {
            readings_of_line(line)
                .map(|it| format!("{}|{}|{}|{}", it.path, it.line, it.column.unwrap_or(0), it.message))
                .collect()
        };
        assert_eq!(read("a.sh:3:7: warning: quote it\r")[0], "a.sh|3|7|warning: quote it");
        assert_eq!(read("a.py:3: error: bad"), ["a.py|3|0|error: bad"]);
        assert_eq!(read("a.md:12 MD013 too long"), ["a.md|12|0|MD013 too long"]);
        assert_eq!(read("a.py:3: 2 blank lines"), ["a.py|3|0|2 blank lines"]);
        assert_eq!(read(r"C:\src\a.c:1:2: no")[0], r"C:\src\a.c|1|2|no");
        assert!(read("Found 3 errors: see above").is_empty());
    }

    #[test]
    fn a_message_is_filled_in_only_if_it_follows_the_standard() {
        let read = |text: &str| message_text(&serde_json::json!({"text": text, "arguments": ["x"]}), &Value::Null);
        assert_eq!(read("{0} is unused in {{a}}"), "x is unused in {a}");
        assert_eq!(read("write {a: {b: 1}}"), "write {a: {b: 1}}");
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn a_written_line_is_among_its_readings(path in "[a-zé][a-z0-9é:/ ]{0,6}", line in 1_usize.., column in 1_usize.., message in "[a-z][ -~]{0,9}[a-z]") {
            let written = format!("{path}:{line}:{column}: {message}");
            prop_assert!(readings_of_line(&written).any(|it| it.path == path && it.line == line && it.column == Some(column) && it.message == message));
        }
    }
}
