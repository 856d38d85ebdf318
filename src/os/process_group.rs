//! A child process together with all that it starts: a process group on Unix, a job object on Windows.

use std::io;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::interrupt::{self, Registration};

/// How long a program has to tidy up once asked to stop, and to close its output once it has ended.
pub const GRACE: Duration = Duration::from_secs(1);
const SHORTEST_POLL: Duration = Duration::from_micros(100);
const LONGEST_POLL: Duration = Duration::from_millis(10);

/// The group does not get the terminal's Ctrl-C, so an interrupt stops it for as long as this is kept.
pub struct ProcessGroup {
    child: SharedChild,
    _stop_on_interrupt: Registration,
}

/// The interrupt handler shares it, so nobody holds the lock while waiting.
#[derive(Clone)]
struct SharedChild(Arc<Mutex<Box<dyn ChildWrapper>>>);

impl ProcessGroup {
    /// Takes the command in order to drop it, since it holds the child's ends of any pipes.
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        interrupt::uninterrupted(move || {
            let child = SharedChild(Arc::new(Mutex::new(command.spawn()?)));
            let shared = child.clone();
            Ok(Self { child, _stop_on_interrupt: interrupt::on_interrupt(move || shared.stop()) })
        })
    }

    /// `None` unless the command asked for both pipes.
    pub fn take_pipes(&self) -> Option<(ChildStdout, ChildStdin)> {
        let mut child = self.child.lock();
        Some((child.stdout().take()?, child.stdin().take()?))
    }

    /// The status of the program itself, or `None` if it is still running after `timeout`.
    pub fn wait_for_leader(&self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        self.child.wait_for_leader(timeout)
    }

    /// Asks first, so that a program can remove its lock files, and kills what is left after [`GRACE`].
    pub fn stop(&self) {
        self.child.stop();
    }

    /// A group that has already gone is no error.
    pub fn kill(&self) {
        self.child.kill();
    }
}

impl SharedChild {
    fn lock(&self) -> MutexGuard<'_, Box<dyn ChildWrapper>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_for_leader(&self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            let status = self.lock().inner_mut().try_wait()?;
            if status.is_some() || started.elapsed() >= timeout {
                return Ok(status);
            }
            // The pause grows with the wait, so that a quick program is not held up.
            std::thread::sleep((started.elapsed() / 50).clamp(SHORTEST_POLL, LONGEST_POLL));
        }
    }

    fn stop(&self) {
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGCONT, SIGTERM};
            let asked = Instant::now();
            let _ = self.lock().signal(SIGTERM);
            // SIGCONT does no harm, and fails once the group is empty.
            while self.lock().signal(SIGCONT).is_ok() && asked.elapsed() < GRACE {
                std::thread::sleep(LONGEST_POLL);
                // A leader that has exited stays in the group until it is waited for.
                let _ = self.wait_for_leader(Duration::ZERO);
            }
        }
        self.kill();
    }

    fn kill(&self) {
        let _ = self.lock().start_kill();
        // The leader may have moved to another group.
        if let Ok(None) = self.wait_for_leader(Duration::ZERO) {
            let _ = self.lock().inner_mut().start_kill();
            let _ = self.wait_for_leader(GRACE);
        }
    }
}
