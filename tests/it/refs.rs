//! `trueup refs`.

use crate::support::TestRepo;

const TAX: &str = "export function taxRate() { return 7; }\n\nexport function roundPrice() { return 1; }\n";
const AGENTS: &str = "# Shop\n\nThe code is in `src/`.\n\nTaxes live in `src/tax.ts`,\nand nowhere else.\n\n\
    - `roundPrice()` rounds down.\n- `taxRate()` gives seven.\n\nRun `npm run lint`, which takes a minute.\n\n\
    Run `npm run build` last.\n";

fn shop() -> TestRepo {
    TestRepo::with(&[
        ("AGENTS.md", AGENTS),
        ("README.md", "See [taxes](src/tax.ts).\n\nSee [the set-up](docs/guide.md#set-up).\n"),
        ("CHANGELOG.md", "Added `src/tax.ts`.\n"),
        ("docs/guide.md", "# Guide\n\n## Set up\n\nOne step.\n\n## Use\n\nFreely.\n"),
        ("package.json", r#"{"scripts": {"lint": "a", "build": "b"}}"#),
        ("src/tax.ts", TAX),
        ("src/cart.ts", "export {};\n"),
    ])
}

/// Each passage as `path:line what-it-cites`.
fn refs(repo: &TestRepo, arguments: &[&str]) -> Vec<String> {
    let answer = repo.trueup(&[&["refs", "--format", "json"], arguments].concat()).exits(0).json();
    let passages = answer["passages"].as_array().unwrap().iter();
    passages.map(|it| format!("{}:{} {}", it["path"], it["line"], it["cites"]).replace('"', "")).collect()
}

#[test]
fn a_path_gives_the_most_specific_passages_first_and_no_record() {
    let repo = shop();
    let expected = [
        "AGENTS.md:8 definition",
        "AGENTS.md:9 definition",
        "AGENTS.md:5 file",
        "README.md:1 file",
        "AGENTS.md:3 directory",
    ];
    assert_eq!(refs(&repo, &["src/tax.ts"]), expected);
    assert_eq!(refs(&repo.at(repo.path("src")), &["tax.ts"]), expected);
    repo.trueup(&["refs", "src/tax.ts"]).exits(0).says("  | and nowhere else.").says("5 passages");
}

#[test]
fn a_name_is_a_function_a_task_or_a_file() {
    let repo = shop();
    assert_eq!(refs(&repo, &["taxRate()"]), ["AGENTS.md:9 definition"]);
    assert_eq!(refs(&repo, &["lint"]), ["AGENTS.md:11 definition"]);
    assert_eq!(refs(&repo, &["tax.ts"]), ["AGENTS.md:5 file", "README.md:1 file"]);
    repo.trueup(&["refs", "noSuchName"]).exits(0).says("no doc cites it");
    repo.trueup(&["refs", "src/none.ts"]).exits(2).says("there is no `src/none.ts`");
}

#[test]
fn a_call_is_listed_once_with_the_file_that_defines_it() {
    let ran = shop().trueup(&["refs", "taxRate"]);
    let listed: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with("AGENTS.md:")).collect();
    assert_eq!(listed, ["AGENTS.md:9:4: symbol `taxRate()` refers to `taxRate()` in `src/tax.ts`"]);
}

#[test]
fn a_change_gives_only_the_definitions_that_it_changed() {
    let repo = shop();
    repo.write("src/tax.ts", TAX.replace('7', "9").replace("{ return 1; }", "{\n  return 1;\n}"));
    assert_eq!(refs(&repo, &["--staged"]), crate::support::NONE);
    let expected = ["AGENTS.md:9 definition", "AGENTS.md:5 file", "README.md:1 file"];
    assert_eq!(refs(repo.stage_all(), &["--staged"]), expected);
    assert_eq!(refs(repo.commit("nine"), &["--since", "HEAD~"]), expected);

    repo.write("package.json", r#"{"scripts": {"lint": "quick", "build": "b"}}"#);
    repo.write("docs/guide.md", repo.read("docs/guide.md").replace("One step", "Two steps"));
    assert_eq!(refs(&repo, &["--since", "HEAD"]), ["AGENTS.md:11 definition", "README.md:3 definition"]);
}

#[test]
fn what_a_change_removed_is_found_too() {
    let repo = shop();
    let found = refs(repo.remove("src/tax.ts"), &["--staged"]);
    assert!(
        found.contains(&"AGENTS.md:9 definition".to_owned()) && found.contains(&"README.md:1 file".to_owned()),
        "{found:?}"
    );
}

#[test]
fn a_glob_cites_only_the_files_that_it_matches() {
    let files = [("AGENTS.md", "Each of `src/*.sql` is one table.\n"), ("src/a.sql", "a"), ("src/b.ts", "b")];
    let repo = TestRepo::with(&files);
    assert_eq!(refs(&repo, &["src/a.sql"]), ["AGENTS.md:1 directory"]);
    assert_eq!(refs(&repo, &["src/b.ts"]), crate::support::NONE);
    assert_eq!(refs(repo.write("src/c.ts", "c"), &["--since", "HEAD"]), crate::support::NONE);
    assert_eq!(refs(repo.write("src/c.sql", "c"), &["--since", "HEAD"]), ["AGENTS.md:1 directory"]);
}

#[test]
fn an_import_in_an_example_cites_its_module_and_its_name() {
    let repo = TestRepo::with(&[
        ("README.md", "```python\nfrom shop.tax import tax_rate\n```\n"),
        ("pyproject.toml", "[project]\nname = 'shop'\n"),
        ("shop/__init__.py", ""),
        ("shop/tax.py", "def tax_rate():\n    return 7\n"),
    ]);
    assert_eq!(refs(&repo, &["shop/tax.py"]), ["README.md:2 definition"]);
    repo.write("shop/tax.py", "# Rates.\ndef tax_rate():\n    return 7\n");
    assert_eq!(refs(&repo, &["--since", "HEAD"]), ["README.md:2 file"]);
}
