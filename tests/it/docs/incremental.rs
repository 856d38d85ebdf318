use crate::incremental::{holds_for, identified};
use crate::support::{Random, TestRepo};

const DIRECTORIES: [&str; 3] = ["src", "lib", "tools"];
const TASKS: [&str; 3] = ["gen:api", "db:seed", "e2e:ci"];
const HEADINGS: [&str; 3] = ["setup", "usage", "limits"];

/// `nested` allows paths that end alike, for which a run with a base has evidence that others lack.
fn any_file(random: &mut Random, nested: bool) -> String {
    let above = if nested && random.one_in(2) { "pkg/" } else { "" };
    format!("{above}{}/{}.ts", random.pick(&DIRECTORIES), random.pick(&["pay", "cart", "Tax", "tax"]))
}

fn any_line(random: &mut Random, nested: bool) -> String {
    let (file, directory) = (any_file(random, nested), random.pick(&DIRECTORIES));
    match random.below(if nested { 12 } else { 8 }) {
        0 | 1 => format!("Read `{file}`."),
        2 => format!("[it](/{file})"),
        3 => format!("Never add `{file}`."),
        4 => format!("`npm run {}`", random.pick(&TASKS)),
        5 => format!("[it](/guide.md#{})", random.pick(&HEADINGS)),
        6 => format!("`{directory}/*.ts`"),
        7 => format!("<!-- trueup: ignore docs/dead-path -->\n`{file}`"),
        8 => format!("```\n{directory}/\n├── pay.ts\n└── cart.ts\n```"),
        9 => format!("## In `{directory}/`\n- `pay.ts`\n- `cart.ts`\n- `tax.ts`"),
        10 => format!("[it]({file}#L2) @{file}"),
        _ => format!("`{directory}/{{pay,cart}}.ts`"),
    }
}

pub fn edit(repo: &TestRepo, random: &mut Random, nested: bool) {
    let docs = ["AGENTS.md", "README.md", "web/CLAUDE.md"];
    let steps = if repo.path("package.json").exists() { 3 } else { 24 };
    for step in 0..steps {
        let (file, other) = (any_file(random, nested), any_file(random, nested));
        match if steps > 3 { step % 6 } else { random.below(9) } {
            0 | 1 => _ = repo.write(&file, format!("{}\n", random.below(1 << 30)).repeat(1 + random.below(2))),
            2 | 3 => {
                let doc = random.pick(&docs);
                let old = std::fs::read_to_string(repo.path(doc)).unwrap_or_default();
                let mut lines: Vec<_> = old.split("\n\n").filter(|_| !random.one_in(8)).map(str::to_owned).collect();
                (0..3).for_each(|_| lines.insert(random.below(lines.len() + 1), any_line(random, nested)));
                repo.write(doc, lines.join("\n\n"));
            }
            4 => {
                let scripts: Vec<_> =
                    TASKS.iter().filter(|_| !random.one_in(3)).map(|task| format!("\"{task}\": \"run\"")).collect();
                repo.write("package.json", format!("{{\"scripts\": {{{}}}}}", scripts.join(",")));
            }
            5 => {
                _ = repo.write(
                    "guide.md",
                    HEADINGS
                        .iter()
                        .filter(|_| !random.one_in(3))
                        .map(|title| format!("# {title}\n"))
                        .collect::<String>(),
                )
            }
            6 => _ = std::fs::remove_file(repo.path(&file)),
            7 => _ = std::fs::rename(repo.path(&file), repo.path(&other)),
            _ if nested && random.one_in(2) => {
                _ = std::fs::rename(repo.path(random.pick(&docs)), repo.path(random.pick(&docs)))
            }
            _ if nested => _ = repo.write(".gitignore", format!("{}/\n", random.pick(&DIRECTORIES))),
            _ => _ = std::fs::remove_dir_all(repo.path(random.pick(&DIRECTORIES))),
        }
    }
}

#[test]
fn an_incremental_run_is_the_difference_of_two_full_runs() {
    holds_for("docs", 6, |repo, random| edit(repo, random, false));
}

#[test]
fn no_shortcut_changes_the_result() {
    let mut compared = 0;
    for seed in 0..crate::incremental::histories() {
        let (repo, mut random) = (TestRepo::new(), Random(seed));
        for step in 0..8 {
            edit(&repo, &mut random, true);
            repo.commit("next");
            let since = format!("HEAD~{}", step.min(1 + random.below(2)));
            let check = |flags: &[&str]| {
                identified(&repo.check(&[&["--select", "docs", "--rev", "HEAD", "--since", &since], flags].concat()))
            };
            let quick = check(&[]);
            assert_eq!(
                quick,
                check(&["--exhaustive"]),
                "seed {seed}, step {step}:\n{}",
                repo.git(&["diff", &since, "HEAD"])
            );
            compared += quick.len();
        }
    }
    assert!(compared > 0);
}
