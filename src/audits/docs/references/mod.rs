//! Everything in a doc that might name a file or a task. Nothing here looks at the repository.

mod code;
mod front_matter;
mod links;
pub mod shape;
mod trees;

use self::code::CodeLine;
pub use self::code::{PLAIN_TEXT, SHELLS};
use super::claims::targets::target::Target;
use super::claims::tasks::invocation::{self, Invocation};
use super::{Doc, vocabulary};
use crate::base::limits;
use crate::formats::markdown::{BlockKind, Inline, InlineKind};
use crate::formats::shell::{Interpreter, LastCd, LeadingVariable};
use crate::formats::{Span, glob, span_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathForm {
    CodeSpan,
    Prose,
    /// An argument of a command.
    Argument,
    /// A script in the place of a command.
    Program,
    /// A line of a directory tree. `root` is the index of the reference that its branch hangs from.
    TreeEntry {
        root: usize,
    },
    Import,
    Link,
    /// A glob in front matter that says which files a rule applies to.
    Scope,
}

impl PathForm {
    /// Links and imports have one meaning: no other directory will do.
    pub fn is_relative_to_its_file(self) -> bool {
        matches!(self, Self::Link | Self::Import)
    }
}

/// A variable that a path starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathVariable {
    SkillDirectory,
    PluginRoot,
    ProjectDirectory,
    /// Cursor's `mdc:`, which is the folder that holds `.cursor`.
    CursorProject,
}

impl PathVariable {
    /// Whether it stands for the files that come with the doc, wherever that is installed.
    pub fn leads_into_own_folder(self) -> bool {
        matches!(self, Self::SkillDirectory | Self::PluginRoot)
    }
}

#[derive(Debug, Clone)]
pub struct Reference {
    pub form: PathForm,
    /// All of it as written, with any `@`, `:12` or `#anchor`.
    pub subject: Span,
    /// The part that a fix may replace.
    pub written: Span,
    /// Decoded. For a tree entry, the path below the tree's root. Empty in a link to an anchor.
    pub path: String,
    pub variable: Option<PathVariable>,
    /// The directory of an earlier `cd`.
    pub after_cd: Option<String>,
    pub block: Option<usize>,
}

impl Reference {
    /// The text between the brackets of a Markdown link.
    pub fn label(&self, doc: &Doc) -> Option<Span> {
        let up_to_its_end = doc.source()[..self.written.start].strip_suffix("](")?;
        let from = up_to_its_end.ceil_char_boundary(up_to_its_end.len().saturating_sub(limits::REFERENCE_BYTES));
        // A path may have brackets of its own, as `[app/[id].ts](app/[id].ts)` does.
        let mut depth = 0;
        let is_its_opening = |&(_, bracket): &(usize, &str)| {
            depth += if bracket == "]" { 1 } else { -1 };
            depth < 0
        };
        let (at, _) = up_to_its_end[from..].rmatch_indices(['[', ']']).find(is_its_opening)?;
        Some(from + at + 1..up_to_its_end.len())
    }

    pub fn is_in_a_tree(&self) -> bool {
        matches!(self.form, PathForm::TreeEntry { .. })
    }

    pub fn is_glob(&self) -> bool {
        self.form == PathForm::Scope || glob::has_wildcard(&self.path)
    }

    /// From the start of the reference to `end`. A link or an import takes in the character before it,
    /// which tells it from the same name in prose.
    pub fn life_span(&self, doc: &Doc, end: usize) -> Span {
        match self.form {
            PathForm::Link => doc.source().floor_char_boundary(self.subject.start.saturating_sub(1))..end,
            PathForm::Import => self.subject.start..end,
            _ => self.written.start..end,
        }
    }
}

#[derive(Default)]
pub struct References {
    /// In the order of the doc, the links last.
    pub paths: Vec<Reference>,
    pub invocations: Vec<Invocation>,
    pub targets: Vec<Target>,
    /// Why something was left out.
    pub limits_met: Vec<String>,
}

impl References {
    pub fn of(doc: &Doc) -> Self {
        let mut collector =
            ReferenceCollector { doc, found: Self::default(), block: None, shell: Interpreter::for_docs() };
        collector.front_matter();
        for (index, block) in doc.markdown.blocks.iter().enumerate() {
            collector.block = Some(index);
            collector.shell = Interpreter::for_docs();
            match &block.kind {
                BlockKind::Code { language } => collector.code_block(block, language),
                BlockKind::Paragraph if draws_branches(doc.at(&block.span)) => collector.unfenced_tree(block),
                _ => block.inlines.iter().for_each(|inline| collector.inline(inline)),
            }
        }
        doc.markdown.links.iter().filter(|link| !link.struck_out).for_each(|link| collector.markdown_link(link));
        if collector.is_full() {
            let reason = format!(
                "`{}` was not checked: it is past the limit of {} references",
                doc.path,
                limits::REFERENCES_IN_A_DOC
            );
            return Self { limits_met: vec![reason], ..Self::default() };
        }
        collector.found
    }
}

struct ReferenceCollector<'a> {
    doc: &'a Doc,
    found: References,
    block: Option<usize>,
    /// Follows each `cd` until the block ends.
    shell: Interpreter<'static>,
}

impl<'a> ReferenceCollector<'a> {
    fn is_full(&self) -> bool {
        self.found.paths.len() + self.found.invocations.len() + self.found.targets.len() > limits::REFERENCES_IN_A_DOC
    }

    fn inline(&mut self, inline: &Inline) {
        let text = self.doc.at(&inline.span);
        match inline.kind {
            InlineKind::Html => self.html_links(&inline.span),
            // The link's destination is the claim, and its text only a name for it.
            _ if inline.in_link => {}
            InlineKind::Code => self.code_span(text),
            InlineKind::Text => self.prose(text),
        }
    }

    fn prose(&mut self, text: &'a str) {
        for command in invocation::commands_in_prose(text) {
            self.shell_line(command, CodeLine::MaybeShell);
        }
        for word in text
            .split(|character: char| character.is_whitespace() || matches!(character, '—' | '–' | '→' | '“' | '”'))
            .filter(|word| word.contains(['/', '.', '@']))
        {
            let word = word
                .trim_start_matches(['(', '[', '"', '\''])
                .trim_end_matches([')', ']', '"', '\'', ',', '.', ';', ':', '!', '?']);
            let is_under_source = ["src/", "lib/", "pkg/", "packages/"].iter().any(|top| word.starts_with(top));
            match word.strip_prefix('@') {
                Some(name) if vocabulary::DOCS_WITHOUT_EXTENSION.contains(name) => {
                    self.push(PathForm::Import, word, name, name.to_owned());
                }
                Some(imported) => self.add(PathForm::Import, word, imported),
                None if is_under_source || shape::path_in(word).is_some_and(shape::is_unmistakable) => {
                    self.add(PathForm::Prose, word, word)
                }
                None => {}
            }
        }
    }

    /// Adds the path in `word`, if it holds one. Both arguments are slices of the doc.
    fn add(&mut self, form: PathForm, subject: &'a str, word: &'a str) {
        self.add_after_cd(form, subject, word, None);
    }

    fn add_after_cd(&mut self, form: PathForm, subject: &'a str, word: &'a str, last_cd: Option<&LastCd>) {
        let (variable, word) = split_variable(word);
        let Some(path) = shape::path_in(word) else { return };
        if self.is_full() {
            return;
        }
        let spellings = if glob::has_wildcard(path) { Some(vec![path.to_owned()]) } else { glob::expand_braces(path) };
        let Some(spellings) = spellings else { return self.braces_past_limit(path) };
        for spelling in spellings {
            let reference = self.push(form, subject, path, spelling);
            reference.variable = variable;
            reference.after_cd = last_cd.map(|cd| cd.written.clone());
        }
    }

    fn push(&mut self, form: PathForm, subject: &str, written: &str, path: String) -> &mut Reference {
        let source = self.doc.source();
        let (subject, written) = (span_of(subject, source), span_of(written, source));
        self.found.paths.push_mut(Reference {
            form,
            subject,
            written,
            path,
            variable: None,
            after_cd: None,
            block: self.block,
        })
    }

    fn braces_past_limit(&mut self, pattern: &str) {
        let line = self.doc.text.position(span_of(pattern, self.doc.source()).start).line;
        let limit = limits::BRACE_EXPANSIONS;
        let reason = format!("{}:{line} has a pattern past the limit of {limit} brace expansions", self.doc.path);
        self.found.limits_met.push(reason);
    }
}

fn draws_branches(text: &str) -> bool {
    text.contains("\n└─") || text.contains("\n├─")
}

fn split_variable(word: &str) -> (Option<PathVariable>, &str) {
    if let Some(rest) = word.strip_prefix("mdc:") {
        return (Some(PathVariable::CursorProject), rest);
    }
    let Some(LeadingVariable { name, default: None, rest: Some(rest) }) = LeadingVariable::of(word) else {
        return (None, word);
    };
    match name {
        "CLAUDE_SKILL_DIR" => (Some(PathVariable::SkillDirectory), rest),
        "CLAUDE_PLUGIN_ROOT" => (Some(PathVariable::PluginRoot), rest),
        "CLAUDE_PROJECT_DIR" => (Some(PathVariable::ProjectDirectory), rest),
        _ => (None, word),
    }
}
