//! What a source file says of single names, from parsing only the statements that concern them.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::excerpt::CutSource;
use super::{Definition, Outline, Walk, is_fit_to_parse, parse};
use crate::base::text::Text;
use crate::formats::languages::Language;
use crate::formats::languages::words::words;

/// A source file that is parsed as far as it is asked about.
pub struct LazyOutline {
    path: String,
    text: Text,
    cut: OnceLock<Option<CutSource>>,
    whole: OnceLock<Outline>,
}

/// What an edit of a source file may have done to its names.
#[derive(Default)]
pub struct EditedNames {
    /// Names with a definition that was added, removed or changed.
    pub redefined: FxHashSet<String>,
    /// Names that its code no longer has.
    pub dropped: FxHashSet<String>,
}

impl LazyOutline {
    pub fn new(path: &str, text: Text) -> Self {
        Self { path: path.to_owned(), text, cut: OnceLock::new(), whole: OnceLock::new() }
    }

    pub fn source(&self) -> &str {
        self.text.as_str()
    }

    pub fn whole(&self) -> &Outline {
        self.whole.get_or_init(|| Outline::of(&self.path, self.source()))
    }

    pub fn definitions_of(&self, name: &str) -> Vec<Definition> {
        let of_excerpt = self.outline_of_definitions([name]);
        of_excerpt.as_ref().unwrap_or_else(|| self.whole()).named(name).cloned().collect()
    }

    /// Whether the code has the name, and not only a comment or a sentence.
    pub fn has_in_code(&self, name: &str) -> bool {
        match self.cut() {
            Some(cut) => cut.has_in_code(self.source(), name),
            None => self.whole().names.contains(name),
        }
    }

    fn cut(&self) -> Option<&CutSource> {
        let cut =
            || CutSource::of(self.source(), Language::of_file(&self.path).filter(|_| is_fit_to_parse(self.source()))?);
        self.cut.get_or_init(cut).as_ref()
    }

    /// `None` if it has an error, which the cutting may have caused.
    fn outline_of(&self, excerpt: &str) -> Option<Outline> {
        let tree = parse(&self.path, excerpt).filter(|tree| !tree.root_node().has_error())?;
        Some(Walk::over(&tree, excerpt, Language::of_file(&self.path)?))
    }

    /// Right about the definitions of these names, and about nothing else.
    fn outline_of_definitions<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Option<Outline> {
        match self.cut()?.definitions_of(self.source(), names) {
            Some(excerpt) => self.outline_of(&excerpt),
            None => Some(Outline::default()),
        }
    }
}

/// Two versions of a source file.
pub struct SourceDifference {
    versions: [LazyOutline; 2],
    /// The statements in which they differ, as a pair of smaller files. `None` if those cannot be told.
    changed: Option<[LazyOutline; 2]>,
}

impl SourceDifference {
    pub fn between(old: LazyOutline, new: LazyOutline) -> Self {
        let cuts = old.cut().zip(new.cut()).filter(|_| !old.source().is_empty() && !new.source().is_empty());
        let excerpts =
            cuts.map(|(before, after)| CutSource::differences([(before, old.source()), (after, new.source())]));
        let changed =
            excerpts.map(|both| both.map(|excerpt| LazyOutline::new(&old.path, Text::decode(excerpt.into()))));
        Self { versions: [old, new], changed }
    }

    /// Of the changed code, in bytes.
    pub fn size(&self) -> usize {
        self.changed_code().iter().map(|code| code.source().len()).sum()
    }

    /// Every name that the edit can have affected is among them.
    pub fn words(&self) -> FxHashSet<&str> {
        self.changed_code().iter().flat_map(|code| words(code.source())).collect()
    }

    /// Of the wanted names, it may give too many but leaves none out.
    pub fn edited_names(&self, is_wanted: impl Fn(&str) -> bool) -> EditedNames {
        let mut names = self.words();
        names.retain(|name| is_wanted(name));
        let [old, new] = &self.versions;
        let dropped = names.iter().filter(|name| self.changed_code()[0].has_in_code(name) && !new.has_in_code(name));
        let dropped = dropped.map(|name| (*name).to_owned()).collect();
        let of_excerpts = self.changed_code().each_ref().map(|code| code.outline_of_definitions(names.iter().copied()));
        let [before, after] = match &of_excerpts {
            _ if names.is_empty() => return EditedNames::default(),
            [Some(before), Some(after)] => [before, after],
            _ => [old.whole(), new.whole()],
        };
        let [before, after] = [before, after].map(|outline| outline.definitions.iter().collect::<FxHashSet<_>>());
        // Which parameters of such a function are optional follows from its body, of which only a part was parsed.
        let uncertain = after.iter().filter(|definition| definition.most_required.is_some_and(|count| count > 0));
        let redefined = before.symmetric_difference(&after).chain(uncertain).map(|definition| &definition.name);
        EditedNames { redefined: redefined.filter(|name| names.contains(name.as_str())).cloned().collect(), dropped }
    }

    fn changed_code(&self) -> &[LazyOutline; 2] {
        self.changed.as_ref().unwrap_or(&self.versions)
    }
}

impl EditedNames {
    pub fn extend(&mut self, other: Self) {
        self.redefined.extend(other.redefined);
        self.dropped.extend(other.dropped);
    }

    pub fn is_empty(&self) -> bool {
        self.redefined.is_empty() && self.dropped.is_empty()
    }
}
