//! The modules and names that a doc's fences import.

use serde::{Deserialize, Serialize};

use crate::audits::docs::Doc;
use crate::audits::docs::claims::Claim;
use crate::formats::languages::imports::{ImportStatement, ImportSyntax};
use crate::formats::markdown::BlockKind;
use crate::formats::{Span, span_of};

#[derive(Serialize, Deserialize)]
pub struct ImportClaim {
    pub span: Span,
    pub syntax: ImportSyntax,
    pub module: String,
    /// `None` for the claim that the module itself is there.
    pub name: Option<String>,
}

impl Claim for ImportClaim {
    fn span(&self) -> Span {
        self.span.clone()
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        (self.syntax, &self.module, &self.name) == (other.syntax, &other.module, &other.name)
    }
}

/// Those of any package.
pub fn of(doc: &Doc) -> Vec<ImportClaim> {
    let mut claims = Vec::new();
    for block in &doc.markdown.blocks {
        let BlockKind::Code { language } = &block.kind else { continue };
        let (Some(syntax), Some(code)) = (ImportSyntax::of_fence(language), doc.code_of(block)) else { continue };
        for ImportStatement { module, names } in syntax.statements_in(code) {
            let claim = |name: Option<&str>| ImportClaim {
                span: span_of(name.unwrap_or(module), doc.source()),
                syntax,
                module: module.to_owned(),
                name: name.map(str::to_owned),
            };
            claims.extend([None].into_iter().chain(names.into_iter().map(Some)).map(claim));
        }
    }
    claims
}
