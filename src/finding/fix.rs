//! A fix is data: rules describe it, and only the repair engine applies it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::formats::Span;

#[derive(Debug, Clone)]
pub struct Fix {
    pub safety: Safety,
    /// An imperative phrase, such as "point it at `b.ts`".
    pub summary: String,
    pub remedy: Remedy,
    /// For a fix of a claim in a doc: what the claim must refer to afterwards, in the words of [`super::Decision::Holds`].
    pub referent: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    /// Proven right, so applied by default.
    Safe,
    /// A guess, applied only on request.
    Unsafe,
}

#[derive(Debug, Clone)]
pub enum Remedy {
    /// Applied all together or not at all.
    Edits(Vec<Edit>),
    /// The `fix` of the command with this name.
    Command(String),
    Action(Arc<dyn Action>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Edit {
    /// `span` is in the file's decoded text.
    Replace {
        path: String,
        span: Span,
        text: String,
    },
    Create {
        path: String,
        text: String,
    },
    Delete {
        path: String,
    },
    SetExecutable {
        path: String,
    },
}

/// A change to something other than files, such as deleting a branch. It cannot be tried in a worktree first.
pub trait Action: std::fmt::Debug + Send + Sync {
    /// The work that would be gone for good, as a phrase such as "the changes staged in `x`". The repair
    /// engine performs the action only if this gives `Ok(None)`.
    fn would_destroy(&self) -> anyhow::Result<Option<String>>;

    /// Checks that it is still needed, acts, and confirms the effect.
    fn perform(&self) -> anyhow::Result<()>;
}

impl Fix {
    pub fn edits(safety: Safety, summary: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { safety, summary: summary.into(), remedy: Remedy::Edits(edits), referent: None }
    }

    pub fn replace(
        safety: Safety,
        summary: impl Into<String>,
        path: &str,
        span: Span,
        text: impl Into<String>,
    ) -> Self {
        Self::edits(safety, summary, vec![Edit::Replace { path: path.to_owned(), span, text: text.into() }])
    }

    pub fn action(safety: Safety, summary: impl Into<String>, action: impl Action + 'static) -> Self {
        Self { safety, summary: summary.into(), remedy: Remedy::Action(Arc::new(action)), referent: None }
    }

    pub fn leading_to(self, referent: &impl std::fmt::Display) -> Self {
        Self { referent: Some(referent.to_string()), ..self }
    }
}

impl Edit {
    pub fn path(&self) -> &str {
        match self {
            Self::Replace { path, .. }
            | Self::Create { path, .. }
            | Self::Delete { path }
            | Self::SetExecutable { path } => path,
        }
    }
}
