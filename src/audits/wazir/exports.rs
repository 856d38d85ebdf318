//! Whether each host's export was built from the sources as they are now.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::{EXPORT_COMMAND, MANIFEST, WazirManifest, hook_definitions};
use crate::audits::kit::read::SourceFile;
use crate::audits::project::inspection::{Inspection, SYNTAX};
use crate::audits::project::part::Part;
use crate::audits::project::registry::{RegistryEntries, RegistryEntry};
use crate::base::repo_path;
use crate::base::repo_path::child;
use crate::finding::{Finding, Fix, Location, Remedy, Rule, Safety, hex};
use crate::formats::json;
use crate::formats::yaml::Node;
use crate::snapshot::{Origin, Snapshot, Unreadable};

const HASHES_FILE: &str = "export.manifest.json";
const PACKAGE_FILE: &str = "host-package.json";

static STALE: Rule = Rule {
    id: "project/stale-export",
    summary: "A Wazir host export was not rebuilt after its sources changed.",
    explanation: "`exports/hosts/<host>/` records the SHA-256 of each source that it was built from, and lists its \
        files. Agents on that host act on the old text until it is rebuilt. The fix runs the repository's own \
        `export build` in a temporary worktree, once that command is trusted. It never rewrites a hash.",
    example: "roles/planner.md is edited, and exports/hosts/codex/ is not",
    ..Rule::DEFAULTS
};

pub static PART: Part = Part {
    rules: &[&STALE, &SYNTAX],
    presence: super::presence,
    // An export may record any file as a source.
    is_affected_by: |_| true,
    check,
};

/// By path, the hashes that count as current for a source. They are worked out once for all hosts.
type SourceHashes = BTreeMap<String, Result<Vec<String>, Unreadable>>;

fn check(inspection: &mut Inspection) -> Result<()> {
    let Some(manifest) = WazirManifest::load(inspection, PART.rules) else { return Ok(()) };
    let definitions = inspection.snapshot.children(hook_definitions::DIRECTORY).into_iter();
    let definitions = definitions
        .filter(|(name, _)| name.ends_with(".yaml"))
        .map(|(name, _)| child(hook_definitions::DIRECTORY, name));
    let mut required: BTreeSet<_> =
        manifest.declared_files().into_iter().chain(definitions).chain([MANIFEST.to_owned()]).collect();
    // A declared file that is missing has a finding of its own.
    required.retain(|path| inspection.snapshot.contains(path));
    let mut hashes = SourceHashes::new();
    for host in manifest.entries("hosts").list {
        let export = Export { directory: format!("exports/hosts/{}", host.name), host };
        if let Some((source, root)) = export.load(inspection, &manifest, HASHES_FILE) {
            export.check_sources(inspection, &source, &root, &required, &mut hashes);
        }
        if let Some((source, root)) = export.load(inspection, &manifest, PACKAGE_FILE) {
            export.check_files(inspection, &source, &root);
        }
    }
    Ok(())
}

struct Export {
    host: RegistryEntry,
    directory: String,
}

impl Export {
    fn load(&self, inspection: &mut Inspection, manifest: &WazirManifest, name: &str) -> Option<(SourceFile, Node)> {
        let path = child(&self.directory, name);
        if inspection.is_missing(&path, &STALE) {
            inspection.report(self.stale(
                manifest.source.at(self.host.span.clone()),
                &path,
                &format!("there is no `{path}`"),
            ));
        }
        inspection.load(&path, json::parse, &[&STALE])
    }

    fn check_sources(
        &self,
        inspection: &mut Inspection,
        source: &SourceFile,
        root: &Node,
        required: &BTreeSet<String>,
        hashes: &mut SourceHashes,
    ) {
        let records = root.pair("source_hashes");
        let mut unrecorded = required.clone();
        for (key, recorded) in records.map_or(&[][..], |(_, records)| records.pairs()) {
            // An export built on Windows records its paths with backslashes.
            let path = key.as_str().unwrap_or_default().replace('\\', "/");
            unrecorded.remove(&path);
            let problem = match hashes.entry(path.clone()).or_insert_with(|| hashes_of(inspection.snapshot, &path)) {
                Ok(current) if current.iter().any(|hash| Some(hash.as_str()) == recorded.as_str()) => continue,
                Ok(_) => "has changed",
                Err(Unreadable::Absent) => "no longer exists",
                Err(unreadable) => {
                    inspection.skip(&[&STALE], &unreadable.about(&path));
                    continue;
                }
            };
            inspection.report(self.stale(source.at(key.span.clone()), &path, &format!("`{path}` {problem}")));
        }
        for path in unrecorded {
            let location = source.at(records.map(|(key, _)| key.span.clone()).unwrap_or_default());
            inspection.report(self.stale(location, &path, &format!("it was built without `{path}`")));
        }
    }

    fn check_files(&self, inspection: &mut Inspection, source: &SourceFile, root: &Node) {
        for file in RegistryEntries::at_key(root, "files").list {
            if let Some(path) = repo_path::join(&self.directory, &file.name.replace('\\', "/"))
                && inspection.is_missing(&path, &STALE)
            {
                inspection.report(self.stale(source.at(file.span), &path, &format!("there is no `{path}`")));
            }
        }
    }

    fn stale(&self, location: Location, path: &str, problem: &str) -> Finding {
        let remedy = Remedy::Command(EXPORT_COMMAND.to_owned());
        let fix = Fix { safety: Safety::Safe, summary: "rebuild the exports".to_owned(), remedy, referent: None };
        let message = format!("the `{}` export is stale: {problem}", self.host.name);
        Finding::new(&STALE, location, path, message).with_fix(fix).caused_by(path)
    }
}

fn hashes_of(snapshot: &Snapshot, path: &str) -> Result<Vec<String>, Unreadable> {
    // With no file there, reading the text fails, and its error says why.
    let Some(real) = snapshot.file_at(path) else { return snapshot.text(path).map(|_| Vec::new()) };
    let bytes = snapshot.read(&real)?;
    // The export tool hashes the text that it decoded.
    let text = String::from_utf8_lossy(&bytes);
    let mut hashes = vec![hex(&Sha256::digest(text.as_bytes()))];
    // On disk, CRLF may be the doing of `core.autocrlf`, and no part of what is committed.
    if snapshot.origin() == Origin::WorkTree && text.contains('\r') {
        hashes.push(hex(&Sha256::digest(text.replace("\r\n", "\n"))));
    }
    Ok(hashes)
}
