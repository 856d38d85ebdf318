//! Reading a command line for the script, target, recipe or crate that it asks a runner for.

use super::shape::is_one_of;
use crate::formats::Span;
use crate::formats::shell::{Word, is_assignment};
use crate::formats::tasks::Runner;

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub runner: Runner,
    pub wanted: Wanted,
    pub name: String,
    /// The directory that it runs in, and whether that is certain. A `cd` on an earlier line is not.
    pub directory: Option<(String, bool)>,
    /// The workspace that `--filter` or `-w` names; `*` for all.
    pub workspace: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wanted {
    Task,
    /// A script if there is one, else an installed program.
    TaskOrProgram,
    Crate,
    Binary,
}

#[derive(Debug, Clone)]
pub struct Invocation {
    pub request: Request,
    /// From the runner to the name.
    pub subject: Span,
    pub name: Span,
}

const BUILT_INS: &str = "add audit approve-builds bin cache ci config constraints create dedupe deploy dlx doctor env exec explain fetch global help i \
    import info init install licenses link list login logout ls node npm outdated pack patch patch-commit plugin pm prune publish rebuild remove rm \
    root self-update set setup store uninstall unlink up update upgrade version why workspaces x";
/// `make sure`, `just the` and `task is` are English.
const ENGLISH: &str = "a an the it its this that these those sure is are to of in on for and or not no any all them your my use do be as with \
    changes it's one only like about has have should must will can";
const PLACEHOLDERS: &str =
    "script script-name scriptname target command cmd name task task-name recipe foo bar x xxx something package crate";

/// `words` is one simple command of a line that starts at `offset`.
pub fn parse(words: &[Word], offset: usize, directory: Option<(String, bool)>) -> Vec<Invocation> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let mut line = Line { directory, workspace: None, names: Vec::new() };
    let runner = match program.text.as_str() {
        tool @ ("npm" | "pnpm" | "yarn" | "bun") => line.node(tool, arguments).and(Some(Runner::Node)),
        "make" | "gmake" => line.targets(arguments, &["-C", "--directory"], usize::MAX).and(Some(Runner::Make)),
        "just" => line.targets(arguments, &[], 1).and(Some(Runner::Just)),
        "task" => line.targets(arguments, &["-d", "--dir"], 1).and(Some(Runner::Task)),
        "cargo" => line.cargo(arguments).and(Some(Runner::Cargo)),
        _ => None,
    };
    let Some(runner) = runner
        .filter(|_| line.workspace.as_deref().is_none_or(|workspace| !workspace.contains(['<', '$', '[', '!', '…'])))
    else {
        return Vec::new();
    };
    let invocation = |(wanted, name): (Wanted, Word)| Invocation {
        subject: offset + program.span.start..offset + name.span.end,
        name: offset + name.span.start..offset + name.span.end,
        request: Request {
            runner,
            wanted,
            name: name.text,
            directory: line.directory.clone(),
            workspace: line.workspace.clone(),
        },
    };
    line.names.into_iter().filter(|(_, name)| is_real_name(&name.text)).map(invocation).collect()
}

impl Request {
    /// Whether the name is of the kind that examples use.
    pub fn is_made_up(&self) -> bool {
        is_one_of(&self.name, PLACEHOLDERS)
            || ["my-", "your-", "my_", "some-"].iter().any(|stock| self.name.starts_with(stock))
    }
}

fn is_real_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase() || first == '_')
        && name.ends_with(char::is_alphanumeric)
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "-_:".contains(character))
}

struct Line {
    directory: Option<(String, bool)>,
    workspace: Option<String>,
    names: Vec<(Wanted, Word)>,
}

/// Each method gives `None` for a line that says nothing certain about this repository's tasks.
impl Line {
    fn node(&mut self, tool: &str, arguments: &[Word]) -> Option<()> {
        let mut operands = Vec::new();
        let mut words = arguments.iter().take_while(|word| word.text != "--");
        while let Some(word) = words.next() {
            let has_script =
                operands.last().is_some_and(|last: &&Word| !matches!(last.text.as_str(), "run" | "workspace"))
                    && operands.len() != 2;
            match word.text.split('=').next()? {
                // Only npm reads its own flags after the script's name.
                flag if flag.starts_with('-') && tool != "npm" && (has_script || operands.len() >= 2) => break,
                "--if-present" | "-g" | "--global" => return None,
                "--prefix" | "-C" | "--dir" | "--cwd" => self.directory = Some((value(word, &mut words)?.text, true)),
                "-w" if tool == "pnpm" => self.directory = None,
                "--filter" | "-F" | "-w" | "--workspace" => self.workspace = Some(value(word, &mut words)?.text),
                "-r" | "--recursive" | "--workspaces" | "-ws" => {
                    self.workspace.get_or_insert_with(|| "*".to_owned());
                }
                flag if flag.starts_with('-') => {}
                _ => operands.push(word),
            }
        }
        let mut operands = &operands[..];
        if let [first, workspace, rest @ ..] = operands
            && first.text == "workspace"
        {
            (self.workspace, operands) = (Some(workspace.text.clone()), rest);
        }
        let (wanted, name) = match (tool, operands.first()?.text.as_str()) {
            ("npm" | "pnpm", "run" | "run-script") => (Wanted::Task, operands.get(1)?),
            (_, "run") => (Wanted::TaskOrProgram, operands.get(1)?),
            ("npm", "test" | "start") => (Wanted::TaskOrProgram, &operands[0]),
            ("npm", _) | ("bun", "test" | "build") => return None,
            (_, name) if is_one_of(name, BUILT_INS) => return None,
            _ => (Wanted::TaskOrProgram, &operands[0]),
        };
        // No program has a colon in its name.
        self.names.push((if name.text.contains(':') { Wanted::Task } else { wanted }, (*name).clone()));
        Some(())
    }

    /// Words after the first `most` names are the task's own arguments.
    fn targets(&mut self, arguments: &[Word], directory_flags: &[&str], most: usize) -> Option<()> {
        let mut words = arguments.iter().take_while(|word| word.text != "--");
        while let Some(word) = words.next().filter(|_| self.names.len() < most) {
            match word.text.split('=').next()? {
                flag if directory_flags.contains(&flag) => self.directory = Some((value(word, &mut words)?.text, true)),
                flag if flag.starts_with("-j") || matches!(flag, "-s" | "-k" | "-B" | "-n" | "-v" | "--silent") => {}
                flag if flag.starts_with('-') => {
                    return (!self.names.is_empty() && !matches!(flag, "-f" | "--file")).then_some(());
                }
                _ if is_assignment(&word.text) || word.text.parse::<u32>().is_ok() => {}
                name if is_one_of(name, ENGLISH) && name != "all" => return None,
                name if !is_real_name(name) => break,
                _ => self.names.push((Wanted::Task, word.clone())),
            }
        }
        Some(())
    }

    fn cargo(&mut self, arguments: &[Word]) -> Option<()> {
        let mut words =
            arguments.iter().take_while(|word| word.text != "--").skip_while(|word| word.text.starts_with(['+', '-']));
        // Other subcommands take the name of any crate at all.
        words.next().filter(|subcommand| {
            is_one_of(&subcommand.text, "build b run r test t check c clippy bench fmt nextest publish")
        })?;
        while let Some(word) = words.next() {
            match word.text.split('=').next()? {
                "-p" | "--package" => self.names.push((Wanted::Crate, value(word, &mut words)?)),
                "--bin" => self.names.push((Wanted::Binary, value(word, &mut words)?)),
                _ => {}
            }
        }
        Some(())
    }
}

/// The value of `--flag=value` or `--flag value`.
fn value<'a>(flag: &Word, rest: &mut impl Iterator<Item = &'a Word>) -> Option<Word> {
    match flag.text.split_once('=') {
        Some((name, value)) => Some(Word {
            text: value.to_owned(),
            span: (flag.span.start + name.len() + 1).min(flag.span.end)..flag.span.end,
        }),
        None => rest.next().cloned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::shell::parse_line;

    #[test]
    fn a_command_line_names_its_tasks() {
        let cases = [
            ("npm run build -w web", "build@web"),
            ("npm --prefix api test", "test/api"),
            ("pnpm --filter=@acme/ui lint:fix --filter other", "lint:fix::acme/ui"),
            ("pnpm -r run gen", "gen@*"),
            ("yarn workspace web run dev", "dev@web"),
            ("make -j4 -C docs V=1 html pdf", "html/docs pdf/docs"),
            ("just deploy staging", "deploy"),
            ("cargo +nightly run -p cli --bin=tool -- -p 80", "cli tool"),
            ("pnpm add zod", ""),
            ("npm install", ""),
            ("bun test", ""),
            ("bun run src/main.ts", ""),
            ("npm run <script>", ""),
            ("npm run lint --if-present", ""),
            ("make sure it works", ""),
            ("make -f other.mk all", ""),
            ("cargo update -p serde", ""),
        ];
        for (line, expected) in cases {
            let describe = |Invocation { request, .. }| {
                let directory = request.directory.map(|(directory, _)| format!("/{directory}"));
                [Some(request.name), directory, request.workspace.map(|workspace| format!("@{workspace}"))]
                    .into_iter()
                    .flatten()
                    .collect::<String>()
            };
            let found: Vec<_> = parse(&parse_line(line)[0].words, 0, None).into_iter().map(describe).collect();
            assert_eq!(found.join(" "), expected, "{line}");
        }
    }
}
