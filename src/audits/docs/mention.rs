//! Whether a doc presents a reference as something that exists now, judged by the words around it.

use jiff::civil::Date;

use super::sentence::{Words, first_sentence, head, last_sentence, tail};
use super::vocabulary::WordList;
use super::{Doc, vocabulary};
use crate::formats::markdown::{Block, BlockKind, InlineKind};
use crate::formats::{Span, shell};

/// From the firmest claim to none at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    /// "Login lives in `x`".
    Asserted,
    /// "e.g. `x`": real if it ever existed, but quite possibly made up.
    Example,
    /// "creates `x`": the reader or a program will make it.
    Output,
    /// Forbidden, past, planned, optional, or in another repository.
    Negated,
}

impl Mention {
    /// The weakest that the sentence, its introductions, its headings and its column make of the reference at `span`.
    pub fn of(doc: &Doc, span: &Span) -> Self {
        let block = match doc.block_at(span.start) {
            Some(block) if span.end <= block.span.end => block,
            _ => return Self::Asserted,
        };
        let is_struck_out = block.inline_at(span.start).is_some_and(|inline| inline.struck_out);
        if is_struck_out || is_a_log_entry(doc, block) || is_probed(doc, block, span) {
            return Self::Negated;
        }
        let (before, after) = surroundings(doc, block, span);
        let mut mention = in_sentence(&before, &after);
        for lead_in in doc.markdown.lead_ins(block).take(3) {
            mention = mention.max(after_introduction(doc, lead_in));
        }
        for heading in doc.markdown.headings_above(block).take(2) {
            mention = mention.max(under_heading(heading));
        }
        if let Some(title) = column_title(doc, block, span) {
            mention = mention.max(in_column(&Words::new(tail(title))));
        }
        if is_a_caption(doc, block, span) {
            mention = mention.max(Self::Example);
        }
        mention.max(in_a_contrast(doc, block, span))
    }

    /// Whether two versions of a doc say the same in the blocks that have these references, and make the same of them.
    pub fn is_alike(old: &Doc, old_span: &Span, new: &Doc, new_span: &Span) -> bool {
        let block_of = |doc: &Doc, span: &Span| doc.block_at(span.start).map_or(0..0, |block| block.span.clone());
        let (old_block, new_block) = (block_of(old, old_span), block_of(new, new_span));
        if old.at(&old_block).trim() != new.at(&new_block).trim() {
            return false;
        }
        // Most of an edited doc is as it was, and comparing text is far quicker than weighing its words.
        let is_at_the_same_place = old_span.start - old_block.start == new_span.start - new_block.start;
        (is_at_the_same_place && context_of(old, old_span) == context_of(new, new_span))
            || Self::of(old, old_span) == Self::of(new, new_span)
    }
}

/// The words of a reference's sentence, on each side of it.
pub struct RestOfSentence {
    before: Words,
    after: Words,
}

impl RestOfSentence {
    /// `None` in a fence, which has no sentences.
    pub fn in_prose(doc: &Doc, span: &Span) -> Option<Self> {
        let block = doc.block_at(span.start)?;
        if span.end > block.span.end || matches!(block.kind, BlockKind::Code { .. }) {
            return None;
        }
        let (before, after) = surroundings(doc, block, span);
        Some(Self { before, after })
    }

    pub fn has(&self, phrases: &WordList) -> bool {
        self.before.has(phrases) || self.after.has(phrases)
    }

    /// Whether the nearest `count` words on each side are the same. Code spans and paths may differ.
    pub fn is_alike_nearby(&self, other: &Self, count: usize) -> bool {
        self.before.last(count) == other.before.last(count) && self.after.first(count) == other.after.first(count)
    }
}

/// Every text that [`Mention::of`] reads for a reference.
fn context_of<'d>(doc: &'d Doc, span: &Span) -> Vec<&'d str> {
    let (blocks, markdown) = (&doc.markdown.blocks, &doc.markdown);
    let Some(block) = doc.block_at(span.start) else { return vec![doc.at(span)] };
    let position = blocks.partition_point(|other| other.span.start < block.span.start);
    let neighbours = &blocks[position.saturating_sub(1)..blocks.len().min(position + 2)];
    let related =
        neighbours.iter().chain(markdown.lead_ins(block).take(3)).chain(markdown.headings_above(block).take(2));
    related.map(|block| doc.at(&block.span)).chain(column_title(doc, block, span)).chain([doc.at(span)]).collect()
}

fn in_sentence(before: &Words, after: &Words) -> Mention {
    let is_elsewhere = names_another_repository(before) || names_another_repository(&after.first(6));
    if is_rejected(before, after) || is_in_the_past(before, after) || is_optional(before, after) || is_elsewhere {
        Mention::Negated
    } else if is_made(before, after) {
        Mention::Output
    } else if before.has(&vocabulary::EXAMPLE_BEFORE) || after.first(4).has(&vocabulary::EXAMPLE_AFTER) {
        Mention::Example
    } else {
        Mention::Asserted
    }
}

/// As in "in the infra repository", or "from" and its address. Ours is rarely called by its name in its own docs.
fn names_another_repository(words: &Words) -> bool {
    let names = words.between(&vocabulary::BEFORE_A_REPOSITORY, &vocabulary::REPOSITORY);
    names.into_iter().any(|name| !vocabulary::OWN_REPOSITORY.contains(name))
        || words.has_an_address_after(&vocabulary::BEFORE_AN_ADDRESS, 4)
}

/// As in "this removes `x`" and "`x` is created on the first run".
pub fn is_object_of_a_step(doc: &Doc, span: &Span) -> bool {
    let Some(block) = doc.block_at(span.start) else { return false };
    if span.end > block.span.end {
        return false;
    }
    let (before, after) = surroundings(doc, block, span);
    let verb = before.last(3).without(&vocabulary::BEFORE_A_FILE).last(1);
    let is_forbidden = before.last(5).has(&vocabulary::NEGATIONS);
    (verb.has(&vocabulary::STEP_VERBS) && !is_forbidden) || after.first(4).has(&vocabulary::STEP_PASSIVES)
}

fn is_rejected(before: &Words, after: &Words) -> bool {
    is_negated(before, 4)
        || before.first(1).has(&vocabulary::REJECTING_OPENERS)
        || after.is_label(&vocabulary::STATUS_LABELS)
}

fn is_in_the_past(before: &Words, after: &Words) -> bool {
    let names_the_successor = before.last(1).has(&vocabulary::BEFORE_A_SUCCESSOR);
    (before.last(3).has(&vocabulary::PAST_BEFORE) && !names_the_successor)
        || after.first(5).has(&vocabulary::PAST_AFTER)
        || after.first(1).has(&vocabulary::PAST_TENSES)
        || is_to_be_removed(before)
}

/// As in a plan's "Remove the local `LogLevel`", which its being gone only bears out.
fn is_to_be_removed(before: &Words) -> bool {
    before.first(1).has(&vocabulary::REMOVING_OPENERS)
        && before.plain_count() <= 3
        && !before.has(&vocabulary::PREPOSITIONS_OF_PLACE)
}

fn is_optional(before: &Words, after: &Words) -> bool {
    let is_tested_for =
        before.last(3).has(&vocabulary::CONDITION_OPENERS) && after.first(3).has(&vocabulary::EXISTENCE);
    is_tested_for
        || before.last(4).has(&vocabulary::OPTIONAL_BEFORE)
        || after.first(6).has(&vocabulary::CONDITIONS_AFTER)
}

fn is_made(before: &Words, after: &Words) -> bool {
    before.last(6).has(&vocabulary::CREATION_BEFORE)
        || before.last(1).has(&vocabulary::INDEFINITE_ARTICLES)
        || after.first(3).has(&vocabulary::CREATION_AFTER)
}

/// Whether a negation at most `reach` words back forbids or denies what follows.
fn is_negated(before: &Words, reach: usize) -> bool {
    let Some(since) = before.after_last(&vocabulary::NEGATIONS) else { return false };
    if since.has(&vocabulary::VERBS_OF_EXISTING_THINGS) {
        return false;
    }
    let forbids_making =
        since.first(2).has(&vocabulary::VERBS_OF_MAKING) && !since.has(&vocabulary::PREPOSITIONS_OF_PLACE);
    forbids_making || since.plain_count() <= reach
}

/// `lead_in` is the paragraph or list item that introduces the reference's list, table or code.
fn after_introduction(doc: &Doc, lead_in: &Block) -> Mention {
    let text = tail(doc.at(&lead_in.span)).trim_end().trim_end_matches(['*', '_']);
    let words = Words::leading_up_to(last_sentence(text.trim_end_matches('.')));
    let introduces = text.ends_with(':') || words.plain_count() <= 4;
    if !introduces {
        return Mention::Asserted;
    }
    let forbids_making =
        words.after_last(&vocabulary::NEGATIONS).is_some_and(|since| since.first(2).has(&vocabulary::VERBS_OF_MAKING));
    let has_a_status = words.first(2).has(&vocabulary::STATUS_LABELS) || words.last(2).has(&vocabulary::STATUS_LABELS);
    let is_not_here = words.has(&vocabulary::PAST_AFTER) || is_an_old_state(&words) || names_another_repository(&words);
    if forbids_making || is_negated(&words, 2) || has_a_status || is_not_here {
        Mention::Negated
    } else if words.has(&vocabulary::CREATION_BEFORE) {
        Mention::Output
    } else if words.has(&vocabulary::EXAMPLE_BEFORE) {
        Mention::Example
    } else {
        Mention::Asserted
    }
}

/// As in "Before:", above a sample of how things were.
fn is_an_old_state(words: &Words) -> bool {
    words.plain_count() == 1 && words.has(&vocabulary::OLD_STATES)
}

fn under_heading(heading: &Block) -> Mention {
    // A doc's title names its subject, and says nothing of whether its references exist.
    if heading.heading.is_none() && matches!(heading.kind, BlockKind::Heading { level: 1, .. }) {
        return Mention::Asserted;
    }
    let title = tail(heading.title().unwrap_or_default());
    let words = Words::new(title);
    // As in "Before (old layout)".
    let heads_an_old_state = title.split_once('(').is_some_and(|(label, remark)| {
        Words::new(label).is_label(&vocabulary::BEFORE) && Words::new(remark).has(&vocabulary::PAST_BEFORE)
    });
    let opens_with_a_negation = words.first(2).has(&vocabulary::NEGATING_HEADINGS) && !words.has(&vocabulary::BEFORE);
    if opens_with_a_negation
        || words.is_label(&vocabulary::BEFORE)
        || heads_an_old_state
        || words.last(1).has(&vocabulary::STATUS_LABELS)
    {
        Mention::Negated
    } else if words.has(&vocabulary::OUTPUT_HEADINGS) {
        Mention::Output
    } else if words.has(&vocabulary::EXAMPLE_HEADINGS) {
        Mention::Example
    } else {
        Mention::Asserted
    }
}

fn in_column(title: &Words) -> Mention {
    if title.first(1).has(&vocabulary::NEGATING_COLUMNS) {
        Mention::Negated
    } else if title.has(&vocabulary::OUTPUT_COLUMNS) {
        Mention::Output
    } else if title.has(&vocabulary::EXAMPLE_COLUMNS) {
        Mention::Example
    } else {
        Mention::Asserted
    }
}

fn column_title<'d>(doc: &'d Doc, block: &Block, span: &Span) -> Option<&'d str> {
    let BlockKind::Row { header, cells } = &block.kind else { return None };
    let BlockKind::Row { cells: titles, .. } = &doc.markdown.blocks.get(*header)?.kind else { return None };
    let column = cells.iter().position(|cell| cell.contains(&span.start))?;
    Some(doc.at(titles.get(column)?))
}

/// As in "- 2031-05-04: moved `x`".
fn is_a_log_entry(doc: &Doc, block: &Block) -> bool {
    let opening = doc.at(&block.span).trim_start_matches(['-', '*', '[', '|', ' ']);
    !matches!(block.kind, BlockKind::Code { .. })
        && opening.get(..10).is_some_and(|day| day.parse::<Date>().is_ok() && day.contains('-'))
}

/// A shell line that tests for a file, or hides that it is missing, allows for its absence.
fn is_probed(doc: &Doc, block: &Block, span: &Span) -> bool {
    let source = doc.source();
    shell::allows_for_absence(tail(&source[block.span.start..span.start]), head(&source[span.end..block.span.end]))
}

/// As in "Workflow (`ci.yml`):" above the file's content, which a guide gives for the reader to save.
fn is_a_caption(doc: &Doc, block: &Block, span: &Span) -> bool {
    let blocks = &doc.markdown.blocks;
    let next = blocks.get(blocks.partition_point(|other| other.span.start <= block.span.start));
    let Some(Block { kind: BlockKind::Code { language }, .. }) = next else { return false };
    let shows_a_file = !language.is_empty() && !language.ends_with("sh");
    shows_a_file && doc.at(&(span.end..block.span.end)).trim_matches(['`', ')', '*', ' ', '\r', '\n']) == ":"
}

/// A fence may set wrong code against right, each part under a comment such as `// Bad`. The right part shows a style.
fn in_a_contrast(doc: &Doc, block: &Block, span: &Span) -> Mention {
    if !matches!(block.kind, BlockKind::Code { .. }) {
        return Mention::Asserted;
    }
    let is_a_comment = |line: &&str| line.starts_with('#') || line.starts_with("//");
    let rejects = |comment: &str| Words::new(comment).first(1).has(&vocabulary::LABELS_OF_WRONG_CODE);
    let (before, after) = (tail(doc.at(&(block.span.start..span.start))), head(doc.at(&(span.end..block.span.end))));
    // The first piece is the start of the reference's own line.
    let above = || before.rsplit('\n').skip(1).map(str::trim);
    let below = after.lines().map(str::trim);
    if above().take_while(|line| !line.is_empty()).find(is_a_comment).is_some_and(rejects) {
        Mention::Negated
    } else if above().chain(below).filter(is_a_comment).any(rejects) {
        Mention::Example
    } else {
        Mention::Asserted
    }
}

/// The rest of the sentence, before and after. In code, those are the comments above and beside the line.
fn surroundings(doc: &Doc, block: &Block, span: &Span) -> (Words, Words) {
    let source = doc.source();
    let before = tail(&source[block.span.start..span.start]);
    let after = head(&source[span.end..block.span.end]);
    if matches!(block.kind, BlockKind::Code { .. }) {
        let line_above = before.rsplit('\n').nth(1).unwrap_or_default();
        let comment_above = if line_above.trim_start().starts_with('#') { line_above } else { "" };
        let line_end = after.lines().next().unwrap_or_default();
        let remark = line_end.find(['#', '(', '←']).map_or("", |at| &line_end[at..]);
        return (Words::new(comment_above), Words::new(remark));
    }
    // Drop the rest of the code span, or of the link, that the reference is in.
    let (before, after) = match block.inline_at(span.start).map(|inline| inline.kind) {
        Some(InlineKind::Code) => (
            before.rsplit_once('`').map_or("", |(prose, _)| prose),
            after.split_once('`').map_or("", |(_, prose)| prose),
        ),
        Some(InlineKind::Text | InlineKind::Html) => (before, after),
        None => (before.rsplit_once('[').map_or(before, |(prose, _)| prose), after),
    };
    (Words::leading_up_to(last_sentence(before)), Words::new(first_sentence(after)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audits::docs::DocKind;

    #[test]
    fn the_words_around_a_reference_say_how_it_is_mentioned() {
        let cases = [
            (Mention::Asserted, "Login lives in `a/b.ts`."),
            (Mention::Asserted, "Never edit `a/b.ts` by hand."),
            (Mention::Asserted, "Do not guess. Read `a/b.ts`."),
            (Mention::Asserted, "`x/y.ts` was renamed to `a/b.ts`."),
            (Mention::Asserted, "- `a/b.ts` - removed items are purged here"),
            (Mention::Asserted, "## Before you commit\nRead `a/b.ts`."),
            (Mention::Asserted, "```sh\nbun a/b.ts 2>/dev/null\n```"),
            (Mention::Asserted, "```sh\n[ -f x/y.ts ] && cat a/b.ts\n```"),
            (Mention::Example, "One file a route, e.g. `a/b.ts`."),
            (Mention::Example, "- `<files>` - what to check (e.g., `a/b.ts`)"),
            (Mention::Output, "Hooks are installed to `~/x/` or the project's `a/b.ts`."),
            (Mention::Example, "Config (`a/b.ts`):\n```ts\nlet x\n```"),
            (Mention::Output, "The daemon writes `a/b.ts`."),
            (Mention::Output, "In a project without an `a/b.ts`, it asks."),
            (Mention::Negated, "Never add `x/y.ts` or `a/b.ts`."),
            (Mention::Negated, "Use `x/y.ts`, not `a/b.ts`."),
            (Mention::Negated, "`a/b.ts` was removed last spring."),
            (Mention::Negated, "Read `a/b.ts` if it exists."),
            (Mention::Negated, "It moved (formerly `a/b.ts`)."),
            (Mention::Negated, "The notes in `a/b.ts` were archived."),
            (Mention::Negated, "```sh\nif [ ! -f a/b.ts ]; then exit; fi\n```"),
            (Mention::Negated, "Try `cat a/b.ts 2> /dev/null` first."),
            (Mention::Negated, "- 2031-05-04: took over `a/b.ts`"),
            (Mention::Negated, "**Before:**\n```sh\ncat a/b.ts\n```"),
            (Mention::Negated, "## Before (the old layout)\nRead `a/b.ts`."),
            (Mention::Asserted, "## Before (every commit)\nRead `a/b.ts`."),
            (Mention::Negated, "Remove the unused `a/b.ts`."),
            (Mention::Asserted, "Before committing:\n```sh\ncat a/b.ts\n```"),
            (Mention::Asserted, "Remove it from `a/b.ts`."),
            (Mention::Negated, "~~`a/b.ts`~~"),
            (Mention::Negated, "Take these from https://github.com/acme/glazes, at its last tag:\n- `a/b.ts`"),
            (Mention::Negated, "In [glazes](https://github.com/acme/glazes), read `a/b.ts`."),
            (Mention::Asserted, "As agreed in https://github.com/acme/kiln/issues/4, read `a/b.ts`."),
            (Mention::Negated, "Do not create files like these:\n- a/b.ts"),
            (Mention::Negated, "## Removed\n- `a/b.ts`"),
            (Mention::Negated, "| Old path | New path |\n|---|---|\n| `a/b.ts` | `x/y.ts` |"),
            (Mention::Negated, "```sh\n# Wrong:\ncat a/b.ts\n```"),
            (Mention::Negated, "```js\n// Bad\nopen()\n  read('a/b.ts')\n\n// Good\nread()\n```"),
            (Mention::Example, "```js\n// Bad\nread()\n// Good\nread('a/b.ts')\n```"),
            (Mention::Example, "```js\nread('a/b.ts')\n\n// ❌ Never\nread()\n```"),
            (Mention::Asserted, "```js\n// Read it, or the kiln goes bad\nread('a/b.ts')\n```"),
        ];
        for (expected, source) in cases {
            let at = source.find("a/b.ts").unwrap();
            assert_eq!(
                Mention::of(&Doc::new("AGENTS.md", DocKind::Agent, source.into()), &(at..at + 6)),
                expected,
                "{source}"
            );
        }
    }
}
