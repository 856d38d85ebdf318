//! Whether a doc presents a reference as something that exists now, judged by the words around it.

use super::Doc;
use crate::formats::Span;
use crate::formats::markdown::{Block, BlockKind, InlineKind};

/// From the firmest claim to none at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Current,
    /// "e.g. `x`": real if it ever existed, but quite possibly made up.
    Example,
    /// "creates `x`": the reader or a program will make it.
    Created,
    /// Forbidden, past, planned or optional.
    Denied,
}

/// How much text on each side of a reference is read.
const REACH_BYTES: usize = 240;
/// Stands for any code span or path among the words.
const CODE: &str = "§";

const NEGATIONS: &str =
    "never|don't|dont|not|no|avoid|shouldn't|mustn't|doesn't|isn't|forbidden|prohibited|banned|instead of|rather than";
/// "Never edit `x`" says that `x` exists.
const VERBS_OF_EXISTING_THINGS: &str = "edit|editing|modify|modifying|change|changing|touch|touching|delete|remove|rename|move|update|\
    import|importing|forget|skip|bypass|overwrite|read|only|just|see|but|outside|except|without|listed|covered|defined";
const VERBS_OF_MAKING: &str =
    "add|adding|create|creating|recreate|write|writing|commit|generate|introduce|reintroduce|put|leave|produce";
const PAST_BEFORE: &str = "formerly|former|previously|used to|no longer|originally|removed|deleted|dropped|renamed|replaces|replaced|\
    supersedes|moved from|migrated from|ported from|extracted from|split from|split out of|lived in|was|were|old|deprecated|retired|obsolete";
const PAST_AFTER: &str = "was removed|was deleted|was renamed|was moved|was replaced|was dropped|was split|was merged|were removed|were deleted|\
    were renamed|were moved|were replaced|was archived|were archived|been archived|\
    been removed|been deleted|been renamed|been moved|been replaced|been retired|is gone|are gone|no longer|\
    used to be|used to live|used to hold|is now §|moved to|renamed to|replaced by|superseded by|not exist|doesn't exist|don't exist|is deprecated|is obsolete";
const STATUS_LABELS: &str =
    "removed|deleted|deprecated|obsolete|retired|optional|planned|future|todo|tbd|proposed|wrong|bad|❌";
const CONDITIONS: &str = "if present|if it exists|if exists|if they exist|if missing|if absent|if available|if any|if needed|when present|\
    is optional|is planned|not yet|to be created|to be added|will be|coming soon|not committed|not tracked|gitignored|untracked|\
    that repo|that repository";
const CREATION: &str = "create|creates|created|creating|generate|generates|generated|write|writes|written|save|saves|saved|\
    output|outputs|produces|emits|scaffolds|stored|persisted|new file|new directory|add a|add an|your|their|user's|mkdir|touch";
const EXAMPLES: &str = "e.g|eg|example|examples|such as|for instance|like|say|suppose|imagine|sample|template|pattern|patterns|\
    convention|conventions|naming|named|specific|single|becomes|typical|recommended|suggested";
const DENYING_HEADINGS: &str = "removed|deleted|deprecated|changelog|change log|recent changes|version history|breaking changes|\
    planned|future|roadmap|todo|proposed|anti-patterns|don't|don'ts|migration from|migrating from|before";

/// The tone of the reference at `span`.
pub fn of(doc: &Doc, span: &Span) -> Tone {
    let Some(block) = doc.block_at(span.start).filter(|block| span.end <= block.span.end) else { return Tone::Current };
    if block.inline_at(span.start).is_some_and(|inline| inline.struck_out) || is_probed(doc, block, span) {
        return Tone::Denied;
    }
    let (before, after) = surroundings(doc, block, span);
    let introductions = doc.markdown.lead_ins(block).take(3).map(|lead_in| of_introduction(doc, lead_in));
    let headings = doc.markdown.headings_above(block).take(2).map(of_heading);
    let caption = is_a_caption(doc, block, span).then_some(Tone::Example);
    introductions
        .chain(headings)
        .chain(column_heading(doc, block, span))
        .chain(caption)
        .fold(of_sentence(&before, &after), Tone::max)
}

fn of_sentence(before: &Words, after: &Words) -> Tone {
    // In "was renamed to `x`" the past ends where the reference starts.
    let names_the_successor = before.last(1).has("to|into|by|with|now");
    let is_conditional =
        before.last(3).has("if|whether|unless|when") && after.first(3).has("exist|exists|present|missing");
    if is_negated(before, 4)
        || (before.last(3).has(PAST_BEFORE) && !names_the_successor)
        || before.first(1).has("❌|wrong|bad|todo")
        || after.first(5).has(PAST_AFTER)
        || after.is_label(STATUS_LABELS)
        || after.first(6).has(CONDITIONS)
        || before.last(4).has("optional|optionally|planned|future|will")
        || is_conditional
    {
        Tone::Denied
    } else if before.last(6).has(CREATION)
        || before.last(1).has("a|an|any|each|every")
        || after.first(3).has("generated|created|auto-generated|runtime")
    {
        Tone::Created
    } else if before.has(EXAMPLES) || after.first(4).has("example|specific|single|etc") {
        Tone::Example
    } else {
        Tone::Current
    }
}

/// Whether a negation at most `reach` words back forbids or denies what follows.
fn is_negated(before: &Words, reach: usize) -> bool {
    let Some(since) = before.after_last(NEGATIONS) else { return false };
    let is_about_making = since.first(2).has(VERBS_OF_MAKING) && !since.has("in|to|into|under|from");
    !since.has(VERBS_OF_EXISTING_THINGS) && (since.plain_count() <= reach || is_about_making)
}

fn of_introduction(doc: &Doc, lead_in: &Block) -> Tone {
    let text = tail(doc.at(&lead_in.span)).trim_end().trim_end_matches(['*', '_']);
    let words = Words::new(last_sentence(text.trim_end_matches('.')));
    let introduces = text.ends_with(':') || words.plain_count() <= 4;
    let forbids =
        words.after_last(NEGATIONS).is_some_and(|since| since.first(2).has(VERBS_OF_MAKING)) || is_negated(&words, 2);
    match introduces {
        true if forbids
            || words.first(2).has(STATUS_LABELS)
            || words.has(PAST_AFTER)
            || words.last(2).has(STATUS_LABELS) =>
        {
            Tone::Denied
        }
        true if words.has(CREATION) => Tone::Created,
        true if words.has(EXAMPLES) => Tone::Example,
        _ => Tone::Current,
    }
}

fn of_heading(heading: &Block) -> Tone {
    // A document's title names its subject, not the standing of all that it says.
    let title = heading
        .title()
        .filter(|_| heading.heading.is_some() || !matches!(heading.kind, BlockKind::Heading { level: 1, .. }));
    let words = Words::new(tail(title.unwrap_or_default()));
    if words.is_label("before")
        || (words.first(2).has(DENYING_HEADINGS) && !words.has("before"))
        || words.last(1).has(STATUS_LABELS)
    {
        Tone::Denied
    } else if words.has("output|outputs|generated|tutorial") {
        Tone::Created
    } else if words.has("example|examples|template|templates|sample|naming") {
        Tone::Example
    } else {
        Tone::Current
    }
}

/// A shell line that tests for a file, or hides that it is missing, allows for its absence.
fn is_probed(doc: &Doc, block: &Block, span: &Span) -> bool {
    let ends_command = |character| matches!(character, '\n' | '`' | ';' | '|' | '&');
    let before = tail(&doc.source()[block.span.start..span.start]).rsplit(ends_command).next().unwrap_or_default();
    let after = || head(&doc.source()[span.end..block.span.end]).split(ends_command).next().unwrap_or_default();
    let mut words = before.split_whitespace().skip_while(|word| matches!(*word, "$" | "if" | "elif" | "!"));
    match words.next() {
        Some("[" | "[[" | "test") => words.any(|word| matches!(word, "-d" | "-e" | "-f")),
        Some("cat" | "ls") => after().replace(' ', "").contains("2>/dev/null"),
        _ => false,
    }
}

/// As in "Workflow (`ci.yml`):" above the file's content, which a guide gives for the reader to save.
fn is_a_caption(doc: &Doc, block: &Block, span: &Span) -> bool {
    let next =
        doc.markdown.blocks.get(doc.markdown.blocks.partition_point(|other| other.span.start <= block.span.start));
    let shows_a_file = next.is_some_and(
        |next| matches!(&next.kind, BlockKind::Code { language } if !language.is_empty() && !language.ends_with("sh")),
    );
    shows_a_file && doc.at(&(span.end..block.span.end)).trim_matches(['`', ')', '*', ' ', '\r', '\n']) == ":"
}

fn column_heading(doc: &Doc, block: &Block, span: &Span) -> Option<Tone> {
    let BlockKind::Row { header, cells } = &block.kind else { return None };
    let BlockKind::Row { cells: titles, .. } = &doc.markdown.blocks.get(*header)?.kind else { return None };
    let title = Words::new(tail(doc.at(titles.get(cells.iter().position(|cell| cell.contains(&span.start))?)?)));
    if title
        .first(1)
        .has("old|before|from|was|previous|former|legacy|original|removed|wrong|bad|don't|avoid|instead|❌")
    {
        Some(Tone::Denied)
    } else if title.has("output|outputs|creates|generates|writes") {
        Some(Tone::Created)
    } else {
        title.has("example|examples").then_some(Tone::Example)
    }
}

/// The rest of the sentence on each side. In code that is the line, after any comment just above.
fn surroundings(doc: &Doc, block: &Block, span: &Span) -> (Words, Words) {
    let source = doc.source();
    let before = tail(&source[block.span.start..span.start]);
    let after = head(&source[span.end..block.span.end]);
    if matches!(block.kind, BlockKind::Code { .. }) {
        let comment_above = before.rsplit('\n').nth(1).filter(|line| line.trim_start().starts_with('#'));
        let line_end = after.lines().next().unwrap_or_default();
        let remark = line_end.find(['#', '(', '←']).map_or("", |at| &line_end[at..]);
        return (Words::new(comment_above.unwrap_or_default()), Words::new(remark));
    }
    // Drop the rest of the code span, or of the link, that the reference is in.
    let (before, after) = match block.inline_at(span.start).map(|inline| inline.kind) {
        Some(InlineKind::Code) => (
            before.rsplit_once('`').map_or("", |(prose, _)| prose),
            after.split_once('`').map_or("", |(_, prose)| prose),
        ),
        None => (before.rsplit_once('[').map_or(before, |(prose, _)| prose), after),
        Some(_) => (before, after),
    };
    (Words::new(last_sentence(before)), Words::new(&after[..sentence_ends(after).next().unwrap_or(after.len())]))
}

fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH_BYTES)]
}

fn tail(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(REACH_BYTES))..]
}

fn last_sentence(text: &str) -> &str {
    &text[sentence_ends(text).last().unwrap_or(0)..]
}

fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    let ends_sentence = |end: &usize| {
        let is_abbreviation = ["e.g.", "i.e.", "etc.", "vs.", ".."].iter().any(|short| text[..*end].ends_with(short));
        !is_abbreviation && text[*end..].trim_start_matches('*').starts_with(char::is_whitespace)
    };
    text.match_indices(['.', ';', '!', '?']).map(|(at, _)| at + 1).filter(ends_sentence)
}

/// Lower-case words without punctuation, each code span or path reduced to [`CODE`].
struct Words(Vec<String>);

impl Words {
    fn new(text: &str) -> Self {
        let mut words = Vec::new();
        for (index, part) in text.split('`').enumerate() {
            if index % 2 == 1 {
                words.push(CODE.to_owned());
                continue;
            }
            for word in part.split(|character: char| character.is_whitespace() || "(),:—".contains(character)) {
                let word = word.trim_matches(|character: char| !character.is_alphanumeric() && character != '❌');
                match word {
                    "" => {}
                    _ if word.contains('/') => words.push(CODE.to_owned()),
                    _ => words.push(word.to_lowercase().replace('’', "'")),
                }
            }
        }
        Self(words)
    }

    /// Where each of the `|`-separated phrases ends, wherever it occurs.
    fn ends_of<'a>(&'a self, phrases: &'a str) -> impl Iterator<Item = usize> + 'a {
        self.0.iter().enumerate().flat_map(move |(index, word)| {
            let starts = memchr::memchr_iter(word.as_bytes()[0], phrases.as_bytes());
            let starts = starts
                .filter(move |at| (*at == 0 || phrases.as_bytes()[at - 1] == b'|') && phrases[*at..].starts_with(word));
            starts.filter_map(move |at| {
                let phrase = phrases[at..].split('|').next()?.split(' ');
                let end = index + phrase.clone().count();
                phrase.eq(self.0.get(index..end)?).then_some(end)
            })
        })
    }

    fn has(&self, phrases: &str) -> bool {
        !self.0.is_empty() && self.ends_of(phrases).next().is_some()
    }

    fn after_last(&self, phrases: &str) -> Option<Self> {
        self.ends_of(phrases).max().map(|end| Self(self.0[end..].to_vec()))
    }

    /// A remark such as "(removed)" or "removed in v2", as opposed to "removed items go here".
    fn is_label(&self, labels: &str) -> bool {
        self.first(1).has(labels) && (self.0.len() <= 2 || self.first(2).has("in|since|on|for|use|see"))
    }

    fn plain_count(&self) -> usize {
        self.0.iter().filter(|word| !Self::is_filler(word)).count()
    }

    /// The first `count` words, not counting the other members of a list of references.
    fn first(&self, count: usize) -> Self {
        Self(self.0.iter().skip_while(|word| Self::is_filler(word)).take(count).cloned().collect())
    }

    fn last(&self, count: usize) -> Self {
        let end = self.0.iter().rposition(|word| !Self::is_filler(word)).map_or(0, |last| last + 1);
        Self(self.0[end.saturating_sub(count)..end].to_vec())
    }

    fn is_filler(word: &str) -> bool {
        matches!(word, CODE | "and" | "or")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audits::docs::DocKind;

    #[test]
    fn the_words_around_a_reference_set_its_tone() {
        let cases = [
            (Tone::Current, "Login lives in `a/b.ts`."),
            (Tone::Current, "Never edit `a/b.ts` by hand."),
            (Tone::Current, "Do not guess. Read `a/b.ts`."),
            (Tone::Current, "`x/y.ts` was renamed to `a/b.ts`."),
            (Tone::Current, "- `a/b.ts` - removed items are purged here"),
            (Tone::Current, "## Before you commit\nRead `a/b.ts`."),
            (Tone::Current, "```sh\nbun a/b.ts 2>/dev/null\n```"),
            (Tone::Current, "```sh\n[ -f x/y.ts ] && cat a/b.ts\n```"),
            (Tone::Example, "One file a route, e.g. `a/b.ts`."),
            (Tone::Example, "Config (`a/b.ts`):\n```ts\nlet x\n```"),
            (Tone::Created, "The daemon writes `a/b.ts`."),
            (Tone::Created, "In a project without an `a/b.ts`, it asks."),
            (Tone::Denied, "Never add `x/y.ts` or `a/b.ts`."),
            (Tone::Denied, "Use `x/y.ts`, not `a/b.ts`."),
            (Tone::Denied, "`a/b.ts` was removed last spring."),
            (Tone::Denied, "Read `a/b.ts` if it exists."),
            (Tone::Denied, "It moved (formerly `a/b.ts`)."),
            (Tone::Denied, "The notes in `a/b.ts` were archived."),
            (Tone::Denied, "```sh\nif [ ! -f a/b.ts ]; then exit; fi\n```"),
            (Tone::Denied, "Try `cat a/b.ts 2> /dev/null` first."),
            (Tone::Denied, "~~`a/b.ts`~~"),
            (Tone::Denied, "Do not create files like these:\n- a/b.ts"),
            (Tone::Denied, "## Removed\n- `a/b.ts`"),
            (Tone::Denied, "| Old path | New path |\n|---|---|\n| `a/b.ts` | `x/y.ts` |"),
            (Tone::Denied, "```sh\n# Wrong:\ncat a/b.ts\n```"),
        ];
        for (expected, source) in cases {
            let at = source.find("a/b.ts").unwrap();
            assert_eq!(of(&Doc::new("AGENTS.md", DocKind::Agent, source.into()), &(at..at + 6)), expected, "{source}");
        }
    }
}
