//! `trueup init`: writing a commented config.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Exit;
use crate::config::FILE;
use crate::git::Repo;
use crate::os::console;

const TEMPLATE: &str = r#"# Settings for trueup. Every one is optional; `trueup explain` lists the rules.

# The releases of trueup that may be used here.
# required-version = ">=0.1"

# The lowest severity that fails a check: critical, high, medium or low.
fail-on = "high"

# Files in which nothing is reported.
# exclude = ["vendor/**"]

# Files that no fix may touch.
# protected = ["docs/reference/**"]

[rules]
# "docs/dead-symbol" = "off"
# "docs/dead-anchor" = "low"

[hooks]
# Let pre-commit stage the safe fixes that it has verified.
fix = false

[fix]
# Keep verified fixes beside failures that were there before.
allow-existing = false

# Your own linters and tests. Each runs once `trueup trust` has shown it to you.
# [[command]]
# name = "shellcheck"
# run = ["shellcheck", "--format=gcc", "{files}"]
# files = ["**/*.sh"]
# output = "lines"
"#;

pub(super) fn run(directory: &Path) -> Result<Exit> {
    let path = Repo::discover_for_writing(directory)?.require_work_tree()?.join(FILE);
    match std::fs::File::create_new(&path).and_then(|mut file| file.write_all(TEMPLATE.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => bail!("{FILE} already exists, and was left as it is"),
        written => written.with_context(|| format!("cannot write {}", path.display()))?,
    }
    console::print(&format!("trueup: wrote {FILE}; `trueup install` adds the hooks\n"))?;
    Ok(Exit::Passed)
}
