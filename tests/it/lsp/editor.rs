//! An editor's side of the protocol, with the built server at the other end.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::{BINARY, TestRepo};

/// Only so that a server that hangs fails the test.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    server: Child,
    messages: Receiver<Value>,
    /// The latest for each URI.
    diagnostics: BTreeMap<String, Vec<Value>>,
    /// Whatever else the server sent unasked.
    pub unasked: Vec<Value>,
    last_number: i32,
}

pub fn uri(file: &Path) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#');
    let path = dunce::simplified(file).to_str().unwrap().replace('\\', "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}

impl Editor {
    pub fn start(repo: &TestRepo) -> Self {
        let mut command = repo.at(repo.beside("home")).command(BINARY);
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it)));
        let mut editor = Self { server, messages, diagnostics: BTreeMap::new(), unasked: Vec::new(), last_number: 0 };
        editor.request("initialize", json!({"capabilities": {}}));
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn send_body(&mut self, body: &str) {
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_number += 1;
        self.send_body(
            &json!({"jsonrpc": "2.0", "id": self.last_number, "method": method, "params": params}).to_string(),
        );
        loop {
            if let Some(response) = self.receive() {
                return response;
            }
        }
    }

    /// Gives a response to the last request, and files anything else.
    fn receive(&mut self) -> Option<Value> {
        let message = self.messages.recv_timeout(PATIENCE).unwrap();
        let params = &message["params"];
        if message["method"] == "textDocument/publishDiagnostics" {
            let diagnostics = params["diagnostics"].as_array().unwrap().clone();
            self.diagnostics.insert(params["uri"].as_str().unwrap().to_owned(), diagnostics);
        } else if message["id"] == self.last_number {
            return Some(message);
        } else {
            self.unasked.push(message);
        }
        None
    }

    pub fn open(&mut self, file: &Path, text: &str) -> &mut Self {
        let document = json!({"uri": uri(file), "languageId": "markdown", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self
    }

    pub fn change(&mut self, file: &Path, change: Value) -> &mut Self {
        self.last_number += 1;
        let document = json!({"uri": uri(file), "version": self.last_number});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
        self
    }

    /// Each as `rule line:column-column`, once the server has dealt with all that was sent.
    pub fn diagnostics(&mut self, file: &Path) -> Vec<String> {
        self.request("trueup/noSuchRequest", json!({}));
        let brief = |it: &Value| {
            let (start, end) = (&it["range"]["start"], &it["range"]["end"]);
            format!("{} {}:{}-{}", it["code"].as_str().unwrap(), start["line"], start["character"], end["character"])
        };
        self.diagnostics[&uri(file)].iter().map(brief).collect()
    }

    /// Sends nothing until the server has found something in this file by itself.
    pub fn wait_for_a_diagnostic(&mut self, file: &Path) -> &mut Self {
        while self.diagnostics.get(&uri(file)).is_none_or(Vec::is_empty) {
            self.receive();
        }
        self
    }

    /// The result of a request about one place.
    pub fn ask(&mut self, method: &str, file: &Path, line: usize, character: usize) -> Value {
        let position = json!({"line": line, "character": character});
        let range = json!({"start": position, "end": position});
        let params = json!({"textDocument": {"uri": uri(file)}, "position": position, "range": range, "context": {"diagnostics": []}});
        let response = self.request(&format!("textDocument/{method}"), params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    pub fn exit(&mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.server.wait().unwrap();
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).unwrap();
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().unwrap()];
    output.read_line(&mut header).unwrap();
    output.read_exact(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

/// The text of a file after a workspace edit.
pub fn edited(text: &str, edit: &Value, file: &Path) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let offset = |position: &Value| {
        let lines_before = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        lines_before.flat_map(str::encode_utf16).count() + position["character"].as_u64().unwrap() as usize
    };
    let edits = edit["changes"][uri(file)].as_array().unwrap_or_else(|| panic!("no edit of {file:?} in {edit}"));
    for edit in edits.iter().rev() {
        let span = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        units.splice(span, edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}
