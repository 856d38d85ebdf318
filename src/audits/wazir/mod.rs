//! Repositories built around `wazir.manifest.yaml`, checked without their Node tooling.

mod conformance;
pub mod conventions;
pub mod exports;
mod hook_definitions;
pub mod manifest;
pub mod mentions;
pub mod run_record;

use super::kit::Presence;
use super::project::inspection::Inspection;
use super::project::registry::RegistryEntries;
use crate::audits::kit::read::SourceFile;
use crate::config::Config;
use crate::finding::Rule;
use crate::formats::yaml;
use crate::formats::yaml::Node;
use crate::snapshot::Snapshot;

pub const MANIFEST: &str = "wazir.manifest.yaml";
/// The command whose `fix` rebuilds the exports.
const EXPORT_COMMAND: &str = "wazir-export";

const ROLE_FILE: &str = "roles/{entry}.md";
const WORKFLOW_FILE: &str = "workflows/{entry}.md";

pub(super) fn presence(snapshot: &Snapshot, _: &Config) -> Presence {
    Presence::of(MANIFEST, snapshot)
}

struct WazirManifest {
    source: SourceFile,
    root: Node,
}

impl WazirManifest {
    fn load(inspection: &mut Inspection, rules: &[&'static Rule]) -> Option<Self> {
        inspection.load(MANIFEST, yaml::parse, rules).map(|(source, root)| Self { source, root })
    }

    fn entries(&self, key: &str) -> RegistryEntries {
        RegistryEntries::at_key(&self.root, key)
    }

    /// Named as their files are, with `-` for `_`.
    fn workflows(&self) -> RegistryEntries {
        let mut workflows = self.entries("workflows");
        for workflow in &mut workflows.list {
            workflow.name = workflow.written.replace('_', "-");
        }
        workflows
    }

    /// The paths of the declared roles and workflows.
    fn declared_files(&self) -> Vec<String> {
        let lists = [(self.entries("roles"), ROLE_FILE), (self.workflows(), WORKFLOW_FILE)];
        let paths = lists
            .iter()
            .flat_map(|(entries, file)| entries.list.iter().map(|entry| file.replace("{entry}", &entry.name)));
        paths.collect()
    }
}
