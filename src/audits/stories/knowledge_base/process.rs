//! The server's process. Its log is drained while it runs, and it never outlives this value.

use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};

use crate::os::child;
use crate::os::child::{Capture, GRACE};
use crate::os::interrupt::Registration;

pub(super) struct Process {
    child: Child,
    log: Option<Capture>,
    is_reaped: bool,
    _registration: Registration,
}

pub(super) struct Ending {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    pub log: String,
}

impl Process {
    pub fn start(mut command: Command) -> Result<(Self, ChildStdout, ChildStdin)> {
        let (log, log_writer) = std::io::pipe()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log_writer);
        let (child, _registration) = child::spawn(command)?;
        let mut process = Self { child, log: Some(Capture::start(log)), is_reaped: false, _registration };
        let (output, input) = process.child.stdout.take().zip(process.child.stdin.take()).context("it has no pipes")?;
        Ok((process, output, input))
    }

    /// Close its input first, which is how a server is told to exit.
    pub fn end(mut self) -> Ending {
        let status = self.reap();
        let log = self.log.take().map(|log| {
            log.closes_soon();
            log.take().0
        });
        Ending { status, log: String::from_utf8_lossy(&log.unwrap_or_default()).into_owned() }
    }

    fn reap(&mut self) -> Option<ExitStatus> {
        if std::mem::replace(&mut self.is_reaped, true) {
            return None;
        }
        let status = self.exits_soon();
        // Even after a clean exit, since it may have left something running.
        child::stop_group(self.child.id());
        let _ = self.child.kill();
        let _ = self.child.wait();
        status
    }

    fn exits_soon(&mut self) -> Option<ExitStatus> {
        let asked = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if asked.elapsed() < GRACE => std::thread::sleep(GRACE / 200),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.reap();
    }
}
