//! Carrying a file's extended attributes over to the file that replaces it. Linux keeps ACLs there too.

use std::fs::File;
use std::path::Path;

#[cfg(any(target_os = "linux", target_os = "macos"))]
pub(super) fn copy(from: &Path, to: &File) -> std::io::Result<()> {
    use rustix::fs::{XattrFlags, fsetxattr, getxattr, getxattr_query, listxattr, listxattr_query};
    use rustix::io::Errno;

    // Some file systems have none.
    let Ok(size) = listxattr_query(from) else { return Ok(()) };
    let mut names = vec![0_u8; size];
    let size = listxattr(from, &mut names[..])?;
    for name in names.get(..size).unwrap_or_default().split(|byte| *byte == 0) {
        if name.is_empty() {
            continue;
        }
        let mut value = vec![0_u8; getxattr_query(from, name)?];
        let size = getxattr(from, name, &mut value[..])?;
        value.truncate(size);
        match fsetxattr(to, name, &value, XattrFlags::empty()) {
            // Some belong to the system, which sets them itself.
            Ok(()) | Err(Errno::PERM | Errno::ACCESS | Errno::NOTSUP) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(super) fn copy(_from: &Path, _to: &File) -> std::io::Result<()> {
    Ok(())
}
