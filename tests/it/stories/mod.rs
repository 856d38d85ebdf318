//! The `stories` audit.

mod connection;
mod disk;
mod fixes;
mod reconcile;
pub mod server;

use serde_json::{Value, json};

use self::server::{ARGUMENTS, DATABASE_VARIABLE, Database, Fault};
use crate::support::{Ran, TestRepo};

const EPIC: &str = "plans/future/platform";

/// A repository of stories, with a knowledge base to come.
struct Board {
    repo: TestRepo,
    database: Database,
}

impl Board {
    fn new(version: u8) -> Self {
        Self { repo: TestRepo::new(), database: Database { version, ..Database::default() } }
    }

    /// Writes a file, by its path in the epic.
    fn file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.repo.write(format!("{EPIC}/{path}"), content);
        self
    }

    /// Makes story directories, by their paths in the epic.
    fn stories(&self, directories: &[&str]) -> &Self {
        directories.iter().fold(self, |board, directory| {
            let id = id_of(directory);
            board.file(&format!("{directory}/{id}.md"), format!("---\ntitle: About {id}\n---\n"))
        })
    }

    /// Adds a record that names this directory, and gives it for changing.
    fn record(&mut self, directory: &str, state: &str) -> &mut Value {
        let record = json!({"storyId": id_of(directory), "epic": "platform", "state": state, "storyDir": format!("{EPIC}/{directory}")});
        self.database.stories.push_mut(record)
    }

    /// A story on disk, and its record in this state.
    fn recorded(&mut self, directory: &str, state: &str) -> &mut Value {
        self.stories(&[directory]);
        self.record(directory, state)
    }

    fn worktree_record(&mut self, story: &str, branch: &str) {
        let id = format!("record-{}", self.database.worktrees.len());
        let record = json!({"id": id, "storyId": story, "branchName": branch, "worktreePath": format!("trees/{branch}"), "status": "active"});
        self.database.worktrees.push(record);
    }

    fn worktree(&self, branch: &str) -> TestRepo {
        let path = self.repo.beside(&format!("trees/{branch}"));
        self.repo.git(&["worktree", "add", "-q", "-b", branch, path.to_str().unwrap()]);
        self.repo.at(path)
    }

    /// The server's entry for an MCP config file. Its records are saved for it.
    fn entry(&self) -> Value {
        let file = self.repo.beside("database.json");
        self.database.save(&file);
        json!({"command": std::env::current_exe().unwrap(), "args": ARGUMENTS, "env": {DATABASE_VARIABLE: file}})
    }

    /// Names the server in `.mcp.json`.
    fn serve(&self) -> &Self {
        self.repo.write(".mcp.json", json!({"mcpServers": {"knowledge-base": self.entry()}}).to_string());
        self
    }

    fn with_fault(&mut self, fault: Fault) -> &Self {
        self.database.fault = Some(fault);
        self.serve()
    }

    /// The records as the server left them.
    fn stored(&self) -> Database {
        Database::load(&self.repo.beside("database.json"))
    }

    fn stored_story(&self, id: &str) -> Value {
        self.stored().stories.into_iter().find(|story| story["storyId"] == id).unwrap_or_default()
    }

    /// The arguments of each call of a tool.
    fn calls_of(&self, tool: &str) -> Vec<Value> {
        self.stored().calls.into_iter().filter(|(name, _)| name == tool).map(|(_, arguments)| arguments).collect()
    }

    fn audit(&self, flags: &[&str]) -> Ran {
        self.repo.trueup(&[&["audit", "stories", "--trust", "--now", "2030-01-20"], flags].concat())
    }

    fn report(&self, flags: &[&str]) -> Value {
        self.audit(&[&["--format", "json"], flags].concat()).json()
    }
}

fn id_of(directory: &str) -> &str {
    directory.rsplit('/').next().unwrap()
}

/// Each row of a list as these fields' values, with spaces between.
#[track_caller]
fn columns(rows: &Value, fields: &[&str]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line = |row: &Value| fields.iter().map(|field| cell(&row[field])).collect::<Vec<_>>().join(" ");
    rows.as_array().unwrap_or_else(|| panic!("{rows} is no list")).iter().map(line).collect()
}
