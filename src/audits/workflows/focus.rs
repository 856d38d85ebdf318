//! The workflow ids that current-focus.md mentions.

use rustc_hash::FxHashSet;

use super::page::Page;
use super::{WorkflowChecker, layout, rules, state, workflow_finding};
use crate::audits::kit::read::NotRead;
use crate::base::repo_path;
use crate::finding::Finding;
use crate::formats::span_of;

/// An id may hold dots, so only these endings show that a word is a file's name.
const FILE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cfg", "cpp", "cs", "css", "csv", "cu", "go", "h", "hip", "hpp", "html", "ini", "ipynb", "java", "js",
    "json", "jsonl", "jsx", "kt", "lock", "log", "md", "mjs", "pdf", "php", "pkl", "png", "py", "rb", "rs", "rst",
    "sh", "so", "sql", "svg", "swift", "toml", "ts", "tsx", "txt", "xml", "yaml", "yml",
];

impl WorkflowChecker<'_> {
    pub(super) fn check_focus(&mut self) {
        let name = repo_path::file_name(layout::FOCUS);
        match Page::read(self.cx.snapshot, layout::FOCUS, name, &[&rules::DANGLING_FOCUS], &mut self.outcome) {
            Ok(page) => self.check_mentions(&page),
            Err(NotRead::Absent) => {
                let message = format!("{name} is missing");
                let finding = Finding::new(&rules::MISSING_FOCUS, self.layout.index_location(), name, message);
                self.outcome.report(finding.with_help(format!("write `{}`", layout::FOCUS)).caused_by(layout::FOCUS));
                self.outcome.skip(&rules::DANGLING_FOCUS, format!("there is no `{}`", layout::FOCUS));
            }
            Err(NotRead::Skipped) => {}
        }
    }

    fn check_mentions(&mut self, page: &Page) {
        let mut seen = FxHashSet::default();
        for written in mentions(page.prose(), &self.cx.config.workflows.id_prefixes) {
            let id = written.replace('\\', "");
            if self.layout.directories_of(&id).is_empty() && seen.insert(id.clone()) {
                let location = page.location(span_of(written, page.prose()));
                let problem = "named in current-focus.md but no such workflow exists";
                let finding = workflow_finding(&rules::DANGLING_FOCUS, location, &id, problem)
                    .with_help("write the workflow's whole id, or remove the mention");
                let homes = state::ALL.map(|state| format!("{}/{id}", layout::state_directory(state)));
                self.outcome.report(finding.caused_by_all(homes));
            }
        }
    }
}

/// The ids in a text, as written: a formatter may have escaped their underscores.
fn mentions<'a>(prose: &'a str, prefixes: &'a [String]) -> impl Iterator<Item = &'a str> {
    let is_in_word = |next: char| next.is_alphanumeric() || matches!(next, '_' | '-' | '.' | '\\');
    let words = prose.split(move |next| !is_in_word(next)).map(without_punctuation);
    words.filter(|word| is_workflow_id(word, prefixes))
}

fn without_punctuation(word: &str) -> &str {
    let mut word = word.trim_start_matches('.');
    // What follows a dash or an ellipsis is the rest of the sentence.
    for pause in ["--", ".."] {
        if let Some((before, _)) = word.split_once(pause) {
            word = before;
        }
    }
    word.trim_end_matches(['.', '\\'])
}

/// A prefix, an underscore, and then runs of lower-case letters and digits with one `.`, `_` or `-` between them.
fn is_workflow_id(word: &str, prefixes: &[String]) -> bool {
    let after_prefix =
        |prefix: &String| word.strip_prefix(prefix.trim_end_matches('_'))?.trim_start_matches('\\').strip_prefix('_');
    let Some(slug) = prefixes.iter().find_map(after_prefix) else { return false };
    let is_run =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    let is_slug = slug.split(['.', '_', '-']).all(|part| is_run(part.trim_end_matches('\\')));
    let is_file_name = repo_path::extension(word).is_some_and(|extension| FILE_EXTENSIONS.contains(&extension));
    is_slug && !is_file_name
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn ids(prose: &str) -> Vec<String> {
        mentions(prose, &["ft".to_owned(), "rf_".to_owned()]).map(str::to_owned).collect()
    }

    #[test]
    fn ids_are_told_from_other_words() {
        let cases: [(&str, &[&str]); 6] = [
            ("Ship ft_a. Then (rf_b_c), `ft_d`, ~~ft_e~~|ft_f|", &["ft_a", "rf_b_c", "ft_d", "ft_e", "ft_f"]),
            ("done/rf_lexer-v2.1-bump/dossier.md", &["rf_lexer-v2.1-bump"]),
            ("ft_a--soon, ft_b...later, ft\\_c", &["ft_a", "ft_b", "ft\\_c"]),
            ("ft_strlen.c, rf_model.py.", &[]),
            ("soft_limit, x-ft_a, my_rf_b, model.rf_score", &[]),
            ("rf_modelName, ft_*, ft_export-*, ft_<slug>, xx_other", &[]),
        ];
        for (prose, expected) in cases {
            assert_eq!(ids(prose), expected, "{prose}");
        }
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn an_id_is_found_in_any_sentence(id in "ft_[a-z0-9]{1,5}([_-][a-z0-9]{1,5}){0,3}", around in r"[ (`~|/é.\\_-]{0,6}") {
            prop_assert_eq!(ids(&format!("{around} {id}. {around}")), [id]);
        }
    }
}
