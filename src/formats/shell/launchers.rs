//! Programs that only start another, such as `uv run` and `bundle exec`.

use super::words::Word;

#[rustfmt::skip]
const LAUNCHERS: [&[&str]; 12] = [
    &["bundle", "exec"], &["bunx"], &["npx"], &["pdm", "run"], &["pipenv", "run"], &["pipx", "run"], &["pnpm", "dlx"],
    &["pnpm", "exec"], &["poetry", "run"], &["rye", "run"], &["uv", "run"], &["uvx"],
];
/// Their flags that take no value.
#[rustfmt::skip]
const SWITCHES: [&str; 12] = [
    "--", "-q", "-y", "--active", "--all-extras", "--all-groups", "--dev", "--frozen", "--isolated", "--locked",
    "--no-sync", "--yes",
];
#[rustfmt::skip]
const VALUE_FLAGS: [&str; 9] = [
    "-p", "--env-file", "--extra", "--from", "--group", "--package", "--project", "--python", "--with",
];

/// The command that this one starts, from its program on. `None` if an unknown flag hides where that begins,
/// or if it runs in another directory.
pub fn launched_by(command: &[Word]) -> Option<&[Word]> {
    let starts =
        |launcher: &&[&str]| command.iter().map(Word::as_str).take(launcher.len()).eq(launcher.iter().copied());
    let mut rest = &command[LAUNCHERS.into_iter().find(starts)?.len()..];
    loop {
        let word = rest.first()?.as_str();
        if !word.starts_with('-') {
            return Some(rest);
        } else if word.starts_with("--directory") {
            return None;
        } else if SWITCHES.contains(&word) || word.contains('=') {
            rest = &rest[1..];
        } else if VALUE_FLAGS.contains(&word) {
            rest = rest.get(2..)?;
        } else {
            return None;
        }
    }
}
