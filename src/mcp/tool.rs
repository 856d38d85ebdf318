//! What a tool is, and the arguments that several share.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::engine::{Scope, Workspace};
use crate::git::Repo;

/// The arguments of one tool. Their doc comments are what the agent reads.
pub(super) trait ToolCall: DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const IS_READ_ONLY: bool = true;

    type Answer: Serialize + JsonSchema;

    fn run(self, workspace: &Workspace) -> Result<Self::Answer>;
}

pub(super) struct ToolEntry {
    pub tool: Tool,
    pub call: fn(&Workspace, Value) -> Result<Value>,
}

impl ToolEntry {
    pub fn of<T: ToolCall>() -> Self {
        let tool = Tool::new(T::NAME, T::DESCRIPTION, schema::<T>(SchemaSettings::draft2020_12()))
            .with_raw_output_schema(schema::<T::Answer>(SchemaSettings::draft2020_12().for_serialize()))
            .with_annotations(ToolAnnotations::new().read_only(T::IS_READ_ONLY).open_world(false));
        let call = |workspace: &Workspace, arguments: Value| {
            let call: T = serde_json::from_value(arguments).context("the arguments are not valid")?;
            Ok(serde_json::to_value(call.run(workspace)?)?)
        };
        Self { tool, call }
    }
}

/// Without `$ref`, which some hosts cannot pass to their model, and without formats such as `uint`, about which
/// their validators warn.
fn schema<T: JsonSchema>(settings: SchemaSettings) -> Arc<JsonObject> {
    let without_formats = RecursiveTransform(|schema: &mut Schema| _ = schema.remove("format"));
    let settings = settings.with(|settings| settings.inline_subschemas = true).with_transform(without_formats);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    Arc::new(std::mem::take(schema.ensure_object()))
}

/// The scope of the arguments `staged` and `since`.
pub(super) fn scope(repo: &Repo, staged: bool, since: Option<&str>) -> Result<Scope> {
    ensure!(!staged || since.is_none(), "give `staged` or `since`, not both");
    if staged { Scope::staged(repo) } else { Scope::since(repo.work_tree_snapshot()?, since) }
}

pub(super) fn known_paths(scope: &Scope, arguments: &[String]) -> Result<Vec<String>> {
    arguments.iter().map(|argument| scope.known_path(Path::new(argument))).collect()
}
