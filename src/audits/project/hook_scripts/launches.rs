//! The commands in an agent's settings, in the shapes that the hosts give hooks and MCP servers.

use super::calls::{self, ScriptCall};
use crate::base::repo_path;
use crate::formats::shell::KnownDirectories;
use crate::formats::yaml::Node;

const SERVER_SECTIONS: [&str; 4] = ["mcpServers", "mcp_servers", "servers", "mcp"];
/// Copilot takes a command for each shell or system.
const COMMAND_KEYS: [&str; 5] = ["command", "bash", "linux", "osx", "powershell"];

/// One script that a hook or a server runs.
pub(super) struct Launch<'n> {
    /// "hook" or "server".
    pub starter: &'static str,
    /// The command, and its arguments if they are listed apart.
    pub values: Vec<&'n Node>,
    pub call: ScriptCall,
}

#[derive(Clone, Copy, PartialEq)]
enum SettingsPart {
    Hooks,
    Servers,
    /// Only an entry with `"type": "command"` counts here, as a status line does.
    Other,
}

pub(super) fn below<'n>(root: &'n Node, lists_only_servers: bool, directories: KnownDirectories) -> Vec<Launch<'n>> {
    let mut launches = Vec::new();
    let mut nodes = vec![(root, if lists_only_servers { SettingsPart::Servers } else { SettingsPart::Other })];
    while let Some((node, part)) = nodes.pop() {
        let text_of = |key| node.get(key).and_then(Node::as_str);
        if text_of("enabled") == Some("false") || text_of("disabled") == Some("true") {
            continue;
        }
        let is_a_command = |key| node.get(key).is_some_and(|value| value.as_str().is_some() || is_words(value));
        if COMMAND_KEYS.into_iter().any(is_a_command) {
            let runs_it = match part {
                SettingsPart::Hooks => text_of("type").is_none_or(|kind| kind == "command"),
                SettingsPart::Servers => true,
                SettingsPart::Other => text_of("type") == Some("command"),
            };
            if runs_it {
                launches.extend(of_entry(node, part, directories));
            }
            continue;
        }
        nodes.extend(node.items().iter().map(|item| (item, part)));
        for (key, value) in node.pairs() {
            let inner = match key.as_str() {
                Some("hooks") if part == SettingsPart::Other => SettingsPart::Hooks,
                Some(key) if part == SettingsPart::Other && SERVER_SECTIONS.contains(&key) => SettingsPart::Servers,
                Some(_) | None => part,
            };
            nodes.push((value, inner));
        }
    }
    launches
}

fn is_words(node: &Node) -> bool {
    node.items().first().is_some_and(|first| first.as_str().is_some())
}

fn of_entry<'n>(entry: &'n Node, part: SettingsPart, directories: KnownDirectories) -> Vec<Launch<'n>> {
    let directory = ["cwd", "working_directory"].iter().find_map(|key| entry.get(key)?.as_str());
    let entered = directory.map(|written| working_directory(written, directories));
    let starter = if part == SettingsPart::Servers { "server" } else { "hook" };
    let mut launches = Vec::new();
    for (key, command) in COMMAND_KEYS.into_iter().filter_map(|key| Some((key, entry.get(key)?))) {
        let values: Vec<_> = [command].into_iter().chain(entry.get("args")).collect();
        let words = values.iter().flat_map(|value| [*value].into_iter().chain(value.items()));
        let words: Vec<_> = words.filter_map(Node::as_str).collect();
        let found = match words[..] {
            [line] if part != SettingsPart::Servers => calls::in_shell_line(line, directories),
            _ => calls::in_arguments(&words, directories),
        };
        let is_for_windows = key == "powershell" || entry.get("shell").and_then(Node::as_str) == Some("powershell");
        for mut call in found {
            call.needs_run_bit &= !is_for_windows;
            if let Some(entered) = &entered
                && call.written == call.word.relative
            {
                let is_unmoved = call.word.directory.as_deref() == directories.project;
                call.word.directory = if is_unmoved { entered.clone() } else { None };
            }
            launches.push(Launch { starter, values: values.clone(), call });
        }
    }
    launches
}

/// `None` if it is not known to lie in the repository.
fn working_directory(written: &str, directories: KnownDirectories) -> Option<String> {
    let (start, rest) = directories.split(written).unwrap_or((directories.project, written));
    if rest.starts_with(['/', '~']) || rest.contains(['$', ':', '\\']) {
        return None;
    }
    repo_path::join(start?, rest)
}
