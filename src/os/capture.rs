//! Reading a child process's output, with a limit on how much is kept.

use std::collections::VecDeque;
use std::io::{ErrorKind, PipeReader, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// Of output past the limit, this much of the end is kept too, since summaries come last.
const TAIL_BYTES: usize = 16 << 10;

/// A pipe being read on a thread that nobody joins, since a daemon can hold a pipe open for ever.
pub struct Capture {
    buffer: Arc<Mutex<HeadAndTail>>,
    /// Disconnects at the end of the output.
    closed: Receiver<()>,
}

#[derive(Default)]
pub struct CapturedOutput {
    pub bytes: Vec<u8>,
    /// Whether the middle was dropped. A line break stands in its place.
    pub cut_short: bool,
}

#[derive(Default)]
struct HeadAndTail {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    cut_short: bool,
}

impl Capture {
    /// Keeps the first `head_bytes` of the output, and its end.
    pub fn start(mut pipe: PipeReader, head_bytes: usize) -> Self {
        let (open, closed) = mpsc::channel();
        let buffer = Arc::<Mutex<HeadAndTail>>::default();
        let shared = buffer.clone();
        std::thread::spawn(move || {
            let _open = open;
            let mut chunk = [0; 16 << 10];
            loop {
                match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => break,
                    Ok(count) => {
                        shared.lock().unwrap_or_else(PoisonError::into_inner).push(&chunk[..count], head_bytes)
                    }
                }
            }
        });
        Self { buffer, closed }
    }

    /// Waits for the end of the output, and says whether it came in time.
    pub fn closes_within(&self, timeout: Duration) -> bool {
        self.closed.recv_timeout(timeout) != Err(RecvTimeoutError::Timeout)
    }

    /// What has been read so far.
    pub fn take(self) -> CapturedOutput {
        let HeadAndTail { head: mut bytes, tail, cut_short } =
            std::mem::take(&mut *self.buffer.lock().unwrap_or_else(PoisonError::into_inner));
        if cut_short {
            bytes.push(b'\n');
        }
        bytes.extend(tail);
        CapturedOutput { bytes, cut_short }
    }
}

impl HeadAndTail {
    fn push(&mut self, bytes: &[u8], head_bytes: usize) {
        let (fitting, rest) = bytes.split_at(bytes.len().min(head_bytes - self.head.len()));
        self.head.extend_from_slice(fitting);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..excess);
        self.cut_short |= excess > 0;
    }
}
