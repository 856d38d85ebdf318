//! How npm, pnpm, yarn and bun differ on the command line.

pub(super) struct ScriptRunnerSyntax {
    pub name: &'static str,
    /// The subcommand that takes a script's name, and its aliases.
    pub run: &'static [&'static str],
    /// The subcommands that stand for one script, each with that script.
    pub shorthands: &'static [(&'static str, &'static str)],
    /// Whether the tool takes this word for a subcommand of its own, and not for a script.
    pub is_built_in: fn(word: &str) -> bool,
    /// The scripts that `run` supplies where a package has none.
    pub default_scripts: &'static [&'static str],
    pub directory_flags: &'static [&'static str],
    pub filter_flags: &'static [&'static str],
    pub all_packages_flags: &'static [&'static str],
    pub root_flags: &'static [&'static str],
    /// The other flags that take a value.
    pub value_flags: &'static [&'static str],
    /// The other flags that are known to take none.
    pub switches: &'static [&'static str],
}

pub(super) static TOOLS: [&ScriptRunnerSyntax; 4] = [&NPM, &PNPM, &YARN, &BUN];

#[rustfmt::skip]
static NPM: ScriptRunnerSyntax = ScriptRunnerSyntax {
    name: "npm",
    run: &["run", "run-script", "rum", "urn"],
    shorthands: &[("test", "test"), ("t", "test"), ("tst", "test"), ("start", "start"), ("stop", "stop")],
    is_built_in: |_| true,
    default_scripts: &["env", "restart"],
    directory_flags: &["--prefix", "-C"],
    filter_flags: &["-w", "--workspace"],
    all_packages_flags: &["--workspaces", "-ws", "--ws"],
    root_flags: &[],
    value_flags: &[
        "--cache", "--globalconfig", "--include", "--loglevel", "--logs-dir", "--node-options", "--omit", "--otp",
        "--registry", "--scope", "--script-shell", "--tag", "--userconfig",
    ],
    switches: &["-d", "-q", "-s", "--foreground-scripts", "--ignore-scripts", "--quiet", "--silent", "--verbose"],
};

#[rustfmt::skip]
static PNPM: ScriptRunnerSyntax = ScriptRunnerSyntax {
    name: "pnpm",
    run: &["run", "run-script"],
    shorthands: &[("test", "test"), ("t", "test"), ("tst", "test"), ("start", "start")],
    is_built_in: |word| PNPM_BUILT_INS.contains(&word),
    default_scripts: &[],
    directory_flags: &["-C", "--dir", "--prefix"],
    filter_flags: &["-F", "--filter", "--filter-prod"],
    all_packages_flags: &["-r", "--recursive", "--parallel"],
    root_flags: &["-w", "--workspace-root"],
    value_flags: &[
        "--changed-files-ignore-pattern", "--loglevel", "--registry", "--reporter", "--resume-from", "--script-shell",
        "--store-dir", "--test-pattern", "--use-node-version", "--workspace-concurrency",
    ],
    switches: &["-s", "--aggregate-output", "--no-bail", "--sequential", "--silent", "--stream"],
};

/// `clean` is left out: it is a script before pnpm 11, and a script still comes first there.
#[rustfmt::skip]
const PNPM_BUILT_INS: &[&str] = &[
    "add", "approve-builds", "audit", "bin", "c", "cache", "cat-file", "cat-index", "ci", "completion", "config",
    "create", "dedupe", "deploy", "dlx", "doctor", "env", "exec", "fetch", "find-hash", "get", "help", "i",
    "ignored-builds", "import", "info", "init", "install", "install-test", "it", "la", "licenses", "link", "list", "ll",
    "ln", "login", "logout", "ls", "m", "multi", "outdated", "pack", "patch", "patch-commit", "patch-remove", "peers",
    "pkg", "pm", "prune", "publish", "rb", "rebuild", "recursive", "remove", "restart", "rm", "root", "runtime", "sbom",
    "search", "self-update", "set", "setup", "store", "un", "uninstall", "unlink", "up", "update", "upgrade", "version",
    "view", "whoami", "why",
];

#[rustfmt::skip]
static YARN: ScriptRunnerSyntax = ScriptRunnerSyntax {
    name: "yarn",
    run: &["run"],
    shorthands: &[],
    is_built_in: |word| YARN_BUILT_INS.contains(&word),
    default_scripts: &["env"],
    directory_flags: &["--cwd"],
    filter_flags: &[],
    all_packages_flags: &[],
    root_flags: &["-T", "--top-level"],
    value_flags: &[
        "--cache-folder", "--global-folder", "--modules-folder", "--mutex", "--network-concurrency", "--network-timeout",
        "--otp", "--proxy", "--registry", "--require", "--use-yarnrc",
    ],
    switches: &["-s", "--inspect", "--inspect-brk", "--non-interactive", "--offline", "--silent", "--verbose"],
};

/// Those of Yarn 1 and of later versions.
#[rustfmt::skip]
const YARN_BUILT_INS: &[&str] = &[
    "access", "add", "audit", "autoclean", "bin", "cache", "check", "config", "constraints", "create", "dedupe", "dlx",
    "exec", "explain", "generate-lock-entry", "global", "help", "import", "info", "init", "install", "licenses", "link",
    "list", "login", "logout", "node", "npm", "outdated", "owner", "pack", "patch", "patch-commit", "plugin", "policies",
    "publish", "rebuild", "remove", "search", "set", "stage", "tag", "team", "unlink", "unplug", "up", "upgrade",
    "upgrade-interactive", "version", "versions", "why", "workspace", "workspaces",
];

#[rustfmt::skip]
static BUN: ScriptRunnerSyntax = ScriptRunnerSyntax {
    name: "bun",
    run: &["run"],
    shorthands: &[],
    is_built_in: |word| BUN_BUILT_INS.contains(&word),
    default_scripts: &[],
    directory_flags: &["--cwd"],
    filter_flags: &["-F", "--filter"],
    all_packages_flags: &["--workspaces"],
    root_flags: &[],
    value_flags: &[
        "-d", "-e", "-l", "-p", "-r", "--conditions", "--define", "--elide-lines", "--env-file", "--eval", "--loader",
        "--port", "--preload", "--print", "--shell", "--tsconfig-override",
    ],
    switches: &["-b", "--bun", "--hot", "--silent", "--smol", "--watch"],
};

/// The words that bun only reserves, such as `deploy`, are left out: they do nothing, so a doc means a script.
#[rustfmt::skip]
const BUN_BUILT_INS: &[&str] = &[
    "a", "add", "audit", "build", "c", "ci", "completions", "create", "dedupe", "discord", "exec", "feedback", "help", "i",
    "info", "init", "install", "link", "list", "outdated", "patch", "patch-commit", "pm", "prune", "publish", "r",
    "remove", "repl", "rm", "test", "uninstall", "unlink", "update", "upgrade", "whoami", "why", "x",
];
