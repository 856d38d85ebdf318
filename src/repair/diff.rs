//! Old against new, as a unified diff that is safe to print.

use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use similar::TextDiff;

use super::edits::{EditBatch, first_objection};
use crate::base::text::Text;
use crate::base::wording::printable;
use crate::finding::{Fix, Remedy};
use crate::git::write::{Patch, mode_of};
use crate::snapshot::{EntryKind, NewFile, Snapshot};

/// How long to search for the shortest diff. A search that is cut off still gives a correct one.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// What these fixes' edits would change, untried and unverified.
pub fn preview<'a>(fixes: impl IntoIterator<Item = &'a Fix>, snapshot: &Snapshot) -> Result<String> {
    let mut batch = EditBatch::new(snapshot);
    for fix in fixes {
        if let Remedy::Edits(edits) = &fix.remedy
            && first_objection(edits, snapshot).is_none()
        {
            // An edit that cannot be made is left out here. A repair reports why.
            let _ = batch.try_add(edits);
        }
    }
    Ok(of_patch(snapshot, &batch.finish()?))
}

pub(super) fn of_patch(snapshot: &Snapshot, patch: &Patch) -> String {
    patch.iter().map(|(path, file)| of_file(snapshot, path, file.as_ref())).collect()
}

fn of_file(snapshot: &Snapshot, path: &str, new: Option<&NewFile>) -> String {
    let name = printable(path);
    let (old_kind, new_kind) = (snapshot.entry(path).map(|entry| entry.kind), new.map(|file| file.kind));
    let mut header = format!("diff --git a/{name} b/{name}\n");
    header += &match (old_kind.map(mode_of), new_kind.map(mode_of)) {
        (None, Some(mode)) => format!("new file mode {mode}\n"),
        (Some(mode), None) => format!("deleted file mode {mode}\n"),
        (Some(old), Some(new)) if old != new => format!("old mode {old}\nnew mode {new}\n"),
        _ => String::new(),
    };
    let old_text = readable(snapshot.raw_bytes(path).unwrap_or_default());
    let hunks = hunks(&old_text, &readable(new.map(|file| file.bytes.to_vec()).unwrap_or_default()));
    if !hunks.is_empty() {
        let side = |kind: Option<EntryKind>, prefix| {
            kind.map_or_else(|| "/dev/null".to_owned(), |_| format!("{prefix}/{name}"))
        };
        header += &format!("--- {}\n+++ {}\n", side(old_kind, "a"), side(new_kind, "b"));
    }
    header.lines().map(|line| styled(line, Style::new().bold())).chain([hunks]).collect()
}

fn hunks(old: &str, new: &str) -> String {
    let diff = TextDiff::configure().timeout(SEARCH_TIME).diff_lines(old, new).unified_diff().to_string();
    let line = |line: &str| {
        let colour = match line.chars().next() {
            Some('-') => Some(AnsiColor::Red),
            Some('+') => Some(AnsiColor::Green),
            Some('@') => Some(AnsiColor::Cyan),
            _ => None,
        };
        // A CRLF ending stays, so that `git apply` takes the diff.
        let (line, ending) = line.strip_suffix('\r').map_or((line, ""), |line| (line, "\r"));
        styled(&format!("{}{ending}", printable(line)), Style::new().fg_color(colour.map(Into::into)))
    };
    diff.split_terminator('\n').map(line).collect()
}

fn styled(line: &str, style: Style) -> String {
    format!("{style}{line}{style:#}\n")
}

/// UTF-8 is shown as it is, with any byte order mark, so that `git apply` takes the diff.
fn readable(bytes: Vec<u8>) -> String {
    match std::str::from_utf8(&bytes) {
        Ok(text) if !text.contains('\0') => text.to_owned(),
        _ => Text::decode(bytes).as_str().to_owned(),
    }
}
