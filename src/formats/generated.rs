//! The parts of a file that say that a program writes them.

use super::markdown::{BlockKind, Document, is_markdown};
use super::{Span, span_of};

/// A header stands within this many blocks of Markdown, comments aside, or this many lines of another file.
const TOP_BLOCKS: usize = 3;
const TOP_LINES: usize = 12;

const COMMENT_STARTS: [&str; 9] = ["#", "//", "/*", "*", "--", ";", "\"$comment\"", "\"_comment\"", "\"//\""];
const NAMES_FOR_A_FILE: [&str; 7] = ["file", "page", "doc", "document", "documentation", "readme", "reference"];
/// What may stand between "this file" and "generated".
const LINKING_WORDS: [&str; 9] =
    ["is", "was", "has", "been", "gets", "auto", "automatically", "machine", "programmatically"];
const LABELS: [&str; 7] = ["warning", "note", "notice", "important", "caution", "code", "file"];
/// After any other word, "generated" describes something else, as in "Generated clients live in `gen/`".
const AFTER_GENERATED: [&str; 9] = ["by", "from", "with", "using", "via", "automatically", "file", "do", "don"];
/// What an agent writes once, people go on to edit.
const AGENTS: [&str; 11] =
    ["ai", "llm", "claude", "codex", "copilot", "cursor", "gemini", "gpt", "chatgpt", "assistant", "init"];
const INVITATIONS: [&str; 4] = ["feel free", "safe to edit", "edit freely", "as needed"];
const PROHIBITIONS: [&str; 8] =
    ["not edit", "don t edit", "never edit", "not modify", "or modify", "not be edited", "overwritten", "will be lost"];
const SECTION_WORDS: [&str; 6] = ["generated", "autogen", "toc", "cog", "include", "embed"];
const END_WORDS: [&str; 2] = ["end", "stop"];

#[derive(Debug, Default, PartialEq)]
pub struct GeneratedParts {
    pub is_whole_file: bool,
    /// Each from its opening marker to its closing one.
    pub sections: Vec<Span>,
}

impl GeneratedParts {
    pub fn of(path: &str, source: &str) -> Self {
        if is_markdown(path) {
            return Self::of_markdown(source);
        }
        Self { is_whole_file: has_a_header_comment(source.lines().take(TOP_LINES)), sections: Vec::new() }
    }

    fn of_markdown(source: &str) -> Self {
        let document = Document::parse(source);
        let comments = comments(&document, source);
        let sections = sections(&comments, source);
        let is_outside_sections = |span: &Span| !sections.iter().any(|section| section.contains(&span.start));

        let visible: Vec<_> = document.blocks.iter().filter(|block| block.kind != BlockKind::Html).collect();
        let starts_a_section = |kind: &BlockKind| matches!(kind, BlockKind::Heading { level: 2.., .. });
        let below_the_top = visible
            .iter()
            .enumerate()
            .skip(1)
            .find(|(index, block)| *index >= TOP_BLOCKS || starts_a_section(&block.kind));
        let top_end = below_the_top.map_or(source.len(), |(_, block)| block.span.start);
        let is_at_the_top = |span: &Span| span.start < top_end && is_outside_sections(span);

        let mut top_comments = comments.iter().filter(|span| is_at_the_top(span));
        let mut top_text = visible.iter().enumerate().filter(|(_, block)| is_at_the_top(&block.span));
        let is_whole_file = document.front_matter.clone().is_some_and(|yaml| front_matter_says_so(&source[yaml]))
            || top_comments.any(|span| Notice::new(&source[span.clone()]).is_a_header_comment())
            || top_text.any(|(index, block)| {
                let notice = Notice::new(&source[block.span.clone()]);
                block.kind == BlockKind::Paragraph
                    && if index == 0 { notice.is_a_header() } else { notice.is_explicit() }
            });
        Self { is_whole_file, sections }
    }
}

fn has_a_header_comment<'s>(lines: impl Iterator<Item = &'s str>) -> bool {
    let is_a_comment = |line: &&str| COMMENT_STARTS.iter().any(|start| line.trim_start().starts_with(start));
    Notice::new(&lines.filter(is_a_comment).collect::<Vec<_>>().join(";")).is_a_header_comment()
}

fn front_matter_says_so(yaml: &str) -> bool {
    let is_a_flag = |line: &str| matches!(words(line).trim(), "generated true" | "auto generated true");
    yaml.lines().any(is_a_flag) || has_a_header_comment(yaml.lines().filter(|line| line.starts_with('#')))
}

/// Those of HTML and of MDX, and link definitions such as `[//]: # (text)`, in order.
fn comments(document: &Document, source: &str) -> Vec<Span> {
    let mut comments = document.comments(source);
    for block in document.blocks.iter().filter(|block| block.kind == BlockKind::Paragraph) {
        let text = &source[block.span.clone()];
        for (start, _) in text.match_indices("{/*").filter(|(start, _)| *start == 0 || text[..*start].ends_with('\n')) {
            let comment = text[start..].split_inclusive("*/}").next().unwrap_or_default();
            comments.push(span_of(comment, source));
        }
    }
    for link in document.links.iter().filter(|link| link.block.is_none() && link.destination == "#") {
        comments.push(span_of(source[link.span.end..].lines().next().unwrap_or(&source[source.len()..]), source));
    }
    comments.sort_by_key(|span| span.start);
    comments
}

/// A closing marker repeats words of its opening one, as `<!-- END toc -->` does.
fn sections(comments: &[Span], source: &str) -> Vec<Span> {
    /// Keeps the search linear in a file of nothing but markers.
    const DEEPEST_NESTING: usize = 8;
    let mut sections = Vec::new();
    let mut open: Vec<(usize, Notice)> = Vec::new();
    for span in comments {
        let notice = Notice::new(&source[span.clone()]);
        let is_closed_by_this = |(_, opening): &(usize, Notice)| notice.closes(opening);
        if let Some(depth) = open.iter().rev().take(DEEPEST_NESTING).position(is_closed_by_this) {
            let position = open.len() - 1 - depth;
            sections.push(open[position].0..span.end);
            open.truncate(position);
        } else if notice.may_open_a_section() {
            open.push((span.start, notice));
        }
    }
    let covers_the_rest = |notice: &Notice| notice.has("below") && (notice.has("generated") || notice.forbids_edits());
    sections.extend(open.iter().find(|(_, notice)| covers_the_rest(notice)).map(|(start, _)| *start..source.len()));
    sections
}

/// In lower case, with a space on either side of each.
fn words(text: &str) -> String {
    let text = text.to_lowercase().replace("autogenerated", "auto generated").replace("tocstop", "toc stop");
    let words = text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + word + " ")
}

/// A comment or a paragraph.
struct Notice<'s> {
    text: &'s str,
    words: String,
}

impl<'s> Notice<'s> {
    fn new(text: &'s str) -> Self {
        Self { text, words: words(text) }
    }

    fn has(&self, phrase: &str) -> bool {
        self.words.contains(&format!(" {phrase} "))
    }

    fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.has(phrase))
    }

    fn clauses(&self) -> impl Iterator<Item = String> {
        self.text.split(['.', '!', ':', ';', ',', '|', '(', '—', '–']).flat_map(|part| part.split(" - ")).map(words)
    }

    fn forbids_edits(&self) -> bool {
        self.has_any(&PROHIBITIONS)
    }

    /// In a comment, "Do not edit" is enough.
    fn is_a_header_comment(&self) -> bool {
        let forbids_all_edits = |clause: String| {
            let rest = clause.split_once(" do not edit ").map(|(_, rest)| rest.replace("this file ", ""));
            rest.is_some_and(|rest| matches!(rest.trim(), "" | "directly" | "manually" | "by hand"))
        };
        let is_about_a_part = self.has_any(&["section", "block", "below"]);
        self.is_a_header() || (!is_about_a_part && self.clauses().any(forbids_all_edits))
    }

    fn is_a_header(&self) -> bool {
        let is_marked = self.text.split_whitespace().any(|word| word.trim_end_matches(['.', ':']) == "@generated");
        let opens_so = self.clauses().any(|clause| opens_with_generated(&clause));
        is_marked || self.is_explicit() || (opens_so && !self.was_written_once())
    }

    /// Below a title, "Generated from …" may only say how the first draft came about.
    fn is_explicit(&self) -> bool {
        if self.forbids_edits() && self.clauses().any(|clause| clause == " generated " || opens_with_generated(&clause))
        {
            return true;
        }
        self.calls_its_file_generated() && !self.was_written_once()
    }

    fn calls_its_file_generated(&self) -> bool {
        self.words.split(" this ").skip(1).any(|rest| {
            let mut words = rest.split(' ');
            words.next().is_some_and(|noun| NAMES_FOR_A_FILE.contains(&noun))
                && words.find(|word| !LINKING_WORDS.contains(word)) == Some("generated")
        })
    }

    fn was_written_once(&self) -> bool {
        let mut after_by = self.words.split(" generated ").skip(1).filter(|rest| !rest.starts_with("from "));
        let names_an_agent = after_by.any(|rest| rest.split(' ').take(3).any(|word| AGENTS.contains(&word)));
        !self.forbids_edits() && (names_an_agent || self.has_any(&INVITATIONS))
    }

    fn may_open_a_section(&self) -> bool {
        self.has_any(&SECTION_WORDS) || self.forbids_edits()
    }

    fn closes(&self, opening: &Notice) -> bool {
        let is_a_closing_tag = self.text.trim_start_matches(['<', '!', '-', ' ']).starts_with('/');
        let mut names = self.words.split_whitespace().filter(|word| !END_WORDS.contains(word) && *word != "of");
        (is_a_closing_tag || self.has_any(&END_WORDS)) && names.all(|word| opening.has(word))
    }
}

/// As "Code generated by …" and "AUTO-GENERATED FILE" do.
fn opens_with_generated(clause: &str) -> bool {
    let Some((before, after)) = clause.split_once(" generated ") else { return false };
    let is_an_opening = |word| LABELS.contains(&word) || LINKING_WORDS.contains(&word);
    // Alone, the word is the label of a date.
    let goes_on_as_a_header = match after.split_whitespace().next() {
        Some(next) => AFTER_GENERATED.contains(&next),
        None => !before.is_empty(),
    };
    before.split_whitespace().all(|word| is_an_opening(word) && !matches!(word, "is" | "gets")) && goes_on_as_a_header
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_marks_the_whole_file() {
        for source in [
            "<!-- Generated by gen. Do not edit. -->\nText\n",
            "<!-- Code generated by gen; DO NOT EDIT. -->\n",
            "<!-- @generated -->\n",
            "<!-- auto-generated -->\n",
            "<!-- AUTOGENERATED FILE -->\n",
            "<!-- DO NOT EDIT THIS FILE -->\n",
            "<!-- Generated by Claude. Changes will be lost. -->\n",
            "<!-- Licence -->\n<!--\nWARNING\nThis file was\nautomatically generated\n-->\n# Title\n",
            "# Title\n\n<!-- Generated from api.yaml -->\n",
            "# Title\n\nThis page is generated from `api.yaml`.\n",
            "# Title\n\n> **Generated — do not edit by hand.**\n",
            "Auto-generated by `make docs`\n\n# Title\n",
            "---\n# generated by plugindocs\ntitle: A\n---\n",
            "---\nauto_generated: true\n---\n",
            "---\ntitle: A\n---\n\n# Title\n\n{/* Generated by gen */}\n",
            "[//]: # (Generated by gen)\n",
            "<!-- Generated by gen -->\n<!-- BEGIN generated list -->\n<!-- END generated list -->\n",
        ] {
            assert!(GeneratedParts::of("a.md", source).is_whole_file, "{source}");
        }
        assert!(GeneratedParts::of("a.yaml", "# Code generated by gen. DO NOT EDIT.\na: 1\n").is_whole_file);
        assert!(GeneratedParts::of("a.json", "{\n  \"$comment\": \"Generated by gen\"\n}\n").is_whole_file);
    }

    #[test]
    fn talk_of_generated_files_is_no_header() {
        for source in [
            "# Auto-generated files\n\nDo not edit them.\n",
            "Generated files live in `gen/`. Do not edit them.\n",
            "# Guide\n\nThe client is generated from `api.yaml`. Do not edit it.\n",
            "# Guide\n\nNever edit a file that has `@generated` in it.\n",
            "# Guide\n\n```\n<!-- Generated by gen. Do not edit. -->\n```\n",
            "# Guide\n\n## Headers\n\n<!-- Generated by gen. Do not edit. -->\n",
            "<!-- Do not edit the clients in gen/ -->\n",
            "<!-- Generated by Claude Code -->\n# Guide\n",
            "<!-- Generated: 2031-01-04 | Updated: 2031-02-01 -->\n",
            "# Guide\n\nThis file was generated by `/init`.\n",
            "# Guide\n\nThis file was generated by scaffold. Feel free to change it.\n",
            "# Guide\n\n**Generated from**: the plan\n",
            "---\ngenerated: 2031-01-04\ndescription: Generated by hand\n---\n",
        ] {
            assert_eq!(GeneratedParts::of("a.md", source), GeneratedParts::default(), "{source}");
        }
    }

    #[test]
    fn markers_enclose_a_section() {
        for (opening, closing) in [
            ("<!-- toc -->", "<!-- tocstop -->"),
            ("<!-- TOC depth:2 -->", "<!-- /TOC -->"),
            ("<!-- START gen generated TOC -->\n<!-- DO NOT EDIT -->", "<!-- END gen generated TOC -->"),
            ("<!-- AUTO-GENERATED from a.rs -->", "<!-- END AUTO-GENERATED -->"),
            ("<!-- PEOPLE:START - Do not modify -->\n<!-- lint-off -->", "<!-- lint-end -->\n<!-- PEOPLE:END -->"),
            ("<!-- include: a.md -->", "<!-- end include -->"),
            ("{/* BEGIN GENERATED */}", "{/* END GENERATED */}"),
        ] {
            let section = format!("{opening}\n\nInside\n\n{closing}");
            let source = format!("# Title\n\n{section}\n\nAfter\n");
            let parts = GeneratedParts::of("a.md", &source);
            let sections: Vec<_> = parts.sections.iter().map(|span| &source[span.clone()]).collect();
            assert_eq!((parts.is_whole_file, sections), (false, vec![section.as_str()]));
        }
        let by_hand = "<!-- BEGIN overview -->\n\nText\n\n<!-- END overview -->\n\n<!-- toc -->\n";
        assert_eq!(GeneratedParts::of("a.md", by_hand), GeneratedParts::default());
        let to_the_end = "Text\n\n<!-- All below is generated -->\n\nMore\n";
        assert_eq!(GeneratedParts::of("a.md", to_the_end).sections, vec![Span { start: 6, end: to_the_end.len() }]);
    }
}
