//! Our entry in Claude Code's project settings.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::formats::text::Text;
use crate::formats::{Span, json_edit};
use crate::services::atomic;

pub const SETTINGS: &str = ".claude/settings.json";
/// The file is shared through git, so it names no path on this machine.
const COMMAND: &str = "trueup hook agent";

pub struct Settings {
    file: PathBuf,
    text: Text,
}

impl Settings {
    pub fn read(root: &Path) -> Result<Self> {
        let file = root.join(SETTINGS);
        let text = match std::fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Text::from(""),
            read => Text::decode(read.with_context(|| format!("cannot read {SETTINGS}"))?),
        };
        let text = if text.as_str().trim().is_empty() { Text::from("{}\n") } else { text };
        let value: Value =
            serde_json::from_str(text.as_str()).with_context(|| format!("{SETTINGS} is not valid JSON"))?;
        ensure!(value.is_object(), "{SETTINGS} does not hold a JSON object");
        // A link is written through, not replaced.
        Ok(Self { file: file.canonicalize().unwrap_or(file), text })
    }

    pub fn has_our_hook(&self) -> bool {
        self.route_to_our_hook().is_some()
    }

    pub fn add_our_hook(&self) -> Result<()> {
        let source = self.text.as_str();
        let group = json!({"hooks": [{"type": "command", "command": COMMAND}]});
        let root = json_edit::root(source);
        let (span, added) = match self.member(&root, "hooks") {
            None => json_edit::append(source, &root, Some("hooks"), &json!({"Stop": [group]}))?,
            Some((_, hooks)) => {
                ensure!(
                    source[hooks.clone()].starts_with('{'),
                    "`hooks` in {SETTINGS} is not an object; it was left as it is"
                );
                match self.member(&hooks, "Stop") {
                    None => json_edit::append(source, &hooks, Some("Stop"), &json!([group]))?,
                    Some((_, stop)) => {
                        ensure!(
                            source[stop.clone()].starts_with('['),
                            "`hooks.Stop` in {SETTINGS} is not a list; it was left as it is"
                        );
                        json_edit::append(source, &stop, None, &group)?
                    }
                }
            }
        };
        atomic::write(&self.file, &self.text.splice(&[(span, &added)])?)
    }

    /// Takes with it each list or object that held nothing else.
    pub fn remove_our_hook(&self) -> Result<()> {
        let source = self.text.as_str();
        let Some([root, hooks, stop, list]) = self.route_to_our_hook() else { return Ok(()) };
        let has_more = |(container, _): &(Span, usize)| json_edit::items(source, container).len() > 1;
        let (container, index) = [list, stop, hooks].into_iter().find(has_more).unwrap_or(root);
        let removal = json_edit::removal(&container, &json_edit::items(source, &container), index);
        atomic::write(&self.file, &self.text.splice(&[(removal, "")])?)
    }

    /// The root, `hooks`, `Stop` and a group's own `hooks`, each with the index that leads on.
    fn route_to_our_hook(&self) -> Option<[(Span, usize); 4]> {
        let source = self.text.as_str();
        let root = json_edit::root(source);
        let (in_root, hooks) = self.member(&root, "hooks")?;
        let (in_hooks, stop) = self.member(&hooks, "Stop")?;
        let is_ours = |item: &json_edit::Item| {
            serde_json::from_str(&source[item.value.clone()]).is_ok_and(|hook| calls_us(&hook))
        };
        let (in_stop, list) = self.elements(&stop).iter().enumerate().find_map(|(index, group)| {
            let (_, list) = self.member(&group.value, "hooks")?;
            let in_list = self.elements(&list).iter().position(is_ours)?;
            Some((index, (list, in_list)))
        })?;
        Some([(root, in_root), (hooks, in_hooks), (stop, in_stop), list])
    }

    /// Of two members with one key, the last counts.
    fn member(&self, object: &Span, key: &str) -> Option<(usize, Span)> {
        let source = self.text.as_str();
        let items = source[object.clone()].starts_with('{').then(|| json_edit::items(source, object))?;
        items
            .into_iter()
            .enumerate()
            .rfind(|(_, item)| item.key.as_deref() == Some(key))
            .map(|(index, item)| (index, item.value))
    }

    fn elements(&self, list: &Span) -> Vec<json_edit::Item> {
        let source = self.text.as_str();
        if source[list.clone()].starts_with('[') { json_edit::items(source, list) } else { Vec::new() }
    }
}

fn calls_us(hook: &Value) -> bool {
    let arguments = hook["args"].as_array().into_iter().flatten();
    let words: Vec<_> = std::iter::once(&hook["command"]).chain(arguments).filter_map(Value::as_str).collect();
    words.join(" ").strip_suffix(" hook agent").is_some_and(|program| program.contains("trueup"))
}
