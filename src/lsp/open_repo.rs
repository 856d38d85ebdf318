//! One repository with its open buffers, and when each is checked.
//!
//! Listing the work tree is much of the cost of a check, so the listing is kept. An edit checks only its own doc
//! against it. A refresh lists the files again and checks every buffer with every audit: when typing pauses, when
//! the editor reports a change, and now and then, since not every editor watches files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lsp_types::{DidChangeTextDocumentParams, MessageType, TextDocumentItem, Uri};
use serde_json::json;

use super::buffer::Buffer;
use super::{connection, uris};
use crate::base::repo_path;
use crate::cache::digest;
use crate::engine::{Options, Policy, Run, Scope, Selection, Trigger, Workspace};
use crate::finding::Finding;
use crate::git::Repo;
use crate::snapshot::{EntryKind, PathKind, Snapshot};

const DOCS_AUDIT: &str = "docs";
const PAUSE_IN_TYPING: Duration = Duration::from_millis(500);
const SHORTEST_POLL: Duration = Duration::from_secs(2);
/// The wait between two looks at the disk is at least this many times as long as a look.
const WAIT_PER_LOOK: u32 = 30;

pub(super) struct OpenRepo {
    workspace: Workspace,
    root: PathBuf,
    /// The root as the editor names it, which may be through a link.
    shown_root: PathBuf,
    /// By URI.
    buffers: BTreeMap<String, Buffer>,
    /// `None` if the last look at the disk failed.
    disk: Option<DiskState>,
    /// The paths of the buffers that were edited since they were last checked.
    edited: BTreeSet<String>,
    refresh_cause: RefreshCause,
    refresh_at: Instant,
    /// The same trouble is shown once.
    last_error: Option<String>,
}

struct DiskState {
    snapshot: Snapshot,
    /// As saved, since a config that is being typed is seldom valid.
    policy: Policy,
    stamp: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum RefreshCause {
    /// Nothing is known to have changed.
    Poll,
    Edit,
    /// The listing may be wrong, so nothing is checked against it.
    Disk,
}

impl OpenRepo {
    /// The repository that holds a file, which need not exist.
    pub fn around(file: &Path) -> Result<Self> {
        let real = uris::real_path(file);
        let folder = real.ancestors().find(|above| above.is_dir()).unwrap_or(&real);
        let repo = Repo::discover(folder)?;
        let root = repo.require_work_tree()?.to_owned();
        let shown_root = file.ancestors().find(|above| uris::real_path(above) == root).unwrap_or(&root).to_owned();
        Ok(Self {
            workspace: Workspace::new(repo),
            root,
            shown_root,
            buffers: BTreeMap::new(),
            disk: None,
            edited: BTreeSet::new(),
            refresh_cause: RefreshCause::Disk,
            refresh_at: Instant::now(),
            last_error: None,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn repo(&self) -> &Repo {
        self.workspace.repo()
    }

    /// The repository's path for a file whose links have been followed.
    pub fn path_of(&self, real: &Path) -> Option<String> {
        real.strip_prefix(&self.root).ok().map(repo_path::from_os)
    }

    pub fn uri_of(&self, path: &str) -> Result<Uri> {
        match self.buffer_of(path) {
            Some(buffer) => Ok(buffer.uri.clone()),
            None => uris::of_file(&self.shown_root.join(repo_path::to_os(path))),
        }
    }

    pub fn has_buffers(&self) -> bool {
        !self.buffers.is_empty()
    }

    pub fn buffer(&self, uri: &Uri) -> Option<&Buffer> {
        self.buffers.get(uri.as_str())
    }

    /// Through a link one file can be open twice. The buffer that was edited most stands for it.
    pub fn buffer_of(&self, path: &str) -> Option<&Buffer> {
        self.buffers.values().filter(|buffer| buffer.path == path).max_by_key(|buffer| buffer.version)
    }

    pub fn open(&mut self, file: &Path, document: TextDocumentItem) -> Result<()> {
        let path = self.path_of(&uris::real_path(file));
        let path = path.with_context(|| format!("{} is outside the work tree", file.display()))?;
        self.buffers.insert(document.uri.as_str().to_owned(), Buffer::new(document, path, file.exists()));
        self.refresh_at_once();
        Ok(())
    }

    pub fn edit(&mut self, params: &DidChangeTextDocumentParams) {
        let Some(buffer) = self.buffers.get_mut(params.text_document.uri.as_str()) else { return };
        // The quick check would take these away until the next pause.
        let has_other_findings = buffer.findings.iter().any(|finding| finding.rule.audit() != DOCS_AUDIT);
        buffer.edit(params.text_document.version, &params.content_changes);
        self.edited.insert(buffer.path.clone());
        if self.refresh_cause != RefreshCause::Disk {
            self.refresh_cause = RefreshCause::Edit;
            self.refresh_at = Instant::now() + if has_other_findings { Duration::ZERO } else { PAUSE_IN_TYPING };
        }
    }

    pub fn note_save(&mut self, uri: &Uri) {
        if let Some(buffer) = self.buffers.get_mut(uri.as_str()) {
            buffer.was_ever_saved = true;
        }
        self.refresh_at_once();
    }

    pub fn close(&mut self, uri: &Uri) {
        if let Some(mut buffer) = self.buffers.remove(uri.as_str()) {
            buffer.publish(Vec::new());
            self.refresh_at_once();
        }
    }

    /// A build writes thousands of ignored files, and our own caches are written below `.git`.
    pub fn note_change_on_disk(&mut self, file: &Path) {
        let inside = file.strip_prefix(&self.shown_root).ok().map(repo_path::from_os);
        let Some(path) = inside.or_else(|| self.path_of(&uris::real_path(file))) else { return };
        let is_ignored =
            |disk: &DiskState| !disk.snapshot.contains(&path) && disk.snapshot.is_ignored(&path, PathKind::File);
        if !repo_path::is_within(&path, ".git") && !self.disk.as_ref().is_some_and(is_ignored) {
            self.refresh_at_once();
        }
    }

    pub fn refresh_at_once(&mut self) {
        (self.refresh_cause, self.refresh_at) = (RefreshCause::Disk, Instant::now());
    }

    pub fn next_work(&self) -> Instant {
        if self.edited.is_empty() { self.refresh_at } else { Instant::now() }
    }

    pub fn do_due_work(&mut self) {
        let edited = std::mem::take(&mut self.edited);
        let done = if Instant::now() >= self.refresh_at {
            self.refresh()
        } else if edited.is_empty() || self.disk.is_none() {
            return;
        } else {
            self.check_edited_docs(&edited)
        };
        let error = done.err().map(|error| format!("trueup: {error:#}"));
        if let Some(message) = &error {
            self.buffers.values_mut().for_each(|buffer| buffer.publish(Vec::new()));
            if error != self.last_error {
                connection::notify("window/showMessage", json!({"type": MessageType::ERROR, "message": message}));
            }
        }
        self.last_error = error;
    }

    fn check_edited_docs(&mut self, paths: &BTreeSet<String>) -> Result<()> {
        let scope = Scope::whole(self.snapshot()?);
        let findings = self.with_run(&scope, Selection::only(DOCS_AUDIT), |run| Ok(run.check_docs(paths)))?;
        self.publish(paths, &findings, &scope.snapshot);
        Ok(())
    }

    fn refresh(&mut self) -> Result<()> {
        // First, so that neither an error nor a panic makes it run again at once.
        let cause = std::mem::replace(&mut self.refresh_cause, RefreshCause::Poll);
        let started = Instant::now();
        self.refresh_at = started + SHORTEST_POLL;

        let last_stamp = self.disk.take().map(|disk| disk.stamp);
        let snapshot = self.repo().work_tree_snapshot()?;
        let stamp = self.stamp_of(&snapshot)?;
        let wait = SHORTEST_POLL.max(started.elapsed() * WAIT_PER_LOOK);
        self.refresh_at = Instant::now() + wait;
        self.disk = Some(DiskState { policy: Policy::load(&snapshot)?, snapshot, stamp });
        if cause == RefreshCause::Poll && last_stamp == Some(stamp) {
            return Ok(());
        }
        self.check_all_buffers()
    }

    /// Changes whenever a file or HEAD does.
    fn stamp_of(&self, snapshot: &Snapshot) -> Result<u64> {
        let last_written = |path: &str| {
            let metadata = self.root.join(repo_path::to_os(path)).symlink_metadata().ok()?;
            Some((metadata.len(), metadata.modified().ok()))
        };
        let mut stamp = digest(self.repo().head()?);
        for (path, entry) in snapshot.files_below("") {
            let unstaged_edit = if entry.id.is_none() { last_written(path) } else { None };
            stamp = digest((stamp, path, entry.id, entry.kind == EntryKind::Executable, unstaged_edit));
        }
        Ok(stamp)
    }

    fn check_all_buffers(&mut self) -> Result<()> {
        let scope = Scope::whole(self.snapshot()?);
        let paths = self.buffers.values().map(|buffer| buffer.path.clone()).collect();
        let mut findings = self.with_run(&scope, Selection::only(DOCS_AUDIT), |run| Ok(run.check_docs(&paths)))?;
        let other_audits = Selection { select: Vec::new(), ignore: vec![DOCS_AUDIT.to_owned()] };
        findings.extend(self.with_run(&scope, other_audits, |run| run.report())?.findings);
        self.publish(&paths, &findings, &scope.snapshot);
        Ok(())
    }

    fn publish(&mut self, paths: &BTreeSet<String>, findings: &[Finding], checked: &Snapshot) {
        for buffer in self.buffers.values_mut().filter(|buffer| paths.contains(&buffer.path)) {
            let is_shown = |finding: &&Finding| finding.location.path == buffer.path && !finding.is_note();
            let mut own: Vec<_> = findings.iter().filter(is_shown).cloned().collect();
            // A fix that was made for another text would land in the wrong place.
            if !own.is_empty() && !buffer.is_same_as_in(checked) {
                own.clear();
            }
            buffer.publish(own);
        }
    }

    /// The files as they were last listed, with the unsaved buffers laid over them.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let disk = self.disk.as_ref().with_context(|| self.last_error.clone().unwrap_or_default())?;
        Ok(self.with_unsaved_buffers(&disk.snapshot))
    }

    pub fn with_unsaved_buffers(&self, disk: &Snapshot) -> Snapshot {
        let unsaved = |buffer: &Buffer| Some((buffer.path.clone(), Some(buffer.unsaved_content(disk)?)));
        disk.overlaid(&self.buffers.values().filter_map(unsaved).collect())
    }

    pub fn with_run<T>(&self, scope: &Scope, selection: Selection, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        let loaded;
        let policy = match &self.disk {
            Some(disk) => &disk.policy,
            None => {
                loaded = Policy::load(&scope.snapshot)?;
                &loaded
            }
        };
        let options = Options { selection, trigger: Trigger::Editor, ..Options::default() };
        work(&Run::new(self.repo(), scope, policy, &self.workspace.environment(None, false), &options)?)
    }
}
