//! Files that a subsystem's section lists, but that lie outside its directory. To the `docs` audit
//! such a name still resolves.

use anyhow::Result;

use super::{layout, overlap, rules};
use crate::audits::docs;
use crate::audits::docs::Doc;
use crate::audits::docs::mention::Mention;
use crate::audits::kit::Context;
use crate::audits::kit::read::skip_if_unreadable;
use crate::base::repo_path;
use crate::finding::{Finding, Outcome};
use crate::snapshot::{Change, FileChange};

pub fn check(cx: &Context, outcome: &mut Outcome) -> Result<()> {
    let mut loaded = Vec::new();
    for path in layout::documents(cx.snapshot) {
        loaded.extend(skip_if_unreadable(layout::load(cx.snapshot, &path), &path, &[&rules::MISPLACED_FILE], outcome));
    }
    let loaded: Vec<&Doc> = loaded.iter().collect();
    for (doc, survey) in loaded.iter().zip(docs::survey(cx, &loaded)) {
        let mut strays = Vec::new();
        for stray in survey.strays.iter().filter(|stray| Mention::of(doc, &stray.span) == Mention::Asserted) {
            let (written, owner, found) = (doc.at(&stray.span), &stray.owner, &stray.found);
            let message = format!("`{written}` is not in `{owner}/`");
            let finding = Finding::new(&rules::MISPLACED_FILE, doc.location(&stray.span), written, message)
                .with_help(format!("write `{found}` if that is the file meant, or list it under its own subsystem"));
            strays.push((stray.span.clone(), finding.caused_by(repo_path::child(owner, written)).caused_by(found)));
        }
        outcome.findings.extend(overlap::not_in_docs(strays, doc, cx)?);
    }
    Ok(())
}

/// Only a file that comes or goes matters, and only if a document could name it or its directory
/// came or went with it.
pub fn is_affected_by(change: &Change, cx: &Context) -> bool {
    let moved: Vec<_> = change.files().iter().filter(|file| file.is_addition() || file.is_removal()).collect();
    let takes_its_directory = |file: &&FileChange| {
        let directory = repo_path::parent(&file.path);
        change.files_below(directory).len() >= cx.snapshot.files_below(directory).len()
    };
    if moved.is_empty() {
        return false;
    }
    if moved.iter().any(takes_its_directory) {
        return true;
    }
    let stem = |file: &&FileChange| repo_path::file_name(&file.path).split('.').next().map(str::to_owned);
    let Ok(stems) = aho_corasick::AhoCorasick::new(moved.iter().filter_map(stem)) else { return true };
    layout::documents(cx.snapshot).any(|path| cx.snapshot.text(&path).is_ok_and(|text| stems.is_match(text.as_str())))
}
