//! Whether a doc leaves it to the words around a command to say where that runs.

use crate::audits::docs::Doc;
use crate::base::repo_path;

/// How many bytes before a command's block are read.
const REACH: usize = 2000;

/// The command's section up to the end of its block, and the titles above that.
pub(super) struct NearbyText<'d> {
    words: Vec<&'d str>,
    /// The doc up to the command.
    before: &'d str,
}

impl<'d> NearbyText<'d> {
    pub fn of(doc: &'d Doc, offset: usize) -> Self {
        let source = doc.source();
        let mut texts = Vec::new();
        if let Some(block) = doc.block_at(offset) {
            let section_start = doc.markdown.headings_above(block).next().map_or(0, |heading| heading.span.start);
            let start = source.ceil_char_boundary(section_start.max(offset.saturating_sub(REACH)));
            let end = source.floor_char_boundary(block.span.end.min(offset + REACH));
            texts.push(doc.at(&(start..end)));
            texts.extend(doc.markdown.headings_above(block).filter_map(|heading| heading.title()));
        }
        let is_a_gap = |character: char| !character.is_alphanumeric() && !"/-_.".contains(character);
        let words = texts.into_iter().flat_map(|text| text.split(is_a_gap));
        Self { words: words.map(|word| word.trim_matches(['.', '/'])).collect(), before: doc.at(&(0..offset)) }
    }

    /// By its path or its own name; or by a `cd` on a line of its own, anywhere above.
    pub fn names(&self, directory: &str) -> bool {
        if directory.is_empty() {
            return false;
        }
        let is_it = |word: &str| word == directory || word.eq_ignore_ascii_case(repo_path::file_name(directory));
        let mut entered = self.before.lines().filter_map(|line| line.trim().strip_prefix("cd "));
        self.words.iter().copied().any(is_it) || entered.any(|path| is_it(repo_path::file_name(path.trim_matches('/'))))
    }
}
