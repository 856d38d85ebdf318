//! Every cue word of the docs audit. All are English.
//!
//! Before adding one, look for what the wrong result has in common with others: a word mends one case.

/// Words, or phrases with one space between their words. In a phrase, `§` stands for any code span or path.
pub struct WordList(pub &'static [&'static str]);

impl WordList {
    pub fn contains(&self, word: &str) -> bool {
        self.0.contains(&word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.0.iter().copied()
    }
}

// The words around a reference

pub static NEGATIONS: WordList = WordList(&[
    "never", "don't", "dont", "not", "no", "avoid", "shouldn't", "mustn't", "doesn't", "isn't", "forbidden",
    "prohibited", "banned", "instead of", "rather than",
]);
/// "Never edit `x`" says that `x` exists.
pub static VERBS_OF_EXISTING_THINGS: WordList = WordList(&[
    "edit", "editing", "modify", "modifying", "change", "changing", "touch", "touching", "delete", "remove", "rename",
    "move", "update", "import", "importing", "forget", "skip", "bypass", "overwrite", "read", "only", "just", "see",
    "but", "outside", "except", "without", "listed", "covered", "defined",
]);
/// "Never add `x`" says that it does not.
pub static VERBS_OF_MAKING: WordList = WordList(&[
    "add", "adding", "create", "creating", "recreate", "write", "writing", "commit", "generate", "introduce",
    "reintroduce", "put", "leave", "produce",
]);
/// "Never add a file to `x`" says that it does.
pub static PREPOSITIONS_OF_PLACE: WordList = WordList(&["in", "to", "into", "under", "from"]);
pub static PAST_BEFORE: WordList = WordList(&[
    "formerly", "former", "previously", "used to", "no longer", "original", "originally", "removed", "deleted", "dropped",
    "renamed", "replaces", "replaced", "supersedes", "moved from", "migrated from", "ported from", "extracted from",
    "split from", "split out of", "lived in", "was", "were", "old", "deprecated", "retired", "obsolete",
]);
pub static PAST_AFTER: WordList = WordList(&[
    "was removed", "was deleted", "was renamed", "was moved", "was replaced", "was dropped", "was split", "was merged",
    "were removed", "were deleted", "were renamed", "were moved", "were replaced", "was archived", "were archived",
    "been archived", "been removed", "been deleted", "been renamed", "been moved", "been replaced", "been retired",
    "is gone", "are gone", "no longer", "used to be", "used to live", "used to hold", "is now §", "moved to",
    "renamed to", "replaced by", "superseded by", "not exist", "doesn't exist", "don't exist", "is deprecated",
    "is obsolete",
]);
/// Anywhere in a sentence, they may make it one about the past.
pub static WORDS_THAT_LOOK_BACK: WordList = WordList(&[
    "deleted", "dropped", "formerly", "originally", "previously", "removed", "retired",
]);
/// Right after a reference, they make it the subject of a sentence about the past.
pub static PAST_TENSES: WordList = WordList(&["was", "were", "had", "held", "did"]);
/// In "was renamed to `x`", `x` is not in the past.
pub static BEFORE_A_SUCCESSOR: WordList = WordList(&["to", "into", "by", "with", "now"]);
pub static STATUS_LABELS: WordList = WordList(&[
    "removed", "deleted", "deprecated", "obsolete", "retired", "optional", "planned", "future", "todo", "tbd",
    "proposed", "wrong", "bad", "❌",
]);
pub static REJECTING_OPENERS: WordList = WordList(&["❌", "wrong", "bad", "todo"]);
pub static LABELS_OF_WRONG_CODE: WordList = WordList(&["❌", "bad", "incorrect", "wrong"]);
pub static REMOVING_OPENERS: WordList = WordList(&["remove", "delete", "drop"]);
pub static OLD_STATES: WordList = WordList(&["before", "old", "previously"]);
pub static CONDITION_OPENERS: WordList = WordList(&["if", "whether", "unless", "when"]);
pub static EXISTENCE: WordList = WordList(&["exist", "exists", "present", "missing"]);
pub static CONDITIONS_AFTER: WordList = WordList(&[
    "if present", "if it exists", "if exists", "if they exist", "if missing", "if absent", "if available", "if any",
    "if needed", "when present", "is optional", "is planned", "not yet", "to be created", "to be added", "will be",
    "coming soon", "not committed", "not tracked", "gitignored", "untracked", "that repo", "that repository",
]);
pub static OPTIONAL_BEFORE: WordList = WordList(&["optional", "optionally", "planned", "future", "will"]);
pub static CREATION_BEFORE: WordList = WordList(&[
    "create", "creates", "created", "creating", "generate", "generates", "generated", "write", "writes", "written",
    "save", "saves", "saved", "output", "outputs", "produces", "emits", "scaffolds", "stored", "persisted", "new file",
    "new directory", "add a", "add an", "your", "their", "user's", "mkdir", "touch", "installed to", "installed into",
    "installs to", "installs into", "copied to", "copied into",
]);
pub static CREATION_AFTER: WordList = WordList(&["generated", "created", "auto-generated", "runtime"]);
pub static INDEFINITE_ARTICLES: WordList = WordList(&["a", "an", "any", "each", "every"]);
pub static EXAMPLE_BEFORE: WordList = WordList(&[
    "e.g", "eg", "example", "examples", "such as", "for instance", "like", "say", "suppose", "imagine", "sample",
    "template", "pattern", "patterns", "convention", "conventions", "naming", "named", "specific", "single", "becomes",
    "typical", "recommended", "suggested",
]);
pub static EXAMPLE_AFTER: WordList = WordList(&["example", "specific", "single", "etc"]);
/// "Removed in v2" is a label, and "removed items go here" is not.
pub static LABEL_CONTINUATIONS: WordList = WordList(&["in", "since", "on", "for", "use", "see"]);
/// They open a line that gives its section's directory, as in "Owner: `services/mail/`".
pub static DIRECTORY_LABELS: WordList = WordList(&["owner", "root", "location", "directory", "path", "located"]);

/// Right before a path, they say that a step makes, changes or removes it. "Update `x`" is only advice to the reader.
pub static STEP_VERBS: WordList = WordList(&[
    "create", "creates", "creating", "generate", "generates", "generating", "write", "writes", "produces", "emits",
    "recreates", "regenerates", "modifies", "rewrites", "overwrites", "updates", "remove", "removes", "removing",
    "delete", "deletes", "deleting",
]);
pub static STEP_PASSIVES: WordList = WordList(&[
    "is created", "is generated", "is written", "is removed", "is deleted", "gets created", "gets removed",
    "gets deleted", "be created", "be removed", "be deleted",
]);
/// They may stand between such a verb and its path.
pub static BEFORE_A_FILE: WordList = WordList(&["the", "a", "an", "new", "temporary", "file", "folder", "directory"]);
pub static BEFORE_A_REPOSITORY: WordList = WordList(&["in", "in the", "in a", "from the", "of the", "see the", "to the"]);
pub static REPOSITORY: WordList = WordList(&["repo", "repository"]);
/// Shortly before a repository's address, they say that what follows is there.
pub static BEFORE_AN_ADDRESS: WordList = WordList(&["from", "in"]);
/// In "in the main repository", they do not name another.
pub static OWN_REPOSITORY: WordList = WordList(&[
    "the", "a", "this", "our", "your", "main", "git", "github", "root", "same", "current", "source", "local", "project",
    "whole", "entire", "cloned", "existing",
]);
/// They join the members of an enumeration.
pub static JOINTS: WordList = WordList(&["or", "and", "then", "/", ">", "->", "→"]);

// The top of a doc

pub static THE_DOC_ITSELF: WordList = WordList(&[
    "this page", "this document", "this doc", "this documentation", "this guide", "this readme", "this file",
    "these docs", "these instructions", "this plan", "this design", "this proposal", "this spec",
]);
pub static OUT_OF_DATE: WordList = WordList(&[
    "is outdated", "are outdated", "be outdated", "out of date", "is deprecated", "are deprecated", "is obsolete",
    "is archived", "been archived", "superseded", "historical", "no longer", "older version", "old version",
    "previous version", "earlier version", "a snapshot",
]);
/// They say that the same text is kept in several repositories.
pub static SHARED_TEXT: WordList = WordList(&[
    "identical across", "same across repos", "same across repositories", "shared across repos",
    "shared across repositories", "shared across projects", "synced across", "synced from",
    "all our repos", "all our repositories", "every repository",
]);
pub static VERBS_OF_DESCRIBING: WordList = WordList(&["documents", "describes", "covers", "is for", "are for", "applies to"]);
/// A plan or a report on one piece of work has sections such as these, and a manual has one at most.
pub static WORKING_PAPER_HEADINGS: WordList = WordList(&[
    "acceptance criteria", "alternatives considered", "changes made", "executive summary", "files changed",
    "files modified", "files to create", "files to modify", "implementation plan", "implementation steps",
    "implementation summary", "lessons learned", "non-goals", "open questions", "phase 1", "problem statement",
    "proposed solution", "root cause", "success criteria", "success metrics", "test results",
]);
/// After "Status:", they say how far a piece of work has come.
pub static WORK_STATUSES: WordList = WordList(&[
    "accepted", "approved", "archived", "complete", "completed", "done", "draft", "historical", "implemented",
    "in progress", "planned", "planning", "proposal", "proposed", "rejected", "resolved", "shipped", "superseded",
]);

// Headings of sections and of a table's columns

pub static NEGATING_HEADINGS: WordList = WordList(&[
    "removed", "deleted", "deprecated", "historical", "changelog", "change log", "recent changes", "version history",
    "breaking changes", "planned", "future", "roadmap", "spike", "todo", "proposed", "anti-patterns", "don't", "don'ts",
    "migration from", "migrating from", "migration guide", "before",
]);
/// Alone it heads an old state, and in "Before you commit" it does not.
pub static BEFORE: WordList = WordList(&["before"]);
pub static OUTPUT_HEADINGS: WordList = WordList(&["output", "outputs", "generated", "tutorial"]);
pub static EXAMPLE_HEADINGS: WordList = WordList(&["example", "examples", "template", "templates", "sample", "naming"]);
pub static NEGATING_COLUMNS: WordList = WordList(&[
    "old", "before", "from", "was", "previous", "former", "legacy", "original", "removed", "wrong", "bad", "don't",
    "avoid", "instead", "❌",
]);
pub static OUTPUT_COLUMNS: WordList = WordList(&["output", "outputs", "creates", "generates", "writes"]);
pub static EXAMPLE_COLUMNS: WordList = WordList(&["example", "examples"]);

// The parts of a path

pub static EXTENSIONS: WordList = WordList(&[
    "adoc", "astro", "bash", "bat", "bazel", "bzl", "c", "cc", "cfg", "cjs", "clj", "cmake", "conf", "cpp", "cs",
    "csproj", "css", "csv", "cts", "cue", "dart", "ejs", "erb", "erl", "ex", "exs", "feature", "fish", "gemspec", "gif",
    "gleam", "go", "gql", "gradle", "graphql", "groovy", "h", "hbs", "hcl", "hpp", "hs", "html", "ico", "ini", "ipynb",
    "j2", "java", "jpeg", "jpg", "js", "json", "json5", "jsonc", "jsx", "kt", "kts", "less", "lock", "lua", "m", "md",
    "mdc", "mdx", "mjs", "mk", "ml", "mts", "nix", "pdf", "php", "pl", "plist", "png", "prisma", "properties", "proto",
    "ps1", "py", "pyi", "r", "rake", "rb", "rs", "rst", "sass", "sbt", "scala", "scss", "sh", "sln", "sol", "sql",
    "svelte", "svg", "swift", "tf", "tmpl", "toml", "tpl", "ts", "tsx", "txt", "vue", "webp", "xml", "yaml", "yml",
    "zig", "zsh",
]);
/// A program's settings and data have these.
pub static SETTING_EXTENSIONS: WordList = WordList(&[
    "cfg", "conf", "csv", "ini", "json", "json5", "jsonc", "lock", "nix", "properties", "toml", "txt", "xml", "yaml",
    "yml",
]);
/// An import may leave these off.
pub static IMPLIED_EXTENSIONS: WordList = WordList(&[
    "ts", "tsx", "js", "jsx", "mjs", "py", "rs", "go", "rb", "java", "md", "mdx",
]);
pub static NAMES_WITHOUT_EXTENSION: WordList = WordList(&[
    "Makefile", "Dockerfile", "Justfile", "justfile", "Gemfile", "Rakefile", "Procfile", "Jenkinsfile", "LICENSE",
    "CODEOWNERS",
]);
/// An `@` before one of these is an import, and no person's handle.
pub static DOCS_WITHOUT_EXTENSION: WordList = WordList(&["README", "CONTRIBUTING", "AGENTS", "ARCHITECTURE"]);
/// Added to a file's name, they make it the model from which that file is copied or generated.
pub static TEMPLATE_WORDS: WordList = WordList(&["dist", "example", "in", "sample", "src", "template", "tmpl", "tpl"]);
/// They stand for a name that the reader is to supply.
pub static PLACEHOLDER_WORDS: WordList = WordList(&["your", "xxx", "yyyy", "nnn", "nnnn", "filename", "placeholder"]);
/// They mark a name as made up for an example.
pub static MADE_UP_WORDS: WordList = WordList(&[
    "foo", "bar", "baz", "qux", "my", "some", "xyz", "abc", "example", "sample", "name", "specific", "whatever",
    "something", "new", "other", "another",
]);
pub static MADE_UP_STEMS: WordList = WordList(&[
    "file", "script", "module", "feature", "component", "x", "y", "n", "thing", "path", "dir", "folder",
]);
/// Most projects have a file of this name, so a doc may well mean the reader's own.
pub static COMMON_STEMS: WordList = WordList(&[
    "index", "main", "app", "config", "settings", "package", "package-lock", "tsconfig", "jsconfig", "pyproject",
    "setup", "requirements", "cargo", "go", "mod", "lib", "readme", "dockerfile", "docker-compose", "compose",
    "makefile", "gemfile", "server", "client", "utils", "types", "test", "tests", "src", "docs", "dist", "build",
    "public", "scripts", "claude", "agents", "gemini", "skill", "yarn", "pnpm-lock", "pnpm-workspace", "__init__",
    "license", "manifest", "schema", "mcp",
]);
pub static SOURCE_DIRECTORIES: WordList = WordList(&[
    "src", "lib", "packages", "apps", "crates", "internal", "cmd", "pkg",
]);

// The names of tasks

/// "make sure", "just the" and "task is" are English, and no commands.
pub static ENGLISH_AFTER_A_RUNNER: WordList = WordList(&[
    "a", "an", "the", "it", "its", "this", "that", "these", "those", "sure", "is", "are", "to", "of", "in", "on", "for",
    "and", "or", "not", "no", "any", "them", "your", "my", "use", "do", "be", "as", "with", "changes", "it's", "one",
    "only", "like", "about", "has", "have", "should", "must", "will", "can",
]);
/// Most projects have these, so a guide may well mean the reader's own.
pub static COMMON_TASKS: WordList = WordList(&[
    "build", "test", "dev", "start", "lint", "deploy", "install", "preview", "serve", "clean", "format",
]);
/// With those, the words that the names of any project's tasks and packages are made of.
pub static STOCK_TASK_WORDS: WordList = WordList(&[
    "all", "analyze", "api", "app", "apps", "audit", "backend", "bench", "benchmark", "bootstrap", "bundle", "check",
    "checks", "ci", "cli", "client", "codegen", "common", "compile", "core", "cov", "coverage", "css", "db", "debug", "deps",
    "dist", "doc", "docker", "docs", "down", "e2e", "eslint", "fix", "fmt", "frontend", "gen", "generate", "help", "init",
    "integration", "jest", "js", "lib", "local", "migrate", "package", "packages", "prepare", "prettier", "prod",
    "production", "publish", "push", "release", "reset", "run", "security", "seed", "server", "setup", "shared", "smoke",
    "staging", "stop", "storybook", "tests", "ts", "tsc", "type", "typecheck", "types", "ui", "unit", "up", "update", "utils",
    "validate", "verify", "vet", "vitest", "watch", "web",
]);
pub static PLACEHOLDER_TASKS: WordList = WordList(&[
    "script", "script-name", "scriptname", "target", "command", "cmd", "name", "task", "task-name", "recipe", "foo",
    "bar", "x", "xxx", "something", "package", "crate",
]);
pub static PLACEHOLDER_TASK_PREFIXES: WordList = WordList(&["my-", "your-", "my_", "some-"]);
pub static PLACEHOLDER_WORKSPACES: WordList = WordList(&["pkg", "workspace"]);

// The path of a doc

/// Anywhere in its path, they mark a doc as one for those who work on the repository itself.
pub static CONTRIBUTOR_DOC_STEMS: WordList = WordList(&["readme", "contribut", "develop", "hacking", "building"]);
/// As words of its path, they mark a doc as one on how the code is laid out.
pub static WORDS_OF_INTERNAL_DOCS: WordList = WordList(&["architecture", "dev", "internals"]);
/// They hold someone else's files, or files made up for a test.
pub static FOREIGN_DIRECTORIES: WordList = WordList(&[
    "fixture", "fixtures", "mdtest", "node_modules", "site-packages", "snapshots", "test-data", "test-fixtures",
    "testdata", "third-party", "thirdparty", "vendor", "vendored",
]);
/// So do folders whose names start or end with these.
pub static FOREIGN_OPENINGS: WordList = WordList(&["third-party-", "third_party_"]);
pub static FOREIGN_ENDINGS: WordList = WordList(&["-fixtures", "_fixtures", "test-examples", "test_examples"]);
/// Below these, a folder with a licence of its own is a copy of another project.
pub static BORROWING_DIRECTORIES: WordList = WordList(&["3rdparty", "deps", "extern", "external", "test", "tests"]);
pub static LICENCE_FILES: WordList = WordList(&["COPYING", "LICENCE", "LICENSE", "LICENSE.md", "LICENSE.txt"]);
/// What they hold may be a program's input or output.
pub static DATA_DIRECTORIES: WordList = WordList(&[
    "benchmark", "benchmarks", "corpus", "data", "dataset", "datasets", "evals", "output", "outputs", "result", "results",
]);
/// A file of such a name tells who did what.
pub static CREDIT_STEMS: WordList = WordList(&["authors", "contributors", "credits", "thanks"]);
/// What they hold describes the project that will be made from them.
pub static SCAFFOLD_DIRECTORIES: WordList = WordList(&["scaffold", "scaffolds", "template", "templates"]);
pub static ARCHIVE_DIRECTORIES: WordList = WordList(&[
    "archive", "archived", "archives", "attic", "deprecated", "obsolete",
]);
pub static RECORD_DIRECTORIES: WordList = WordList(&[
    "adr", "adrs", "backlog", "blog", "blogs", "bug-reports", "changelog", "changelog.d", "changelogs", "changeset",
    "changesets", "decision-records", "decisions", "epics", "plan", "planning", "plans", "postmortems", "posts", "prds",
    "proposals", "release-notes", "releases", "relnotes", "retrospectives", "rfc", "rfcs", "roadmap", "versioned-docs",
]);
/// They hold records, or else the docs of a feature of that name.
pub static DOUBTFUL_RECORD_DIRECTORIES: WordList = WordList(&[
    "audits", "changes", "completed", "design", "design-docs", "designs", "fixes", "history", "ideas", "incidents",
    "investigations", "issues", "reports", "research", "scratch", "sessions", "specification", "specifications",
    "stories", "tasks", "tracks", "versions",
]);
pub static DOCS_DIRECTORIES: WordList = WordList(&[
    "content", "doc", "docs", "documentation", "pages", "site", "website", "wiki", "www",
]);
/// Among the docs or outside them, what these hold is kept up.
pub static GUIDE_DIRECTORIES: WordList = WordList(&["guide", "guides", "manual", "reference"]);
/// A site gives these the route of their folder: `changelog/page.mdx` is the page `/changelog`.
pub static PAGES_NAMED_BY_THEIR_FOLDER: WordList = WordList(&["+page.md", "index.md", "index.mdx", "page.md", "page.mdx"]);
/// Beside a folder named for a version, they show that it is not the latest.
pub static CURRENT_VERSION_DIRECTORIES: WordList = WordList(&["current", "dev", "latest", "main", "next"]);
pub static PROMPT_DIRECTORIES: WordList = WordList(&["prompt", "prompts"]);
/// The Agent Skills format keeps a skill's own files in these.
pub static SKILL_DIRECTORIES: WordList = WordList(&["assets", "references", "scripts"]);
/// Their files move between folders as the work goes on.
pub static WORK_ITEM_DIRECTORIES: WordList = WordList(&["backlog", "epics", "plans", "stories"]);
/// In a title or a file's name, they can say that the doc is a record.
pub static RECORD_WORDS: WordList = WordList(&[
    "adr", "audit", "changelog", "changes", "findings", "history", "incidents", "migrating", "migration", "news", "plan", "postmortem", "prd",
    "proposal", "rationale", "releasenotes", "releases", "report", "retrospective", "review", "rfc", "roadmap", "spike", "todo", "upgrade",
    "upgrading",
]);
/// Last in a title, after its subject, they name a report on some work.
pub static REPORT_ENDINGS: WordList = WordList(&["analysis", "evolution", "fix", "fixes", "gaps", "implementation", "improvements", "investigation", "readiness", "summary"]);
/// Before "log", they make it a diary and no feature.
pub static LOGGED_WORK: WordList = WordList(&["decision", "dev", "progress", "test", "work"]);
/// With a number, they name one step of some work.
pub static NUMBERED_WORK: WordList = WordList(&["issue", "milestone", "phase", "pr", "sprint"]);
/// First in a title, these still say what the doc is.
pub static KINDS_OF_PAPER: WordList = WordList(&["adr", "postmortem", "prd", "proposal", "retrospective", "rfc"]);
/// One of these files and another of either list make a folder the papers of one piece of work.
pub static PLAN_STEMS: WordList = WordList(&["plan", "prd", "proposal", "retrospective", "tasklist", "tasks"]);
pub static PAPER_STEMS: WordList = WordList(&["design", "requirements", "research", "spec", "summary"]);
/// After another word, as in "query plan", these may name a feature.
pub static DOUBTFUL_RECORD_WORDS: WordList = WordList(&["audit", "findings", "history", "incidents", "news", "plan", "report", "review", "spike", "todo"]);
/// They leave a title's meaning to its other words.
pub static TITLE_FILLERS: WordList = WordList(&[
    "guide", "guides", "notes", "log", "list", "doc", "draft", "final", "old", "en", "zh", "cn", "ja", "ko",
]);
pub static TITLE_PREPOSITIONS: WordList = WordList(&["for", "from", "of", "to", "your"]);

// Symbols

/// Near a plain word such as `open`, they say that it names a function.
pub static FUNCTION_CUES: WordList = WordList(&[
    "call", "called", "calling", "calls", "function", "functions", "helper", "method", "methods",
]);
/// With a colon, they present what follows as the exact declaration.
pub static SIGNATURE_LABELS: WordList = WordList(&["signature", "interface"]);
/// They start the names of the methods that annotations generate, such as `getName`.
pub static ACCESSOR_VERBS: WordList = WordList(&["get", "set", "is"]);
/// In a source file's directory, they mark code whose names are made up.
pub static SAMPLE_WORDS: WordList = WordList(&[
    "demo", "demos", "example", "examples", "sample", "samples", "template", "templates",
]);
/// In a source file's path, they mark a test.
pub static TEST_WORDS: WordList = WordList(&["conftest", "e2e", "mock", "mocks", "spec", "test", "tests"]);
/// In the path of a JavaScript file, they say that a bundler wrote it.
pub static BUNDLE_WORDS: WordList = WordList(&["assets", "bundle", "dist", "min", "public", "static"]);
/// A package in one of these is the site for the whole repository, and its pages are not about itself.
pub static SITE_DIRECTORIES: WordList = WordList(&["docs", "site", "website", "www"]);

// Names and defaults

/// A data file whose name starts with one of these holds the product's own settings.
pub static SETTINGS_STEMS: WordList = WordList(&[
    "application", "appsettings", "config", "configuration", "default", "defaults", "settings", "values",
]);
/// An environment variable that starts with one of these is read by a platform, a tool or a vendor's library.
pub static PLATFORM_PREFIXES: WordList = WordList(&[
    "actions", "android", "anthropic", "aspnetcore", "aws", "azure", "cargo", "ci", "claude", "cloudflare", "cuda", "docker",
    "dotnet", "force", "gcp", "gemini", "gh", "git", "github", "gitlab", "google", "gradle", "hf", "http", "https", "java",
    "langchain", "langsmith", "ld", "next", "no", "node", "npm", "openai", "otel", "pip", "python", "rails", "runner", "rust",
    "sentry", "ssh", "ssl", "uv", "vercel", "xdg",
]);
/// In sample code, a name that starts with one of these is the reader's to define.
pub static OPENINGS_OF_SAMPLE_NAMES: WordList = WordList(&["example", "fake", "foo", "mock", "my", "some", "test", "your"]);
/// In this order, they may stand between "default" and its value.
pub static BEFORE_A_DEFAULT: WordList = WordList(&["value", "is", "of", "to"]);
/// As a default, they say that there is none.
pub static NO_VALUE: WordList = WordList(&["-", "empty", "nil", "none", "null", "required", "undefined", "unset"]);
/// A folder or a file whose name has one of these words tells how versions differ.
pub static WORDS_OF_VERSION_NOTES: WordList = WordList(&[
    "codemods", "deprecations", "legacy", "migrate", "migrating", "migration", "migrations", "notes", "previous",
    "upgrade", "upgrades", "upgrading",
]);
/// Opening a block, they label all that it lists.
pub static LABELS_OF_THE_PAST: WordList = WordList(&["deleted", "dropped", "formerly", "gone", "previously", "removed", "renamed", "retired"]);

// Versions, libraries and lists

pub static MINIMUM_BEFORE: WordList = WordList(&["at least", "minimum", "min", "msrv"]);
pub static MINIMUM_AFTER: WordList = WordList(&["later", "newer", "higher", "above", "greater", "up", "minimum"]);
/// Before a version, they make the sentence one about that version.
pub static VERSION_AS_A_DATE_BEFORE: WordList = WordList(&[
    "after", "against", "as of", "before", "below", "for", "from", "if", "in", "on", "prior to", "since", "starting with", "than",
    "under", "unlike", "until", "when", "tested with",
]);
pub static VERSION_AS_A_DATE_AFTER: WordList = WordList(&[
    "added", "adds", "below", "brings", "changed", "deprecated", "dropped", "earlier", "feature", "features",
    "introduced", "introduces", "lower", "older", "only", "removed", "syntax", "users",
]);
pub static REQUIREMENT_WORDS: WordList = WordList(&[
    "installed", "minimum", "msrv", "need", "needs", "prerequisite", "prerequisites", "require", "required",
    "requirement", "requirements", "requires", "supports",
]);
/// Right before a name, they say that the project is made with it.
pub static IN_USE_BEFORE: WordList = WordList(&[
    "based on", "built on", "built with", "built using", "depends on", "powered by", "project uses", "relies on", "runs on",
    "we use", "written in",
]);
/// In an agent doc, these do too.
pub static USING_BEFORE: WordList = WordList(&["use", "uses", "using", "via", "with"]);
pub static LIBRARY_NOUNS: WordList = WordList(&["crate", "framework", "gem", "library"]);
/// They head a list of what the project is made with.
pub static STACK_TITLES: WordList = WordList(&[
    "built with", "dependencies", "frameworks", "libraries", "stack", "technologies", "technology", "tooling",
]);
/// Packages have these names, and so do formats, standard modules and everyday things.
pub static ORDINARY_PACKAGE_NAMES: WordList = WordList(&[
    "argparse", "assert", "async", "asyncio", "base64", "buffer", "build", "bytes", "cache", "child", "cli", "client",
    "color", "colors", "common", "config", "console", "context", "core", "coverage", "cron", "crypto", "csv", "dataclasses",
    "datetime", "debug", "diff", "docs", "errors", "events", "fetch", "git", "glob", "html", "http", "https", "image",
    "install", "json", "jsonrpc", "jwt", "log", "logger", "logging", "markdown", "mcp", "mock", "oauth", "oauth2", "open",
    "path", "pathlib", "process", "regex", "request", "semver", "serve", "server", "shared", "stream", "sync", "test",
    "testing", "text", "time", "toml", "tools", "types", "typing", "url", "util", "utils", "uuid", "version", "web",
    "websocket", "xml", "yaml", "zip",
]);
/// They introduce a list that is not the whole.
pub static SELECTION_WORDS: WordList = WordList(&[
    "e.g", "essential", "for example", "for instance", "highlights", "important", "including", "key", "like", "main",
    "further reading", "major", "next steps", "notable", "popular", "related", "relevant", "see also", "selected", "some", "such as",
]);
pub static SELECTION_ENDINGS: WordList = WordList(&["etc", "more", "others", "so on"]);
/// A file or folder of such a name serves the entries beside it, and is not one of them.
pub static SUPPORTING_STEMS: WordList = WordList(&[
    "base", "common", "constants", "doc", "errors", "helpers", "index", "internal", "lib", "main", "mod", "overview", "shared", "types",
    "util", "utils",
]);
