//! Installing hooks, and turning a hook call into a scope and its report into an answer.

pub mod agent;
mod call;
pub mod commit;
pub mod install;
pub mod merge;
pub mod push;
mod runner_lines;
pub mod runners;
mod shim;
pub mod status;
mod wording;

/// The git hooks that trueup serves.
#[derive(Debug, Clone, Copy, PartialEq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum GitHook {
    PreCommit,
    PostMerge,
    PrePush,
}

impl GitHook {
    pub const ALL: [Self; 3] = [Self::PreCommit, Self::PostMerge, Self::PrePush];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What a hook has to say, and whether git may go on.
#[derive(Debug, Default)]
pub struct HookAnswer {
    pub text: String,
    pub blocks: bool,
}
