//! Splitting a shell line into simple commands and words. Nothing is expanded.

use crate::formats::Span;

#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    /// The word without its quotes. Variables stay as written.
    pub text: String,
    pub span: Span,
}

impl Word {
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// One command of a pipeline or list, without its variable assignments and redirections.
#[derive(Debug, Default, PartialEq)]
pub struct SimpleCommand {
    pub words: Vec<Word>,
    /// The targets of `>` and `>>`.
    pub writes: Vec<Word>,
    /// Whether a subshell ends after it, and with it the effect of any `cd`.
    pub closes_subshell: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Redirection {
    Read,
    Write,
}

/// Splits one line at `&&`, `||`, `|`, `;` and `&`, and drops a trailing comment.
pub fn parse_line(line: &str) -> Vec<SimpleCommand> {
    let mut commands = Vec::new();
    let mut command = SimpleCommand::default();
    let mut redirection = None;
    let mut at = 0;
    while let Some(character) = line[at..].chars().next() {
        let rest = &line[at..];
        let after_descriptor = rest.strip_prefix(['1', '2', '&']).unwrap_or(rest);
        if character == '#' {
            break;
        } else if character.is_whitespace() || character == '(' || rest.trim_end() == "\\" {
            at += character.len_utf8();
        } else if after_descriptor.starts_with('>') || (character == '<' && placeholder_len(rest).is_none()) {
            redirection = Some(if character == '<' { Redirection::Read } else { Redirection::Write });
            at = line.len() - after_descriptor.trim_start_matches(['<', '>', '&']).len();
        } else if matches!(character, '&' | '|' | ';' | ')') {
            command.closes_subshell = character == ')';
            commands.push(std::mem::take(&mut command));
            at += 1;
        } else {
            let word = read_word(line, at);
            at = word.span.end;
            match redirection.take() {
                Some(Redirection::Write) => command.writes.push(word),
                Some(Redirection::Read) => {}
                None if command.words.is_empty() && is_assignment(&word.text) => {}
                None => command.words.push(word),
            }
        }
    }
    commands.push(command);
    commands.retain(|command| !command.words.is_empty() || !command.writes.is_empty());
    commands
}

/// Reads the word at `start`, which is at least one character long.
fn read_word(line: &str, start: usize) -> Word {
    let mut text = String::new();
    let mut quote = None;
    let mut at = start;
    while let Some(character) = line[at..].chars().next() {
        let rest = &line[at..];
        let mut len = character.len_utf8();
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None | Some('"'), '\\') if rest[1..].starts_with([' ', '"', '\'', '$', '\\']) => {
                text.push_str(&rest[1..2]);
                len = 2;
            }
            (None, _) if let Some(whole) = substitution_len(rest).or_else(|| placeholder_len(rest)) => {
                text.push_str(&rest[..whole]);
                len = whole;
            }
            (None, _) if at > start && (character.is_whitespace() || "&|;<>()".contains(character)) => break,
            _ => text.push(character),
        }
        at += len;
    }
    Word { text, span: start..at }
}

/// The length of a leading `$(…)`.
fn substitution_len(text: &str) -> Option<usize> {
    text.strip_prefix("$(")?;
    let mut depth = 0_usize;
    let end = text.find(|character| {
        depth = match character {
            '(' => depth + 1,
            ')' => depth.saturating_sub(1),
            _ => depth,
        };
        character == ')' && depth == 0
    });
    Some(end.map_or(text.len(), |end| end + 1))
}

/// The length of a leading `<name>`, which in a doc is a placeholder and not a redirection.
fn placeholder_len(text: &str) -> Option<usize> {
    const LONGEST: usize = 80;
    let name = text.strip_prefix('<').filter(|name| name.starts_with(char::is_alphanumeric))?;
    name.bytes().take(LONGEST).position(|byte| byte == b'>').map(|end| end + 2)
}

/// Such as `CI=1`.
pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_split_into_commands_and_words() {
        let cases = [
            ("make test  # quick", "make,test"),
            ("cd web && CI=1 npm run 'my task' | tee a#b", "cd,web;npm,run,my task;tee,a#b"),
            ("run <your file>.ts > out.log 2>&1 < in.txt", "run,<your file>.ts"),
            ("(cd a; echo $(date; id) \"x;y\") \\", "cd,a;echo,$(date; id),x;y"),
            ("\"$DIR\"/a\\ b.sh", "$DIR/a b.sh"),
        ];
        for (line, expected) in cases {
            let words =
                |command: SimpleCommand| command.words.into_iter().map(|word| word.text).collect::<Vec<_>>().join(",");
            assert_eq!(parse_line(line).into_iter().map(words).collect::<Vec<_>>().join(";"), expected);
        }
    }
}
