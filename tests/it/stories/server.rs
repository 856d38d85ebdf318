//! A knowledge base for the tests to talk to over standard input and output. It is this test binary,
//! entered again, and keeps its records in the file that an environment variable names.
#![allow(clippy::print_stderr, clippy::print_stdout)]

use std::io::{BufRead, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const DATABASE_VARIABLE: &str = "TRUEUP_TEST_DATABASE";
pub const ARGUMENTS: [&str; 4] = ["--exact", "stories::server::serve", "--ignored", "--nocapture"];

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Database {
    /// 1 is the plain contract, 2 guards final states, 3 adds an upsert, and 4 drops fields,
    /// renames states and rejects skipped stages.
    pub version: u8,
    pub fault: Option<Fault>,
    /// Most recently written first.
    pub stories: Vec<Value>,
    /// A story's id and an artifact's type.
    pub artifacts: Vec<(String, String)>,
    pub worktrees: Vec<Value>,
    /// Each tool called, with its arguments.
    pub calls: Vec<(String, Value)>,
    pub pid: Option<u32>,
    /// It has stopped answering, so closing its input will not end it.
    pub hangs: bool,
}

/// Each with a name acts when that method or tool is called.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    Dies(String),
    Hangs(String),
    Errs(String),
    Answers(String, Value),
    /// Fills both streams with what is not the protocol.
    Noise,
    /// Accepts this field of a write and stores nothing of it.
    Drops(String),
    /// Stays after its input closes.
    Lingers,
    /// Someone else completes every story once the list has been read.
    Races,
}

const SHARED_STATES: [&str; 8] =
    ["backlog", "ready", "in_progress", "failed_code_review", "ready_for_qa", "failed_qa", "in_qa", "completed"];
const LAST_VERSION_STEPS: [&str; 7] =
    ["backlog", "ready", "in_progress", "needs_code_review", "ready_for_qa", "in_qa", "completed"];

#[test]
#[ignore = "not a test: the server that the other tests start"]
fn serve() {
    let Some(file) = std::env::var_os(DATABASE_VARIABLE) else { return };
    let file = Path::new(&file);
    let mut database = Database { pid: Some(std::process::id()), ..Database::load(file) };
    database.save(file);
    // The harness has left a line unfinished.
    println!();
    for line in std::io::stdin().lock().lines().map_while(Result::ok) {
        let request: Value = serde_json::from_str(&line).unwrap();
        let (Some(method), Some(id)) = (request["method"].as_str(), request.get("id")) else { continue };
        database.misbehave(request["params"]["name"].as_str().unwrap_or(method), file);
        let result = match method {
            "initialize" => json!({
                "protocolVersion": "2024-11-05",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "knowledge-base", "version": "0"},
            }),
            "tools/list" => database.tools(&request["params"]["cursor"]),
            _ => database.answer(request["params"]["name"].as_str().unwrap(), &request["params"]["arguments"]),
        };
        writeln!(std::io::stdout(), "{}", json!({"jsonrpc": "2.0", "id": id, "result": result})).unwrap();
    }
    database.save(file);
    if database.fault == Some(Fault::Lingers) {
        stall();
    }
    std::process::exit(0);
}

fn stall() {
    std::thread::sleep(std::time::Duration::from_secs(300));
}

impl Database {
    pub fn load(file: &Path) -> Self {
        serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
    }

    pub fn save(&self, file: &Path) {
        // A test may read it at any moment.
        let draft = file.with_extension("draft");
        std::fs::write(&draft, serde_json::to_vec(self).unwrap()).unwrap();
        std::fs::rename(draft, file).unwrap();
    }

    fn misbehave(&self, name: &str, file: &Path) {
        match &self.fault {
            Some(Fault::Dies(at)) if at == name => {
                self.save(file);
                eprintln!("cannot reach {}", std::env::var("DATABASE_URL").unwrap_or_default());
                std::process::exit(1);
            }
            Some(Fault::Hangs(at)) if at == name => {
                Self { hangs: true, ..self.clone() }.save(file);
                stall();
            }
            Some(Fault::Noise) => {
                // More than a pipe holds, so the server stops unless its log is read.
                eprintln!("{}", "log ".repeat(50_000));
                println!("\u{1b}[2Kloading...\n{}", json!({"level": 30, "msg": "ready"}));
                std::io::stdout().write_all(b"\xFF\xFE\n\n").unwrap();
                println!(
                    "{}",
                    json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": name}})
                );
            }
            _ => {}
        }
    }

    fn states(&self) -> Vec<&'static str> {
        let own: &[&str] = match self.version {
            4 => &["needs_code_review", "created", "elab", "blocked", "cancelled"],
            _ => &["ready_for_review", "in_review", "cancelled", "deferred"],
        };
        [&SHARED_STATES, own].concat()
    }

    fn declared_fields(&self, tool: &str) -> Option<&'static [&'static str]> {
        Some(match tool {
            "kb_list_stories" => &["epic", "limit", "offset"],
            "kb_get_story" => &["story_id"],
            "kb_update_story" => &["story_id", "epic", "feature", "title"],
            "kb_update_story_status" => &["story_id", "state", "phase"],
            "kb_create_story" if self.version >= 3 => &["story_id", "title", "state", "story_dir", "epic", "feature"],
            "kb_list_artifacts" => &["story_id", "artifact_type", "limit"],
            "worktree_list_active" => &["limit", "offset"],
            "worktree_mark_complete" => &["worktreeId", "status"],
            _ => return None,
        })
    }

    /// In two pages, with the tools that write on the second.
    fn tools(&self, cursor: &Value) -> Value {
        let tool = |name: &&str| {
            let schema = |field: &&str| match *field {
                "state" => (
                    (*field).to_owned(),
                    json!({"anyOf": [{"type": "string", "enum": self.states()}, {"type": "null"}]}),
                ),
                _ => ((*field).to_owned(), json!({})),
            };
            let properties: serde_json::Map<_, _> = self.declared_fields(name)?.iter().map(schema).collect();
            Some(json!({"name": name, "inputSchema": {"type": "object", "properties": properties}}))
        };
        let tools = |names: [&str; 4]| names.iter().filter_map(tool).collect::<Vec<_>>();
        if cursor.is_null() {
            json!({"tools": tools(["kb_list_stories", "kb_get_story", "kb_list_artifacts", "worktree_list_active"]), "nextCursor": "writes"})
        } else {
            json!({"tools": tools(["kb_update_story", "kb_update_story_status", "kb_create_story", "worktree_mark_complete"])})
        }
    }

    fn answer(&mut self, tool: &str, arguments: &Value) -> Value {
        self.calls.push((tool.to_owned(), arguments.clone()));
        let reply = match (&self.fault, self.declared_fields(tool)) {
            (Some(Fault::Errs(at)), _) if at == tool => Err(("DATABASE_ERROR", "the pool is exhausted")),
            (Some(Fault::Answers(at, reply)), _) if at == tool => Ok(reply.clone()),
            (_, None) => Err(("INTERNAL_ERROR", "unknown tool")),
            (fault, Some(declared)) => {
                let mut kept = arguments.as_object().unwrap().clone();
                kept.retain(|name, _| declared.contains(&&**name) && *fault != Some(Fault::Drops(name.clone())));
                self.call(tool, &kept.into())
            }
        };
        let is_error = reply.is_err();
        let reply = reply.unwrap_or_else(|(code, message)| json!({"code": code, "message": message}));
        json!({"content": [{"type": "text", "text": reply.to_string()}], "isError": is_error})
    }

    fn call(&mut self, tool: &str, arguments: &Value) -> Result<Value, (&'static str, &'static str)> {
        let number = |name: &str, default| arguments[name].as_u64().unwrap_or(default) as usize;
        let most = if tool == "worktree_list_active" { 1000 } else { 100 };
        if number("limit", 1) > most || arguments["state"].as_str().is_some_and(|state| !self.states().contains(&state))
        {
            return Err(("VALIDATION_ERROR", "a field is out of range"));
        }
        let page = |rows: Vec<Value>, limit| {
            rows.into_iter().skip(number("offset", 0)).take(number("limit", limit)).collect::<Vec<_>>()
        };
        let id = &arguments["story_id"];
        let index = self.stories.iter().position(|story| story["storyId"] == *id);
        Ok(match tool {
            "kb_list_stories" => {
                let listed =
                    self.stories.iter().filter(|story| self.version == 4 || story["epic"] == arguments["epic"]);
                let listed: Vec<_> = listed.map(|story| self.shown(story)).collect();
                if self.fault == Some(Fault::Races) {
                    self.stories.iter_mut().for_each(|story| story["state"] = "completed".into());
                }
                json!({"total": listed.len(), "stories": page(listed, 20)})
            }
            "kb_get_story" => json!({"story": index.map(|index| self.shown(&self.stories[index]))}),
            "kb_list_artifacts" => {
                let is_wanted = |kind: &str| arguments["artifact_type"].as_str().is_none_or(|wanted| wanted == kind);
                let own = self.artifacts.iter().filter(|(story, kind)| id == story && is_wanted(kind));
                json!({"artifacts": page(own.map(|(_, kind)| json!({"artifact_type": kind})).collect(), 50)})
            }
            "worktree_list_active" => {
                page(self.worktrees.iter().filter(|record| record["status"] == "active").cloned().collect(), 50).into()
            }
            "worktree_mark_complete" => {
                let record = self.worktrees.iter_mut().find(|record| record["id"] == arguments["worktreeId"]);
                record
                    .map(|record| record["status"] = arguments["status"].clone())
                    .map(|()| json!({"success": true}))
                    .into()
            }
            "kb_create_story" => {
                let blank = json!({"storyId": id, "state": null, "storyDir": null});
                let story = index.map_or(blank, |index| self.stories.remove(index));
                json!({"created": index.is_none(), "story": self.store(story, arguments)})
            }
            _ => match index.ok_or("no such story".to_owned()).and_then(|index| self.guard(index, &arguments["state"]))
            {
                Ok(index) => {
                    let story = self.stories.remove(index);
                    json!({"updated": true, "story": self.store(story, arguments), "message": "updated"})
                }
                Err(message) => {
                    json!({"updated": false, "story": index.map(|index| self.shown(&self.stories[index])), "message": message})
                }
            },
        })
    }

    fn guard(&self, index: usize, to: &Value) -> Result<usize, String> {
        let story = &self.stories[index];
        let (Some(from), Some(to)) = (story["state"].as_str(), to.as_str()) else { return Ok(index) };
        let final_states: &[&str] = match self.version {
            1 => &[],
            4 => &["completed", "cancelled"],
            _ => &["completed", "cancelled", "deferred", "failed_code_review", "failed_qa"],
        };
        let step = |state| LAST_VERSION_STEPS.iter().position(|step| *step == state);
        let has_gate = self.artifacts.iter().any(|(id, kind)| story["storyId"] == *id && kind == "qa_gate");
        if final_states.contains(&from) {
            Err(format!("{from} is final"))
        } else if self.version == 4 && step(from).zip(step(to)).is_some_and(|(from, to)| to > from + 1) {
            Err(format!("no way from {from} to {to}"))
        } else if self.version == 4 && to == "completed" && !has_gate {
            Err("it needs a qa_gate".to_owned())
        } else {
            Ok(index)
        }
    }

    fn store(&mut self, mut story: Value, arguments: &Value) -> Value {
        for (name, value) in arguments.as_object().unwrap().iter().filter(|(name, _)| *name != "story_id") {
            story[if name == "story_dir" { "storyDir" } else { name }] = value.clone();
        }
        self.stories.insert(0, story);
        self.shown(&self.stories[0])
    }

    fn shown(&self, story: &Value) -> Value {
        let mut story = story.as_object().unwrap().clone();
        story.retain(|name, _| self.version < 4 || !["storyDir", "epic"].contains(&&**name));
        story.into()
    }
}
