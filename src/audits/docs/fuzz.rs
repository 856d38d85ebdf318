//! Random text through every parser that the docs audit rests on. `PROPTEST_CASES` makes a long run.

use proptest::prelude::*;

use super::mention::Mention;
use super::references::References;
use super::{Doc, DocKind};
use crate::base::text::Text;
use crate::formats::slugs::SlugStyle;
use crate::formats::{anchors, diagram, glob, script_config, shell, span_of, yaml};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n\n", "\r\n", "\r", " ", "  ", "\t", "\u{a0}", "`", "```", "```sh\n", "---\n", "# ", "- ", "1. ", "> ",
    "|", "|---|", "[", "]", "](", "(", ")", "]: ", "![", "<", ">", "<a href=", "<h2>", "</h2>", "<!--", "-->", "\"",
    "'", "\\", "*", "**", "~~", "{", "}", ",", "#", ":", "=", ":=", "&&", ";", "$", "$(", "${CLAUDE_SKILL_DIR}/",
    "@", "%", "%2", "├── ", "└── ", "│   ", "📁", "é", "İ", "src/", "a.ts", "./", "../", "/", ".", "npm run ",
    "pnpm --filter ", "--bin=", "-p", "make ", "cargo run ", "cd ", "<<EOF", "2>", "paths:", "include ", "define ",
    "alias ", "tasks:", "&a ", "*a", "never ", "e.g. ", "x", "python -m ", "pytest ", "a.py::", "tox -e ", "./gradlew :", "{/*", "*/}", "<Note>", "</Note>", "!!! ", "<pre>", " srcset=",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::base::property::repeatable())]

    #[test]
    fn every_reference_lies_in_its_doc(source in text()) {
        let doc = Doc::new("AGENTS.md", DocKind::Agent, source.as_str().into());
        let references = References::of(&doc);
        for reference in &references.paths {
            prop_assert!(doc.source().get(reference.subject.clone()).is_some() && doc.source().get(reference.written.clone()).is_some());
            prop_assert!(reference.subject.start <= reference.written.start && reference.written.end <= reference.subject.end);
            Mention::of(&doc, &reference.subject);
        }
        for invocation in &references.invocations {
            prop_assert!(doc.source().get(invocation.subject.clone()).is_some() && doc.source().get(invocation.name.clone()).is_some());
            Mention::of(&doc, &invocation.subject);
        }
        prop_assert!(SlugStyle::ALL.iter().flat_map(|style| anchors::of(&doc.markdown, doc.source(), *style)).all(|anchor| *anchor == anchor.to_lowercase()));
        prop_assert!(doc.markdown.comments(doc.source()).iter().all(|comment| doc.at(comment).contains(['<', '*'])));
    }

    #[test]
    fn shell_words_and_tree_entries_come_in_order(source in text()) {
        let words: Vec<_> = shell::parse_line(&source).into_iter().flat_map(|command| command.words).collect();
        prop_assert!(words.iter().all(|word| source.get(word.span.clone()).is_some()) && words.is_sorted_by(|a, b| a.span.end <= b.span.start));
        let entries = diagram::parse(&source, source.lines().map(|line| span_of(line, &source)));
        prop_assert!(entries.iter().enumerate().all(|(index, entry)| entry.parent.is_none_or(|parent| parent < index) && !entry.span.is_empty()));
    }

    #[test]
    fn globs_and_yaml_take_any_text(source in text()) {
        prop_assert!(glob::expand_braces(&source).is_none_or(|spellings| !spellings.is_empty()));
        prop_assert!(glob::Glob::new(&source).is_none_or(|glob| source.starts_with(glob.prefix())));
        prop_assert!(script_config::parse(&source).descendants().all(|node| source.get(node.span.clone()).is_some()));
        match yaml::parse(&source) {
            Ok(node) => prop_assert!(source.get(node.span).is_some()),
            Err(error) => prop_assert!(source.is_char_boundary(error.offset)),
        }
    }

    #[test]
    fn an_empty_edit_gives_back_any_bytes(bytes in prop::collection::vec(prop::sample::select(&b"\0\r\na\xC3\xA9\xFF\xFE\xD8\xEF\xBB\xBF"[..]), 0..12), at in 0..12_usize) {
        let text = Text::decode(bytes.clone());
        let at = text.as_str().floor_char_boundary(at);
        prop_assert_eq!(text.splice(&[(at..at, "")]).unwrap(), bytes);
    }
}
