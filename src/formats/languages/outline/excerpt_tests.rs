//! Parsing a part of a file must tell the same as parsing all of it.

use super::excerpt::CutSource;
use super::*;

/// Each has what could mislead a scan: brackets in strings and comments, decorators, and statements that go on.
const SAMPLES: [(&str, &str); 5] = [
    (
        "a.rs",
        r##"/// Opens a { brace, and names ghost.
#[derive(Debug)]
pub struct Kiln<'a> {
    pub glaze: &'a str,
    cone: u8,
}

impl<T> Deref for Kiln<'_>
where
    T: Copy,
{
    type Target = Oven;

    fn deref(&self) -> &Oven {
        let text = r#"fn phantom() { "quoted" "#;
        let (open, quote) = ('{', '\'');
        fn inner(depth: u8) {}
        if open == quote {
            warm("label");
        }
        else {
            cool(text);
        }
    }
}

enum Stage {
    Raw,
    Fired(u8),
    Glazed {
        coats: u8,
    },
}

macro_rules! bisque {
    () => {};
}

mod tests {
    fn helper() {}
}
"##,
    ),
    (
        "a.ts",
        r#"import { clay as body } from "./clay"

export class Kiln extends Oven {
  @Watched()
  heat = 0
  constructor(private options: {
    cone: number;
    vent: { open: boolean };
  }) {
    super()
    this.log = `at ${reading({ unit: "}" })} of { phantom`
  }
  [key: string]: unknown
  override fire(hours: number): void {
    const pattern = /[}{"]/g
    try {
      vent(hours / 2)
    }
    catch {
      function rescue(ware) {}
    }
  }
}

export type Shelf = {
  size: {
    width: number
    depth: number
  }
  load(ware: Ware): void
}

export const tools = {
  'trim'(depth) {},
  sponge: (wet: boolean) =>
    wet,
  ...spares,
}
"#,
    ),
    (
        "a.js",
        "class Wheel {\r\n  constructor(speed, pedal) {\r\n    this.speed = speed;\r\n    if (pedal) {\r\n      press();\r\n    }\r\n  }\r\n}\r\nWheel.prototype.spin = function (turns) {\r\n  whirr();\r\n  return arguments.length;\r\n};\r\n",
    ),
    (
        "a.py",
        r#"from clay import mix as blend

class Kiln(Oven):
    """Holds a ghost.

def phantom(): pass
    """

    @property
    def heat(self) -> int:
        # A comment ( with a bracket
        try:
            self.reading = probe(
                "label",
depth)
        except Fault:
            log(f"{vented} of {{")
        finally:
            close()
        total = first + \
            second

    def __init__(self, cone):
        match cone:
            case 6:
                self.glaze = None
            case _:
                stop()

    def __getattr__(self, name): ...

    def stack(self, shelf=Path(here).parent): ...

    def unload(self):
        wait()
        return super().unload()

if modern:
    def fire(hours): ...
else:
    fire = legacy
"#,
    ),
    (
        "Kiln.java",
        r#"@Getter
public class Kiln extends Oven {
    private int cone;
    /* Names a ghost } */
    public Kiln(int cone) {
        String text = """
            void phantom() {
            """;
    }

    enum Glaze {
        MATTE("matte"),
        GLOSS("gloss");
    }

    @Override
    public
    List<Ware> unload(int shelves)
    throws Fault {
        return new Cart() {
            void roll() {}
        };
    }
}
"#,
    ),
];

const GO: &str = "package kiln\n\ntype Kiln struct {\n\t*Oven\n\tCone int\n}\n\ntype (\n\tBowl struct {\n\t\tRim int\n\t\tFoot int\n\t}\n\tVase struct {\n\t\tNeck int\n\t\tFoot int\n\t}\n)\n\nconst (\n\tLow = 1\n)\n\nfunc (k *Kiln) Fire(hours int) error {\n\ttext := `}\nfunc phantom() {`\n\tswitch hours {\n\tcase 1:\n\t\twarm(text)\n\t}\n}\n";

fn lazy(path: &str, source: &str) -> LazyOutline {
    LazyOutline::new(path, source.into())
}

#[test]
fn each_name_is_defined_and_used_as_in_the_whole_file() {
    for (path, source) in SAMPLES.into_iter().chain([("a.go", GO)]) {
        let (file, whole) = (lazy(path, source), Outline::of(path, source));
        let cut = CutSource::of(source, Language::of_file(path).unwrap()).unwrap();
        for name in words(source) {
            assert_eq!(file.definitions_of(name), Vec::from_iter(whole.named(name).cloned()), "{name} in {path}");
            assert!(file.has_in_code(name) || !whole.names.contains(name), "{name} in {path}");
            // An excerpt with an error would give the right answer too, by a parse of the whole file.
            let excerpt = cut.definitions_of(source, [name]).unwrap_or_default();
            assert!(!parse(path, &excerpt).unwrap().root_node().has_error(), "{name} in {path}:\n{excerpt}");
        }
        assert!(!file.has_in_code("ghost") && !file.has_in_code("phantom"), "{path}");
    }
}

#[test]
fn an_excerpt_has_only_what_leads_to_the_name() {
    let (path, source) = SAMPLES[0];
    let excerpt = CutSource::of(source, Language::of_file(path).unwrap()).unwrap().definitions_of(source, ["coats"]);
    assert_eq!(excerpt.unwrap().trim(), "enum Stage {\n    Glazed {\n        coats: u8,\n    },\n}");
}

#[test]
fn taking_out_any_line_shows_every_name_that_it_redefines() {
    for (path, source) in SAMPLES.into_iter().chain([("a.go", GO)]) {
        let lines: Vec<_> = source.split_inclusive('\n').collect();
        for gone in 0..lines.len() {
            let shorter = [&lines[..gone], &lines[gone + 1..]].concat().concat();
            if parse(path, &shorter).is_none_or(|tree| tree.root_node().has_error()) {
                continue;
            }
            let edited = SourceDifference::between(lazy(path, source), lazy(path, &shorter)).edited_names(|_| true);
            let (before, after) = (Outline::of(path, source), Outline::of(path, &shorter));
            for name in words(source).filter(|name| !before.named(name).eq(after.named(name))) {
                assert!(edited.redefined.contains(name), "{name} without line {} of {path}", gone + 1);
            }
        }
    }
}

#[test]
fn an_edit_inside_a_body_redefines_nothing() {
    let (path, source) = SAMPLES[0];
    let edited = SourceDifference::between(lazy(path, source), lazy(path, &source.replace("cool(", "chill(")));
    let edited = edited.edited_names(|_| true);
    assert!(edited.redefined.is_empty());
    assert_eq!(Vec::from_iter(edited.dropped), ["cool"]);
}

#[test]
fn what_is_left_open_or_nested_very_deeply_is_not_cut() {
    let deep = format!("{}{}", "a{\n".repeat(500), "}\n".repeat(500));
    for (path, source) in [("a.ts", "a\n/* b\n"), ("a.ts", "`${\n"), ("a.rs", "\"a\\"), ("a.go", "`a"), ("a.ts", &deep)]
    {
        assert!(CutSource::of(source, Language::of_file(path).unwrap()).is_none(), "{source}");
    }
}

#[test]
fn a_file_whose_brackets_do_not_pair_is_parsed_whole() {
    let source = "export const View = () => (\n  <p>1) first</p>\n);\nexport function draw(size: number) {}\n";
    assert!(CutSource::of(source, Language::of_file("a.tsx").unwrap()).is_none());
    assert_eq!(lazy("a.tsx", source).definitions_of("draw")[0].signature(), "draw(size: number)");
}
