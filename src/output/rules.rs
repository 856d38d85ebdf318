//! Rule declarations as text, for `explain` and the rule reference.

use crate::finding::Rule;

/// One line a rule.
pub fn list(rules: &[&Rule]) -> String {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    rules.iter().map(|rule| format!("{:width$}  {:8}  {}\n", rule.id, rule.severity, rule.summary)).collect()
}

/// Markdown, which also reads well in a terminal.
pub fn describe(rule: &Rule) -> String {
    let mut facts = format!("Severity: {}.", rule.severity);
    if let Some(number) = rule.number {
        facts += &format!(" Check {number}.");
    }
    if rule.opt_in {
        facts += " Off until `[rules]` gives it a severity.";
    }
    format!("## {}\n\n{} {facts}\n\n{}\n", rule.id, rule.summary, help(rule))
}

/// The explanation with its example, in Markdown.
pub fn help(rule: &Rule) -> String {
    match rule.example.trim_matches('\n') {
        "" => rule.explanation.trim().to_owned(),
        example => format!("{}\n\n````text\n{example}\n````", rule.explanation.trim()),
    }
}

/// The page `docs/rules.md`.
pub fn reference(rules: &[&Rule]) -> String {
    let row = |rule: &&Rule| {
        format!(
            "| [`{}`](#{}) | {} | {} |\n",
            rule.id,
            rule.id.replace('/', ""),
            rule.severity,
            rule.summary.replace('|', "\\|")
        )
    };
    let table: String = rules.iter().map(row).collect();
    let sections: Vec<_> = rules.iter().map(|rule| describe(rule)).collect();
    format!(
        "# Rules\n\n<!-- Written by `trueup explain --reference`. Edit the rule, not this page. -->\n<!-- trueup: ignore-file -->\n\n\
         | Rule | Severity | Finds |\n|---|---|---|\n{table}\n{}",
        sections.join("\n")
    )
}
