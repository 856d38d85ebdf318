//! The part of a source file that a question is about, as code that parses by itself.
//!
//! Parsing takes most of a check's time, and a question concerns a few statements and those around them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::statements::{self, Kept, ScannedSource, Statement, StatementEnding};
use crate::formats::Span;
use crate::formats::languages::Language;
use crate::formats::languages::hints::may_define;
use crate::formats::languages::place::QUOTES;
use crate::formats::languages::words::{is_capitalised, is_word_character, words};

/// How much of the text before a name is read.
const NEARBY_BYTES: usize = 1000;
/// What follows one of these is a type, whose record depends on its members but not on their bodies.
const TYPE_KEYWORDS: [&str; 7] = ["class", "enum", "for", "impl", "interface", "record", "trait"];

/// A source file, cut into statements.
pub struct CutSource {
    language: &'static Language,
    statements: Vec<Statement>,
    comments: Vec<Span>,
    literals: Vec<Span>,
}

impl CutSource {
    pub fn of(source: &str, language: &'static Language) -> Option<Self> {
        let ScannedSource { statements, comments, literals } = statements::scan(source, language)?;
        Some(Self { language, statements, comments, literals })
    }

    /// It defines each of these names just as the whole file does. `None` if the file plainly defines none.
    pub fn definitions_of<'n>(&self, source: &str, names: impl IntoIterator<Item = &'n str>) -> Option<String> {
        let words = names.into_iter().flat_map(|name| whole_words(source, name));
        let mut words = words.filter(|word| self.may_be_defined_at(source, word)).peekable();
        words.peek()?;
        let mut kept = vec![Kept::Nothing; self.statements.len()];
        for word in words {
            if let Some(index) = self.statement_at(word.start) {
                kept[index] = kept[index].max(self.needed_for(source, index, word));
                self.keep_ancestors(index, &mut kept);
            }
        }
        Some(self.excerpt(source, kept))
    }

    /// Whether the code has the name, and not only a comment or a sentence.
    pub fn has_in_code(&self, source: &str, name: &str) -> bool {
        whole_words(source, name).any(|word| match around(&self.literals, &word) {
            Some(literal) => is_a_whole_string(source, literal, &word) || is_interpolated(source, literal, &word),
            None => around(&self.comments, &word).is_none(),
        })
    }

    /// False only where the word is surely just used, in any of the languages.
    fn may_be_defined_at(&self, source: &str, word: &Span) -> bool {
        if around(&self.comments, word).is_some() {
            return false;
        }
        // A key in quotes is the only literal that defines anything.
        if let Some(literal) = around(&self.literals, word) {
            return literal.len() == word.len() + 2 && source[literal.end..].starts_with([':', '(', '?', '<']);
        }
        let (before, after) = (source[..word.start].trim_end_matches(' '), source[word.end..].trim_start_matches(' '));
        let is_assigned = after.starts_with(['=', ':']) && !after.starts_with("::") && !after.starts_with("==");
        // A method that calls its supertype's is recorded as overriding it.
        if is_assigned || before.ends_with("super().") {
            return true;
        }
        let is_a_qualifier = after.starts_with("::") || (after.starts_with('.') && !after.starts_with("..."));
        let follows_an_operator = before.ends_with(['(', '=', '|', '+', '[']) || before.ends_with("->");
        let follows_a_verb = [" return", " await", " new"].iter().any(|verb| before.ends_with(verb));
        let is_a_call = after.strip_prefix('(').is_some_and(|arguments| {
            // A constant of a Java enum is defined with its arguments.
            let takes_text = arguments.starts_with(QUOTES) && !is_capitalised(&source[word.clone()]);
            let ends = arguments.find(['(', ')', '\n']).map_or("", |at| &arguments[at..]);
            takes_text || ends.starts_with(").") || before.ends_with('.') || before.ends_with("::")
        });
        !(is_a_qualifier || follows_an_operator || follows_a_verb || is_a_call)
    }

    /// Of each version, the statements that the other lacks, inside those that lead to them in either.
    pub fn differences(versions: [(&Self, &str); 2]) -> [String; 2] {
        let keys = versions.map(|(cut, source)| cut.keys(source));
        let key_sets = keys.each_ref().map(|keys| FxHashSet::from_iter(keys.iter().copied()));
        let mut kept_keys = FxHashSet::default();
        for (side, other) in [(0, 1), (1, 0)] {
            for changed in (0..keys[side].len()).filter(|index| !key_sets[other].contains(&keys[side][*index])) {
                let statements = &versions[side].0.statements;
                let outwards = std::iter::successors(Some(changed), |index| statements[*index].parent);
                kept_keys.extend(outwards.map(|index| keys[side][index]));
            }
        }
        [0, 1].map(|side| {
            let (cut, source) = versions[side];
            let kept = |key| if kept_keys.contains(key) { Kept::OwnLines } else { Kept::Nothing };
            cut.excerpt(source, keys[side].iter().map(kept).collect())
        })
    }

    /// For each statement, a hash of its own lines, of those of the statements around it, and of its place in those.
    fn keys(&self, source: &str) -> Vec<u64> {
        let mix =
            |key: u64, text: Span| if text.is_empty() { key } else { FxBuildHasher.hash_one((key, &source[text])) };
        let mut keys = vec![0; self.statements.len()];
        let mut read_up_to: Vec<_> = self.statements.iter().map(|statement| statement.indentation.start).collect();
        // One statement may have several blocks, as Go's `type ( … )` does.
        let mut places = vec![0; self.statements.len()];
        for (index, Statement { span, parent, .. }) in self.statements.iter().enumerate() {
            if let Some(parent) = *parent {
                keys[parent] = mix(keys[parent], read_up_to[parent]..span.start);
                (read_up_to[parent], places[index]) = (span.end, keys[parent]);
            }
        }
        for (index, Statement { span, parent, .. }) in self.statements.iter().enumerate() {
            let own = mix(keys[index], read_up_to[index]..span.end);
            keys[index] = FxBuildHasher.hash_one((parent.map(|parent| keys[parent]), places[index], own));
        }
        keys
    }

    /// The innermost. `None` in the comments above one, and outside all.
    fn statement_at(&self, offset: usize) -> Option<usize> {
        let last_started =
            self.statements.partition_point(|statement| statement.span.start <= offset).checked_sub(1)?;
        if offset < self.statements[last_started].indentation.start {
            return None;
        }
        let mut outwards = std::iter::successors(Some(last_started), |index| self.statements[*index].parent);
        outwards.find(|index| offset < self.statements[*index].span.end)
    }

    fn needed_for(&self, source: &str, index: usize, word: Span) -> Kept {
        let header_start = self.statements[index].indentation.end.max(word.start.saturating_sub(NEARBY_BYTES));
        let header = &source[source.ceil_char_boundary(header_start)..word.start];
        let after_last_brace = header.rsplit('{').next().unwrap_or_default();
        if words(after_last_brace).any(|word| TYPE_KEYWORDS.contains(&word)) {
            return Kept::Members;
        }
        let after = source[word.end..].trim_start_matches(['"', '\'', '?', '!']);
        let may_be_a_member = after.starts_with(':') || (after.starts_with('(') && header.ends_with(['#', '"', '\'']));
        if may_be_a_member || may_define(source, word, self.language) {
            return self.language.statements.read_of_a_function;
        }
        Kept::OwnLines
    }

    fn keep_ancestors(&self, mut index: usize, kept: &mut [Kept]) {
        while let Some(parent) = self.statements[index].parent
            && kept[parent] == Kept::Nothing
        {
            kept[parent] = Kept::OwnLines;
            index = parent;
        }
    }

    fn excerpt(&self, source: &str, mut kept: Vec<Kept>) -> String {
        let needs_a_filler = self.language.statements.ending == StatementEnding::Indentation;
        let (mut excerpt, mut done, mut last_left_out) = (String::new(), 0, None);
        for (index, Statement { span, indentation, parent }) in self.statements.iter().enumerate() {
            if span.start < done {
                continue;
            }
            let inherited = match parent.map(|parent| kept[parent]) {
                Some(Kept::Members) if self.is_a_constructor(source, index) => Kept::Whole,
                Some(Kept::Members) => Kept::OwnLines,
                _ => Kept::Nothing,
            };
            kept[index] = kept[index].max(inherited);
            excerpt.push_str(&source[done..span.start]);
            if kept[index] == Kept::Nothing {
                if needs_a_filler && last_left_out != Some((span.start, *parent)) {
                    excerpt.extend(["\n", &source[indentation.clone()], "pass"]);
                }
                (done, last_left_out) = (span.end, Some((span.end, *parent)));
                continue;
            }
            excerpt.push('\n');
            done = indentation.start;
            if kept[index] == Kept::Whole {
                excerpt.push_str(&source[done..span.end]);
                done = span.end;
            }
        }
        excerpt + &source[done..]
    }

    /// A class is recorded with its constructor's parameters.
    fn is_a_constructor(&self, source: &str, index: usize) -> bool {
        let line = source[self.statements[index].indentation.end..].split(['(', '\n']).next().unwrap_or_default();
        self.language.statements.read_of_a_function == Kept::Whole
            && self.language.built_in.constructors.iter().any(|name| line.trim_end().ends_with(name))
    }
}

/// `"name\n"` counts too.
fn is_a_whole_string(source: &str, literal: &Span, word: &Span) -> bool {
    let opens_it =
        word.start - literal.start <= 3 && source[literal.start..word.start].chars().all(|it| QUOTES.contains(&it));
    opens_it && source[word.end..].starts_with(|next| next == '\\' || QUOTES.contains(&next))
}

/// As in a template's `${name}` and an f-string's `{name}`.
fn is_interpolated(source: &str, literal: &Span, word: &Span) -> bool {
    let opener = if source[literal.start..].starts_with('`') {
        "${"
    } else if source[..literal.start].trim_end_matches(['r', 'R']).ends_with(['f', 'F', 't']) {
        "{"
    } else {
        return false;
    };
    let before =
        &source[source.ceil_char_boundary(literal.start.max(word.start.saturating_sub(NEARBY_BYTES)))..word.start];
    // From the word outwards, to a brace that has not been closed.
    let mut closed = 0_usize;
    for (at, brace) in before.rmatch_indices(['{', '}']) {
        if brace == "}" {
            closed += 1;
        } else if closed == 0 && before[..=at].ends_with(opener) {
            return true;
        } else {
            closed = closed.saturating_sub(1);
        }
    }
    false
}

/// The one of these ordered spans that a word is in.
fn around<'s>(spans: &'s [Span], word: &Span) -> Option<&'s Span> {
    spans.get(spans.partition_point(|span| span.end <= word.start)).filter(|span| span.start <= word.start)
}

fn whole_words<'s>(source: &'s str, name: &'s str) -> impl Iterator<Item = Span> {
    let spans = memchr::memmem::find_iter(source.as_bytes(), name).map(|start| start..start + name.len());
    // A letter after a backslash is part of an escape.
    let starts_a_word = |before: &str| !before.ends_with(is_word_character) || before.chars().nth_back(1) == Some('\\');
    spans.filter(move |span| {
        !span.is_empty() && starts_a_word(&source[..span.start]) && !source[span.end..].starts_with(is_word_character)
    })
}
