//! Going through commands as a shell would: past wrappers such as `env`, into `sh -c`, and along with each `cd`.

use super::programs;
use super::variables::KnownDirectories;
use super::words::{Word, is_assignment, parse_line};
use crate::base::repo_path;

/// A package manager fills these, whether or not git ignores them.
const INSTALLED_FOLDERS: [&str; 4] = ["node_modules/", ".venv/", "venv/", "vendor/bin/"];

/// Where the commands are written, which decides what may stand before a program's name.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Dialect {
    /// Lines that a doc shows for a person to type. They may start with a prompt.
    Documented,
    /// A script that a machine runs. Its keywords are followed, and so is `sh -c`.
    Script,
}

impl Dialect {
    /// Whether another command starts after this word.
    fn is_wrapper(self, word: &str) -> bool {
        if matches!(word, "env" | "exec" | "nohup" | "time") || is_assignment(word) {
            return true;
        }
        match self {
            Self::Documented => matches!(word, "$" | "%" | "sudo" | "corepack"),
            Self::Script => matches!(word, "!" | "{" | "do" | "elif" | "else" | "if" | "then" | "/usr/bin/env"),
        }
    }
}

/// One program that would be run.
#[derive(Debug)]
pub struct ShellCommand<'a> {
    pub program: Word,
    pub arguments: Vec<Word>,
    /// The last `cd` before this command.
    pub last_cd: Option<LastCd>,
    /// The directory of the repository that it runs in, if that is known.
    directory: Option<String>,
    known: KnownDirectories<'a>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct LastCd {
    pub written: String,
    /// A reader may skip an earlier line, or type it in another terminal.
    pub is_on_this_line: bool,
}

/// A word that names a file or a directory of the repository.
#[derive(Debug)]
pub struct PathWord {
    /// The directory that `relative` starts from, if it is known.
    pub directory: Option<String>,
    /// The word without its variable.
    pub relative: String,
}

impl PathWord {
    pub fn path(&self) -> Option<String> {
        repo_path::join(self.directory.as_deref()?, &self.relative)
    }
}

impl ShellCommand<'_> {
    pub fn changes_directory(&self) -> bool {
        matches!(self.program.text.as_str(), "cd" | "pushd")
    }

    /// Reads one of this command's words as a path. `None` if it lies outside the repository, is installed, or
    /// takes a real shell to expand.
    pub fn path_word(&self, word: &str) -> Option<PathWord> {
        let (directory, relative) = self.known.split(word).unwrap_or((self.directory.as_deref(), word));
        if relative.starts_with(['/', '~', '-', '@'])
            || relative.contains(['$', '*', '?', '[', '{', '`', '\\', '%', ':', '<'])
            || INSTALLED_FOLDERS.iter().any(|folder| relative.contains(folder))
        {
            return None;
        }
        Some(PathWord { directory: directory.map(str::to_owned), relative: relative.to_owned() })
    }

    /// The program's name, without its directory, its `.exe` or Python's version.
    pub fn program_name(&self) -> &str {
        let name = repo_path::file_name(&self.program.text).trim_end_matches(".exe");
        if name.starts_with("python") { "python" } else { name }
    }

    /// Whether it is a `test` or a `[` that asks about a file.
    pub fn tests_a_file(&self) -> bool {
        programs::file_test(self.program_name(), self.arguments.iter().map(Word::as_str)).is_some()
    }

    /// The file that it runs, if there surely is one: the program itself, or the script given to an interpreter.
    pub fn script(&self) -> Option<programs::ScriptRun<'_>> {
        programs::script_run(self.program_name(), &self.program, &self.arguments)
    }
}

/// Keeps the working directory from one line to the next.
pub struct Interpreter<'a> {
    dialect: Dialect,
    known: KnownDirectories<'a>,
    directory: Option<String>,
    last_cd: Option<LastCd>,
    is_in_inline_script: bool,
    /// What has been read and not yet handed to the caller.
    commands: Vec<ShellCommand<'a>>,
}

impl<'a> Interpreter<'a> {
    /// For lines that a doc shows for a person to type, in a directory that it may not give.
    pub fn for_docs() -> Self {
        Self::new(Dialect::Documented, KnownDirectories::default())
    }

    pub fn for_scripts(known: KnownDirectories<'a>) -> Self {
        Self::new(Dialect::Script, known)
    }

    fn new(dialect: Dialect, known: KnownDirectories<'a>) -> Self {
        let directory = known.project.map(str::to_owned);
        Self { dialect, known, directory, last_cd: None, is_in_inline_script: false, commands: Vec::new() }
    }

    pub fn last_cd(&self) -> Option<&LastCd> {
        self.last_cd.as_ref()
    }

    /// The commands of one line. The spans of their words are offsets in `line`.
    pub fn line(&mut self, line: &str) -> Vec<ShellCommand<'a>> {
        self.read_line(line);
        std::mem::take(&mut self.commands)
    }

    /// The commands of a script, up to where its lines may be data. The spans of their words are of no use.
    pub fn script(&mut self, script: &str) -> Vec<ShellCommand<'a>> {
        self.read_script(script);
        std::mem::take(&mut self.commands)
    }

    /// The commands of a program and its arguments that are already split, as for `exec`.
    pub fn argument_list(&mut self, words: &[&str]) -> Vec<ShellCommand<'a>> {
        self.read_command(words.iter().map(|text| Word { text: (*text).to_owned(), span: 0..0 }).collect());
        std::mem::take(&mut self.commands)
    }

    fn read_script(&mut self, script: &str) {
        for line in script.replace("\\\n", " ").lines() {
            let leaves_a_quote_open = shlex::split(line).is_none();
            if leaves_a_quote_open {
                return;
            }
            self.read_line(line);
            let starts_a_here_document = line.contains("<<");
            if starts_a_here_document {
                return;
            }
        }
    }

    fn read_line(&mut self, line: &str) {
        if let Some(last_cd) = &mut self.last_cd {
            last_cd.is_on_this_line = false;
        }
        for command in parse_line(line) {
            self.read_command(command.words);
            if command.closes_subshell {
                self.leave_subshell();
            }
        }
    }

    fn read_command(&mut self, words: Vec<Word>) {
        let dialect = self.dialect;
        let mut words = words.into_iter().skip_while(|word| dialect.is_wrapper(&word.text));
        let Some(program) = words.next() else { return };
        let command = ShellCommand {
            program,
            arguments: words.collect(),
            last_cd: self.last_cd.clone(),
            directory: self.directory.clone(),
            known: self.known,
        };
        if dialect == Dialect::Script
            && let Some(script) = programs::inline_script(command.program_name(), &command.arguments)
        {
            return self.read_inline_script(script);
        }
        if command.changes_directory() {
            let target = command.arguments.first();
            self.directory = target.and_then(|target| command.path_word(&target.text)?.path());
            self.last_cd = target.map(|target| LastCd { written: target.text.clone(), is_on_this_line: true });
        }
        self.commands.push(command);
    }

    /// Follows `sh -c` one level deep.
    fn read_inline_script(&mut self, script: &str) {
        if self.is_in_inline_script {
            return;
        }
        self.is_in_inline_script = true;
        self.read_script(script);
        self.is_in_inline_script = false;
    }

    /// Where the subshell began is not kept, so after any `cd` the directory is unknown.
    fn leave_subshell(&mut self) {
        self.last_cd = None;
        if self.directory.as_deref() != self.known.project {
            self.directory = None;
        }
    }
}
