//! Messages from and to the editor. lsp-server's own connection is not used: it ends at the first message that
//! is not JSON, and cannot look ahead for a cancellation.

use std::collections::VecDeque;
use std::io::{ErrorKind, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Instant;

use lsp_server::{ErrorCode, Message, Notification, RequestId};
use lsp_types::MessageType;
use serde::Serialize;
use serde_json::json;

pub(super) struct Inbox {
    receiver: Receiver<Message>,
    /// Taken from the channel in looking ahead.
    waiting: VecDeque<Message>,
}

pub(super) enum Arrival {
    Message(Message),
    /// The deadline passed.
    Nothing,
    Closed,
}

impl Inbox {
    pub fn new(receiver: Receiver<Message>) -> Self {
        Self { receiver, waiting: VecDeque::new() }
    }

    pub fn of_standard_input() -> Self {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || read_messages(&sender));
        Self::new(receiver)
    }

    /// A message that has arrived comes before the deadline, so a burst of edits is checked once.
    pub fn next(&mut self, deadline: Option<Instant>) -> Arrival {
        if let Some(message) = self.waiting.pop_front() {
            return Arrival::Message(message);
        }
        let received = match deadline {
            Some(deadline) => self.receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())),
            None => self.receiver.recv().map_err(RecvTimeoutError::from),
        };
        match received {
            Ok(message) => Arrival::Message(message),
            Err(RecvTimeoutError::Timeout) => Arrival::Nothing,
            Err(RecvTimeoutError::Disconnected) => Arrival::Closed,
        }
    }

    pub fn has_cancelled(&mut self, id: &RequestId) -> bool {
        self.waiting.extend(self.receiver.try_iter());
        self.waiting.iter().any(|message| match message {
            Message::Notification(it) => it.method == "$/cancelRequest" && it.params["id"] == json!(id),
            Message::Request(_) | Message::Response(_) => false,
        })
    }
}

fn read_messages(sender: &Sender<Message>) {
    let mut input = std::io::stdin().lock();
    loop {
        match Message::read(&mut input) {
            Ok(Some(message)) => _ = sender.send(message),
            Err(error) if error.kind() == ErrorKind::InvalidData => refuse_unreadable_message(),
            Ok(None) | Err(_) => return,
        }
    }
}

/// By hand, since lsp-server's `Response` cannot have a null id.
fn refuse_unreadable_message() {
    let error = json!({"code": ErrorCode::ParseError as i32, "message": "this is not a JSON-RPC message"});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    let mut output = std::io::stdout().lock();
    let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
}

/// If the editor has gone, its end of our input closes too, which ends the server.
pub(super) fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut std::io::stdout().lock());
}

pub(super) fn notify(method: &str, params: impl Serialize) {
    send(Notification::new(method.to_owned(), params));
}

pub(super) fn log(level: MessageType, text: &str) {
    notify("window/logMessage", json!({"type": level, "message": text}));
}

/// A failure that the protocol has a code for.
#[derive(Debug)]
pub(super) struct RequestError {
    pub code: ErrorCode,
    message: String,
}

impl RequestError {
    pub fn of(code: ErrorCode, message: impl Into<String>) -> anyhow::Error {
        Self { code, message: message.into() }.into()
    }
}

impl std::fmt::Display for RequestError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for RequestError {}
