use super::*;

/// Each definition as `Owner.signature`, then `<` and any supertypes. `*` stands for what is not known.
fn listed(path: &str, source: &str) -> Vec<String> {
    let shown = |definition: &Definition| {
        let owner = match &definition.member_of {
            MemberOf::Nothing => String::new(),
            MemberOf::Owner(name) => format!("{name}."),
            MemberOf::Unknown => "*.".to_owned(),
        };
        let unlisted = if definition.has_unlisted_members { " < *" } else { "" };
        let supertypes: String = definition.supertypes.iter().map(|name| format!(" < {name}")).collect();
        format!("{owner}{}{supertypes}{unlisted}", definition.signature())
    };
    Outline::of(path, source).definitions.iter().map(shown).collect()
}

#[test]
fn rust_items() {
    let source = "pub struct Pen<T> { pub ink: T }\nimpl<T> Tool for Pen<T> { fn draw(\n  &self, // why\n  x: u8,\n) -> bool {} }\n\
        enum Mode { Fast }\npub use old::A as B;\nmake! { fn made() {} }";
    let expected =
        ["B < *", "Mode.Fast", "Mode", "Pen", "Pen < Tool", "Pen.draw(&self, x: u8) -> bool", "Pen.ink: T", "*.made"];
    assert_eq!(listed("a.rs", source), expected);
}

#[test]
fn script_declarations() {
    let source = "export class Pen extends Tool { constructor(private ink: Ink) {} draw = (x: number): void => {} }\n\
        interface Ink { tone?: string; mix(other: Ink): Ink }\nexport const api = { get(id) {} };\nexport { a as b };";
    let expected = [
        "Ink",
        "Pen(private ink: Ink) < Tool",
        "api",
        "b < *",
        "Pen.constructor(private ink: Ink)",
        "Pen.draw(x: number): void",
        "api.get(id)",
        "Pen.ink: Ink",
        "Ink.mix(other: Ink): Ink",
        "Ink.tone: string",
    ];
    assert_eq!(listed("a.ts", source), expected);
    assert_eq!(
        listed("a.js", "Pen.prototype.draw = function (x) {}\nexports.fill = y => y"),
        ["Pen.draw(x)", "fill(y)"]
    );
}

#[test]
fn python_definitions() {
    let source = "class Pen(Tool):\n  width: int = 1\n  def __init__(self, ink):\n    self.ink = ink\n    spare = 2\nold = new\n";
    assert_eq!(
        listed("a.py", source),
        ["Pen(self, ink) < Tool", "Pen.__init__(self, ink)", "Pen.ink", "old < *", "Pen.width: int"]
    );
}

#[test]
fn go_declarations() {
    let source = "package a\ntype Pen struct {\n *Tool\n A, B int\n}\nfunc (p *Pen[T]) Draw(x int) error {}\n";
    assert_eq!(
        listed("a.go", source),
        ["Pen.A int", "Pen.B int", "Pen.Draw(x int) error", "Pen", "Pen < Tool", "Pen.Tool"]
    );
}

#[test]
fn java_declarations() {
    let source = "class Pen extends Tool { int ink; Pen() {} Pen(int ink) {} void draw(int x) {} }";
    assert_eq!(
        listed("Pen.java", source),
        ["Pen() < Tool", "Pen(int ink) < Tool", "Pen.void draw(int x)", "Pen.int ink"]
    );
}

#[test]
fn comments_and_sentences_hold_no_names() {
    let outline = Outline::of("a.py", "# gone\ncall('exact', 'gone again')\n");
    assert_eq!(["gone", "call", "exact"].map(|name| outline.names.contains(name)), [false, true, true]);
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let source = format!("function deep() {{ return {}1{} }}", "[".repeat(20_000), "]".repeat(20_000));
    assert_eq!(listed("a.js", &source), ["deep()"]);
}
