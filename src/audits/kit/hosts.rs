//! Where each coding agent looks for its instructions, skills, hooks and MCP servers.

use crate::base::repo_path;

/// Files and folders count at any depth. Skills, hooks and servers are read from the repository's root.
pub struct HostFiles {
    /// Files that it loads without being asked.
    pub memory_files: &'static [&'static str],
    /// How the paths of its rules, prompts, commands and agents start.
    pub folders: &'static [&'static str],
    pub skill_roots: &'static [&'static str],
    /// Settings that may start scripts, as hooks or as MCP servers. A folder stands for the JSON files in it.
    pub settings: &'static [&'static str],
}

const NOTHING: HostFiles = HostFiles { memory_files: &[], folders: &[], skill_roots: &[], settings: &[] };

#[rustfmt::skip]
pub static HOSTS: [HostFiles; 13] = [
    // Claude Code
    HostFiles {
        memory_files: &["CLAUDE.md", "CLAUDE.local.md"],
        folders: &[".claude/context/", ".claude/rules/", ".claude/agents/", ".claude/commands/"],
        skill_roots: &[".claude/skills"],
        settings: &[".claude/settings.json", ".mcp.json"],
    },
    // What many agents have agreed on
    HostFiles {
        memory_files: &["AGENTS.md", "AGENT.md"],
        folders: &[".agents/rules/", ".agents/commands/", ".agents/prompts/", ".agents/agents/", ".agent/rules/"],
        skill_roots: &[".agents/skills", ".agent/skills"],
        ..NOTHING
    },
    // Codex
    HostFiles {
        memory_files: &["AGENTS.override.md"],
        folders: &[".codex/prompts/"],
        skill_roots: &[".codex/skills"],
        settings: &[".codex/hooks.json", ".codex/config.toml"],
    },
    // Gemini CLI
    HostFiles {
        memory_files: &["GEMINI.md"],
        folders: &[".gemini/agents/"],
        skill_roots: &[".gemini/skills"],
        settings: &[".gemini/settings.json"],
    },
    // Copilot
    HostFiles {
        memory_files: &[".github/copilot-instructions.md"],
        folders: &[".github/instructions/", ".github/prompts/", ".github/agents/", ".github/chatmodes/"],
        skill_roots: &[".github/skills"],
        settings: &[".github/hooks", ".vscode/mcp.json"],
    },
    // Cursor
    HostFiles {
        memory_files: &[".cursorrules"],
        folders: &[".cursor/rules/", ".cursor/commands/", ".cursor/agents/"],
        skill_roots: &[".cursor/skills"],
        settings: &[".cursor/hooks.json", ".cursor/mcp.json"],
    },
    // Windsurf
    HostFiles {
        memory_files: &[".windsurfrules"],
        folders: &[".windsurf/rules/", ".windsurf/workflows/"],
        skill_roots: &[".windsurf/skills"],
        settings: &[".windsurf/hooks.json"],
    },
    // Cline
    HostFiles { memory_files: &[".clinerules"], folders: &[".clinerules/"], skill_roots: &[".cline/skills"], ..NOTHING },
    // Kiro
    HostFiles {
        folders: &[".kiro/steering/", ".kiro/prompts/", ".kiro/agents/"],
        skill_roots: &[".kiro/skills"],
        settings: &[".kiro/settings/mcp.json"],
        ..NOTHING
    },
    // Junie
    HostFiles {
        memory_files: &[".junie/guidelines.md"],
        folders: &[".junie/guidelines/", ".junie/rules/", ".junie/commands/", ".junie/agents/"],
        skill_roots: &[".junie/skills"],
        settings: &[".junie/mcp/mcp.json"],
    },
    // Amazon Q
    HostFiles { folders: &[".amazonq/rules/", ".amazonq/prompts/"], settings: &[".amazonq/mcp.json"], ..NOTHING },
    // Roo Code, which has a `rules-MODE` folder for each mode
    HostFiles {
        memory_files: &[".roorules"],
        folders: &[".roo/rules/", ".roo/rules-", ".roo/commands/"],
        skill_roots: &[".roo/skills"],
        settings: &[".roo/mcp.json"],
    },
    // OpenCode
    HostFiles {
        folders: &[".opencode/agent/", ".opencode/agents/", ".opencode/command/", ".opencode/commands/"],
        skill_roots: &[".opencode/skills", ".opencode/skill"],
        settings: &["opencode.json", "opencode.jsonc"],
        ..NOTHING
    },
];

pub fn memory_files() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().flat_map(|host| host.memory_files).copied()
}

pub fn skill_roots() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().flat_map(|host| host.skill_roots).copied()
}

pub fn settings() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().flat_map(|host| host.settings).copied()
}

/// Whether it is, or lies in, a hidden folder at the root such as `.claude`. `.github` holds much else.
pub fn is_in_a_hosts_folder(path: &str) -> bool {
    let top = |path: &'_ str| path.split('/').next().unwrap_or_default().to_owned();
    top(path) != ".github" && HOSTS.iter().flat_map(|host| host.folders).any(|folder| top(folder) == top(path))
}

pub fn is_in_an_agents_folder(path: &str) -> bool {
    let hidden_folders = path.match_indices('.').filter(|(at, _)| *at == 0 || path[..*at].ends_with('/'));
    let mut from_each = hidden_folders.map(|(at, _)| &path[at..]);
    from_each.any(|rest| HOSTS.iter().flat_map(|host| host.folders).any(|folder| rest.starts_with(folder)))
}

/// Instructions in a file that has no Markdown extension: `.cursorrules`, or a `.txt` among an agent's rules.
pub fn is_a_plain_rule_file(path: &str) -> bool {
    if path.ends_with("rules") {
        return memory_files().any(|name| repo_path::ends_with(path, name));
    }
    path.ends_with(".txt") && path.contains("rules") && is_in_an_agents_folder(path)
}
