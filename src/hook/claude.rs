//! Our entry in Claude Code's project settings.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::json;

use crate::base::text::Text;
use crate::formats::yaml::{Node, Value};
use crate::formats::{json, json_edit};
use crate::os::atomic;

pub const SETTINGS: &str = ".claude/settings.json";
/// The file is shared through git, so it names no path on this machine.
const COMMAND: &str = "trueup hook agent";

pub struct ClaudeSettings {
    file: PathBuf,
    text: Text,
    root: Node,
}

impl ClaudeSettings {
    pub fn read(work_tree: &Path) -> Result<Self> {
        let file = real_path(work_tree)?;
        let text = match std::fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Text::from(""),
            read => Text::decode(read.with_context(|| format!("cannot read {SETTINGS}"))?),
        };
        let text = if text.as_str().trim().is_empty() { Text::from("{}\n") } else { text };
        let root = json::parse(text.as_str()).map_err(|error| {
            anyhow!("{SETTINGS}:{}: this is not valid JSON: {}", text.position(error.offset).line, error.message)
        })?;
        Ok(Self { file, text, root })
    }

    pub fn has_our_hook(&self) -> bool {
        self.route_to_our_hook().is_some()
    }

    pub fn add_our_hook(&self) -> Result<()> {
        let group = json!({"hooks": [{"type": "command", "command": COMMAND}]});
        let hooks = self.root.get("hooks");
        let (container, key, value) = match (hooks, hooks.and_then(|hooks| hooks.get("Stop"))) {
            (None, _) => (&self.root, Some("hooks"), json!({"Stop": [group]})),
            (Some(hooks), None) => (hooks, Some("Stop"), json!([group])),
            (_, Some(stop)) => (stop, None, group),
        };
        let (is_expected_kind, expected) = match key {
            Some(_) => (matches!(container.value, Value::Map(_)), "an object"),
            None => (matches!(container.value, Value::List(_)), "a list"),
        };
        if !is_expected_kind {
            let line = self.text.position(container.span.start).line;
            bail!("{SETTINGS}:{line}: this should be {expected}; the file was left as it is");
        }
        let (span, added) = json_edit::append(self.text.as_str(), container, key, &value)?;
        atomic::write(&self.file, &self.text.splice(&[(span, &added)])?)
    }

    /// Also removes each list or object around it that held nothing else.
    pub fn remove_our_hook(&self) -> Result<()> {
        let Some([hooks, stop, group, list, hook]) = self.route_to_our_hook() else { return Ok(()) };
        let holds_more = |(container, _): &(&Node, &Node)| json_edit::item_spans(container).len() > 1;
        let (container, value) =
            [(list, hook), (stop, group), (hooks, stop)].into_iter().find(holds_more).unwrap_or((&self.root, hooks));
        atomic::write(&self.file, &self.text.splice(&[(json_edit::removal(container, value), "")])?)
    }

    /// `hooks`, `Stop`, a group in that, the group's own `hooks`, and our entry there.
    fn route_to_our_hook(&self) -> Option<[&Node; 5]> {
        let hooks = self.root.get("hooks")?;
        let stop = hooks.get("Stop")?;
        stop.items().iter().find_map(|group| {
            let list = group.get("hooks")?;
            Some([hooks, stop, group, list, list.items().iter().find(|hook| calls_us(hook))?])
        })
    }
}

/// The settings file with links followed, so that a link is written through and not replaced. A cloned
/// repository chooses its own links, so one that leads outside the work tree is refused.
fn real_path(work_tree: &Path) -> Result<PathBuf> {
    let file = work_tree.join(SETTINGS);
    let present = file.ancestors().find(|place| place.symlink_metadata().is_ok()).unwrap_or(work_tree);
    let mut real = present.canonicalize().with_context(|| format!("cannot follow the link to {SETTINGS}"))?;
    let root = work_tree.canonicalize()?;
    ensure!(
        real.starts_with(&root) && !real.starts_with(root.join(".git")),
        "{SETTINGS} lies behind a link that leaves the repository; edit the Stop hook `{COMMAND}` there yourself"
    );
    real.extend(file.strip_prefix(present)?);
    Ok(real)
}

fn calls_us(hook: &Node) -> bool {
    let arguments = hook.get("args").map(Node::items).unwrap_or_default();
    let words: Vec<_> = hook.get("command").into_iter().chain(arguments).filter_map(Node::as_str).collect();
    words.join(" ").strip_suffix(" hook agent").is_some_and(|program| program.contains("trueup"))
}
