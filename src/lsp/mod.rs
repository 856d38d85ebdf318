//! The language server. One thread reads messages, and this one does all the work, a message at a time.
//!
//! `server` sends each message to its `open_repo`, which is one repository with its open buffers. `actions`,
//! `navigation` and `rename` answer the requests.

mod actions;
mod buffer;
mod connection;
mod edits;
mod navigation;
mod open_repo;
mod positions;
mod rename;
mod server;
mod uris;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use lsp_server::{ErrorCode, Message, Request, Response};
use lsp_types::MessageType;
use serde_json::Value;

use self::connection::{Arrival, Inbox, RequestError};
use self::server::Server;

enum ServerStage {
    Starting,
    Running(Server),
    ShutDown,
}

/// Says whether the editor asked for a shutdown before it left.
pub fn serve() -> bool {
    let (mut inbox, mut stage) = (Inbox::of_standard_input(), ServerStage::Starting);
    loop {
        let deadline = if let ServerStage::Running(server) = &stage { server.next_work() } else { None };
        let done = match (inbox.next(deadline), &mut stage) {
            (Arrival::Closed, _) => break,
            (Arrival::Message(Message::Notification(notification)), _) if notification.method == "exit" => break,
            (Arrival::Message(Message::Request(request)), stage) => {
                connection::send(respond(request, &mut inbox, |request| stage.answer(request)));
                Ok(())
            }
            (Arrival::Message(Message::Notification(notification)), ServerStage::Running(server)) => {
                surviving_a_panic(|| server.take_note(notification))
            }
            (Arrival::Nothing, ServerStage::Running(server)) => surviving_a_panic(|| {
                server.do_due_work();
                Ok(())
            }),
            (Arrival::Message(_) | Arrival::Nothing, _) => Ok(()),
        };
        if let Err(error) = done {
            connection::log(MessageType::WARNING, &format!("{error:#}"));
        }
    }
    matches!(stage, ServerStage::ShutDown)
}

impl ServerStage {
    fn answer(&mut self, request: Request) -> Result<Value> {
        match (&mut *self, request.method.as_str()) {
            (Self::Starting, "initialize") => {
                *self = Self::Running(Server::new(&request.params));
                Ok(server::introduction())
            }
            (Self::Starting, _) => Err(RequestError::of(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Self::Running(_), "shutdown") => {
                *self = Self::ShutDown;
                Ok(Value::Null)
            }
            (Self::Running(server), _) => server.answer(request),
            (Self::ShutDown, _) => Err(RequestError::of(ErrorCode::InvalidRequest, "the server has shut down")),
        }
    }
}

/// Work that has begun runs to its end, since none takes long. A request that is still waiting can be cancelled.
fn respond(request: Request, inbox: &mut Inbox, answer: impl FnOnce(Request) -> Result<Value>) -> Response {
    let id = request.id.clone();
    if inbox.has_cancelled(&id) {
        return Response::new_err(id, ErrorCode::RequestCanceled as i32, "it was cancelled".to_owned());
    }
    match surviving_a_panic(|| answer(request)) {
        Ok(result) => Response::new_ok(id, result),
        Err(error) => {
            let code = error.downcast_ref::<RequestError>().map_or(ErrorCode::RequestFailed, |error| error.code);
            Response::new_err(id, code as i32, format!("{error:#}"))
        }
    }
}

fn surviving_a_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("this is a bug in trueup; please report it with the server's log")))
}

#[cfg(test)]
mod tests {
    use lsp_server::Notification;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cancellation_or_a_panic_fails_one_request_alone() {
        let (sender, receiver) = std::sync::mpsc::channel();
        let mut inbox = Inbox::new(receiver);
        sender.send(Notification::new("first".to_owned(), ()).into()).unwrap();
        sender.send(Notification::new("$/cancelRequest".to_owned(), json!({"id": 1})).into()).unwrap();
        let mut outcome = |id: i32, answer: fn(Request) -> Result<Value>| {
            let request = Request::new(id.into(), "any".to_owned(), ());
            respond(request, &mut inbox, answer).response_result.map_err(|error| error.code)
        };

        assert_eq!(outcome(1, |_| Ok(json!(1))), Err(ErrorCode::RequestCanceled as i32));
        assert_eq!(outcome(2, |_| panic!("on purpose")), Err(ErrorCode::RequestFailed as i32));
        assert_eq!(outcome(3, |_| Ok(json!(3))), Ok(json!(3)));
        assert!(matches!(inbox.next(None), Arrival::Message(Message::Notification(it)) if it.method == "first"));
    }
}
