//! However a definition and its citation are laid out, the findings are the same.

use super::findings;
use crate::incremental::histories;
use crate::support::{Random, TestRepo};

/// `§` stands for the parameters and `¤` for the name. A line may break at `~`. At `^` it may too, with a
/// trailing comma.
struct Language {
    ending: &'static str,
    comment: &'static str,
    definition: &'static str,
    declaration: &'static str,
    parameters: &'static str,
    one_more: &'static str,
    arguments: &'static str,
}

const LANGUAGES: [Language; 6] = [
    Language {
        ending: "rs",
        comment: "//",
        definition: "pub fn ¤(~§^) -> Result<~u8, ~Error^> { todo!() }",
        declaration: "fn ¤(~§^) -> Result<~u8, ~Error^>;",
        parameters: "#[allow(unused, dead_code)] ~map: Map<~String, ~Vec<~u8^>^>, ~(x, y): (u8, u8), ~f: impl Fn(~u8, ~u8^) -> u8",
        one_more: "more: u8",
        arguments: "Map::<~String, ~u8^>::new(), ~(1, 2), ~|a, b| a",
    },
    Language {
        ending: "ts",
        comment: "//",
        definition: "export function ¤(~§^): Promise<~A ~| B~> {}",
        declaration: "function ¤(~§^): Promise<~A ~| B~>;",
        parameters: "settings: Settings<~A, ~Tools<~B, ~C~>~>, ~{ a, ~b^ }: Pair, ~f: (~x: A, ~y: B^) => A = (x, y) => x",
        one_more: "more: A",
        arguments: "{ ~model: 'a, b', ~tools: {}^ }, ~make<~A, ~B~>()",
    },
    Language {
        ending: "js",
        comment: "//",
        definition: "export function ¤(~§^) { run() }",
        declaration: "function ¤(~§^)",
        parameters: "{ ~a, ~b^ }, ~low = x < ~y, ~high = x > ~y, ~list = [~1, ~2^]",
        one_more: "more",
        arguments: "{ ~a, ~b^ }",
    },
    Language {
        ending: "py",
        comment: "#",
        definition: "def ¤(~§^) -> dict[~str, ~int^]: pass",
        declaration: "def ¤(~§^) -> dict[~str, ~int^]: ...",
        parameters: "table: dict[~str, ~int^], ~low=x<y, ~high=x>y, ~*, ~key=lambda a, b: a",
        one_more: "more",
        arguments: "{~'a': 1, ~'b': 2^}, ~key=lambda a, b: b",
    },
    Language {
        ending: "go",
        comment: "//",
        definition: "package a\nfunc ¤(~§^) (int, error) {}",
        declaration: "func ¤(~§^) (int, error)",
        parameters: "a, ~b int, ~pair Pair[~int, ~string^], ~f func(~x, ~y int^) error",
        one_more: "more int",
        arguments: "1, ~2, ~Pair[~int, ~string^]{}, ~func(~x, ~y int^) error { return nil }",
    },
    Language {
        ending: "java",
        comment: "//",
        definition: "class A { Map<~A, ~B~> ¤(~§~) {} }",
        declaration: "Map<~A, ~B~> ¤(~§~);",
        parameters: "@Size(~min = 1, ~max = 2~) ~Map<~String, ~List<~A~>~> map, ~final int[] sizes",
        one_more: "int more",
        arguments: "new HashMap<~String, ~A~>(), ~new int[] {~1, ~2^}",
    },
];

impl Language {
    fn laid_out(&self, template: &str, list: &str, random: &mut Random) -> String {
        let remark = format!(" {} one, or <two>\n  ", self.comment);
        let mut text = String::new();
        for character in template.replace('§', list).replace('¤', &format!("load_{}", self.ending)).chars() {
            match character {
                '~' => text.push_str(random.pick(&["", "", "\n  ", &remark])),
                '^' => text.push_str(random.pick(&["", ",\n", &format!(",{remark}")])),
                _ => text.push(character),
            }
        }
        text + "\n"
    }

    fn write_code(&self, repo: &TestRepo, parameters: &str, random: &mut Random) {
        repo.write(format!("src/a.{}", self.ending), self.laid_out(self.definition, parameters, random));
    }

    fn write_doc(&self, repo: &TestRepo, random: &mut Random) {
        let samples = [(self.declaration, self.parameters), ("¤(~§~)", self.arguments)];
        let fenced = |(template, list)| format!("```{}\n{}```\n", self.ending, self.laid_out(template, list, random));
        repo.write(format!("{}.md", self.ending), samples.map(fenced).concat());
    }
}

/// Without lines and subjects, which show the layout.
fn docs_with_findings(repo: &TestRepo) -> Vec<String> {
    findings(repo, &[]).iter().map(|finding| finding.split(':').next().unwrap().to_owned()).collect()
}

#[test]
fn rewrapping_code_never_changes_a_finding() {
    for seed in 0..histories() {
        let (repo, mut random) = (TestRepo::new(), Random(seed));
        let mut expected = Vec::new();
        let mut parameters = LANGUAGES.map(|language| language.parameters.to_owned());
        for step in 0..8 {
            for (language, parameters) in LANGUAGES.iter().zip(&mut parameters) {
                if step == 4 {
                    *parameters =
                        format!("{}, ~{}, ~{parameters}", language.one_more, language.one_more.replace("more", "most"));
                    expected.extend(vec![format!("low docs/signature {}.md", language.ending); 2]);
                }
                language.write_code(&repo, parameters, &mut random);
                language.write_doc(&repo, &mut random);
            }
            expected.sort();
            assert_eq!(docs_with_findings(repo.commit("next")), expected, "seed {seed}, step {step}");
        }
    }
}
