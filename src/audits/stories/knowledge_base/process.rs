//! The server's process. Its log is drained while it runs, and it never outlives this value.

use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

use anyhow::{Context, Result};

use crate::os::capture::Capture;
use crate::os::child::QUOTED_BYTES;
use crate::os::process_group::{GRACE, ProcessGroup};

pub(super) struct ServerProcess {
    group: ProcessGroup,
    log: Option<Capture>,
    is_reaped: bool,
}

pub(super) struct ServerExit {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    pub log: String,
}

impl ServerProcess {
    pub fn start(mut command: Command) -> Result<(Self, ChildStdout, ChildStdin)> {
        let (log, log_writer) = std::io::pipe()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log_writer);
        let group = ProcessGroup::spawn(command)?;
        let process = Self { group, log: Some(Capture::start(log, QUOTED_BYTES)), is_reaped: false };
        let (output, input) = process.group.take_pipes().context("it has no pipes")?;
        Ok((process, output, input))
    }

    /// Close its input first, which is how a server is told to exit.
    pub fn end(mut self) -> ServerExit {
        let status = self.reap();
        let log = self.log.take().map(|log| {
            log.closes_within(GRACE);
            log.take().bytes
        });
        ServerExit { status, log: String::from_utf8_lossy(&log.unwrap_or_default()).into_owned() }
    }

    fn reap(&mut self) -> Option<ExitStatus> {
        if std::mem::replace(&mut self.is_reaped, true) {
            return None;
        }
        let status = self.group.wait_for_leader(GRACE).ok().flatten();
        // Even after a clean exit, since it may have left something running.
        self.group.stop();
        status
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        self.reap();
    }
}
