//! Markdown, for a step summary or a comment. A repository's text never becomes markup.

use super::{advice, tally, worst_first};
use crate::base::wording::{counted, printable, printable_lines};
use crate::finding::{Finding, Report};

pub fn render(report: &Report, fix_command: &str) -> String {
    render_within(report, fix_command, &[], usize::MAX)
}

/// With `remarks` under the heading, and as many findings as fit in `most_bytes`.
pub fn render_within(report: &Report, fix_command: &str, remarks: &[String], most_bytes: usize) -> String {
    const ROOM_FOR_CLOSING_LINES: usize = 256;
    let verdict = if report.passed() { "passed" } else { "failed" };
    let mut page = format!("## trueup {verdict}: {}\n", tally(report));
    page.extend(remarks.iter().map(|remark| format!("\n{}\n", prose(remark))));

    let room = most_bytes.saturating_sub(page.len() + ROOM_FOR_CLOSING_LINES);
    let skips = list_within(report.skips().iter().map(skip), room / 4);
    let findings = worst_first(report).into_iter().map(|found| finding(found, fix_command));
    let findings = list_within(findings, room - skips.len().min(room));
    if !findings.is_empty() {
        page += &format!("\n{findings}");
    }
    if !skips.is_empty() {
        page += &format!("\n### Not checked\n\n{skips}");
    }
    page
}

fn list_within(items: impl ExactSizeIterator<Item = String>, most_bytes: usize) -> String {
    let total = items.len();
    let mut list = String::new();
    for (listed, item) in items.enumerate() {
        if list.len() + item.len() > most_bytes {
            return format!("{list}- {} did not fit here; the log has all.\n", counted(total - listed, "more item"));
        }
        list += &item;
    }
    list
}

/// One item of a list.
fn finding(finding: &Finding, fix_command: &str) -> String {
    let place = code(&format!("{}:{}", finding.location.path, finding.location.start.line));
    let (headline, detail) = finding.message.split_once('\n').unwrap_or((&finding.message, ""));
    let mut item = format!("- **{}** {place}: {} ({})\n", finding.severity, prose(headline), code(finding.rule.id));
    if !detail.trim().is_empty() {
        item.extend(code_block(detail).lines().map(|line| format!("  {line}\n")));
    }
    item.extend(advice(finding, fix_command).map(|advice| format!("  - {}\n", prose(&advice))));
    item
}

fn skip((reason, rules): &(&str, Vec<&str>)) -> String {
    let names: Vec<_> = rules.iter().map(|rule| code(rule)).collect();
    format!("- {}: {}\n", names.join(", "), prose(reason))
}

/// One of our messages on one line: what it has in backticks is code, and the rest is plain text.
pub fn prose(message: &str) -> String {
    if message.contains("``") || message.matches('`').count() % 2 == 1 {
        return escape(message);
    }
    let forms = [escape, code].into_iter().cycle();
    message.split('`').zip(forms).map(|(part, form)| form(part)).collect()
}

/// Any text as plain text on one line.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in printable(text).chars() {
        if r"\`*_[]<>&~|$#@".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped.replace("://", r"\://").replace("www.", r"www\.")
}

/// Any text as a code span.
pub fn code(text: &str) -> String {
    let ticks = backticks_around(text, 1);
    let padding = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{padding}{}{padding}{ticks}", printable(text))
}

/// Any lines as a fenced block.
pub fn code_block(text: &str) -> String {
    let fence = backticks_around(text, 3);
    format!("{fence}text\n{}\n{fence}\n", printable_lines(text))
}

/// A run of backticks that nothing in `text` can close.
fn backticks_around(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn any_text_stays_text(text in "([a-c `*_<>&~|$#!\\[\\]()\\\\\n]|<b>|&lt;|\\[a\\]\\(b\\)){0,24}") {
            let page = format!("x {} x {} x\n\n{}", prose(&text), code(&text), code_block(&text));
            let markup: Vec<_> = Parser::new_ext(&page, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH)
                .filter(|event| !matches!(event, Event::Text(_) | Event::Code(_)))
                .collect();
            let is_plain = matches!(
                markup[..],
                [Event::Start(Tag::Paragraph), _, Event::Start(Tag::CodeBlock(_)), Event::End(TagEnd::CodeBlock)]
            );
            prop_assert!(is_plain, "{page}");
        }
    }
}
