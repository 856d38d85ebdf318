//! Writing to an index, the object store and refs.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::process::Run;
use super::{Entry, Kind};
use crate::repo_path;

/// Whether a path names something inside the repository and outside `.git`.
pub fn is_writable_path(path: &str) -> bool {
    let is_plain = |name: &str| !matches!(name, "" | "." | "..") && !name.eq_ignore_ascii_case(".git");
    path.split('/').all(is_plain) && !path.contains('\0') && !(cfg!(windows) && path.contains(['\\', ':']))
}

/// Gives the run bit to whoever may read the file, or takes it from everyone.
pub fn set_executable(file: &Path, executable: bool) -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = file.metadata()?.permissions().mode();
        if (mode & 0o100 != 0) != executable {
            let wanted = if executable { mode | 0o100 | (mode & 0o444) >> 2 } else { mode & !0o111 };
            std::fs::set_permissions(file, PermissionsExt::from_mode(wanted))?;
        }
    }
    #[cfg(not(unix))]
    let _ = (file, executable);
    Ok(())
}

/// Sets or removes entries, all in one write, in the index that `git` uses.
pub(super) fn set_index_entries<'a>(
    mut git: Command,
    entries: impl Iterator<Item = (&'a str, Option<Entry>)>,
) -> Result<()> {
    let mut input = String::new();
    for (path, entry) in entries {
        if let Some(Entry { kind, id: Some(id) }) = entry {
            input += &format!("{} {id}\t{path}\0", mode_of(kind));
        }
    }
    if !input.is_empty() {
        git.args(["update-index", "--add", "--replace", "-z", "--index-info"])
            .with_input(&repo_path::to_bytes(&input))?;
    }
    Ok(())
}

pub fn mode_of(kind: Kind) -> &'static str {
    match kind {
        Kind::File => "100644",
        Kind::Executable => "100755",
        Kind::Symlink => "120000",
        Kind::Submodule => "160000",
    }
}
