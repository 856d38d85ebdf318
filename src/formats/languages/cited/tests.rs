use proptest::prelude::*;

use super::*;
use crate::formats::languages::outline::{DefinedParameters, Definition, Outline};
use crate::formats::languages::signature;

/// Each citation as `Form qualifier.name(list) result`.
fn listed(citations: &[Citation]) -> String {
    let shown = |Citation { symbol, .. }: &Citation| {
        let part = |part: &Option<String>, before, after| {
            part.as_ref().map_or_else(String::new, |part| format!("{before}{part}{after}"))
        };
        let qualifier = match &symbol.qualifier {
            Qualifier::None => String::new(),
            Qualifier::Name(name) => format!("{name}."),
            Qualifier::Expression => ".".to_owned(),
        };
        let (list, result) = (part(&symbol.list, "(", ")"), part(&symbol.result, " ", ""));
        format!("{:?} {qualifier}{}{list}{result}", symbol.form, symbol.name)
    };
    citations.iter().map(shown).collect::<Vec<_>>().join("; ")
}

#[test]
fn code_spans() {
    let cases = [
        ("Store<T>", "Name Store"),
        ("app.db.open", "Name db.open"),
        ("Store#open()", "Call Store.open"),
        ("src/db.rs::open", "Name open"),
        ("await store.open(path)", "Call store.open(path)"),
        ("open(path: &Path) -> Result<A, B>", "Call open(path: &Path) Result<A, B>"),
        ("pub async fn open<T>(a: T)", "Function open(a: T)"),
        ("func (s *Store) Open(a int) (int, error)", "Function Store.Open(a int) (int, error)"),
        ("public List<Row> open(int a)", "Function open(int a) List<Row>"),
        ("export interface Store", "Type Store"),
        ("db.rs", ""),
        ("package.json", ""),
        ("cargo test --all", ""),
        ("dead-path", ""),
        ("src/open", ""),
    ];
    for (span, expected) in cases {
        assert_eq!(listed(&in_span(span)), expected, "{span}");
    }
}

#[test]
fn fenced_blocks() {
    let cases = [
        (
            "rust",
            "struct A { pub b: Map<u8, u8>, c: u8 }\nimpl T for A {\n  fn d(&self) -> u8;\n}\nlet e = f(\"g()\").h(); // i()",
            "Type A; Field A.b Map<u8, u8>; Field A.c u8; Name A; Function A.d(&self) u8; Call f(\"g()\"); Call .h()",
        ),
        (
            "ts",
            "interface A {\n  b?: { c: string };\n  d(e: number): void;\n}\nif (x) new F(1)",
            "Type A; Field A.b { c: string }; Function A.d(e: number) void; Call F(1)",
        ),
        (
            "python",
            "class A(B):\n    c: int = 1\n    async def d(self):\n        e: int = f()\ndef g(): ...",
            "Type A; Field A.c int; Function A.d(self); Call f(); Function g()",
        ),
        (
            "go",
            "type A struct {\n\tB []int `json:\"b\"`\n\tC\n}\ntype D interface {\n\tE(f int) error\n}",
            "Type A; Field A.B []int; Type D; Function D.E(f int) error",
        ),
        (
            "java",
            "class A {\n  private List<B> c;\n  void d(int e) { return f(e); }\n}",
            "Type A; Field A.c List<B>; Function A.d(int e) void; Call f(e)",
        ),
    ];
    for (label, code, expected) in cases {
        assert_eq!(listed(&in_block(code, Language::of_fence(label).unwrap())), expected, "{code}");
    }
}

fn jumble() -> impl Strategy<Value = String> {
    let pieces = "fn def func function class struct enum impl pub async self lambda f A é ( ) ( ) [ ] { } < > , ; : :: . ... -> = | * ? @ # ' \" ` \\ // /* \n \r\n";
    let pieces: Vec<_> = pieces.split(' ').chain([" "; 8]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::base::property::repeatable())]

    #[test]
    fn any_text_gives_spans_that_hold_what_was_read(text in jumble(), list in jumble()) {
        for ending in crate::formats::languages::LANGUAGES.iter().flat_map(|language| language.extensions) {
            let sample = Outline::of("a.rs", "fn f() {}").definitions.remove(0);
            let language = Language::of_fence(ending).unwrap();
            let parameters = Some(DefinedParameters { text: list.clone(), ends: vec![list.len() / 2, list.len()] });
            let listed = Definition { language, parameters, ..sample };
            let code = format!("{text}\nf({list})");
            let definitions = Outline::of(&format!("a.{ending}"), &code).definitions;
            for citation in in_block(&code, language).into_iter().chain(in_span(&code)) {
                prop_assert_eq!(&code[citation.name.clone()], &citation.symbol.name);
                prop_assert!(code[citation.span.clone()].contains(&citation.symbol.name));
                definitions.iter().chain([&listed]).for_each(|definition| _ = signature::fit(&citation.symbol, definition));
            }
        }
    }
}
