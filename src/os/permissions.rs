//! The executable bit of a file on disk.

use std::path::Path;

/// Gives the executable bit to whoever may read the file, or takes it from everyone.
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
