//! The programs that run coding agents, and how each wants its hooks written.

use serde_json::{Value, json};

/// What release 0.1.0 wrote, which fails where trueup is missing.
pub(super) const BARE_COMMAND: &str = "trueup hook agent";
/// How our line of shell starts. A hook runs wherever the agent has gone, which need not be the project's root.
pub(super) const FIND_NPM_PROGRAM: &str =
    r#"trueup="${CLAUDE_PROJECT_DIR:-$(git rev-parse --show-toplevel)}/node_modules/.bin/trueup""#;
/// Copilot's own limit of 30 seconds is too short for a first check that runs commands.
const COPILOT_SECONDS: u32 = 120;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum AgentHost {
    /// Claude Code, in .claude/settings.json
    Claude,
    /// Codex, in .codex/hooks.json
    Codex,
    /// Gemini CLI, in .gemini/settings.json
    Gemini,
    /// Cursor, in .cursor/hooks.json
    Cursor,
    /// GitHub Copilot, in .github/hooks/trueup.json
    Copilot,
}

impl AgentHost {
    pub fn settings_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
            Self::Cursor => ".cursor/hooks.json",
            Self::Copilot => ".github/hooks/trueup.json",
        }
    }

    /// Its names for the start of a session, and for the agent's being about to finish.
    pub fn events(self) -> [&'static str; 2] {
        match self {
            Self::Claude | Self::Codex => ["SessionStart", "Stop"],
            Self::Gemini => ["SessionStart", "AfterAgent"],
            Self::Cursor => ["sessionStart", "stop"],
            Self::Copilot => ["sessionStart", "agentStop"],
        }
    }

    /// What the user must still do before new hooks run.
    pub fn next_step(self) -> Option<&'static str> {
        match self {
            Self::Claude => None,
            Self::Codex => Some("Codex runs them once you have trusted the project and approved them in `/hooks`"),
            Self::Gemini => Some("Gemini CLI warns about a new project hook the first time that it runs"),
            Self::Cursor => Some("Cursor runs them only in a trusted workspace"),
            Self::Copilot => Some("Copilot's cloud agent needs trueup installed by its setup steps"),
        }
    }

    /// Whether an event lists its hooks directly, in a file with a `version`. The others list groups of hooks.
    pub(super) fn has_flat_settings(self) -> bool {
        matches!(self, Self::Cursor | Self::Copilot)
    }

    /// The file is shared through git, so it names no path on this machine, and lets someone without trueup go on.
    pub(super) fn command(self, notice: &str) -> String {
        let say_so = match self {
            // These show nothing of a passing hook's standard error.
            Self::Claude | Self::Codex | Self::Gemini => format!(r#"echo "{{\"systemMessage\": \"{notice}\"}}""#),
            Self::Cursor | Self::Copilot => format!(r#"echo "{notice}" >&2"#),
        };
        // npm's launcher ends with 2 if it lacks its binary, and that status would hold the agent.
        let from_npm = r#"if test -x "$trueup"; then "$trueup" hook agent || exit 1"#;
        let from_path = format!("elif command -v trueup >/dev/null; then {BARE_COMMAND}");
        let line = format!("{FIND_NPM_PROGRAM}; {from_npm}; {from_path}; else {say_so}; fi");
        // Codex uses the login shell, which may be fish.
        if self == Self::Codex { format!("sh -c '{line}'") } else { line }
    }

    /// What goes into an event's list.
    pub(super) fn entry(self, notice: &str) -> Value {
        let command = self.command(notice);
        match self {
            Self::Claude | Self::Gemini => json!({"hooks": [{"type": "command", "command": command}]}),
            Self::Codex => json!({"hooks": [{"type": "command", "command": command, "commandWindows": BARE_COMMAND}]}),
            Self::Cursor => json!({"type": "command", "command": command}),
            Self::Copilot => {
                let powershell = powershell_command(notice);
                json!({"type": "command", "bash": command, "powershell": powershell, "timeoutSec": COPILOT_SECONDS})
            }
        }
    }
}

fn powershell_command(notice: &str) -> String {
    let from_npm = "node_modules/.bin/trueup.cmd";
    format!(
        "if (Test-Path {from_npm}) {{ ./{from_npm} hook agent }} \
         elseif (Get-Command trueup -ErrorAction Ignore) {{ {BARE_COMMAND} }} \
         else {{ [Console]::Error.WriteLine('{notice}') }}"
    )
}
