//! What repairs and self-audits need to know of a Wazir repository.

use super::{EXPORT_COMMAND, MANIFEST};
use crate::audits::kit::conventions::{Conventions, ToolCommand};
use crate::snapshot::Snapshot;

const CLI: &str = "tooling/src/cli.js";

static CONVENTIONS: Conventions = Conventions {
    // The canonical sources and the operator's input. The manifest's own `protected_paths` is a
    // different list: it covers the exports, which a fix must rebuild.
    protected_paths: &[
        "docs/concepts",
        "docs/plans",
        "docs/reference",
        "expertise/composition-map.yaml",
        "input",
        "program.md",
        "roles",
        "schemas",
        "skills",
        "workflows",
        MANIFEST,
    ],
    commands: &[
        command("wazir-manifest", &["node", CLI, "validate", "manifest"]),
        command("wazir-hooks", &["node", CLI, "validate", "hooks"]),
        command("wazir-docs", &["node", CLI, "validate", "docs"]),
        command("wazir-brand", &["node", CLI, "validate", "brand"]),
        command("wazir-runtime", &["node", CLI, "validate", "runtime"]),
        command("wazir-changelog", &["node", CLI, "validate", "changelog"]),
        command("wazir-commits", &["node", CLI, "validate", "commits"]),
        command("wazir-doctor", &["node", CLI, "doctor", "--json"]),
        ToolCommand {
            fix: Some(&["node", CLI, "export", "build"]),
            ..command(EXPORT_COMMAND, &["node", CLI, "export", "--check"])
        },
    ],
    learnings_folder: "memory/learnings",
};

/// `None` if the snapshot is not of a Wazir repository.
pub fn of(snapshot: &Snapshot) -> Option<&'static Conventions> {
    if snapshot.contains(MANIFEST) { Some(&CONVENTIONS) } else { None }
}

const fn command(name: &'static str, run: &'static [&'static str]) -> ToolCommand {
    ToolCommand { name, run, fix: None, source: MANIFEST, script: CLI, link: &["node_modules"] }
}
