//! Versions, dependencies, lists, line numbers and the further runners, through real git.

use crate::incremental::holds_for;
use crate::support::{Random, TestRepo};

const NAMES: [&str; 5] = ["fire", "cool", "vent", "soak", "load"];
const LIBRARIES: [&str; 3] = ["zod", "preact", "kysely"];

fn any_line(random: &mut Random) -> String {
    let (name, library) = (random.pick(&NAMES), random.pick(&LIBRARIES));
    match random.below(8) {
        0 => format!("Needs Go 1.2{}+.", random.below(3)),
        1 => format!("It is built on `{library}` {}.", 1 + random.below(2)),
        2 => format!("Validate it with `{library}`."),
        3 => "The hooks: `fire.py`, `cool.py`, `vent.py`.".to_owned(),
        4 => format!("Step {name} is at `steps.py:{}`.", 1 + random.below(4)),
        5 => format!("`python -m hooks.{name}`"),
        6 => format!("`docker compose up {name}`"),
        _ => format!("`uv run {name}`"),
    }
}

/// A line for each of most names.
fn some(random: &mut Random, names: &[&str], line: impl Fn(&str, &mut Random) -> String) -> Vec<String> {
    names.iter().filter_map(|name| if random.one_in(4) { None } else { Some(line(name, random)) }).collect()
}

fn edit(repo: &TestRepo, random: &mut Random) {
    let is_first = !repo.path("go.mod").exists();
    if is_first {
        NAMES[..3].iter().for_each(|name| _ = repo.write(format!("hooks/{name}.py"), format!("{name} = 1\n")));
    }
    for step in 0..if is_first { 6 } else { 3 } {
        match if is_first { step } else { random.below(8) } {
            0 => {
                let old = std::fs::read_to_string(repo.path("AGENTS.md")).unwrap_or_default();
                let mut lines: Vec<_> = old.split("\n\n").filter(|_| !random.one_in(12)).map(str::to_owned).collect();
                lines.extend((0..if is_first { 24 } else { 3 }).map(|_| any_line(random)));
                repo.write("AGENTS.md", lines.join("\n\n"));
            }
            1 => _ = repo.write("go.mod", format!("go 1.2{}\n", random.below(3))),
            2 => {
                let entries =
                    some(random, &LIBRARIES, |name, random| format!("\"{name}\": \"^{}\"", 1 + random.below(2)));
                repo.write("package.json", format!("{{\"dependencies\": {{{}}}}}", entries.join(",")));
            }
            3 => _ = repo.write("steps.py", some(random, &NAMES, |name, _| format!("{name}()\n")).concat()),
            4 => {
                let services = some(random, &NAMES, |name, _| format!("  {name}: {{image: {name}}}\n"));
                repo.write("compose.yaml", format!("services:\n{}", services.concat()));
            }
            5 => {
                let scripts = some(random, &NAMES, |name, _| format!("{name} = 'hooks.{name}:main'\n"));
                repo.write("pyproject.toml", format!("[project.scripts]\n{}", scripts.concat()));
            }
            6 => {
                let name = random.pick(&["zap", "dry", "soak"]);
                repo.write(format!("hooks/{name}.py"), format!("{name} = 1\n"));
            }
            _ => _ = std::fs::remove_file(repo.path(format!("hooks/{}.py", random.pick(&NAMES)))),
        }
    }
}

#[test]
fn an_incremental_run_is_the_difference_of_two_full_runs() {
    let rules = "docs/stale-version,docs/dropped-dependency,docs/incomplete-list,docs/stale-line,docs/dead-command";
    holds_for(rules, 6, edit);
}

#[test]
fn the_unsafe_fixes_write_the_version_the_library_and_the_entry() {
    let doc = |go: &str, library: &str, row: &str| {
        format!(
            "| Tool | Version |\r\n|---|---|\r\n| Go | {go} |\r\n\r\nCheck input with `{library}`.\r\n\r\n\
             | Hook | Does |\r\n|---|---|\r\n| `fire.py` | a |\r\n| `cool.py` | b |\r\n{row}| `vent.py` | c |\r\n"
        )
    };
    let repo = TestRepo::new();
    NAMES[..3].iter().for_each(|name| _ = repo.write(format!("hooks/{name}.py"), format!("{name} = 1\n")));
    repo.write("AGENTS.md", doc("1.21", "zod", "")).write("go.mod", "go 1.21\n");
    repo.write("package.json", r#"{"dependencies": {"zod": "3"}}"#).commit("start");
    repo.write("go.mod", "go 1.24\n").write("hooks/soak.py", "soak = 1\n");
    repo.write("package.json", r#"{"dependencies": {"valibot": "1"}}"#).commit("next");

    repo.trueup(&["fix", "--unsafe"]);

    let fixed = std::fs::read_to_string(repo.path("AGENTS.md")).unwrap();
    assert_eq!(fixed, doc("1.24", "valibot", "| `soak.py` | |\r\n"));
}
