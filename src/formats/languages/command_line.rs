//! How programs register their flags and subcommands, in the forms of the usual libraries.

use serde::{Deserialize, Serialize};

use super::place::{QUOTES, WordPlace};
use super::words::words;

/// A file with one of these takes part in reading a command line.
#[rustfmt::skip]
const LIBRARY_MARKS: [&str; 24] = [
    "clap", "#[arg", "#[command", "structopt", "argh::", "cobra", "pflag", "flag.", "Flags()", "urfave", "kong",
    "argparse", "add_argument", "add_parser", "click.", "typer", "cyclopts", "commander", "yargs", "parseArgs",
    "argv", "ArgumentParser", "OptionParser", "Command",
];
/// How a file names each library whose forms are known.
const LIBRARIES: [&str; 8] = ["ArgumentParser", "argparse", "clap", "click", "cobra", "commander", "typer", "yargs"];
/// Shortly before `"--name"`, they register it.
#[rustfmt::skip]
const BEFORE_A_DASHED_FLAG: [&str; 8] = [
    "add_argument(", "add_option(", "option(", "Option(", "Option<", "Parameter(", ".flag(", ".on(",
];
/// Shortly before `"name"`, they register it as a flag.
#[rustfmt::skip]
const BEFORE_A_BARE_FLAG: [&str; 10] = [
    "Flags().", "flag.", "flags.", "Flag{", ".long(", "long = ", "alias = ", ".option(", "addOption(", "customLong(",
];
/// On or above a field or a parameter, they make a flag of its name.
const BEFORE_A_FIELD: [&str; 5] = ["#[arg(", "#[clap(", "#[structopt(", "@Option", "@Flag"];
/// Right before `"name"`, they register it as a subcommand.
#[rustfmt::skip]
const BEFORE_A_SUBCOMMAND: [&str; 17] = [
    "add_parser(", "command(", "command(name=", "command(name =", "group(", "new Command(", "subcommand(Command::new(",
    "Use:", "commandName:", "command:", "setName(", "Command(name:", "alias(", "alias =", "aliases=[", "aliases: [",
    "Aliases: []string{",
];
/// The name of a function or a type may end in one of these, which the subcommand then lacks.
pub const SUBCOMMAND_ENDINGS: [&str; 3] = ["cmd", "command", "group"];
/// An attribute with its arguments is seldom longer.
const ATTRIBUTE_LINES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum CommandLineUse {
    /// In a form that some library or a hand-written parser may use.
    Possible,
    Certain,
}

pub fn may_read_a_command_line(path: &str, source: &str) -> bool {
    let is_named_so = |word: &str| matches!(word, "args" | "bin" | "cli" | "cmd" | "command" | "commands" | "main");
    path.split(['/', '.', '_', '-']).any(is_named_so) || LIBRARY_MARKS.iter().any(|mark| source.contains(mark))
}

/// Whether an edit takes a file off its library. Its commands may then live on in forms that are not known here.
pub fn leaves_its_library(before: &str, after: &str) -> bool {
    LIBRARIES.iter().any(|library| before.contains(library) && !after.contains(library))
}

/// `place` is that of `--name`.
pub fn dashed_flag_at(place: &WordPlace) -> CommandLineUse {
    let (code, in_string) = place.before.rsplit_once(QUOTES).unwrap_or(("", place.before));
    let opens_its_string = place.is_in_a_string() && (in_string.is_empty() || in_string.starts_with('-'));
    let is_compared = code.trim_end().ends_with("==") || code.trim() == "case" || place.after.starts_with("\" =>");
    let is_registered = is_compared || is_in_a_call(place, &BEFORE_A_DASHED_FLAG);
    if opens_its_string && is_registered { CommandLineUse::Certain } else { CommandLineUse::Possible }
}

/// `place` is that of a flag's name without its dashes, in any spelling.
pub fn bare_flag_at(place: &WordPlace) -> Option<CommandLineUse> {
    if place.is_a_whole_string() {
        let is_a_constant_for_one = words(place.before).any(|word| word.starts_with("OPT") || word.contains("FLAG"))
            || place.lead().ends_with("Flag =");
        let is_registered = is_a_constant_for_one || is_in_a_call(place, &BEFORE_A_BARE_FLAG);
        return Some(if is_registered { CommandLineUse::Certain } else { CommandLineUse::Possible });
    }
    if place.starts_a_string() {
        // As in kong's `long:"name,env"` and the `"name|n"` of others.
        return if place.after.starts_with([',', '|', '=']) { Some(CommandLineUse::Possible) } else { None };
    }
    let is_declared = place.after.trim_start_matches('?').starts_with([':', '=']) || place.after.starts_with(" =");
    if place.is_in_a_string() || !(is_declared || place.starts_its_line() || place.after.starts_with([',', ')'])) {
        return None;
    }
    let is_derived = is_declared && (is_an_option_of_typer(place) || has_a_flag_attribute(place));
    Some(if is_derived { CommandLineUse::Certain } else { CommandLineUse::Possible })
}

/// `place` is that of a subcommand's name, in any spelling.
pub fn subcommand_at(place: &WordPlace) -> Option<CommandLineUse> {
    if place.starts_a_string() {
        let lead = if place.lead().is_empty() { place.lines_above().next()? } else { place.lead() };
        let ends_the_name = place.after.starts_with(QUOTES) || place.after.starts_with([' ', '|']);
        let names_a_group = lead.contains("add_typer(") && lead.ends_with("name=");
        if ends_the_name && (names_a_group || BEFORE_A_SUBCOMMAND.iter().any(|known| lead.ends_with(known))) {
            return Some(CommandLineUse::Certain);
        }
        let is_a_subscript = place.lead().strip_suffix('[').is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
        let may_have_arguments = [" <", " ["].iter().any(|start| place.after.starts_with(start));
        let is_possible = (place.is_a_whole_string() || may_have_arguments) && !is_a_subscript;
        return if is_possible { Some(CommandLineUse::Possible) } else { None };
    }
    if place.is_in_a_string() {
        return None;
    }
    match words(place.before).last() {
        Some("def") if place.lines_above().take(ATTRIBUTE_LINES).any(is_a_command_decorator) => {
            Some(CommandLineUse::Certain)
        }
        Some("class" | "def" | "struct" | "type") => Some(CommandLineUse::Possible),
        // As in kong's ``Fire FireOptions `cmd:""` ``.
        None if place.starts_its_line() && place.after.contains("cmd:\"") => Some(CommandLineUse::Possible),
        None if place.starts_its_line() && is_in_an_enum_of_subcommands(place) => Some(CommandLineUse::Certain),
        None if place.starts_its_line() && is_a_variant_or_a_key(place) => Some(CommandLineUse::Possible),
        Some(_) | None => None,
    }
}

/// As in `Fire(Options),`, and in `fire: () => import("./fire"),` among a table of subcommands.
fn is_a_variant_or_a_key(place: &WordPlace) -> bool {
    let after = place.after.trim_end();
    if place.word.starts_with(char::is_uppercase) {
        return after.is_empty() || after.starts_with([',', '(']) || after.starts_with(" {");
    }
    let value = after.strip_prefix(": ").unwrap_or_default();
    after == "," || after.starts_with(')') || value.starts_with(['(', '{']) || value.to_lowercase().contains("command")
}

/// On the word's own line, or on one just above that leaves the call open.
fn is_in_a_call(place: &WordPlace, openings: &[&str]) -> bool {
    let opens = |line: &str| openings.iter().any(|opening| line.contains(opening));
    let mut open_lines = place.lines_above().take(2).take_while(|line| line.ends_with(['(', ',', '{']));
    opens(place.before) || open_lines.any(opens)
}

/// With no `"--name"` of its own, typer names the flag after the parameter.
fn is_an_option_of_typer(place: &WordPlace) -> bool {
    let declaration =
        if place.after.ends_with('[') { place.onward.lines().take(3).collect() } else { place.after.to_owned() };
    declaration.contains("Option(") && !declaration.contains("\"--")
}

fn has_a_flag_attribute(place: &WordPlace) -> bool {
    let is_an_attribute = |line: &str| BEFORE_A_FIELD.iter().any(|start| line.trim_start().starts_with(start));
    if is_an_attribute(place.before) {
        return place.before.contains("long") || place.before.contains('@');
    }
    let mut has_a_long_name = false;
    for line in place.lines_above().take(ATTRIBUTE_LINES).take_while(|line| !line.is_empty()) {
        has_a_long_name |= words(line).any(|word| word == "long") && !line.contains("long = ");
        if is_an_attribute(line) {
            return has_a_long_name || line.starts_with('@');
        }
        let is_another_field = line.starts_with("pub ")
            || line.starts_with("var ")
            || (line.contains(": ") && line.ends_with(',') && !line.contains('"'));
        if is_another_field && !line.starts_with("//") {
            break;
        }
    }
    false
}

fn is_a_command_decorator(line: &str) -> bool {
    line.starts_with('@') && [".command()", ".command", ".group()"].iter().any(|end| line.ends_with(end))
}

fn is_in_an_enum_of_subcommands(place: &WordPlace) -> bool {
    let opens_a_type = |line: &&str| words(line).take(3).any(|word| matches!(word, "enum" | "fn" | "impl" | "struct"));
    let mut above = place.lines_above().filter(|line| !line.starts_with("//")).skip_while(|line| !opens_a_type(line));
    let derives_it =
        |line: &str| line.starts_with("#[derive") && (line.contains("Subcommand") || line.contains("Parser"));
    place.word.starts_with(char::is_uppercase)
        && above.next().is_some_and(|line| line.contains("enum "))
        && above.take(ATTRIBUTE_LINES).take_while(|line| !line.is_empty()).any(derives_it)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_certain(source: &str, word: &str, read: impl Fn(&WordPlace) -> Option<CommandLineUse>) -> bool {
        read(&WordPlace::find_all(source, word).next().unwrap()) == Some(CommandLineUse::Certain)
    }

    #[test]
    fn each_library_registers_its_flags() {
        let dashed = |source| is_certain(source, "--cool", |place| Some(dashed_flag_at(place)));
        assert!(dashed("parser.add_argument(\n    '-c',\n    '--cool',\n)"));
        assert!(dashed("program.option('-c, --cool <n>', 'how')"));
        assert!(dashed("@click.option(\"--cool/--no-cool\")"));
        assert!(!dashed("run(['git', '--cool'])"));
        let bare = |source| is_certain(source, "cool", bare_flag_at);
        assert!(bare("cmd.Flags().BoolVar(&a, \"cool\", false, \"\")"));
        assert!(bare("#[arg(\n    long,\n    short\n)]\npub cool: bool,"));
        assert!(bare("@Flag(help: \"a\")\nvar cool = false"));
        assert!(bare("def fire(cool: bool = typer.Option(False)):"));
        assert!(bare("$this->addOption('cool', null)"));
        assert!(!bare("#[arg(long)]\npub hot: bool,\npub cool: bool,"));
    }

    #[test]
    fn each_library_registers_its_subcommands() {
        for source in ["sub.add_parser('cool')", "Use:   \"cool [kiln]\",", "@app.command()\ndef cool():"] {
            assert!(is_certain(source, "cool", subcommand_at), "{source}");
        }
        assert!(is_certain("#[derive(Subcommand)]\nenum Action {\n    Fire,\n    Cool {", "Cool", subcommand_at));
        assert!(!is_certain("#[derive(Debug)]\nenum State {\n    Cool,", "Cool", subcommand_at));
        assert!(!is_certain("Command::new(\"cool\").spawn()", "cool", subcommand_at));
    }
}
