use super::RULES;
use crate::incremental;
use crate::support::{Random, TestRepo};

const FUNCTIONS: [&str; 4] = ["load_user", "save_user", "send_mail", "open_db"];

#[test]
fn an_incremental_run_equals_the_difference_of_two_full_runs() {
    incremental::holds_for(RULES, 6, step);
}

pub fn step(repo: &TestRepo, random: &mut Random) {
    if !repo.path("one.py").exists() {
        start(repo);
    }
    (0..2).for_each(|_| edit(repo, random));
}

fn start(repo: &TestRepo) {
    let definitions: String = FUNCTIONS.iter().map(|name| format!("def {name}(a): pass\n")).collect();
    let citations: String = FUNCTIONS.iter().map(|name| format!("- `{name}` runs as `{name}(1)`\n")).collect();
    repo.write("one.py", definitions)
        .write("two.py", "")
        .write("AGENTS.md", &citations)
        .write("guide/a.md", citations + "\nA guide.\n");
    repo.write(".claude/context/specs/db.md", "`def open_db(a)` and `def close_db(a)`\n")
        .commit("the code and its docs");
}

fn edit(repo: &TestRepo, random: &mut Random) {
    let (name, (file, other)) =
        (random.pick(&FUNCTIONS), random.pick(&[("one.py", "two.py"), ("one.py", "two.py"), ("two.py", "one.py")]));
    let (source, definition) = (repo.read(file), format!("def {name}(a): pass\n"));
    let replace = |old: &str, new: &str| _ = repo.write(file, source.replace(old, new));
    let append = |path: &str, text: &str| _ = repo.write(path, repo.read(path) + text);
    match random.below(12) {
        0 => replace(&definition, ""),
        1 => replace(&definition, &format!("def {name}_now(a): pass\n")),
        2 => replace(&definition, &format!("def {name}(a, b): pass\n")),
        3 => replace(&definition, &format!("from library import {name}\n")),
        4 => replace("from library import", "#"),
        5 if source.contains(&definition) => {
            replace(&definition, "");
            append(other, &definition);
        }
        6 => append("AGENTS.md", "\nMore words.\n"),
        7 if repo.path("guide/a.md").exists() => {
            std::fs::rename(repo.path("guide/a.md"), repo.path("guide/b.md")).unwrap()
        }
        8 => append("AGENTS.md", &format!("\nThen `{name}` again, as `{name}(2)`.\n")),
        9 if !repo.read("one.py").contains(name) && !repo.read("two.py").contains(name) => append(file, &definition),
        10 => append("AGENTS.md", "\nAnd `close_db(1, 2)`.\n"),
        _ => append(other, "def close_db(a, b): pass\n"),
    }
}
