//! Our entries in a host's project settings.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use serde_json::json;

use super::host::{AgentHost, BARE_COMMAND, FIND_NPM_PROGRAM};
use crate::base::text::Text;
use crate::formats::yaml::{Node, Value};
use crate::formats::{Span, json, json_edit};
use crate::hook::runner_lines::InstallRoute;
use crate::hook::status::HookStatus;
use crate::os::atomic;

/// Edits are made in memory and written once, so a file that cannot take them all stays as it was.
pub struct AgentSettings {
    host: AgentHost,
    file: PathBuf,
    bytes: Vec<u8>,
    text: Text,
    root: Node,
}

impl AgentSettings {
    pub fn read(work_tree: &Path, host: AgentHost) -> Result<Self> {
        let file = real_path(work_tree, host.settings_file())?;
        let bytes = match std::fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", host.settings_file()))?,
        };
        let is_blank = Text::decode(bytes.clone()).as_str().trim().is_empty();
        Self::parse(host, file, if is_blank { b"{}\n".to_vec() } else { bytes })
    }

    fn parse(host: AgentHost, file: PathBuf, bytes: Vec<u8>) -> Result<Self> {
        let text = Text::decode(bytes.clone());
        // Only Gemini CLI allows comments in its settings.
        let parse = if host == AgentHost::Gemini { json::parse_relaxed } else { json::parse };
        let root = parse(text.as_str()).map_err(|error| {
            let line = text.position(error.offset).line;
            anyhow!("{}:{line}: this is not valid JSON: {}", host.settings_file(), error.message)
        })?;
        Ok(Self { host, file, bytes, text, root })
    }

    /// Adds what is missing, and says whether anything was. A command that the user has edited stays.
    pub fn add_our_hooks(&mut self, work_tree: &Path) -> Result<bool> {
        let notice = InstallRoute::of(work_tree).missing_notice();
        let before = self.bytes.clone();
        let is_first_hook = self.root.get("hooks").is_none();
        for event in self.host.events() {
            let Some(hook) = self.route_to_our_hook(event).and_then(|mut nodes| nodes.pop()) else {
                self.add_hook(event, self.host.entry(notice))?;
                continue;
            };
            // Release 0.1.0 served no other host.
            if let (AgentHost::Claude, Some((command, BARE_COMMAND))) = (self.host, hook.text_field("command")) {
                self.replace(command.span.clone(), &json!(self.host.command(notice)).to_string())?;
            }
        }
        if self.host.has_flat_settings() && is_first_hook && self.root.get("version").is_none() {
            let (span, added) = json_edit::append(self.text.as_str(), &self.root, Some("version"), &json!(1))?;
            self.replace(span, &added)?;
        }
        if self.bytes == before {
            return Ok(false);
        }
        atomic::write(&self.file, &self.bytes).map(|()| true)
    }

    fn add_hook(&mut self, event: &str, entry: serde_json::Value) -> Result<()> {
        let hooks = self.root.get("hooks");
        let (container, key, value) = match (hooks, hooks.and_then(|hooks| hooks.get(event))) {
            (None, _) => (&self.root, Some("hooks"), json!({event: [entry]})),
            (Some(hooks), None) => (hooks, Some(event), json!([entry])),
            (_, Some(list)) => (list, None, entry),
        };
        let (is_expected_kind, expected) = match key {
            Some(_) => (matches!(container.value, Value::Map(_)), "an object"),
            None => (matches!(container.value, Value::List(_)), "a list"),
        };
        if !is_expected_kind {
            bail!("{}: this should be {expected}; the file was left as it is", self.place(&container.span));
        }
        let (span, added) = json_edit::append(self.text.as_str(), container, key, &value)?;
        self.replace(span, &added)
    }

    /// Also removes each list or object around them that held nothing else. Says whether there were any.
    pub fn remove_our_hooks(&mut self) -> Result<bool> {
        let before = self.bytes.clone();
        // `install` puts a `version` that it had to add right after `hooks`.
        let ends_with_version = match self.root.pairs() {
            [.., (hooks, _), (version, _)] => (hooks.as_str(), version.as_str()) == (Some("hooks"), Some("version")),
            _ => false,
        };
        for event in self.host.events().into_iter().rev() {
            while let Some(route) = self.route_to_our_hook(event) {
                let holds_more = |pair: &&[&Node]| json_edit::item_spans(pair[0]).len() > 1;
                let pair = route.windows(2).rev().find(holds_more).unwrap_or(&route[..2]);
                self.remove(json_edit::removal(pair[0], pair[1]))?;
            }
        }
        if self.bytes == before {
            return Ok(false);
        }
        let has_our_version = self.host.has_flat_settings() && ends_with_version && self.root.get("hooks").is_none();
        if has_our_version && let Some(version) = self.root.get("version") {
            self.remove(json_edit::removal(&self.root, version))?;
        }
        // Copilot's file is named after us, and is of no use to anyone once it is empty.
        if self.host == AgentHost::Copilot && self.root.pairs().is_empty() {
            std::fs::remove_file(&self.file).with_context(|| format!("cannot remove {}", self.host.settings_file()))?;
            return Ok(true);
        }
        atomic::write(&self.file, &self.bytes).map(|()| true)
    }

    fn remove(&mut self, span: Span) -> Result<()> {
        let removed = &self.text.as_str()[span.clone()];
        let has_a_comment = self.host == AgentHost::Gemini && (removed.contains("//") || removed.contains("/*"));
        ensure!(!has_a_comment, "{}: a comment would be lost; remove the hook yourself", self.place(&span));
        self.replace(span, "")
    }

    fn replace(&mut self, span: Span, text: &str) -> Result<()> {
        *self = Self::parse(self.host, self.file.clone(), self.text.splice(&[(span, text)])?)?;
        Ok(())
    }

    fn place(&self, span: &Span) -> String {
        format!("{}:{}", self.host.settings_file(), self.text.position(span.start).line)
    }

    /// Each value from the root down to our entry for an event.
    fn route_to_our_hook(&self, event: &str) -> Option<Vec<&Node>> {
        let hooks = self.root.get("hooks")?;
        let list = hooks.get(event)?;
        list.items().iter().find_map(|item| match item.get("hooks") {
            Some(group) => {
                Some(vec![&self.root, hooks, list, item, group, group.items().iter().find(|it| calls_us(it))?])
            }
            None if calls_us(item) => Some(vec![&self.root, hooks, list, item]),
            None => None,
        })
    }
}

/// A row of `trueup doctor` for each host.
pub fn statuses(work_tree: &Path) -> Vec<(&'static str, HookStatus)> {
    let status = |host: AgentHost| {
        let (name, file): (&str, _) = (host.into(), host.settings_file());
        let settings = match AgentSettings::read(work_tree, host) {
            Ok(settings) => settings,
            Err(error) => return HookStatus::off(format!("{error:#}")),
        };
        let install = format!("`trueup install --agent {name}` adds it");
        match host.events().map(|event| settings.route_to_our_hook(event).is_some()) {
            [_, false] => HookStatus::off(install),
            _ if !hooks_find_trueup(work_tree) => {
                HookStatus::off(format!("{file} has it, but `trueup` is not on PATH"))
            }
            [false, true] => HookStatus::live(format!("{file}, without the start hook; {install}")),
            [true, true] => HookStatus::live(file.to_owned()),
        }
    };
    AgentHost::value_variants().iter().map(|host| (host.into(), status(*host))).collect()
}

pub fn hooks_find_trueup(work_tree: &Path) -> bool {
    which::which("trueup").is_ok() || work_tree.join("node_modules/.bin/trueup").exists()
}

/// The settings file with links followed, so that a link is written through and not replaced. A cloned
/// repository chooses its own links, so one that leads outside the work tree is refused.
fn real_path(work_tree: &Path, settings: &str) -> Result<PathBuf> {
    let file = work_tree.join(settings);
    let present = file.ancestors().find(|place| place.symlink_metadata().is_ok()).unwrap_or(work_tree);
    let mut real = dunce::canonicalize(present).with_context(|| format!("cannot follow the link to {settings}"))?;
    let root = dunce::canonicalize(work_tree)?;
    ensure!(
        real.starts_with(&root) && !real.starts_with(root.join(".git")),
        "{settings} lies behind a link that leaves the repository; edit the hook `{BARE_COMMAND}` there yourself"
    );
    real.extend(file.strip_prefix(present)?);
    Ok(real)
}

/// A command that goes on to other work after ours is the user's own, and must not be removed with it.
fn calls_us(hook: &Node) -> bool {
    let arguments = hook.get("args").map(Node::items).unwrap_or_default();
    let command = hook.get("command").or_else(|| hook.get("bash"));
    let words: Vec<_> = command.into_iter().chain(arguments).filter_map(Node::as_str).collect();
    let line = words.join(" ");
    let script = line.strip_prefix("sh -c '").and_then(|rest| rest.strip_suffix('\'')).unwrap_or(&line);
    let is_guarded = script.starts_with(FIND_NPM_PROGRAM) && script.ends_with("; fi");
    is_guarded || line.strip_suffix(" hook agent").is_some_and(|program| program.contains("trueup"))
}
