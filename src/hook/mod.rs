//! Installing hooks, and turning a hook call or a CI event into a scope.

pub mod agent;
mod call;
pub mod claude;
pub mod commit;
pub mod install;
pub mod merge;
pub mod push;
pub mod runners;
mod shim;
pub mod status;

use std::fmt;

/// The git hooks that trueup serves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum GitHook {
    PreCommit,
    PostMerge,
    PrePush,
}

impl GitHook {
    pub const ALL: [Self; 3] = [Self::PreCommit, Self::PostMerge, Self::PrePush];

    pub fn name(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PostMerge => "post-merge",
            Self::PrePush => "pre-push",
        }
    }
}

impl fmt::Display for GitHook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What a hook has to say, and whether git may go on.
#[derive(Debug, Default)]
pub struct Answer {
    pub text: String,
    pub blocks: bool,
}
