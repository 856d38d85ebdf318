//! Paths inside a repository: relative to its root, with forward slashes, the root being `""`.
//!
//! Git names files with arbitrary bytes. So that the rest of the program can use `&str`, each byte
//! that is not UTF-8 is stored as one private-use character, and restored on the way out.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

const ESCAPE_BASE: u32 = 0x10_FE00;
/// Every escape character starts with this byte in UTF-8.
const ESCAPE_LEAD_BYTE: u8 = 0xF4;

/// The raw byte that `character` stands for, if it is an escape.
pub(super) fn escaped_byte(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(ESCAPE_BASE)?).ok()
}

pub fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(bytes)
        && !bytes.contains(&ESCAPE_LEAD_BYTE)
    {
        return Cow::Borrowed(text);
    }
    let escape = |byte: &u8| char::from_u32(ESCAPE_BASE + u32::from(*byte));
    let mut path = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match escaped_byte(character) {
                Some(_) => path.extend(character.to_string().as_bytes().iter().filter_map(escape)),
                None => path.push(character),
            }
        }
        path.extend(chunk.invalid().iter().filter_map(escape));
    }
    Cow::Owned(path)
}

pub fn to_bytes(path: &str) -> Cow<'_, [u8]> {
    if !path.as_bytes().contains(&ESCAPE_LEAD_BYTE) {
        return Cow::Borrowed(path.as_bytes());
    }
    let mut bytes = Vec::with_capacity(path.len());
    for character in path.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Cow::Owned(bytes)
}

/// The path as valid Unicode, for formats that cannot carry raw bytes.
pub fn to_lossy(path: &str) -> String {
    String::from_utf8_lossy(&to_bytes(path)).into_owned()
}

#[cfg(unix)]
pub fn to_os(path: &str) -> PathBuf {
    use std::os::unix::ffi::OsStringExt;
    std::ffi::OsString::from_vec(to_bytes(path).into_owned()).into()
}

#[cfg(not(unix))]
pub fn to_os(path: &str) -> PathBuf {
    to_lossy(path).into()
}

pub fn from_os(path: &Path) -> String {
    from_bytes(path.as_os_str().as_encoded_bytes()).replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn parent(path: &str) -> &str {
    &path[..last_slash(path).unwrap_or(0)]
}

pub fn file_name(path: &str) -> &str {
    &path[last_slash(path).map_or(0, |slash| slash + 1)..]
}

/// Names are short, so a plain loop beats the standard search, and this runs for every file.
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

/// The text after the name's last dot. A name such as `.env` has none.
pub fn extension(path: &str) -> Option<&str> {
    let name = file_name(path);
    let dot = name.bytes().rposition(|byte| byte == b'.')?;
    let (stem, extension) = (&name[..dot], &name[dot + 1..]);
    if stem.is_empty() || extension.is_empty() { None } else { Some(extension) }
}

/// The directories above `path`, nearest first, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    with_ancestors(path).skip(1)
}

/// `path` itself, then its [`ancestors`].
pub fn with_ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| if path.is_empty() { None } else { Some(parent(path)) })
}

/// Appends `relative` to `directory` and folds `.` and `..`. `None` if that leaves the repository.
pub fn join(directory: &str, relative: &str) -> Option<String> {
    let mut joined = directory.to_owned();
    for segment in relative.split('/') {
        match segment {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(parent(&joined).len()),
            name => joined = child(&joined, name),
        }
    }
    Some(joined)
}

/// Appends a path that holds no `.` or `..`.
pub fn child(directory: &str, name: &str) -> String {
    if directory.is_empty() { name.to_owned() } else { [directory, name].join("/") }
}

/// The part of `path` below `directory`, which is empty when they are the same.
pub fn strip_directory<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory)?;
    if directory.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `path` is `directory` or lies below it.
pub fn is_within(path: &str, directory: &str) -> bool {
    strip_directory(path, directory).is_some()
}

/// Whether the last segments of `path` are `ending`.
pub fn ends_with(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|above| above.is_empty() || above.ends_with('/'))
}

/// How to write `target` when standing in `directory`.
pub fn relative_to(target: &str, directory: &str) -> String {
    let mut climbed = String::new();
    let mut shared = directory;
    loop {
        if let Some(rest) = strip_directory(target, shared) {
            let path = climbed + rest;
            return if path.is_empty() { ".".to_owned() } else { path.trim_end_matches('/').to_owned() };
        }
        climbed.push_str("../");
        shared = parent(shared);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_survive_the_round_trip() {
        for bytes in [&b"plain/a.md"[..], b"caf\xE9.md", "\u{10FE41}".as_bytes(), b"\xF4\xFF"] {
            assert_eq!(to_bytes(&from_bytes(bytes)), bytes);
        }
    }

    #[test]
    fn join_stays_inside_the_repository() {
        assert_eq!(join("a/b", "../c/./d/").as_deref(), Some("a/c/d"));
        assert_eq!(join("a", "../.."), None);
    }

    #[test]
    fn relative_paths_climb_only_as_far_as_needed() {
        assert_eq!(relative_to("a/c/d.md", "a/b"), "../c/d.md");
        assert_eq!(relative_to("ab/c", "a"), "../ab/c");
        assert_eq!(relative_to("a", "a/b"), "..");
        assert_eq!(relative_to("a", "a"), ".");
    }
}
