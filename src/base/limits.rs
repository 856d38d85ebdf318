//! Bounds on input, far above real use, so that no file can exhaust time or memory.

/// The largest file that is read.
pub const FILE_BYTES: u64 = 16 << 20;
/// The largest Markdown file that is read, which takes far more memory parsed than stored.
pub const MARKDOWN_BYTES: usize = 4 << 20;
/// The largest TOML file that is parsed, for the same reason.
pub const TOML_BYTES: usize = 2 << 20;
/// The largest YAML file or front matter that is parsed, for the same reason.
pub const YAML_BYTES: usize = 2 << 20;
/// Keys and values in one JSON file.
pub const JSON_NODES: usize = 1_000_000;
/// Paths, links and commands that are checked in one doc.
pub const REFERENCES_IN_A_DOC: usize = 20_000;
/// Findings in one report.
pub const FINDINGS: usize = 50_000;
/// How much of a compressed archive is unpacked.
pub const ARCHIVE_BYTES: u64 = 256 << 20;
/// The largest source file that is parsed. A larger one counts as defining every word in it.
pub const PARSED_SOURCE_BYTES: usize = 2 << 20;
/// The longest parameter list or type that is compared.
pub const SIGNATURE_BYTES: usize = 8192;
/// Symbolic links followed while resolving one path.
pub const SYMLINK_HOPS: usize = 40;
/// Levels of nesting in a directory tree or a structured file.
pub const NESTING: usize = 256;
/// Patterns that one glob's braces may expand to.
pub const BRACE_EXPANSIONS: usize = 1024;
/// Nodes that the aliases of one YAML file may copy.
pub const YAML_ALIAS_NODES: usize = 100_000;
/// Records in one list from the knowledge base.
pub const KNOWLEDGE_BASE_RECORDS: usize = 100_000;
/// The longest line that a report quotes.
pub const QUOTED_LINE_BYTES: usize = 4096;
/// How much of a doc's passage is quoted.
pub const PASSAGE_BYTES: usize = 600;
/// The items of one list in an answer of the MCP server, and their size as JSON. A diff has the same size.
pub const TOOL_ITEMS: usize = 50;
pub const TOOL_LIST_BYTES: usize = 20_000;
/// One text in such an answer.
pub const TOOL_TEXT_BYTES: usize = 1000;
/// The output that is kept of one command.
pub const COMMAND_OUTPUT_BYTES: usize = 32 << 20;
/// The located results that are reported of one command.
pub const COMMAND_RESULTS: usize = 10_000;
/// Passes of a repair that leave no fewer fixes to make than an earlier pass.
pub const REPAIR_IDLE_PASSES: usize = 10;
/// Sets of fixes that one round tries while looking for the harmful ones.
pub const REPAIR_TRIALS: usize = 1000;
/// Runs of the commands, or of a command's fix, during that search.
pub const REPAIR_COMMAND_RUNS: usize = 64;
/// The longest path or glob that a doc is taken to cite.
pub const REFERENCE_BYTES: usize = 1024;
/// Earlier versions of one file that are searched for a task or a heading.
pub const VERSIONS_SEARCHED: usize = 200;
/// Commits before a claim was written in which a path or task of its name is still looked for.
pub const COMMITS_BEFORE_A_CLAIM: usize = 5000;
/// Findings after which the docs audit checks no further doc, since each is held in memory.
pub const DOC_FINDINGS: usize = 200_000;
/// Unread files that one rule lists by name, besides the docs and registries that it is about.
pub const UNREAD_FILES_NAMED: usize = 20;
