//! One name, flag or default that a doc gives.

use super::question::NameQuestion;
use crate::audits::docs::Doc;
use crate::audits::docs::claims::Claim;
use crate::formats::Span;

#[derive(Clone)]
pub struct NameClaim {
    /// The name, the flag, or the value of a default.
    pub span: Span,
    /// The text by which it is known in other versions of its doc.
    pub life_span: Span,
    pub question: NameQuestion,
    pub setting: Setting,
}

/// Where a claim stands.
#[derive(Clone, PartialEq)]
pub enum Setting {
    Prose,
    SampleCode,
    /// `parent` is the subcommand that it follows.
    Command {
        program: String,
        parent: Option<String>,
    },
}

impl Claim for NameClaim {
    fn span(&self) -> Span {
        self.span.clone()
    }

    fn subject<'d>(&'d self, doc: &'d Doc) -> &'d str {
        match &self.question {
            NameQuestion::Default { key, .. } => key,
            _ => doc.at(&self.span),
        }
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        self.question == other.question && self.setting == other.setting
    }
}

impl NameClaim {
    pub fn new(span: Span, question: NameQuestion, setting: Setting) -> Self {
        Self { life_span: span.clone(), span, question, setting }
    }

    pub fn program(&self) -> Option<&str> {
        if let Setting::Command { program, .. } = &self.setting { Some(program) } else { None }
    }

    /// Whether it can be reported though it has been false ever since it was written.
    pub fn can_be_inferred_false(&self) -> bool {
        self.program().is_some() || matches!(self.question, NameQuestion::Default { .. })
    }
}
