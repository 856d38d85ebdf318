//! Nox's `noxfile.py`. Its sessions stand as tasks.

use super::{Manifest, ManifestFormat, quoted_in};

pub static FORMAT: ManifestFormat = ManifestFormat {
    id: "noxfile.py",
    is_named: |name| name == "noxfile.py",
    includes: None,
    read: |_, source| {
        let decorated = source.split("@nox.session").skip(1).chain(source.split("@session").skip(1));
        let manifest = Manifest::with_task_names(decorated.filter_map(session_name));
        // Then its sessions are imported, or have a decorator of the project's own.
        Ok(if manifest.tasks.is_empty() { Manifest::unknown() } else { manifest })
    },
};

/// `rest` starts after the decorator's name.
fn session_name(rest: &str) -> Option<&str> {
    let (decorators, function) = rest.split_once("\ndef ")?;
    match decorators.split_once("name=") {
        Some((_, name)) => quoted_in(name).next(),
        None => function.split('(').next(),
    }
}
