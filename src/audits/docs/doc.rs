use super::DocKind;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::finding::Location;
use crate::formats::Span;
use crate::formats::markdown::{Block, Document};
use crate::snapshot::{Snapshot, Unreadable};

/// One parsed Markdown file.
pub struct Doc {
    pub path: String,
    pub kind: DocKind,
    pub text: Text,
    pub markdown: Document,
}

impl Doc {
    pub fn load(snapshot: &Snapshot, path: &str, kind: DocKind) -> Result<Self, Unreadable> {
        Ok(Self::new(path, kind, snapshot.text(path)?))
    }

    pub fn new(path: &str, kind: DocKind, text: Text) -> Self {
        Self { path: path.to_owned(), kind, markdown: Document::parse(text.as_str()), text }
    }

    pub fn source(&self) -> &str {
        self.text.as_str()
    }

    pub fn at(&self, span: &Span) -> &str {
        self.source().get(span.clone()).unwrap_or_default()
    }

    pub fn directory(&self) -> &str {
        repo_path::parent(&self.path)
    }

    pub fn is_for_agents(&self) -> bool {
        self.kind == DocKind::Agent
    }

    pub fn location(&self, span: &Span) -> Location {
        Location::span(&self.path, &self.text, span.clone())
    }

    pub fn block_at(&self, offset: usize) -> Option<&Block> {
        let blocks = &self.markdown.blocks;
        blocks[..blocks.partition_point(|block| block.span.start <= offset)]
            .last()
            .filter(|block| offset <= block.span.end)
    }
}
