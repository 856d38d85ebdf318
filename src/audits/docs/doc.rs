//! One parsed Markdown file.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::memo::Memo;
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::finding::Location;
use crate::formats::Span;
use crate::formats::markdown::{Block, Document};
use crate::snapshot::{Snapshot, Unreadable};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DocKind {
    /// Instructions for coding agents, which are claims about this repository.
    Agent,
    /// May describe the reader's project or a website, so a path or command is reported only on proof.
    Other,
}

pub struct Doc {
    pub path: String,
    pub kind: DocKind,
    pub text: Text,
    pub markdown: Document,
    derived: Memo<TypeId, Arc<dyn Any + Send + Sync>>,
}

impl Doc {
    pub fn load(snapshot: &Snapshot, path: &str, kind: DocKind) -> Result<Self, Unreadable> {
        Ok(Self::new(path, kind, snapshot.text(path)?))
    }

    pub fn new(path: &str, kind: DocKind, text: Text) -> Self {
        let markdown = Document::parse_page(text.as_str());
        Self { path: path.to_owned(), kind, text, markdown, derived: Memo::default() }
    }

    /// Parses it, unless the workspace has parsed this very text before.
    pub fn parsed(cx: &Context, path: &str, kind: DocKind, text: &Text) -> Arc<Self> {
        cx.parsed.get_or_insert(text.as_str(), (path, kind), || Self::new(path, kind, text.as_str().into()))
    }

    /// A value that follows from the doc alone and that several kinds of claim use. One of each type is kept.
    pub fn derived<T: Any + Send + Sync>(&self, derive: impl Fn(&Self) -> T) -> Arc<T> {
        let kept = self.derived.get(TypeId::of::<T>(), || Arc::new(derive(self)));
        Arc::clone(&*kept).downcast().unwrap_or_else(|_| Arc::new(derive(self)))
    }

    pub fn source(&self) -> &str {
        self.text.as_str()
    }

    pub fn at(&self, span: &Span) -> &str {
        self.source().get(span.clone()).unwrap_or_default()
    }

    /// All the lines of a code block. `None` if it has none.
    pub fn code_of(&self, block: &Block) -> Option<&str> {
        Some(self.at(&(block.inlines.first()?.span.start..block.inlines.last()?.span.end)))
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
        let block = blocks[..blocks.partition_point(|block| block.span.start <= offset)].last()?;
        if offset <= block.span.end { Some(block) } else { None }
    }
}
