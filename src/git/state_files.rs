//! Creating files and folders under the git directory, with the permissions that
//! `core.sharedRepository` asks for. Everything that trueup keeps there is made through this file.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::Repo;
use crate::os::atomic::Draft;

impl Repo {
    /// Creates the folder and any missing ones above it.
    pub fn create_state_folder(&self, folder: &Path) -> io::Result<()> {
        let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.is_dir()).collect();
        for folder in missing.into_iter().rev() {
            match fs::create_dir(folder) {
                Ok(()) => self.share(folder),
                Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Creates or replaces the file in one step.
    pub fn write_state_file(&self, file: &Path, bytes: &[u8]) -> io::Result<()> {
        self.draft_state_file(file, bytes)?.persist()
    }

    /// The content of `file`, ready to be given that name.
    pub fn draft_state_file(&self, file: &Path, bytes: &[u8]) -> io::Result<Draft> {
        self.create_state_folder(file.parent().ok_or(ErrorKind::InvalidInput)?)?;
        let draft = Draft::with_bytes(file, bytes)?;
        self.share(draft.path());
        Ok(draft)
    }

    /// Gives a file or folder the permissions that git would. One that belongs to another user stays as it is.
    #[cfg(unix)]
    pub fn share(&self, path: &Path) {
        use std::os::unix::fs::PermissionsExt;
        let Some(sharing) = self.sharing() else { return };
        let Ok(metadata) = path.metadata() else { return };
        let old = metadata.permissions().mode() & 0o7777;
        let mut mode = match sharing {
            Sharing::AtLeast(bits) => old | bits,
            Sharing::Exactly(bits) => bits,
        };
        if old & 0o200 == 0 {
            mode &= !0o222;
        }
        if metadata.is_dir() {
            // Whoever may read a folder may enter it, and what is made in it takes its group.
            mode |= (mode & 0o444) >> 2;
            if mode & 0o060 != 0 {
                mode |= 0o2000;
            }
        }
        if mode != old {
            let _ = fs::set_permissions(path, PermissionsExt::from_mode(mode));
        }
    }

    #[cfg(not(unix))]
    pub fn share(&self, _path: &Path) {}

    /// `None` if the umask alone decides.
    #[cfg(unix)]
    fn sharing(&self) -> Option<Sharing> {
        const KEY: &str = "core.sharedRepository";
        const GROUP: Sharing = Sharing::AtLeast(0o660);
        let value = self.setting(KEY).unwrap_or_default();
        match (value.as_str(), u32::from_str_radix(&value, 8)) {
            ("umask", _) | (_, Ok(0)) => None,
            ("group", _) | (_, Ok(1)) => Some(GROUP),
            ("all" | "world" | "everybody", _) | (_, Ok(2)) => Some(Sharing::AtLeast(0o664)),
            (_, Ok(bits)) => Some(Sharing::Exactly(bits & 0o666 | 0o600)),
            _ if self.flag(KEY) == Some(true) => Some(GROUP),
            _ => None,
        }
    }
}

/// The permission bits of a shared file.
#[cfg(unix)]
enum Sharing {
    AtLeast(u32),
    Exactly(u32),
}
