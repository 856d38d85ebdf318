use crate::incremental;
use crate::support::{Random, TestRepo};

/// A line of the source, and one that may take its place.
const LINES: [(&str, &str, &str); 9] = [
    ("app/job.rb", "class SyncOrdersJob; end\n", "class PullJob; end\n"),
    ("app/job.rb", "MAX_RETRIES = 3\n", "# MAX_RETRIES\n"),
    ("kiln/cli.py", "commands.add_parser('preheat')\n", "commands.add_parser('warm')\n"),
    ("kiln/cli.py", "fire.add_argument('--slow-cool')\n", "pass\n"),
    ("kiln/cli.py", "token = os.environ['KILN_API_TOKEN']\n", "api_token = prefix('KILN_')\n"),
    ("kiln/core.py", "IDLE_TIMEOUT = 180\n", "IDLE_TIMEOUT = 600\n"),
    ("kiln/core.py", "class RunContext: pass\n", "class CallContext: pass\n"),
    ("kiln/__init__.py", "from .core import *\n", "\n"),
    ("pyproject.toml", "[project.scripts]\nkiln = 'kiln.cli:main'\n", "[project]\n"),
];
const CLAIMS: [&str; 5] = [
    "Use `SyncOrdersJob` and `MAX_RETRIES`.\n",
    "Run `kiln preheat --slow-cool`.\n",
    "Set `KILN_API_TOKEN`.\n",
    "`IDLE_TIMEOUT` defaults to 180.\n",
    "```python\nfrom kiln import RunContext\n```\n",
];

#[test]
fn an_incremental_run_equals_the_difference_of_two_full_runs() {
    incremental::holds_for("docs/dead-name,docs/dead-flag,docs/stale-default", 6, |repo, random| {
        if !repo.path("AGENTS.md").exists() {
            start(repo);
        }
        (0..3).for_each(|_| edit(repo, random));
    });
}

#[test]
fn an_unsafe_fix_renames_every_mention() {
    let repo = TestRepo::new();
    let doc = "Use `CartModel`, as in [this](https://kiln.example/CartModel).\n\n```kotlin\nshow(CartModel())\n```\n";
    repo.write("AGENTS.md", doc).write("Cart.kt", "class CartModel(val id: Int)\n").commit("start");
    repo.write("Cart.kt", "class BasketModel(val id: Int)\n").stage_all();
    repo.trueup(&["fix", "--staged", "--unsafe"]);
    assert_eq!(repo.read("AGENTS.md"), doc.replace("`CartModel", "`BasketModel").replace("(CartModel", "(BasketModel"));
}

fn append(repo: &TestRepo, path: &str, text: &str) {
    let so_far = if repo.path(path).exists() { repo.read(path) } else { String::new() };
    repo.write(path, so_far + text);
}

fn start(repo: &TestRepo) {
    LINES.iter().for_each(|(path, line, _)| append(repo, path, line));
    repo.write("AGENTS.md", CLAIMS.join("\n")).write("README.md", "# Kiln\n").commit("the code and its docs");
}

fn edit(repo: &TestRepo, random: &mut Random) {
    let (path, line, other) = random.pick(&LINES);
    match random.below(8) {
        0 => append(repo, random.pick(&["AGENTS.md", "README.md"]), &format!("\n{}", random.pick(&CLAIMS))),
        1 => append(repo, "tests/test_kiln.py", "assert SyncOrdersJob\n"),
        2 => _ = repo.write("other.py", random.pick(&["", "IDLE_TIMEOUT = 5\n", "use(MAX_RETRIES)\n"])),
        3 if other.len() > 9 => _ = repo.write(path, repo.read(path).replace(other, line)),
        _ => _ = repo.write(path, repo.read(path).replace(line, other)),
    }
}
