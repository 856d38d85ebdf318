//! Running someone else's program: in a process group of its own, for a limited time, with a
//! limit on the output kept.

use std::collections::VecDeque;
use std::io::{ErrorKind, PipeReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::git_variables::clear_git_variables;
use super::interrupt;

/// How long a program has to tidy up once asked to stop, and to close its output once it has ended.
pub const GRACE: Duration = Duration::from_secs(1);
/// Enough of the start of an output that is only quoted.
pub const QUOTED_BYTES: usize = 256 << 10;
/// Of output past the limit, this much of the end is kept too, since summaries come last.
const TAIL_BYTES: usize = 16 << 10;

/// A name with a slash is relative to `directory`; any other is looked up on `PATH`.
pub fn find_program(name: &str, directory: &Path) -> Option<PathBuf> {
    which::which_in(name, std::env::var_os("PATH"), directory).ok()
}

/// A program that leads a new process group and inherits none of a hook's git variables.
pub fn command(program: &Path, directory: &Path) -> Command {
    let mut command = Command::new(program);
    clear_git_variables(&mut command).current_dir(directory).env("PWD", directory);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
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
    let (mut child, _registration) = spawn(command)?;
    let leader = child.id();
    let (stdout, stderr) = (Capture::keeping(head_bytes, reader), error_reader.map(Capture::start));
    let (sender, exit) = mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()));

    let status = exit.recv_timeout(timeout).ok().transpose()?;
    if status.is_none() {
        stop_group(leader);
    }
    let all_closed = || std::iter::once(&stdout).chain(&stderr).all(Capture::closes_soon);
    if !all_closed() {
        // Something that it left running still holds the pipe.
        end_group(leader);
        all_closed();
    }
    let (stdout, cut_short) = stdout.take();
    let (stderr, _) = stderr.map(Capture::take).unwrap_or_default();
    Ok(Finished { status, stdout, stderr, cut_short })
}

/// Starts a [`command`], which an interrupt then stops for as long as the registration is kept: in a
/// group of its own, it does not get the terminal's Ctrl-C.
pub fn spawn(mut command: Command) -> std::io::Result<(Child, interrupt::Registration)> {
    // The command is taken so as to be dropped: it holds the child's ends of any pipes.
    interrupt::uninterrupted(move || {
        let child = command.spawn()?;
        let leader = child.id();
        Ok((child, interrupt::on_interrupt(move || stop_group(leader))))
    })
}

/// Kills a [`command`] and all that it started. A group that has already gone is no error.
#[cfg(unix)]
pub fn end_group(leader: u32) {
    if let Some(group) = group_of(leader) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}

#[cfg(not(unix))]
pub fn end_group(leader: u32) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
}

/// Asks first, so that a program can remove its lock files.
#[cfg(unix)]
pub fn stop_group(leader: u32) {
    use rustix::process::{Signal, kill_process_group, test_kill_process_group};
    let Some(group) = group_of(leader) else { return };
    let asked = std::time::Instant::now();
    let _ = kill_process_group(group, Signal::TERM);
    while test_kill_process_group(group).is_ok() && asked.elapsed() < GRACE {
        std::thread::sleep(GRACE / 100);
    }
    end_group(leader);
}

#[cfg(not(unix))]
pub fn stop_group(leader: u32) {
    end_group(leader);
}

#[cfg(unix)]
fn group_of(leader: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(i32::try_from(leader).ok()?)
}

/// A pipe being read on a thread that nobody joins, since a daemon can hold a pipe open for ever.
pub struct Capture {
    kept: Arc<Mutex<Kept>>,
    /// Disconnects at the end of the output.
    closed: Receiver<()>,
}

#[derive(Default)]
struct Kept {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: bool,
}

impl Capture {
    pub fn start(pipe: PipeReader) -> Self {
        Self::keeping(QUOTED_BYTES, pipe)
    }

    fn keeping(head_bytes: usize, mut pipe: PipeReader) -> Self {
        let (open, closed) = mpsc::channel();
        let kept = Arc::<Mutex<Kept>>::default();
        let shared = kept.clone();
        std::thread::spawn(move || {
            let _open = open;
            let mut buffer = [0; 16 << 10];
            loop {
                match pipe.read(&mut buffer) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => break,
                    Ok(count) => {
                        shared.lock().unwrap_or_else(PoisonError::into_inner).push(&buffer[..count], head_bytes)
                    }
                }
            }
        });
        Self { kept, closed }
    }

    pub fn closes_soon(&self) -> bool {
        self.closed.recv_timeout(GRACE) != Err(mpsc::RecvTimeoutError::Timeout)
    }

    pub fn take(self) -> (Vec<u8>, bool) {
        let Kept { mut head, tail, dropped } =
            std::mem::take(&mut *self.kept.lock().unwrap_or_else(PoisonError::into_inner));
        head.extend(dropped.then_some(b'\n'));
        head.extend(tail);
        (head, dropped)
    }
}

impl Kept {
    fn push(&mut self, bytes: &[u8], head_bytes: usize) {
        let (fitting, rest) = bytes.split_at(bytes.len().min(head_bytes - self.head.len()));
        self.head.extend_from_slice(fitting);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..excess);
        self.dropped |= excess > 0;
    }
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
    batches.extend((start < paths.len()).then(|| &paths[start..]));
    batches
}
