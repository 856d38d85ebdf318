//! What an audit knows of a kind of repository, for the parts of trueup that are not audits.

/// How the repositories of some tool are laid out and checked.
pub struct Conventions {
    /// What no fix may touch, unless the config sets `protected`.
    pub protected_paths: &'static [&'static str],
    /// The tool's own checks. A self-audit runs them if the config has no commands.
    pub commands: &'static [ToolCommand],
    /// The folder of learnings. A self-audit commits its proposals to `proposed/` inside it.
    pub learnings_folder: &'static str,
}

/// A command that a repository has without configuring it. It needs trust like any other.
pub struct ToolCommand {
    pub name: &'static str,
    pub run: &'static [&'static str],
    /// A finding's `Remedy::Command` may name a command that has this, even if the config has commands.
    pub fix: Option<&'static [&'static str]>,
    /// The file at which a failure is reported.
    pub source: &'static str,
    /// The command exists only if this file does.
    pub script: &'static str,
    /// The ignored folders to link into a temporary worktree.
    pub link: &'static [&'static str],
}
