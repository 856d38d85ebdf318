//! Running someone else's program: in a process group of its own, for a limited time, with a
//! limit on the output kept.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use super::capture::Capture;
use super::git_variables::clear_git_variables;
use super::process_group::{GRACE, ProcessGroup};

/// Enough of the start of an output that is only quoted.
pub const QUOTED_BYTES: usize = 256 << 10;

/// A name with a slash is relative to `directory`; any other is looked up on `PATH`.
pub fn find_program(name: &str, directory: &Path) -> Option<PathBuf> {
    which::which_in(name, std::env::var_os("PATH"), directory).ok()
}

/// A program that inherits none of a hook's git variables.
pub fn command(program: &Path, directory: &Path) -> Command {
    let mut command = Command::new(program);
    clear_git_variables(&mut command).current_dir(directory).env("PWD", directory);
    command
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Streams {
    /// Standard error joins standard output, in the order written.
    Merged,
    Separate,
}

#[derive(Debug)]
pub struct Finished {
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Whether the middle of `stdout` was dropped.
    pub cut_short: bool,
}

/// Runs a [`command`] to its end, with no input. Of its output, `head_bytes` and the end are kept.
pub fn run(mut command: Command, streams: Streams, timeout: Duration, head_bytes: usize) -> std::io::Result<Finished> {
    let (reader, writer) = std::io::pipe()?;
    let (error_reader, error_writer) = match streams {
        Streams::Merged => (None, writer.try_clone()?),
        Streams::Separate => std::io::pipe().map(|(reader, writer)| (Some(reader), writer))?,
    };
    command.stdin(Stdio::null()).stdout(writer).stderr(error_writer);
    let group = ProcessGroup::spawn(command)?;
    let stdout = Capture::start(reader, head_bytes);
    let stderr = error_reader.map(|reader| Capture::start(reader, QUOTED_BYTES));

    let status = group.wait_for_leader(timeout)?;
    if status.is_none() {
        group.stop();
    }
    let wait_for_pipes = || std::iter::once(&stdout).chain(&stderr).all(|capture| capture.closes_within(GRACE));
    if !wait_for_pipes() {
        // Something that it left running still holds a pipe.
        group.kill();
        wait_for_pipes();
    }
    let (stdout, stderr) = (stdout.take(), stderr.map(Capture::take).unwrap_or_default());
    Ok(Finished { status, stdout: stdout.bytes, stderr: stderr.bytes, cut_short: stdout.cut_short })
}

/// Splits `paths` into runs that each fit on a command line beside `fixed` and the environment.
pub fn batches<'a>(fixed: &[String], paths: &'a [String]) -> Vec<&'a [String]> {
    // Each string also costs a pointer and a terminator, or quotes and a space, and may gain `./`.
    let cost = |text_len: usize| text_len + 12;
    let room = if cfg!(windows) {
        // `cmd`, through which any `.cmd` program starts, takes 8,191 characters.
        8_000
    } else {
        // The smallest limit of any current Unix is 256 KiB, and a wrapper script may add to the line.
        let environment: usize = std::env::vars_os().map(|(name, value)| cost(name.len() + value.len())).sum();
        (192_usize << 10).saturating_sub(environment).clamp(4 << 10, 120 << 10)
    };
    let room = room.saturating_sub(fixed.iter().map(|word| cost(word.len())).sum());
    let mut batches = Vec::new();
    let (mut start, mut used) = (0, 0);
    for (index, path) in paths.iter().enumerate() {
        if index > start && used + cost(path.len()) > room {
            batches.push(&paths[start..index]);
            (start, used) = (index, 0);
        }
        used += cost(path.len());
    }
    if start < paths.len() {
        batches.push(&paths[start..]);
    }
    batches
}
