//! The line on which a word stands, read with no grammar, so that it serves every language.

use super::words::is_name_character;
use crate::base::repo_path;
use crate::formats::Span;

/// How much of a line is read on each side of a word. Only a generator writes longer ones.
const LINE_BYTES: usize = 400;
/// How far back the start of the type or the call around a word is looked for.
const LINES_ABOVE: usize = 1000;

/// For each way to start a comment, the file extensions and fence labels that have it.
#[rustfmt::skip]
const COMMENT_MARKERS: [(&str, &[&str]); 4] = [
    ("//", &[
        "c", "c#", "c++", "cc", "cjs", "cpp", "cs", "csharp", "cts", "cxx", "dart", "fs", "go", "golang", "gradle",
        "groovy", "h", "hpp", "java", "javascript", "js", "json5", "jsonc", "jsx", "kotlin", "kt", "kts", "m", "mjs",
        "mm", "mts", "objc", "php", "proto", "rs", "rust", "scala", "svelte", "swift", "ts", "tsx", "typescript", "vue",
        "zig",
    ]),
    ("#", &[
        "bash", "cmake", "console", "dotenv", "elixir", "env", "ex", "exs", "fish", "gemspec", "jl", "mk", "nim", "nix",
        "pl", "pm", "properties", "ps1", "py", "pyi", "python", "r", "rake", "rb", "ruby", "sh", "shell", "tf", "toml",
        "yaml", "yml", "zsh",
    ]),
    ("--", &["elm", "haskell", "hs", "lua", "sql"]),
    (";", &["clj", "cljs", "clojure", "el", "ini", "lisp", "scm"]),
];

/// What starts a comment in a fence with this label, or a file with this extension.
pub fn comment_marker(label: &str) -> Option<&'static str> {
    COMMENT_MARKERS.iter().find(|(_, labels)| labels.contains(&label)).map(|(marker, _)| *marker)
}

pub fn comment_marker_of_file(path: &str) -> Option<&'static str> {
    comment_marker(repo_path::extension(path)?)
}

#[derive(Clone, Copy)]
pub struct WordPlace<'a> {
    pub word: &'a str,
    /// From the start of its line.
    pub before: &'a str,
    /// To the end of its line.
    pub after: &'a str,
    /// All that comes before its line.
    above: &'a str,
    /// From the word on, as far as a long line would reach.
    pub onward: &'a str,
}

impl<'a> WordPlace<'a> {
    pub fn new(source: &'a str, word: Span) -> Self {
        let from = source.ceil_char_boundary(word.start.saturating_sub(LINE_BYTES));
        let start = source[from..word.start].rfind('\n').map_or(from, |at| from + at + 1);
        let onward = &source[word.end..source.floor_char_boundary(word.end + LINE_BYTES)];
        let after = onward.lines().next().unwrap_or_default();
        Self { before: &source[start..word.start], word: &source[word], after, above: &source[..start], onward }
    }

    /// Each place where the source has this text, and not as part of a longer word.
    pub fn find_all(source: &'a str, text: &str) -> impl Iterator<Item = Self> {
        let spans = memchr::memmem::find_iter(source.as_bytes(), text).map(|start| start..start + text.len());
        let is_whole = move |span: &Span| {
            !span.is_empty()
                && !source[..span.start].ends_with(is_name_character)
                && !source[span.end..].starts_with(is_name_character)
        };
        spans.filter(is_whole).map(move |span| Self::new(source, span))
    }

    /// A line inside a block comment is known only by its leading `*`.
    pub fn is_in_a_comment(&self, marker: Option<&str>) -> bool {
        let Some(marker) = marker else { return false };
        if marker == "//" && self.before.trim_start().starts_with("* ") {
            return true;
        }
        let mut quotes = Quotes::default();
        let mut follows_a_space = true;
        for (at, character) in self.before.char_indices() {
            if quotes.open.is_none() && follows_a_space {
                let rest = &self.before[at..];
                if rest.starts_with(marker) || (marker == "//" && rest.starts_with("/*") && !rest.contains("*/")) {
                    return true;
                }
            }
            quotes.read(character);
            follows_a_space = character.is_whitespace();
        }
        false
    }

    pub fn is_in_a_string(&self) -> bool {
        let mut quotes = Quotes::default();
        self.before.chars().for_each(|character| quotes.read(character));
        quotes.open.is_some()
    }

    pub fn starts_a_string(&self) -> bool {
        self.before.ends_with(QUOTES)
    }

    pub fn is_a_whole_string(&self) -> bool {
        self.starts_a_string() && self.after.starts_with(QUOTES)
    }

    /// The text before the word, without the quote or the space that is next to it.
    pub fn lead(&self) -> &'a str {
        self.before.trim_end_matches(QUOTES).trim_end()
    }

    /// Whether a hyphen joins it to another word, as it does `slow` in `--slow-cool`.
    pub fn is_hyphenated(&self) -> bool {
        self.before.ends_with('-')
            || self.after.strip_prefix('-').is_some_and(|rest| rest.starts_with(is_name_character))
    }

    pub fn starts_its_line(&self) -> bool {
        self.before.trim().is_empty()
    }

    pub fn indentation(&self) -> usize {
        let blanks = self.before.chars().take_while(|character| character.is_whitespace());
        blanks.map(|blank| if blank == '\t' { 4 } else { 1 }).sum()
    }

    /// The nearest first, each without its indentation.
    pub fn lines_above(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.above.lines().rev().take(LINES_ABOVE).map(str::trim)
    }
}

pub const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Default)]
struct Quotes {
    open: Option<char>,
    is_escaped: bool,
}

impl Quotes {
    fn read(&mut self, character: char) {
        let was_escaped = std::mem::take(&mut self.is_escaped);
        match self.open {
            _ if was_escaped => {}
            Some(_) if character == '\\' => self.is_escaped = true,
            Some(quote) if character == quote => self.open = None,
            None if QUOTES.contains(&character) => self.open = Some(character),
            Some(_) | None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_is_known_by_its_line() {
        let cases = [
            (true, "cs", "int a; // was it"),
            (true, "java", "/**\n * Calls it.\n */"),
            (true, "c", "int a; /* it */"),
            (true, "rb", "a = 'x' # it\r\n"),
            (false, "c", "#define it 1"),
            (false, "c", "/* a */ it();"),
            (false, "ts", "get('https://a.example', ' // ', it)"),
            (false, "sh", "echo ${#it}"),
            (false, "html", "// it"),
        ];
        for (expected, label, source) in cases {
            let place = WordPlace::find_all(source, "it").next().unwrap();
            assert_eq!(place.is_in_a_comment(comment_marker(label)), expected, "{source}");
        }
    }
}
