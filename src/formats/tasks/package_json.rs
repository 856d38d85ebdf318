use serde_json::Value;

use super::{SyntaxError, TaskFile};
use crate::formats::json;

pub fn parse(source: &str) -> Result<TaskFile, SyntaxError> {
    let manifest = json::value(source)?;
    let members = |key: &str| manifest.get(key).and_then(Value::as_object).into_iter().flatten();
    let sections = ["dependencies", "devDependencies", "optionalDependencies", "bin"];
    Ok(TaskFile {
        package: manifest.get("name").and_then(Value::as_str).map(str::to_owned),
        tasks: members("scripts")
            .map(|(name, body)| (name.clone(), body.as_str().unwrap_or_default().to_owned()))
            .collect(),
        dependencies: sections.into_iter().flat_map(members).map(|(name, _)| name.clone()).collect(),
        ..TaskFile::default()
    })
}
