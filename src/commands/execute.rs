//! Running commands in a directory that already holds the right content.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use super::config::Output;
use super::plan::Job;
use crate::base::{limits, progress, repo_path};
use crate::config::arguments::{Arguments, FILES};
use crate::config::timeout::Timeout;
use crate::os::child;
use crate::os::child::Streams;

/// Commands often wait on the disk or on each other, so even a small machine runs this many at once.
const FEWEST_AT_ONCE: usize = 8;

/// What came of one command, over all its batches.
#[derive(Debug, Clone, Default)]
pub struct CommandResult {
    pub failure: Option<Failure>,
    /// What it printed, except for what is in `sarif_logs`.
    pub output: String,
    /// With `output = "sarif"`, the standard output of each batch.
    pub(super) sarif_logs: Vec<String>,
    /// Whether some of what it printed was dropped.
    pub(super) cut_short: bool,
    pub(super) directory: PathBuf,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Failure {
    Exited(ExitStatus),
    TimedOut(Timeout),
    /// The program's name.
    Missing(String),
    NotStarted(String),
}

impl Failure {
    /// Whether it result to its end, so that the failure is its own verdict.
    pub fn is_verdict(&self) -> bool {
        matches!(self, Self::Exited(_))
    }

    /// Whether it chose its own exit status, and was not killed.
    pub fn is_ordinary_exit(&self) -> bool {
        let Self::Exited(status) = self else { return false };
        // A shell reports a killed child as 128 plus the signal, and Windows a crash as a negative number.
        status.code().is_some_and(|code| code >= 0 && !(129..=192).contains(&code))
    }
}

/// Completes a sentence that starts with the command's name.
impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => match status.code() {
                Some(code) => write!(formatter, "failed with exit status {code}"),
                None => write!(formatter, "was ended by {status}"),
            },
            Self::TimedOut(timeout) => write!(formatter, "timed out after {timeout}, and was stopped"),
            Self::Missing(program) if program.contains('/') => {
                write!(formatter, "could not run: `{program}` was not found, or is not executable")
            }
            Self::Missing(program) => write!(formatter, "could not run: `{program}` was not found on PATH"),
            Self::NotStarted(cause) => write!(formatter, "could not run: {cause}"),
        }
    }
}

/// Runs the job's `fix`, if it has one and any files for it. It does not check trust.
pub fn fix_in(directory: &Path, job: &Job) -> Option<CommandResult> {
    let fix = job.command.fix.as_ref()?;
    if fix.takes_files() && job.files.is_empty() {
        return None;
    }
    let _progress = progress::start_tasks(vec![format!("the fix of {}", job.command.name())]);
    Some(execute(fix, job, directory, Streams::Merged))
}

/// Runs the jobs side by side, each in its directory, and gives their results in the same order.
pub(super) fn run_each(jobs: &[(Job, &Path)]) -> Vec<CommandResult> {
    let on_done = progress::start_tasks(jobs.iter().map(|(job, _)| job.command.name().to_owned()).collect());
    let next = AtomicUsize::new(0);
    // Each thread takes the next job that no other has taken, until there is none.
    let work = || {
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some((job, directory)) = jobs.get(index) else { return results };
            let streams = match job.command.output {
                Output::Sarif => Streams::Separate,
                Output::Exit | Output::Lines => Streams::Merged,
            };
            results.push((index, execute(&job.command.run, job, directory, streams)));
            on_done(job.command.name());
        }
    };
    let at_once = if jobs.len() <= FEWEST_AT_ONCE {
        jobs.len()
    } else {
        std::thread::available_parallelism().map_or(0, usize::from).clamp(FEWEST_AT_ONCE, jobs.len())
    };
    let mut results = std::thread::scope(|scope| {
        let threads: Vec<_> = (1..at_once).map(|_| scope.spawn(work)).collect();
        let mut results = work();
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A command's batches run in turn, since many tools cannot share a cache with themselves.
fn execute(arguments: &Arguments, job: &Job, directory: &Path, streams: Streams) -> CommandResult {
    let mut result = CommandResult { directory: directory.to_owned(), ..CommandResult::default() };
    let Some((name, words)) = arguments.words().split_first() else { return result };
    let Some(program) = child::find_program(name, directory) else {
        return CommandResult { failure: Some(Failure::Missing(name.clone())), ..result };
    };
    let timeout = job.command.timeout;
    let head_bytes =
        if job.command.output == Output::Exit { child::QUOTED_BYTES } else { limits::COMMAND_OUTPUT_BYTES };
    let started = Instant::now();
    let batches = if arguments.takes_files() { child::batches(arguments.words(), &job.files) } else { vec![&[][..]] };
    for batch in batches {
        let mut command = child::command(&program, directory);
        for word in words {
            match word.as_str() {
                FILES => command.args(batch.iter().map(|path| as_argument(path))),
                word => command.arg(word),
            };
        }
        let time_left = timeout.0.saturating_sub(started.elapsed());
        let finished = match child::run(command, streams, time_left, head_bytes) {
            Ok(finished) => finished,
            Err(error) => {
                return CommandResult { failure: Some(Failure::NotStarted(format!("`{name}`: {error}"))), ..result };
            }
        };
        result.add_output(&finished, streams);
        match finished.status {
            None => return CommandResult { failure: Some(Failure::TimedOut(timeout)), ..result },
            Some(status) if status.success() => {}
            Some(status) => {
                // An earlier batch's ordinary failure must not hide that this one was killed.
                let failure = Failure::Exited(status);
                if result.failure.is_none() || !failure.is_ordinary_exit() {
                    result.failure = Some(failure);
                }
            }
        }
    }
    result
}

/// A name that starts like an option, or like a file of further arguments, gets `./` before it.
fn as_argument(path: &str) -> PathBuf {
    let file = repo_path::to_os(path);
    if path.starts_with(['-', '+', '@']) { Path::new(".").join(file) } else { file }
}

impl CommandResult {
    fn add_output(&mut self, finished: &child::Finished, streams: Streams) {
        self.cut_short |= finished.cut_short;
        if self.output.len() + self.sarif_logs.iter().map(String::len).sum::<usize>() > limits::COMMAND_OUTPUT_BYTES {
            self.cut_short |= !finished.stdout.is_empty() || !finished.stderr.is_empty();
            return;
        }
        let printed = match streams {
            Streams::Merged => &finished.stdout,
            Streams::Separate => {
                self.sarif_logs.push(String::from_utf8_lossy(&finished.stdout).into_owned());
                &finished.stderr
            }
        };
        // Raw bytes are kept as in a path, so that a line can name a file that is not UTF-8.
        self.output += &crate::os::console::without_colour(&repo_path::from_bytes(printed));
        if !self.output.is_empty() && !self.output.ends_with('\n') {
            self.output.push('\n');
        }
    }
}
