//! The subcommands and flags in a doc's commands, whatever their program.

use super::claim::{NameClaim, Setting};
use super::question::NameQuestion;
use crate::audits::docs::Doc;
use crate::audits::docs::references::{PLAIN_TEXT, SHELLS};
use crate::base::repo_path;
use crate::formats::markdown::{Block, BlockKind, InlineKind};
use crate::formats::shell::{Interpreter, Word, launched_by};
use crate::formats::span_of;

/// Subcommands seldom nest deeper.
const DEEPEST_SUBCOMMAND: usize = 3;
/// The usual libraries give every program these.
const BUILT_IN: [&str; 6] = ["--help", "--install-completion", "--show-completion", "--version", "completion", "help"];

pub fn of(doc: &Doc) -> Vec<NameClaim> {
    let mut claims = Vec::new();
    for text in doc.markdown.blocks.iter().flat_map(|block| command_lines(doc, block)) {
        // The spaces keep every word at its place.
        let line = text.replace("\\\r\n", "   ").replace("\\\n", "  ").replace(['\r', '\n'], " ");
        for command in Interpreter::for_docs().line(&line) {
            let words: Vec<_> = [command.program].into_iter().chain(command.arguments).collect();
            claims.extend(in_command(doc, launched_by(&words).unwrap_or(&words), span_of(text, doc.source()).start));
        }
    }
    claims
}

/// Each with the lines that continue it.
fn command_lines<'d>(doc: &'d Doc, block: &Block) -> Vec<&'d str> {
    let BlockKind::Code { language } = &block.kind else {
        return block
            .inlines_of(InlineKind::Code)
            .map(|code| doc.at(&code.span))
            .filter(|it| it.contains(' '))
            .collect();
    };
    if !SHELLS.contains(&language.as_str()) && !PLAIN_TEXT.contains(&language.as_str()) {
        return Vec::new();
    }
    let commands = block.inlines.split_inclusive(|line| !doc.at(&line.span).ends_with('\\'));
    let mut lines: Vec<_> =
        commands.filter_map(|it| Some(doc.at(&(it.first()?.span.start..it.last()?.span.end)))).collect();
    // Where commands follow a prompt, the other lines are their output.
    let has_a_prompt = |line: &&str| line.trim_start().starts_with("$ ");
    if lines.iter().any(has_a_prompt) {
        lines.retain(has_a_prompt);
    }
    lines
}

/// The spans of the words count from `offset`.
fn in_command(doc: &Doc, words: &[Word], offset: usize) -> Vec<NameClaim> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let name = repo_path::file_name(program.as_str()).split('@').next().unwrap_or_default();
    let (mut claims, mut parent, mut may_be_a_subcommand) = (Vec::new(), None, true);
    for (depth, word) in arguments.iter().take_while(|word| word.as_str() != "--").enumerate() {
        let text = word.as_str().split('=').next().unwrap_or_default();
        let span = offset + word.span.start..offset + word.span.start + text.len();
        let setting = Setting::Command { program: name.to_owned(), parent: parent.map(str::to_owned) };
        may_be_a_subcommand &= depth < DEEPEST_SUBCOMMAND && is_a_name(word.as_str());
        if doc.at(&span) != text || BUILT_IN.contains(&text) {
            may_be_a_subcommand = false;
        } else if may_be_a_subcommand {
            let life_span = offset + program.span.start..span.end;
            claims.push(NameClaim { span, life_span, question: NameQuestion::Subcommand(text.to_owned()), setting });
            parent = Some(text);
        } else if let Some(flag) = text.strip_prefix("--").filter(|flag| is_a_name(flag)) {
            claims.push(NameClaim::new(span, NameQuestion::Flag(flag.to_owned()), setting));
        }
    }
    claims
}

fn is_a_name(text: &str) -> bool {
    text.len() > 1
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.ends_with(|last: char| last.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_'))
}
