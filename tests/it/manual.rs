//! The manual against the product: generated pages are current, and its examples work.

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::support::{Ran, TestRepo, path_with_trueup};

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = project_file("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([project_file("README.md")]);
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn fences(page: &str, language: &str) -> Vec<String> {
    let events: Vec<_> = Parser::new(page).collect();
    let content = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), Event::Text(text)] if **info == *language => {
            Some(text.to_string())
        }
        _ => None,
    };
    events.windows(2).filter_map(content).collect()
}

#[test]
fn generated_files_are_current() {
    let generated = [
        ("docs/rules.md", ["explain", "--reference"]),
        ("docs/schemas/config.json", ["schema", "config"]),
        ("docs/schemas/report.json", ["schema", "report"]),
    ];
    for (file, arguments) in generated {
        let fresh = TestRepo::new().trueup(&arguments).exits(0).stdout.clone();
        if std::env::var_os("TRUEUP_UPDATE_DOCS").is_some() {
            std::fs::write(project_file(file), &fresh).unwrap();
        }
        assert!(
            std::fs::read_to_string(project_file(file)).unwrap() == fresh,
            "{file} is stale; run `TRUEUP_UPDATE_DOCS=1 cargo test manual`"
        );
    }
}

fn validator(name: &str) -> jsonschema::Validator {
    jsonschema::validator_for(&TestRepo::new().trueup(&["schema", name]).json()).unwrap()
}

#[test]
fn every_config_example_is_accepted_and_fits_the_schema() {
    let (repo, schema) = (TestRepo::new(), validator("config"));
    let examples: Vec<_> = pages()
        .iter()
        .flat_map(|(path, page)| fences(page, "toml").into_iter().map(move |example| (path.clone(), example)))
        .collect();
    assert!(examples.len() > 5);
    for (path, example) in examples {
        let ran = repo.write("trueup.toml", &example).trueup(&["check"]);
        assert_ne!(ran.code, 2, "{}: {}", path.display(), ran.stderr);
        let problems: Vec<_> =
            schema.iter_errors(&toml::from_str(&example).unwrap()).map(|error| error.to_string()).collect();
        assert_eq!(problems, [""; 0], "{}", path.display());
    }
    assert!(!schema.is_valid(&serde_json::json!({"fail_on": "high"})));
}

#[test]
fn a_report_fits_its_schema() {
    let mut report =
        TestRepo::with(&[("AGENTS.md", "[a](A.md) [b](b.md)\n"), ("a.md", "")]).check(&["--select", "docs,tracks"]);
    let schema = validator("report");
    assert!(report["findings"].as_array().unwrap().len() == 2 && schema.is_valid(&report));
    report["findings"][0]["severity"] = "dire".into();
    assert!(!schema.is_valid(&report));
}

#[test]
fn every_documented_subcommand_and_flag_exists() {
    let repo = TestRepo::new();
    let mut commands = std::collections::BTreeSet::new();
    for (_, page) in pages() {
        let spans = Parser::new(&page)
            .filter_map(|event| if let Event::Code(code) = event { Some(code.to_string()) } else { None });
        let lines = fences(&page, "sh").join("");
        commands.extend(
            spans.chain(lines.lines().map(str::to_owned)).filter_map(|line| {
                Some(line.strip_prefix("trueup ")?.split(['#', '|', '>']).next()?.trim().to_owned())
            }),
        );
    }
    assert!(commands.len() > 20);
    for command in commands {
        let is_name = |word: &&str| word.starts_with(|first: char| first.is_ascii_lowercase());
        let depth = if command.starts_with("audit ") || command.starts_with("hook ") { 2 } else { 1 };
        let subcommand: Vec<_> = command.split(' ').take(depth).take_while(is_name).collect();
        let help = repo.trueup(&[&subcommand[..], &["--help"]].concat());
        let flags = command.split([' ', '[', ']', '=']).filter(|word| word.starts_with("--") && word.len() > 2);
        let is_general = command.starts_with("audit NAME");
        assert!(
            help.code == 0 && (is_general || flags.into_iter().all(|flag| help.stdout.contains(flag))),
            "`trueup {command}` is not a real command"
        );
    }
}

/// Plays the README's terminal session, and compares what it prints.
#[test]
fn the_readme_shows_a_real_blocked_commit() {
    let repo = TestRepo::with(&[
        ("AGENTS.md", "# Notes\n\nLogin lives in `src/auth/login.ts`.\n"),
        ("src/auth/login.ts", "export {};\n"),
    ]);
    repo.trueup(&["install"]).exits(0);
    let session = fences(&std::fs::read_to_string(project_file("README.md")).unwrap(), "console").remove(0);
    let path = path_with_trueup();
    let mut played = String::new();
    for command in session.lines().filter_map(|line| line.strip_prefix("$ ")) {
        played +=
            &format!("$ {command}\n{}", Ran::of(repo.command("sh").args(["-c", command]).env("PATH", &path)).output());
    }
    assert_eq!(played, session);
    assert_eq!(repo.git(&["rev-list", "--count", "HEAD"]), "1");
}

#[test]
fn the_page_on_output_shows_what_each_format_prints() {
    let repo = TestRepo::with(&[("AGENTS.md", "Login lives in `src/login.ts`.\n"), ("src/login.ts", "export {};\n")]);
    repo.git(&["mv", "src/login.ts", "src/session.ts"]);
    let page = std::fs::read_to_string(project_file("docs/output.md")).unwrap();
    for (format, language) in [("text", "text"), ("concise", "text"), ("github", "text"), ("markdown", "markdown")] {
        let printed = repo.trueup(&["check", "--staged", "--format", format]).exits(1).stdout.clone();
        assert!(fences(&page, language).contains(&printed), "docs/output.md lacks this example:\n{printed}");
    }
}
