//! The scripts that a hook's command runs. Whatever is in doubt is left out.

use crate::base::repo_path;
use crate::base::repo_path::{extension, file_name};
use crate::formats::shell;

const PROJECT_ROOTS: [&str; 5] = [
    "$CLAUDE_PROJECT_DIR",
    "${CLAUDE_PROJECT_DIR}",
    "${CLAUDE_PROJECT_DIR:-.}",
    "${CLAUDE_PROJECT_DIR:-$PWD}",
    "$(git rev-parse --show-toplevel)",
];
const PLUGIN_ROOTS: [&str; 2] = ["$CLAUDE_PLUGIN_ROOT", "${CLAUDE_PLUGIN_ROOT}"];
/// Words after which another command starts.
const PREFIXES: [&str; 11] = ["!", "{", "do", "elif", "else", "env", "exec", "if", "nohup", "then", "time"];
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
/// A package manager fills these, whether or not git ignores them.
const INSTALLED: [&str; 4] = ["node_modules/", ".venv/", "venv/", "vendor/bin/"];

/// The directories that a command's variables stand for, where they are known.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    /// Also where the command starts.
    pub project: Option<&'a str>,
    pub plugin: Option<&'a str>,
}

#[derive(Debug)]
pub struct Call {
    /// The word without its quotes.
    pub written: String,
    /// The directory that `relative` starts from, if it is known.
    pub directory: Option<String>,
    /// The word without its variable.
    pub relative: String,
    /// Run by itself, and not by an interpreter.
    pub is_direct: bool,
}

impl Call {
    pub fn path(&self) -> Option<String> {
        repo_path::join(self.directory.as_deref()?, &self.relative)
    }

    /// What to write in place of `relative` to run another file, if that needs no quoting.
    pub fn relative_for(&self, path: &str) -> Option<String> {
        let relative = repo_path::strip_directory(path, self.directory.as_deref()?)?;
        let is_plain = relative.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character));
        let needs_dot = self.relative.starts_with("./") || (self.written == self.relative && !relative.contains('/'));
        is_plain.then(|| format!("{}{relative}", if needs_dot { "./" } else { "" }))
    }
}

pub fn in_arguments(words: &[&str], places: Places) -> Vec<Call> {
    let mut reader = Reader::new(places);
    reader.command(words);
    reader.calls
}

pub fn in_shell_line(line: &str, places: Places) -> Vec<Call> {
    let mut reader = Reader::new(places);
    reader.script(line);
    reader.calls
}

struct Reader<'a> {
    places: Places<'a>,
    directory: Option<String>,
    /// Whether the line has tested for a file, after which it may run one that is allowed to be absent.
    is_guarded: bool,
    is_in_shell_argument: bool,
    calls: Vec<Call>,
}

impl<'a> Reader<'a> {
    fn new(places: Places<'a>) -> Self {
        let directory = places.project.map(str::to_owned);
        Self { places, directory, is_guarded: false, is_in_shell_argument: false, calls: Vec::new() }
    }

    fn script(&mut self, script: &str) {
        for line in script.replace("\\\n", " ").lines() {
            // After an open quote or a here-document, the lines are data.
            if shlex::split(line).is_none() {
                return;
            }
            for command in shell::parse_line(line) {
                self.command(&command.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>());
                if command.closes_subshell && self.directory.as_deref() != self.places.project {
                    self.directory = None;
                }
            }
            if line.contains("<<") {
                return;
            }
        }
    }

    fn command(&mut self, words: &[&str]) {
        let is_prefix =
            |word: &&&str| PREFIXES.contains(word) || **word == "/usr/bin/env" || shell::is_assignment(word);
        let Some((program, arguments)) = words[words.iter().take_while(is_prefix).count()..].split_first() else {
            return;
        };
        let name = file_name(program).trim_end_matches(".exe");
        let name = if name.starts_with("python") { "python" } else { name };
        let tests_a_file = |argument: &&str| matches!(*argument, "-d" | "-e" | "-f" | "-r" | "-s" | "-x");
        match (name, arguments) {
            _ if self.is_guarded => {}
            ("[" | "[[" | "test", _) => self.is_guarded = arguments.iter().any(tests_a_file),
            // The patterns of a `case` look like commands, and `chmod` may supply the bit.
            ("case" | "chmod", _) => self.is_guarded = true,
            ("cd" | "pushd", _) => self.directory = arguments.first().and_then(|to| self.resolve(to, false)?.path()),
            ("npx" | "bunx", ["tsx" | "ts-node", ..]) => self.command(arguments),
            (_, [flags, script, ..]) if SHELLS.contains(&name) && flags.starts_with('-') && flags.ends_with('c') => {
                self.shell_argument(script);
            }
            _ if SHELLS.contains(&name) || INTERPRETERS.contains(&name) => {
                self.calls.extend(script_among(arguments).and_then(|script| self.resolve(script, false)));
            }
            _ if program.contains('/') => {
                let needs_bit = !matches!(extension(program), Some("bat" | "cmd" | "exe" | "ps1"));
                self.calls.extend(self.resolve(program, needs_bit));
            }
            _ => {}
        }
    }

    /// Follows `sh -c` one level deep.
    fn shell_argument(&mut self, script: &str) {
        if !std::mem::replace(&mut self.is_in_shell_argument, true) {
            self.script(script);
            self.is_in_shell_argument = false;
        }
    }

    fn resolve(&self, word: &str, is_direct: bool) -> Option<Call> {
        let after =
            |variables: &[&str]| variables.iter().find_map(|variable| repo_path::strip_directory(word, variable));
        let (directory, relative) = match (after(&PROJECT_ROOTS), after(&PLUGIN_ROOTS)) {
            (Some(relative), _) => (self.places.project, relative),
            (_, Some(relative)) => (self.places.plugin, relative),
            _ => (self.directory.as_deref(), word),
        };
        let is_foreign = relative.starts_with(['/', '~', '-', '@'])
            || relative.contains(['$', '*', '?', '[', '{', '`', '\\', '%', ':', '<'])
            || INSTALLED.iter().any(|folder| relative.contains(folder));
        let (written, directory, relative) = (word.to_owned(), directory.map(str::to_owned), relative.to_owned());
        (!is_foreign).then_some(Call { written, directory, relative, is_direct })
    }
}

/// The script among an interpreter's arguments.
fn script_among<'a>(arguments: &[&'a str]) -> Option<&'a str> {
    let mut flag_before = None;
    for argument in arguments.strip_prefix(&["run"]).unwrap_or(arguments) {
        let is_script = extension(argument).is_some_and(|extension| SCRIPT_EXTENSIONS.contains(&extension));
        match (argument.split('=').next(), flag_before.take()) {
            (Some(flag), _) if OPAQUE_FLAGS.contains(&flag) => return None,
            _ if argument.starts_with('-') => flag_before = Some(*argument).filter(|flag| !flag.contains('=')),
            (_, Some("-r" | "--require" | "--import" | "--loader")) => {}
            _ if is_script => return Some(argument),
            // It may be the flag's value.
            (_, Some(_)) => {}
            _ => return argument.contains('/').then_some(argument),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PLACES: Places = Places { project: Some(""), plugin: Some("kit") };

    #[test]
    fn only_scripts_that_surely_run_are_found() {
        let cases = [
            ("./hooks/a --fast b/c", "hooks/a!"),
            ("\"$CLAUDE_PROJECT_DIR\"/hooks/a | \"${CLAUDE_PLUGIN_ROOT}/b c\"", "hooks/a! kit/b c!"),
            ("A=1 /usr/bin/env python3.12 -u a.py b.py", "a.py"),
            ("uv run --with rich a.py", "a.py"),
            ("uv run ruff check a.py", ""),
            ("uv run --directory tools a.py", ""),
            ("node -r dotenv/config.js hooks/a.js", "hooks/a.js"),
            ("npx tsx hooks/a.ts", "hooks/a.ts"),
            ("npx @scope/tool a.ts; npx owner/tool", ""),
            ("python3 -m tools.a; node -e 'a/b.js'", ""),
            ("bash -lc 'cd \"$CLAUDE_PROJECT_DIR/web\" && ./a.sh'", "web/a.sh!"),
            ("cd $HOME && ./a.sh", ""),
            ("[ -x hooks/a ] && hooks/a", ""),
            ("if [ -n \"$CI\" ]; then hooks/a; fi", "hooks/a!"),
            ("case $f in a/b) true;; c/d) true;; esac", ""),
            ("python3 -c \"\na/b\n\"", ""),
            ("cat <<END\na/b\nEND", ""),
            ("~/a.sh; /bin/a; $TOOLS/a; ../a; node_modules/.bin/a; prettier a/b", ""),
            ("pwsh -NoProfile -ExecutionPolicy Bypass -File a.ps1; ./b.cmd", "a.ps1 b.cmd"),
        ];
        for (line, expected) in cases {
            let shown = |call: &Call| Some(call.path()? + if call.is_direct { "!" } else { "" });
            let found: Vec<_> = in_shell_line(line, PLACES).iter().filter_map(shown).collect();
            assert_eq!(found.join(" "), expected, "{line}");
        }
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn a_path_never_leaves_the_repository(line in r#"(sh|-c|cd|node|\.\./|é/|\$CLAUDE_PLUGIN_ROOT|[ ;&()"'\\\n/]){0,14}"#) {
            for path in in_shell_line(&line, PLACES).iter().filter_map(Call::path) {
                prop_assert!(!path.starts_with('/') && !path.split('/').any(|segment| segment == ".."));
            }
        }
    }
}
