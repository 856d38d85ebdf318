//! Random histories in which docs, their targets and whole directories move, and what must hold after them.
//!
//! The library's tests run many of these in memory. Nothing here uses trueup's own reading of a path.

use super::Random;

const DIRECTORIES: [&str; 9] =
    ["", "docs", "docs/guide", "docs/guide/deep", "kit", "kit/heat", "kit/docs", "tools", "tools/heat"];
const DOC_NAMES: [&str; 5] = ["README.md", "README.md", "CLAUDE.md", "glaze.md", "firing.md"];
const CODE_NAMES: [&str; 3] = ["index.js", "cone.js", "shelf.js"];

/// Which findings `fix` is asked to mend.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FixScope {
    Everything,
    Staged,
    SinceTheFirstCommit,
}

/// A repository in memory or on disk. Every edit is staged.
pub trait MovingRepo: Default {
    fn read_file(&self, path: &str) -> String;
    fn write_file(&mut self, path: &str, text: &str);
    fn move_file(&mut self, from: &str, to: &str);
    fn commit_all(&mut self);
    fn fix(&mut self, scope: FixScope) -> Result<(), String>;
    /// Those of a full check, without their lines and columns.
    fn findings(&self) -> Vec<String>;
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum CitationForm {
    Link,
    LinkToHeading,
    Import,
    /// A code span with the path from the root.
    Path,
}

/// In its doc, it is the word after the label `ref<its position>`.
struct Citation {
    form: CitationForm,
    /// Positions in [`MoveHistory::paths`].
    doc: usize,
    target: usize,
    /// The other files that it has led to in some commit. Nothing tells that it did not mean them.
    namesakes: Vec<usize>,
}

struct MoveHistory<R> {
    repo: R,
    random: Random,
    /// Where each file is now.
    paths: Vec<String>,
    /// The same for each commit.
    commits: Vec<Vec<String>>,
    citations: Vec<Citation>,
    /// The steps so far, for the message of a failure.
    log: Vec<String>,
}

/// After `fix`, every link, import and path leads to the file that it first led to.
pub fn fix_keeps_every_target<R: MovingRepo>(seed: u64) -> Result<(), String> {
    let mut history = MoveHistory::<R>::start(seed);
    let scope = [FixScope::Everything, FixScope::Staged, FixScope::SinceTheFirstCommit][seed as usize % 3];
    for _ in 0..history.random.below(4) {
        history.move_some();
        if scope == FixScope::Staged {
            history.fix_and_judge(scope)?;
        }
        history.commit();
    }
    if scope == FixScope::Staged || history.random.one_in(2) {
        history.move_some();
    }
    history.fix_and_judge(scope)
}

/// Rewrapping a doc and editing its other lines changes no finding, before or after that is committed.
pub fn other_edits_keep_every_finding<R: MovingRepo>(seed: u64) -> Result<(), String> {
    let mut history = MoveHistory::<R>::start(seed);
    for _ in 0..history.random.below(3) {
        history.move_some();
        history.commit();
    }
    history.move_some();
    let are_moves_committed = history.random.one_in(2);
    if are_moves_committed {
        history.commit();
    }
    let before = history.repo.findings();
    history.edit_other_text();
    history.has_findings(&before)?;
    if are_moves_committed {
        history.commit();
        history.has_findings(&before)?;
    }
    Ok(())
}

impl<R: MovingRepo> MoveHistory<R> {
    fn start(seed: u64) -> Self {
        let (repo, random, log) = (R::default(), Random(seed), vec![format!("seed {seed}")]);
        let mut history = Self { repo, random, paths: Vec::new(), commits: Vec::new(), citations: Vec::new(), log };
        while history.paths.len() < 9 {
            let names: &[&str] = if history.paths.len() < 6 { &DOC_NAMES } else { &CODE_NAMES };
            let path = child(history.random.pick(&DIRECTORIES), history.random.pick(names));
            if !history.paths.contains(&path) {
                history.paths.push(path);
            }
        }
        history.log.push(history.paths.join(" "));
        for file in 0..history.paths.len() {
            history.create(file);
        }
        history.commit();
        history
    }

    fn create(&mut self, file: usize) {
        let path = self.paths[file].clone();
        // Enough text of its own that git knows the file again after it has been moved and edited.
        let line = |row: usize| format!("Piece {file} row {row} weighs {} grams\n", 1000 * file + 37 * row);
        let mut text: String =
            (0..24).map(|number| (3 * number..3 * number + 3).map(line).collect::<String>() + "\n").collect();
        if path.ends_with(".md") {
            let citations: String = (0..4).filter_map(|_| self.cite(file)).collect();
            text = format!("# Kiln\n\n{citations}{text}");
        }
        self.repo.write_file(&path, &text);
    }

    fn cite(&mut self, doc: usize) -> Option<String> {
        use CitationForm::{Import, Link, LinkToHeading, Path};
        let (target, form) =
            (self.random.below(self.paths.len()), self.random.pick(&[Link, LinkToHeading, Import, Path]));
        let (from, to) = (&self.paths[doc], &self.paths[target]);
        if target == doc {
            return None;
        }
        let relative = relative(directory(from), to);
        let (form, text) = match form {
            LinkToHeading if to.ends_with(".md") => (form, format!("[here]({relative}#kiln)")),
            Import if name(from) == "CLAUDE.md" => (form, format!("@{relative}")),
            Path if to.contains('/') && self.files_meant_by(Path, from, to) == [target] => (form, format!("`{to}`")),
            _ if self.random.one_in(4) && !relative.starts_with("../") => (Link, format!("[here](./{relative})")),
            _ => (Link, format!("[here]({relative})")),
        };
        self.citations.push(Citation { form, doc, target, namesakes: Vec::new() });
        // Each has its own paragraph, since one that names both an old path and its successor tells a history.
        Some(format!("Read ref{} {text} first.\n\n", self.citations.len() - 1))
    }

    fn commit(&mut self) {
        self.repo.commit_all();
        self.commits.push(self.paths.clone());
        for index in 0..self.citations.len() {
            let Citation { form, doc, target, .. } = self.citations[index];
            let files = self.files_meant_by(form, &self.paths[doc], &self.written(index));
            self.citations[index].namesakes.extend(files.into_iter().filter(|file| *file != target));
        }
        self.log.push("commit".to_owned());
    }

    fn move_some(&mut self) {
        for _ in 0..=self.random.below(3) {
            let (file, place) = (self.random.below(self.paths.len()), self.random.pick(&DIRECTORIES));
            let path = self.paths[file].clone();
            match self.random.below(5) {
                0 if name(&path) != "CLAUDE.md" => {
                    let names: &[&str] = if path.ends_with(".md") { &DOC_NAMES[3..] } else { &CODE_NAMES };
                    let new_name = self.random.pick(names);
                    self.move_to(file, child(directory(&path), new_name));
                }
                1 if path.contains('/') => self.move_directory(directory(&path), place),
                2 => {
                    let citation = &self.citations[self.random.below(self.citations.len())];
                    for file in [citation.doc, citation.target] {
                        self.move_to(file, child(place, name(&self.paths[file])));
                    }
                }
                _ => self.move_to(file, child(place, name(&path))),
            }
        }
    }

    fn move_directory(&mut self, from: &str, place: &str) {
        let to = child(place, if self.random.one_in(2) { name(from) } else { "studio" });
        for file in 0..self.paths.len() {
            if let Some(below) = self.paths[file].strip_prefix(&format!("{from}/")) {
                self.move_to(file, child(&to, below));
            }
        }
    }

    fn move_to(&mut self, file: usize, to: String) {
        // To git, a file that takes another's place within one commit is an edit of that other.
        if self.paths.contains(&to) || self.commits.last().unwrap().contains(&to) {
            return;
        }
        self.log.push(format!("move {} {to}", self.paths[file]));
        self.repo.move_file(&self.paths[file], &to);
        self.paths[file] = to;
    }

    fn edit_other_text(&mut self) {
        for path in self.paths.iter().filter(|path| path.ends_with(".md")) {
            let text = self.repo.read_file(path);
            let mut paragraphs: Vec<_> = text.split("\n\n").map(str::to_owned).collect();
            for paragraph in paragraphs.iter_mut().filter(|paragraph| paragraph.starts_with("Read")) {
                let words = paragraph.split_whitespace().flat_map(|word| [word, self.random.pick(&[" ", "\n"])]);
                *paragraph = words.collect::<String>().trim_end().to_owned();
            }
            paragraphs[5 + self.random.below(18)] = "The shelf is level".to_owned();
            paragraphs.insert(1, "Mind the heat.\n".to_owned());
            self.repo.write_file(path, &paragraphs.join("\n\n"));
        }
        self.log.push("edit other text".to_owned());
    }

    fn has_findings(&self, expected: &[String]) -> Result<(), String> {
        let found = self.repo.findings();
        if found == expected { Ok(()) } else { Err(self.failure(&format!("{expected:#?} became {found:#?}"))) }
    }

    fn fix_and_judge(&mut self, scope: FixScope) -> Result<(), String> {
        let before: Vec<_> = (0..self.citations.len()).map(|index| self.written(index)).collect();
        self.log.push(format!("fix {scope:?}"));
        self.repo.fix(scope).map_err(|error| self.failure(&error))?;
        for (index, (citation, before)) in self.citations.iter().zip(before).enumerate() {
            let (doc, after) = (&self.paths[citation.doc], self.written(index));
            let files = self.files_meant_by(citation.form, doc, &after);
            let leads_to_a_namesake = if after == before {
                !files.is_empty()
            } else {
                files.iter().any(|file| citation.namesakes.contains(file))
            };
            let is_excused = leads_to_a_namesake && !self.is_broken_by_moving_its_doc(citation, &before, scope);
            let is_left_alone = after == before && self.is_too_vague_to_be_false(citation, &before);
            if !files.contains(&citation.target) && !is_excused && !is_left_alone {
                let (form, target) = (citation.form, &self.paths[citation.target]);
                let problem = format!("a {form:?} in {doc} was {before} and is {after}, but it means {target}");
                return Err(self.failure(&problem));
            }
        }
        Ok(())
    }

    /// No history is read for a reference that resolves. So a namesake in its target's place is noticed only
    /// for a link or import, by the change that moves its doc.
    fn is_broken_by_moving_its_doc(&self, citation: &Citation, written: &str, scope: FixScope) -> bool {
        let base = if scope == FixScope::SinceTheFirstCommit { &self.commits[0] } else { self.commits.last().unwrap() };
        let (doc_then, doc_now) = (&base[citation.doc], &self.paths[citation.doc]);
        let then = joined(directory(doc_then), written);
        let git_sees_a_move = |file: usize| !self.paths.contains(&base[file]) && !base.contains(&self.paths[file]);
        let leads_to_an_old_file = self
            .files_meant_by(citation.form, doc_now, written)
            .into_iter()
            .all(|file| base.contains(&self.paths[file]) || git_sees_a_move(file));
        citation.form != CitationForm::Path
            && then.as_ref() == Some(&base[citation.target])
            && then != joined(directory(doc_now), written)
            && git_sees_a_move(citation.doc)
            && leads_to_an_old_file
    }

    /// A path still finds a file that only moved deeper. And outside an agent doc, a stock name may be the reader's.
    fn is_too_vague_to_be_false(&self, citation: &Citation, written: &str) -> bool {
        let is_a_stock_name = ["README.md", "CLAUDE.md", "index.js"].contains(&written.trim_start_matches("../"));
        let is_the_readers = is_a_stock_name && name(&self.paths[citation.doc]) != "CLAUDE.md";
        citation.form == CitationForm::Path
            && (is_the_readers || self.paths[citation.target].ends_with(&format!("/{written}")))
    }

    /// The path in a citation as it stands.
    fn written(&self, index: usize) -> String {
        let text = self.repo.read_file(&self.paths[self.citations[index].doc]);
        let word = text.split_whitespace().skip_while(|word| *word != format!("ref{index}")).nth(1).unwrap();
        let path = word.trim_start_matches("[here](").trim_end_matches(')').trim_end_matches("#kiln");
        path.trim_matches(['`', '@']).to_owned()
    }

    /// A path in a code span may start in any directory above its doc, and a bare name does not say where it is.
    fn files_meant_by(&self, form: CitationForm, doc: &str, written: &str) -> Vec<usize> {
        let is_meant = |path: &String| {
            let leads_from = |start: &str| joined(start, written).as_ref() == Some(path);
            if form != CitationForm::Path {
                return leads_from(directory(doc));
            }
            name(path) == written || leads_from("") || doc.match_indices('/').any(|(end, _)| leads_from(&doc[..end]))
        };
        (0..self.paths.len()).filter(|file| is_meant(&self.paths[*file])).collect()
    }

    fn failure(&self, problem: &str) -> String {
        format!("{problem}\n  {}\n", self.log.join("\n  "))
    }
}

fn directory(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(directory, _)| directory)
}

fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn child(directory: &str, name: &str) -> String {
    if directory.is_empty() { name.to_owned() } else { format!("{directory}/{name}") }
}

fn relative(from: &str, to: &str) -> String {
    match to.strip_prefix(&child(from, "")) {
        Some(below) => below.to_owned(),
        None => format!("../{}", relative(directory(from), to)),
    }
}

/// `None` if it leads out of the repository.
fn joined(start: &str, written: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in start.split('/').chain(written.split('/')) {
        match segment {
            "" | "." => {}
            ".." => segments.truncate(segments.len().checked_sub(1)?),
            _ => segments.push(segment),
        }
    }
    Some(segments.join("/"))
}
