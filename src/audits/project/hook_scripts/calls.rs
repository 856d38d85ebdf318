//! The scripts that a hook's command runs. Whatever is in doubt is left out.

use crate::base::repo_path;
use crate::formats::shell::{Interpreter, KnownDirectories, PathWord, ScriptRun, ShellCommand};

#[derive(Debug)]
pub(super) struct ScriptCall {
    /// The word without its quotes.
    pub written: String,
    pub word: PathWord,
    /// Whether it fails without the executable bit, as a script that is handed to an interpreter does not.
    pub needs_run_bit: bool,
}

impl ScriptCall {
    pub fn path(&self) -> Option<String> {
        self.word.path()
    }

    /// What to write in place of `word.relative` to run another file, if that needs no quoting.
    pub fn relative_for(&self, path: &str) -> Option<String> {
        let relative = repo_path::strip_directory(path, self.word.directory.as_deref()?)?;
        if !relative.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character)) {
            return None;
        }
        let has_variable = self.written != self.word.relative;
        // The shell would look a bare name up in `PATH`.
        let is_an_argument = !self.needs_run_bit && !is_for_windows(path);
        let would_be_bare = !is_an_argument && !has_variable && !relative.contains('/');
        let prefix = if self.word.relative.starts_with("./") || would_be_bare { "./" } else { "" };
        Some(format!("{prefix}{relative}"))
    }
}

pub(super) fn in_arguments(words: &[&str], directories: KnownDirectories) -> Vec<ScriptCall> {
    calls_among(&Interpreter::for_scripts(directories).argument_list(words))
}

pub(super) fn in_shell_line(line: &str, directories: KnownDirectories) -> Vec<ScriptCall> {
    calls_among(&Interpreter::for_scripts(directories).script(line))
}

fn calls_among(commands: &[ShellCommand]) -> Vec<ScriptCall> {
    commands.iter().take_while(|command| !puts_the_rest_in_doubt(command)).filter_map(call_of).collect()
}

/// After a test for a file, a script is allowed to be absent. `chmod` may supply the executable bit. The patterns of
/// a `case` look like commands.
fn puts_the_rest_in_doubt(command: &ShellCommand) -> bool {
    command.tests_a_file() || matches!(command.program_name(), "chmod" | "case")
}

fn call_of(command: &ShellCommand) -> Option<ScriptCall> {
    let (written, needs_run_bit) = match command.script()? {
        ScriptRun::Direct(script) => (script, !is_for_windows(script)),
        ScriptRun::Interpreted(script) => (script, false),
    };
    Some(ScriptCall { written: written.to_owned(), word: command.path_word(written)?, needs_run_bit })
}

fn is_for_windows(script: &str) -> bool {
    matches!(repo_path::extension(script), Some("bat" | "cmd" | "exe" | "ps1"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const DIRECTORIES: KnownDirectories = KnownDirectories { project: Some(""), plugin: Some("kit") };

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
            let shown = |call: &ScriptCall| Some(call.path()? + if call.needs_run_bit { "!" } else { "" });
            let found: Vec<_> = in_shell_line(line, DIRECTORIES).iter().filter_map(shown).collect();
            assert_eq!(found.join(" "), expected, "{line}");
        }
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn a_path_never_leaves_the_repository(line in r#"(sh|-c|cd|node|\.\./|é/|\$CLAUDE_PLUGIN_ROOT|[ ;&()"'\\\n/]){0,14}"#) {
            for path in in_shell_line(&line, DIRECTORIES).iter().filter_map(ScriptCall::path) {
                prop_assert!(!path.starts_with('/') && !path.split('/').any(|segment| segment == ".."));
            }
        }
    }
}
