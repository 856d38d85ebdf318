//! Whether a line declares a name, going by the forms that most languages share.

use serde::{Deserialize, Serialize};

use super::place::WordPlace;
use super::words::{is_capitalised, is_upper_snake, is_word_character, words};

#[rustfmt::skip]
const DECLARING_KEYWORDS: [&str; 25] = [
    "actor", "class", "def", "define", "defmacro", "defmodule", "defn", "defp", "enum", "fn", "fun", "func", "function",
    "interface", "macro_rules", "message", "mod", "module", "object", "protocol", "record", "struct", "trait", "type",
    "typealias",
];
const VARIABLE_KEYWORDS: [&str; 5] = ["const", "let", "static", "val", "var"];
const MODIFIERS: [&str; 7] = ["export", "internal", "private", "protected", "pub", "public", "static"];
#[rustfmt::skip]
const PLAIN_TYPES: [&str; 17] = [
    "bool", "boolean", "dict", "f32", "f64", "float", "i32", "i64", "int", "list", "number", "str", "string", "u16",
    "u32", "u64", "usize",
];
/// As in Go's `json:"page_size"` and serde's `rename = "pageSize"`.
const BEFORE_A_SERIALIZED_NAME: [&str; 5] = ["json:", "yaml:", "toml:", "mapstructure:", "rename ="];
const BEFORE_A_LABEL: [&str; 7] = ["name:", "Name:", "name =", "name=", "Name =", "tool(", "Tool("];
/// A member is indented no further than this, and a local variable mostly is.
const MEMBER_INDENTATION: usize = 4;

/// The later ones are the better evidence that a name is the code's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Declaration {
    /// A field of a type, a parameter, or a key of the settings.
    Field,
    /// The name under which the code registers something, such as a tool.
    Label,
    /// An environment variable that the code reads.
    Variable,
    /// A function, a type or a constant.
    Definition,
}

/// `None` for a use, and for a local variable.
pub fn declaration_at(place: &WordPlace) -> Option<Declaration> {
    if reads_the_environment(place) {
        return Some(Declaration::Variable);
    }
    if place.is_in_a_string() {
        return declaration_in_string(place);
    }
    if is_from_elsewhere(place) {
        None
    } else if follows_a_keyword(place) || is_a_constant(place) || is_a_method(place) {
        Some(Declaration::Definition)
    } else if is_a_field(place) {
        Some(Declaration::Field)
    } else {
        None
    }
}

/// Whether it gives the name any meaning, if only as a local variable.
pub fn binds(place: &WordPlace) -> bool {
    let is_assigned = place.starts_its_line() && [" = ", " := "].iter().any(|sign| place.after.starts_with(sign));
    let previous = previous_word(place);
    is_assigned
        || VARIABLE_KEYWORDS.contains(&previous)
        || matches!(previous, "as" | "for")
        || (place.after.starts_with(':') && words(place.before).any(|word| DECLARING_KEYWORDS.contains(&word)))
        || (is_capitalised(previous) && place.before.ends_with(' ') && place.after.starts_with([' ', ',', ')', ';']))
        || matches!(declaration_at(place), Some(Declaration::Definition | Declaration::Field))
}

fn previous_word<'a>(place: &WordPlace<'a>) -> &'a str {
    let before = place.before.trim_end().trim_end_matches("self.").trim_end_matches(['!', '*', ' ']);
    &before[before.trim_end_matches(is_word_character).len()..]
}

fn first_word<'a>(place: &WordPlace<'a>) -> &'a str {
    words(place.before).next().unwrap_or_default()
}

fn reads_the_environment(place: &WordPlace) -> bool {
    if !is_upper_snake(place.word) {
        return false;
    }
    if !place.is_a_whole_string() {
        let has_a_fallback = place.before.ends_with("${") && place.after.starts_with(":-");
        return has_a_fallback || (place.before.ends_with("env.") && !place.after.starts_with(" = "));
    }
    if place.after[1..].starts_with(':') {
        return false;
    }
    let call = if place.lead().is_empty() { place.lines_above().next().unwrap_or_default() } else { place.lead() };
    let call = call.to_lowercase();
    // As in clap's `env = "PORT"`, and in a constant that holds the variable's name.
    if call.ends_with(['=', ':']) {
        return (call.contains("env") && !call.contains(['[', '.']))
            || call.ends_with("env =")
            || call.ends_with("envvar=");
    }
    let is_written = call.contains("set_") || call.contains("setenv") || place.after.contains("] = ");
    let callee = call.strip_suffix(['(', '[']).and_then(|rest| rest.rsplit([' ', '(']).next()).unwrap_or_default();
    // Rust's `Command::env` hands a variable to some other program.
    callee.contains("env") && !call.ends_with(".env(") && !is_written
}

fn declaration_in_string(place: &WordPlace) -> Option<Declaration> {
    let lead = if place.lead().is_empty() { place.lines_above().next()? } else { place.lead() };
    let follows = |leads: &[&str]| leads.iter().any(|known| lead.ends_with(known));
    if place.starts_a_string() && follows(&BEFORE_A_SERIALIZED_NAME) {
        Some(Declaration::Field)
    } else if place.is_a_whole_string() && follows(&BEFORE_A_LABEL) {
        Some(Declaration::Label)
    } else {
        None
    }
}

/// An import, or a method whose name a supertype has chosen.
fn is_from_elsewhere(place: &WordPlace) -> bool {
    matches!(first_word(place), "import" | "from" | "use" | "using" | "extern" | "declare")
        || words(place.before).any(|word| word == "override")
        || place.lines_above().next().is_some_and(|above| above.eq_ignore_ascii_case("@override"))
        || ["require(", "import("].iter().any(|call| place.after.contains(call))
}

fn follows_a_keyword(place: &WordPlace) -> bool {
    let is_in_a_list = place.before.contains(['(', '=', '{', ',']) && !place.before.contains("pub(");
    let is_an_imported_type = previous_word(place) == "type" && place.after.trim_end().ends_with(',');
    let is_kotlins_extension = words(place.before).any(|word| word == "fun")
        && place.before.ends_with(['.', ' '])
        && !place.before.contains(['(', '=', '{']);
    let is_gos_method = place.before.starts_with("func (") && place.before.ends_with(") ");
    (DECLARING_KEYWORDS.contains(&previous_word(place)) && !is_in_a_list && !is_an_imported_type)
        || ((is_gos_method || is_kotlins_extension) && place.after.starts_with('('))
}

fn is_a_constant(place: &WordPlace) -> bool {
    let after = place.after.trim_start();
    if VARIABLE_KEYWORDS.contains(&previous_word(place)) {
        let is_visible = place.indentation() == 0 || MODIFIERS.contains(&first_word(place));
        let is_in_a_list = place.before.contains(['(', '{']) && !place.before.contains("pub(");
        return (is_visible || is_upper_snake(place.word)) && after.starts_with(['=', ':']) && !is_in_a_list;
    }
    if words(place.before).any(|word| matches!(word, "const" | "final")) && is_upper_snake(place.word) {
        return after.starts_with("= ") && !place.before.contains(['(', '=', '{']);
    }
    // A shell's `NAME=value` sets a variable for some other program.
    let is_assigned = place.after.starts_with(" = ") || (after.starts_with(':') && after.contains(" = "));
    place.starts_its_line() && is_upper_snake(place.word) && is_assigned && !after.trim_end().ends_with(',')
}

/// A method that no keyword introduces: `public void run()`, `int run(void)` at the margin, or `run(a: A) {`.
fn is_a_method(place: &WordPlace) -> bool {
    if place.before.contains(['(', '=', ':', ',']) || place.before.ends_with('.') {
        return false;
    }
    let after = place.after.trim();
    let has_a_list = after.starts_with('(');
    if MODIFIERS.contains(&first_word(place)) {
        let is_a_property = after.starts_with("{ get") || after.starts_with("=>");
        let is_a_constant = is_upper_snake(place.word) && place.after.starts_with(" =");
        return (has_a_list || is_a_property || is_a_constant) && previous_word(place) != "default";
    }
    let opens_a_body = after.ends_with('{') && after.contains(')') && !after.contains("=>") && !after.contains("func");
    if matches!(place.before.trim(), "" | "async") {
        // With no types in the list, it is as likely a call with a block.
        return has_a_list && opens_a_body && after.contains("): ");
    }
    let is_a_statement = matches!(first_word(place), "await" | "if" | "new" | "return" | "while" | "with");
    has_a_list && place.indentation() == 0 && !is_a_statement && (opens_a_body || after.ends_with(')'))
}

fn is_a_field(place: &WordPlace) -> bool {
    if place.before.contains(['(', '=']) {
        return false;
    }
    if first_word(place).starts_with("attr_") {
        return true;
    }
    if matches!(previous_word(place), "let" | "val" | "var") {
        let is_a_member = place.indentation() <= MEMBER_INDENTATION || MODIFIERS.contains(&first_word(place));
        return is_a_member && (previous_word(place) == "val" || place.after.starts_with(':'));
    }
    if has_its_type_first(place) || is_a_field_of_go(place) {
        return true;
    }
    if place.indentation() > 2 * MEMBER_INDENTATION || !words(place.before).all(is_a_modifier_of_fields) {
        return false;
    }
    let Some(given_type) = place.after.trim_start_matches('?').strip_prefix(": ") else { return false };
    let type_name = words(given_type).next().unwrap_or_default();
    if !given_type.starts_with(type_name) || given_type[type_name.len()..].starts_with(['(', '.', ':']) {
        return false;
    }
    // Before a comma, a bare name is as likely the value in an entry of a literal.
    let is_an_entry = given_type.trim_end().strip_suffix(',') == Some(type_name) && first_word(place) != "pub";
    PLAIN_TYPES.contains(&type_name) || (is_capitalised(type_name) && is_a_type_name(type_name) && !is_an_entry)
}

/// As in `private int pageSize;` and `public ?int $pageSize = 5;`.
fn has_its_type_first(place: &WordPlace) -> bool {
    matches!(first_word(place), "private" | "protected" | "public")
        && place.before.ends_with([' ', '$'])
        && (place.after.starts_with([';', ',']) || place.after.starts_with(" = "))
}

fn is_a_field_of_go(place: &WordPlace) -> bool {
    let given_type = place.after.trim_start().trim_start_matches(['*', '[', ']']);
    place.before == "\t"
        && place.after.starts_with(' ')
        && PLAIN_TYPES.contains(&given_type.split_whitespace().next().unwrap_or_default())
}

fn is_a_modifier_of_fields(word: &str) -> bool {
    MODIFIERS.contains(&word) || word == "readonly"
}

fn is_a_type_name(name: &str) -> bool {
    name.contains(char::is_lowercase) && !matches!(name, "False" | "None" | "True")
}

#[cfg(test)]
mod tests {
    use super::Declaration::*;
    use super::*;

    #[test]
    fn a_declaration_is_known_in_any_language() {
        let cases = [
            (Some(Definition), "class It_A < Job"),
            (Some(Definition), "  def self.It_A(a)"),
            (Some(Definition), "    public async Task<int> It_A(int a)"),
            (Some(Definition), "    public int It_A { get; set; }"),
            (Some(Definition), "func (k *Kiln) It_A() {"),
            (Some(Definition), "pub(crate) fn It_A() {"),
            (Some(Definition), "int *It_A(void) {"),
            (Some(Definition), "#define IT_A 3"),
            (Some(Definition), "export const IT_A = 3"),
            (Some(Definition), "  async It_A(a: A): Promise<B> {"),
            (Some(Definition), "IT_A = 3"),
            (Some(Variable), "token = ENV.fetch('IT_A')"),
            (Some(Variable), "const a = process.env.IT_A"),
            (Some(Definition), "    private const string IT_A = 'a';"),
            (Some(Label), "  name: 'It_A',"),
            (Some(Field), "  attr_reader :b, :It_A"),
            (Some(Field), "        It_A: int = 3,"),
            (Some(Field), "  It_A?: string;"),
            (Some(Field), "    private int It_A;"),
            (Some(Field), "\tIt_A  []string"),
            (Some(Definition), "fun <T> List<T>.It_A(a: T) {"),
            (Some(Definition), "  IT_A = %w[a, b].freeze"),
            (Some(Variable), "#[arg(long, env = \"IT_A\")]"),
            (Some(Variable), "a=\"${IT_A:-1}\""),
            (None, "  It_A: Store,"),
            (None, "command.env(\"IT_A\", a)"),
            (Some(Field), "\tA int `json:\"It_A\"`"),
            (None, "export IT_A=1"),
            (None, "os.environ['IT_A'] = '1'"),
            (None, "    override fun It_A() {"),
            (None, "@Override\npublic void It_A() {"),
            (None, "import { type It_A } from 'a'"),
            (None, "const It_A = require('a')"),
            (None, "  const It_A = 1"),
            (None, "  It_A: 5,"),
            (None, "  It_A('a', () => {"),
            (None, "public class A extends It_A {"),
        ];
        for (expected, source) in cases {
            let place = WordPlace::find_all(source, "It_A").chain(WordPlace::find_all(source, "IT_A")).next().unwrap();
            assert_eq!(declaration_at(&place), expected, "{source}");
        }
    }
}
