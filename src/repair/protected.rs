//! The paths that no fix may touch.

use anyhow::Result;

use crate::base::repo_path;
use crate::config::{Config, Globs};
use crate::engine::baseline;
use crate::finding::{Remedy, Report};
use crate::snapshot::{EntryKind, Located, Snapshot};
use crate::{audits, config};

/// The files that decide what passes.
const POLICY_FILES: [&str; 2] = [config::FILE, baseline::FILE];

/// Takes away the fixes that `trueup fix` would refuse for their path, so that no advice offers them.
pub fn withhold_fixes(report: &mut Report, snapshot: &Snapshot, config: &Config) -> Result<()> {
    if report.findings.iter().all(|finding| finding.fix.is_none()) {
        return Ok(());
    }
    let protected = ProtectedPaths::new(snapshot, config)?;
    for finding in &mut report.findings {
        if let Some(fix) = &finding.fix
            && let Remedy::Edits(edits) = &fix.remedy
            && let Some(edit) = edits.iter().find(|edit| protected.covers(edit.path()))
        {
            finding.help = Some(format!("`{}` is protected, so do this by hand: {}", edit.path(), fix.summary));
            finding.fix = None;
        }
    }
    Ok(())
}

pub struct ProtectedPaths {
    globs: Globs,
    /// The files and folders that protected links lead to.
    behind_links: Vec<String>,
}

impl ProtectedPaths {
    /// The config's `protected`, or else what the audits protect by default.
    pub fn new(snapshot: &Snapshot, config: &Config) -> Result<Self> {
        let globs = match &config.protected {
            Some(configured) => configured.clone(),
            None => {
                let defaults = audits::conventions(snapshot).flat_map(|conventions| conventions.protected_paths);
                Globs::try_from(defaults.map(|path| (*path).to_owned()).collect::<Vec<_>>())?
            }
        };
        let mut protected = Self { globs, behind_links: Vec::new() };
        let links =
            snapshot.files_below("").filter(|(path, entry)| entry.kind == EntryKind::Symlink && protected.covers(path));
        protected.behind_links = links.filter_map(|(link, _)| link_target(snapshot, link)).collect();
        Ok(protected)
    }

    pub fn covers(&self, path: &str) -> bool {
        self.globs.matches(path)
            || POLICY_FILES.iter().any(|file| file.eq_ignore_ascii_case(path))
            || self.behind_links.iter().any(|real| repo_path::is_within(path, real))
    }
}

/// A link to the root is passed over, since it would protect everything.
fn link_target(snapshot: &Snapshot, link: &str) -> Option<String> {
    match snapshot.locate(link) {
        Located::File(real) | Located::Directory(real) if !real.is_empty() => Some(real),
        _ => None,
    }
}

/// A command's fix changed protected paths. It ends the round at once.
#[derive(Debug, Clone)]
pub struct ProtectedPathViolation {
    pub command: String,
    pub paths: Vec<String>,
}

impl std::error::Error for ProtectedPathViolation {}
