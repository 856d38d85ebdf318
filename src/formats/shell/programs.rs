//! What some common programs do with their arguments: shells, interpreters and `test`.

use super::words::Word;
use crate::base::repo_path::extension;

const SHELLS: [&str; 4] = ["bash", "dash", "sh", "zsh"];
const INTERPRETERS: [&str; 15] = [
    ".",
    "bun",
    "deno",
    "node",
    "perl",
    "php",
    "powershell",
    "pwsh",
    "py",
    "python",
    "ruby",
    "source",
    "ts-node",
    "tsx",
    "uv",
];
const SCRIPT_EXTENSIONS: [&str; 13] =
    ["bash", "cjs", "js", "mjs", "mts", "php", "pl", "ps1", "py", "rb", "sh", "ts", "zsh"];
/// Flags after which the words are code, or paths from another directory.
const OPAQUE_FLAGS: [&str; 11] =
    ["-C", "-Command", "-c", "-e", "-m", "-p", "--config", "--cwd", "--directory", "--eval", "--print"];
/// Flags whose value is a module to load first, and not the script.
const PRELOAD_FLAGS: [&str; 4] = ["-r", "--require", "--import", "--loader"];

/// The word that names the file that a command runs.
#[derive(Debug, Clone, Copy)]
pub enum ScriptRun<'a> {
    /// `./deploy.sh`
    Direct(&'a str),
    /// `bash deploy.sh`
    Interpreted(&'a str),
}

/// `name` is the bare name of `program`.
pub(super) fn script_run<'a>(name: &str, program: &'a Word, arguments: &'a [Word]) -> Option<ScriptRun<'a>> {
    // These look like paths when they are written out, as in `/bin/test`, but run no script.
    if is_test(name) {
        return None;
    }
    if let ("npx" | "bunx", [tool, tool_arguments @ ..]) = (name, arguments)
        && matches!(tool.as_str(), "tsx" | "ts-node")
    {
        return script_among(tool_arguments).map(ScriptRun::Interpreted);
    }
    if SHELLS.contains(&name) || INTERPRETERS.contains(&name) {
        return script_among(arguments).map(ScriptRun::Interpreted);
    }
    if program.text.contains('/') {
        return Some(ScriptRun::Direct(&program.text));
    }
    None
}

/// The script among an interpreter's arguments.
fn script_among(arguments: &[Word]) -> Option<&str> {
    let mut arguments = arguments.iter().map(Word::as_str).peekable();
    arguments.next_if_eq(&"run");
    // The flag just before, if this argument may be its value.
    let mut open_flag = None;
    for argument in arguments {
        let flag_before = open_flag.take();
        if OPAQUE_FLAGS.contains(&argument.split('=').next()?) {
            return None;
        }
        if argument.starts_with('-') {
            if !argument.contains('=') {
                open_flag = Some(argument);
            }
            continue;
        }
        let is_script = extension(argument).is_some_and(|extension| SCRIPT_EXTENSIONS.contains(&extension));
        match flag_before {
            Some(flag) if PRELOAD_FLAGS.contains(&flag) || !is_script => {}
            Some(_) => return Some(argument),
            None if is_script || argument.contains('/') => return Some(argument),
            None => return None,
        }
    }
    None
}

/// The code in `sh -c CODE`.
pub(super) fn inline_script<'a>(name: &str, arguments: &'a [Word]) -> Option<&'a str> {
    let [flags, script, ..] = arguments else { return None };
    if SHELLS.contains(&name) && flags.text.starts_with('-') && flags.text.ends_with('c') {
        return Some(&script.text);
    }
    None
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FileTest {
    /// Whether it is readable, executable or not empty.
    Property,
    Existence,
}

fn is_test(name: &str) -> bool {
    matches!(name, "[" | "[[" | "test")
}

/// What a `test` or a `[` asks about a file. If it asks both, that is `Existence`.
pub(super) fn file_test<'a>(name: &str, arguments: impl Iterator<Item = &'a str>) -> Option<FileTest> {
    if !is_test(name) {
        return None;
    }
    let test_of = |argument| match argument {
        "-d" | "-e" | "-f" => Some(FileTest::Existence),
        "-r" | "-s" | "-x" => Some(FileTest::Property),
        _ => None,
    };
    arguments.filter_map(test_of).max()
}

/// Whether a file is named by a command that tests whether it exists, or hides that it is missing.
///
/// `before` and `after` are the text on each side of the file's name. That may be prose around a code span, so the
/// command is found by looking outward from the name.
pub fn allows_for_absence(before: &str, after: &str) -> bool {
    const COMMAND_ENDS: [char; 5] = ['\n', '`', ';', '|', '&'];
    let before = before.rsplit(COMMAND_ENDS).next().unwrap_or_default();
    let mut words = before.split_whitespace().skip_while(|word| matches!(*word, "$" | "if" | "elif" | "!"));
    let Some(program) = words.next() else { return false };
    if matches!(program, "cat" | "ls") {
        let after = after.split(COMMAND_ENDS).next().unwrap_or_default();
        return after.replace(' ', "").contains("2>/dev/null");
    }
    file_test(program, words) == Some(FileTest::Existence)
}
