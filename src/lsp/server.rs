//! What the server can do, and which code does it. Each file belongs to the nearest repository above it, so
//! workspace folders need no bookkeeping.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use lsp_server::{ErrorCode, Notification, Request};
use lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, DidSaveTextDocumentParams, TextDocumentPositionParams, TextDocumentSyncKind, Uri,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::buffer::Buffer;
use super::connection::{self, RequestError};
use super::edits::EditForm;
use super::open_repo::OpenRepo;
use super::{actions, navigation, rename, uris};

pub(super) struct Server {
    /// By the root of the work tree. Each has an open buffer.
    open_repos: BTreeMap<PathBuf, OpenRepo>,
    edit_form: EditForm,
    editor_can_watch_files: bool,
}

/// The answer to `initialize`.
pub(super) fn introduction() -> Value {
    let any_file = json!({"filters": [{"scheme": "file", "pattern": {"glob": "**/*"}}]});
    json!({
        "serverInfo": {"name": "trueup", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": TextDocumentSyncKind::INCREMENTAL, "save": true},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "definitionProvider": true,
            "hoverProvider": true,
            "workspace": {
                "workspaceFolders": {"supported": true, "changeNotifications": true},
                "fileOperations": {"willRename": any_file, "didRename": any_file},
            },
        },
    })
}

impl Server {
    pub fn new(initialize: &Value) -> Self {
        let editor = &initialize["capabilities"]["workspace"];
        let takes_versions = editor["workspaceEdit"]["documentChanges"] == true;
        Self {
            open_repos: BTreeMap::new(),
            edit_form: if takes_versions { EditForm::Versioned } else { EditForm::Plain },
            editor_can_watch_files: editor["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        }
    }

    pub fn next_work(&self) -> Option<Instant> {
        self.open_repos.values().map(OpenRepo::next_work).min()
    }

    pub fn do_due_work(&mut self) {
        self.open_repos.values_mut().for_each(OpenRepo::do_due_work);
    }

    pub fn answer(&mut self, request: Request) -> Result<Value> {
        // An answer must rest on every edit that came before the request.
        self.do_due_work();
        match request.method.as_str() {
            "textDocument/codeAction" => {
                let params: CodeActionParams = parse(request.params)?;
                let Some((open_repo, buffer)) = self.buffer(&params.text_document.uri) else { return Ok(Value::Null) };
                Ok(json!(actions::at(open_repo, buffer, &params, self.edit_form)?))
            }
            "textDocument/definition" => {
                let params: TextDocumentPositionParams = parse(request.params)?;
                let Some((open_repo, buffer)) = self.buffer(&params.text_document.uri) else { return Ok(Value::Null) };
                Ok(json!(navigation::definition(open_repo, buffer, params.position)?))
            }
            "textDocument/hover" => {
                let params: TextDocumentPositionParams = parse(request.params)?;
                let Some((open_repo, buffer)) = self.buffer(&params.text_document.uri) else { return Ok(Value::Null) };
                Ok(json!(navigation::hover(open_repo, buffer, params.position)?))
            }
            "workspace/willRenameFiles" => {
                let edits = rename::edits(&self.open_repos, &parse(request.params)?)?;
                Ok(if edits.is_empty() { Value::Null } else { json!(self.edit_form.workspace_edit(edits)) })
            }
            "initialize" => Err(RequestError::of(ErrorCode::InvalidRequest, "the server is running already")),
            other => Err(RequestError::of(ErrorCode::MethodNotFound, format!("trueup does not serve `{other}`"))),
        }
    }

    pub fn take_note(&mut self, notification: Notification) -> Result<()> {
        match notification.method.as_str() {
            "initialized" if self.editor_can_watch_files => ask_to_watch_files(),
            "textDocument/didOpen" => self.open(parse(notification.params)?)?,
            "textDocument/didChange" => {
                let params: DidChangeTextDocumentParams = parse(notification.params)?;
                self.open_repos.values_mut().for_each(|open_repo| open_repo.edit(&params));
            }
            "textDocument/didSave" => {
                let params: DidSaveTextDocumentParams = parse(notification.params)?;
                self.open_repos.values_mut().for_each(|open_repo| open_repo.note_save(&params.text_document.uri));
            }
            "textDocument/didClose" => {
                let params: DidCloseTextDocumentParams = parse(notification.params)?;
                self.open_repos.values_mut().for_each(|open_repo| open_repo.close(&params.text_document.uri));
                self.open_repos.retain(|_, open_repo| open_repo.has_buffers());
            }
            "workspace/didChangeWatchedFiles" => {
                let params: DidChangeWatchedFilesParams = parse(notification.params)?;
                for file in params.changes.iter().filter_map(|change| uris::to_file(change.uri.as_str())) {
                    self.open_repos.values_mut().for_each(|open_repo| open_repo.note_change_on_disk(&file));
                }
            }
            "workspace/didRenameFiles" => self.open_repos.values_mut().for_each(OpenRepo::refresh_at_once),
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, params: DidOpenTextDocumentParams) -> Result<()> {
        let Some(file) = uris::to_file(params.text_document.uri.as_str()) else { return Ok(()) };
        let found = OpenRepo::around(&file)?;
        let open_repo = match self.open_repos.entry(found.root().to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(found),
        };
        open_repo.open(&file, params.text_document)
    }

    fn buffer(&self, uri: &Uri) -> Option<(&OpenRepo, &Buffer)> {
        self.open_repos.values().find_map(|open_repo| Some((open_repo, open_repo.buffer(uri)?)))
    }
}

fn ask_to_watch_files() {
    let method = "workspace/didChangeWatchedFiles";
    let watch = json!({"id": method, "method": method, "registerOptions": {"watchers": [{"globPattern": "**/*"}]}});
    connection::send(Request::new(1.into(), "client/registerCapability".to_owned(), json!({"registrations": [watch]})));
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T> {
    serde_json::from_value(params)
        .map_err(|error| RequestError::of(ErrorCode::InvalidParams, format!("the parameters are not valid: {error}")))
}
